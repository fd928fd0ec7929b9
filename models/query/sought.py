"""What a query looks for, if it only follows a path from one entity."""

from msgspec import Struct

from pliant.models.query.query import Column, Compare, Query, Step, Steps


class Sought(Struct, frozen=True):
    """An entity, and the hops from it to what was asked for. It holds none of a user's words."""

    entity: str
    path: Steps


def sought_by(query: Query) -> Sought | None:
    """Return the path of a question such as "who directed Heat?" or "what did Mann direct?".

    >>> by_mann = Compare(Column((Step("director"),)), "=", entities=("Mann",))
    >>> sought_by(Query(type="film", where=by_mann))
    Sought(entity='Mann', path=(Step(relation='director', inverse=True),))
    """
    (column, *others), test = query.select, query.where
    if others or query.during or query.having or query.ask or column != Column(column.path):
        return None
    if len(query.entities) == 1 and column.path and test is None:
        return Sought(query.entities[0], column.path)
    if query.entities or not isinstance(test, Compare) or not test.column.path:
        return None
    if test != Compare(Column(test.column.path), "=", test.entities[:1]) or not test.entities:
        return None
    back = tuple(Step(step.relation, not step.inverse) for step in reversed(test.column.path))
    return Sought(test.entities[0], back + column.path)
