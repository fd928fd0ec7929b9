"""Three public graphs, in plain dictionaries, so that Pliant has no part in the right answers."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from benchmarks import datasets
from benchmarks.datasets import Dated, Day, iso

_LASTING = {"wasBornIn", "diedIn", "graduatedFrom", "hasWonPrize", "created"}
_YUAN = re.compile(r"(\d+)元")


class Facts:
    """A graph. `of[relation][subject]` holds its facts, and `settings` is the YAML to run with."""

    def __init__(self, facts: Iterable[Dated], names: dict[str, str], settings: str) -> None:
        self.names, self.settings = names, settings
        self.of: defaultdict[str, defaultdict[str, list[Dated]]] = defaultdict(
            lambda: defaultdict(list)
        )
        for fact in facts:
            self.of[fact.relation][fact.subject].append(fact)

    def objects(self, subject: str, path: Iterable[str], day: Day) -> set[str]:
        reached = {subject}
        for relation in path:
            facts = (fact for node in reached for fact in self.of[relation].get(node, ()))
            reached = {fact.object for fact in facts if fact.holds_on(day)}
        return reached

    def deltas(self) -> Iterator[dict[str, Any]]:
        yield from ({"op": "entity", "entity": e, "name": name} for e, name in self.names.items())
        for by_subject in self.of.values():
            for fact in (fact for facts in by_subject.values() for fact in facts):
                yield {
                    "op": "add",
                    "subject": fact.subject,
                    "relation": fact.relation,
                    "valid_from": iso(fact.start) or None,
                    "valid_to": iso(fact.end) or None,
                } | self._object(fact.object)

    def _object(self, text: str) -> dict[str, Any]:
        if price := _YUAN.fullmatch(text):
            return {"value": int(price[1]), "unit": "元"}
        return {"object" if text in self.names else "value": text}


def as_answer(text: str) -> str:
    return price[1] if (price := _YUAN.fullmatch(text)) else text


def magnitude(text: str) -> int | None:
    """Return a number that orders prices or dates, or None for any other text."""
    is_ordered = _YUAN.fullmatch(text) or re.fullmatch(r"\d{4}-\d\d-\d\d", text)
    return int(re.sub(r"\D", "", text)) if is_ordered else None


def yago11k(data: Path) -> Facts:
    """Load YAGO11k, with births, prizes and the like made permanent rather than dated to a year.

    Dates of birth are added from the entity list, so that there is something to compare.
    """
    dated = [
        f for f in datasets.yago11k(data / "yago11k") if f.is_in_calendar and not f.is_reversed
    ]
    facts = [f._replace(start=None, end=None) if f.relation in _LASTING else f for f in dated]
    names = {id_: id_.replace("_", " ") for fact in facts for id_ in (fact.subject, fact.object)}
    people = {fact.subject for fact in facts if fact.relation == "wasBornIn"}
    for name, _, born, _ in datasets.rows(data / "yago11k" / "entity2id.txt"):
        if name.strip("<>") in people and magnitude(born):
            facts.append(Dated(name.strip("<>"), "birthDate", born, None, None))
    return Facts(facts, names, "encoder: english")


def fb15k237(data: Path) -> Facts:
    def rows(name: str) -> list[list[str]]:
        return list(datasets.rows(data / "fb15k237" / f"{name}.txt.gz"))

    entities, relations = ({n: id_ for id_, n in rows(f)[1:]} for f in ("entity2id", "relation2id"))
    triples = (row[0].split() for row in rows("train2id")[1:])
    facts = (Dated(entities[s], relations[r], entities[o], None, None) for s, o, r in triples)
    return Facts(facts, dict(rows("entity2text")), "encoder: english")


def kdconv(data: Path) -> Facts:
    facts = [f for f in datasets.kdconv_travel(data / "kdconv") if f.relation != "Information"]
    places = [f.subject for f in facts] + [f.object for f in facts if f.relation == "周边景点"]
    return Facts(facts, {name: name for name in places}, "{encoder: multilingual, language: zh}")
