"""Building the options of a clarifying question from the likeliest readings."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from pliant.models.dialogue.nlg.contrast import contrast
from pliant.models.dialogue.nlg.descriptions import Names
from pliant.models.dialogue.nlg.labels import option_labels
from pliant.models.dialogue.nlg.templates import Templates
from pliant.models.dialogue.reply import Option
from pliant.models.graph.traversal import Traverser
from pliant.models.nlu.belief import Belief, Reading
from pliant.models.policy.clarifications import is_about_one_part
from pliant.models.query.validation import query_data
from pliant.models.time import Period

_DOUBT = 0.1  # if other entities are less likely than this, the options do not ask about the entity


@dataclass(frozen=True)
class OfferedOption:
    """An option, and the reading that it stands for."""

    option: Option
    reading: Reading

    def covers(self, other: Reading) -> bool:
        """Whether picking or refusing this option also picks or refuses another reading."""
        if not (self.reading.is_lookup and other.is_lookup):
            return self.reading.parsed == other.parsed
        is_entity = self.option.entity in (None, other.entity)
        return is_entity and (self.option.relation is None or self.reading.path == other.path)


@dataclass(frozen=True)
class OptionWriter:
    """Words the options so that no two read alike."""

    names: Names
    templates: Templates
    traverser: Traverser
    now: Period

    def write(self, offered: Sequence[Reading], belief: Belief) -> tuple[list[OfferedOption], str]:
        """Return the options and the question. If one part is in doubt, it asks only about that."""
        entities, paths = {r.entity for r in offered}, {r.path for r in offered}
        doubt = belief.unknown_entity
        doubt += sum(r.probability for r in belief.readings if r.entity not in entities)
        are_lookups = all(reading.is_lookup for reading in offered)
        entity_settled = are_lookups and len(entities) == 1 and doubt < _DOUBT
        path_settled = are_lookups and len(entities) > 1 and len(paths) == 1
        titles = {r.entity: self._entity_title(r, offered) for r in offered if r.query.entities}
        names = replace(self.names, title=lambda id_: titles.get(id_) or self.names.title(id_))
        labels = option_labels([reading.query for reading in offered], names, self.templates)
        text = self.templates.say_clarification(labels)
        if is_about_one_part(offered) and (shortened := contrast(labels)):
            labels, text = shortened.parts, self.templates.say_part(*shortened)
        options = [
            OfferedOption(
                Option(
                    label,
                    None if entity_settled else reading.entity,
                    None if path_settled else reading.relation or None,
                    None if path_settled or len(reading.path) < 2 else list(reading.path),
                    query_data(reading.query),
                ),
                reading,
            )
            for label, reading in zip(labels, offered, strict=True)
        ]
        return options, text

    def _entity_title(self, reading: Reading, offered: Sequence[Reading]) -> str:
        """Return an entity's name, with its type, a fact or its id if a namesake is offered."""
        entity = reading.candidate.entity
        others = {r.candidate.entity for r in offered if r.entity != entity.id and r.query.entities}
        namesakes = [other for other in others if other.title == entity.title]
        if not namesakes:
            return entity.title
        if entity.type and all(other.type != entity.type for other in namesakes):
            return f"{entity.title} ({entity.type})"
        for relation in reading.candidate.relations:
            own, *theirs = (self._first_object(e.id, relation) for e in (entity, *namesakes))
            if own is not None and own not in theirs:
                return f"{entity.title} ({self.names.taxonomy[relation].title}: {own:.40})"
        return f"{entity.title} ({entity.id})"

    def _first_object(self, entity: str, relation: str) -> str | None:
        (edges,) = self.traverser.walk(entity, (relation,), self.now)
        return edges[0].far.title if edges else None
