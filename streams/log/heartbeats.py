"""Heartbeats, by which workers and bots say that they are running."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from pliant.models.time import DAY, SECOND, Instant

Role = Literal["worker", "bot"]

INTERVAL = 5 * SECOND
SILENT_AFTER = 3 * INTERVAL
KEPT_FOR = 7 * DAY


class Heartbeat(Struct, frozen=True):
    """The latest sign of one worker or bot. Nothing depends on it but what operators are shown."""

    id: Annotated[str, Meta(pattern=r"\A[0-9a-f]{32}\Z")]
    role: Role
    host: Annotated[str, Meta(max_length=255)]
    pid: int
    time: Instant
    version: int | None = None
    """The version that a bot serves."""
    has_stopped: bool = False

    @property
    def key(self) -> str:
        """What a log keeps one heartbeat for. Processes that have stopped share their role's."""
        return self.role if self.has_stopped else self.id

    def state(self, at: Instant) -> Literal["running", "silent", "stopped"]:
        if self.has_stopped:
            return "stopped"
        return "silent" if at - self.time > SILENT_AFTER else "running"
