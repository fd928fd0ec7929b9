"""The learner for relation classifiers. Many are fitted in one job, and each is gated alone."""

from collections import Counter
from dataclasses import replace
from itertools import islice

from msgspec import structs

from pliant.models.graph.paths import shown
from pliant.models.online.task import Release
from pliant.models.release.golden_set import refuse_losses
from pliant.models.release.offline_gate import refuse_classifier
from pliant.models.release.regression_gate import refuse_regression
from pliant.models.time import HOUR, MINUTE
from pliant.streams.controller.jobs import ClassifiersJob, Job
from pliant.streams.controller.publishing import Outputs, Serve, publish, task_name
from pliant.streams.controller.shifts import request_missed_fits
from pliant.streams.controller.state import ControllerState, FitRequest
from pliant.streams.events.internal import ClassifiersFitted, FittedClassifier

MAX_TASKS_A_JOB = 256


def count_due(state: ControllerState) -> int:
    pending = state.queue.classifiers
    return len(pending) - sum(task_id in pending for task_id in state.controls.held)


def next_job(state: ControllerState, data: Job) -> Job:
    pending = (task_id for task_id in state.queue.classifiers if task_id not in state.controls.held)
    due = sorted(islice(pending, MAX_TASKS_A_JOB))
    work = ClassifiersJob({task_id: state.queue.classifiers[task_id].request_id for task_id in due})
    ungated = [task_id for task_id in due if state.store.tasks[task_id].removed.needs_refit]
    return replace(data.as_learned(ungated), work=work)


def on_result(state: ControllerState, result: ClassifiersFitted) -> Outputs:
    """Publish the classifiers that pass the gate as one version, and reject the others.

    A task on hold stays pending, and is fitted again when it is resumed.
    """
    if result.fitted_on_base != state.versions.manifest.base:
        return
    fitted = {
        task_id: fit
        for task_id, fit in result.classifiers.items()
        if _is_pending(state, task_id, fit.request_id) and not state.controls.is_held(task_id)
    }
    passed, refused = {}, {}
    for task_id, fit in fitted.items():
        request, task = state.queue.classifiers.pop(task_id), state.store.tasks[task_id]
        state.queue.failures, evidence = 0, fit.evidence
        has_gained = evidence is None or evidence.after.right > evidence.before.right
        task.record_fit(fit.changes, has_gained, state.settings.shifts)
        gate = state.settings.gate
        refusal = refuse_losses(fit.golden_lost) or refuse_regression(fit.regression, gate)
        refusal = refusal or refuse_classifier(evidence, gate)
        # A classifier that was trained on a removed user must be replaced, however well it did.
        if refusal and not task.removed.needs_refit:
            refused[task_id] = refusal
        else:
            passed[task_id] = request.reason
    if refused:
        reasons = "; ".join([f"{shown(task_id)}: {why}" for task_id, why in refused.items()][:10])
        figures = _figures({task_id: fitted[task_id] for task_id in refused})
        yield from publish(state, "rejected", reasons, map(task_name, refused), evidence=figures)
    if passed:
        fits, live = {task_id: fitted[task_id] for task_id in passed}, state.versions.manifest
        for task_id, fit in fits.items():
            _record_release(state, task_id, fit)
        causes = ", ".join(reason for reason, _ in Counter(passed.values()).most_common())
        current = state.store.succession.current
        digests = {key: digest for key, digest in live.classifiers.items() if current(key) == key}
        digests |= {task_id: fit.classifier for task_id, fit in fits.items()}
        state.watch_next_version(fits)
        serve = Serve(structs.replace(live, base=result.base, classifiers=digests))
        names = map(task_name, passed)
        yield from publish(state, "live", causes, names, serve, evidence=_figures(fits))
    yield from request_missed_fits(state, fitted)


def on_failure(state: ControllerState, request_ids: dict[str, int], reason: str) -> Outputs:
    """Move the failed tasks to the back of the queue, and retry with exponential back-off."""
    queue = state.queue
    failed = [task_id for task_id, id_ in request_ids.items() if _is_pending(state, task_id, id_)]
    if failed:
        for task_id in failed:
            request = queue.classifiers.pop(task_id)
            queue.classifiers[task_id] = FitRequest(queue.new_request_id(), request.reason)
        queue.retry_at = state.now + min(HOUR, MINUTE << min(queue.failures, 6))
        queue.failures += 1
        yield from publish(state, "rejected", reason, map(task_name, failed))


def _is_pending(state: ControllerState, task_id: str, request_id: int) -> bool:
    request = state.queue.classifiers.get(task_id)
    return request is not None and request.request_id == request_id


def _record_release(state: ControllerState, task_id: str, fit: FittedClassifier) -> None:
    task, versions = state.store.tasks[task_id], state.versions
    if task.removed.needs_refit:  # no release is recorded, so drift cannot restore the removed data
        task.removed.needs_refit, task.removed.clean_from = False, versions.next_number
    else:
        release = Release(versions.next_number, versions.manifest.classifiers.get(task_id))
        task.monitor.add_release(release)
    task.record_live(fit.changes)
    if versions.challenger:
        versions.challenger.stale[task_id] = None


def _figures(fits: dict[str, FittedClassifier]) -> dict[str, dict[str, float]]:
    return {
        task_name(key): fit.evidence.figures()
        | (fit.regression.figures() if fit.regression else {})
        for key, fit in fits.items()
        if fit.evidence
    }
