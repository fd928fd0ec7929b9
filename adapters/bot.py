"""A bot that answers from the graph, and swaps in each new policy version as it is published."""

import os
import threading
import uuid
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Future
from typing import Any, Self

import msgspec

from pliant.adapters.log_factory import DEFAULT_LOG, LOG_VARIABLE, Address, open_log
from pliant.adapters.model_provider import subscribed
from pliant.adapters.observability.logging_setup import keep_logs_off_stdout
from pliant.adapters.settings import Settings, load_settings
from pliant.models.dialogue.context import DialogueContext
from pliant.models.dialogue.direct_queries import answer_query
from pliant.models.dialogue.manager import DialogueManager
from pliant.models.dialogue.nlg.templates import in_language
from pliant.models.dialogue.reply import Option, Reply
from pliant.models.dialogue.response_manager import ResponseManager
from pliant.models.dialogue.suggestions import Suggestion, suggest
from pliant.models.dialogue.turns import ENDINGS
from pliant.models.errors import InputError
from pliant.models.graph.view import GraphView
from pliant.models.policy.actions import Head
from pliant.models.query.query import Query
from pliant.models.query.validation import convert_query, parse_query, query_data
from pliant.models.registry.bundle import ModelBundle
from pliant.models.responses.hand_off_budget import HandOffBudget
from pliant.models.responses.transcripts import domain_task
from pliant.streams.client.subscription import Subscription
from pliant.streams.log.buffered_producer import BufferedProducer
from pliant.streams.log.interface import Log, LogUnreachableError
from pliant.streams.log.producer import check
from pliant.streams.log.topics import Topic
from pliant.streams.runtime.clock import now

_Record = Callable[[Topic, list[dict[str, Any]]], None]


def context_of(
    subscription: Subscription,
    settings: Settings,
    graph: GraphView | None = None,
    head: Head | None = None,
    bundle: ModelBundle | None = None,
) -> DialogueContext:
    bundle = bundle or subscription.bundle
    return DialogueContext(
        graph=subscription.graph if graph is None else graph,
        taxonomy=subscription.graph.taxonomy,
        bundle=bundle,
        head=head or (settings.rule if settings.head == "rule" else bundle.head(settings.rule)),
        templates=in_language(settings.language, settings.templates),
        turn_budget=settings.joiner.rewards.turn_budget,
        zone=settings.zone,
    )


class Dialogue:
    """One question, or one talk in stock replies. It keeps the version that it began with."""

    def __init__(
        self,
        manager: DialogueManager | ResponseManager,
        record: _Record,
        about: dict[str, Any],
        read_query: Callable[[object], Query] = convert_query,
    ) -> None:
        self.id: str = about["dialogue"]
        # The engine is dropped after the last reply: a server holds thousands of ended dialogues
        # for their feedback, and an engine keeps its results.
        self._manager: DialogueManager | ResponseManager | None = manager
        self._turn_count = 0
        self._read_query = read_query
        self._record = record
        self._about = about
        self._lock = threading.Lock()

    @property
    def options(self) -> list[Option]:
        """Those of the last reply."""
        manager = self._manager
        return manager.options if manager else []

    @property
    def last_turn(self) -> int:
        """Its number, for feedback on one stock reply."""
        return self._turn_count - 1

    def say(self, text: str, limit: int | None = None) -> Reply:
        """Ask the question, or respond to the last reply in words.

        `limit` is the most answers and rows to return. `Reply.total` still counts them all.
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
        """Take one of the last reply's options, or None for none. `limit` is as for `say`."""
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
    ) -> None:
        """Record a user's thumb, or what a person who took over found was meant.

        `answers`, or `rows` for several columns, give the right answer, and `query` the typed
        query that was meant. `reply` names the right stock reply for a `turn`, by default the last.
        """
        if isinstance(self._manager, ResponseManager):
            with self._lock:
                turn = self._manager.resolve(reply, turn)
        elif reply is not None:
            raise InputError("a stock reply needs a dialogue that was started with its `domain`")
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
        }
        self._record(Topic.FEEDBACK, [event])

    def _step(self, step: Callable[[DialogueManager | ResponseManager], Reply]) -> Reply:
        with self._lock:
            if (manager := self._manager) is None:
                raise InputError("this dialogue has ended; start another for the next question")
            taken = len(manager.turns)
            reply = step(manager)
            self._turn_count = len(manager.turns)
            if reply.action in ENDINGS and not isinstance(manager, ResponseManager):
                self._manager = None
            turns = msgspec.to_builtins(manager.turns[taken:])
            self._record(Topic.DIALOGUE_TURNS, [self._about | turn for turn in turns])
            return reply


def _check_limit(limit: object) -> None:
    if limit is not None and (type(limit) is not int or limit < 0):
        raise InputError(f"`limit` must be a whole number, 0 or more, not {limit!r:.40}")


class Bot:
    """Reads the graph and the policy from a log, and then follows both. Safe between threads.

    Args:
        log: A folder, or `kafka://host:port`. By default PLIANT_LOG, else `pliant-data`.
        config: The settings file.
        record: Whether to publish turns and feedback, which is what the policy learns from.
        timeout: Seconds to wait for the log when opening, and for delivery when closing.
        graph: Answer from this in place of the log's facts.
        head: Choose actions with this in place of the version's head.

    >>> import tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     with Bot(folder, config=Settings(encoder="ngram")) as bot:
    ...         bot.start().say("who scored Heat?").action  # the graph is still empty
    'ask_slot'
    """

    def __init__(
        self,
        log: Address | None = None,
        *,
        config: str | os.PathLike[str] | Settings | None = None,
        record: bool = True,
        timeout: float = 120.0,
        graph: GraphView | None = None,
        head: Head | None = None,
    ) -> None:
        keep_logs_off_stdout()
        self.settings = config if isinstance(config, Settings) else load_settings(config)
        self._timeout = timeout
        self._graph = graph
        self._head = head
        self._hand_off_budget = HandOffBudget(self.settings.replies.hand_off_share)
        self._closed = threading.Event()
        address = log or os.environ.get(LOG_VARIABLE) or DEFAULT_LOG
        opened: Future[tuple[Log, Subscription]] = Future()
        self._follower = threading.Thread(
            target=self._follow, args=(address, opened), name="pliant-follower", daemon=True
        )
        self._follower.start()
        try:
            self._log, self.subscription = opened.result(timeout)
        except TimeoutError:
            self._closed.set()
            raise LogUnreachableError(f"the log was not read within {timeout:g} s") from None
        self._producer = BufferedProducer(self._log) if record else None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def version(self) -> int:
        """The live version, which a new dialogue gets unless its user is in a canary."""
        return self.subscription.bundle.version

    def start(
        self,
        user: str | None = None,
        *,
        entity: str | None = None,
        conversation: str | None = None,
        domain: str | None = None,
    ) -> Dialogue:
        """Begin a dialogue. `entity` carries a topic over, for questions like "who wrote it?".

        With a `domain`, the bot chooses among that domain's stock replies instead.
        """
        self._require_open()
        about = {
            "dialogue": uuid.uuid4().hex,
            "user": user or None,
            "conversation": conversation or None,
        }
        context = self._context(str(user or conversation or about["dialogue"]))
        if domain is not None:
            return Dialogue(self._reply_manager(context, str(domain)), self._record, about)
        manager = DialogueManager(context, None if entity is None else str(entity))
        return Dialogue(manager, self._record, about, self._read_query)

    def query(self, query: Mapping[str, Any]) -> Reply:
        """Run a typed query, given as plain JSON data such as `Reply.query`. Nothing is recorded.

        An invalid query raises `InputError`, naming the part at fault and the nearest valid names.
        """
        self._require_open()
        return answer_query(self._context(None), query, now())

    def suggest(
        self,
        text: str,
        *,
        entity: str | None = None,
        relations: Sequence[str] | None = None,
        user: str | None = None,
    ) -> Suggestion:
        """What the policy would do first, with no dialogue and nothing recorded.

        With `relations`, only those compete and no facts are needed. Only a `user` can be
        in a canary.
        """
        self._require_open()
        names = self.subscription.graph.entity(entity).names if entity else ()
        return suggest(self._context(user), text, now(), entity, names, relations)

    def flush(self) -> None:
        """Wait until all that was recorded is in the log."""
        if self._producer:
            self._producer.flush(self._timeout)

    def close(self) -> None:
        """Deliver all that was recorded, and stop following the log."""
        if self._closed.is_set():
            return
        try:
            self.flush()
        finally:
            self._closed.set()
            if self._producer:
                self._producer.stop()
            self._follower.join(self._timeout)

    def _context(self, user: str | None) -> DialogueContext:
        bundle = self.subscription.bundle_for(user)
        return context_of(self.subscription, self.settings, self._graph, self._head, bundle)

    def _read_query(self, data: object) -> Query:
        """Check a query, and its names too if the facts are in the log."""
        if self._graph is None and self.subscription.graph.has_facts:
            return parse_query(data, self.subscription.graph)
        return convert_query(data)

    def _reply_manager(self, context: DialogueContext, domain: str) -> ResponseManager:
        bundle = context.bundle
        if (selector := bundle.domains.get(domain_task(domain))) is None:
            known = ", ".join(task.partition(":")[2] for task in bundle.domains) or "none"
            raise InputError(
                f"version {bundle.version} has no domain {domain!r:.100} (it has {known:.300}). "
                "A worker publishes one once its replies are declared"
            )
        return ResponseManager(
            domain, selector, bundle.version, self._hand_off_budget, context.templates.hand_off
        )

    def _follow(self, address: Address, opened: Future[tuple[Log, Subscription]]) -> None:
        log = None
        try:
            log = open_log(address, self.settings)
            subscription = subscribed(log, self.settings.encoder)
        except Exception as error:
            opened.set_exception(error)
        else:
            opened.set_result((log, subscription))
            subscription.follow(self._closed)
        finally:
            if log:
                log.close()

    def _record(self, topic: Topic, events: list[dict[str, Any]]) -> None:
        self._require_open()
        checked = [check(topic, event, self.settings.zone) for event in events]
        if self._producer:
            self._producer.add(checked)

    def _require_open(self) -> None:
        if self._closed.is_set():
            raise InputError("this Bot is closed")
