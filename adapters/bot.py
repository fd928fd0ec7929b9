"""A bot that answers from the graph, and swaps in each new policy version as it is published."""

import os
import threading
import uuid
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Future
from typing import Any, Self

import msgspec

from pliant.adapters.catalogue import subscribed
from pliant.adapters.logs import keep_logs_off_stdout
from pliant.adapters.settings import Settings, load_settings
from pliant.adapters.wiring import DEFAULT_LOG, LOG_VARIABLE, Address, open_log
from pliant.models.dialogue.direct_queries import answer_query
from pliant.models.dialogue.engine import Engine
from pliant.models.dialogue.replies import Option, Reply
from pliant.models.dialogue.stage import Stage
from pliant.models.dialogue.suggestions import Suggestion, suggest
from pliant.models.dialogue.turns import ENDINGS
from pliant.models.dialogue.wording import in_language
from pliant.models.errors import InputError
from pliant.models.graph.view import GraphView
from pliant.models.policy.actions import Head
from pliant.models.policy.policy import Policy
from pliant.models.query.query import Query
from pliant.models.query.validation import convert_query, parse_query, query_data
from pliant.models.replies.engine import ReplyEngine
from pliant.models.replies.rota import Rota
from pliant.models.replies.transcripts import domain_task
from pliant.streams.clock import now
from pliant.streams.log import Log, LogUnreachableError
from pliant.streams.publishing import check
from pliant.streams.recorder import Recorder
from pliant.streams.subscription import Subscription
from pliant.streams.topics import Topic

_Record = Callable[[Topic, list[dict[str, Any]]], None]


def stage_of(
    subscription: Subscription,
    settings: Settings,
    graph: GraphView | None = None,
    head: Head | None = None,
    policy: Policy | None = None,
) -> Stage:
    policy = policy or subscription.policy
    return Stage(
        graph=subscription.graph if graph is None else graph,
        taxonomy=subscription.graph.taxonomy,
        policy=policy,
        head=head or (settings.rule if settings.head == "rule" else policy.head(settings.rule)),
        templates=in_language(settings.language, settings.templates),
        turn_budget=settings.scorer.rewards.turn_budget,
        zone=settings.zone,
    )


class Dialogue:
    """One question, or one talk in stock replies. It keeps the version that it began with."""

    def __init__(
        self,
        engine: Engine | ReplyEngine,
        record: _Record,
        about: dict[str, Any],
        read_query: Callable[[object], Query] = convert_query,
    ) -> None:
        self.id: str = about["dialogue"]
        # The engine is dropped after the last reply: a server holds thousands of ended dialogues
        # for their feedback, and an engine keeps its results.
        self._engine: Engine | ReplyEngine | None = engine
        self._turn_count = 0
        self._read_query = read_query
        self._record = record
        self._about = about
        self._lock = threading.Lock()

    @property
    def options(self) -> list[Option]:
        """Those of the last reply."""
        engine = self._engine
        return engine.options if engine else []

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
            lambda engine: (
                engine.say(text, now())
                if isinstance(engine, ReplyEngine)
                else engine.say(text, now(), limit)
            )
        )

    def choose(self, option: Option | None, limit: int | None = None) -> Reply:
        """Take one of the last reply's options, or None for none. `limit` is as for `say`."""
        _check_limit(limit)
        return self._step(
            lambda engine: (
                engine.choose(option, now())
                if isinstance(engine, ReplyEngine)
                else engine.choose(option, now(), limit)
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
        if isinstance(self._engine, ReplyEngine):
            with self._lock:
                turn = self._engine.resolve(reply, turn)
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

    def _step(self, step: Callable[[Engine | ReplyEngine], Reply]) -> Reply:
        with self._lock:
            if (engine := self._engine) is None:
                raise InputError("this dialogue has ended; start another for the next question")
            taken = len(engine.turns)
            reply = step(engine)
            self._turn_count = len(engine.turns)
            if reply.action in ENDINGS and not isinstance(engine, ReplyEngine):
                self._engine = None
            turns = msgspec.to_builtins(engine.turns[taken:])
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
        self._rota = Rota(self.settings.replies.hand_off_share)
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
        self._recorder = Recorder(self._log) if record else None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def version(self) -> int:
        """The live version, which a new dialogue gets unless its user is in a canary."""
        return self.subscription.policy.version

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
        stage = self._stage(str(user or conversation or about["dialogue"]))
        if domain is not None:
            return Dialogue(self._reply_engine(stage, str(domain)), self._record, about)
        engine = Engine(stage, None if entity is None else str(entity))
        return Dialogue(engine, self._record, about, self._read_query)

    def query(self, query: Mapping[str, Any]) -> Reply:
        """Run a typed query, given as plain JSON data such as `Reply.query`. Nothing is recorded.

        An invalid query raises `InputError`, naming the part at fault and the nearest valid names.
        """
        self._require_open()
        return answer_query(self._stage(None), query, now())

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
        return suggest(self._stage(user), text, now(), entity, names, relations)

    def flush(self) -> None:
        """Wait until all that was recorded is in the log."""
        if self._recorder:
            self._recorder.flush(self._timeout)

    def close(self) -> None:
        """Deliver all that was recorded, and stop following the log."""
        if self._closed.is_set():
            return
        try:
            self.flush()
        finally:
            self._closed.set()
            if self._recorder:
                self._recorder.stop()
            self._follower.join(self._timeout)

    def _stage(self, user: str | None) -> Stage:
        policy = self.subscription.policy_for(user)
        return stage_of(self.subscription, self.settings, self._graph, self._head, policy)

    def _read_query(self, data: object) -> Query:
        """Check a query, and its names too if the facts are in the log."""
        if self._graph is None and self.subscription.graph.has_facts:
            return parse_query(data, self.subscription.graph)
        return convert_query(data)

    def _reply_engine(self, stage: Stage, domain: str) -> ReplyEngine:
        policy = stage.policy
        if (selector := policy.domains.get(domain_task(domain))) is None:
            known = ", ".join(task.partition(":")[2] for task in policy.domains) or "none"
            raise InputError(
                f"version {policy.version} has no domain {domain!r:.100} (it has {known:.300}). "
                "A worker publishes one once its replies are declared"
            )
        return ReplyEngine(domain, selector, policy.version, self._rota, stage.templates.hand_off)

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
        if self._recorder:
            self._recorder.add(checked)

    def _require_open(self) -> None:
        if self._closed.is_set():
            raise InputError("this Bot is closed")
