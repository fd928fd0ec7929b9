"""The operator's routes, and the page that calls them."""

from importlib.resources import files
from typing import Annotated, Any

from fastapi import APIRouter, Depends, HTTPException, Query, Response
from fastapi.responses import RedirectResponse

from pliant.adapters.http import schemas
from pliant.adapters.http.console.service import ConsoleService
from pliant.adapters.http.middleware import require_operator
from pliant.models.dialogue.turns import MAX_TEXT_LENGTH

_TYPES = {"html": "text/html", "js": "text/javascript", "css": "text/css", "svg": "image/svg+xml"}
_HEADERS = {
    # No inline or outside code, no string may become markup, and no site may frame the page.
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; "
    "connect-src 'self'; img-src 'self'; base-uri 'none'; form-action 'none'; "
    "frame-ancestors 'none'; require-trusted-types-for 'script'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-cache",
}


def operator_routes(console_service: ConsoleService) -> APIRouter:
    routes = APIRouter(prefix="/v1", tags=["operator"], dependencies=[Depends(require_operator)])

    @routes.post("/controls")
    def control(body: schemas.Control) -> dict[str, Any]:
        """Give a command, as on the command line. The reply is its record."""
        return console_service.control(body)

    @routes.post("/explain")
    def explain(body: schemas.Explain) -> dict[str, Any]:
        """One dialogue's version, scores, facts and rewards. The look is recorded."""
        return console_service.explain(body)

    @routes.get("/overview")
    def overview() -> dict[str, Any]:
        """The state of the releases, and how the recent dialogues went."""
        return console_service.overview()

    @routes.get("/review")
    def queue() -> list[dict[str, Any]]:
        """The groups of unresolved questions."""
        return console_service.queue()

    @routes.post("/review")
    def decide(body: schemas.Decide) -> dict[str, Any]:
        """Label a group, or dismiss it with a null relation."""
        return console_service.decide(body)

    @routes.get("/proposals")
    def proposals() -> list[dict[str, Any]]:
        """The proposed facts that await a decision, the most urgent first."""
        return console_service.proposals()

    @routes.post("/proposals")
    def judge(body: schemas.Judge) -> dict[str, Any]:
        """Confirm or reject one."""
        return console_service.judge(body)

    @routes.get("/history")
    def history(entity: Annotated[str, Query(max_length=MAX_TEXT_LENGTH)]) -> dict[str, Any]:
        """Every fact that an entity has had."""
        return console_service.history(entity)

    return routes


def page_routes() -> APIRouter:
    routes = APIRouter(include_in_schema=False)
    assets = {each.name: each for each in (files(__package__) / "static").iterdir()}

    @routes.get("/")
    @routes.get("/console")
    def to_console() -> RedirectResponse:
        return RedirectResponse("console/")

    @routes.get("/console/{name:path}")
    def asset(name: str) -> Response:
        name = name or "index.html"
        if name not in assets:
            raise HTTPException(404)
        kind = _TYPES[name.rpartition(".")[2]]
        return Response(assets[name].read_bytes(), media_type=kind, headers=_HEADERS)

    return routes
