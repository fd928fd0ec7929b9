"""Publishing events on `policy-versions`, which tell bots what to serve."""

from collections.abc import Iterable, Iterator, Mapping
from math import isfinite
from typing import NamedTuple

from pliant.models.graph.paths import shown
from pliant.models.online.parser_sample import PARSER
from pliant.models.registry.manifest import PARSER_KEY, Manifest, digest
from pliant.models.time import format_instant
from pliant.streams.controller.state import ControllerState
from pliant.streams.events.chunks import Pages, paginate
from pliant.streams.events.envelopes import artifact_outputs
from pliant.streams.events.outputs import PolicyVersion, Stage
from pliant.streams.log.records import Output
from pliant.streams.log.topics import Topic

Outputs = Iterator[Output]

_PAGED_FROM_BYTES = 8000


class Serve(NamedTuple):
    """A manifest that becomes the live one."""

    manifest: Manifest
    version: int | None = None
    """None for a new version, which takes the next number."""


def task_name(relation: str) -> str:
    """Return the task of a relation or path as events name it."""
    return f"relation:{shown(relation)}"


def published_name(state: ControllerState, task_id: str) -> str:
    """Return a task of any kind as events name it."""
    if task_id == PARSER_KEY:
        return PARSER
    return task_name(task_id) if task_id in state.store.tasks else task_id


def shown_task(task_id: str) -> str:
    """Return a task as operators name it."""
    return PARSER if task_id == PARSER_KEY else shown(task_id)


def store_manifest(state: ControllerState, manifest: Manifest) -> Outputs:
    """Publish a manifest as an artifact. Of a large one, only the pages that have changed."""
    blob, stored = manifest.to_bytes(), state.versions.stored_pages
    if stored is None or len(blob) < _PAGED_FROM_BYTES:
        yield from artifact_outputs(blob)
        return
    pages = paginate(blob)
    digests = tuple(map(digest, pages))
    for page, key in zip(pages, digests, strict=True):
        if key not in stored:
            yield from artifact_outputs(page)
    state.versions.stored_pages = dict.fromkeys(digests)
    yield Output(Topic.POLICY_ARTIFACTS, "", Pages(digest(blob), digests))


def publish(
    state: ControllerState,
    stage: Stage,
    reason: str,
    tasks: Iterable[str] = (),
    serve: Serve | None = None,
    about: int | None = None,
    evidence: Mapping[str, dict[str, float]] | None = None,
) -> Outputs:
    """Publish one event, which also repeats the live version and the challenger.

    With `serve`, the live version changes. `about` is the version that the event concerns, if that
    is an existing one.
    """
    versions = state.versions
    sequence, live = versions.next_number, versions.live
    live_manifest = versions.latest.live_manifest if versions.latest else None
    if serve:
        if stage == "rolled_back":
            versions.watch.settle_all()
        versions.manifest = serve.manifest
        live = sequence if serve.version is None else serve.version
        live_manifest = digest(serve.manifest.to_bytes()) if live else None
        if serve.version is None:
            yield from store_manifest(state, serve.manifest)
    rollout = versions.challenger
    versions.latest = PolicyVersion(
        id=f"{sequence}/{stage}/{live_manifest or '':.16}",
        sequence=sequence,
        version=sequence if about is None else about,
        stage=stage,
        tasks=tuple(tasks),
        reason=reason,
        time=format_instant(state.now),
        live=live,
        live_manifest=live_manifest,
        challenger=rollout.version if rollout else None,
        challenger_manifest=digest(rollout.trained.manifest.to_bytes()) if rollout else None,
        canary_share=rollout.canary.share if rollout else 0.0,
        canary_salt=rollout.salt if rollout else None,
        evidence={
            name: {key: round(float(value), 4) for key, value in figures.items() if isfinite(value)}
            for name, figures in (evidence or {}).items()
        },
        revised_replies={
            task_id: revised
            for task_id, domain in state.domains.items()
            if versions.manifest.domains.get(task_id, domain.current) != domain.current
            and (revised := domain.revised_replies())
        },
    )
    yield Output(Topic.POLICY_VERSIONS, "", versions.latest)
