"""Publishing versions by hand, in orders and states that a steward would not."""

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
        """The next number, and the artifacts with the manifest last."""
        row_blobs = {name: row.to_bytes() for name, row in (rows or {}).items()}
        base_blobs = [base.to_bytes()] if base else []
        manifest = Manifest(
            digest(base_blobs[0]) if base else self._manifest.base,
            self._manifest.classifiers | {name: digest(blob) for name, blob in row_blobs.items()},
        )
        self._number += 1
        return self._number, [*row_blobs.values(), *base_blobs, manifest.to_bytes()]

    def store(self, blobs, corrupt=False):
        outputs = [output for blob in blobs for output in artifact_outputs(blob)]
        if corrupt:
            chunk = outputs[0].event
            outputs[0] = outputs[0]._replace(event=replace(chunk, data=chunk.data[:-1] + b"\x01"))
        publish(self._log, outputs)

    def announce(self, number, blobs):
        numbers = {"id": str(number), "sequence": number, "version": number, "live": number}
        version = replace(self._latest, **numbers, live_manifest=digest(blobs[-1]))
        publish(self._log, [Output(Topic.POLICY_VERSIONS, "", version)])
