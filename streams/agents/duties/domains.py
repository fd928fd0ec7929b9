"""Keeping each domain's library and transcripts, and passing its selector through the gate."""

import msgspec
from msgspec.structs import replace

from pliant.models.graph.elements import Relation
from pliant.models.graph.paths import path_of
from pliant.models.learning.gate import refuse_domain
from pliant.models.learning.tasks import Example
from pliant.models.replies.transcripts import MAX_REPLIES, domain_task
from pliant.streams.agents.duties import releasing
from pliant.streams.agents.duties.announcing import (
    Outputs,
    Serve,
    next_number,
    publish,
    shift_domain,
)
from pliant.streams.agents.duties.sampling import teacher_of
from pliant.streams.agents.ledger import Domain, Ledger
from pliant.streams.entries import DomainFitted, ReplyEntry, TranscriptEntry
from pliant.streams.outgoing import dead_letter
from pliant.streams.records import Record
from pliant.streams.topics import Topic

MAX_UNDECLARED_DOMAINS = 20

_REMEMBERED_DIALOGUES = 20_000


def on_reply(state: Ledger, entry: ReplyEntry, record: Record, index: int) -> Outputs:
    (name, reply), text = path_of(entry.reply.id), entry.reply.text
    task = domain_task(name)
    domain = state.domains.setdefault(task, Domain())
    if entry.revision <= domain.declared.get(reply, -1):
        return
    if text and reply not in domain.library and len(domain.library) == MAX_REPLIES:
        event = msgspec.json.encode({"op": "reply", "domain": name, "reply": reply, "text": text})
        reason = f"its domain already has {MAX_REPLIES} replies"
        yield dead_letter(record, index, reason, event, Topic.GRAPH_DELTAS)
        return
    domain.declared[reply], domain.task.relation = entry.revision, Relation(task)
    if domain.library.pop(reply, None) != text:
        reason = "changed" if task in state.manifest.domains else "new"
        if domain.request:
            domain.request.ticket = state.ticket()  # a running job has the old library
        else:
            yield from shift_domain(state, task, reason)
    domain.library |= {reply: text} if text else {}


def on_transcript(state: Ledger, entry: TranscriptEntry) -> Outputs:
    name, user = domain_task(entry.domain), teacher_of(state, entry.user)
    domain = state.domains.setdefault(name, Domain())
    undeclared = [key for key, each in state.domains.items() if not each.declared]
    for key in undeclared[:-MAX_UNDECLARED_DOMAINS]:
        del state.domains[key]
    if entry.revision <= domain.heard.get(entry.dialogue, -1) or user in state.ignored:
        return
    domain.heard[entry.dialogue] = entry.revision
    if len(domain.heard) > _REMEMBERED_DIALOGUES:
        del domain.heard[next(iter(domain.heard))]
    task, settings = domain.task, state.settings.shifts
    if entry.transcript:
        example = Example(0, "", None, None, state.now, user=user, transcript=entry.transcript)
        task.add_example(entry.dialogue, example, entry.is_vouched, settings)
        task.trim(settings)
    elif entry.dialogue in task.examples and task.withdraw_example(entry.dialogue):
        yield from () if domain.request else shift_domain(state, name, "corrected")
    yield from _shift_if_behind(state, name)


def on_fitted(state: Ledger, result: DomainFitted) -> Outputs:
    name, evidence = result.task, result.evidence
    domain = state.domains.get(name)
    if not (domain and domain.request and domain.request.ticket == result.ticket):
        return
    if state.is_held(name):  # it stays pending, and is fitted again when it is resumed
        return
    reason, task = domain.request.reason, domain.task
    domain.request, domain.has_failed = None, result.failure is not None
    if result.failure:
        task.tried = task.seconded
        yield from publish(state, "rejected", f"training failed: {result.failure}", [name])
        return
    figures = {name: evidence.figures()} if evidence else {}
    task.note_fit(
        result.changes, not evidence or evidence.gained > evidence.lost, state.settings.shifts
    )
    if refusal := refuse_domain(evidence, state.settings.gate):
        yield from publish(state, "rejected", f"{name}: {refusal}", [name], evidence=figures)
    else:
        if task.is_tainted:
            task.is_tainted, task.clean_from = False, next_number(state)
        task.learn(result.changes)
        domains = {key: each for key, each in state.manifest.domains.items() if key != name}
        domains |= {name: result.selector} if result.selector else {}
        if domains != state.manifest.domains:
            serve = Serve(replace(state.manifest, domains=domains))
            yield from publish(state, "live", reason, [name], serve, evidence=figures)
            yield from releasing.carry_to_challenger(state, "its domains caught up")
    yield from _shift_if_behind(state, name)


def retry_failures(state: Ledger) -> Outputs:
    """Not on a timer, as rows are: while that runs, it holds up every job."""
    for name, domain in state.domains.items():
        if domain.has_failed and not domain.request:
            yield from shift_domain(state, name, "retried")


def _shift_if_behind(state: Ledger, name: str) -> Outputs:
    domain = state.domains.get(name)
    is_idle = domain and domain.library and not domain.request
    if domain and is_idle and domain.task.has_enough_fresh(state.settings.shifts):
        yield from shift_domain(state, name, "examples")
