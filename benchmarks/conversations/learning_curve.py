"""The learning curve that `pliant status` reports, against a held-out measurement.

Simulated users ask people's questions about Overnight's development graphs, in stages. They rate
few answers, rate wrong answers more often than right ones, and sometimes rate falsely. They leave
when the bot asks back. Staff give the answers to some failures, and a worker learns between stages.
At the end, staff spot-check a random sample of the answers, without error.

Each stage's version is also asked the graph's probe questions, which nobody ever labels.
"""

import json
import random
import subprocess
import sys
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

from benchmarks.queries.deployment import deployed
from benchmarks.queries.graphs import QuestionSet, question_sets
from benchmarks.queries.scripts import acceptance, in_parallel
from benchmarks.targets import Target, at_most
from pliant import Bot, Dialogue, Reply

MAX_GAP = 5
RATED_IF_RIGHT = 0.25
RATED_IF_WRONG = 0.6
FALSE_RATINGS = 0.1
RESOLVED_BY_STAFF = 0.15

# A user who leaves must count within the run, and not after half an hour of silence.
_SETTINGS = "{encoder: english, joiner: {silence_minutes: 0.0001}}"
_FIGURES = ("right_at_once", "wrong_at_once")

Shares = Mapping[str, float]
Turn = Mapping[str, Any]


class Plan(NamedTuple):
    """The sizes for each graph."""

    stages: int = 3
    dialogues: int = 150
    """In each stage."""
    probes: int = 200
    spot_checks: int = 60


class Stage(NamedTuple):
    held_out: Shares
    traffic: Shares
    """The truth about the stage's own dialogues, which the bot is never told."""
    by_ratings: Shares
    """What `status` reports before the spot checks."""
    reported: Shares


def measure(data: Path, quick: bool, jobs: int) -> list[Target]:
    """Print each graph's stages, and set the gaps between the graphs' means against the target."""
    conversations = acceptance(data, "questions").lines(data / "overnight" / "questions.jsonl.gz")
    sets = question_sets(conversations, "development")[: 1 if quick else None]
    plan = Plan(2, 60, 60, 20) if quick else Plan()
    runs = []
    for questions, stages in zip(
        sets, in_parallel(partial(run_graph, data, plan), sets, jobs), strict=True
    ):
        runs.append(stages)
        for number, stage in enumerate(stages):
            _print(f"{questions.graph}, after {number * plan.dialogues}", [stage])
    targets = []
    for number, of_each_graph in enumerate(zip(*runs, strict=True)):
        title = f"after {number * plan.dialogues}"
        means = _print(f"all, {title}", of_each_graph)
        for figure in _FIGURES:
            gap = abs(means["reported"][figure] - means["held_out"][figure])
            name = f"learning curve, {title}: points from held-out, {figure.replace('_', ' ')}"
            targets.append(at_most(name, gap, MAX_GAP))
    return targets


def run_graph(data: Path, plan: Plan, questions: QuestionSet) -> list[Stage]:
    script, rng = acceptance(data, "questions"), random.Random(0)
    graph = script.lines(data / "overnight" / "graphs" / f"{questions.graph}.jsonl.gz")
    names = {delta["entity"]: delta["name"] for delta in graph if delta["op"] == "entity"}
    past, probes = (
        [talk["turns"][0] for talk in questions.conversations if talk["use"] == use]
        for use in ("past", "probe")
    )

    def ask(bot: Bot, turn: Turn) -> tuple[Dialogue, Reply, bool]:
        dialogue = bot.start(f"user-{rng.getrandbits(32)}")
        reply = dialogue.say(turn["question"])
        return dialogue, reply, script.is_right(reply, turn["rows"], names)

    with deployed(graph, _SETTINGS) as (log, config):
        pliant = partial(_pliant, log, config)
        measured, verdicts = [], {}
        for stage in range(plan.stages):
            with Bot(log, config=config, record=False) as bot:
                held_out = _shares([ask(bot, turn) for turn in probes[: plan.probes]])
            with Bot(log, config=config) as bot:
                turns = past[stage * plan.dialogues :][: plan.dialogues]
                asked = [ask(bot, turn) for turn in turns]
                for turn, (dialogue, reply, is_right) in zip(turns, asked, strict=True):
                    _react(dialogue, reply, is_right, turn, rng)
                    verdicts[dialogue.id] = "--right" if is_right else "--wrong"
                measured.append((bot.version, held_out, _shares(asked)))
            if stage == plan.stages - 1:
                pliant("pause")  # nothing would use the last version
            pliant("run", "--until-idle")
        while (before := pliant("status")[0])["agents"]["scorer"]["open_dialogues"]:
            pliant("run", "--until-idle")
        drawn = [row["dialogue"] for row in pliant("spot-check", f"--sample={plan.spot_checks}")]
        pliant("spot-check", *(f"{verdicts[dialogue]}={dialogue}" for dialogue in drawn))
        (after,) = pliant("status")
    return [
        Stage(held_out, traffic, _reported(before, version), _reported(after, version))
        for version, held_out, traffic in measured
    ]


def _react(
    dialogue: Dialogue, reply: Reply, is_right: bool, turn: Turn, rng: random.Random
) -> None:
    """Send the user's rating, if any. Staff see only what was rated down or not answered."""
    needs_staff = reply.action != "answer"
    if not needs_staff and rng.random() < (RATED_IF_RIGHT if is_right else RATED_IF_WRONG):
        rating = is_right != (rng.random() < FALSE_RATINGS)
        dialogue.feedback(success=rating)
        needs_staff = not rating
    if needs_staff and rng.random() < RESOLVED_BY_STAFF:
        dialogue.feedback(success=is_right, source="agent", rows=turn["rows"])


def _shares(asked: Sequence[tuple[Dialogue, Reply, bool]]) -> Shares:
    return {
        "right_at_once": fmean(is_right for _, _, is_right in asked),
        "wrong_at_once": fmean(r.action == "answer" and not is_right for _, r, is_right in asked),
    }


def _reported(status: Mapping[str, Any], version: int) -> Shares:
    (scores,) = (row for row in status["learning"]["by_version"] if row["version"] == version)
    return {figure: scores[figure] for figure in _FIGURES}


def _print(title: str, stages: Sequence[Stage]) -> dict[str, Shares]:
    """Print and return the stages' mean percentages."""
    means: dict[str, Shares] = {
        source: {key: round(100 * fmean(s[place][key] for s in stages), 1) for key in _FIGURES}
        for place, source in enumerate(Stage._fields)
    }
    print(f"learning curve, {title}: {json.dumps(means)}", flush=True)
    return means


def _pliant(log: str, config: Path, *words: str) -> list[Any]:
    flags = ("--json", "--log", log, "--config", str(config))
    command = [sys.executable, "-m", "pliant", *words, *flags]
    done = subprocess.run(command, capture_output=True, text=True, timeout=900)
    if done.returncode:
        raise RuntimeError(f"`pliant {words[0]}` failed: {done.stderr[-3000:]}")
    return [json.loads(line) for line in done.stdout.splitlines()]
