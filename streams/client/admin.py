"""Sending operators' commands to the controller, from any process."""

import uuid
from collections import deque
from datetime import UTC
from itertools import chain
from typing import Any, NamedTuple

from msgspec.structs import replace

from pliant.models.dialogue.turns import checked_text
from pliant.models.errors import ConflictError, InputError, PliantError
from pliant.models.graph.paths import shown
from pliant.models.online.parser_sample import PARSER
from pliant.models.online.user_quotas import user_key
from pliant.models.registry.manifest import PARSER_KEY
from pliant.streams.client.rollback_targets import KnownVersions, rollback_target
from pliant.streams.controller.commands import STATE_CHANGED, state_digest
from pliant.streams.controller.controller import Controller
from pliant.streams.controller.publishing import shown_task
from pliant.streams.controller.state import ControllerState
from pliant.streams.events.envelopes import pack, result_outputs
from pliant.streams.events.internal import Command, Control, Forget, Undo
from pliant.streams.events.outputs import ControlRecord, DecisionNote
from pliant.streams.log.interface import Log, OffsetGoneError, read_until
from pliant.streams.log.producer import publish
from pliant.streams.log.topics import LEARNING, Topic
from pliant.streams.processors.ingest import Ingest
from pliant.streams.runtime.partition_task import recover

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


class Published(NamedTuple):
    """What workers have carried out, and what they have yet to."""

    status: dict[str, Any]
    """The `release_status` as of the controller's committed offset."""
    waiting: list[ControlRecord]
    """The commands after that offset, oldest first, each with the outcome that it will have."""
    taken: list[ControlRecord]
    """The commands before that offset that this client has not reported as taken yet."""


class AdminClient:
    """Sends commands, and replays `learning-log` into a local replica of the controller.

    The controller is deterministic, so the replica gives a command's outcome without a worker. It
    is thus ahead of what bots serve, which only `published` tells.
    """

    def __init__(self, log: Log) -> None:
        self.log = log
        self._recover()

    @property
    def controller(self) -> Controller:
        """The replica, brought up to the end of the log."""
        self._catch_up()
        return self._controller

    @property
    def offset(self) -> int:
        return self._replica.offset

    def published(self) -> Published:
        committed = self.log.committed_offsets().get(LEARNING)
        done = committed.offset if committed else 0
        self._catch_up()
        while len(self._statuses) > 1 and self._statuses[1][0] <= done:
            self._statuses.popleft()
        taken = [at for at in self._records if at < done]
        return Published(
            self._statuses[0][1],
            taken=[record for at in taken for record in self._records.pop(at)],
            waiting=[record for records in self._records.values() for record in records],
        )

    def command(
        self, command: Command, reason: str = "", seen: str | None = None, **arguments: Any
    ) -> ControlRecord:
        """Send a command, with the `arguments` of `prepare`.

        A refusal is recorded on `controls` too, and raises `InputError`. With `seen`, the command
        raises `ConflictError` unless that is still its `state_digest`.
        """
        control = replace(self.prepare(command, reason, **arguments), seen=seen)
        if seen and seen != state_digest(self._controller.state, control):
            raise ConflictError(STATE_CHANGED)
        if command == "forget" and control.user:
            upstream = self.log.partitions(Topic.CONVERSATION_LOG, Topic.DIALOGUE_LOG)
            forget = [Forget(control.user)]
            self.log.append([message for at in upstream for message in pack(at, forget)])
        publish(self.log, result_outputs(control))
        self._catch_up()
        replayed = chain.from_iterable(self._records.values())
        record = next((record for record in replayed if record.id == control.id), None)
        if record is None:
            raise PliantError(f"`{command}` hit a bug in Pliant, and has changed nothing")
        if record.is_refused:
            raise (ConflictError if record.outcome == STATE_CHANGED else InputError)(record.outcome)
        return record

    def prepare(
        self,
        command: Command,
        reason: str = "",
        *,
        user: str | None = None,
        task: str | None = None,
        dialogue: str | None = None,
        version: int | None = None,
        alias: str | None = None,
        decision: DecisionNote | None = None,
        undoes: ControlRecord | None = None,
    ) -> Control:
        """Check a command, and find the task and the version that it is about. Nothing is sent."""
        _check(command, reason, {"user": user, "task": task, "version": version, "alias": alias})
        task, manifest = None if task is None else self._find_task(task), None
        state = self.controller.state
        if command == "rollback":
            challenger = state.versions.challenger
            if challenger and not task and version in (None, *challenger.numbers):
                version = challenger.version  # with no manifest, it only withdraws the challenger
            else:
                version, digest = rollback_target(self._versions, state, version, task)
                manifest = self._versions.manifest(digest)
        if command == "forget" and user:
            user = user_key(user)
        about = (user, task, dialogue, version, manifest, alias)
        undo = self._undo_of(undoes) if undoes else None
        return Control(uuid.uuid4().hex, command, reason, *about, decision=decision, undo=undo)

    def _undo_of(self, record: ControlRecord) -> Undo:
        hold, release = (tuple(map(self._find_task, n)) for n in (record.released, record.held))
        is_paused = None if record.is_paused is None else not record.is_paused
        return Undo(record.id, is_paused, hold, release)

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

    def _recover(self) -> None:
        self._replica = recover(self.log, LEARNING, None, Ingest(UTC, None), accept_loss=False)
        self._statuses = deque([(self.offset, release_status(self._controller.state))])
        self._records: dict[int, list[ControlRecord]] = {}
        self._versions = KnownVersions(self.log)
        self._versions.note(self._controller.state)

    @property
    def _controller(self) -> Controller:
        assert isinstance(self._replica.processor, Controller)
        return self._replica.processor

    def _catch_up(self) -> None:
        """Apply the new records to the replica, and note what each will make a worker publish."""
        try:
            for record in read_until(self.log, {LEARNING: self.offset}, self.log.ends([LEARNING])):
                events = [output.event for output in self._replica.apply(record)]
                self._versions.note(self._controller.state)
                if commands := [event for event in events if isinstance(event, ControlRecord)]:
                    self._records[record.offset] = commands
                if (status := release_status(self._controller.state)) != self._statuses[-1][1]:
                    self._statuses.append((self.offset, status))
        except OffsetGoneError:  # this client was idle for longer than the log's retention
            self._recover()
            self._catch_up()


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
