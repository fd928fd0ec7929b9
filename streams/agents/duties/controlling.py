"""Obeying an operator, and recording what came of each command."""

from collections.abc import Callable, Generator

from msgspec.structs import replace

from pliant.models.instants import format_instant
from pliant.models.learning.users import user_key
from pliant.models.policy.manifest import PARSER_KEY, Manifest
from pliant.models.release.phases import TRANSITIONS, Signal
from pliant.streams.agents.duties import parser, releasing
from pliant.streams.agents.duties.announcing import (
    Outputs,
    Serve,
    publish,
    published_name,
    shift_anew,
    shift_domain,
    shift_replaced_parts,
)
from pliant.streams.agents.ledger import Ledger, shown_task
from pliant.streams.entries import Command, Control
from pliant.streams.outgoing import ControlRecord
from pliant.streams.records import Output
from pliant.streams.topics import Topic

_Obeyed = Generator[Output, None, str]
"""What is to be published, and then the outcome in a sentence."""


class _RefusedError(Exception):
    """Raised before anything is changed."""


def on_control(state: Ledger, control: Control) -> Outputs:
    try:
        outcome, is_refused = (yield from _COMMANDS[control.command](state, control)), False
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
    )
    yield Output(Topic.CONTROLS, "", record)


def _pause(state: Ledger, _: Control) -> _Obeyed:
    state.is_paused = True
    yield from ()
    return f"Paused on version {state.live}. Until resumed, only a rollback changes it."


def _resume(state: Ledger, control: Control) -> _Obeyed:
    if control.task is None:
        state.is_paused, state.held = False, {}
    elif control.task in state.held:
        del state.held[control.task]
    else:
        raise _RefusedError(f"{shown_task(control.task)} is not on hold")
    yield from releasing.review(state)
    return (
        f"Resumed{', but all is still paused' * state.is_paused}. Jobs due: {state.count_jobs()}."
    )


def _rollback(state: Ledger, control: Control) -> _Obeyed:
    manifest, version, task = control.manifest, control.version, control.task
    reason, trial = _by_operator(control), state.challenger
    if manifest is None or version is None:
        if trial is None or (version is not None and version not in trial.numbers):
            raise _RefusedError("that challenger is no longer on trial")
        state.is_paused = True
        yield from releasing.advance(state, "rollback", reason)
        return f"Withdrew version {trial.version}, and paused on version {state.live}."
    if version == state.live:
        raise _RefusedError(f"version {version} is the live one")
    rests_on_base = task and task != PARSER_KEY and task not in state.domains
    if rests_on_base and manifest.base not in (None, state.manifest.base):
        raise _RefusedError(f"version {version} has another base, so go back to all of it")
    if trial:  # it has learned from the same dialogues
        yield from releasing.advance(state, "rollback", reason)
    if task is None:
        state.is_paused, about = True, state.live
        yield from releasing.restore(state, manifest, version, about, reason)
        return f"Rolled back from version {about} to {version}, and paused.{_taint(state)}"
    state.held[task] = None
    replaced, name = state.manifest, published_name(state, task)
    serve = Serve(_with_task_of(state, manifest, task))
    yield from publish(state, "rolled_back", f"to version {version}, {reason}", [name], serve)
    if task in state.tasks:
        state.tasks[task].go_back(version, state.next_serial)
        yield from shift_anew(state, task, "rolled_back")
    yield from shift_replaced_parts(state, replaced, version, "rolled_back")
    return f"Version {state.live} has {name} as in {version}, and on hold.{_taint(state)}"


def _with_task_of(state: Ledger, earlier: Manifest, task: str) -> Manifest:
    """Return the live manifest, with one task as it is in an earlier one."""
    if task == PARSER_KEY:
        return replace(state.manifest, parser=earlier.parser)
    part = "rows" if task in state.tasks else "domains" if task in state.domains else "heads"
    digests = {key: each for key, each in getattr(state.manifest, part).items() if key != task}
    digests |= {key: each for key, each in getattr(earlier, part).items() if key == task}
    return replace(state.manifest, **{part: digests})


def _approve(state: Ledger, control: Control) -> _Obeyed:
    trial = state.challenger
    signal: Signal = "promote" if control.command == "promote" else "approve"
    if trial is None or (control.version is not None and control.version not in trial.numbers):
        raise _RefusedError(f"no {'such ' * bool(control.version)}challenger is on trial")
    if state.is_frozen:
        raise _RefusedError("releases are on hold: resume first")
    if (trial.phase, signal) not in TRANSITIONS:
        raise _RefusedError(f"version {trial.version} has yet to pass its {trial.phase} phase")
    yield from releasing.advance(state, signal, _by_operator(control))
    return f"Version {state.live} is live."


def _remove_user(state: Ledger, control: Control) -> _Obeyed:
    user, dropped, rows = user_key(control.user or ""), set[str](), 0
    state.ignored[user] = None
    if control.command == "forget":
        state.forgotten[user] = None
    state.failed = {name: each for name, each in state.failed.items() if each.user != user}
    for name, task in state.tasks.items():
        if (dialogues := task.purge(user)) is not None:
            for dialogue in dialogues:
                del state.sampled[dialogue]
            dropped.update(dialogues)
            rows += task.is_tainted
            if state.challenger and task.relation:
                state.challenger.stale[name] = None
            if task.is_tainted or name in state.pending:  # a running job has them too
                yield from shift_anew(state, name, "user_removed")
    for name, domain in state.domains.items():
        if (dialogues := domain.task.purge(user)) is not None:
            dropped.update(dialogues)
            rows += domain.task.is_tainted
            if domain.task.is_tainted or domain.request:
                yield from shift_domain(state, name, "user_removed")
    if (dialogues := state.parser.sample.purge(user)) is not None:
        dropped.update(dialogues)
        rows += state.parser.sample.task.is_tainted
        yield from parser.on_user_removed(state)
    when = " once resumed" * bool(rows and state.is_frozen)
    return f"Examples dropped: {len(dropped):,}. Rows to be refitted{when}: {rows:,}."


def _heed(state: Ledger, control: Control) -> _Obeyed:
    user = user_key(control.user or "")
    if user in state.forgotten or user not in state.ignored:
        why = "was forgotten, which is for good" if user in state.forgotten else "is not ignored"
        raise _RefusedError(f"that user {why}")
    del state.ignored[user]
    yield from ()
    return "That user's dialogues count again from now on."


def _explain(_: Ledger, __: Control) -> _Obeyed:
    yield from ()
    return "Shown."


def _taint(state: Ledger) -> str:
    count = sum(task.is_tainted for task in state.all_tasks())
    return f" Rows that hold a removed user's examples until resumed: {count:,}." * bool(count)


def _by_operator(control: Control) -> str:
    """Without the operator's reason, which may name a user: every bot reads the versions."""
    return f"by an operator (control {control.id:.8})"


_COMMANDS: dict[Command, Callable[[Ledger, Control], _Obeyed]] = {
    "pause": _pause,
    "resume": _resume,
    "rollback": _rollback,
    "approve": _approve,
    "promote": _approve,
    "ignore": _remove_user,
    "forget": _remove_user,
    "heed": _heed,
    "explain": _explain,
}
