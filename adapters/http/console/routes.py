"""The routes that need the operator's token."""

from typing import Annotated, Any

import msgspec
from fastapi import APIRouter, Depends, Query

from pliant.adapters.bot import Bot
from pliant.adapters.http import schemas
from pliant.adapters.http.console.controls import Controls
from pliant.adapters.http.console.decisions import Decisions
from pliant.adapters.http.console.graph_views import GraphViews
from pliant.adapters.http.console.releases import Releases
from pliant.adapters.http.console.statistics import Statistics
from pliant.adapters.http.event_cache import EventCache
from pliant.adapters.http.middleware import require_operator
from pliant.models.dialogue.turns import MAX_TEXT_LENGTH
from pliant.streams.log.interface import Log

_MAX_LISTED = 200

_Text = Annotated[str, Query(max_length=MAX_TEXT_LENGTH)]
_OptionalText = Annotated[str | None, Query(max_length=MAX_TEXT_LENGTH)]
_Number = Annotated[int, Query(ge=0, lt=2**31)]
_Hours = Annotated[float | None, Query(gt=0, le=1_000_000)]
_Object = dict[str, Any]


def operator_routes(bot: Bot, log: Log, cache: EventCache) -> APIRouter:
    controls = Controls(bot, log, cache)
    statistics = Statistics(bot, log, controls)
    decisions = Decisions(bot, log, controls, statistics)
    graph = GraphViews(bot, cache, controls, statistics)
    releases = Releases(bot, log, cache, controls, statistics)
    routes = APIRouter(tags=["operator"], dependencies=[Depends(require_operator)])
    routes.include_router(_release_routes(controls, releases))
    routes.include_router(_statistics_routes(controls, statistics, cache))
    routes.include_router(_decision_routes(decisions))
    routes.include_router(_graph_routes(graph))
    return routes


def _release_routes(controls: Controls, releases: Releases) -> APIRouter:
    routes = APIRouter(prefix="/v1")

    @routes.get("/status")
    def status() -> _Object:
        """Show what was published, the commands that wait, and which workers and bots run."""
        return controls.status()

    @routes.post("/controls")
    def control(body: schemas.Control) -> _Object:
        """Give a command, as on the command line. The response is the command's record."""
        return controls.command(body)

    @routes.post("/controls/preview")
    def preview(body: schemas.Control) -> _Object:
        """Say all that a command would do, without giving it."""
        return controls.preview(body)

    @routes.get("/releases")
    def release_events(limit: _Number = 20) -> _Object:
        """Describe the latest versions in words, with the scores of the dialogues they served."""
        return releases.events(limit)

    @routes.get("/changes")
    def changes(before: _Number, after: _Number) -> _Object:
        """Ask recent questions of two versions, and list those whose first reply differs."""
        return releases.changes(before, after)

    return routes


def _statistics_routes(controls: Controls, statistics: Statistics, cache: EventCache) -> APIRouter:
    routes = APIRouter(prefix="/v1")

    @routes.get("/overview")
    def overview(hours: _Hours = None) -> _Object:
        """Show the state of the releases, and how the recent dialogues went."""
        latest = {
            "versions": msgspec.to_builtins(cache.versions[::-1][:_MAX_LISTED]),
            "controls": msgspec.to_builtins(cache.controls[::-1][:_MAX_LISTED]),
        }
        return controls.releases() | statistics.overview(hours) | latest

    @routes.get("/tasks")
    def tasks(search: _Text = "", page: _Number = 0) -> _Object:
        """List every task with its learning curve, the busiest first."""
        return statistics.tasks(search, page)

    @routes.get("/failures")
    def failures(
        cause: _OptionalText = None, search: _Text = "", after: _OptionalText = None
    ) -> _Object:
        """List the failed dialogues, newest first, and the users who contradict the bot most."""
        return statistics.failures(cause, search, after)

    @routes.post("/explain")
    def explain(body: schemas.Explain) -> _Object:
        """Show one dialogue's version, scores, facts and rewards. Each access is recorded."""
        return statistics.explain(body.dialogue, body.reason)

    @routes.get("/spot-checks")
    def sample() -> list[_Object]:
        """List a random sample of the answers that nobody has checked."""
        return statistics.spot_checks()

    return routes


def _decision_routes(decisions: Decisions) -> APIRouter:
    routes = APIRouter(prefix="/v1")

    @routes.get("/review")
    def queue() -> list[_Object]:
        """List the groups of unresolved questions, those whose label would help most first."""
        return decisions.review_queue()

    @routes.post("/review")
    def decide(body: schemas.Decide) -> _Object:
        """Label a group by a relation, a reading or an answer, or dismiss it."""
        return decisions.label_group(body)

    @routes.get("/readings")
    def readings(dialogue: _Text) -> list[_Object]:
        """List what a recent dialogue's question may mean, in plain words and with the answers."""
        return decisions.readings(dialogue)

    @routes.post("/corrections")
    def correct(body: schemas.Correct) -> _Object | None:
        """Label a recent dialogue as staff, wait for the worker, and say what it published."""
        return decisions.correct(body)

    @routes.post("/spot-checks")
    def spot_check(body: schemas.SpotCheck) -> dict[str, str]:
        """Say whether one of the sampled answers was right."""
        return {"id": decisions.record_check(body)}

    @routes.get("/proposals")
    def proposals() -> list[_Object]:
        """List the proposed facts that await a decision, the most urgent first."""
        return decisions.proposals()

    @routes.post("/proposals")
    def judge(body: schemas.Judge) -> _Object:
        """Confirm or reject a proposed fact."""
        return decisions.decide_proposal(body)

    @routes.post("/relations/label")
    def rename(body: schemas.Rename) -> dict[str, str]:
        """Change a relation's label."""
        return decisions.rename(body)

    @routes.post("/relations/examples")
    def add_example(body: schemas.Example) -> dict[str, str]:
        """Teach a question that asks for a relation."""
        return decisions.add_example(body)

    @routes.get("/decisions")
    def decision_history(limit: _Number = 50) -> _Object:
        """List the latest commands and decisions, with what would undo each."""
        return decisions.history(limit)

    @routes.post("/decisions/undo")
    def undo(body: schemas.Undo) -> dict[str, str]:
        """Take back a decision. A command is undone by another command."""
        return decisions.undo(body.id)

    return routes


def _graph_routes(graph: GraphViews) -> APIRouter:
    routes = APIRouter(prefix="/v1")

    @routes.get("/schema")
    def schema(search: _Text = "", page: _Number = 0) -> _Object:
        """List the relations by type, with which are new and how well each is answered."""
        return graph.schema(search, page)

    @routes.get("/relations")
    def relations() -> list[dict[str, str]]:
        """List every relation's id and title."""
        return graph.relations()

    @routes.get("/entities")
    def entities(search: _Text) -> list[_Object]:
        """Find entities and text values by id, or by any part of a name."""
        return graph.search(search)

    @routes.get("/history")
    def history(entity: _Text, offset: _Number = 0) -> _Object:
        """List every fact that an entity has had, and those that have it as their object."""
        return graph.history(entity, offset)

    @routes.post("/answer")
    def answer(body: _Object) -> _Object:
        """Run a typed query, and return its reading, table and facts by name."""
        return graph.answer(body)

    @routes.get("/suggested-questions")
    def suggested_questions() -> list[str]:
        """List questions about this graph that the bot answers at once."""
        return graph.suggested_questions()

    return routes
