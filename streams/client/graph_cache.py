"""The files from which the processes on one machine map a snapshot of the graph."""

import mmap
import os
import tempfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, NamedTuple

from filelock import FileLock

_SUFFIX = ".graph"
_CHECKED_AT_ONCE = 8_000_000


class Mapped(NamedTuple):
    data: mmap.mmap
    checksum: int


class GraphCache:
    """Keeps the latest snapshot of one log. Without a usable folder, nothing is kept or shared."""

    def __init__(self, folder: Path | None) -> None:
        self._folder = folder

    @contextmanager
    def filling(self) -> Iterator[None]:
        """Let one process at a time download, so that the others find its file."""
        if folder := self._usable_folder():
            with FileLock(folder / "lock"):
                yield
        else:
            yield

    def open(self, size: int, checksum: int) -> mmap.mmap | None:
        """Map a snapshot, or return None if it is not here or its bytes have changed."""
        if self._folder is None:
            return None
        with (
            suppress(OSError, ValueError),
            (self._folder / _name(size, checksum)).open("rb") as file,
        ):
            found = 0
            while block := file.read(_CHECKED_AT_ONCE):  # not through the map, which stays unread
                found = zlib.crc32(block, found)
            if (file.tell(), found) == (size, checksum):
                return _map(file)
        return None

    def store(self, pieces: Iterable[bytes | memoryview], is_kept: bool = True) -> Mapped:
        """Write and map a snapshot. One that is kept replaces all others.

        A file that is deleted stays readable for the processes that have mapped it.
        """
        folder = self._usable_folder()
        if not (folder and is_kept):
            with tempfile.TemporaryFile(dir=folder) as file:
                return _write(file, pieces)
        with tempfile.NamedTemporaryFile(dir=folder) as file:
            mapped = _write(file, pieces)
            for older in folder.glob(f"*{_SUFFIX}"):
                older.unlink(missing_ok=True)
            with suppress(OSError):  # it then serves only this process
                os.link(file.name, folder / _name(len(mapped.data), mapped.checksum))
        return mapped

    def _usable_folder(self) -> Path | None:
        if self._folder:
            with suppress(OSError):
                self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        return self._folder if self._folder and os.access(self._folder, os.W_OK) else None


def _write(file: IO[bytes], pieces: Iterable[bytes | memoryview]) -> Mapped:
    checksum = 0
    for piece in pieces:
        file.write(piece)
        checksum = zlib.crc32(piece, checksum)
    file.flush()
    return Mapped(_map(file), checksum)


def _map(file: IO[bytes]) -> mmap.mmap:
    return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)


def _name(size: int, checksum: int) -> str:
    return f"{size}-{checksum:08x}{_SUFFIX}"
