"""The feed of Debezium's change data capture events for one table."""

import base64
import hashlib
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from typing import Any

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from pliant.adapters.feeds.mapping import (
    Delta,
    Encoding,
    Field,
    GraphFeed,
    object_of,
    replace_facts,
    stamped,
    unwrap,
)
from pliant.models.errors import InputError

_UNAVAILABLE = "__debezium_unavailable_value"
# Debezium sends one of these in place of a large value that did not change.
_PLACEHOLDERS = (_UNAVAILABLE, [_UNAVAILABLE], base64.b64encode(_UNAVAILABLE.encode()).decode())
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_NANOSECONDS = {"milliseconds": 10**6, "microseconds": 10**3, "nanoseconds": 1}
_ENCODINGS: dict[str, Encoding] = {
    "io.debezium.time.Date": "days",
    "io.debezium.time.Timestamp": "milliseconds",
    "io.debezium.time.MicroTimestamp": "microseconds",
    "io.debezium.time.NanoTimestamp": "nanoseconds",
    "io.debezium.data.VariableScaleDecimal": "decimal",
    "org.apache.kafka.connect.data.Date": "days",
    "org.apache.kafka.connect.data.Timestamp": "milliseconds",
    "org.apache.kafka.connect.data.Decimal": "decimal",
}


class _Change(Struct):
    op: str
    source: dict[str, Any]
    before: dict[str, Any] | None = None
    after: dict[str, Any] | None = None


class _Schema(Struct):
    field: str | None = None
    name: str | None = None
    parameters: dict[str, str] = {}
    fields: list["_Schema"] = []


class DebeziumFeed(GraphFeed, frozen=True, forbid_unknown_fields=True, tag="debezium"):
    id: str
    """The key column."""

    def translate(self, event: object) -> Iterator[Delta]:
        if unwrap(event) is None:  # a tombstone
            return iter(())
        change = msgspec.convert(unwrap(event), _Change)
        if change.op == "m":  # a message, which changes no row
            return iter(())
        if change.op == "t":
            raise InputError(
                "a truncate names no rows: send an export with --snapshot to end its facts"
            )
        if change.op not in ("c", "r", "u", "d"):  # create, read in a snapshot, update, delete
            raise InputError(f"`op` is {change.op!r:.20}, and not c, r, u, d, t or m")
        # The hash covers the position in the source, so only a redelivery has the same id.
        change_id = hashlib.blake2b(msgspec.json.encode(change), digest_size=12).hexdigest()
        deltas = _deltas(self, change, _column_schemas(event))
        stamp = {"time": msgspec.convert(change.source["ts_ms"], int) / 1000}
        # PostgreSQL's log sequence number orders changes. Without it, the topic's order does.
        if isinstance(change.source.get("lsn"), int):
            stamp["seq"] = change.source["lsn"]
        return stamped(deltas, change_id, stamp)


def _deltas(
    feed: DebeziumFeed, change: _Change, schemas: dict[str | None, _Schema]
) -> Iterator[Delta]:
    row = (change.before if change.op == "d" else change.after) or {}
    if row.get(feed.id) is None:
        raise InputError(f"the row has no `{feed.id}`")
    subject = f"{feed.prefix}{row[feed.id]}"
    if change.op != "d" and feed.name in row and row[feed.name] not in _PLACEHOLDERS:
        declared = {"op": "entity", "entity": subject, "name": row[feed.name]}
        yield declared | ({"type": feed.type} if feed.type else {})
    if change.op == "d" and not feed.fields:
        yield {"op": "remove", "subject": subject}
        return
    for column in feed.fields or [key for key in row if key not in (feed.id, feed.name)]:
        field = _with_schema(feed.field(column), schemas.get(column))
        if field.many:
            yield from _join_table_deltas(feed, column, field, change)
        elif change.op == "d":  # `before` may hold only the key, so end every mapped relation
            yield from replace_facts(subject, field, None)
        elif column not in row:
            raise InputError(f"the row has no `{column}`")
        elif row[column] not in _PLACEHOLDERS:
            yield from replace_facts(subject, field, _decode(field, row[column]))


def _join_table_deltas(
    feed: DebeziumFeed, column: str, field: Field, change: _Change
) -> Iterator[Delta]:
    for op, row in (("remove", change.before), ("add", change.after)):
        if row and row.get(column) is not None and row.get(feed.id) is not None:
            pair = {"subject": f"{feed.prefix}{row[feed.id]}", "relation": field.relation}
            yield {"op": op, **pair, **object_of(field, _decode(field, row[column]))}
        elif change.op == "d" and op == "remove":
            raise InputError(f"the deleted row has no `{column}`: set REPLICA IDENTITY FULL")


def _column_schemas(event: object) -> dict[str | None, _Schema]:
    schema = msgspec.convert(
        event.get("schema") if isinstance(event, dict) else None, _Schema | None
    )
    rows = [part for part in schema.fields if part.field == "after"] if schema else []
    return {column.field: column for row in rows for column in row.fields}


def _with_schema(field: Field, schema: _Schema | None) -> Field:
    """Take the field's encoding from the column's schema, unless the settings give one."""
    if field.encoding or schema is None or schema.name not in _ENCODINGS:
        return field
    return replace(
        field, encoding=_ENCODINGS[schema.name], scale=int(schema.parameters.get("scale", 0))
    )


def _decode(field: Field, value: Any) -> object:
    """Turn a base64 decimal into a number, and a count since 1970 into an ISO 8601 time."""
    if field.encoding is None or value is None:
        return value
    if field.encoding == "decimal":
        if isinstance(value, int | float):  # the converter's decimal.format=NUMERIC
            return value
        scale, digits = (
            (value["scale"], value["value"]) if isinstance(value, dict) else (field.scale, value)
        )
        unscaled = int.from_bytes(base64.b64decode(digits, validate=True), signed=True)
        return float(Decimal(unscaled).scaleb(-scale))
    count = msgspec.convert(value, int)
    if field.encoding == "days":
        return (_EPOCH + timedelta(days=count)).date().isoformat()
    moment = _EPOCH + timedelta(microseconds=count * _NANOSECONDS[field.encoding] // 1000)
    return moment.replace(tzinfo=None).isoformat()  # such a column has no zone
