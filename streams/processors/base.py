"""What a runtime needs from an agent."""

from abc import ABC, abstractmethod
from collections.abc import Container
from typing import Any

from pliant.models.errors import InputError
from pliant.models.time import Instant
from pliant.streams.events.envelopes import unpack
from pliant.streams.events.outputs import dead_letter
from pliant.streams.log.records import Output, Record


class Processor(ABC):
    """A fold over one partition: the same records always give the same outputs."""

    @abstractmethod
    def apply(self, record: Record) -> list[Output]: ...

    def deadline(self) -> Instant | None:
        """When it next wants a tick."""
        return None

    def counts(self) -> dict[str, int]:
        return {}


class StatefulProcessor(Processor):
    """An agent that folds an internal log, and whose state can be saved."""

    def apply(self, record: Record) -> list[Output]:
        try:
            entries = unpack(record)
        except InputError as error:
            return [dead_letter(record, 0, str(error), record.value)]
        return self.process(entries, record)

    @abstractmethod
    def process(self, entries: list[Any], record: Record) -> list[Output]: ...

    @property
    def forgotten(self) -> int:
        """How many users it has forgotten. One more, and its snapshots must be replaced."""
        return 0

    def erase(self, user: str, dialogues: Container[str]) -> None:
        """Take a user's words out of a restored snapshot, so that it can be stored again."""

    @abstractmethod
    def dump(self) -> bytes: ...

    @abstractmethod
    def restore(self, state: bytes) -> None: ...
