"""The parser's second stage: scoring whole queries, once they have been run.

The network scores one decision at a time. This linear model adds what only a whole query shows,
such as words that nothing in it explains, and calibrates the result against "none of these".
"""

import re
from collections.abc import Mapping, Sequence
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from pliant.models.embeddings import Vectors
from pliant.models.graph.deltas import Value
from pliant.models.graph.schema import Hop
from pliant.models.nlu.actions import KEYWORDS, Keyword
from pliant.models.nlu.annotation import Annotated, Operand
from pliant.models.nlu.carried import Carried
from pliant.models.nlu.features import Features, word_order
from pliant.models.nlu.lexicon import LEAD, MATCHES, NEAREST, SPELT_IN_FULL
from pliant.models.nlu.mentions import Mention
from pliant.models.nlu.search import Derivation
from pliant.models.query.query import Compare, Query, Step, as_lookup, relations_in
from pliant.models.query.results import Result
from pliant.models.text import FUNCTION_WORDS, is_chinese

SIGNALS = (
    "log-probability",
    "log-probability, in Chinese",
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
    "last hop that no word calls for",
    "time on facts that have none",
    "direction agrees with word order",
    "lacking words, and no condition",
    "yes or no to a choice",
    "log-probability, in a conversation",
    "refers to the conversation",
    "repeats the last query",
    "keeps some conditions, but not all",
    "refusal: log-probability",
    "refusal",
    "refusal: word most unlike any item",
    "other",
    "other: in a conversation",
    "other: tokens",
    "other: lacking words",
    "other: words unlike any item",
    "other: log-probability of the best",
)
"""What is measured of a query, of a refusal, and of "some other query that the beam missed"."""

UNTRAINED = np.array([name.endswith("log-probability") for name in SIGNALS], np.float32)
UNTRAINED[SIGNALS.index("other")] = -3

_PLACES = {name: place for place, name in enumerate(SIGNALS)}
_NAMES_VALUE = MATCHES
# This is looser than `is_verbal`, which words replies. The shipped reranker was fitted with it.
_MAY_BE_VERB = re.compile(r"[a-z]+s|[a-z]+ (to|by|on|from|into)")
_CHOICE = re.compile(
    r"^(is|are|was|were|does|do|did) (?!there|any).* or (?!not|more|less|\w+er\b)|还 是"
)
_NAMING = re.compile("name|title|名", re.IGNORECASE)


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


def _in_order(signals: Mapping[str, float]) -> Vectors:
    """Return some signals in the order of `SIGNALS`, with 0 for the others."""
    row = np.zeros(len(SIGNALS), np.float32)
    row[[_PLACES[name] for name in signals]] = list(signals.values())
    return row


class Signals:
    """Measures the candidates for one question."""

    def __init__(self, question: Annotated, tags: Vectors, features: Features) -> None:
        """`tags` are the sigmoids of `Memory.tags`, with shape (nodes, 2)."""
        self._question, self._is_chinese = question, is_chinese(question.text)
        self._links = links = features.links
        self._is_rare = features.words[: len(question.tokens)] == 0
        self._expected, self._lacking = tags[:, 0], tags[: len(question.tokens), 1]
        tokens, items = len(question.tokens), slice(len(question.tokens), question.first_operand)
        self._spelt = links[:, items, SPELT_IN_FULL]
        self._is_hop = np.array([isinstance(item, Hop) for item in question.items])
        self._is_label = self._spelt.max(axis=1) > 0.7
        self._is_named = np.zeros(tokens, bool)
        for operand in question.sure_operands:
            self._is_named[operand.first : operand.last + 1] = True
        self._nearest = links[:, items, NEAREST]
        is_content = [t.is_word and t.folded not in FUNCTION_WORDS for t in question.tokens]
        self._is_content = np.array(is_content) & ~self._is_named
        self._unlike_any = self._unlike(self._nearest)
        said = zip(question.tokens, self._is_named, strict=True)
        masked = " ".join("_" if is_name else token.folded for token, is_name in said)
        self._offers_choice = _CHOICE.search(masked) is not None
        mentions = [o for o in question.operands if isinstance(o, Mention) and o.is_named]
        self._named = {id_ for m in mentions for ids in m.by_type.values() for id_ in ids}
        self._named.update(str(n) for m in mentions for nodes in m.by_field.values() for n in nodes)

    def of_query(self, derivation: Derivation, query: Query, result: Result | None) -> Vectors:
        """Measure a query. Its result is None if it could not be run."""
        question, tokens = self._question, len(self._question.tokens)
        is_used = used_nodes(question, derivation.actions)
        items = slice(tokens, question.first_operand)
        missed = self._expected * ~is_used
        used_items = is_used[items]
        followed = relations_in(query)
        touched = used_items | [
            isinstance(item, Hop) and item.field.relation in followed for item in question.items
        ]
        explained = self._spelt[:, touched].max(axis=1, initial=0)
        unexplained = (self._spelt.max(axis=1) - explained) * (self._is_label & ~is_used[:tokens])
        support = self._links[:, items][:, used_items & self._is_hop][..., [NEAREST, _NAMES_VALUE]]
        operands = list(compress(question.operands, is_used[question.first_operand :]))
        hops = {
            item: n
            for n, item in enumerate(question.items)
            if used_items[n] and isinstance(item, Hop)
        }
        is_lookup, rows = as_lookup(query) is not None, result and result.rows
        is_empty, used_hops = rows == [], used_items & self._is_hop
        least_spelt = self._spelt[:, used_hops].max(axis=0).min(initial=1)
        names = [o for o in operands if isinstance(o, Mention) and o.is_named]
        unused_names = self._is_named & ~self._is_label & ~is_used[:tokens]
        is_echo = bool(rows) and all(row[0] in self._named for row in rows or ())
        kept = (hop for o in operands if isinstance(o, Carried) for path in o.paths for hop in path)
        is_dated = any(hop.field.is_dated for hop in (*hops, *kept))
        unlike = self._unlike(self._nearest[:, touched]) - self._unlike_any
        is_unfiltered = not (query.entities or query.where or query.having or query.order)
        return _in_order(
            {
                "log-probability": derivation.log_probability,
                "log-probability, in Chinese": derivation.log_probability * self._is_chinese,
                "actions": len(derivation.actions) / 10,
                "empty lookup": is_empty and is_lookup,
                "empty answer": is_empty and not is_lookup,
                "empty, of a field that was not said": is_empty * (1 - least_spelt),
                "zero count": rows == [(Value(0),)] and query.select[0].aggregate == "count",
                "repeated column": len(set(query.select)) < len(query.select),
                "unused operand words": missed[:tokens].max(),
                "unused items": missed[items].sum(),
                "unexpected nodes": ((1 - self._expected) * is_used)[tokens:].sum(),
                "unused names and numbers": min(2, unused_names.sum()),
                "unexplained label words": min(3.0, unexplained.sum()),
                "weakest match of a field": support.max(axis=(0, 2)).min(initial=1) - 1,
                "inexact names": sum(1 - name.similarity for name in names),
                "words unlike any used item": unlike,
                "answer repeats the question": is_echo and not query.order,
                "last hop that no word calls for": self._uncalled_last_hop(query, hops),
                "time on facts that have none": bool(query.during)
                and not (query.entities or is_dated),
                "direction agrees with word order": self._agreement(query, hops),
                "lacking words, and no condition": self._lacking.max() * is_unfiltered,
                "yes or no to a choice": query.ask and self._offers_choice,
                **self._of_context(derivation, query, operands),
            }
        )

    def _of_context(
        self, derivation: Derivation, query: Query, operands: Sequence[Operand]
    ) -> dict[str, float]:
        """Measure how a query, which uses these operands, relates to the conversation's last."""
        if not (parts := self._question.carried):
            return {}
        kept = {part in operands for part in parts if part.condition}
        return {
            "log-probability, in a conversation": derivation.log_probability,
            "refers to the conversation": any(operand.first < 0 for operand in operands),
            "repeats the last query": query == parts[0].query
            and any(o.first < 0 for o in operands),
            "keeps some conditions, but not all": len(kept) > 1,
        }

    def of_refusal(self, derivation: Derivation) -> Vectors:
        assert isinstance(derivation.outcome, Keyword)
        nearest = self._nearest.max(axis=1)[self._is_content & self._is_rare].min(initial=0.6)
        return _in_order(
            {
                "refusal": 1,
                "refusal: log-probability": derivation.log_probability,
                "refusal: word most unlike any item": 5 * (0.6 - nearest),
            }
        )

    def of_other(self, best_log_probability: float) -> Vectors:
        content_words = max(1, self._is_content.sum())
        return _in_order(
            {
                "other": 1,
                "other: in a conversation": bool(self._question.carried),
                "other: tokens": np.log(len(set(self._question.words)) / 10),
                "other: lacking words": self._lacking.max(),
                "other: words unlike any item": self._unlike_any / content_words,
                "other: log-probability of the best": max(-10.0, best_log_probability),
            }
        )

    def _uncalled_last_hop(self, query: Query, hops: Mapping[Hop, int]) -> float:
        """Return 1 if the answer goes one hop further than any word asks, and not to a name.

        In Spider, "who" is answered by a column of the person, so the network leans to add one.
        """
        path, lexicon = query.select[0].path, self._question.lexicon
        if len(path) < 2 or _NAMING.search(lexicon.taxonomy[path[-1].relation].title):
            return 0.0
        places = [n for hop, n in hops.items() if hop.field.relation == path[-1].relation]
        if (repeats := path.count(path[-1])) > 1 and self._is_label[self._is_content].all():
            spelling = (self._spelt[:, places].max(axis=1, initial=0) > 0.7) & self._is_content
            runs = np.count_nonzero(np.diff(spelling, prepend=False) & spelling)
            return float(runs < repeats)
        lead = self._question.matches[self._is_content][:, places, LEAD].max(initial=0)
        return float(np.clip(1 - lead / 0.15, 0, 1)) if places else 0.0

    def _agreement(self, query: Query, hops: Mapping[Hop, int]) -> float:
        """Return up to 1 if a name before a verb is the subject, or a name after it the object.

        It is 0 unless the query has one link within a type, whose label may be a verb.
        """
        links = {hop.field: n for hop, n in hops.items() if hop.field.target == hop.field.source}
        if len(links) != 1 or "of" in self._question.words:
            return 0.0
        ((field, place),) = links.items()
        if not _MAY_BE_VERB.fullmatch(self._question.lexicon.taxonomy[field.relation].title):
            return 0.0
        _, _, precedes, follows, *in_other_voice = word_order(self._question)[place]
        named_is_subject = (follows - precedes) * (-1 if any(in_other_voice) else 1)
        path, test = query.select[0].path, query.where
        if query.entities and path[:1] == (Step(field.relation),):
            return float(named_is_subject)
        is_reverse = isinstance(test, Compare) and test.column.path == (Step(field.relation),)
        return -float(named_is_subject) if is_reverse else 0.0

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
