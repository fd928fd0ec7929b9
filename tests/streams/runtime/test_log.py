"""One contract for both logs."""

import random

import pytest

from pliant.streams.log.interface import OffsetGoneError, read_all, read_backwards
from pliant.streams.log.records import MAX_RECORD_BYTES, CommittedOffset, Message
from pliant.streams.log.topics import Partition, Topic, snapshots_of
from pliant.streams.runtime import snapshots

PLACE = Partition(Topic.SHIFTS)
FOLD = Partition(Topic.DIALOGUE_LOG)


@pytest.fixture
def log(either):
    return either.log


def values(records):
    return [record.value for record in records]


def test_records_come_back_in_order_from_any_offset(log):
    written = [b"%d" % number for number in range(30)] + [bytes(MAX_RECORD_BYTES)]
    assert log.append([Message(PLACE, value) for value in written]) == list(range(31))
    assert (log.starts([PLACE]), log.ends([PLACE])) == ({PLACE: 0}, {PLACE: 31})
    assert values(read_all(log, [PLACE])) == written
    assert values(read_backwards(log, PLACE)) == written[::-1]
    positions = {PLACE: 30}
    assert values(log.read(positions, wait=10)) == written[30:]
    assert (log.read(positions, wait=0.05), positions) == ([], {PLACE: 31})


def test_reading_what_was_truncated_is_an_error_and_not_a_skip(log):
    log.append([Message(PLACE, b"a"), Message(PLACE, b"b")])
    log.truncate(PLACE, 1)
    assert values(read_all(log, [PLACE])) == [b"b"]
    with pytest.raises(OffsetGoneError, match="shifts/0 no longer has offset 0"):
        log.read({PLACE: 0}, wait=10)


def test_cursors_keep_their_latest_value(log):
    assert log.committed_offsets() == {}
    for offset in (3, 8):
        log.commit_offsets({FOLD: CommittedOffset(offset, 1, {"open": offset})})
    assert log.committed_offsets() == {FOLD: CommittedOffset(8, 1, {"open": 8})}


@pytest.fixture
def state():
    return random.Random(0).randbytes(1_200_000)  # three chunks


def test_only_the_last_two_snapshots_are_kept(log, state):
    saved = snapshots.Snapshot()
    for offset in range(1, 6):
        saved = snapshots.save(log, FOLD, offset, state + bytes([offset]), saved)
    assert snapshots.load(log, FOLD) == (saved, state + bytes([5]))
    assert len(list(read_all(log, [snapshots_of(FOLD)]))) == 6


def test_a_stale_snapshot_written_last_does_not_win(log):
    first = snapshots.save(log, FOLD, 10, b"first", snapshots.Snapshot())
    snapshots.save(log, FOLD, 30, b"newest", first)
    snapshots.save(log, FOLD, 20, b"from a frozen worker", first)
    assert snapshots.load(log, FOLD)[1] == b"newest"


@pytest.mark.parametrize("damage", ["cut short", "corrupt"])
def test_a_damaged_snapshot_yields_to_the_one_before(log, state, damage, monkeypatch):
    good = snapshots.save(log, FOLD, 10, b"good", snapshots.Snapshot())
    append = log.append

    def damaged(messages):
        last = messages[-1]._replace(value=messages[-1].value[:-1] + b"?")
        return append(messages[:-1] + ([last] if damage == "corrupt" else []))

    monkeypatch.setattr(log, "append", damaged)
    snapshots.save(log, FOLD, 20, state, good)
    assert snapshots.load(log, FOLD) == (good, b"good")
