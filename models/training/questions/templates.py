"""The template language in which all wordings are written.

    (a|b)            one of the alternatives
    [a|b]            one of them, or nothing
    <key>            a template of that key
    {slot}           a text that the caller gives, or one of several
    {slot.form:arg}  that text with `arg` in place of its "_", inflected to `form`

A template that needs a slot which the caller lacks is passed over. So an empty slot such as
`{people}` works as a guard. A line that starts with "3*" is drawn three times as often.
"""

import re
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from random import Random
from typing import Any, NamedTuple

Slots = Mapping[str, str | Sequence[str] | None]
Inflector = Callable[[str, str, str, Random], str]
"""Takes a form, a text, the subject (slot `x`) and a source of randomness."""

_TOKEN = re.compile(r"<\w[\w ]*>|\{[\w.]+:?|[()\[\]|}]|[^()\[\]|{}<]+|<")
_ATTEMPTS = 40


class UnsuitableError(Exception):
    """What was drawn so far cannot be made into a question, so the caller draws again."""


class _Slot(NamedTuple):
    name: str
    form: str
    argument: "list[_Template]"


class _Macro(NamedTuple):
    key: str


_Template = tuple["str | _Slot | _Macro | list[_Template]", ...]


def pick(rng: Random, options: Sequence[Any]) -> Any:
    """Return one of the options, or raise `UnsuitableError` if there are none."""
    if not options:
        raise UnsuitableError
    return options[int(rng.random() * len(options))]


class Phrasebook:
    """The templates of one language, by key."""

    def __init__(self, sources: Mapping[str, str], inflect: Inflector) -> None:
        self._inflect = inflect
        self._templates = {
            key: [template for line in source.splitlines() for template in _parse_line(line)]
            for key, source in sources.items()
        }

    def __contains__(self, key: str) -> bool:
        return key in self._templates

    def inflect(self, form: str, text: str) -> str:
        return self._inflect(form, text, "", Random(0))

    def say(self, key: str, slots: Slots, rng: Random) -> str:
        """Fill in a random one of the key's templates for which the slots suffice."""
        templates = self._templates[key]
        for _ in range(min(_ATTEMPTS, 8 * len(templates))):
            if (text := self._expand(pick(rng, templates), slots, rng)) is not None:
                return text
        raise UnsuitableError

    def _expand(self, template: _Template, slots: Slots, rng: Random) -> str | None:
        text = ""
        for part in template:
            if isinstance(part, str):
                text += part
                continue
            if isinstance(part, _Slot):
                piece = self._fill(part, slots, rng)
            else:
                options = self._templates[part.key] if isinstance(part, _Macro) else part
                for _ in range(4):
                    if (piece := self._expand(pick(rng, options), slots, rng)) is not None:
                        break
            if piece is None:
                return None
            text += piece
        return text

    def _fill(self, slot: _Slot, slots: Slots, rng: Random) -> str | None:
        given = slots.get(slot.name)
        if not given:
            return None
        text: str = given if isinstance(given, str) else pick(rng, given)
        if slot.argument:
            if (argument := self._expand(pick(rng, slot.argument), slots, rng)) is None:
                return None
            text = text.replace("_", argument)
        return self._inflect(slot.form, text, str(slots.get("x")), rng) if slot.form else text


@cache
def _parse_line(line: str) -> list[_Template]:
    weight = 1
    if line[1:2] == "*":
        weight, line = int(line[0]), line[2:]
    return _parse(_TOKEN.findall(line)[::-1], "") * weight


def _parse(tokens: list[str], closer: str) -> list[_Template]:
    """Take tokens from the end of the list up to `closer`, and return the alternatives."""
    alternatives: list[list[str | _Slot | _Macro | list[_Template]]] = [[]]
    while (token := tokens.pop() if tokens else "") != closer:
        parts = alternatives[-1]
        if token in ("", ")", "]", "}"):
            raise ValueError(f"Unbalanced brackets in a template, after {parts}")
        if token == "|":
            alternatives.append([])
        elif token == "(":
            parts.append(_parse(tokens, ")"))
        elif token == "[":
            parts.append([(_parse(tokens, "]"),), ()])
        elif token[0] == "{":
            name, _, form = token.strip("{:").partition(".")
            argument = _parse(tokens, "}")
            parts.append(_Slot(name, form, argument if token[-1] == ":" else []))
        else:
            parts.append(_Macro(token[1:-1]) if token[0] == "<" and token[1:] else token)
    return [tuple(parts) for parts in alternatives]
