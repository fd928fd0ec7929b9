"""Episodes as people work with them: reading them back, and labelling them by hand."""

import hashlib
from collections.abc import Container, Iterable

from msgspec.structs import replace

from pliant.models.dialogue.episodes import Episode
from pliant.models.graph.paths import path_of
from pliant.models.nlu.labels import ParserLabel
from pliant.models.query.query import lookup
from pliant.models.query.validation import dump_query
from pliant.models.text import name_key
from pliant.streams.client.model_store import entries_of
from pliant.streams.events.internal import EpisodeEntry
from pliant.streams.log.interface import Log, read_all
from pliant.streams.log.producer import publish
from pliant.streams.log.records import Output, Record
from pliant.streams.log.topics import Partition, Topic
from pliant.streams.runtime.clock import now

LEARNING = Partition(Topic.LEARNING_LOG)

_TAUGHT = "taught:"


def episodes_in(records: Iterable[Record]) -> Iterable[EpisodeEntry]:
    return (
        each for record in records for each in entries_of(record) if isinstance(each, EpisodeEntry)
    )


def unresolved(log: Log, relations: Container[str]) -> dict[str, Episode]:
    """By dialogue, oldest first: questions that went badly, or whose label is no relation."""
    revisions: dict[str, int] = {}
    found: dict[str, Episode] = {}
    for entry in episodes_in(read_all(log, [LEARNING])):
        if entry.revision > revisions.get(entry.dialogue, -1):
            revisions[entry.dialogue], episode = entry.revision, entry.episode
            found.pop(entry.dialogue, None)
            went_badly = episode.is_unresolved_failure
            if episode.label:
                went_badly = any(hop not in relations for hop in path_of(episode.label))
            if episode.question and went_badly and not entry.taught:
                found[entry.dialogue] = episode
    return found


def taught_episode(question: str, mention: str | None, entity: str | None) -> tuple[str, Episode]:
    """Named by its words, so that teaching a question again corrects the first lesson."""
    name = hashlib.blake2b(name_key(question).encode(), digest_size=12).hexdigest()
    return _TAUGHT + name, Episode("answer", question, mention, entity)


def relabel(log: Log, labelled: Iterable[tuple[str, Episode, str | None]]) -> None:
    """Revise episodes, whatever their age. With None for a relation, one is only dismissed."""
    revision = now()  # above any that the scorer will reach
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
