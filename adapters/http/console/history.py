"""The history of commands and decisions in words, and what undoes each."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from pliant.adapters.operations.task_titles import task_title
from pliant.models.graph.taxonomy import Taxonomy
from pliant.streams.events.outputs import ControlRecord

_LABELS_WITHDRAWN = "The labels are withdrawn, and models that learned them are refitted."
_UNDO_EFFECTS = {
    "label": f"{_LABELS_WITHDRAWN} The questions return to Review.",
    "dismiss": "The questions return to Review.",
    "check": "The verdict leaves the scores, and the answer can be checked again.",
    "correct": f"This covers all that the chat taught about this question. {_LABELS_WITHDRAWN}",
    "example": "The example is withdrawn, and models that learned it are refitted.",
    "confirm": "The fact ends now, and stays in the entity's history. It is proposed again.",
    "reject": "The fact is proposed again.",
    "rename": "The relation gets its earlier label back.",
}


class Entry(NamedTuple):
    record: ControlRecord
    is_waiting: bool
    """Whether no worker has taken it yet. Its outcome is then only a prediction."""


def history_rows(entries: Sequence[Entry], taxonomy: Taxonomy, limit: int) -> list[dict[str, Any]]:
    """Describe the first entries, which are given newest first.

    Only the latest entry on each subject can be undone, since a later one rests on it.
    """
    rows, by_id = [], {record.id: record for record, _ in entries}
    undone: dict[object, bool] = {}  # whether the undo still waits
    subjects: set[object] = set()
    for record, is_waiting in entries[:limit]:
        decision, subject, undo = record.decision, _subject(record), None
        # Undoing a correction withdraws all that was said about its dialogue.
        key = subject if decision and decision.kind == "correct" else record.id
        is_undone = key in undone and not record.undoes
        if record.undoes and not record.is_refused:
            undone |= dict.fromkeys((record.undoes, key), is_waiting)
        elif not (record.is_refused or is_undone or subject in subjects):
            undo = _undo_of(record)
            subjects.add(subject)
        title = describe(by_id.get(record.undoes or "", record), taxonomy)
        state = "refused" if record.is_refused else "done"
        rows.append(
            {
                "id": record.id,
                "time": record.time,
                "title": f"Undo: {title}" if record.undoes else title,
                "reason": record.reason,
                "state": "waiting" if is_waiting or (is_undone and undone[key]) else state,
                "outcome": None if is_waiting or not is_command(record) else record.outcome,
                "dialogue": decision.dialogue if decision else record.dialogue,
                "is_undone": is_undone,
                "undo": undo,
            }
        )
    return rows


def is_command(record: ControlRecord) -> bool:
    """Return whether a record changes the controller, and is not only for the history."""
    return record.command not in ("note", "explain")


def describe(record: ControlRecord, taxonomy: Taxonomy) -> str:
    """Return what was asked for. It is an imperative, as it may not have happened yet."""
    task = record.task and task_title(record.task, taxonomy)
    has_changed = record.live_before != record.live_after
    match record.command:
        case "note" if record.decision:
            return record.decision.text
        case "pause":
            return "Pause releases"
        case "resume":
            return f"Resume {task or 'releases'}"
        case "rollback" if task:
            return f"Roll back {task}"
        case "rollback" if has_changed:
            return f"Roll back to version {record.live_after}"
        case "rollback" if record.live_after is not None and not record.is_refused:
            return "Withdraw the new base model"
        case "approve" | "promote":
            return f"Approve version {record.live_after}" if has_changed else "Approve"
        case "ignore" | "forget":
            return f"{record.command.title()} {record.user}"
        case "heed":
            return f"Stop ignoring {record.user}"
        case "explain":
            return "Look at a dialogue"
    return record.command.replace("_", " ").capitalize()


def inverse_of(record: ControlRecord) -> dict[str, Any] | None:
    """Return the command that undoes this one, if there is one."""
    match record.command:
        case "pause" if record.is_paused:
            return {"command": "resume"}
        case "resume" if record.is_paused is not None or record.released:
            return {"command": "pause"}
        case "ignore" | "heed":
            return {
                "command": "heed" if record.command == "ignore" else "ignore",
                "user": record.user,
            }
        case "rollback" | "approve" | "promote" if record.live_before != record.live_after:
            return {"command": "rollback", "task": record.task, "version": record.live_before}
    return None


def _undo_of(record: ControlRecord) -> dict[str, Any] | None:
    if record.decision:
        effect = _UNDO_EFFECTS.get(record.decision.kind)
        return {"effect": effect} if effect else None
    control = inverse_of(record)
    return control and {"control": control | {"undoes": record.id}}


def _subject(record: ControlRecord) -> object:
    if decision := record.decision:
        about = decision.proposal or decision.dialogue or decision.relation
        return decision.kind == "check", about
    if record.command in ("explain", "remove_alias"):
        return record.id
    return "user" if record.user else "releases", record.user or record.task
