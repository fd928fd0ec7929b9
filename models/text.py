"""Splitting text into words, the same way for names, questions and replies."""

import unicodedata
from functools import lru_cache
from typing import NamedTuple

import regex

# These scripts put no spaces between words, so each character stands alone.
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}"
_WORD = regex.compile(rf"[{_UNSPACED}]|[[\p{{L}}\p{{N}}\p{{M}}]--[{_UNSPACED}]]+", regex.V1)
_HAN = regex.compile(r"\p{Han}")
_ACCENTS = regex.compile(r"[\u0300-\u036f]")
_NOT_ALPHANUMERIC = bytes(code for code in range(128) if not chr(code).isalnum())
_CAMEL_HUMP = regex.compile(r"(?<=\p{Ll})(?=\p{Lu})")

FUNCTION_WORDS = frozenset(
    """a about an and any are as at be been by can could did do does for from give had has have he
    her him his how i if in into is it its kind list me my name named of on one or please s she
    some tell that the their them there these they this to type us was we were what whats when
    where which who whom whose why will with would you your
    的 了 是 吗 呢 啊 呀 吧 么 什 哪 谁 有 在 我 你
    它 他 她 这 那 请 问 知 道 多 少 个 下 几 怎""".split()  # noqa: SIM905
)


ERASED = "[erased]"
"""Replaces the question in the stored episodes of a user who was forgotten."""


class Word(NamedTuple):
    """A word without case, accents or full-width forms, and its place in the original text."""

    folded: str
    start: int
    end: int


def find_words(text: str) -> list[Word]:
    return [Word(_fold(found[0]), *found.span()) for found in _WORD.finditer(text)]


def words(text: str) -> list[str]:
    """Return the words without case, accents or full-width forms.

    >>> words("Amélie's Ｘ１ 手机")
    ['amelie', 's', 'x1', '手', '机']
    """
    return [_fold(word) for word in _WORD.findall(text)]


def name_key(name: str) -> str:
    """Return a name's words joined together, so that "New-York" and "new york" are equal."""
    if name.isascii():  # this gives the same key, several times faster
        return name.encode().translate(None, _NOT_ALPHANUMERIC).lower().decode()
    return "".join(words(name))


def has_phrase(text: str, phrase: str) -> bool:
    """Return whether a text contains a phrase, which must be more than function words."""
    if name_key(phrase) not in _joined(text):  # a cheap test that rejects most phrases
        return False
    wanted = words(phrase)
    return not FUNCTION_WORDS.issuperset(wanted) and f" {' '.join(wanted)} " in _spaced(text)


def is_chinese(text: str) -> bool:
    return _HAN.search(text) is not None


def pronoun_in(text: str) -> str:
    return "它" if is_chinese(text) else "it"


def mask(question: str, start: int, end: int, stand_in: str | None = None) -> str:
    """Replace a name with a pronoun, so that relation classifiers do not depend on the name.

    >>> mask("who scored Heat?", 11, 15)
    'who scored it?'
    """
    if start == end:
        return question
    before, after = question[:start], question[end:]
    return before + (stand_in or pronoun_in(before + after)) + after


def spell_out(identifier: str) -> str:
    """Return the readable words in an id or a URI.

    >>> spell_out("http://schema.org/birthPlace"), spell_out("/film/film/directed_by")
    ('birth Place', 'directed by')
    """
    last = regex.split(r"[/#]", identifier.rstrip("/#"))[-1] or identifier
    return _CAMEL_HUMP.sub(" ", last).replace("_", " ")


_joined = lru_cache(maxsize=16)(name_key)


@lru_cache(maxsize=16)
def _spaced(text: str) -> str:
    return f" {' '.join(words(text))} "


@lru_cache(maxsize=1 << 16)
def _fold(word: str) -> str:
    bare = _ACCENTS.sub("", unicodedata.normalize("NFKD", word).casefold())
    return unicodedata.normalize("NFC", bare)
