"""Keeping the query parser's examples, and passing its adaptation through the gate."""

from msgspec.structs import replace

from pliant.models.learning.gate import refuse_parser
from pliant.models.learning.parser_task import PARSER
from pliant.models.learning.tasks import Example
from pliant.models.policy.manifest import PARSER_KEY, Digest
from pliant.models.release.trusted import refuse_losses
from pliant.streams.agents.duties import releasing
from pliant.streams.agents.duties.announcing import (
    Outputs,
    Serve,
    next_number,
    publish,
    shift_parser,
)
from pliant.streams.agents.ledger import Ledger
from pliant.streams.entries import EpisodeEntry, ParserFitted

_INFERRED_LABELS_A_FIT = 256


def on_episode(state: Ledger, entry: EpisodeEntry, user: str | None, serial: int) -> Outputs:
    """Add, replace or withdraw the dialogue's example.

    A label that only restates a relation label waits for the next fit, until a whole log of such
    has come. The relation's row learns it at once, in one version that one rollback undoes.
    """
    episode, sample = entry.episode, state.parser.sample
    before = sample.task.examples.get(entry.dialogue)
    label = episode.parse if episode.question else None
    if label is None and before is None:
        return
    if label is None:
        sample.withdraw(entry.dialogue)
    else:
        example = replace(
            Example.of(episode, state.now, user, serial),
            actions=(),
            is_taught=entry.taught or episode.is_parse_vouched,
            parse=label,
        )
        sample.add(entry.dialogue, example, episode.is_lookup, state.settings.shifts)
    is_correction = before and before.parse != label and before.number < sample.task.tried
    if is_correction and not state.parser.request:
        yield from shift_parser(state, "corrected")
    if label and not episode.is_parse_inferred:
        if episode.is_parse_vouched:
            sample.hasten(episode.is_lookup, state.settings.shifts)
        yield from _shift_if_behind(state)
    elif sample.task.seconded - sample.task.tried >= _INFERRED_LABELS_A_FIT:
        yield from _shift_if_behind(state)


def on_worker_start(state: Ledger, shipped: Digest | None) -> Outputs:
    """Retry a failed fit, and refit an adaptation that was made for another shipped parser."""
    parser = state.parser
    parser.shipped = shipped
    if parser.has_failed and not parser.request:
        yield from shift_parser(state, "retried")
    elif state.manifest.parser and parser.fitted_for != shipped and not parser.request:
        yield from shift_parser(state, "changed")
    elif parser.sample.has_unlearned_staff_labels:
        yield from _shift_if_behind(state)


def on_user_removed(state: Ledger) -> Outputs:
    """Refit if the live adaptation, or a job that may be running, has the user's examples."""
    if state.parser.sample.task.is_tainted or state.parser.request:
        yield from shift_parser(state, "user_removed")


def on_fitted(state: Ledger, result: ParserFitted) -> Outputs:
    """Publish or reject the trainer's result. While on hold, the request stays pending."""
    parser, task, evidence = state.parser, state.parser.sample.task, result.evidence
    if not parser.request or parser.request.ticket != result.ticket or state.is_held(PARSER_KEY):
        return
    reason = parser.request.reason
    parser.request, parser.has_failed = None, result.failure is not None
    if result.failure:
        task.tried = task.seconded
        yield from publish(state, "rejected", f"training failed: {result.failure}", [PARSER])
        return
    figures = {PARSER: evidence.figures()} if evidence else {}
    has_gained = evidence is None or evidence.gained > evidence.lost
    task.note_fit(result.changes, has_gained, state.settings.shifts)
    refusal = refuse_losses(result.trusted_lost) or refuse_parser(evidence, state.settings.gate)
    # An adaptation that holds a removed user's examples has to go, however well it did.
    if refusal and not task.is_tainted:
        yield from publish(state, "rejected", f"{PARSER}: {refusal}", [PARSER], evidence=figures)
    else:
        if task.is_tainted:
            task.is_tainted, task.clean_from = False, next_number(state)
        task.learn(result.changes)
        parser.fitted_for = result.network
        if result.adaptation != state.manifest.parser:
            serve = Serve(replace(state.manifest, parser=result.adaptation))
            yield from publish(state, "live", reason, [PARSER], serve, evidence=figures)
            yield from releasing.carry_to_challenger(state, "its parser caught up")
    yield from _shift_if_behind(state)


def _shift_if_behind(state: Ledger) -> Outputs:
    sample = state.parser.sample
    if state.parser.request:
        return
    if sample.has_unlearned_staff_labels:
        yield from shift_parser(state, "taught")
    elif sample.task.has_enough_fresh(state.settings.shifts):
        yield from shift_parser(state, "examples")
