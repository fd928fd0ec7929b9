"""Handling declared relations and finished dialogues: where feedback enters the controller."""

from msgspec.structs import replace

from pliant.models.dialogue.episodes import Episode
from pliant.models.dialogue.model_labels import model_id, with_model_label
from pliant.models.graph.succession import Succession, declares_succession
from pliant.models.online.episode_sampling import Use
from pliant.models.online.examples import Example
from pliant.models.online.task import Task
from pliant.models.online.user_quotas import contributor_key, user_key
from pliant.models.text import ERASED
from pliant.streams.controller import aliases, drift, rollout, succession, version_watch
from pliant.streams.controller.learners import heads, parser
from pliant.streams.controller.publishing import Outputs
from pliant.streams.controller.shifts import request_classifier, request_if_enough_examples
from pliant.streams.controller.state import ControllerState, SeenEpisode
from pliant.streams.events.internal import EpisodeEntry, RelationEntry

_REMEMBERED_EPISODES = 200_000


def on_relation(state: ControllerState, entry: RelationEntry) -> Outputs:
    """Record a new or changed relation, and request a classifier for it unless it has ended."""
    task_id, store = entry.relation.id, state.store
    if task_id in store.ended:
        if entry.revision > store.ended[task_id][0]:
            store.ended[task_id] = entry.revision, entry.relation
            yield from succession.follow_declarations(state)
        return
    task = store.tasks.setdefault(task_id, Task())
    if entry.revision <= task.revision:
        return
    before, task.relation, task.revision = task.relation, entry.relation, entry.revision
    store.undeclared.pop(task_id, None)
    has_ended = entry.relation.retired or task_id in store.succession.successors
    if request := state.queue.classifiers.get(task_id):
        request.request_id = state.queue.new_request_id()  # a running job has the old label
    elif before != task.relation and not has_ended:
        yield from request_classifier(state, task_id, "changed" if before else "new")
    if has_ended or declares_succession(before) or declares_succession(entry.relation):
        yield from succession.follow_declarations(state)
    if not before:
        yield from request_if_enough_examples(state, store.declare_paths(store.undeclared))


def on_episode(state: ControllerState, entry: EpisodeEntry) -> Outputs:
    """Keep a dialogue's labels as examples, and count its outcome for rollouts and drift.

    Late feedback brings a new revision of an episode, which replaces the earlier one.
    """
    index, store = state.episodes, state.store
    if store.succession.successors:
        entry = replace(entry, episode=_with_current_relations(entry.episode, store.succession))
    episode = entry.episode
    before = index.seen.get(entry.dialogue)
    user = contributor_key(episode.user, state.settings.shifts.trust_anonymous)
    if (before and entry.revision <= before.revision) or user in state.controls.ignored:
        return
    serial = before.serial if before else index.next_serial
    if before is None:
        index.next_serial += 1
    is_rated = episode.success is not None or bool(before and before.is_rated)
    seen = index.seen[entry.dialogue] = SeenEpisode(entry.revision, episode.task, serial, is_rated)
    if len(index.seen) > _REMEMBERED_EPISODES:
        del index.seen[next(iter(index.seen))]
    index.is_served |= episode.version is not None

    yield from _keep_labels(state, entry, user, serial, is_revision=before is not None)
    yield from aliases.on_episode(state, entry, user)
    if not entry.taught and entry.use is Use.ALL:
        yield from rollout.on_dialogue(state, episode, user, serial, before)
        yield from drift.on_dialogue(state, episode, user, serial, before)
        yield from version_watch.on_dialogue(state, episode, user, seen, before)


def _keep_labels(
    state: ControllerState, entry: EpisodeEntry, user: str | None, serial: int, is_revision: bool
) -> Outputs:
    """Give a dialogue's labels to the relation's task, the parser and the regression set.

    A model's label counts against the quota of the user who asked, since a question can steer it.
    """
    store, model = state.store, None
    if given := entry.episode.model_label:
        entry = replace(entry, taught=False)
        if (key := user_key(model_id(given.model))) not in state.controls.ignored:
            merged = with_model_label(entry.episode, given)
            entry = replace(entry, episode=_with_current_relations(merged, store.succession))
            model = key
    episode = entry.episode
    is_informative = episode.question and (episode.label or episode.success is False)
    is_filed = entry.dialogue in store.task_by_dialogue or entry.dialogue in store.failed
    if not (is_informative or is_filed or episode.parse or is_revision):
        return
    is_correction = entry.taught or episode.is_staff_correction
    example = Example.of(episode, state.now, user, serial)
    example = replace(example, is_taught=is_correction, is_correction=is_correction, model=model)
    if is_informative or is_filed:
        yield from _store_example(state, entry, example)
    is_by_staff = is_correction or episode.is_parse_staff_verified
    labelled = {"parse": episode.parse, "relation": episode.label, "is_taught": is_by_staff}
    example = replace(example, actions=(), **labelled)
    yield from parser.on_episode(state, entry, example)
    _confirm(state, entry.dialogue, example)


def _with_current_relations(episode: Episode, changes: Succession) -> Episode:
    """Rename the relations of an episode that was served, or labelled, before they ended."""
    keys = {"label": episode.label, "answered": episode.answered, "proposed": episode.proposed}
    return replace(episode, **{name: key and changes.current(key) for name, key in keys.items()})


def _confirm(state: ControllerState, dialogue: str, example: Example) -> None:
    """Keep a confirmed question in the regression set, or withdraw one whose label has gone."""
    settings, label = state.settings, example.parse
    if example.question == ERASED or example.model:
        state.confirmed.withdraw(dialogue)
        return
    example = replace(example, parse=label and replace(label, refused=()))
    size, limits_users = settings.gate.regression_questions, settings.shifts.user_share < 1
    state.confirmed.put(dialogue, example, size, limits_users)


def _store_example(state: ControllerState, entry: EpisodeEntry, example: Example) -> Outputs:
    """File an example under its relation, withdrawing it from any task that had it before."""
    dialogue, label, store = entry.dialogue, entry.episode.label, state.store
    previous = store.task_by_dialogue.get(dialogue)
    if previous is not None and previous != label:
        store.unindex([dialogue])
        if store.tasks[previous].withdraw_example(dialogue):
            yield from request_classifier(state, previous, "corrected")
    store.failed.pop(dialogue, None)
    if label and example.question:
        task, settings = store.task(label), state.settings.shifts
        is_verified = entry.taught or entry.episode.is_staff_verified
        is_change = task.add_example(dialogue, example, is_verified, settings)
        store.task_by_dialogue[dialogue] = label
        store.unindex(task.trim(settings))
        store.declare_paths([label])
        if is_change and not task.buffer.uncorroborated:
            state.queue.schedule.count_example(state.now)
            yield from heads.on_example(state, label)
        if entry.taught or (example.is_correction and is_change):
            task.progress.taught = task.buffer.changes
            yield from request_classifier(state, label, "taught")
        yield from request_if_enough_examples(state, [label])
    elif example.question and entry.episode.is_unresolved_failure and not entry.taught:
        store.sample_failure(dialogue, example)
