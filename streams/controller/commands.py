"""Carrying out an operator's command, and recording its outcome on `controls`."""

import hashlib
from collections.abc import Callable, Generator

import msgspec
from msgspec.structs import astuple, replace

from pliant.models.online.user_quotas import user_key
from pliant.models.registry.manifest import PARSER_KEY, Manifest
from pliant.models.release.state_machine import TRANSITIONS, Signal
from pliant.models.time import format_instant
from pliant.streams.controller import aliases, rollout, shifts
from pliant.streams.controller.learners.registry import count_due
from pliant.streams.controller.publishing import Outputs, Serve, publish, published_name, shown_task
from pliant.streams.controller.state import ControllerState
from pliant.streams.events.internal import Command, Control
from pliant.streams.events.outputs import ControlRecord
from pliant.streams.log.records import Output
from pliant.streams.log.topics import Topic

STATE_CHANGED = "the releases have changed since you looked, so nothing was done"

_Handled = Generator[Output, None, str]
"""Yields what is to be published, and returns the outcome as a sentence for the operator."""


class _RefusedError(Exception):
    """A command cannot be carried out. It is raised before any state has changed."""


def state_digest(state: ControllerState, control: Control) -> str:
    """Return a hash of the part of the state that decides what a command will do."""
    controls, versions, rollout = state.controls, state.versions, state.versions.rollout
    parts: list[object] = [controls.is_paused, sorted(controls.held)]
    if rollout:
        parts += (rollout.salt, rollout.phase)
    if control.user:
        parts.append(user_key(control.user) in controls.ignored)
    if control.command == "rollback" and control.manifest:
        parts.append(versions.manifest.part_for(control.task) if control.task else versions.live)
    return hashlib.blake2b(msgspec.json.encode(parts), digest_size=8).hexdigest()


def on_control(state: ControllerState, control: Control) -> Outputs:
    controls, live_before = state.controls, state.versions.live
    was_paused, was_held = controls.is_paused, list(controls.held)
    handle = _undo if control.undo else _HANDLERS[control.command]
    try:
        if control.seen and control.seen != state_digest(state, control):
            raise _RefusedError(STATE_CHANGED)
        outcome, is_refused = (yield from handle(state, control)), False
    except _RefusedError as refusal:
        outcome, is_refused = str(refusal), True
    record = ControlRecord(
        id=control.id,
        command=control.command,
        time=format_instant(state.now),
        reason=control.reason,
        outcome=outcome,
        is_refused=is_refused,
        user=control.user,
        task=control.task and shown_task(control.task),
        dialogue=control.dialogue,
        live_before=live_before,
        live_after=state.versions.live,
        is_paused=None if controls.is_paused == was_paused else controls.is_paused,
        held=tuple(shown_task(task) for task in controls.held if task not in was_held),
        released=tuple(shown_task(task) for task in was_held if task not in controls.held),
        undoes=control.undo.command_id if control.undo else None,
        decision=control.decision,
    )
    yield Output(Topic.CONTROLS, "", record)


def _pause(state: ControllerState, _: Control) -> _Handled:
    state.controls.is_paused = True
    yield from ()
    return f"Paused on version {state.versions.live}. Until resumed, only a rollback changes it."


def _resume(state: ControllerState, control: Control) -> _Handled:
    controls = state.controls
    if control.task is None:
        controls.is_paused, controls.held = False, {}
    elif control.task in controls.held:
        del controls.held[control.task]
    else:
        raise _RefusedError(f"{shown_task(control.task)} is not on hold")
    yield from rollout.review(state)
    if not controls.is_paused:
        yield from aliases.send_changes(state)
    resumed = "Resumed that task, but the pause still holds" if controls.is_paused else "Resumed"
    return f"{resumed}. Jobs due: {count_due(state)}."


def _undo(state: ControllerState, control: Control) -> _Handled:
    """Carry out the reverse of a command, and leave the pause and the holds as that found them."""
    assert control.undo
    controls, (_, is_paused, hold, release) = state.controls, astuple(control.undo)
    is_paused = controls.is_paused if is_paused is None else is_paused
    held = {task: None for task in (*controls.held, *hold) if task not in release}
    outcome = ""
    if control.command not in ("pause", "resume"):
        outcome = yield from _HANDLERS[control.command](state, control)
    if control.command not in ("pause", "resume", "rollback"):
        return outcome
    controls.is_paused, controls.held = is_paused, held
    yield from rollout.review(state)
    if not is_paused:
        yield from aliases.send_changes(state)
    releases = "paused" if is_paused else "not paused"
    return f"Version {state.versions.live} is live, and releases are {releases}."


def _rollback(state: ControllerState, control: Control) -> _Handled:
    """Withdraw the challenger, or restore an earlier version as a whole or for one task."""
    manifest, version, task_id = control.manifest, control.version, control.task
    reason, versions, challenger = _by_operator(control), state.versions, state.versions.challenger
    if manifest is None or version is None:
        if challenger is None or (version is not None and version not in challenger.numbers):
            raise _RefusedError("that challenger is no longer in rollout")
        state.controls.is_paused = True
        yield from rollout.advance(state, "rollback", reason)
        return f"Withdrew version {challenger.version}, and paused on version {versions.live}."
    if version == versions.live:
        raise _RefusedError(f"version {version} is the live one")
    depends_on_base = task_id and task_id != PARSER_KEY and task_id not in state.domains
    if depends_on_base and manifest.base not in (None, versions.manifest.base):
        raise _RefusedError(f"version {version} has another base model: roll back without a task")
    if challenger:  # it was trained on the same dialogues as the version that is rolled back
        yield from rollout.advance(state, "rollback", reason)
    if task_id is None:
        state.controls.is_paused, replaced = True, versions.live
        yield from rollout.restore(state, manifest, version, reason)
        outcome = f"Rolled back from version {replaced} to {version}, and paused."
    else:
        outcome = yield from _roll_back_task(state, task_id, manifest, version, reason)
    if count := sum(task.removed.needs_refit for task in state.all_tasks()):
        outcome += f" Models trained on a removed user's examples, until resumed: {count:,}."
    return outcome


def _roll_back_task(
    state: ControllerState, task_id: str, earlier: Manifest, version: int, reason: str
) -> _Handled:
    state.controls.held[task_id] = None
    replaced, name = state.versions.manifest, published_name(state, task_id)
    serve = Serve(_with_task_of(state, earlier, task_id))
    yield from publish(state, "rolled_back", f"to version {version}, {reason}", [name], serve)
    if task_id in state.store.tasks:
        state.store.tasks[task_id].record_rollback(version, state.episodes.next_serial)
        yield from shifts.restart_classifier(state, task_id, "rolled_back")
    yield from shifts.request_restored_parts(state, replaced, version, "rolled_back")
    return (
        f"Version {state.versions.live} has {name} as in version {version}. That task is on hold."
    )


def _with_task_of(state: ControllerState, earlier: Manifest, task_id: str) -> Manifest:
    """Return the live manifest, with one task as it is in an earlier manifest."""
    live = state.versions.manifest
    if task_id == PARSER_KEY:
        return replace(live, parser=earlier.parser)
    if task_id in state.store.tasks:
        part = "classifiers"
    else:
        part = "domains" if task_id in state.domains else "heads"
    digests = {key: digest for key, digest in getattr(live, part).items() if key != task_id}
    digests |= {key: digest for key, digest in getattr(earlier, part).items() if key == task_id}
    return replace(live, **{part: digests})


def _approve(state: ControllerState, control: Control) -> _Handled:
    challenger, version = state.versions.challenger, control.version
    signal: Signal = "promote" if control.command == "promote" else "approve"
    if challenger is None or (version is not None and version not in challenger.numbers):
        raise _RefusedError(f"no {'such challenger' if version else 'challenger'} is in rollout")
    if state.controls.is_frozen:
        raise _RefusedError("releases are on hold: resume first")
    if (challenger.phase, signal) not in TRANSITIONS:
        raise _RefusedError(
            f"version {challenger.version} has yet to pass its {challenger.phase} phase"
        )
    yield from rollout.advance(state, signal, _by_operator(control))
    return f"Version {state.versions.live} is live."


def _remove_user(state: ControllerState, control: Control) -> _Handled:
    """Drop a user's examples, and refit each model that has seen them or is being fitted."""
    user, store = user_key(control.user or ""), state.store
    dropped: set[str] = set()
    refits: list[str] = []
    state.controls.ignored[user] = None
    if control.command == "forget":
        state.controls.forgotten[user] = None
    store.failed = {key: example for key, example in store.failed.items() if example.user != user}
    for task_id, task in store.tasks.items():
        if (dialogues := task.purge(user)) is not None:
            store.unindex(dialogues)
            dropped.update(dialogues)
            if task.removed.needs_refit:
                refits.append(task_id)
            if state.versions.challenger and task.relation:
                state.versions.challenger.stale[task_id] = None
            if task.removed.needs_refit or task_id in state.queue.classifiers:
                yield from shifts.restart_classifier(state, task_id, "user_removed")
    for task_id, domain in state.domains.items():
        if (dialogues := domain.task.purge(user)) is not None:
            dropped.update(dialogues)
            if domain.task.removed.needs_refit:
                refits.append(task_id)
            if domain.task.removed.needs_refit or domain.request:
                yield from shifts.request_domain(state, task_id, "user_removed")
    if (dialogues := state.parser.sample.purge(user)) is not None:
        dropped.update(dialogues)
        if state.parser.task.removed.needs_refit:
            refits.append(PARSER_KEY)
        if state.parser.task.removed.needs_refit or state.parser.request:
            yield from shifts.request_parser(state, "user_removed")
    state.confirmed.withdraw_all(lambda _, example: example.user == user)
    users_needed = state.settings.shifts.users_for_an_alias
    state.aliases.withdraw(lambda _, vote: vote.user == user, users_needed)
    yield from aliases.send_changes(state)
    held = sum(map(state.controls.is_held, refits))
    outcome = f"Examples dropped: {len(dropped):,}."
    if held < len(refits) or not held:
        outcome += f" Models to be refitted: {len(refits) - held:,}."
    if held:
        outcome += f" Models to be refitted once resumed: {held:,}."
    return outcome


def _stop_ignoring(state: ControllerState, control: Control) -> _Handled:
    user, controls = user_key(control.user or ""), state.controls
    if user in controls.forgotten:
        raise _RefusedError("that user was forgotten, which cannot be undone")
    if user not in controls.ignored:
        raise _RefusedError("that user is not ignored")
    del controls.ignored[user]
    yield from ()
    return "That user's dialogues count again from now on."


def _remove_alias(state: ControllerState, control: Control) -> _Handled:
    if (entity := state.aliases.remove(control.alias or "")) is None:
        raise _RefusedError(f"{control.alias!r:.100} is no learned alias; see `pliant aliases`")
    yield from aliases.send_changes(state)
    return f"Removed that alias of {entity:.100}. Only staff can teach it again."


def _explain(_: ControllerState, __: Control) -> _Handled:
    """Change nothing. The command exists so that each look at a user's dialogue is on record."""
    yield from ()
    return "Shown."


def _note(_: ControllerState, control: Control) -> _Handled:
    """Change nothing. The command puts a decision that was made in the console on record."""
    yield from ()
    return control.decision.text if control.decision else ""


def _by_operator(control: Control) -> str:
    """Return a version's reason. It omits the operator's own, which may name a user to all bots."""
    return f"by an operator (control {control.id:.8})"


_HANDLERS: dict[Command, Callable[[ControllerState, Control], _Handled]] = {
    "pause": _pause,
    "resume": _resume,
    "rollback": _rollback,
    "approve": _approve,
    "promote": _approve,
    "ignore": _remove_user,
    "forget": _remove_user,
    "heed": _stop_ignoring,
    "explain": _explain,
    "remove_alias": _remove_alias,
    "note": _note,
}
