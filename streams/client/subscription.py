"""Following the graph and the versions to serve, as a bot does."""

import threading
from collections.abc import Sequence
from typing import NamedTuple

import structlog

from pliant.models.errors import FormatError, PliantError
from pliant.models.graph.store import Graph
from pliant.models.registry.bundle import ModelBundle, ModelProvider
from pliant.models.registry.manifest import Digest
from pliant.models.release.traffic_split import is_in_canary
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
from pliant.streams.log.interface import Log, Positions, read_until
from pliant.streams.log.records import Record

_WAIT_SECONDS = 0.2
_RETRY_SECONDS = 1.0
_FALLBACKS = 20

_logger = structlog.get_logger()


class _Canary(NamedTuple):
    bundle: ModelBundle
    salt: str
    share: float


class Subscription:
    """Versions are fetched, verified and warmed here, and then swapped in as one reference."""

    bundle: ModelBundle

    def __init__(self, log: Log, provider: ModelProvider) -> None:
        self.graph = Graph()
        self._log = log
        self._loaders = BundleLoader(log, provider), BundleLoader(log, provider)
        self._positions: Positions = {GRAPH: 0, VERSIONS: 0}
        self._canary: _Canary | None = None
        self._wanted: PolicyVersion | None = None
        self._refused: dict[BundleLoader, tuple[int, Positions]] = {}

    def bundle_for(self, user: str | None) -> ModelBundle:
        canary = self._canary
        if canary and user and is_in_canary(user, canary.salt, canary.share):
            return canary.bundle
        return self.bundle

    def catch_up(self) -> None:
        """Read to where both topics end now, and load the latest version that is whole."""
        ends = self._log.ends([GRAPH, VERSIONS])
        update_graph(self.graph, read_until(self._log, self._positions, {GRAPH: ends[GRAPH]}))
        self.graph.warm()
        versions = versions_in(read_until(self._log, self._positions, {VERSIONS: ends[VERSIONS]}))
        self._wanted = versions[-1] if versions else None
        candidates = [*lineage(versions).items()][:0:-1][:_FALLBACKS]
        loaded = (self._try(self._loaders[0], *each) for each in candidates)
        self.bundle = next(filter(None, loaded), None) or self._load(self._loaders[0], 0, None)
        self._swap_if_due()

    def pin(self, number: int) -> None:
        """Serve one version. For looking back, and not with `follow`."""
        self.bundle = self._warmed(self._loaders[0].load(number, fetch_version(self._log, number)))

    def follow(self, stop: threading.Event) -> None:
        """Whatever goes wrong, the last good version goes on serving."""
        trouble = None
        while not stop.is_set():
            try:
                positions = dict(self._positions)
                self._take(self._log.read(positions, _WAIT_SECONDS))
                self._positions = positions
                self._swap_if_due()
                trouble = None
            except Exception as error:
                if trouble != str(error):
                    is_bug = not isinstance(error, PliantError)
                    _logger.warning("cannot follow the log", reason=str(error), exc_info=is_bug)
                trouble = str(error)
                stop.wait(_RETRY_SECONDS)

    def _take(self, records: Sequence[Record]) -> None:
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
        wanted = self._wanted
        if wanted is None:
            return
        serving = self._canary.bundle if self._canary else None
        if serving and serving.version == wanted.live:
            self.bundle, self._loaders = serving, self._loaders[::-1]
        if not wanted.canary_share or (self._canary and self._canary.salt != wanted.canary_salt):
            self._canary = serving = None  # before any fetch: it may have been rolled back
        if wanted.live != self.bundle.version:
            live = self._try(self._loaders[0], wanted.live, wanted.live_manifest)
            self.bundle = live or self.bundle
        if wanted.canary_share and wanted.challenger:
            if serving is None or serving.version != wanted.challenger:
                number, manifest = wanted.challenger, wanted.challenger_manifest
                serving = self._try(self._loaders[1], number, manifest) or serving
            salt = wanted.canary_salt or ""
            self._canary = _Canary(serving, salt, wanted.canary_share) if serving else None

    def _try(
        self, loader: BundleLoader, number: int, manifest: Digest | None
    ) -> ModelBundle | None:
        """A refused version is tried again only once more artifacts have come."""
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
