"""Keeping published versions final when the controller is recovered.

A replay under newer code may decide differently than the original run did. Bots already serve what
was published, so the controller is then told to adopt that.
"""

import structlog

from pliant.streams.client.model_store import fetch_manifest, published_versions
from pliant.streams.controller.controller import Controller
from pliant.streams.events.envelopes import result_outputs
from pliant.streams.events.internal import Adopt
from pliant.streams.events.outputs import PolicyVersion
from pliant.streams.log.interface import Log, read_until
from pliant.streams.log.producer import publish
from pliant.streams.log.records import Output
from pliant.streams.runtime.partition_task import PartitionTask

_logger = structlog.get_logger()


def reconcile(log: Log, task: PartitionTask) -> list[Output]:
    """Replay a recovered controller to the end of its log. Return the outputs still to publish."""
    published = published_versions(log)
    replayed_ids = {_latest_id(task)}
    unsent = _replay(log, task, replayed_ids)
    if published and published[-1].id not in replayed_ids:
        _logger.warning("a replay disagrees with the published versions, so they are adopted")
        adoption = Adopt(published[-1], fetch_manifest(log, published[-1].live_manifest))
        adopted_at = publish(log, result_outputs(adoption))[-1]
        unsent += _replay(log, task, replayed_ids, before=adopted_at)
        unsent = [output for output in unsent if not isinstance(output.event, PolicyVersion)]
        return unsent + _replay(log, task, replayed_ids)
    used_sequences = {version.sequence for version in published}
    return [
        output
        for output in unsent
        if not (isinstance(output.event, PolicyVersion) and output.event.sequence in used_sequences)
    ]


def _replay(
    log: Log,
    task: PartitionTask,
    version_ids: set[str],
    before: int | None = None,
) -> list[Output]:
    """Apply records up to `before` or the log's end. Collect the ids of the versions reached."""
    end = log.ends([task.partition])[task.partition] if before is None else before
    outputs = []
    for record in read_until(log, {task.partition: task.offset}, {task.partition: end}):
        if record.offset < end:
            outputs += task.apply(record)
            version_ids.add(_latest_id(task))
    version_ids.update(out.event.id for out in outputs if isinstance(out.event, PolicyVersion))
    return outputs


def _latest_id(task: PartitionTask) -> str:
    assert isinstance(task.processor, Controller)
    return task.processor.latest.id if task.processor.latest else ""
