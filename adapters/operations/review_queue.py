"""The review queue: unresolved questions, in groups that read alike."""

import hashlib
from collections.abc import Container
from dataclasses import dataclass
from typing import Any

import numpy as np

from pliant.models.dialogue.episodes import Episode
from pliant.models.errors import InputError
from pliant.models.graph.entity_linking import mask_entity
from pliant.models.graph.paths import is_path
from pliant.models.graph.taxonomy import Taxonomy
from pliant.models.online.clustering import group_alike
from pliant.models.online.user_quotas import user_key
from pliant.streams.client import annotation
from pliant.streams.client.subscription import Subscription
from pliant.streams.log.interface import Log

MAX_QUESTIONS = 5000
LIKENESS = 0.5

_GUESSES = 3


@dataclass(frozen=True)
class Group:
    episodes: dict[str, Episode]
    guesses: list[str]

    @property
    def id(self) -> str:
        """Changes with the members, so that a decision never reaches a question unseen."""
        return hashlib.blake2b("\n".join(sorted(self.episodes)).encode(), digest_size=4).hexdigest()

    @property
    def questions(self) -> list[str]:
        return list(dict.fromkeys(each.question or "" for each in self.episodes.values()))

    def row(self, questions: int | None = None) -> dict[str, Any]:
        counted = {"group": self.id, "dialogues": len(self.episodes)}
        return counted | {"guesses": self.guesses, "questions": self.questions[:questions]}

    def decide(self, log: Log, taxonomy: Taxonomy, name: str | None) -> str | None:
        """Label it all, or with None dismiss it. Returns the relation's id."""
        relation = None if name is None else taxonomy.find(name)
        annotation.relabel(
            log, ((each, episode, relation) for each, episode in self.episodes.items())
        )
        return relation


def find_groups(
    log: Log, subscription: Subscription, ignored: Container[str], likeness: float = LIKENESS
) -> list[Group]:
    graph, bundle = subscription.graph, subscription.bundle
    unresolved = annotation.unresolved(log, graph.taxonomy.relations).items()
    heard = [each for each in unresolved if user_key(each[1].user or "") not in ignored]
    heard = heard[-MAX_QUESTIONS:]
    masked = [
        mask_entity(
            each.question or "",
            each.mention,
            graph.entity(each.entity).names if each.entity else (),
        )
        for _, each in heard
    ]
    features, table = bundle.featurize(masked), bundle.table(graph.taxonomy)
    relations = list(table.index)
    askable = np.where([is_path(each) for each in relations], -np.inf, 0)
    groups = []
    for places in group_alike(features, likeness):
        ranked = (-askable - table.logits(features[places]).mean(axis=0)).argsort()
        guesses = [relations[n] for n in ranked[:_GUESSES]]
        groups.append(Group(dict(heard[place] for place in places), guesses))
    return groups


def find_group(groups: list[Group], name: str) -> Group:
    if found := [each for each in groups if each.id == name]:
        return found[0]
    raise InputError(f"there is no group {name!r:.40} now; its members may have changed")
