"""Training the parser's network: first on single questions, and then on conversations too."""

import itertools
import os
import random
import sys
import time
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import cache, partial
from multiprocessing import get_context
from pathlib import Path
from typing import NamedTuple

import torch

from benchmarks.parser import spider
from benchmarks.parser.corpora import Source, domain_of, generated_sources, spider_sources
from benchmarks.parser.samples import NOW
from pliant.models.embeddings import Vectors
from pliant.models.nlu.parser import Parser
from pliant.models.nlu.reranking import UNTRAINED
from pliant.models.nlu.tokens import tokenize
from pliant.models.nlu.word_vectors import WordVectors
from pliant.models.training.parser.example_maker import ExampleMaker
from pliant.models.training.parser.examples import Batch, Example, collate
from pliant.models.training.parser.pretraining import Plan, initial_weights, pretrain
from pliant.models.training.questions.sample import Sample

_VARIANTS = 3  # of each Spider question
_FOREIGN_SHARE = 0.04
_BUCKETS = 96  # parts of batches that are drawn together and sorted by size, to save padding
_MIN_GRAPHS = 5


class Mixture(NamedTuple):
    """How many graphs are generated, and how a batch is drawn."""

    english_graphs: int = 1200
    chinese_graphs: int = 460
    spider_share: float = 0.3
    part_size: int = 24
    parts_per_batch: int = 3
    in_conversation: bool = False


QUESTIONS = (Mixture(), Plan(10_000))
CONVERSATIONS = (Mixture(700, 240, 0.33, in_conversation=True), Plan(3_000, learning_rate=1.8e-3))


def gather(
    data: Path, vectors_file: Path, mixture: Mixture, known_words: Iterable[str] = ()
) -> tuple[list[str], list[Example], list[Example]]:
    """Return the network's vocabulary, the examples from Spider, and the generated ones."""
    real, english, chinese = (
        [source.in_conversations(mixture.in_conversation) for source in sources]
        for sources in (
            spider_sources(data, held_out=False),
            generated_sources("en", mixture.english_graphs, held_out=False),
            generated_sources("zh", mixture.chinese_graphs, held_out=False),
        )
    )
    asked = [
        (str(s.key), gold.question) for s in real for gold in spider.questions(data, str(s.key))
    ]
    said = [
        (str(s.key), text)
        for s in real
        if s.in_conversation
        for text in spider.later_turns(data, str(s.key))
    ]
    for corpus in (source.load(data) for source in english[:250] + chinese[:120]):
        for sample in corpus.samples:
            is_alone = not (sample.previous or sample.small_talk)
            (asked if is_alone else said).append((domain_of(corpus), sample.question))
    vocabulary = list(dict.fromkeys([*known_words, *common_words(asked + said)]))

    sources = [*real, *english, *chinese]
    foreign = [random.Random(n).sample(asked, 24) for n in range(len(sources))]
    work = partial(_examples, data, vectors_file, vocabulary)
    with ProcessPoolExecutor(mp_context=get_context("fork")) as pool:
        made = list(pool.map(work, sources, foreign, chunksize=2))
    for kind, part in (("Spider", made[: len(real)]), ("generated", made[len(real) :])):
        skipped = sum((reasons for _, reasons in part), Counter[str]())
        count = sum(len(examples) for examples, _ in part)
        print(f"{count:,} {kind} examples; left out: {dict(skipped)}", file=sys.stderr)
    examples = [examples for examples, _ in made]
    parts = (examples[: len(real)], examples[len(real) :])
    from_spider, generated = (list(itertools.chain.from_iterable(part)) for part in parts)
    return vocabulary, from_spider, generated


def train(
    vocabulary: Sequence[str],
    from_spider: Sequence[Example],
    generated: Sequence[Example],
    vectors: WordVectors,
    mixture: Mixture,
    plan: Plan,
    learned: Mapping[str, Vectors] | None = None,
) -> Parser:
    """Return a parser whose network is trained, and whose reranker is not. Uses a GPU if any.

    Training continues from the weights `learned`, which may be for a shorter vocabulary.
    """
    torch.manual_seed(0)
    torch.set_flush_denormal(True)
    torch.set_float32_matmul_precision("high")
    device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
    workers = min(4, os.cpu_count() or 1) if device.type == "cuda" else 0
    stream = _Batches(from_spider, generated, mixture)
    batches = torch.utils.data.DataLoader(stream, batch_size=None, num_workers=workers)
    began, losses = time.monotonic(), []

    def report(step: int, loss: torch.Tensor) -> None:
        losses.append(loss)
        if (step + 1) % max(1, plan.steps // 10) == 0:
            mean, seconds = float(torch.stack(losses).mean()), time.monotonic() - began
            print(f"step {step + 1}: loss {mean:.3f} after {seconds:.0f} s", file=sys.stderr)
            losses.clear()

    start = initial_weights(plan, vectors.width, len(vocabulary))
    for name, tensor in (learned or {}).items():
        start[name][: len(tensor)] = torch.tensor(tensor)
    trained = pretrain(start, batches, plan, device, report)
    weights = {name: tensor.numpy() for name, tensor in trained.items()}
    return Parser(weights | {"reranker": UNTRAINED}, vocabulary, vectors)


@cache
def _vectors(file: Path) -> WordVectors:
    return WordVectors.from_bytes(file.read_bytes())


def _examples(
    data: Path,
    vectors_file: Path,
    vocabulary: Sequence[str],
    source: Source,
    foreign: Sequence[tuple[str, str]],
) -> tuple[list[Example], Counter[str]]:
    corpus, rows = source.load(data), {word: row for row, word in enumerate(vocabulary, 1)}
    answers = [sample.previous for sample in corpus.samples if sample.previous]
    rng = random.Random(corpus.name)
    maker = ExampleMaker(corpus.graph, NOW, _vectors(vectors_file), rows, rng, answers)
    samples = corpus.samples
    if source.kind == "spider":
        samples += [sample for sample in samples if sample.previous]  # they are few
        samples = [maker.varied(sample) for sample in samples * _VARIANTS]
    others = [text for domain, text in foreign if domain != domain_of(corpus)]
    count = round(_FOREIGN_SHARE * len(samples))
    samples += [Sample(text, None, lacks="relation") for text in others[:count]]
    return list(maker.examples(samples)), maker.skipped


class _Batches(torch.utils.data.IterableDataset[list[Batch]]):
    def __init__(
        self, from_spider: Sequence[Example], generated: Sequence[Example], mixture: Mixture
    ) -> None:
        self._from_spider, self._generated, self._mixture = from_spider, generated, mixture

    def __iter__(self) -> Iterator[list[Batch]]:
        rng, size = random.Random(torch.initial_seed()), self._mixture.part_size
        real = round(self._mixture.spider_share * size * _BUCKETS)
        while True:
            drawn = rng.choices(self._from_spider, k=real)
            drawn += rng.choices(self._generated, k=size * _BUCKETS - real)
            drawn.sort(key=lambda example: len(example.tags))
            for first in range(0, len(drawn), 4 * size):
                alike = drawn[first : first + 4 * size]
                drawn[first : first + 4 * size] = sorted(alike, key=lambda e: len(e.actions))
            firsts = rng.sample(range(0, len(drawn), size), _BUCKETS)
            parts = (collate(drawn[first : first + size]) for first in firsts)
            while batch := list(itertools.islice(parts, self._mixture.parts_per_batch)):
                yield batch


def common_words(questions: Iterable[tuple[str, str]]) -> list[str]:
    """Return the tokens that occur in questions about several graphs, given (graph, question).

    Only these get an embedding of their own, so that the network cannot memorise one graph's words.
    """
    graphs: defaultdict[str, set[str]] = defaultdict(set)
    for graph, question in questions:
        for token in tokenize(question):
            graphs[token.folded].add(graph)
    kept = (word for word, found in graphs.items() if len(found) >= _MIN_GRAPHS)
    return sorted(word for word in kept if not word.isdigit())
