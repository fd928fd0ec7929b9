"""Reading JSON Lines, where each line is one event or an array of events."""

from collections.abc import Iterator
from typing import IO

from pliant.adapters.files.source import Item, Source, is_garbled
from pliant.models.errors import InputError
from pliant.streams.events import codec
from pliant.streams.log.records import MAX_RECORD_BYTES


def read_json_lines(source: Source) -> Iterator[Item]:
    with source.text() as file:
        for number, line in enumerate(_bounded_lines(file), 1):
            if number == 1 and line.strip() == "[":
                raise InputError(
                    f"{source} is one JSON array, not JSON Lines: convert it with jq -c '.[]'"
                )
            if is_garbled(line):
                if number == 1 and "\0" in line:
                    raise source.wrong_encoding()
                yield Item(number, source.wrong_encoding())
            elif line.strip():
                try:
                    for event in codec.decode(line.encode(), "json"):
                        yield Item(number, event)
                except InputError as error:
                    yield Item(number, error)


def _bounded_lines(file: IO[str]) -> Iterator[str]:
    """Yield the lines. An overlong line is cut just past the limit, so that decoding refuses it."""
    while line := file.readline(MAX_RECORD_BYTES + 1):
        yield line
        while len(line) > MAX_RECORD_BYTES and not line.endswith("\n"):
            line = file.readline(MAX_RECORD_BYTES + 1)
