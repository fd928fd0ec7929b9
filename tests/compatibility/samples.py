"""Samples of every stored type, in which no field has its default value."""

from itertools import count
from typing import get_args, get_type_hints

import msgspec
from msgspec import inspect

from pliant.models.graph.deltas import Delta
from pliant.models.graph.elements import Element
from pliant.models.online.task import Task
from pliant.models.sections import Section, flatten
from pliant.streams.controller.state import ControllerState
from pliant.streams.events import internal
from pliant.streams.log.records import CommittedOffset
from pliant.streams.processors import dialogue_joiner, graph_versioner, sessionizer
from pliant.streams.runtime import snapshots

STORED = {
    "controller": ControllerState,
    "scorer": dialogue_joiner._Saved,
    "dialogue": dialogue_joiner._Dialogue,
    "transcriber": sessionizer._State,
    "versioner": graph_versioner._State,
    "snapshot": snapshots._Stored,
    "cursor": CommittedOffset,
    "graph-versions": list[internal.Versioned],
    "elements": list[Element],
    "graph-log": list[Delta],
    "dialogue-log": list[internal.DialogueEntry],
    "conversation-log": list[internal.ConversationEntry],
    "learning-log": list[internal.LearningEntry],
    "results": list[internal.Result],
}
"""The keys are stored in the fixtures, so they keep their spelling."""


def write_samples():
    """Return, for each stored type, a sample's bytes and its values by attribute name."""
    samples = {}
    for name, stored in STORED.items():
        numbers = count(2)
        members = get_args(get_args(stored)[0]) if get_args(stored) else ()
        if members:
            sample = [_fill(inspect.type_info(member), numbers) for member in members]
        else:
            sample = _fill(inspect.type_info(stored), numbers)
        samples[name] = {
            "bytes": msgspec.msgpack.encode(sample, enc_hook=flatten),
            "values": by_name(sample),
        }
    return msgspec.msgpack.encode(samples)


def by_name(value):
    """Convert a value to plain data, with every struct as a dict by attribute name."""
    if isinstance(value, msgspec.Struct):
        return {name: by_name(getattr(value, name)) for name in value.__struct_fields__}
    if isinstance(value, ControllerState | Task):
        named = {}
        for name, inner in vars(value).items():
            named |= by_name(inner) if isinstance(inner, Section) else {name: by_name(inner)}
        return named
    if isinstance(value, dict):
        return [[key, by_name(inner)] for key, inner in value.items()]
    return [by_name(inner) for inner in value] if isinstance(value, list | tuple | set) else value


def _fill(kind, numbers, default=None):
    """Return a value of a type in which every field is set, each to a different number."""
    match kind:
        case inspect.StructType() | inspect.NamedTupleType():
            values = {
                field.name: _fill(field.type, numbers, field.default)
                for field in kind.fields
                if field.name != "format" or field.required
            }
            return kind.cls(**values)
        case inspect.CustomType():
            value = kind.cls()
            for name, hint in get_type_hints(kind.cls).items():
                setattr(value, name, _fill(inspect.type_info(hint), numbers))
            return value
        case inspect.UnionType():
            members = [member for member in kind.types if not isinstance(member, inspect.NoneType)]
            return _fill(members[-1], numbers, default)
        case inspect.DictType():
            return {_fill(kind.key_type, numbers): _fill(kind.value_type, numbers)}
        case inspect.TupleType():
            return tuple(_fill(item, numbers) for item in kind.item_types)
        case inspect.ListType():
            return [_fill(kind.item_type, numbers)]
        case inspect.VarTupleType():
            return (_fill(kind.item_type, numbers),)
        case inspect.SetType():
            return {_fill(kind.item_type, numbers)}
    return _scalar(kind, next(numbers), default)


def _scalar(kind, number, default):
    match kind:
        case inspect.LiteralType():
            return next(value for value in kind.values if value != default)
        case inspect.BoolType():
            return default is not True
        case inspect.IntType():
            number += kind.ge if (kind.ge or 0) > number else 0
            return min(number + (number == default), kind.le or number + 1)
        case inspect.EnumType():
            return next(member for member in kind.cls if member != default)
        case inspect.FloatType():
            return 0.125 + number / 4096
        case inspect.BytesType():
            return b"%d" % number
        case inspect.NoneType():
            return None
    return f"text {number}"
