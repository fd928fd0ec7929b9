"""The learner for the challenger, a base model in rollout.

Its jobs score it in shadow, align its dialogue policy with the live one, and refit its classifiers
whenever the live ones learn more.
"""

from dataclasses import replace
from itertools import islice

from msgspec import structs

from pliant.streams.controller import rollout
from pliant.streams.controller.jobs import ChallengerJob, Job
from pliant.streams.controller.learners.classifiers import MAX_TASKS_A_JOB
from pliant.streams.controller.publishing import Outputs
from pliant.streams.controller.state import ControllerState
from pliant.streams.events.internal import ChallengerUpdated


def count_due(state: ControllerState) -> int:
    return _next_work(state) is not None


def next_job(state: ControllerState, data: Job) -> Job:
    work = _next_work(state)
    assert work
    return replace(data.as_learned(list(work.classifiers)), work=work)


def on_result(state: ControllerState, result: ChallengerUpdated) -> Outputs:
    current = state.versions.challenger
    if not current or current.request_id != result.request_id or state.controls.is_frozen:
        return
    before, current.request_id = current.trained, state.queue.new_request_id()
    current.shadow = result.shadow or current.shadow
    current.trained = structs.replace(
        before,
        manifest=rollout.with_live_parts(state, result.manifest),
        changes=before.changes | result.changes,
        revisions=before.revisions | result.revisions,
        purges=before.purges | result.purges,
        has_head=before.has_head or current.phase == "aligning",
    )
    current.stale = rollout.stale_among(state, current, current.stale)
    if current.trained.manifest != before.manifest:
        reason = "aligned to the live behaviour" if result.shadow else "its classifiers caught up"
        yield from rollout.publish_changed(state, current, reason)
    yield from rollout.review(state)


def on_failure(state: ControllerState, request_id: int | None, reason: str) -> Outputs:
    if (current := state.versions.challenger) and current.request_id == request_id:
        yield from rollout.advance(state, "fails", reason)


def _next_work(state: ControllerState) -> ChallengerJob | None:
    current = state.versions.challenger
    if current is None or state.controls.is_frozen:
        return None
    request = (current.request_id, current.trained.manifest)
    if current.shadow is None and (current.phase == "shadow" or current.phase == "aligning"):
        return ChallengerJob(*request, current.phase)
    stale = tuple(islice(current.stale, MAX_TASKS_A_JOB))
    return ChallengerJob(*request, "classifiers", stale) if stale else None
