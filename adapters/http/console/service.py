"""The back end of the operator's routes."""

import threading
from functools import cached_property
from typing import Any

import msgspec

from pliant.adapters.bot import Bot, context_of
from pliant.adapters.http import schemas
from pliant.adapters.http.event_cache import EventCache
from pliant.adapters.operations.erasure import erase_or_list
from pliant.adapters.operations.explain import explain
from pliant.adapters.operations.learning_wait import LearningWait
from pliant.adapters.operations.live_corrections import LiveCorrections
from pliant.adapters.operations.review_queue import ReviewQueue
from pliant.adapters.operations.spot_checks import draw_sample, record_checks
from pliant.models.errors import InputError
from pliant.models.graph.entity_linking import shortlist
from pliant.models.graph.view import Constraints
from pliant.models.query.validation import parse_query
from pliant.models.time import Period, format_instant
from pliant.streams.client.admin import AdminClient, release_status
from pliant.streams.client.dialogue_stats import DialogueStats
from pliant.streams.client.lag import read_progress
from pliant.streams.client.proposals import by_urgency, decide, read_proposals
from pliant.streams.client.scoreboard import Scoreboard
from pliant.streams.controller.state import ControllerState
from pliant.streams.log.interface import Log

_MAX_LISTED = 200
_QUESTIONS_PER_GROUP = 8
_MAX_FACTS = 500
_PERIODS = 36


class ConsoleService:
    """Reads the log only on request, so an unused console costs the server nothing."""

    def __init__(self, bot: Bot, log: Log, event_cache: EventCache) -> None:
        self._bot, self._log, self._event_cache = bot, log, event_cache
        self._stats, self._scoreboard = DialogueStats(log), Scoreboard(log)
        self._corrections = LiveCorrections(bot, log)
        self._admin_lock, self._stats_lock = threading.Lock(), threading.Lock()

    def overview(self) -> dict[str, Any]:
        with self._admin_lock:
            controller = self._admin.controller.state
            state, controls = release_status(controller), controller.controls
            ignored, forgotten = set(controls.ignored), set(controls.forgotten)
        with self._stats_lock:  # the first read is long, and must not hold up a rollback
            self._stats.catch_up(forgotten)
            self._scoreboard.catch_up(ignored)
            return state | {
                "lag": sum(progress.lag for progress in read_progress(self._log)),
                "learning": self._scoreboard.report(_PERIODS),
                "over_time": self._stats.over_time(),
                "curves": self._stats.curves(),
                "failures": self._stats.failures(),
                "users": self._stats.users(ignored),
                "versions": msgspec.to_builtins(self._event_cache.versions[::-1][:_MAX_LISTED]),
                "controls": msgspec.to_builtins(self._event_cache.controls[::-1][:_MAX_LISTED]),
            }

    def control(self, body: schemas.Control) -> dict[str, Any]:
        with self._admin_lock:
            record: dict[str, Any] = msgspec.to_builtins(self._admin.command(**body.model_dump()))
        if body.command == "forget" and body.user:
            return record | erase_or_list(self._log, body.user)
        return record

    def explain(self, body: schemas.Explain) -> dict[str, Any]:
        bot, controller = self._bot, self._controller()
        found = explain(self._log, bot.subscription, bot.settings, controller, body.dialogue)
        with self._admin_lock:
            self._admin.command("explain", body.reason, dialogue=body.dialogue)
        return found

    def review_queue(self) -> list[dict[str, Any]]:
        return [group.row(_QUESTIONS_PER_GROUP) for group in self._queue().ranked()[:_MAX_LISTED]]

    def label_group(self, body: schemas.Decide) -> dict[str, Any]:
        queue = self._queue()
        decision = queue.decide(queue.find(body.group), body.relation, body.reading, body.answer)
        return decision.row() | {"text": decision.text, "is_matched": decision.is_matched}

    def readings(self, dialogue: str) -> list[dict[str, Any]]:
        return [reading.row() for reading in self._corrections.readings(dialogue)]

    def correct(self, body: schemas.Correct) -> dict[str, Any] | None:
        bot, corrections = self._bot, self._corrections
        if body.query is not None:
            sent = corrections.pick(body.dialogue, parse_query(body.query, bot.subscription.graph))
        elif body.answer is not None:
            sent = corrections.answer(body.dialogue, body.answer)
        elif body.success:
            sent = corrections.confirm(body.dialogue)
        elif body.success is None:
            if not (implied := corrections.after_answer(body.dialogue)):
                return None
            sent = implied
        else:
            corrections.reject(body.dialogue)
            return {"status": "noted", "text": "Noted."}
        return corrections.lesson(sent, LearningWait(self._log, bot.settings, may_work=False)).row()

    def spot_checks(self) -> list[dict[str, Any]]:
        ignored = self._ignored()
        with self._stats_lock:
            self._scoreboard.catch_up(ignored)
            context = context_of(self._bot.subscription, self._bot.settings)
            return draw_sample(self._log, self._scoreboard, context)

    def record_check(self, body: schemas.SpotCheck) -> None:
        ignored = self._ignored()
        with self._stats_lock:
            self._scoreboard.catch_up(ignored)
            record_checks(self._log, self._scoreboard, {body.dialogue: body.right})

    def proposals(self) -> list[dict[str, Any]]:
        waiting = by_urgency(read_proposals(self._log).values())
        return [msgspec.to_builtins(proposal) for proposal in waiting[:_MAX_LISTED]]

    def decide_proposal(self, body: schemas.Judge) -> dict[str, Any]:
        with self._admin_lock:
            decide(self._log, [body.proposal], body.verdict, body.reason)
        return {"proposal": body.proposal, "status": body.verdict}

    def history(self, name: str) -> dict[str, Any]:
        """Return every fact that an entity has had. `name` is tried as an id, then as a name."""
        graph, ever = self._bot.subscription.graph, Period()
        named = shortlist(graph.candidates(name, Constraints(ever)))
        ids = [name] if graph.relations_of(name, ever) else [match.entity.id for match in named]
        if not ids:
            raise InputError(f"the graph has no facts about {name!r:.100}")
        facts = [
            {
                "relation": graph.taxonomy[relation].title,
                "object": edge.title,
                "valid_from": format_instant(edge.start),
                "valid_to": format_instant(edge.end),
            }
            for relation in graph.relations_of(ids[0], ever)
            for edge in sorted(graph.neighbours(ids[0], relation, ever), key=lambda e: e.start)
        ]
        found = {"entity": ids[0], "name": graph.entity(ids[0]).title, "others": ids[1:]}
        return found | {"facts": facts[:_MAX_FACTS], "left_out": max(0, len(facts) - _MAX_FACTS)}

    @cached_property
    def _admin(self) -> AdminClient:
        return AdminClient(self._log)

    def _queue(self) -> ReviewQueue:
        return ReviewQueue(self._log, self._bot.subscription, self._bot.settings, self._ignored())

    def _ignored(self) -> set[str]:
        with self._admin_lock:
            return set(self._admin.controller.state.controls.ignored)

    def _controller(self) -> ControllerState:
        with self._admin_lock:
            return self._admin.controller.state
