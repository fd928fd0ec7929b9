"""Taking in relations and episodes, and keeping each task's examples."""

from msgspec.structs import replace

from pliant.models.coaching.goals import GOALS_A_HEAD, task_of
from pliant.models.learning.tasks import Example, Task
from pliant.models.learning.users import user_key
from pliant.streams.agents.duties import parser, releasing, watching
from pliant.streams.agents.duties.announcing import Outputs, announce, shift, shift_if_fresh
from pliant.streams.agents.ledger import Ledger, Seen
from pliant.streams.entries import EpisodeEntry, RelationEntry

_REMEMBERED_EPISODES = 200_000


def teacher_of(state: Ledger, user: str | None) -> str | None:
    """Whose allowance a dialogue uses up."""
    return user_key(user or "") if user or not state.settings.shifts.trust_anonymous else None


def on_relation(state: Ledger, entry: RelationEntry) -> Outputs:
    name = entry.relation.id
    task = state.tasks.setdefault(name, Task())
    if entry.revision <= task.revision:
        return
    before, task.relation, task.revision = task.relation, entry.relation, entry.revision
    state.unheard.pop(name, None)
    if name in state.pending:
        state.pending[name].ticket = state.ticket()  # a running job has the old label
    elif before != task.relation:
        yield from shift(state, name, "changed" if before else "new")
    if not before:
        yield from shift_if_fresh(state, state.hear_paths(state.unheard))


def on_episode(state: Ledger, entry: EpisodeEntry) -> Outputs:
    episode, before = entry.episode, state.episodes.get(entry.dialogue)
    user = teacher_of(state, episode.user)
    if (before and entry.revision <= before.revision) or user in state.ignored:
        return
    serial = before.serial if before else state.next_serial
    state.next_serial += before is None
    is_rated = episode.success is not None or bool(before and before.is_rated)
    state.episodes[entry.dialogue] = Seen(entry.revision, episode.task, serial, is_rated)
    if len(state.episodes) > _REMEMBERED_EPISODES:
        del state.episodes[next(iter(state.episodes))]
    state.is_served |= episode.version is not None

    is_telling = episode.question and (episode.label or episode.success is False)
    if is_telling or entry.dialogue in state.sampled or entry.dialogue in state.failed:
        example = replace(Example.of(episode, state.now, user, serial), is_taught=entry.taught)
        yield from _sample(state, entry, example)
    yield from parser.on_episode(state, entry, user, serial)
    if not entry.taught:
        yield from releasing.on_dialogue(state, episode, user, serial, before)
        yield from watching.on_dialogue(state, episode, user, serial, before)


def _sample(state: Ledger, entry: EpisodeEntry, example: Example) -> Outputs:
    dialogue, label = entry.dialogue, entry.episode.label
    holder = state.sampled.get(dialogue)
    if holder is not None and holder != label:
        del state.sampled[dialogue]
        if state.tasks[holder].withdraw_example(dialogue):  # the live row may have learned it
            yield from shift(state, holder, "corrected")
    state.failed.pop(dialogue, None)
    if label and example.question:
        task, settings = state.task(label), state.settings.shifts
        is_news = task.add_example(
            dialogue, example, entry.taught or entry.episode.is_vouched, settings
        )
        state.sampled[dialogue] = label
        for dropped in task.trim(settings):
            del state.sampled[dropped]
        if label in state.unheard:
            state.hear_paths([label])
        if is_news and not task.lone:
            yield from _count_example(state, label)
        if entry.taught:
            task.taught = task.changes
            yield from shift(state, label, "taught")
        yield from shift_if_fresh(state, [label])
    elif example.question and entry.episode.is_unresolved_failure and not entry.taught:
        state.sample_failure(dialogue, example)


def _count_example(state: Ledger, label: str) -> Outputs:
    """Towards the next training, and towards a head of its task's own."""
    state.schedule.count_example(state.now)
    if state.head_examples is not None:
        name = task_of(label, state.declared)
        count = state.head_examples[name] = state.head_examples.get(name, 0) + 1
        has_doubled = count % GOALS_A_HEAD == 0 and (count // GOALS_A_HEAD).bit_count() == 1
        if has_doubled and name not in state.pending_heads:
            state.pending_heads[name] = state.ticket()
            yield announce(state, name, state.pending_heads[name], "examples")
