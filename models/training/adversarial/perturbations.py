"""The ways in which the adversarial user can word a logged question and name its entity."""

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
CLEAR_NAMINGS: tuple[Naming, ...] = ("in_full", "by_alias")

_NAME = "\x00"  # the placeholder for the entity's name in a wording
_CHATTY = (
    "hi there, quick question: {}",
    "sorry to bother you, but {}",
    "I was just wondering, {} Thanks a lot!",
    "a friend and I have a bet going. {}",
)
_CHATTY_CHINESE = ("你好，打扰一下，{}", "我朋友让我问一下，{}谢谢")
_MIN_NAME_LENGTH = 4


@dataclass(frozen=True)
class GoalVariants:
    """A goal with the wordings and names that the user may choose from in one dialogue."""

    goal: Goal
    wordings: dict[Phrasing, str]
    names: dict[Naming, str]
    logged_naming: Naming

    def question(self, phrasing: Phrasing, naming: Naming) -> str:
        return self.wordings[phrasing].replace(_NAME, self.names[naming])


class PerturbationGenerator:
    def __init__(self, graph: Graph, goals: Iterable[Goal]) -> None:
        self._graph = graph
        # Wordings are borrowed within a fold, so that the classifiers have not seen them either.
        self._wordings: defaultdict[tuple[str | None, int], list[str]] = defaultdict(list)
        for goal in goals:
            self._wordings[goal.label, fold_of(goal.question)].append(_wording(goal))

    def variants(self, goal: Goal, rng: random.Random) -> GoalVariants:
        names = self._names(goal, rng)
        wordings = self._phrasings(goal, rng)
        return GoalVariants(goal, wordings, names, self._logged_naming(goal, names))

    def _phrasings(self, goal: Goal, rng: random.Random) -> dict[Phrasing, str]:
        logged = _wording(goal)
        asked = as_question(self._graph.taxonomy[goal.label or ""].title)
        by_label = _NAME + asked[1:] if is_chinese(asked) else asked.removesuffix("it") + _NAME
        found: dict[Phrasing, str] = {
            "as_logged": logged,
            "by_label": by_label,
            "chatty": rng.choice(_CHATTY_CHINESE if is_chinese(logged) else _CHATTY).format(logged),
        }
        if others := [w for w in self._wordings[goal.label, fold_of(goal.question)] if w != logged]:
            found["borrowed"] = rng.choice(others)
        # "Where" and "when" may be all that tells two relations apart.
        dropped = FUNCTION_WORDS - {"who", "where", "when"}
        keywords = [word for word in logged.rstrip("?.").split() if word.lower() not in dropped]
        if 1 < len(keywords) < len(logged.split()):
            found["keywords"] = " ".join(keywords)
        return found

    def _names(self, goal: Goal, rng: random.Random) -> dict[Naming, str]:
        """Return ways to name the entity. Another entity's name would be a different goal."""
        title, *aliases = self._graph.entity(goal.entity or "").names
        is_as_titled = name_key(goal.name) == name_key(title)
        found: dict[Naming, str] = {"in_full": goal.name if is_as_titled else title}
        if aliases:
            found["by_alias"] = rng.choice(aliases)
        if (part := _part_of(found["in_full"], rng)) and not self._is_entity_name(part):
            found["in_part"] = part
        if (typo := _misspelt(found["in_full"], rng)) and not self._is_entity_name(typo):
            found["misspelt"] = typo
        return found | {"unnamed": pronoun_in(goal.question)}

    def _logged_naming(self, goal: Goal, names: dict[Naming, str]) -> Naming:
        said = name_key(goal.name)
        title, *aliases = map(name_key, self._graph.entity(goal.entity or "").names)
        if said == title:
            return "in_full"
        naming: Naming = "in_part" if said in title else "misspelt"
        if said in aliases:
            naming = "by_alias"
        return naming if naming in names else "in_full"

    def _is_entity_name(self, name: str) -> bool:
        found = self._graph.candidates(name, Constraints(Period()))
        return any(name_key(name) in map(name_key, match.entity.names) for match in found)


def _wording(goal: Goal) -> str:
    return goal.question.replace(_NAME, " ").replace(goal.name, _NAME, 1)


def _part_of(name: str, rng: random.Random) -> str | None:
    """Return the first or the last words of a name."""
    found = find_words(name)
    parts = [name[: word.end] for word in found[:-1] if word.folded not in FUNCTION_WORDS]
    parts += [name[word.start :] for word in found[1:] if word.folded not in FUNCTION_WORDS]
    parts = [part for part in parts if len(part.encode()) >= _MIN_NAME_LENGTH]
    return rng.choice(parts) if parts else None


def _misspelt(name: str, rng: random.Random) -> str | None:
    """Drop a letter, double it, or swap it with the next, once or twice."""
    typo = name
    for _ in range(rng.randint(1, 2)):
        indices = [n for n in range(1, len(typo) - 1) if typo[n : n + 2].isalpha()]
        if len(typo) >= _MIN_NAME_LENGTH and indices:
            n = rng.choice(indices)
            pair = rng.choice((typo[n + 1], typo[n] + typo[n : n + 2], typo[n + 1] + typo[n]))
            typo = typo[:n] + pair + typo[n + 2 :]
    return typo if typo != name else None
