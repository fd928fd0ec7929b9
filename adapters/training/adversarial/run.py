"""Runs adversarial training in this process, and submits the policy if it clearly gains."""

import time
from dataclasses import replace
from pathlib import Path

from pliant.adapters.log_factory import REPORT
from pliant.adapters.settings import Settings
from pliant.adapters.training.adversarial.perplexity import LanguageModel
from pliant.adapters.training.adversarial.report import Summary, render
from pliant.adapters.training.run import resumable
from pliant.models.dialogue.nlg.templates import in_language
from pliant.models.release.offline_gate import BaseEvidence
from pliant.models.training.adversarial.environment import Environment
from pliant.models.training.adversarial.evaluation import evaluate
from pliant.models.training.adversarial.training_loop import spar
from pliant.models.training.pipeline import refit
from pliant.streams.controller.jobs import Job
from pliant.streams.log.interface import Log
from pliant.streams.runtime.training_runner import submit
from pliant.streams.trainer.trainer import base_product


def spar_and_submit(log: Log, current: Job, settings: Settings, folder: Path) -> Summary:
    started, plan, report = time.monotonic(), settings.sparring, folder / REPORT
    language_model = LanguageModel(plan.language_model)
    templates = in_language(settings.language, settings.templates)
    with resumable(log, current, settings, folder, (plan, templates)) as run:
        inputs = run.trainer.inputs(run.job, run.live)
        inputs = replace(inputs, context=replace(inputs.context, templates=templates))
        env = Environment(inputs, language_model.perplexities)
        state = spar(env, plan, run.checkpointer)
        evaluation = evaluate(env, state, 2 * plan.dialogues)
        is_better = evaluation.evidence.leads_by(settings.controller.release.shadow_lead)
        seconds = time.monotonic() - started
        summary = Summary.of(state, evaluation, is_better, seconds, run.is_resumed, str(report))
        report.write_text(render(summary, state, evaluation), encoding="utf-8")
        if is_better:
            base = replace(run.live.base, head=evaluation.head)
            classifiers, _ = refit(inputs, run.live.featurize)
            evidence = BaseEvidence.of_head(evaluation.evidence)
            submit(log, *base_product(run.job, base, classifiers, evidence))
    return summary
