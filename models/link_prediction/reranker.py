"""The optional reranker: a cross-encoder and a MAML head, which score each shortlist again."""

import random
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass

from torch import Tensor

from pliant.models.link_prediction.cross_encoder import CrossEncoder, fine_tune
from pliant.models.link_prediction.maml_head import (
    HeadTask,
    LabelledShortlists,
    adapt,
    head_logits,
)
from pliant.models.link_prediction.paths import NONE
from pliant.models.link_prediction.queries import CandidateSet
from pliant.models.link_prediction.ranker import Ranker
from pliant.models.link_prediction.shortlists import SHORTLISTED, shortlist
from pliant.models.link_prediction.training_episodes import (
    RelationEpisode,
    TrainingQueries,
    label_targets,
)
from pliant.models.link_prediction.verbalization import FactText, Triple, corrupt, fact_text
from pliant.models.training.optimizer import Checkpointer, Tensors

_HEAD_SHARE = 0.15
_QUERIES_PER_TASK = 24


@dataclass(frozen=True)
class Reranker:
    encoder: CrossEncoder
    head: Tensors

    def score(
        self, sets: Sequence[CandidateSet], ranker: Ranker, support: Sequence[CandidateSet] = ()
    ) -> tuple[Tensor, Tensor]:
        """Return the shortlisted targets and their logits, after adapting the head to `support`."""
        labelled = label_shortlists(support, ranker, self.encoder) if support else None
        shortlists = shortlist(sets, ranker, self.encoder)
        return shortlists.targets, head_logits(adapt(self.head, labelled), shortlists).detach()


def train_encoder(
    queries: TrainingQueries, ranker: Ranker, encoder: CrossEncoder, checkpointer: Checkpointer
) -> list[HeadTask]:
    """Fine-tune the cross-encoder in place, and return the tasks for meta-training its head."""
    rng, sets, true = random.Random(0), queries.for_hidden, queries.true
    # The head must see the cross-encoder's scores for facts that it was not trained on.
    split, episodes = 1 + int(_HEAD_SHARE * len(sets)), list(queries.episodes)
    for first in range(0, split, _QUERIES_PER_TASK):
        episodes.append(RelationEpisode([], sets[first:split][:_QUERIES_PER_TASK]))
    rng.shuffle(episodes)
    held_out = {found.query.fact(n) for found in sets[:split] for n in found.targets.tolist()}
    examples = list(_examples(sets[split:], ranker, queries.facts, held_out, true, rng))
    fine_tune(encoder, examples, checkpointer)
    tasks = []
    for support, query in episodes:
        labelled = label_shortlists(support, ranker, encoder) if support else None
        tasks.append(HeadTask(labelled, label_shortlists(query, ranker, encoder, true)))
        checkpointer.advance("shortlists", len(tasks), len(episodes))
    return tasks


def label_shortlists(
    sets: Sequence[CandidateSet],
    ranker: Ranker,
    encoder: CrossEncoder,
    true: Container[Triple] | None = None,
) -> LabelledShortlists:
    """Shortlist and label the candidates. By default, only the required targets are true."""
    if true is None:
        true = {found.query.fact(found.query.required) for found in sets}
    shortlists = shortlist(sets, ranker, encoder)
    return LabelledShortlists(shortlists, label_targets(sets, true, shortlists.targets))


def _examples(
    sets: Sequence[CandidateSet],
    ranker: Ranker,
    facts: Sequence[Triple],
    held_out: Container[Triple],
    true: Container[Triple],
    rng: random.Random,
) -> Iterator[tuple[FactText, bool]]:
    """Yield for each query a true fact, a hard negative and, half of the time, a corrupted fact."""
    orders = ranker.score(sets).argsort(descending=True).numpy()
    for (context, query, targets, _), order in zip(sets, orders, strict=True):
        ranked = [query.fact(target) for target in targets[order].tolist() if target != NONE]
        positives = [fact for fact in ranked if fact in true and fact not in held_out]
        negatives = [fact for fact in ranked[:SHORTLISTED] if fact not in true]
        if not (positives and negatives):
            continue
        fact = rng.choice(positives)
        yield context.verbalize(fact), True
        yield context.verbalize(rng.choice(negatives)), False
        if rng.random() < 0.5 and (corrupted := corrupt(fact, negatives, facts, true, rng)):
            false, paths_from = corrupted
            paths = context.verbalize(paths_from).paths
            yield FactText(fact_text(context.graph, false), paths), False
