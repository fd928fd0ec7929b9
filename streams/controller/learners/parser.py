"""The learner for the query parser's adaptation, and the collection of its examples."""

from dataclasses import replace

from msgspec import structs

from pliant.models.online.examples import Example
from pliant.models.registry.manifest import PARSER_KEY, Digest
from pliant.streams.controller.jobs import Job, ParserJob
from pliant.streams.controller.learners.separate_fits import conclude, is_awaited
from pliant.streams.controller.publishing import Outputs
from pliant.streams.controller.shifts import request_parser
from pliant.streams.controller.state import ControllerState
from pliant.streams.events.internal import EpisodeEntry, ParserFitted, Sparred

_INFERRED_LABELS_A_FIT = 256


def on_episode(state: ControllerState, entry: EpisodeEntry, example: Example) -> Outputs:
    """Add, replace or withdraw the dialogue's example.

    An example that names only a relation waits for the next fit, or until many such have
    come. The relation's classifier learns it at once, in one version that one rollback undoes.
    """
    episode, sample, task = entry.episode, state.parser.sample, state.parser.task
    before = task.examples.get(entry.dialogue)
    label = episode.parse if episode.question else None
    if label is None and before is None:
        return
    if label is None:
        sample.withdraw(entry.dialogue)
    else:
        sample.add(entry.dialogue, example, episode.is_lookup, state.settings.shifts)
    is_correction = before and before.parse != label and before.number < task.progress.tried
    if is_correction and not state.parser.request:
        yield from request_parser(state, "corrected")
    if label and not episode.is_parse_inferred:
        if example.is_taught:
            may_wait = episode.is_lookup and not example.is_correction
            sample.mark_urgent(may_wait, state.settings.shifts)
        yield from _request_if_behind(state)
    elif task.buffer.corroborated - task.progress.tried >= _INFERRED_LABELS_A_FIT:
        yield from _request_if_behind(state)


def on_sparred(state: ControllerState, entry: Sparred) -> Outputs:
    state.parser.sparred = entry.adaptation
    yield from request_parser(state, "sparred")


def on_worker_start(state: ControllerState, shipped: Digest | None) -> Outputs:
    """Retry a failed fit, and refit an adaptation that was made for another shipped parser."""
    parser = state.parser
    parser.shipped = shipped
    if (parser.has_failed or parser.sparred) and not parser.request:
        yield from request_parser(state, "retried")
    elif state.versions.manifest.parser and parser.fitted_for != shipped and not parser.request:
        yield from request_parser(state, "changed")
    elif parser.task.has_untried_staff_labels:
        yield from _request_if_behind(state)


def count_due(state: ControllerState) -> int:
    return state.parser.request is not None and not state.controls.is_held(PARSER_KEY)


def next_job(state: ControllerState, data: Job) -> Job:
    request, task = state.parser.request, state.parser.task
    assert request
    # A refit after a user's removal skips the gate, so it must not bring the sparred network in.
    sparred = None if task.removed.needs_refit else state.parser.sparred
    work = ParserJob(request.request_id, state.sample_of(task), task.removed.needs_refit, sparred)
    return replace(data, work=work)


def on_result(state: ControllerState, result: ParserFitted) -> Outputs:
    if not is_awaited(state, PARSER_KEY, state.parser, result.request_id):
        return
    if not (result.failure or state.parser.task.removed.needs_refit):
        state.parser.sparred = None
    refusal = result.refusal(state.settings.gate)
    manifest = structs.replace(state.versions.manifest, parser=result.adaptation)
    if (yield from conclude(state, PARSER_KEY, state.parser, result, refusal, manifest)):
        state.parser.fitted_for = result.network
    if not result.failure:
        yield from _request_if_behind(state)


def _request_if_behind(state: ControllerState) -> Outputs:
    if state.parser.request:
        return
    if state.parser.sparred:
        yield from request_parser(state, "sparred")
    elif state.parser.task.has_untried_staff_labels:
        yield from request_parser(state, "taught")
    elif state.parser.task.is_due_for_refit(state.settings.shifts):
        yield from request_parser(state, "examples")
