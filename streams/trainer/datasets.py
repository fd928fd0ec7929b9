"""A job's examples, read against the graph: questions for the rows, and goals for the head."""

from collections import defaultdict
from functools import partial
from math import inf

from pliant.models.graph.entity_linking import as_said, mask_entity
from pliant.models.graph.paths import is_path, path_of
from pliant.models.graph.store import Graph
from pliant.models.online.examples import Example
from pliant.models.time import Period
from pliant.models.training.policy.user_goals import MAX_UTTERANCES, Goal, choices_in, task_of
from pliant.models.training.relations.dataset import Question
from pliant.streams.controller.jobs import Job


class DatasetBuilder:
    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._masked: dict[Example, str] = {}

    def questions(self, job: Job) -> list[Question]:
        examples, paths = _labelled(job), defaultdict(list)
        for key in filter(is_path, job.samples):
            paths[path_of(key)[0]].append(key)

        def rivals(entity: str) -> list[str]:
            own = self._graph.relations_of(entity, Period.at(job.time))
            return [*own, *(key for relation in own for key in paths.get(relation, ()))]

        drifts = {name: each.drifted_at for name, each in job.samples.items() if each.drifted_at}
        self._masked = {each: self._masked.get(each) or self._mask(each) for _, each in examples}
        return [
            Question(
                text=self._masked[example],
                label=name,
                rivals=partial(rivals, example.entity or ""),
                fresh=example.number >= job.samples[name].learned,
                said=example.question,
                is_doubted=example.serial < drifts.get(name, 0) and not example.is_taught,
                heard_since_drift=example.proposed
                if example.serial >= drifts.get(example.proposed or "", inf)
                else None,
            )
            for name, example in examples
        ]

    def goals(self, job: Job) -> list[Goal]:
        """Oldest first. A dialogue cannot be played again if the graph lacks its facts."""
        declared = {relation.id: relation for relation in job.relations}.get
        playable = [
            (label, each)
            for label, each in _labelled(job)
            if path_of(label)[0] in self._graph.relations_of(each.entity or "", Period())
        ]
        goals = [
            Goal(
                question=each.question,
                name=self._name(each),
                entity=each.entity,
                label=label,
                task=task_of(label, declared),
                time=each.time,
                logged=choices_in(each.actions),
            )
            for label, each in [*playable, *((None, each) for each in job.failed)]
            if each.utterances <= MAX_UTTERANCES
        ]
        return sorted(goals, key=lambda goal: goal.time)

    def _mask(self, example: Example) -> str:
        """Return the question as a bot will put it to the rows: without the entity's name."""
        names = self._graph.entity(example.entity).names if example.entity else ()
        return mask_entity(example.question, example.mention, names)

    def _name(self, example: Example) -> str:
        if example.mention or not example.entity:
            return example.mention or ""
        return as_said(example.question, self._graph.entity(example.entity).names)


def _labelled(job: Job) -> list[tuple[str, Example]]:
    return [(name, each) for name, sample in job.samples.items() for each in sample.examples]
