"""What was published is final, even where a replay under newer code would differ."""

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


def reconcile(log: Log, task: PartitionTask, controller: Controller) -> list[Output]:
    """Bring a recovered steward to the end of its log, and return the outputs still owed."""
    published = published_versions(log)
    passed_through = {controller.latest.id} if controller.latest else set()
    owed = _replay(log, task, controller, passed_through)
    if published and published[-1].id not in passed_through:
        _logger.warning("a replay disagrees with the published versions, so they are adopted")
        adoption = Adopt(published[-1], fetch_manifest(log, published[-1].live_manifest))
        adopted_at = publish(log, result_outputs(adoption))[-1]
        owed += _replay(log, task, controller, passed_through, before=adopted_at)
        owed = [output for output in owed if not isinstance(output.event, PolicyVersion)]
        return owed + _replay(log, task, controller, passed_through)
    taken = {version.sequence for version in published}
    return [
        output
        for output in owed
        if not (isinstance(output.event, PolicyVersion) and output.event.sequence in taken)
    ]


def _replay(
    log: Log,
    task: PartitionTask,
    controller: Controller,
    versions: set[str],
    before: int | None = None,
) -> list[Output]:
    end = log.ends([task.partition])[task.partition] if before is None else before
    outputs = []
    for record in read_until(log, {task.partition: task.offset}, {task.partition: end}):
        if record.offset < end:
            outputs += task.apply(record)
            versions.add(controller.latest.id if controller.latest else "")
    versions.update(each.event.id for each in outputs if isinstance(each.event, PolicyVersion))
    return outputs
