"""Teaches a Bot one-hop questions only, then asks every type, in new words and of new entities."""

import tempfile
from collections import Counter
from functools import partial
from pathlib import Path

import yaml

from benchmarks.arrivals import publish
from benchmarks.kinds import graphs
from benchmarks.kinds.generator import Item, QuestionGenerator
from benchmarks.targets import Target, at_least
from pliant import Bot
from pliant.adapters.demo.simulated_user import as_past_dialogues
from pliant.models.dialogue.simulated_user import converse, intended_option
from pliant.models.graph.paths import path_key
from pliant.streams.log.topics import Topic
from tests.harness.processes import settle

QUESTIONS = 150
PATIENCE = 2

_GRAPHS = (graphs.yago11k, graphs.fb15k237, graphs.kdconv)


def ask(bot: Bot, item: Item, name: str) -> str:
    """Return how the dialogue ends with a simulated user, who picks options by hidden id."""
    pick = partial(intended_option, entities=item.subjects, label=path_key(item.path))
    *questions, reply = converse(bot.start(), item.question, name, pick, PATIENCE)
    if reply.action != "answer":
        return "unanswered"
    if set(map(str, reply.answers)) != item.answers:
        return "wrong"
    return "after asking" if questions else "at once"


def deploy(folder: Path, facts: graphs.Facts, generator: QuestionGenerator) -> Bot:
    log, config = str(folder / "log"), folder / "pliant.yaml"
    config.write_text(facts.settings)
    turns, feedback = as_past_dialogues(generator.training_questions())
    publish(log, config, Topic.GRAPH_DELTAS, list(facts.deltas()))
    publish(log, config, Topic.DIALOGUE_TURNS, turns)
    publish(log, config, Topic.FEEDBACK, feedback)
    settle(log, config)
    return Bot(log, config=config, record=False)


def measure(data: Path, is_test: bool, seed: int) -> list[Target]:
    wordings = yaml.safe_load(Path(__file__).with_name("wordings.yaml").read_bytes())
    pooled: dict[str, Counter[str]] = {}
    print("\n| Graph | Type | Questions | Right | At once | Wrong |")
    for load in _GRAPHS:
        facts = load(data)
        generator = QuestionGenerator(facts, wordings[load.__name__], is_test, seed)
        with tempfile.TemporaryDirectory() as folder, deploy(Path(folder), facts, generator) as bot:
            for type_, items in generator.items(QUESTIONS).items():
                if items:
                    ends = Counter(ask(bot, item, facts.names[item.subjects[0]]) for item in items)
                    pooled.setdefault(type_, Counter()).update(ends)
                    rest = (f"{100 * ends[end] / len(items):.0f}" for end in ("at once", "wrong"))
                    cells = (load.__name__, type_, len(items), f"{_percent_right(ends):.0f}", *rest)
                    print("|", " | ".join(map(str, cells)), "|", flush=True)
    pooled["several_hops"] = pooled.pop("two_hops") + pooled.pop("three_hops")
    return [
        at_least(f"{type_}: % right", _percent_right(ends), 85) for type_, ends in pooled.items()
    ]


def _percent_right(ends: Counter[str]) -> float:
    return 100 * (ends["at once"] + ends["after asking"]) / ends.total()
