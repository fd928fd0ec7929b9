"""Training questions, generated from model-written domains and templates.

Each call builds a small random graph of one domain and writes questions about it, each with its
query. Labels, names and wordings are drawn anew, so that a parser cannot learn any one schema.
"""

from random import Random
from typing import Literal

from benchmarks.parser.generated import times
from benchmarks.parser.generated.conversations import draw_turn
from benchmarks.parser.generated.worlds import WorldBuilder
from benchmarks.parser.samples import Corpus
from pliant.adapters.wordings import lexicon_of
from pliant.models.graph.store import Graph
from pliant.models.training.questions.sample import Sample
from pliant.models.training.questions.writer import FORMS, draw_sample

_FORMS = FORMS | {times.at_time: 10, times.succession: 7}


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
        if sample := draw_sample(builder.world, rng, _FORMS):
            samples.append(draw_turn(builder.world, rng, sample) if in_conversation else sample)
    return Corpus(f"{language}/{domain}/{seed}", graph, samples)
