"""Deciding from a replay of confirmed questions whether a new model may go live."""

import math

from msgspec import Struct

from pliant.models.release.offline_gate import GateSettings

MAX_NAMED = 5

_WRONG_ANSWER_COST = 2  # in questions gained


class RegressionEvidence(Struct, frozen=True, array_like=True):
    """How the live version and one with the new model did on `replayed` confirmed questions."""

    replayed: int
    gained: int
    """How many only the new version gets right. It is not counted if none is lost."""
    unanswered: int
    """How many the live version gets right, while the new one asks back or hands off."""
    wrong: int
    """How many the live version gets right, while the new one gives a wrong answer."""
    dialogues: tuple[str, ...] = ()
    """Those of the first lost questions. No text is kept, since published reasons never expire."""

    def figures(self) -> dict[str, float]:
        return {"confirmed": self.replayed, "confirmed_lost": self.unanswered + self.wrong}


def refuse_regression(evidence: RegressionEvidence | None, settings: GateSettings) -> str | None:
    """Return why a model that does net harm to confirmed questions may not go live, or None.

    Any refit tips a few close calls either way, so unanswered questions get McNemar's allowance for
    chance. A turn from right to confidently wrong is no close call, and counts double.
    """
    if evidence is None:
        return None
    harm = _WRONG_ANSWER_COST * evidence.wrong + evidence.unanswered - evidence.gained
    chance = math.sqrt(evidence.unanswered + evidence.gained) if evidence.unanswered else 0.0
    if harm <= settings.slack * chance:
        return None
    lost = evidence.wrong + evidence.unanswered
    named = ", ".join(f"{dialogue:.64}" for dialogue in evidence.dialogues)
    return (
        f"it would lose {lost} and gain {evidence.gained} of {evidence.replayed} confirmed "
        f"questions; `pliant confirmed` shows them by dialogue: {named}"
    )
