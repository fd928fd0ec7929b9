"""Exporting a graph as the RDF that `to_sparql`'s queries run on.

Every entity, value and fact is a node. The node of an entity or a value carries the forms in which
it is compared, such as an amount in its base unit, so that the queries need only SPARQL 1.1.
docs/reference/queries.md lists the vocabulary.
"""

import json
import re
from collections.abc import Iterator
from datetime import UTC, tzinfo
from urllib.parse import quote

from pliant.models.graph.deltas import Object
from pliant.models.graph.schema import is_date
from pliant.models.graph.store import Graph
from pliant.models.graph.view import Neighbour
from pliant.models.query import values
from pliant.models.query.units import scale_of
from pliant.models.time import ALWAYS, FOREVER, Instant, Period, format_instant, to_day

NAMESPACE = "urn:pliant:"
XSD = "http://www.w3.org/2001/XMLSchema#"

Triple = tuple[str, str, str]
"""Three terms in the syntax of N-Triples."""

_TYPE = "<http://www.w3.org/1999/02/22-rdf-syntax-ns#type>"
_UNBOUNDED = {ALWAYS: "0001-01-01T00:00:00Z", FOREVER: "9999-12-31T23:59:59.999999Z"}
# Some engines expand \u escapes before they parse, so a "u" after a backslash is escaped too.
_UNSAFE = re.compile(r"(?<=\\)[uU]|[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")
_SHORT_ESCAPES = {"\n": r"\n", "\r": r"\r"}


def to_triples(graph: Graph, zone: tzinfo = UTC) -> Iterator[Triple]:
    """Yield the graph's entities, and its facts of all times. Days are those of `zone`."""
    nodes: dict[Object, Neighbour] = {}
    for entity in (*graph.entities(), *map(graph.entity, graph.subjects())):
        nodes[entity.id] = Neighbour(entity.id, entity.title, type=entity.type)
    facts = (
        (subject, relation, far)
        for subject in graph.subjects()
        for relation in graph.relations_of(subject, Period())
        for far in graph.neighbours(subject, relation, Period())
    )
    for number, (subject, relation, far) in enumerate(facts, 1):
        fact = iri("fact", str(number))
        nodes.setdefault(far.object, far)
        yield node_of(subject), iri("relation", relation), fact
        yield fact, _property("object"), node_of(far.object)
        for side, instant in (("start", far.start), ("end", far.end)):
            yield fact, _property(side), time_literal(instant)
            if instant not in _UNBOUNDED:
                day = values.cell_of(to_day(instant, zone).isoformat())
                nodes.setdefault(day.object, day)
                yield fact, _property(f"{side}Day"), node_of(day.object)
    for object_, cell in nodes.items():
        if cell.type:
            yield node_of(object_), _TYPE, iri("type", cell.type)
        for name, term in properties_of(cell).items():
            yield node_of(object_), _property(name), term
    yield from _positions(list(nodes.values()))


def properties_of(cell: Neighbour) -> dict[str, str]:
    """Return the properties of an entity's or a value's node, each as an RDF term."""
    held, text, number = cell.object, values.folded_text(cell), values.number_of(cell)
    found: dict[str, str | float] = {"text": text}
    if isinstance(held, str):
        found |= {"id": held, "name": cell.title, "cell": held}
    elif number is None:
        found["cell"] = held.value
    else:
        size, (dimension, factor) = values.size_of(cell), scale_of(held.unit)
        shown = held.value if isinstance(held.value, str) else size
        found |= {"cell": shown, "number": number, "size": size, "factor": factor}
        if held.unit and dimension:
            found |= {"unit": held.unit, "dimension": dimension}
    if is_date(text.upper()):
        found["date"] = text.replace("t", " ")
    if values.YEAR.fullmatch(text):
        found["year"] = int(text)
    if time := values.TIME_OF_DAY.search(text.upper()):
        found["time"] = f"{time[1]:0>2}:{time[2]}"
    if values.means_yes(cell):
        found["yes"] = 1
    return {name: literal(value) for name, value in found.items()}


def node_of(object_: Object) -> str:
    """Return the IRI of an entity or a value. Equal values share one."""
    if isinstance(object_, str):
        return iri("entity", object_)
    value = object_.value
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return iri("value", json.dumps([value, object_.unit], ensure_ascii=False))


def iri(kind: str, name: str) -> str:
    """Return the IRI of a name.

    >>> iri("relation", "made by")
    '<urn:pliant:relation:made%20by>'
    """
    return f"<{NAMESPACE}{kind}:{quote(name, safe='')}>"


def literal(value: str | float) -> str:
    """Return a text or a number in the syntax that N-Triples and SPARQL share."""
    if isinstance(value, str):
        text = value.replace("\\", "\\\\").replace('"', '\\"')
        return f'"{_UNSAFE.sub(_escaped, text)}"'
    if abs(value) < 2**63 and value == int(value):
        return f'"{int(value)}"^^<{XSD}integer>'
    return f'"{value!r}"^^<{XSD}double>'


def time_literal(instant: Instant) -> str:
    """Return an `xsd:dateTime`. An unbounded end is the first or last moment of the calendar."""
    return f'"{format_instant(instant) or _UNBOUNDED[instant]}"^^<{XSD}dateTime>'


def _positions(cells: list[Neighbour]) -> Iterator[Triple]:
    """Number the nodes in both sort orders, numbers first, so that MIN can pick out a node."""
    numbers = [cell for cell in cells if values.number_of(cell) is not None]
    texts = [cell for cell in cells if values.number_of(cell) is None]
    numbers.sort(key=values.size_of)
    texts.sort(key=values.folded_text)
    for name, ordered in (("ascending", numbers + texts), ("descending", (texts + numbers)[::-1])):
        for position, cell in enumerate(ordered):
            yield node_of(cell.object), _property(name), literal(position)


def _property(name: str) -> str:
    return f"<{NAMESPACE}{name}>"


def _escaped(found: re.Match[str]) -> str:
    return _SHORT_ESCAPES.get(found[0], f"\\u{ord(found[0]):04X}")
