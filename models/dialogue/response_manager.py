"""The dialogue manager for a domain of stock replies."""

import numpy as np
from msgspec.structs import replace

from pliant.models.dialogue.reply import Option, Reply
from pliant.models.dialogue.turns import MAX_TURNS, Turn, checked_text
from pliant.models.embeddings import Vectors
from pliant.models.errors import InputError
from pliant.models.responses.hand_off_budget import HandOffBudget
from pliant.models.responses.histories import WINDOW, build_histories, embed_texts
from pliant.models.responses.selector import Selector
from pliant.models.responses.transcripts import Exchange
from pliant.models.time import Instant

_SUGGESTED = 3


class ResponseManager:
    """Runs one dialogue. A hand-off covers a single turn, and the dialogue goes on after it."""

    def __init__(
        self,
        domain: str,
        selector: Selector,
        version: int,
        hand_off_budget: HandOffBudget,
        hand_off_text: str,
    ) -> None:
        self.turns: list[Turn] = []
        self.options: list[Option] = []
        self._domain = domain
        self._selector = selector
        self._version = version
        self._hand_off_budget = hand_off_budget
        self._hand_off_text = hand_off_text
        self._recent: list[Exchange] = []
        self._embeddings: list[Vectors] = []

    def say(self, text: str, _: Instant) -> Reply:
        if len(self.turns) == MAX_TURNS:
            raise InputError(f"a dialogue may have at most {MAX_TURNS} turns")
        text, library = checked_text(text), self._selector.library
        (embedding,) = embed_texts([text], self._selector.encoder)
        self._embeddings = [*self._embeddings[-WINDOW:], embedding]
        self._recent = [*self._recent[-WINDOW:], Exchange(text)]
        ids = list(library)
        history = build_histories([tuple(self._recent)], ids, np.stack(self._embeddings))
        probabilities, scores = self._selector.fit.predict(history)
        likeliest = np.argsort(-probabilities[-1])[:_SUGGESTED]
        reply = None if self._hand_off_budget.hands_off(float(scores[-1])) else ids[likeliest[0]]
        self._recent[-1] = Exchange(text, reply)
        result = Reply(
            "reply" if reply else "hand_off",
            library[reply] if reply else self._hand_off_text,
            self._version,
            reply=reply,
            suggestions={ids[n]: round(float(probabilities[-1, n]), 4) for n in likeliest},
        )
        self.turns.append(
            Turn(
                turn=len(self.turns),
                action=result.action,
                text=text,
                version=self._version,
                domain=self._domain,
                reply=reply,
            )
        )
        return result

    def choose(self, option: Option | None, _: Instant) -> Reply:
        raise InputError("a dialogue of stock replies offers no options")

    def resolve(self, reply: str | None, turn: int | None) -> int | None:
        """Validate feedback, and return its turn, or None if it is about the whole dialogue.

        If that turn was handed off, the reply that staff gave enters the selector's history.
        """
        if reply is not None and reply not in self._selector.library:
            raise InputError(f"the domain {self._domain} has no reply {reply!r:.100}")
        if reply is None and turn is None:
            return None
        turn = len(self.turns) - 1 if turn is None else turn
        if turn not in range(len(self.turns)):
            raise InputError(f"the dialogue has had {len(self.turns)} turns, numbered from 0")
        offset = turn - len(self.turns)
        if reply and self.turns[turn].action == "hand_off" and -offset <= len(self._recent):
            self._recent[offset] = replace(self._recent[offset], reply=reply)
        return turn
