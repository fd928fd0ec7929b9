"""Meta-training the reply network on a deployment's own domains."""

from pathlib import Path

from rich.console import Console
from rich.progress import Progress

from pliant.adapters.catalogue import ShippedCatalogue
from pliant.adapters.settings import Settings
from pliant.adapters.training.journal import ShownJournal
from pliant.models.errors import InputError
from pliant.models.replies.adaptation import domain_of
from pliant.models.replies.meta import STEPS, meta_train
from pliant.models.replies.selector import Network
from pliant.streams.agents.ledger import Ledger

_LEAST_DOMAINS = 2
_LEAST_DIALOGUES = 10


def train_network(steward: Ledger, settings: Settings, file: Path) -> list[str]:
    """Returns the tasks that it learned from."""
    if file.is_dir() or not file.parent.is_dir():
        raise InputError(f"cannot write {file}: name a file in a folder that exists")
    jobs = [steward.domain_job(name) for name in steward.domains]
    jobs = [job for job in jobs if job.library and len(job.sample.examples) >= _LEAST_DIALOGUES]
    if len(jobs) < _LEAST_DOMAINS:
        raise InputError(
            f"meta-training needs {_LEAST_DOMAINS} domains with {_LEAST_DIALOGUES} labelled "
            f"dialogues each, and the log has {len(jobs)}"
        )
    catalogue = ShippedCatalogue(settings.encoder)
    start = catalogue.reply_network()
    encoder = catalogue.encoder(start.encoder)
    domains = [
        domain_of(job.library, [each.transcript for each in job.sample.examples], encoder)
        for job in jobs
    ]
    with Progress(console=Console(stderr=True)) as progress:
        weights = meta_train(start.weights, domains, STEPS, ShownJournal(progress))
    try:
        file.write_bytes(Network(start.encoder, weights).to_bytes())
    except OSError as error:
        raise InputError(f"cannot write {file}: {error.strerror}") from None
    return [job.task for job in jobs]
