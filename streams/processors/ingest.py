"""Intake: validates what users send, and passes it to the log of the agent that needs it."""

from collections.abc import Callable, Iterable, Sequence
from datetime import tzinfo

from pliant.models.errors import InputError
from pliant.models.graph.deltas import Stamp
from pliant.streams.events import codec
from pliant.streams.events.internal import ConversationEvent
from pliant.streams.events.outputs import dead_letter
from pliant.streams.events.validation import decode_typed, validate_event
from pliant.streams.log.records import Output, Record
from pliant.streams.log.topics import Topic
from pliant.streams.processors.base import Processor

Translator = Callable[[object], Iterable[tuple[Topic, object]]]
"""Turns one event of another system into input events, or into remarks for the transcriber."""


class Ingest(Processor):
    def __init__(self, zone: tzinfo, translate: Translator | None = None) -> None:
        self._zone = zone
        self._translate = translate

    def apply(self, record: Record) -> list[Output]:
        if self._translate and not record.value:
            return []  # a tombstone, which follows a delete for the sake of compaction
        if not self._translate and (typed := decode_typed(record.partition.topic, record.value)):
            outputs = self._admit_all(record, typed)
            if outputs is not None:
                return outputs
        try:
            events = codec.decode(record.value)
        except InputError as error:
            return [dead_letter(record, 0, str(error), record.value)]
        outputs = []
        for index, event in enumerate(events):
            try:
                outputs += self._admit(record.partition.topic, event, _stamp(record, index))
            except InputError as error:
                outputs.append(dead_letter(record, index, str(error), _bytes_of(event, record)))
        return outputs

    def _admit_all(self, record: Record, events: Sequence[object]) -> list[Output] | None:
        topic, zone = record.partition.topic, self._zone
        try:
            return [
                validate_event(topic, each, _stamp(record, n), zone)[0]
                for n, each in enumerate(events)
            ]
        except InputError:
            return None

    def _admit(self, topic: str, event: object, stamp: Stamp) -> list[Output]:
        if self._translate is None:
            return [validate_event(topic, event, stamp, self._zone).output]
        return [
            Output(to, each.conversation, each)
            if isinstance(each, ConversationEvent)
            else validate_event(to, each, stamp, self._zone).output
            for to, each in self._translate(event)
        ]


def _stamp(record: Record, index: int) -> Stamp:
    place = record.offset * codec.MAX_EVENTS + index
    return Stamp(record.time, place, f"@{record.partition.number}:{place}")


def _bytes_of(event: object, record: Record) -> bytes:
    try:
        return codec.encode_as_it_came(event, codec.codec_of(record.value))
    except (RecursionError, ValueError):  # too deep to write out again
        return record.value
