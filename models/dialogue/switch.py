"""The switch, which gives an utterance to the graph, to a domain of stock replies, or to a person.

It is a multinomial logistic regression. Its features say how well the utterance fits the graph and
the domain, and never what the utterance is about, so one switch serves every deployment.
"""

from collections.abc import Mapping
from typing import Literal, NamedTuple, get_args

import numpy as np

from pliant.models.dialogue.understanding import Interpretation
from pliant.models.embeddings import Vectors
from pliant.models.responses.selector import Selector
from pliant.models.responses.transcripts import StockHistory

Kind = Literal["query", "stock", "person"]
KINDS: tuple[Kind, ...] = get_args(Kind)


class Route(NamedTuple):
    kind: Kind
    domain: str
    """The domain that fits the utterance best, whether or not that domain gets it."""


def switch_features(
    found: Interpretation,
    embedding: Vectors,
    domain: str,
    selector: Selector,
    history: StockHistory,
) -> Vectors:
    """Describe an utterance, given the parser's reading of it and its embedding for the domain."""
    belief, fit, is_faq = found.belief, selector.likeness(embedding), selector.is_faq
    best = belief.readings[0] if belief.readings else None
    understood = sum(reading.probability for reading in belief.readings)
    is_in_domain = history.domain == domain and not is_faq
    is_last = is_in_domain and not history.is_interrupted
    features = [
        1.0,
        best.probability if best else 0.0,
        understood,
        bool(best),
        bool(best and best.is_empty),
        belief.unknown_entity,
        bool(found.entities),
        min(2, len(found.stated)),
        found.schema_share,
        found.refers_back * understood,
        bool(found.small_talk),
        bool(found.small_talk) and is_in_domain,
        *(4 * cosine * is_of_kind for is_of_kind in (is_faq, not is_faq) for cosine in fit),
        is_faq,
        is_in_domain,
        is_last,
        is_in_domain and selector.library.get(history.last_reply, "").rstrip()[-1:] in ("?", "？"),
    ]
    return np.array(features, np.float32)


def route(weights: Vectors, features: Mapping[str, Vectors]) -> Route:
    """Choose the kind of reply, from each domain's features. `weights` is (features, KINDS)."""
    logits = {domain: row @ weights for domain, row in features.items()}
    stock, person = KINDS.index("stock"), KINDS.index("person")
    domain = max(logits, key=lambda name: float(logits[name][stock] - logits[name][person]))
    return Route(KINDS[int(logits[domain].argmax())], domain)
