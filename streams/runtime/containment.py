"""Applying a record that made a stateful processor raise, without the entries at fault.

A processor changes its state in place, so after an exception that state is discarded. The entries
are then tried on copies of the state from before the record.
"""

from collections.abc import Callable, Iterable
from typing import Any

import structlog

from pliant.streams.events.codec import MAX_EVENTS
from pliant.streams.events.envelopes import unpack
from pliant.streams.events.outputs import DeadLetter
from pliant.streams.log.records import Output, Record
from pliant.streams.processors.base import StatefulProcessor
from pliant.streams.processors.failures import cause_of, set_aside_entries

_MAX_RESTORES = 32  # for one record. After that, a failure may also take later entries with it

_logger = structlog.get_logger()

Restore = Callable[[], StatefulProcessor]
"""Returns a new copy of the processor, as it was before the record."""


def apply_without_failures(
    restore: Restore, record: Record
) -> tuple[StatefulProcessor, list[Output]]:
    """Return the processor and the outputs that the record gives without its failing entries.

    Each of those gets a dead letter. If the rest still fail together, all are set aside.
    """
    entries = unpack(record)
    causes = _failures(restore, entries, record)
    processor, outputs = restore(), []
    try:
        outputs = processor.process([e for n, e in enumerate(entries) if n not in causes], record)
    except Exception as error:
        causes = dict.fromkeys(range(len(entries)), cause_of(error)) | causes
        processor = restore()
    # The processor's own dead letters are numbered from 0.
    letters = (set_aside_entries(record, MAX_EVENTS + n, causes[n], [entries[n]]) for n in causes)
    return processor, [*outputs, *letters]


def log_set_aside(outputs: Iterable[Output]) -> int:
    """Log the dead letters of bugs among some outputs, and return how many there are."""
    letters = [out.event for out in outputs if isinstance(out.event, DeadLetter)]
    failures = [letter for letter in letters if letter.is_failure]
    for letter in failures:
        _logger.error("an event is set aside", id=letter.id, reason=letter.reason)
    return len(failures)


def _failures(restore: Restore, entries: list[Any], record: Record) -> dict[int, str]:
    """Apply the entries one at a time, and return the cause for each that raises."""
    causes: dict[int, str] = {}
    processor = restore()
    for place, entry in enumerate(entries):
        try:
            processor.process([entry], record)
        except Exception as error:
            causes[place] = cause_of(error)
            if len(causes) <= _MAX_RESTORES:
                processor = restore()
                for passed in (n for n in range(place) if n not in causes):
                    processor.process([entries[passed]], record)
    return causes
