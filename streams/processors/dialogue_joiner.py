"""Scorer: joins each dialogue's turns and feedback into rewards, limits and an episode.

A dialogue moves through three queues, each in the order of its deadlines:

    open ──(its last turn, or silence)──► ended ──(the feedback window)──► closed ──► forgotten

A closed dialogue keeps only its id, so that what comes for it can be called late at once.
"""

import json
from collections import OrderedDict
from collections.abc import Container, Iterator

import msgspec
from msgspec import Struct

from pliant.models.dialogue.episodes import to_episode
from pliant.models.dialogue.rewards import process_rewards, used_up
from pliant.models.dialogue.transcription import is_vouched, transcribe
from pliant.models.dialogue.turns import ENDINGS, REPEAT_LIMIT, Feedback, Turn
from pliant.models.online.user_quotas import user_key
from pliant.models.time import HOUR, MINUTE, Instant, format_instant
from pliant.streams.events.internal import (
    ConfigureJoiner,
    DialogueEntry,
    EpisodeEntry,
    FeedbackEntry,
    Forget,
    JoinerSettings,
    TranscriptEntry,
    TurnEntry,
)
from pliant.streams.events.outputs import RetrievalLimit, Reward, dead_letter
from pliant.streams.log.records import Output, Record
from pliant.streams.log.topics import Topic
from pliant.streams.processors.base import StatefulProcessor

MAX_FEEDBACK = 50

_MAX_EXPIRED_AT_ONCE = 10_000
_ERASED = b"erased"  # what comes for such a dialogue must not even become a dead letter
_BYTES_A_SLOT = 300  # what Python spends on a queue's entry, beside the dialogue itself


class _Dialogue(Struct, array_like=True):
    turns: dict[int, Turn] = {}
    turn_ids: list[str] = []
    feedback: list[Feedback] = []
    rewards: dict[int, tuple[int, float]] = {}
    """The revision and reward last published for each retrieval."""
    revision: int = -1
    """Of the episode."""
    user: str | None = None
    transcripts: int = 0
    """How many were published."""

    def in_order(self, are_stock: bool = False) -> list[Turn]:
        """The turns about the graph, or else those of stock replies."""
        turns = map(self.turns.__getitem__, sorted(self.turns))
        return [turn for turn in turns if turn.is_stock == are_stock]


_Slot = tuple[Instant, bytes]
"""Since when a dialogue is in its queue, and the dialogue, encoded to save memory."""


class _Saved(Struct):
    settings: JoinerSettings
    now: Instant
    totals: dict[str, int]
    queues: list[dict[str, _Slot]]
    forgotten: dict[str, None] = {}


_DIALOGUE = msgspec.msgpack.Decoder(_Dialogue)


def _is_staffs_answer(feedback: Feedback) -> bool:
    """Such feedback ends a dialogue, so that it teaches without waiting for silence."""
    given = (feedback.answers, feedback.rows, feedback.query)
    return feedback.source == "agent" and any(part is not None for part in given)


class DialogueJoiner(StatefulProcessor):
    def __init__(self) -> None:
        self._settings = JoinerSettings()
        self._now: Instant = 0
        self._totals = {"episodes": 0, "late": 0, "closed_early": 0}
        self._open: OrderedDict[str, _Slot] = OrderedDict()
        self._ended: OrderedDict[str, _Slot] = OrderedDict()
        self._closed: OrderedDict[str, _Slot] = OrderedDict()
        self._bytes = 0
        self._forgotten: dict[str, None] = {}

    def process(self, entries: list[DialogueEntry], record: Record) -> list[Output]:
        self._now = max(self._now, record.time)
        letters = _Letters(record)
        outputs = list(self._expire(letters))
        arrivals: dict[str, list[TurnEntry | FeedbackEntry]] = {}
        for entry in entries:
            if isinstance(entry, ConfigureJoiner):
                self._settings = entry.settings
            elif isinstance(entry, Forget):
                self.erase(entry.user, ())
            elif isinstance(entry, TurnEntry | FeedbackEntry):
                arrivals.setdefault(entry.dialogue, []).append(entry)
        for name, arrived in arrivals.items():
            outputs += self._join(name, arrived, letters)
        return [*outputs, *self._shed(letters), *letters.outputs]

    def deadline(self) -> Instant | None:
        due = [_oldest(queue) + patience for queue, patience in self._queues() if queue]
        return min(due, default=None)

    def counts(self) -> dict[str, int]:
        return {"open_dialogues": len(self._open), **self._totals}

    @property
    def forgotten(self) -> int:
        return len(self._forgotten)

    def erase(self, user: str, dialogues: Container[str]) -> None:
        self._forgotten[user] = None
        for name, (_, encoded) in [*self._open.items(), *self._ended.items()]:
            if name in dialogues or self._is_forgotten(_DIALOGUE.decode(encoded).user):
                self._put(self._closed, name, _ERASED, renew=True)

    def dump(self) -> bytes:
        queues: list[dict[str, _Slot]] = [dict(queue.items()) for queue, _ in self._queues()]
        saved = _Saved(self._settings, self._now, self._totals, queues, self._forgotten)
        return msgspec.msgpack.encode(saved)

    def restore(self, state: bytes) -> None:
        saved = msgspec.msgpack.decode(state, type=_Saved)
        self._settings, self._now, self._totals = saved.settings, saved.now, saved.totals
        self._forgotten = saved.forgotten
        self._open, self._ended, self._closed = map(OrderedDict, saved.queues)
        self._bytes = sum(_size(*item) for queue in saved.queues for item in queue.items())

    def _queues(self) -> list[tuple[OrderedDict[str, _Slot], int]]:
        window = int(self._settings.feedback_hours * HOUR)
        silence = int(self._settings.silence_minutes * MINUTE)
        return [(self._open, silence), (self._ended, window), (self._closed, window)]

    def _is_forgotten(self, user: str | None) -> bool:
        return user is not None and user_key(user) in self._forgotten

    def _join(
        self, name: str, arrived: list[TurnEntry | FeedbackEntry], letters: "_Letters"
    ) -> list[Output]:
        if self._forgotten and any(
            isinstance(entry, TurnEntry) and self._is_forgotten(entry.user) for entry in arrived
        ):
            self._put(self._closed, name, _ERASED, renew=True)
        if name in self._closed:
            for entry in arrived if self._closed[name][1] != _ERASED else ():
                self._totals["late"] += 1
                letters.add(entry, "came after the dialogue's feedback window had closed")
            return []
        slot = self._open.get(name) or self._ended.get(name)
        dialogue = _DIALOGUE.decode(slot[1]) if slot else _Dialogue()
        earlier, feedback = list(dialogue.turns.values()), len(dialogue.feedback)
        for entry in arrived:
            if refusal := _add(dialogue, entry):
                letters.add(entry, refusal)
        has_new_turn = len(dialogue.turns) > len(earlier)
        if not has_new_turn and feedback == len(dialogue.feedback):
            return []

        turns = dialogue.in_order()
        outputs = _transcribe(name, dialogue) if len(turns) < len(dialogue.turns) else []
        if has_new_turn:
            outputs += _score_retrievals(name, dialogue, turns)
            outputs += _new_limits(name, earlier, turns) if len(turns) >= REPEAT_LIMIT else ()
        has_ended = dialogue.revision >= 0 or any(turn.action in ENDINGS for turn in turns)
        has_ended |= bool(turns) and any(map(_is_staffs_answer, dialogue.feedback))
        if has_ended:
            outputs += self._conclude(name, dialogue)
        queue = self._open if dialogue.turns and not has_ended else self._ended
        self._put(queue, name, dialogue, renew=has_new_turn)
        return outputs

    def _conclude(self, name: str, dialogue: _Dialogue) -> list[Output]:
        weights = self._settings.rewards
        episode = to_episode(dialogue.in_order(), dialogue.feedback, weights, dialogue.user)
        dialogue.revision += 1
        self._totals["episodes"] += dialogue.revision == 0
        return [
            _reward(name, None, episode.reward, dialogue.revision),
            Output(Topic.LEARNING_LOG, name, EpisodeEntry(name, dialogue.revision, episode)),
        ]

    def _expire(self, letters: "_Letters") -> Iterator[Output]:
        # What is left over keeps the deadline due, so another tick will come.
        for queue, patience in self._queues():
            for _ in range(_MAX_EXPIRED_AT_ONCE):
                if not queue or _oldest(queue) + patience > self._now:
                    break
                yield from self._advance(queue, letters)

    def _shed(self, letters: "_Letters") -> Iterator[Output]:
        """Stay within the memory budget by hurrying the oldest dialogues along."""
        while self._bytes > self._settings.memory_mb * 2**20:
            queue = self._closed or self._ended or self._open
            self._totals["closed_early"] += queue is self._ended
            yield from self._advance(queue, letters)

    def _advance(self, queue: OrderedDict[str, _Slot], letters: "_Letters") -> list[Output]:
        """Move the queue's oldest dialogue one stage on."""
        name, slot = queue.popitem(last=False)
        self._bytes -= _size(name, slot)
        if queue is self._closed:
            return []
        dialogue = _DIALOGUE.decode(slot[1])
        if queue is self._open:
            outputs = self._conclude(name, dialogue) if dialogue.in_order() else []
            self._put(self._ended, name, dialogue, renew=True)
            return outputs
        if dialogue.turns:
            self._put(self._closed, name, b"", renew=True)
        else:
            for feedback in dialogue.feedback:
                self._totals["late"] += 1
                letters.add(FeedbackEntry(name, feedback), "no turn of its dialogue came in time")
        return []

    def _put(
        self, queue: OrderedDict[str, _Slot], name: str, dialogue: _Dialogue | bytes, renew: bool
    ) -> None:
        since = self._now
        for holder in (self._open, self._ended, self._closed):
            if name in holder:
                self._bytes -= _size(name, holder[name])
                if holder is queue and not renew:
                    since = holder[name][0]
                else:
                    del holder[name]
        encoded = dialogue if isinstance(dialogue, bytes) else msgspec.msgpack.encode(dialogue)
        queue[name] = (since, encoded)
        self._bytes += _size(name, queue[name])


class _Letters:
    """Dead letters for entries, worded as the events that could be sent again."""

    def __init__(self, record: Record) -> None:
        self.outputs: list[Output] = []
        self._record = record

    def add(self, entry: TurnEntry | FeedbackEntry, reason: str) -> None:
        is_turn = isinstance(entry, TurnEntry)
        event = msgspec.to_builtins(entry.turn if isinstance(entry, TurnEntry) else entry.feedback)
        event.pop("stamp", None)
        if "time" in event:
            event["time"] = format_instant(event["time"])
        if isinstance(entry, TurnEntry) and entry.user:
            event["user"] = entry.user
        data = msgspec.json.encode({"dialogue": entry.dialogue, **event})
        topic = Topic.DIALOGUE_TURNS if is_turn else Topic.FEEDBACK
        self.outputs.append(dead_letter(self._record, len(self.outputs), reason, data, topic))


def _add(dialogue: _Dialogue, entry: TurnEntry | FeedbackEntry) -> str | None:
    """Add the entry unless it is a duplicate. Return why it is refused, if it is."""
    if isinstance(entry, FeedbackEntry):
        if any(each.stamp.id == entry.feedback.stamp.id for each in dialogue.feedback):
            return None
        if len(dialogue.feedback) == MAX_FEEDBACK:
            return f"its dialogue already has {MAX_FEEDBACK} feedback events"
        dialogue.feedback.append(entry.feedback)
    elif entry.id not in dialogue.turn_ids:
        stock = dialogue.in_order(are_stock=True) if entry.turn.is_stock else []
        if stock and stock[0].domain != entry.turn.domain:
            return f"its dialogue is in the domain {stock[0].domain}"
        if dialogue.turns.setdefault(entry.turn.turn, entry.turn) != entry.turn:
            return f"its dialogue already has a different turn {entry.turn.turn}"
        dialogue.user = dialogue.user or entry.user
        dialogue.turn_ids += [entry.id] if entry.id else []
    return None


def _transcribe(name: str, dialogue: _Dialogue) -> list[Output]:
    """Such a dialogue has no last turn to wait for, so each label goes on as it comes."""
    turns, feedback = dialogue.in_order(are_stock=True), dialogue.feedback
    transcript = transcribe(turns, feedback)
    if not (transcript or dialogue.transcripts):
        return []
    dialogue.transcripts += 1
    domain, user = turns[0].domain or "", dialogue.user
    entry = TranscriptEntry(
        name, dialogue.transcripts, domain, transcript, user, is_vouched(feedback)
    )
    return [Output(Topic.LEARNING_LOG, name, entry)]


def _score_retrievals(name: str, dialogue: _Dialogue, turns: list[Turn]) -> Iterator[Output]:
    """A turn that arrives out of order may change what later retrievals were worth."""
    for turn, reward in process_rewards(turns).items():
        revision, published = dialogue.rewards.get(turn, (-1, None))
        if reward != published:
            dialogue.rewards[turn] = (revision + 1, reward)
            yield _reward(name, turn, reward, revision + 1)


def _new_limits(name: str, earlier: list[Turn], turns: list[Turn]) -> Iterator[Output]:
    limits = used_up(turns)
    known = used_up(earlier) if limits else []
    for entity, relation in limits:
        if (entity, relation) not in known:
            identity = json.dumps([name, entity, relation], ensure_ascii=False)
            limit = RetrievalLimit(id=identity, dialogue=name, entity=entity, relation=relation)
            yield Output(Topic.RETRIEVAL_LIMITS, name, limit)


def _reward(name: str, turn: int | None, reward: float | None, revision: int) -> Output:
    identity = f"{name}/{'all' if turn is None else turn}/{revision}"
    event = Reward(id=identity, dialogue=name, turn=turn, reward=reward, revision=revision)
    return Output(Topic.REWARDS, name, event)


def _oldest(queue: OrderedDict[str, _Slot]) -> Instant:
    return next(iter(queue.values()))[0]


def _size(name: str, slot: _Slot) -> int:
    return _BYTES_A_SLOT + len(name) + len(slot[1])
