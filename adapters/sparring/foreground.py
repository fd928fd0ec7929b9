"""One sparring, in this process, from the log to the gate."""

import time
from dataclasses import replace
from pathlib import Path

from pliant.adapters.settings import Settings
from pliant.adapters.sparring.language_model import LanguageModel
from pliant.adapters.sparring.report import Summary, render
from pliant.adapters.training.foreground import resumable
from pliant.adapters.wiring import REPORT
from pliant.models.coaching.course import refit
from pliant.models.dialogue.wording import in_language
from pliant.models.learning.gate import BaseEvidence
from pliant.models.sparring.gym import Gym
from pliant.models.sparring.rounds import spar
from pliant.models.sparring.verdict import judge
from pliant.streams.agents.jobs import Job
from pliant.streams.agents.trainer import base_product
from pliant.streams.log import Log
from pliant.streams.training import submit


def spar_here(log: Log, current: Job, settings: Settings, folder: Path) -> Summary:
    started, plan, report = time.monotonic(), settings.sparring, folder / REPORT
    language_model = LanguageModel(plan.language_model)
    templates = in_language(settings.language, settings.templates)
    with resumable(log, current, settings, folder, (plan, templates)) as run:
        material = run.trainer.material(run.job, run.live)
        material = replace(material, stage=replace(material.stage, templates=templates))
        gym = Gym(material, language_model.perplexities)
        standing = spar(gym, plan, run.journal)
        verdict = judge(gym, standing, 2 * plan.dialogues)
        is_gain = verdict.evidence.leads_by(settings.steward.release.shadow_lead)
        seconds = time.monotonic() - started
        summary = Summary.of(standing, verdict, is_gain, seconds, run.is_resumed, str(report))
        report.write_text(render(summary, standing, verdict), encoding="utf-8")
        if is_gain:
            base = replace(run.live.base, head=verdict.head)
            rows, _ = refit(material, run.live.featurize)
            submit(log, *base_product(run.job, base, rows, BaseEvidence.of_head(verdict.evidence)))
    return summary
