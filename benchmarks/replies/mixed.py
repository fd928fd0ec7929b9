"""One bot for Spider's questions and SGD's turns, against a bot for each of them alone.

Each of Spider's validation databases is paired with a service that the switch was not trained on.
The domain is fitted on ten dialogues. Every bot builds on its own earlier replies. Foreign
utterances, which fit neither side, are tried at random places, and then left out of the history.
"""

import random
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import cycle
from pathlib import Path
from statistics import fmean

import numpy as np

from benchmarks.parser import spider
from benchmarks.parser.samples import NOW
from benchmarks.query_policy.dialogues import new_deployment
from benchmarks.replies import mixing
from benchmarks.replies.corpora import VALIDATION
from benchmarks.targets import Target, at_least, at_most
from pliant.adapters.model_provider import BundledModels, shipped_switch
from pliant.models.dialogue.context import DialogueContext
from pliant.models.dialogue.conversation import Conversation
from pliant.models.dialogue.manager import DialogueManager
from pliant.models.dialogue.mixed_manager import MixedManager
from pliant.models.dialogue.response_manager import ResponseManager
from pliant.models.dialogue.stock_replies import StockDomain
from pliant.models.dialogue.understanding import Interpreter
from pliant.models.policy.query_policy import QueryHead
from pliant.models.training.query_policy.askers import asker_of

_SHOTS = 10
_QUESTIONS_PER_GRAPH = 60
_QUICK_GRAPHS = 3

Marks = defaultdict[str, list[float]]


def measure(data: Path, quick: bool) -> list[Target]:
    names = spider.graph_names(data, "validation")[: _QUICK_GRAPHS if quick else None]
    corpora, rng = [spider.corpus(data, name) for name in names], random.Random(0)
    services = {
        n: d for n, d in mixing.sgd_services(data).items() if mixing.family_of(n) not in VALIDATION
    }
    marks: Marks = defaultdict(list)
    for corpus, service in zip(
        corpora, cycle(rng.sample(sorted(services), len(services))), strict=False
    ):
        dialogues, context = services[service], new_deployment(corpus.graph)
        context = replace(
            context, head=QueryHead(BundledModels("english").query_policy(), context.head)
        )
        domain = mixing.taught_domain(dialogues[: len(dialogues) // 2], _SHOTS, "english")
        asked = rng.sample(corpus.samples, min(len(corpus.samples), _QUESTIONS_PER_GRAPH))
        others = [s.question for other in corpora if other is not corpus for s in other.samples]
        later, foreign = (
            dialogues[max(_SHOTS, len(dialogues) // 2) :],
            mixing.foreign_to(service, services, others),
        )
        for conversation in mixing.conversations(asked, later, foreign, rng):
            _play(conversation, context, domain, marks)
    percent = {
        name: 100 * fmean(values) for name, values in marks.items() if "probability" not in name
    }
    print("\n| Mixed conversations | % | Of |")
    for name in sorted(percent):
        print(f"| {name} | {percent[name]:.1f} | {len(marks[name])} |")
    print(f"A threshold on the parser's probability, at best: {_best_threshold(marks):.1f}")
    return [
        at_least("mixed: % that go to the right kind of reply", percent["to the right kind"], 97),
        *(
            at_most(
                f"mixed: points that {side} lose",
                percent[f"{side}: right alone"] - percent[f"{side}: right"],
                2,
            )
            for side in ("questions", "turns")
        ),
    ]


def _play(
    conversation: Sequence[mixing.Utterance],
    context: DialogueContext,
    domain: StockDomain,
    marks: Marks,
) -> None:
    switch, stock_alone = shipped_switch(domain.selector.encoder.name), ResponseManager(domain)
    mixed_so_far = alone_so_far = Conversation()
    for kind, sample, logged in conversation:
        graph = DialogueManager(context, conversation=mixed_so_far)
        mixed = MixedManager(graph, {domain.name: domain}, switch, mixed_so_far)
        reply = mixed.say(sample.question, NOW)
        assert mixed.route
        if kind == "person":
            marks["foreign: to a person"].append(mixed.route.kind == kind)
            marks["foreign: given a stock reply"].append(bool(reply.reply))
            marks["foreign: answered from the graph"].append(bool(reply.query))
            continue
        mixed_so_far, side = mixed.conversation, "questions" if kind == "query" else "turns"
        for name in ("to the right kind", f"{side}: to the right kind"):
            marks[name].append(mixed.route.kind == kind)
        found = Interpreter(context, NOW).question(sample.question, None)
        marks[f"{side}: probability"].append(sum(r.probability for r in found.belief.readings))
        if kind == "stock":
            marks["turns: right"].append(reply.reply == logged)
            marks["turns: right alone"].append(
                stock_alone.say(sample.question, NOW).reply == logged
            )
            continue
        graph, asker = (
            DialogueManager(context, conversation=alone_so_far),
            asker_of(sample, context, NOW),
        )
        alone, alone_so_far = graph.say(sample.question, NOW), graph.conversation
        for suffix, given in (("", reply), (" alone", alone)):
            is_right = bool(given.query) and asker.is_right(given)
            marks[f"questions: right{suffix}"].append(is_right)
            marks[f"questions: wrong{suffix}"].append(given.action == "answer" and not is_right)


def _best_threshold(marks: Marks) -> float:
    """Return the % routed rightly by giving the graph whatever it understands well enough."""
    questions, turns = (np.array(marks[f"{side}: probability"]) for side in ("questions", "turns"))
    right = ((questions >= t).sum() + (turns < t).sum() for t in np.linspace(0, 1, 201))
    return float(100 * max(right) / (len(questions) + len(turns)))
