"""Joins a job's examples with the graph, to make the training sets."""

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
    """Keep one for all jobs, because it caches the masked questions."""

    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._masked: dict[Example, str] = {}

    def questions(self, job: Job) -> list[Question]:
        """Return the training set of the relation classifiers."""
        examples, paths_by_first_hop = _labelled(job), defaultdict(list)
        for key in filter(is_path, job.samples):
            paths_by_first_hop[path_of(key)[0]].append(key)

        def candidates(entity: str) -> list[str]:
            own = self._graph.relations_of(entity, Period.at(job.time))
            return [*own, *(key for hop in own for key in paths_by_first_hop.get(hop, ()))]

        drifts = {key: s.drifted_at for key, s in job.samples.items() if s.drifted_at}
        self._masked = {e: self._masked.get(e) or self._mask(e) for _, e in examples}
        questions = []
        for task_id, example in examples:
            had_drifted = example.serial >= drifts.get(example.proposed or "", inf)
            question = Question(
                text=self._masked[example],
                label=task_id,
                candidates=partial(candidates, example.entity or ""),
                is_fresh=example.number >= job.samples[task_id].learned,
                said=example.question,
                is_before_drift=example.serial < drifts.get(task_id, 0) and not example.is_taught,
                proposed_since_drift=example.proposed if had_drifted else None,
            )
            questions.append(question)
        return questions

    def goals(self, job: Job) -> list[Goal]:
        """Return the users' goals that the dialogue policy is trained on, oldest first.

        A labelled dialogue is left out if the graph lacks its facts, since it cannot be simulated.
        """
        declared = {relation.id: relation for relation in job.relations}.get
        answerable = [
            (label, example)
            for label, example in _labelled(job)
            if path_of(label)[0] in self._graph.relations_of(example.entity or "", Period())
        ]
        goals = [
            Goal(
                question=example.question,
                name=self._name(example),
                entity=example.entity,
                label=label,
                task=task_of(label, declared),
                time=example.time,
                logged=choices_in(example.actions),
            )
            for label, example in [*answerable, *((None, failed) for failed in job.failed)]
            if example.utterances <= MAX_UTTERANCES
        ]
        return sorted(goals, key=lambda goal: goal.time)

    def _mask(self, example: Example) -> str:
        """Return the question without the entity's name, as a bot gives it to the classifiers."""
        names = self._graph.entity(example.entity).names if example.entity else ()
        return mask_entity(example.question, example.mention, names)

    def _name(self, example: Example) -> str:
        """Return the entity's name as the user said it."""
        if example.mention or not example.entity:
            return example.mention or ""
        return as_said(example.question, self._graph.entity(example.entity).names)


def _labelled(job: Job) -> list[tuple[str, Example]]:
    return [(key, example) for key, sample in job.samples.items() for example in sample.examples]
