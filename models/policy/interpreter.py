"""From the frames of a question to a belief: one softmax over every entity and path."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from pliant.models.graph.paths import Path, path_key, path_of
from pliant.models.graph.taxonomy import Taxonomy
from pliant.models.graph.walking import Walker
from pliant.models.instants import Period
from pliant.models.policy.base import ABSENT
from pliant.models.policy.belief import Belief, Reading
from pliant.models.policy.policy import Policy, RowTable
from pliant.models.questions.cues import read_cues
from pliant.models.questions.framing import Frame
from pliant.models.questions.hops import find_splits, may_repeat
from pliant.models.questions.queries import Query

_SHARPNESS = 6.0  # logits for each unit of a mention's strength
_NOBODY_STRENGTH = 0.25  # a mention weaker than this is more likely a coincidence
_CHECKED = 8  # relations and learned paths that are tried on the graph, likeliest first
_BEAM = 3
_HOP_COST = 1.0
_DEAD_END = math.exp(-1.0)
_PARTIAL = math.exp(ABSENT)

Odds = NDArray[np.float64]


@dataclass(frozen=True)
class Interpreter:
    policy: Policy
    taxonomy: Taxonomy
    walker: Walker
    now: Period

    def believe(self, frames: Sequence[Frame]) -> Belief:
        if not frames:
            return Belief()
        table = self._table([each for frame in frames for each in frame.candidate.relations])
        strongest = max(frame.candidate.strength for frame in frames)
        readings, unknown_relation = [], 0.0
        for frame, odds in zip(frames, self._odds([f.text for f in frames], table), strict=True):
            link = math.exp(_SHARPNESS * (frame.candidate.strength - strongest))
            paths, unknown = self._weigh(frame, odds, table)
            unknown_relation = max(unknown_relation, link * unknown)
            readings += [
                Reading(
                    frame.candidate,
                    path,
                    self._query(frame, path),
                    link * weight,
                    self._examples(path),
                )
                for path, weight in paths.items()
            ]
        readings.sort(key=lambda reading: (-reading.probability, reading.entity, reading.path))
        linked = unknown_relation + sum(reading.probability for reading in readings)
        unknown_entity = linked * math.exp(_SHARPNESS * (_NOBODY_STRENGTH - strongest))
        doubt = readings[0].candidate.doubt if readings else 0.0
        unknown_entity += linked * doubt / (1 - doubt)
        return Belief(tuple(readings), unknown_entity, unknown_relation).normalised()

    def _weigh(self, frame: Frame, odds: Odds, table: RowTable) -> tuple[dict[Path, float], float]:
        """The odds of each path that the graph can follow, and of all the rest.

        What it cannot follow still competes, at a discount. That is what keeps the bot from
        answering with the nearest thing that it does have.
        """
        own = frame.candidate.relations
        learned = [key for key in table.paths if path_of(key)[0] in own and not frame.is_vouched]
        learned.sort(key=lambda key: -odds[table.index[key]])
        keys = [*own, *(key for key in learned[:_CHECKED] if self._suits(frame, path_of(key)))]
        if frame.query.condition:
            keys.sort(key=lambda key: -odds[table.index[key]])
            keys = [key for key in keys[:_CHECKED] if self._suits(frame, path_of(key))]
        paths = defaultdict(float, {path_of(key): float(odds[table.index[key]]) for key in keys})
        unknown = self._unknown(odds, sum(paths.values()))
        best = max(paths, key=paths.__getitem__, default=None)
        may_split = not (frame.candidate.members or frame.is_vouched)
        for split in find_splits(frame.question or frame.text) if may_split else ():
            followed, lost = self._follow(frame, split)
            for path, weight in followed.items():
                paths[path] = max(paths[path], weight)
            unknown += lost if followed or not best else self._dead_end(split, best[-1], table)
        if frame.is_partial:
            unknown += sum(paths.values())
            return {path: _PARTIAL * weight for path, weight in paths.items()}, unknown
        return paths, unknown

    def _follow(self, frame: Frame, split: Sequence[str]) -> tuple[dict[Path, float], float]:
        """A beam search with one part of the question for each hop.

        A further hop makes a path likelier if its part fits it better than it fits "unknown".
        Also returns the odds that the last part asks for what the path's end does not have.
        """
        subject, during = frame.candidate.entity.id, frame.query.during
        toll = math.exp(self.policy.base.unknown[0] + _HOP_COST)
        beam: dict[Path, float] = {(): toll}
        lost = 0.0
        for earlier, part in pairwise(("", *split)):
            longer: dict[Path, float] = {}
            lost = 0.0
            for path, weight in beam.items():
                onward = (
                    self.walker.onward(subject, path, during) if path else frame.candidate.relations
                )
                if onward:
                    table = self._table(onward)
                    (odds,) = self._odds([part], table)
                    fits = {(*path, hop): float(odds[table.index[hop]]) for hop in onward}
                    lost += weight * self._unknown(odds, sum(fits.values())) / toll
                    if path and not may_repeat(earlier, part):
                        fits.pop((*path, path[-1]), None)
                    longer |= {each: weight * fit / toll for each, fit in fits.items()}
            beam = dict(Counter(longer).most_common(_BEAM))
        return {path: weight for path, weight in beam.items() if self._suits(frame, path)}, lost

    def _dead_end(self, split: Sequence[str], best: str, table: RowTable) -> float:
        """Where X has no sequel, "who directed the sequel of X" must not give X's director."""
        parts = self._odds(split, table)
        first, last = parts[0].argmax(), parts[-1].argmax()
        is_mistaken = first != last and table.index[best] in (first, last)
        return _DEAD_END * float(parts.max(axis=1).min()) if is_mistaken else 0.0

    def _suits(self, frame: Frame, path: Path) -> bool:
        return self._query(frame, path).run(path, self.walker) is not None

    def _query(self, frame: Frame, path: Path) -> Query:
        """In "its first name" the cue belongs to the relation, and asks nothing more."""
        query = frame.query
        is_single = query.condition and not frame.candidate.members
        if is_single and _holds_cue(self.taxonomy[path[-1]].title):
            return Query(query.subjects[:1], self.now)
        return query

    def _examples(self, path: Path) -> int:
        rows = self.policy.rows
        seen = [rows[key].examples if key in rows else 0 for key in (path_key(path), *path)]
        return max(seen[0], min(seen[1:]))

    def _unknown(self, odds: Odds, present: float) -> float:
        absent = max(0.0, float(odds.sum()) - present)
        return math.exp(ABSENT) * absent + math.exp(self.policy.base.unknown[0])

    def _table(self, relations: Sequence[str]) -> RowTable:
        return self.policy.table(self.taxonomy, relations)

    def _odds(self, texts: Sequence[str], table: RowTable) -> Odds:
        return np.exp(table.logits(self.policy.featurize(texts)).astype(np.float64))


@lru_cache(maxsize=4096)
def _holds_cue(label: str) -> bool:
    return not read_cues(label).is_plain
