"""Logging in to Kafka with OAUTHBEARER, by OAuth's client credentials grant (RFC 6749, 4.4)."""

import asyncio
import base64
import threading
import time
from urllib.parse import quote_plus, urlencode
from urllib.request import Request, urlopen

import msgspec
from aiokafka.abc import AbstractTokenProvider as AsyncProvider
from kafka.net.sasl.oauth import AbstractTokenProvider
from msgspec import Struct

from pliant.streams.kafka.settings import OAuthSettings
from pliant.streams.log.interface import LogUnreachableError

_TIMEOUT_SECONDS = 10
_MAX_RESPONSE_BYTES = 100_000
_USED_LIFETIME = 0.5


class _Grant(Struct):
    access_token: str
    expires_in: float = 60


class TokenProvider(AbstractTokenProvider):  # type: ignore[misc]
    """Fetches an access token for kafka-python, and keeps it for half of its lifetime."""

    def __init__(self, settings: OAuthSettings, client: str, secret: str) -> None:
        self._settings = settings
        self._login = base64.b64encode(f"{quote_plus(client)}:{quote_plus(secret)}".encode())
        self._lock = threading.Lock()
        self._token, self._renew_at = "", 0.0

    def token(self) -> str:
        with self._lock:
            if time.monotonic() >= self._renew_at:
                grant = self._fetch()
                self._token = grant.access_token
                self._renew_at = time.monotonic() + _USED_LIFETIME * grant.expires_in
            return self._token

    def extensions(self) -> dict[str, str]:
        return self._settings.extensions

    def for_asyncio(self) -> "AsyncTokenProvider":
        return AsyncTokenProvider(self)

    def _fetch(self) -> _Grant:
        url, scope = self._settings.token_url, self._settings.scope
        form = {"grant_type": "client_credentials"} | ({"scope": scope} if scope else {})
        request = Request(url, urlencode(form).encode())
        request.add_unredirected_header("Authorization", f"Basic {self._login.decode()}")
        try:
            with urlopen(request, timeout=_TIMEOUT_SECONDS) as response:
                body = response.read(_MAX_RESPONSE_BYTES)
            return msgspec.json.decode(body, type=_Grant, strict=False)
        except (OSError, msgspec.DecodeError) as error:
            raise LogUnreachableError(f"{url} gave no access token: {error!s:.200}") from None


class AsyncTokenProvider(AsyncProvider):  # type: ignore[misc]
    """The same tokens, for aiokafka."""

    def __init__(self, tokens: TokenProvider) -> None:
        self._tokens = tokens

    async def token(self) -> str:
        return await asyncio.to_thread(self._tokens.token)

    def extensions(self) -> dict[str, str]:
        return self._tokens.extensions()
