"""Questions that no release may get wrong once the live version gets them right."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

from pliant.models.dialogue.stage import Stage
from pliant.models.dialogue.suggestions import suggest
from pliant.models.errors import InputError
from pliant.models.graph.paths import path_key
from pliant.models.graph.store import Graph
from pliant.models.instants import Instant
from pliant.models.learning.corpus import Labelled
from pliant.models.policy.policy import Policy
from pliant.models.policy.rows import Row

MAX_TRUSTED = 2000


class Exam:
    """Right is to answer with the relation, or to offer it first.

    What the live version gets wrong bars no release, or nothing could ever mend it.
    """

    def __init__(
        self, stage: Stage, graph: Graph, questions: Sequence[Labelled], at: Instant
    ) -> None:
        self._stage, self._graph, self._at = stage, graph, at
        self._questions = []
        for each in questions:
            with suppress(InputError):  # its relation is yet to come
                self._questions.append(each._replace(relation=stage.taxonomy.find(each.relation)))
        wrong = self.lost_by(stage.policy)
        self._questions = [each for each in self._questions if each.question not in wrong]

    def lost_by(self, policy: Policy) -> dict[str, set[str]]:
        """Each question lost, with the rows that were meant and that were taken."""
        stage = replace(self._stage, policy=policy, head=policy.head(self._stage.head))
        relations = None if self._graph.has_facts else list(stage.taxonomy.relations)
        lost = {}
        for question, meant, entity, _ in self._questions:
            names = self._graph.entity(entity).names if entity else ()
            found = suggest(stage, question, self._at, entity, names, relations)
            path = found.candidates[0].path if found.candidates else ()
            if found.action not in ("answer", "clarify") or path[-1:] != (meant,):
                lost[question] = {meant, path_key(path), *path}
        return lost

    def blame(self, rows: Mapping[str, Row]) -> dict[str, list[str]]:
        """The new rows that must stay out, with what each would lose. The rest lose nothing."""
        live, kept = self._stage.policy, dict(rows)
        blamed: dict[str, list[str]] = {}
        while kept and self._questions:
            lost = self.lost_by(live.variant(rows={**live.rows, **kept}))
            for question, suspects in lost.items():
                for name in suspects & kept.keys() or kept:
                    blamed.setdefault(name, []).append(question)
            kept = {name: row for name, row in kept.items() if lost and name not in blamed}
        return blamed


def refuse_losses(lost: Sequence[str]) -> str | None:
    if not lost:
        return None
    more = f" and {len(lost) - 1} more" if len(lost) > 1 else ""
    return f"it would lose the trusted question {lost[0]!r:.200}{more}"
