"""Tables of questions with their relations, for teaching and for evaluating."""

from collections.abc import Iterator

from pliant.adapters.files.source import Item, Source
from pliant.adapters.files.tables import read_table
from pliant.models.dialogue.turns import checked_text
from pliant.models.errors import InputError
from pliant.models.learning.corpus import Labelled
from pliant.models.release.trusted import MAX_TRUSTED

_COLUMNS = (
    ("question", "text", "问题"),
    ("relation", "关系", "属性"),
    ("entity", "subject", "实体"),
    ("answer", "答案"),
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
            yield Item(line, Labelled(question, relation, entity or None, answer or None))
        else:
            yield Item(line, InputError(f"has no {'relation' if question else 'question'}"))


def read_trusted(path: str | None) -> list[Labelled]:
    """Whole or not at all: a line left out would be a question that guards nothing."""
    questions: list[Labelled] = []
    for line, row in read_labelled(Source(path)) if path else ():
        try:
            if not isinstance(row, Labelled):
                raise InputError(str(row))
            if len(questions) == MAX_TRUSTED:
                raise InputError(f"more than {MAX_TRUSTED:,} trusted questions")
            questions.append(row._replace(question=checked_text(row.question)))
        except InputError as error:
            raise InputError(f"{path}, line {line}: {error}") from None
    if path and not questions:
        raise InputError(f"{path} has no trusted questions")
    return questions
