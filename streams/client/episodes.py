"""Reading episodes back from `learning-log`, for statistics, review and suggestions."""

from collections import OrderedDict
from collections.abc import Callable, Iterator

from pliant.models.dialogue.episodes import Episode
from pliant.models.online.episode_sampling import Use
from pliant.models.time import Instant
from pliant.streams.client.model_store import entries_of
from pliant.streams.events.internal import EpisodeEntry, TranscriptEntry
from pliant.streams.log.interface import Log, read_until
from pliant.streams.log.records import Record
from pliant.streams.log.topics import LEARNING

MAX_DIALOGUES = 100_000
"""How many of the latest dialogues the statistics and the scores cover."""

CONSOLE_USER = "console"
"""Staff's own questions in the console. No figure counts them, as staff rate mostly mistakes."""

_REMEMBERED_DIALOGUES = 200_000


class EpisodeReader:
    """Follows `learning-log`, and yields an episode only if it is its dialogue's newest so far.

    Delivery is at least once, so an old revision may follow a newer one. To bound memory, only the
    revisions of the most recently updated dialogues are remembered. It is not thread-safe.
    """

    def __init__(
        self,
        log: Log,
        *,
        skip_taught: bool = False,
        records_back: int | None = None,
        sample: bool = False,
        on_transcript: Callable[[TranscriptEntry, Instant], None] | None = None,
    ) -> None:
        """With `skip_taught`, the labels from `teach` and `review` are treated as absent.

        With `records_back`, a read begins at most that many records before the log's end. With
        `sample`, it yields only the uniform sample of heavy traffic, as any rate must.
        `on_transcript` gets the dialogues of stock replies, which have no episodes.
        """
        self._records_back = records_back
        self._log, self._on_transcript = log, on_transcript
        self._skip_taught = skip_taught
        self._sample = sample
        self.has_left_out = False
        """Whether it has met traffic that was sampled."""
        self._positions = {LEARNING: 0}
        self._revisions: OrderedDict[str, int] = OrderedDict()

    def catch_up(self) -> Iterator[tuple[EpisodeEntry, Instant]]:
        """Yield the episodes since the last call, each with the time when it entered the log."""
        first = self._log.starts([LEARNING])[LEARNING]  # earlier records have expired
        ends = self._log.ends([LEARNING])
        if self._records_back is not None:
            first = max(first, ends[LEARNING] - self._records_back)
        self._positions[LEARNING] = max(first, self._positions[LEARNING])
        for record in read_until(self._log, self._positions, ends):
            for entry in self.episodes_in(record):
                yield entry, record.time

    def episodes_in(self, record: Record) -> Iterator[EpisodeEntry]:
        """Yield one record's episodes, for a caller that reads the log itself."""
        for entry in entries_of(record):
            if self._on_transcript and isinstance(entry, TranscriptEntry):
                self._on_transcript(entry, record.time)
            if not isinstance(entry, EpisodeEntry) or (entry.taught and self._skip_taught):
                continue
            if self._sample and entry.use is not Use.ALL and entry.episode.user != CONSOLE_USER:
                self.has_left_out = True
                continue
            if entry.revision > self._revisions.get(entry.dialogue, -1):
                self._revisions[entry.dialogue] = entry.revision
                self._revisions.move_to_end(entry.dialogue)
                if len(self._revisions) > _REMEMBERED_DIALOGUES:
                    self._revisions.popitem(last=False)
                yield entry


def latest_episodes(log: Log, is_wanted: Callable[[EpisodeEntry], bool]) -> dict[str, Episode]:
    """Return each dialogue's newest episode if that is wanted, with the latest updated last."""
    episodes: dict[str, Episode] = {}
    for entry, _ in EpisodeReader(log).catch_up():
        episodes.pop(entry.dialogue, None)
        if is_wanted(entry):
            episodes[entry.dialogue] = entry.episode
    return episodes
