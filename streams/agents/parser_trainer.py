"""The trainer's work for the query parser."""

from collections.abc import Callable, Iterable

from pliant.models.instants import Instant
from pliant.models.nlu.adaptation import Adaptation
from pliant.models.nlu.training.inner_loop import AdaptationTrainer, Lesson
from pliant.models.policy.manifest import digest
from pliant.models.policy.policy import Policy
from pliant.streams.agents.jobs import ParserJob
from pliant.streams.entries import ParserFitted


def fit_parser(
    job: ParserJob,
    live: Policy,
    trainer: AdaptationTrainer,
    trusted_lost_by: Callable[[Policy], Iterable[str]],
    now: Instant,
) -> tuple[list[bytes], ParserFitted]:
    """Fit an adaptation of the shipped parser, and return its artifact and the result.

    The refit after a user's removal has to go live and so skips the gate. It therefore takes no
    fresh example, and nothing from the live adaptation.
    """
    sample = job.sample.as_learned() if job.is_tainted else job.sample
    lessons = [
        Lesson(example.question, example.parse, example.number >= sample.learned, example.time)
        for example in sample.examples
        if example.parse
    ]
    if not lessons:
        return [], ParserFitted(job.ticket, sample.changes)
    before = None if job.is_tainted else live.adaptation
    fitted, evidence = trainer.fit(live.parser, lessons, before, now)
    stored = fitted.to_bytes()
    as_served = Adaptation.from_bytes(stored)  # raises if it has diverged, as a bot would
    lost = () if job.is_tainted else tuple(trusted_lost_by(live.variant(adaptation=as_served)))
    return [stored], ParserFitted(
        job.ticket, sample.changes, digest(stored), fitted.network, evidence, lost
    )
