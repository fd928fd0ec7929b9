"""Assembling the FastAPI app from its routes, and running it with uvicorn."""

import signal
import socket
import threading
from collections.abc import Callable
from dataclasses import asdict
from importlib.metadata import version

import structlog
import uvicorn
from fastapi import Depends, FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi.security import HTTPBearer

from pliant.adapters.bot import Bot
from pliant.adapters.http import schemas
from pliant.adapters.http.chat_routes import chat_routes
from pliant.adapters.http.connections import timed_protocol
from pliant.adapters.http.console.page import page_routes
from pliant.adapters.http.console.routes import operator_routes
from pliant.adapters.http.dialogue_routes import dialogue_routes
from pliant.adapters.http.event_cache import EventCache
from pliant.adapters.http.event_routes import COMPONENTS, event_routes
from pliant.adapters.http.log_routes import log_routes
from pliant.adapters.http.mcp_route import mcp_route
from pliant.adapters.http.middleware import AccessMiddleware, error_response, role_of
from pliant.adapters.http.otlp_routes import otlp_routes
from pliant.adapters.http.query_routes import QUERY_COMPONENTS, query_routes
from pliant.adapters.http.tokens import Tokens
from pliant.adapters.settings import ServerSettings
from pliant.models.errors import ConflictError, InputError, PliantError
from pliant.models.query.results import BudgetError
from pliant.streams.log.interface import Log

_logger = structlog.get_logger()


def make_mcp_app(bot: Bot, tokens: Tokens) -> FastAPI:
    """Return an app with the MCP route and the health check, which `make_app` builds on."""
    mcp = mcp_route(bot)
    app = FastAPI(
        title="Pliant",
        version=version("pliant"),
        redoc_url=None,
        # `AccessMiddleware` checks the token. This dependency only declares it to OpenAPI.
        dependencies=[Depends(HTTPBearer(auto_error=False))],
        lifespan=mcp.lifespan,
    )
    app.add_middleware(
        AccessMiddleware, tokens=tokens, requests_a_second=bot.settings.server.requests_a_second
    )
    app.router.routes.append(mcp.route)

    @app.exception_handler(Exception)
    def on_bug(request: Request, error: Exception) -> JSONResponse:
        """Log the error here, since the logs of libraries such as uvicorn are off by default."""
        _logger.error("a request hit a bug", path=request.url.path, exc_info=error)
        return error_response(request.url.path, 500, "this hit a bug, which the server has logged")

    @app.get("/healthz", tags=["health"])
    async def health() -> dict[str, int]:
        return {"version": bot.version}

    return app


def make_app(
    bot: Bot,
    log: Log,
    log_for_bots: Log,
    event_cache: EventCache,
    tokens: Tokens,
    is_closing: Callable[[], bool],
) -> FastAPI:
    app = make_mcp_app(bot, tokens)
    app.include_router(chat_routes(bot))
    app.include_router(otlp_routes(log, bot.settings))
    app.include_router(log_routes(log_for_bots, bot.subscription, is_closing))
    app.include_router(dialogue_routes(bot))
    app.include_router(query_routes(bot))
    app.include_router(event_routes(log, bot.settings.zone, event_cache, is_closing))
    app.include_router(operator_routes(bot, log, event_cache))
    app.include_router(page_routes())

    @app.post("/v1/suggest", tags=["suggest"])
    def suggest(body: schemas.Suggest, request: Request) -> schemas.Suggested:
        """Rank the relations that a question may mean. Holds no state and records nothing."""
        role = role_of(request, body.role)
        found = bot.suggest(
            body.text, entity=body.entity, relations=body.relations, user=body.user, role=role
        )
        candidates = [asdict(hit) for hit in found.candidates]
        if role is None:  # other users' phrasings may name what a role must not see
            for hit in candidates:
                hit["examples"] = event_cache.phrasings(hit["relation"], hit["examples"])
        return schemas.Suggested.model_validate(asdict(found) | {"candidates": candidates})

    @app.exception_handler(PliantError)
    def on_error(request: Request, error: PliantError) -> JSONResponse:
        if isinstance(error, ConflictError):
            return error_response(request.url.path, 409, str(error))
        is_client_error = isinstance(error, InputError | BudgetError)
        return error_response(request.url.path, 422 if is_client_error else 503, str(error))

    @app.exception_handler(RequestValidationError)
    def on_invalid(request: Request, error: RequestValidationError) -> JSONResponse:
        """Report the problems without echoing the input, which FastAPI may be unable to encode."""
        problems = [{key: issue[key] for key in ("loc", "msg", "type")} for issue in error.errors()]
        return error_response(request.url.path, 422, problems[:10])

    app.openapi()["components"]["schemas"] |= COMPONENTS | QUERY_COMPONENTS
    return app


def run_server(
    bot: Bot, logs: tuple[Log, Log, Log], tokens: Tokens, listener: socket.socket
) -> None:
    """Serve until SIGINT or SIGTERM.

    A connection to Kafka serves one read at a time. So the routes, the remote bots and the event
    cache, which is always waiting for records, each get one of `logs`.
    """
    log, log_for_bots, followed = logs
    event_cache = EventCache(followed, bot.settings.controller.shifts.trust_anonymous)
    stop = threading.Event()
    follower = threading.Thread(target=event_cache.follow, args=(stop,), daemon=True)
    app = make_app(bot, log, log_for_bots, event_cache, tokens, lambda: server.should_exit)
    server: uvicorn.Server = make_server(app, bot.settings.server)
    follower.start()
    try:
        server.run([listener])
    finally:
        stop.set()
        follower.join(5)


def make_server(app: FastAPI, settings: ServerSettings) -> uvicorn.Server:
    """Return a server that SIGINT and SIGTERM stop."""
    server = uvicorn.Server(
        uvicorn.Config(
            app,
            log_config=None,
            access_log=False,
            http=timed_protocol(settings.request_seconds),
            timeout_graceful_shutdown=5,
        )
    )
    # uvicorn re-raises the signal once it has stopped. The default handler would then end the
    # process before the Bot has delivered its recorded turns.
    for signum in (signal.SIGINT, signal.SIGTERM):
        signal.signal(signum, server.handle_exit)
    return server
