"""Pliant keeps a knowledge-graph bot's dialogue policy fit while the graph changes."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pliant.public import *  # noqa: F403
else:

    def __getattr__(name: str) -> object:
        """On first use, so that a command imports only what it needs."""
        public = import_module("pliant.public")
        if name not in ("__all__", *public.__all__):
            raise AttributeError(f"module 'pliant' has no attribute {name!r}")
        return getattr(public, name)

    def __dir__() -> list[str]:
        return __getattr__("__all__")
