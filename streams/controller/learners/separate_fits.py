"""Gating the fit of a model that does not depend on the base model: the parser, or a domain."""

from collections.abc import Generator

from pliant.models.registry.manifest import Manifest
from pliant.streams.controller import rollout
from pliant.streams.controller.publishing import Serve, publish, published_name
from pliant.streams.controller.state import ControllerState, DomainState, ParserState
from pliant.streams.events.internal import DomainFitted, ParserFitted
from pliant.streams.log.records import Output


def is_awaited(
    state: ControllerState, task_id: str, part: ParserState | DomainState, request_id: int
) -> bool:
    """Return whether a result should be handled. A held task's request stays pending."""
    is_pending = part.request is not None and part.request.request_id == request_id
    return is_pending and not state.controls.is_held(task_id)


def conclude(
    state: ControllerState,
    task_id: str,
    part: ParserState | DomainState,
    result: ParserFitted | DomainFitted,
    refusal: str | None,
    manifest: Manifest,
) -> Generator[Output, None, bool]:
    """Close the pending request, and serve `manifest` unless the fit failed or the gate refuses it.

    Returns whether the fit was accepted.
    """
    assert part.request
    reason, task, name = part.request.reason, part.task, published_name(state, task_id)
    part.request, part.has_failed = None, result.failure is not None
    if result.failure:
        task.progress.tried = task.buffer.corroborated
        yield from publish(state, "rejected", f"training failed: {result.failure}", [name])
        return False
    evidence = result.evidence
    figures = {name: evidence.figures()} if evidence else {}
    if isinstance(result, ParserFitted) and result.regression:
        figures[name] = figures.get(name, {}) | result.regression.figures()
    has_gained = evidence is None or evidence.gained > evidence.lost
    task.record_fit(result.changes, has_gained, state.settings.shifts)
    # A model that was trained on a removed user must be replaced, however well it did.
    if task.removed.needs_refit:
        task.removed.needs_refit, task.removed.clean_from = False, state.versions.next_number
    elif refusal:
        yield from publish(state, "rejected", f"{name}: {refusal}", [name], evidence=figures)
        return False
    task.record_live(result.changes)
    if manifest != state.versions.manifest:
        if part is state.parser:
            state.watch_next_version([task_id])
        yield from publish(state, "live", reason, [name], Serve(manifest), evidence=figures)
        what = "parser" if part is state.parser else "domains"
        yield from rollout.copy_live_parts(state, f"its {what} caught up")
    return True
