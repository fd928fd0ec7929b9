"""Passing the rows and heads that the trainer has fitted through the gate."""

from collections import Counter

from msgspec.structs import replace

from pliant.models.graph.paths import shown
from pliant.models.instants import HOUR, MINUTE
from pliant.models.learning.gate import refuse_head, refuse_row
from pliant.models.learning.tasks import Release
from pliant.models.release.trusted import refuse_losses
from pliant.streams.agents.duties import releasing
from pliant.streams.agents.duties.announcing import (
    Outputs,
    Serve,
    next_number,
    publish,
    shift_if_behind,
    task_name,
)
from pliant.streams.agents.ledger import Ledger, Request
from pliant.streams.entries import FittedRow, HeadFitted, JobFailed, RowsFitted

_RELEASES_WATCHED = 4


def on_rows(state: Ledger, result: RowsFitted) -> Outputs:
    """A task on hold stays pending, and is fitted again when it is resumed."""
    fitted = {
        name: row
        for name, row in result.rows.items()
        if state.is_pending(name, row.ticket) and not state.is_held(name)
    }
    passed, refused = {}, {}
    for name, row in fitted.items():
        request, task = state.pending.pop(name), state.tasks[name]
        state.failures, evidence = 0, row.evidence
        has_gained = evidence is None or evidence.after.right > evidence.before.right
        task.note_fit(row.changes, has_gained, state.settings.shifts)
        refusal = refuse_losses(row.trusted_lost) or refuse_row(row.evidence, state.settings.gate)
        # A row that holds a removed user's examples has to go, however well it did.
        if refusal and not task.is_tainted:
            refused[name] = refusal
        else:
            passed[name] = request.reason
    if refused:
        reasons = "; ".join([f"{shown(name)}: {why}" for name, why in refused.items()][:10])
        figures = _evidence({name: fitted[name] for name in refused})
        yield from publish(state, "rejected", reasons, map(task_name, refused), evidence=figures)
    if passed:
        rows = {name: fitted[name] for name in passed}
        for name, row in rows.items():
            _release(state, name, row)
        causes = ", ".join(reason for reason, _ in Counter(passed.values()).most_common())
        digests = state.manifest.rows | {name: row.row for name, row in rows.items()}
        serve = Serve(replace(state.manifest, base=result.base, rows=digests))
        yield from publish(
            state, "live", causes, map(task_name, passed), serve, evidence=_evidence(rows)
        )
    yield from shift_if_behind(state, fitted)


def on_head(state: Ledger, result: HeadFitted) -> Outputs:
    del state.pending_heads[result.task]
    if not (result.head and result.evidence):
        return
    tasks, evidence = [result.task], {result.task: result.evidence.figures()}
    if refusal := refuse_losses(result.trusted_lost) or refuse_head(result.evidence):
        yield from publish(state, "rejected", f"its own head: {refusal}", tasks, evidence=evidence)
    else:
        heads = state.manifest.heads | {result.task: result.head}
        serve = Serve(replace(state.manifest, heads=heads))
        yield from publish(state, "live", "its own head", tasks, serve, evidence=evidence)


def on_failure(state: Ledger, failure: JobFailed) -> Outputs:
    reason = f"training failed: {failure.reason}"
    if failure.base_ticket is not None and failure.base_ticket == state.pending_base:
        state.pending_base = None
        state.schedule.restart(state.now, state.is_calibration)
        yield from publish(state, "rejected", f"new base: {reason}")
    if state.challenger and state.challenger.ticket == failure.trial_ticket:
        yield from releasing.advance(state, "fails", reason)
    if failure.head and state.pending_heads.get(failure.head[0]) == failure.head[1]:
        del state.pending_heads[failure.head[0]]
        yield from publish(state, "rejected", reason, failure.head[:1])
    names = [name for name, ticket in failure.tickets.items() if state.is_pending(name, ticket)]
    if names:
        for name in names:  # to the back of the queue, so that they starve no other task
            state.pending[name] = Request(state.ticket(), state.pending.pop(name).reason)
        state.retry_at = state.now + min(HOUR, MINUTE << min(state.failures, 6))
        state.failures += 1
        yield from publish(state, "rejected", reason, map(task_name, names))


def _release(state: Ledger, name: str, row: FittedRow) -> None:
    task = state.tasks[name]
    if task.is_tainted:  # there is no way back to a removed user's examples
        task.is_tainted, task.clean_from = False, next_number(state)
    else:
        release = Release(next_number(state), state.manifest.rows.get(name))
        task.releases = [*task.releases[1 - _RELEASES_WATCHED :], release]
    task.learn(row.changes)
    if state.challenger:
        state.challenger.stale[name] = None


def _evidence(rows: dict[str, FittedRow]) -> dict[str, dict[str, float]]:
    return {task_name(name): row.evidence.figures() for name, row in rows.items() if row.evidence}
