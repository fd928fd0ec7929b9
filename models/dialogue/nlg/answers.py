"""Turning the result of a query into a reply that says what was understood and cites its facts."""

import unicodedata
from collections.abc import Sequence

from pliant.models.dialogue.nlg.descriptions import Names, describe, describe_columns
from pliant.models.dialogue.nlg.templates import MAX_ANSWERS_SPOKEN, Templates
from pliant.models.dialogue.reply import Citation, Reply
from pliant.models.graph.deltas import Object, Value
from pliant.models.graph.paths import path_key
from pliant.models.graph.traversal import Edge
from pliant.models.query.query import Column, Query, as_lookup, main_path
from pliant.models.query.question_types import question_type
from pliant.models.query.results import Cell, Result
from pliant.models.query.validation import query_data
from pliant.models.time import ALWAYS, FOREVER, format_instant, to_day

MAX_FACTS_SPOKEN = 6
"""An answer that rests on more facts than this cites them only in `Reply.facts`."""
MAX_CELL_LENGTH = 60


def write_answer(
    query: Query,
    result: Result,
    names: Names,
    templates: Templates,
    version: int,
    limit: int | None = None,
) -> Reply:
    """Return the reply to a query. `limit` cuts its answers, names and rows, but not its total."""
    rows = result.rows[:limit]
    answers = Result(rows, result.total, []).answers
    path = list(main_path(query))
    text = _write_text(query, result, rows[:MAX_ANSWERS_SPOKEN], names, templates)
    if result.left_out:
        named = [_say_fact(edge, names, templates) for edge in result.left_out[:MAX_FACTS_SPOKEN]]
        text += "\n" if "\n" in text else ""  # after a table
        text = templates.say_left_out(text, named, len(result.left_out) - len(named))
    return Reply(
        "answer",
        text,
        version,
        answers=[plain(answer) for answer in answers],
        entity=_topic(query, result),
        relation=path[-1] if path else None,
        path=path,
        facts=[_cite(edge) for edge in result.facts],
        type=question_type(query),
        names=[names.title(cell) if isinstance(cell, str) else plain(cell) for cell in answers],
        rows=[
            tuple(None if cell is None else plain(cell) for cell in row)
            for row in rows
            if len(row) > 1
        ],
        total=result.total,
        query=query_data(query),
    )


def plain(cell: Object | bool) -> str | int | float:
    """Return an entity's id, a value without its unit, or a bool."""
    return cell.value if isinstance(cell, Value) else cell


def _topic(query: Query, result: Result) -> str | None:
    """Return the one entity that the query names, or else the one that is its answer."""
    if len(query.entities) == 1:
        return query.entities[0]
    only = result.rows[0][0] if result.rows and result.total == 1 else None
    return only if isinstance(only, str) else None


def _write_text(
    query: Query,
    result: Result,
    shown: Sequence[tuple[Cell, ...]],
    names: Names,
    templates: Templates,
) -> str:
    lookup = as_lookup(query)
    if result.lacking:
        entity, relation = result.lacking
        return templates.say_lacking(names.title(entity), names.taxonomy[relation].title)
    cells = [
        [say_cell(cell, column, names) for cell, column in zip(row, query.select, strict=True)]
        for row in shown
    ]
    unseen = max(0, result.total - query.offset - len(shown))
    said, question = [row[0] for row in cells], describe(query, names, templates.language)
    if lookup and not result.total:
        return templates.say_lacking(*_lookup_names(lookup, names))
    if query.ask and result.rows:
        text = templates.say_yes_or_no(question, result.rows[0][0] is True)
        return _with_facts(text, result, names, templates)
    if not any(question.startswith(names.title(entity)) for entity in query.entities):
        question = question[:1].upper() + question[1:]
    if not shown:
        total = templates.say_total("", result.total).strip()
        return templates.say_understood(question, total if result.total else templates.nothing)
    if len(query.select) > 1:
        lines = _table([describe_columns(query, names, templates.language), *cells])
        if unseen:
            lines.append(templates.say_total(f"… {templates.say_more(unseen)};", result.total))
        return "\n".join([templates.say_understood(question, "").rstrip(), *lines])
    if lookup:
        text = templates.say_answer(*_lookup_names(lookup, names), said, unseen)
    else:
        text = templates.say_understood(question, templates.say_selection(said, unseen))
    if len(shown) < result.total:
        return templates.say_total(text, result.total)
    is_one_hop = lookup and len(lookup[1]) == 1  # then the text already states the facts
    return text if is_one_hop else _with_facts(text, result, names, templates)


def _lookup_names(lookup: tuple[str, tuple[str, ...]], names: Names) -> tuple[str, str]:
    return names.title(lookup[0]), names.taxonomy[path_key(lookup[1])].title


def say_cell(cell: Cell, column: Column, names: Names) -> str:
    if isinstance(cell, str):
        return names.title(cell)
    if column.aggregate == "avg" and isinstance(cell, Value) and isinstance(cell.value, float):
        rounded = round(cell.value, 2) if abs(cell.value) >= 1 else float(f"{cell.value:.3g}")
        return str(Value(rounded, cell.unit))
    return "–" if cell is None else str(cell)


def _table(rows: Sequence[Sequence[str]]) -> list[str]:
    """Return one line for each row, with the columns aligned in a fixed-width font."""
    rows = [[_shorten(cell) for cell in row] for row in rows]
    widths = [max(map(_width, column)) for column in zip(*rows, strict=True)]
    return [
        " | ".join(
            cell + " " * (width - _width(cell)) for cell, width in zip(row, widths, strict=True)
        ).rstrip()
        for row in rows
    ]


def _shorten(cell: str) -> str:
    line = " ".join(cell.split())
    return line if len(line) <= MAX_CELL_LENGTH else line[: MAX_CELL_LENGTH - 1] + "…"


def _width(text: str) -> int:
    return len(text) + sum(unicodedata.east_asian_width(character) in "WF" for character in text)


def _with_facts(text: str, result: Result, names: Names, templates: Templates) -> str:
    if len(result.facts) > MAX_FACTS_SPOKEN:
        return text
    return templates.say_because(text, [_say_fact(edge, names, templates) for edge in result.facts])


def _say_fact(edge: Edge, names: Names, templates: Templates) -> str:
    start, end = (
        "" if instant in (ALWAYS, FOREVER) else to_day(instant, names.zone).isoformat()
        for instant in (edge.far.start, edge.far.end)
    )
    subject, relation = names.title(edge.subject), names.taxonomy[edge.relation].title
    return templates.say_fact(subject, relation, edge.far.title, start, end)


def _cite(edge: Edge) -> Citation:
    subject, relation, far = edge
    unit = far.object.unit if isinstance(far.object, Value) else None
    return Citation(
        subject,
        relation,
        plain(far.object),
        unit,
        format_instant(far.start),
        format_instant(far.end),
    )
