"""Word forms of English and Chinese.

An English predicate is written with its verb first: "report to _", "is made by _" or "was born".
"^" before the verb puts it in the past, and "!" before that negates it.
"""

import re
from functools import cache
from random import Random

from pliant.models.training.questions.irregular import IRREGULAR

_CLEFT = re.compile("(?!是|属于|位于)([由用从被以于]|..?[于自]|出生|.*的$)")
_PREPOSITION = re.compile(r" (of|in|to|for|per|on) ")


@cache
def plural(noun: str) -> str:
    """Return the plural of an English noun phrase, or the third person of a verb."""
    if match := _PREPOSITION.search(noun):
        return plural(noun[: match.start()]) + noun[match.start() :]
    before, space, word = noun.rpartition(" ")
    if word in IRREGULAR["plural"]:
        return before + space + IRREGULAR["plural"][word]
    if re.search("(ss|us|x|ch|sh)$", word):
        return noun + "es"
    if re.search("[^aeiou]y$", word):
        return noun[:-1] + "ies"
    return noun if word.endswith("s") else noun + "s"


@cache
def _suffixed(word: str, suffix: str) -> str:
    if word in IRREGULAR.get(suffix, ()):
        return IRREGULAR[suffix][word]
    if re.fullmatch("[^aeiou]*[aeiou][^aeiouwxy]", word):
        return word + word[-1] + suffix
    if suffix != "ing" and re.search("[^aeiou]y$", word):
        return word[:-1] + "i" + suffix
    return word.removesuffix("e") + suffix


@cache
def _graded(adjective: str, suffix: str) -> str:
    word, space, rest = adjective.partition(" ")
    syllables = len(re.findall("[aeiouy]+", word.removesuffix("e")))
    is_short = syllables == 1 or (syllables == 2 and word[-1] == "y" and word != "highly")
    if is_short or word in IRREGULAR[suffix]:
        return _suffixed(word, suffix) + space + rest
    return ("more " if suffix == "er" else "most ") + adjective


def inflect_english(form: str, text: str, subject: str, rng: Random) -> str:
    """Return a form of a noun (s, a), an adjective (er, est) or a predicate (all others)."""
    if form == "s":
        return plural(text)
    if form == "a":
        return ("an " if text[0] in "aeiou" else "a ") + text
    if form in ("er", "est"):
        return _graded(text, form)
    if form == "not" or form.startswith("not_"):
        text, form = "!" + text, form[4:]
    if form == "past" or form.startswith("past_"):
        text = "was" + text[2:] if text.startswith("is ") else re.sub(r"^\^?(?!was )", "^", text)
        form = form[5:]
    return _conjugate(form, text, subject, rng) if form else text


def _conjugate(form: str, predicate: str, subject: str, rng: Random) -> str:
    """The forms are "one" and "many" (finite), "ask" (before a subject), "base" and "ing"."""
    word, _, rest = predicate.partition(" ")
    verb, is_negative, is_past = word.lstrip("!^"), "!" in word, "^" in word
    is_copula = verb in ("is", "was", "can")
    if is_copula:
        auxiliary = {"is": "are", "was": "were"}.get(verb, verb) if form == "many" else verb
    else:
        auxiliary = "did" if is_past else "do" if form == "many" else "does"
    bare = rest if is_copula else f"{verb} {rest}"
    negation = "not " if is_negative else ""
    if form == "ask":
        return f"{auxiliary} {subject} {negation}{bare}"
    if form == "base":
        return negation + bare
    if form == "ing":
        if verb == "have" and rng.random() < 0.85:
            return ("without " if is_negative else "with ") + rest
        if verb == "can" or (is_past and rng.random() < 0.7):
            return "that " + _conjugate("one", predicate, subject, rng)
        return negation + (rest if is_copula else f"{_suffixed(verb, 'ing')} {rest}")
    if is_negative and is_past and rng.random() < 0.3:
        return f"never {_suffixed(verb, 'ed')} {rest}"
    if is_negative:
        contracted = "can't" if verb == "can" else auxiliary + "n't"
        return f"{contracted} {bare}" if rng.random() < 0.4 else f"{auxiliary} not {bare}"
    if is_copula:
        return f"{auxiliary} {rest}"
    if is_past:
        return f"{_suffixed(verb, 'ed')} {rest}"
    return f"{verb if form == 'many' else plural(verb)} {rest}"


def inflect_chinese(form: str, text: str, subject: str, rng: Random) -> str:
    """Return a predicate negated (not), as an A-not-A question (ask) or before 的 (ing)."""
    if form == "ing":
        bare = text[1:-1] if text[0] == "是" and text[-1] == "的" else text.removesuffix("的")
        return bare.removesuffix("了")
    if form == "not":
        if text[0] == "有" or re.search("(?<![超不])过|了", text):
            return "没有" + text.removeprefix("有").replace("了", "")
        return ("不是" if re.match(_CLEFT, text) else "不") + text
    if form == "ask":
        if text[0] in "有是在能会" and rng.random() < 0.7:
            return text[0] + ("没" if text[0] == "有" else "不") + text
        return rng.choice(("是否", "是不是")) + text.removeprefix("是")
    return text
