"""The labels of the options in a clarification."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import msgspec

from pliant.models.dialogue.nlg.descriptions import Names, describe
from pliant.models.dialogue.nlg.phrases import is_verbal
from pliant.models.dialogue.nlg.templates import LANGUAGES, Templates
from pliant.models.graph.paths import path_key
from pliant.models.graph.taxonomy import Taxonomy
from pliant.models.query.query import (
    Compare,
    Query,
    as_lookup,
    columns_of,
    conditions_of,
    with_subqueries,
)


def option_label(query: Query, names: Names, templates: Templates) -> str:
    """Return `describe` of a query, or for a plain lookup the `option` template."""
    if found := as_lookup(query):
        entity, label = names.title(found[0]), names.taxonomy[path_key(found[1])].title
        has_default_wording = templates.option == LANGUAGES["en"].option
        if not (is_verbal(label) and has_default_wording):  # avoids "reports to of Ada"
            return templates.say_option(entity, label)
    return describe(query, names, templates.language)


def option_labels(queries: Sequence[Query], names: Names, templates: Templates) -> list[str]:
    """Label queries so that no two read alike, even if relations or entities share a name."""
    labels = [option_label(query, names, templates) for query in queries]
    for label in [label for label, count in Counter(labels).items() if count > 1]:
        alike = [index for index, other in enumerate(labels) if other == label]
        qualified = _qualify_namesakes([queries[index] for index in alike], names)
        for index in alike:
            labels[index] = option_label(queries[index], qualified, templates)
    return labels


def _qualify_namesakes(queries: Sequence[Query], names: Names) -> Names:
    """Add a parent or an id to the name of whatever shares that name within these queries."""
    parts = [part for query in queries for part in with_subqueries(query)]
    used = {step.relation for part in parts for column in columns_of(part) for step in column.path}
    used.update(*(part.subject_of for part in parts))
    compares = [c for part in parts for c in conditions_of(part) if isinstance(c, Compare)]
    entities = {entity for part in parts for entity in part.entities}
    entities.update(*(compare.entities for compare in compares))
    relations = [names.taxonomy[relation] for relation in used]
    labels = Counter(relation.title for relation in relations)
    families = Counter((relation.title, relation.parent) for relation in relations)
    for index, relation in enumerate(relations):
        if labels[relation.title] > 1:
            parent = relation.parent if families[relation.title, relation.parent] == 1 else None
            label = f"{relation.title} ({names.taxonomy[parent].title if parent else relation.id})"
            relations[index] = msgspec.structs.replace(relation, label=label)
    titles = Counter(map(names.title, entities))

    def title(entity: str) -> str:
        name = names.title(entity)
        return f"{name} ({entity})" if titles[name] > 1 else name

    return replace(names, taxonomy=Taxonomy(relations), title=title)
