"""Writes a fixture in the current format: `python -m tests.compatibility.fixture_writer FOLDER`."""

import shutil
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from msgspec.structs import replace as replace_struct

from pliant.adapters.model_provider import BundledModels
from pliant.models.policy.network import dump_weights, untrained_weights
from pliant.models.registry.manifest import digest
from pliant.streams.client.admin import AdminClient
from pliant.streams.client.model_store import BundleLoader
from pliant.streams.embedded.log import FILE_NAME
from pliant.streams.events.envelopes import pack
from pliant.streams.events.internal import BaseTrained, Tick
from pliant.streams.log.topics import Topic
from pliant.streams.runtime import partition_task
from pliant.streams.runtime.training_runner import submit
from tests.compatibility.samples import write_samples
from tests.harness.challenger import submit_base
from tests.harness.controller_rig import BETTER_OFFLINE
from tests.harness.system import SHOP, System
from tests.models.responses import bikes

SETTINGS = {
    "replies": {"hand_off_share": 0},
    "steward": {"release": {"shadow_lead": -100, "agreement": 0}},
    "scorer": {"silence_minutes": 100_000, "feedback_hours": 100_000},
}
HEAD_TASK = "type:one_hop/general"
LISTING = '{"subject_of":["price"]}'


def write_busy_folder(folder):
    """Write a log with a dialogue policy, a reply domain, a canary, and operators' commands."""
    with System(folder, **SETTINGS) as system, pytest.MonkeyPatch.context() as patch:
        # The made-up dialogue policy would not pass a regression set.
        system.configure(steward=SETTINGS["steward"] | {"gate": {"regression_questions": 0}})
        bikes.declare(system)
        bikes.send(system, range(10))
        system.open_shop()
        _submit_heads(system)
        system.configure(**SETTINGS)
        system.settle()
        weight = SHOP.known[2]
        for user in ("ignored", "forgotten"):
            system.send_dialogues(SHOP.needs(weight, weight.unseen[:1]), user, user=user)
        turn = {"turn": 0, "action": "ask_slot", "text": "how heavy is it?", "user": "u1"}
        served = {"dialogue": "served", "action": "hand_off", "version": system.versions()[-1].live}
        system.send(Topic.DIALOGUE_TURNS, [turn | {"dialogue": "open"}, turn | served])
        listing = {"dialogue": "listing", "turn": 0, "action": "hand_off", "text": "list the bikes"}
        system.send(Topic.DIALOGUE_TURNS, [listing])
        system.send(Topic.FEEDBACK, [{"dialogue": "listing", "source": "agent", "query": LISTING}])
        system.send_conversation_event()
        system.settle()
        admin = AdminClient(system.log)
        admin.command("ignore", user="ignored")
        admin.command("forget", user="forgotten")
        system.settle()
        submit_base(system, centre=1e-3)
        admin.command("pause")
        # A rollback would end the canary, so the task is put on hold in the stored state.
        patch.setattr(partition_task.PartitionTask, "needs_snapshot", lambda *_: True)
        system.settle()
        worker = system.make_worker()
        worker.own(system.log.partitions(Topic.LEARNING_LOG))
        worker.controller.state.controls.held["price"] = None
        for task in worker.partition_tasks.values():
            task.offset = system.log.append(list(pack(task.partition, [Tick()])))[0] + 1
            task.snapshot = None
            task.save()
        worker.close()
        system.log.compact()


def _submit_heads(system):
    """Submit a shared dialogue policy and one for a single task, told apart by their biases."""
    job = AdminClient(system.log).controller.training_data()
    base = BundleLoader(system.log, BundledModels("ngram")).load(job.live, job.manifest).base
    shared, own = untrained_weights(), untrained_weights()
    shared["output_bias"] = np.arange(len(shared["output_bias"]), dtype=np.float32)
    own["output_bias"] = 2 * shared["output_bias"]
    blobs = [replace(base, head=shared).to_bytes(), dump_weights(own)]
    manifest = replace_struct(
        job.manifest, base=digest(blobs[0]), heads={HEAD_TASK: digest(blobs[1])}
    )
    changes = {task_id: sample.changes for task_id, sample in job.samples.items()}
    trained = BaseTrained(0, manifest, changes, BETTER_OFFLINE, job.manifest.base, has_head=True)
    submit(system.log, blobs, trained)
    system.settle()


if __name__ == "__main__":
    target = Path(sys.argv[1])
    target.mkdir()
    (target / "samples.msgpack").write_bytes(write_samples())
    with tempfile.TemporaryDirectory() as scratch:
        write_busy_folder(Path(scratch))
        shutil.make_archive(str(target / "log"), "xztar", Path(scratch) / "log", FILE_NAME)
