"""A worker's peak memory when it starts behind a backlog of dialogues that never end."""

import os
import sys
import time
import uuid
from contextlib import closing
from datetime import UTC
from pathlib import Path
from typing import NamedTuple

from pliant.adapters.log_factory import open_log
from pliant.adapters.settings import load_settings
from pliant.streams.client.lag import read_progress
from pliant.streams.log.producer import check, send
from pliant.streams.log.topics import Topic
from tests.harness.processes import Broker, start_worker

_TURN = {"turn": 0, "action": "ask_slot", "text": "how long is the warranty on this one?"}
_RSS_UNITS_PER_MB = 2**20 if sys.platform == "darwin" else 2**10


class Peak(NamedTuple):
    megabytes: float
    open_dialogues: int
    seconds: float


def measure(broker: Broker, scratch: Path, dialogues: int, budget_mb: float) -> Peak:
    config = scratch / "memory.yaml"
    config.write_text(f"joiner: {{memory_mb: {budget_mb}}}\nkafka: {{prefix: {uuid.uuid4().hex}.}}")
    with closing(open_log(broker.url, load_settings(config))) as log:
        for first in range(0, dialogues, 20_000):
            turns = (_TURN | {"dialogue": f"{n:032}"} for n in range(first, first + 20_000))
            send(log, [check(Topic.DIALOGUE_TURNS, turn, UTC) for turn in turns])
        started = time.monotonic()
        with start_worker(broker.url, config, scratch / "memory.log", "--until-idle") as worker:
            _, status, usage = os.wait4(worker.pid, 0)
        if status:
            raise RuntimeError((scratch / "memory.log").read_text()[-2000:])
        still_open = sum(p.counts.get("open_dialogues", 0) for p in read_progress(log))
    return Peak(usage.ru_maxrss / _RSS_UNITS_PER_MB, still_open, time.monotonic() - started)
