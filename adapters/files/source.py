"""Opening an input file, which may be compressed, in any text encoding, or standard input."""

import gzip
import io
import sys
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, NamedTuple

from pliant.models.errors import InputError

MAX_CHARACTERS = 256_000_000


class Item(NamedTuple):
    """What file readers yield: an event or the error in its place, and its line (0 if unknown)."""

    line: int
    event: object | InputError


@dataclass(frozen=True)
class Source:
    """A file that a user named. Its methods report every failure as an `InputError`."""

    path: str
    """`-` is standard input."""
    encoding: str = "utf-8"

    def __str__(self) -> str:
        return "standard input" if self.path == "-" else self.path

    @property
    def suffix(self) -> str:
        return Path(self.path.lower().removesuffix(".gz").removesuffix(".zip")).suffix

    def whole_text(self) -> str:
        """Read the whole file, for a format that cannot be parsed line by line."""
        with self.text() as file:
            text = file.read(MAX_CHARACTERS + 1)
        if len(text) > MAX_CHARACTERS:
            raise InputError(
                f"{self} has over {MAX_CHARACTERS:,} characters: split it, or send JSON Lines"
            )
        if is_garbled(text):
            raise InputError(f"{self} is {self.wrong_encoding()}")
        return text

    @contextmanager
    def binary(self) -> Iterator[IO[bytes]]:
        try:
            if self.path == "-":
                yield sys.stdin.buffer
            elif self.path.lower().endswith(".gz"):
                with gzip.open(self.path) as unzipped:
                    yield io.BufferedReader(unzipped)
            elif self.path.lower().endswith(".zip"):
                with (
                    zipfile.ZipFile(self.path) as archive,
                    archive.open(_only_member(archive)) as member,
                ):
                    yield member
            else:
                with Path(self.path).open("rb") as file:
                    yield file
        except (OSError, EOFError, zlib.error, zipfile.BadZipFile, NotImplementedError) as error:
            raise InputError(
                f"cannot read {self}: {getattr(error, 'strerror', None) or error}"
            ) from None

    @contextmanager
    def text(self) -> Iterator[IO[str]]:
        """Open as text. Undecodable bytes become surrogates, so that only their line is lost."""
        encoding = "utf-8-sig" if self.encoding.lower() in ("utf-8", "utf8") else self.encoding
        with self.binary() as file:
            try:
                yield io.TextIOWrapper(file, encoding, errors="surrogateescape")
            except LookupError as error:
                if type(error) is not LookupError:
                    raise
                raise InputError(f"there is no encoding named {self.encoding}") from None
            except UnicodeError:
                raise self.wrong_encoding() from None

    def wrong_encoding(self) -> InputError:
        return InputError(
            f"not {self.encoding} text: name its encoding with --encoding, such as "
            "--encoding gb18030, cp1252 or utf-16"
        )


def _only_member(archive: zipfile.ZipFile) -> zipfile.ZipInfo:
    members = (member for member in archive.infolist() if not member.is_dir())
    files = [member for member in members if not member.filename.startswith("__MACOSX/")]
    if len(files) != 1:
        raise zipfile.BadZipFile(f"it holds {len(files)} files, not one")
    if files[0].flag_bits & 1:
        raise zipfile.BadZipFile("it is encrypted")
    return files[0]


def is_garbled(text: str) -> bool:
    """Whether `Source.text` met bytes that it could not decode, or the NULs of UTF-16."""
    try:
        text.encode()
    except UnicodeError:
        return True
    return "\0" in text
