"""Seeded random traffic for fault tests, and ways to compare what two logs made of it."""

import random
from collections import Counter
from collections.abc import Iterator
from datetime import UTC
from typing import Any, NamedTuple

from pliant.models.time import DAY
from pliant.streams.client.inspection import read_facts, tail
from pliant.streams.client.model_store import VERSIONS, entries_of
from pliant.streams.events import codec
from pliant.streams.log.interface import Log, read_all
from pliant.streams.log.producer import Checked, check
from pliant.streams.log.topics import OUTPUTS, Topic

RELATIONS = ("price", "colour", "weight", "maker", "warranty", "supplier")
DIALOGUE_PREFIX = "traffic-"
QUESTION = "what is the {relation} of {entity}"

_DAYS = 100
_Event = tuple[Topic, dict[str, Any]]


def make_traffic(count: int, seed: int) -> list[Checked]:
    """Return deltas with random times, interleaved dialogues, and some events twice."""
    rng = random.Random(seed)
    subjects = [f"item{number}" for number in range(max(10, count // 40))]
    events: list[_Event] = []
    while len(events) < count:
        events += _dialogue(f"{DIALOGUE_PREFIX}{len(events)}", subjects, rng)
        events += [_delta(f"g{len(events)}-{n}", len(events) + n, subjects, rng) for n in range(3)]
        if rng.random() < 0.1:
            events.append(rng.choice(events))
    places = [place + rng.uniform(0, 200) for place in range(len(events))]
    order = sorted(range(len(events)), key=places.__getitem__)
    return [check(*events[place], UTC) for place in order]


def _delta(name: str, seq: int, subjects: list[str], rng: random.Random) -> _Event:
    op = rng.choices(["add", "set", "remove"], [6, 3, 1])[0]
    delta = {"op": op, "id": name, "seq": seq, "time": 86_400 * rng.randrange(_DAYS)}
    delta |= {"subject": rng.choice(subjects), "relation": rng.choice(RELATIONS)}
    delta |= {"object": f"thing{rng.randrange(5)}"}
    if rng.random() < 0.5:
        delta["valid_from"] = 86_400 * rng.randrange(_DAYS)
    return Topic.GRAPH_DELTAS, delta


def _dialogue(name: str, subjects: list[str], rng: random.Random) -> Iterator[_Event]:
    about = {"entity": rng.choice(subjects), "relation": rng.choice(RELATIONS)}
    retrievals = rng.choices([1, 2, 3], [6, 2, 1])[0]
    for turn in range(retrievals):
        results = [f"thing{rng.randrange(5)}" for _ in range(rng.randrange(4))]
        event = {"dialogue": name, "turn": turn, "action": "retrieve_relation", "results": results}
        yield (
            Topic.DIALOGUE_TURNS,
            event | about | ({} if turn else {"text": QUESTION.format(**about)}),
        )
    yield Topic.DIALOGUE_TURNS, {"dialogue": name, "turn": retrievals, "action": "answer"}
    for time in range(rng.choices([0, 1, 2], [3, 6, 1])[0]):
        yield Topic.FEEDBACK, {"dialogue": name, "time": time, "success": rng.random() < 0.8}


class Outcome(NamedTuple):
    facts: set[Any]
    rewards: set[Any]
    limits: set[Any]

    def differences(self, other: "Outcome") -> dict[str, int]:
        return {name: len(a ^ b) for name, a, b in zip(self._fields, self, other, strict=True)}


def read_outcome(log: Log) -> Outcome:
    """Return the final facts, rewards and limits.

    Only a reward's last revision counts, since the earlier ones depend on the order of reading.
    """
    by_revision = sorted(tail(log, Topic.REWARDS), key=lambda reward: reward["revision"])
    rewards = {(event["dialogue"], event["turn"]): event["reward"] for event in by_revision}
    return Outcome(
        facts={
            fact for day in range(-1, _DAYS + 20, 20) for fact in read_facts(log, None, day * DAY)
        },
        rewards={item for item in rewards.items() if item[0][0].startswith(DIALOGUE_PREFIX)},
        limits={limit["id"] for limit in tail(log, Topic.RETRIEVAL_LIMITS)},
    )


def count_repeats(log: Log) -> int:
    """Count the duplicates among the public events and the graph's versions."""
    seen: Counter[object] = Counter()
    for record in read_all(log, log.partitions(*OUTPUTS, Topic.GRAPH_VERSIONS)):
        if record.partition.topic in OUTPUTS:
            seen[record.partition.topic, codec.decode(record.value)[0]["id"]] += 1
        else:
            seen.update(entries_of(record))
    return seen.total() - len(seen)


def count_conflicting_versions(log: Log) -> int:
    """Count the sequence numbers that were published with more than one content."""
    contents = {record.value for record in read_all(log, [VERSIONS])}
    numbers = Counter(codec.decode(content)[0]["sequence"] for content in contents)
    return sum(count > 1 for count in numbers.values())
