"""Reading labelled questions, for `pliant teach`, `pliant eval` and the golden set."""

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
from pliant.models.release.golden_set import MAX_GOLDEN_QUESTIONS, LabelledQuestion

# The headers that each column may have.
_QUESTION = ("question", "text", "问题")
_RELATION = ("relation", "关系", "属性")
_ENTITY = ("entity", "subject", "实体")
_ANSWER = ("answer", "答案", "answers")
_CONVERSATION = ("conversation", "对话", "会话")
_COLUMNS = (_QUESTION, _RELATION, _ENTITY, _ANSWER)
_HEADER_HINT = ". A column `answer` may take the place of `relation`"
_JSON_LINES = (".jsonl", ".ndjson", ".json")


class EvalQuestion(NamedTuple):
    """A question to evaluate. With no relation and no answer it is asked, but not scored."""

    question: str
    relation: str | None = None
    entity: str | None = None
    answer: str | None = None
    """The cell as written. If the row has a relation, this need only be one of the answers."""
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
    table = read_table(source, (_QUESTION, _RELATION + _ANSWER), hint=_HEADER_HINT)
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
            row = EvalQuestion(question, relation, entity, answer, accepted, conversation)
            yield Item(line, row)
        else:
            missing = "relation or answer" if question else "question"
            yield Item(line, InputError(f"has no {missing}"))


def _read_answer(cell: str) -> tuple[Gold, ...]:
    """Return a cell's interpretations: a list of texts, one text, or a list of amounts or dates."""
    parts = [part.strip() for part in re.split("[|;；]", cell) if part.strip()]
    variants = [parts, [cell], [*map(_as_value, parts)]]
    return tuple({normalise([answer] for answer in answers) for answers in variants if answers})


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
            row = EvalQuestion(turn.question, accepted=accepted, conversation=str(number))
            yield Item(line, row)


def read_labelled(source: Source) -> Iterator[Item]:
    """Yield the `LabelledQuestion`s of a table with the columns question and relation."""
    table = read_table(source, (_QUESTION, _RELATION))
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


def read_golden_set(path: str | None) -> list[LabelledQuestion]:
    """Read the setting `trusted_questions`. Any bad line is fatal, since it would go unchecked."""
    questions: list[LabelledQuestion] = []
    for line, row in read_labelled(Source(path)) if path else ():
        try:
            if not isinstance(row, LabelledQuestion):
                raise InputError(str(row))
            if len(questions) == MAX_GOLDEN_QUESTIONS:
                raise InputError(f"more than {MAX_GOLDEN_QUESTIONS:,} questions in the golden set")
            questions.append(row._replace(question=checked_text(row.question)))
        except InputError as error:
            raise InputError(f"{path}, line {line}: {error}") from None
    if path and not questions:
        raise InputError(f"the golden set {path} has no questions")
    return questions
