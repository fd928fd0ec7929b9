"""Requesting fits. A shift is a reason to refit a task, and each is announced on `shifts`."""

from collections.abc import Iterable

from pliant.models.online.parser_sample import PARSER
from pliant.models.registry.manifest import Manifest
from pliant.models.time import format_instant
from pliant.streams.controller.publishing import Outputs, task_name
from pliant.streams.controller.state import ControllerState, FitRequest, SeparateFit
from pliant.streams.events.outputs import Shift
from pliant.streams.log.records import Output
from pliant.streams.log.topics import Topic


def request_classifier(state: ControllerState, task_id: str, reason: str) -> Outputs:
    """Request a fit of a task's classifier, unless one is pending."""
    if task_id not in state.queue.classifiers:
        yield from restart_classifier(state, task_id, reason)


def restart_classifier(state: ControllerState, task_id: str, reason: str) -> Outputs:
    """Request a fit of a task's classifier. The result of a running fit is then discarded."""
    if task_id not in state.store.undeclared:
        request = state.queue.classifiers[task_id] = FitRequest(
            state.queue.new_request_id(), reason
        )
        yield announce(state, task_name(task_id), request.request_id, reason)


def request_if_enough_examples(state: ControllerState, task_ids: Iterable[str]) -> Outputs:
    """Request a fit of each classifier that has enough new examples."""
    for task_id in task_ids:
        if state.store.tasks[task_id].is_due_for_refit(state.settings.shifts):
            yield from request_classifier(state, task_id, "examples")


def request_missed_fits(state: ControllerState, task_ids: Iterable[str]) -> Outputs:
    """Request the fits that removals, labels and examples called for while a job was running."""
    for task_id in task_ids:
        task = state.store.tasks[task_id]
        if task.removed.needs_refit:
            yield from request_classifier(state, task_id, "user_removed")
        elif task.has_untried_staff_labels:
            yield from request_classifier(state, task_id, "taught")
        yield from request_if_enough_examples(state, [task_id])


def request_domain(state: ControllerState, task_id: str, reason: str) -> Outputs:
    """Request a fit of a domain's selector. The result of a running fit is then discarded."""
    yield _request(state, state.domains[task_id], task_id, reason)


def request_parser(state: ControllerState, reason: str) -> Outputs:
    """Request a fit of the parser. The result of a running fit is then discarded."""
    if state.parser.shipped:
        yield _request(state, state.parser, PARSER, reason)


def request_restored_parts(
    state: ControllerState, replaced: Manifest, version: int, reason: str
) -> Outputs:
    """Request fits of the parser and the domains that a rollback to `version` has outdated."""
    live, next_serial = state.versions.manifest, state.episodes.next_serial
    if live.parser != replaced.parser:
        state.parser.task.record_rollback(version, next_serial)
        yield from request_parser(state, reason)
    for task_id, domain in state.domains.items():
        if live.domains.get(task_id) != replaced.domains.get(task_id):
            domain.task.record_rollback(version, next_serial)
            yield from request_domain(state, task_id, reason)


def announce(state: ControllerState, task: str, request_id: int, reason: str) -> Output:
    time = format_instant(state.now)
    event = Shift(id=f"{task}/{request_id}", task=task, reason=reason, time=time)
    return Output(Topic.SHIFTS, task, event)


def _request(state: ControllerState, part: SeparateFit, task: str, reason: str) -> Output:
    part.request = FitRequest(state.queue.new_request_id(), reason)
    return announce(state, task, part.request.request_id, reason)
