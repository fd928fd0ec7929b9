"""The routes that need the operator's token, and those that serve the console's files."""

from importlib.resources import files
from typing import Annotated, Any

from fastapi import APIRouter, Depends, HTTPException, Query, Response
from fastapi.responses import RedirectResponse

from pliant.adapters.http import schemas
from pliant.adapters.http.console.service import ConsoleService
from pliant.adapters.http.middleware import require_operator
from pliant.models.dialogue.turns import MAX_TEXT_LENGTH
from pliant.streams.events.inputs import MAX_ID_LENGTH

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


def operator_routes(service: ConsoleService) -> APIRouter:
    routes = APIRouter(prefix="/v1", tags=["operator"], dependencies=[Depends(require_operator)])

    @routes.post("/controls")
    def control(body: schemas.Control) -> dict[str, Any]:
        """Give a command, as on the command line. The response is the command's record."""
        return service.control(body)

    @routes.post("/explain")
    def explain(body: schemas.Explain) -> dict[str, Any]:
        """Show one dialogue's version, scores, facts and rewards. Each access is recorded."""
        return service.explain(body)

    @routes.get("/overview")
    def overview() -> dict[str, Any]:
        """Show the state of the releases, and how the recent dialogues went."""
        return service.overview()

    @routes.get("/review")
    def queue() -> list[dict[str, Any]]:
        """List the groups of unresolved questions, those whose label would help most first."""
        return service.review_queue()

    @routes.post("/review")
    def decide(body: schemas.Decide) -> dict[str, Any]:
        """Label a group by a relation, a reading or an answer, or dismiss it."""
        return service.label_group(body)

    @routes.get("/readings")
    def readings(dialogue: Annotated[str, Query(max_length=MAX_ID_LENGTH)]) -> list[dict[str, Any]]:
        """List what a recent dialogue's question may mean, in plain words and with the answers."""
        return service.readings(dialogue)

    @routes.post("/corrections")
    def correct(body: schemas.Correct) -> dict[str, Any] | None:
        """Label a recent dialogue as staff, wait for the worker, and say what it published."""
        return service.correct(body)

    @routes.get("/spot-checks")
    def sample() -> list[dict[str, Any]]:
        """List a random sample of the answers that nobody has checked."""
        return service.spot_checks()

    @routes.post("/spot-checks", status_code=204)
    def spot_check(body: schemas.SpotCheck) -> None:
        """Say whether one of those answers was right."""
        service.record_check(body)

    @routes.get("/proposals")
    def proposals() -> list[dict[str, Any]]:
        """List the proposed facts that await a decision, the most urgent first."""
        return service.proposals()

    @routes.post("/proposals")
    def judge(body: schemas.Judge) -> dict[str, Any]:
        """Confirm or reject a proposed fact."""
        return service.decide_proposal(body)

    @routes.get("/history")
    def history(entity: Annotated[str, Query(max_length=MAX_TEXT_LENGTH)]) -> dict[str, Any]:
        """List every fact that an entity has had."""
        return service.history(entity)

    return routes


def page_routes() -> APIRouter:
    routes = APIRouter(include_in_schema=False)
    assets = {file.name: file for file in (files(__package__) / "static").iterdir()}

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
