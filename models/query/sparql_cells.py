"""The cells of a query as SPARQL expressions, and the comparisons between them."""

import re
from collections.abc import Iterator

from pliant.models.graph.view import Neighbour
from pliant.models.query.query import Operator
from pliant.models.query.rdf import XSD, literal, properties_of
from pliant.models.query.values import PART_OF_DATE, folded_text

TRUE, FALSE = "true", "false"

_TEXT_FUNCTIONS = {"contains": "CONTAINS", "starts_with": "STRSTARTS", "ends_with": "STRENDS"}
_INTEGER = re.compile(rf'"(-?\d+)"\^\^<{re.escape(XSD)}integer>')


class Term:
    """A cell whose properties, as `properties_of` names them, are SPARQL expressions."""

    part_of_date: str | None = None

    def __init__(self, properties: dict[str, str]) -> None:
        self._properties = properties

    def __getitem__(self, name: str) -> str:
        """Return the expression for a property, which is an error if the cell lacks it."""
        return self._properties.get(name, "?unbound")

    def has(self, name: str) -> str:
        """Return the expression for whether the cell has a property."""
        return f"BOUND({self[name]})" if name in self._properties else FALSE

    def lookups(self) -> list[str]:
        """Return the patterns that bind the properties which have been used so far."""
        return []


class Constant(Term):
    """An entity or a value that the query itself gives."""

    def __init__(self, cell: Neighbour) -> None:
        terms = properties_of(cell).items()
        super().__init__({n: m[1] if (m := _INTEGER.fullmatch(t)) else t for n, t in terms})
        if PART_OF_DATE.fullmatch(text := folded_text(cell).upper()):
            self.part_of_date = text

    def has(self, name: str) -> str:
        return TRUE if name in self._properties else FALSE


class Node(Term):
    """The node that `variable` is bound to, if any. `name` must be a variable not yet in use."""

    def __init__(self, variable: str, name: str) -> None:
        super().__init__({})
        self._variable, self._name = variable, name

    def __getitem__(self, name: str) -> str:
        """Also gives the node itself, as the property "node"."""
        if name == "node":
            return self._name
        return self._properties.setdefault(name, f"{self._name}_{name}")

    def has(self, name: str) -> str:
        return f"BOUND({self[name]})"

    def lookups(self) -> list[str]:
        # A pattern on a variable that is not bound would match every node.
        return [
            f"BIND(COALESCE({self._variable}, p:nothing) AS {self._name})",
            *(f"OPTIONAL {{ {self._name} p:{n} {v} }}" for n, v in self._properties.items()),
        ]


def holds(cell: Term, operator: Operator, operand: Term) -> str:
    """Return the expression for `values.holds`, which is false and never an error."""
    if operator in _TEXT_FUNCTIONS:
        return f"COALESCE({_TEXT_FUNCTIONS[operator]}({cell['text']}, {operand['text']}), false)"
    expression = FALSE
    for guard, test in reversed(list(_cases(cell, operator, operand))):
        if guard == TRUE:
            expression = test
        elif guard != FALSE:
            expression = f"IF({guard}, {test}, {expression})"
    return f"COALESCE({expression}, false)"


def both(*tests: str) -> str:
    """Join tests with `&&`, leaving out those that are known to hold."""
    open_tests = [test for test in tests if test != TRUE]
    return FALSE if FALSE in tests else " && ".join(open_tests) or TRUE


def _cases(cell: Term, operator: str, operand: Term) -> Iterator[tuple[str, str]]:
    """Yield pairs of a guard and a test. The first guard that holds decides which test counts."""

    def compared(name: str) -> str:
        return f"{cell[name]} {operator} {operand[name]}"

    def in_both(name: str) -> str:
        return both(cell.has(name), operand.has(name))

    if operator == "=" and operand.has("id") != FALSE:
        yield in_both("id"), compared("id")
    if operand.has("dimension") != FALSE:
        same_dimension = f"{cell['dimension']} = {operand['dimension']}"
        yield in_both("dimension"), both(same_dimension, compared("size"))
    if operand.has("number") != FALSE:
        yield in_both("number"), compared("number")
    if part := operand.part_of_date:
        is_day = part.startswith("--")
        own = f"SUBSTR({cell['date']}, 6, {len(part) - 2})" if is_day else cell["time"]
        yield TRUE, f"{own} {operator} {literal(part.lstrip('-T'))}"
        return
    for precision, wanted in (("date", "date"), ("year", "text")):
        if operand.has(precision) != FALSE:
            prefix = f"SUBSTR({cell['date']}, 1, STRLEN({operand[wanted]}))"
            guard = both(cell.has("date"), operand.has(precision))
            yield guard, f"{prefix} {operator} {operand[wanted]}"
    if (is_number := operand.has("number")) != TRUE:
        year = FALSE
        if operand.has("year") != FALSE:
            year = f"{cell['number']} {operator} {operand['year']}"
        yield cell.has("number"), year
        yield TRUE if is_number == FALSE else f"!{is_number}", compared("text")
