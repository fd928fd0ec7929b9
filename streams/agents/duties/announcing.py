"""Saying which task has shifted, and what bots should serve."""

from collections.abc import Iterable, Iterator, Mapping
from math import isfinite
from typing import NamedTuple

from pliant.models.graph.paths import shown
from pliant.models.instants import format_instant
from pliant.models.learning.parser_task import PARSER
from pliant.models.policy.manifest import PARSER_KEY, Manifest, digest
from pliant.streams.agents.ledger import Ledger, Request
from pliant.streams.outgoing import PolicyVersion, Shift, Stage
from pliant.streams.packing import artifact_outputs
from pliant.streams.records import Output
from pliant.streams.topics import Topic

Outputs = Iterator[Output]


class Serve(NamedTuple):
    manifest: Manifest
    version: int | None = None
    """None for one that has no number yet."""


def task_name(relation: str) -> str:
    return f"relation:{shown(relation)}"


def published_name(state: Ledger, key: str) -> str:
    """Return a task of any kind as events name it."""
    if key == PARSER_KEY:
        return PARSER
    return task_name(key) if key in state.tasks else key


def next_number(state: Ledger) -> int:
    """A new version takes the sequence number of the event that first names it."""
    return state.latest.sequence + 1 if state.latest else 1


def shift(state: Ledger, name: str, reason: str) -> Outputs:
    if name not in state.pending and name not in state.unheard:
        yield from shift_anew(state, name, reason)


def shift_anew(state: Ledger, name: str, reason: str) -> Outputs:
    """Even if a job is pending, whose result is then discarded."""
    if name not in state.unheard:
        request = state.pending[name] = Request(state.ticket(), reason)
        yield announce(state, task_name(name), request.ticket, reason)


def shift_if_fresh(state: Ledger, names: Iterable[str]) -> Outputs:
    for name in names:
        if state.tasks[name].has_enough_fresh(state.settings.shifts):
            yield from shift(state, name, "examples")


def shift_if_behind(state: Ledger, names: Iterable[str]) -> Outputs:
    """For what came while a job was running."""
    for name in names:
        task = state.tasks[name]
        if task.is_tainted or task.taught > task.tried:
            yield from shift(state, name, "user_removed" if task.is_tainted else "taught")
        yield from shift_if_fresh(state, [name])


def shift_domain(state: Ledger, name: str, reason: str) -> Outputs:
    """The result of a job that is running is then discarded."""
    request = state.domains[name].request = Request(state.ticket(), reason)
    yield announce(state, name, request.ticket, reason)


def shift_parser(state: Ledger, reason: str) -> Outputs:
    """Request a fit of the parser. The result of a job that is running is then discarded."""
    if state.parser.shipped:
        request = state.parser.request = Request(state.ticket(), reason)
        yield announce(state, PARSER, request.ticket, reason)


def shift_replaced_parts(state: Ledger, replaced: Manifest, version: int, reason: str) -> Outputs:
    """Refit the parser and the domains that are again as in that version, and so out of date."""
    if state.manifest.parser != replaced.parser:
        state.parser.sample.task.go_back(version, state.next_serial)
        yield from shift_parser(state, reason)
    for name, domain in state.domains.items():
        if state.manifest.domains.get(name) != replaced.domains.get(name):
            domain.task.go_back(version, state.next_serial)
            yield from shift_domain(state, name, reason)


def announce(state: Ledger, task: str, ticket: int, reason: str) -> Output:
    event = Shift(id=f"{task}/{ticket}", task=task, reason=reason, time=format_instant(state.now))
    return Output(Topic.SHIFTS, task, event)


def store(manifest: Manifest) -> Outputs:
    yield from artifact_outputs(manifest.to_bytes())


def publish(
    state: Ledger,
    stage: Stage,
    reason: str,
    tasks: Iterable[str] = (),
    serve: Serve | None = None,
    about: int | None = None,
    evidence: Mapping[str, dict[str, float]] | None = None,
) -> Outputs:
    """`about` is the version that this happened to, unless that is a new one."""
    sequence, live = next_number(state), state.live
    live_manifest = state.latest.live_manifest if state.latest else None
    if serve:
        state.manifest, live = serve.manifest, sequence if serve.version is None else serve.version
        live_manifest = digest(serve.manifest.to_bytes()) if live else None
        yield from store(serve.manifest) if serve.version is None else ()
    trial = state.challenger
    state.latest = PolicyVersion(
        id=f"{sequence}/{stage}/{live_manifest or '':.16}",
        sequence=sequence,
        version=sequence if about is None else about,
        stage=stage,
        tasks=tuple(tasks),
        reason=reason,
        time=format_instant(state.now),
        live=live,
        live_manifest=live_manifest,
        challenger=trial.version if trial else None,
        challenger_manifest=digest(trial.trained.manifest.to_bytes()) if trial else None,
        canary_share=trial.canary.share if trial else 0.0,
        canary_salt=trial.salt if trial else None,
        evidence={
            name: {key: round(float(value), 4) for key, value in figures.items() if isfinite(value)}
            for name, figures in (evidence or {}).items()
        },
    )
    yield Output(Topic.POLICY_VERSIONS, "", state.latest)
