"""The app, and running it."""

import signal
import socket
import threading
from collections.abc import Callable
from dataclasses import asdict
from importlib.metadata import version

import uvicorn
from fastapi import Depends, FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi.security import HTTPBearer

from pliant.adapters.bot import Bot
from pliant.adapters.http import bodies
from pliant.adapters.http.bulletin import Bulletin
from pliant.adapters.http.console.desk import Desk
from pliant.adapters.http.console.routes import operator_routes, page_routes
from pliant.adapters.http.dialogues import dialogue_routes
from pliant.adapters.http.events import COMPONENTS, event_routes
from pliant.adapters.http.guard import Guard
from pliant.adapters.http.queries import QUERY_COMPONENTS, query_routes
from pliant.adapters.http.tokens import Tokens
from pliant.models.errors import InputError, PliantError
from pliant.models.query.results import BudgetError
from pliant.streams.log import Log

_MAX_CONNECTIONS = 1000


def make_app(
    bot: Bot, log: Log, bulletin: Bulletin, tokens: Tokens, is_closing: Callable[[], bool]
) -> FastAPI:
    # The guard checks the token. This only tells OpenAPI of it.
    security = [Depends(HTTPBearer(auto_error=False))]
    app = FastAPI(title="Pliant", version=version("pliant"), redoc_url=None, dependencies=security)
    app.add_middleware(
        Guard, tokens=tokens, requests_a_second=bot.settings.server.requests_a_second
    )
    app.include_router(dialogue_routes(bot))
    app.include_router(query_routes(bot))
    app.include_router(event_routes(log, bot.settings.zone, bulletin, is_closing))
    app.include_router(operator_routes(Desk(bot, log, bulletin)))
    app.include_router(page_routes())

    @app.post("/v1/suggest", tags=["suggest"])
    def suggest(body: bodies.Suggest) -> bodies.Suggested:
        """Which relation a question means. Holds no state and records nothing."""
        found = bot.suggest(body.text, entity=body.entity, relations=body.relations, user=body.user)
        candidates = [
            asdict(each) | {"examples": bulletin.phrasings(each.relation, each.examples)}
            for each in found.candidates
        ]
        return bodies.Suggested.model_validate(asdict(found) | {"candidates": candidates})

    @app.get("/healthz", tags=["health"])
    def health() -> dict[str, int]:
        return {"version": bot.version}

    @app.exception_handler(PliantError)
    def on_error(_: Request, error: PliantError) -> JSONResponse:
        is_callers = isinstance(error, InputError | BudgetError)
        return JSONResponse({"detail": str(error)}, 422 if is_callers else 503)

    @app.exception_handler(RequestValidationError)
    def on_invalid(_: Request, error: RequestValidationError) -> JSONResponse:
        """Without the input, which FastAPI would echo and may be unable to encode."""
        problems = [{key: each[key] for key in ("loc", "msg", "type")} for each in error.errors()]
        return JSONResponse({"detail": problems[:10]}, 422)

    app.openapi()["components"]["schemas"] |= COMPONENTS | QUERY_COMPONENTS
    return app


def run_server(bot: Bot, log: Log, tokens: Tokens, listener: socket.socket) -> None:
    bulletin, stop = Bulletin(log, bot.settings.steward.shifts.trust_anonymous), threading.Event()
    follower = threading.Thread(target=bulletin.follow, args=(stop,), daemon=True)
    app = make_app(bot, log, bulletin, tokens, lambda: server.should_exit)
    server: uvicorn.Server = uvicorn.Server(
        uvicorn.Config(
            app,
            log_config=None,
            access_log=False,
            limit_concurrency=_MAX_CONNECTIONS,
            timeout_graceful_shutdown=5,
        )
    )
    # uvicorn raises the signal again once it has stopped, and the Bot has yet to deliver.
    for ending in (signal.SIGINT, signal.SIGTERM):
        signal.signal(ending, server.handle_exit)
    follower.start()
    try:
        server.run([listener])
    finally:
        stop.set()
        follower.join(5)
