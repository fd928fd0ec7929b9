"""What an outsider needs to write a query: an outline of the schema, and entities by name."""

from collections.abc import Collection
from typing import Any

from pliant.models.graph.deltas import Object
from pliant.models.graph.elements import Entity
from pliant.models.graph.schema import EntityType, Field, text_of
from pliant.models.graph.store import Graph
from pliant.models.text import name_key

_MAX_EXAMPLE_LENGTH = 60
_MAX_NAME_LENGTH = 200


def outline(graph: Graph, fields: Collection[Field], examples: int = 0) -> list[dict[str, Any]]:
    """Return these fields as JSON data, grouped by type, each with some of its objects.

    With no `examples`, the outline holds no fact and no entity's name.
    """
    by_type: dict[EntityType, list[dict[str, Any]]] = {}
    for field in fields:
        by_type.setdefault(field.source, []).append(_describe(graph, field, examples))
    return [{"type": type_.name, "relations": described} for type_, described in by_type.items()]


def find_entities(graph: Graph, name: str, count: int) -> list[Entity]:
    """Return the entities with this id or name, then with a longer name, then with a like one."""
    key = name_key(name[:_MAX_NAME_LENGTH])
    named = graph.named([key, *graph.longer_names(key, count)]) if key else []
    found = [
        *([name] if graph.has_entity(name) else []),
        *(node for nodes in named for node in nodes if isinstance(node, str)),
    ]
    ids = found or (graph.entities_like(name) if key else [])
    entities = [graph.entity(id_) for id_ in dict.fromkeys(ids)]
    # A database's name column makes each name a node too, which is never the one that is meant.
    declared = {entity.name for entity in entities}
    return [e for e in entities if e.name or e.type or e.id not in declared][:count]


def find_objects(graph: Graph, name: str, count: int) -> list[Object]:
    """Return entities and text values: by id or name, by any part of a name, or by a like name."""
    key = name_key(name[:_MAX_NAME_LENGTH])
    keys = [key, *sorted(graph.names_containing(key, count), key=len)] if key else []
    found: list[Object] = [name] if graph.has_entity(name) else []
    found += (node for nodes in graph.named(keys) for node in nodes)
    if key and not found:
        found += graph.entities_like(name)
    # A database's name column makes each name a node too, which is never the one that is meant.
    declared = {graph.entity(node).name for node in found if isinstance(node, str)}
    wanted = (n for n in found if text_of(n) not in declared or graph.is_declared(text_of(n)))
    return list({text_of(node): node for node in wanted}.values())[:count]


def _describe(graph: Graph, field: Field, examples: int) -> dict[str, Any]:
    shown = (graph.entity(o).title if isinstance(o, str) else str(o) for o in field.sample)
    described = {
        "relation": field.relation,
        "label": graph.taxonomy[field.relation].title,
        "to": kind_of_object(field),
        "units": field.units,
        "changes_over_time": field.is_dated,
        "examples": [text[:_MAX_EXAMPLE_LENGTH] for text in shown][:examples],
    }
    return {key: value for key, value in described.items() if value}


def kind_of_object(field: Field) -> str:
    if field.target:
        return f"entity: {field.target.name}" if field.target.name else "entity"
    if field.has_dates:
        return "date"
    if field.is_yes_or_no:
        return "yes or no"
    return "number" if len(field.numbers) == len(field.sample) else "text"
