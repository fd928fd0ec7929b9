"""An annotated question as the arrays that the network reads. None depends on a graph's names."""

import math
import re
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from pliant.models.graph.schema import EntityType, Hop, Schema
from pliant.models.nlu.actions import Fit
from pliant.models.nlu.annotation import Annotated, Constant, Operand
from pliant.models.nlu.carried import Carried
from pliant.models.nlu.context_features import (
    CONTEXT_FLAGS,
    context_flags,
    last_items,
    replacements,
)
from pliant.models.nlu.lexicon import ENDS_WITH_BY, LABEL_SHAPES, LEAD, MATCHES, SPELT_IN_FULL, Item
from pliant.models.nlu.mentions import Mention
from pliant.models.nlu.operands import Target, fit_of
from pliant.models.query.query import Column
from pliant.models.text import FUNCTION_WORDS, is_chinese

LINKS = MATCHES + 2
"""Measures of a token and a node: the matches, "names one of its values", and "is its span"."""

_NEGATING = """not no non never without neither nor t dont doesnt didnt isnt arent wasnt werent
hasnt havent cant cannot wont 不 没 无 非 未"""
_MATCH_KINDS = ("exact", "inflected", "partial", "misspelt", "related", "initial", "topic")
_TOKEN_FLAGS, _ITEM_FLAGS, _OPERAND_FLAGS = 19, LABEL_SHAPES + 22, 12 + len(_MATCH_KINDS)
FLAGS = _TOKEN_FLAGS + _ITEM_FLAGS + _OPERAND_FLAGS + 2 * LINKS + CONTEXT_FLAGS

_QUOTED = re.compile(r"""(?<=["“《「])[^"”》」]+(?=["”》」])|(?<=(?<!\w)')[^']+(?='(?!\w))""")
_NEGATIONS = frozenset(_NEGATING.split())
_CLOSENESS = np.array([0, 1, 0.8, 0.5, 0.25, 0], np.float32)  # by distance in words

REACH = 6
"""Distances between tokens are told apart up to here."""
_DISTANCES = 2 * REACH + 1
# A pair of nodes is numbered by their two kinds, or their distance, or their link in the schema.
_KINDS = 4
FIRST_DISTANCE = _KINDS * _KINDS
_OWNS, _OWNED, _LEADS_TO, _LED_TO, _SIBLING, _JOINED, _ONWARD, _BACK, _HOLDS, _HELD, _SELF = range(
    FIRST_DISTANCE + 4 * _DISTANCES, FIRST_DISTANCE + 4 * _DISTANCES + 11
)
_REPLACES, _REPLACED = _SELF + 1, _SELF + 2
PAIRS = _REPLACED + 1


class Features(NamedTuple):
    """Of one question, or with a first axis of a padded batch. The nodes begin with the tokens."""

    vectors: Any  # (nodes, width of a word vector)
    words: Any  # (nodes,) a token's place in the network's own vocabulary, or 0
    flags: Any  # (nodes, FLAGS)
    pairs: Any  # (nodes, nodes) how two nodes are related, below PAIRS
    links: Any  # (tokens, nodes, LINKS)


def featurize(question: Annotated, vocabulary: Mapping[str, int]) -> Features:
    tokens, first_operand = len(question.tokens), question.first_operand
    count, lexicon = len(question.nodes), question.lexicon
    places = [lexicon.index[item] for item in question.items]

    vectors = np.zeros((count, question.vectors.shape[1]), np.float32)
    vectors[:tokens], vectors[tokens:first_operand] = question.vectors, lexicon.vectors[places]
    words = np.zeros(count, np.int64)
    words[:tokens] = [vocabulary.get(token.folded, 0) for token in question.tokens]

    holds = np.array([_holders(question, operand) for operand in question.operands], np.float32)
    holds = holds.reshape(len(question.operands), len(question.items))
    links = np.zeros((tokens, count, LINKS), np.float32)
    links[:, tokens:first_operand, :MATCHES] = question.matches
    for n, operand in enumerate(question.operands):
        if operand.first >= 0:
            span = links[operand.first : operand.last + 1]
            span[:, first_operand + n, MATCHES + 1] = 1
            named = span[:, tokens:first_operand, MATCHES]
            np.maximum(named, holds[n], out=named)
        elif isinstance(operand, Carried) and holds[n].any():  # it is worded as its columns are
            read = holds[n] == holds[n].max()
            vectors[first_operand + n] = vectors[tokens:first_operand][read].mean(axis=0)
            links[:, first_operand + n, :MATCHES] = question.matches[:, read].max(axis=1)

    flags = np.zeros((count, FLAGS), np.float32)
    own, replaces = flags[:, 2 * LINKS : -CONTEXT_FLAGS], replacements(question)
    flags[:, -CONTEXT_FLAGS:] = context_flags(question, replaces)
    quoted = [found.span() for found in _QUOTED.finditer(question.text)]
    own[:tokens, :_TOKEN_FLAGS] = [_token_flags(question, n, quoted) for n in range(tokens)]
    own[tokens:first_operand, _TOKEN_FLAGS:-_OPERAND_FLAGS] = np.hstack(
        [
            lexicon.label_shapes[places],
            [_item_flags(item, lexicon.schema) for item in question.items],
            word_order(question),
        ]
    )
    for n, operand in enumerate(question.operands):
        own[first_operand + n, -_OPERAND_FLAGS:] = _operand_flags(question, operand)
    first_hop = tokens + sum(isinstance(item, EntityType) for item in question.items)
    flags[:tokens, :LINKS] = links[:, :first_hop].max(axis=1)
    flags[:tokens, LINKS : 2 * LINKS] = links[:, first_hop:].max(axis=1, initial=0)
    flags[tokens:, :LINKS] = links[:, tokens:].max(axis=0)
    pairs = _pairs(question, first_hop, holds)
    between_operands = pairs[first_operand:, first_operand:]
    between_operands[replaces], between_operands[replaces.T] = _REPLACES, _REPLACED
    return Features(vectors, words, flags, pairs, links)


def _holders(question: Annotated, operand: Operand) -> list[float]:
    """Return, for each item, how well it could be compared with an operand, or is read by it."""
    if isinstance(operand, Carried):
        ends = {end for hops in operand.paths for end in last_items(hops, operand.root)}
        passed = {Hop(hop.field) for hops in operand.paths for hop in hops}
        return [1.0 if item in ends else 0.5 * (item in passed) for item in question.items]
    if isinstance(operand, Constant):
        weights = {Fit.WITHIN_RANGE: 0.3, Fit.SAME_DIMENSION: 0.5}
        return [
            weights.get(fit_of(operand, Target(Column(), item.field.source, (item,)), "="), 0.0)
            if isinstance(item, Hop) and not item.inverse
            else 0.0
            for item in question.items
        ]
    return [
        operand.similarity
        * (
            item in operand.by_type
            if isinstance(item, EntityType)
            else not item.inverse and item.field in operand.by_field
        )
        for item in question.items
    ]


def word_order(question: Annotated) -> Any:
    """Return how closely each item's words precede an operand, and how closely they follow one.

    This tells "who owns X" from "what does X own". Both come three times: by meaning, by spelling,
    and where "by" is in only one of the label and the question, which reverses the direction.
    """
    is_new_word = [n == 0 or not _continues_word(question, n) for n in range(len(question.tokens))]
    places = np.cumsum(is_new_word)
    precedes, follows, is_free = np.zeros(len(places)), np.zeros(len(places)), np.ones(len(places))
    for operand in question.sure_operands:
        gaps = (places[operand.first] - places, places - places[operand.last])
        precedes, follows = np.maximum([precedes, follows], _CLOSENESS[np.clip(gaps, 0, 5)])
        is_free[operand.first : operand.last + 1] = 0
    sides = (np.stack([precedes, follows]) * is_free)[:, :, None]
    by_meaning = (sides * question.matches[:, :, LEAD]).max(axis=1)
    by_spelling = (sides * question.matches[:, :, SPELT_IN_FULL]).max(axis=1)
    lexicon = question.lexicon
    is_passive_label = lexicon.label_shapes[
        [lexicon.index[i] for i in question.items], ENDS_WITH_BY
    ]
    is_passive = any(token.folded in ("by", "被", "由") for token in question.tokens)
    return np.vstack([by_meaning, by_spelling, by_meaning * (is_passive_label != is_passive)]).T


def _continues_word(question: Annotated, place: int) -> bool:
    """Whether a token is a later character of a Chinese word."""
    word = question.words[place] if 0 < place < len(question.words) else None
    return word == question.words[place - 1] and word != question.tokens[place].folded


def _token_flags(question: Annotated, place: int, quoted: Sequence[tuple[int, int]]) -> list[float]:
    token, text = question.tokens[place], question.text
    said, word = text[token.start : token.end], token.folded
    return [
        1.0,
        token.is_word,
        word in FUNCTION_WORDS,
        place > 0 and said[0].isupper(),
        len(said) > 1 and said.isupper(),
        word.isdigit(),
        token.is_word and not word.isalpha() and not word.isdigit(),
        word.endswith("est"),
        word.endswith("er"),
        word.endswith("s"),
        word.endswith("ed"),
        word.endswith("ing"),
        not word.isascii() and is_chinese(word),
        word in _NEGATIONS,
        _continues_word(question, place),
        _continues_word(question, place + 1),
        any(start <= token.start < end for start, end in quoted),
        1 / (1 + place),
        1 / (len(question.tokens) - place),
    ]


@lru_cache(maxsize=1 << 14)
def _item_flags(item: Item, schema: Schema) -> list[float]:
    if isinstance(item, EntityType):
        own = [field for field in schema.fields if field.source == item]
        links = sum(field.target is not None for field in own)
        incoming = sum(field.target == item for field in schema.fields)
        sizes = [math.log1p(count) / 2 for count in (len(own), links, incoming)]
        return [1.0, *sizes, *[0.0] * 12]
    field = item.field
    are_years = bool(field.numbers) and all(1000 <= n <= 2100 for n in field.numbers)
    return [
        *[0.0] * 4,
        1.0,
        item.inverse,
        field.target is not None,
        field.target == field.source,
        bool(field.numbers),
        bool(field.units),
        field.has_dates,
        are_years,
        field.is_yes_or_no,
        field.is_dated,
        math.log(len(field.sample) or 1) / 4,
        any(isinstance(node, str) for node in field.sample),
    ]


def _operand_flags(question: Annotated, operand: Operand) -> list[float]:
    if isinstance(operand, Carried):
        return [0.0] * _OPERAND_FLAGS
    length = operand.last - operand.first
    is_inside = any(
        other.first <= operand.first and operand.last <= other.last
        for other in question.operands
        if other.last - other.first > length and operand.first >= 0
    )
    common = [min(length, 4) / 4, is_inside]
    if isinstance(operand, Mention):
        said = question.tokens[operand.first : operand.last + 1]
        is_label = bool(said) and all(token.folded in question.lexicon.words for token in said)
        kinds = [kind == (operand.match if operand.is_named else "topic") for kind in _MATCH_KINDS]
        own = [1.0, operand.similarity, is_label, bool(operand.by_type)]
        return [*common, *own, *[0.0] * 6, *kinds]
    literal = operand.literal
    own = [1.0, literal.number is not None, bool(literal.unit), literal.is_ordinal]
    own += [literal.dates is not None, literal.number == 1]
    return [*common, *[0.0] * 4, *own, *[0.0] * len(_MATCH_KINDS)]


def _pairs(question: Annotated, first_hop: int, holds: Any) -> Any:
    """Return how each pair of nodes is related, with shape (nodes, nodes), to bias attention."""
    tokens, first_operand, count = len(question.tokens), question.first_operand, len(question.nodes)
    kinds = np.searchsorted([tokens, first_hop, first_operand], np.arange(count), side="right")
    pairs = (kinds[:, None] * _KINDS + kinds).astype(np.uint8)

    # Tokens and operands have places in the question. Overlapping ones are at distance 0.
    placed = [n for n, operand in enumerate(question.operands) if operand.first >= 0]
    rows = np.array([*range(tokens), *(first_operand + n for n in placed)])
    firsts = np.array([*range(tokens), *(question.operands[n].first for n in placed)])
    lasts = np.array([*range(tokens), *(question.operands[n].last for n in placed)])
    gaps = np.maximum(firsts - lasts[:, None], 0) + np.minimum(lasts - firsts[:, None], 0)
    is_operand = (rows >= tokens).astype(int)
    block = (2 * is_operand[:, None] + is_operand) * _DISTANCES
    pairs[np.ix_(rows, rows)] = FIRST_DISTANCE + block + gaps.clip(-REACH, REACH) + REACH

    types = {item: n for n, item in enumerate(question.items) if isinstance(item, EntityType)}
    hops = [item for item in question.items if isinstance(item, Hop)]
    starts = np.array([types.get(hop.start or EntityType(None), -1) for hop in hops], int)
    ends = np.array([types.get(hop.end or EntityType(None), -2) for hop in hops], int)
    of_types, of_hops = slice(tokens, first_hop), slice(first_hop, first_operand)
    owns, leads = (np.arange(len(types))[:, None] == side for side in (starts, ends))
    joined = owns.astype(int) @ leads.T > 0
    pairs[of_types, of_types][joined | joined.T] = _JOINED
    pairs[of_types, of_hops][leads], pairs[of_hops, of_types][leads.T] = _LED_TO, _LEADS_TO
    pairs[of_types, of_hops][owns], pairs[of_hops, of_types][owns.T] = _OWNS, _OWNED
    between_hops, onward = pairs[of_hops, of_hops], ends[:, None] == starts
    between_hops[onward], between_hops[onward.T] = _ONWARD, _BACK
    between_hops[starts[:, None] == starts] = _SIBLING
    pairs[first_operand:, tokens:first_operand][holds > 0] = _HELD
    pairs[tokens:first_operand, first_operand:][holds.T > 0] = _HOLDS
    np.fill_diagonal(pairs[tokens:, tokens:], _SELF)
    return pairs
