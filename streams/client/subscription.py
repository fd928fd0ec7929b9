"""A bot's view of the log: the current graph, and the model bundles to serve."""

import threading
import time
from collections.abc import Sequence
from typing import NamedTuple

import structlog

from pliant.models.errors import FormatError, PliantError
from pliant.models.graph.store import Graph
from pliant.models.registry.bundle import ModelBundle, ModelProvider
from pliant.models.registry.manifest import Digest
from pliant.models.release.traffic_split import is_in_canary
from pliant.streams.client.graph_cache import GraphCache
from pliant.streams.client.graph_snapshots import MIN_ELEMENTS, load_graph
from pliant.streams.client.model_store import (
    ARTIFACTS,
    GRAPH,
    VERSIONS,
    BundleLoader,
    fetch_manifest,
    fetch_version,
    lineage,
    update_graph,
    versions_in,
)
from pliant.streams.events.outputs import PolicyVersion
from pliant.streams.log.interface import Log, LogError, Positions, read_until
from pliant.streams.log.records import Record

_WAIT_SECONDS = 0.2
_RETRY_SECONDS = 1.0
_SNAPSHOT_CHECK_SECONDS = 20.0
_MAX_FALLBACKS = 20

_logger = structlog.get_logger()


class _Canary(NamedTuple):
    bundle: ModelBundle
    salt: str
    share: float


class Subscription:
    """Follows the graph and the published versions.

    A new version is fetched, verified and warmed up first, and then swapped in by one assignment,
    so that other threads can read `bundle` without a lock.
    """

    bundle: ModelBundle
    """The models of the live version."""

    def __init__(self, log: Log, provider: ModelProvider, cache: GraphCache) -> None:
        self.graph, self._snapshot_offset = load_graph(log, cache) or (Graph(), 0)
        self._cache, self._next_snapshot_check = cache, 0.0
        self.updating = threading.Lock()
        """Held while the graph or the bundles change."""
        self._log = log
        self._loaders = BundleLoader(log, provider), BundleLoader(log, provider)  # live, canary
        self._positions: Positions = {GRAPH: self._snapshot_offset} | log.starts([VERSIONS])
        self.revised_replies: dict[str, dict[str, str | None]] = {}
        """As `PolicyVersion.revised_replies`, for the selectors that are being served."""
        self._canary: _Canary | None = None
        self._wanted: PolicyVersion | None = None
        self._refused: dict[BundleLoader, tuple[int, Positions]] = {}

    def bundle_for(self, user: str | None) -> ModelBundle:
        """Return the challenger's bundle if the user is in the canary, or else the live one."""
        canary = self._canary
        if canary and user and is_in_canary(user, canary.salt, canary.share):
            return canary.bundle
        return self.bundle

    @property
    def positions(self) -> Positions:
        """How far the graph and the versions have been read."""
        return dict(self._positions)

    @property
    def policy(self) -> ModelBundle:
        """An alias of `bundle`, which released programs reach through `Bot.subscription`."""
        return self.bundle

    def policy_for(self, user: str | None) -> ModelBundle:
        """An alias of `bundle_for`, which released programs reach through `Bot.subscription`."""
        return self.bundle_for(user)

    def catch_up(self) -> None:
        """Read to the end, and load the live version, or else its latest ancestor that loads."""
        ends = self._log.ends([GRAPH, VERSIONS])
        update_graph(self.graph, read_until(self._log, self._positions, {GRAPH: ends[GRAPH]}))
        self.graph.warm()
        versions = versions_in(read_until(self._log, self._positions, {VERSIONS: ends[VERSIONS]}))
        self._wanted = versions[-1] if versions else None
        newest_first = [*lineage(versions).items()][:0:-1][:_MAX_FALLBACKS]  # without version 0
        loaded = (self._try_load(self._loaders[0], *version) for version in newest_first)
        self.bundle = next(filter(None, loaded), None) or self._load(self._loaders[0], 0, None)
        self._swap_if_due()

    def move_to(self, log: Log) -> None:
        """Go on over another connection to the same log, and read it to its end."""
        self._log = self._loaders[0].log = self._loaders[1].log = log
        self._skip_expired_versions()
        positions = dict(self._positions)
        self._update(list(read_until(log, positions, log.ends(positions))), positions)

    def pin(self, number: int) -> None:
        """Serve one given version, such as an old one to evaluate. Do not combine with `follow`."""
        self.bundle = self._warmed(self._loaders[0].load(number, fetch_version(self._log, number)))

    def follow(self, stop: threading.Event) -> None:
        """Apply new records until stopped. After any error, the last good version still serves."""
        last_error = None
        while not stop.is_set():
            try:
                self._read_next()
                self._move_to_newer_snapshot()
                last_error = None
            except Exception as error:
                if last_error != str(error):
                    is_bug = not isinstance(error, PliantError)
                    _logger.warning("cannot follow the log", reason=str(error), exc_info=is_bug)
                last_error = str(error)
                stop.wait(_RETRY_SECONDS)

    def _read_next(self) -> None:
        positions = dict(self._positions)
        try:
            self._update(self._log.read(positions, _WAIT_SECONDS), positions)
        except LogError:
            self._skip_expired_versions()
            raise

    def _skip_expired_versions(self) -> None:
        """Every event repeats what to serve, so those that have expired meanwhile are no loss."""
        start = self._log.starts([VERSIONS])[VERSIONS]
        self._positions[VERSIONS] = max(start, self._positions[VERSIONS])

    def _move_to_newer_snapshot(self) -> None:
        """Once many elements are in this process's own memory, look for a snapshot with them."""
        if self.graph.updates < MIN_ELEMENTS or time.monotonic() < self._next_snapshot_check:
            return
        self._next_snapshot_check = time.monotonic() + _SNAPSHOT_CHECK_SECONDS
        end = self._positions[GRAPH]
        loaded = load_graph(self._log, self._cache, after=self._snapshot_offset)
        if loaded is None or loaded[1] > end:
            return
        graph, offset = loaded
        later = read_until(self._log, {GRAPH: offset}, {GRAPH: end})
        update_graph(graph, (record for record in later if record.offset < end))
        graph.warm()
        with self.updating:
            self.graph.take_over(graph)
            self._snapshot_offset = offset
            self.bundle.parser.warm(self.graph)

    def _update(self, records: Sequence[Record], positions: Positions) -> None:
        with self.updating:
            self._apply(records)
            self._positions = positions
            self._swap_if_due()

    def _apply(self, records: Sequence[Record]) -> None:
        if changes := [record for record in records if record.partition == GRAPH]:
            update_graph(self.graph, changes)
            self.graph.warm()
            self.bundle.parser.warm(self.graph)
            for bundle in (self.bundle, *([self._canary.bundle] if self._canary else ())):
                bundle.table(self.graph.taxonomy)
        for version in versions_in(record for record in records if record.partition == VERSIONS):
            if self._wanted is None or version.sequence > self._wanted.sequence:
                self._wanted = version

    def _swap_if_due(self) -> None:
        """Make the live bundle and the canary match the latest version event."""
        wanted = self._wanted
        if wanted is None:
            return
        self.revised_replies = self.revised_replies | wanted.revised_replies  # before any swap
        challenger = self._canary.bundle if self._canary else None
        if challenger and challenger.version == wanted.live:  # it was promoted
            self.bundle, self._loaders = challenger, self._loaders[::-1]
        if not wanted.canary_share or (self._canary and self._canary.salt != wanted.canary_salt):
            self._canary = challenger = None  # before any fetch: it may have been rolled back
        if wanted.live != self.bundle.version:
            live = self._try_load(self._loaders[0], wanted.live, wanted.live_manifest)
            self.bundle = live or self.bundle
        if wanted.live == self.bundle.version:
            self.revised_replies = wanted.revised_replies
        if wanted.canary_share and wanted.challenger:
            if challenger is None or challenger.version != wanted.challenger:
                number, manifest = wanted.challenger, wanted.challenger_manifest
                challenger = self._try_load(self._loaders[1], number, manifest) or challenger
            salt = wanted.canary_salt or ""
            self._canary = _Canary(challenger, salt, wanted.canary_share) if challenger else None

    def _try_load(
        self, loader: BundleLoader, number: int, manifest: Digest | None
    ) -> ModelBundle | None:
        """Load a version, or return None. One that failed is retried only after new artifacts."""
        attempt = (number, self._log.ends([ARTIFACTS]))
        try:
            if attempt != self._refused.get(loader):
                return self._load(loader, number, manifest)
        except FormatError as error:
            _logger.warning("version refused", version=number, reason=str(error))
            self._refused[loader] = attempt
        return None

    def _load(self, loader: BundleLoader, number: int, manifest: Digest | None) -> ModelBundle:
        return self._warmed(loader.load(number, fetch_manifest(self._log, manifest)))

    def _warmed(self, bundle: ModelBundle) -> ModelBundle:
        bundle.table(self.graph.taxonomy)
        bundle.featurize(["warm up"])
        bundle.parser.warm(self.graph)
        return bundle
