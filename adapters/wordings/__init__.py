"""The templates and the words from which training questions are written, for each language."""

from functools import cache
from importlib.resources import files
from typing import Any

import yaml

from pliant.models.training.questions.lexicon import Lexicon


@cache
def lexicon_of(language: str) -> Lexicon:
    def read(name: str) -> Any:
        """Read one of the language's files, with every scalar as text."""
        text = (files(__name__) / language / f"{name}.yaml").read_text(encoding="utf-8")
        return yaml.load(text, getattr(yaml, "CBaseLoader", yaml.BaseLoader))

    phrases = read("phrases") | read("names") | read("conversations")
    return Lexicon(language, phrases, read("relations"), read("domains"))
