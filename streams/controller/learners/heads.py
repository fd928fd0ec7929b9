"""The learner for dialogue policies (heads) that are fitted to one type of question."""

from dataclasses import replace

from msgspec import structs

from pliant.models.release.golden_set import refuse_losses
from pliant.models.release.offline_gate import refuse_head
from pliant.models.release.regression_gate import refuse_regression
from pliant.models.training.policy.user_goals import GOALS_PER_HEAD, task_of
from pliant.streams.controller.jobs import HeadJob, Job
from pliant.streams.controller.publishing import Outputs, Serve, publish
from pliant.streams.controller.shifts import announce
from pliant.streams.controller.state import ControllerState
from pliant.streams.events.internal import HeadFitted


def on_example(state: ControllerState, label: str) -> Outputs:
    """Count a new example towards its dialogue policy's task. Request a fit at each doubling."""
    queue = state.queue
    if queue.head_examples is None:
        return
    task_id = task_of(label, state.store.declared)
    count = queue.head_examples[task_id] = queue.head_examples.get(task_id, 0) + 1
    has_doubled = count % GOALS_PER_HEAD == 0 and (count // GOALS_PER_HEAD).bit_count() == 1
    if has_doubled and task_id not in queue.heads:
        queue.heads[task_id] = queue.new_request_id()
        yield announce(state, task_id, queue.heads[task_id], "examples")


def count_due(state: ControllerState) -> int:
    return len(state.queue.heads.keys() - state.controls.held.keys())


def next_job(state: ControllerState, data: Job) -> Job:
    task_id = next(task_id for task_id in state.queue.heads if task_id not in state.controls.held)
    return replace(data, work=HeadJob(task_id, state.queue.heads[task_id]))


def on_result(state: ControllerState, result: HeadFitted) -> Outputs:
    if state.queue.heads.get(result.task) != result.request_id:
        return
    if state.controls.is_held(result.task):
        return
    del state.queue.heads[result.task]
    if not (result.head and result.evidence):
        return
    tasks, evidence = [result.task], {result.task: result.evidence.figures()}
    evidence[result.task] |= result.regression.figures() if result.regression else {}
    regression = refuse_regression(result.regression, state.settings.gate)
    if refusal := refuse_losses(result.golden_lost) or regression or refuse_head(result.evidence):
        yield from publish(
            state, "rejected", f"its own dialogue policy: {refusal}", tasks, evidence=evidence
        )
    else:
        live = state.versions.manifest
        state.watch_next_version(tasks)
        serve = Serve(structs.replace(live, heads=live.heads | {result.task: result.head}))
        yield from publish(
            state, "live", "its own dialogue policy", tasks, serve, evidence=evidence
        )


def on_failure(state: ControllerState, request: tuple[str, int] | None, reason: str) -> Outputs:
    if request and state.queue.heads.get(request[0]) == request[1]:
        del state.queue.heads[request[0]]
        yield from publish(state, "rejected", reason, request[:1])
