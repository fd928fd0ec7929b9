"""Saying beforehand all that a command will do.

The command is applied to a copy of the controller's state, and the differences are put into words.
So the preview cannot drift from what the controller does.
"""

from collections.abc import Iterator
from typing import NamedTuple

from pliant.adapters.operations.task_titles import list_tasks
from pliant.models.errors import InputError
from pliant.models.graph.taxonomy import Taxonomy
from pliant.models.registry.manifest import PARSER_KEY
from pliant.streams.controller.commands import on_control, state_digest
from pliant.streams.controller.publishing import published_name
from pliant.streams.controller.state import ControllerState
from pliant.streams.events.internal import Control
from pliant.streams.events.outputs import ControlRecord


class Preview(NamedTuple):
    effects: list[str]
    record: ControlRecord
    seen: str
    """The `state_digest` under which the command has these effects."""


def preview(state: ControllerState, control: Control, taxonomy: Taxonomy) -> Preview:
    """Return what a command would do. Raise `InputError` if it would be refused."""
    after = ControllerState.from_bytes(state.to_bytes())
    *_, (_, _, record) = on_control(after, control)
    assert isinstance(record, ControlRecord)
    if record.is_refused:
        raise InputError(record.outcome)
    change = _Change(state, after, control, taxonomy)
    effects = [*change.served(), *change.rollout(), *change.holds(), *change.learning()]
    return Preview(effects or ["Nothing changes."], record, state_digest(state, control))


class _Change(NamedTuple):
    """The state before and after a command. Each method yields sentences on one part of it."""

    before: ControllerState
    after: ControllerState
    control: Control
    taxonomy: Taxonomy

    def served(self) -> Iterator[str]:
        before, after = self.before.versions, self.after.versions
        if before.live == after.live:
            return
        if task := self.control.task:
            yield (
                f"Bots get a new version, in which {self._titles([task])} is as in version "
                f"{self.control.version}. Every other task stays as it is."
            )
            return
        yield f"All bots change from version {before.live} to version {after.live}."
        if before.manifest.base != after.manifest.base:
            yield "That version has another base model, which every relation depends on."
        elif changed := before.manifest.changed_tasks(after.manifest):
            yield f"These models change: {self._titles(changed)}."

    def rollout(self) -> Iterator[str]:
        before, after = self.before.versions.rollout, self.after.versions.rollout
        if before is None:
            return
        if before.phase == "probation":
            if after is None:
                yield f"The probation of version {before.version} ends."
        elif self.after.versions.live == before.version:
            yield f"The test of version {before.version} ends, and it serves all users."
        elif after is None:
            test = "canary" if before.canary.share else "test"
            yield (
                f"The {test} of version {before.version} ends, and that new base model is "
                "discarded. Only a new training can replace it."
            )
        elif after.canary.share != before.canary.share:
            yield f"Version {after.version} goes on to {after.canary.share:.0%} of users."

    def holds(self) -> Iterator[str]:
        before, after = self.before.controls, self.after.controls
        if after.is_paused and not before.is_paused:
            yield "Releases pause: nothing is trained or published until you resume."
        elif before.is_paused:
            yield "Releases stay paused." if after.is_paused else "The pause ends."
        if held := [task for task in after.held if task not in before.held]:
            yield f"On hold, and not refitted until you resume: {self._titles(held)}."
        if released := [task for task in before.held if task not in after.held]:
            yield f"No longer on hold: {self._titles(released)}."
        if self.after.versions.challenger and after.is_frozen != before.is_frozen:
            yield f"The rollout of the new base model {'waits' if after.is_frozen else 'goes on'}."

    def learning(self) -> Iterator[str]:
        before, after = self.before, self.after
        if len(after.controls.ignored) > len(before.controls.ignored):
            yield "Nothing more is learned from this user."
        elif len(after.controls.ignored) < len(before.controls.ignored):
            yield "This user's dialogues count again from now on. No earlier example comes back."
        if dropped := len(_examples(before) - _examples(after)):
            yield f"Examples that are dropped for good: {dropped:,}."
        if aliases := len(before.aliases.learned.keys() - after.aliases.learned.keys()):
            yield f"Learned aliases that are removed: {aliases:,}."
        due_before = {task for task in _pending(before) if not before.controls.is_held(task)}
        if self.control.user:
            refitted = [task for task in _pending(after) if _has_removed_user(after, task)]
        else:
            refitted = [task for task in _pending(after) if task not in due_before]
        if now := [task for task in refitted if not after.controls.is_held(task)]:
            yield f"Refitted at once, from the current examples: {self._titles(now)}."
        later = [task for task in refitted if after.controls.is_held(task)]
        if later and self.control.command != "resume":
            yield f"Refitted from the current examples once you resume: {self._titles(later)}."
        restored = [task for task in later if _has_removed_user(after, task)]
        if restored and not self.control.user:
            yield f"Until then, these hold what an ignored user taught: {self._titles(restored)}."

    def _titles(self, task_ids: list[str]) -> str:
        return list_tasks((published_name(self.after, task) for task in task_ids), self.taxonomy)


def _examples(state: ControllerState) -> set[str]:
    return {dialogue for task in state.all_tasks() for dialogue in task.examples}


def _pending(state: ControllerState) -> list[str]:
    """Return the tasks for which a fit was requested."""
    domains = (task_id for task_id, domain in state.domains.items() if domain.request)
    parser = [PARSER_KEY] if state.parser.request else []
    return [*state.queue.classifiers, *parser, *domains, *state.queue.heads]


def _has_removed_user(state: ControllerState, task_id: str) -> bool:
    task = state.domains[task_id].task if task_id in state.domains else state.task(task_id)
    return task is not None and task.removed.needs_refit
