"""The feed of Neo4j's change data capture, from `db.cdc.query` or from its Kafka connector."""

from collections.abc import Iterator
from typing import Any

import msgspec
from msgspec import Struct

from pliant.adapters.feeds.mapping import Delta, GraphFeed, replace_facts, stamped, unwrap
from pliant.models.errors import InputError

_MAX_CHANGES_PER_TRANSACTION = 2**24


class _Node(Struct, rename="camel"):
    element_id: str
    labels: list[str] = []
    keys: dict[str, list[dict[str, Any]] | dict[str, Any] | None] | None = None


class _Properties(Struct):
    properties: dict[str, Any] = {}


class _States(Struct):
    before: _Properties | None = None
    after: _Properties | None = None


class _NodeChange(_Node, kw_only=True, rename="camel"):
    state: _States


class _RelationshipChange(Struct):
    type: str
    start: _Node
    end: _Node


class _Change(Struct, rename="camel"):
    tx_id: int
    seq: int
    metadata: dict[str, Any]
    event: dict[str, Any]


class Neo4jFeed(GraphFeed, frozen=True, forbid_unknown_fields=True, tag="neo4j"):
    id: str | None = None
    """A key property to use as the id, in place of the element id."""

    def translate(self, event: object) -> Iterator[Delta]:
        change = msgspec.convert(unwrap(event), _Change)
        body = change.event
        # `db.cdc.query` writes n and c where the connector writes NODE and CREATE.
        kind, operation = (str(body[key])[:1].lower() for key in ("eventType", "operation"))
        if kind not in ("n", "r") or operation not in ("c", "u", "d"):
            raise InputError("`eventType` or `operation` is not one of Neo4j's")
        if kind == "n":
            deltas = _node_deltas(self, operation, msgspec.convert(body, _NodeChange))
        else:
            deltas = _link_deltas(self, operation, msgspec.convert(body, _RelationshipChange))
        # Events may arrive in any order, so each delta carries its place in the commit order.
        time = str(_plain(change.metadata["txCommitTime"])).partition("[")[0]
        stamp = {"time": time, "seq": change.tx_id * _MAX_CHANGES_PER_TRANSACTION + change.seq}
        return stamped(deltas, f"{time}/{change.tx_id}.{change.seq}", stamp)


def _node_deltas(feed: Neo4jFeed, operation: str, node: _NodeChange) -> Iterator[Delta]:
    subject = _id_of(feed, node)
    if operation == "d":
        yield {"op": "remove", "subject": subject}
        return
    before, after = (
        {name: _plain(value) for name, value in state.properties.items()} if state else {}
        for state in (node.state.before, node.state.after)
    )
    # In DIFF mode both sides hold only what changed, so a property on neither is untouched.
    changed = {
        name: after.get(name) for name in before | after if before.get(name) != after.get(name)
    }
    name_property = feed.name or "name"
    declared = {
        "op": "entity",
        "entity": subject,
        "type": feed.type or min(node.labels, default=None),
    }
    yield declared | ({"name": changed[name_property]} if name_property in changed else {})
    for name, value in changed.items():
        if name in feed.fields or not (feed.fields or name in (name_property, feed.id)):
            yield from replace_facts(subject, feed.field(name), value)


def _link_deltas(feed: Neo4jFeed, operation: str, link: _RelationshipChange) -> Iterator[Delta]:
    if operation != "u" and (link.type in feed.fields or not feed.fields):
        yield {
            "op": "add" if operation == "c" else "remove",
            "subject": _id_of(feed, link.start),
            "relation": feed.field(link.type).relation,
            "object": _id_of(feed, link.end),
        }


def _id_of(feed: Neo4jFeed, node: _Node) -> str:
    if feed.id is None:
        return feed.prefix + node.element_id
    for keys in (node.keys or {}).values():
        for key in keys if isinstance(keys, list) else [keys or {}]:
            if key.get(feed.id) is not None:
                return f"{feed.prefix}{_plain(key[feed.id])}"
    raise InputError(f"a node has no key `{feed.id}`: it needs a key constraint on that property")


def _plain(value: Any) -> Any:
    """Unwrap a value. The connector's EXTENDED mode puts it under the key that `type` names."""
    if isinstance(value, dict) and value.get("type") in value:
        value = value[value["type"]]
    # Points and durations have no scalar form.
    return msgspec.json.encode(value).decode() if isinstance(value, dict) else value
