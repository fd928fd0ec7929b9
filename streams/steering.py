"""Giving the steward an operator's commands, from any process."""

import uuid
from collections.abc import Iterator
from datetime import UTC
from itertools import pairwise

from pliant.models.errors import InputError
from pliant.models.graph.paths import shown
from pliant.models.learning.users import user_key
from pliant.streams.agents.intake import Intake
from pliant.streams.agents.steward import Steward
from pliant.streams.entries import Command, Control, Forget
from pliant.streams.folds import Fold, recover
from pliant.streams.lessons import LEARNING
from pliant.streams.log import Log, OffsetGoneError, read_until
from pliant.streams.outgoing import ControlRecord, PolicyVersion
from pliant.streams.packing import pack, result_outputs
from pliant.streams.publishing import publish
from pliant.streams.records import Output
from pliant.streams.replicas import fetch_manifest, lineage, published_versions
from pliant.streams.topics import Topic

MAX_REASON_LENGTH = 2000

_Version = tuple[int, str | None]
"""Its number, and its manifest's hash."""


class Helm:
    """Keeps a copy of the steward. That is a fold, so it knows a command's outcome at once."""

    def __init__(self, log: Log) -> None:
        self.log = log
        self._fold = self._recover()

    @property
    def steward(self) -> Steward:
        """As of the end of its log."""
        self._catch_up()
        assert isinstance(self._fold.agent, Steward)
        return self._fold.agent

    @property
    def offset(self) -> int:
        return self._fold.offset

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
        if len(reason) > MAX_REASON_LENGTH:
            raise InputError(f"a reason may have at most {MAX_REASON_LENGTH:,} characters")
        if command in ("ignore", "heed", "forget") and not user:
            raise InputError("name the user")
        task, manifest = task and self._find_task(task), None
        trial = self.steward.ledger.challenger
        if command == "rollback" and trial and not task and version in (None, *trial.numbers):
            version = trial.version
        elif command == "rollback":
            version, name = self._way_back(version, task)
            manifest = fetch_manifest(self.log, name)
        if command == "forget" and user:
            user = user_key(user)
            before = self.log.partitions(Topic.CONVERSATION_LOG, Topic.DIALOGUE_LOG)
            self.log.append([each for log in before for each in pack(log, [Forget(user)])])
        reason = reason.encode(errors="replace").decode()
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
        state, name = self.steward.ledger, said.removeprefix("relation:")
        relations = {shown(key): key for key, task in state.tasks.items() if task.relation}
        if said in relations or name in relations:
            return relations.get(said) or relations[name]
        if said in state.manifest.heads or said in state.held:
            return said
        raise InputError(f"there is no task {said!r:.100}; `pliant versions` names them")

    def _way_back(self, version: int | None, task: str | None) -> _Version:
        """By default the last version before the live one, or before the task's live row."""
        state = self.steward.ledger
        published = [*published_versions(self.log), *filter(None, [state.latest])]
        if version is not None:
            known = {0: None} | {each.live: each.live_manifest for each in published}
            if version not in known:
                raise InputError(f"version {version} has never been live; see `pliant versions`")
            return version, known[version]
        line = list(lineage(published).items())
        earlier = line[-2:-1] if task is None else self._before_row(task, line, published)
        for found in earlier:
            return found
        raise InputError("there is no earlier version to go back to")

    def _before_row(
        self, task: str, line: list[_Version], published: list[PolicyVersion]
    ) -> Iterator[_Version]:
        """Backwards, the versions whose row for the task is neither live nor was rolled back."""
        names = {task, f"relation:{shown(task)}"}
        stages = {each.version: each.stage for each in published if names.intersection(each.tasks)}
        live = self.steward.ledger.manifest
        spent = {live.rows.get(task) or live.heads.get(task)}
        for (number, _), before in pairwise(reversed(line)):
            if number in stages:
                manifest = fetch_manifest(self.log, before[1])
                row = manifest.rows.get(task) or manifest.heads.get(task)
                if stages[number] == "live" and row not in spent:
                    yield before
                spent.add(row)

    def _recover(self) -> Fold:
        return recover(self.log, LEARNING, None, Intake(UTC, None), accept_loss=False)

    def _catch_up(self) -> list[Output]:
        fold, positions = self._fold, {LEARNING: self._fold.offset}
        try:
            records = read_until(self.log, positions, self.log.ends([LEARNING]))
            return [
                output
                for record in records
                for output in fold.apply(record)
                if output.topic is Topic.CONTROLS
            ]
        except OffsetGoneError:  # it was not asked for longer than the log is kept
            self._fold = self._recover()
            return self._catch_up()


def read_steward(log: Log) -> Steward:
    """A copy of the steward as of the end of its log. Nothing is written."""
    return Helm(log).steward
