"""The settings of adversarial training. docs/reference/settings.md explains each key."""

from typing import Annotated, Literal

from msgspec import Meta, Struct


class SparringSettings(Struct, frozen=True, forbid_unknown_fields=True):
    rounds: Annotated[int, Meta(ge=1, le=1000)] = 12
    patience: Annotated[int, Meta(ge=1, le=1000)] = 6
    dialogues: Annotated[int, Meta(ge=16, le=10_000)] = 256
    language_model: Annotated[str, Meta(min_length=1)] = "distilbert/distilgpt2"
    seed: Annotated[int, Meta(ge=0, le=2**31)] = 0
    trains: Literal["parser", "lookup_policy"] = "parser"
    questions: Annotated[int, Meta(ge=24, le=100_000)] = 720
    is_adversarial: bool = True
    trains_policy: bool = False
