"""Validating an input event, and converting it to an entry for the processor that needs it."""

import hashlib
import math
from collections.abc import Callable
from datetime import tzinfo
from functools import cache, reduce
from operator import or_
from typing import Any, Literal, get_args

import msgspec
from msgspec import UNSET, Struct

from pliant.models.dialogue.turns import Earlier, Feedback, Offer, Turn
from pliant.models.errors import InputError
from pliant.models.graph.deltas import Declaration, FactDelta, Object, Stamp, Value
from pliant.models.graph.paths import Path, is_path, path_key
from pliant.models.nlu.previous import dump_previous, load_previous
from pliant.models.query.validation import convert_query, dump_query
from pliant.models.time import Instant, parse_instant
from pliant.streams.events import inputs
from pliant.streams.events.codec import MAX_EVENTS, Codec, check_depth, codec_of
from pliant.streams.events.internal import FeedbackEntry, TurnEntry
from pliant.streams.log.records import MAX_RECORD_BYTES, Output
from pliant.streams.log.topics import Topic

SCHEMAS: dict[str, Any] = {
    Topic.GRAPH_DELTAS: inputs.GraphEvent,
    Topic.DIALOGUE_TURNS: inputs.TurnEvent,
    Topic.FEEDBACK: inputs.FeedbackEvent,
}

NO_STAMP = Stamp(0, 0, "")
"""A default for an event whose entry is not kept, or for a turn, which takes nothing from it."""

_GRAPH_EVENTS = {kind.__struct_config__.tag: kind for kind in get_args(inputs.GraphEvent)}
_SINGLE_ID_FIELDS = ("relation", "parent", "domain", "reply")
_ENTITY_FIELDS = ("name", "aliases", "type", "former_names")
_RELATION_FIELDS = ("label", "parent", "examples", "replaces", "merges")
_ENCODER = msgspec.msgpack.Encoder()
_PATH_SEPARATOR = ord(path_key(["", ""]))
_MAX_ENTRY_BYTES = 600_000  # leaves room in a record for the rest of the dialogue's episode
_MAX_GROWTH = 8  # of an event, when its numbers, booleans and queries are turned into text


class ValidEvent(Struct, frozen=True, gc=False):
    output: Output
    encoded: bytes
    """The event in msgpack, without its unknown fields."""


def validate_event(topic: str, raw: object, default: Stamp, zone: tzinfo) -> ValidEvent:
    """Convert an event to an internal entry, or raise `InputError` with the reason.

    `default` supplies the time, sequence number and id if the event lacks them.
    """
    try:
        if isinstance(raw, inputs.Event):
            event = raw
        else:
            check_depth(raw)
            event = msgspec.convert(raw, _schema_of(topic, raw))
        encoded = _ENCODER.encode(event)
    except msgspec.ValidationError as error:
        raise InputError(_explain(error)) from None
    except UnicodeError:
        raise InputError("holds text that is not valid Unicode") from None
    except RecursionError:
        raise InputError("holds a query that is nested too deeply") from None
    except OverflowError:
        raise InputError("holds an integer of more than 64 bits") from None
    if len(encoded) > inputs.MAX_EVENT_BYTES:
        raise InputError(f"larger than the limit of {inputs.MAX_EVENT_BYTES:,} bytes an event")
    if _PATH_SEPARATOR in encoded and any(
        is_path(str(getattr(event, field, ""))) for field in _SINGLE_ID_FIELDS
    ):
        raise InputError(
            "the id of a relation, domain or reply may not hold the control character U+001F"
        )
    is_stamped = event.id is not None or event.time is not None or event.seq is not None
    output = _entry(event, _stamp(event, encoded, default, zone) if is_stamped else default, zone)
    may_be_too_large = len(encoded) * _MAX_GROWTH > _MAX_ENTRY_BYTES
    if may_be_too_large and len(msgspec.msgpack.encode(output.event)) > _MAX_ENTRY_BYTES:
        raise InputError(f"larger than the limit of {_MAX_ENTRY_BYTES:,} bytes, written as text")
    return ValidEvent(output, encoded)


def _schema_of(topic: str, raw: object) -> Any:
    """Return a delta's own class if its `op` names one. Converting to a union is far slower."""
    if topic == Topic.GRAPH_DELTAS and isinstance(raw, dict) and isinstance(raw.get("op"), str):
        return _GRAPH_EVENTS.get(raw["op"], inputs.GraphEvent)
    return SCHEMAS[topic]


def decode_typed(topic: str, data: bytes) -> list[inputs.Event] | None:
    """Decode and type-check a record in one pass, as a fast path.

    Returns None on any problem. Decoding each event on its own then finds the reason.
    """
    if len(data) > MAX_RECORD_BYTES:
        return None
    try:
        decoded = _decoder(topic, codec_of(data))(data)
    except (msgspec.DecodeError, UnicodeError, RecursionError):
        return None
    events = decoded if isinstance(decoded, list) else [decoded]
    return events if len(events) <= MAX_EVENTS else None


@cache
def _decoder(topic: str, codec: Codec) -> Callable[[bytes], Any]:
    """Return a typed decoder. It refuses unknown fields, which could hide any depth of nesting."""
    kinds = get_args(SCHEMAS[topic]) or [SCHEMAS[topic]]
    strict = (
        msgspec.defstruct(k.__name__, [], bases=(k,), forbid_unknown_fields=True) for k in kinds
    )
    event_type: Any = reduce(or_, strict)
    module = msgspec.json if codec == "json" else msgspec.msgpack
    decode: Callable[[bytes], Any] = module.Decoder(event_type | list[event_type]).decode
    return decode


def _explain(error: msgspec.ValidationError) -> str:
    message = f"{error!s:.300}".encode(errors="replace").decode()
    if message.endswith("`$.op`"):
        message += "; it must be entity, relation, reply, add, set or remove"
    return message.replace("`$.", "`").replace("Object missing", "Missing")


def _stamp(event: inputs.Event, encoded: bytes, default: Stamp, zone: tzinfo) -> Stamp:
    time = _time(event, "time", zone)
    if event.id is not None:
        event_id = str(event.id)
    elif time is not None:
        # A content hash, so that an event that is sent again is recognised as a duplicate.
        event_id = hashlib.blake2b(encoded, digest_size=12).hexdigest()
    else:
        event_id = default.id
    seq = default.seq if event.seq is None else event.seq
    return Stamp(default.time if time is None else time, seq, event_id)


def _entry(event: inputs.Event, stamp: Stamp, zone: tzinfo) -> Output:
    if isinstance(event, inputs.TurnEvent):
        turn = _turn(event, None if event.time is None else stamp.time)
        entry = TurnEntry(str(event.dialogue), turn, _id(event.id), _id(event.user))
        return Output(Topic.DIALOGUE_LOG, entry.dialogue, entry)
    if isinstance(event, inputs.FeedbackEvent):
        dialogue = str(event.dialogue)
        return Output(
            Topic.DIALOGUE_LOG, dialogue, FeedbackEntry(dialogue, _feedback(event, stamp))
        )
    if isinstance(event, inputs.AddEvent | inputs.RemoveEvent):
        return Output(Topic.GRAPH_LOG, str(event.subject), _fact_delta(event, stamp, zone))
    if isinstance(event, inputs.EntityEvent):
        subject, fields = str(event.entity), _declared(event, *_ENTITY_FIELDS)
        return Output(Topic.GRAPH_LOG, subject, Declaration(stamp, "entity", subject, fields))
    if isinstance(event, inputs.ReplyEvent):
        subject, fields = path_key([str(event.domain), str(event.reply)]), {"text": event.text}
        return Output(Topic.GRAPH_LOG, subject, Declaration(stamp, "reply", subject, fields))
    assert isinstance(event, inputs.RelationEvent)
    return Output(Topic.GRAPH_LOG, str(event.relation), _relation_declaration(event, stamp))


def _relation_declaration(event: inputs.RelationEvent, stamp: Stamp) -> Declaration:
    subject, fields = str(event.relation), _declared(event, *_RELATION_FIELDS)
    earlier = [*(fields.get("replaces") or ()), *(fields.get("merges") or ())]
    if subject in earlier:
        raise InputError(f"the relation {subject!r:.100} cannot replace or merge itself")
    if any(map(is_path, earlier)):
        raise InputError("the id of a relation may not hold the control character U+001F")
    if event.retired is not UNSET:
        fields["retired"] = event.retired
    return Declaration(stamp, "relation", subject, fields)


def _feedback(event: inputs.FeedbackEvent, stamp: Stamp) -> Feedback:
    if event.labelled_by and (event.source == "agent" or event.reply is not None):
        raise InputError("feedback with `labelled_by` cannot be from staff, or name a stock reply")
    return Feedback(
        stamp=stamp,
        success=event.success,
        source=event.source,
        entity=_id(event.entity),
        relation=_id(event.relation),
        answers=_answers(event.answers),
        path=_path(event.path),
        reply=_id(event.reply),
        turn=event.turn,
        query=_query(event.query),
        rows=None if event.rows is None else tuple(tuple(map(_cell, row)) for row in event.rows),
        labelled_by=event.labelled_by,
    )


def _declared(event: inputs.Event, *names: str) -> dict[str, Any]:
    """Return those of the named fields that a declaration sets, as text."""
    given = {name: value for name in names if (value := getattr(event, name)) is not UNSET}
    return {
        name: [str(item) for item in value] if isinstance(value, list) else _id(value)
        for name, value in given.items()
    }


def _fact_delta(
    event: inputs.AddEvent | inputs.RemoveEvent, stamp: Stamp, zone: tzinfo
) -> FactDelta:
    subject, relation, object_ = str(event.subject), _id(event.relation), _object(event)
    start = _time(event, "valid_from", zone)
    changed_at = None if event.changed_at is None else _time(event, "changed_at", zone)
    if isinstance(event, inputs.RemoveEvent):
        return FactDelta(stamp, "remove", subject, relation, object_, start, None, True, changed_at)
    if object_ is None:
        raise InputError("Missing required field `object` or `value`")
    end = _time(event, "valid_to", zone)
    if start is not None and end is not None and end < start:
        raise InputError(f"ends ({event.valid_to}) before it starts ({event.valid_from})")
    op: Literal["add", "set"] = "set" if isinstance(event, inputs.SetEvent) else "add"
    return FactDelta(stamp, op, subject, relation, object_, start, end, True, changed_at)


def _object(event: inputs.FactEvent) -> Object | None:
    if event.value is None:
        return _id(event.object)
    if event.object is not None:
        raise InputError("has both `object` and `value`")
    return Value(_canonical(event.value), event.unit or None)


def _turn(event: inputs.TurnEvent, time: Instant | None) -> Turn:
    if event.domain is None and (event.action == "reply" or event.reply is not None):
        raise InputError("a stock reply needs its `domain`")
    offers = [
        Offer(_id(option.entity), _id(option.relation), _path(option.path), _query(option.query))
        for option in event.options or ()
    ]
    return Turn(
        turn=event.turn,
        action=event.action,
        text=event.text,
        mention=event.mention,
        entity=_id(event.entity),
        relation=_id(event.relation),
        results=_answers(event.results),
        options=tuple(offers) if offers else None,
        chosen=event.chosen,
        probability=event.probability,
        version=event.version,
        path=_path(event.path),
        time=time,
        domain=_id(event.domain),
        reply=_id(event.reply),
        query=_query(event.query),
        topic=_id(event.topic),
        parsed=event.parsed,
        previous=event.previous and dump_previous(load_previous(event.previous)),
        unknown_name=event.unknown_name,
        labelled_by=event.labelled_by,
        earlier=tuple(Earlier(e.text, _id(e.reply)) for e in event.earlier or ()) or None,
    )


def _query(given: dict[str, Any] | str | None) -> str | None:
    """Validate a query, and return its canonical JSON text."""
    if given is None:
        return None
    try:
        data = msgspec.json.decode(given) if isinstance(given, str) else given
    except (msgspec.DecodeError, RecursionError):
        raise InputError("`query` must be a typed query: a JSON object, or its text") from None
    return dump_query(convert_query(data))


def _path(hops: list[str | int] | None) -> Path | None:
    return tuple(map(str, hops)) if hops else None


def _answers(answers: list[inputs.Answer] | None) -> tuple[str, ...] | None:
    return None if answers is None else tuple(map(_cell, answers))


def _cell(value: inputs.Answer | None) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, bool):
        return "true" if value else "false"
    return "" if value is None else str(_canonical(value))


def _canonical(value: inputs.Answer) -> inputs.Answer:
    """Turn a whole float into an integer, so that 1999.0 and 1999 are one value."""
    if not isinstance(value, float):
        return value
    if not math.isfinite(value):
        raise InputError(f"{value} is not a finite number")
    return int(value) if value.is_integer() and abs(value) < 2**53 else value


def _time(event: inputs.Event, field: str, zone: tzinfo) -> Instant | None:
    given = getattr(event, field)
    try:
        return None if given is None else parse_instant(given, zone)
    except InputError as error:
        raise InputError(f"`{field}`: {error}") from None


def _id(given: str | int | None) -> str | None:
    return None if given is None else str(given)
