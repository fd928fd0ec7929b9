"""Link prediction, and whether a belief can be taken at its word."""

import random
from collections.abc import Sequence

import numpy as np
import torch

from benchmarks.proposals.graphs import Splits
from benchmarks.proposals.ranking import Filter, Sought, average_precision, ranks, reranked, summary
from benchmarks.targets import Target, at_least
from pliant.models.embeddings import Vectors
from pliant.models.link_prediction.calibrator import logits_of
from pliant.models.link_prediction.features import NAME_SIGNS
from pliant.models.link_prediction.predict import Brief, propose
from pliant.models.link_prediction.queries import Case, Inquiry
from pliant.models.link_prediction.ranker import train_ranker
from pliant.models.link_prediction.settings import ProposalSettings
from pliant.models.link_prediction.shortlists import shortlist
from pliant.models.link_prediction.train import Proposer
from pliant.models.link_prediction.training_episodes import triples, truth_of
from pliant.models.training.optimizer import Checkpointer

THRESHOLD = ProposalSettings().believed_above

_BANDS = (0, 0.1, 0.3, 0.5, 0.7, THRESHOLD, 1.001)
_OPEN_RELATIONS = 8


def measure(
    name: str, splits: Splits, count: int, proposer: Proposer, practice: Sequence[Case], bar: float
) -> list[Target]:
    web, everything = splits.train, np.concatenate([splits.valid, splits.test])
    tested = np.random.default_rng(0).permutation(splits.test)[:count]
    filter_, true = Filter(everything), triples(web.facts) | triples(everything)
    inquiries = {each: Inquiry(web, each) for each in np.unique(tested[:, 1]).tolist()}
    pairs = [
        p for n, each in inquiries.items() for p in filter_.seek(each, tested[tested[:, 1] == n])
    ]
    sought, nameless = zip(*pairs, strict=True)
    cases = [each.case for each in sought]
    before = ranks(sought, proposer.ranker.rank(cases).numpy())
    shortlists = shortlist(cases, proposer.ranker, proposer.scorer)
    ends, logits = shortlists.ends.numpy(), logits_of(proposer.head, shortlists).numpy()
    ranked, read = shortlists.measures[..., :2].permute(2, 0, 1).numpy()

    truth = truth_of(
        practice, [each.ends.tolist() for each in practice], true - triples(splits.test)
    )
    by_paths = train_ranker(list(map(_nameless, practice)), truth, Checkpointer())
    scores = by_paths.rank([_nameless(each.case) for each in nameless]).numpy()
    found = {
        "Pliant": (reranked(sought, before, ends, logits), logits),
        "Paths and name vectors": (before, ranked),
        "Paths alone": (ranks(nameless, scores), _scores_of(ends, nameless, scores)),
        "The language model alone, on the shortlist": (reranked(sought, before, ends, read), read),
    }
    is_true = ends == np.array([[each.end] for each in sought])
    print(f"\n| {name} | MRR | MR | Hits@1 | @3 | @10 | MAP |")
    for method, (own, judged) in found.items():
        print(
            f"| {method} | {summary(own)} | {_mean_precision(tested, cases, is_true, judged):.3f} |"
        )
    beliefs = torch.from_numpy(logits).sigmoid().numpy()
    precision = show_beliefs(is_true, beliefs, len(sought))
    show_open_graph(list(inquiries.values()), proposer, true)
    return [
        at_least(f"{name}: MRR", float((1 / found["Pliant"][0]).mean()), bar),
        at_least(f"{name}: % true above the threshold, among hard negatives", precision, 95),
    ]


def show_beliefs(is_true: np.typing.NDArray[np.bool], beliefs: Vectors, sought: int) -> float:
    """Returns the percentage true above the threshold. Every false candidate is a near miss."""
    bands = np.digitize(beliefs, _BANDS)
    for band in np.unique(bands):
        said, was = beliefs[bands == band].mean(), is_true[bands == band].mean()
        print(f"Belief {said:.2f}: {was:.2f} true, of {(bands == band).sum():,}")
    believed = is_true[beliefs > THRESHOLD]
    recall = believed.sum() / sought
    print(f"Above {THRESHOLD}: {believed.sum()} true of {len(believed)}; recall {recall:.3f}")
    return 100 * float(believed.sum()) / max(1, len(believed))


def show_open_graph(
    inquiries: Sequence[Inquiry], proposer: Proposer, true: set[tuple[int, int, int]]
) -> None:
    """As `pliant propose` runs. A fact that no split holds counts as false, so these are floors."""
    marks = [
        (each.belief, (each.subject, inquiry.relation, each.object) in true)
        for inquiry in random.Random(0).sample(inquiries, min(len(inquiries), _OPEN_RELATIONS))
        for each in propose(inquiry, proposer, Brief(100, ProposalSettings().least_belief))
    ]
    show_marks(marks)


def show_marks(marks: Sequence[tuple[float, bool]]) -> None:
    """Each is a proposal's belief, and whether it is true."""
    for least in (0, 0.5, THRESHOLD):
        own = [each for each in marks if each[0] > least]
        expected, true = (sum(each[n] for each in own) for n in (0, 1))
        found = f"{true} true of {len(own)}, where the beliefs add up to {expected:.0f}"
        print(f"On the open graph, above {least}: {found}", flush=True)


def _nameless(case: Case) -> Case:
    signs = case.signs.copy()
    signs[:, NAME_SIGNS] = 0
    return case._replace(signs=signs)


def _scores_of(
    ends: np.typing.NDArray[np.int64], sought: Sequence[Sought], scores: Vectors
) -> Vectors:
    is_same = ends[..., None] == np.stack([each.case.ends for each in sought])[:, None]
    return np.asarray(np.where(is_same, scores[:, None], -30).max(-1))


def _mean_precision(
    facts: np.typing.NDArray[np.int64],
    cases: Sequence[Case],
    is_true: np.typing.NDArray[np.bool],
    scores: Vectors,
) -> float:
    """True or false, among all the shortlisted candidates of a relation. Relations count alike."""
    relations = np.array([each.query.hop // 2 for each in cases])
    masks = [relations == each for each in np.unique(facts[:, 1])]
    return float(
        np.mean(
            [
                average_precision(is_true[n].ravel(), scores[n].ravel())
                for n in masks
                if is_true[n].any()
            ]
        )
    )
