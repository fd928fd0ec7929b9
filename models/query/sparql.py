"""Printing a typed query as SPARQL 1.1, for the triples that `rdf.to_triples` gives."""

from collections.abc import Callable
from datetime import UTC, tzinfo
from itertools import count
from typing import NamedTuple

from pliant.models.graph.view import Neighbour
from pliant.models.query.executor import period_of
from pliant.models.query.query import (
    And,
    Column,
    Compare,
    Condition,
    Has,
    Not,
    Or,
    Order,
    Query,
    Some,
    walk,
)
from pliant.models.query.rdf import NAMESPACE, node_of
from pliant.models.query.sparql_cells import Constant, Node, Term, holds
from pliant.models.query.sparql_patterns import Lines, Pattern, block, subselect
from pliant.models.query.values import cell_of
from pliant.models.time import Instant


def to_sparql(query: Query, title: Callable[[str], str], now: Instant, zone: tzinfo = UTC) -> str:
    """Return the SPARQL that gives a query's rows, in the variables ?column1, ?column2 and so on.

    An entity comes back as its id, and an amount in the base unit of its dimension.

    Args:
        query: A valid query.
        title: Gives the name of an entity that the query mentions.
        now: The time of the facts, for a query that has no `during`.
        zone: The time zone of dates.
    """
    table = _Printer(title, now, zone).table(query)
    cells = [table.read(column) for column in query.select]
    shown = [cell["cell"] for cell in cells]
    modifiers = []
    if query.order and not query.ask:
        cells.append(key := table.read(query.order.column))
        modifiers.append(_order_by(key, query.order.descending))
    body = [*table.lines, *(line for cell in cells for line in cell.lookups())]
    body.append(f"FILTER({' || '.join(f'BOUND({cell})' for cell in shown)})")
    modifiers += [f"OFFSET {query.offset}"] if query.offset else []
    modifiers += [] if query.limit is None else [f"LIMIT {query.limit}"]
    columns = " ".join(f"({cell} AS ?column{number})" for number, cell in enumerate(shown, 1))
    if query.ask:
        lines = block("ASK", body)
    else:
        lines = block(f"SELECT DISTINCT {columns} WHERE", body, " ".join(modifiers))
    return "\n".join([f"PREFIX p: <{NAMESPACE}>", *lines])


class _Table(NamedTuple):
    """Patterns that match once for each solution or group, and a way to read their columns."""

    lines: Lines
    read: Callable[[Column], Term]


class _Printer:
    def __init__(self, title: Callable[[str], str], now: Instant, zone: tzinfo) -> None:
        self._title, self._now, self._zone = title, now, zone
        self._numbers = count(1)

    def table(self, query: Query) -> _Table:
        """Return the solutions or groups that are left after `where`, `having` and `order`."""
        pattern = self._pattern(query)
        columns = [*query.select, *map(Column, query.group_by)]
        columns += [query.order.column] if query.order else []
        columns += [part.column for part in walk(query.having) if isinstance(part, Compare)]
        for column in columns:
            pattern.variable(column)
        filters = self._filter(query.where, query, self._reader(pattern))
        for column in query.select:
            if column.aggregate is None and len(column.path) > 1:
                filters.append(f"FILTER(BOUND({pattern.chain(column.path)[-2]}))")
        table = _Table([*pattern.lines(), *filters], self._reader(pattern))
        if query.group_by or any(column.aggregate for column in columns):
            group = self._fresh("group")
            table = self._grouped(table.lines, group, list(dict.fromkeys(columns)), pattern)
            table.lines.extend(self._filter(query.having, query, table.read))
            place = [group]
        else:
            place = pattern.chain(query.order.column.path if query.order else ())
        return self._ranked(table, query.order, place) if query.order else table

    def _grouped(self, lines: Lines, group: str, columns: list[Column], pattern: Pattern) -> _Table:
        """Compute each aggregate apart, so that one path's fan-out does not inflate another's."""
        keys = list(dict.fromkeys(pattern.variable(c) for c in columns if c.aggregate is None))
        # A join on one text, unlike a join on the keys, also works for keys that are not bound.
        parts = ', " ", '.join(f'COALESCE(STR({key}), "")' for key in keys) or '""'
        solutions = [*lines, f"BIND(CONCAT({parts}) AS {group})"]
        groups = [f'VALUES {group} {{ "" }}']
        if keys:
            has_key = f"FILTER({' || '.join(f'BOUND({key})' for key in keys)})"
            groups = subselect(f"DISTINCT {group} {' '.join(keys)}", [*solutions, has_key])
        results: dict[Column, str | Term] = {}
        for column in columns:
            cell = results[column] = pattern.variable(column)
            if column.aggregate:
                chain = [] if column.distinct else pattern.chain(column.path)
                counted = " ".join(dict.fromkeys([group, *chain, cell]))
                cells = subselect(f"DISTINCT {counted}", [*solutions, f"FILTER(BOUND({cell}))"])
                summary, results[column] = self._aggregate(column.aggregate, cells, cell, group)
                groups += summary

        def read(column: Column) -> Term:
            result = results[column]
            return Node(result, self._fresh("cell")) if isinstance(result, str) else result

        return _Table(groups, read)

    def _aggregate(
        self, kind: str, cells: Lines, cell: str, group: str
    ) -> tuple[Lines, str | Term]:
        """Return the patterns of one aggregate, and either its node's variable or its number."""
        name, by_group = self._fresh(kind), f"GROUP BY {group}"
        if kind in ("min", "max"):
            order = "p:ascending" if kind == "min" else "p:descending"
            body = [*cells, f"{cell} {order} {name}_position ."]
            first = subselect(f"{group} (MIN({name}_position) AS {name}_first)", body, by_group)
            return block("OPTIONAL", [*first, f"{name} {order} {name}_first ."]), name
        properties = {"cell": name, "size": name, "number": name, "text": f"STR({name})"}
        if kind == "count":
            counts = subselect(f"{group} (COUNT(*) AS {name}_found)", cells, by_group)
            zero = f"BIND(COALESCE({name}_found, 0) AS {name})"
            return [*block("OPTIONAL", counts), zero], Term(properties)
        size, number, factor, dimension = map(
            self._fresh, ("size", "number", "factor", "dimension")
        )
        body = [
            *cells,
            f"{cell} p:size {size} ; p:number {number} ; p:factor {factor} .",
            f"OPTIONAL {{ {cell} p:dimension {dimension} }}",
        ]
        total = kind.upper()
        in_smallest_unit = (
            f"IF(MIN({factor}) = MAX({factor}), {total}({number}), {total}({size}) / MIN({factor}))"
        )
        projection = (
            f"{group} ({total}({size}) AS {name}) ({in_smallest_unit} AS {name}_number)"
            f" (SAMPLE({dimension}) AS {name}_dimension)"
        )
        properties |= {"number": f"{name}_number", "dimension": f"{name}_dimension"}
        return block("OPTIONAL", subselect(projection, body, by_group)), Term(properties)

    def _ranked(self, table: _Table, order: Order, place: list[str]) -> _Table:
        """Keep the rows in the places asked for. The variables `place` tell two places apart."""
        if order.top is None and not order.skip:
            return table
        cell = table.read(order.column)
        sorting, size, text = _order_by(cell, order.descending), cell["size"], cell["text"]
        rows = [*table.lines, *cell.lookups()]
        if order.top is None:
            return _Table(subselect("*", rows, f"{sorting} OFFSET {order.skip}"), table.read)
        numbers, key, kept = self._fresh("numbers"), self._fresh("key"), self._fresh("kept")
        keyed = [
            *block("", rows),
            *subselect(f"(COUNT({size}) AS {numbers})", rows),
            f"BIND(IF({numbers} > 0, {size}, {text}) AS {kept}) FILTER(BOUND({kept}))",
        ]
        direction = "DESC" if order.descending else "ASC"
        window = f"ORDER BY {direction}({kept}) OFFSET {order.skip} LIMIT {order.top}"
        places = subselect(f"DISTINCT {' '.join(place)} {kept}", keyed, window)
        lines = [
            *block("", [*rows, f"BIND(COALESCE({size}, {text}) AS {key})"]),
            *subselect(f"DISTINCT {kept}", places),
            f"FILTER({key} = {kept})",
        ]
        return _Table(lines, table.read)

    def _filter(
        self, condition: Condition | None, query: Query, read: Callable[[Column], Term]
    ) -> Lines:
        """Return a FILTER, after the patterns that look up what it compares."""
        if condition is None:
            return []
        cells: dict[Column, Term] = {}

        def read_once(column: Column) -> Term:
            return cells.get(column) or cells.setdefault(column, read(column))

        test = self._test(condition, query, read_once)
        return [*(line for cell in cells.values() for line in cell.lookups()), f"FILTER({test})"]

    def _test(self, condition: Condition, query: Query, read: Callable[[Column], Term]) -> str:
        match condition:
            case And(conditions) | Or(conditions):
                connective = " && " if isinstance(condition, And) else " || "
                return f"({connective.join(self._test(c, query, read) for c in conditions)})"
            case Not(inner):
                return f"!({self._test(inner, query, read)})"
            case Has(path):
                return read(Column(path)).has("yes")
            case Some(inner, same):
                pattern = self._pattern(query)
                filters = self._filter(inner, query, self._reader(pattern))
                own, other = read(Column(same))["node"], pattern.variable(Column(same))
                return _exists([*pattern.lines(), *filters, f"FILTER(sameTerm({own}, {other}))"])
        return self._comparison(condition, read(condition.column))

    def _comparison(self, compare: Compare, cell: Term) -> str:
        operator = "=" if compare.operator == "!=" else compare.operator
        if compare.query:
            table = self.table(compare.query)
            answer = table.read(compare.query.select[0])
            test = holds(cell, operator, answer)
            test = _exists([*table.lines, *answer.lookups(), f"FILTER({test})"])
        elif compare.entities and operator == "=":
            test = f"{cell['node']} IN ({', '.join(map(node_of, compare.entities))})"
        else:
            operands = [Neighbour(entity, self._title(entity)) for entity in compare.entities]
            operands += [] if compare.value is None else [cell_of(compare.value, compare.unit)]
            test = " || ".join(holds(cell, operator, Constant(operand)) for operand in operands)
        return f"({cell.has('cell')} && !({test}))" if compare.operator == "!=" else f"({test})"

    def _pattern(self, query: Query) -> Pattern:
        return Pattern(query, period_of(query, self._now, self._zone), self._fresh)

    def _reader(self, pattern: Pattern) -> Callable[[Column], Term]:
        return lambda column: Node(pattern.variable(column), self._fresh("cell"))

    def _fresh(self, stem: str) -> str:
        return f"?{stem}{next(self._numbers)}"


def _order_by(cell: Term, descending: bool) -> str:
    """Sort numbers first, then texts, then what has no value."""
    direction = "DESC" if descending else "ASC"
    first = f"DESC({cell.has('size')}) DESC({cell.has('cell')})"
    return f"ORDER BY {first} {direction}(COALESCE({cell['size']}, {cell['text']}))"


def _exists(body: Lines) -> str:
    return "\n".join(block("EXISTS", body))
