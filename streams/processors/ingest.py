"""Validating input events, and routing each to the topic of the processor that needs it."""

from collections.abc import Iterable
from datetime import tzinfo
from typing import Protocol

from pliant.models.errors import InputError
from pliant.models.graph.deltas import Stamp
from pliant.streams.events import codec
from pliant.streams.events.inputs import TurnEvent
from pliant.streams.events.internal import ConversationEvent
from pliant.streams.events.outputs import dead_letter
from pliant.streams.events.validation import NO_STAMP, decode_typed, validate_event
from pliant.streams.log.records import Output, Record
from pliant.streams.log.topics import Topic
from pliant.streams.processors.base import Processor
from pliant.streams.processors.failures import cause_of, set_aside


class Translator(Protocol):
    """Reads the topic of another system."""

    def decode(self, record: Record) -> list[object]: ...

    def translate(self, event: object) -> Iterable[tuple[Topic, object]]:
        """Turn one event into input events, or into `ConversationEvent`s."""


class Ingest(Processor):
    """The stateless processor of input topics. Metrics and `pliant status` label it `intake`."""

    def __init__(self, zone: tzinfo, feed: Translator | None = None) -> None:
        self._zone = zone
        self._feed = feed

    def apply(self, record: Record) -> list[Output]:
        if not self._feed and (outputs := self._convert_typed(record)) is not None:
            return outputs
        try:
            events = self._feed.decode(record) if self._feed else codec.decode(record.value)
        except InputError as error:
            return [dead_letter(record, 0, str(error), record.value)]
        except Exception as error:
            return [set_aside(record, 0, cause_of(error), record.value)]
        outputs = []
        for index, event in enumerate(events):
            try:
                outputs += self._convert(record.partition.topic, event, _stamp(record, index))
            except InputError as error:
                outputs.append(dead_letter(record, index, str(error), _bytes_of(event, record)))
            except Exception as error:
                outputs.append(set_aside(record, index, cause_of(error), _bytes_of(event, record)))
        return outputs

    def _convert_typed(self, record: Record) -> list[Output] | None:
        """The fast path. On any error it returns None, and the slow path finds the event."""
        topic, zone = record.partition.topic, self._zone
        try:
            outputs = []
            for index, event in enumerate(decode_typed(topic, record.value) or ()):
                stamp = NO_STAMP if isinstance(event, TurnEvent) else _stamp(record, index)
                outputs.append(validate_event(topic, event, stamp, zone).output)
        except Exception:
            return None
        return outputs or None

    def _convert(self, topic: str, event: object, stamp: Stamp) -> list[Output]:
        if self._feed is None:
            return [validate_event(topic, event, stamp, self._zone).output]
        outputs = []
        for number, (target, translated) in enumerate(self._feed.translate(event)):
            if isinstance(translated, ConversationEvent):
                outputs.append(Output(target, translated.conversation, translated))
            else:
                default = stamp._replace(id=f"{stamp.id}/{topic}/{number:05}")
                outputs.append(validate_event(target, translated, default, self._zone).output)
        return outputs


def _stamp(record: Record, index: int) -> Stamp:
    """Return an event's default time, sequence number and id, from its position in the log."""
    position = record.offset * codec.MAX_EVENTS + index
    return Stamp(record.time, position, f"@{record.partition.number}:{position}")


def _bytes_of(event: object, record: Record) -> bytes:
    try:
        return codec.encode_raw(event, codec.codec_of(record.value))
    except (RecursionError, ValueError):  # too deep to write out again
        return record.value
