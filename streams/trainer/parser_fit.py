"""The trainer's work for the query parser."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from msgspec.structs import replace

from pliant.models.nlu.adaptation import Sparring
from pliant.models.online.examples import Example
from pliant.models.registry.bundle import ModelBundle
from pliant.models.registry.corrected_adaptation import CorrectedAdaptation
from pliant.models.registry.manifest import digest
from pliant.models.release.offline_gate import GateSettings
from pliant.models.time import Instant
from pliant.models.training.parser.inner_loop import AdaptationTrainer, LabelledExample
from pliant.models.training.regression_replay import RegressionReplay
from pliant.streams.controller.jobs import ParserJob
from pliant.streams.events.internal import ParserFitted

_MAX_ONLY_PATCHED = 8


class Checks(NamedTuple):
    """The known questions that a new adaptation is tried on."""

    golden_losses: Callable[[ModelBundle], Iterable[str]]
    replay: RegressionReplay
    gate: GateSettings


def fit_parser(
    job: ParserJob,
    live: ModelBundle,
    trainer: AdaptationTrainer,
    in_force: Callable[[Iterable[Example]], list[Example]],
    checks: Checks,
    now: Instant,
    newly_sparred: Sparring | None = None,
) -> tuple[list[bytes], ParserFitted]:
    """Fit an adaptation of the shipped parser, and return its artifact and the result.

    If the gate refuses what a few new corrections teach, each applies to its own wording only.
    The refit after a user's removal has to go live and so skips the gate. It therefore takes no
    fresh example, and of the live adaptation only what `pliant spar` has taught.
    """
    sample = job.sample.as_learned() if job.has_removed_data else job.sample
    examples = [
        LabelledExample(
            e.question, e.parse, e.number >= sample.learned, e.time, e.is_correction, bool(e.model)
        )
        for e in in_force(sample.examples)
        if e.parse
    ]
    sparred = newly_sparred or (live.adaptation.sparred if live.adaptation else None)
    if not (examples or sparred):
        return [], ParserFitted(job.request_id, sample.changes)
    before = None if job.has_removed_data else live.adaptation

    def fit(only_patches_fresh: bool) -> tuple[list[bytes], ParserFitted]:
        fitted, evidence = trainer.fit(
            live.parser, examples, before, now, only_patches_fresh, sparred
        )
        stored = fitted.to_bytes()
        as_served = CorrectedAdaptation.from_bytes(stored)  # raises if diverged, as a bot would
        made = ParserFitted(
            job.request_id, sample.changes, digest(stored), fitted.network, evidence
        )
        if job.has_removed_data:
            return [stored], made
        bundle = live.variant(adaptation=as_served)
        is_retuned = as_served.tuning != (before.tuning if before else 0)
        regression = checks.replay.of_refit(bundle, sample.fresh(), is_broad=is_retuned)
        lost = tuple(checks.golden_losses(bundle))
        return [stored], replace(made, golden_lost=lost, regression=regression)

    artifacts, result = fit(only_patches_fresh=False)
    corrections = sum(example.is_fresh and example.is_correction for example in examples)
    if 0 < corrections <= _MAX_ONLY_PATCHED and result.refusal(checks.gate):
        narrower = fit(only_patches_fresh=True)
        if not narrower[1].refusal(checks.gate):
            return narrower
    return artifacts, result
