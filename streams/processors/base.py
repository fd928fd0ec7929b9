"""The interface between a stream processor and the worker that runs it."""

from abc import ABC, abstractmethod
from collections.abc import Container, Iterable
from typing import Any

from pliant.models.errors import InputError
from pliant.models.time import Instant
from pliant.streams.events.envelopes import unpack
from pliant.streams.events.outputs import dead_letter
from pliant.streams.log.records import Output, Record


class Processor(ABC):
    """Consumes one partition. It is deterministic: the same records give the same outputs."""

    @abstractmethod
    def apply(self, record: Record) -> list[Output]: ...

    def deadline(self) -> Instant | None:
        """Return when the worker should next append a `Tick` to the partition, if at all."""
        return None

    def counts(self) -> dict[str, int]:
        """Return figures about the state, for metrics and `pliant status`."""
        return {}


class StatefulProcessor(Processor):
    """A processor of an internal topic, whose state can be saved in a snapshot."""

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
        """The number of users forgotten. When it rises, all earlier snapshots are replaced."""
        return 0

    def erase(self, user: str, dialogues: Container[str]) -> None:
        """Remove a user's words from the state. `user` is a `user_key`."""

    @abstractmethod
    def dump(self) -> bytes: ...

    @abstractmethod
    def restore(self, state: bytes) -> None: ...

    def dump_parts(self) -> tuple[bytes, Iterable[bytes]]:
        """Return the state, with its bulk in parts if it is too large to hold twice."""
        return self.dump(), ()

    def restore_parts(self, state: bytes, parts: Iterable[bytes]) -> None:
        self.restore(state)
