"""Replaying confirmed questions through a whole model bundle, as a bot would meet them."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import chain
from typing import Literal, NamedTuple

import numpy as np

from pliant.models.dialogue.context import DialogueContext
from pliant.models.dialogue.conversation import Conversation
from pliant.models.dialogue.manager import DialogueManager
from pliant.models.dialogue.suggestions import suggest
from pliant.models.graph.paths import path_key
from pliant.models.graph.store import Graph
from pliant.models.nlu.parser import RANKING_BUDGET
from pliant.models.nlu.previous import load_previous
from pliant.models.online.examples import Example
from pliant.models.query.executor import Executor
from pliant.models.query.query import main_path
from pliant.models.query.validation import load_query
from pliant.models.registry.bundle import ModelBundle
from pliant.models.relations.classifier import Classifier
from pliant.models.release.offline_gate import GateSettings
from pliant.models.release.regression_gate import MAX_NAMED, RegressionEvidence, refuse_regression
from pliant.models.time import Instant
from pliant.models.training.parser.evidence import Judge

MIN_REPLAYED = 24
MAX_REPLAYED = 128
"""For a refit. Between the two limits, it replays two more questions for each new label."""

_NEAREST_SHARE = 0.75  # the other questions are spread evenly over the set
_MAX_NEW_REPLAYED = 32
_MAX_COUNTED_A_USER = 2


class Played(NamedTuple):
    """The first reply to one question."""

    result: Literal["right", "offered", "unanswered", "wrong"]
    """`offered` is a clarification whose first option is right."""
    path: tuple[str, ...] = ()
    """The main relations of the answer, or of the first option."""

    @property
    def is_right(self) -> bool:
        return self.result in ("right", "offered")


class RegressionReplay:
    """Finds the confirmed questions that a new bundle loses and gains against the live one.

    Both bundles read the graph as it is now. So a question whose facts have gone is wrong for both,
    or is skipped, and cannot block a release.
    """

    def __init__(
        self,
        context: DialogueContext,
        graph: Graph,
        confirmed: Mapping[str, Example],
        mask: Callable[[Example], str],
        at: Instant,
    ) -> None:
        self._context, self._graph, self._mask, self._at = context, graph, mask, at
        self._confirmed = confirmed
        self._judges: dict[Example, Judge] = {}
        self._played: dict[tuple[ModelBundle, Example], Played] = {}

    def play(self, bundle: ModelBundle, example: Example) -> Played:
        if (bundle, example) not in self._played:
            context = replace(self._context, bundle=bundle, head=bundle.head(self._context.head))
            has_query = example.parse is not None and self._graph.has_facts
            ask = self._ask if has_query else self._ask_for_relation
            self._played[bundle, example] = ask(context, example)
        return self._played[bundle, example]

    def of_whole_set(self, bundle: ModelBundle) -> RegressionEvidence | None:
        """Replay every question, for a model that bears on all of them."""
        return self._evidence(bundle, list(self._confirmed), ())

    def of_refit(
        self, bundle: ModelBundle, new: Sequence[Example], is_broad: bool = False
    ) -> RegressionEvidence | None:
        """Replay the questions most at risk from a model that has learned these new examples."""
        return self._evidence(bundle, self._at_risk(new, is_broad), self._dialogues_of(new))

    def of_classifiers(
        self,
        classifiers: Mapping[str, Classifier],
        new: Mapping[str, Sequence[Example]],
        settings: GateSettings,
    ) -> dict[str, RegressionEvidence]:
        """Replay classifiers together, and return the evidence on each. `new` is by task.

        A lost question counts against the classifier that took it, or else against its own. Losses
        that involve no new classifier count against all, unless the gains of all make up for them.
        """
        live, all_new = self._context.bundle, list(chain.from_iterable(new.values()))
        bundle = live.variant(classifiers={**live.classifiers, **classifiers})
        if not (dialogues := self._at_risk(all_new, False)):
            return {}
        lost_to: dict[str | None, list[str]] = {}
        for dialogue in self._lost(bundle, dialogues):
            example = self._confirmed[dialogue]
            taken = self.play(bundle, example).path
            suspects = (path_key(taken), *taken, example.relation, *self.play(live, example).path)
            blamed = next((task_id for task_id in suspects if task_id in classifiers), None)
            lost_to.setdefault(blamed, []).append(dialogue)
        shared = self._counted(
            bundle, lost_to.get(None, ()), dialogues, self._dialogues_of(all_new)
        )
        evidence = {}
        for task_id in classifiers:
            own = [key for key in dialogues if self._confirmed[key].relation == task_id]
            fresh = self._dialogues_of(new.get(task_id, ()))
            counted = self._counted(bundle, lost_to.get(task_id, ()), own, fresh, len(dialogues))
            evidence[task_id] = shared if refuse_regression(shared, settings) else counted
        return evidence

    def _at_risk(self, new: Sequence[Example], is_broad: bool) -> list[str]:
        """Choose the questions whose wording is nearest to that of a new example, and some others.

        The latest corrections count as new, since every refit is made to get those right.
        """
        dialogues, examples = list(self._confirmed), list(self._confirmed.values())
        count = MAX_REPLAYED if is_broad else min(MAX_REPLAYED, MIN_REPLAYED + 2 * len(new))
        if len(dialogues) <= count:
            return dialogues
        corrections = [example for example in examples if example.is_correction]
        nearest: list[int] = []
        if anchors := [*new[-MAX_REPLAYED:], *corrections[-4:]]:
            featurize = self._context.bundle.featurize
            own, theirs = (featurize([*map(self._mask, some)]) for some in (examples, anchors))
            is_itself = np.equal.outer([e.serial for e in examples], [e.serial for e in anchors])
            likeness = np.where(is_itself, 0, own @ theirs.T).max(axis=1)
            nearest = np.argsort(-likeness, kind="stable")[: int(_NEAREST_SHARE * count)].tolist()
        others = sorted(set(range(len(dialogues))).difference(nearest))
        spread = np.linspace(0, len(others) - 1, count - len(nearest)).astype(int)
        return [dialogues[place] for place in sorted({*nearest, *(others[n] for n in spread)})]

    def _dialogues_of(self, examples: Iterable[Example]) -> list[str]:
        serials = {example.serial for example in examples}
        found = [key for key, example in self._confirmed.items() if example.serial in serials]
        return found[-_MAX_NEW_REPLAYED:]

    def _lost(self, bundle: ModelBundle, dialogues: Iterable[str]) -> list[str]:
        """Return the lost questions. The live bundle is asked only those that the new one fails."""
        return [
            dialogue
            for dialogue in dialogues
            if not self.play(bundle, self._confirmed[dialogue]).is_right
            and self.play(self._context.bundle, self._confirmed[dialogue]).is_right
        ]

    def _evidence(
        self, bundle: ModelBundle, dialogues: Sequence[str], new: Sequence[str]
    ) -> RegressionEvidence | None:
        if not dialogues:
            return None
        return self._counted(bundle, self._lost(bundle, dialogues), dialogues, new)

    def _counted(
        self,
        bundle: ModelBundle,
        lost: Collection[str],
        dialogues: Sequence[str],
        new: Sequence[str],
        replayed: int = 0,
    ) -> RegressionEvidence:
        """Count some losses and, if there are any, the gains among `dialogues` and `new`."""
        replayed, live = replayed or len(dialogues), self._context.bundle
        if not lost:
            return RegressionEvidence(replayed, 0, 0, 0)
        wrong = {key for key in lost if self.play(bundle, self._confirmed[key]).result == "wrong"}
        lost = self._within_quota(sorted(lost, key=lambda key: key not in wrong))
        gained = self._within_quota(
            dialogue
            for dialogue in dict.fromkeys((*dialogues, *new))
            if self.play(bundle, self._confirmed[dialogue]).is_right
            and not self.play(live, self._confirmed[dialogue]).is_right
        )
        replayed, now_wrong = replayed + len(set(new) - set(dialogues)), len(wrong & set(lost))
        named = tuple(lost[:MAX_NAMED])
        return RegressionEvidence(replayed, len(gained), len(lost) - now_wrong, now_wrong, named)

    def _within_quota(self, dialogues: Iterable[str]) -> list[str]:
        """Keep a few dialogues of each user, so that no user can block or force a release."""
        counts, kept = Counter[str | None](), []
        for dialogue in dialogues:
            user = self._confirmed[dialogue].contributor
            counts[user] += 1
            if user is None or counts[user] <= _MAX_COUNTED_A_USER:
                kept.append(dialogue)
        return kept

    def _ask(self, context: DialogueContext, example: Example) -> Played:
        label = example.parse
        assert label
        # A given answer is that of the facts when the question was asked.
        at = self._at if label.query else example.time or self._at
        if example not in self._judges:
            executor = Executor(self._graph, at, context.zone, RANKING_BUDGET)
            self._judges[example] = Judge(label, executor)
        judge = self._judges[example]
        if not judge.knows_answer:
            return Played("unanswered")
        earlier = Conversation(load_previous(label.previous) if label.previous else None)
        manager = DialogueManager(context, label.topic, earlier)
        manager.say(example.question, at, limit=1)
        if not manager.turns:  # small talk
            return Played("unanswered")
        last = manager.turns[-1]
        if not (text := last.options[0].query if last.options else last.query):
            return Played("unanswered")
        query = load_query(text)
        return _played(last.action, judge.is_right(query), main_path(query))

    def _ask_for_relation(self, context: DialogueContext, example: Example) -> Played:
        """Rank relations alone, for a question whose entity or facts the graph does not hold."""
        if example.relation is None:
            return Played("unanswered")
        names = [example.mention] if example.mention else []
        relations = list(context.taxonomy.relations)
        found = suggest(context, example.question, self._at, example.entity, names, relations)
        if found.action not in ("answer", "clarify") or not found.candidates:
            return Played("unanswered")
        path = found.candidates[0].path
        return _played(found.action, path_key(path) == example.relation, path)


def _played(action: str, is_right: bool, path: tuple[str, ...]) -> Played:
    if action == "answer":
        return Played("right" if is_right else "wrong", path)
    return Played("offered" if is_right else "unanswered", path)
