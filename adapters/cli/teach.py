"""`pliant teach`."""

import re
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Annotated

import msgspec
import typer

from pliant.adapters.cli.file_loader import FileLoader
from pliant.adapters.cli.options import (
    ConfigOption,
    EncodingOption,
    JsonOption,
    LogOption,
    note,
    opened_existing,
    print_result,
    print_rows,
)
from pliant.adapters.cli.readings import (
    UNMATCHED,
    AnswerOption,
    ReadingOption,
    WaitOption,
    await_label,
    note_readings,
    numbered,
)
from pliant.adapters.files.question_tables import EvalQuestion, read_eval_questions
from pliant.adapters.files.source import Source
from pliant.adapters.log_factory import DEFAULT_LOG
from pliant.adapters.operations.learning_wait import watch_for
from pliant.adapters.operations.taught_questions import Taught, TaughtQuestions
from pliant.models.dialogue.staff_labels import read_answer
from pliant.models.errors import InputError
from pliant.streams.client import annotation

_FILE_NAME = re.compile(r"-|\S*\.\w{1,5}")


def teach(
    question: Annotated[str, typer.Argument(help="A question, or a file with a table of them.")],
    relation: Annotated[str | None, typer.Argument(help="The relation's id or label.")] = None,
    reading: ReadingOption = None,
    answer: AnswerOption = None,
    query: Annotated[
        str | None, typer.Option(help="A file with the typed query that the question means.")
    ] = None,
    entity: Annotated[
        str | None, typer.Option(help="The name in the question, if the graph lacks that entity.")
    ] = None,
    wait: WaitOption = False,
    encoding: EncodingOption = "utf-8",
    log: LogOption = DEFAULT_LOG,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Say what a question means, by a reading, its answer, a relation or a typed query.

    Given only a question, it lists the likeliest readings with their answers, and in a terminal
    asks which is right. A table needs the column `question`, and `relation` or `answer`. Teaching
    the same question again replaces its label.

    \b
    Examples:
      pliant teach "which films predate 1995?"
      pliant teach "which films predate 1990?" --answer "Alien | Blade Runner | Thief"
      pliant teach "how much is it" price
      pliant teach wordings.csv
    """
    labels = [label for label in (relation, reading, answer, query) if label is not None]
    if len(labels) > 1:
        raise InputError("give only one of a relation, --reading, --answer and --query")
    source = Source(question, encoding)
    with opened_existing(log, config) as (opened_log, settings):
        questions, loader = TaughtQuestions(opened_log, settings), FileLoader(source, settings.zone)
        if relation is not None:
            taught = [questions.by_relation(question, relation, entity)]
        elif reading is not None:
            taught = [questions.by_reading(question, entity, reading)]
        elif answer is not None:
            taught = [_by_answer(questions, question, entity, answer)]
        elif query is not None:
            taught = [questions.by_query(question, entity, _read_json(Source(query, encoding)))]
        elif _is_file(question):
            taught = list(loader.convert(read_eval_questions(source), _row_reader(questions)))
        elif not (taught := _ask(questions, question, entity, as_json)):
            return
        watch = watch_for(opened_log, (episode.label for _, episode in taught))
        annotation.publish_labels(opened_log, taught)
        outcome: dict[str, object] = {}
        then = "The worker (`pliant run`) will publish a version."
        if wait and taught:
            outcome, then = await_label(opened_log, settings, watch)
    row = {"taught": len(taught), "refused": loader.refused} | outcome
    print_result(row, f"Labels sent: {len(taught):,}. {then}", as_json)
    raise typer.Exit(1 if loader.refused else 0)


def _is_file(argument: str) -> bool:
    """Return whether the argument is a file, or looks like one. A misspelt file must fail."""
    try:
        return bool(_FILE_NAME.fullmatch(argument)) or Path(argument).exists()
    except OSError:  # too long for a file's name
        return False


def _read_json(source: Source) -> object:
    try:
        return msgspec.json.decode(source.whole_text())
    except (msgspec.DecodeError, RecursionError) as error:
        raise InputError(f"{source} is not valid JSON: {error}") from None


def _by_answer(questions: TaughtQuestions, text: str, entity: str | None, typed: str) -> Taught:
    taught, is_matched = questions.by_answer(text, entity, read_answer(typed))
    if not is_matched:
        note(UNMATCHED)
    return taught


def _row_reader(questions: TaughtQuestions) -> Callable[[EvalQuestion], list[Taught]]:
    conversations: set[str] = set()

    def read(row: EvalQuestion) -> list[Taught]:
        is_follow_up = row.conversation in conversations
        conversations.update(filter(None, [row.conversation]))
        if row.relation:
            return [questions.by_relation(row.question, row.relation, row.entity)]
        if is_follow_up:
            raise InputError("is a follow-up, which only `pliant chat` and `review` can teach")
        if not row.accepted:
            raise InputError("has no relation or answer")
        rows = read_answer(row.answer) if row.answer else tuple(sorted(row.accepted[0].rows))
        return [questions.by_answer(row.question, row.entity, rows)[0]]

    return read


def _ask(questions: TaughtQuestions, text: str, entity: str | None, as_json: bool) -> list[Taught]:
    """List the readings. In a terminal, return the label that the operator then gives, if any."""
    readings = questions.readings(text, entity)
    if as_json or not sys.stdin.isatty():
        rows = [reading.row() for reading in readings]
        print_rows(rows, ("reading", "probability", "label", "answer"), as_json)
        note("Nothing was taught. Run it again with --reading ID, or with --answer.")
        return []
    note_readings(readings)
    prompt = "A number, = and the right answer, or nothing to leave"
    while typed := typer.prompt(prompt, default="", show_default=False, err=True).strip():
        if picked := numbered(readings, typed):
            return [questions.by_reading(text, entity, picked.id)]
        if typed.startswith("=") and typed.strip("= |;"):
            return [_by_answer(questions, text, entity, typed[1:])]
    return []
