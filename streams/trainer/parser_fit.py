"""The trainer's work for the query parser."""

from collections.abc import Callable, Iterable

from pliant.models.nlu.adaptation import Adaptation
from pliant.models.registry.bundle import ModelBundle
from pliant.models.registry.manifest import digest
from pliant.models.time import Instant
from pliant.models.training.parser.inner_loop import AdaptationTrainer, LabelledExample
from pliant.streams.controller.jobs import ParserJob
from pliant.streams.events.internal import ParserFitted


def fit_parser(
    job: ParserJob,
    live: ModelBundle,
    trainer: AdaptationTrainer,
    golden_losses: Callable[[ModelBundle], Iterable[str]],
    now: Instant,
) -> tuple[list[bytes], ParserFitted]:
    """Fit an adaptation of the shipped parser, and return its artifact and the result.

    The refit after a user's removal has to go live and so skips the gate. It therefore takes no
    fresh example, and nothing from the live adaptation.
    """
    sample = job.sample.as_learned() if job.has_removed_data else job.sample
    examples = [
        LabelledExample(
            example.question, example.parse, example.number >= sample.learned, example.time
        )
        for example in sample.examples
        if example.parse
    ]
    if not examples:
        return [], ParserFitted(job.request_id, sample.changes)
    before = None if job.has_removed_data else live.adaptation
    fitted, evidence = trainer.fit(live.parser, examples, before, now)
    stored = fitted.to_bytes()
    as_served = Adaptation.from_bytes(stored)  # raises if it has diverged, as a bot would
    lost = () if job.has_removed_data else golden_losses(live.variant(adaptation=as_served))
    return [stored], ParserFitted(
        job.request_id, sample.changes, digest(stored), fitted.network, evidence, tuple(lost)
    )
