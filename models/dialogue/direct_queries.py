"""Answering a typed query that a caller gives, with no dialogue."""

from pliant.models.dialogue.nlg.answers import write_answer
from pliant.models.dialogue.replies import Reply
from pliant.models.dialogue.stage import Stage
from pliant.models.graph.store import Graph
from pliant.models.instants import Instant
from pliant.models.query.executor import Executor
from pliant.models.query.validation import convert_query, parse_query


def answer_query(stage: Stage, data: object, at: Instant) -> Reply:
    """Check and run a query. The names of a user's own graph cannot be checked."""
    graph = stage.queryable()
    query = parse_query(data, graph) if isinstance(graph, Graph) else convert_query(data)
    result = Executor(graph, at, stage.zone).run(query)
    return write_answer(query, result, stage.names(graph), stage.templates, stage.policy.version)
