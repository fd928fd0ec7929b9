"""Merging the parser's queries and the relation classifiers' lookups into one belief.

The parser decides whether a question is more than a plain lookup. Both models score lookups, and
the classifiers count for more (their `trust` grows) as they see more labelled dialogues.
"""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, replace

from pliant.models.graph.elements import Entity
from pliant.models.graph.paths import Path
from pliant.models.graph.schema import Hop
from pliant.models.graph.view import Candidate
from pliant.models.nlu.annotation import Annotated
from pliant.models.nlu.belief import Belief, Reading
from pliant.models.nlu.lexicon import SPELT, SPELT_IN_FULL, Item
from pliant.models.nlu.mentions import Mention
from pliant.models.nlu.parser import Hypothesis, Parse, answer_key
from pliant.models.query.query import Query, as_lookup, lookup, main_path
from pliant.models.text import FUNCTION_WORDS

_MANY_EXAMPLES = 1000  # given to a reading that uses no classifier, so that it is never cold-start
_LEAST_SPELLING = 0.6

_Lookup = tuple[str, Path]


@dataclass(frozen=True)
class Fusion:
    """How the parser is weighed against the classifiers. Tuned on validation questions."""

    least_exponent: float = 0.13
    """The exponent, in the product of the two beliefs, of the model that is not trusted."""
    floor: float = 0.04
    """The least share that the parser gives a lookup, so that trusted classifiers can overrule it.

    Without trust, all lookups share one floor, split by the classifiers' belief. With a floor for
    each, two models that agree would together be less sure than either.
    """
    refusal_share: float = 0.5
    """The most of a refusal's probability that untrusted classifiers get: too little to answer."""
    lookup_odds: float = 12.0
    """How much likelier a lookup becomes if fully trusted classifiers are sure of it."""

    def fuse(self, parse: Parse, parsed: Sequence[Reading], ranked: Belief, trust: float) -> Belief:
        """Return one belief, from the parser's readings and the classifiers' belief `ranked`."""
        known = {(reading.entity, reading.path) for reading in ranked.readings}
        lookups: dict[_Lookup, Reading] = {}
        others = []
        for reading in parsed:
            if reading.is_lookup and (
                not reading.path[1:] or (reading.entity, reading.path) in known
            ):
                lookups[reading.entity, reading.path] = reading
            else:
                others.append(reading)

        # The classifiers take over what the parser gave to no query, unless a non-lookup is likely.
        of_other = trust * (1 - max((reading.probability for reading in others), default=0)) ** 4
        of_refused = of_other
        if self._may_rescue(parse, ranked):
            of_refused += (1 - trust) * self.refusal_share * ranked.readings[0].probability ** 2
        rescued = of_refused * (parse.no_entity + parse.no_relation) + of_other * parse.other
        share = rescued + sum(reading.probability for reading in lookups.values())
        shares = {key: reading.weighted(1 / (share or 1)) for key, reading in lookups.items()}
        pooled = self._pooled(shares, ranked, trust)

        share *= self.lookup_odds ** (trust * sum(r.probability for r in ranked.readings))
        readings = [*(reading.weighted(share) for reading in pooled.readings), *others]
        return Belief(
            tuple(sorted(readings, key=lambda reading: -reading.probability)),
            share * pooled.unknown_entity + (1 - of_refused) * parse.no_entity,
            share * pooled.unknown_relation
            + (1 - of_refused) * parse.no_relation
            + (1 - of_other) * parse.other,
        ).normalised()

    def _pooled(self, parsed: Mapping[_Lookup, Reading], ranked: Belief, trust: float) -> Belief:
        """Return the weighted product of two beliefs over lookups (logarithmic pooling).

        The parser's belief may sum to less than 1, and then it counts for less. A lookup that only
        the parser has, such as one with no answer, takes its share of the classifiers' "unknown".
        """
        opinion = sum(reading.probability for reading in parsed.values())
        of_parser = opinion * (1 - (1 - self.least_exponent) * trust)
        of_classifiers = 1 - opinion * (1 - self.least_exponent) * (1 - trust)

        def product(by_classifiers: float, by_parser: float) -> float:
            floor = self.floor * (trust + (1 - trust) * by_classifiers)
            return float(by_classifiers**of_classifiers * (by_parser + floor) ** of_parser)

        left, readings = dict(parsed), []
        for reading in ranked.readings:
            twin = left.pop((reading.entity, reading.path), None)
            probability = product(reading.probability, twin.probability if twin else 0)
            readings.append(replace(reading, probability=probability))
        unknown = ranked.unknown_entity + ranked.unknown_relation
        for reading in left.values():
            probability = product(unknown * reading.probability, reading.probability)
            readings.append(replace(reading, probability=probability))
        rest = max(0, 1 - sum(reading.probability for reading in left.values()))
        return Belief(
            tuple(readings),
            product(rest * ranked.unknown_entity, 0),
            product(rest * ranked.unknown_relation, 0),
        ).normalised()

    def _may_rescue(self, parse: Parse, ranked: Belief) -> bool:
        """Whether the classifiers' best lookup may be what the parser failed to recognise.

        If the question spells that relation out, the parser has refused some other part of it, as
        in "the phone of X's husband", and the lookup would answer only half.
        """
        if not ranked.readings:
            return False
        if parse.no_entity > parse.no_relation:
            return ranked.readings[0].candidate.mention != (0, 0)
        spelt = (item for item in spelt_out(parse.question) if isinstance(item, Hop))
        return all(hop.field.relation != ranked.readings[0].relation for hop in spelt)


def unfused(parse: Parse, parsed: Sequence[Reading]) -> Belief:
    """Return the parser's own belief, with its doubt put down to a missing name where that fits.

    That is so if the question names no entity, and either no query has rows or the question
    spells out a relation but no type, as "what is the dosage of Betimol?" does.
    """
    readings = tuple(sorted(parsed, key=lambda reading: -reading.probability))
    if not any(isinstance(operand, Mention) for operand in parse.question.operands):
        spelt = spelt_out(parse.question)
        if spelt and all(isinstance(item, Hop) for item in spelt):
            return Belief(readings, parse.no_entity + parse.no_relation + parse.other, 0.0)
        if all(reading.is_empty for reading in readings[:1]):
            return Belief(readings, parse.no_entity + parse.other, parse.no_relation)
    return Belief(readings, parse.no_entity, parse.no_relation + parse.other)


def spelt_out(question: Annotated) -> list[Item]:
    """Return the types and fields whose labels the question contains."""
    best = question.matches[..., SPELT_IN_FULL].max(axis=0)
    return [item for item, fit in zip(question.items, best, strict=True) if fit > _LEAST_SPELLING]


def schema_share(question: Annotated) -> float:
    """Return the share of the content words that are part of a label or of a linked name."""
    is_known = question.matches[..., SPELT].max(axis=1, initial=0) > _LEAST_SPELLING
    for mention in (operand for operand in question.sure_operands if isinstance(operand, Mention)):
        is_known[mention.first : mention.last + 1] = True
    is_content = [token.is_word and token.folded not in FUNCTION_WORDS for token in question.tokens]
    return float(is_known[is_content].mean()) if any(is_content) else 0.0


def readings_of(
    parse: Parse, entity: Callable[[str], Entity], examples: Callable[[Path], int]
) -> list[Reading]:
    """Return a reading for each different answer, with the probability of all its queries.

    Lookups are never merged with one another, since a thumb up would then teach one relation the
    wording of the other. A lookup of a name that several entities share becomes one for each.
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
            simplest = own[0] if own[0].is_lookup and len(own) == 1 else first
            readings[by_answer[key]] = replace(simplest, probability=total)
        else:
            if len(own) == 1 and not first:
                by_answer[key] = len(readings)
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
    spans = {candidate.mention for candidate in named}
    are_namesakes = len(named) == 1 or (len(spans) == 1 and spans != {(0, 0)})
    plain = Query(entities=query.entities, select=lookup("", path).select)
    if are_namesakes and path and query == plain:
        share = probability / len(named)
        return [Reading(one, path, share, examples(path), is_empty=is_empty) for one in named]
    about = named[0] if named else Candidate(Entity(query.type or query.subject_of[0]), ())
    assert as_lookup(query) is None
    return [Reading(about, path, probability, _MANY_EXAMPLES, query, is_empty, parse.is_tuned)]


def _candidate(parse: Parse, entity: Entity) -> Candidate:
    mentions = (o for o in parse.question.operands if isinstance(o, Mention))
    naming = (m for m in mentions if any(entity.id in ids for ids in m.by_type.values()))
    spans = (parse.question.span(m.first, m.last) for m in naming if m.is_named)
    return Candidate(entity, (), next(spans, (0, 0)))


def foreignness(parse: Parse) -> float:
    """Return 0 for English or Chinese, and 1 if most words that name nothing are unknown.

    In a language that the parser lacks, the relation classifiers are trusted fully.
    """
    question = parse.question
    named = {n for operand in question.operands for n in range(operand.first, operand.last + 1)}
    words = [
        question.words[n]
        for n, token in enumerate(question.tokens)
        if token.is_word and n not in named
    ]
    unknown = sum(not question.lexicon.knows(word) for word in words)
    return min(1.0, max(0.0, 4 * (unknown - 0.5) / len(words) - 1)) if words else 0.0
