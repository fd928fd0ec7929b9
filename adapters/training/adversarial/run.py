"""One sparring, in this process, from the log to the gate."""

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
from pliant.models.training.adversarial.environment import Gym
from pliant.models.training.adversarial.evaluation import judge
from pliant.models.training.adversarial.training_loop import spar
from pliant.models.training.pipeline import refit
from pliant.streams.controller.jobs import Job
from pliant.streams.log.interface import Log
from pliant.streams.runtime.training_runner import submit
from pliant.streams.trainer.trainer import base_product


def spar_here(log: Log, current: Job, settings: Settings, folder: Path) -> Summary:
    started, plan, report = time.monotonic(), settings.sparring, folder / REPORT
    language_model = LanguageModel(plan.language_model)
    templates = in_language(settings.language, settings.templates)
    with resumable(log, current, settings, folder, (plan, templates)) as run:
        inputs = run.trainer.inputs(run.job, run.live)
        inputs = replace(inputs, context=replace(inputs.context, templates=templates))
        gym = Gym(inputs, language_model.perplexities)
        standing = spar(gym, plan, run.checkpointer)
        verdict = judge(gym, standing, 2 * plan.dialogues)
        is_gain = verdict.evidence.leads_by(settings.controller.release.shadow_lead)
        seconds = time.monotonic() - started
        summary = Summary.of(standing, verdict, is_gain, seconds, run.is_resumed, str(report))
        report.write_text(render(summary, standing, verdict), encoding="utf-8")
        if is_gain:
            base = replace(run.live.base, head=verdict.head)
            rows, _ = refit(inputs, run.live.featurize)
            submit(log, *base_product(run.job, base, rows, BaseEvidence.of_head(verdict.evidence)))
    return summary
