"""Reading numbers, amounts and ordinals, in digits, English words or Chinese numerals."""

import re
from collections.abc import Iterator
from decimal import Decimal
from functools import cache

from text_to_num import alpha2digit

from pliant.models.nlu.extractors.spans import Dates, Literal
from pliant.models.query.units import MULTIPLES, UNITS

CARDINALS = (
    "zero|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|thirteen|fourteen|fifteen"
    "|sixteen|seventeen|eighteen|nineteen|twenty|thirty|forty|fifty|sixty|seventy|eighty|ninety"
    "|hundred|thousand|million|billion"
)
ORDINALS = (
    "first|second|third|fourth|fifth|sixth|seventh|eighth|ninth|tenth|eleventh|twelfth|thirteenth"
    "|fourteenth|fifteenth|sixteenth|seventeenth|eighteenth|nineteenth|twentieth|thirtieth"
    "|fortieth|fiftieth|hundredth"
)
NUMBER_WORDS = frozenset(
    f"{CARDINALS}|{ORDINALS}|once|twice|thrice|single|dozen|half|hour".split("|")
)
CHINESE_DIGITS = "零〇一二两三四五六七八九"
YEARS = range(1000, 2200)

_IDIOMS = {"once": 1, "twice": 2, "thrice": 3, "a single": 1, "dozen": 12, "a dozen": 12}
_IDIOMS |= {"half a dozen": 6}
_MULTIPLES = MULTIPLES | {"hundred": 100, "dozen": 12, "bn": 1e9, "mn": 1e6}
_CURRENCIES = "$€£¥"
# Letters directly before digits make a code such as KX1603, unless they are one of these words.
_GLUED_WORD = re.compile(
    r"(?<![a-z0-9])(?:in|of|at|on|to|is|by|or|and|the|top|for|from|than|over|under|above|below"
    r"|after|before|since|least|most|with|year|age|usd|eur|gbp|rmb)-?$"
)
_CODE_BEFORE = re.compile(r"(?:[a-z][-_]?|[0-9_])$")
_CODE_AFTER = re.compile(r"[a-z]{1,2}(?![a-z])|[a-z_]+[0-9]|_")
_PRONOUN_BEFORE_ONE = re.compile(r"\b(?:which|what|the|this|that|no|each|any|every|other) $")
# One Chinese numeral is often part of a word (一共, 四川), so it needs a sign that it counts.
_COUNTED_AFTER = re.compile(
    "[个位名家部款本条种次件台座所项只张间人门首场辆层倍星级类份篇届枚颗处分到至或]|以[上下内]"
)
_COUNTED_BEFORE = frozenset("前后于过到至为是")
_NOT_COUNTED = re.compile("[哪这那每同任某唯统另上下之]一|[周期][一二三四五六]|.?十分(?!钟)")


def find_numbers(text: str) -> list[Literal]:
    """Return the numbers of a text that is in lower case."""
    literals, position = [], 0
    while match := _number_pattern().search(text, position):
        found = list(_read(match, text))
        literals += found
        position = max([match.end(), *(literal.end for literal in found)])
    return literals


def read_number(said: str) -> int | float | None:
    """Return the value of one number in digits or words, or None if it is not one number.

    >>> read_number("1,500"), read_number("twenty-first"), read_number("两千五")
    (1500, 21, 2500)
    """
    if not said.isascii():
        return _read_chinese(said)
    digits = alpha2digit(said, "en", 0) if said[0].isalpha() else said.replace(",", "")
    match = re.fullmatch(r"([0-9]{0,18}\.?[0-9]{1,18})(?:st|nd|rd|th)?", digits)
    return _simplify(Decimal(match[1])) if match else None


def _read_chinese(said: str) -> int | float | None:
    if len(said) == 2 and set(said) <= set(CHINESE_DIGITS):  # 三四 is "three or four"
        return None
    from cn2an import cn2an  # slow to import, and English questions never need it

    try:
        return _simplify(Decimal(str(cn2an(said, "smart"))))
    except (ValueError, LookupError, TypeError):
        return None


def _simplify(number: Decimal) -> int | float:
    return int(number) if number == number.to_integral_value() else float(number)


@cache
def _number_pattern() -> re.Pattern[str]:
    cardinal = rf"(?:{CARDINALS})\b"
    link = r"(?:(?:(?<=hundred)|(?<=thousand)) and | point |[ -])"
    chinese = f"[{CHINESE_DIGITS}十百千万亿]"
    return re.compile(
        rf"(?P<prefix>第|百分之|负|零下|(?<![a-z])(?:minus|negative) |(?<![a-z0-9%)])-)?"
        rf"(?:(?P<currency>[{_CURRENCIES}]) ?)?(?:"
        rf"(?P<chinese>[0-9]{{1,4}}[万千][0-9](?![0-9.])[千百]?"
        rf"|[{CHINESE_DIGITS}十]{chinese}{{0,20}}(?:点[{CHINESE_DIGITS}]{{1,9}})?)"
        r"|(?P<code>[0-9]+(?P<mark>[-./:])[0-9]+(?:(?P=mark)[0-9]+)+)"
        r"|(?P<digits>(?:[0-9]{1,3}(?:,[0-9]{3})+(?![0-9])|[0-9]+)(?:\.[0-9]+)?|(?<![\w.])\.[0-9]+)"
        rf"|(?<![a-z0-9])(?:(?P<idiom>{'|'.join(_IDIOMS)})\b"
        rf"|(?P<words>(?:a (?=hundred|thousand|[mb]illion))?"
        rf"(?:{cardinal}{link}){{0,12}}(?:{CARDINALS}|{ORDINALS}))\b"
        r"|(?P<article>half an?\b|an(?= hour\b)))|(?P<half>半))"
    )


@cache
def _suffix_pattern() -> re.Pattern[str]:
    units = "|".join(map(re.escape, sorted(UNITS, key=len, reverse=True)))
    ends = r"(?:(?<![a-z])|(?![a-z0-9]|(?<=[ -][a-z])[-'][a-z]))"
    return re.compile(
        rf"(?: ?(?P<multiple>{'|'.join(_MULTIPLES)})(?![a-z])(?!(?<=千)[克米瓦]))?"
        rf"(?:[ 多-]?个?(?P<unit>{units}|(?<=[0-9])(?:in\b|\"(?= )))(?!级){ends})?"
    )


def _read(match: re.Match[str], text: str) -> Iterator[Literal]:
    """Yield the readings of the number that begins at a match."""
    start, end = match.span()
    number: int | float | None = None
    if match["idiom"]:
        number = _IDIOMS[match["idiom"]]
    elif match["article"] or match["half"]:
        number = 1 if match["article"] == "an" else 0.5
    elif match["words"]:
        yield from _read_words(match, text)
        return
    elif said := match["chinese"]:
        if said[-1] == "千" and text.startswith(("克", "米", "瓦"), end) and "万" not in said:
            said, end = said[:-1], end - 1
        number = read_number(said)
    elif match["digits"] and (match["currency"] or not _follows_code(text, start)):
        number = read_number(match["digits"])
        if ordinal := re.match(r"(?:st|nd|rd|th)(?![a-z0-9])", text[end : end + 3]):
            if number is not None:
                yield Literal(start, end + ordinal.end(), number, is_ordinal=True)
            return
    if number is None:
        return
    if match["prefix"] == "第":
        yield Literal(start, end, number, is_ordinal=True)
        return
    for literal in _amounts(match, text, number, end):
        if not _is_part_of_word(match, text, literal):
            yield literal


def _read_words(match: re.Match[str], text: str) -> Iterator[Literal]:
    """Yield each longest run of the words that is one number: "two three" is two numbers."""
    words = [
        (match.start("words") + word.start(), match.start("words") + word.end())
        for word in re.finditer(r"[a-z]{2,}", match["words"])
    ]
    first = 0
    while first < len(words):
        for last in reversed(range(first, len(words))):
            said = text[words[first][0] : words[last][1]]
            if (number := read_number(said)) is not None:
                break
        start, end = words[first][0] if first else match.start(), words[last][1]
        first = last + 1
        before = text[max(0, start - 8) : start]
        if number is None or (said == "one" and _PRONOUN_BEFORE_ONE.search(before)):
            continue
        if re.search(f"(?:{ORDINALS})$", said):
            if not before.endswith("per "):
                yield Literal(start, end, number, is_ordinal=True)
            continue
        amounts = [found._replace(start=start) for found in _amounts(match, text, number, end)]
        yield from amounts
        while first < len(words) and words[first][0] < amounts[0].end:
            first += 1


def _amounts(match: re.Match[str], text: str, number: int | float, end: int) -> list[Literal]:
    """Apply the sign and the currency before a number, and the multiple and the unit after it."""
    suffix = _suffix_pattern().match(text, end)
    assert suffix  # every part of the pattern is optional
    size = Decimal(str(number)) * int(_MULTIPLES.get(suffix["multiple"], 1))
    unit = {"in": "inch", '"': "inch"}.get(suffix["unit"], suffix["unit"])
    if match["prefix"] == "百分之":
        unit = "%"
    elif match["prefix"]:
        size = -size
    start, end, currency = match.start(), suffix.end(), match["currency"]
    millions = Literal(start, end, _simplify(size * 10**6), currency)
    if currency and unit == "m":
        return [millions]
    amount = Literal(start, end, _simplify(size), currency or unit)
    if suffix[0] == "m":
        return [amount, millions]
    if unit in ("pound", "pounds"):
        return [amount, amount._replace(unit="gbp")]
    said = text[start:end]
    if len(said) == 4 and said.isascii() and said.isdigit() and int(said) in YEARS:
        return [amount._replace(dates=Dates(said, said))]
    return [amount]


def _follows_code(text: str, start: int) -> bool:
    before = text[max(0, start - 10) : start]
    if re.search(r"(?<![a-z0-9])[0-9]+[a-z]{1,3}-$", before):  # a range, as in 5kg-10kg
        return False
    return bool(_CODE_BEFORE.search(before)) and not _GLUED_WORD.search(before)


def _is_part_of_word(match: re.Match[str], text: str, literal: Literal) -> bool:
    if match["article"] or match["half"]:
        return literal.end == match.end()
    if match["digits"]:
        return text[literal.end - 1].isdigit() and bool(_CODE_AFTER.match(text, literal.end))
    if not match["chinese"] or len(match[0]) > 1:
        return False
    before = text[literal.start - 1] if literal.start else " "
    if _NOT_COUNTED.match(before + text[literal.start : literal.start + 3]):
        return True
    if literal.unit or _COUNTED_AFTER.match(text, literal.end):
        return False
    is_last = not text[literal.end : literal.end + 1].strip("的吗").isalpha()
    return not (before in _COUNTED_BEFORE and (is_last or match[0] != "一"))
