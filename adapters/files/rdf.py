"""Reading N-Triples, Turtle and RDF Patch, and turning their statements into graph deltas."""

import re
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import pyoxigraph as rdf

from pliant.adapters.files.source import Item, Source
from pliant.models.errors import InputError
from pliant.models.graph.store import Graph
from pliant.models.text import spell_out

_RDFS = "http://www.w3.org/2000/01/rdf-schema#"
_SKOS = "http://www.w3.org/2004/02/skos/core#"
_XSD = "http://www.w3.org/2001/XMLSchema#"
_TYPE = "http://www.w3.org/1999/02/22-rdf-syntax-ns#type"
_PARENT = f"{_RDFS}subPropertyOf"
_NAMES = (f"{_RDFS}label", f"{_SKOS}prefLabel")
_ALIAS = f"{_SKOS}altLabel"
_NUMBER_TYPES = re.compile(
    rf"{re.escape(_XSD)}(decimal|double|float|\w*([Ii]nt|[Ii]nteger|[Ll]ong|[Ss]hort))"
)
_PROPERTY_CLASS = re.compile(r"http://www\.w3\.org/.*#\w*Property")
_GENERATED_LABEL = re.compile("[0-9a-f]{28,32}")  # what the parser gives to `[ ... ]`
_PATCH_ROW = re.compile(r"\s*([A-Z]{1,2})(?:\s+|$|(?=\.))(.*)", re.DOTALL)
# The ranks of an entity's labels. The lowest becomes its name, unless that is only an alias.
_OWN_LANGUAGE, _NO_LANGUAGE, _CURRENT_NAME, _OTHER_LANGUAGE, _ONLY_ALIAS = range(5)

Event = dict[str, Any]


class Statement(NamedTuple):
    line: int
    quad: Any
    is_added: bool = True


def read_ntriples(source: Source) -> Iterator[Statement | Item]:
    for line, text in enumerate(source.whole_text().split("\n"), 1):
        yield from _parse_line(line, text, True)


def read_turtle(source: Source) -> Iterator[Statement | Item]:
    """Parse the whole file or raise. Statements span lines, so parsing cannot resume."""
    text = source.whole_text()
    try:
        quads = rdf.parse(text, rdf.RdfFormat.TURTLE, base_iri="file:///")
        return iter([Statement(0, quad) for quad in quads])
    except SyntaxError as error:
        raise InputError(f"{source}, line {error.lineno}: {error.msg}. Nothing was sent") from None


def read_patch(source: Source) -> Iterator[Statement | Item]:
    """Yield a patch's additions (A) and deletions (D), skipping headers and prefixes (H, PA, PD).

    A transaction (TX) counts only if it commits (TC) with no error in it. TA aborts it.
    """
    pending: list[Statement | Item] | None = None
    for line, text in enumerate(source.whole_text().split("\n"), 1):
        row = _PATCH_ROW.fullmatch(text)
        code = row[1] if row else None
        found: list[Statement | Item] = []
        if row and code in ("A", "D"):
            found = _parse_line(line, re.sub(r"(?<!\S)<(_:[^\s>]+)>", r"\1", row[2]), code == "A")
        elif row and code in ("TX", "TC", "TA") and row[2].partition("#")[0].strip(" \t."):
            found = [Item(line, InputError(f"has more after {code}: give each row its own line"))]
        elif code == "TX" and pending is None:
            pending = []
        elif code in ("TC", "TA") and pending is not None:
            if code == "TC":
                found = [error for error in pending if isinstance(error, Item)] or pending
            pending = None
        elif code not in ("H", "PA", "PD") and text.strip() and not text.lstrip().startswith("#"):
            found = [Item(line, InputError("is not an RDF Patch row that can come here"))]
        if pending is None:
            yield from found
        else:
            pending += found
    if pending:
        yield Item(pending[0].line, InputError("begins a transaction that never commits"))


def _parse_line(line: int, text: str, is_added: bool) -> list[Statement | Item]:
    try:
        return [Statement(line, quad, is_added) for quad in rdf.parse(text, rdf.RdfFormat.N_QUADS)]
    except SyntaxError as error:
        return [Item(line, InputError(error.msg.partition(": ")[2] or error.msg))]


class RdfMapper:
    """Turns labels, types and parents into declarations, and every other statement into a fact.

    A declaration replaces an entity's aliases as a whole, so they start from the current graph's.
    """

    def __init__(self, file_name: str, language: str, current: Callable[[], Graph]) -> None:
        self._file_name = file_name
        self._language = language
        self._current = current
        self._anonymous: dict[str, str] = {}

    def items(self, read: Iterator[Statement | Item]) -> Iterator[Item]:
        """Yield the reader's errors, then the declarations, then the facts."""
        parsed = list(read)
        statements = [row for row in parsed if isinstance(row, Statement)]
        yield from (row for row in parsed if isinstance(row, Item))
        relations = set(self._current().taxonomy.relations)
        descriptions: dict[str, list[Statement]] = {}
        facts = []
        for statement in statements:
            subject, predicate, object_, _ = statement.quad
            if predicate.value == _PARENT:
                relations |= {self._id(subject), self._id(object_)}
            elif predicate.value == _TYPE and _PROPERTY_CLASS.fullmatch(self._id(object_)):
                relations.add(self._id(subject))
            if predicate.value in (*_NAMES, _ALIAS, _TYPE, _PARENT):
                descriptions.setdefault(self._id(subject), []).append(statement)
            else:
                relations.add(predicate.value)
                facts.append(statement)
        for subject, described in descriptions.items():
            yield Item(described[0].line, self._declare(subject, described, subject in relations))
        for line, (subject, predicate, object_, _), is_added in facts:
            if self._id(subject) not in relations:  # statements about a relation are schema
                pair = {"subject": self._id(subject), "relation": predicate.value}
                op = "add" if is_added else "remove"
                yield Item(line, {"op": op, **pair, **self._object(object_)})

    def _declare(self, subject: str, statements: list[Statement], is_relation: bool) -> Event:
        """Apply the statements to the subject's current declaration, and return the new one."""
        entity, relation = self._current().entity(subject), self._current().taxonomy[subject]
        name = relation.label if is_relation else entity.name
        single = {_TYPE: entity.type, _PARENT: relation.parent}  # the predicates with one value
        ranks = dict.fromkeys(entity.aliases, _ONLY_ALIAS) | ({name: _CURRENT_NAME} if name else {})
        for _, (_, predicate, object_, _), is_added in statements:
            text = self._id(object_)
            if predicate.value in single:
                text = spell_out(text) if predicate.value == _TYPE else text
                if is_added:
                    single[predicate.value] = text
                elif single[predicate.value] == text:
                    single[predicate.value] = None
            elif is_added:
                rank = self._rank(predicate.value, object_)
                ranks[text] = min(ranks.get(text, _ONLY_ALIAS), rank)
            else:
                ranks.pop(text, None)
        labels = (label for label, rank in ranks.items() if rank != _ONLY_ALIAS)
        name = min(labels, key=ranks.__getitem__, default=None)
        if is_relation:
            return {"op": "relation", "relation": subject, "label": name, "parent": single[_PARENT]}
        names = {"name": name, "aliases": [label for label in ranks if label != name]}
        return {"op": "entity", "entity": subject, **names, "type": single[_TYPE]}

    def _rank(self, predicate: str, literal: Any) -> int:
        if predicate == _ALIAS:
            return _ONLY_ALIAS
        language = (getattr(literal, "language", None) or "").partition("-")[0]
        if language == self._language:
            return _OWN_LANGUAGE
        return _OTHER_LANGUAGE if language else _NO_LANGUAGE

    def _object(self, term: Any) -> Event:
        if not isinstance(term, rdf.Literal):
            return {"object": self._id(term)}
        if _NUMBER_TYPES.fullmatch(term.datatype.value):
            if re.fullmatch(r"[-+]?\d{1,18}", term.value):
                return {"value": int(term.value)}
            if re.fullmatch(r"[-+]?\d*\.?\d+([eE][-+]?\d\d?)?", term.value):
                return {"value": float(term.value)}
        return {"value": term.value}

    def _id(self, term: Any) -> str:
        if not isinstance(term, rdf.BlankNode):
            return str(getattr(term, "value", term))
        if _GENERATED_LABEL.fullmatch(term.value):
            # Generated labels are random. Numbering them makes a second load change nothing.
            numbered = f"_:{self._file_name}#{len(self._anonymous)}"
            return self._anonymous.setdefault(term.value, numbered)
        return str(term)
