"""Finding one user's words in the records of a log, and redacting them."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import msgspec
from msgspec.structs import replace

from pliant.models.errors import InputError
from pliant.models.online.parser_sample import erased_label
from pliant.models.online.user_quotas import user_key
from pliant.models.responses.transcripts import erased
from pliant.models.text import ERASED
from pliant.models.time import Instant
from pliant.streams.events import codec
from pliant.streams.events.envelopes import envelope, unpack
from pliant.streams.events.internal import (
    ConversationEvent,
    EpisodeEntry,
    FeedbackEntry,
    TranscriptEntry,
    TurnEntry,
)
from pliant.streams.events.outputs import DeadLetter
from pliant.streams.log.interface import Log, read_all
from pliant.streams.log.records import Record
from pliant.streams.log.topics import EXPIRING, PACKED, Partition, Topic

_SEARCHED = [topic for topic in EXPIRING if topic is not Topic.REWARDS]
_FIELD = re.compile(r'"(user|dialogue)"\s*:\s*(?:"([^"]*)|(\d+))')


class UserDataScan:
    """Reads the log twice, because only one turn of a dialogue need name its user.

    The constructor finds the user's dialogues, and `rewritten` finds those dialogues' records.
    """

    def __init__(self, log: Log, user: str) -> None:
        self.user = user_key(user)
        self.dialogues: set[str] = set()
        self.counts: Counter[str] = Counter()
        self.latest: dict[str, Instant] = {}
        self._log = log
        for record in read_all(log, log.partitions(*_SEARCHED)):
            self._redact(record)

    def rewritten(self) -> Iterator[Record]:
        """Yield a redacted copy of each record of the user, and update `counts` and `latest`."""
        for record in read_all(self._log, self._log.partitions(*_SEARCHED)):
            if (value := self._redact(record)) is not None:
                topic = record.partition.topic
                self.counts[topic] += 1
                self.latest[topic] = max(record.time, self.latest.get(topic, 0))
                yield replace(record, value=value)

    def _redact(self, record: Record) -> bytes | None:
        """Return a record's value without the user's words, or None if it has none."""
        if record.partition.topic in PACKED:
            with suppress(InputError):
                entries = unpack(record)
                kept = [entry for entry in map(self._redact_entry, entries) if entry is not None]
                encoded = list(map(msgspec.msgpack.encode, kept))
                return None if kept == entries else envelope(record.partition, encoded).value
        is_letter = record.partition.topic == Topic.DEAD_LETTERS
        return self._redact_public(record.value, is_letter)

    def _redact_entry(self, entry: Any) -> Any:
        """Return the entry, a blanked copy, or None to delete it.

        An episode or transcript is only blanked, so that a replay reaches the published versions.
        """
        match entry:
            case TurnEntry() if self._is_theirs(entry.user, entry.dialogue):
                return None
            case FeedbackEntry() if entry.dialogue in self.dialogues:
                return None
            case ConversationEvent() if self._is_theirs(entry.conversation, None):
                return None
            case EpisodeEntry() if self._is_theirs(entry.episode.user, entry.dialogue):
                blank = {"question": entry.episode.question and ERASED, "user": self.user}
                blank["unknown_name"] = entry.episode.unknown_name and ERASED
                blank["sought"] = None
                parse = erased_label(entry.episode.parse)
                episode = replace(entry.episode, mention=None, entity=None, parse=parse, **blank)
                if label := episode.model_label:
                    parse = erased_label(label.parse)
                    label = replace(label, mention=None, entity=None, parse=parse)
                return replace(entry, episode=replace(episode, model_label=label))
            case TranscriptEntry() if self._is_theirs(entry.user, entry.dialogue):
                return replace(entry, transcript=erased(entry.transcript), user=self.user)
        return entry

    def _redact_public(self, value: bytes, is_letter: bool = False) -> bytes | None:
        try:
            events = codec.decode(value)
        except InputError:  # broken JSON can still name its user
            found = _FIELD.findall(value.decode(errors="replace"))
            named = [
                self._is_event_theirs({field: text or number}) for field, text, number in found
            ]
            return b"[]" if any(named) else None
        is_theirs = self._is_letter_theirs if is_letter else self._is_event_theirs
        kept = [event for event in events if not is_theirs(event)]
        if len(kept) == len(events):
            return None
        return codec.encode_raw(kept, codec.codec_of(value))

    def _is_letter_theirs(self, event: object) -> bool:
        with suppress(msgspec.ValidationError):
            letter = msgspec.convert(event, DeadLetter)
            if letter.topic in PACKED:
                return self._redact(Record(Partition(letter.topic), 0, 0, letter.data)) is not None
            return self._redact_public(letter.data) is not None
        return False

    def _is_event_theirs(self, event: object) -> bool:
        fields = event if isinstance(event, dict) else {}
        values = fields.get("user"), fields.get("dialogue")
        user, dialogue = (str(value) if isinstance(value, str | int) else None for value in values)
        return self._is_theirs(user, dialogue)

    def _is_theirs(self, user: str | None, dialogue: str | None) -> bool:
        """Return whether an event is the user's, and if it names them, remember its dialogue."""
        is_named = user is not None and user_key(user) == self.user
        if is_named and dialogue:
            self.dialogues.add(dialogue)
        return is_named or dialogue in self.dialogues
