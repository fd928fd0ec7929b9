"""`pliant propose`, `proposals`, `confirm` and `reject`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import msgspec
import typer
from rich.console import Console
from rich.progress import Progress

from pliant.adapters.catalogue import subscribed
from pliant.adapters.cli.options import (
    ConfigOption,
    JsonOption,
    LogOption,
    note,
    note_backlog,
    opened_existing,
    opened_to_read,
    print_json,
    print_result,
    printable,
)
from pliant.adapters.proposals.opening import workshop_on
from pliant.adapters.wiring import DEFAULT_LOG
from pliant.models.proposals.settings import FEW_FACTS, LEAST_OWN_FACTS
from pliant.streams.outgoing import FactProposal
from pliant.streams.proposals import Verdict, by_urgency, decide, read_proposals

Names = Annotated[
    list[str], typer.Argument(metavar="PROPOSAL...", help="As `pliant proposals` shows.")
]
Reason = Annotated[str, typer.Option(help="Why. It is recorded with the proposal.")]


def propose(
    relation: Annotated[
        str | None, typer.Argument(help="Default: those that are young, or were asked for in vain.")
    ] = None,
    retrain: Annotated[
        bool, typer.Option("--retrain", help="Even if a trained model fits.")
    ] = False,
    log: LogOption = DEFAULT_LOG,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Propose facts that the graph lacks, for a person to confirm. The first run trains."""
    with opened_existing(log, config) as (opened_log, settings):
        note_backlog(opened_log)
        subscription = subscribed(opened_log, settings.encoder)
        relations = [subscription.graph.taxonomy.find(relation)] if relation else []
        from pliant.adapters.training.journal import ShownJournal  # PyTorch is slow to import

        with (
            Progress(console=Console(stderr=True), transient=True) as progress,
            workshop_on(
                log, opened_log, subscription, settings, ShownJournal(progress), retrain
            ) as workshop,
        ):
            relations = relations or [
                name
                for name, size in workshop.sizes().items()
                if size >= LEAST_OWN_FACTS and (size <= FEW_FACTS or name in workshop.asked_for())
            ]
            found = [each for name in relations for each in workshop.propose(name)]
    if not relations:
        return note(
            f"No relation is young ({LEAST_OWN_FACTS} to {FEW_FACTS} facts), and users asked for "
            "none in vain. Name one."
        )
    return _show(by_urgency(found), as_json)


def proposals(
    relation: Annotated[str | None, typer.Argument(help="A relation's id.")] = None,
    log: LogOption = DEFAULT_LOG,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """List the proposed facts that await a decision."""
    with opened_to_read(log, config) as (opened_log, _):
        waiting = by_urgency(read_proposals(opened_log).values())
    if relation and waiting and relation not in (known := {each.relation for each in waiting}):
        note(f"The relations with proposals are: {', '.join(sorted(known)):.500}")
    _show([each for each in waiting if relation in (None, each.relation)], as_json)


def confirm(
    names: Names,
    reason: Reason = "",
    log: LogOption = DEFAULT_LOG,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Add proposed facts to the graph."""
    _decide(names, "confirmed", reason, log, config, as_json)


def reject(
    names: Names,
    reason: Reason = "",
    log: LogOption = DEFAULT_LOG,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Say that proposed facts are false. They are learned from, and not proposed again."""
    _decide(names, "rejected", reason, log, config, as_json)


def _decide(
    names: list[str], verdict: Verdict, reason: str, log: str, config: Path | None, as_json: bool
) -> None:
    with opened_existing(log, config) as (opened_log, _):
        decided = decide(opened_log, names, verdict, reason)
    for each in decided:
        print_result(msgspec.to_builtins(each), f"{verdict.title()}: {each.text}", as_json)
    if not decided:
        note(f"Already {verdict}.")


def _show(found: Sequence[FactProposal], as_json: bool) -> None:
    if not found:
        note("No proposals.")
    for each in found:
        if as_json:
            print_json(each)
            continue
        remarks = ["believed"] * each.is_believed + [f"asked by {each.asked}"] * bool(each.asked)
        print(
            printable(
                f"{each.proposal}  {each.belief:.2f}  {each.text}  {', '.join(remarks)}".rstrip()
            )
        )
        for path in each.paths or ["no short path: it goes by what similar entities have"]:
            print(f"{'':20}{printable(path)}")
