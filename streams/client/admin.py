"""Giving the steward an operator's commands, from any process."""

import uuid
from collections import Counter
from collections.abc import Iterator
from datetime import UTC
from itertools import pairwise
from typing import Any

from pliant.models.dialogue.turns import checked_text
from pliant.models.errors import InputError
from pliant.models.graph.paths import shown
from pliant.models.online.parser_sample import PARSER
from pliant.models.online.user_quotas import user_key
from pliant.models.registry.manifest import PARSER_KEY
from pliant.streams.client.annotation import LEARNING
from pliant.streams.client.model_store import fetch_manifest, lineage, published_versions
from pliant.streams.controller.controller import Controller
from pliant.streams.controller.publishing import published_name, shown_task
from pliant.streams.controller.state import ControllerState
from pliant.streams.events.envelopes import pack, result_outputs
from pliant.streams.events.internal import Command, Control, Forget
from pliant.streams.events.outputs import ControlRecord, PolicyVersion
from pliant.streams.log.interface import Log, OffsetGoneError, read_until
from pliant.streams.log.producer import publish
from pliant.streams.log.records import Output
from pliant.streams.log.topics import Topic
from pliant.streams.processors.ingest import Ingest
from pliant.streams.runtime.partition_task import PartitionTask, recover

_ABOUT: dict[Command, tuple[str, ...]] = {
    "resume": ("task",),
    "rollback": ("task", "version"),
    "approve": ("version",),
    "promote": ("version",),
    "ignore": ("user",),
    "heed": ("user",),
    "forget": ("user",),
}
_Version = tuple[int, str | None]
"""Its number, and its manifest's hash."""


class AdminClient:
    """Keeps a copy of the steward. That is a fold, so it knows a command's outcome at once."""

    def __init__(self, log: Log) -> None:
        self.log = log
        self._partition_task = self._recover()

    @property
    def controller(self) -> Controller:
        """As of the end of its log."""
        self._catch_up()
        assert isinstance(self._partition_task.processor, Controller)
        return self._partition_task.processor

    @property
    def offset(self) -> int:
        return self._partition_task.offset

    def command(
        self,
        command: Command,
        reason: str = "",
        *,
        user: str | None = None,
        task: str | None = None,
        dialogue: str | None = None,
        version: int | None = None,
    ) -> ControlRecord:
        """Raises `InputError` if the steward refuses it, which is recorded too."""
        _check(command, reason, {"user": user, "task": task, "version": version})
        task, manifest = None if task is None else self._find_task(task), None
        rollout = self.controller.state.versions.challenger
        if command == "rollback" and rollout and not task and version in (None, *rollout.numbers):
            version = rollout.version
        elif command == "rollback":
            version, name = self._way_back(version, task)
            manifest = fetch_manifest(self.log, name)
        if command == "forget" and user:
            user = user_key(user)
            before = self.log.partitions(Topic.CONVERSATION_LOG, Topic.DIALOGUE_LOG)
            self.log.append([each for log in before for each in pack(log, [Forget(user)])])
        control = Control(
            uuid.uuid4().hex, command, reason, user, task, dialogue, version, manifest
        )
        publish(self.log, result_outputs(control))
        events = (output.event for output in self._catch_up())
        record = next(e for e in events if isinstance(e, ControlRecord) and e.id == control.id)
        if record.is_refused:
            raise InputError(record.outcome)
        return record

    def _find_task(self, said: str) -> str:
        if said == PARSER:  # a relation of that name is `relation:parser`
            return PARSER_KEY
        state, name = self.controller.state, said.removeprefix("relation:")
        relations = {shown(key): key for key, task in state.store.tasks.items() if task.relation}
        if said in relations or name in relations:
            return relations.get(said) or relations[name]
        if (
            said in state.versions.manifest.heads
            or said in state.domains
            or said in state.controls.held
        ):
            return said
        raise InputError(f"there is no task {said!r:.100}; `pliant versions` names them")

    def _way_back(self, version: int | None, task: str | None) -> _Version:
        """By default the last version before the live one, or before the task's live row."""
        state = self.controller.state
        published = [*published_versions(self.log), *filter(None, [state.versions.latest])]
        if version is not None:
            known = {0: None} | {each.live: each.live_manifest for each in published}
            if version not in known:
                raise InputError(f"version {version} has never been live; see `pliant versions`")
            return version, known[version]
        line = list(lineage(published).items())
        for found in (
            self._before_classifier(task, line, published) if task else _before(line, published)
        ):
            return found
        raise InputError("there is no earlier version to go back to")

    def _before_classifier(
        self, task: str, line: list[_Version], published: list[PolicyVersion]
    ) -> Iterator[_Version]:
        """Backwards, the versions whose row for the task is neither live nor was rolled back."""
        name = published_name(self.controller.state, task)
        stages = {each.version: each.stage for each in published if name in each.tasks}
        live = self.controller.state.versions.manifest
        spent = {live.part_for(task)}
        for (number, _), before in pairwise(reversed(line)):
            if number in stages:
                manifest = fetch_manifest(self.log, before[1])
                classifier = manifest.part_for(task)
                if stages[number] == "live" and classifier not in spent:
                    yield before
                spent.add(classifier)

    def _recover(self) -> PartitionTask:
        return recover(self.log, LEARNING, None, Ingest(UTC, None), accept_loss=False)

    def _catch_up(self) -> list[Output]:
        partition_task, positions = self._partition_task, {LEARNING: self._partition_task.offset}
        try:
            records = read_until(self.log, positions, self.log.ends([LEARNING]))
            return [
                output
                for record in records
                for output in partition_task.apply(record)
                if output.topic is Topic.CONTROLS
            ]
        except OffsetGoneError:  # it was not asked for longer than the log is kept
            self._partition_task = self._recover()
            return self._catch_up()


def _check(command: Command, reason: str, about: dict[str, str | int | None]) -> None:
    for name, value in about.items():
        if value is not None and name not in _ABOUT.get(command, ()):
            raise InputError(f"{command} takes no {name}")
    if "user" in _ABOUT.get(command, ()) and not about["user"]:
        raise InputError("name the user")
    if isinstance(about["version"], int) and about["version"] >= 2**63:
        raise InputError("there is no such version")
    for text in (reason, about["user"]):
        if isinstance(text, str) and checked_text(text) != text:
            raise InputError(f"{text!r:.100} is not valid Unicode")


def _before(line: list[_Version], published: list[PolicyVersion]) -> Iterator[_Version]:
    """Backwards, the earlier versions that have no row that was rolled back."""
    events = {each.version: each for each in published if each.tasks and each.live == each.version}
    undone: Counter[str] = Counter()
    for (number, _), before in pairwise(reversed(line)):
        if event := events.get(number):
            tasks = Counter(event.tasks)
            undone = undone + tasks if event.stage == "rolled_back" else undone - tasks
        if not undone:
            yield before


def read_controller(log: Log) -> Controller:
    """A copy of the steward as of the end of its log. Nothing is written."""
    return AdminClient(log).controller


def state_of(controller: ControllerState) -> dict[str, Any]:
    """What an operator needs to know before giving a command."""
    rollout = controller.versions.rollout
    return {
        "live": controller.versions.live,
        "is_paused": controller.controls.is_paused,
        "held": list(map(shown_task, controller.controls.held)),
        "trial": rollout
        and {
            "version": rollout.version,
            "phase": rollout.phase,
            "share": rollout.canary.share,
            "figures": rollout.canary.figures() if rollout.canary.pairs else {},
        },
    }
