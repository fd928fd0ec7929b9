"""Reacting to a fall in a domain's share of dialogues without a wrong stock reply.

As for a relation, a fall that began with a new selector rolls that back, and any other brings a
refit.
"""

from msgspec.structs import replace

from pliant.models.online.task import Release
from pliant.models.release.drift import ChangePoint
from pliant.streams.controller import drift, rollout
from pliant.streams.controller.publishing import Outputs, Serve
from pliant.streams.controller.shifts import request_domain
from pliant.streams.controller.state import ControllerState
from pliant.streams.events.internal import TranscriptEntry


def on_transcript(
    state: ControllerState, task_id: str, entry: TranscriptEntry, user: str | None, serial: int
) -> Outputs:
    """Add or revise a dialogue's outcome, and test the detector after a bad one."""
    monitor = state.domains[task_id].task.monitor
    rated = [turn for turn in entry.served if turn.is_right is not None]
    if not rated:
        return
    is_good, is_new = all(turn.is_right for turn in rated), serial not in monitor.success.outcomes
    if not drift.count(monitor, monitor.success, rated[0].version, serial, user, is_good):
        return
    monitor.cooldown = max(0, monitor.cooldown - is_new)
    if is_good or (found := drift.find_fall(state, monitor, monitor.success)) is None:
        return
    change, release = found
    if release and not state.controls.is_held(task_id):
        yield from _roll_back(state, task_id, release, change)
    else:
        monitor.drifted_at, monitor.cooldown, monitor.releases = change.since, 0, []
        yield from request_domain(state, task_id, "success_fell")


def _roll_back(
    state: ControllerState, task_id: str, release: Release, change: ChangePoint
) -> Outputs:
    domain, live = state.domains[task_id], state.versions.manifest
    assert release.replaced  # a domain's first selector is no release, since none came before it
    domain.request = None  # a pending fit would bring the same selector back
    serve = Serve(replace(live, domains=live.domains | {task_id: release.replaced}))
    yield from drift.publish_rollback(state, task_id, domain.task.monitor, release, change, serve)
    yield from rollout.copy_live_parts(state, "a domain was rolled back")
