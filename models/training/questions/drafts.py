"""The state of one question while it is written."""

from collections.abc import Callable, Sequence
from random import Random
from typing import Literal, TypeVar

from pliant.models.graph.deltas import Object, Value
from pliant.models.query.query import Column, Compare, Operator
from pliant.models.training.questions.inflection import plural
from pliant.models.training.questions.names import invent_name
from pliant.models.training.questions.templates import Slots, UnsuitableError, pick
from pliant.models.training.questions.world import Kind, Side, World

Twist = Literal["pronoun", "unknown name", "absent relation"]
"""A change that makes a question depend on its topic, or makes it unanswerable."""
Style = Literal["plain", "slips", "chat"]
PRONOUN = "§"
"""Stands for the topic until the sentence is whole, since its case depends on its place."""

_SUFFIXES = "市省区县镇部组队片级色语奖类型版府苑"  # which people often leave off a Chinese name
_T = TypeVar("_T")


class Draft:
    """Draws the parts of a question, and applies its twist to one of them."""

    def __init__(
        self,
        world: World,
        rng: Random,
        twist: Twist | None,
        focus: Side | None = None,
        style: Style | None = None,
    ) -> None:
        self.world, self.rng, self.twist = world, rng, twist
        self.style = style
        self.focus = focus
        """A relation that the question is to use."""
        self.is_english = world.lexicon.is_english
        self.used: list[Side] = []
        self.named: list[Object] = []
        self.verbatim: list[str] = []
        """The names and numbers of the question, which later typos must spare."""
        self.topic: tuple[str, Kind] | None = None
        self.unknown_name = ""
        self.absent: Side | None = None

    def chance(self, probability: float) -> bool:
        return self.rng.random() < probability

    def has_style(self, style: Style, probability: float) -> bool:
        """Whether to use a style: if it was asked for, or by chance if none was."""
        return self.style == style if self.style else self.chance(probability)

    def pick(self, options: Sequence[_T]) -> _T:
        chosen: _T = pick(self.rng, options)
        return chosen

    def say(self, key: str, *sources: Slots, **slots: str | Sequence[str] | None) -> str:
        """Fill in a template of this key. Of slots with one name, the last counts."""
        merged: dict[str, str | Sequence[str] | None] = {}
        for source in (*sources, slots):
            merged.update(source)
        text = self.world.lexicon.phrases.say(key, merged, self.rng)
        subject = str(merged.get("x"))
        if subject.startswith("the ") and subject.count(" ") > 3 and f"{subject}'s" in text:
            raise UnsuitableError  # the possessive would seem to belong to the last name
        return text

    def any_side(self) -> Side:
        return self.focus or self.pick(self.world.sides)

    def kind(self) -> Kind:
        """Draw a type, the likelier the more relations it has."""
        side = self.any_side()
        return side.source if not side.source.is_category else self.pick(self.world.kinds)

    def side(self, kind: Kind, fits: Callable[[Side], object] = bool) -> Side:
        """Draw a relation of the type that the question has not used yet."""
        if self.twist == "absent relation" and not self.absent and self.chance(0.6):
            self.absent = self.pick([side for side in kind.absent if side.facts and fits(side)])
            return self.absent
        sides = [s for s in kind.sides if s.facts and s not in self.used and fits(s)]
        side = self.pick(sides)
        if "inverse" in side.words and self.used:  # rare among the conditions that people set
            side = self.pick(sides)
        if self.focus in sides and self.chance(0.7):
            side = self.focus
        self.used.append(side)
        return side

    def subject(self, side: Side) -> Object:
        """Draw a node that the question has not named yet, and that mostly has the relation."""
        nodes = list(side.facts) if self.chance(0.95) else side.source.members
        return self.pick([node for node in nodes if node not in self.named])

    def object(self, side: Side, witness: Object | None = None) -> Object:
        """Draw an object of the relation, from those of the node `witness` if it has any."""
        objects = side.facts.get(witness or "") or self.pick(list(side.facts.values()))
        return self.pick(objects)

    def name(self, node: Object, kind: Kind) -> str:
        """Return the words by which the question refers to a node."""
        if node in self.named:
            raise UnsuitableError
        self.named.append(node)
        name = self.world.names.get(node) or str(node)
        if self.twist == "pronoun" and not self.topic and not kind.is_category:
            self.topic = (str(node), kind)
            return PRONOUN
        can_be_unknown = self.twist == "unknown name" and kind.name_style
        if can_be_unknown and not self.unknown_name and self.chance(0.7):
            name = self.unknown_name = self._unknown(name, kind)
        elif self.is_english and self.chance(0.1):
            name = self._varied(name, kind)
        elif not self.is_english and len(name) > 2 and name[-1] in _SUFFIXES and self.chance(0.3):
            name = name[:-1] if self.world.all_names.count(name[:-1]) == 1 else name
        self.verbatim.append(name)
        if not kind.is_category and kind.name_style != "numbered" and self.chance(0.1):
            return self.say("named", kind.words, name=name)
        return name

    def _unknown(self, name: str, kind: Kind) -> str:
        if self.chance(0.3):
            stem = name.rstrip("0123456789")
            if stem != name:
                name = f"{stem}{int(name[len(stem) :]) + self.rng.randint(1, 40)}"
            elif "people" in kind.words and " " in name:
                name = f"{name.split()[0]} {invent_name(self.world.lexicon, 'word', self.rng)}"
            else:
                name = self.say("near name", kind.words, name=name)
        else:
            style = kind.name_style if self.chance(0.7) else self.pick(("word", "title", "person"))
            noun = self.pick(kind.words.get("type", ("",)))
            name = invent_name(self.world.lexicon, style, self.rng, noun, self.rng.randint(30, 99))
        if name.lower() in self.world.all_names:
            raise UnsuitableError
        return name

    def _varied(self, name: str, kind: Kind) -> str:
        """Shorten, pluralise or misspell a name, if it still tells its node from all others."""
        last = name.rpartition(" ")[2]
        if not last.isalpha() or len(last) < 4:
            return name
        if kind.name_style == "person" and self.chance(0.8):
            return last if self.world.all_names.count(last.lower()) == 1 else name
        if len(name) > 9 and self.chance(0.4):
            place = len(name) - self.rng.randint(2, len(last) - 1)
            return name[:place] + name[place + 1 :]
        is_common_noun = kind.name_style in ("food", "goods", "animal", "plant")
        return plural(name) if is_common_noun else name


def equals(column: Column, nodes: Sequence[Object], operator: Operator = "=") -> Compare:
    """Compare a column with entities, or with one text value."""
    if isinstance(nodes[0], Value):
        if len(nodes) > 1:
            raise UnsuitableError
        return Compare(column, operator, value=nodes[0].value)
    return Compare(column, operator, entities=ids(*nodes))


def ids(*nodes: Object) -> tuple[str, ...]:
    """Return the nodes as ids. A value cannot stand where only an entity can."""
    if any(isinstance(node, Value) for node in nodes):
        raise UnsuitableError
    return tuple(map(str, nodes))
