"""Telling a bug that one event has hit from a broken machine, and setting the event aside."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from traceback import walk_tb

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from pliant.models.errors import FormatError
from pliant.streams.events.envelopes import envelope
from pliant.streams.events.outputs import DeadLetter, dead_letter
from pliant.streams.log.records import Output, Record

FATAL = (FormatError, MemoryError, OSError)
"""Errors of the stored data, the disk or the machine. No event is at fault, so the worker stops."""

TRAINER = "trainer"
"""Stands in for the topic in the dead letter of an example that training does without."""

_FRAMES_NAMED = 5


@dataclass
class FailureTally:
    """What has gone wrong since a worker started."""

    failed_jobs: int = 0
    set_aside: Counter[str] = field(default_factory=Counter)
    """The number of events and examples, by the name of the processor, or `TRAINER`."""


def cause_of(error: Exception) -> str:
    """Return the reason for the dead letter of an event that raised. Re-raise a `FATAL` error."""
    if isinstance(error, FATAL):
        raise error
    frames = [f"{frame.f_code.co_qualname}:{line}" for frame, line in walk_tb(error.__traceback__)]
    return f"it hit a bug in Pliant: {error!r:.300} in {' > '.join(frames[-_FRAMES_NAMED:])}"


def set_aside(
    record: Record, index: int, cause: str, data: bytes, topic: str | None = None
) -> Output:
    """Return the dead letter of an event that is valid, but could not be processed."""
    output = dead_letter(record, index, cause, data, topic)
    return output._replace(event=replace(output.event, is_failure=True))


def set_aside_entries(record: Record, index: int, cause: str, entries: Iterable[Struct]) -> Output:
    """Set aside entries of an internal topic, as a record that can be appended to it again."""
    message = envelope(record.partition, list(map(msgspec.msgpack.encode, entries)))
    return set_aside(record, index, cause, message.value)


def is_set_aside(output: Output) -> bool:
    return isinstance(output.event, DeadLetter) and output.event.is_failure
