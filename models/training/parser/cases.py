"""One labelled question in training: finding its right queries, and scoring adaptations on it."""

from dataclasses import dataclass, field

import numpy as np

from pliant.models.nlu.adaptation import Adaptation
from pliant.models.nlu.parser import Encoded, Parser, answer_key
from pliant.models.nlu.previous import Previous
from pliant.models.nlu.search import Derivation, log_softmax
from pliant.models.query.executor import Executor
from pliant.models.release.offline_gate import ParserEvidence
from pliant.models.training.parser.calibration import Outcome
from pliant.models.training.parser.evidence import (
    WIDE_BEAM,
    Actions,
    Evidence,
    Judge,
    derivation_of,
    evidence_of,
    right_among,
)

_CONFIDENT = 0.72
_SEARCHES = 2  # after so many, a label's answer is taken to be out of the grammar's reach


@dataclass(eq=False)
class Case:
    """A labelled question with its derivations. It is cached, because finding them is slow."""

    encoded: Encoded
    judge: Judge
    executor: Executor
    code: int
    """The hash of the question and its label, from `fine_tuning.code_of`."""
    previous: Previous | None = None
    right: list[Actions] = field(default_factory=list)
    wrong: list[Actions] = field(default_factory=list)
    evidence: Evidence | None = None
    """The features of `right` and `wrong`, under the network of `encoded`."""
    searches: int = 0
    under_live: Outcome | None = None
    """How the live adaptation ranks its candidates, within one job."""
    held_out: Outcome | None = None
    """How an adaptation that was fitted without it ranked its candidates."""


def search_case(parser: Parser, case: Case, guide: Adaptation | None) -> bool:
    """Look for a case's right derivations, unless it has some. Return whether it now does."""
    if case.right or case.searches == _SEARCHES:
        return False
    case.searches += 1
    if case.judge.query and (given := derivation_of(case.judge.query, case.encoded)):
        case.right = [given]
    elif case.judge.corrects_only_a_name:
        # The question lacks the name that was meant, and its wording was read rightly.
        case.searches = _SEARCHES
        return False
    elif case.judge.knows_answer:
        if case.searches == 1:
            derivations = parser.derive(case.encoded, guide)
            case.under_live = outcome_of(parser, case, guide, derivations)
            case.right = right_among(derivations, case.judge)
        if not case.right:
            derivations = parser.derive(case.encoded, guide, beam=WIDE_BEAM)
            case.right = right_among(derivations, case.judge)
    refused = (derivation_of(query, case.encoded) for query in case.judge.refused)
    case.wrong = [actions for actions in refused if actions and actions not in case.right]
    case.evidence = None
    return bool(case.right)


def evidence_under(parser: Parser, case: Case, start: Adaptation) -> Evidence:
    """Return a case's evidence under an adaptation's network, computing it only if that changed."""
    encoded = parser.encoded_for(case.encoded, start)
    if encoded is not case.encoded:
        case.encoded, case.evidence, case.held_out = encoded, None, None
    case.evidence = case.evidence or evidence_of(encoded, case.right, case.wrong)
    return case.evidence


def outcome_of(
    parser: Parser,
    case: Case,
    adaptation: Adaptation | None,
    derivations: list[Derivation] | None = None,
) -> Outcome:
    """Return how an adaptation ranks a case's candidates, and which of those are right."""
    encoded = parser.encoded_for(case.encoded, adaptation)
    ranking = parser.rank(encoded, derivations or parser.derive(encoded, adaptation), case.executor)
    right = [case.judge.is_right(c.query, c.result) for c in ranking.candidates]
    keys = [answer_key(c.query, c.result, case.executor.title) for c in ranking.candidates]
    is_right = [*right, False, False, not any(right)]
    return Outcome(ranking.signals, is_right, [keys.index(key) for key in keys])


def compare(
    parser: Parser,
    after: dict[Case, Outcome | None],
    live: Adaptation | None,
    new: Adaptation,
) -> ParserEvidence | None:
    """Count the cases that a new adaptation gains and loses against the live one."""

    def verdict(outcome: Outcome, adaptation: Adaptation | None) -> tuple[bool, bool]:
        """Return whether the likeliest answer is right, and whether it is confident and wrong."""
        weights = parser.weights["reranker"] + (adaptation.reranker if adaptation else 0)
        probabilities = np.exp(log_softmax(outcome.signals @ weights))[: len(outcome.answers)]
        by_answer = np.bincount(np.array(outcome.answers, int), probabilities, minlength=1)
        is_right = bool(outcome.answers) and outcome.is_right[int(by_answer.argmax())]
        return is_right, not is_right and bool(by_answer.max() >= _CONFIDENT)

    pairs = [
        (verdict(case.under_live or outcome_of(parser, case, live), live), verdict(outcome, new))
        for case, outcome in after.items()
        if outcome
    ]
    if not pairs:
        return None
    return ParserEvidence(
        questions=len(pairs),
        gained=sum(now[0] and not before[0] for before, now in pairs),
        lost=sum(before[0] and not now[0] for before, now in pairs),
        wrong_before=sum(before[1] for before, _ in pairs),
        wrong_after=sum(now[1] for _, now in pairs),
    )
