"""Conversations in which questions about a graph interrupt the dialogues of a service."""

import random
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import yaml

from pliant.adapters.files.corpora.base import LoggedDialogue, LoggedTurn, build_library
from pliant.adapters.files.corpora.events import by_domain
from pliant.adapters.files.corpora.sgd import read_sgd
from pliant.adapters.files.source import Source
from pliant.adapters.model_provider import BundledModels
from pliant.models.dialogue.stock_replies import StockDomain
from pliant.models.dialogue.switch import Kind
from pliant.models.responses.hand_off_budget import HandOffBudget
from pliant.models.responses.selector import Selector
from pliant.models.training.questions.sample import Sample
from pliant.models.training.responses.few_shot import adapt, embed_domain

_INTERRUPTED_SHARE = 0.25
_OPENING_QUESTIONS = (0, 1, 2, 4)
_FOREIGN_SHARE = 0.06

Services = dict[str, list[LoggedDialogue]]


class Utterance(NamedTuple):
    kind: Kind
    sample: Sample
    reply: str | None = None
    """The logged stock reply."""


def sgd_services(data: Path) -> Services:
    files = sorted((data / "sgd").glob("*/dialogues_*.json*"))
    services = by_domain(dialogue for file in files for dialogue in read_sgd(Source(str(file))))
    return {name: random.Random(0).sample(found, len(found)) for name, found in services.items()}


def faq_lists() -> Services:
    """Return each model-written list as dialogues of one turn."""
    lists = yaml.safe_load(Path(__file__).with_name("faqs.yaml").read_text(encoding="utf-8"))
    return {
        name: [
            LoggedDialogue("", name, [LoggedTurn(question, f"reply {number}", text)])
            for number, (text, *questions) in enumerate(line.split("|") for line in lines)
            for question in questions
        ]
        for name, lines in lists.items()
    }


def family_of(service: str) -> str:
    return service.partition("_")[0]


def taught_domain(known: Sequence[LoggedDialogue], shots: int, encoder: str) -> StockDomain:
    """Fit the replies of some dialogues on the first few, as a worker does. None is handed off."""
    shipped, library = BundledModels(encoder), build_library(known)
    network = shipped.reply_network()
    embedder = shipped.encoder(network.encoder)
    data = embed_domain(library, [dialogue.transcript for dialogue in known[:shots]], embedder)
    selector = Selector(embedder, library, adapt(network.weights, data))
    return StockDomain(known[0].domain, selector, 0, HandOffBudget(0), "")


def conversations(
    questions: Sequence[Sample],
    dialogues: Sequence[LoggedDialogue],
    foreign: Sequence[str],
    rng: random.Random,
) -> Iterator[list[Utterance]]:
    """Yield a conversation for each dialogue, until the questions are used up."""
    left = list(questions)

    def others(count: int) -> Iterator[Utterance]:
        yield from (Utterance("query", left.pop()) for _ in range(min(count, len(left))))
        if rng.random() < _FOREIGN_SHARE:
            yield Utterance("person", Sample(rng.choice(foreign), None))

    for dialogue in dialogues:
        if not left:
            return
        utterances = list(others(rng.choice(_OPENING_QUESTIONS)))
        for said, reply, _ in dialogue.turns:
            utterances.append(Utterance("stock", Sample(said, None), reply))
            utterances += others(rng.choice((1, 1, 2)) * (rng.random() < _INTERRUPTED_SHARE))
        yield utterances


def foreign_to(service: str, services: Services, questions: Sequence[str]) -> list[str]:
    """Return openings of other kinds of service, and as many of these questions."""
    openings = [
        dialogue.turns[0].said
        for name, dialogues in services.items()
        for dialogue in dialogues[:10]
        if family_of(name) != family_of(service)
    ]
    return openings + random.Random(0).sample(questions, min(len(questions), len(openings)))
