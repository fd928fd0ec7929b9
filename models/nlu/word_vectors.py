"""Static word vectors for English and Chinese, in one space.

The parser reads these and no encoder's output, so one parser serves every encoder, needs no
download, and adds no pass through a transformer to a reply.
"""

import zlib
from collections.abc import Sequence
from functools import lru_cache
from typing import Self

import numpy as np
import safetensors.numpy
from numpy.typing import NDArray
from rapidfuzz import process
from rapidfuzz.distance import OSA

from pliant.models.embeddings import Vectors, unit
from pliant.models.text import is_chinese

_ENDINGS = (
    *(("ies", "y"), ("iest", "y"), ("ier", "y"), ("ied", "y")),
    *((ending, stem) for ending in ("s", "es", "ed", "ing", "est", "er") for stem in ("", "e")),
)
_LONGEST_CHINESE_WORD = 4
_LONGEST_WORD = 30
_SHORTEST_MISSPELLING = 5
_CACHED_WORDS = 20_000


class WordVectors:
    """A vocabulary, with a vector of 8-bit numbers for each word."""

    def __init__(self, vocabulary: Sequence[str], table: NDArray[np.int8]) -> None:
        self._rows = {word: row for row, word in enumerate(vocabulary)}
        self._table = table
        self._by_initial: dict[str, list[str]] = {}
        for word in filter(str.isascii, vocabulary):
            self._by_initial.setdefault(word[0], []).append(word)
        self.width: int = table.shape[1]
        self.vector = lru_cache(_CACHED_WORDS)(self._vector)

    def __contains__(self, word: object) -> bool:
        return word in self._rows

    def knows(self, word: str) -> bool:
        """Whether the vocabulary has a word, or its stem."""
        return word in self._rows or self._stem(word) is not None

    def to_bytes(self) -> bytes:
        vocabulary = np.frombuffer("\n".join(self._rows).encode(), np.uint8)
        return safetensors.numpy.save({"vocabulary": vocabulary, "table": self._table})

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        tensors = safetensors.numpy.load(data)
        return cls(tensors["vocabulary"].tobytes().decode().split("\n"), tensors["table"])

    def segment(self, tokens: Sequence[str]) -> list[str]:
        """Return, for each token, the word that it is in.

        A Chinese character is a token of its own. Its word is found by forward maximum matching.
        """
        found: list[str] = []
        while (start := len(found)) < len(tokens):
            longest = _LONGEST_CHINESE_WORD if is_chinese(tokens[start]) else 1
            runs = (tokens[start : start + length] for length in range(longest, 1, -1))
            run = next((run for run in runs if "".join(run) in self._rows), [tokens[start]])
            found += ["".join(run)] * len(run)
        return found

    def split_compound(self, word: str) -> list[str]:
        """Return the two words of a label such as "campusfee", or else the word itself."""
        if (
            word.isascii()
            and word.isalpha()
            and len(word) <= _LONGEST_WORD
            and not self.knows(word)
        ):
            halves = self._halves(word)
            return halves if halves and max(map(len, halves)) > 3 else [word]
        return [word]

    def _vector(self, word: str) -> Vectors:
        """Return a unit vector for any word: its own, or else that of what it is made from."""
        rows = [self._rows[part] for part in self._known_parts(word)]
        if rows:
            return unit(unit(self._table[rows].astype(np.float32)).sum(axis=0))
        seed = 0 if word.isdigit() else zlib.crc32(word.encode(errors="replace"))
        return unit(np.random.default_rng(seed).standard_normal(self.width, np.float32))

    def _known_parts(self, word: str) -> list[str]:
        if word in self._rows:
            return [word]
        if not (word.isascii() and word.isalpha()) or len(word) > _LONGEST_WORD:
            return []
        if stem := self._stem(word):
            return [stem]
        halves = self._halves(word)
        if len(word) >= _SHORTEST_MISSPELLING and not (halves and min(map(len, halves)) > 3):
            similar = self._by_initial.get(word[0], [])
            if found := process.extractOne(word, similar, scorer=OSA.distance, score_cutoff=1):
                return [found[0]]
        return halves

    def _halves(self, word: str) -> list[str]:
        cuts = sorted(range(2, len(word) - 1), key=lambda cut: abs(2 * cut - len(word)))
        pairs = ([word[:cut], word[cut:]] for cut in cuts)
        return next((pair for pair in pairs if all(map(self._is_part, pair))), [])

    def _stem(self, word: str) -> str | None:
        stems = [word.removesuffix(old) + new for old, new in _ENDINGS if word.endswith(old)]
        stems += [stem[:-1] for stem in stems if len(stem) > 3 and stem[-1] == stem[-2]]
        return next((stem for stem in stems if len(stem) > 2 and stem in self._rows), None)

    def _is_part(self, word: str) -> bool:
        return word in self._rows and (len(word) > 2 or word in ("id", "no"))
