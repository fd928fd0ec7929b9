"""Loading the graph, the published versions and their models from the log.

An event on `policy-versions` names a manifest by its hash, and the manifest names each model by its
hash. Manifests and models are the artifacts, which `policy-artifacts` holds as chunks.
"""

import threading
from collections.abc import Collection, Iterable, Sequence
from itertools import chain, islice
from operator import attrgetter
from typing import Any

import msgspec
import structlog
from cachetools import LRUCache

from pliant.models.embeddings import Weights
from pliant.models.errors import FormatError, InputError
from pliant.models.graph.store import Graph
from pliant.models.nlu.adaptation import Adaptation
from pliant.models.policy.network import load_weights
from pliant.models.registry.bundle import ModelBundle, ModelProvider
from pliant.models.registry.corrected_adaptation import CorrectedAdaptation
from pliant.models.registry.manifest import Digest, Manifest
from pliant.models.registry.manifest import digest as digest_of
from pliant.models.relations.base_model import BaseModel
from pliant.models.relations.classifier import Classifier
from pliant.models.relations.featurizer import Featurizer
from pliant.models.responses.selector import Selector
from pliant.streams.events import codec
from pliant.streams.events.chunks import Assembly, Chunk
from pliant.streams.events.envelopes import unpack
from pliant.streams.events.outputs import PolicyVersion
from pliant.streams.log.interface import Log, read_all, read_backwards
from pliant.streams.log.records import Record
from pliant.streams.log.topics import Partition, Topic
from pliant.streams.processors.failures import FATAL, cause_of

GRAPH = Partition(Topic.GRAPH_VERSIONS)
VERSIONS = Partition(Topic.POLICY_VERSIONS)
ARTIFACTS = Partition(Topic.POLICY_ARTIFACTS)

_ELEMENTS_AT_ONCE = 20_000

_pages: LRUCache[Digest, bytes] = LRUCache(4096)
_pages_lock = threading.Lock()

_logger = structlog.get_logger()


def entries_of(record: Record) -> list[Any]:
    """Return an internal record's entries, or none if Pliant did not write the record."""
    try:
        return unpack(record)
    except InputError as error:
        _log_skipped(record, error)
        return []


def update_graph(graph: Graph, records: Iterable[Record]) -> None:
    """Apply the records' elements. One that hits a bug is skipped, so that bots still start."""
    entries = chain.from_iterable(map(entries_of, records))
    versions = map(attrgetter("revision", "element"), entries)
    while batch := list(islice(versions, _ELEMENTS_AT_ONCE)):
        try:
            graph.update(batch)
        except FATAL:
            raise
        except Exception:
            for revision, element in batch:  # applying an element again changes nothing
                try:
                    graph.update([(revision, element)])
                except Exception as error:
                    cause = cause_of(error)
                    _logger.error(
                        "skipped part of the graph", part=f"{element!r:.200}", cause=cause
                    )


def versions_in(records: Iterable[Record]) -> list[PolicyVersion]:
    """Return the records' version events in order of sequence, without duplicates."""
    versions: dict[int, PolicyVersion] = {}
    for record in records:
        try:
            for version in msgspec.convert(codec.decode(record.value), list[PolicyVersion]):
                versions.setdefault(version.sequence, version)
        except (InputError, msgspec.ValidationError) as error:
            _log_skipped(record, error)
    return [versions[sequence] for sequence in sorted(versions)]


def published_versions(log: Log) -> list[PolicyVersion]:
    return versions_in(read_all(log, [VERSIONS]))


def lineage(versions: Iterable[PolicyVersion]) -> dict[int, Digest | None]:
    """Return the manifest hash of each ancestor of the live version, from 0 to the live one."""
    known: dict[int, tuple[int, Digest | None]] = {0: (0, None)}  # each one's parent and manifest
    live = 0
    for version in versions:
        # A rollback may be the first event that is left of a version, whose parent has expired.
        parent = live if live < version.live else 0
        known.setdefault(version.live, (parent, version.live_manifest))
        live = version.live
    ancestors = [live]
    while ancestors[-1]:
        ancestors.append(known[ancestors[-1]][0])
    return {number: known[number][1] for number in reversed(ancestors)}


def fetch_artifacts(log: Log, wanted: Collection[Digest]) -> dict[Digest, bytes]:
    """Return artifacts by hash. The search is from the end, where a new version's artifacts are."""
    if not wanted:
        return {}
    found: dict[Digest, bytes] = {}
    missing, assembly = set(wanted), Assembly()
    for record in read_backwards(log, ARTIFACTS):
        for chunk in entries_of(record):
            is_wanted = isinstance(chunk, Chunk) and chunk.digest in missing
            if is_wanted and (blob := assembly.add(chunk)) is not None:
                found[chunk.digest] = blob
                missing.remove(chunk.digest)
        if not missing:
            return found
    raise FormatError(f"the artifact {min(missing):.16} is missing, or does not match its hash")


def fetch_manifest(log: Log, digest: Digest | None) -> Manifest:
    if digest is None:  # version 0, which is built in
        return Manifest()
    return Manifest.from_bytes(_fetch_whole_or_paged(log, digest))


def _fetch_whole_or_paged(log: Log, wanted: Digest) -> bytes:
    """Return an artifact that may be stored in pages. Most of those are old, and so cached."""
    assembly = Assembly()
    for entry in chain.from_iterable(map(entries_of, read_backwards(log, ARTIFACTS))):
        if entry.digest != wanted:
            continue
        if isinstance(entry, Chunk):
            blob = assembly.add(entry)
        else:
            with _pages_lock:
                pages = {key: _pages[key] for key in entry.pages if key in _pages}
            pages |= fetch_artifacts(log, set(entry.pages) - pages.keys())
            with _pages_lock:
                _pages.update(pages)
            blob = b"".join(pages[key] for key in entry.pages)
        if blob is not None and digest_of(blob) == wanted:
            return blob
    raise FormatError(f"the artifact {wanted:.16} is missing, or does not match its hash")


def fetch_version(log: Log, number: int) -> Manifest:
    """Return the manifest of a version that has been live or a challenger."""
    if not number:
        return Manifest()
    for event in (published := published_versions(log)):
        if number in (event.live, event.challenger):
            digest = event.live_manifest if number == event.live else event.challenger_manifest
            return fetch_manifest(log, digest)
    raise unknown_version(number, published)


def has_expired(published: Sequence[PolicyVersion]) -> bool:
    """Return whether events before these have been deleted."""
    return bool(published) and published[0].sequence > 1


def unknown_version(number: int, published: Sequence[PolicyVersion]) -> InputError:
    is_gone = has_expired(published) and 0 < number < published[0].sequence
    cause = "has expired" if is_gone else "has never been live"
    return InputError(f"version {number} {cause}; see `pliant versions`")


class BundleLoader:
    """Loads model bundles, fetching only the artifacts that the previous bundle did not have."""

    def __init__(self, log: Log, provider: ModelProvider) -> None:
        self.log = log
        self._provider = provider
        self._base: tuple[Digest | None, Featurizer] | None = None
        self._classifiers: dict[Digest, Classifier] = {}
        self._heads: dict[Digest, Weights] = {}
        self._selectors: dict[Digest, Selector] = {}
        self._adaptations: dict[Digest | None, Adaptation | None] = {None: None}

    def load(self, version: int, manifest: Manifest) -> ModelBundle:
        featurize = self._base[1] if self._base and self._base[0] == manifest.base else None
        wanted = set(manifest.classifiers.values()) - self._classifiers.keys()
        wanted |= set(manifest.heads.values()) - self._heads.keys()
        wanted |= set(manifest.domains.values()) - self._selectors.keys()
        wanted |= {manifest.base} if manifest.base and not featurize else set()
        if manifest.parser and manifest.parser not in self._adaptations:
            wanted.add(manifest.parser)
        blobs = fetch_artifacts(self.log, wanted)
        if featurize is None:
            stored = blobs[manifest.base] if manifest.base else None
            base = BaseModel.from_bytes(stored) if stored else self._provider.built_in_base()
            featurize = Featurizer(base, self._provider.encoder(base.encoder))
        classifiers = {
            digest: self._classifiers.get(digest) or Classifier.from_bytes(blobs[digest])
            for digest in manifest.classifiers.values()
        }
        shape = (featurize.base.width,)
        if any(classifier.weights.shape != shape for classifier in classifiers.values()):
            raise FormatError(f"a classifier of version {version} does not fit its base model")
        heads = {
            digest: self._heads.get(digest) or load_weights(blobs[digest])
            for digest in manifest.heads.values()
        }
        selectors = self._selectors = {
            digest: self._selectors.get(digest)
            or Selector.from_bytes(blobs[digest], self._provider.encoder)
            for digest in manifest.domains.values()
        }
        if manifest.parser and manifest.parser not in self._adaptations:
            adaptation = self._read_adaptation(version, blobs[manifest.parser])
            self._adaptations = {None: None, manifest.parser: adaptation}
        self._base, self._classifiers, self._heads = (manifest.base, featurize), classifiers, heads
        return ModelBundle(
            version,
            featurize,
            {task_id: classifiers[digest] for task_id, digest in manifest.classifiers.items()},
            {task_id: heads[digest] for task_id, digest in manifest.heads.items()},
            {task_id: selectors[digest] for task_id, digest in manifest.domains.items()},
            parser=self._provider.parser(),
            adaptation=self._adaptations[manifest.parser],
            query_policy=self._provider.query_policy(),
        )

    def _read_adaptation(self, version: int, stored: bytes) -> Adaptation | None:
        """Decode an adaptation. Return None if it was not fitted for the shipped parser."""
        adaptation = CorrectedAdaptation.from_bytes(stored)
        if adaptation.network == self._provider.parser().digest:
            return adaptation
        _logger.warning("ignored an adaptation that was fitted for another parser", version=version)
        return None


def _log_skipped(record: Record, error: Exception) -> None:
    _logger.warning("skipped a record", at=f"{record.partition}/{record.offset}", reason=str(error))
