"""Sending operators' commands to the controller, from any process."""

import uuid
from collections import Counter
from collections.abc import Iterator
from datetime import UTC
from itertools import pairwise
from typing import Any

from pliant.models.dialogue.turns import checked_text
from pliant.models.errors import InputError, PliantError
from pliant.models.graph.paths import shown
from pliant.models.online.parser_sample import PARSER
from pliant.models.online.user_quotas import user_key
from pliant.models.registry.manifest import PARSER_KEY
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
from pliant.streams.log.topics import LEARNING, Topic
from pliant.streams.processors.ingest import Ingest
from pliant.streams.runtime.partition_task import PartitionTask, recover

_ARGUMENTS: dict[Command, tuple[str, ...]] = {
    "resume": ("task",),
    "rollback": ("task", "version"),
    "approve": ("version",),
    "promote": ("version",),
    "ignore": ("user",),
    "heed": ("user",),
    "forget": ("user",),
    "remove_alias": ("alias",),
}
_Version = tuple[int, str | None]
"""A version's number, and its manifest's hash."""


class AdminClient:
    """Sends commands, and replays `learning-log` into a local replica of the controller.

    The controller is deterministic, so the replica gives a command's outcome without a worker.
    """

    def __init__(self, log: Log) -> None:
        self.log = log
        self._replica = self._recover()

    @property
    def controller(self) -> Controller:
        """The replica, brought up to the end of the log."""
        self._catch_up()
        assert isinstance(self._replica.processor, Controller)
        return self._replica.processor

    @property
    def offset(self) -> int:
        return self._replica.offset

    def command(
        self,
        command: Command,
        reason: str = "",
        *,
        user: str | None = None,
        task: str | None = None,
        dialogue: str | None = None,
        version: int | None = None,
        alias: str | None = None,
    ) -> ControlRecord:
        """Send a command. A refusal is recorded on `controls` too, and raises `InputError`."""
        _check(command, reason, {"user": user, "task": task, "version": version, "alias": alias})
        task, manifest = None if task is None else self._find_task(task), None
        challenger = self.controller.state.versions.challenger
        if command == "rollback":
            if challenger and not task and version in (None, *challenger.numbers):
                version = challenger.version  # with no manifest, it only withdraws the challenger
            else:
                version, digest = self._rollback_target(version, task)
                manifest = fetch_manifest(self.log, digest)
        if command == "forget" and user:
            user = user_key(user)
            upstream = self.log.partitions(Topic.CONVERSATION_LOG, Topic.DIALOGUE_LOG)
            self.log.append([message for at in upstream for message in pack(at, [Forget(user)])])
        control = Control(
            uuid.uuid4().hex, command, reason, user, task, dialogue, version, manifest, alias
        )
        publish(self.log, result_outputs(control))
        events = (output.event for output in self._catch_up())
        records = [e for e in events if isinstance(e, ControlRecord) and e.id == control.id]
        if not records:
            raise PliantError(f"`{command}` hit a bug in Pliant, and has changed nothing")
        record = records[0]
        if record.is_refused:
            raise InputError(record.outcome)
        return record

    def _find_task(self, name: str) -> str:
        """Return the id of the task that an operator named."""
        if name == PARSER:  # a relation of that name is `relation:parser`
            return PARSER_KEY
        state, relation = self.controller.state, name.removeprefix("relation:")
        relations = {shown(key): key for key, task in state.store.tasks.items() if task.relation}
        if name in relations or relation in relations:
            return relations.get(name) or relations[relation]
        if name in {*state.versions.manifest.heads, *state.domains, *state.controls.held}:
            return name
        raise InputError(f"there is no task {name!r:.100}; `pliant versions` names them")

    def _rollback_target(self, version: int | None, task: str | None) -> _Version:
        """Return the version to restore: by default the previous one, of the task if given."""
        state = self.controller.state
        published = [*published_versions(self.log), *filter(None, [state.versions.latest])]
        if version is not None:
            known = {0: None} | {event.live: event.live_manifest for event in published}
            if version not in known:
                raise InputError(f"version {version} has never been live; see `pliant versions`")
            return version, known[version]
        history = list(lineage(published).items())
        if task:
            target = next(self._earlier_for_task(task, history, published), None)
        else:
            target = next(_earlier_versions(history, published), None)
        if target is None:
            raise InputError("there is no earlier version to go back to")
        return target

    def _earlier_for_task(
        self, task: str, history: list[_Version], published: list[PolicyVersion]
    ) -> Iterator[_Version]:
        """Yield, newest first, versions whose model for a task is neither live nor rolled back."""
        name = published_name(self.controller.state, task)
        stages = {event.version: event.stage for event in published if name in event.tasks}
        live = self.controller.state.versions.manifest
        excluded = {live.part_for(task)}
        for (number, _), before in pairwise(reversed(history)):
            if number in stages:
                manifest = fetch_manifest(self.log, before[1])
                model = manifest.part_for(task)
                if stages[number] == "live" and model not in excluded:
                    yield before
                excluded.add(model)

    def _recover(self) -> PartitionTask:
        return recover(self.log, LEARNING, None, Ingest(UTC, None), accept_loss=False)

    def _catch_up(self) -> list[Output]:
        """Apply the new records to the replica, and return its outputs for `controls`."""
        try:
            records = read_until(self.log, {LEARNING: self.offset}, self.log.ends([LEARNING]))
            outputs = (output for record in records for output in self._replica.apply(record))
            return [output for output in outputs if output.topic is Topic.CONTROLS]
        except OffsetGoneError:  # this client was idle for longer than the log's retention
            self._replica = self._recover()
            return self._catch_up()


def _check(command: Command, reason: str, arguments: dict[str, str | int | None]) -> None:
    for name, value in arguments.items():
        if value is not None and name not in _ARGUMENTS.get(command, ()):
            raise InputError(f"{command} takes no {name}")
    if "user" in _ARGUMENTS.get(command, ()) and not arguments["user"]:
        raise InputError("name the user")
    if isinstance(arguments["version"], int) and arguments["version"] >= 2**63:
        raise InputError("there is no such version")
    for text in (reason, arguments["user"], arguments["alias"]):
        if isinstance(text, str) and checked_text(text) != text:
            raise InputError(f"{text!r:.100} is not valid Unicode")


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


def read_controller(log: Log) -> Controller:
    """Return a replica of the controller as of the end of its log. Nothing is written."""
    return AdminClient(log).controller


def release_status(state: ControllerState) -> dict[str, Any]:
    """Return what an operator needs to know before giving a command, as JSON data."""
    rollout = state.versions.rollout
    return {
        "live": state.versions.live,
        "is_paused": state.controls.is_paused,
        "held": list(map(shown_task, state.controls.held)),
        "trial": rollout
        and {
            "version": rollout.version,
            "phase": rollout.phase,
            "share": rollout.canary.share,
            "figures": rollout.canary.figures() if rollout.canary.pairs else {},
        },
    }
