"""Understanding one utterance: which queries it may stand for, and how likely each is."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from pliant.models.dialogue.context import DialogueContext
from pliant.models.dialogue.lookup_ranker import LookupRanker
from pliant.models.embeddings import Vectors, unit
from pliant.models.graph.entity_linking import locate, shortlist
from pliant.models.graph.schema import Hop
from pliant.models.graph.store import Graph
from pliant.models.graph.traversal import Traverser
from pliant.models.graph.view import Candidate, Constraints
from pliant.models.nlu.actions import Keyword
from pliant.models.nlu.annotation import Constant
from pliant.models.nlu.belief import Belief, Reading
from pliant.models.nlu.carried import Carried
from pliant.models.nlu.fusion import (
    Fusion,
    foreignness,
    readings_of,
    schema_share,
    spelt_out,
    unfused,
)
from pliant.models.nlu.mentions import Mention
from pliant.models.nlu.parser import RANKING_BUDGET, Parse
from pliant.models.nlu.previous import Previous
from pliant.models.policy.actions import Subgraph
from pliant.models.query.executor import Executor
from pliant.models.text import FUNCTION_WORDS, is_chinese, mask, name_key, words
from pliant.models.time import ALWAYS, DAY, Instant, Period

_PRONOUN = re.compile(r"\b(?:it|he|she|him|this one|that one)\b|[它他她]", re.I)
_AROUND_A_NAME = FUNCTION_WORDS.union(
    "mean meant called sorry no oh ok okay then actually try 叫 说 指 就".split()  # noqa: SIM905
)
_AFTER_A_PLACE = {"one", "个", "呢"}
_NEW_QUESTION = 0.5  # a second utterance that is this well understood replaces the question
_WORTH_RANKING = 0.08  # if a lookup is less likely than this, the encoder is not run
_REFUSED = 0.6  # if "not in the graph" is likelier than this, the readings are too poor to offer
_ELLIPTIC = 0.2  # if a query that keeps part of the last is this likely, the text is incomplete
_UNKNOWN_NAME = 0.3
_FUSION = Fusion()

DOUBT = 0.4
"""The share of its probability that a reading loses if it may be offered, but not answered."""


class Interpretation(NamedTuple):
    belief: Belief
    text: str
    """The text that was parsed, which may join the question with a name that was given later."""
    entities: tuple[str, ...] = ()
    """The ids of the candidates that entity linking found."""
    lacking_words: str = ""
    """The words that name what the graph lacks, if the parser found such."""
    small_talk: Keyword | None = None
    is_correction: bool = False
    previous: Previous | None = None
    """The last answer that the text was read with."""
    refers_back: bool = False
    """Whether the likeliest query uses something that the conversation gave, and the text lacks."""
    stated: frozenset[str] = frozenset()
    """The relations that the text names outright, or that it keeps from the last query."""
    unknown_name: str = ""
    """The words of the first question that a name, which was given later, has replaced."""
    schema_share: float = 0.0
    """The share of the text's content words that spell a type, a relation or a name."""

    @property
    def mention(self) -> tuple[int, int]:
        """Where the text names the likeliest reading's entity."""
        readings = self.belief.readings
        return readings[0].candidate.mention if readings else (0, 0)

    def guessed_name(self, reading: Reading) -> str:
        """Return the words for a reading's entity, unless they are exactly one of its names."""
        said = self.text[slice(*reading.candidate.mention)]
        return "" if name_key(said) in map(name_key, reading.candidate.entity.names) else said


class _Earlier(NamedTuple):
    """What a question may refer to: an entity that the caller gives, and the last answer."""

    topic: str | None
    previous: Previous | None

    @property
    def entity(self) -> str | None:
        """The one entity that the conversation is most likely about."""
        if self.topic is not None or self.previous is None:
            return self.topic
        choices = (self.previous.query.entities, self.previous.answers)
        return next((ids[0] for ids in choices if len(ids) == 1), None)


class Interpreter:
    """Combines the query parser with the relation classifiers, on the graph as of one moment.

    It caches facts, so make one for each utterance.
    """

    def __init__(self, context: DialogueContext, at: Instant) -> None:
        self.at = at
        self.graph = context.queryable()
        self.traverser = Traverser(self.graph)
        self._context = context
        self._ranker = LookupRanker(context.bundle, context.taxonomy, self.traverser, Period.at(at))
        self._subgraphs: dict[tuple[str, str], Subgraph] = {}

    def question(
        self, text: str, topic: str | None, loose: bool = False, previous: Previous | None = None
    ) -> Interpretation:
        """Interpret a question, which may refer to the entity `topic` or to the last answer.

        `loose` relaxes entity linking.
        """
        earlier = _Earlier(topic, previous)
        return self._understand(text, earlier, self._candidates(text, earlier.entity, loose))

    def rank_relations(self, text: str, candidate: Candidate) -> Interpretation:
        """Rank only the candidate's relations, for a caller that has facts of its own."""
        belief = self._ranker.rank(text, [candidate], paths=False)
        belief = Belief(belief.readings, 0.0, belief.unknown_relation).normalised()
        return Interpretation(belief, text, (candidate.entity.id,))

    def second_utterance(
        self,
        first: Interpretation,
        text: str,
        topic: str | None,
        loose: bool,
        guess: Previous | None = None,
    ) -> Interpretation:
        """Interpret a later utterance: as a new question, or as the name that the first lacked.

        A new question follows the first one, of which `guess` is the likeliest reading, if any.
        """
        if name_key(text) == name_key(first.text):
            return self.question(text, topic, loose, first.previous)
        earlier = _Earlier(topic, guess)
        candidates = self._candidates(text, earlier.entity, loose)
        named = [candidate for candidate in candidates if candidate.mention != (0, 0)]
        start, end = named[0].mention if named else (0, 0)
        if not _AROUND_A_NAME.issuperset(words(f"{text[:start]} {text[end:]}")):
            alone = self._understand(text, earlier, candidates)
            likeliest = alone.belief.readings[:3]
            understood = sum(r.probability for r in likeliest if r.path or not r.query.entities)
            is_name = named and alone.is_correction and not alone.stated
            if alone.small_talk or (understood >= _NEW_QUESTION and not is_name):
                return alone._replace(is_correction=False)
        if not named:
            before_both = _Earlier(topic, guess and first.previous)
            return self._understand(f"{first.text} {text}", before_both, candidates)

        start, end = min(c.mention[0] for c in named), max(c.mention[1] for c in named)
        before, replaced, after = _around_missing_name(first, named[0])
        shift = len(before) - start
        moved = [replace(c, mention=(c.mention[0] + shift, c.mention[1] + shift)) for c in named]
        joined = before + text[start:end] + after
        found = self._understand(joined, _Earlier(None, first.previous), moved)
        return found._replace(unknown_name=replaced)

    def features(self, interpretation: Interpretation) -> Vectors:
        """Return the feature vector of the question, with its entity's name masked."""
        bundle = self._context.bundle
        if not interpretation.belief.readings:
            return np.zeros(bundle.base.width, np.float32)
        masked = mask(interpretation.text, *interpretation.mention)
        features: Vectors = bundle.featurize([masked])[0]
        return features

    def subgraph(self, reading: Reading) -> Subgraph:
        key, bundle = (reading.entity, reading.key), self._context.bundle
        if not reading.path:
            return Subgraph(np.zeros(bundle.base.width, np.float32), None, None)
        if key not in self._subgraphs:
            classifiers = bundle.table(self._context.taxonomy, reading.path).classifiers
            weights = np.stack([classifiers[hop].weights for hop in reading.path])
            hops = self.traverser.walk(reading.entity, reading.path, Period.at(self.at))
            began = min((edge.far.start for edge in hops[0]), default=ALWAYS)
            self._subgraphs[key] = Subgraph(
                unit(weights).mean(axis=0),
                hops[-1][0].far.type if hops[-1] else None,
                None if began == ALWAYS else max(0, self.at - began) / DAY,
            )
        return self._subgraphs[key]

    def _candidates(self, text: str, topic: str | None, loose: bool) -> list[Candidate]:
        found = self.graph.candidates(text, Constraints(Period.at(self.at), topic, loose=loose))
        return shortlist([c for c in found if c.relations and not c.members])

    def _understand(
        self, text: str, earlier: _Earlier, candidates: Sequence[Candidate]
    ) -> Interpretation:
        """Parse the text, and fuse in the classifiers' belief if it may be a plain lookup."""
        parse = self._parse(text, earlier, candidates) if self._context.parses_queries else None
        if parse is None:
            belief = self._ranker.rank(text, candidates)
            return Interpretation(belief, text, _ids(candidates), previous=earlier.previous)
        if parse.small_talk:
            return Interpretation(Belief(), text, small_talk=parse.small_talk)

        candidates = self._with_referent(text, parse, earlier.entity, candidates)
        kept = [operand for operand in parse.operands if isinstance(operand, Carried)]
        parsed = readings_of(parse, self.graph.entity, self._ranker.examples)
        may_be_lookup = 1 - sum(r.probability for r in parsed if not r.is_lookup)
        # The classifiers see only the words, so they cannot read "and Wren?".
        is_elliptic = kept and parse.hypotheses[0].probability > _ELLIPTIC
        if candidates and may_be_lookup > _WORTH_RANKING and not is_elliptic:
            ranked = self._ranker.rank(text, candidates)
            trust = max(self._ranker.trust(ranked), foreignness(parse))
            belief = _FUSION.fuse(parse, parsed, ranked, trust)
        else:
            belief, trust = unfused(parse, parsed), 0.0
        is_refused = parse.no_entity + parse.no_relation > _REFUSED and trust < 0.5
        if is_refused and belief.unknown_entity + belief.unknown_relation > _REFUSED:
            belief = belief.without(lambda _: True)
        if not (belief.readings or candidates) and _PRONOUN.search(text):
            belief = Belief()  # what "it" stands for is missing, and may explain the rest
        if _ignores_a_place(parse):
            belief = belief.doubted(DOUBT)
        is_lacking = parse.no_entity + parse.no_relation > 0.5
        hops = [*spelt_out(parse.question), *(h for c in kept for path in c.paths for h in path)]
        return Interpretation(
            belief,
            text,
            _ids(candidates),
            parse.lacking_words if is_lacking else "",
            is_correction=parse.is_correction,
            previous=earlier.previous,
            refers_back=any(operand.first < 0 for operand in parse.operands),
            stated=frozenset(hop.field.relation for hop in hops if isinstance(hop, Hop)),
            schema_share=schema_share(parse.question),
        )

    def _with_referent(
        self, text: str, parse: Parse, topic: str | None, candidates: Sequence[Candidate]
    ) -> Sequence[Candidate]:
        """Return the candidates, with the entity that the parser finds referred to as the topic.

        If the text has a name that the graph lacks, there is no topic: it is about something else.
        """
        others = [c for c in candidates if (c.entity.id, c.mention) != (topic, (0, 0))]
        if parse.lacking_words and parse.no_entity > max(parse.no_relation, _UNKNOWN_NAME):
            return others
        referents = {
            id_
            for mention in parse.operands
            if isinstance(mention, Mention) and not mention.is_named
            for ids in mention.by_type.values()
            for id_ in ids
        }
        if len(referents) == 1 and topic not in referents:
            return self._candidates(text, referents.pop(), loose=False)
        if parse.question.carried and len(referents) != 1 and parse.no_relation < _UNKNOWN_NAME:
            return others
        return candidates

    def _parse(self, text: str, earlier: _Earlier, candidates: Sequence[Candidate]) -> Parse | None:
        context, bundle, topic = self._context, self._context.bundle, earlier.topic
        if isinstance(self.graph, Graph):
            graph = self.graph
        else:
            graph = self.graph.sample(text, earlier.entity, context.taxonomy)
            topic = topic or next((c.entity.id for c in candidates if c.mention == (0, 0)), None)
        priors = {}
        if self._ranker.is_taught:
            priors = self._ranker.priors(mask(text, *candidates[0].mention) if candidates else text)
        encoded = bundle.parser.encode(
            text,
            topic,
            graph,
            self.at,
            context.zone,
            list(priors),
            bundle.adaptation,
            earlier.previous,
        )
        if encoded is None:
            return None
        executor = Executor(self.graph, self.at, context.zone, RANKING_BUDGET)
        return bundle.parser.parse(encoded, executor, bundle.adaptation, priors)


def _ignores_a_place(parse: Parse) -> bool:
    """Whether a follow-up points at an item that the last answer lacks, as "the fifth" of two."""
    question = parse.question
    constants = (operand for operand in question.operands if isinstance(operand, Constant))
    return (
        any(operand.first < 0 for operand in parse.operands)
        and not any(isinstance(o, Mention) and o.match == "ordinal" for o in parse.operands)
        and any(
            _AFTER_A_PLACE.issuperset(t.folded for t in question.tokens[c.last + 1 :] if t.is_word)
            for c in constants
            if c.literal.is_ordinal
        )
    )


def _ids(candidates: Sequence[Candidate]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(candidate.entity.id for candidate in candidates))


def _around_missing_name(first: Interpretation, named: Candidate) -> tuple[str, str, str]:
    """Return the first question's text before and after the place where a name belongs.

    Between the two come the words that stood there, if they were meant as a name.
    """
    text, unknown = first.text, ""
    start, end = locate(text, named.entity.names)
    if start == end and (pronoun := _PRONOUN.search(text)):
        start, end = pronoun.span()
    if start == end:
        if first.lacking_words and first.belief.unknown_entity > 0.5:
            unknown = first.lacking_words
        elif first.belief.readings:
            unknown = first.guessed_name(first.belief.readings[0])
        start = text.index(unknown)
        end = start + len(unknown)
    if start < end:
        return text[:start], unknown, text[end:]
    return ("", "", "的" + text) if is_chinese(text) else (text.rstrip("?.! ") + ", for ", "", "")
