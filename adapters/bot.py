"""A bot that answers from the graph, and swaps in each new policy version as it is published."""

import os
import uuid
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any, Self

from pliant.adapters.conversation_store import ConversationStore
from pliant.adapters.dialogue import Dialogue
from pliant.adapters.log_factory import DEFAULT_LOG, LOG_VARIABLE, Address
from pliant.adapters.log_follower import LogFollower
from pliant.adapters.model_provider import shipped_switch
from pliant.adapters.observability.logging_setup import keep_logs_off_stdout
from pliant.adapters.role_views import RoleViews
from pliant.adapters.settings import Settings, load_settings
from pliant.adapters.teacher.settings import TeacherSettings
from pliant.models.dialogue.context import DialogueContext, Teacher
from pliant.models.dialogue.conversation import Conversation, load_context
from pliant.models.dialogue.direct_queries import answer_query
from pliant.models.dialogue.manager import DialogueManager
from pliant.models.dialogue.mixed_manager import MixedManager
from pliant.models.dialogue.nlg.templates import in_language
from pliant.models.dialogue.readings import Question, likeliest_readings
from pliant.models.dialogue.reply import Reply
from pliant.models.dialogue.response_manager import ResponseManager
from pliant.models.dialogue.stock_replies import StockDomain
from pliant.models.dialogue.suggestions import Suggestion, suggest
from pliant.models.dialogue.turns import checked_text
from pliant.models.errors import InputError
from pliant.models.graph.elements import Entity
from pliant.models.graph.networkx_conversion import to_networkx
from pliant.models.graph.outline import find_entities, outline
from pliant.models.graph.store import Graph
from pliant.models.graph.view import GraphView
from pliant.models.nlu.previous import dump_previous
from pliant.models.policy.actions import Head
from pliant.models.query.query import Query
from pliant.models.query.validation import convert_query, parse_query
from pliant.models.registry.bundle import ModelBundle
from pliant.models.responses.hand_off_budget import HandOffBudget
from pliant.models.responses.transcripts import domain_task
from pliant.streams.client.subscription import Subscription
from pliant.streams.events.inputs import is_resolution
from pliant.streams.log.producer import check
from pliant.streams.log.topics import Topic
from pliant.streams.runtime.clock import now

if TYPE_CHECKING:
    import networkx as nx

_EXAMPLES_A_RELATION = 3


def context_of(
    subscription: Subscription,
    settings: Settings,
    graph: GraphView | None = None,
    head: Head | None = None,
    bundle: ModelBundle | None = None,
) -> DialogueContext:
    """Return what a dialogue needs. The graph, head and bundle default to the live ones."""
    bundle = bundle or subscription.bundle
    return DialogueContext(
        graph=subscription.graph if graph is None else graph,
        taxonomy=subscription.graph.taxonomy,
        bundle=bundle,
        head=head or _head_of(bundle, settings),
        templates=in_language(settings.language, settings.templates),
        turn_budget=settings.joiner.rewards.turn_budget,
        zone=settings.zone,
        needs_paths=head is not None and not getattr(head, "takes_any_query", False),
    )


def _head_of(bundle: ModelBundle, settings: Settings) -> Head:
    if settings.head == "query_policy":
        return bundle.query_head(settings.rule)
    return settings.rule if settings.head == "rule" else bundle.head(settings.rule)


class Bot:
    """Answers questions, and follows a log for new facts and policy versions. It is thread-safe.

    Args:
        log: A folder, `kafka://host:port`, or the `https://` address of a `pliant serve`. By
            default PLIANT_LOG, or else `pliant-data`.
        config: The settings, or the path of their file. By default PLIANT_CONFIG, if it is set.
        record: Whether to publish turns and feedback, which the models learn from, and heartbeats.
        timeout: Seconds to wait for the log when opening, and for delivery when closing.
        graph: A graph of your own to answer from, in place of the log's facts.
        head: A dialogue policy of your own, in place of the version's.
        token: The bearer token for a server. By default PLIANT_TOKEN.

    Attributes:
        settings: The settings in use.

    Raises:
        PliantError: The settings are invalid, or the log cannot be read within `timeout`.

    Facts usually come from the log. This example brings its own, so that it needs no worker:

    >>> import tempfile
    >>> from pliant import Bot, Candidate, Entity, Neighbour, Settings
    >>> CREW = {"composer": "Goldenthal", "director": "Mann"}
    >>> class Films:
    ...     def candidates(self, question, constraints):
    ...         return [Candidate(Entity("Heat"), tuple(CREW))]
    ...
    ...     def neighbours(self, entity, relation, during):
    ...         return [Neighbour(CREW[relation], CREW[relation])]
    >>> folder = tempfile.TemporaryDirectory()
    >>> bot = Bot(folder.name, config=Settings(encoder="ngram"), graph=Films())
    >>> dialogue = bot.start(user="u1")
    >>> reply = dialogue.say("who worked on Heat?")
    >>> options = {option.label: option for option in reply.options[:2]}
    >>> reply.action, sorted(options)
    ('clarify', ['composer of Heat', 'director of Heat'])
    >>> reply = dialogue.choose(options["director of Heat"])
    >>> reply.text, reply.answers
    ('Heat, director: Mann.', ['Mann'])
    >>> [(fact.subject, fact.relation, fact.object) for fact in reply.facts]
    [('Heat', 'director', 'Mann')]
    >>> dialogue.feedback(success=True)
    >>> bot.close()
    >>> folder.cleanup()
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
        token: str | None = None,
    ) -> None:
        keep_logs_off_stdout()
        self.settings = config if isinstance(config, Settings) else load_settings(config)
        self._graph = graph
        self._head = head
        self._hand_off_budget = HandOffBudget(self.settings.replies.hand_off_share)
        self._conversations = ConversationStore(60 * self.settings.joiner.silence_minutes)
        self._records = record
        self._teacher = _live_teacher(self.settings.teacher)
        address = log or os.environ.get(LOG_VARIABLE) or DEFAULT_LOG
        self._follower = LogFollower(
            address, self.settings, timeout, token, sends_heartbeats=record
        )
        self._roles = RoleViews(self.subscription.graph, self.settings.roles)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def subscription(self) -> Subscription:
        """The graph and the models, as read from the log so far."""
        return self._follower.subscription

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
        context: str | None = None,
        role: str | None = None,
    ) -> Dialogue:
        """Begin a dialogue.

        Args:
            user: The user's id, for per-user quotas and for splitting traffic in a canary.
            entity: The id of a topic to carry over, for questions like "who wrote it?".
            conversation: An id that groups dialogues. This bot reads each as a follow-up to the
                last answer under that id. Without a `user`, the id also decides the canary.
            domain: Choose only among this domain's stock replies. By default, the switch chooses
                between the graph and the domains for each utterance.
            context: The last `Reply.context`, in place of what this bot remembers of the
                conversation. It may be from another bot. The empty string starts a new topic.
            role: One of the settings' `roles`. The dialogue then sees only what the role allows
                this `user` to see.

        Raises:
            InputError: There is no such domain or role, `context` is invalid, or the bot is
                closed.
        """
        self._require_open()
        dialogue_id = uuid.uuid4().hex
        about = {
            "dialogue": dialogue_id,
            "user": user or None,
            "conversation": conversation or None,
        }
        models = self._context(str(user or conversation or dialogue_id))
        if domain is not None:
            manager = ResponseManager(self._stock_domain(models, str(domain)))
            return Dialogue(manager, self._record, about)
        models = self._restricted(models, role, user)
        keep_context = None
        if conversation:
            # A context holds earlier answers, so one user's must not reach another's dialogue.
            key = repr((str(conversation), role, role and user))
            keep_context = partial(self._conversations.put, key)
            context = self._conversations.get(key) if context is None else context
        earlier = load_context("" if context is None else context)
        topic = None if entity is None else str(entity)
        models = replace(
            models, teacher=self._teacher, check_below=self.settings.teacher.check_below
        )
        engine = self._with_stock_replies(
            DialogueManager(models, topic, earlier, dialogue_id), models, earlier
        )
        read_query = partial(_read_query, models.graph)
        return Dialogue(
            engine, self._record, about, read_query, keep_context, self._follower.may_resolve
        )

    def query(
        self, query: Mapping[str, Any], *, role: str | None = None, user: str | None = None
    ) -> Reply:
        """Run a typed query. Nothing is recorded. `SearchableGraphView` has an example.

        Args:
            query: Plain JSON data, such as `Reply.query`. `pliant schema query` prints its schema.
            role: As for `start`.
            user: The user whose own entities the role may see.

        Raises:
            InputError: The query is invalid. The message gives the fault and the nearest names.
            PliantError: The query needs more work than its budget allows.
        """
        self._require_open()
        return answer_query(self._restricted(self._context(None), role, user), query, now())

    def suggest(
        self,
        text: str,
        *,
        entity: str | None = None,
        relations: Sequence[str] | None = None,
        user: str | None = None,
        role: str | None = None,
    ) -> Suggestion:
        """Rank the relations that a question may mean. There is no dialogue, and no recording.

        Args:
            text: The question.
            entity: The id of the entity that the question is about, if you know it.
            relations: Rank only these relations. The graph then needs no facts.
            user: The user's id. Without one, the live version is used even during a canary.
            role: As for `start`.

        Raises:
            InputError: The text is too long, or the bot is closed.

        >>> import tempfile
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     with Bot(folder, config=Settings(encoder="ngram")) as bot:
        ...         found = bot.suggest("who is the composer?", relations=["director", "composer"])
        >>> found.action, found.candidates[0].relation
        ('answer', 'composer')
        """
        self._require_open()
        models = self._restricted(self._context(user), role, user)
        graph = models.graph if isinstance(models.graph, Graph) else self.subscription.graph
        names = graph.entity(entity).names if entity else ()
        return suggest(models, text, now(), entity, names, relations)

    def readings(
        self, text: str, *, context: str = "", user: str | None = None, role: str | None = None
    ) -> list[dict[str, Any]]:
        """Return up to five queries that a question may mean, likeliest first. Nothing is recorded.

        Each has its `query`, its `label` in words, its `probability` and the start of its `answer`.

        Args:
            text: The question.
            context: The `Reply.context` that the question follows.
            user: As for `start`.
            role: As for `start`.
        """
        self._require_open()
        previous = load_context(context).previous
        question = Question(checked_text(text), None, dump_previous(previous) if previous else None)
        models = self._restricted(self._context(user), role, user)
        return [reading.row() for reading in likeliest_readings(models, question, now())]

    def schema(self, *, role: str | None = None, user: str | None = None) -> list[dict[str, Any]]:
        """Return the types of the log's graph, each with its relations and a few of their objects.

        The entities that have no type come in groups whose `type` is None.
        """
        graph = self._visible_graph(role, user)
        return outline(graph, graph.schema().fields, _EXAMPLES_A_RELATION)

    def find(
        self, name: str, *, limit: int = 10, role: str | None = None, user: str | None = None
    ) -> list[Entity]:
        """Return the entities of the log's graph with this name or id, or else a similar name."""
        return find_entities(self._visible_graph(role, user), checked_text(name), limit)

    def to_networkx(
        self, *entities: str, hops: int = 1, role: str | None = None, user: str | None = None
    ) -> "nx.MultiDiGraph[str]":
        """Return the part of the log's graph around some entities, as it is now.

        A node has the attributes `name` and `type`, and one for each relation to values. An edge
        has the attribute `relation`. `send_networkx` has an example.

        Args:
            entities: The ids to start from. With none, the whole graph is returned.
            hops: How many links to follow from them, in either direction.
            role: As for `start`.
            user: The user whose own entities the role may see.

        Raises:
            InputError: The graph has no such entity.
        """
        return to_networkx(self._visible_graph(role, user), entities, hops, now())

    def flush(self) -> None:
        """Wait until all that was recorded is in the log. Raise `PliantError` after `timeout`."""
        self._follower.flush()

    def close(self) -> None:
        """Flush, and stop following the log. Leaving a `with` block does the same."""
        if not self._follower.closed.is_set():
            self._follower.close()

    def _context(self, user: str | None) -> DialogueContext:
        bundle = self.subscription.bundle_for(user)
        return context_of(self.subscription, self.settings, self._graph, self._head, bundle)

    def _visible_graph(self, role: str | None, user: str | None) -> Graph:
        self._require_open()
        return self.subscription.graph if role is None else self._roles.graph_for(role, user)

    def _restricted(
        self, context: DialogueContext, role: str | None, user: str | None
    ) -> DialogueContext:
        if role is None:
            return context
        if self._graph is not None:
            raise InputError("a role needs the log's graph, but this Bot has a `graph` of its own")
        visible = partial(self._roles.graph_for, role, user)
        graph = visible()
        return replace(context, graph=graph, taxonomy=graph.taxonomy, visible_graph=visible)

    def _with_stock_replies(
        self, manager: DialogueManager, context: DialogueContext, earlier: Conversation
    ) -> DialogueManager | MixedManager:
        """Put the switch in front of the graph, if the version has domains that may join."""
        joining = self.settings.replies.domains
        names = (task.partition(":")[2] for task in context.bundle.domains)
        domains = [self._stock_domain(context, n) for n in names if joining is None or n in joining]
        if not (served := {domain.name: domain for domain in domains if domain.library}):
            return manager
        switch = shipped_switch(next(iter(served.values())).selector.encoder.name)
        return MixedManager(manager, served, switch, earlier)

    def _stock_domain(self, context: DialogueContext, domain: str) -> StockDomain:
        bundle = context.bundle
        if (selector := bundle.domains.get(domain_task(domain))) is None:
            known = ", ".join(task.partition(":")[2] for task in bundle.domains) or "none"
            raise InputError(
                f"version {bundle.version} has no domain {domain!r:.100} (it has {known:.300}). "
                "A worker publishes one once its replies are declared"
            )
        revised = self.subscription.revised_replies.get(domain_task(domain), {})
        hand_off = (self._hand_off_budget, context.templates.hand_off)
        return StockDomain(domain, selector, bundle.version, *hand_off, revised)

    def _record(self, topic: Topic, events: list[dict[str, Any]]) -> None:
        self._require_open()
        is_refused = topic is Topic.FEEDBACK and self._records and not self._follower.may_resolve
        if is_refused and any(map(is_resolution, events)):
            raise InputError("feedback that says what was meant needs the operator's token")
        checked = [check(topic, event, self.settings.zone) for event in events]
        if self._records and checked:
            self._follower.producer.add(checked)

    def _require_open(self) -> None:
        if self._follower.closed.is_set():
            raise InputError("this Bot is closed")


def _live_teacher(settings: TeacherSettings) -> Teacher | None:
    if not (settings.url and settings.live):
        return None
    from pliant.adapters.teacher.client import TeacherClient  # httpx is slow to import

    return TeacherClient(settings)


def _read_query(graph: GraphView, data: object) -> Query:
    """Check a query, and its names too if the facts are in the log."""
    if isinstance(graph, Graph) and graph.has_facts:
        return parse_query(data, graph)
    return convert_query(data)
