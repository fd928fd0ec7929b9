"""A real Bot, taught one hop only, is asked every type in other words, about other entities."""

import tempfile
from collections import Counter
from pathlib import Path

import yaml

from benchmarks.arrivals import publish
from benchmarks.kinds import graphs
from benchmarks.kinds.quiz import Item, Quiz
from benchmarks.targets import Target, at_least
from pliant import Bot, Option
from pliant.adapters.demo.simulated_user import as_past_dialogues
from pliant.streams.log.topics import Topic
from tests.harness.processes import settle

QUESTIONS = 150
PATIENCE = 2

_GRAPHS = (graphs.yago11k, graphs.fb15k237, graphs.kdconv)


def sit(bot: Bot, item: Item, name: str) -> str:
    """The user takes the option that they meant, if it is offered."""

    def is_meant(option: Option) -> bool:
        is_path = option.relation is None or (option.path or [option.relation]) == item.path
        return is_path and option.entity in (None, *item.subjects)

    dialogue, asked = bot.start(), 0
    reply = dialogue.say(item.question)
    while reply.action in ("clarify", "ask_slot") and asked < PATIENCE:
        meant, asked = next(filter(is_meant, reply.options), None), asked + 1
        reply = dialogue.choose(meant) if reply.options else dialogue.say(name)
    if reply.action != "answer":
        return "unanswered"
    if set(map(str, reply.answers)) != item.answers:
        return "wrong"
    return "after asking" if asked else "at once"


def deploy(folder: Path, facts: graphs.Facts, quiz: Quiz) -> Bot:
    log, config = str(folder / "log"), folder / "pliant.yaml"
    config.write_text(facts.settings)
    turns, feedback = as_past_dialogues(quiz.lessons())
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
        quiz = Quiz(facts, wordings[load.__name__], is_test, seed)
        with tempfile.TemporaryDirectory() as folder, deploy(Path(folder), facts, quiz) as bot:
            for type_, items in quiz.items(QUESTIONS).items():
                if items:
                    ends = Counter(sit(bot, each, facts.names[each.subjects[0]]) for each in items)
                    pooled.setdefault(type_, Counter()).update(ends)
                    rest = (f"{100 * ends[end] / len(items):.0f}" for end in ("at once", "wrong"))
                    cells = (load.__name__, type_, len(items), f"{_right(ends):.0f}", *rest)
                    print("|", " | ".join(map(str, cells)), "|", flush=True)
    pooled["several_hops"] = pooled.pop("two_hops") + pooled.pop("three_hops")
    return [at_least(f"{type_}: % right", _right(ends), 85) for type_, ends in pooled.items()]


def _right(ends: Counter[str]) -> float:
    return 100 * (ends["at once"] + ends["after asking"]) / ends.total()
