"""`pliant propose`, `proposals`, `confirm` and `reject`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import msgspec
import typer
from rich.console import Console
from rich.progress import Progress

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
from pliant.adapters.link_prediction.factory import open_link_prediction
from pliant.adapters.log_factory import DEFAULT_LOG
from pliant.adapters.model_provider import subscribed
from pliant.models.link_prediction.settings import FEW_FACTS, LEAST_OWN_FACTS
from pliant.streams.client.proposals import Verdict, by_urgency, decide, read_proposals
from pliant.streams.events.outputs import FactProposal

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
        from pliant.adapters.training.checkpoints import (
            ProgressCheckpointer,  # PyTorch is slow to import
        )

        with (
            Progress(console=Console(stderr=True), transient=True) as progress,
            open_link_prediction(
                log, opened_log, subscription, settings, ProgressCheckpointer(progress), retrain
            ) as link_prediction,
        ):
            relations = relations or [
                name
                for name, size in link_prediction.sizes().items()
                if size >= LEAST_OWN_FACTS
                and (size <= FEW_FACTS or name in link_prediction.asked_for())
            ]
            found = [each for name in relations for each in link_prediction.propose(name)]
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
