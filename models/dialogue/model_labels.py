"""Labels that a language model gave: as the bot's teacher, as an agent, or as a judge.

They are kept apart from people's labels, in `Episode.model_label`. So whatever reads an episode
sees only what people said, unless it calls `with_model_label`.
"""

from collections.abc import Sequence
from operator import attrgetter

from msgspec.structs import replace

from pliant.models.dialogue.episodes import Episode, ModelLabel, to_episode
from pliant.models.dialogue.rewards import RewardWeights
from pliant.models.dialogue.turns import Feedback, Turn, by_authority
from pliant.models.graph.deltas import Stamp

_MODEL = attrgetter("labelled_by")


def model_id(model: str) -> str:
    """Return the id under which a model's labels are withdrawn, as a user's are under theirs."""
    return f"model:{model}"


def add_model_label(
    episode: Episode, turns: Sequence[Turn], feedback: Sequence[Feedback]
) -> Episode:
    """Return a dialogue's episode with a model's label, unless a person gave or refused one."""
    if not (any(map(_MODEL, turns)) or any(map(_MODEL, feedback))):
        return episode
    given = [event for event in by_authority(feedback) if event.labelled_by]
    answer = next((turn for turn in turns if turn.action == "answer"), None)
    if answer and answer.labelled_by:
        episode = replace(episode, is_teacher_answer=True, answered=None, proposed=None)
        chosen = Feedback(stamp=Stamp(0, 0, ""), query=answer.query, labelled_by=answer.labelled_by)
        given.insert(0, chosen)
    # A model takes a label back with a thumb down.
    withdrawals = [n for n, event in enumerate(given) if event.success is False and not event.query]
    given, by_people = given[max(withdrawals, default=0) :], episode.parse
    if not given or episode.label or (by_people and (by_people.query or by_people.rows)):
        return episode
    as_a_users = [replace(event, source=None, labelled_by=None) for event in given]
    labelled = to_episode(turns, as_a_users, RewardWeights())
    if episode.success is None and any(event.success is not None for event in given):
        episode = replace(episode, success=labelled.success)
    parse, refused = labelled.parse, by_people.refused if by_people else ()
    if parse is None or parse.query is None or parse.query in refused:
        return episode
    label = ModelLabel(
        given[-1].labelled_by or "",
        replace(parse, refused=refused or parse.refused),
        labelled.label,
        labelled.entity,
        labelled.mention,
        labelled.is_lookup,
    )
    return replace(episode, model_label=label)


def with_model_label(episode: Episode, label: ModelLabel) -> Episode:
    """Return the episode with a model's label in the fields that learners read."""
    return replace(
        episode,
        parse=label.parse,
        label=label.relation,
        entity=label.entity,
        mention=label.mention,
        is_lookup=label.is_lookup,
        is_parse_inferred=False,
        is_staff_verified=False,
        is_parse_staff_verified=False,
    )
