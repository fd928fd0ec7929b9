"""Choosing one stock reply, or handing the turn to staff."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from pliant.models.dialogue.reply import Reply
from pliant.models.responses.hand_off_budget import HandOffBudget
from pliant.models.responses.histories import WINDOW, build_histories
from pliant.models.responses.selector import Selector
from pliant.models.responses.transcripts import Library, Transcript

_SUGGESTED = 3
_SURE_OF_FAQ = 0.25


@dataclass(frozen=True)
class StockDomain:
    """One domain, as a bot serves it."""

    name: str
    selector: Selector
    version: int
    hand_off_budget: HandOffBudget
    hand_off_text: str
    revised: Mapping[str, str | None] = field(default_factory=dict)
    """The present text of replies that the selector may predate. None means withdrawn."""

    @property
    def library(self) -> Library:
        """The selector's replies that may still be given, in their present words."""
        texts = {id_: self.revised.get(id_, text) for id_, text in self.selector.library.items()}
        return {id_: text for id_, text in texts.items() if text}

    def respond(self, exchanges: Transcript) -> Reply:
        """Reply to the last exchange. If the best reply is withdrawn, staff get the turn."""
        recent, library, ids = exchanges[-WINDOW - 1 :], self.library, list(self.selector.library)
        embeddings = np.stack([self.selector.embed(exchange.said) for exchange in recent])
        probabilities, scores = self.selector.fit.predict(
            build_histories([recent], ids, embeddings)
        )
        ranked = [(ids[n], float(probabilities[-1, n])) for n in np.argsort(-probabilities[-1])]
        suggested = [(id_, round(share, 4)) for id_, share in ranked if id_ in library][:_SUGGESTED]
        best, probability = ranked[0]
        if best not in library or self._is_for_staff(probability, float(scores[-1])):
            return Reply(
                "hand_off",
                self.hand_off_text,
                self.version,
                suggestions=dict(suggested),
                domain=self.name,
            )
        return Reply(
            "reply",
            library[best],
            self.version,
            reply=best,
            suggestions=dict(suggested),
            domain=self.name,
        )

    def _is_for_staff(self, probability: float, deferral_score: float) -> bool:
        """The deferral model knows only flows, so for FAQs the selector's own doubt decides."""
        if self.selector.is_faq:
            return self.hand_off_budget.allows(is_wanted=probability < _SURE_OF_FAQ)
        return self.hand_off_budget.hands_off(deferral_score)
