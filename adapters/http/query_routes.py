"""The route that runs a typed query."""

from typing import Annotated, Any

import msgspec
from fastapi import APIRouter, Body

from pliant.adapters.bot import Bot
from pliant.models.dialogue.reply import Reply
from pliant.models.query.query import Query

(_QUERY,), QUERY_COMPONENTS = msgspec.json.schema_components(
    [Query], ref_template="#/components/schemas/{name}"
)
_WRAPPED = {"type": "object", "properties": {"query": _QUERY}, "required": ["query"]}
_BODY = {"content": {"application/json": {"schema": {"anyOf": [_WRAPPED, _QUERY]}}}}


def query_routes(bot: Bot) -> APIRouter:
    routes = APIRouter(prefix="/v1", tags=["queries"])

    @routes.post("/query", openapi_extra={"requestBody": _BODY})
    def query(body: Annotated[dict[str, Any], Body()]) -> Reply:
        """Run a typed query, given bare or as `{"query": ...}`. Records nothing."""
        return bot.query(body["query"] if body.keys() == {"query"} else body)

    return routes
