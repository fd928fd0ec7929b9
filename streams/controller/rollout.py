"""Taking a new base model through shadow, canary and probation, one challenger at a time.

The phases and their transitions are in `models.release.state_machine`. This module acts on them.
"""

from collections.abc import Iterable

from msgspec.structs import replace

from pliant.models.dialogue.episodes import Episode
from pliant.models.registry.manifest import Manifest, digest
from pliant.models.release.canary import Canary, Probation, Verdict
from pliant.models.release.regression_gate import refuse_regression
from pliant.models.release.shadow_gate import judge_shadow
from pliant.models.release.state_machine import FINAL, RETREATS, TRANSITIONS, Signal
from pliant.streams.controller import shifts, succession
from pliant.streams.controller.publishing import Outputs, Serve, publish, store_manifest
from pliant.streams.controller.state import ControllerState, Rollout, SeenEpisode
from pliant.streams.events.internal import BaseTrained
from pliant.streams.events.outputs import Stage

_ENCODER_MARGIN = 0.03  # a change of encoder is wanted for its own sake, and need only do no harm


def start(state: ControllerState, title: str, trained: BaseTrained) -> Outputs:
    """Make a trained base model the challenger, in the shadow phase."""
    trained = replace(trained, manifest=with_live_parts(state, trained.manifest))
    canary = Canary(margin=0.0 if trained.evidence.same_encoder else _ENCODER_MARGIN)
    salt = digest(trained.manifest.to_bytes())[:16]
    rollout = Rollout(title, 0, trained, state.queue.new_request_id(), salt=salt, canary=canary)
    rollout.stale = stale_among(state, rollout, state.versions.manifest.classifiers)
    state.versions.rollout = rollout
    yield from publish_changed(state, rollout, "")
    yield from review(state)


def copy_live_parts(state: ControllerState, reason: str) -> Outputs:
    """Give the challenger the live parser and selectors, after one of those has changed."""
    if rollout := state.versions.challenger:
        manifest = with_live_parts(state, rollout.trained.manifest)
        rollout.trained = replace(rollout.trained, manifest=manifest)
        yield from publish_changed(state, rollout, reason)


def with_live_parts(state: ControllerState, manifest: Manifest) -> Manifest:
    """Return a manifest with the live parser and selectors, which do not depend on a base model."""
    live = state.versions.manifest
    return replace(manifest, domains=live.domains, parser=live.parser)


def stale_among(
    state: ControllerState, rollout: Rollout, task_ids: Iterable[str]
) -> dict[str, None]:
    """Return the tasks that have changed since the challenger's classifiers were fitted."""
    trained, tasks = rollout.trained, state.store.tasks
    return {
        task_id: None
        for task_id in task_ids
        if (task := tasks.get(task_id)) and task.relation
        if trained.changes.get(task_id, -1) < task.progress.learned
        or trained.purges.get(task_id, 0) < task.removed.purges
        or trained.revisions.get(task_id, task.revision) != task.revision
    }


def publish_changed(state: ControllerState, rollout: Rollout, reason: str) -> Outputs:
    """Publish the challenger under a new number, so that no number ever has two manifests."""
    rollout.version = state.versions.next_number
    rollout.numbers[rollout.version] = None
    yield from store_manifest(state, rollout.trained.manifest)
    yield from _publish(state, rollout, _stage_of(rollout), reason)


def on_dialogue(
    state: ControllerState,
    episode: Episode,
    user: str | None,
    serial: int,
    before: SeenEpisode | None,
) -> Outputs:
    """Count a dialogue's outcome in the canary or the probation, and act on the result."""
    rollout = state.versions.rollout
    if rollout is None or episode.version is None:
        return
    rating = None if before and before.is_rated else episode.success
    if rollout.probation:
        if rating is not None and serial >= rollout.probation.since:
            rollout.probation.count_rating(rating, user)
    elif rollout.canary.share and serial >= rollout.canary.since:
        is_challenger = episode.version in rollout.numbers
        if before is None:
            rollout.canary.count_ending(episode, user, is_challenger)
        if rating is not None:
            rollout.canary.count_rating(rating, user, is_challenger)
    yield from review(state)


def review(state: ControllerState) -> Outputs:
    """Advance the rollout if its evidence is conclusive. While on hold it can only retreat."""
    rollout = state.versions.rollout
    if rollout is None or (verdict := _verdict(state, rollout)) is None:
        return
    signal, reason = verdict
    if signal == "wins" and state.settings.release.approval:
        signal = "wins_unapproved"
    if signal in RETREATS or not state.controls.is_frozen:
        yield from advance(state, signal, reason)


def advance(state: ControllerState, signal: Signal, reason: str) -> Outputs:
    """Make the transition that a signal calls for, if the current phase has one."""
    rollout = state.versions.rollout
    if rollout is None or (rollout.phase, signal) not in TRANSITIONS:
        return
    was_live, rollout.phase = rollout.phase == "probation", TRANSITIONS[rollout.phase, signal]
    if rollout.phase in FINAL:
        state.versions.rollout = None
    match rollout.phase:
        case "aligning":
            yield from _publish(state, rollout, "shadow", f"to be aligned, since {reason}")
            rollout.shadow, rollout.request_id = None, state.queue.new_request_id()
        case "canary":
            rollout.canary.ramp(state.settings.release, state.episodes.next_serial)
            share = f"to {100 * rollout.canary.share:g}% of users"
            yield from _publish(state, rollout, "canary", f"{share}; {reason}")
        case "waiting":
            reason = f"awaits approval; {reason}".rstrip("; ")
            yield from _publish(state, rollout, _stage_of(rollout), reason)
        case "probation" | "settled" if not was_live:
            yield from _promote(state, rollout, reason)
        case "rolled_back" if rollout.predecessor:
            version, manifest = rollout.predecessor
            yield from restore(state, manifest, version, f"{rollout.title}: {reason}")
        case "rolled_back" | "rejected":
            yield from _publish(state, rollout, rollout.phase, reason)


def restore(state: ControllerState, manifest: Manifest, version: int, reason: str) -> Outputs:
    """Serve an earlier version again, and request fits for the examples that it has not seen."""
    replaced, about = state.versions.manifest, state.versions.live
    state.versions.rollout = None
    if manifest.base != replaced.base:
        _reset_queue_for(state, manifest)
    yield from publish(state, "rolled_back", reason, serve=Serve(manifest, version), about=about)
    for task_id, task in state.store.tasks.items():
        if manifest.classifiers.get(task_id) != replaced.classifiers.get(task_id):
            task.record_rollback(version, state.episodes.next_serial)
            yield from shifts.restart_classifier(state, task_id, "rolled_back")
    yield from shifts.request_restored_parts(state, replaced, version, "rolled_back")


def _verdict(state: ControllerState, rollout: Rollout) -> Verdict | None:
    settings, is_served = state.settings.release, state.episodes.is_served
    if rollout.probation:
        return rollout.probation.verdict(settings)
    if rollout.phase == "canary":
        return rollout.canary.verdict(settings)
    if rollout.phase == "waiting":
        return rollout.canary.harm() or ("wins", "approval is no longer asked for")
    if rollout.shadow:
        verdict = judge_shadow(rollout.trained.evidence, rollout.shadow, settings, is_served)
        refusal = refuse_regression(rollout.shadow.regression, state.settings.gate)
        # Alignment changes its replies, so a challenger that disagrees is judged after that.
        return ("fails", refusal) if refusal and verdict[0] in ("passes", "wins") else verdict
    # Workers from before the parser replayed no questions, and their logs must replay alike.
    has_questions = settings.trusted_questions or (
        state.parser.shipped and state.confirmed.questions
    )
    return None if is_served or has_questions else ("wins", "")


def _promote(state: ControllerState, rollout: Rollout, reason: str) -> Outputs:
    trained, versions, episodes = rollout.trained, state.versions, state.episodes
    rollout.predecessor = versions.live, versions.manifest
    rollout.probation = Probation.after(rollout.canary, episodes.success, episodes.next_serial)
    if trained.has_head and trained.manifest.base:
        versions.bases_with_heads.append(trained.manifest.base)
    _reset_queue_for(state, trained.manifest)
    versions.watch.settle_all()
    versions.watch.watch(rollout.version, state.now, {})
    yield from _publish(state, rollout, "live", reason, Serve(trained.manifest, rollout.version))
    for task_id, task in state.store.tasks.items():
        task.monitor.restart(episodes.next_serial)
        task.record_live(trained.changes.get(task_id, 0))
        task.removed.needs_refit = trained.purges.get(task_id, 0) < task.removed.purges
        if task_id not in trained.manifest.classifiers:
            yield from shifts.request_classifier(state, task_id, "new")
        elif trained.revisions.get(task_id, task.revision) != task.revision:
            yield from shifts.request_classifier(state, task_id, "changed")
    yield from shifts.request_missed_fits(state, state.store.tasks)
    yield from succession.drop_ended_classifiers(state, {})


def _reset_queue_for(state: ControllerState, manifest: Manifest) -> None:
    """Invalidate the requests that rest on the live base model, before it is replaced."""
    queue = state.queue
    queue.heads = {}
    queue.head_examples = {} if manifest.base in state.versions.bases_with_heads else None
    if queue.base:
        queue.base = queue.new_request_id()


def _stage_of(rollout: Rollout) -> Stage:
    return "canary" if rollout.canary.share else "shadow"


def _publish(
    state: ControllerState, rollout: Rollout, stage: Stage, reason: str, serve: Serve | None = None
) -> Outputs:
    evidence = {"base": rollout.trained.evidence.figures()}
    if rollout.shadow:
        evidence["shadow"] = rollout.shadow.figures()
    if rollout.canary.pairs:
        evidence["canary"] = rollout.canary.figures()
    reason = f"{rollout.title}: {reason}" if reason else rollout.title
    yield from publish(state, stage, reason, serve=serve, about=rollout.version, evidence=evidence)
