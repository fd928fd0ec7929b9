"""Dialogue trees for people's questions, on graphs that the parser's network has not seen."""

import random
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from benchmarks.parser import spider
from benchmarks.parser.corpora import spider_sources
from benchmarks.parser.samples import NOW, Corpus
from benchmarks.queries.graphs import OVERNIGHT
from benchmarks.queries.offline import domains_of
from pliant.adapters.model_provider import BundledModels
from pliant.models.dialogue.context import DialogueContext
from pliant.models.dialogue.rewards import RewardWeights
from pliant.models.graph.store import Graph
from pliant.models.policy.rule_policy import RuleHead
from pliant.models.registry.bundle import ModelBundle
from pliant.models.relations.featurizer import Featurizer
from pliant.models.training.query_policy.askers import asker_of, asker_with_answer
from pliant.models.training.query_policy.dialogue_tree import Asker, Decision, play_out
from pliant.models.training.questions.sample import Sample

Trees = dict[str, list[Decision]]
"""By graph."""

_FOREIGN_SHARE = 0.05


def new_deployment(graph: Graph) -> DialogueContext:
    """Return a bot that has had no dialogue on this graph."""
    shipped = BundledModels("english")
    base = shipped.built_in_base()
    featurize = Featurizer(base, shipped.encoder(base.encoder))
    bundle = ModelBundle(0, featurize, {}, parser=shipped.parser())
    return DialogueContext(graph, graph.taxonomy, bundle, RuleHead())


def trees_of(context: DialogueContext, askers: Iterable[Asker]) -> list[Decision]:
    return [play_out(context, asker, NOW, RewardWeights()) for asker in askers]


def for_training(data: Path) -> Trees:
    """Use the databases of Spider's training split that were held out of the parser's."""
    return _of_corpora([source.load(data) for source in spider_sources(data, held_out=True)], None)


def of_spider(data: Path, count: int) -> Trees:
    """Use Spider's validation databases. A user's meaning is the description of the gold query."""
    names = spider.graph_names(data, "validation")
    return _of_corpora([spider.corpus(data, name) for name in names], count)


def of_overnight(data: Path, split: str, count: int) -> Trees:
    """A user's meaning is the canonical sentence that the question's author was given."""
    trees = {}
    for domain in domains_of(replace(OVERNIGHT, split=split), data):
        context = new_deployment(domain.graph)
        askers = [
            asker_with_answer(question, canonical, label.rows or (), domain.graph)
            for question, label, canonical in domain.past[:count]
        ]
        foreign = domain.foreign[: int(_FOREIGN_SHARE * count)]
        askers += [asker_of(Sample(text, None), context, NOW) for text in foreign]
        trees[domain.name] = trees_of(context, askers)
    return trees


def _of_corpora(corpora: Sequence[Corpus], count: int | None) -> Trees:
    """Add some questions about the other graphs, which have no answer."""
    trees = {}
    for corpus in corpora:
        rng, context = random.Random(corpus.name), new_deployment(corpus.graph)
        own = rng.sample(corpus.samples, min(len(corpus.samples), count or len(corpus.samples)))
        others = [s.question for other in corpora if other is not corpus for s in other.samples]
        foreign = [
            Sample(text, None) for text in rng.sample(others, int(_FOREIGN_SHARE * len(own)))
        ]
        trees[corpus.name] = trees_of(context, (asker_of(s, context, NOW) for s in own + foreign))
    return trees
