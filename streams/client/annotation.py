"""Finding the episodes that need a label from staff, and publishing and taking back labels."""

import hashlib
from collections.abc import Collection, Container, Iterable, Iterator

from msgspec.structs import replace

from pliant.models.dialogue.episodes import Episode
from pliant.models.dialogue.model_labels import model_id
from pliant.models.dialogue.staff_labels import with_relation
from pliant.models.errors import ConflictError, InputError
from pliant.models.graph.paths import path_of
from pliant.models.online.user_quotas import user_key
from pliant.models.text import name_key
from pliant.streams.client.episodes import EpisodeReader, latest_episodes
from pliant.streams.events.internal import EpisodeEntry
from pliant.streams.log.interface import Log
from pliant.streams.log.producer import publish
from pliant.streams.log.records import Output
from pliant.streams.log.topics import Topic
from pliant.streams.runtime.clock import now

Revisions = tuple[int, int]
"""The first and the last revision of the labels that were published together."""

_UNLABELLED = Episode("answer")
_TAUGHT_PREFIX = "taught:"
_CHECKED_PREFIX = "checked:"
_MODEL_PREFIX = "model:"


def unresolved(
    log: Log, relations: Container[str], ignored: Container[str] = ()
) -> dict[str, Episode]:
    """Return the episodes that need a label, oldest first.

    They failed and have no label, or failed a spot check, or name a relation that is unknown. A
    model's label counts, unless the model is among the `ignored`.
    """
    notes = latest_episodes(log, lambda entry: entry.taught)

    def has_model_label(episode: Episode | None) -> bool:
        label = episode.model_label if episode else None
        return label is not None and user_key(model_id(label.model)) not in ignored

    def needs_label(entry: EpisodeEntry) -> bool:
        episode, check = entry.episode, notes.get(_CHECKED_PREFIX + entry.dialogue)
        if entry.taught or not episode.question:
            return False
        if has_model_label(episode) or has_model_label(notes.get(_MODEL_PREFIX + entry.dialogue)):
            return False
        if check and check.success is False and episode.success is not False:
            return True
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


def publish_labels(log: Log, episodes: Iterable[tuple[str, Episode]]) -> Revisions:
    """Publish each (dialogue, episode) as a revision by staff, however old the dialogue is."""
    return _publish(log, [EpisodeEntry(key, 0, episode, taught=True) for key, episode in episodes])


def withdraw_label(log: Log, dialogue: str) -> None:
    """Take back all that a dialogue teaches, even if no worker has read its feedback yet."""
    publish_labels(log, [(dialogue, _UNLABELLED)])


def restore_before(log: Log, revisions: Revisions, forgotten: Container[str]) -> None:
    """Undo `publish_labels`: give each of its dialogues the episode that it had before."""
    first, last = revisions
    dialogues = {entry.dialogue for entry in _entries(log) if first <= entry.revision <= last}
    if not dialogues:
        raise InputError("these labels have expired or were erased, and cannot be taken back")
    earlier = {key: EpisodeEntry(key, 0, _UNLABELLED, taught=True) for key in sorted(dialogues)}
    for entry in _entries(log):
        if entry.dialogue in dialogues:
            if entry.revision > last:
                raise ConflictError("someone has labelled these questions again since")
            if entry.revision < first and user_key(entry.episode.user or "") not in forgotten:
                earlier[entry.dialogue] = entry
    _publish(log, earlier.values())


def _entries(log: Log) -> Iterator[EpisodeEntry]:
    return (entry for entry, _ in EpisodeReader(log).catch_up())


def _publish(log: Log, entries: Collection[EpisodeEntry]) -> Revisions:
    first = now()  # above any revision that the dialogue joiner will reach
    revised = (replace(entry, revision=first + n) for n, entry in enumerate(entries))
    publish(log, [Output(Topic.LEARNING_LOG, "", entry) for entry in revised])
    return first, first + len(entries) - 1


def publish_model_label(log: Log, dialogue: str, episode: Episode) -> None:
    """Publish a model's label for a past dialogue, as an episode of its own.

    As a revision of the dialogue, it would shut out the feedback that a person gives later.
    """
    publish_labels(log, [(_MODEL_PREFIX + dialogue, episode)])


def relabel(log: Log, labelled: Iterable[tuple[str, Episode, str | None]]) -> Revisions:
    """Publish each (dialogue, episode, relation). A relation of None dismisses the episode."""
    return publish_labels(log, ((key, with_relation(e, label)) for key, e, label in labelled))


def publish_checks(log: Log, verdicts: Iterable[tuple[str, bool]]) -> Revisions:
    """Publish for each dialogue whether a spot check found its first answer right.

    A check is an episode of its own, with no question. It thus teaches nothing, holds no user's
    words, and leaves the dialogue's rating as it is, for the scores to compare the two.
    """
    checks = ((_CHECKED_PREFIX + key, Episode("answer", success=right)) for key, right in verdicts)
    return publish_labels(log, checks)


def is_written_by_staff(dialogue: str) -> bool:
    return dialogue.startswith(_TAUGHT_PREFIX)


def checked_dialogue(entry: EpisodeEntry) -> str | None:
    """Return the id of the dialogue that an entry is a spot check of, or None if it is no check."""
    is_check = entry.taught and entry.dialogue.startswith(_CHECKED_PREFIX)
    return entry.dialogue.removeprefix(_CHECKED_PREFIX) if is_check else None
