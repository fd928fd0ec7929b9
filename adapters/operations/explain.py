"""Reconstructing a logged dialogue: its version, scores, facts, feedback and rewards."""

from collections.abc import Container, Iterator, Sequence
from contextlib import suppress
from typing import Any

import msgspec

from pliant.adapters.bot import context_of
from pliant.adapters.model_provider import BundledModels
from pliant.adapters.operations.transcript import say_meaning, transcript
from pliant.adapters.settings import Settings
from pliant.models.dialogue.context import DialogueContext
from pliant.models.dialogue.episodes import to_episode
from pliant.models.dialogue.suggestions import suggest
from pliant.models.dialogue.turns import Offer, Turn
from pliant.models.errors import InputError
from pliant.models.graph.paths import path_key, shown
from pliant.models.graph.store import Graph
from pliant.models.online.user_quotas import user_key
from pliant.models.time import Instant, Period, format_instant
from pliant.streams.client.inspection import read_dialogue, read_rewards
from pliant.streams.client.model_store import BundleLoader, fetch_version
from pliant.streams.client.subscription import Subscription
from pliant.streams.log.interface import Log

_MAX_SCORES = 5
_MAX_FACTS_PER_RETRIEVAL = 20


def explain(
    log: Log,
    subscription: Subscription,
    settings: Settings,
    forgotten: Container[str],
    dialogue: str,
) -> dict[str, Any]:
    turns, feedback, user, logged_at = read_dialogue(log, dialogue)
    if not turns or (user and user_key(user) in forgotten):
        raise InputError(
            f"the log has no dialogue {dialogue!r:.100}: it may have expired or been erased, "
            "or it still waits for a worker"
        )
    graph_turns = [turn for turn in turns if not turn.is_stock]
    episode = to_episode(graph_turns or turns, feedback, settings.joiner.rewards, user)
    at, rewards, scores = episode.time or logged_at, read_rewards(log, dialogue), []
    if graph_turns and episode.question and episode.version is not None:
        with suppress(InputError):  # another bot may log version numbers of its own
            loader = BundleLoader(log, BundledModels(settings.encoder))
            bundle = loader.load(episode.version, fetch_version(log, episode.version))
            context = context_of(subscription, settings, bundle=bundle)
            entity = graph_turns[0].entity
            scores = _scores(context, subscription.graph, episode.question, entity, at)
    graph, live = subscription.graph, context_of(subscription, settings)
    return {
        "dialogue": dialogue,
        "user": user,
        "time": format_instant(at),
        "version": episode.version,
        "outcome": episode.outcome if graph_turns else "stock replies",
        "success": episode.success if graph_turns else None,
        "cause": episode.cause if graph_turns and episode.success is False else None,
        "label": episode.label and shown(episode.label),
        "reward": rewards.get(None),
        "turns": [msgspec.to_builtins(turn) | {"reward": rewards.get(turn.turn)} for turn in turns],
        "transcript": list(transcript(turns, live)),
        "scores": scores,
        "facts": list(_facts(graph, turns, at)),
        "feedback": [
            {key: value for key, value in msgspec.to_builtins(entry).items() if key != "stamp"}
            | {"time": format_instant(entry.stamp.time)}
            | {
                "meant": say_meaning(
                    Offer(entry.entity, entry.relation, entry.path, entry.query), live
                )
            }
            for entry in feedback
        ],
    }


def _scores(
    context: DialogueContext, graph: Graph, question: str, entity: str | None, at: Instant
) -> list[dict[str, Any]]:
    """Score the question's readings again, since a turn does not record the scores."""
    relations = None if graph.has_facts else list(graph.taxonomy.relations)
    names = graph.entity(entity).names if entity else ()
    found = suggest(context, question, at, None, names, relations)
    best_entity = found.candidates[0].entity if found.candidates else None
    if entity and not relations and entity != best_entity:
        found = suggest(context, question, at, entity)  # the entity was a carried-over topic
    return [
        {"entity": hit.entity, "relation": shown(path_key(hit.path)), "score": hit.confidence}
        | {"reading": say_meaning(Offer(hit.entity, None, tuple(hit.path)), context)}
        for hit in found.candidates[:_MAX_SCORES]
    ]


def _facts(graph: Graph, turns: Sequence[Turn], at: Instant) -> Iterator[dict[str, Any]]:
    """Yield the looked-up facts that held at `at`, and any others that a retrieval returned."""
    results: dict[tuple[str, str], set[str]] = {}
    for turn in turns:
        if turn.entity and turn.relation and not turn.path:
            results.setdefault((turn.entity, turn.relation), set()).update(turn.results or ())
    for (subject, relation), returned in results.items():
        found = [
            fact
            for fact in graph.neighbours(subject, relation, Period())
            if fact.start <= at < fact.end or str(fact.object) in returned
        ]
        for fact in found[:_MAX_FACTS_PER_RETRIEVAL]:
            yield {
                "subject": subject,
                "relation": relation,
                "object": str(fact.object),
                "valid_from": format_instant(fact.start),
                "valid_to": format_instant(fact.end),
                "names": [graph.entity(subject).title, graph.taxonomy[relation].title, fact.title],
            }
