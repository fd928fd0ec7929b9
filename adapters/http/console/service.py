"""What an operator sees and does through the server."""

import threading
from functools import cached_property
from typing import Any

import msgspec

from pliant.adapters.bot import Bot
from pliant.adapters.http import schemas
from pliant.adapters.http.event_cache import EventCache
from pliant.adapters.operations.erasure import erase_or_list
from pliant.adapters.operations.explain import explain
from pliant.adapters.operations.review_queue import find_group, find_groups
from pliant.models.errors import InputError
from pliant.models.graph.entity_linking import shortlist
from pliant.models.graph.view import Constraints
from pliant.models.time import Period, format_instant
from pliant.streams.client.admin import AdminClient, state_of
from pliant.streams.client.dialogue_stats import DialogueStats
from pliant.streams.client.lag import read_progress
from pliant.streams.client.proposals import by_urgency, decide, read_proposals
from pliant.streams.controller.state import ControllerState
from pliant.streams.log.interface import Log

_SHOWN = 200
_QUESTIONS_A_GROUP = 8
_MAX_FACTS = 500


class ConsoleService:
    """It reads the log only when asked, so a server that nobody watches pays nothing for it."""

    def __init__(self, bot: Bot, log: Log, event_cache: EventCache) -> None:
        self._bot, self._log, self._event_cache = bot, log, event_cache
        self._stats = DialogueStats(log)
        self._steering, self._reading = threading.Lock(), threading.Lock()

    def overview(self) -> dict[str, Any]:
        with self._steering:
            controller = self._admin.controller.state
            state, ignored, forgotten = (
                state_of(controller),
                {*controller.controls.ignored},
                {*controller.controls.forgotten},
            )
        with self._reading:  # the first read is long, and must not hold up a rollback
            self._stats.catch_up(forgotten)
            return state | {
                "lag": sum(each.lag for each in read_progress(self._log)),
                "over_time": self._stats.over_time(),
                "curves": self._stats.curves(),
                "failures": self._stats.failures(),
                "users": self._stats.users(ignored),
                "versions": msgspec.to_builtins(self._event_cache.versions[::-1][:_SHOWN]),
                "controls": msgspec.to_builtins(self._event_cache.controls[::-1][:_SHOWN]),
            }

    def control(self, body: schemas.Control) -> dict[str, Any]:
        with self._steering:
            record: dict[str, Any] = msgspec.to_builtins(self._admin.command(**body.model_dump()))
        if body.command == "forget" and body.user:
            return record | erase_or_list(self._log, body.user)
        return record

    def explain(self, body: schemas.Explain) -> dict[str, Any]:
        bot = self._bot
        found = explain(
            self._log, bot.subscription, bot.settings, self._controller(), body.dialogue
        )
        with self._steering:
            self._admin.command("explain", body.reason, dialogue=body.dialogue)
        return found

    def queue(self) -> list[dict[str, Any]]:
        groups = find_groups(self._log, self._bot.subscription, self._controller().controls.ignored)
        return [each.row(_QUESTIONS_A_GROUP) for each in groups[:_SHOWN]]

    def decide(self, body: schemas.Decide) -> dict[str, Any]:
        subscription = self._bot.subscription
        group = find_group(
            find_groups(self._log, subscription, self._controller().controls.ignored), body.group
        )
        relation = group.decide(self._log, subscription.graph.taxonomy, body.relation)
        return {"dialogues": len(group.episodes), "relation": relation}

    def proposals(self) -> list[dict[str, Any]]:
        return list(
            map(msgspec.to_builtins, by_urgency(read_proposals(self._log).values())[:_SHOWN])
        )

    def judge(self, body: schemas.Judge) -> dict[str, Any]:
        with self._steering:
            decide(self._log, [body.proposal], body.verdict, body.reason)
        return {"proposal": body.proposal, "status": body.verdict}

    def history(self, name: str) -> dict[str, Any]:
        """Every fact that an entity has had. It is found by its id, or else by its name."""
        graph, ever = self._bot.subscription.graph, Period()
        named = shortlist(graph.candidates(name, Constraints(ever)))
        ids = [name] if graph.relations_of(name, ever) else [each.entity.id for each in named]
        if not ids:
            raise InputError(f"the graph has no facts about {name!r:.100}")
        facts = [
            {
                "relation": graph.taxonomy[relation].title,
                "object": each.title,
                "valid_from": format_instant(each.start),
                "valid_to": format_instant(each.end),
            }
            for relation in graph.relations_of(ids[0], ever)
            for each in sorted(graph.neighbours(ids[0], relation, ever), key=lambda n: n.start)
        ]
        found = {"entity": ids[0], "name": graph.entity(ids[0]).title, "others": ids[1:]}
        return found | {"facts": facts[:_MAX_FACTS], "left_out": max(0, len(facts) - _MAX_FACTS)}

    @cached_property
    def _admin(self) -> AdminClient:
        return AdminClient(self._log)

    def _controller(self) -> ControllerState:
        with self._steering:
            return self._admin.controller.state
