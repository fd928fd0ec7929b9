"""Finding the episodes that need a label from staff, and publishing those labels."""

import hashlib
from collections.abc import Container, Iterable

from msgspec.structs import replace

from pliant.models.dialogue.episodes import Episode
from pliant.models.graph.paths import path_of
from pliant.models.nlu.labels import ParserLabel
from pliant.models.query.query import lookup
from pliant.models.query.validation import dump_query
from pliant.models.text import name_key
from pliant.streams.client.episodes import latest_episodes
from pliant.streams.events.internal import EpisodeEntry
from pliant.streams.log.interface import Log
from pliant.streams.log.producer import publish
from pliant.streams.log.records import Output
from pliant.streams.log.topics import Topic
from pliant.streams.runtime.clock import now

_TAUGHT_PREFIX = "taught:"


def unresolved(log: Log, relations: Container[str]) -> dict[str, Episode]:
    """Return the episodes that failed unlabelled or name an unknown relation, oldest first."""

    def needs_label(entry: EpisodeEntry) -> bool:
        episode = entry.episode
        if entry.taught or not episode.question:
            return False
        if episode.label:
            return any(hop not in relations for hop in path_of(episode.label))
        return episode.is_unresolved_failure

    return latest_episodes(log, needs_label)


def taught_episode(question: str, mention: str | None, entity: str | None) -> tuple[str, Episode]:
    """Return a dialogue id and an episode for a question that staff wrote.

    The id is a hash of the question, so teaching the same question again corrects its label.
    """
    digest = hashlib.blake2b(name_key(question).encode(), digest_size=12).hexdigest()
    return _TAUGHT_PREFIX + digest, Episode("answer", question, mention, entity)


def relabel(log: Log, labelled: Iterable[tuple[str, Episode, str | None]]) -> None:
    """Publish each (dialogue, episode, relation) as a new revision, however old the dialogue is.

    A relation of None dismisses the episode without labelling it.
    """
    revision = now()  # above any that the dialogue joiner will reach
    entries = (
        EpisodeEntry(dialogue, revision + n, _relabelled(episode, relation), taught=True)
        for n, (dialogue, episode, relation) in enumerate(labelled)
    )
    publish(log, [Output(Topic.LEARNING_LOG, "", entry) for entry in entries])


def _relabelled(episode: Episode, relation: str | None) -> Episode:
    """Return the episode with this relation as its label, for the parser too."""
    parse = None
    if relation and episode.entity:
        before = episode.parse or ParserLabel()
        query = dump_query(lookup(episode.entity, path_of(relation)))
        refused = tuple(text for text in before.refused if text != query)
        parse = ParserLabel(query, None, refused, before.topic)
    return replace(episode, label=relation, parse=parse, is_lookup=True, is_parse_inferred=True)
