"""The golden set: the operator's `trusted_questions`, on which no release may regress."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from pliant.models.dialogue.context import DialogueContext
from pliant.models.dialogue.suggestions import suggest
from pliant.models.errors import InputError
from pliant.models.graph.paths import path_key
from pliant.models.graph.store import Graph
from pliant.models.registry.bundle import ModelBundle
from pliant.models.relations.classifier import Classifier
from pliant.models.time import Instant

MAX_GOLDEN_QUESTIONS = 2000


class LabelledQuestion(NamedTuple):
    """A question with the relation that it means, from an operator's table."""

    question: str
    relation: str
    entity: str | None = None
    answer: str | None = None


class GoldenSet:
    """Finds the questions that the live version gets right and a new version does not.

    A version gets a question right if it answers with the labelled relation, or offers that first.
    Questions that the live version gets wrong are left out, or they would block every release.
    """

    def __init__(
        self,
        context: DialogueContext,
        graph: Graph,
        questions: Sequence[LabelledQuestion],
        at: Instant,
    ) -> None:
        self._context, self._graph, self._at = context, graph, at
        self._questions = []
        for labelled in questions:
            with suppress(InputError):  # the graph does not have this relation yet
                relation = context.taxonomy.find(labelled.relation)
                self._questions.append(labelled._replace(relation=relation))
        wrong = self.lost_by(context.bundle)
        self._questions = [q for q in self._questions if q.question not in wrong]

    def lost_by(self, bundle: ModelBundle) -> dict[str, set[str]]:
        """Map each question that a bundle gets wrong to the relations meant and chosen."""
        context = replace(self._context, bundle=bundle, head=bundle.head(self._context.head))
        relations = None if self._graph.has_facts else list(context.taxonomy.relations)
        lost = {}
        for question, meant, entity, _ in self._questions:
            names = self._graph.entity(entity).names if entity else ()
            suggestion = suggest(context, question, self._at, entity, names, relations)
            path = suggestion.candidates[0].path if suggestion.candidates else ()
            if suggestion.action not in ("answer", "clarify") or path[-1:] != (meant,):
                lost[question] = {meant, path_key(path), *path}
        return lost

    def blame(self, classifiers: Mapping[str, Classifier]) -> dict[str, list[str]]:
        """Return the tasks whose new classifiers must not go live, with the questions they lose.

        A lost question is blamed on the new classifiers that it involves, or on all if it involves
        none. The others are then tried again, until they lose nothing.
        """
        live, kept = self._context.bundle, dict(classifiers)
        blamed: dict[str, list[str]] = {}
        while kept and self._questions:
            lost = self.lost_by(live.variant(classifiers={**live.classifiers, **kept}))
            if not lost:
                break
            for question, involved in lost.items():
                for task_id in involved & kept.keys() or kept:
                    blamed.setdefault(task_id, []).append(question)
            kept = {task_id: kept[task_id] for task_id in kept if task_id not in blamed}
        return blamed


def refuse_losses(lost: Sequence[str]) -> str | None:
    """Return why a version that loses these questions may not go live, or None."""
    if not lost:
        return None
    more = f" and {len(lost) - 1} more" if len(lost) > 1 else ""
    return f"it would lose the golden question {lost[0]!r:.200}{more}"
