"""The tables of one SQL SELECT, and the paths that its joins make between them."""

from collections.abc import Iterator
from typing import NamedTuple

from sqlglot import exp

from benchmarks.parser.databases import Database, Field
from pliant.models.query.query import Step, Steps


class UntranslatableError(Exception):
    """The SQL has no typed query in the forms that the parser produces. The text says why."""


class Place(NamedTuple):
    """A column of one of the tables in FROM."""

    alias: str
    field: Field


class Joins:
    """The FROM clause of a SELECT, with its WHERE clause split into joins and filters."""

    def __init__(self, select: exp.Select, database: Database) -> None:
        joins = select.args.get("joins") or []
        sources = [node.this for node in select.iter_expressions() if isinstance(node, exp.From)]
        sources += [join.this for join in joins]
        if not sources or any(source.name.lower() not in database for source in sources):
            raise UntranslatableError("FROM is not a list of tables")
        self.tables = {
            source.alias_or_name.lower(): database[source.name.lower()] for source in sources
        }
        self.equalities: list[tuple[Place, Place]] = []
        self.filters: list[exp.Expr] = []
        clauses = [join.args.get("on") for join in joins]
        clauses += [where.this] if (where := select.args.get("where")) else []
        for term in (term for clause in clauses if clause for term in operands(clause, exp.And)):
            left, right = self.find(term.this), self.find(term.expression)
            if isinstance(term, exp.EQ) and left and right and left.alias != right.alias:
                self.equalities += [(left, right), (right, left)]
            elif not isinstance(term, exp.Boolean):
                self.filters.append(term)

    def find(self, node: object) -> Place | None:
        """Return the column that a node names, if it names one."""
        while isinstance(node, exp.Paren | exp.Alias):
            node = node.this
        if isinstance(node, exp.Column):
            for alias, table in self.tables.items():
                if node.table.lower() in ("", alias) and node.name.lower() in table.fields:
                    return Place(alias, table.fields[node.name.lower()])
        return None

    def place(self, node: object) -> Place:
        """Return the column that a node must name."""
        if found := self.find(node):
            return found
        raise UntranslatableError("an expression where a column is needed")

    def paths(self, root: str, prefix: Steps = ()) -> dict[str, Steps]:
        """Return the path to each table that foreign keys join to the root."""
        paths, queue = {root: prefix}, [root]
        for alias in queue:
            for near, far in self.equalities:
                if near.alias == alias and far.alias not in paths:
                    steps = link(near.field, far.field)
                    if steps is not None:
                        paths[far.alias] = extend(paths[alias], steps)
                        queue.append(far.alias)
        return paths

    def many_side(self, paths: dict[str, Steps]) -> str:
        """Return the table that has one row for each row of the join."""
        return max(paths, key=lambda alias: (_fan_outs(paths[alias]), -len(paths[alias])))


def link(near: Field, far: Field) -> Steps | None:
    """Return the steps from a row to the rows that are equal in these columns, if keys give any."""
    if near.target is far:
        return (Step(near.relation),)
    if far.target is near:
        return (Step(far.relation, inverse=True),)
    if near is far and near.is_key:
        return ()
    if near.target and near.target is far.target:
        return (Step(near.relation), Step(far.relation, inverse=True))
    if near.target and near.target.target is far:
        return (Step(near.relation), Step(near.target.relation))
    if far.target and far.target.target is near:
        return (Step(far.target.relation, inverse=True), Step(far.relation, inverse=True))
    return None


def extend(path: Steps, steps: Steps) -> Steps:
    """Append steps, cancelling a step along a foreign key that the path has just come back by."""
    for step in steps:
        returns = not step.inverse and path[-1:] == (Step(step.relation, inverse=True),)
        path = path[:-1] if returns else (*path, step)
    return path


def operands(node: exp.Expr, connective: type[exp.Connector]) -> Iterator[exp.Expr]:
    """Yield the operands of nested ANDs or ORs, without their parentheses."""
    if isinstance(node, exp.Paren):
        yield from operands(node.this, connective)
    elif isinstance(node, connective):
        yield from operands(node.this, connective)
        yield from operands(node.expression, connective)
    else:
        yield node


def is_to_many(path: Steps) -> bool:
    """Tell whether a path can reach several rows from one."""
    return _fan_outs(path) > 0


def _fan_outs(path: Steps) -> int:
    return sum(step.inverse for step in path)
