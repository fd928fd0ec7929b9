"""Splitting a question of several hops into plain questions, one for each hop.

The splits are only proposals. Rows score each part, and the graph says which paths exist.
"""

import re
from collections.abc import Iterator

from pliant.models.text import FUNCTION_WORDS, is_chinese, words

MAX_HOPS = 3

_MAX_SPLITS = 8  # each part costs a pass through the encoder
_MAX_WORDS = 40
_IT = r"(?:it|him|her|them|he|she|they)"
_WORD = r"(?!(?:the|an?|it)\b)[\w-]+"
_OWNER = re.compile(r"\b(?:it ?['’]s?|its|his|her|their) ", re.I)
_OF = re.compile(
    rf"\b(?:the|an?) (?P<head>{_WORD}(?: {_WORD}){{0,4}}?) (?:of|to|for|in|on|behind) {_IT}\b",
    re.I,
)
_CLAUSE = re.compile(
    rf"\b(the|an?|whoever)(?P<phrase>(?: {_WORD}){{1,6}}?"
    rf"(?:(?<=who|hat|ich)(?: {_WORD}){{1,2}} the(?: {_WORD}){{1,3}})? {_IT})\b",
    re.I,
)
_RELATIVE = re.compile(r" (?:that|which|who|whom)\b", re.I)
_IS_CLAUSE = re.compile(
    r"\b(?:that|which|who|whom|whoever|whose|where|by|near|\w{3,}(?:ed|ing))\b", re.I
)
# As in "the city where it was born".
_VERB_FOLLOWS = re.compile(rf"\b(?:that|which|whom|where) {_IT}$", re.I)
_TAIL = re.compile(r" [\w-]+")
_STOP = re.compile(r" ?['’]s?\b| (?:is|are|was|were|has|have|do|does|did)\b", re.I)
_SAYS_NOTHING = (FUNCTION_WORDS | {"called", "known", "叫", "名", "字", "些"}) - {"from"}


def find_splits(question: str) -> list[tuple[str, ...]]:
    """Each split has the innermost question first.

    >>> find_splits("who directed the sequel of it?")
    [('what is the sequel of it', 'who directed it?')]
    >>> find_splits("where does the man who wrote the music of it live")[1]
    ('which man wrote the music of it', 'where does it live')
    """
    if len(words(question)) > _MAX_WORDS:
        return []
    splits: list[tuple[str, ...]] = []
    unfinished: list[tuple[str, ...]] = [(question,)]
    for _ in range(MAX_HOPS - 1):
        peeled = [
            (*split[:-1], inner, outer)
            for split in unfinished
            for inner, outer in _peel(split[-1])
            if says_something(inner) and says_something(outer)
        ]
        unfinished = list(dict.fromkeys(peeled))[:_MAX_SPLITS]
        splits += unfinished
    return splits


def may_repeat(inner: str, outer: str) -> bool:
    """Whether two parts can ask for one relation twice, and are not just halves of its name.

    >>> may_repeat("what is the sequel of it", "name the sequel of it")
    True
    >>> may_repeat("它周边是什么", "它有什么景点")
    False
    """
    return not _SAYS_NOTHING.issuperset(set(words(inner)) & set(words(outer)))


def _peel(question: str) -> Iterator[tuple[str, str]]:
    """The phrase around the mask as a question, and the question with the mask in its place."""
    if is_chinese(question):
        yield from _peel_chinese(question)
        return
    found, owner = _OF.search(question), _OWNER.search(question)
    if found and not _IS_CLAUSE.search(found["head"].partition(" ")[2]):
        yield f"what is {found[0]}", f"{question[: found.start()]}it{question[found.end() :]}"
    yield from _peel_clause(question)
    if owner:  # "the sequel of X's director" can be read either way
        for end in _ends(question, owner.end() - 1, 3):
            owned = question[owner.end() : end]
            is_cut_short = question.startswith(" of ", end)  # as in "its place of birth"
            if owned.split()[-1].lower() not in FUNCTION_WORDS and not is_cut_short:
                yield f"what is the {owned} of it", f"{question[: owner.start()]}it{question[end:]}"


def _peel_clause(question: str) -> Iterator[tuple[str, str]]:
    if found := _CLAUSE.search(question):
        phrase = _RELATIVE.sub("", found["phrase"])
        asked = f"who{phrase}" if found[1].lower() == "whoever" else f"which{phrase}"
        if _VERB_FOLLOWS.search(found[0]):
            ends = list(_ends(question, found.end(), 4, stop=False))
        else:
            ends = [found.end()] if _IS_CLAUSE.search(found[0]) else []
        for end in ends:
            inner = asked + question[found.end() : end]
            yield inner, f"{question[: found.start()]}it{question[end:]}"


def _ends(question: str, start: int, most: int, stop: bool = True) -> Iterator[int]:
    """Where a phrase may end, after each of the next few words."""
    for _ in range(most):
        word = _TAIL.match(question, start)
        if not word or (stop and _STOP.match(question, start)):
            return
        start = word.end()
        yield start


def _peel_chinese(question: str) -> Iterator[tuple[str, str]]:
    """它的导演的国籍, or 它周边的景点的门票: the phrase ends at one of the next two 的."""
    before, it, after = question.partition("它")
    ends = [found.start() for found in re.finditer("[的是在有]", after) if found.start()]
    for end in ends[:2] if it else ():
        if after[end] != "有" or "的" in after[:end]:  # 它附近有什么 is one hop
            yield f"它{after[:end]}是什么", f"{before}它{after[end:]}"


def says_something(question: str) -> bool:
    return not _SAYS_NOTHING.issuperset(words(question))
