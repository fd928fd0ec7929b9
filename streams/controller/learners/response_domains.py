"""The learner for response selectors, and the collection of each domain's library and examples."""

from dataclasses import replace

import msgspec

from pliant.models.graph.elements import Relation
from pliant.models.graph.paths import path_of
from pliant.models.online.examples import Example
from pliant.models.online.task import Release
from pliant.models.online.user_quotas import contributor_key
from pliant.models.release.offline_gate import refuse_domain
from pliant.models.responses.transcripts import MAX_REPLIES, domain_task
from pliant.streams.controller import domain_drift
from pliant.streams.controller.jobs import DomainJob, Job
from pliant.streams.controller.learners.separate_fits import conclude, is_awaited
from pliant.streams.controller.publishing import Outputs, publish
from pliant.streams.controller.shifts import request_domain
from pliant.streams.controller.state import ControllerState, DomainState
from pliant.streams.events.internal import DomainFitted, ReplyEntry, TranscriptEntry
from pliant.streams.events.outputs import dead_letter
from pliant.streams.log.records import Record
from pliant.streams.log.topics import Topic

MAX_UNDECLARED_DOMAINS = 20

_REMEMBERED_DIALOGUES = 20_000


def on_reply(state: ControllerState, entry: ReplyEntry, record: Record, index: int) -> Outputs:
    """Add, change or withdraw one stock reply, and request a fit if the library changed."""
    (name, reply), text = path_of(entry.reply.id), entry.reply.text
    task_id = domain_task(name)
    domain = state.domains.setdefault(task_id, DomainState())
    if entry.revision <= domain.declared.get(reply, -1):
        return
    if text and reply not in domain.library and len(domain.library) == MAX_REPLIES:
        event = msgspec.json.encode({"op": "reply", "domain": name, "reply": reply, "text": text})
        reason = f"its domain already has {MAX_REPLIES} replies"
        yield dead_letter(record, index, reason, event, Topic.GRAPH_DELTAS)
        return
    is_known, before = reply in domain.declared, domain.library.pop(reply, None)
    domain.declared[reply], domain.task.relation = entry.revision, Relation(task_id)
    if text:
        domain.library[reply] = text
    if before == text:
        return
    if is_known and text:
        domain.reworded[reply] = None
    # The drift monitor may restore only a selector that has the present library.
    domain.current, domain.task.monitor.releases = None, []
    is_live = task_id in state.versions.manifest.domains
    if domain.request:  # a running job has the old library
        domain.request.request_id = state.queue.new_request_id()
    else:
        yield from request_domain(state, task_id, "changed" if is_live else "new")
    if is_known and is_live and state.controls.is_held(task_id):  # no fit will tell the bots
        reason = "a reply was reworded or withdrawn"
        yield from publish(state, "live", reason, [task_id], about=state.versions.live)


def on_transcript(state: ControllerState, entry: TranscriptEntry) -> Outputs:
    """Add, replace or withdraw a dialogue's example."""
    task_id, settings = domain_task(entry.domain), state.settings.shifts
    user = contributor_key(entry.user, settings.trust_anonymous)
    domain = state.domains.setdefault(task_id, DomainState())
    undeclared = [key for key, other in state.domains.items() if not other.declared]
    for key in undeclared[:-MAX_UNDECLARED_DOMAINS]:
        del state.domains[key]
    if entry.revision <= domain.seen.get(entry.dialogue, -1) or user in state.controls.ignored:
        return
    domain.seen[entry.dialogue] = entry.revision
    if len(domain.seen) > _REMEMBERED_DIALOGUES:
        del domain.seen[oldest := next(iter(domain.seen))]
        domain.serials.pop(oldest, None)
    if any(turn.is_right is not None for turn in entry.served):
        if entry.dialogue not in domain.serials:
            domain.serials[entry.dialogue] = state.episodes.next_serial
            state.episodes.next_serial += 1
        serial = domain.serials[entry.dialogue]
        yield from domain_drift.on_transcript(state, task_id, entry, user, serial)
    if entry.transcript:
        example = Example(0, "", None, None, state.now, user=user, transcript=entry.transcript)
        is_correction = entry.is_staff_verified and _is_corrected_answer(entry)
        example = msgspec.structs.replace(
            example,
            serial=state.episodes.next_serial,
            is_taught=is_correction,
            is_correction=is_correction,
        )
        state.episodes.next_serial += 1
        domain.task.add_example(entry.dialogue, example, entry.is_staff_verified, settings)
        domain.task.trim(settings)
    elif entry.dialogue in domain.task.examples:
        was_trained_on = domain.task.withdraw_example(entry.dialogue)
        if was_trained_on and not domain.request:
            yield from request_domain(state, task_id, "corrected")
    yield from _request_if_behind(state, task_id)


def on_worker_start(state: ControllerState) -> Outputs:
    """Retry failed fits. The retry timer is not used for these, because it pauses all training."""
    for task_id, domain in state.domains.items():
        if domain.has_failed and not domain.request:
            yield from request_domain(state, task_id, "retried")


def count_due(state: ControllerState) -> int:
    return len(_due(state))


def next_job(state: ControllerState, data: Job) -> Job:
    due = _due(state)
    return replace(data, work=job_for(state, min(due, key=due.__getitem__)))


def job_for(state: ControllerState, task_id: str) -> DomainJob:
    """Return the work of fitting one domain, whether or not it was requested."""
    domain = state.domains[task_id]
    request_id = domain.request.request_id if domain.request else 0
    library, sample = dict(sorted(domain.library.items())), state.sample_of(domain.task)
    return DomainJob(task_id, request_id, library, sample, domain.task.removed.needs_refit)


def on_result(state: ControllerState, result: DomainFitted) -> Outputs:
    task_id, live = result.task, state.versions.manifest
    domain = state.domains.get(task_id)
    if not (domain and is_awaited(state, task_id, domain, result.request_id)):
        return
    selectors = {key: digest for key, digest in live.domains.items() if key != task_id}
    if result.selector:
        selectors[task_id] = result.selector
    refusal = refuse_domain(result.evidence, state.settings.gate)
    manifest = msgspec.structs.replace(live, domains=selectors)
    replaced, version = live.domains.get(task_id), state.versions.next_number
    is_release = replaced and domain.current and not domain.task.removed.needs_refit
    before, domain.current = domain.current, result.selector  # the new version's event reads it
    if result.failure or (refusal and not domain.task.removed.needs_refit):
        domain.current = before
    is_accepted = yield from conclude(state, task_id, domain, result, refusal, manifest)
    if is_accepted and is_release and replaced != result.selector:
        domain.task.monitor.add_release(Release(version, replaced))
    if not result.failure:
        yield from _request_if_behind(state, task_id)


def _due(state: ControllerState) -> dict[str, int]:
    """Return the request id of each domain that has a request and is not on hold."""
    return {
        task_id: domain.request.request_id
        for task_id, domain in state.domains.items()
        if domain.request and not state.controls.is_held(task_id)
    }


def _request_if_behind(state: ControllerState, task_id: str) -> Outputs:
    domain = state.domains.get(task_id)
    if not (domain and domain.library and not domain.request):
        return
    task = domain.task
    if task.is_due_for_refit(state.settings.shifts) or any(
        e.is_correction and e.number >= task.progress.tried for e in task.examples.values()
    ):
        yield from request_domain(state, task_id, "examples")


def _is_corrected_answer(entry: TranscriptEntry) -> bool:
    """Whether a dialogue is one question whose label is not the reply that it got."""
    first, *later = entry.transcript
    return not later and first.right not in (None, first.reply)
