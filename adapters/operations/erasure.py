"""Erasing a user's records, as far as each kind of log allows."""

import shutil
from collections import deque
from typing import Any

from pliant.adapters.log_factory import CHECKPOINTS, SPARRING_FOLDER, TRAINING_FOLDER
from pliant.models.time import format_instant
from pliant.streams.client.user_data import UserDataScan
from pliant.streams.embedded.erasure import erase
from pliant.streams.embedded.log import SqliteLog
from pliant.streams.log.interface import Log
from pliant.streams.log.topics import Topic


def erase_or_list(log: Log, user: str) -> dict[str, Any]:
    """Erase a user's records from a folder, or list those that remain on Kafka.

    Kafka cannot rewrite a record. Call this function after the command `forget` has been sent.
    """
    if isinstance(log, SqliteLog):
        scan = erase(log, user)
        # Checkpoints hold the sampled questions, and the report of `pliant spar` quotes some.
        for folder in (log.folder / TRAINING_FOLDER / CHECKPOINTS, log.folder / SPARRING_FOLDER):
            if folder.exists():
                shutil.rmtree(folder)
        return {"dialogues": len(scan.dialogues), "erased": scan.counts.total(), "remains": []}
    from pliant.streams.kafka.log import KafkaLog  # slow to import

    assert isinstance(log, KafkaLog)
    scan = UserDataScan(log, user)
    deque(scan.rewritten(), maxlen=0)  # runs the scan, which fills in its counts
    name_of, remains = log.connection.settings.name_of, []
    for topic, count in scan.counts.items():
        lifetime = log.admin.lifetime(topic)
        until = None if lifetime is None else format_instant(scan.latest[topic] + lifetime)
        note = "never expires, or its settings are hidden" if until is None else "expires"
        remains.append(_remainder(name_of(topic), count, until, note))
    snapshot_note = "unreadable once a worker reads this command; on disk until the segment rolls"
    remains.append(_remainder(name_of(Topic.SNAPSHOTS), None, None, snapshot_note))
    feed_note = "another system's topic, not searched"
    remains += [_remainder(name_of(feed), None, None, feed_note) for feed in log.feeds]
    return {"dialogues": len(scan.dialogues), "erased": 0, "remains": remains}


def _remainder(topic: str, records: int | None, until: str | None, note: str) -> dict[str, Any]:
    return {"topic": topic, "records": records, "until": until, "note": note}
