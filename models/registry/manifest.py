"""The manifest, which lists the parts of a version by the hashes of their contents."""

import hashlib
from typing import Self

import msgspec
from msgspec import Struct, field

from pliant.models.errors import FormatError, require_format

FORMAT = 1

Digest = str

PARSER_KEY = "\x1fparser"
"""Stands for the parser where tasks are keyed by relation. No relation's id may hold U+001F."""


def digest(data: bytes) -> Digest:
    return hashlib.sha256(data).hexdigest()


class _Header(Struct):
    format: int


class Manifest(Struct, frozen=True, omit_defaults=True):
    """The digest of each stored part of a version. With no base model, it stands for version 0.

    Defaults are not written, so that a new field does not change the hash of a stored version.
    """

    base: Digest | None = None
    classifiers: dict[str, Digest] = field(default_factory=dict, name="rows")
    format: int = field(default_factory=lambda: FORMAT)  # a factory's value is always written
    heads: dict[str, Digest] = {}
    """The dialogue policies of the tasks that have their own."""
    domains: dict[str, Digest] = {}
    """The selectors of stock replies, by task."""
    parser: Digest | None = None
    """The adaptation of the shipped query parser."""

    def part_for(self, task: str) -> Digest | None:
        """Return the digest of the model that was fitted for a task, if there is one."""
        if task == PARSER_KEY:
            return self.parser
        return self.classifiers.get(task) or self.heads.get(task) or self.domains.get(task)

    def artifacts(self) -> set[Digest]:
        models = (*self.classifiers.values(), *self.heads.values(), *self.domains.values())
        return {*models, *filter(None, (self.base, self.parser))}

    def changed_tasks(self, other: "Manifest") -> list[str]:
        """Return the tasks whose model is not the same in another manifest."""
        tasks = {PARSER_KEY: None}
        for manifest in (self, other):
            tasks |= dict.fromkeys((*manifest.classifiers, *manifest.heads, *manifest.domains))
        return [task for task in tasks if self.part_for(task) != other.part_for(task)]

    def to_bytes(self) -> bytes:
        return msgspec.json.encode(self, order="sorted")

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        try:
            require_format("a manifest", msgspec.json.decode(data, type=_Header).format, FORMAT)
            return msgspec.json.decode(data, type=cls)
        except msgspec.DecodeError as error:
            raise FormatError(f"a manifest is damaged: {error}") from None
