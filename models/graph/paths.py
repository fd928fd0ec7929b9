"""Keys for paths of relations, so that a path can be a task and have a classifier of its own."""

from collections.abc import Sequence

MAX_PATH = 8
"""The most hops that a path may have, in an event or a query."""

_SEPARATOR = "\x1f"  # ASCII's unit separator

Path = tuple[str, ...]


def path_key(path: Sequence[str]) -> str:
    """Return a path's key. The key of a single hop is its relation's id."""
    return _SEPARATOR.join(path)


def path_of(key: str) -> Path:
    return tuple(key.split(_SEPARATOR))


def is_path(key: str) -> bool:
    return _SEPARATOR in key


def shown(key: str) -> str:
    """Return a key in a form that can be printed.

    >>> shown(path_key(["sequel", "director"]))
    'sequel>director'
    """
    return key.replace(_SEPARATOR, ">")
