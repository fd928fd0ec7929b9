"""A question with everything in it, and in the graph, that a query may refer to."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from datetime import tzinfo
from functools import cached_property

import numpy as np

from pliant.models.embeddings import Vectors
from pliant.models.graph.schema import EntityType, Hop
from pliant.models.graph.store import Graph
from pliant.models.nlu.carried import Carried
from pliant.models.nlu.extractors.literals import Literal, find_literals
from pliant.models.nlu.lexicon import Item, Lexicon
from pliant.models.nlu.mentions import Mention, find_mentions
from pliant.models.nlu.previous import Previous
from pliant.models.nlu.references import carried_parts, items_pointed_at, referents
from pliant.models.nlu.tokens import Token, tokenize
from pliant.models.nlu.word_vectors import WordVectors
from pliant.models.time import Instant

MAX_TOKENS = 96
MAX_TYPES = 16
MAX_HOPS = 64
MAX_MENTIONS = 16
MAX_LITERALS = 12


@dataclass(frozen=True, eq=False)
class Constant:
    """A number or a date, at tokens `first` to `last`."""

    first: int
    last: int
    literal: Literal


Operand = Mention | Constant | Carried
Node = Token | Item | Operand


@dataclass(frozen=True, eq=False)
class Annotated:
    """A question linked to a graph.

    Its nodes are what the parser can point at: its tokens, then items (the schema's types and
    fields), and then operands (the names, numbers and dates that it contains, and what it may
    keep from the conversation).
    """

    text: str
    lexicon: Lexicon
    tokens: list[Token]
    words: list[str]
    """For each token, the word that it is in."""
    vectors: Vectors  # (tokens, width of a word vector)
    items: list[Item]
    matches: Vectors  # (tokens, items, MATCHES)
    operands: list[Operand]
    _joins: dict[tuple[EntityType, EntityType], tuple[Hop, ...]] = field(
        default_factory=dict, init=False
    )

    @cached_property
    def nodes(self) -> list[Node]:
        return [*self.tokens, *self.items, *self.operands]

    @property
    def first_operand(self) -> int:
        return len(self.tokens) + len(self.items)

    @cached_property
    def sure_operands(self) -> list[Operand]:
        """The numbers and dates of the question, and the names that it spells almost exactly."""
        return [
            o
            for o in self.operands
            if isinstance(o, Constant)
            or (isinstance(o, Mention) and o.is_named and o.similarity > 0.9)
        ]

    @cached_property
    def carried(self) -> list[Carried]:
        """The parts of the conversation's last query, with its selection first."""
        return [operand for operand in self.operands if isinstance(operand, Carried)]

    def join(self, start: EntityType, end: EntityType) -> tuple[Hop, ...]:
        """Return the shortest path between two types, by the links that the question names best."""
        if (start, end) not in self._joins:
            schema = self.lexicon.schema
            parallel = map(schema.parallel, schema.joins(start)[end])
            self._joins[start, end] = tuple(max(hops, key=self._match_score) for hops in parallel)
        return self._joins[start, end]

    def _match_score(self, hop: Hop) -> float:
        """Return how well the question names a hop, in steps so coarse that noise is a tie."""
        if (forward := Hop(hop.field)) not in self.items:
            return 0.0
        _, _, lead, _, spelt, *_ = self.matches[:, self.items.index(forward)].max(axis=0)
        return int(2 * spelt) + int(2 * lead)

    def span(self, first: int, last: int) -> tuple[int, int]:
        """Return where some tokens are, in characters. A topic's place is empty."""
        return (self.tokens[first].start, self.tokens[last].end) if first >= 0 else (0, 0)


def annotate(
    text: str,
    topic: str | None,
    graph: Graph,
    lexicon: Lexicon,
    vectors: WordVectors,
    now: Instant,
    zone: tzinfo,
    favoured: Collection[str] = (),
    previous: Previous | None = None,
) -> Annotated | None:
    """Link a question to a graph. None if the question is empty or too long, or the graph empty.

    A large schema is cut down to the items that the question matches best, and `favoured` names
    relations that must be among those.
    """
    tokens = tokenize(text)
    if not (0 < len(tokens) <= MAX_TOKENS and lexicon.items):
        return None
    said = vectors.segment([token.folded for token in tokens])
    token_vectors = np.stack([vectors.vector(word) for word in said])

    mentions = find_mentions(text, tokens, graph, lexicon.words, vectors)
    taken = {n for m in mentions if m.similarity > 0.9 for n in range(m.first, m.last + 1)}
    mentions += lexicon.related_values(graph, tokens, token_vectors, taken)
    mentions.sort(key=lambda m: -m.similarity * (2 + m.last - m.first))
    del mentions[MAX_MENTIONS:]
    constants = [
        Constant(covered[0], covered[-1], literal)
        for literal in find_literals(text, now, zone)[:MAX_LITERALS]
        if (covered := _tokens_in(tokens, literal))
    ]
    carried = carried_parts(previous, graph, lexicon.schema) if previous else []
    mentions += referents(topic, previous, graph)
    if previous:
        ordinals = [
            (c.first, c.last, int(c.literal.number or 0)) for c in constants if c.literal.is_ordinal
        ]
        mentions += items_pointed_at(tokens, ordinals, previous, graph)

    matches = lexicon.match(said, token_vectors)
    kept = _most_relevant(lexicon, matches, mentions, carried, favoured)
    items = [lexicon.items[n] for n in kept]
    operands: list[Operand] = [*mentions, *constants, *carried]
    return Annotated(text, lexicon, tokens, said, token_vectors, items, matches[:, kept], operands)


def _tokens_in(tokens: Sequence[Token], literal: Literal) -> list[int]:
    return [n for n, t in enumerate(tokens) if t.start < literal.end and literal.start < t.end]


def _most_relevant(
    lexicon: Lexicon,
    matches: Vectors,
    mentions: Sequence[Mention],
    carried: Sequence[Carried],
    favoured: Collection[str],
) -> list[int]:
    """Return the places of the items to keep, in the lexicon's order."""
    type_count = len(lexicon.schema.types)
    if type_count <= MAX_TYPES and len(lexicon.items) - type_count <= MAX_HOPS:
        return list(range(len(lexicon.items)))
    nearest, _, lead, _, spelt, units, _ = matches.max(axis=0).T
    own = nearest + lead + spelt + units
    for mention in mentions:
        linked: list[Item] = [*mention.by_type, *map(Hop, mention.by_field)]
        own[[lexicon.index[item] for item in linked if item in lexicon.index]] += mention.similarity
    read: set[Item] = {hop for part in carried for hops in part.paths for hop in hops}
    read.update(part.root for part in carried)
    own[[lexicon.index[item] for item in read if item in lexicon.index]] += 1.5
    hops = [item for item in lexicon.items if isinstance(item, Hop)]
    own[type_count:] += [3 * (hop.field.relation in favoured) - hop.inverse for hop in hops]

    # A type counts for its best field too, and a field for its type.
    owners = np.array([lexicon.index[_owner(hop)] for hop in hops], np.intp)
    best_field = np.zeros(type_count, np.float32)
    np.maximum.at(best_field, owners, own[type_count:])
    of_types = own[:type_count] + best_field / 2
    types = np.argsort(-of_types, kind="stable")[:MAX_TYPES]
    of_hops = np.where(np.isin(owners, types), own[type_count:] + of_types[owners] / 2, -np.inf)
    best = np.argsort(-of_hops, kind="stable")[:MAX_HOPS]
    return sorted([*types.tolist(), *(best[np.isfinite(of_hops[best])] + type_count).tolist()])


def _owner(hop: Hop) -> EntityType:
    return hop.field.source
