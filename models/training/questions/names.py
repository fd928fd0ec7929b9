"""Made-up names."""

from random import Random

from pliant.models.training.questions.lexicon import Lexicon

_SYLLABLES = ("b br c d dr f g h j k l m n p qu r s st t tr v w z", "a e i o u a o el or an")


def invent_name(lexicon: Lexicon, style: str, rng: Random, noun: str = "", index: int = 0) -> str:
    """Return a random name of one of the styles in names.yaml."""
    onsets, vowels = (part.split() for part in _SYLLABLES)
    word = "".join(rng.choice(onsets) + rng.choice(vowels) for _ in range(rng.randint(2, 3)))
    slots = {
        "word": word.capitalize(),
        "letter": "ABCDEFGHKMRSTVXZ"[rng.randrange(16)],
        "digit": str(rng.randint(1, 9)),
        "digits": str(rng.randint(100, 999)),
        "type": noun,
        "index": str(index + 1),
    }
    return lexicon.phrases.say(f"name {style}", slots, rng)
