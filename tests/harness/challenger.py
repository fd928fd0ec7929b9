"""Starting a rollout on a real log without waiting for a training."""

from dataclasses import replace

from msgspec.structs import replace as replace_struct

from pliant.adapters.model_provider import BundledModels
from pliant.models.registry.manifest import digest
from pliant.streams.client.admin import AdminClient
from pliant.streams.client.model_store import BundleLoader
from pliant.streams.events.internal import BaseTrained
from pliant.streams.runtime.training_runner import submit
from tests.harness.controller_rig import BETTER_OFFLINE


def submit_base(system, **changes):
    send_base(system, **changes)
    system.settle()


def send_base(system, **changes):
    """Submit the live base model, plus `changes` to its parameters, with made-up good evidence."""
    job = AdminClient(system.log).controller.training_data()
    base = BundleLoader(system.log, BundledModels("ngram")).load(job.live, job.manifest).base
    blob = replace(base, **{key: getattr(base, key) + by for key, by in changes.items()}).to_bytes()
    manifest = replace_struct(job.manifest, base=digest(blob))
    task_changes = {task_id: sample.changes for task_id, sample in job.samples.items()}
    submit(
        system.log,
        [blob],
        BaseTrained(0, manifest, task_changes, BETTER_OFFLINE, job.manifest.base),
    )
