"""The embedded log: one SQLite file in a folder, shared by a worker and any other processes."""

import os
import sqlite3
import threading
import time
import zlib
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from weakref import WeakSet

import msgspec
import structlog
from filelock import FileLock, Timeout

from pliant.models.errors import FormatError, require_format
from pliant.models.time import Instant, advanced
from pliant.streams.embedded.heartbeat_files import read_heartbeats, write_heartbeat
from pliant.streams.log.heartbeats import Heartbeat
from pliant.streams.log.interface import (
    Audit,
    LogError,
    LogUnreachableError,
    OffsetGoneError,
    Positions,
)
from pliant.streams.log.records import CommittedOffset, Message, Record
from pliant.streams.log.topics import Partition, Topic, snapshot_partitions
from pliant.streams.runtime.clock import now

FORMAT = 1
FILE_NAME = "log.sqlite"
WORKER_LOCK = "worker.lock"

_HEARTBEATS_FOLDER = "heartbeats"
_POLL_SECONDS = 0.02
_MAX_READ_BYTES = 2_000_000
_SCHEMA = f"""
BEGIN;
CREATE TABLE partitions (
    name TEXT PRIMARY KEY, first INTEGER NOT NULL, next INTEGER NOT NULL, time INTEGER NOT NULL
);
CREATE TABLE records (
    name TEXT NOT NULL, position INTEGER NOT NULL, time INTEGER NOT NULL, value BLOB NOT NULL,
    PRIMARY KEY (name, position)
);
CREATE TABLE cursors (topic TEXT PRIMARY KEY, cursor BLOB NOT NULL);
PRAGMA user_version = {FORMAT};
COMMIT;
"""
# Checksums are optional, so a release that knows nothing of them can share the file. The triggers
# run for such a release too.
_CHECKSUMS = """
BEGIN;
CREATE TABLE checksums (
    name TEXT NOT NULL, position INTEGER NOT NULL, crc INTEGER NOT NULL,
    PRIMARY KEY (name, position)
) WITHOUT ROWID;
CREATE TRIGGER after_delete AFTER DELETE ON records
BEGIN DELETE FROM checksums WHERE name = old.name AND position = old.position; END;
CREATE TRIGGER after_update AFTER UPDATE ON records
BEGIN DELETE FROM checksums WHERE name = old.name AND position = old.position; END;
COMMIT;
"""
_CHECKED_RECORDS = (
    "SELECT name, position, time, value, crc FROM records "
    "LEFT JOIN checksums USING (name, position)"
)
_DAMAGED = b"This record was damaged on the disk."  # no reader can decode it

_open_logs: WeakSet["SqliteLog"] = WeakSet()
_disconnected: list["SqliteLog"] = []
_logger = structlog.get_logger()


class SqliteLog:
    """A `Log` with transactions. Every topic but `snapshots` has one partition."""

    feeds: tuple[str, ...] = ()  # nothing else writes to a folder

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._lock = threading.RLock()
        self._file = folder.absolute() / FILE_NAME
        self.location = str(self._file.parent)
        self._connection: sqlite3.Connection | None = None
        try:
            folder.mkdir(parents=True, exist_ok=True)
            _open_logs.add(self)
            with self._guard(), FileLock(folder / "open.lock"):
                self._set_up()
        except OSError as error:
            raise LogError(f"cannot use {folder} as a log folder: {error.strerror}") from None

    def partitions(self, *topics: str) -> list[Partition]:
        return [
            Partition(topic, number)
            for topic in topics
            for number in range(snapshot_partitions(1) if topic == Topic.SNAPSHOTS else 1)
        ]

    def starts(self, partitions: Collection[Partition]) -> Positions:
        return {partition: self._bounds(partition)[0] for partition in partitions}

    def ends(self, partitions: Collection[Partition]) -> Positions:
        return {partition: self._bounds(partition)[1] for partition in partitions}

    def read(self, positions: Positions, wait: float) -> list[Record]:
        deadline = time.monotonic() + wait
        while True:
            records = [record for at in positions for record in self._read(at, positions[at])]
            if records or time.monotonic() >= deadline:
                positions.update((record.partition, record.offset + 1) for record in records)
                return records
            time.sleep(_POLL_SECONDS)

    def append(self, messages: Sequence[Message]) -> list[int]:
        if not messages:
            return []
        with self.atomic():
            bounds = {at: self._bounds(at) for at in {message.partition for message in messages}}
            ends = {partition: end for partition, (_, end, _) in bounds.items()}
            # Record times do not go backwards, because they order the deltas that have no time.
            moment = max(advanced(latest, now()) for _, _, latest in bounds.values())
            offsets = []
            for message in messages:
                offsets.append(ends[message.partition])
                ends[message.partition] += 1
            rows = [
                (str(message.partition), offset, moment, message.value)
                for message, offset in zip(messages, offsets, strict=True)
            ]
            self._db.executemany("INSERT INTO records VALUES (?, ?, ?, ?)", rows)
            self._store_checksums(rows)
            self._db.executemany(
                "REPLACE INTO partitions VALUES (?, ?, ?, ?)",
                ((str(at), bounds[at][0], end, moment) for at, end in ends.items()),
            )
        return offsets

    def truncate(self, partition: Partition, before: int) -> None:
        with self.atomic():
            values = {"name": str(partition), "before": before}
            self._db.execute(
                "DELETE FROM records WHERE name = :name AND position < :before", values
            )
            self._db.execute(
                "UPDATE partitions SET first = max(first, min(next, :before)) WHERE name = :name",
                values,
            )

    def rewrite(self, record: Record) -> None:
        """Replace a record's value, for erasure. The old bytes stay on disk until `compact`."""
        with self.atomic():
            query = "UPDATE records SET value = ? WHERE name = ? AND position = ?"
            self._db.execute(query, (record.value, str(record.partition), record.offset))
            self._store_checksums(
                [(str(record.partition), record.offset, record.time, record.value)]
            )

    def audit(self) -> Audit:
        damaged, latest = [], 0
        with self._guard():
            for name, offset, moment, value, checksum in self._db.execute(_CHECKED_RECORDS):
                if checksum in (None, _checksum(moment, value)):
                    latest = max(latest, moment)
                else:
                    damaged.append(f"{name}/{offset}")
        return Audit(latest, damaged)

    def compact(self) -> None:
        """Rewrite the file, and empty its write-ahead log. Writers wait meanwhile."""
        with self._guard():
            self._db.execute("VACUUM")
            if self._db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]:
                raise LogError(f"another program keeps {self.folder} busy: end it, and try again")

    def has_worker(self) -> bool:
        try:
            with FileLock(self.folder / WORKER_LOCK, timeout=0):
                return False
        except Timeout:
            return True

    def first_since(self, partition: Partition, moment: Instant) -> int:
        """Return the offset of the first record at or after a time, or else the partition's end."""
        with self._guard():
            query = "SELECT position FROM records WHERE name = ? AND time >= ? ORDER BY 1 LIMIT 1"
            end = self._bounds(partition)[1]
            found = self._db.execute(query, (str(partition), moment)).fetchone()
        return int(found[0]) if found else end

    def committed_offsets(self) -> dict[Partition, CommittedOffset]:
        with self._guard():
            rows = self._db.execute("SELECT topic, cursor FROM cursors").fetchall()
        return {
            Partition(topic): msgspec.json.decode(data, type=CommittedOffset)
            for topic, data in rows
        }

    def commit_offsets(self, committed_offsets: Mapping[Partition, CommittedOffset]) -> None:
        rows = [
            (str(partition.topic), msgspec.json.encode(committed))
            for partition, committed in committed_offsets.items()
        ]
        with self.atomic():
            self._db.executemany("REPLACE INTO cursors VALUES (?, ?)", rows)

    def send_heartbeat(self, heartbeat: Heartbeat) -> None:
        write_heartbeat(self._file.with_name(_HEARTBEATS_FOLDER), heartbeat)

    def heartbeats(self) -> list[Heartbeat]:
        return read_heartbeats(self._file.with_name(_HEARTBEATS_FOLDER))

    @contextmanager
    def atomic(self) -> Iterator[None]:
        with self._guard():
            if self._db.in_transaction:
                yield
                return
            self._db.execute("BEGIN IMMEDIATE")
            with self._db:  # commits, or rolls back on an error
                yield

    def close(self) -> None:
        with self._lock:
            _open_logs.discard(self)
            if self._connection:
                self._connection.close()

    @property
    def _db(self) -> sqlite3.Connection:
        if self._connection is None:
            self._connection = sqlite3.connect(
                self._file, timeout=60, isolation_level=None, check_same_thread=False
            )
            self._connection.execute("PRAGMA synchronous = FULL")
        return self._connection

    def _store_checksums(self, rows: Iterable[tuple[str, int, Instant, bytes]]) -> None:
        checked = ((name, offset, _checksum(moment, value)) for name, offset, moment, value in rows)
        self._db.executemany("REPLACE INTO checksums VALUES (?, ?, ?)", checked)

    def _set_up(self) -> None:
        format_ = self._db.execute("PRAGMA user_version").fetchone()[0]
        require_format(f"the log in {self.folder}", format_, FORMAT)
        self._db.execute("PRAGMA journal_mode = WAL")
        if not format_:
            self._db.executescript(_SCHEMA)
        if not self._db.execute("SELECT 1 FROM sqlite_master WHERE name = 'checksums'").fetchone():
            self._db.executescript(_CHECKSUMS)

    def _bounds(self, partition: Partition) -> tuple[int, int, Instant]:
        """Return a partition's first offset, its end, and the time of its last record."""
        with self._guard():
            query = "SELECT first, next, time FROM partitions WHERE name = ?"
            return self._db.execute(query, (str(partition),)).fetchone() or (0, 0, 0)

    def _read(self, partition: Partition, offset: int) -> list[Record]:
        records, size = [], 0
        with self._guard():
            query = f"{_CHECKED_RECORDS} WHERE name = ? AND position >= ? ORDER BY position"
            rows = self._db.execute(query, (str(partition), offset))
            for _, position, moment, value, checksum in rows:
                if checksum not in (None, _checksum(moment, value)):
                    _logger.error("a record is damaged", at=f"{partition}/{position}")
                    moment, value = min(max(moment, 0), now()), _DAMAGED
                records.append(Record(partition, position, moment, value))
                size += len(value)
                if size >= _MAX_READ_BYTES:
                    break
            rows.close()
            if (records[0].offset if records else self._bounds(partition)[0]) > offset:
                raise OffsetGoneError(partition, offset)
        return records

    @contextmanager
    def _guard(self) -> Iterator[None]:
        """Hold the connection's lock, and translate SQLite's errors."""
        try:
            with self._lock:
                yield
        except sqlite3.OperationalError as error:
            raise LogUnreachableError(f"cannot use the log in {self.folder}: {error}") from None
        except sqlite3.DatabaseError as error:
            raise FormatError(f"cannot read the log in {self.folder}: {error}") from None


def _checksum(moment: Instant, value: bytes) -> int:
    return zlib.crc32(value, zlib.crc32(str(moment).encode()))


def _disconnect_all() -> None:
    """Close every connection before a fork: SQLite's locks do not work in a child that has one."""
    for log in list(_open_logs):
        log._lock.acquire()
        _disconnected.append(log)
        if log._connection:
            log._connection.close()
            log._connection = None


def _allow_connections() -> None:
    while _disconnected:
        _disconnected.pop()._lock.release()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=_disconnect_all,
        after_in_parent=_allow_connections,
        after_in_child=_allow_connections,
    )
