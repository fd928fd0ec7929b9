"""What `pliant spar` gains on people's questions about Overnight's graphs, with no dialogue.

Each graph gets a new log, and the command runs on copies of it: once as it ships, and once with a
user who asks as many questions at random. A `Bot` then answers, and the acceptance script judges.
"""

import shutil
import tempfile
import time
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks.heads import margin
from benchmarks.queries.deployment import deployed, run_command
from benchmarks.queries.graphs import QuestionSet, question_sets
from benchmarks.queries.scripts import acceptance, in_parallel
from benchmarks.targets import Target, above, at_least, at_most, under
from pliant import Bot

_QUESTIONS, _QUICK_QUESTIONS = 600, 100
_BEFORE, _OURS, _RANDOM = "Before", "Adversarial user", "Random user"
_SETTINGS = {_OURS: "", _RANDOM: "is_adversarial: false"}
_HEAD = "head: query_policy"
_QUICK_ROUNDS = "rounds: 3"


class Marks(NamedTuple):
    at_once: np.ndarray  # (questions, 2) whether the first reply was right, and whether wrong
    foreign: list[bool]
    minutes: float


def run_graph(data: Path, quick: bool, questions: QuestionSet) -> dict[str, Marks]:
    """No dialogue is learned from, so questions for learning are asked too, after the probes."""
    script = acceptance(data, "questions")
    talks = sorted(questions.conversations, key=lambda talk: talk["use"] != "probe")
    turns = [talk["turns"][0] for talk in talks[: _QUICK_QUESTIONS if quick else _QUESTIONS]]
    with tempfile.TemporaryDirectory() as scratch:
        deltas = script.graph_of(data / "overnight", questions.graph, Path(scratch))
        names = {delta["entity"]: delta["name"] for delta in deltas if delta["op"] == "entity"}

        def marks(log: str, config: Path, minutes: float) -> Marks:
            with Bot(log, config=config, record=False) as bot:
                replies = [bot.start().say(turn["question"]) for turn in turns]
                foreign = [bool(bot.start().say(text).answers) for text in questions.foreign]
            right = [
                script.is_right(r, t["rows"], names) for r, t in zip(replies, turns, strict=True)
            ]
            wrong = np.array([reply.action == "answer" for reply in replies]) & ~np.array(right)
            return Marks(np.column_stack([right, wrong]).astype(float), foreign, minutes)

        with deployed(deltas, _HEAD) as (address, config):
            found = {_BEFORE: marks(address, config, 0)}
            for name, setting in _SETTINGS.items():
                log, started = shutil.copytree(address, f"{scratch}/{name}"), time.monotonic()
                keys = ", ".join(filter(None, (setting, _QUICK_ROUNDS if quick else "")))
                config.write_text(f"{_HEAD}\nsparring: {{{keys}}}")
                for command in (["spar"], ["run", "--until-idle"]):
                    run_command(*command, "--log", log, "--config", str(config))
                found[name] = marks(log, config, (time.monotonic() - started) / 60)
    shares = {name: (100 * m.at_once.mean(axis=0)).round(1).tolist() for name, m in found.items()}
    print(f"{questions.graph}, % right and wrong at once: {shares}", flush=True)
    return found


def measure(data: Path, split: str, quick: bool, jobs: int) -> list[Target]:
    conversations = acceptance(data, "questions").lines(data / "overnight" / "questions.jsonl.gz")
    sets = question_sets(conversations, split)[: 1 if quick else None]
    runs = list(in_parallel(partial(run_graph, data, quick), sets, jobs))
    tables = {name: 100 * np.vstack([run[name].at_once for run in runs]) for name in runs[0]}
    print(f"\n| {len(tables[_BEFORE])} questions | Right | Wrong | Gains in both | Foreign |")
    for name, table in tables.items():
        gains = ", ".join(f"{d.mean():+.1f} ± {margin(d):.1f}" for d in (table - tables[_BEFORE]).T)
        foreign = 100 * np.mean([mark for run in runs for mark in run[name].foreign])
        right, wrong = table.mean(axis=0)
        print(f"| {name} | {right:.1f} | {wrong:.1f} | {gains} | {foreign:.1f} |")
    leads = (tables[_OURS] - tables[_RANDOM]).T
    print("Adversarial less random:", *(f"{d.mean():+.1f} ± {margin(d):.1f}" for d in leads))
    right, wrong = map(float, (tables[_OURS] - tables[_BEFORE]).mean(axis=0))
    return [
        at_least("sparring: points gained, right at once", right, 8),
        at_most("sparring: points gained, wrong at once", wrong, 0),
        above("sparring: lead over random questions, right at once", float(leads[0].mean()), 0),
        under(
            "sparring: minutes for the slowest graph", max(run[_OURS].minutes for run in runs), 10
        ),
    ]
