"""Rebuild the query parser that ships in adapters/bases: `make base DATA=folder`.

It is trained on the `train` split of Spider and CoSQL and on generated questions, and on nothing
else. docs/explanation/parser.md describes the stages.
"""

import argparse
import random
import time
from pathlib import Path

from benchmarks import ROOT
from benchmarks.parser import pretraining
from benchmarks.parser.calibration import calibrated
from benchmarks.parser.corpora import generated_sources, spider_sources
from benchmarks.parser.pretraining import Mixture
from benchmarks.parser.samples import NOW
from benchmarks.parser.word_vectors import distil
from pliant.models.nlu.parser import Parser
from pliant.models.nlu.reranking import UNTRAINED
from pliant.models.nlu.word_vectors import WordVectors
from pliant.models.training.parser.example_maker import ExampleMaker
from pliant.models.training.parser.examples import Example
from pliant.models.training.parser.pretraining import Plan
from pliant.models.training.parser.replay import dump_examples

BASES = ROOT / "adapters" / "bases"
STAGES = ("vectors", "network", "conversations", "finish")

_OFF_TOPIC_QUESTIONS = {"en": 36, "zh": 12}
_REPLAYED_PER_GRAPH = 16
_MAX_NODES_REPLAYED = 56


def trained(
    data: Path, vectors_file: Path, mixture: Mixture, plan: Plan, start: Parser | None = None
) -> Parser:
    """Train a network from random weights, or from those of `start`."""
    examples = pretraining.gather(data, vectors_file, mixture, start.vocabulary if start else ())
    vectors = WordVectors.from_bytes(vectors_file.read_bytes())
    learned = start.network_weights if start else None
    return pretraining.train(*examples, vectors, mixture, plan, learned)


def finished(parser: Parser, data: Path) -> Parser:
    """Add the reranker and the off-topic questions to a network."""
    real = [source.in_conversations().load(data) for source in spider_sources(data, held_out=True)]
    generated = [*generated_sources("en", 16, True), *generated_sources("zh", 10, True)]
    parser = calibrated(
        parser, real, [source.in_conversations().load(data, 60) for source in generated]
    )

    english, chinese = (
        generated_sources(language, _OFF_TOPIC_QUESTIONS[language], held_out=False)
        for language in ("en", "zh")
    )
    mixed = [english.pop() if n % 4 < 3 else chinese.pop() for n in range(len(english + chinese))]
    parser.off_topic = [source.load(data, 1).samples[0].question for source in mixed]
    return parser


def replayed(parser: Parser, data: Path) -> list[Example]:
    """Return some of the generated training examples. Small ones are quicker to replay.

    Spider's are left out, because a question can be read back from its example.
    """
    sources = [
        *generated_sources("en", 110, held_out=False),
        *generated_sources("zh", 20, held_out=False),
    ]
    rng, examples = random.Random(0), list[Example]()
    for corpus in (source.in_conversations().load(data, _REPLAYED_PER_GRAPH) for source in sources):
        maker = ExampleMaker(corpus.graph, NOW, parser.vectors, parser.vocabulary, rng)
        examples += maker.examples(corpus.samples)
    return [example for example in examples if len(example.tags) <= _MAX_NODES_REPLAYED]


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("data", type=Path)
    arguments.add_argument(
        "--from", dest="first", choices=STAGES, default=STAGES[0], help="keep the earlier stages"
    )
    args = arguments.parse_args()
    stages, started = STAGES[STAGES.index(args.first) :], time.monotonic()
    vectors_file, parser_file = BASES / "word-vectors.safetensors", BASES / "parser.safetensors"
    if "vectors" in stages:
        vectors_file.write_bytes(distil().to_bytes())
    if "network" in stages:
        parser_file.write_bytes(trained(args.data, vectors_file, *pretraining.QUESTIONS).to_bytes())
    if "conversations" in stages:
        start = Parser.from_bytes(parser_file.read_bytes(), vectors_file.read_bytes())
        continued = trained(args.data, vectors_file, *pretraining.CONVERSATIONS, start)
        parser_file.write_bytes(continued.to_bytes())
    parser = Parser.from_bytes(parser_file.read_bytes(), vectors_file.read_bytes())
    parser = parser.with_weights({"reranker": UNTRAINED})
    parser_file.write_bytes(finished(parser, args.data).to_bytes())
    (BASES / "parser-replay.xz").write_bytes(dump_examples(replayed(parser, args.data)))
    print(f"{parser_file.name}: built in {(time.monotonic() - started) / 60:.0f} min")


if __name__ == "__main__":
    main()
