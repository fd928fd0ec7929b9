"""The commands of link prediction: `propose`, `proposals`, `confirm` and `reject`."""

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
    opened_or_empty,
    print_json,
    print_result,
    printable,
)
from pliant.adapters.link_prediction.factory import open_link_prediction
from pliant.adapters.log_factory import DEFAULT_LOG
from pliant.adapters.model_provider import subscribe
from pliant.models.link_prediction.settings import COLD_START_FACTS, MIN_RELATION_FACTS
from pliant.streams.client.proposals import Decision, by_urgency, decide, read_proposals
from pliant.streams.events.outputs import FactProposal

ProposalIds = Annotated[
    list[str], typer.Argument(metavar="PROPOSAL...", help="Ids that `pliant proposals` lists.")
]
Reason = Annotated[str, typer.Option(help="A reason to record with the decision.")]


def propose(
    relation: Annotated[
        str | None,
        typer.Argument(help="Default: every relation with few facts or unanswered questions."),
    ] = None,
    retrain: Annotated[
        bool, typer.Option("--retrain", help="Train again, even if the cached model is up to date.")
    ] = False,
    log: LogOption = DEFAULT_LOG,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Propose facts that the graph lacks, for a person to confirm. The first run trains a model."""
    with opened_existing(log, config) as (opened_log, settings):
        note_backlog(opened_log)
        subscription = subscribe(opened_log, settings.encoder)
        relations = [subscription.graph.taxonomy.find(relation)] if relation else []
        from pliant.adapters.training.checkpoints import ProgressCheckpointer  # imports PyTorch

        with (
            Progress(console=Console(stderr=True), transient=True) as progress,
            open_link_prediction(
                log, opened_log, subscription, settings, ProgressCheckpointer(progress), retrain
            ) as service,
        ):
            relations = relations or [
                name
                for name, size in service.sizes().items()
                if size >= MIN_RELATION_FACTS
                and (size <= COLD_START_FACTS or name in service.unanswered_relations())
            ]
            found = [proposal for name in relations for proposal in service.propose(name)]
    if not relations:
        return note(
            f"No relation is new ({MIN_RELATION_FACTS} to {COLD_START_FACTS} facts) or has "
            "unanswered questions. Name one: `pliant propose RELATION`."
        )
    return _show(by_urgency(found), as_json)


def proposals(
    relation: Annotated[str | None, typer.Argument(help="Only this relation, by id.")] = None,
    log: LogOption = DEFAULT_LOG,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """List the proposed facts that await a decision."""
    with opened_or_empty(log, config) as (opened_log, _):
        waiting = by_urgency(read_proposals(opened_log).values())
    known = {proposal.relation for proposal in waiting}
    if relation and known and relation not in known:
        note(f"The relations with proposals are: {', '.join(sorted(known)):.500}")
    _show([proposal for proposal in waiting if relation in (None, proposal.relation)], as_json)


def confirm(
    ids: ProposalIds,
    reason: Reason = "",
    log: LogOption = DEFAULT_LOG,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Add proposed facts to the graph."""
    _decide(ids, "confirmed", reason, log, config, as_json)


def reject(
    ids: ProposalIds,
    reason: Reason = "",
    log: LogOption = DEFAULT_LOG,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Say that proposed facts are false. The model learns from them and never repeats them."""
    _decide(ids, "rejected", reason, log, config, as_json)


def _decide(
    ids: list[str], verdict: Decision, reason: str, log: str, config: Path | None, as_json: bool
) -> None:
    with opened_existing(log, config) as (opened_log, _):
        decided = decide(opened_log, ids, verdict, reason)
    for proposal in decided:
        print_result(msgspec.to_builtins(proposal), f"{verdict.title()}: {proposal.text}", as_json)
    if not decided:
        note(f"Already {verdict}.")


def _show(found: Sequence[FactProposal], as_json: bool) -> None:
    if not found:
        note("No proposals.")
    for proposal in found:
        if as_json:
            print_json(proposal)
            continue
        remarks = ["believed"] if proposal.is_believed else []
        if proposal.belief_at_least is not None:
            remarks.append(f"at least {proposal.belief_at_least:.2f}")
        if proposal.asked:
            remarks.append(f"asked by {proposal.asked}")
        line = f"{proposal.proposal}  {proposal.belief:.2f}  {proposal.text}  {', '.join(remarks)}"
        print(printable(line.rstrip()))
        for path in proposal.paths or ["no short path: inferred from similar entities"]:
            print(f"{'':20}{printable(path)}")
