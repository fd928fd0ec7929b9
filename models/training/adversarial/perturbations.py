"""What a sparring user wants, and the words that it has for it."""

import random
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, get_args

from pliant.models.graph.store import Graph
from pliant.models.graph.view import Constraints
from pliant.models.relations.classifier import as_question
from pliant.models.text import FUNCTION_WORDS, find_words, is_chinese, name_key, pronoun_in
from pliant.models.time import Period
from pliant.models.training.policy.cross_fitting import fold_of
from pliant.models.training.policy.user_goals import Goal

Phrasing = Literal["as_logged", "borrowed", "by_label", "keywords", "chatty"]
Naming = Literal["in_full", "by_alias", "in_part", "misspelt", "unnamed"]
PHRASINGS: tuple[Phrasing, ...] = get_args(Phrasing)
NAMINGS: tuple[Naming, ...] = get_args(Naming)
CLEAR: tuple[Naming, ...] = ("in_full", "by_alias")

_NAME = "\x00"  # stands for the name in a wording
_CHATTY = (
    "hi there, quick question: {}",
    "sorry to bother you, but {}",
    "I was just wondering, {} Thanks a lot!",
    "a friend and I have a bet going. {}",
)
_CHATTY_CHINESE = ("你好，打扰一下，{}", "我朋友让我问一下，{}谢谢")
_LEAST_LETTERS = 4


@dataclass(frozen=True)
class Wish:
    goal: Goal
    wordings: dict[Phrasing, str]
    names: dict[Naming, str]
    logged_naming: Naming

    def say(self, phrasing: Phrasing, naming: Naming) -> str:
        return self.wordings[phrasing].replace(_NAME, self.names[naming])


class Phrasebook:
    def __init__(self, graph: Graph, goals: Iterable[Goal]) -> None:
        self._graph = graph
        # By fold too, so that the rows have not seen a borrowed wording either.
        self._wordings: defaultdict[tuple[str | None, int], list[str]] = defaultdict(list)
        for goal in goals:
            self._wordings[goal.label, fold_of(goal.question)].append(_wording(goal))

    def wish(self, goal: Goal, chance: random.Random) -> Wish:
        names = self._names(goal, chance)
        return Wish(goal, self._phrasings(goal, chance), names, self._logged_naming(goal, names))

    def _phrasings(self, goal: Goal, chance: random.Random) -> dict[Phrasing, str]:
        own = _wording(goal)
        asked = as_question(self._graph.taxonomy[goal.label or ""].title)
        by_label = _NAME + asked[1:] if is_chinese(asked) else asked.removesuffix("it") + _NAME
        found: dict[Phrasing, str] = {
            "as_logged": own,
            "by_label": by_label,
            "chatty": chance.choice(_CHATTY_CHINESE if is_chinese(own) else _CHATTY).format(own),
        }
        if others := [e for e in self._wordings[goal.label, fold_of(goal.question)] if e != own]:
            found["borrowed"] = chance.choice(others)
        # "Where" and "when" may be all that tells two relations apart.
        dropped = FUNCTION_WORDS - {"who", "where", "when"}
        keywords = [each for each in own.rstrip("?.").split() if each.lower() not in dropped]
        if 1 < len(keywords) < len(own.split()):
            found["keywords"] = " ".join(keywords)
        return found

    def _names(self, goal: Goal, chance: random.Random) -> dict[Naming, str]:
        """Never another entity's name: that would be to ask for something else."""
        title, *aliases = self._graph.entity(goal.entity or "").names
        is_as_titled = name_key(goal.name) == name_key(title)
        found: dict[Naming, str] = {"in_full": goal.name if is_as_titled else title}
        if aliases:
            found["by_alias"] = chance.choice(aliases)
        if (part := _part_of(found["in_full"], chance)) and not self._is_taken(part):
            found["in_part"] = part
        if (slip := _misspelt(found["in_full"], chance)) and not self._is_taken(slip):
            found["misspelt"] = slip
        return found | {"unnamed": pronoun_in(goal.question)}

    def _logged_naming(self, goal: Goal, names: dict[Naming, str]) -> Naming:
        said = name_key(goal.name)
        title, *aliases = map(name_key, self._graph.entity(goal.entity or "").names)
        naming: Naming = "in_part" if said in title else "misspelt"
        naming = "in_full" if said == title else "by_alias" if said in aliases else naming
        return naming if naming in names else "in_full"

    def _is_taken(self, name: str) -> bool:
        found = self._graph.candidates(name, Constraints(Period()))
        return any(name_key(name) in map(name_key, each.entity.names) for each in found)


def _wording(goal: Goal) -> str:
    return goal.question.replace(_NAME, " ").replace(goal.name, _NAME, 1)


def _part_of(name: str, chance: random.Random) -> str | None:
    """Its beginning or its end, in whole words."""
    found = find_words(name)
    parts = [name[: word.end] for word in found[:-1] if word.folded not in FUNCTION_WORDS]
    parts += [name[word.start :] for word in found[1:] if word.folded not in FUNCTION_WORDS]
    parts = [each for each in parts if len(each.encode()) >= _LEAST_LETTERS]
    return chance.choice(parts) if parts else None


def _misspelt(name: str, chance: random.Random) -> str | None:
    """Once or twice, a letter is dropped, doubled, or swapped with the next."""
    slip = name
    for _ in range(chance.randint(1, 2)):
        places = [n for n in range(1, len(slip) - 1) if slip[n : n + 2].isalpha()]
        if len(slip) >= _LEAST_LETTERS and places:
            n = chance.choice(places)
            pair = chance.choice((slip[n + 1], slip[n] + slip[n : n + 2], slip[n + 1] + slip[n]))
            slip = slip[:n] + pair + slip[n + 2 :]
    return slip if slip != name else None
