"""The routes from which a remote bot reads the graph and the versions, and says that it runs."""

import asyncio
import time
from collections.abc import Callable
from typing import Annotated, Any

import msgspec
from fastapi import APIRouter, Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from msgspec.structs import replace

from pliant.models.errors import InputError
from pliant.streams.client.graph_snapshots import SNAPSHOTS
from pliant.streams.client.model_store import ARTIFACTS, GRAPH, VERSIONS
from pliant.streams.client.subscription import Subscription
from pliant.streams.log.heartbeats import Heartbeat
from pliant.streams.log.interface import Log, LogError, LogUnreachableError, Positions
from pliant.streams.log.topics import OPTIONAL, Partition
from pliant.streams.remote.protocol import FOLLOWED, MEDIA_TYPE, Fetched, Offsets
from pliant.streams.runtime.clock import now

_POLL_SECONDS = 0.05
_READ_SECONDS = 0.5
_MAX_OFFSET = 2**62


def log_routes(log: Log, subscription: Subscription, is_closing: Callable[[], bool]) -> APIRouter:
    routes = APIRouter(prefix="/v1/log", tags=["remote bots"])
    partitions = [Partition(topic) for topic in FOLLOWED]
    required = [partition for partition in partitions if partition.topic not in OPTIONAL]

    @routes.get("")
    def offsets(request: Request) -> Response:
        """Return where the topics that bots follow start and end, in msgpack."""
        try:
            starts, ends = log.starts(partitions), log.ends(partitions)
        except LogUnreachableError:
            raise
        except LogError:  # the cluster lacks the optional topic
            starts, ends = log.starts(required), log.ends(required)
        return _packed(Offsets(_by_topic(starts), _by_topic(ends), request.scope["is_operator"]))

    @routes.get("/records")
    async def records(
        graph: Annotated[int | None, Query(alias=GRAPH.topic, ge=0, le=_MAX_OFFSET)] = None,
        versions: Annotated[int | None, Query(alias=VERSIONS.topic, ge=0, le=_MAX_OFFSET)] = None,
        models: Annotated[int | None, Query(alias=ARTIFACTS.topic, ge=0, le=_MAX_OFFSET)] = None,
        pieces: Annotated[int | None, Query(alias=SNAPSHOTS.topic, ge=0, le=_MAX_OFFSET)] = None,
        wait: Annotated[float, Query(ge=0, le=20)] = 0,
    ) -> Response:
        """Return the next records from these offsets in msgpack, or none after `wait` seconds."""
        given = {GRAPH: graph, VERSIONS: versions, ARTIFACTS: models, SNAPSHOTS: pieces}
        positions = {at: offset for at, offset in given.items() if offset is not None}
        deadline, found = time.monotonic() + wait, []
        # The server's own bot follows the same topics, so a waiting client costs no read.
        while not (behind := _behind(positions, subscription.positions)):
            if time.monotonic() >= deadline or is_closing():
                break
            await asyncio.sleep(_POLL_SECONDS)
        if behind:
            found = await run_in_threadpool(log.read, behind, _READ_SECONDS)
        rows = [(str(r.partition.topic), r.offset, r.time, r.value) for r in found]
        return _packed(Fetched(rows, _by_topic(positions | behind)))

    @routes.post("/heartbeats", status_code=204)
    def heartbeat(body: dict[str, Any]) -> None:
        """Pass on a remote bot's heartbeat, with this server's time."""
        try:
            sent = msgspec.convert(body, Heartbeat)
        except msgspec.ValidationError as error:
            raise InputError(f"this is no heartbeat: {error}") from None
        log.send_heartbeat(replace(sent, role="bot", time=now()))

    return routes


def _behind(positions: Positions, known: Positions) -> Positions:
    """Return the positions that have a record. The other topics are read only where they have."""
    return {at: offset for at, offset in positions.items() if at not in known or offset < known[at]}


def _by_topic(positions: Positions) -> dict[str, int]:
    return {str(partition.topic): offset for partition, offset in positions.items()}


def _packed(body: msgspec.Struct) -> Response:
    return Response(msgspec.msgpack.encode(body), media_type=MEDIA_TYPE)
