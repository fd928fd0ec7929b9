"""Splitting a question into the tokens that the parser reads."""

import unicodedata
from functools import lru_cache
from typing import NamedTuple

import regex

from pliant.models.text import find_words

_SYMBOL = regex.compile(r"[<>!]=|[\p{P}\p{S}]")
_SAME_SYMBOL = {"“": '"', "”": '"', "‘": "'", "’": "'", "《": '"', "》": '"', "。": ".", "、": ","}
_SAME_SYMBOL |= {"「": '"', "」": '"', "`": "'", "≤": "<=", "≥": ">="}
_SUFFIXES = ("ing", "ed", "es", "s", "e")


class Token(NamedTuple):
    """A word, a Chinese character or a symbol, with its place in the text."""

    folded: str
    start: int
    end: int
    is_word: bool


def tokenize(text: str) -> list[Token]:
    """Return the words and symbols of a text, in order.

    >>> [token.folded for token in tokenize("Acme’s price >= 5？")]
    ['acme', "'", 's', 'price', '>=', '5', '?']
    """
    tokens = [Token(*word, is_word=True) for word in find_words(text) if word.folded]
    for found in _SYMBOL.finditer(text):
        symbol = _SAME_SYMBOL.get(found[0]) or unicodedata.normalize("NFKC", found[0])
        tokens.append(Token(symbol, *found.span(), is_word=False))
    return sorted(tokens, key=lambda token: token.start)


@lru_cache(maxsize=1 << 15)
def stem(word: str) -> str:
    """Strip an English inflection, so that the forms of one word compare equal.

    >>> stem("cities") == stem("city"), stem("making") == stem("makes") == stem("make")
    (True, True)
    """
    if len(word) > 4 and word.endswith(("ies", "ied")):
        return word[:-3] + "y"
    for suffix in _SUFFIXES:
        shortest = 2 if word == "ids" else 3
        if word.endswith(suffix) and len(word) - len(suffix) >= shortest and word[-2:] != "ss":
            return word.removesuffix(suffix)
    return word
