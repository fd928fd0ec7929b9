"""Why a dialogue went as it did: its version, scores, facts and rewards."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

import msgspec

from pliant.adapters.bot import context_of
from pliant.adapters.model_provider import BundledModels
from pliant.adapters.settings import Settings
from pliant.models.dialogue.context import DialogueContext
from pliant.models.dialogue.episodes import to_episode
from pliant.models.dialogue.suggestions import suggest
from pliant.models.dialogue.turns import Turn
from pliant.models.errors import InputError
from pliant.models.graph.paths import path_key, shown
from pliant.models.graph.store import Graph
from pliant.models.online.user_quotas import user_key
from pliant.models.time import Instant, Period, format_instant
from pliant.streams.client.inspection import read_dialogue, read_rewards
from pliant.streams.client.model_store import BundleLoader, fetch_version
from pliant.streams.client.subscription import Subscription
from pliant.streams.controller.state import ControllerState
from pliant.streams.log.interface import Log

_SCORES = 5
_FACTS_A_RETRIEVAL = 20


def explain(
    log: Log,
    subscription: Subscription,
    settings: Settings,
    controller: ControllerState,
    dialogue: str,
) -> dict[str, Any]:
    turns, feedback, user, entered = read_dialogue(log, dialogue)
    if not turns or (user and user_key(user) in controller.controls.forgotten):
        raise InputError(
            f"the log has no dialogue {dialogue!r:.100}: it may have expired or been erased, "
            "or it still waits for a worker"
        )
    asked = [each for each in turns if not each.is_stock]
    episode = to_episode(asked or turns, feedback, settings.joiner.rewards, user)
    at, rewards, scores = episode.time or entered, read_rewards(log, dialogue), []
    if asked and episode.question and episode.version is not None:
        with suppress(InputError):  # another bot's own numbers
            loader = BundleLoader(log, BundledModels(settings.encoder))
            bundle = loader.load(episode.version, fetch_version(log, episode.version))
            context = context_of(subscription, settings, bundle=bundle)
            scores = _scores(context, subscription.graph, episode.question, asked[0].entity, at)
    return {
        "dialogue": dialogue,
        "user": user,
        "time": format_instant(at),
        "version": episode.version,
        "outcome": episode.outcome if asked else "stock replies",
        "success": episode.success if asked else None,
        "cause": episode.cause if asked and episode.success is False else None,
        "label": episode.label and shown(episode.label),
        "reward": rewards.get(None),
        "turns": [msgspec.to_builtins(each) | {"reward": rewards.get(each.turn)} for each in turns],
        "scores": scores,
        "facts": list(_facts(subscription.graph, turns, at)),
        "feedback": [
            {key: value for key, value in msgspec.to_builtins(each).items() if key != "stamp"}
            | {"time": format_instant(each.stamp.time)}
            for each in feedback
        ],
    }


def _scores(
    context: DialogueContext, graph: Graph, question: str, entity: str | None, at: Instant
) -> list[dict[str, Any]]:
    """Worked out again, since a turn does not record them."""
    relations = None if graph.has_facts else list(graph.taxonomy.relations)
    names = graph.entity(entity).names if entity else ()
    found = suggest(context, question, at, None, names, relations)
    if entity and not relations and entity not in (each.entity for each in found.candidates[:1]):
        found = suggest(context, question, at, entity)  # it was carried over
    return [
        {"entity": each.entity, "relation": shown(path_key(each.path)), "score": each.confidence}
        for each in found.candidates[:_SCORES]
    ]


def _facts(graph: Graph, turns: Sequence[Turn], at: Instant) -> Iterator[dict[str, Any]]:
    """Those that held then, and any others that a retrieval returned."""
    results: dict[tuple[str, str], set[str]] = {}
    for turn in turns:
        if turn.entity and turn.relation and not turn.path:
            results.setdefault((turn.entity, turn.relation), set()).update(turn.results or ())
    for (subject, relation), returned in results.items():
        found = [
            each
            for each in graph.neighbours(subject, relation, Period())
            if each.start <= at < each.end or str(each.object) in returned
        ]
        for each in found[:_FACTS_A_RETRIEVAL]:
            yield {
                "subject": subject,
                "relation": relation,
                "object": str(each.object),
                "valid_from": format_instant(each.start),
                "valid_to": format_instant(each.end),
            }
