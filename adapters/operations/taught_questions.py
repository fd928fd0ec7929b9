"""Turning a question that staff wrote, and what they say it means, into a labelled episode."""

from dataclasses import replace
from functools import cached_property

from pliant.adapters.bot import context_of
from pliant.adapters.model_provider import subscribe
from pliant.adapters.settings import Settings
from pliant.models.dialogue.context import DialogueContext
from pliant.models.dialogue.episodes import Episode
from pliant.models.dialogue.parser_labels import Rows
from pliant.models.dialogue.readings import (
    MAX_READINGS,
    MAX_SEARCHED,
    AnsweredReading,
    Question,
    find_reading,
    likeliest_readings,
)
from pliant.models.dialogue.staff_labels import (
    StaffLabel,
    by_answer,
    corrected,
    readings_giving,
    with_relation,
)
from pliant.models.dialogue.turns import checked_text
from pliant.models.errors import InputError
from pliant.models.graph.entity_linking import locate, shortlist
from pliant.models.graph.store import Graph
from pliant.models.graph.view import Constraints
from pliant.models.query.validation import parse_query
from pliant.models.text import name_key
from pliant.models.time import Period
from pliant.streams.client.annotation import taught_episode
from pliant.streams.client.dry_run import DryRun
from pliant.streams.log.interface import Log
from pliant.streams.runtime.clock import now

Taught = tuple[str, Episode]
"""A dialogue id, and the episode to publish under it."""

_MIN_LINK_STRENGTH = 0.9


class TaughtQuestions:
    """Labels questions on the graph with all its deltas, even those that no worker has read.

    A caller that already holds the graph passes it, and then no delta is read.

    In each method, `entity` is what the question is about, if its words do not say so.
    """

    def __init__(self, log: Log, settings: Settings, graph: Graph | None = None) -> None:
        self._log = log
        self._settings = settings
        self._graph = graph or DryRun(log, settings.zone).graph

    def readings(
        self, text: str, entity: str | None, limit: int = MAX_READINGS
    ) -> list[AnsweredReading]:
        return likeliest_readings(self._context, self._question(text, entity), now(), limit)

    def by_relation(self, text: str, name: str, entity: str | None) -> Taught:
        """Label a question as a lookup. The entity is linked if it is not given."""
        text, graph = _checked(text), self._graph
        relation = graph.taxonomy.find(name)
        span = locate(text, graph.entity(entity).names) if entity else (0, 0)
        if not entity:
            for candidate in shortlist(graph.candidates(text, Constraints(Period.at(now())))):
                if candidate.strength >= _MIN_LINK_STRENGTH and relation in candidate.relations:
                    entity, span = candidate.entity.id, candidate.mention
                    break
        dialogue, episode = taught_episode(text, text[slice(*span)] or None, entity)
        return dialogue, with_relation(episode, relation)

    def by_reading(self, text: str, entity: str | None, reading: str) -> Taught:
        found = find_reading(self.readings(text, entity, MAX_SEARCHED), reading)
        return self._labelled(text, entity, StaffLabel(found.query))

    def by_query(self, text: str, entity: str | None, data: object) -> Taught:
        return self._labelled(text, entity, StaffLabel(parse_query(data, self._graph)))

    def by_answer(self, text: str, entity: str | None, rows: Rows) -> tuple[Taught, bool]:
        """Label a question with its answer. Also return whether a likely reading gives that."""
        readings = self.readings(text, entity, MAX_SEARCHED)
        fitting = readings_giving(rows, readings, lambda id_: self._graph.entity(id_).title)
        return self._labelled(text, entity, by_answer(rows, fitting)), bool(fitting)

    def _labelled(self, text: str, entity: str | None, correction: StaffLabel) -> Taught:
        question = self._question(text, entity)
        dialogue, episode = taught_episode(question.text, None, question.topic)
        return dialogue, corrected(episode, question, correction, self._graph)

    def _question(self, text: str, entity: str | None) -> Question:
        if not self._graph.has_facts:
            raise InputError("the graph has no facts, so a question can only be given a relation")
        if entity is None or self._graph.relations_of(entity, Period()):
            return Question(_checked(text), entity)
        named = shortlist(self._graph.candidates(entity, Constraints(Period())))
        if not named or named[0].strength < _MIN_LINK_STRENGTH:
            raise InputError(f"the graph has no facts about {entity!r:.100}")
        return Question(_checked(text), named[0].entity.id)

    @cached_property
    def _context(self) -> DialogueContext:
        live = context_of(subscribe(self._log, self._settings.encoder), self._settings)
        return replace(live, graph=self._graph, taxonomy=self._graph.taxonomy)


def _checked(text: str) -> str:
    if not name_key(text := checked_text(text)):
        raise InputError("the question has no words")
    return text
