"""Answering a typed query that a caller gives, with no dialogue."""

from pliant.models.dialogue.context import DialogueContext
from pliant.models.dialogue.nlg.answers import write_answer
from pliant.models.dialogue.reply import Reply
from pliant.models.graph.store import Graph
from pliant.models.query.executor import Executor
from pliant.models.query.validation import convert_query, parse_query
from pliant.models.time import Instant


def answer_query(context: DialogueContext, data: object, at: Instant) -> Reply:
    """Validate and run a query. On a user's own graph, the names in it cannot be checked."""
    graph = context.queryable()
    query = parse_query(data, graph) if isinstance(graph, Graph) else convert_query(data)
    result = Executor(graph, at, context.zone).run(query)
    return write_answer(
        query, result, context.names(graph), context.templates, context.bundle.version
    )
