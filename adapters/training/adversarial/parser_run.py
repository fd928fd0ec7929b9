"""Runs adversarial training of the parser in this process, and submits the result if it gains."""

import time
import uuid
from pathlib import Path

from rich.console import Console
from rich.progress import Progress

from pliant.adapters.bot import context_of
from pliant.adapters.log_factory import REPORT
from pliant.adapters.model_provider import subscribe
from pliant.adapters.settings import Settings
from pliant.adapters.training.adversarial.perplexity import LanguageModel
from pliant.adapters.training.adversarial.report import ParserSummary, render_parser
from pliant.adapters.training.checkpoints import ProgressCheckpointer
from pliant.adapters.wordings import lexicon_of
from pliant.models.errors import InputError
from pliant.models.registry.manifest import digest
from pliant.models.training.adversarial.parser.training import ParserSparring
from pliant.streams.events.envelopes import artifact_outputs
from pliant.streams.events.internal import Sparred
from pliant.streams.log.interface import Log
from pliant.streams.log.producer import publish
from pliant.streams.log.records import Output
from pliant.streams.log.topics import Topic
from pliant.streams.runtime.clock import now


def spar_and_submit(log: Log, settings: Settings, folder: Path) -> ParserSummary:
    started, plan, report = time.monotonic(), settings.sparring, folder / REPORT
    context = context_of(subscribe(log, settings.encoder), settings)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        report.touch()
    except OSError as error:
        raise InputError(f"cannot write to {folder}: {error.strerror}") from None
    perplexities, lexicon = (
        LanguageModel(plan.language_model).perplexities,
        lexicon_of(settings.language),
    )
    training = ParserSparring(context, lexicon, perplexities, plan, settings.joiner.rewards, now())
    with Progress(console=Console(stderr=True), transient=True) as progress:
        outcome = training.run(ProgressCheckpointer(progress))
    (success_before, success), (return_before, mean_return) = outcome.success, outcome.mean_return
    is_better = mean_return > return_before and success >= success_before
    summary = ParserSummary.of_parser(outcome, is_better, time.monotonic() - started, str(report))
    report.write_text(render_parser(summary, outcome), encoding="utf-8")
    if is_better:
        stored = outcome.sparring.adaptation(context.bundle.parser.digest).to_bytes()
        publish(log, artifact_outputs(stored))
        publish(log, [Output(Topic.LEARNING_LOG, "", Sparred(uuid.uuid4().hex, digest(stored)))])
    return summary
