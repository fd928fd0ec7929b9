"""How much of the gain from clean feedback is left when the users are careless, on Overnight.

Both kinds of user hold 200 dialogues on each graph, with the same questions, and both are followed
by the same unseen questions. A worker trains after 8, 32, 100 and 200 dialogues.

The **clean** user is the one of `acceptance/questions.py`. That user tries each option on a copy of
the bot, takes the one that gives the right answer, and rates every answer. Staff give the right
answer to every dialogue that ends otherwise.

The **noisy** user knows what they mean, as Overnight's canonical sentence, and sees only the words
of the options (see `option_reader`). One time in ten they take another option than the one they
would. Before one dialogue in ten, they ask something else and drop it as soon as the bot asks back
or answers, so that one dialogue may hold two questions. They recognise the right answer when they
see it, but rate only half of the answers that follow a pick, so half of their wrong picks stand.
Staff give the right answer to what is rated wrong or handed off.
"""

import random
import shutil
import tempfile
from collections import Counter
from functools import partial
from itertools import pairwise
from pathlib import Path
from statistics import fmean
from types import ModuleType
from typing import Any, NamedTuple

from benchmarks.conversations.local_deployment import LocalDeployment
from benchmarks.queries.graphs import QuestionSet, question_sets
from benchmarks.queries.scripts import acceptance, in_parallel
from benchmarks.targets import Target, at_least, at_most
from pliant import Bot
from pliant.models.training.query_policy.dialogue_tree import whole_labels
from pliant.models.training.query_policy.option_reader import read_options
from pliant.streams.log.topics import Topic

ROUNDS = (8, 32, 100, 200)
PROBES = 150
WRONG_PICK_RATE = 0.1
CHANGE_OF_SUBJECT_RATE = 0.1
RATING_RATE_AFTER_A_PICK = 0.5

_QUICK_ROUNDS, _QUICK_PROBES = (16,), 40
_MAX_WRONG = 15

_Turn = dict[str, Any]


class Scores(NamedTuple):
    """For each unseen question, whether the first reply was the right answer, or a wrong one."""

    right: list[bool]
    wrong: list[bool]


class NoisyUser:
    """Holds dialogues as the module describes. `counts` says what became of the picks."""

    def __init__(self, script: ModuleType, names: dict[str, str], spare: list[_Turn]) -> None:
        self.counts: Counter[str] = Counter()
        self._script, self._names, self._spare = script, names, spare
        self._rng = random.Random(0)

    def talk(self, bot: Bot, turn: _Turn) -> None:
        talk, has_picked = self._script.Talk(bot), False
        is_asked_back = False
        if self._rng.random() < CHANGE_OF_SUBJECT_RATE:
            dropped = talk.move(self._rng.choice(self._spare)["question"])
            is_asked_back = dropped.action in ("clarify", "ask_slot")
            self.counts["changed the subject in a dialogue"] += is_asked_back
        reply = talk.move([turn["question"]] if is_asked_back else turn["question"])
        if reply.action == "clarify":
            choice = self._choose(turn["canonical"], list(whole_labels(reply)))
            reply, has_picked = talk.move(choice), choice is not None
        if has_picked:
            is_right = self._script.is_right(reply, turn["rows"], self._names)
            self.counts["right picks" if is_right else "wrong picks"] += 1
            if reply.action == "answer" and self._rng.random() >= RATING_RATE_AFTER_A_PICK:
                self.counts["wrong picks left unrated"] += not is_right
                return
        talk.close(turn, self._names)

    def _choose(self, meaning: str, labels: list[str]) -> int | None:
        choice = read_options(meaning, labels)
        others = [place for place in range(len(labels)) if place != choice]
        return (
            self._rng.choice(others) if others and self._rng.random() < WRONG_PICK_RATE else choice
        )


def run_graph(data: Path, quick: bool, questions: QuestionSet) -> dict[str, Scores]:
    """Return the scores before any dialogue, and after those of each kind of user."""
    script, rounds = acceptance(data, "questions"), _QUICK_ROUNDS if quick else ROUNDS
    past, probes = (
        [talk["turns"][0] for talk in questions.conversations if talk["use"] == use]
        for use in ("past", "probe")
    )
    with tempfile.TemporaryDirectory() as scratch:
        deltas = script.graph_of(data / "overnight", questions.graph, Path(scratch))
        names = {delta["entity"]: delta["name"] for delta in deltas if delta["op"] == "entity"}
        noisy_user = NoisyUser(script, names, past[rounds[-1] :])

        def score(deployment: LocalDeployment) -> Scores:
            scores = Scores([], [])
            with deployment.bot(record=False) as bot:
                for turn in probes[: _QUICK_PROBES if quick else PROBES]:
                    reply = script.Talk(bot).move(turn["question"])
                    scores.right.append(script.is_right(reply, turn["rows"], names))
                    scores.wrong.append(reply.action == "answer" and not scores.right[-1])
            return scores

        start = LocalDeployment(Path(scratch, "start"))
        start.send(Topic.GRAPH_DELTAS, deltas)
        start.settle()
        stages = {"before": score(start)}
        for kind in ("clean", "noisy"):
            deployment = LocalDeployment(shutil.copytree(start.folder, Path(scratch, kind)))
            for first, last in pairwise((0, *rounds)):
                with deployment.bot(record=True) as bot, deployment.bot(record=False) as silent:
                    for turn in past[first:last]:
                        if kind == "noisy":
                            noisy_user.talk(bot, turn)
                        else:
                            talk = script.Talk(bot)
                            talk.ask(turn, names, silent)
                            talk.close(turn, names)
                deployment.settle()
            stages[kind] = score(deployment)
    figures = ", ".join(
        f"{stage} {100 * fmean(right):.1f} right {100 * fmean(wrong):.1f} wrong"
        for stage, (right, wrong) in stages.items()
    )
    print(f"noisy user, {questions.graph}: {figures}; {dict(noisy_user.counts)}", flush=True)
    return stages


def measure(data: Path, quick: bool, jobs: int, development: bool = False) -> list[Target]:
    """Run the test graphs, or with `development` those that may be tuned on."""
    conversations = acceptance(data, "questions").lines(data / "overnight" / "questions.jsonl.gz")
    sets = question_sets(conversations, "development" if development else "test")
    runs = list(in_parallel(partial(run_graph, data, quick), sets[: 1 if quick else None], jobs))
    before, clean, noisy = (
        100 * fmean(mark for run in runs for mark in run[stage].right)
        for stage in ("before", "clean", "noisy")
    )
    wrong = 100 * fmean(mark for run in runs for mark in run["noisy"].wrong)
    title = "noisy user, development" if development else "noisy user"
    print(f"{title}, % right at once: {before:.1f} before, {clean:.1f} clean, {noisy:.1f} noisy")
    share = (noisy - before) / (clean - before) if clean > before else 0.0
    return [
        at_least(f"{title}: share of clean feedback's gain in right at once", share, 0.667),
        at_most(f"{title}: % wrong at once", wrong, _MAX_WRONG),
    ]
