"""Random texts that are made to trip up parsers: near-numbers, near-dates and odd characters."""

import unicodedata
from random import Random

_WORDS = """who what which how many is was the of 's and or not no than over under between before
after since until in last next this first second fifth ago year years month week day today yesterday
early late cheapest most least average total those them it one two five ten hundred million half
twenty-one a percent about to thanks hi meant book books author pages publisher chief country Quarto
Jan May September Monday noon am pm kg g km $ € % ≈ ~ - – / : . , ' " ( ) ? !
的 是 谁 哪个 多少 最 第 一 二 两 十 百 千 万 亿 点 半 零 年 月 日 号 去年 上个 以上 以下 到 约
左右 那 呢 不是 元 克"""
_NUMBERS = """0 1 7 12 13 29 31 60 99 007 1,000 1.000 1,23 .5 5. 1e9 1e999 -0 1999 2010 0000 9999
10000 2024-02-30 2024-13-01 0001-01-01 9999-12-31 31/12/9999 1/2/03 25:61 00:00 1990s 2nd 0th 1/0
½ ² Ⅷ ① ٣ ५ １２ 〇 NaN inf 99999999999999999999 0.000000000000000000001 2010年 13月 32日"""
PIECES = [*_WORDS.split(), *_NUMBERS.split(), "Low Tide", "Mei Arden", "Folio House"]

_LOOKALIKES = {
    "i": "ıİí",
    "s": "ſß",
    "k": "K",
    "a": "ªа",
    "f": "ﬁ",
    "1": "１¹١",
    "0": "０٠",
    " ": "\xa0\u3000",
}
_ODD = "\x00\x1b\x85\x9b\xad\u200b\u200d\u202e\u2028\u0301\ufeff\ufffd\ud800\U0001f600\ufdfa\n\t\\"


def hostile_text(rng: Random) -> str:
    """Return up to a dozen pieces, some of them respelt, repeated or in another script."""
    pieces = [_respelt(rng, rng.choice(PIECES)) for _ in range(rng.randint(0, rng.choice((4, 12))))]
    text = rng.choice((" ", " ", " ", "")).join(pieces)
    return (text * rng.randint(2, 300))[:2000] if rng.random() < 0.002 else text


def _respelt(rng: Random, piece: str) -> str:
    match rng.randrange(30):
        case 0 | 1:
            return "".join(rng.choice(char + _LOOKALIKES.get(char.lower(), "")) for char in piece)
        case 2:
            return piece.upper()
        case 3:
            return unicodedata.normalize("NFD", piece.title())
        case 4:
            place = rng.randint(0, len(piece))
            return piece[:place] + rng.choice(_ODD) + piece[place:]
        case 5:
            first = rng.choice((rng.randrange(0x3000), rng.randrange(0x10FF00)))
            return "".join(chr(first + rng.randrange(64)) for _ in range(rng.randint(1, 6)))
    return piece
