"""Reacting to a fall in a task's success rate, as found by a change-point test.

If the fall began when a new classifier went live, that classifier is rolled back. Any other fall is
concept drift, and the task is refitted.
"""

from msgspec.structs import replace

from pliant.models.dialogue.episodes import Episode
from pliant.models.graph.paths import shown
from pliant.models.online.task import Release, TaskMonitor
from pliant.models.release.drift import ChangePoint, DriftDetector
from pliant.streams.controller import rollout
from pliant.streams.controller.publishing import Outputs, Serve, publish, task_name
from pliant.streams.controller.shifts import request_classifier, restart_classifier
from pliant.streams.controller.state import ControllerState, SeenEpisode

_COOLDOWN = 100  # outcomes: enough to see whether the fall goes on without the classifier


def on_dialogue(
    state: ControllerState,
    episode: Episode,
    user: str | None,
    serial: int,
    before: SeenEpisode | None,
) -> Outputs:
    """Add a dialogue's outcome to the drift detectors, and test them after a bad outcome."""
    tasks, challenger, success = state.store.tasks, state.versions.challenger, episode.success
    if before and before.task != episode.task and before.task in tasks:
        tasks[before.task].monitor.success.outcomes.pop(serial, None)
    if challenger and episode.version in challenger.numbers:
        return  # the canary's own tests judge it
    if episode.is_teacher_answer:
        return  # its rating says nothing about the version's models
    if success is not None and episode.version is not None:
        state.episodes.success.add(serial, user, success)
    if episode.parse and not episode.task and success is not None:
        state.parser.task.monitor.success.add(serial, user, success)
    if episode.parse and not before:
        state.parser.task.monitor.cooldown = max(0, state.parser.task.monitor.cooldown - 1)
    if episode.task and success is not None:
        monitor = state.store.task(episode.task).monitor
        if count(monitor, monitor.success, episode.version, serial, user, success):
            monitor.cooldown = max(0, monitor.cooldown - 1)
            if not success:
                yield from _check(state, episode.task, monitor.success, "success_fell")
    if episode.label and episode.proposed in tasks:
        monitor, was_meant = tasks[episode.proposed].monitor, episode.label == episode.proposed
        is_counted = count(monitor, monitor.meaning, episode.version, serial, user, was_meant)
        if is_counted and not was_meant:
            yield from _check(state, episode.proposed, monitor.meaning, "meaning_changed")


def count(
    monitor: TaskMonitor,
    detector: DriftDetector,
    version: int | None,
    serial: int,
    user: str | None,
    is_good: bool,
) -> bool:
    """Add an outcome, unless its version was rolled back. Return whether it was counted."""
    is_rolled_back = (version or -1) in range(*monitor.rolled_back_versions)
    if is_rolled_back or not detector.add(serial, user, is_good):
        return False
    for release in monitor.releases:
        if version is not None and version >= release.version:
            release.first_served = min(serial, release.first_served or serial)
    return True


def find_fall(
    state: ControllerState, monitor: TaskMonitor, detector: DriftDetector
) -> tuple[ChangePoint, Release | None] | None:
    """Return a fall, and the release with which it began. The task's detectors then restart."""
    served = {r.first_served: r for r in reversed(monitor.releases) if r.first_served}
    if (change := detector.find_change_point(list(served))) is None:
        return None
    # After a rollback the earlier outcomes remain the baseline, to tell whether the fall goes on.
    keep_before = change.since if change.is_at_release else 0
    monitor.success.restart(state.episodes.next_serial, keep_before)
    monitor.meaning.restart(state.episodes.next_serial, keep_before)
    return change, served[change.since] if change.is_at_release else None


def _check(state: ControllerState, task_id: str, detector: DriftDetector, reason: str) -> Outputs:
    """Test a detector for a change point. If it has one, roll back or refit the task."""
    monitor = state.store.tasks[task_id].monitor
    if (found := find_fall(state, monitor, detector)) is None:
        return
    change, release = found
    if release:
        yield from _roll_back(state, task_id, release, change)
        return
    monitor.drifted_at, monitor.cooldown, monitor.releases = change.since, 0, []
    yield from restart_classifier(state, task_id, reason)
    for successor in _successors(state, task_id, change.since):
        yield from request_classifier(state, successor, "examples")


def _successors(state: ControllerState, task_id: str, since: int) -> list[str]:
    """Return the tasks that this task's questions now mean. The gate may have held them back."""
    return [
        other
        for other, task in state.store.tasks.items()
        if other != task_id
        and any(e.proposed == task_id and e.serial >= since for e in task.examples.values())
    ]


def _roll_back(
    state: ControllerState, task_id: str, release: Release, change: ChangePoint
) -> Outputs:
    """Restore the classifier that a release replaced."""
    monitor, live = state.store.tasks[task_id].monitor, state.versions.manifest
    classifiers = dict(live.classifiers)
    if release.replaced:
        classifiers[task_id] = release.replaced
    else:
        classifiers.pop(task_id, None)
    state.queue.classifiers.pop(task_id, None)  # a pending fit would bring the same classifier back
    if state.versions.challenger:
        reason = f"the classifier of {shown(task_id)} was rolled back"
        yield from rollout.advance(state, "rollback", reason)
    serve = Serve(replace(live, classifiers=classifiers))
    yield from publish_rollback(state, task_name(task_id), monitor, release, change, serve)


def publish_rollback(
    state: ControllerState,
    name: str,
    monitor: TaskMonitor,
    release: Release,
    change: ChangePoint,
    serve: Serve,
) -> Outputs:
    """Publish the version that undoes a release, and start the task's cooldown."""
    monitor.releases, monitor.cooldown = [], _COOLDOWN << min(monitor.rollbacks, 6)
    monitor.rollbacks += 1
    monitor.rolled_back_versions = release.version, state.versions.next_number
    before, after = change.before, change.after
    yield from publish(
        state,
        "rolled_back",
        f"good outcomes fell from {before:.0%} to {after:.0%} with version {release.version}",
        [name],
        serve,
        evidence={
            name: {"dialogues": change.dialogues, "right_before": before, "right_after": after}
        },
    )
