"""Generates questions of each type from wordings.yaml, with their right answers."""

import random
import zlib
from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from itertools import islice, pairwise
from typing import Any, NamedTuple

from benchmarks.kinds.graphs import Facts, as_answer, magnitude
from pliant.adapters.demo.simulated_user import Need

_EXAMPLES_PER_WORDING = 4
_ATTEMPTS = 200_000
_TODAY = datetime.now(UTC).timetuple()[:3]


class Item(NamedTuple):
    question: str
    subjects: tuple[str, ...]
    path: list[str]
    answers: set[str]


class QuestionGenerator:
    """Uses a third of the entities for training, a third for validation, and a third to test."""

    def __init__(self, facts: Facts, wordings: dict[str, Any], is_test: bool, seed: int) -> None:
        self._facts, self._wordings, self._split = facts, wordings, int(is_test)
        self._relations: dict[str, dict[str, list[str]]] = wordings["relations"]
        self._rng = random.Random(seed)
        self._subjects = {name: self._third(name, 1 + self._split) for name in self._relations}

    def training_questions(self) -> Iterator[Need]:
        """Yield the one-hop questions that the bot learns from."""
        for relation, wordings in self._relations.items():
            for wording in wordings["taught"]:
                for subject in self._rng.choices(self._third(relation, 0), k=_EXAMPLES_PER_WORDING):
                    name, facts = self._facts.names[subject], self._facts.of[relation][subject]
                    answers = frozenset(fact.object for fact in facts)
                    yield Need(wording.format(x=name), subject, name, relation, answers)

    def items(self, count: int) -> dict[str, list[Item]]:
        """Return up to `count` questions of each type that this graph has wordings for."""
        makers: dict[str, tuple[str, Callable[[str, str], Item | None]]] = {
            "one_hop": ("asked", self._one_hop),
            "two_hops": ("phrase", lambda *first: self._hops(2, *first)),
            "three_hops": ("phrase", lambda *first: self._hops(3, *first)),
            "comparison": ("less", self._comparison),
            "at_a_time": ("was", self._at_a_time),
            "negation": ("asked", self._negation),
        }
        return {
            type_: list(islice(self._draw(relations, make), count))
            for type_, (needed, make) in makers.items()
            if (relations := self._relations_with(needed))
        }

    def _relations_with(self, kind: str) -> list[str]:
        return [relation for relation, wordings in self._relations.items() if kind in wordings]

    def _draw(self, among: list[str], make: Callable[[str, str], Item | None]) -> Iterator[Item]:
        seen = set()
        for relation in self._rng.choices(among, k=_ATTEMPTS):
            item = make(relation, self._rng.choice(self._subjects[relation]))
            if item and item.answers and item.question not in seen:
                seen.add(item.question)
                yield item._replace(answers=set(map(as_answer, item.answers)))

    def _one_hop(self, relation: str, subject: str) -> Item:
        question = self._say(relation, "asked", self._facts.names[subject])
        return Item(question, (subject,), [relation], self._answers(subject, relation))

    def _hops(self, count: int, relation: str, subject: str) -> Item | None:
        nestable = self._relations_with("phrase")
        last = self._rng.choice(list(self._relations))
        path, text = [relation, *self._rng.choices(nestable, k=count - 2), last], "{x}"
        if any(a == b for a, b in pairwise(path)):
            return None  # nobody asks for the spouse of the spouse
        for hop in path[:-1]:
            text = self._say(hop, "phrase", text)
        question = self._say(last, "asked", text).format(x=self._facts.names[subject])
        return Item(question, (subject,), path, self._answers(subject, *path))

    def _comparison(self, relation: str, subject: str) -> Item | None:
        pair = (subject, self._rng.choice(self._subjects[relation]))
        one, other = ([magnitude(text) for text in self._answers(e, relation)] for e in pair)
        if len(one) != 1 or len(other) != 1 or not one[0] or not other[0] or one == other:
            return None
        which = self._rng.choice(["less", "more"])
        question = self._say(relation, which, *(self._facts.names[entity] for entity in pair))
        return Item(question, pair, [relation], {pair[(one[0] < other[0]) == (which == "more")]})

    def _at_a_time(self, relation: str, subject: str) -> Item | None:
        facts = self._facts.of[relation][subject]
        began = self._rng.choice(facts).start
        year = (began[0] if began else 0) + self._rng.randrange(4)
        if not 1800 <= year <= 2020:
            return None
        first, after = (year, 1, 1), (year + 1, 1, 1)
        held = {f.object for f in facts if (f.start or first) < after and (f.end or after) > first}
        plain = self._say(relation, "was", self._facts.names[subject])
        return Item(self._wrap("at_a_time", plain, year=year), (subject,), [relation], held)

    def _negation(self, relation: str, subject: str) -> Item | None:
        plain = self._one_hop(relation, subject)
        if not (named := sorted(plain.answers & self._facts.names.keys())):
            return None
        excluded = self._rng.choice(named)
        question = self._wrap("negation", plain.question, y=self._facts.names[excluded])
        return plain._replace(question=question, answers=plain.answers - {excluded})

    def _say(self, relation: str, kind: str, x: str, y: str = "") -> str:
        return self._relations[relation][kind][self._split].format(x=x, y=y)

    def _wrap(self, type_: str, question: str, **slots: object) -> str:
        wording: str = self._rng.choice(self._wordings[type_][self._split])
        return wording.format(question=question, **slots)

    def _answers(self, subject: str, *path: str) -> set[str]:
        return self._facts.objects(subject, path, _TODAY)

    def _third(self, relation: str, number: int) -> list[str]:
        subjects = (entity for entity in self._facts.of[relation] if entity in self._facts.names)
        return [entity for entity in subjects if zlib.crc32(entity.encode()) % 3 == number]
