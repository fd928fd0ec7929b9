"""Fitting the parser's adaptation to one graph's labelled questions, with the gate's evidence."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import tzinfo
from typing import NamedTuple

import numpy as np

from pliant.models.graph.store import Graph
from pliant.models.instants import Instant
from pliant.models.learning.gate import ParserEvidence
from pliant.models.nlu.actions import Keyword
from pliant.models.nlu.adaptation import Adaptation
from pliant.models.nlu.grammar import follow
from pliant.models.nlu.labels import ParserLabel
from pliant.models.nlu.lexicon import Lexicon
from pliant.models.nlu.parser import RANKING_BUDGET, Encoded, Parser, answer_key
from pliant.models.nlu.search import Beam, Derivation, log_softmax
from pliant.models.nlu.training.calibration import Outcome, fit_reranker
from pliant.models.nlu.training.descent import MetaParameters, descend, problem_of, row_names
from pliant.models.nlu.training.evidence import (
    WIDE_BEAM,
    Actions,
    Evidence,
    Judge,
    derivation_of,
    evidence_of,
    right_among,
)
from pliant.models.nlu.training.examples import example_of
from pliant.models.nlu.training.fine_tuning import (
    HELD_OUT_SHARE,
    MIN_LABELS,
    code_of,
    fine_tune,
    is_due,
)
from pliant.models.query.executor import Executor
from pliant.models.query.query import Query, as_lookup, main_path

FOLDS = 3
MAX_HELD_OUT = 96
MAX_REPLAYED = 24
"""How many older questions the gate asks again."""

_CONFIDENT = 0.72
_SEARCHES = 2  # for one label's answer, before it is taken to be out of the grammar's reach
_RERANKER_PRECISION = 12.0
_REFUSALS = {Keyword.NO_RELATION, Keyword.NO_ENTITY}
_FIRST_ACTION = Beam(width=1, margin=0.1)


class Lesson(NamedTuple):
    """A question and its label. It is fresh if the live adaptation was fitted without it."""

    question: str
    label: ParserLabel
    is_fresh: bool
    time: Instant = 0
    """When it was asked. The label's answer is that of the facts then."""


@dataclass(eq=False)
class _Case:
    """What is known of one lesson. It is kept from job to job, since finding it is slow."""

    encoded: Encoded
    judge: Judge
    executor: Executor
    code: int
    right: list[Actions] = field(default_factory=list)
    wrong: list[Actions] = field(default_factory=list)
    evidence: Evidence | None = None
    """Of `right` and `wrong`, under the network of `encoded`."""
    searches: int = 0
    under_live: Outcome | None = None
    """How the live adaptation ranks its candidates, within one job."""
    held_out: Outcome | None = None
    """How an adaptation that was fitted without it ranked its candidates."""


class AdaptationTrainer:
    """Fits adaptations for one graph. Keep one for all jobs, because it caches."""

    def __init__(
        self,
        graph: Graph,
        zone: tzinfo,
        steps: MetaParameters | None = None,
        fine_tunes: bool = True,
    ) -> None:
        self._graph, self._zone, self._steps, self._fine_tunes = graph, zone, steps, fine_tunes
        self._lexicon: Lexicon | None = None
        self._cases: dict[tuple[str, ParserLabel], _Case | None] = {}
        self._off_topic: list[_Case] | None = None
        self._executors: dict[Instant, Executor] = {}

    def fit(
        self, parser: Parser, lessons: Sequence[Lesson], live: Adaptation | None, now: Instant
    ) -> tuple[Adaptation, ParserEvidence | None]:
        """Return an adaptation that is fitted to all the lessons, and how it compares with `live`.

        Labels that give only an answer are handled by expectation-maximisation: search for queries
        with that answer, fit, and search again for those that were not found.
        """
        every = self._prepared(parser, lessons, now)
        start = self._fine_tuned(parser, list(every), live, now)
        cases = {
            case: is_fresh for case, is_fresh in every.items() if case.code not in start.tuned_on
        }
        adaptation = self._descend(parser, start, list(cases), now)
        if [case for case in cases if _search(parser, case, adaptation)]:
            adaptation = self._descend(parser, start, list(cases), now)

        judged = [case for case in cases if case.judge.query or case.judge.knows_answer]
        held = [case for case in judged if cases[case] or case.held_out is None][-MAX_HELD_OUT:]
        for fold in (set(held[n::FOLDS]) for n in range(min(FOLDS, len(held)))):
            trial = self._descend(parser, start, [case for case in cases if case not in fold], now)
            for case in fold:
                case.held_out = _outcome(parser, case, trial)
        shipped = parser.weights["reranker"]
        if outcomes := [case.held_out for case in judged if case.held_out]:
            precision = np.full(len(shipped), _RERANKER_PRECISION, np.float32)
            correction = fit_reranker(outcomes, shipped, precision) - shipped
            adaptation = replace(adaptation, reranker=correction)

        after = {case: case.held_out for case in held if cases[case]}
        older = [case for case in judged if not cases[case] and case.right]
        for case in older[:: 1 + len(older) // MAX_REPLAYED]:
            after[case] = _outcome(parser, case, adaptation)
        evidence = _compared(parser, after, live, adaptation)
        for case in every:
            case.under_live = None
            case.executor.forget()
        return adaptation, evidence

    def _prepared(
        self, parser: Parser, lessons: Sequence[Lesson], now: Instant
    ) -> dict[_Case, bool]:
        """Return each lesson's case, and whether it is fresh."""
        if (lexicon := parser.lexicon(self._graph)) is not self._lexicon:
            self._lexicon, self._cases, self._off_topic = lexicon, {}, None
        known, self._cases, self._executors = self._cases, {}, {}
        fresh: dict[_Case, bool] = {}
        has_history = any(schema_field.is_dated for schema_field in lexicon.schema.fields)
        for question, label, is_fresh, time in lessons:
            key = (question, label)
            if key not in known:
                known[key] = self._case(parser, question, label, time or now, has_history)
            self._cases[key] = case = known[key]
            fresh |= {case: fresh.get(case, True) and is_fresh} if case else {}
        return fresh

    def _case(
        self, parser: Parser, question: str, label: ParserLabel, at: Instant, has_history: bool
    ) -> _Case | None:
        # Cases share an executor, and so its cache, if the facts are the same at their times.
        executor = Executor(self._graph, at, self._zone, RANKING_BUDGET)
        executor = self._executors.setdefault(at if has_history else 0, executor)
        judge = Judge(label, executor)
        favoured = main_path(judge.query) if judge.query else ()
        encoded = parser.encode(question, label.topic, self._graph, at, self._zone, favoured)
        return encoded and _Case(encoded, judge, executor, code_of(question, label))

    def _fine_tuned(
        self, parser: Parser, cases: Sequence[_Case], live: Adaptation | None, now: Instant
    ) -> Adaptation:
        """Return an adaptation with no rows: of the live network, or of a new one if that is due.

        The latest labels are left out of fine-tuning, for the rows and for the gate's evidence.
        Lookups alone would make the network forget other questions, so they bring none about.
        """
        shipped = Adaptation(parser.digest, {}, np.zeros_like(parser.weights["reranker"]))
        kept = replace(shipped, changes=live.changes, tuned_on=live.tuned_on) if live else shipped
        must_tune = self._fine_tunes and is_due(kept.tuned_on, [case.code for case in cases])
        for case in cases:
            if must_tune or case.code not in kept.tuned_on:
                _search(parser, case, live)
        if not must_tune:
            return kept
        older = cases[: len(cases) - min(MAX_HELD_OUT, round(HELD_OUT_SHARE * len(cases)))]
        found = [case for case in older if case.right]
        queries = [follow(case.encoded.choices, case.right[0]) for case in found]
        if sum(isinstance(q, Query) and not as_lookup(q) for q in queries) < MIN_LABELS // 2:
            return shipped
        examples, refusals = (
            [example_of(c.encoded.question, c.right[0], parser.vocabulary, lacking) for c in some]
            for some, lacking in ((found, ()), (self._refusals(parser, now), None))
        )
        changes = fine_tune(parser, examples, refusals)
        return replace(shipped, changes=changes, tuned_on=frozenset(case.code for case in found))

    def _descend(
        self, parser: Parser, start: Adaptation, cases: Sequence[_Case], now: Instant
    ) -> Adaptation:
        cases = [case for case in cases if case.right or case.wrong]
        if not cases:
            return start
        cases += self._refusals(parser, now)[: 4 + len(cases) // 2]
        questions = [_evidence(parser, case, start) for case in cases]
        names = row_names(questions)
        problem = problem_of(questions, names)
        rows = descend(problem, names, self._steps or MetaParameters.plain(problem.inputs.shape[1]))
        return replace(start, rows=dict(zip(names, rows.numpy(), strict=False)))

    def _refusals(self, parser: Parser, now: Instant) -> list[_Case]:
        """Return questions about other things, which the shipped parser refuses on this graph.

        Labels come only for questions that have an answer. Without these, an adaptation would
        learn that every question does.
        """
        if self._off_topic is None:
            self._off_topic = []
            for text in parser.off_topic:
                case = self._case(parser, text, ParserLabel(), now, has_history=False)
                best = parser.derive(case.encoded, beam=_FIRST_ACTION)[:1] if case else []
                if case and best and isinstance(refusal := best[0].outcome, Keyword):
                    case.right = [(refusal,), *((other,) for other in _REFUSALS - {refusal})]
                    self._off_topic.append(case)
        return self._off_topic


def _search(parser: Parser, case: _Case, guide: Adaptation | None) -> bool:
    """Look for a case's right derivations, unless it has some. Return whether it now does."""
    if case.right or case.searches == _SEARCHES:
        return False
    case.searches += 1
    if case.judge.query and (given := derivation_of(case.judge.query, case.encoded)):
        case.right = [given]
    elif case.judge.knows_answer:
        if case.searches == 1:
            derivations = parser.derive(case.encoded, guide)
            case.under_live = _outcome(parser, case, guide, derivations)
            case.right = right_among(derivations, case.judge)
        if not case.right:
            derivations = parser.derive(case.encoded, guide, beam=WIDE_BEAM)
            case.right = right_among(derivations, case.judge)
    refused = (derivation_of(query, case.encoded) for query in case.judge.refused)
    case.wrong = [actions for actions in refused if actions and actions not in case.right]
    case.evidence = None
    return bool(case.right)


def _evidence(parser: Parser, case: _Case, start: Adaptation) -> Evidence:
    encoded = parser.encoded_for(case.encoded, start)
    if encoded is not case.encoded:
        case.encoded, case.evidence, case.held_out = encoded, None, None
    case.evidence = case.evidence or evidence_of(encoded, case.right, case.wrong)
    return case.evidence


def _outcome(
    parser: Parser,
    case: _Case,
    adaptation: Adaptation | None,
    derivations: list[Derivation] | None = None,
) -> Outcome:
    encoded = parser.encoded_for(case.encoded, adaptation)
    ranking = parser.rank(encoded, derivations or parser.derive(encoded, adaptation), case.executor)
    right = [case.judge.is_right(c.query, c.result) for c in ranking.candidates]
    keys = [answer_key(c.query, c.result, case.executor.title) for c in ranking.candidates]
    is_right = [*right, False, False, not any(right)]
    return Outcome(ranking.signals, is_right, [keys.index(key) for key in keys])


def _compared(
    parser: Parser,
    after: dict[_Case, Outcome | None],
    live: Adaptation | None,
    new: Adaptation,
) -> ParserEvidence | None:
    def verdict(outcome: Outcome, adaptation: Adaptation | None) -> tuple[bool, bool]:
        """Return whether the likeliest answer is right, and whether it is confident and wrong."""
        weights = parser.weights["reranker"] + (adaptation.reranker if adaptation else 0)
        chances = np.exp(log_softmax(outcome.signals @ weights))[: len(outcome.answers)]
        by_answer = np.bincount(np.array(outcome.answers, int), chances, minlength=1)
        is_right = bool(outcome.answers) and outcome.is_right[int(by_answer.argmax())]
        return is_right, not is_right and bool(by_answer.max() >= _CONFIDENT)

    pairs = [
        (verdict(case.under_live or _outcome(parser, case, live), live), verdict(outcome, new))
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
