"""Fitting the parser's adaptation to one graph's labelled questions, with the gate's evidence."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import tzinfo
from typing import NamedTuple

import numpy as np
from msgspec import structs

from pliant.models.graph.store import Graph
from pliant.models.nlu.actions import Keyword
from pliant.models.nlu.adaptation import Adaptation, Sparring
from pliant.models.nlu.grammar import follow
from pliant.models.nlu.labels import ParserLabel
from pliant.models.nlu.lexicon import Lexicon
from pliant.models.nlu.parser import RANKING_BUDGET, Parser
from pliant.models.nlu.previous import load_previous
from pliant.models.nlu.search import Beam
from pliant.models.query.executor import Executor
from pliant.models.query.query import Query, as_lookup, main_path
from pliant.models.registry.corrected_adaptation import CorrectedAdaptation, Patch, wording_of
from pliant.models.release.offline_gate import ParserEvidence
from pliant.models.time import Instant
from pliant.models.training.parser.calibration import fit_reranker
from pliant.models.training.parser.cases import (
    Case,
    compare,
    evidence_under,
    outcome_of,
    search_case,
)
from pliant.models.training.parser.descent import MetaParameters, descend, problem_of, row_names
from pliant.models.training.parser.evidence import Judge
from pliant.models.training.parser.examples import example_of
from pliant.models.training.parser.fine_tuning import (
    HELD_OUT_SHARE,
    MIN_LABELS,
    code_of,
    fine_tune,
    is_due,
)
from pliant.models.training.parser.patches import fit_patch

FOLDS = 3
MAX_HELD_OUT = 96
MAX_REPLAYED = 24
"""How many older questions the gate asks again."""
MAX_PATCHED = 64
"""How many of the latest corrections get a patch."""

_MAX_ANCHORS = 96
_RERANKER_PRECISION = 12.0
# The `Outcome.doubt` of a model's label. With 0, its errors would make the parser underconfident.
_MODEL_DOUBT = 0.1
_REFUSALS = {Keyword.NO_RELATION, Keyword.NO_ENTITY}
_FIRST_ACTION = Beam(width=1, margin=0.1)


class LabelledExample(NamedTuple):
    """A question and its label. It is fresh if the live adaptation was fitted without it."""

    question: str
    label: ParserLabel
    is_fresh: bool
    time: Instant = 0
    """When it was asked. The label's answer is that of the facts then."""
    is_correction: bool = False
    """Whether staff corrected the bot with it, so that the adaptation must get it right."""
    is_by_model: bool = False


class AdaptationTrainer:
    """Fits adaptations for one graph. Keep one for all jobs, because it caches.

    `steps` and `fine_tunes` are for benchmarks, which compare other ways of adapting.
    """

    def __init__(
        self,
        graph: Graph,
        zone: tzinfo,
        steps: MetaParameters | None = None,
        fine_tunes: bool = True,
    ) -> None:
        self._graph, self._zone, self._steps, self._fine_tunes = graph, zone, steps, fine_tunes
        self._lexicon: Lexicon | None = None
        self._cases: dict[tuple[str, ParserLabel], Case | None] = {}
        self._off_topic: list[Case] | None = None
        self._executors: dict[Instant, Executor] = {}

    def fit(
        self,
        parser: Parser,
        examples: Sequence[LabelledExample],
        live: Adaptation | None,
        now: Instant,
        only_patches_fresh: bool = False,
        sparred: Sparring | None = None,
    ) -> tuple[CorrectedAdaptation, ParserEvidence | None]:
        """Return an adaptation that is fitted to all the examples, and how it compares with `live`.

        Labels that give only an answer are handled by expectation-maximisation: search for queries
        with that answer, fit, and search again for those that were not found.

        Each correction also gets a patch for its wording. With `only_patches_fresh`, that is all
        that the fresh corrections get, in this fit and in later ones. Models' labels get the
        patches that are left, so that the teacher is not asked the same question again.

        The fit starts from `sparred`, or else from the shipped parser.
        """
        all_cases = self._cases_of(parser, examples, now)
        corrected = self._latest([e for e in examples if e.is_correction], MAX_PATCHED)
        by_models = self._latest(
            [e for e in examples if e.is_by_model], MAX_PATCHED - len(corrected)
        )
        before = live.patched_only if isinstance(live, CorrectedAdaptation) else frozenset()
        patched_only = frozenset(
            case.code
            for case, is_fresh in all_cases.items()
            if case.code in before or (only_patches_fresh and is_fresh and case in corrected)
        )
        all_cases = {case: all_cases[case] for case in all_cases if case.code not in patched_only}
        start = self._fine_tuned(parser, list(all_cases), live, now, sparred)
        cases = {case: all_cases[case] for case in all_cases if case.code not in start.tuned_on}
        anchors = _anchors(parser, [case for case in all_cases if case not in cases], start)
        adaptation = self._descend(parser, start, [*cases, *anchors], now)
        newly_found = [case for case in cases if search_case(parser, case, adaptation)]
        if newly_found:
            adaptation = self._descend(parser, start, [*cases, *anchors], now)

        # Cross-validation calibrates the reranker, and gives the gate its evidence.
        judged = [case for case in cases if case.judge.query or case.judge.knows_answer]
        held = [case for case in judged if cases[case] or case.held_out is None][-MAX_HELD_OUT:]
        for fold in (set(held[n::FOLDS]) for n in range(min(FOLDS, len(held)))):
            others = [case for case in (*cases, *anchors) if case not in fold]
            fitted = self._descend(parser, start, others, now)
            for case in fold:
                case.held_out = outcome_of(parser, case, fitted)
        shipped = parser.weights["reranker"]
        by_people = {self._cases[e.question, e.label] for e in examples if not e.is_by_model}
        if outcomes := [
            case.held_out._replace(doubt=0.0 if case in by_people else _MODEL_DOUBT)
            for case in judged
            if case.held_out
        ]:
            precision = np.full(len(shipped), _RERANKER_PRECISION, np.float32)
            correction = fit_reranker(outcomes, shipped + start.reranker, precision) - shipped
            adaptation = replace(adaptation, reranker=correction)
        patched = self._patched(parser, adaptation, by_models + corrected, patched_only)

        after = {case: case.held_out for case in held if cases[case]}
        older = [case for case in judged if not cases[case] and case.right]
        for case in older[:: 1 + len(older) // MAX_REPLAYED]:
            after[case] = outcome_of(parser, case, patched)
        evidence = compare(parser, after, live, patched)
        for case in (*all_cases, *corrected):
            case.under_live = None
            case.executor.forget()
        return patched, evidence

    def _latest(self, examples: Sequence[LabelledExample], count: int) -> list[Case]:
        latest = examples[max(0, len(examples) - count) :]
        return [case for e in latest if (case := self._cases[e.question, e.label])]

    def _cases_of(
        self, parser: Parser, examples: Sequence[LabelledExample], now: Instant
    ) -> dict[Case, bool]:
        """Return each example's case, and whether it is fresh."""
        if (lexicon := parser.lexicon(self._graph)) is not self._lexicon:
            self._lexicon, self._cases, self._off_topic = lexicon, {}, None
        known, self._cases, self._executors = self._cases, {}, {}
        fresh: dict[Case, bool] = {}
        has_history = any(schema_field.is_dated for schema_field in lexicon.schema.fields)
        for question, label, is_fresh, time, *_ in examples:
            key = (question, label)
            if key not in known:
                known[key] = self._case(parser, question, label, time or now, has_history)
            self._cases[key] = case = known[key]
            if case:
                fresh[case] = fresh.get(case, True) and is_fresh
        return fresh

    def _case(
        self, parser: Parser, question: str, label: ParserLabel, at: Instant, has_history: bool
    ) -> Case | None:
        # Cases share an executor, and so its cache, if the facts are the same at their times.
        executor = Executor(self._graph, at, self._zone, RANKING_BUDGET)
        executor = self._executors.setdefault(at if has_history else 0, executor)
        judge = Judge(label, executor)
        favoured = main_path(judge.query) if judge.query else ()
        previous = load_previous(label.previous) if label.previous else None
        encoded = parser.encode(
            question, label.topic, self._graph, at, self._zone, favoured, previous=previous
        )
        return encoded and Case(encoded, judge, executor, code_of(question, label), previous)

    def _fine_tuned(
        self,
        parser: Parser,
        cases: Sequence[Case],
        live: Adaptation | None,
        now: Instant,
        sparred: Sparring | None,
    ) -> Adaptation:
        """Return an adaptation with no rows: of the live network, or of a new one if that is due.

        The latest labels are left out of fine-tuning, for the rows and for the gate's evidence.
        Lookups alone never start a fine-tuning: the network would forget other questions.
        """
        unlabelled = Adaptation(parser.digest, {}, np.zeros_like(parser.weights["reranker"]))
        kept = unlabelled = sparred.adaptation(parser.digest) if sparred else unlabelled
        if live and live.sparred is sparred:
            kept = replace(unlabelled, changes=live.changes, tuned_on=live.tuned_on)
        for case in cases:
            if case.code not in kept.tuned_on:
                search_case(parser, case, live)
        labels = {case.code: bool(case.right) for case in cases}
        if not (self._fine_tunes and is_due(kept.tuned_on, labels)):
            return kept
        for case in cases:
            if case.code in kept.tuned_on:
                search_case(parser, case, live)
        older = cases[: len(cases) - min(MAX_HELD_OUT, round(HELD_OUT_SHARE * len(cases)))]
        found = [case for case in older if case.right]
        if sum(not _is_lookup(case) for case in found) < MIN_LABELS // 2:
            return unlabelled
        examples, refusals = (
            [example_of(c.encoded.question, c.right[0], parser.vocabulary, lacking) for c in some]
            for some, lacking in ((found, ()), (self._off_topic_cases(parser, now), None))
        )
        changes = fine_tune(parser, examples, refusals, unlabelled.changes)
        return replace(unlabelled, changes=changes, tuned_on=frozenset(case.code for case in found))

    def _descend(
        self, parser: Parser, start: Adaptation, cases: Sequence[Case], now: Instant
    ) -> Adaptation:
        cases = [case for case in cases if case.right or case.wrong]
        if not cases:
            return start
        cases += self._off_topic_cases(parser, now)[: 4 + len(cases) // 2]
        questions = [evidence_under(parser, case, start) for case in cases]
        names = row_names(questions)
        problem = problem_of(questions, names)
        rows = descend(problem, names, self._steps or MetaParameters.plain(problem.inputs.shape[1]))
        return replace(start, rows=dict(zip(names, rows.numpy(), strict=False)))

    def _patched(
        self,
        parser: Parser,
        fitted: Adaptation,
        corrected: Sequence[Case],
        patched_only: frozenset[int],
    ) -> CorrectedAdaptation:
        patches: dict[str, Patch] = {}
        for case in corrected:
            search_case(parser, case, fitted)
            if not case.right or _leans_on_previous(case):
                continue
            question, wording = (
                evidence_under(parser, case, fitted),
                wording_of(case.encoded.question),
            )
            state_width = case.encoded.memory.actions.shape[-1]
            if patch := fit_patch(question, fitted, patches.get(wording, {}), state_width):
                patches[wording] = patch
            if patch and not fitted.rows:  # the parser skips an adaptation that has no rows
                zeros = np.zeros(question.right[0].inputs.shape[1], np.float32)
                fitted = replace(fitted, rows={next(iter(patch)): zeros})
        return CorrectedAdaptation.of(fitted, patches, patched_only)

    def _off_topic_cases(self, parser: Parser, now: Instant) -> list[Case]:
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


def _leans_on_previous(case: Case) -> bool:
    """Return whether a question may take its relations from the last answer, as "how many?" does.

    Its wording then means something else in each conversation, and must get no patch.
    """
    if case.previous is None:
        return False
    query, earlier = follow(case.encoded.choices, case.right[0]), main_path(case.previous.query)
    path = main_path(query) if isinstance(query, Query) else ()
    return not path or (bool(earlier) and path[: len(earlier)] == earlier)


def _anchors(parser: Parser, tuned_on: Sequence[Case], start: Adaptation) -> list[Case]:
    """Return some of the cases that fine-tuning learned, with their right derivations found.

    Rows that are fitted to the newer labels alone would undo part of what fine-tuning learned.
    """
    anchors = list(tuned_on[len(tuned_on) - min(len(tuned_on), _MAX_ANCHORS) :])
    for case in anchors:
        search_case(parser, case, start)
    return anchors


def _is_lookup(case: Case) -> bool:
    """Whether a case's right query is a lookup, of one entity or of all that share its name."""
    query = case.judge.query or follow(case.encoded.choices, case.right[0])
    assert isinstance(query, Query)
    return as_lookup(structs.replace(query, entities=query.entities[:1])) is not None
