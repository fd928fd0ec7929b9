"""What every request must pass before it reaches a route."""

import hmac
import re
import time
from collections import OrderedDict

from fastapi import HTTPException, Request
from starlette.datastructures import Headers
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from pliant.adapters.http.tokens import OPERATOR_VARIABLE, Tokens
from pliant.streams.log.records import MAX_RECORD_BYTES

MAX_BODY_BYTES = MAX_RECORD_BYTES

_OPEN_PATHS = re.compile(r"/(healthz|docs|openapi\.json|console(/[\w.]*)?)?")
_RESOLVING = ("relation", "path", "answers", "rows", "query", "reply")
_LOOPBACK_HOST = re.compile(r"(localhost|127(\.\d+){3}|\[::1\])(:\d+)?", re.IGNORECASE)
_MAX_CLIENTS = 10_000
_BURST_SECONDS = 2


class AccessMiddleware:
    def __init__(self, app: ASGIApp, tokens: Tokens, requests_a_second: float) -> None:
        self._app = app
        self._tokens = tokens
        self._rate = requests_a_second
        self._buckets: OrderedDict[str, tuple[float, float]] = OrderedDict()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        refusal = self._refuse(scope) if scope["type"] == "http" else None
        await (refusal or self._app)(scope, receive, send)

    def _refuse(self, scope: Scope) -> JSONResponse | None:
        headers = Headers(scope=scope)
        if not self._take_turn(scope["client"][0] if scope.get("client") else ""):
            return _refusal(
                429, f"more than {self._rate:g} requests a second", {"Retry-After": "1"}
            )
        is_operator = scope["is_operator"] = _bears(headers, self._tokens.operator)
        if self._tokens.client is None:
            # Or any web page could reach this server, by a name of its own that resolves here.
            if not _LOOPBACK_HOST.fullmatch(headers.get("host", "")):
                return _refusal(403, "without a token, only a loopback Host is served")
        elif not (
            is_operator
            or _bears(headers, self._tokens.client)
            or _OPEN_PATHS.fullmatch(scope["path"])
        ):
            return _refusal(401, "a bearer token is needed", {"WWW-Authenticate": "Bearer"})
        if scope["method"] != "POST":
            return None
        if "transfer-encoding" in headers:
            return _refusal(411, "a body needs a Content-Length")
        if int(headers.get("content-length", 0)) > MAX_BODY_BYTES:
            return _refusal(413, f"a body may have at most {MAX_BODY_BYTES:,} bytes")
        # A browser will not send this type across origins without asking first.
        if headers.get("content-type", "").partition(";")[0].strip().lower() != "application/json":
            return _refusal(415, "Content-Type must be application/json")
        return None

    def _take_turn(self, client: str) -> bool:
        """A token bucket for each address."""
        moment, full = time.monotonic(), max(1.0, _BURST_SECONDS * self._rate)
        left, since = self._buckets.pop(client, (full, moment))
        left = min(full, left + (moment - since) * self._rate)
        self._buckets[client] = (left - 1 if left >= 1 else left, moment)
        if len(self._buckets) > _MAX_CLIENTS:
            self._buckets.popitem(last=False)
        return left >= 1


def require_operator(request: Request) -> None:
    if not request.scope["is_operator"]:
        raise HTTPException(403, f"this needs the operator's token ({OPERATOR_VARIABLE})")


def is_resolution(feedback: object) -> bool:
    """More than a thumb: it says what was meant, or speaks for the staff."""
    fields = feedback if isinstance(feedback, dict) else {}
    return fields.get("source") == "agent" or any(fields.get(n) is not None for n in _RESOLVING)


def _bears(headers: Headers, token: str) -> bool:
    scheme, _, given = headers.get("authorization", "").partition(" ")
    return (
        hmac.compare_digest(given.encode("latin-1"), token.encode()) and scheme.lower() == "bearer"
    )


def _refusal(status: int, detail: str, headers: dict[str, str] | None = None) -> JSONResponse:
    return JSONResponse({"detail": detail}, status, headers)
