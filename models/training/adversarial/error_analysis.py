"""Why the bot lost the dialogues that it lost."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from pliant.models.training.adversarial.episodes import Bout
from pliant.models.training.adversarial.perturbations import NAMINGS

EXAMPLES = 3

_OPENINGS = {
    "in_full": "named in full",
    "by_alias": "named by an alias",
    "in_part": "named in part",
    "misspelt": "misspelt",
    "unnamed": "not named",
}


class WeakSpot(NamedTuple):
    cause: str
    before: int
    after: int
    """Dialogues lost so by the live head, and by the hardened one."""
    examples: list[Bout]


def cause_of(bout: Bout) -> str:
    goal, readings = bout.wish.goal, bout.belief.readings
    own = [each for each in readings if each.entity == goal.entity]
    if not own or (bout.result == "wrong" and readings[0] not in own):
        naming = next(move for move in bout.moves if move in NAMINGS)
        fate = "another was taken for it" if readings else "it was never found"
        return f"The entity was {_OPENINGS[naming]}, and {fate}"
    if bout.result == "wrong":
        return "It answered with another relation"
    if bout.result == "abandoned":
        return "It found the entity, but asked until the user left"
    if readings[0] in own and own[0].key == goal.label:
        return "It handed off although its best reading was right"
    return "It found the entity but not the relation, and handed off"


def weak_spots(before: Sequence[Bout], after: Sequence[Bout]) -> list[WeakSpot]:
    """The commonest first. Examples are the hardened head's, if it has any."""
    lost: defaultdict[str, tuple[list[Bout], list[Bout]]] = defaultdict(lambda: ([], []))
    for side, bouts in enumerate((before, after)):
        for bout in bouts:
            if bout.result != "right":
                lost[cause_of(bout)][side].append(bout)
    found = [
        WeakSpot(cause, len(old), len(new), _examples(new or old))
        for cause, (old, new) in lost.items()
    ]
    return sorted(found, key=lambda spot: (-spot.before, -spot.after, spot.cause))


def _examples(bouts: Sequence[Bout]) -> list[Bout]:
    return list({bout.wish.goal.question: bout for bout in bouts}.values())[:EXAMPLES]
