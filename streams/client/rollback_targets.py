"""Choosing the version that a rollback restores, from the published versions."""

from collections import Counter, deque
from collections.abc import Iterator
from itertools import pairwise

from pliant.models.errors import InputError
from pliant.models.registry.manifest import Manifest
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

_REPLAYED_KEPT = 100
_Version = tuple[int, str | None]
"""A version's number, and its manifest's hash."""


class KnownVersions:
    """The published versions, and after them those of a replica, which wait for a worker."""

    def __init__(self, log: Log) -> None:
        self._log = log
        self._replayed: deque[tuple[PolicyVersion, Manifest]] = deque(maxlen=_REPLAYED_KEPT)

    def note(self, state: ControllerState) -> None:
        """Remember a replica's latest event and live manifest, if the event is new."""
        latest = state.versions.latest
        if latest and not (self._replayed and self._replayed[-1][0] is latest):
            self._replayed.append((latest, state.versions.manifest))

    def events(self) -> list[PolicyVersion]:
        published = published_versions(self._log)
        last = published[-1].sequence if published else 0
        return published + [event for event, _ in self._replayed if event.sequence > last]

    def manifest(self, digest: str | None) -> Manifest:
        replayed = (manifest for event, manifest in self._replayed if event.live_manifest == digest)
        return next(replayed, None) or fetch_manifest(self._log, digest)


def rollback_target(
    versions: KnownVersions, state: ControllerState, version: int | None, task: str | None
) -> _Version:
    """Return the version to restore: by default the previous one, of the task if given."""
    published = versions.events()
    if version is not None:
        known = {0: None} | {event.live: event.live_manifest for event in published}
        if version not in known:
            raise unknown_version(version, published)
        return version, known[version]
    history = list(lineage(published).items())
    if has_expired(published):
        del history[0]  # version 0 is no longer the one before the oldest
    if task:
        target = next(_earlier_for_task(versions, state, task, history, published), None)
    else:
        target = next(_earlier_versions(history, published), None)
    if target is None:
        raise InputError("there is no earlier version to go back to")
    return target


def _earlier_for_task(
    versions: KnownVersions,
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
            model = versions.manifest(before[1]).part_for(task)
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
