"""Reading and writing `fact-proposals`: the predicted facts, and people's decisions on them."""

import hashlib
import uuid
from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import UTC, tzinfo
from typing import Literal

import msgspec
from msgspec.structs import replace

from pliant.models.dialogue.turns import checked_text
from pliant.models.errors import InputError
from pliant.models.graph.deltas import FactDelta
from pliant.models.time import format_instant
from pliant.streams.client.inspection import read_facts, tail
from pliant.streams.client.lag import is_drained, read_progress
from pliant.streams.client.stored_graph import logged_deltas
from pliant.streams.events.outputs import FactProposal
from pliant.streams.log.interface import Log
from pliant.streams.log.producer import check, publish, send
from pliant.streams.log.records import Output
from pliant.streams.log.topics import Topic
from pliant.streams.runtime.clock import now

Decision = Literal["confirmed", "rejected"]

_SOURCE = "proposal:"


def proposal_id(subject: str, relation: str, object_: str) -> str:
    """Hash the fact, so that it has the same id whenever it is proposed."""
    fact = msgspec.json.encode([subject, relation, object_])
    return hashlib.blake2b(fact, digest_size=6).hexdigest()


def read_proposals(log: Log) -> dict[str, FactProposal]:
    """Return each proposal's latest event, oldest first. Only a person replaces a decision."""
    latest: dict[str, FactProposal] = {}
    for record in tail(log, Topic.FACT_PROPOSALS):
        with suppress(msgspec.ValidationError):  # skip records that are not proposals
            event = msgspec.convert(record, FactProposal)
            before = latest.get(event.proposal)
            if not (before and before.is_decided and not (event.is_decided or event.is_reopened)):
                latest.pop(event.proposal, None)
                latest[event.proposal] = event
    return latest


def by_urgency(proposals: Iterable[FactProposal]) -> list[FactProposal]:
    """Return the open proposals, sorted by how many users asked and then by confidence."""
    waiting = (event for event in proposals if event.status == "proposed")
    return sorted(waiting, key=lambda event: (-event.asked, -event.belief))


def publish_proposals(log: Log, proposals: Iterable[FactProposal]) -> list[FactProposal]:
    """Publish and return the proposals, each with a new event id and the current time."""
    stamped = [replace(p, id=uuid.uuid4().hex, time=format_instant(now())) for p in proposals]
    publish(log, [Output(Topic.FACT_PROPOSALS, event.proposal, event) for event in stamped])
    return stamped


def decide(log: Log, ids: Sequence[str], verdict: Decision, reason: str = "") -> list[FactProposal]:
    """Confirm or reject proposals, and return those that changed. One bad id refuses them all.

    The graph deltas are sent first, so that after a crash the same command finishes the work.
    """
    known, reason = read_proposals(log), checked_text(reason)
    for id_ in ids:
        if (found := known.get(id_)) is None:
            raise InputError(f"there is no proposal {id_!r:.40}; `pliant proposals` lists them")
        if verdict == "rejected" and found.status == "confirmed" and _may_be_in_graph(log, found):
            raise InputError(f"{id_} is in the graph by now: send a `remove` delta for it first")
    changed = [known[id_] for id_ in dict.fromkeys(ids) if known[id_].status != verdict]
    if verdict == "confirmed":
        send(log, [check(Topic.GRAPH_DELTAS, _delta("add", event), UTC) for event in changed])
    return publish_proposals(
        log, (replace(event, status=verdict, reason=reason, is_reopened=False) for event in changed)
    )


def reopen(log: Log, decided: FactProposal) -> None:
    """Take back a decision. A confirmed fact ends now, and stays in its subject's history."""
    if decided.status == "confirmed":
        send(log, [check(Topic.GRAPH_DELTAS, _delta("remove", decided), UTC)])
    publish_proposals(log, [replace(decided, status="proposed", reason="", is_reopened=True)])


def has_waiting_delta(log: Log, zone: tzinfo, proposal: FactProposal) -> bool:
    """Return whether the source has sent a delta on the same matter that no worker has read."""
    return any(
        isinstance(delta, FactDelta)
        and (delta.subject, delta.relation) == (proposal.subject, proposal.relation)
        and not delta.stamp.id.startswith(_SOURCE)
        for deltas in logged_deltas(log, zone, only_unprocessed=True)
        for delta in deltas
    )


def _may_be_in_graph(log: Log, confirmed: FactProposal) -> bool:
    """Return whether the graph has the fact, or may get it from a delta that is still queued."""
    held = {(fact.relation, fact.object) for fact in read_facts(log, confirmed.subject, now())}
    return (confirmed.relation, confirmed.object) in held or not is_drained(read_progress(log))


def _delta(op: str, confirmed: FactProposal) -> dict[str, str]:
    source = _SOURCE + confirmed.proposal
    fact = {field: getattr(confirmed, field) for field in ("subject", "relation", "object")}
    return {"op": op, "id": f"{source}:{confirmed.id}", "source": source} | fact
