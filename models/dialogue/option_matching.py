"""Working out which option of a clarification the user's words pick, in English or Chinese."""

import re
from collections.abc import Sequence

from pliant.models.nlu.tokens import stem
from pliant.models.text import FUNCTION_WORDS, is_chinese, name_key, words

NONE_OF_THESE = -1

_ORDINALS = (
    {"1", "1st", "first"},
    {"2", "2nd", "second", "two"},
    {"3", "3rd", "third", "three"},
)
_LAST = {"last"}
_YES = {"yes", "y", "yeah", "yep", "sure", "right", "correct", "ok", "okay", "exactly"}
_NO = {"no", "n", "nope", "none", "neither", "nothing", "else"}
_NEGATIONS = {"not", "t"}  # "isn't" splits into "isn" and "t"
_FILLER = {"option", "number", "mean", "meant", "thanks", "those", "something", "above"}

_ZH_PLACE = re.compile(
    "(?:我?(?:选|要|问的是)|就是|就|是)?第?([一二三123])(?:个|项|条|号|种)?[吧啊呀]?"
)
_ZH_LAST = re.compile("最后(?:一|那)?个?[吧啊呀]?")
_ZH_YES = re.compile("(?:是|对|好|嗯|没错|可以|的|啊|呀|就是这个)+")
_ZH_NO = re.compile("(?:都|全|也|不是|不对|不|没有|否|的|啊)+")

_DENIAL = re.compile(
    r"\s*(?:no[, ]+)?(?:not\b|不是|不要)(?P<denied>[^,，;；]+)"
    r"(?:[,，;；](?:\s*but\b|而)?(?P<meant>.+))?",
    re.I,
)


def read_denial(reply: str, labels: Sequence[str]) -> int | None:
    """Return the option that a reply rules out without picking another: "not the director"."""
    found = _DENIAL.fullmatch(reply)
    denied = read_choice(found["denied"], labels) if found and not found["meant"] else None
    return None if denied == NONE_OF_THESE else denied


def read_choice(reply: str, labels: Sequence[str]) -> int | None:
    """Return the index picked, `NONE_OF_THESE`, or None if the reply says something else.

    >>> labels = ["composer of Heat", "director of Heat"]
    >>> [read_choice(reply, labels) for reply in ("the second one", "composer", "neither", "why?")]
    [1, 0, -1, None]
    >>> read_choice("prices", ["by weight", "by price"])
    1
    """
    if (denial := _DENIAL.fullmatch(reply)) and denial["meant"]:
        reply = denial["meant"]
    said = words(reply)
    if said in (["one"], ["number", "one"], ["option", "one"]):
        return 0
    if exact := [n for n, label in enumerate(labels) if words(label) == said]:
        return exact[0]
    if is_chinese(reply):
        return _read_chinese("".join(said), labels)
    content = set(said) - FUNCTION_WORDS - _FILLER
    if not content:
        return None
    if content <= _NO | _NEGATIONS:
        return NONE_OF_THESE
    if content <= _YES:
        return 0 if len(labels) == 1 else None
    if content & _NEGATIONS:
        return None
    content -= _YES
    by_place = [n for n in range(len(labels)) if content <= _ORDINALS[n]]
    by_place += [len(labels) - 1] if content <= _LAST else []
    fitting = by_place or [n for n, label in enumerate(labels) if content <= set(words(label))]
    stems = set(map(stem, content))
    fitting = fitting or [n for n, text in enumerate(labels) if stems <= {*map(stem, words(text))}]
    return fitting[0] if len(fitting) == 1 else None


def _read_chinese(said: str, labels: Sequence[str]) -> int | None:
    if place := _ZH_PLACE.fullmatch(said):
        index = "一二三123".index(place[1]) % 3
        return index if index < len(labels) else None
    if _ZH_LAST.fullmatch(said):
        return len(labels) - 1
    if _ZH_YES.fullmatch(said):
        return 0 if len(labels) == 1 else None
    if _ZH_NO.fullmatch(said):
        return NONE_OF_THESE
    fitting = [n for n, label in enumerate(labels) if said in name_key(label)]
    return fitting[0] if len(fitting) == 1 else None
