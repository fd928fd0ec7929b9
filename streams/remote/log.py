"""The part of `Log` that a bot uses, over HTTP."""

import time
from collections.abc import Collection, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import Any, NoReturn, TypeVar

import httpx
import msgspec
import structlog

from pliant.models.errors import InputError
from pliant.streams.events import codec
from pliant.streams.log.heartbeats import Heartbeat
from pliant.streams.log.interface import Audit, LogError, LogUnreachableError, Positions
from pliant.streams.log.records import MAX_RECORD_BYTES, CommittedOffset, Message, Record
from pliant.streams.log.topics import Partition, Topic
from pliant.streams.remote.protocol import TOKEN_VARIABLE, Fetched, Offsets

_T = TypeVar("_T")
_PATHS: dict[str, str] = {Topic.DIALOGUE_TURNS: "v1/turns", Topic.FEEDBACK: "v1/feedback"}
_LEAST_WAIT = 1.0  # seconds, so that an idle bot sends one request a second
_TIMEOUT = 30.0
_RATE_LIMIT_RETRIES = 10

_logger = structlog.get_logger()


class RemoteLog:
    feeds: tuple[str, ...] = ()

    def __init__(self, url: str, token: str | None) -> None:
        if "@" in url or not (token or "").isascii() or not (token or "").isprintable():
            raise InputError(f"give the server's token in {TOKEN_VARIABLE}, in plain ASCII")
        self.location = url
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        try:
            self._client = httpx.Client(base_url=url, headers=headers, timeout=_TIMEOUT)
        except httpx.InvalidURL as error:
            raise InputError(f"{url:.200} is no address of a server: {error}") from None
        try:
            self.is_operator = self._get("v1/log", Offsets).is_operator
        except LogError:
            self.close()
            raise

    def partitions(self, *topics: str) -> list[Partition]:
        return [Partition(topic) for topic in topics]  # the server partitions what it is sent

    def starts(self, partitions: Collection[Partition]) -> Positions:
        starts = self._get("v1/log", Offsets).starts
        return {partition: starts.get(partition.topic, 0) for partition in partitions}

    def ends(self, partitions: Collection[Partition]) -> Positions:
        ends = self._get("v1/log", Offsets).ends
        return {partition: ends.get(partition.topic, 0) for partition in partitions}

    def read(self, positions: Positions, wait: float) -> list[Record]:
        by_topic = {str(partition.topic): partition for partition in positions}
        offsets = {topic: positions[partition] for topic, partition in by_topic.items()}
        fetched = self._get("v1/log/records", Fetched, **offsets, wait=max(wait, _LEAST_WAIT))
        positions.update({by_topic[topic]: at for topic, at in fetched.positions.items()})
        return [Record(by_topic[topic], *rest) for topic, *rest in fetched.records]  # type: ignore[arg-type]

    def append(self, messages: Sequence[Message]) -> list[int]:
        """Send turns and feedback. The server does not tell their offsets, so none is returned."""
        for message in messages:
            self._post(_PATHS[message.partition.topic], codec.decode(message.value))
        return []

    def truncate(self, partition: Partition, before: int) -> None:
        _refuse()

    def audit(self) -> Audit:
        _refuse()

    def committed_offsets(self) -> dict[Partition, CommittedOffset]:
        _refuse()

    def commit_offsets(self, committed_offsets: Mapping[Partition, CommittedOffset]) -> None:
        _refuse()

    def send_heartbeat(self, heartbeat: Heartbeat) -> None:
        response = self._request("POST", "v1/log/heartbeats", json=msgspec.to_builtins(heartbeat))
        if response.status_code != 204:
            raise self._error_for(response)

    def heartbeats(self) -> list[Heartbeat]:
        _refuse()

    def atomic(self) -> AbstractContextManager[object]:
        return nullcontext()

    def close(self) -> None:
        self._client.close()

    def _get(self, path: str, type_: type[_T], **parameters: Any) -> _T:
        response = self._request("GET", path, params=parameters)
        if response.status_code != 200:
            raise self._error_for(response)
        try:
            return msgspec.msgpack.decode(response.content, type=type_)
        except msgspec.DecodeError:
            raise LogError(f"{self._client.base_url} is not a Pliant server") from None

    def _post(self, path: str, events: list[Any]) -> None:
        body, half = msgspec.json.encode(events), len(events) // 2
        if len(body) > MAX_RECORD_BYTES and half:  # JSON's escapes can outgrow a batch's limit
            self._post(path, events[:half])
            self._post(path, events[half:])
            return
        headers = {"Content-Type": "application/json"}
        response = self._request("POST", path, content=body, headers=headers)
        if response.status_code in (413, 422):  # a retry would fail too, and hold up later events
            _logger.error("the server refused events", reason=f"{response.text:.500}")
        elif response.status_code != 202:
            raise self._error_for(response)

    def _request(self, method: str, path: str, **options: Any) -> httpx.Response:
        for _ in range(_RATE_LIMIT_RETRIES):
            try:
                response = self._client.request(method, path, **options)
            except httpx.RequestError as error:
                raise LogUnreachableError(
                    f"cannot reach {self._client.base_url}: {error}"
                ) from None
            if response.status_code != 429:
                break
            time.sleep(1)
        return response

    def _error_for(self, response: httpx.Response) -> LogError:
        status = response.status_code
        message = f"{response.url.copy_with(query=None)} answered {status}: {response.text:.200}"
        if status in (401, 403):
            return LogError(f"{message}. A bot needs the server's {TOKEN_VARIABLE}")
        return LogUnreachableError(message) if status == 429 or status >= 500 else LogError(message)


def _refuse() -> NoReturn:
    raise LogError("only a bot can use a log through a server")
