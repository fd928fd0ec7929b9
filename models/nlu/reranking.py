"""The parser's second stage: scoring whole queries, once they have been run.

The network scores one decision at a time. This linear model adds what only a whole query shows,
such as words that nothing in it explains, and calibrates the result against "none of these".
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from pliant.models.graph.deltas import Value
from pliant.models.graph.schema import Hop
from pliant.models.nlu.actions import KEYWORDS, Keyword
from pliant.models.nlu.annotation import Annotated, Constant
from pliant.models.nlu.lexicon import MATCHES
from pliant.models.nlu.linking.mentions import Mention
from pliant.models.nlu.search import Derivation
from pliant.models.policy.encoding import Vectors
from pliant.models.query.query import Query, as_lookup
from pliant.models.query.results import Result
from pliant.models.text import FUNCTION_WORDS

SIGNALS = (
    "log-probability",
    "actions",
    "empty lookup",
    "empty answer",
    "empty, of a field that was not said",
    "zero count",
    "repeated column",
    "unused operand words",
    "unused items",
    "unexpected nodes",
    "unused names and numbers",
    "unexplained label words",
    "weakest match of a field",
    "inexact names",
    "words unlike any used item",
    "answer repeats the question",
    "refusal: log-probability",
    "refusal",
    "other",
    "other: tokens",
    "other: lacking words",
    "other: words unlike any item",
    "other: log-probability of the best",
)
"""What is measured of a query, of a refusal, and of "some other query that the beam missed"."""

UNTRAINED = np.array([name.endswith("log-probability") for name in SIGNALS], np.float32)
UNTRAINED[SIGNALS.index("other")] = -3

_OF_QUERY = SIGNALS.index("refusal: log-probability")
_NEAREST, _SPELT_IN_FULL, _NAMES_VALUE = 0, 4, MATCHES


def used_nodes(question: Annotated, actions: Sequence[int]) -> NDArray[np.bool]:
    """Return which nodes some actions point at, with the tokens of the operands among them."""
    is_used = np.zeros(len(question.nodes), bool)
    nodes = [action - KEYWORDS for action in actions if action >= KEYWORDS]
    is_used[nodes] = True
    for node, following in zip(nodes, [*nodes[1:], len(is_used)], strict=False):
        if node >= question.first_operand:
            operand = question.operands[node - question.first_operand]
            is_used[max(0, operand.first) : operand.last + 1] = True
        elif following < len(question.tokens):
            is_used[node:following] = True
    return is_used


class Signals:
    """Measures the candidates for one question."""

    def __init__(self, question: Annotated, tags: Vectors, links: Vectors) -> None:
        """`tags` are the chances of `Memory.tags`, and `links` those of `Features`."""
        self._question, self._links = question, links
        self._expected, self._lacking = tags[:, 0], tags[: len(question.tokens), 1]
        tokens, items = len(question.tokens), slice(len(question.tokens), question.first_operand)
        self._spelt = links[:, items, _SPELT_IN_FULL]
        self._is_hop = np.array([isinstance(item, Hop) for item in question.items])
        self._is_label = self._spelt.max(axis=1) > 0.7
        self._is_named = np.zeros(tokens, bool)
        for operand in question.operands:
            if operand.first >= 0 and (isinstance(operand, Constant) or operand.similarity > 0.9):
                self._is_named[operand.first : operand.last + 1] = True
        self._nearest = links[:, items, _NEAREST]
        is_content = [t.is_word and t.folded not in FUNCTION_WORDS for t in question.tokens]
        self._is_content = np.array(is_content) & ~self._is_named
        mentions = [o for o in question.operands if isinstance(o, Mention)]
        self._named = {id_ for m in mentions for ids in m.by_type.values() for id_ in ids}
        self._named.update(str(n) for m in mentions for nodes in m.by_field.values() for n in nodes)

    def of_query(self, derivation: Derivation, query: Query, result: Result | None) -> Vectors:
        """Measure a query. Its result is None if it could not be run."""
        question, tokens = self._question, len(self._question.tokens)
        is_used = used_nodes(question, derivation.actions)
        items = slice(tokens, question.first_operand)
        missed = self._expected * ~is_used
        used_items = is_used[items]
        explained = self._spelt[:, used_items].max(axis=1, initial=0)
        unexplained = (self._spelt.max(axis=1) - explained) * (self._is_label & ~is_used[:tokens])
        support = self._links[:, items][:, used_items & self._is_hop][..., [_NEAREST, _NAMES_VALUE]]
        operands = zip(question.operands, is_used[question.first_operand :], strict=True)
        is_lookup, rows = as_lookup(query) is not None, result and result.rows
        signals = [
            derivation.log_probability,
            len(derivation.actions) / 10,
            rows == [] and is_lookup,
            rows == [] and not is_lookup,
            (rows == [])
            * (1 - self._spelt[:, used_items & self._is_hop].max(axis=0).min(initial=1)),
            rows == [(Value(0),)] and query.select[0].aggregate == "count",
            len(set(query.select)) < len(query.select),
            missed[:tokens].max(),
            missed[items].sum(),
            ((1 - self._expected) * is_used)[tokens:].sum(),
            min(2, (self._is_named & ~self._is_label & ~is_used[:tokens]).sum()),
            min(3.0, unexplained.sum()),
            support.max(axis=(0, 2)).min(initial=1) - 1,
            sum(1 - o.similarity for o, used in operands if used and not isinstance(o, Constant)),
            self._unlike(self._nearest[:, used_items]) - self._unlike(self._nearest),
            bool(rows) and not query.order and all(row[0] in self._named for row in rows or ()),
        ]
        return np.array([*signals, *[0] * (len(SIGNALS) - _OF_QUERY)], np.float32)

    def of_refusal(self, derivation: Derivation) -> Vectors:
        assert isinstance(derivation.outcome, Keyword)
        return np.array([*[0] * _OF_QUERY, derivation.log_probability, 1, *[0] * 5], np.float32)

    def of_other(self, best_log_probability: float) -> Vectors:
        length = np.log(len(self._question.tokens) / 10)
        unlike = self._unlike(self._nearest) / max(1, self._is_content.sum())
        signals = [1, length, self._lacking.max(), unlike, max(-10.0, best_log_probability)]
        return np.array([*[0] * (_OF_QUERY + 2), *signals], np.float32)

    def _unlike(self, cosines: Vectors) -> float:
        """Add up how far each content word is from the nearest of some items."""
        return float((1 - cosines.max(axis=1, initial=0))[self._is_content].sum())

    def lacking_words(self) -> str:
        """Return the run of words that most likely names what the graph lacks, if there is one."""
        first = last = int(self._lacking.argmax())
        if (peak := self._lacking[first]) < 0.3:
            return ""
        while first > 0 and self._lacking[first - 1] > peak / 2:
            first -= 1
        while last + 1 < len(self._lacking) and self._lacking[last + 1] > peak / 2:
            last += 1
        return self._question.text[slice(*self._question.span(first, last))]
