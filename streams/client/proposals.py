"""The topic `fact-proposals`: what was proposed, and what a person made of it."""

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

Verdict = Literal["confirmed", "rejected"]


def proposal_of(subject: str, relation: str, object_: str) -> str:
    """The same fact has the same name whenever it is proposed."""
    return hashlib.blake2b(
        msgspec.json.encode([subject, relation, object_]), digest_size=6
    ).hexdigest()


def read_proposals(log: Log) -> dict[str, FactProposal]:
    """The latest of each. A run that was under way cannot reopen one that was decided."""
    latest: dict[str, FactProposal] = {}
    for event in tail(log, Topic.FACT_PROPOSALS):
        with suppress(msgspec.ValidationError):  # a stray record
            each = msgspec.convert(event, FactProposal)
            before = latest.get(each.proposal)
            if not (before and before.is_decided and not each.is_decided):
                latest.pop(each.proposal, None)
                latest[each.proposal] = each
    return latest


def by_urgency(proposals: Iterable[FactProposal]) -> list[FactProposal]:
    """The open ones: first what users asked for, and then the likeliest."""
    waiting = (each for each in proposals if each.status == "proposed")
    return sorted(waiting, key=lambda each: (-each.asked, -each.belief))


def announce(log: Log, proposals: Iterable[FactProposal]) -> list[FactProposal]:
    stamped = [replace(each, id=uuid.uuid4().hex, time=format_instant(now())) for each in proposals]
    publish(log, [Output(Topic.FACT_PROPOSALS, each.proposal, each) for each in stamped])
    return stamped


def decide(
    log: Log, names: Sequence[str], verdict: Verdict, reason: str = ""
) -> list[FactProposal]:
    """All or none. The deltas go first, so after a crash the same command finishes the work."""
    known, reason = read_proposals(log), checked_text(reason)
    for name in names:
        if name not in known:
            raise InputError(f"there is no proposal {name!r:.40}; `pliant proposals` lists them")
        if (
            verdict == "rejected"
            and known[name].status == "confirmed"
            and _stands(log, known[name])
        ):
            raise InputError(
                f"{name} is in the graph by now: take it out with a `remove` delta first"
            )
    changed = [known[name] for name in dict.fromkeys(names) if known[name].status != verdict]
    if verdict == "confirmed":
        send(log, [check(Topic.GRAPH_DELTAS, _delta(each), UTC) for each in changed])
    return announce(log, (replace(each, status=verdict, reason=reason) for each in changed))


def _stands(log: Log, confirmed: FactProposal) -> bool:
    """Or may soon, if its delta still waits for a worker."""
    held = {(each.relation, each.object) for each in read_facts(log, confirmed.subject, now())}
    return (confirmed.relation, confirmed.object) in held or not is_drained(read_progress(log))


def _delta(confirmed: FactProposal) -> dict[str, str]:
    source = f"proposal:{confirmed.proposal}"
    fact = {
        "subject": confirmed.subject,
        "relation": confirmed.relation,
        "object": confirmed.object,
    }
    return {"op": "add", "id": f"{source}:{confirmed.id}", "source": source} | fact
