"""Pliant answers questions from a knowledge graph, and keeps learning while the graph changes.

`Bot` is the entry point. Its docstring has an example of a whole conversation.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pliant.public import *  # noqa: F403
else:

    def __getattr__(name: str) -> object:
        """Import the public names on first use, so that a command imports only what it needs."""
        public = import_module("pliant.public")
        if name not in ("__all__", *public.__all__):
            raise AttributeError(f"module 'pliant' has no attribute {name!r}")
        return getattr(public, name)

    def __dir__() -> list[str]:
        return __getattr__("__all__")
