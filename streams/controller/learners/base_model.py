"""The learner for the base model. A result that passes the offline gate starts a rollout."""

from dataclasses import replace

from pliant.models.release.offline_gate import refuse_base
from pliant.models.time import Instant
from pliant.streams.controller import rollout
from pliant.streams.controller.jobs import BaseModelJob, Job
from pliant.streams.controller.publishing import Outputs, publish
from pliant.streams.controller.state import ControllerState
from pliant.streams.events.internal import BaseTrained


def scheduled(state: ControllerState) -> list[tuple[Instant, bool]]:
    """Return a (time, is_calibration) pair for each training that is scheduled."""
    schedule, settings = state.queue.schedule, state.settings.schedule
    times = [(schedule.next_training(settings), False), (schedule.next_calibration(settings), True)]
    return [(due, kind) for due, kind in times if due and not state.queue.base]


def request_if_scheduled(state: ControllerState) -> None:
    queue = state.queue
    for due, is_calibration in scheduled(state):
        if due <= state.now and queue.base is None:
            queue.base, queue.is_calibration = queue.new_request_id(), is_calibration


def request_training(state: ControllerState) -> None:
    """Request a full training now. It takes the place of a pending calibration."""
    queue = state.queue
    if queue.base is None or queue.is_calibration:
        queue.base, queue.is_calibration = queue.new_request_id(), False
    queue.retry_at = None


def count_due(state: ControllerState) -> int:
    return bool(state.queue.base and not (state.controls.is_frozen or state.versions.challenger))


def next_job(state: ControllerState, data: Job) -> Job:
    assert state.queue.base
    return replace(data, work=BaseModelJob(state.queue.base, state.queue.is_calibration))


def on_result(state: ControllerState, result: BaseTrained) -> Outputs:
    """Start a rollout, or reject the result. One from `pliant train` has the request id 0."""
    queue, versions = state.queue, state.versions
    if result.request_id not in (0, queue.base):
        return
    refusal = refuse_base(result.evidence, state.settings.gate)
    is_calibration = queue.is_calibration and result.request_id != 0
    title = "new base, by calibration" if is_calibration else "new base"
    queue.schedule.restart(state.now, is_calibration)
    if result.request_id:
        queue.base, queue.failures = None, 0
    elif result.fitted_on_base != versions.manifest.base:
        refusal = "another base model went live during its training"
    if versions.challenger:
        refusal = f"version {versions.challenger.version} is still in rollout"
    if refusal:
        evidence = {"base": result.evidence.figures()}
        yield from publish(state, "rejected", f"{title}: {refusal}", evidence=evidence)
    else:
        queue.base = None
        yield from rollout.start(state, title, result)


def on_failure(state: ControllerState, request_id: int | None, reason: str) -> Outputs:
    queue = state.queue
    if request_id is not None and request_id == queue.base:
        queue.base = None
        queue.schedule.restart(state.now, queue.is_calibration)
        yield from publish(state, "rejected", f"new base: {reason}")
