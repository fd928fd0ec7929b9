"""The console's views of the graph: its schema, an entity's facts, and a query's answer."""

from collections.abc import Sequence
from typing import Any

from pliant.adapters.bot import Bot, context_of
from pliant.adapters.http.console.controls import Controls
from pliant.adapters.http.console.statistics import Statistics
from pliant.adapters.http.event_cache import EventCache
from pliant.models.dialogue.nlg.answers import say_cell
from pliant.models.dialogue.nlg.descriptions import describe_columns
from pliant.models.dialogue.nlg.labels import option_label
from pliant.models.dialogue.small_talk import example_questions
from pliant.models.dialogue.understanding import Interpreter
from pliant.models.errors import InputError
from pliant.models.graph.deltas import Object
from pliant.models.graph.outline import find_objects, kind_of_object
from pliant.models.graph.schema import Field, text_of
from pliant.models.graph.store import Graph
from pliant.models.graph.view import Neighbour
from pliant.models.query.executor import Executor
from pliant.models.query.validation import parse_query
from pliant.models.time import DAY, Period, format_instant, parse_instant
from pliant.streams.client.annotation import is_written_by_staff
from pliant.streams.controller.publishing import task_name
from pliant.streams.runtime.clock import now

_NEW_FOR = 7 * DAY
_RELATIONS_A_PAGE = 50
_FACTS_A_PAGE = 500
_MAX_MATCHES = 30
_MAX_ROWS = 100
_MAX_FACTS_DRAWN = 12
_MAX_SAMPLES = 3
_SUBJECTS_TRIED = 100
_MAX_EXAMPLES = 20


class GraphViews:
    def __init__(
        self, bot: Bot, cache: EventCache, controls: Controls, statistics: Statistics
    ) -> None:
        self._bot, self._cache, self._controls, self._statistics = bot, cache, controls, statistics

    def relations(self) -> list[dict[str, str]]:
        relations = sorted(
            self._graph.taxonomy.relations.values(), key=lambda r: r.title.casefold()
        )
        return [{"relation": relation.id, "title": relation.title} for relation in relations]

    def schema(self, text: str, page: int) -> dict[str, Any]:
        """Return a page of the relations that have this text, by type, with new ones first."""
        graph = self._graph
        fields = graph.schema().fields
        without_facts = graph.taxonomy.relations.keys() - {field.relation for field in fields}
        pairs: list[tuple[str, Field | None]] = [(field.relation, field) for field in fields]
        pairs += ((relation, None) for relation in sorted(without_facts))
        rows = [self._relation_row(relation, field) for relation, field in pairs]
        new = list(dict.fromkeys(row["title"] for row in rows if row["is_new"]))
        wanted = text.casefold()
        found = [
            r for r in rows if wanted in f"{r['relation']}\n{r['title']}\n{r['type']}".casefold()
        ]
        found.sort(
            key=lambda r: (
                not r["to"],
                r["type"] is None,
                r["type"],
                not r["is_new"],
                r["relation"],
            )
        )
        shown = found[page * _RELATIONS_A_PAGE :][:_RELATIONS_A_PAGE]
        for row in shown:
            row["subject"] = _a_subject(graph, row["relation"], row["samples"], row["type"])
            row["samples"] = [_node(graph, sample) for sample in row["samples"]]
        types = {row["type"] for row in shown}
        with self._statistics.scoreboard() as scoreboard:
            dialogues = scoreboard.by_relation()
            for row in shown:
                row["scores"] = scoreboard.scores(dialogues.get(row["relation"], []))
        with self._controls.controller() as state:
            for row in shown:
                examples = task.examples if (task := state.task(row["relation"])) else {}
                taught = [e.question for key, e in examples.items() if is_written_by_staff(key)]
                row["examples"] = [*reversed(taught), *row["examples"]][:_MAX_EXAMPLES]
                row["labelled"] = len(examples)
        return {
            "relations": shown,
            "members": {type_: len(graph.members(type_)) for type_ in types if type_},
            "new": new,
            "total": len(found),
            "page_size": _RELATIONS_A_PAGE,
        }

    def search(self, name: str) -> list[dict[str, Any]]:
        graph = self._graph
        return [
            _node(graph, found) | {"id": text_of(found), "type": _type_of(graph, found)}
            for found in find_objects(graph, name, _MAX_MATCHES)
        ]

    def history(self, name: str, offset: int) -> dict[str, Any]:
        """Return the facts of all times from and to an entity. `name` is tried as an id first."""
        graph, ever = self._graph, Period()
        matches = [name] if graph.has_entity(name) else find_objects(graph, name, _MAX_MATCHES)
        if not matches:
            raise InputError(f"the graph has no facts about {name!r:.100}")
        node, relations = matches[0], graph.taxonomy
        own = graph.relations_of(node, ever) if isinstance(node, str) else ()
        facts = [
            (relation, fact)
            for relation in own
            for fact in sorted(graph.neighbours(str(node), relation, ever), key=lambda f: f.start)
        ]
        incoming = [
            (relation, fact)
            for relation in dict.fromkeys(field.relation for field in graph.places(node)[1])
            for fact in graph.inverse_neighbours(node, relation, ever)
        ]
        page = slice(offset, offset + _FACTS_A_PAGE)
        return {
            "entity": text_of(node),
            "name": _node(graph, node)["name"],
            "type": _type_of(graph, node),
            "aliases": graph.names_of(node)[1:],
            "others": list(map(text_of, matches[1:])),
            "facts": [_fact(relations[key].title, "object", fact) for key, fact in facts[page]],
            "incoming": [
                _fact(relations[key].title, "subject", fact) for key, fact in incoming[page]
            ],
            "left_out": len(facts[page.stop :]),
            "incoming_left_out": len(incoming[page.stop :]),
            "page_size": _FACTS_A_PAGE,
        }

    def answer(self, data: object) -> dict[str, Any]:
        """Run a query, and return its reading, table and facts as people read them."""
        graph, context = self._graph, context_of(self._bot.subscription, self._bot.settings)
        query, names = parse_query(data, graph), context.names(graph)
        result = Executor(graph, now(), context.zone).run(query)
        rows = [
            [
                {
                    "name": say_cell(cell, column, names),
                    "entity": cell if isinstance(cell, str) else None,
                }
                for cell, column in zip(row, query.select, strict=True)
            ]
            for row in ([] if query.ask else result.rows[:_MAX_ROWS])
        ]
        facts = [
            {
                "subject": _node(graph, edge.subject),
                "relation": graph.taxonomy[edge.relation].title,
                "object": _node(graph, edge.far.object),
            }
            for edge in result.facts[:_MAX_FACTS_DRAWN]
        ]
        return {
            "reading": option_label(query, names, context.templates),
            "columns": describe_columns(query, names, context.templates.language),
            "rows": rows,
            "total": result.total,
            "facts": facts,
            "facts_left_out": len(result.facts) - len(facts),
        }

    def suggested_questions(self) -> list[str]:
        context = context_of(self._bot.subscription, self._bot.settings)
        return example_questions(context, Interpreter(context, now()))

    def _relation_row(self, relation_id: str, field: Field | None) -> dict[str, Any]:
        """Describe a relation. It is new if it came in the last week, after the first version."""
        graph, first = self._graph, self._cache.first_versions.get(task_name(relation_id))
        relation, since = graph.taxonomy[relation_id], first.time if first else None
        is_recent = since is None or now() - parse_instant(since) < _NEW_FOR
        if first:  # with `kept_versions`, the event that added it may have expired
            has_predecessor = first.sequence > 1 and "new" in first.reason.split(", ")
        else:
            bundle = self._bot.subscription.bundle
            has_predecessor = bundle.version > 0 and relation_id not in bundle.classifiers
        return {
            "relation": relation_id,
            "title": relation.title,
            "label": relation.label,
            "type": field.source.name if field else None,
            "to": kind_of_object(field) if field else None,
            "units": field.units if field else [],
            "samples": field.sample[:_MAX_SAMPLES] if field else (),
            "examples": relation.examples,
            "since": since,
            "is_new": is_recent and has_predecessor,
        }

    @property
    def _graph(self) -> Graph:
        return self._bot.subscription.graph


def _node(graph: Graph, node: Object) -> dict[str, Any]:
    if isinstance(node, str):
        return {"name": graph.entity(node).title, "entity": node}
    return {"name": str(node), "entity": None}


def _a_subject(
    graph: Graph, relation: str, objects: Sequence[Object], type_: str | None
) -> dict[str, Any] | None:
    """Return an entity of this type that has the relation, as a place to start from."""
    for object_ in objects:
        for subject in graph.some_subjects(object_, relation, _SUBJECTS_TRIED):
            if graph.entity(subject).type == type_:
                return _node(graph, subject)
    return None


def _type_of(graph: Graph, node: Object) -> str | None:
    return graph.entity(node).type if isinstance(node, str) else None


def _fact(relation: str, role: str, far: Neighbour) -> dict[str, Any]:
    return {
        "relation": relation,
        role: far.title,
        "entity": far.object if isinstance(far.object, str) else None,
        "valid_from": format_instant(far.start),
        "valid_to": format_instant(far.end),
    }
