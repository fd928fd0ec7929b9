"""Turns the training questions into examples, with variants and with questions to refuse."""

import random
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC
from functools import cached_property

from pliant.models.graph.schema import Hop
from pliant.models.graph.store import Graph
from pliant.models.nlu.actions import KEYWORDS, Keyword
from pliant.models.nlu.annotation import Annotated, annotate
from pliant.models.nlu.lexicon import SPELT, SPELT_IN_FULL, Lexicon
from pliant.models.nlu.mentions import Mention
from pliant.models.nlu.previous import Previous
from pliant.models.nlu.word_vectors import WordVectors
from pliant.models.time import Instant
from pliant.models.training.parser.examples import Example, example_of
from pliant.models.training.parser.oracle import InexpressibleError, actions_of
from pliant.models.training.questions.sample import Sample

_LOOSE_SHARE = 0.35
_TOPIC_SHARE = 0.06
_TOPIC_CHANGE_SHARE = 0.15
_ABLATED_SHARE = 0.08
_MIN_SPELLING = 0.9  # from this match in spelling, a token is a word of a field's label
_MARKS = re.compile(r"[?\"“”]|(?<!\w)'|'(?!\w)|[.,](?!\d)")
_GENERIC_LABEL = re.compile(r"name|title|\bid\b|code|detail|descr|名")


@dataclass
class ExampleMaker:
    """Makes the examples of one graph."""

    graph: Graph
    now: Instant
    vectors: WordVectors
    vocabulary: Mapping[str, int]
    rng: random.Random
    answers: Sequence[Previous] = ()
    """Earlier answers, which `varied` may put before a question that does not refer to them."""
    skipped: Counter[str] = field(default_factory=Counter)

    def __post_init__(self) -> None:
        graph = self.graph
        self._lexicon = Lexicon(graph, graph.schema(), graph.taxonomy, self.vectors)

    @cached_property
    def _subjects(self) -> list[str]:
        return self.graph.subjects()

    def varied(self, sample: Sample) -> Sample:
        """Sometimes drop capitals and punctuation, and sometimes put something unrelated before."""
        if self.rng.random() < _LOOSE_SHARE:
            sample = sample._replace(question=_MARKS.sub("", sample.question).lower())
        if self.answers and not sample.previous and self.rng.random() < _TOPIC_CHANGE_SHARE:
            return sample._replace(previous=self.rng.choice(self.answers))
        if self._subjects and self.rng.random() < _TOPIC_SHARE:
            sample = sample._replace(topic=self.rng.choice(self._subjects))
        return sample

    def examples(self, samples: Iterable[Sample]) -> Iterator[Example]:
        for sample in samples:
            if (question := self._annotated(sample)) is None:
                continue
            if sample.small_talk:
                yield example_of(question, [sample.small_talk], self.vocabulary, None)
                continue
            if sample.query is None:
                refusal = Keyword.NO_ENTITY if sample.lacks == "entity" else Keyword.NO_RELATION
                lacking = _tokens_of(sample.lacking_words, question)
                yield example_of(question, [refusal], self.vocabulary, lacking or None)
                continue
            try:
                actions = actions_of(sample.query, question)
                if sample.is_correction:
                    actions = [Keyword.CORRECTION, *actions]
                yield example_of(question, actions, self.vocabulary)
            except InexpressibleError as error:
                self.skipped[str(error)] += 1
                continue
            if self.rng.random() < _ABLATED_SHARE:
                yield from self._ablated(question, self.rng.choice(actions) - KEYWORDS)
                yield from self._ablated(question, self.rng.choice(actions) - KEYWORDS)

    def _annotated(self, sample: Sample) -> Annotated | None:
        known = (self.graph, self._lexicon, self.vectors, self.now, UTC)
        return annotate(sample.question, sample.topic, *known, previous=sample.previous)

    def _ablated(self, question: Annotated, place: int) -> Iterator[Example]:
        """Hide a name or a field that the query needs, which makes a question to refuse."""
        node = question.nodes[place] if place >= 0 else None
        if isinstance(node, Mention) and node.match == "exact":
            others = [
                operand
                for operand in question.operands
                if operand.first >= 0 or question.carried or self.rng.random() < 0.5
                if operand.last < node.first
                or operand.first > node.last
                or not isinstance(operand, Mention)
            ]
            lacking = range(node.first, node.last + 1)
            hidden = replace(question, operands=others)
            yield example_of(hidden, [Keyword.NO_ENTITY], self.vocabulary, lacking)
        elif isinstance(node, Hop) and node.field.target is None:
            column = place - len(question.tokens)
            spelling = question.matches[:, :, SPELT]
            said = (spelling[:, column] >= _MIN_SPELLING).nonzero()[0].tolist()
            if not said or _GENERIC_LABEL.search(self._lexicon.taxonomy[node.field.relation].title):
                return
            in_full = question.matches[:, :, SPELT_IN_FULL]
            twins = in_full[said].max(axis=0) >= in_full[:, column].max()
            kept = [
                n
                for n, item in enumerate(question.items)
                if not (twins[n] and isinstance(item, Hop))
            ]
            items = [question.items[n] for n in kept]
            hidden = replace(question, items=items, matches=question.matches[:, kept])
            yield example_of(hidden, [Keyword.NO_RELATION], self.vocabulary, said)


def _tokens_of(words: str, question: Annotated) -> list[int]:
    start = question.text.lower().find(words.lower()) if words else -1
    tokens = enumerate(question.tokens if start >= 0 else ())
    return [n for n, token in tokens if start <= token.start < start + len(words)]
