"""The controller's examples for the relation classifiers: one task for each relation or path."""

import zlib
from collections.abc import Iterable

from msgspec import field

from pliant.models.graph.elements import Relation
from pliant.models.graph.paths import is_path, path_of
from pliant.models.graph.succession import Succession
from pliant.models.online.examples import Example
from pliant.models.online.task import Task
from pliant.models.sections import Section
from pliant.models.time import Instant

MAX_UNDECLARED_TASKS = 1000
MAX_PATHS = 2000

_MAX_FAILED = 1000
_FAILURES_PER_KEPT = 10


class ExampleStore(Section):
    """The tasks of relations and paths, and an index from each dialogue to its example."""

    tasks: dict[str, Task] = {}
    undeclared: dict[str, None] = field(default_factory=dict, name="unheard")
    """The tasks whose relations the graph has not declared, oldest first."""
    paths: int = 0
    """The number of declared tasks that are paths of several hops."""
    task_by_dialogue: dict[str, str] = field(default_factory=dict, name="sampled")
    failed: dict[str, Example] = {}
    """A sample of the dialogues that failed and that nobody labelled."""
    swept_at: Instant = 0
    """When old examples were last expired."""
    ended: dict[str, tuple[int, Relation]] = field(default_factory=dict, name="ended_relations")
    """The revision and declaration of each relation that has ended, and so has no task."""
    succession: Succession = field(default_factory=Succession)

    def relations(self) -> list[Relation]:
        """Return every declared relation, with those that have ended."""
        tasks = (task for key, task in self.tasks.items() if not is_path(key))
        current = (task.relation for task in tasks if task.relation)
        return [*current, *(relation for _, relation in self.ended.values())]

    def remove_task(self, task_id: str) -> Task:
        """Take out the task of a relation or path that has ended."""
        task = self.tasks.pop(task_id)
        self.unindex(task.examples)
        self.undeclared.pop(task_id, None)
        if task.relation and is_path(task_id):
            self.paths -= 1
        elif task.relation:
            self.ended[task_id] = task.revision, task.relation
        return task

    def declared(self, task_id: str) -> Relation | None:
        return self.tasks[task_id].relation if task_id in self.tasks else None

    def task(self, task_id: str) -> Task:
        """Return a task, creating it if need be: a dialogue may arrive before its relation."""
        if task_id not in self.tasks:
            self.tasks[task_id], self.undeclared[task_id] = Task(), None
            if len(self.undeclared) > MAX_UNDECLARED_TASKS:
                oldest = next(iter(self.undeclared))
                del self.undeclared[oldest]
                self.unindex(self.tasks.pop(oldest).examples)
        return self.tasks[task_id]

    def unindex(self, dialogues: Iterable[str]) -> None:
        """Remove from the index some dialogues whose examples have left their tasks."""
        for dialogue in dialogues:
            del self.task_by_dialogue[dialogue]

    def declare_paths(self, task_ids: Iterable[str]) -> list[str]:
        """Declare and return the paths that have a trainable example and only declared hops."""
        waiting = [path for path in task_ids if is_path(path) and path in self.undeclared]
        complete = [path for path in waiting if all(map(self.declared, path_of(path)))]
        ready = [path for path in complete if self.tasks[path].buffer.corroborated]
        del ready[MAX_PATHS - self.paths :]
        for path in ready:
            self.tasks[path].relation = Relation(path)
            del self.undeclared[path]
        self.paths += len(ready)
        return ready

    def sample_failure(self, dialogue: str, example: Example) -> None:
        """Keep one failed dialogue in ten, and at most one for each user."""
        if zlib.crc32(dialogue.encode()) % _FAILURES_PER_KEPT:
            return
        if not example.user or all(kept.user != example.user for kept in self.failed.values()):
            self.failed[dialogue] = example
            if len(self.failed) > _MAX_FAILED:
                del self.failed[next(iter(self.failed))]

    def expire(self, oldest: Instant) -> None:
        self.failed = {key: e for key, e in self.failed.items() if e.time >= oldest}
        for task in self.tasks.values():
            self.unindex(task.expire(oldest))
