"""`pliant review`."""

import sys
from typing import Annotated

import typer

from pliant.adapters.cli.options import (
    ConfigOption,
    JsonOption,
    LogOption,
    note,
    opened,
    print_result,
    print_rows,
)
from pliant.adapters.log_factory import DEFAULT_LOG
from pliant.adapters.model_provider import subscribe
from pliant.adapters.operations.review_queue import LIKENESS, Group, find_group, find_groups
from pliant.models.errors import InputError
from pliant.models.graph.taxonomy import Taxonomy
from pliant.streams.client.admin import read_controller
from pliant.streams.log.interface import Log

_QUESTIONS_SHOWN = 8
_DISMISS = "-"


def review(
    group: Annotated[str | None, typer.Argument(help="The id of a group to label.")] = None,
    relation: Annotated[
        str | None, typer.Argument(help=f"The group's relation, or {_DISMISS} to dismiss it.")
    ] = None,
    likeness: Annotated[
        float, typer.Option(min=0, max=1, help="How similar a group's questions must be.")
    ] = LIKENESS,
    log: LogOption = DEFAULT_LOG,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Label the questions that were handed off, abandoned or rated wrong, in similar groups.

    With no arguments, it prompts for each group in a terminal, and lists the groups elsewhere.

    \b
    Example:
      pliant review 3fa91c02 price
    """
    with opened(log, config) as (opened_log, settings):
        subscription = subscribe(opened_log, settings.encoder)
        taxonomy = subscription.graph.taxonomy
        ignored = read_controller(opened_log).state.controls.ignored
        groups = find_groups(opened_log, subscription, ignored, likeness)
        if group is not None:
            if relation is None:
                raise InputError(f"name the group's relation, or {_DISMISS} to dismiss it")
            _label(opened_log, taxonomy, find_group(groups, group), relation, as_json)
        elif groups and sys.stdin.isatty() and not as_json:
            for pending in groups:
                _prompt(opened_log, taxonomy, pending)
        else:
            rows = [pending.row(None if as_json else _QUESTIONS_SHOWN) for pending in groups]
            print_rows(rows, ("group", "dialogues", "guesses", "questions"), as_json)


def _label(log: Log, taxonomy: Taxonomy, group: Group, name: str, as_json: bool = False) -> None:
    relation = group.label(log, taxonomy, None if name == _DISMISS else name)
    count = len(group.episodes)
    sentence = f"Labelled {count:,} as {relation}." if relation else f"Dismissed {count:,}."
    print_result({"dialogues": count, "relation": relation}, sentence, as_json)


def _prompt(log: Log, taxonomy: Taxonomy, group: Group) -> None:
    note("")
    note(f"{len(group.episodes):,} dialogues, in {len(group.questions):,} wordings:")
    for question in group.questions[:_QUESTIONS_SHOWN]:
        note(f"  {question}")
    numbered = {str(number): guess for number, guess in enumerate(group.guesses, 1)}
    note("  ".join(f"({number}) {guess}" for number, guess in numbered.items()))
    prompt = f"A number or a relation, {_DISMISS} to dismiss, or nothing to skip"
    while typed := typer.prompt(prompt, default="", show_default=False, err=True).strip():
        try:
            return _label(log, taxonomy, group, numbered.get(typed, typed))
        except InputError as error:
            note(str(error))
    return None
