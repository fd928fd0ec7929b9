"""Merging the parser's queries and the relation weights' lookups into one belief.

The parser alone decides whether a question is more than a plain lookup. Among lookups both have a
say, and the relation weights have more of it the more labelled dialogues they have seen.
"""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, replace

from pliant.models.graph.elements import Entity
from pliant.models.graph.paths import Path
from pliant.models.graph.schema import Hop
from pliant.models.graph.view import Candidate
from pliant.models.nlu.linking.mentions import Mention
from pliant.models.nlu.parser import Hypothesis, Parse, answer_key
from pliant.models.policy.belief import Belief, Reading
from pliant.models.query.query import Query, as_lookup, lookup, main_path

SEASONED = 1000
"""Stands for the examples behind a reading that no relation's weights decided."""

_SPELT = 4  # the measure of `Lexicon.match` that says a label is spelt out


@dataclass(frozen=True)
class Fusion:
    """The shares of the parser's probability that the relation weights redistribute."""

    half_trust: float = 20.0
    """The examples, over an entity's relations, at which the weights are half trusted."""
    untrusted_share: float = 0.25
    """Of the parser's lookups, while the weights have seen nothing."""
    refusal_share: float = 0.5
    """Of the parser's refusals, likewise. It is low enough to offer options and never to answer."""
    lookup_odds: float = 20.0
    """How much likelier a lookup becomes if fully trusted weights are sure of it."""

    def trust(self, parse: Parse, examples: int) -> float:
        """Return how far to rely on the weights. In a language that the parser lacks, fully."""
        return max(examples / (examples + self.half_trust), _foreignness(parse))

    def fuse(self, parse: Parse, parsed: Sequence[Reading], ranked: Belief, trust: float) -> Belief:
        """Return one belief, from the readings of a parse and the weights' own belief."""
        found = sum(reading.probability for reading in ranked.readings)
        lookups = [r for r in parsed if r.is_lookup and not r.is_empty]
        of_lookups = sum(reading.probability for reading in parsed if reading.is_lookup)
        lookup_share = of_lookups / (sum(reading.probability for reading in parsed) or 1.0)
        keep_complex = self.lookup_odds ** -(found * trust**2)

        # Each share of the parser's probability below goes to the weights' readings.
        of_found = self.untrusted_share + (1 - self.untrusted_share) * trust
        of_refused = trust + (1 - trust) * self.refusal_share * self._may_rescue(parse, ranked)
        of_other = trust * (lookup_share + (1 - lookup_share) * trust**4)
        moved = of_found * sum(reading.probability for reading in lookups)
        moved += trust * found * sum(r.probability for r in parsed if r.is_lookup and r.is_empty)
        moved += of_refused * (parse.no_entity + parse.no_relation) + of_other * parse.other

        def kept(reading: Reading) -> float:
            if not reading.is_lookup:
                return float(keep_complex)
            return 1 - (trust * found if reading.is_empty else of_found)

        readings = {(r.entity, r.path): r.weighted(moved) for r in ranked.readings}
        others = []
        for reading in (reading.weighted(kept(reading)) for reading in parsed):
            if twin := reading.is_lookup and readings.get((reading.entity, reading.path)):
                total = twin.probability + reading.probability
                readings[twin.entity, twin.path] = replace(twin, probability=total)
            else:
                others.append(reading)
        ordered = sorted([*readings.values(), *others], key=lambda reading: -reading.probability)
        return Belief(
            tuple(ordered),
            moved * ranked.unknown_entity + (1 - of_refused) * parse.no_entity,
            moved * ranked.unknown_relation
            + (1 - of_refused) * parse.no_relation
            + (1 - of_other) * parse.other * keep_complex,
        ).normalised()

    def _may_rescue(self, parse: Parse, ranked: Belief) -> bool:
        """Whether the weights' best lookup may be what the parser failed to recognise.

        If the question spells that relation out, the parser has refused some other part of it, as
        in "the phone of X's husband", and the lookup would answer only half.
        """
        if not ranked.readings:
            return False
        if parse.no_entity > parse.no_relation:
            return ranked.readings[0].candidate.mention != (0, 0)
        question, relation = parse.question, ranked.readings[0].relation
        return not any(
            isinstance(item, Hop) and item.field.relation == relation and spelt.max() > 0.6
            for item, spelt in zip(question.items, question.matches[..., _SPELT].T, strict=True)
        )


def readings_of(
    parse: Parse, entity: Callable[[str], Entity], examples: Callable[[Path], int]
) -> list[Reading]:
    """Return a reading for each different answer, with the probability of all its queries.

    Lookups are never merged with one another, since a thumb up would then teach one relation the
    wording of the other. A lookup of a name that several entities bear becomes one for each.
    """
    readings: list[Reading] = []
    by_answer: dict[Hashable, int] = {}
    for hypothesis in parse.hypotheses:
        query, result = hypothesis.candidate.query, hypothesis.candidate.result
        key = answer_key(query, result, lambda id_: entity(id_).title)
        own = _split_by_namesake(parse, hypothesis, entity, examples)
        first = readings[by_answer[key]] if key in by_answer else None
        if first and not (first.is_lookup and own[0].is_lookup):
            total = first.probability + hypothesis.probability
            readings[by_answer[key]] = replace(first, probability=total)
        else:
            by_answer |= {key: len(readings)} if len(own) == 1 and not first else {}
            readings += own
    return readings


def _split_by_namesake(
    parse: Parse,
    hypothesis: Hypothesis,
    entity: Callable[[str], Entity],
    examples: Callable[[Path], int],
) -> list[Reading]:
    (_, query, result, failure), probability = hypothesis
    path, is_empty = main_path(query), not (result.rows or failure)
    named = [_candidate(parse, entity(id_)) for id_ in query.entities]
    are_namesakes = len({candidate.mention for candidate in named}) == 1
    plain = Query(entities=query.entities, select=lookup("", path).select)
    if are_namesakes and path and query == plain:
        share = probability / len(named)
        return [Reading(one, path, share, examples(path), is_empty=is_empty) for one in named]
    about = named[0] if named else Candidate(Entity(query.type or query.subject_of[0]), ())
    assert as_lookup(query) is None
    return [Reading(about, path, probability, SEASONED, query, is_empty)]


def _candidate(parse: Parse, entity: Entity) -> Candidate:
    mentions = (o for o in parse.question.operands if isinstance(o, Mention))
    naming = next(m for m in mentions if any(entity.id in ids for ids in m.by_type.values()))
    return Candidate(entity, (), parse.question.span(naming.first, naming.last))


def _foreignness(parse: Parse) -> float:
    """Return 0 for English or Chinese, and 1 if most words that name nothing are unknown."""
    question = parse.question
    named = {n for operand in question.operands for n in range(operand.first, operand.last + 1)}
    words = [
        question.words[n]
        for n, token in enumerate(question.tokens)
        if token.is_word and n not in named
    ]
    unknown = sum(not question.lexicon.knows(word) for word in words)
    return min(1.0, max(0.0, 4 * (unknown - 0.5) / len(words) - 1)) if words else 0.0
