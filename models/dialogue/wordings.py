"""Telling whether two questions are worded alike, apart from a name and their numbers."""

from pliant.models.text import words


def wording_of(question: str, mention: str | None) -> str:
    """Return a question without its entity's name, its numbers, its case and its punctuation.

    >>> wording_of("Which Mann films predate 2004?", "Mann")
    'which @ films predate #'
    """
    before, name, after = question.partition(mention) if mention else (question, "", "")
    parts = [*words(before), *(["@"] if name else []), *words(after)]
    return " ".join("#" if part.isdigit() else part for part in parts)
