"""Files of questions with their relations or answers, for teaching and for evaluating."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

import msgspec

from pliant.adapters.files.cell_parsing import Conventions
from pliant.adapters.files.jsonl import read_json_lines
from pliant.adapters.files.source import Item, Source
from pliant.adapters.files.tables import read_table
from pliant.models.dialogue.turns import checked_text
from pliant.models.errors import InputError
from pliant.models.query.matching import Gold, GoldCell, normalise
from pliant.models.release.golden_set import MAX_TRUSTED, LabelledQuestion

_COLUMNS = (
    ("question", "text", "问题"),
    ("relation", "关系", "属性"),
    ("entity", "subject", "实体"),
    ("answer", "答案", "answers"),
)
_CONVERSATION = ("conversation", "对话", "会话")
_HEADER_HINT = ". A column `answer` may take the place of `relation`"
_JSON_LINES = (".jsonl", ".ndjson", ".json")


class EvalQuestion(NamedTuple):
    """A question to evaluate. With no relation and no answer it is asked, but not scored."""

    question: str
    relation: str | None = None
    entity: str | None = None
    answer: str | None = None
    """The table's cell as it is. A row with a relation needs only this among its answers."""
    accepted: tuple[Gold, ...] = ()
    """Each way to read the right answer."""
    conversation: str | None = None


class _Turn(msgspec.Struct):
    question: str
    rows: list[list[GoldCell]] | None


class _Conversation(msgspec.Struct):
    turns: list[_Turn]


def read_eval_questions(source: Source) -> Iterator[Item]:
    """Yield the `EvalQuestion`s of a table, or of JSON Lines of conversations, in order."""
    return _read_conversations(source) if source.suffix in _JSON_LINES else _read_eval_table(source)


def _read_eval_table(source: Source) -> Iterator[Item]:
    table = read_table(source, (_COLUMNS[0], _COLUMNS[1] + _COLUMNS[3]), hint=_HEADER_HINT)
    columns = [table.column(*names) for names in (*_COLUMNS, _CONVERSATION)]
    for line, cells in table.rows:
        if isinstance(cells, InputError):
            yield Item(line, cells)
            continue
        question, relation, entity, answer, conversation = (
            None if column is None else cells[column] or None for column in columns
        )
        if question and (relation or answer or conversation):
            accepted = _read_answer(answer) if answer else ()
            yield Item(
                line, EvalQuestion(question, relation, entity, answer, accepted, conversation)
            )
        else:
            yield Item(
                line, InputError(f"has no {'relation or answer' if question else 'question'}")
            )


def _read_answer(cell: str) -> tuple[Gold, ...]:
    """Read a cell as a list of answers and as one, each as text and as amounts or dates."""
    parts = [part.strip() for part in re.split("[|;；]", cell) if part.strip()]
    readings = [parts, [cell], [*map(_as_value, parts)]]
    return tuple({normalise([answer] for answer in answers) for answers in readings if answers})


def _as_value(text: str) -> str:
    with suppress(InputError):
        return str(Conventions(decimal="point").value(text) or text)
    return text


def _read_conversations(source: Source) -> Iterator[Item]:
    for number, (line, data) in enumerate(read_json_lines(source)):
        if isinstance(data, InputError):
            yield Item(line, data)
            continue
        try:
            turns = msgspec.convert(data, _Conversation).turns
        except msgspec.ValidationError as error:
            yield Item(line, InputError(f"is not a conversation: {error!s:.200}"))
            continue
        for turn in turns:
            accepted = (normalise(turn.rows),) if turn.rows else ()
            yield Item(
                line, EvalQuestion(turn.question, accepted=accepted, conversation=str(number))
            )


def read_labelled(source: Source) -> Iterator[Item]:
    table = read_table(source, _COLUMNS[:2])
    columns = [table.column(*names) for names in _COLUMNS]
    for line, cells in table.rows:
        if isinstance(cells, InputError):
            yield Item(line, cells)
            continue
        question, relation, entity, answer = ("" if n is None else cells[n] for n in columns)
        if question and relation:
            yield Item(line, LabelledQuestion(question, relation, entity or None, answer or None))
        else:
            yield Item(line, InputError(f"has no {'relation' if question else 'question'}"))


def read_trusted(path: str | None) -> list[LabelledQuestion]:
    """Whole or not at all: a line left out would be a question that guards nothing."""
    questions: list[LabelledQuestion] = []
    for line, row in read_labelled(Source(path)) if path else ():
        try:
            if not isinstance(row, LabelledQuestion):
                raise InputError(str(row))
            if len(questions) == MAX_TRUSTED:
                raise InputError(f"more than {MAX_TRUSTED:,} trusted questions")
            questions.append(row._replace(question=checked_text(row.question)))
        except InputError as error:
            raise InputError(f"{path}, line {line}: {error}") from None
    if path and not questions:
        raise InputError(f"{path} has no trusted questions")
    return questions
