"""The changes that a graph accepts, once they are validated and stamped."""

from typing import Any, Literal, NamedTuple

from msgspec import Struct

from pliant.models.time import Instant


class Stamp(NamedTuple):
    """Sorts events into recorded order."""

    time: Instant
    seq: int
    id: str


class Value(Struct, frozen=True, array_like=True, gc=False):
    """A number, date or text in the place of an object."""

    value: int | float | str
    unit: str | None = None

    def __str__(self) -> str:
        return f"{self.value} {self.unit}" if self.unit else str(self.value)


Object = str | Value


class FactDelta(Struct, frozen=True, array_like=True, tag="fact"):
    """An add, set or remove. Only a remove may lack a relation or an object."""

    stamp: Stamp
    op: Literal["add", "set", "remove"]
    subject: str
    relation: str | None
    object: Object | None
    valid_from: Instant | None = None
    valid_to: Instant | None = None


class Declaration(Struct, frozen=True, array_like=True, tag="declaration"):
    """Some fields of an entity, a relation or a reply. A field that is None is being cleared."""

    stamp: Stamp
    op: Literal["entity", "relation", "reply"]
    subject: str
    fields: dict[str, Any]


Delta = FactDelta | Declaration
