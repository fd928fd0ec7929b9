"""The regression set: confirmed questions, which the gate replays with each new model."""

import hashlib
from collections.abc import Callable

import msgspec
from msgspec import Struct

from pliant.models.graph.paths import shown
from pliant.models.online.examples import Example
from pliant.models.query.query import main_path
from pliant.models.query.question_types import question_type
from pliant.models.query.validation import load_query

_MAX_BYTES = 8000  # of one question with its label
_USERS_TO_FILL = 16


class RegressionSet(Struct):
    """A bounded sample, stratified by kind: a question type with its main relations.

    A full set drops the oldest question of its largest kind, so a rare kind is never pushed out by
    a common one.
    """

    questions: dict[str, Example] = {}
    """By dialogue, oldest first."""
    kinds: dict[str, dict[str, None]] = {}
    """The dialogues of each kind, oldest first."""
    places: dict[str, tuple[str, int]] = {}
    """Each dialogue's kind, and the hash of its question and label."""
    by_content: dict[int, str] = {}
    counts_by_user: dict[str, int] = {}

    def put(self, dialogue: str, example: Example, size: int, limits_users: bool = True) -> None:
        """Set a dialogue's question. One that confirms nothing only withdraws the earlier one."""
        self.withdraw(dialogue)
        label = example.parse
        if label and not (label.query or label.rows):
            return
        content = msgspec.msgpack.encode((example.question, label, example.relation))
        if not (example.question and (label or example.relation)) or len(content) > _MAX_BYTES:
            return
        code = int.from_bytes(hashlib.blake2b(content, digest_size=7).digest())
        if (twin := self.by_content.get(code)) is not None:
            if self.questions[twin].is_taught or not example.is_taught:
                return
            self.withdraw(twin)
        kind, user = kind_of(example), example.contributor
        self.questions[dialogue], self.places[dialogue] = example, (kind, code)
        self.kinds.setdefault(kind, {})[dialogue] = None
        self.by_content[code] = dialogue
        if user:
            count = self.counts_by_user[user] = self.counts_by_user.get(user, 0) + 1
            if limits_users and count > max(1, size // _USERS_TO_FILL):
                self.withdraw(next(k for k, e in self.questions.items() if e.contributor == user))
        self.trim(size)

    def trim(self, size: int) -> None:
        while len(self.questions) > size:
            largest = max(self.kinds.values(), key=len)
            self.withdraw(next(iter(largest)))

    def withdraw(self, dialogue: str) -> None:
        if (example := self.questions.pop(dialogue, None)) is None:
            return
        kind, code = self.places.pop(dialogue)
        del self.by_content[code], self.kinds[kind][dialogue]
        if not self.kinds[kind]:
            del self.kinds[kind]
        if (user := example.contributor) and (count := self.counts_by_user.pop(user) - 1):
            self.counts_by_user[user] = count

    def withdraw_all(self, is_gone: Callable[[str, Example], bool]) -> None:
        """Withdraw the questions that `is_gone` selects, given each one's dialogue."""
        for dialogue in [key for key, example in self.questions.items() if is_gone(key, example)]:
            self.withdraw(dialogue)


def kind_of(example: Example) -> str:
    """Return a confirmed question's kind. If only its answer is known, that is its shape."""
    label = example.parse
    if label and label.rows:
        kind = f"{'list' if label.rows[1:] else 'row'} of width {len(label.rows[0])}"
        kind += ", a number" if label.rows[0][0][:1].isdigit() else ""
    elif label and label.query and not example.relation:
        query = load_query(label.query)
        kind = f"{question_type(query)} {'>'.join(main_path(query))}".rstrip()
    else:
        kind = shown(example.relation or "")
    return f"follow-up, {kind}" if label and label.previous else kind
