"""The review queue: unresolved questions, clustered so that staff can label a group at once."""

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
"""The least similarity between a group's most typical question and any other member."""

_GUESSES = 3


@dataclass(frozen=True)
class Group:
    """Similar unresolved questions, by dialogue id, and the relations that they likely mean."""

    episodes: dict[str, Episode]
    guesses: list[str]

    @property
    def id(self) -> str:
        """A hash of the members, so that a label never applies to a question that was not shown."""
        return hashlib.blake2b("\n".join(sorted(self.episodes)).encode(), digest_size=4).hexdigest()

    @property
    def questions(self) -> list[str]:
        return list(dict.fromkeys(episode.question or "" for episode in self.episodes.values()))

    def row(self, max_questions: int | None = None) -> dict[str, Any]:
        counted = {"group": self.id, "dialogues": len(self.episodes)}
        return counted | {"guesses": self.guesses, "questions": self.questions[:max_questions]}

    def label(self, log: Log, taxonomy: Taxonomy, id_or_label: str | None) -> str | None:
        """Label every member with a relation, and return its id. None dismisses the group."""
        relation = None if id_or_label is None else taxonomy.find(id_or_label)
        labels = ((dialogue, episode, relation) for dialogue, episode in self.episodes.items())
        annotation.relabel(log, labels)
        return relation


def find_groups(
    log: Log, subscription: Subscription, ignored: Container[str], likeness: float = LIKENESS
) -> list[Group]:
    """Cluster the latest unresolved questions, leaving out those of ignored users."""
    graph, bundle = subscription.graph, subscription.bundle
    unresolved = [
        (dialogue, episode)
        for dialogue, episode in annotation.unresolved(log, graph.taxonomy.relations).items()
        if user_key(episode.user or "") not in ignored
    ][-MAX_QUESTIONS:]
    masked = []
    for _, episode in unresolved:
        names = graph.entity(episode.entity).names if episode.entity else ()
        masked.append(mask_entity(episode.question or "", episode.mention, names))
    features, table = bundle.featurize(masked), bundle.table(graph.taxonomy)
    relations = list(table.index)
    path_penalty = np.where([is_path(key) for key in relations], np.inf, 0)  # multi-hop goes last
    groups = []
    for members in group_alike(features, likeness):
        ranked = (path_penalty - table.logits(features[members]).mean(axis=0)).argsort()
        guesses = [relations[index] for index in ranked[:_GUESSES]]
        groups.append(Group(dict(unresolved[index] for index in members), guesses))
    return groups


def find_group(groups: list[Group], group_id: str) -> Group:
    if found := [group for group in groups if group.id == group_id]:
        return found[0]
    raise InputError(f"there is no group {group_id!r:.40} now; its members may have changed")
