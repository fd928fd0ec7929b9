"""The graph and the policy, rebuilt from their topics by whoever needs them."""

from collections.abc import Collection, Iterable
from itertools import chain
from operator import attrgetter
from typing import Any

import msgspec
import structlog

from pliant.models.embeddings import Weights
from pliant.models.errors import FormatError, InputError
from pliant.models.graph.store import Graph
from pliant.models.nlu.adaptation import Adaptation
from pliant.models.policy.network import load_weights
from pliant.models.registry.bundle import ModelBundle, ModelProvider
from pliant.models.registry.manifest import Digest, Manifest
from pliant.models.relations.base_model import BaseModel
from pliant.models.relations.classifier import Classifier
from pliant.models.relations.featurizer import Featurizer
from pliant.models.responses.selector import Selector
from pliant.streams.events import codec
from pliant.streams.events.chunks import Assembly
from pliant.streams.events.envelopes import unpack
from pliant.streams.events.outputs import PolicyVersion
from pliant.streams.log.interface import Log, read_all, read_backwards
from pliant.streams.log.records import Record
from pliant.streams.log.topics import Partition, Topic

GRAPH = Partition(Topic.GRAPH_VERSIONS)
VERSIONS = Partition(Topic.POLICY_VERSIONS)
ARTIFACTS = Partition(Topic.POLICY_ARTIFACTS)

_logger = structlog.get_logger()


def entries_of(record: Record) -> list[Any]:
    """A stray record must not stop a reader."""
    try:
        return unpack(record)
    except InputError as error:
        _skipped(record, error)
        return []


def update_graph(graph: Graph, records: Iterable[Record]) -> None:
    entries = chain.from_iterable(map(entries_of, records))
    graph.update(map(attrgetter("revision", "element"), entries))


def versions_in(records: Iterable[Record]) -> list[PolicyVersion]:
    """In the order of their sequence numbers, each once."""
    versions: dict[int, PolicyVersion] = {}
    for record in records:
        try:
            for version in msgspec.convert(codec.decode(record.value), list[PolicyVersion]):
                versions.setdefault(version.sequence, version)
        except (InputError, msgspec.ValidationError) as error:
            _skipped(record, error)
    return [versions[sequence] for sequence in sorted(versions)]


def published_versions(log: Log) -> list[PolicyVersion]:
    return versions_in(read_all(log, [VERSIONS]))


def lineage(versions: Iterable[PolicyVersion]) -> dict[int, Digest | None]:
    """The manifests of the versions that led to the live one, from 0 on."""
    known: dict[int, tuple[int, Digest | None]] = {0: (0, None)}
    live = 0
    for version in versions:
        known.setdefault(version.live, (live, version.live_manifest))
        live = version.live
    line = [live]
    while line[-1]:
        line.append(known[line[-1]][0])
    return {number: known[number][1] for number in reversed(line)}


def fetch_artifacts(log: Log, wanted: Collection[Digest]) -> dict[Digest, bytes]:
    """Search from the end, so that a new version costs no more than what is new in it."""
    found: dict[Digest, bytes] = {}
    missing, assembly = set(wanted), Assembly()
    for record in read_backwards(log, ARTIFACTS) if missing else ():
        for chunk in entries_of(record):
            if chunk.digest in missing and (blob := assembly.add(chunk)) is not None:
                found[chunk.digest] = blob
                missing.remove(chunk.digest)
        if not missing:
            break
    if missing:
        raise FormatError(f"the artifact {min(missing):.16} is missing, or does not match its hash")
    return found


def fetch_manifest(log: Log, name: Digest | None) -> Manifest:
    return Manifest() if name is None else Manifest.from_bytes(fetch_artifacts(log, [name])[name])


def fetch_version(log: Log, number: int) -> Manifest:
    """Of a version that has been live, or a challenger."""
    for each in published_versions(log) if number else ():
        if number in (each.live, each.challenger):
            name = each.live_manifest if number == each.live else each.challenger_manifest
            return fetch_manifest(log, name)
    if number:
        raise InputError(f"version {number} has never been live; see `pliant versions`")
    return Manifest()


class BundleLoader:
    """Loads versions, fetching only what the one loaded last does not have."""

    def __init__(self, log: Log, provider: ModelProvider) -> None:
        self._log = log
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
        blobs = fetch_artifacts(self._log, wanted)
        if featurize is None:
            stored = blobs[manifest.base] if manifest.base else None
            base = BaseModel.from_bytes(stored) if stored else self._provider.built_in_base()
            featurize = Featurizer(base, self._provider.encoder(base.encoder))
        classifiers = {
            name: self._classifiers.get(name) or Classifier.from_bytes(blobs[name])
            for name in manifest.classifiers.values()
        }
        if any(
            classifier.weights.shape != (featurize.base.width,)
            for classifier in classifiers.values()
        ):
            raise FormatError(f"a row of version {version} does not fit its base")
        heads = {
            name: self._heads.get(name) or load_weights(blobs[name])
            for name in manifest.heads.values()
        }
        selectors = self._selectors = {
            name: self._selectors.get(name)
            or Selector.from_bytes(blobs[name], self._provider.encoder)
            for name in manifest.domains.values()
        }
        if manifest.parser and manifest.parser not in self._adaptations:
            adaptation = self._read_adaptation(version, blobs[manifest.parser])
            self._adaptations = {None: None, manifest.parser: adaptation}
        self._base, self._classifiers, self._heads = (manifest.base, featurize), classifiers, heads
        return ModelBundle(
            version,
            featurize,
            {each: classifiers[name] for each, name in manifest.classifiers.items()},
            {task: heads[name] for task, name in manifest.heads.items()},
            {task: selectors[name] for task, name in manifest.domains.items()},
            parser=self._provider.parser(),
            adaptation=self._adaptations[manifest.parser],
        )

    def _read_adaptation(self, version: int, stored: bytes) -> Adaptation | None:
        """Return None for an adaptation of another parser than the shipped one."""
        adaptation = Adaptation.from_bytes(stored)
        if adaptation.network == self._provider.parser().digest:
            return adaptation
        _logger.warning("ignored an adaptation that was fitted for another parser", version=version)
        return None


def _skipped(record: Record, error: Exception) -> None:
    _logger.warning("skipped a record", at=f"{record.partition}/{record.offset}", reason=str(error))
