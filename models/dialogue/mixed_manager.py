"""The dialogue manager of a bot that has both a graph and stock replies."""

from collections.abc import Mapping
from dataclasses import replace

from msgspec import structs

from pliant.models.dialogue.conversation import Conversation, Correction
from pliant.models.dialogue.manager import DialogueManager
from pliant.models.dialogue.reply import Option, Reply
from pliant.models.dialogue.rerouting import Routed
from pliant.models.dialogue.stock_replies import StockDomain
from pliant.models.dialogue.switch import Route, route, switch_features
from pliant.models.dialogue.turns import Turn, as_recorded
from pliant.models.embeddings import Vectors
from pliant.models.responses.transcripts import Exchange
from pliant.models.time import Instant


class MixedManager:
    """Lets the switch decide who replies to each utterance.

    A stock reply ends its dialogue as an answer does, and the conversation keeps its history.
    """

    def __init__(
        self,
        graph: DialogueManager,
        domains: Mapping[str, StockDomain],
        switch: Vectors,
        earlier: Conversation,
    ) -> None:
        self._graph, self._domains, self._switch, self._earlier = graph, domains, switch, earlier
        self._stock_turn: Turn | None = None
        self._heard = ""
        self.route: Route | None = None
        self._unused: tuple[Turn, ...] = ()

    @property
    def options(self) -> list[Option]:
        return [] if self._stock_turn else self._graph.options

    @property
    def turns(self) -> tuple[Turn, ...]:
        return (*self._graph.turns, *filter(None, [self._stock_turn]))

    @property
    def correction(self) -> Correction | None:
        return self._graph.correction

    @property
    def conversation(self) -> Conversation:
        """A stock reply keeps the last answer for follow-ups, and an answer keeps the domain.

        An FAQ stands alone, so it only interrupts a domain's dialogue, as an answer does.
        """
        turn, stock = self._stock_turn, self._earlier.stock
        if turn and turn.domain and not self._domains[turn.domain].selector.is_faq:
            stock = stock.after(turn.domain, Exchange(turn.text or "", turn.reply))
        else:
            stock = structs.replace(stock, is_interrupted=bool(stock.domain))
        return (self._earlier if turn else self._graph.conversation)._replace(stock=stock)

    @property
    def routed(self) -> Routed | None:
        """What feedback on this dialogue needs, once the switch has routed a text."""
        if self.route is None:
            return None
        names = dict.fromkeys([self.route.domain, *self._domains])
        libraries = {name: self._domains[name].selector.library for name in names}
        return Routed(self._heard, libraries, self._earlier.stock, self._stock_turn, self._unused)

    def say(self, text: str, at: Instant, limit: int | None = None) -> Reply:
        graph = self._graph.fork()
        graph.hear(text, at)
        if not graph.has_heard_choice:
            self._heard = graph.text
            self.route = route(self._switch, self.features(graph))
            if self.route.kind == "stock":
                self._unused = graph.turns[len(self._graph.turns) :]
                return self._stock_reply(self._domains[self.route.domain])
        self._graph = graph
        is_for_person = not graph.has_heard_choice and self.route and self.route.kind == "person"
        return graph.reply(limit, hands_off=bool(is_for_person))

    def choose(self, option: Option | None, at: Instant, limit: int | None = None) -> Reply:
        return self._graph.choose(option, at, limit)

    def features(self, heard: DialogueManager) -> dict[str, Vectors]:
        """Return the switch's input for each domain, given a manager that has heard the text."""
        found, history = heard.interpretation, self._earlier.stock
        return {
            name: switch_features(
                found, domain.selector.embed(heard.text), name, domain.selector, history
            )
            for name, domain in self._domains.items()
        }

    def _stock_reply(self, domain: StockDomain) -> Reply:
        earlier = self._earlier.stock.in_domain(domain.name)
        reply = domain.respond((*earlier, Exchange(self._heard)))
        self._stock_turn = Turn(
            turn=len(self._graph.turns),
            action=reply.action,
            text=self._heard,
            version=reply.version,
            domain=domain.name,
            reply=reply.reply,
            earlier=as_recorded(earlier),
        )
        return replace(reply, action="answer" if reply.reply else "hand_off")
