"""Reading facts, events and single dialogues from a log, for the commands that show them."""

from collections import defaultdict
from collections.abc import Container, Iterator
from contextlib import suppress
from datetime import tzinfo
from itertools import islice
from typing import Any

import msgspec

from pliant.models.dialogue.turns import Feedback, Turn
from pliant.models.errors import InputError
from pliant.models.graph.deltas import FactDelta
from pliant.models.graph.elements import Element, Fact
from pliant.models.graph.fact_index import FactIndex
from pliant.models.online.user_quotas import user_key
from pliant.models.time import Instant
from pliant.streams.client.model_store import GRAPH, entries_of
from pliant.streams.events import codec
from pliant.streams.events.internal import FeedbackEntry, TurnEntry, Versioned
from pliant.streams.events.outputs import ControlRecord, DeadLetter, Reward
from pliant.streams.log.interface import Log, read_all, read_backwards, read_until
from pliant.streams.log.records import Record
from pliant.streams.log.topics import PACKED, Topic, partition_for
from pliant.streams.processors.graph_versioner import GraphVersioner
from pliant.streams.processors.ingest import Ingest

_RECENT_RECORDS = 5000


def read_facts(
    log: Log, subject: str | None, at: Instant, known_at: Instant | None = None
) -> Iterator[Fact]:
    """Yield the facts that hold at `at`, going by the deltas recorded up to `known_at`."""
    index = FactIndex()
    index.put(
        (revision, element)
        for revision, element in _versions(log, subject, known_at)
        if isinstance(element, Fact) and subject in (None, element.subject)
    )
    for entity in sorted(index):
        yield from index.facts(entity, at)


def _versions(
    log: Log, subject: str | None, known_at: Instant | None
) -> Iterator[tuple[int, Element]]:
    """Yield the graph's elements with their revisions. For `known_at`, deltas are replayed."""
    if known_at is None:
        for record in read_all(log, [GRAPH]):
            yield from ((entry.revision, entry.element) for entry in entries_of(record))
        return
    partitions = log.partitions(Topic.GRAPH_LOG)
    if subject is not None:
        partitions = [partition_for(Topic.GRAPH_LOG, subject, len(partitions))]
    for partition in partitions:
        versioner = GraphVersioner()
        for record in read_all(log, [partition]):
            known = [
                delta
                for delta in versioner.unseen(entries_of(record))
                if isinstance(delta, FactDelta)
                and delta.stamp.time <= known_at
                and subject in (None, delta.subject)
            ]
            for _, _, event in versioner.version(known, record.offset + 1):
                if isinstance(event, Versioned):
                    yield event.revision, event.element


def tail(log: Log, topic: Topic, follow: bool = False) -> Iterator[Any]:
    """Yield a topic's events from its start, without duplicates."""
    partitions = log.partitions(topic)
    positions, seen = log.starts(partitions), set()
    records = read_until(log, positions, log.ends(partitions))
    while True:
        for record in records:
            for event in _events_in(record):
                fields = event if isinstance(event, dict) else {}
                identity = (str(fields.get("id")), str(fields.get("dialogue")))
                if fields.get("id") is None or identity not in seen:
                    seen.add(identity)
                    yield event
        if not follow:
            return
        records = iter(log.read(positions, wait=1.0))


def read_dead_letters(log: Log) -> Iterator[DeadLetter]:
    for event in tail(log, Topic.DEAD_LETTERS):
        with suppress(msgspec.ValidationError):  # a record that Pliant did not write
            yield msgspec.convert(event, DeadLetter)


def read_ignored(log: Log) -> set[str]:
    """Return the keys of the ignored and forgotten users, without replaying the controller."""
    ignored = set()
    for event in tail(log, Topic.CONTROLS):
        with suppress(msgspec.ValidationError):  # a record that Pliant did not write
            control = msgspec.convert(event, ControlRecord)
            if control.user and not control.is_refused:
                ignored.add(user_key(control.user))
                if control.command == "heed":
                    ignored.remove(user_key(control.user))
    return ignored


def read_turns(log: Log, dialogues: Container[str]) -> dict[str, list[Turn]]:
    """Return the turns of several dialogues, each in order, in one pass over `dialogue-log`."""
    found: defaultdict[str, dict[int, Turn]] = defaultdict(dict)
    for record in read_all(log, log.partitions(Topic.DIALOGUE_LOG)):
        for entry in entries_of(record):
            if isinstance(entry, TurnEntry) and entry.dialogue in dialogues:
                found[entry.dialogue].setdefault(entry.turn.turn, entry.turn)
    return {key: [turns[number] for number in sorted(turns)] for key, turns in found.items()}


def read_recent_turns(log: Log, dialogue: str, zone: tzinfo) -> list[Turn]:
    """Return the turns that a bot has just recorded, in order. No worker need have read them."""
    topic, turns = Topic.DIALOGUE_TURNS, dict[int, Turn]()
    partition = partition_for(topic, dialogue, len(log.partitions(topic)))
    for record in islice(read_backwards(log, partition), _RECENT_RECORDS):
        if dialogue.encode() in record.value:
            for _, _, entry in Ingest(zone).apply(record):
                if isinstance(entry, TurnEntry) and entry.dialogue == dialogue:
                    turns[entry.turn.turn] = entry.turn
            if 0 in turns:
                break
    return [turns[number] for number in sorted(turns)]


def read_dialogue(
    log: Log, dialogue: str
) -> tuple[list[Turn], list[Feedback], str | None, Instant]:
    """Return a dialogue's turns in order, its feedback, its user, and when it entered the log."""
    turns: dict[int, Turn] = {}
    feedback: dict[str, Feedback] = {}
    user, entered = None, 0
    for record in _records_about(log, Topic.DIALOGUE_LOG, dialogue):
        for entry in entries_of(record):
            if isinstance(entry, TurnEntry) and entry.dialogue == dialogue:
                turns.setdefault(entry.turn.turn, entry.turn)
                user, entered = user or entry.user, entered or record.time
            elif isinstance(entry, FeedbackEntry) and entry.dialogue == dialogue:
                feedback.setdefault(entry.feedback.stamp.id, entry.feedback)
    return [turns[number] for number in sorted(turns)], list(feedback.values()), user, entered


def read_rewards(log: Log, dialogue: str) -> dict[int | None, float | None]:
    """Return the latest reward of each turn, and under None that of the whole dialogue."""
    rewards = []
    for record in _records_about(log, Topic.REWARDS, dialogue):
        with suppress(msgspec.ValidationError):  # a record that Pliant did not write
            rewards += msgspec.convert(_events_in(record), list[Reward])
    rewards.sort(key=lambda event: event.revision)
    return {event.turn: event.reward for event in rewards if event.dialogue == dialogue}


def _records_about(log: Log, topic: Topic, dialogue: str) -> Iterator[Record]:
    """Yield the records that contain a dialogue's id as bytes, which saves decoding the rest."""
    try:
        spellings = (dialogue.encode(), msgspec.json.encode(dialogue))
    except UnicodeError:
        return
    for record in read_all(log, [partition_for(topic, dialogue, len(log.partitions(topic)))]):
        if any(spelling in record.value for spelling in spellings):
            yield record


def _events_in(record: Record) -> list[Any]:
    """Return a record's events as JSON data, or one placeholder if it cannot be decoded."""
    if record.partition.topic in PACKED:
        return list(msgspec.to_builtins(entries_of(record)))
    try:
        events = codec.decode(record.value)
        codec.check_depth(events)
        msgspec.json.encode(events)
    except (InputError, UnicodeError, TypeError) as error:
        return [{"undecodable": f"{error!s:.200}", "at": f"{record.partition}/{record.offset}"}]
    return events
