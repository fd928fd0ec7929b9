"""Watching each task. A fall that began with a new row is that row's fault. Any other is drift."""

from msgspec.structs import replace

from pliant.models.dialogue.episodes import Episode
from pliant.models.graph.paths import shown
from pliant.models.learning.tasks import Release, Task
from pliant.models.release.drift import Fall, Watch
from pliant.streams.agents.duties import releasing
from pliant.streams.agents.duties.announcing import (
    Outputs,
    Serve,
    next_number,
    publish,
    shift,
    shift_anew,
    task_name,
)
from pliant.streams.agents.ledger import Ledger, Seen

_REST = 100  # outcomes. If the fall goes on without the row, that is long enough to see it


def on_dialogue(
    state: Ledger, episode: Episode, user: str | None, serial: int, before: Seen | None
) -> Outputs:
    if before and before.task != episode.task and before.task in state.tasks:
        state.tasks[before.task].success.outcomes.pop(serial, None)
    if state.challenger and episode.version in state.challenger.numbers:
        return  # the canary's own tests judge it
    if episode.success is not None and episode.version is not None:
        state.success.add(serial, user, episode.success)
    if episode.parse and not episode.task and episode.success is not None:
        state.parser.sample.task.success.add(serial, user, episode.success)
    if episode.task and episode.success is not None:
        task = state.task(episode.task)
        if _count(task, task.success, episode.version, serial, user, episode.success):
            task.resting = max(0, task.resting - 1)
            if not episode.success:
                yield from _check(state, episode.task, task.success, "success_fell")
    if episode.label and episode.proposed in state.tasks:
        task, was_meant = state.tasks[episode.proposed], episode.label == episode.proposed
        if _count(task, task.meaning, episode.version, serial, user, was_meant) and not was_meant:
            yield from _check(state, episode.proposed, task.meaning, "meaning_changed")


def _count(
    task: Task, watch: Watch, version: int | None, serial: int, user: str | None, is_good: bool
) -> bool:
    """What a row did that is gone says nothing of whether the fall goes on."""
    if (version or -1) in range(*task.undone) or not watch.add(serial, user, is_good):
        return False
    for release in task.releases:
        if version is not None and version >= release.version:
            release.first_served = min(serial, release.first_served or serial)
    return True


def _check(state: Ledger, name: str, watch: Watch, reason: str) -> Outputs:
    task = state.tasks[name]
    served = {each.first_served: each for each in reversed(task.releases) if each.first_served}
    fall = watch.find_fall(list(served))
    if fall is None:
        return
    for each in (task.success, task.meaning):
        # After a rollback the good stretch is still the bar, to tell whether the fall goes on.
        each.restart(state.next_serial, fall.since if fall.is_at_release else 0)
    if fall.is_at_release:
        yield from _roll_back(state, name, served[fall.since], fall)
        return
    task.drifted_at, task.resting, task.releases = fall.since, 0, []
    yield from shift_anew(state, name, reason)
    for heir in _heirs(state, name, fall.since):
        yield from shift(state, heir, "examples")


def _heirs(state: Ledger, name: str, since: int) -> list[str]:
    """The tasks that its questions now turn out to mean. The gate may have held them back."""
    return [
        other
        for other, task in state.tasks.items()
        if other != name
        and any(each.proposed == name and each.serial >= since for each in task.examples.values())
    ]


def _roll_back(state: Ledger, name: str, release: Release, fall: Fall) -> Outputs:
    task, rows = state.tasks[name], dict(state.manifest.rows)
    if release.replaced:
        rows[name] = release.replaced
    else:
        rows.pop(name, None)
    task.releases, task.resting = [], _REST << min(task.rollbacks, 6)
    task.rollbacks += 1
    state.pending.pop(name, None)  # it would bring the same row back
    if state.challenger:
        yield from releasing.advance(state, "rollback", f"it has the failed row of {shown(name)}")
    task.undone = release.version, next_number(state)
    figures = {"dialogues": fall.dialogues, "right_before": fall.before, "right_after": fall.after}
    yield from publish(
        state,
        "rolled_back",
        f"it fell from {fall.before:.0%} to {fall.after:.0%} with version {release.version}",
        [task_name(name)],
        Serve(replace(state.manifest, rows=rows)),
        evidence={task_name(name): figures},
    )
