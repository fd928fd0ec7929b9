"""Publishing versions directly, in orders and states that the controller never would."""

from msgspec.structs import replace

from pliant.models.registry.manifest import Manifest, digest
from pliant.streams.events.envelopes import artifact_outputs
from pliant.streams.log.producer import publish
from pliant.streams.log.records import Output
from pliant.streams.log.topics import Topic


class Publisher:
    def __init__(self, system):
        self._log = system.log
        self._latest, self._manifest = system.versions()[-1], system.manifest()
        self._number = self._latest.version

    def prepare(self, rows=None, base=None):
        """Return the next version number and its artifacts. `rows` are classifiers by relation."""
        blobs = {relation: classifier.to_bytes() for relation, classifier in (rows or {}).items()}
        base_blobs = [base.to_bytes()] if base else []
        manifest = Manifest(
            digest(base_blobs[0]) if base else self._manifest.base,
            self._manifest.classifiers | {key: digest(blob) for key, blob in blobs.items()},
        )
        self._number += 1
        return self._number, [*blobs.values(), *base_blobs, manifest.to_bytes()]

    def store(self, blobs, corrupt=False):
        outputs = [output for blob in blobs for output in artifact_outputs(blob)]
        if corrupt:
            chunk = outputs[0].event
            outputs[0] = outputs[0]._replace(event=replace(chunk, data=chunk.data[:-1] + b"\x01"))
        publish(self._log, outputs)

    def announce(self, number, blobs):
        """Publish a live version. The last of `blobs` is its manifest."""
        numbers = {"id": str(number), "sequence": number, "version": number, "live": number}
        version = replace(self._latest, **numbers, live_manifest=digest(blobs[-1]))
        publish(self._log, [Output(Topic.POLICY_VERSIONS, "", version)])
