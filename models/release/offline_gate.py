"""Whether what the trainer has fitted may go live, from the counts that it supplies."""

import math
from typing import Annotated

from msgspec import Meta, Struct
from msgspec.structs import asdict, replace


class GateSettings(Struct, frozen=True, forbid_unknown_fields=True):
    slack: Annotated[float, Meta(ge=0, le=100)] = 1.0
    """How many standard errors a result may fall short by. The samples are small."""


class Tally(Struct, frozen=True, array_like=True):
    right: int
    displaced: int
    """Questions about other relations that were answered rightly until this row took them."""
    interference: float
    """The same for every 100 of the row's own questions, if all relations had equal traffic."""


class ClassifierEvidence(Struct, frozen=True, array_like=True):
    asked: int
    before: Tally
    after: Tally

    def figures(self) -> dict[str, float]:
        return {
            "questions": self.asked,
            "right_before": self.before.right,
            "right_after": self.after.right,
            "theft_before": self.before.interference,
            "theft_after": self.after.interference,
        }


class HeadEvidence(Struct, frozen=True, array_like=True):
    """The mean returns of two heads, on the same rehearsals."""

    played: int
    before: float
    after: float
    error: float
    """The standard error of their difference."""

    def leads_by(self, errors: float) -> bool:
        return self.after - self.before > errors * self.error

    def figures(self) -> dict[str, float]:
        return {"dialogues": self.played, "return_before": self.before, "return_after": self.after}


class DomainEvidence(Struct, frozen=True, array_like=True):
    """Two selectors on the same turns, which neither has seen."""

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
    """Two bases on the same held-out questions."""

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
        """For the live base with another head."""
        return cls(0, 0, 0, 0.0, 0.0, True, head)

    def figures(self) -> dict[str, float]:
        if self.head and not self.asked:
            return self.head.figures()
        counts = {"questions": self.asked, "gained": self.gained, "lost": self.lost}
        return counts | {"log_loss_before": self.loss_before, "log_loss_after": self.loss_after}

    def with_head(self, head: HeadEvidence) -> "BaseEvidence":
        return replace(self, head=head)


def harmonic(accuracy: float, interference: float) -> float:
    """H, in percent. Accuracy alone would reward a row that claims every question.

    >>> harmonic(90, 10), harmonic(100, 100)
    (90.0, 0.0)
    """
    kept = max(0.0, 100 - interference)
    return 2 * accuracy * kept / (accuracy + kept) if accuracy + kept else 0.0


def refuse_classifier(evidence: ClassifierEvidence | None, settings: GateSettings) -> str | None:
    """Why the row may not go live, or None."""
    if evidence is None:
        return None
    asked, before, after = evidence.asked, evidence.before, evidence.after

    def score(right: float, interference: float) -> float:
        return harmonic(100 * (right + 0.5) / (asked + 1), interference)

    # A count of n events has a standard error of about its square root.
    forgiven = settings.slack * math.sqrt(1 + abs(before.right - after.right))
    interference_share = (
        max(0.0, 1 - settings.slack / math.sqrt(after.displaced)) if after.displaced else 0.0
    )
    right, interference = after.right + forgiven, after.interference * interference_share
    bar = score(before.right, before.interference)
    if score(right, interference) < bar:
        return f"H would fall from {bar:.0f} to {score(after.right, after.interference):.0f}"
    # From an accuracy near zero H can only rise, whatever the row does to the others.
    if interference - before.interference > 100 * (right - before.right) / max(1, asked):
        return (
            f"it would steal more questions than it gains (theft {after.interference:.0f} in 100)"
        )
    return None


def refuse_head(evidence: HeadEvidence) -> str | None:
    if evidence.after > evidence.before:
        return None
    return f"its mean return is no better ({evidence.after:.3f} against {evidence.before:.3f})"


def refuse_domain(evidence: DomainEvidence | None, settings: GateSettings) -> str | None:
    if evidence and _is_a_loss(evidence.gained, evidence.lost, settings):
        return f"it lost {evidence.lost} held-out turns and gained {evidence.gained}"
    return None


def refuse_parser(evidence: ParserEvidence | None, settings: GateSettings) -> str | None:
    """Return why the parser's new adaptation may not go live, or None."""
    if evidence and _is_a_loss(evidence.gained, evidence.lost, settings):
        return f"it lost {evidence.lost} held-out questions and gained {evidence.gained}"
    return None


def refuse_base(evidence: BaseEvidence, settings: GateSettings) -> str | None:
    """Why the base may not go live, or None.

    A better head is enough: it comes with the live recipe if the new one was refused.
    """
    has_better_head = evidence.head is not None and not refuse_head(evidence.head)
    return (
        None
        if has_better_head and evidence.same_encoder
        else refuse_meta_parameters(evidence, settings)
    )


def refuse_meta_parameters(evidence: BaseEvidence, settings: GateSettings) -> str | None:
    """Of the way to fit rows. A change of encoder need only do no harm."""
    if _is_a_loss(evidence.gained, evidence.lost, settings):
        return f"it lost {evidence.lost} held-out questions and gained {evidence.gained}"
    if not evidence.same_encoder:
        return None
    if not evidence.asked:
        return "there are too few labelled dialogues to compare it with the live base"
    if not evidence.loss_after < evidence.loss_before:
        losses = f"{evidence.loss_after:.3f} against {evidence.loss_before:.3f}"
        return f"its held-out log loss is no better ({losses})"
    return None


def _is_a_loss(gained: int, lost: int, settings: GateSettings) -> bool:
    return lost - gained > settings.slack * math.sqrt(lost + gained)
