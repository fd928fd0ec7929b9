"""The review queue: unresolved questions in groups, those whose label would help most first.

The order is by information density, from active learning: how unsure the bot is of a group's most
typical question, times the number of similar questions that failed.
"""

import hashlib
from collections.abc import Container, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from pliant.adapters.bot import context_of
from pliant.adapters.settings import Settings
from pliant.models.dialogue.episodes import Episode
from pliant.models.dialogue.readings import (
    MAX_READINGS,
    MAX_SEARCHED,
    AnsweredReading,
    Question,
    describe_context,
    find_reading,
    likeliest_readings,
    question_in,
)
from pliant.models.dialogue.staff_labels import (
    StaffLabel,
    by_answer,
    corrected,
    read_answer,
    readings_giving,
    shape_of,
)
from pliant.models.dialogue.wordings import wording_of
from pliant.models.errors import InputError
from pliant.models.graph.entity_linking import mask_entity
from pliant.models.graph.paths import is_path
from pliant.models.nlu.labels import ParserLabel
from pliant.models.online.clustering import group_alike
from pliant.models.online.user_quotas import user_key
from pliant.models.query.query import Query
from pliant.models.query.validation import dump_query
from pliant.streams.client import annotation
from pliant.streams.client.inspection import read_turns
from pliant.streams.client.subscription import Subscription
from pliant.streams.log.interface import Log
from pliant.streams.runtime.clock import now

MAX_QUESTIONS = 5000
LIKENESS = 0.5
"""The least similarity between a group's most typical question and any other member."""

_GUESSES = 3
_GROUPS_READ = 100  # each costs a parse, so smaller groups wait until these are labelled
_MEMBERS_READ = 200
_UNREADABLE = 0.5  # the uncertainty of a question with no reading, which the graph may not answer


@dataclass(frozen=True)
class Group:
    """Similar unresolved questions, by dialogue id. The first, its leader, is the most typical."""

    episodes: dict[str, Episode]
    guesses: list[str]
    """The relations that the questions likely ask for."""
    after: str | None = None
    """What the conversation was about when the leader was asked."""
    readings: Sequence[AnsweredReading] = field(default_factory=list)
    """Those of the leader."""
    priority: float | None = None

    @property
    def id(self) -> str:
        """A hash of the members, so that a label never applies to a question that was not shown."""
        return hashlib.blake2b("\n".join(sorted(self.episodes)).encode(), digest_size=4).hexdigest()

    @property
    def leader(self) -> str:
        return next(iter(self.episodes))

    @property
    def questions(self) -> list[str]:
        return list(dict.fromkeys(episode.question or "" for episode in self.episodes.values()))

    def row(self, max_questions: int | None = None) -> dict[str, Any]:
        return {
            "group": self.id,
            "dialogues": len(self.episodes),
            "guesses": self.guesses,
            "questions": self.questions[:max_questions],
            "priority": self.priority,
            "after": self.after,
            "readings": [reading.row() for reading in self.readings],
        }


class Decision(NamedTuple):
    """What a label for a group did."""

    dialogues: int
    left: int
    """The members that the label does not cover, and that stay in the queue."""
    relation: str | None
    meaning: str | None
    """The label in words, or None for a dismissal."""
    revisions: annotation.Revisions
    is_matched: bool = True
    """False if staff gave an answer that none of the likeliest readings has."""

    @property
    def is_dismissal(self) -> bool:
        return self.meaning is None

    @property
    def text(self) -> str:
        if self.is_dismissal:
            return f"Dismissed {self.dialogues:,}."
        left = f" Still in the queue: {self.left:,}." if self.left else ""
        return f"Labelled {self.dialogues:,} as {self.meaning}.{left}"

    def row(self) -> dict[str, Any]:
        left = {"left": self.left} if self.left else {}
        return {"dialogues": self.dialogues, "relation": self.relation} | left


class ReviewQueue:
    """The latest unresolved questions, without those of ignored users."""

    def __init__(
        self,
        log: Log,
        subscription: Subscription,
        settings: Settings,
        ignored: Container[str],
        likeness: float = LIKENESS,
    ) -> None:
        self._log = log
        self._graph = subscription.graph
        self._context = context_of(subscription, settings)
        self._likeness = likeness
        taxonomy = self._graph.taxonomy
        known = {*taxonomy.relations, *taxonomy.succession.successors}
        self._unresolved = {
            key: episode
            for key, episode in annotation.unresolved(log, known, ignored).items()
            if user_key(episode.user or "") not in ignored
        }

    @property
    def is_empty(self) -> bool:
        return not self._groups

    def ranked(self) -> list[Group]:
        """Return the groups, the most useful first. The largest have their leader's readings."""
        largest = self._groups[:_GROUPS_READ]
        asked = self._questions({group.leader: group.episodes[group.leader] for group in largest})
        read = [self._with_readings(group, asked[group.leader]) for group in largest]
        return sorted(read, key=lambda group: -(group.priority or 0)) + self._groups[_GROUPS_READ:]

    def by_question(self) -> dict[Question, dict[str, Episode]]:
        """Return the episodes of each different question, those of the largest groups first."""
        episodes = {key: e for group in self._groups for key, e in group.episodes.items()}
        found: dict[Question, dict[str, Episode]] = {}
        for dialogue, question in self._questions(episodes).items():
            found.setdefault(question, {})[dialogue] = episodes[dialogue]
        return found

    def find(self, group_id: str) -> Group:
        if found := [group for group in self._groups if group.id == group_id]:
            return found[0]
        raise InputError(f"there is no group {group_id!r:.40} now; its members may have changed")

    def is_open(self, group: Group) -> bool:
        """Return whether every member of a group that was listed earlier is still unresolved."""
        return all(self._unresolved.get(key) == episode for key, episode in group.episodes.items())

    def with_readings(self, group: Group) -> Group:
        """Return a group with its leader's readings, which `ranked` gives only to the largest."""
        if group.priority is not None:
            return group
        asked = self._questions({group.leader: group.episodes[group.leader]})
        return self._with_readings(group, asked[group.leader])

    def decide(
        self,
        group: Group,
        relation: str | None = None,
        reading: str | None = None,
        answer: str | None = None,
    ) -> Decision:
        """Label a group by one of the three, or with none dismiss it.

        Args:
            group: The group.
            relation: The id or label of the relation that every member asks for.
            reading: The id of the reading that the leader means.
            answer: The leader's right answer, as a person types it.
        """
        if reading is None and answer is None:
            found = None if relation is None else self._graph.taxonomy.find(relation)
            members = ((*member, found) for member in group.episodes.items())
            revisions = annotation.relabel(self._log, members)
            meaning = found and self._graph.taxonomy[found].title
            return Decision(len(group.episodes), 0, found, meaning, revisions)
        asked = self._questions(group.episodes)
        readings = self._readings(asked[group.leader])
        if reading is not None:
            fitting = [find_reading(readings, reading)]
            correction = StaffLabel(fitting[0].query)
        else:
            rows = read_answer(answer or "")
            fitting = readings_giving(rows, readings, lambda id_: self._graph.entity(id_).title)
            correction = by_answer(rows, fitting)
        labelled = self._labelled(group, asked, correction)
        revisions = annotation.publish_labels(self._log, labelled.items())
        meaning = fitting[0].label if correction.query else "having that answer"
        left = len(group.episodes) - len(labelled)
        relation = labelled[group.leader].label
        return Decision(len(labelled), left, relation, meaning, revisions, bool(fitting))

    def _labelled(
        self, group: Group, asked: dict[str, Question], correction: StaffLabel
    ) -> dict[str, Episode]:
        """Label the leader, and each member that differs from it only in names and numbers.

        Similar is not enough: "films before 1995" and "films after 1995" share a group.
        """
        leader = group.episodes[group.leader]
        wording = wording_of(leader.question or "", leader.mention)
        corrections: dict[Question, StaffLabel | None] = {asked[group.leader]: correction}
        labelled = {}
        for dialogue, episode in group.episodes.items():
            question = asked[dialogue]
            if question not in corrections and len(corrections) < _MEMBERS_READ:
                is_alike = wording_of(question.text, episode.mention) == wording
                if is_alike and correction.query:
                    corrections[question] = self._counterpart(question, correction.query)
            if own := corrections.get(question):
                labelled[dialogue] = corrected(episode, question, own, self._graph)
        return labelled

    def _counterpart(self, question: Question, query: Query) -> StaffLabel | None:
        """Return the one reading that differs from a query only in its entities and values."""
        alike = [r.query for r in self._readings(question) if shape_of(r.query) == shape_of(query)]
        return StaffLabel(alike[0]) if len(alike) == 1 else None

    def _readings(self, question: Question) -> list[AnsweredReading]:
        return likeliest_readings(self._context, question, now(), MAX_SEARCHED)

    def _with_readings(self, group: Group, question: Question) -> Group:
        """Add the leader's readings and the priority.

        Uncertainty is least confidence, among the readings that the user did not turn down. So it
        is high if the bot is sure of a wrong answer, and low if it has since learned the wording.
        """
        readings = likeliest_readings(self._context, question, now(), MAX_READINGS)
        episode = group.episodes[group.leader]
        refused = (episode.parse or ParserLabel()).refused
        plausible = [r.probability for r in readings if dump_query(r.query) not in refused]
        uncertainty = 1 - max(plausible, default=0.0) if readings else _UNREADABLE
        priority = round(uncertainty * len(group.episodes), 3)
        after = describe_context(self._context, question)
        return replace(group, after=after, readings=readings, priority=priority)

    def _questions(self, episodes: dict[str, Episode]) -> dict[str, Question]:
        """Return each question with its context, which an unlabelled episode does not hold."""
        turns, asked = read_turns(self._log, episodes), {}
        for dialogue, episode in episodes.items():
            known = question_in(turns.get(dialogue, ())) or episode.parse or ParserLabel()
            asked[dialogue] = Question(episode.question or "", known.topic, known.previous)
        return asked

    @cached_property
    def _groups(self) -> list[Group]:
        """The groups, the largest first."""
        graph, bundle = self._graph, self._context.bundle
        unresolved = list(self._unresolved.items())[-MAX_QUESTIONS:]
        masked = []
        for _, episode in unresolved:
            names = graph.entity(episode.entity).names if episode.entity else ()
            masked.append(mask_entity(episode.question or "", episode.mention, names))
        features, table = bundle.featurize(masked), bundle.table(graph.taxonomy)
        relations = list(table.index)
        path_penalty = np.where([is_path(key) for key in relations], np.inf, 0)  # they go last
        groups = []
        for members in group_alike(features, self._likeness):
            ranked = (path_penalty - table.logits(features[members]).mean(axis=0)).argsort()
            guesses = [relations[index] for index in ranked[:_GUESSES]]
            groups.append(Group(dict(unresolved[index] for index in members), guesses))
        return groups
