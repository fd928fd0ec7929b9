"""Training questions, generated from model-written domains and templates.

Each call builds a small random graph of one domain and writes questions about it, each with its
query. Labels, names and wordings are drawn anew, so that a parser cannot learn any one schema.
"""

import re
from collections.abc import Callable
from random import Random
from typing import Literal

from benchmarks.parser.generated import listings, lookups, times
from benchmarks.parser.generated.conversations import draw_turn
from benchmarks.parser.generated.drafts import Draft, Twist
from benchmarks.parser.generated.lexicon import lexicon_of
from benchmarks.parser.generated.schema import World
from benchmarks.parser.generated.styles import finish
from benchmarks.parser.generated.templates import UnsuitableError
from benchmarks.parser.generated.worlds import WorldBuilder
from benchmarks.parser.samples import Corpus, Sample
from pliant.models.graph.store import Graph

_Form = Callable[[Draft], lookups.Question]
_WEIGHTS: dict[_Form, int] = {
    lookups.lookup: 44, lookups.hops: 16, lookups.count_of_entity: 4, lookups.record_lookup: 12,
    lookups.peer_lookup: 28, lookups.peer_hops: 12, lookups.absent_hop: 4,
    lookups.lookup_besides: 2, lookups.several_columns: 2, lookups.several_entities: 4,
    lookups.two_questions: 3, lookups.choice: 7,
    lookups.yes_or_no: 14, listings.items: 50, listings.count: 11, listings.exists: 3,
    listings.attributes: 8, listings.count_distinct: 2, listings.aggregate: 8,
    listings.superlative: 20, listings.sorting: 4, listings.by_link_count: 9, listings.grouped: 6,
    listings.set_operation: 1, times.at_time: 10, times.succession: 7,
}  # fmt: skip
_FORMS = [form for form, weight in _WEIGHTS.items() for _ in range(weight)]
_FORMS_WITH_TWIST = _FORMS + [lookups.lookup] * 80
_MAX_WORDS_WITH_PRONOUN = 11
_TWISTS: list[Twist | None] = [None] * 81
_TWISTS += ["pronoun"] * 8
_TWISTS += ["unknown name"] * 4
_TWISTS += ["absent relation"] * 4
_ATTEMPTS_PER_FORM = 4
_FORMS_PER_TWIST = 8


def generate(
    seed: int, language: Literal["en", "zh"], count: int, in_conversation: bool = False
) -> Corpus:
    """Return a new graph and `count` questions about it. The same arguments give the same.

    With `in_conversation`, over half of them follow an earlier answer, or are small talk.
    """
    rng, lexicon = Random(f"{language} {seed}"), lexicon_of(language)
    domain = list(lexicon.domains)[seed % len(lexicon.domains)]
    builder = WorldBuilder(lexicon, lexicon.domains[domain], rng)
    while sum("inverse" not in side.words for side in builder.world.sides) < 3:
        builder = WorldBuilder(lexicon, lexicon.domains[domain], rng)
    graph = Graph()
    graph.update((1, element) for element in builder.elements)
    samples: list[Sample] = []
    while len(samples) < count:
        if sample := _draw_sample(builder.world, rng):
            samples.append(draw_turn(builder.world, rng, sample) if in_conversation else sample)
    return Corpus(f"{language}/{domain}/{seed}", graph, samples)


def _draw_sample(world: World, rng: Random) -> Sample | None:
    if rng.random() < 0.006:
        draft = Draft(world, rng, None)
        return Sample(finish(draft, draft.say("off topic")), None, _any_topic(draft), "relation")
    twist = rng.choice(_TWISTS)
    for _ in range(_FORMS_PER_TWIST):
        form = rng.choice(_FORMS_WITH_TWIST if twist else _FORMS)
        for _ in range(_ATTEMPTS_PER_FORM):
            try:
                return _write(Draft(world, rng, twist), form)
            except UnsuitableError:
                continue
    return None


def _write(draft: Draft, form: _Form) -> Sample:
    text, query = form(draft)
    if draft.twist and not (draft.topic or draft.unknown_name or draft.absent):
        raise UnsuitableError
    length = len(text.split()) if draft.is_english else len(text) // 2
    if draft.topic and length > _MAX_WORDS_WITH_PRONOUN:
        raise UnsuitableError
    question = finish(draft, text)
    if draft.absent and draft.topic:
        return Sample(question, None, draft.topic[0], "relation", _absent_words(draft, question))
    if draft.topic:
        if draft.chance(0.1):
            return Sample(question, None, lacks="entity")
        return Sample(question, query, draft.topic[0])
    if draft.absent:
        return Sample(question, None, _any_topic(draft), "relation", _absent_words(draft, question))
    if draft.unknown_name:
        found = re.search(re.escape(draft.unknown_name), question, re.IGNORECASE)
        if not found:
            raise UnsuitableError
        return Sample(question, None, _any_topic(draft, 0.25), "entity", found[0])
    return Sample(question, query, _any_topic(draft))


def _any_topic(draft: Draft, share: float = 0.095) -> str | None:
    """Now and then return a topic that has nothing to do with the question."""
    if not draft.chance(share):
        return None
    return str(draft.rng.choice(draft.rng.choice(draft.world.kinds).members))


def _absent_words(draft: Draft, question: str) -> str:
    """Return the longest run of the question's words that name the absent relation."""
    assert draft.absent
    spoken = " ".join(draft.verbatim).lower()
    vocabulary = [word for word in draft.absent.entry.vocabulary if word not in spoken]
    word = "|".join(map(re.escape, sorted(vocabulary, key=lambda word: (-len(word), word))))
    pattern = rf"\b(?:{word})\b(?: (?:of )?(?:{word})\b)*" if draft.is_english else f"(?:{word})+"
    runs: list[str] = re.findall(pattern, question, re.IGNORECASE) if word else []
    if not runs:
        raise UnsuitableError
    return max(runs, key=len)
