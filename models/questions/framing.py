"""Deciding what a question may be about: one entity, several that it lists, or all of a type."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import tzinfo
from itertools import pairwise

from msgspec.structs import replace as replace_struct

from pliant.models.graph.elements import Entity
from pliant.models.graph.view import Candidate
from pliant.models.graph.walking import Walker
from pliant.models.instants import Instant, Period
from pliant.models.questions import conditions
from pliant.models.questions.cues import Cues, read_cues
from pliant.models.questions.names import Name, distinct_names, listed, shortlist, without_asides
from pliant.models.questions.queries import Query
from pliant.models.questions.scales import EARLIER
from pliant.models.text import mask

_BY_ORDER = {"first": EARLIER, "before": EARLIER}
_BY_ORDER |= {"last": EARLIER.reversed(), "after": EARLIER.reversed()}


@dataclass(frozen=True)
class Frame:
    candidate: Candidate
    text: str
    """What the rows score."""
    query: Query
    is_partial: bool = False
    """It leaves out something that the question says, so it can hardly be what was meant."""
    is_vouched: bool = False
    """A caller with facts of its own named the relations, so no others are looked for."""
    question: str | None = None
    """Where to look for hops, if `text` joins a question with what was added to it."""


@dataclass(frozen=True)
class Framer:
    walker: Walker
    now: Instant
    zone: tzinfo

    def frame(self, question: str, candidates: Sequence[Candidate]) -> list[Frame]:
        entities = [each for each in candidates if not each.members]
        names = distinct_names(question, entities)
        types = [each for each in candidates if each.members]
        several = self._listed(question, names) or self._of_type(question, names, types)
        subjects = without_asides(question, [each for each in entities if each.relations], names)
        return several or [
            self.single(each, mask(question, *each.mention), names)
            for each in shortlist(subjects or [each for each in entities if each.relations])
        ]

    def single(self, candidate: Candidate, masked: str, names: Sequence[Name] = ()) -> Frame:
        cues = read_cues(masked, self.now, self.zone)
        query = Query((candidate.entity,), self._during(cues))
        if cues.denial:
            others = [name for name in names if name.is_proper and not name.overlaps(candidate)]
            subjects = (candidate.entity, *(name.bearers[0].entity for name in others[:1]))
            query = Query(subjects, query.during, "negation", conditions.Besides(masked))
            # Without the other names, so that "that Y did not" does not sway the rows.
            for name in others:
                masked = masked.replace(name.said, " ")
            cues = read_cues(masked, self.now, self.zone)
        elif cues.order:
            order = conditions.InOrder(cues.order, masked, Period.at(self.now), self.zone)
            query = Query(query.subjects, cues.period or Period(), "at_a_time", order)
        elif cues.period:
            query = replace(query, type="at_a_time")
        if cues.period and re.search(r"(?:它|\bit )\d", masked):  # a year, not a longer name
            candidate = replace_struct(candidate, doubt=0.0)
        return Frame(candidate, cues.core, query, cues.has_rival and cues.type == "comparison")

    def _listed(self, question: str, names: Sequence[Name]) -> list[Frame]:
        run = listed(question, names)
        if not run:
            return []
        others = [name for name in names if name.is_proper and name not in run]
        is_adjacent = all(len(question[a.end : b.start]) <= 8 for a, b in pairwise(run))
        span = (run[0].start, run[-1 if is_adjacent else 0].end)
        masked = _masked(question, span, [*run, *others])
        for type_ in {name.bearers[0].entity.type for name in run} - {None}:
            masked = re.sub(rf"\b{re.escape(type_ or '')}s?\b", " ", masked, flags=re.I)
        cues = read_cues(masked, self.now, self.zone, several=True)
        # Of namesakes, take the one that has most in common with the other entities.
        known = [{r for each in name.bearers for r in each.relations} for name in run]
        chosen = [
            max(name.bearers, key=lambda c: sum(len(r.intersection(c.relations)) for r in known))
            for name in run
        ]
        group = Candidate(
            Entity(chosen[0].entity.id, " / ".join(each.entity.title for each in chosen)),
            tuple(sorted({relation for each in chosen for relation in each.relations})),
            span,
            members=tuple(each.entity for each in chosen),
        )
        frames = self._several(question, group, cues, bool(others), needs_all=True)
        if cues.denial == "not":
            bearers = tuple(tuple(each.entity for each in name.bearers) for name in run)
            for name in others:
                text = read_cues(_masked(question, (name.start, name.end), run, span)).core
                for each in name.bearers:
                    among = conditions.NotAmong(bearers)
                    query = Query((each.entity,), self._during(cues), "negation", among)
                    frames.append(Frame(replace_struct(each, strength=1.0), text, query))
        return frames

    def _of_type(
        self, question: str, names: Sequence[Name], types: Sequence[Candidate]
    ) -> list[Frame]:
        proper = [name for name in names if name.is_proper]
        free = [t for t in types if not any(name.surrounds(t) for name in proper)]
        if not free:
            return []
        group = min(free, key=lambda each: (each.mention[0], -each.mention[1]))
        others = [name for name in proper if not name.overlaps(group)]
        cues = read_cues(_masked(question, group.mention, others), self.now, self.zone, True)
        ids = {member.id for member in group.members}
        rivals = [
            each.entity.id for name in others for each in name.bearers if each.entity.id in ids
        ]
        if rivals and not (cues.has_rival and cues.scale):
            return []  # "the phone X" is about X
        if others and not rivals and cues.denial != "not":
            group = self._narrowed(group, others, self._during(cues))
        if not group.members or cues.denial == "except":
            return []
        rival = rivals[0] if rivals else None
        return self._several(question, group, cues, bool(others), needs_all=False, rival=rival)

    def _narrowed(self, group: Candidate, names: Sequence[Name], during: Period) -> Candidate:
        """In "the cheapest Acme phone", the phones that have some fact about Acme."""

        def objects(member: Entity) -> set[object]:
            walks = (self.walker.walk(member.id, (each,), during) for each in group.relations)
            return {edge.far.object for walk in walks for edge in walk[0]}

        wanted = [{each.entity.id for each in name.bearers} for name in names]
        kept = [m for m in group.members if all(map(objects(m).intersection, wanted))]
        return replace_struct(group, members=tuple(kept))

    def _several(
        self,
        question: str,
        group: Candidate,
        cues: Cues,
        names_object: bool,
        needs_all: bool,
        rival: str | None = None,
    ) -> list[Frame]:
        query = Query(group.members, self._during(cues), "comparison")
        if cues.bounds:
            query = replace(query, condition=conditions.Within(cues.bounds, cues.denial == "not"))
        elif cues.denial == "not":
            lacking = conditions.Lacking(question, names_object)
            query = replace(query, type="negation", condition=lacking)
        elif scale := cues.scale or _BY_ORDER.get(cues.order or ""):
            extreme = conditions.Extreme(scale, self.zone, needs_all, rival)
            during = cues.period or Period() if scale.dates else query.during
            query = replace(query, during=during, condition=extreme)
        elif cues.period and not needs_all:
            dated = conditions.DatedWithin(cues.period, self.zone)
            query = replace(query, during=Period(), condition=dated)
        else:
            return []
        return [Frame(group, cues.core, query)]

    def _during(self, cues: Cues) -> Period:
        return cues.period or (Period() if cues.order == "ever" else Period.at(self.now))


def _masked(
    question: str,
    span: tuple[int, int],
    dropped: Sequence[Name],
    also: tuple[int, int] = (0, 0),
) -> str:
    """With a pronoun for the span, and the other names left out."""
    for start, end in (also, *((name.start, name.end) for name in dropped)):
        question = question[:start] + " " * (end - start) + question[end:]
    return " ".join(mask(question, *span).split())
