"""The decisions in the console that are no commands: making, recording and undoing them.

A request that has `seen` is refused if its item is no longer as the person saw it.
"""

import hashlib
import threading
from typing import Any

import msgspec
from cachetools import LRUCache

from pliant.adapters.bot import Bot
from pliant.adapters.http import schemas
from pliant.adapters.http.console.controls import Controls
from pliant.adapters.http.console.history import history_rows
from pliant.adapters.http.console.statistics import Statistics
from pliant.adapters.operations.learning_wait import LearningWait
from pliant.adapters.operations.live_corrections import LiveCorrections, SentLabel
from pliant.adapters.operations.review_queue import Group, ReviewQueue
from pliant.adapters.operations.spot_checks import record_checks
from pliant.adapters.operations.taught_questions import TaughtQuestions
from pliant.models.errors import ConflictError, InputError
from pliant.models.graph.taxonomy import Taxonomy
from pliant.models.query.validation import parse_query
from pliant.models.text import name_key
from pliant.models.time import Period
from pliant.streams.client import annotation, proposals
from pliant.streams.events.outputs import DecisionNote, FactProposal
from pliant.streams.log.interface import Log
from pliant.streams.log.producer import check, send
from pliant.streams.log.topics import Topic
from pliant.streams.runtime.clock import now

_MAX_LISTED = 200
_QUESTIONS_PER_GROUP = 8
_OBJECTS_SHOWN = 5
_LISTED_QUESTIONS_KEPT = 20_000


class Decisions:
    def __init__(self, bot: Bot, log: Log, controls: Controls, statistics: Statistics) -> None:
        self._bot, self._log, self._controls, self._statistics = bot, log, controls, statistics
        self._corrections = LiveCorrections(bot, log)
        self._lock = threading.Lock()  # so that no decision comes between another's check and act
        self._listed: LRUCache[str, Group] = LRUCache(
            _LISTED_QUESTIONS_KEPT, lambda group: len(group.episodes)
        )

    def history(self, limit: int) -> dict[str, Any]:
        entries = self._controls.entries()
        rows = history_rows(entries, self._taxonomy, limit)
        with self._statistics.dialogues() as stats:
            for row in rows:
                row["question"] = row["dialogue"] and stats.question(row["dialogue"])
        return {"entries": rows, "total": len(entries)}

    def review_queue(self) -> list[dict[str, Any]]:
        groups = self._queue().ranked()[:_MAX_LISTED]
        with self._lock:
            self._listed.update((group.id, group) for group in groups)
        return [
            group.row(_QUESTIONS_PER_GROUP)
            | {"leader": group.leader}
            | {"guess_labels": [self._taxonomy[guess].title for guess in group.guesses]}
            for group in groups
        ]

    def label_group(self, body: schemas.Decide) -> dict[str, Any]:
        """Label a group as it was listed. Questions that have joined it since stay in the queue."""
        with self._lock:
            queue = self._queue()
            group = self._listed.get(body.group) or queue.find(body.group)
            if not queue.is_open(group):
                raise InputError("someone has decided these questions since you looked")
            decision = queue.decide(group, body.relation, body.reading, body.answer)
            count = f"{decision.dialogues:,} question{'' if decision.dialogues == 1 else 's'}"
            meaning = f" as {self._taxonomy[decision.relation].title}" if decision.relation else ""
            kind = "dismiss" if decision.is_dismissal else "label"
            note = DecisionNote(
                kind, f"{kind.title()} {count}{meaning}", group.leader, decision.revisions
            )
            said = {"text": decision.text, "is_matched": decision.is_matched}
            return decision.row() | said | {"id": self._controls.note(note)}

    def record_check(self, body: schemas.SpotCheck) -> str:
        with self._lock, self._statistics.scoreboard() as scoreboard:
            scored = scoreboard.dialogues.get(body.dialogue)
            if body.is_first and scored and scored.mark.check is not None:
                raise ConflictError(f"someone has since judged it {_verdict(scored.mark.check)}")
            revisions = record_checks(self._log, scoreboard, {body.dialogue: body.right})
        text = f"Judge an answer {_verdict(body.right)}"
        return self._controls.note(DecisionNote("check", text, body.dialogue, revisions))

    def readings(self, dialogue: str) -> list[dict[str, Any]]:
        return [reading.row() for reading in self._corrections.readings(dialogue)]

    def correct(self, body: schemas.Correct) -> dict[str, Any] | None:
        sent, text = self._send_correction(body)
        if text is None:
            return None
        noted = {"id": self._controls.note(DecisionNote("correct", text, body.dialogue))}
        if sent is None:
            return noted | {"status": "noted", "text": "Noted."}
        waiting = LearningWait(self._log, self._bot.settings, may_work=False)
        return noted | self._corrections.lesson(sent, waiting).row()

    def proposals(self) -> list[dict[str, Any]]:
        waiting = proposals.by_urgency(proposals.read_proposals(self._log).values())[:_MAX_LISTED]
        return [
            msgspec.to_builtins(proposal)
            | {"in_graph": self._in_graph(proposal)[:_OBJECTS_SHOWN], "seen": self._seen(proposal)}
            for proposal in waiting
        ]

    def decide_proposal(self, body: schemas.Judge) -> dict[str, Any]:
        result = {"proposal": body.proposal, "status": body.verdict}
        with self._lock:
            if body.seen and (current := proposals.read_proposals(self._log).get(body.proposal)):
                self._require_unchanged(current, body)
            for decided in proposals.decide(self._log, [body.proposal], body.verdict, body.reason):
                kind = body.verdict.removesuffix("ed")
                text = f"{kind.title()} “{decided.text}”"
                note = DecisionNote(kind, text, proposal=decided.proposal)
                return result | {"id": self._controls.note(note, body.reason)}
        return result

    def rename(self, body: schemas.Rename) -> dict[str, str]:
        with self._lock:
            relation = self._taxonomy[self._taxonomy.find(body.relation)]
            if body.seen != self._label_once_processed(relation.id):
                raise ConflictError("someone has changed this label since you looked")
            if not name_key(label := " ".join(body.label.split())):
                raise InputError("the label has no words")
            self._send_label(relation.id, label)
            text, labels = f"Rename “{relation.title}” to “{label}”", (body.seen, label)
            note = DecisionNote("rename", text, relation=relation.id, labels=labels)
            return {"id": self._controls.note(note), "label": label}

    def add_example(self, body: schemas.Example) -> dict[str, str]:
        questions = TaughtQuestions(self._log, self._bot.settings, self._bot.subscription.graph)
        dialogue, episode = questions.by_relation(body.question, body.relation, None)
        text = f"Add the example “{body.question}” to {self._taxonomy[episode.label or ''].title}"
        with self._lock:
            revisions = annotation.publish_labels(self._log, [(dialogue, episode)])
            return {"id": self._controls.note(DecisionNote("example", text, dialogue, revisions))}

    def undo(self, record_id: str) -> dict[str, str]:
        with self._lock:
            record = self._controls.undoable(record_id)
            if record.decision is None:
                raise InputError("a command is undone by the command that the history lists for it")
            self._take_back(record.decision)
            return {"id": self._controls.note(record.decision, undoes=record)}

    def _take_back(self, decision: DecisionNote) -> None:
        if decision.revisions:
            annotation.restore_before(self._log, decision.revisions, self._controls.forgotten())
        elif decision.proposal:
            current = proposals.read_proposals(self._log)[decision.proposal]
            if current.status != f"{decision.kind}ed":
                raise ConflictError(f"it has been {current.status} since")
            proposals.reopen(self._log, current)
        elif decision.relation and decision.labels:
            if self._label_once_processed(decision.relation) != decision.labels[1]:
                raise ConflictError("the label has been changed again since")
            self._send_label(decision.relation, decision.labels[0])
        elif decision.dialogue:
            annotation.withdraw_label(self._log, decision.dialogue)

    def _send_correction(self, body: schemas.Correct) -> tuple[SentLabel | None, str | None]:
        """Send staff's feedback. Return the label to wait for, and the history's words for it."""
        corrections, dialogue = self._corrections, body.dialogue
        if body.query is not None:
            query = parse_query(body.query, self._bot.subscription.graph)
            return corrections.pick(dialogue, query), "Teach a reading"
        if body.answer is not None:
            return corrections.answer(dialogue, body.answer), "Teach an answer"
        if body.success:
            return corrections.confirm(dialogue), "Mark an answer right"
        if body.success is None:
            sent = corrections.after_answer(dialogue)
            return sent, sent and "Teach a picked option"
        corrections.reject(dialogue)
        return None, "Mark an answer wrong"

    def _require_unchanged(self, current: FactProposal, body: schemas.Judge) -> None:
        if current.status != "proposed":
            reason = f": {current.reason}" if current.reason else ""
            raise ConflictError(f"it has been {current.status} since you looked{reason}")
        if body.verdict == "rejected":
            return
        if body.seen != self._seen(current):
            said = ", ".join(self._in_graph(current)[:_OBJECTS_SHOWN]) or "nothing"
            raise ConflictError(f"the graph has changed since you looked, and now says: {said}")
        if proposals.has_waiting_delta(self._log, self._bot.settings.zone, current):
            raise ConflictError("the source has sent a fact on this, which waits for a worker")

    def _in_graph(self, proposal: FactProposal) -> list[str]:
        graph, at = self._bot.subscription.graph, Period.at(now())
        return [fact.title for fact in graph.neighbours(proposal.subject, proposal.relation, at)]

    def _seen(self, proposal: FactProposal) -> str:
        held = msgspec.json.encode(self._in_graph(proposal))
        return hashlib.blake2b(held, digest_size=8).hexdigest()

    def _label_once_processed(self, relation: str) -> str | None:
        for record, is_waiting in self._controls.entries():
            decision = record.decision
            if is_waiting and decision and decision.labels and decision.relation == relation:
                return decision.labels[0] if record.undoes else decision.labels[1]
        return self._taxonomy[relation].label

    def _send_label(self, relation: str, label: str | None) -> None:
        delta = {"op": "relation", "relation": relation, "label": label}
        send(self._log, [check(Topic.GRAPH_DELTAS, delta, self._bot.settings.zone)])

    def _queue(self) -> ReviewQueue:
        bot = self._bot
        return ReviewQueue(self._log, bot.subscription, bot.settings, self._controls.ignored())

    @property
    def _taxonomy(self) -> Taxonomy:
        return self._bot.subscription.graph.taxonomy


def _verdict(is_right: bool) -> str:
    return "right" if is_right else "wrong"
