"""Joining each dialogue's turns and feedback into rewards, retrieval limits and an episode.

This is a session window. A dialogue moves through three queues, each ordered by deadline:

    open ──(its last turn, or silence)──► ended ──(the feedback window)──► closed ──► dropped

Its episode is published when it ends, and revised by each later feedback. A closed dialogue keeps
only its id, so that an event for it can be refused as late at once.
"""

import json
from collections import OrderedDict
from collections.abc import Container, Iterator

import msgspec
from msgspec import Struct, field

from pliant.models.dialogue.episodes import to_episode
from pliant.models.dialogue.model_labels import add_model_label
from pliant.models.dialogue.rewards import dialogue_reward, exhausted_pairs, process_rewards
from pliant.models.dialogue.transcription import is_staff_verified, served_turns, transcribe
from pliant.models.dialogue.turns import ENDINGS, REPEAT_LIMIT, Feedback, Turn
from pliant.models.online.episode_sampling import EpisodeSampler, Use, is_routine
from pliant.models.online.user_quotas import user_key
from pliant.models.time import HOUR, MINUTE, Instant, advanced, format_instant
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
from pliant.streams.processors.failures import cause_of, set_aside_entries

MAX_FEEDBACK = 50

_MAX_EXPIRED_AT_ONCE = 10_000
_ERASED = b"erased"  # marks a forgotten user's dialogue, whose events get no dead letter
_SLOT_OVERHEAD_BYTES = 300  # what Python spends on a queue's entry, beside the dialogue itself


class _Dialogue(Struct, array_like=True):
    turns: dict[int, Turn] = {}
    turn_ids: list[str] = []
    feedback: list[Feedback] = []
    rewards: dict[int, tuple[int, float]] = {}
    """The revision and reward last published for each retrieval."""
    revision: int = -1
    """The revision of the last reward published for the whole dialogue, or -1."""
    user: str | None = None
    transcripts: int = 0
    """The number of transcripts published."""
    use: Use | None = Use.ALL
    """That of its episodes. None while it is outside the sample, and only rewards are published."""

    def in_order(self, is_stock: bool = False) -> list[Turn]:
        """Return the turns about the graph, or with `is_stock` the turns of stock replies."""
        turns = map(self.turns.__getitem__, sorted(self.turns))
        return [turn for turn in turns if (turn.domain is not None and turn.is_stock) == is_stock]


_Slot = tuple[Instant, bytes]
"""The time from which a dialogue's timeout counts, and the dialogue, encoded to save memory."""


class _Saved(Struct):
    settings: JoinerSettings
    now: Instant
    totals: dict[str, int]
    queues: list[dict[str, _Slot]]
    forgotten: dict[str, None] = {}
    sampler: EpisodeSampler = field(default_factory=EpisodeSampler)


_ARRIVALS = (TurnEntry, FeedbackEntry)
_DIALOGUE = msgspec.msgpack.Decoder(_Dialogue)


def _ends(turns: list[Turn], feedback: list[Feedback]) -> bool:
    for turn in reversed(turns):
        if turn.action in ENDINGS:
            return True
    return bool(turns) and any(map(_settles, feedback))


def _settles(feedback: Feedback) -> bool:
    """Return whether staff or a model gave the answer, which ends a dialogue at once."""
    given = (feedback.answers, feedback.rows, feedback.query)
    is_by_staff_or_model = feedback.source == "agent" or bool(feedback.labelled_by)
    return is_by_staff_or_model and any(part is not None for part in given)


class DialogueJoiner(StatefulProcessor):
    """The processor of `dialogue-log`. Metrics and `pliant status` label it `scorer`."""

    def __init__(self) -> None:
        self._settings = JoinerSettings()
        self._now: Instant = 0
        self._totals = {"episodes": 0, "late": 0, "closed_early": 0}
        self._open: OrderedDict[str, _Slot] = OrderedDict()
        self._ended: OrderedDict[str, _Slot] = OrderedDict()
        self._closed: OrderedDict[str, _Slot] = OrderedDict()
        self._bytes = 0
        self._forgotten: dict[str, None] = {}
        self._sampler = EpisodeSampler()

    def process(self, entries: list[DialogueEntry], record: Record) -> list[Output]:
        self._set_time(advanced(self._now, record.time))
        letters = _DeadLetters(record)
        outputs = list(self._expire(letters))
        arrivals: dict[str, list[TurnEntry | FeedbackEntry]] = {}
        for entry in entries:
            if isinstance(entry, _ARRIVALS):
                arrivals.setdefault(entry.dialogue, []).append(entry)
            elif isinstance(entry, ConfigureJoiner):
                self._settings = entry.settings
            elif isinstance(entry, Forget):
                self.erase(entry.user, ())
        for dialogue_id, arrived in arrivals.items():
            outputs += self._join(dialogue_id, arrived, letters)
        return [*outputs, *self._evict_over_budget(letters), *letters.outputs]

    def deadline(self) -> Instant | None:
        due = [_oldest(queue) + timeout for queue, timeout in self._queues() if queue]
        return min(due, default=None)

    def counts(self) -> dict[str, int]:
        return {"open_dialogues": len(self._open), **self._totals}

    @property
    def forgotten(self) -> int:
        return len(self._forgotten)

    def erase(self, user: str, dialogues: Container[str]) -> None:
        self._forgotten[user] = None
        for dialogue_id, (_, encoded) in [*self._open.items(), *self._ended.items()]:
            if dialogue_id in dialogues or self._is_forgotten(_DIALOGUE.decode(encoded).user):
                self._put(self._closed, dialogue_id, _ERASED, renew=True)

    def dump(self) -> bytes:
        queues: list[dict[str, _Slot]] = [dict(queue.items()) for queue, _ in self._queues()]
        return msgspec.msgpack.encode(
            _Saved(self._settings, self._now, self._totals, queues, self._forgotten, self._sampler)
        )

    def restore(self, state: bytes) -> None:
        saved = msgspec.msgpack.decode(state, type=_Saved)
        self._settings, self._now, self._totals = saved.settings, saved.now, saved.totals
        self._forgotten, self._sampler = saved.forgotten, saved.sampler
        self._open, self._ended, self._closed = map(OrderedDict, saved.queues)
        self._bytes = sum(_size(*item) for queue in saved.queues for item in queue.items())

    def _set_time(self, now: Instant) -> None:
        if now < self._now:
            for queue, _ in self._queues():
                queue.update({key: (min(since, now), held) for key, (since, held) in queue.items()})
        self._now = now

    def _queues(self) -> list[tuple[OrderedDict[str, _Slot], int]]:
        """Return each queue with the time that a dialogue stays in it."""
        window = int(self._settings.feedback_hours * HOUR)
        silence = int(self._settings.silence_minutes * MINUTE)
        return [(self._open, silence), (self._ended, window), (self._closed, window)]

    def _is_forgotten(self, user: str | None) -> bool:
        return user is not None and user_key(user) in self._forgotten

    def _join(
        self, dialogue_id: str, arrived: list[TurnEntry | FeedbackEntry], letters: "_DeadLetters"
    ) -> list[Output]:
        """Add new entries to a dialogue, and return the outputs that they bring or revise."""
        if self._forgotten and any(
            isinstance(entry, TurnEntry) and self._is_forgotten(entry.user) for entry in arrived
        ):
            self._put(self._closed, dialogue_id, _ERASED, renew=True)
        if dialogue_id in self._closed:
            if self._closed[dialogue_id][1] != _ERASED:
                self._totals["late"] += len(arrived)
                for entry in arrived:
                    letters.add(entry, "came after the dialogue's feedback window had closed")
            return []
        slot = self._open.get(dialogue_id) or self._ended.get(dialogue_id)
        dialogue = _DIALOGUE.decode(slot[1]) if slot else _Dialogue()
        earlier, feedback_count = list(dialogue.turns.values()), len(dialogue.feedback)
        for entry in arrived:
            if refusal := _add(dialogue, entry):
                letters.add(entry, refusal)
        has_new_turn = len(dialogue.turns) > len(earlier)
        if not has_new_turn and feedback_count == len(dialogue.feedback):
            return []

        turns = dialogue.in_order()
        outputs = _transcribe(dialogue_id, dialogue) if len(turns) < len(dialogue.turns) else []
        if has_new_turn:
            outputs += _reward_retrievals(dialogue_id, dialogue, turns)
            if len(dialogue.rewards) >= REPEAT_LIMIT:  # there is one for each retrieval
                outputs += _new_limits(dialogue_id, earlier, turns)
        if has_ended := dialogue.revision >= 0 or _ends(turns, dialogue.feedback):
            outputs += self._publish_episode(dialogue_id, dialogue, turns)
        # Feedback that precedes all turns waits among the ended, for the whole feedback window.
        queue = self._open if dialogue.turns and not has_ended else self._ended
        self._put(queue, dialogue_id, dialogue, renew=has_new_turn)
        return outputs

    def _publish_episode(
        self, dialogue_id: str, dialogue: _Dialogue, turns: list[Turn]
    ) -> list[Output]:
        """Publish an ended dialogue's reward, and its episode unless that is of no use.

        Once one episode is published, so is every revision, since it may withdraw a label.
        """
        sampler, feedback = self._sampler, dialogue.feedback
        weights, sample = self._settings.rewards, self._settings.sample
        dialogue.revision += 1
        if dialogue.revision == 0:
            self._totals["episodes"] += 1
            dialogue.use = Use.ALL if sampler.draws(self._now, sample) else None
        if dialogue.use is None and is_routine(turns, feedback):
            if not (feedback and sampler.wants_thumb(turns, self._now, sample)):
                reward = dialogue_reward(turns, "answer", 1.0 if feedback else None, weights)
                return [_reward(dialogue_id, None, reward, dialogue.revision)]
            dialogue.use = Use.LABELS
        episode = to_episode(turns, feedback, weights, dialogue.user)
        episode = add_model_label(episode, turns, feedback)
        if dialogue.use is None or dialogue.use is Use.NOTHING:
            is_wanted = sampler.wants_label(episode, self._now, sample)
            dialogue.use = Use.LABELS if is_wanted else Use.NOTHING
        entry = EpisodeEntry(dialogue_id, dialogue.revision, episode, use=dialogue.use)
        return [
            _reward(dialogue_id, None, episode.reward, dialogue.revision),
            Output(Topic.LEARNING_LOG, dialogue_id, entry),
        ]

    def _expire(self, letters: "_DeadLetters") -> Iterator[Output]:
        """Advance overdue dialogues, up to a limit. If some are left, another tick will come."""
        for queue, timeout in self._queues():
            for _ in range(_MAX_EXPIRED_AT_ONCE):
                if not queue or _oldest(queue) + timeout > self._now:
                    break
                yield from self._advance(queue, letters)

    def _evict_over_budget(self, letters: "_DeadLetters") -> Iterator[Output]:
        """Advance the oldest dialogues early, until the state is within its memory budget."""
        while self._bytes > self._settings.memory_mb * 2**20:
            queue = self._closed or self._ended or self._open
            self._totals["closed_early"] += queue is self._ended
            yield from self._advance(queue, letters)

    def _advance(self, queue: OrderedDict[str, _Slot], letters: "_DeadLetters") -> list[Output]:
        """Move a queue's oldest dialogue to the next queue."""
        dialogue_id, slot = queue.popitem(last=False)
        self._bytes -= _size(dialogue_id, slot)
        if queue is self._closed:
            return []
        dialogue = _DIALOGUE.decode(slot[1])
        if queue is self._open:
            try:
                turns = dialogue.in_order()
                outputs = self._publish_episode(dialogue_id, dialogue, turns) if turns else []
            except Exception as error:  # time, and no entry of this record, has brought it about
                letters.set_aside(dialogue_id, dialogue, cause_of(error))
                return []
            self._put(self._ended, dialogue_id, dialogue, renew=True)
            return outputs
        if dialogue.turns:
            self._put(self._closed, dialogue_id, b"", renew=True)
        else:
            for feedback in dialogue.feedback:
                self._totals["late"] += 1
                entry = FeedbackEntry(dialogue_id, feedback)
                letters.add(entry, "no turn of its dialogue came in time")
        return []

    def _put(
        self,
        queue: OrderedDict[str, _Slot],
        dialogue_id: str,
        dialogue: _Dialogue | bytes,
        renew: bool,
    ) -> None:
        """Store a dialogue in a queue. Its timeout restarts with `renew`, or if it has moved."""
        since = self._now
        for current in (self._open, self._ended, self._closed):
            if dialogue_id in current:
                self._bytes -= _size(dialogue_id, current[dialogue_id])
                if current is queue and not renew:
                    since = current[dialogue_id][0]
                else:
                    del current[dialogue_id]
        encoded = dialogue if isinstance(dialogue, bytes) else msgspec.msgpack.encode(dialogue)
        queue[dialogue_id] = (since, encoded)
        self._bytes += _size(dialogue_id, queue[dialogue_id])


class _DeadLetters:
    """Collects refused entries, converted back to input events so that they can be sent again."""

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

    def set_aside(self, dialogue_id: str, dialogue: _Dialogue, cause: str) -> None:
        """Add a whole dialogue that hit a bug."""
        entries = [
            *(TurnEntry(dialogue_id, turn, user=dialogue.user) for turn in dialogue.turns.values()),
            *(FeedbackEntry(dialogue_id, feedback) for feedback in dialogue.feedback),
        ]
        self.outputs.append(set_aside_entries(self._record, len(self.outputs), cause, entries))


def _add(dialogue: _Dialogue, entry: TurnEntry | FeedbackEntry) -> str | None:
    """Add an entry unless it is a duplicate. Return the reason if it is refused."""
    if isinstance(entry, FeedbackEntry):
        for known in dialogue.feedback:
            if known.stamp.id == entry.feedback.stamp.id:
                return None
        if len(dialogue.feedback) == MAX_FEEDBACK:
            return f"its dialogue already has {MAX_FEEDBACK} feedback events"
        dialogue.feedback.append(entry.feedback)
    elif entry.id not in dialogue.turn_ids:
        turn = entry.turn
        if turn.domain is not None and turn.is_stock:
            stock = dialogue.in_order(is_stock=True)
            if stock and stock[0].domain != turn.domain:
                return f"its dialogue is in the domain {stock[0].domain}"
        if dialogue.turns.setdefault(turn.turn, turn) != turn:
            return f"its dialogue already has a different turn {turn.turn}"
        dialogue.user = dialogue.user or entry.user
        if entry.id:
            dialogue.turn_ids.append(entry.id)
    return None


def _transcribe(dialogue_id: str, dialogue: _Dialogue) -> list[Output]:
    """Publish a stock-reply dialogue's transcript at each change, since it has no final turn."""
    turns = dialogue.in_order(is_stock=True)
    feedback = [event for event in dialogue.feedback if not event.labelled_by]
    transcript, served = transcribe(turns, feedback), served_turns(turns, feedback)
    if not (transcript or served or dialogue.transcripts):
        return []
    dialogue.transcripts += 1
    domain, user = turns[0].domain or "", dialogue.user
    is_verified, revision = is_staff_verified(feedback), dialogue.transcripts
    entry = TranscriptEntry(dialogue_id, revision, domain, transcript, user, is_verified, served)
    return [Output(Topic.LEARNING_LOG, dialogue_id, entry)]


def _reward_retrievals(
    dialogue_id: str, dialogue: _Dialogue, turns: list[Turn]
) -> Iterator[Output]:
    """Yield the new and changed rewards. A turn that arrives out of order may change later ones."""
    for turn, reward in process_rewards(turns).items():
        revision, published = dialogue.rewards.get(turn, (-1, None))
        if reward != published:
            dialogue.rewards[turn] = (revision + 1, reward)
            yield _reward(dialogue_id, turn, reward, revision + 1)


def _new_limits(dialogue_id: str, earlier: list[Turn], turns: list[Turn]) -> Iterator[Output]:
    limits = exhausted_pairs(turns)
    known = exhausted_pairs(earlier) if limits else []
    for entity, relation in limits:
        if (entity, relation) not in known:
            event_id = json.dumps([dialogue_id, entity, relation], ensure_ascii=False)
            limit = RetrievalLimit(
                id=event_id, dialogue=dialogue_id, entity=entity, relation=relation
            )
            yield Output(Topic.RETRIEVAL_LIMITS, dialogue_id, limit)


def _reward(dialogue_id: str, turn: int | None, reward: float | None, revision: int) -> Output:
    event_id = f"{dialogue_id}/{'all' if turn is None else turn}/{revision}"
    event = Reward(id=event_id, dialogue=dialogue_id, turn=turn, reward=reward, revision=revision)
    return Output(Topic.REWARDS, dialogue_id, event)


def _oldest(queue: OrderedDict[str, _Slot]) -> Instant:
    return next(iter(queue.values()))[0]


def _size(dialogue_id: str, slot: _Slot) -> int:
    return _SLOT_OVERHEAD_BYTES + len(dialogue_id) + len(slot[1])
