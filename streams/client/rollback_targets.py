"""Choosing the version that a rollback restores, from the published versions."""

from collections import Counter
from collections.abc import Iterator
from itertools import pairwise

from pliant.models.errors import InputError
from pliant.streams.client.model_store import (
    fetch_manifest,
    has_expired,
    lineage,
    published_versions,
    unknown_version,
)
from pliant.streams.controller.publishing import published_name
from pliant.streams.controller.state import ControllerState
from pliant.streams.events.outputs import PolicyVersion
from pliant.streams.log.interface import Log

_Version = tuple[int, str | None]
"""A version's number, and its manifest's hash."""


def rollback_target(
    log: Log, state: ControllerState, version: int | None, task: str | None
) -> _Version:
    """Return the version to restore: by default the previous one, of the task if given."""
    published = [*published_versions(log), *filter(None, [state.versions.latest])]
    if version is not None:
        known = {0: None} | {event.live: event.live_manifest for event in published}
        if version not in known:
            raise unknown_version(version, published)
        return version, known[version]
    history = list(lineage(published).items())
    if has_expired(published):
        del history[0]  # version 0 is no longer the one before the oldest
    if task:
        target = next(_earlier_for_task(log, state, task, history, published), None)
    else:
        target = next(_earlier_versions(history, published), None)
    if target is None:
        raise InputError("there is no earlier version to go back to")
    return target


def _earlier_for_task(
    log: Log,
    state: ControllerState,
    task: str,
    history: list[_Version],
    published: list[PolicyVersion],
) -> Iterator[_Version]:
    """Yield, newest first, versions whose model for a task is neither live nor rolled back."""
    name = published_name(state, task)
    stages = {event.version: event.stage for event in published if name in event.tasks}
    excluded = {state.versions.manifest.part_for(task)}
    for (number, _), before in pairwise(reversed(history)):
        if number in stages:
            model = fetch_manifest(log, before[1]).part_for(task)
            if stages[number] == "live" and model not in excluded:
                yield before
            excluded.add(model)


def _earlier_versions(
    history: list[_Version], published: list[PolicyVersion]
) -> Iterator[_Version]:
    """Yield, newest first, the earlier versions that hold no model that was later rolled back."""
    events = {e.version: e for e in published if e.tasks and e.live == e.version}
    undone: Counter[str] = Counter()
    for (number, _), before in pairwise(reversed(history)):
        if event := events.get(number):
            tasks = Counter(event.tasks)
            undone = undone + tasks if event.stage == "rolled_back" else undone - tasks
        if not undone:
            yield before
