"""Rewriting stored labels for a graph in which some relations have ended."""

from typing import Any

import msgspec
from msgspec.structs import replace

from pliant.models.graph.succession import Succession
from pliant.models.online.examples import Example


class _RetiredError(Exception):
    """A query names a relation that was retired."""


def migrated(example: Example, succession: Succession) -> Example | None:
    """Return an example with its relations' successors, or None if it needs a retired one."""
    if not succession.successors:
        return example
    relation, label = example.relation and succession.current(example.relation), example.parse
    if example.relation and relation is None:
        return None
    if label is not None:
        query, previous = (
            text and _rewritten(text, succession) for text in (label.query, label.previous)
        )
        if (label.query and not query) or (label.previous and not previous):
            return None
        refused = (_rewritten(text, succession) for text in label.refused)
        # After a merge, a query that was refused may be the same as the right one.
        kept = tuple(dict.fromkeys(text for text in refused if text and text != query))
        label = replace(label, query=query, previous=previous, refused=kept)
    return replace(example, relation=relation, parse=label)


def _rewritten(text: str, succession: Succession) -> str | None:
    """Return the JSON text of a query or of a previous answer, with the current relations."""

    def current(relation: str) -> str:
        if (successor := succession.current(relation)) is None:
            raise _RetiredError
        return successor

    def rewrite(data: Any, field: str = "") -> Any:
        if isinstance(data, dict):
            return {name: rewrite(inner, name) for name, inner in data.items()}
        if isinstance(data, list):
            return [rewrite(inner, field) for inner in data]
        return current(data) if field in ("relation", "subject_of") else data

    try:
        return msgspec.json.encode(rewrite(msgspec.json.decode(text))).decode()
    except _RetiredError:
        return None
