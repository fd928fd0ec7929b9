"""One dialogue of a `Bot`: it runs the dialogue manager, and records turns and feedback."""

import threading
import uuid
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import msgspec

from pliant.models.dialogue.conversation import dump_context
from pliant.models.dialogue.manager import DialogueManager
from pliant.models.dialogue.mixed_manager import MixedManager
from pliant.models.dialogue.reply import Option, Reply
from pliant.models.dialogue.rerouting import Routed
from pliant.models.dialogue.response_manager import ResponseManager
from pliant.models.dialogue.turns import ENDINGS, Turn
from pliant.models.errors import InputError
from pliant.models.query.query import Query
from pliant.models.query.validation import convert_query, query_data
from pliant.streams.log.topics import Topic
from pliant.streams.runtime.clock import now

_Record = Callable[[Topic, list[dict[str, Any]]], None]
_Manager = DialogueManager | MixedManager | ResponseManager


class Dialogue:
    """One question with its clarifications, or one conversation of stock replies.

    Get one from `Bot.start`. It keeps the policy version that it began with. `Bot` has an example.

    Attributes:
        id: The id under which its turns and feedback are recorded.
    """

    def __init__(
        self,
        engine: _Manager,
        record: _Record,
        about: dict[str, Any],
        read_query: Callable[[object], Query] = convert_query,
        keep_context: Callable[[str], None] | None = None,
        may_resolve: bool = True,
    ) -> None:
        self.id: str = about["dialogue"]
        # The manager holds query results, so it is dropped after the last reply. A server keeps
        # thousands of ended dialogues for their feedback.
        self._manager: _Manager | None = engine
        self._turn_count = 0
        self._routed: Routed | None = None
        self._read_query = read_query
        self._keep_context = keep_context
        self._record = record
        self._may_resolve = may_resolve
        self._about = about
        self._lock = threading.Lock()

    @property
    def options(self) -> list[Option]:
        """The options of the last reply."""
        manager = self._manager
        return manager.options if manager else []

    @property
    def last_turn(self) -> int:
        """The number of the last turn, for feedback on one stock reply."""
        return self._turn_count - 1

    def say(self, text: str, limit: int | None = None) -> Reply:
        """Ask the question, or respond to the last reply in words, such as "the second one".

        Args:
            text: What the user said, in at most 2,000 characters.
            limit: The most answers and rows to return. `Reply.total` still counts them all.

        Raises:
            InputError: The dialogue has ended, or an argument is invalid.
        """
        _check_limit(limit)
        return self._step(
            lambda manager: (
                manager.say(text, now())
                if isinstance(manager, ResponseManager)
                else manager.say(text, now(), limit)
            )
        )

    def choose(self, option: Option | None, limit: int | None = None) -> Reply:
        """Pick one of the last reply's options.

        Args:
            option: One of `options`, or None for "none of these".
            limit: As for `say`.

        Raises:
            InputError: The dialogue has ended, or the last reply did not offer the option.
        """
        _check_limit(limit)
        return self._step(
            lambda manager: (
                manager.choose(option, now())
                if isinstance(manager, ResponseManager)
                else manager.choose(option, now(), limit)
            )
        )

    def feedback(
        self,
        success: bool | None = None,
        *,
        source: str | None = None,
        entity: str | None = None,
        relation: str | None = None,
        path: Sequence[str] | None = None,
        answers: Sequence[str | int | float | bool] | None = None,
        rows: Sequence[Sequence[str | int | float | bool | None]] | None = None,
        query: Mapping[str, Any] | None = None,
        reply: str | None = None,
        turn: int | None = None,
        id: str | None = None,
        time: str | float | None = None,
        seq: int | None = None,
        labelled_by: str | None = None,
    ) -> None:
        """Record a user's rating, or a correction by staff. The dialogue may have ended.

        Small talk is not recorded, and neither is feedback on it.

        Args:
            success: Whether the answer was right.
            source: "agent" marks feedback from staff, which outranks a user's.
            entity: The id of the entity that was meant.
            relation: The id of the relation that was meant.
            path: The relations that were meant, if there are several hops.
            answers: The right answer, as ids, names or values.
            rows: The right answer, if it has several columns.
            query: The typed query that was meant, as plain JSON data.
            reply: The id of the right stock reply.
            turn: The turn of stock replies that this is about. With `reply`, by default the last.
            id: The event's id, so that sending it again changes nothing. By default a random one.
            time: When it was given, in ISO 8601 or epoch seconds.
            seq: Orders events that have the same time.
            labelled_by: The name of the language model that gives this feedback, if one does.

        Raises:
            InputError: An argument is invalid, or the bot is closed.
        """
        if isinstance(self._manager, ResponseManager):
            with self._lock:
                turn = self._manager.resolve(reply, turn)
        elif self._routed:
            is_about_graph = any(x is not None for x in (relation, path, answers, rows, query))
            with self._lock:
                turn = self._reroute(self._routed, reply, is_about_graph)
        elif reply is not None:
            raise InputError("a stock reply needs a dialogue of a version that has its `domain`")
        event = {
            "dialogue": self.id,
            "success": success,
            "source": source,
            "entity": entity,
            "relation": relation,
            "path": path,
            "answers": answers,
            "rows": rows,
            "query": None if query is None else query_data(self._read_query(query)),
            "reply": reply,
            "turn": turn,
            "id": id or uuid.uuid4().hex,
            "time": time,
            "seq": seq,
            "labelled_by": labelled_by,
        }
        is_small_talk = self._manager is None and not self._turn_count
        self._record(Topic.FEEDBACK, [] if is_small_talk else [event])

    def _step(self, step: Callable[[_Manager], Reply]) -> Reply:
        """Run the manager to its next reply, and record the turns that it took."""
        with self._lock:
            if (manager := self._manager) is None:
                raise InputError("this dialogue has ended; start another for the next question")
            taken = len(manager.turns)
            reply = step(manager)
            self._turn_count = len(manager.turns)
            if reply.action in ENDINGS and not isinstance(manager, ResponseManager):
                self._manager = None
            self._routed = manager.routed if isinstance(manager, MixedManager) else None
            self._record_turns(manager.turns[taken:])
            return (
                reply
                if isinstance(manager, ResponseManager)
                else self._with_context(reply, manager)
            )

    def _record_turns(self, turns: Sequence[Turn]) -> None:
        self._record(Topic.DIALOGUE_TURNS, [self._about | t for t in msgspec.to_builtins(turns)])

    def _reroute(self, routed: Routed, reply: str | None, is_about_graph: bool) -> int | None:
        """Record the turns that feedback needs to teach, and return the stock reply's turn."""
        if reply is None and not is_about_graph:
            return None
        if (
            self._manager is not None
        ):  # the feedback settles it, and its turns take the next numbers
            if reply is None:
                return None
            self._manager = None
        count = self._turn_count
        added = routed.for_query(count) if reply is None else routed.for_reply(reply, count)
        self._turn_count += len(added)
        self._record_turns(added)
        return routed.stock_turn.turn if routed.stock_turn and reply else None

    def _with_context(self, reply: Reply, manager: DialogueManager | MixedManager) -> Reply:
        """Pass the conversation on, and send the feedback that a correction amounts to."""
        if manager.correction:
            dialogue, meant = manager.correction
            correction = {"dialogue": dialogue, "query": meant and query_data(meant)}
            verdict = {"success": False, "source": "user", "id": uuid.uuid4().hex}
            recorded = correction if self._may_resolve else {"dialogue": dialogue}
            self._record(Topic.FEEDBACK, [recorded | verdict])
            reply = replace(reply, correction=correction)
        context = dump_context(manager.conversation)
        if self._keep_context:
            self._keep_context(context)
        return replace(reply, context=context)


def _check_limit(limit: object) -> None:
    if limit is not None and (type(limit) is not int or limit < 0):
        raise InputError(f"`limit` must be a whole number, 0 or more, not {limit!r:.40}")
