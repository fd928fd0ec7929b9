"""A challenger for a real log, without the wait for a training."""

from dataclasses import replace

from msgspec.structs import replace as replace_struct

from benchmarks.release.floor import BETTER_OFFLINE
from pliant.adapters.catalogue import ShippedCatalogue
from pliant.models.policy.manifest import digest
from pliant.streams.entries import BaseTrained
from pliant.streams.replicas import PolicyLoader
from pliant.streams.steering import Helm
from pliant.streams.training import submit


def submit_base(system, **changes):
    """The live base, altered, with made-up evidence from its training."""
    job = Helm(system.log).steward.material()
    base = PolicyLoader(system.log, ShippedCatalogue("ngram")).load(job.live, job.manifest).base
    blob = replace(base, **{key: getattr(base, key) + by for key, by in changes.items()}).to_bytes()
    manifest = replace_struct(job.manifest, base=digest(blob))
    seen = {name: sample.changes for name, sample in job.samples.items()}
    submit(system.log, [blob], BaseTrained(0, manifest, seen, BETTER_OFFLINE, job.manifest.base))
    system.settle()
