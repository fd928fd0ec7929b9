"""The offline gate, which decides from held-out results whether a fitted model may go live.

The trainer gathers the evidence, which is stored by position. Its `before` is the live model and
its `after` the new one, and `figures` returns it as events publish it. Each `refuse_*` function
returns why the new model may not go live, or None if it may.
"""

import math
from typing import Annotated

from msgspec import Meta, Struct
from msgspec.structs import asdict, replace

_TOLERATED_POINTS = 2.0
_TOLERATED_QUESTIONS = 1.5  # of a classifier's own. With few of them, their spread tells too little


class GateSettings(Struct, frozen=True, forbid_unknown_fields=True):
    slack: Annotated[float, Meta(ge=0, le=100)] = 1.0
    """By how many standard errors a new model may fall short, since the samples are small."""
    regression_questions: Annotated[int, Meta(ge=0, le=10_000)] = 512
    """The most confirmed questions that are kept for replay. 0 turns the replay off."""


class Tally(Struct, frozen=True, array_like=True):
    """How one classifier did in cross-validation."""

    right: int
    """The number of its own relation's questions that it won."""
    displaced: int
    """The number of other relations' questions that would be answered rightly without it."""
    interference: float
    """How many it is expected to displace for every 100 of its own, at equal traffic."""


class ClassifierEvidence(Struct, frozen=True, array_like=True):
    """Two classifiers of one relation, on `asked` of its questions that neither was fitted to."""

    asked: int
    before: Tally
    after: Tally
    gain: float | None = None
    """The expected rise in accuracy less the rise in interference, in points. Old logs lack it."""
    error: float = 0.0
    """The standard error of `gain`."""

    def figures(self) -> dict[str, float]:
        return {
            "questions": self.asked,
            "right_before": self.before.right,
            "right_after": self.after.right,
            "theft_before": self.before.interference,
            "theft_after": self.after.interference,
        }


class HeadEvidence(Struct, frozen=True, array_like=True):
    """The mean returns of two dialogue policies, on the same `played` simulated dialogues."""

    played: int
    before: float
    after: float
    error: float
    """The standard error of their difference."""

    def leads_by(self, errors: float) -> bool:
        """Return whether the new policy leads by more than so many standard errors."""
        return self.after - self.before > errors * self.error

    def figures(self) -> dict[str, float]:
        return {"dialogues": self.played, "return_before": self.before, "return_after": self.after}


class DomainEvidence(Struct, frozen=True, array_like=True):
    """Two selectors of stock replies, on `asked` turns that neither was fitted to."""

    asked: int
    right_before: int
    gained: int
    lost: int

    def figures(self) -> dict[str, float]:
        after = self.right_before + self.gained - self.lost
        return {"turns": self.asked, "right_before": self.right_before, "right_after": after}


class ParserEvidence(Struct, frozen=True, array_like=True):
    """The live and the new adaptation of the parser, on labelled questions held out of both."""

    questions: int
    gained: int
    """How many the new adaptation gets right and the live one does not."""
    lost: int
    wrong_before: int
    """How many the live adaptation answers confidently and wrongly."""
    wrong_after: int

    def figures(self) -> dict[str, float]:
        return dict(asdict(self))


class BaseEvidence(Struct, frozen=True, array_like=True):
    """Two base models on `asked` held-out questions, with their mean log losses."""

    asked: int
    gained: int
    lost: int
    loss_before: float
    loss_after: float
    same_encoder: bool
    head: HeadEvidence | None = None
    loss_error: float = 0.0
    """The standard error of the losses' difference."""

    @classmethod
    def of_head(cls, head: HeadEvidence) -> "BaseEvidence":
        """Return the evidence for the live base model with only its dialogue policy replaced."""
        return cls(0, 0, 0, 0.0, 0.0, True, head)

    def figures(self) -> dict[str, float]:
        if self.head and not self.asked:
            return self.head.figures()
        counts = {"questions": self.asked, "gained": self.gained, "lost": self.lost}
        return counts | {"log_loss_before": self.loss_before, "log_loss_after": self.loss_after}

    def with_head(self, head: HeadEvidence) -> "BaseEvidence":
        return replace(self, head=head)


def harmonic(accuracy: float, interference: float) -> float:
    """Return the score H: the harmonic mean of accuracy and 100 - interference, in percent.

    Accuracy alone would reward a classifier that claims every question.

    >>> harmonic(90, 10), harmonic(100, 100)
    (90.0, 0.0)
    """
    kept = max(0.0, 100 - interference)
    return 2 * accuracy * kept / (accuracy + kept) if accuracy + kept else 0.0


def refuse_classifier(evidence: ClassifierEvidence | None, settings: GateSettings) -> str | None:
    """Refuse a classifier that clearly costs more questions than it gains."""
    if evidence is None:
        return None
    before, after, gain, error = evidence.before, evidence.after, evidence.gain, evidence.error
    if gain is None:  # a count of n events has a standard error of about the square root of n
        won, per_question = after.right - before.right, 100 / max(1, evidence.asked)
        gain = per_question * won - (after.interference - before.interference)
        error = per_question * math.sqrt(1 + abs(won))
        error += after.interference / math.sqrt(max(1, after.displaced))
    tolerated = _TOLERATED_POINTS + 100 * _TOLERATED_QUESTIONS / max(3, evidence.asked)
    if gain >= -tolerated - settings.slack * error:
        return None
    return (
        f"it would lose more questions than it gains: right on {after.right} of its "
        f"{evidence.asked} new ones against {before.right}, and taking {after.interference:.0f} "
        f"from other relations for every 100 of its own against {before.interference:.0f}"
    )


def refuse_head(evidence: HeadEvidence) -> str | None:
    if evidence.after > evidence.before:
        return None
    return f"its mean return is no better ({evidence.after:.3f} against {evidence.before:.3f})"


def refuse_domain(evidence: DomainEvidence | None, settings: GateSettings) -> str | None:
    return _refuse_net_loss(evidence, "turns", settings) if evidence else None


def refuse_parser(evidence: ParserEvidence | None, settings: GateSettings) -> str | None:
    return _refuse_net_loss(evidence, "questions", settings) if evidence else None


def refuse_base(evidence: BaseEvidence, settings: GateSettings) -> str | None:
    """Refuse a base model unless its dialogue policy or its meta-parameters are better.

    A better policy is enough, because training keeps the live meta-parameters if the new ones fail.
    """
    if evidence.same_encoder and evidence.head and not refuse_head(evidence.head):
        return None
    return refuse_meta_parameters(evidence, settings)


def refuse_meta_parameters(evidence: BaseEvidence, settings: GateSettings) -> str | None:
    """Require a lower log loss at no cost in accuracy. A new encoder need only keep accuracy."""
    if refusal := _refuse_net_loss(evidence, "questions", settings):
        return refusal
    if not evidence.same_encoder:
        return None
    if not evidence.asked:
        return "there are too few labelled dialogues to compare it with the live base model"
    if not evidence.loss_after < evidence.loss_before:
        losses = f"{evidence.loss_after:.3f} against {evidence.loss_before:.3f}"
        return f"its held-out log loss is no better ({losses})"
    return None


def _refuse_net_loss(
    evidence: DomainEvidence | ParserEvidence | BaseEvidence, items: str, settings: GateSettings
) -> str | None:
    """Apply McNemar's test to the held-out items on which the two models differ."""
    gained, lost = evidence.gained, evidence.lost
    if lost - gained > settings.slack * math.sqrt(lost + gained):
        return f"it lost {lost} held-out {items} and gained {gained}"
    return None
