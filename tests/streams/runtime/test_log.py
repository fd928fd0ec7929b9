"""The contract that both the embedded log and the Kafka log must meet, and snapshots on each."""

import random

import pytest

from pliant.streams.log.interface import OffsetGoneError, read_all, read_backwards
from pliant.streams.log.records import MAX_RECORD_BYTES, CommittedOffset, Message
from pliant.streams.log.topics import Partition, Topic, snapshots_of
from pliant.streams.runtime import snapshots

SHIFTS = Partition(Topic.SHIFTS)
DIALOGUES = Partition(Topic.DIALOGUE_LOG)


@pytest.fixture
def log(either):
    return either.log


def values(records):
    return [record.value for record in records]


def test_records_come_back_in_order_from_any_offset(log):
    written = [b"%d" % number for number in range(30)] + [bytes(MAX_RECORD_BYTES)]
    assert log.append([Message(SHIFTS, value) for value in written]) == list(range(31))
    assert (log.starts([SHIFTS]), log.ends([SHIFTS])) == ({SHIFTS: 0}, {SHIFTS: 31})
    assert values(read_all(log, [SHIFTS])) == written
    assert values(read_backwards(log, SHIFTS)) == written[::-1]
    positions = {SHIFTS: 30}
    assert values(log.read(positions, wait=10)) == written[30:]
    assert (log.read(positions, wait=0.05), positions) == ([], {SHIFTS: 31})


def test_reading_what_was_truncated_is_an_error_and_not_a_skip(log):
    log.append([Message(SHIFTS, b"a"), Message(SHIFTS, b"b")])
    log.truncate(SHIFTS, 1)
    assert values(read_all(log, [SHIFTS])) == [b"b"]
    with pytest.raises(OffsetGoneError, match="shifts/0 no longer has offset 0"):
        log.read({SHIFTS: 0}, wait=10)


def test_committed_offsets_keep_their_latest_value(log):
    assert log.committed_offsets() == {}
    for offset in (3, 8):
        log.commit_offsets({DIALOGUES: CommittedOffset(offset, 1, {"open": offset})})
    assert log.committed_offsets() == {DIALOGUES: CommittedOffset(8, 1, {"open": 8})}


@pytest.fixture
def state():
    return random.Random(0).randbytes(1_200_000)  # three chunks


def test_only_the_last_two_snapshots_are_kept(log, state):
    saved = snapshots.Snapshot()
    for offset in range(1, 6):
        saved = snapshots.save(log, DIALOGUES, offset, state + bytes([offset]), saved)
    assert snapshots.load(log, DIALOGUES) == (saved, state + bytes([5]))
    assert len(list(read_all(log, [snapshots_of(DIALOGUES)]))) == 6


def test_a_stale_snapshot_written_last_does_not_win(log):
    first = snapshots.save(log, DIALOGUES, 10, b"first", snapshots.Snapshot())
    snapshots.save(log, DIALOGUES, 30, b"newest", first)
    snapshots.save(log, DIALOGUES, 20, b"from a frozen worker", first)
    assert snapshots.load(log, DIALOGUES)[1] == b"newest"


@pytest.mark.parametrize("damage", ["cut short", "corrupt"])
def test_a_damaged_snapshot_yields_to_the_one_before(log, state, damage, monkeypatch):
    good = snapshots.save(log, DIALOGUES, 10, b"good", snapshots.Snapshot())
    append = log.append

    def damaged(messages):
        last = messages[-1]._replace(value=messages[-1].value[:-1] + b"?")
        return append(messages[:-1] + ([last] if damage == "corrupt" else []))

    monkeypatch.setattr(log, "append", damaged)
    snapshots.save(log, DIALOGUES, 20, state, good)
    assert snapshots.load(log, DIALOGUES) == (good, b"good")
