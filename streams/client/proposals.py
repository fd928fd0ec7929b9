"""Reading and writing `fact-proposals`: the predicted facts, and people's decisions on them."""

import hashlib
import uuid
from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import UTC
from typing import Literal

import msgspec
from msgspec.structs import replace

from pliant.models.dialogue.turns import checked_text
from pliant.models.errors import InputError
from pliant.models.time import format_instant
from pliant.streams.client.inspection import read_facts, tail
from pliant.streams.client.lag import is_drained, read_progress
from pliant.streams.events.outputs import FactProposal
from pliant.streams.log.interface import Log
from pliant.streams.log.producer import check, publish, send
from pliant.streams.log.records import Output
from pliant.streams.log.topics import Topic
from pliant.streams.runtime.clock import now

Decision = Literal["confirmed", "rejected"]


def proposal_id(subject: str, relation: str, object_: str) -> str:
    """Hash the fact, so that it has the same id whenever it is proposed."""
    fact = msgspec.json.encode([subject, relation, object_])
    return hashlib.blake2b(fact, digest_size=6).hexdigest()


def read_proposals(log: Log) -> dict[str, FactProposal]:
    """Return each proposal's latest event, oldest first. Only a decision replaces a decision."""
    latest: dict[str, FactProposal] = {}
    for record in tail(log, Topic.FACT_PROPOSALS):
        with suppress(msgspec.ValidationError):  # skip records that are not proposals
            event = msgspec.convert(record, FactProposal)
            before = latest.get(event.proposal)
            if not (before and before.is_decided and not event.is_decided):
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
        send(log, [check(Topic.GRAPH_DELTAS, _add_delta(event), UTC) for event in changed])
    return publish_proposals(
        log, (replace(event, status=verdict, reason=reason) for event in changed)
    )


def _may_be_in_graph(log: Log, confirmed: FactProposal) -> bool:
    """Return whether the graph has the fact, or may get it from a delta that is still queued."""
    held = {(fact.relation, fact.object) for fact in read_facts(log, confirmed.subject, now())}
    return (confirmed.relation, confirmed.object) in held or not is_drained(read_progress(log))


def _add_delta(confirmed: FactProposal) -> dict[str, str]:
    source = f"proposal:{confirmed.proposal}"
    fact = {field: getattr(confirmed, field) for field in ("subject", "relation", "object")}
    return {"op": "add", "id": f"{source}:{confirmed.id}", "source": source} | fact
