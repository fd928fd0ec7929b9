"""State that is split into sections in memory is stored as one flat map."""

import msgspec

from pliant.models.online.task import Task
from pliant.streams.controller.state import ControllerState


def test_a_field_that_an_older_snapshot_lacks_takes_its_default():
    older = {"tickets": 7, "tasks": {"price": {"revision": 3, "resting": 5}}}
    state = ControllerState.from_bytes(msgspec.msgpack.encode(older))

    expected, task = ControllerState(), Task()
    task.revision, task.monitor.cooldown = 3, 5
    expected.queue.last_request_id, expected.store.tasks = 7, {"price": task}
    assert state.to_bytes() == expected.to_bytes()
