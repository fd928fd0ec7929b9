"""Loading the first layers of the pretrained model that the cross-encoder is fine-tuned from."""

import torch
from transformers import AutoConfig, AutoModel, AutoTokenizer

from pliant.adapters.encoders.transformers_loader import loading
from pliant.models.link_prediction.cross_encoder import CrossEncoder
from pliant.models.link_prediction.settings import ProposalSettings


def load_cross_encoder(settings: ProposalSettings) -> CrossEncoder:
    with loading(settings.model, settings.device):
        config = AutoConfig.from_pretrained(settings.model)
        config.num_hidden_layers = min(config.num_hidden_layers, settings.layers)
        model = AutoModel.from_pretrained(settings.model, config=config, use_safetensors=True)
        tokenizer = AutoTokenizer.from_pretrained(settings.model)
        model.to(settings.device)
    return CrossEncoder(model, tokenizer, _has_fast_bfloat16(settings.device))


def _has_fast_bfloat16(device: str) -> bool:
    """Without hardware support, bfloat16 is several times slower than float32."""
    if device.startswith("cuda"):
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return device == "cpu" and bool(torch.cpu.get_capabilities().get("avx512_bf16"))
