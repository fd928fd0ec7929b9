"""Questions that no release may get wrong once the live version gets them right."""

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

MAX_TRUSTED = 2000


class LabelledQuestion(NamedTuple):
    """A row of an operator's table of questions."""

    question: str
    relation: str
    entity: str | None = None
    answer: str | None = None


class GoldenSet:
    """Right is to answer with the relation, or to offer it first.

    What the live version gets wrong bars no release, or nothing could ever mend it.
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
        for each in questions:
            with suppress(InputError):  # its relation is yet to come
                self._questions.append(each._replace(relation=context.taxonomy.find(each.relation)))
        wrong = self.lost_by(context.bundle)
        self._questions = [each for each in self._questions if each.question not in wrong]

    def lost_by(self, bundle: ModelBundle) -> dict[str, set[str]]:
        """Each question lost, with the rows that were meant and that were taken."""
        context = replace(self._context, bundle=bundle, head=bundle.head(self._context.head))
        relations = None if self._graph.has_facts else list(context.taxonomy.relations)
        lost = {}
        for question, meant, entity, _ in self._questions:
            names = self._graph.entity(entity).names if entity else ()
            found = suggest(context, question, self._at, entity, names, relations)
            path = found.candidates[0].path if found.candidates else ()
            if found.action not in ("answer", "clarify") or path[-1:] != (meant,):
                lost[question] = {meant, path_key(path), *path}
        return lost

    def blame(self, classifiers: Mapping[str, Classifier]) -> dict[str, list[str]]:
        """The new rows that must stay out, with what each would lose. The rest lose nothing."""
        live, kept = self._context.bundle, dict(classifiers)
        blamed: dict[str, list[str]] = {}
        while kept and self._questions:
            lost = self.lost_by(live.variant(classifiers={**live.classifiers, **kept}))
            for question, suspects in lost.items():
                for name in suspects & kept.keys() or kept:
                    blamed.setdefault(name, []).append(question)
            kept = {
                name: classifier for name, classifier in kept.items() if lost and name not in blamed
            }
        return blamed


def refuse_losses(lost: Sequence[str]) -> str | None:
    if not lost:
        return None
    more = f" and {len(lost) - 1} more" if len(lost) > 1 else ""
    return f"it would lose the trusted question {lost[0]!r:.200}{more}"
