"""Meta-training the reply network on a deployment's own domains."""

from pathlib import Path

from rich.console import Console
from rich.progress import Progress

from pliant.adapters.model_provider import BundledModels
from pliant.adapters.settings import Settings
from pliant.adapters.training.checkpoints import ProgressCheckpointer
from pliant.models.errors import InputError
from pliant.models.responses.selector import ResponseNetwork
from pliant.models.training.responses.few_shot import embed_domain
from pliant.models.training.responses.meta_learning import STEPS, meta_train
from pliant.streams.controller.learners.response_domains import job_for
from pliant.streams.controller.state import ControllerState

_MIN_DOMAINS = 2
_MIN_DIALOGUES = 10


def train_network(controller: ControllerState, settings: Settings, file: Path) -> list[str]:
    """Continue meta-training, write the network to `file`, and return the tasks trained on."""
    if file.is_dir() or not file.parent.is_dir():
        raise InputError(f"cannot write {file}: name a file in a folder that exists")
    jobs = [job_for(controller, task_id) for task_id in controller.domains]
    jobs = [job for job in jobs if job.library and len(job.sample.examples) >= _MIN_DIALOGUES]
    if len(jobs) < _MIN_DOMAINS:
        raise InputError(
            f"meta-training needs {_MIN_DOMAINS} domains with {_MIN_DIALOGUES} labelled "
            f"dialogues each, and the log has {len(jobs)}"
        )
    provider = BundledModels(settings.encoder)
    initial = provider.reply_network()
    encoder = provider.encoder(initial.encoder)
    domains = [
        embed_domain(job.library, [example.transcript for example in job.sample.examples], encoder)
        for job in jobs
    ]
    with Progress(console=Console(stderr=True)) as progress:
        weights = meta_train(initial.weights, domains, STEPS, ProgressCheckpointer(progress))
    try:
        file.write_bytes(ResponseNetwork(initial.encoder, weights).to_bytes())
    except OSError as error:
        raise InputError(f"cannot write {file}: {error.strerror}") from None
    return [job.task for job in jobs]
