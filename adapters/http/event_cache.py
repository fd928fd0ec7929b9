"""The server's cache of recent versions, operators' commands, and confirmed phrasings."""

import threading
from collections import Counter
from contextlib import suppress
from typing import NamedTuple

import msgspec
import structlog

from pliant.models.errors import InputError, PliantError
from pliant.models.graph.entity_linking import mask_entity
from pliant.models.online.user_quotas import user_key
from pliant.streams.client.episodes import EpisodeReader
from pliant.streams.client.model_store import VERSIONS, versions_in
from pliant.streams.events import codec
from pliant.streams.events.internal import EpisodeEntry
from pliant.streams.events.outputs import ControlRecord, PolicyVersion
from pliant.streams.log.interface import Log, read_until
from pliant.streams.log.records import Record
from pliant.streams.log.topics import LEARNING, Partition, Topic

_CONTROLS = Partition(Topic.CONTROLS)
_PHRASINGS_KEPT = 20
_PHRASINGS_SHOWN = 3
_EVENTS_KEPT = 1000
_RECORDS_READ_BACK = 5000

_logger = structlog.get_logger()


class _Phrasing(NamedTuple):
    """A labelled question, with its entity masked."""

    text: str
    user: str | None
    is_trusted: bool
    """Whether it may be shown without a second user's confirmation."""


class EventCache:
    def __init__(self, log: Log, trust_anonymous: bool) -> None:
        self.versions: list[PolicyVersion] = []
        self.controls: list[ControlRecord] = []
        self.live_since: str | None = None
        self.first_versions: dict[str, PolicyVersion] = {}
        """The first event that names each task."""
        self._log = log
        self._anonymous = None if trust_anonymous else user_key("")
        self._lock = threading.Lock()
        self._confirmed: dict[str, dict[str, _Phrasing]] = {}  # by relation, then by dialogue
        self._relation_of: dict[str, str] = {}  # of each dialogue in `_confirmed`
        self._episodes = EpisodeReader(log)
        self._ignored: set[str] = set()
        ends = log.ends([VERSIONS, _CONTROLS, LEARNING])
        self._positions = log.starts(ends)
        recent = ends[LEARNING] - _RECORDS_READ_BACK
        self._positions[LEARNING] = max(self._positions[LEARNING], recent)
        for record in read_until(log, self._positions, ends):
            self._apply(record)

    def phrasings(self, relation: str, declared: tuple[str, ...]) -> list[str]:
        """Return example questions for a relation: the latest confirmed ones, then the declared.

        Other users see these, so a phrasing must be trusted or come from two different users.
        """
        with self._lock:
            kept = self._confirmed.get(relation, {}).values()
            usable = [phrasing for phrasing in kept if phrasing.user not in self._ignored]
        users = Counter(text for text, _ in {(text, user) for text, user, _ in usable})
        confirmed = [text for text, _, is_trusted in usable if is_trusted or users[text] > 1]
        return list(dict.fromkeys([*reversed(confirmed), *declared]))[:_PHRASINGS_SHOWN]

    def follow(self, stop: threading.Event) -> None:
        while not stop.is_set():
            try:
                for record in self._log.read(self._positions, wait=0.2):
                    self._apply(record)
            except PliantError as error:
                _logger.warning("cannot follow the log", reason=str(error))
                stop.wait(5)
                with suppress(PliantError):  # what it had yet to read may have expired
                    for partition, start in self._log.starts(self._positions).items():
                        self._positions[partition] = max(start, self._positions[partition])

    def _apply(self, record: Record) -> None:
        with self._lock:
            if record.partition == VERSIONS:
                for version in versions_in([record]):
                    self._on_version(version)
            elif record.partition == _CONTROLS:
                with suppress(InputError, msgspec.ValidationError):  # Pliant did not write it
                    for control in msgspec.convert(codec.decode(record.value), list[ControlRecord]):
                        self._on_control(control)
            else:
                for entry in self._episodes.episodes_in(record):
                    self._on_episode(entry)

    def _on_version(self, version: PolicyVersion) -> None:
        latest = self.versions[-1] if self.versions else None
        if latest and version.sequence <= latest.sequence:
            return
        if version.live != (latest.live if latest else 0):
            self.live_since = version.time
        self.versions = [*self.versions[-_EVENTS_KEPT:], version]
        for task in version.tasks:
            self.first_versions.setdefault(task, version)

    def _on_control(self, control: ControlRecord) -> None:
        if control in self.controls:
            return
        self.controls = [*self.controls[-_EVENTS_KEPT:], control]
        if control.user and not control.is_refused:
            change = self._ignored.discard if control.command == "heed" else self._ignored.add
            change(user_key(control.user))

    def _on_episode(self, entry: EpisodeEntry) -> None:
        episode, dialogue = entry.episode, entry.dialogue
        if dialogue in self._relation_of:  # this revision replaces the earlier one
            del self._confirmed[self._relation_of.pop(dialogue)][dialogue]
        if episode.label and episode.question:
            kept = self._confirmed.setdefault(episode.label, {})
            names = [episode.entity] if episode.entity else []
            text = mask_entity(episode.question, episode.mention, names, "[entity]")
            user = user_key(episode.user) if episode.user else self._anonymous
            kept[dialogue] = _Phrasing(
                text, user, entry.taught or episode.is_staff_verified or not user
            )
            self._relation_of[dialogue] = episode.label
            if len(kept) > _PHRASINGS_KEPT:
                oldest = next(iter(kept))
                del kept[oldest], self._relation_of[oldest]
