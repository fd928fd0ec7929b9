"""The folder for what Pliant keeps on a machine outside any log."""

import hashlib
import os
from pathlib import Path

from pliant.streams.client.graph_cache import GraphCache
from pliant.streams.embedded.log import SqliteLog
from pliant.streams.log.interface import Log


def cache_folder() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "pliant")


def graph_cache(log: Log) -> GraphCache:
    """Return the cache for a log's graph. A folder has its own, which is deleted with it."""
    if isinstance(log, SqliteLog):
        return GraphCache(Path(log.location, "graph-cache"))
    name = hashlib.blake2b(log.location.encode(), digest_size=8).hexdigest()
    return GraphCache(cache_folder() / "graphs" / name)
