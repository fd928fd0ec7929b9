"""Ranking plain lookups with the relation classifiers, in one softmax over (entity, relation).

A plain lookup follows a path of relations forward from one entity, with no condition.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from pliant.models.graph.paths import Path, path_key, path_of
from pliant.models.graph.taxonomy import Taxonomy
from pliant.models.graph.traversal import Traverser
from pliant.models.graph.view import Candidate
from pliant.models.nlu.belief import Belief, Reading
from pliant.models.registry.bundle import ClassifierTable, ModelBundle
from pliant.models.relations.base_model import ABSENT_PENALTY
from pliant.models.text import mask
from pliant.models.time import Period

_LOGITS_PER_STRENGTH = 6.0
_NO_ENTITY_STRENGTH = 0.25  # a mention weaker than this is more likely a coincidence
_PATHS_CHECKED = 8  # learned paths that are tried on the graph, likeliest first
_PRIOR_WEIGHT = 0.5
_MAX_PRIOR = 3.0
_MAX_PRIORS = 4
_HALF_TRUST = 6  # the number of examples at which `trust` is 0.5

Odds = NDArray[np.float64]
"""The exponential of each classifier's logit."""


@dataclass(frozen=True)
class LookupRanker:
    """Scores "relation of entity" for the entities that a question may name."""

    bundle: ModelBundle
    taxonomy: Taxonomy
    traverser: Traverser
    now: Period

    def rank(self, text: str, candidates: Sequence[Candidate], paths: bool = True) -> Belief:
        """Return a belief over lookups. `paths` includes learned ones of several hops."""
        if not candidates:
            return Belief()
        table = self.bundle.table(self.taxonomy, [r for c in candidates for r in c.relations])
        masked = [mask(text, *candidate.mention) for candidate in candidates]
        all_odds = np.exp(table.logits(self.bundle.featurize(masked)).astype(np.float64))
        strongest = max(candidate.strength for candidate in candidates)
        readings, unknown_relation = [], 0.0
        for candidate, odds in zip(candidates, all_odds, strict=True):
            link = math.exp(_LOGITS_PER_STRENGTH * (candidate.strength - strongest))
            keys = [*candidate.relations, *(self._paths(candidate, odds, table) if paths else ())]
            weights = {path_of(key): float(odds[table.index[key]]) for key in keys}
            unknown = self._unknown(odds, sum(weights.values()))
            unknown_relation = max(unknown_relation, link * unknown)
            readings += [
                Reading(candidate, path, link * weight, self.examples(path))
                for path, weight in weights.items()
            ]
        readings.sort(key=lambda reading: (-reading.probability, reading.entity, reading.path))
        linked = unknown_relation + sum(reading.probability for reading in readings)
        unknown_entity = linked * math.exp(_LOGITS_PER_STRENGTH * (_NO_ENTITY_STRENGTH - strongest))
        doubt = readings[0].candidate.doubt if readings else 0.0
        unknown_entity += linked * doubt / (1 - doubt)
        return Belief(tuple(readings), unknown_entity, unknown_relation).normalised()

    @property
    def is_taught(self) -> bool:
        """Whether some relation has labelled dialogues or declared examples."""
        has_labels = any(classifier.examples for classifier in self.bundle.classifiers.values())
        return has_labels or any(relation.examples for relation in self.taxonomy.relations.values())

    def trust(self, belief: Belief) -> float:
        """Return how far to rely on a belief from `rank` rather than on the parser, from 0 to 1.

        Trust grows with the examples of all the entity's relations. It is high at once if the
        classifiers are sure of a relation that has examples, so that one taught wording counts.
        """
        if not belief.readings:
            return 0.0
        best = belief.readings[0]
        examples = sum(self.examples((relation,)) for relation in best.candidate.relations)
        is_taught = best.examples or self.taxonomy[best.key].examples
        return max(examples / (examples + _HALF_TRUST), best.probability**2 if is_taught else 0)

    def priors(self, masked: str) -> dict[str, float]:
        """Return logits for the parser, for the few relations whose classifiers accept a question.

        This is how a taught wording, and a new relation's parent, reach every kind of query.
        """
        table = self.bundle.table(self.taxonomy)
        margins = table.logits(self.bundle.featurize([masked]))[0] - self.bundle.base.unknown[0]
        relations = list(table.index)
        return {
            relations[index]: min(_MAX_PRIOR, _PRIOR_WEIGHT * float(margins[index]))
            for index in np.argsort(-margins)[:_MAX_PRIORS].tolist()
            if margins[index] > 0
        }

    def examples(self, path: Path) -> int:
        """Return a path's support size: that of its own classifier or of its weakest hop's."""
        classifiers = self.bundle.classifiers
        keys = (path_key(path), *path)
        own, *hops = (classifiers[key].examples if key in classifiers else 0 for key in keys)
        return max(own, min(hops))

    def _paths(self, candidate: Candidate, odds: Odds, table: ClassifierTable) -> list[str]:
        """Return the likeliest paths that have a classifier and lead somewhere from the entity."""
        learned = [key for key in table.paths if path_of(key)[0] in candidate.relations]
        learned.sort(key=lambda key: -odds[table.index[key]])
        return [
            key
            for key in learned[:_PATHS_CHECKED]
            if self.traverser.walk(candidate.entity.id, path_of(key), self.now)[-1]
        ]

    def _unknown(self, odds: Odds, present: float) -> float:
        """Return the odds that the question asks for something that the entity lacks.

        Such relations still compete, at a discount. That keeps the bot from answering with the
        nearest thing that it does have.
        """
        absent = max(0.0, float(odds.sum()) - present)
        return math.exp(ABSENT_PENALTY) * absent + math.exp(self.bundle.base.unknown[0])
