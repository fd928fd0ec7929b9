"""Turns a filled template into what a person might type."""

import re

from pliant.models.training.questions.drafts import PRONOUN, Draft

_QUESTION = re.compile(r"(wh|how|is |are |was |were |do |does |did |has |have |can |in wh)")
_CHINESE_QUESTION = re.compile("[吗呢哪几谁啥]|多少|什么|是不是|有没有|是否|怎么")
_DROPPABLE = {"the", "a", "an", "is", "are", "does", "do", "that", "me", "there"}
_SWAPS = {"is": "are", "are": "is", "has": "have", "have": "has", "does": "do", "which": "what"}
_SWAPS |= {"that": "which", "fewer": "less", "than": "then", "whose": "who's", "were": "was"}
_SUBJECT_BEFORE = re.compile(r"(^|\b(is|was|does|did|has|can|that|if|whether|and|which|when) )$")


def finish(draft: Draft, text: str) -> str:
    """Resolve the pronoun, then add small talk, slips, capitals and punctuation at random."""
    text = " ".join(text.split())
    if draft.topic:
        text = _with_pronoun(draft, text)
    return _english(draft, text) if draft.is_english else _chinese(draft, text)


def finish_remark(draft: Draft, text: str) -> str:
    """Add slips, capitals and punctuation to a short utterance, but no small talk."""
    text = " ".join(text.split()).replace(" ,", ",").lstrip(", ")
    if not draft.is_english:
        return text + draft.pick(("", "", "？", "。", "！"))
    text = _with_slips(draft, text) if draft.chance(0.08) else text
    if draft.chance(0.4):
        return re.sub(r"(?<!\d),|,(?!\d)", "", text.lower())
    text = text[0].upper() + text[1:] if draft.chance(0.6) else text
    return text + draft.pick(("?", "?", "?", "", ".", "!"))


def _with_pronoun(draft: Draft, text: str) -> str:
    assert draft.topic
    subject, object_, possessive = draft.say("pronoun", draft.topic[1].words).split("/")
    before, found, after = text.partition(PRONOUN)
    if draft.is_english and after.startswith("'s"):
        text = before + possessive + after[2:]
    elif found:
        is_subject = _SUBJECT_BEFORE.search(before) and after
        text = before + (subject if is_subject else object_) + after
    return draft.say("follow up", q=text) if draft.chance(0.25) and found else text


def _english(draft: Draft, text: str) -> str:
    mark = "?" if _QUESTION.match(text) else draft.pick((".", ""))
    if draft.has_style("slips", 0.16):
        text = _with_slips(draft, text)
    if draft.chance(0.1):
        text = re.sub(r"^(what|who|where) is ", r"\1's ", text)
    if draft.has_style("chat", 0.12):
        text = draft.say("chat", q=text)
    if draft.chance(0.5):
        text = re.sub(r"(?<!\d),|,(?!\d)", "", text.lower())
        return re.sub(r"'(?=[st]\b)", "", text) if draft.chance(0.3) else text
    return text[0].upper() + text[1:] + mark


def _with_slips(draft: Draft, text: str) -> str:
    """Drop or confuse small words, or misspell one long word."""
    spared = set(" ".join(draft.verbatim).split())
    words = text.split()
    free = [i for i, word in enumerate(words) if i and word.strip(",'\"") not in spared]
    if draft.chance(0.4):
        return " ".join(w for i, w in enumerate(words) if i not in free or w not in _DROPPABLE)
    long = [i for i in free if len(words[i]) > 4 and words[i].isalpha()]
    if long and draft.chance(0.45):
        index = draft.pick(long)
        word = words[index]
        at = draft.rng.randrange(1, len(word) - 1)
        middle = draft.pick((word[at + 1], word[at + 1] + word[at], word[at] + word[at : at + 2]))
        words[index] = word[:at] + middle + word[at + 2 :]
    elif confusable := [i for i in free if words[i] in _SWAPS]:
        index = draft.pick(confusable)
        words[index] = _SWAPS[words[index]]
    return " ".join(words)


def _chinese(draft: Draft, text: str) -> str:
    text = re.sub(r"([的在是])\1", r"\1", text)
    is_question = _CHINESE_QUESTION.search(text)
    if is_question and text[-1] not in "吗呢" and draft.chance(0.15):
        text += draft.pick("呢呢啊呀")
    if draft.has_style("chat", 0.22) and not re.search("知道|告诉我|了解", text):
        text = draft.say("chat" if is_question else "chat command", q=text)
    return text + ("" if draft.chance(0.4) else draft.pick("？？？?") if is_question else "。")
