"""What a question may refer to without naming it: a topic, the last answer and the last query."""

from collections.abc import Iterator, Sequence
from itertools import islice

from pliant.models.graph.schema import EntityType, Schema
from pliant.models.graph.store import Graph
from pliant.models.nlu.carried import Carried, parts_of, topics_of
from pliant.models.nlu.mentions import Mention, mention_of
from pliant.models.nlu.previous import Previous
from pliant.models.nlu.tokens import Token

_NOWHERE = (-1, -1)
_MAX_TOPICS = 2
_ORDINAL_SIMILARITY = 0.5  # "second" may as well be a rank, as in "the second cheapest"
_LAST = {"last": 0, "latter": 0, "final": 0, "最": 1}  # with how many more tokens each word has


def referents(topic: str | None, previous: Previous | None, graph: Graph) -> list[Mention]:
    """Return the entities that a pronoun may stand for, or that may go without saying."""
    topics = list(islice(topics_of(previous.query), _MAX_TOPICS)) if previous else []
    answers = previous.answers if previous and len(previous.answers) == previous.total else ()
    if topic is not None and not any(topic in ids for ids in (*topics, answers)):
        topics = [(topic,), *topics][:_MAX_TOPICS]
    found = [mention_of(graph, ids, _NOWHERE, "topic") for ids in topics]
    if answers and answers not in topics:
        found.append(mention_of(graph, answers, _NOWHERE, "answer"))
    return [mention for mention in found if mention]


def items_pointed_at(
    tokens: Sequence[Token],
    ordinals: Sequence[tuple[int, int, int]],
    previous: Previous,
    graph: Graph,
) -> Iterator[Mention]:
    """Yield the items of the last answer that "the second one" or "the last" may stand for.

    `ordinals` has the first token, the last token and the number of each ordinal in the question.
    """
    places = list(ordinals)
    for n, token in enumerate(tokens):
        is_last = token.folded != "最" or [t.folded for t in tokens[n + 1 : n + 2]] == ["后"]
        if token.folded in _LAST and is_last:
            places.append((n, n + _LAST[token.folded], previous.total))
    for first, last, number in places if previous.total > 1 else ():
        if 1 <= number <= len(previous.answers):
            item = [previous.answers[number - 1]]
            if found := mention_of(graph, item, (first, last), "ordinal", _ORDINAL_SIMILARITY):
                yield found


def carried_parts(previous: Previous, graph: Graph, schema: Schema) -> list[Carried]:
    """Return the parts of the last query, or none if it no longer fits the graph."""
    query = previous.query
    roots: list[EntityType]
    if query.entities:
        named = mention_of(graph, query.entities, _NOWHERE, "topic")
        roots = list(named.by_type) if named else []
    elif query.subject_of:
        roots = [type_ for type_ in schema.types if query.subject_of[0] in type_.relations]
    else:
        roots = [type_ for type_ in schema.types if type_.name == query.type]
    return next(filter(None, (parts_of(query, root, schema) for root in roots)), [])
