"""A small graph of three types, for the parser's tests."""

from datetime import UTC

from pliant.adapters.model_provider import BundledModels
from pliant.models.time import parse_instant
from tests.harness.processor_driver import add, entity, graph_of

NOW = parse_instant("2030-06-01")
PARSER = BundledModels("ngram").parser()
AUTHORS = {"Ines Okoro": "Ghana", "Piet Halvar": "Norway", "Mei Arden": "Norway"}
BOOKS = {
    "Salt Roads": ("Ines Okoro", "Quarto", 320, 14),
    "Low Tide": ("Ines Okoro", "Folio House", 180, 31),
    "Winter Post": ("Piet Halvar", "Quarto", 540, 22),
    "Nine Bridges": ("Piet Halvar", "Quarto", 260, 9),
    "Paper Moons": ("Mei Arden", "Folio House", 410, 17),
    "Glass Orchard": ("Mei Arden", "Quarto", 95, 40),
    "Iron Garden": ("Piet Halvar", "Folio House", 730, 26),
}
DELTAS = [
    *(entity(name, name, type="author") for name in AUTHORS),
    *(add(name, "country", country) for name, country in AUTHORS.items()),
    *(entity(name, name, type="publisher") for name in ("Quarto", "Folio House")),
    add("Quarto", "chief", "Ada Moss", valid_from="2001-01-01", valid_to="2012-01-01"),
    add("Quarto", "chief", "Bo Lind", valid_from="2012-01-01"),
    *(
        delta
        for title, (author, publisher, pages, copies) in BOOKS.items()
        for delta in (
            entity(title, title, type="book"),
            add(title, "author", author),
            add(title, "publisher", publisher),
            {"op": "add", "subject": title, "relation": "pages", "value": pages},
            {"op": "add", "subject": title, "relation": "qz7", "value": copies},
        )
    ),
]
GRAPH = graph_of(*DELTAS)


def encoded(question):
    return PARSER.encode(question, None, GRAPH, NOW, UTC)
