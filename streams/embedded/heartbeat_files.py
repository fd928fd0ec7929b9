"""Heartbeats as files. In the database, each would wait for the write lock and for a disk flush."""

from contextlib import suppress
from pathlib import Path

import msgspec

from pliant.streams.log.heartbeats import KEPT_FOR, Heartbeat
from pliant.streams.runtime.clock import now


def write_heartbeat(folder: Path, heartbeat: Heartbeat) -> None:
    folder.mkdir(exist_ok=True)
    draft = folder / f"{heartbeat.id}.tmp"
    draft.write_bytes(msgspec.json.encode(heartbeat))
    draft.replace(folder / f"{heartbeat.key}.json")
    if heartbeat.has_stopped:
        (folder / f"{heartbeat.id}.json").unlink(missing_ok=True)


def read_heartbeats(folder: Path) -> list[Heartbeat]:
    """Return the heartbeats, and delete the old ones that killed processes left."""
    found = []
    for path in folder.glob("*.json"):
        with suppress(OSError, msgspec.DecodeError):  # it was just deleted, or a crash emptied it
            heartbeat = msgspec.json.decode(path.read_bytes(), type=Heartbeat)
            if now() - heartbeat.time > KEPT_FOR:
                path.unlink()
            else:
                found.append(heartbeat)
    return found
