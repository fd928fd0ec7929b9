"""The pretrained encoder that the scorer is fine-tuned from."""

import torch
from transformers import AutoConfig, AutoModel, AutoTokenizer

from pliant.adapters.encoders.transformers_loader import loading
from pliant.models.link_prediction.cross_encoder import Scorer
from pliant.models.link_prediction.settings import ProposalSettings


def load_scorer(settings: ProposalSettings) -> Scorer:
    with loading(settings.model, settings.device):
        config = AutoConfig.from_pretrained(settings.model)
        config.num_hidden_layers = min(config.num_hidden_layers, settings.layers)
        model = AutoModel.from_pretrained(settings.model, config=config, use_safetensors=True)
        tokenizer = AutoTokenizer.from_pretrained(settings.model)
        model.to(settings.device)
    return Scorer(model, tokenizer, _is_half_quick(settings.device))


def _is_half_quick(device: str) -> bool:
    """Without instructions for it, bfloat16 is several times slower than float32."""
    if device.startswith("cuda"):
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return device == "cpu" and bool(torch.cpu.get_capabilities().get("avx512_bf16"))
