"""Rate limits, authentication and body checks, which apply before any route."""

import hmac
import re
import time
from collections import OrderedDict
from urllib.parse import unquote

from fastapi import HTTPException, Request
from starlette.datastructures import Headers
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from pliant.adapters.http.tokens import OPERATOR_VARIABLE, Tokens
from pliant.streams.log.records import MAX_RECORD_BYTES

MAX_BODY_BYTES = MAX_RECORD_BYTES
PROTOBUF = "application/x-protobuf"

_OPEN_PATHS = re.compile(r"/(healthz|docs|openapi\.json|console(/[\w./-]*)?)?")
_ROLE_PATHS = re.compile(
    r"/mcp|/v1/(dialogues(/\w+/(say|choose|feedback))?|query|suggest|chat/completions|models)"
)
_OTLP_PATHS = ("/v1/traces", "/v1/logs")
_LOOPBACK_HOST = re.compile(r"(localhost|127(\.\d+){3}|\[::1\])(:\d+)?", re.IGNORECASE)
_INVALID_REQUEST = -32600
_MAX_CLIENTS = 10_000
_BURST_SECONDS = 2


class AccessMiddleware:
    """Refuses a request, or passes it on with `is_operator` and `role` set in its scope."""

    def __init__(self, app: ASGIApp, tokens: Tokens, requests_a_second: float) -> None:
        self._app = app
        self._tokens = tokens
        self._rate = requests_a_second
        self._buckets: OrderedDict[str, tuple[float, float]] = OrderedDict()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        refusal = self._refusal_for(scope) if scope["type"] == "http" else None
        if refusal is None:
            return await self._app(scope, receive, send)
        response = error_response(scope["path"], refusal.status_code, refusal.detail)
        response.headers.update(refusal.headers or {})
        return await response(scope, receive, send)

    def _refusal_for(self, scope: Scope) -> HTTPException | None:
        headers = Headers(scope=scope)
        if not self._is_within_rate(scope["client"][0] if scope.get("client") else ""):
            return HTTPException(
                429, f"more than {self._rate:g} requests a second", {"Retry-After": "1"}
            )
        is_operator = scope["is_operator"] = _has_token(headers, self._tokens.operator)
        role = scope["role"] = next(
            (name for name, token in self._tokens.roles.items() if _has_token(headers, token)), None
        )
        is_client = self._tokens.client is not None and _has_token(headers, self._tokens.client)
        if not self._tokens.are_required:
            # Against DNS rebinding: any web page could point a name of its own at this server.
            if not _LOOPBACK_HOST.fullmatch(headers.get("host", "")):
                return HTTPException(403, "without a token, only a loopback Host is served")
        elif not (is_operator or is_client or _OPEN_PATHS.fullmatch(scope["path"])):
            if role is None:
                return HTTPException(
                    401, "a bearer token is needed", {"WWW-Authenticate": "Bearer"}
                )
            if not _ROLE_PATHS.fullmatch(scope["path"]):
                return HTTPException(403, "a role's token is only for dialogues and queries")
        if scope["method"] != "POST":
            return None
        if scope["path"] in _OTLP_PATHS and media_type(headers) in (PROTOBUF, "application/json"):
            return None  # the route has a limit of its own
        if "transfer-encoding" in headers:
            return HTTPException(411, "a body needs a Content-Length")
        if int(headers.get("content-length", 0)) > MAX_BODY_BYTES:
            return HTTPException(413, f"a body may have at most {MAX_BODY_BYTES:,} bytes")
        # Against request forgery: a browser needs a CORS preflight to send this type cross-site.
        if media_type(headers) != "application/json":
            return HTTPException(415, "Content-Type must be application/json")
        return None

    def _is_within_rate(self, client: str) -> bool:
        """Count a request against its address's token bucket, and return whether it is allowed."""
        moment, capacity = time.monotonic(), max(1.0, _BURST_SECONDS * self._rate)
        left, updated_at = self._buckets.pop(client, (capacity, moment))
        left = min(capacity, left + (moment - updated_at) * self._rate)
        self._buckets[client] = (left - 1 if left >= 1 else left, moment)
        if len(self._buckets) > _MAX_CLIENTS:
            self._buckets.popitem(last=False)
        return left >= 1


def require_operator(request: Request) -> None:
    if not request.scope["is_operator"]:
        raise HTTPException(403, f"this needs the operator's token ({OPERATOR_VARIABLE})")


def role_of(request: Request, asked: str | None) -> str | None:
    """Return the role that the request's token fixes, or else the one that its body asks for."""
    fixed: str | None = request.scope["role"]
    if fixed is not None and asked not in (None, fixed):
        raise HTTPException(403, "this token is for another role")
    return asked if fixed is None else fixed


def error_response(path: str, status: int, detail: object) -> JSONResponse:
    """Return an error in the form that the route's clients show: OpenAI's, JSON-RPC's, or ours."""
    if path in ("/v1/chat/completions", "/v1/models"):
        kind = "invalid_request_error" if status < 500 else "server_error"
        error = {"message": str(detail), "type": kind}
        return JSONResponse({"error": error}, 400 if status == 422 else status)
    if path == "/mcp":
        fault = {"code": _INVALID_REQUEST, "message": detail}
        return JSONResponse({"jsonrpc": "2.0", "id": None, "error": fault}, status)
    return JSONResponse({"detail": detail}, status)


def user_of(request: Request) -> str | None:
    """Return the user that a header names, for protocols whose requests have no such field."""
    return unquote(request.headers.get("Pliant-User", "")) or None


def media_type(headers: Headers) -> str:
    return headers.get("content-type", "").partition(";")[0].strip().lower()


def _has_token(headers: Headers, token: str) -> bool:
    scheme, _, given = headers.get("authorization", "").partition(" ")
    matches = hmac.compare_digest(given.encode("latin-1"), token.encode())
    return matches and scheme.lower() == "bearer"
