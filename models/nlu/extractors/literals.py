"""The numbers and dates of a question, each with all its readings.

This only annotates spans. What "under" or "before" means is for the parser to decide.
"""

import re
import unicodedata
from datetime import tzinfo
from functools import lru_cache

from pliant.models.nlu.extractors.dates import DATE_WORDS, find_dates
from pliant.models.nlu.extractors.numbers import NUMBER_WORDS, find_numbers
from pliant.models.nlu.extractors.spans import Dates, Literal
from pliant.models.time import Instant, to_day

__all__ = ["Dates", "Literal", "find_literals"]

_WORD = re.compile("[a-z]+")
_TRIGGER_WORDS = NUMBER_WORDS | DATE_WORDS
_TRIGGER_CHARACTER = re.compile("[0-9零一二两三四五六七八九十半年月周期天日午]")
_FREE = re.compile(r"(?<![\w-])free\b|免费|免票|不[要收花用](?:钱|费|门票|花钱)")  # a price of 0
_RANGE = re.compile(" ?(and|to|or|[-–~到至或和]) ?")
_UNFOLDED = {"ı": "i", "İ": "i", "−": "-", "’": "'", "，": "，"}


def find_literals(text: str, now: Instant, zone: tzinfo) -> list[Literal]:
    """Return the literals in the order of their starts. Two readings may share a span.

    >>> from datetime import UTC
    >>> [(found.number, found.unit) for found in find_literals("two under 1.5k g", 0, UTC)]
    [(2, None), (1500, 'g')]
    """
    folded = text.lower() if text.isascii() else "".join(map(_fold, text))
    free = [Literal(*found.span(), 0) for found in _FREE.finditer(folded)]
    if not _TRIGGER_CHARACTER.search(folded) and _TRIGGER_WORDS.isdisjoint(_WORD.findall(folded)):
        return free
    dates, rest = find_dates(folded, to_day(now, zone))
    numbers = _with_implied_units(find_numbers(rest), folded)
    return sorted(dates + numbers + free, key=lambda literal: literal.start)


def _with_implied_units(numbers: list[Literal], text: str) -> list[Literal]:
    return [
        own._replace(implied_unit=following.unit)
        if not own.unit and _RANGE.fullmatch(text, own.end, following.start)
        else own
        for own, following in zip(numbers, numbers[1:] + numbers[-1:], strict=True)
    ]


@lru_cache(maxsize=4096)
def _fold(character: str) -> str:
    """Return one lower-case character of normal width, so that offsets stay those of the text."""
    if character in _UNFOLDED:
        return _UNFOLDED[character]
    if character.isdecimal():
        return str(int(character))
    if character.isnumeric():  # normalising would turn "5²" into "52"
        return character
    folded = unicodedata.normalize("NFKC", character).lower()
    return folded if len(folded) == 1 else character
