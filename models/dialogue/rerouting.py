"""Feedback on a dialogue that the switch routed, which may say that it chose the wrong kind."""

from dataclasses import dataclass

from msgspec.structs import replace

from pliant.models.dialogue.turns import Turn, as_recorded
from pliant.models.errors import InputError
from pliant.models.responses.transcripts import Library, StockHistory


@dataclass
class Routed:
    """What must outlast such a dialogue, so that the other side can learn from its feedback.

    Each side learns only from turns of its own, so feedback for the side that did not reply first
    adds those turns, ending in a hand-off.
    """

    text: str
    libraries: dict[str, Library]
    """By domain, with the one that fitted the text best first."""
    history: StockHistory
    stock_turn: Turn | None
    unused: tuple[Turn, ...]
    """The turns that the graph's side took before a stock reply was preferred."""

    def for_reply(self, reply: str, next_turn: int) -> list[Turn]:
        """Return the turn to add, if any, so that `stock_turn` is one that may have this reply."""
        if self.stock_turn:
            domain = self.stock_turn.domain or ""
            if reply not in self.libraries[domain]:
                raise InputError(f"the domain {domain} has no reply {reply!r:.100}")
            return []
        domains = [name for name, library in self.libraries.items() if reply in library]
        if not domains:
            raise InputError(f"no domain has a reply {reply!r:.100}")
        earlier = as_recorded(self.history.in_domain(domains[0]))
        self.stock_turn = Turn(
            turn=next_turn, action="hand_off", text=self.text, domain=domains[0], earlier=earlier
        )
        return [self.stock_turn]

    def for_query(self, next_turn: int) -> list[Turn]:
        """Return the turns to add, if any, so that the dialogue has a question about the graph."""
        unused, self.unused = self.unused, ()
        turns = (*unused, Turn(turn=0, action="hand_off")) if unused else ()
        return [replace(turn, turn=number) for number, turn in enumerate(turns, next_turn)]
