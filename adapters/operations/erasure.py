"""Forgetting a user, as far as each kind of log allows."""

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
    """Call this after the command to forget. A folder is rewritten, which Kafka cannot be."""
    if isinstance(log, SqliteLog):
        traces = erase(log, user)
        # Checkpoints hold the sampled questions, and a sparring's report quotes some.
        for folder in (log.folder / TRAINING_FOLDER / CHECKPOINTS, log.folder / SPARRING_FOLDER):
            if folder.exists():
                shutil.rmtree(folder)
        return {"dialogues": len(traces.dialogues), "erased": traces.counts.total(), "remains": []}
    from pliant.streams.kafka.log import KafkaLog  # slow to import

    assert isinstance(log, KafkaLog)
    traces = UserDataScan(log, user)
    deque(traces.rewritten(), maxlen=0)
    name_of, remains = log.connection.settings.name_of, []
    for topic, count in traces.counts.items():
        lifetime = log.admin.lifetime(topic)
        until = None if lifetime is None else format_instant(traces.latest[topic] + lifetime)
        note = "never expires, or its settings are hidden" if until is None else "expires"
        remains.append(_remainder(name_of(topic), count, until, note))
    replaced = "unreadable once a worker takes this; on the brokers' disks until the segment rolls"
    remains.append(_remainder(name_of(Topic.SNAPSHOTS), None, None, replaced))
    theirs = "another system's topic, not searched"
    remains += [_remainder(name_of(feed), None, None, theirs) for feed in log.feeds]
    return {"dialogues": len(traces.dialogues), "erased": 0, "remains": remains}


def _remainder(topic: str, records: int | None, until: str | None, note: str) -> dict[str, Any]:
    return {"topic": topic, "records": records, "until": until, "note": note}
