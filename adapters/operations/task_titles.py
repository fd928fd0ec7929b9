"""Tasks as people call them."""

from collections.abc import Iterable

from pliant.models.graph.paths import path_key
from pliant.models.graph.taxonomy import Taxonomy
from pliant.models.online.parser_sample import PARSER

_TITLES_LISTED = 5


def task_title(task: str, taxonomy: Taxonomy) -> str:
    """Return the title of a task, which is named as in events or as in commands.

    >>> task_title("relation:sequel>release_year", Taxonomy())
    'release year of sequel'
    """
    kind, _, name = task.partition(":")
    if task == PARSER:
        return "the query parser"
    if kind == "domain":
        return f"the stock replies of {name}"
    if kind == "type":
        return f"the dialogue policy for {name.replace('_', ' ')}"
    relation = task.removeprefix("relation:")
    is_single = relation in taxonomy.relations
    return taxonomy[relation if is_single else path_key(relation.split(">"))].title


def list_tasks(tasks: Iterable[str], taxonomy: Taxonomy) -> str:
    """Return the first few titles, and how many others there are."""
    tasks = list(tasks)
    titles = ", ".join(task_title(task, taxonomy) for task in tasks[:_TITLES_LISTED])
    if len(tasks) > _TITLES_LISTED:
        return f"{titles} and {len(tasks) - _TITLES_LISTED:,} more"
    return titles
