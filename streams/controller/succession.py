"""Passing on what was learned about a relation when another replaces or merges it."""

from msgspec.structs import replace

from pliant.models.graph.elements import Relation
from pliant.models.graph.paths import is_path
from pliant.models.graph.succession import Succession
from pliant.models.online.task import Task
from pliant.models.registry.manifest import Digest
from pliant.streams.controller import shifts
from pliant.streams.controller.publishing import Outputs, Serve, publish, task_name
from pliant.streams.controller.state import ControllerState


def follow_declarations(state: ControllerState) -> Outputs:
    """End the tasks of the relations that have ended, and start again those that are back."""
    store, before = state.store, state.store.succession
    store.succession = Succession.of(store.relations())
    for task_id in [key for key in store.ended if store.succession.current(key) == key]:
        task = store.tasks[task_id] = Task()
        task.revision, task.relation = store.ended.pop(task_id)
        yield from shifts.request_classifier(state, task_id, "new")
    ended = [key for key in store.tasks if store.succession.current(key) != key]
    inherited: dict[str, Digest] = {}
    for task_id in ended:
        yield from _end_task(state, task_id, inherited)
    yield from drop_ended_classifiers(state, inherited)
    if store.succession != before and state.versions.manifest.parser:
        yield from shifts.request_parser(state, "changed")


def drop_ended_classifiers(state: ControllerState, inherited: dict[str, Digest]) -> Outputs:
    """Publish a version without the weights of ended relations, and with those handed on."""
    live, current = state.versions.manifest, state.store.succession.current
    ended = [key for key in live.classifiers if current(key) != key]
    if ended and not state.controls.is_paused:
        kept = {key: digest for key, digest in live.classifiers.items() if key not in ended}
        reasons = {"replaced" if current(key) else "retired" for key in ended}
        serve = Serve(replace(live, classifiers=kept | inherited))
        names = map(task_name, [*ended, *inherited])
        yield from publish(state, "live", ", ".join(sorted(reasons)), names, serve)


def _end_task(state: ControllerState, task_id: str, inherited: dict[str, Digest]) -> Outputs:
    """Remove a task, and give its examples to its successor. `inherited` gets its weights."""
    store, controls = state.store, state.controls
    task, successor_id = store.remove_task(task_id), store.succession.current(task_id)
    had_request = state.queue.classifiers.pop(task_id, None) is not None
    was_held = controls.held.pop(task_id, False) is None
    if state.versions.challenger:
        state.versions.challenger.stale.pop(task_id, None)
    if successor_id is None or not (task.examples or task.progress.learned):
        return
    if was_held:
        controls.held[successor_id] = None
    successor = store.task(successor_id)
    if is_path(successor_id) and task.relation and not successor.relation:
        successor.relation, store.paths = Relation(successor_id), store.paths + 1
        del store.undeclared[successor_id]

    # The task that has learned more keeps its weights, and the other's examples are new to it.
    weights = state.versions.manifest.classifiers.get(task_id)
    keeps_weights = task.progress.learned > successor.progress.learned
    if keeps_weights:
        task.relation, task.revision = successor.relation, successor.revision
        store.tasks[successor_id], successor, task = task, task, successor
    successor.absorb(task, state.settings.shifts)
    store.task_by_dialogue |= dict.fromkeys(successor.examples, successor_id)
    store.unindex(successor.trim(state.settings.shifts))
    if state.versions.challenger and successor.relation:
        state.versions.challenger.stale[successor_id] = None
    if keeps_weights and weights and not controls.is_held(successor_id):
        is_first = successor_id not in inherited
        inherited[successor_id] = weights
        if is_first and not (task.examples or had_request):
            state.queue.classifiers.pop(successor_id, None)
            return
    yield from shifts.restart_classifier(state, successor_id, "replaced")
