"""The dialogue manager for a domain of stock replies."""

from msgspec.structs import replace

from pliant.models.dialogue.reply import Option, Reply
from pliant.models.dialogue.stock_replies import StockDomain
from pliant.models.dialogue.turns import MAX_TURNS, Turn, checked_text
from pliant.models.errors import InputError
from pliant.models.responses.histories import WINDOW
from pliant.models.responses.transcripts import Exchange
from pliant.models.time import Instant


class ResponseManager:
    """Runs one dialogue. A hand-off covers a single turn, and the dialogue goes on after it."""

    def __init__(self, domain: StockDomain) -> None:
        self.turns: list[Turn] = []
        self.options: list[Option] = []
        self._domain = domain
        self._recent: list[Exchange] = []

    def say(self, text: str, _: Instant) -> Reply:
        if len(self.turns) == MAX_TURNS:
            raise InputError(f"a dialogue may have at most {MAX_TURNS} turns")
        text, recent = checked_text(text), self._recent[-WINDOW:]
        reply = self._domain.respond((*recent, Exchange(text)))
        self._recent = [*recent, Exchange(text, reply.reply)]
        self.turns.append(
            Turn(
                turn=len(self.turns),
                action=reply.action,
                text=text,
                version=reply.version,
                domain=self._domain.name,
                reply=reply.reply,
            )
        )
        return reply

    def choose(self, option: Option | None, _: Instant) -> Reply:
        raise InputError("a dialogue of stock replies offers no options")

    def resolve(self, reply: str | None, turn: int | None) -> int | None:
        """Validate feedback, and return its turn, or None if it is about the whole dialogue.

        If that turn was handed off, the reply that staff gave enters the selector's history.
        """
        if reply is not None and reply not in self._domain.selector.library:
            raise InputError(f"the domain {self._domain.name} has no reply {reply!r:.100}")
        if reply is None and turn is None:
            return None
        turn = len(self.turns) - 1 if turn is None else turn
        if turn not in range(len(self.turns)):
            raise InputError(f"the dialogue has had {len(self.turns)} turns, numbered from 0")
        offset = turn - len(self.turns)
        if reply and self.turns[turn].action == "hand_off" and -offset <= len(self._recent):
            self._recent[offset] = replace(self._recent[offset], reply=reply)
        return turn
