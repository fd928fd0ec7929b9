"""The graphs that the shipped parser is trained on, and those that are held out to calibrate it."""

import zlib
from pathlib import Path
from typing import Literal, NamedTuple

from benchmarks.parser import spider
from benchmarks.parser.generated import generate
from benchmarks.parser.samples import Corpus
from pliant.adapters.wordings import lexicon_of

QUESTIONS_PER_GRAPH = 80

_HELD_OUT = 11  # one graph, or generated domain, in so many


class Source(NamedTuple):
    """A Spider database by its name, or a generated graph by its seed."""

    kind: Literal["spider", "en", "zh"]
    key: str | int
    in_conversation: bool = False
    """Whether it also has the later turns of conversations."""

    def in_conversations(self, is_so: bool = True) -> "Source":
        return self._replace(in_conversation=is_so)

    def load(self, data: Path, count: int = QUESTIONS_PER_GRAPH) -> Corpus:
        if self.kind == "spider":
            return spider.corpus(data, str(self.key), self.in_conversation)
        return generate(int(self.key), self.kind, count, self.in_conversation)


def domain_of(corpus: Corpus) -> str:
    """Return what a graph is about. Generated graphs of one domain share it."""
    return corpus.name.rpartition("/")[0] or corpus.name


def spider_sources(data: Path, held_out: bool) -> list[Source]:
    names = spider.graph_names(data, "train")
    return [Source("spider", name) for name in names if _is_held_out(name) == held_out]


def generated_sources(language: Literal["en", "zh"], count: int, held_out: bool) -> list[Source]:
    """Return generated graphs. Seeds take the domains in turn."""
    domains = len(lexicon_of(language).domains)
    kept = [n for n in range(domains) if (n % _HELD_OUT == _HELD_OUT // 2) == held_out]
    rounds = range(0, domains * count, domains)
    return [Source(language, first + n) for first in rounds for n in kept][:count]


def _is_held_out(name: str) -> bool:
    return zlib.crc32(name.encode()) % _HELD_OUT == 0
