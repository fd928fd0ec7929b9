"""A relation that replaces another must lose nothing, on people's questions from SimpleQuestions.

The graph and the questions are those of `acceptance/arrivals.py`. Past dialogues teach 40
relations. The facts of ten of them then move to new relations, whose ids say nothing. Unseen
questions are asked before the move, after it, and after the successors are refitted. A copy
of the log gets the same move with no `replaces`, to show what there is to lose.
"""

import argparse
import shutil
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks.conversations.local_deployment import LocalDeployment
from benchmarks.queries.scripts import acceptance
from benchmarks.questions import TEST, VALIDATION
from benchmarks.targets import Target, at_most
from pliant.streams.log.topics import Topic

_SHAPE = {"known": 30, "new": 10, "history": 12, "rounds": [24], "probes": 20}
_QUICK_SHAPE = {"known": 10, "new": 3, "history": 8, "rounds": [16], "probes": 20}


class Scores(NamedTuple):
    """The percentages of first replies that are right and wrong, and the classifiers served."""

    right: float
    wrong: float
    classifiers: set[str]


def measure(data: Path, quick: bool, jobs: int, development: bool = False) -> list[Target]:
    """Use the test questions, or with `development` the others. It runs in one process."""
    script, shape = acceptance(data, "arrivals"), _QUICK_SHAPE if quick else _SHAPE
    questions = script.read_questions([data / (VALIDATION if development else TEST)])
    world = script.World(questions, argparse.Namespace(**shape, seed=0, crowd=20, opaque=False))
    world.history += [question for asked in world.new_live.values() for question in asked]
    successors = {relation: f"v2_{number}" for number, relation in enumerate(world.new)}
    with tempfile.TemporaryDirectory() as scratch:
        declared = LocalDeployment(Path(scratch, "declared"))
        graph = world.entity_deltas() + world.relation_deltas(world.known + world.new)
        topics = (Topic.GRAPH_DELTAS, Topic.DIALOGUE_TURNS, Topic.FEEDBACK)
        for topic, events in zip(topics, (graph, *world.past_dialogues()), strict=True):
            declared.send(topic, events)
        stages = {"before": _score(declared, world)}
        undeclared = LocalDeployment(shutil.copytree(declared.folder, Path(scratch, "undeclared")))

        undeclared.send(Topic.GRAPH_DELTAS, _move(graph, successors))
        stages["moved without `replaces`"] = _score(undeclared, world)
        links = [
            {"op": "relation", "relation": new, "replaces": [old]}
            for old, new in successors.items()
        ]
        declared.send(Topic.GRAPH_DELTAS, _move(graph, successors) + links)
        stages["replaced"] = _score(declared, world)
        # Declaring the inherited label causes a refit, which needs the earlier examples.
        declared.send(
            Topic.GRAPH_DELTAS,
            (
                {"op": "relation", "relation": new, "label": script.label_of(old)}
                for old, new in successors.items()
            ),
        )
        stages["replaced and refitted"] = _score(declared, world)

    title = "replacement, development" if development else "replacement"
    for stage, (right, wrong, _) in stages.items():
        print(f"{title}, {stage}: {right:.1f}% right at once, {wrong:.1f}% wrong at once")
    before, after = stages["before"], stages["replaced"]
    return [
        at_most(f"{title}: points lost in right at once", before.right - after.right, 0),
        at_most(f"{title}: points gained in wrong at once", after.wrong - before.wrong, 0),
        at_most(f"{title}: dead classifiers served", len(after.classifiers & set(successors)), 0),
    ]


def _move(graph: list[dict[str, Any]], successors: dict[str, str]) -> list[dict[str, Any]]:
    """Return the deltas that end some relations' facts, and assert them under the successors."""
    facts = [delta for delta in graph if delta["op"] == "add" and delta["relation"] in successors]
    moved = (fact | {"relation": successors[fact["relation"]]} for fact in facts)
    return [*(fact | {"op": "remove"} for fact in facts), *moved]


def _score(deployment: LocalDeployment, world: Any) -> Scores:
    """Run a worker, and then ask the unseen questions about the relations that move."""
    deployment.settle()
    ends: Counter[bool] = Counter()
    with deployment.bot(record=False) as bot:
        for question in world.new_probes:
            if (reply := bot.start().say(question.text)).action == "answer":
                ends[set(reply.answers) == world.facts[question.subject, question.relation]] += 1
        served = set(bot.subscription.bundle.classifiers)
    right, wrong = (100 * ends[is_right] / len(world.new_probes) for is_right in (True, False))
    return Scores(right, wrong, served)
