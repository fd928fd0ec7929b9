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
from pliant.models.graph.store import Graph
from pliant.models.graph.traversal import Traverser
from pliant.models.graph.view import Candidate, Constraints
from pliant.models.nlu.belief import Belief, Reading
from pliant.models.nlu.fusion import Fusion, foreignness, readings_of, unfused
from pliant.models.nlu.parser import RANKING_BUDGET, Parse
from pliant.models.policy.actions import Subgraph
from pliant.models.query.executor import Executor
from pliant.models.text import FUNCTION_WORDS, is_chinese, mask, words
from pliant.models.time import ALWAYS, DAY, Instant, Period

_PRONOUN = re.compile(r"\b(?:it|he|she|him|this one|that one)\b|[它他她]", re.I)
_AROUND_A_NAME = FUNCTION_WORDS | {"mean", "meant", "called", "sorry", "no", "叫", "说", "指", "就"}
_NEW_QUESTION = 0.5  # a follow-up that is this well understood by itself replaces the question
_WORTH_RANKING = 0.08  # if a lookup is less likely than this, the encoder is not run
_REFUSED = 0.6  # if "not in the graph" is likelier than this, the readings are too poor to offer
_FUSION = Fusion()


class Interpretation(NamedTuple):
    belief: Belief
    text: str
    """The text that was parsed, which may join the question with a name that was given later."""
    entities: tuple[str, ...] = ()
    """The ids of the candidates that entity linking found."""
    lacking_words: str = ""
    """The words that name what the graph lacks, if the parser found such."""

    @property
    def mention(self) -> tuple[int, int]:
        """Where the text names the likeliest reading's entity."""
        readings = self.belief.readings
        return readings[0].candidate.mention if readings else (0, 0)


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

    def question(self, text: str, topic: str | None, loose: bool = False) -> Interpretation:
        """Interpret a question. `topic` is an entity carried over, and `loose` relaxes linking."""
        return self._understand(text, topic, self._candidates(text, topic, loose))

    def rank_relations(self, text: str, candidate: Candidate) -> Interpretation:
        """Rank only the candidate's relations, for a caller that has facts of its own."""
        belief = self._ranker.rank(text, [candidate], paths=False)
        belief = Belief(belief.readings, 0.0, belief.unknown_relation).normalised()
        return Interpretation(belief, text, (candidate.entity.id,))

    def follow_up(
        self, first: Interpretation, text: str, topic: str | None, loose: bool
    ) -> Interpretation:
        """Interpret a later utterance: as a new question, or as the name that the first lacked."""
        candidates = self._candidates(text, topic, loose)
        named = [candidate for candidate in candidates if candidate.mention != (0, 0)]
        start, end = named[0].mention if named else (0, 0)
        if not _AROUND_A_NAME.issuperset(words(f"{text[:start]} {text[end:]}")):
            alone = self._understand(text, topic, candidates)
            if sum(r.probability for r in alone.belief.readings[:3] if r.path) >= _NEW_QUESTION:
                return alone
        if not named:
            return self._understand(f"{first.text} {text}", topic, candidates)

        start, end = min(c.mention[0] for c in named), max(c.mention[1] for c in named)
        before, after = _around_missing_name(first, named[0])
        shift = len(before) - start
        moved = [replace(c, mention=(c.mention[0] + shift, c.mention[1] + shift)) for c in named]
        return self._understand(before + text[start:end] + after, None, moved)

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
        self, text: str, topic: str | None, candidates: Sequence[Candidate]
    ) -> Interpretation:
        """Parse the text, and fuse in the classifiers' belief if it may be a plain lookup."""
        entities = tuple(dict.fromkeys(candidate.entity.id for candidate in candidates))
        parse = self._parse(text, topic, candidates) if self._context.parses_queries else None
        if parse is None:
            return Interpretation(self._ranker.rank(text, candidates), text, entities)

        parsed = readings_of(parse, self.graph.entity, self._ranker.examples)
        may_be_lookup = 1 - sum(r.probability for r in parsed if not r.is_lookup)
        if candidates and may_be_lookup > _WORTH_RANKING:
            ranked = self._ranker.rank(text, candidates)
            trust = max(self._ranker.trust(ranked), foreignness(parse))
            belief = _FUSION.fuse(parse, parsed, ranked, trust)
        else:
            belief, trust = unfused(parse, parsed), 0.0
        is_refused = parse.no_entity + parse.no_relation > _REFUSED and trust < 0.5
        if is_refused and belief.unknown_entity + belief.unknown_relation > _REFUSED:
            belief = belief.without(lambda _: True)
        is_lacking = parse.no_entity + parse.no_relation > 0.5
        return Interpretation(belief, text, entities, parse.lacking_words if is_lacking else "")

    def _parse(self, text: str, topic: str | None, candidates: Sequence[Candidate]) -> Parse | None:
        context, bundle = self._context, self._context.bundle
        if isinstance(self.graph, Graph):
            graph = self.graph
        else:
            graph = self.graph.sample(text, topic, context.taxonomy)
            topic = topic or next((c.entity.id for c in candidates if c.mention == (0, 0)), None)
        priors = {}
        if self._ranker.is_taught:
            priors = self._ranker.priors(mask(text, *candidates[0].mention) if candidates else text)
        encoded = bundle.parser.encode(
            text, topic, graph, self.at, context.zone, list(priors), bundle.adaptation
        )
        if encoded is None:
            return None
        executor = Executor(self.graph, self.at, context.zone, RANKING_BUDGET)
        return bundle.parser.parse(encoded, executor, bundle.adaptation, priors)


def _around_missing_name(first: Interpretation, named: Candidate) -> tuple[str, str]:
    """Return the first question's text before and after the place where a name belongs."""
    text = first.text
    start, end = locate(text, named.entity.names)
    if start == end and (pronoun := _PRONOUN.search(text)):
        start, end = pronoun.span()
    if start == end and first.lacking_words and first.belief.unknown_entity > 0.5:
        start = text.index(first.lacking_words)
        end = start + len(first.lacking_words)
    if start < end:
        return text[:start], text[end:]
    return ("", "的" + text) if is_chinese(text) else (text.rstrip("?.! ") + ", for ", "")
