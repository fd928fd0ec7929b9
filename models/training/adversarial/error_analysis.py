"""Groups the dialogues that the bot failed by their cause, for the report."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from pliant.models.training.adversarial.episodes import PlayedEpisode
from pliant.models.training.adversarial.perturbations import NAMINGS

_MAX_EXAMPLES = 3
_NAMING_PHRASES = {
    "in_full": "named in full",
    "by_alias": "named by an alias",
    "in_part": "named in part",
    "misspelt": "misspelt",
    "unnamed": "not named",
}


class FailureGroup(NamedTuple):
    cause: str
    before: int
    """The number of such failures with the live policy."""
    after: int
    examples: list[PlayedEpisode]
    """With the trained policy if it has any such failures, and otherwise with the live one."""


def group_failures(
    before: Sequence[PlayedEpisode], after: Sequence[PlayedEpisode]
) -> list[FailureGroup]:
    """Return the failures of the live and the trained policy, the commonest cause first."""
    old, new, groups = _by_cause(before), _by_cause(after), []
    for cause in old.keys() | new.keys():
        by_question = {e.variants.goal.question: e for e in new[cause] or old[cause]}
        examples = list(by_question.values())[:_MAX_EXAMPLES]
        groups.append(FailureGroup(cause, len(old[cause]), len(new[cause]), examples))
    return sorted(groups, key=lambda group: (-group.before, -group.after, group.cause))


def _by_cause(episodes: Sequence[PlayedEpisode]) -> defaultdict[str, list[PlayedEpisode]]:
    failures = defaultdict(list)
    for episode in episodes:
        if episode.result != "right":
            failures[_cause_of(episode)].append(episode)
    return failures


def _cause_of(episode: PlayedEpisode) -> str:
    """Return a sentence, which is also a key in the output of `pliant spar --json`."""
    goal, readings = episode.variants.goal, episode.final_belief.readings
    of_entity = [reading for reading in readings if reading.entity == goal.entity]
    if not of_entity or (episode.result == "wrong" and readings[0] not in of_entity):
        naming = next(move for move in episode.moves if move in NAMINGS)
        outcome = "another was taken for it" if readings else "it was never found"
        return f"The entity was {_NAMING_PHRASES[naming]}, and {outcome}"
    if episode.result == "wrong":
        return "It answered with another relation"
    if episode.result == "abandoned":
        return "It found the entity, but asked until the user left"
    if readings[0] in of_entity and of_entity[0].key == goal.label:
        return "It handed off although its best reading was right"
    return "It found the entity but not the relation, and handed off"
