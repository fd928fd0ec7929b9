"""Taking a new base through the table of `release.phases`, one challenger at a time."""

from msgspec.structs import replace

from pliant.models.dialogue.episodes import Episode
from pliant.models.learning.gate import refuse_base
from pliant.models.policy.manifest import Manifest, digest
from pliant.models.release.canary import Canary, Probation, Verdict
from pliant.models.release.phases import FINAL, RETREATS, TRANSITIONS, Signal
from pliant.models.release.shadow import judge_shadow
from pliant.streams.agents.duties.announcing import (
    Outputs,
    Serve,
    next_number,
    publish,
    shift,
    shift_anew,
    shift_if_behind,
    shift_replaced_parts,
    store,
)
from pliant.streams.agents.ledger import Ledger, Seen, Trial
from pliant.streams.entries import BaseTrained, ChallengerTended
from pliant.streams.outgoing import Stage

_ENCODER_MARGIN = 0.03  # a change of encoder is wanted for its own sake, and need only do no harm


def on_base(state: Ledger, result: BaseTrained) -> Outputs:
    refusal = refuse_base(result.evidence, state.settings.gate)
    is_calibration = state.is_calibration and result.ticket != 0
    title = "new base, by calibration" if is_calibration else "new base"
    state.schedule.restart(state.now, is_calibration)
    if result.ticket:
        state.pending_base, state.failures = None, 0
    elif result.asked_on != state.manifest.base:
        refusal = "another base went live while it was trained"
    if state.challenger:
        refusal = f"version {state.challenger.version} is still on trial"
    if refusal:
        evidence = {"base": result.evidence.figures()}
        yield from publish(state, "rejected", f"{title}: {refusal}", evidence=evidence)
        return
    result = replace(result, manifest=_with_live_parts(state, result.manifest))
    canary = Canary(margin=0.0 if result.evidence.same_encoder else _ENCODER_MARGIN)
    salt = digest(result.manifest.to_bytes())[:16]
    trial = state.trial = Trial(title, 0, result, state.ticket(), salt=salt, canary=canary)
    state.pending_base = None
    trial.stale = {name: None for name in state.manifest.rows if _is_stale(state, trial, name)}
    yield from _number(state, trial)
    yield from _publish(state, trial, "shadow", "")
    yield from review(state)


def on_tended(state: Ledger, trial: Trial, result: ChallengerTended) -> Outputs:
    trained, trial.ticket = trial.trained, state.ticket()
    trial.shadow = result.shadow or trial.shadow
    trial.trained = replace(
        trained,
        manifest=_with_live_parts(state, result.manifest),
        changes=trained.changes | result.changes,
        revisions=trained.revisions | result.revisions,
        purges=trained.purges | result.purges,
        has_head=trained.has_head or trial.phase == "aligning",
    )
    trial.stale = {name: None for name in trial.stale if _is_stale(state, trial, name)}
    if trial.trained.manifest != trained.manifest:
        yield from _number(state, trial)
        what = "aligned to the live behaviour" if result.shadow else "its rows caught up"
        yield from _publish(state, trial, "canary" if trial.canary.share else "shadow", what)
    yield from review(state)


def carry_to_challenger(state: Ledger, reason: str) -> Outputs:
    """Give the challenger the live stock replies and parser, which do not rest on the base."""
    if trial := state.challenger:
        manifest = _with_live_parts(state, trial.trained.manifest)
        trial.trained = replace(trial.trained, manifest=manifest)
        yield from _number(state, trial)
        stage: Stage = "canary" if trial.canary.share else "shadow"
        yield from _publish(state, trial, stage, reason)


def on_dialogue(
    state: Ledger, episode: Episode, user: str | None, serial: int, before: Seen | None
) -> Outputs:
    trial = state.trial
    if trial is None or episode.version is None:
        return
    rating = None if before and before.is_rated else episode.success
    if trial.probation:
        if rating is not None and serial >= trial.probation.since:
            trial.probation.count_rating(rating, user)
    elif trial.canary.share and serial >= trial.canary.since:
        is_challenger = episode.version in trial.numbers
        if before is None:
            trial.canary.count_ending(episode, user, is_challenger)
        if rating is not None:
            trial.canary.count_rating(rating, user, is_challenger)
    yield from review(state)


def review(state: Ledger) -> Outputs:
    """Act on what the evidence says now, if it says anything."""
    if state.trial is None or (verdict := _judge(state, state.trial)) is None:
        return
    signal, reason = verdict
    if signal == "wins" and state.settings.release.approval:
        signal = "wins_unapproved"
    if signal in RETREATS or not state.is_frozen:
        yield from advance(state, signal, reason)


def advance(state: Ledger, signal: Signal, reason: str) -> Outputs:
    trial = state.trial
    if trial is None or (trial.phase, signal) not in TRANSITIONS:
        return
    was_live, trial.phase = trial.phase == "probation", TRANSITIONS[trial.phase, signal]
    if trial.phase in FINAL:
        state.trial = None
    match trial.phase:
        case "aligning":
            yield from _publish(state, trial, "shadow", f"to be aligned, since {reason}")
            trial.shadow, trial.ticket = None, state.ticket()
        case "canary":
            trial.canary.ramp(state.settings.release, state.next_serial)
            share = f"to {100 * trial.canary.share:g}% of users"
            yield from _publish(state, trial, "canary", f"{share}; {reason}")
        case "waiting":
            stage: Stage = "canary" if trial.canary.share else "shadow"
            yield from _publish(state, trial, stage, f"awaits approval; {reason}".rstrip("; "))
        case "probation" | "settled" if not was_live:
            yield from _promote(state, trial, reason)
        case "rolled_back" if trial.predecessor:
            (version, manifest), about = trial.predecessor, state.live
            yield from restore(state, manifest, version, about, f"{trial.title}: {reason}")
        case "rolled_back" | "rejected":
            yield from _publish(state, trial, trial.phase, reason)


def restore(state: Ledger, manifest: Manifest, version: int, about: int, reason: str) -> Outputs:
    """Serve an earlier version again. Its rows lack what came since, so they are due a refit."""
    replaced, state.trial = state.manifest, None
    if manifest.base != replaced.base:
        state.change_base(manifest.base)
    yield from publish(state, "rolled_back", reason, serve=Serve(manifest, version), about=about)
    for name, task in state.tasks.items():
        if manifest.rows.get(name) != replaced.rows.get(name):
            task.go_back(version, state.next_serial)
            yield from shift_anew(state, name, "rolled_back")
    yield from shift_replaced_parts(state, replaced, version, "rolled_back")


def _with_live_parts(state: Ledger, manifest: Manifest) -> Manifest:
    return replace(manifest, domains=state.manifest.domains, parser=state.manifest.parser)


def _judge(state: Ledger, trial: Trial) -> Verdict | None:
    settings = state.settings.release
    if trial.probation:
        return trial.probation.verdict(settings)
    if trial.phase == "canary":
        return trial.canary.verdict(settings)
    if trial.phase == "waiting":
        return trial.canary.harm() or ("wins", "approval is no longer asked for")
    if trial.shadow:
        return judge_shadow(trial.trained.evidence, trial.shadow, settings, state.is_served)
    return None if state.is_served or settings.trusted_questions else ("wins", "")


def _promote(state: Ledger, trial: Trial, reason: str) -> Outputs:
    trained = trial.trained
    trial.predecessor = state.live, state.manifest
    trial.probation = Probation.after(trial.canary, state.success, state.next_serial)
    if trained.has_head and trained.manifest.base:
        state.bases_with_heads.append(trained.manifest.base)
    state.change_base(trained.manifest.base)
    yield from _publish(state, trial, "live", reason, Serve(trained.manifest, trial.version))
    for name, task in state.tasks.items():
        task.start_over(state.next_serial)
        task.learn(trained.changes.get(name, 0))
        task.is_tainted = trained.purges.get(name, 0) < task.purges
        if name not in trained.manifest.rows:
            yield from shift(state, name, "new")
        elif trained.revisions.get(name, task.revision) != task.revision:
            yield from shift(state, name, "changed")
    yield from shift_if_behind(state, state.tasks)


def _is_stale(state: Ledger, trial: Trial, name: str) -> bool:
    task, trained = state.tasks.get(name), trial.trained
    if task is None or task.relation is None:
        return False
    is_behind = trained.changes.get(name, -1) < task.learned
    is_behind |= trained.purges.get(name, 0) < task.purges
    return is_behind or trained.revisions.get(name, task.revision) != task.revision


def _number(state: Ledger, trial: Trial) -> Outputs:
    """A number never has two contents."""
    trial.version = next_number(state)
    trial.numbers[trial.version] = None
    yield from store(trial.trained.manifest)


def _publish(
    state: Ledger, trial: Trial, stage: Stage, reason: str, serve: Serve | None = None
) -> Outputs:
    evidence = {"base": trial.trained.evidence.figures()}
    evidence |= {"shadow": trial.shadow.figures()} if trial.shadow else {}
    evidence |= {"canary": trial.canary.figures()} if trial.canary.pairs else {}
    said = f"{trial.title}: {reason}" if reason else trial.title
    yield from publish(state, stage, said, serve=serve, about=trial.version, evidence=evidence)
