"""Counting the facts that users asked for and did not get, so that they are proposed first."""

from collections import Counter
from collections.abc import Container, Iterator
from itertools import islice
from typing import NamedTuple

from pliant.models.dialogue.episodes import Episode
from pliant.models.graph.paths import path_of
from pliant.models.graph.store import Graph
from pliant.models.online.user_quotas import user_key
from pliant.models.query.query import Step
from pliant.models.query.sought import Sought
from pliant.models.time import Instant, Period
from pliant.streams.client.episodes import latest_episodes
from pliant.streams.log.interface import Log

_MAX_DIALOGUES = 2000
_MAX_REACHED = 5  # a path that fans out further does not say whose fact is missing


class Gap(NamedTuple):
    """An entity that has no fact of a relation: as its object if `is_object`, else as subject."""

    entity: str
    relation: str
    is_object: bool = False


def unanswered(log: Log, graph: Graph, ignored: Container[str], at: Instant) -> Counter[Gap]:
    """Return, for each fact that the graph still lacks, how many users recently asked for it.

    A dialogue counts only if its meaning is known: the bot understood it and found nothing, or it
    failed and feedback says what was meant.
    """
    failed = latest_episodes(log, lambda entry: _sought_in(entry.episode) is not None)
    askers = {
        (gap, episode.user or dialogue)
        for dialogue, episode in list(failed.items())[-_MAX_DIALOGUES:]
        if user_key(episode.user or "") not in ignored and (sought := _sought_in(episode))
        for gap in _gaps(sought, graph, Period.at(at))
    }
    return Counter(gap for gap, _ in askers)


def _sought_in(episode: Episode) -> Sought | None:
    key = episode.label or (episode.answered if episode.is_empty else None)
    if episode.entity and key and (episode.is_empty or episode.success is False):
        return Sought(episode.entity, tuple(map(Step, path_of(key))))
    return episode.sought


def _gaps(sought: Sought, graph: Graph, now: Period) -> Iterator[Gap]:
    """Follow the path, and yield the entities at which it breaks off."""
    reached = [sought.entity]
    for step in sought.path:
        follow = graph.inverse_neighbours if step.inverse else graph.neighbours
        ends = (far.object for entity in reached for far in follow(entity, step.relation, now))
        if not (found := list(islice(ends, _MAX_REACHED + 1))):
            yield from (Gap(entity, step.relation, step.inverse) for entity in reached)
        if not 0 < len(found) <= _MAX_REACHED:
            return
        reached = [node for node in found if isinstance(node, str)]
