"""How a simulated user reads options: by comparing their words with what the user means.

The meaning is a sentence such as "block whose height is smaller than 3 inches". The reader sees no
query, no id and no answer. It knows only English. Its tables and its threshold were chosen on the
canonical sentences of Overnight's development graphs.
"""

import re
from collections import Counter
from collections.abc import Sequence
from difflib import SequenceMatcher

from pliant.models.text import words

LEAST_LIKENESS = 0.85
LEAST_LEAD = 0.01

_SYNONYMS = {
    r"\(.*? season\)|with it as \w+$": "",
    r"(smaller|less) than|before": "under",
    r"(larger|more) than|after": "over",
    r"at least": "atleast",
    r"at most": "atmost",
    r"largest|most": "highest",
    r"smallest|least": "lowest",
    r"num": "number",
    r"two": "2",
    r"without|no": "not",
}
_OPERATORS = {"under", "over", "atleast", "atmost", "highest", "lowest", "not", "total", "average"}
_IGNORED = frozenset(
    "a and are as different for has have is it of or that the those what whose with".split()  # noqa: SIM905
)


def read_options(meaning: str, labels: Sequence[str]) -> int | None:
    """Return the option that is worded most like the meaning, or None if none is close or two tie.

    >>> meant = "block whose height is smaller than 3 inches"
    >>> read_options(meant, [f"blocks whose height is {op} 3 inches" for op in ("over", "under")])
    1
    >>> read_options(meant, ["width of block 1"])
    """
    scores = [_likeness(_terms(meaning), _terms(label)) for label in labels]
    best = max(range(len(scores)), key=scores.__getitem__)
    runner_up = max((score for place, score in enumerate(scores) if place != best), default=0.0)
    return best if scores[best] >= max(LEAST_LIKENESS, runner_up + LEAST_LEAD) else None


def _terms(text: str) -> list[str]:
    text = text.lower()
    for pattern, synonym in _SYNONYMS.items():
        text = re.sub(rf"(?<!\w)(?:{pattern})(?!\w)", synonym, text)
    return [re.sub("e?s$|e$", "", word) for word in words(text) if word not in _IGNORED]


def _likeness(meant: Sequence[str], offered: Sequence[str]) -> float:
    """Return the overlap of the terms, with some weight on their order. Operators must agree."""
    if _OPERATORS.intersection(meant) != _OPERATORS.intersection(offered):
        return 0.0
    shared = (Counter(meant) & Counter(offered)).total()
    overlap = 2 * shared / max(1, len(meant) + len(offered))
    return 0.9 * overlap + 0.1 * SequenceMatcher(None, meant, offered).ratio()
