"""The shadow gate, which decides from replayed dialogues whether a challenger gets a canary."""

from msgspec import Struct

from pliant.models.release.canary import Verdict
from pliant.models.release.golden_set import refuse_losses
from pliant.models.release.offline_gate import BaseEvidence, HeadEvidence
from pliant.models.release.regression_gate import RegressionEvidence
from pliant.models.release.settings import ReleaseSettings


class ShadowEvidence(Struct, frozen=True, array_like=True):
    """How a challenger and the live version did on a replay of the same recent dialogues."""

    agreement: float
    """The share of first replies on which the two agree."""
    returns: HeadEvidence
    golden_lost: tuple[str, ...] = ()
    """The questions of the golden set that the challenger loses."""
    regression: RegressionEvidence | None = None

    def figures(self) -> dict[str, float]:
        replayed = self.regression.figures() if self.regression else {}
        return {"agreement": self.agreement, **self.returns.figures(), **replayed}


def judge_shadow(
    base: BaseEvidence, shadow: ShadowEvidence, settings: ReleaseSettings, is_served: bool
) -> Verdict:
    """Pass a challenger that is no worse in shadow, and significantly better on some measure.

    A challenger with another encoder need only be no worse. If no bot is serving yet, no canary
    can run, so the challenger wins at once.
    """
    if refusal := refuse_losses(shadow.golden_lost):
        return "fails", refusal
    if not is_served:
        return "wins", ""
    if shadow.agreement < settings.agreement:
        return "disagrees", f"only {shadow.agreement:.0%} of its replies match the live version's"
    returns, errors = shadow.returns, settings.shadow_lead
    lead = returns.after - returns.before
    summary = f"mean return {returns.after:.3f} against {returns.before:.3f} in shadow"
    if lead < -abs(errors) * returns.error:
        return "fails", f"it is worse: {summary}"
    # Returns differ only where an action differs. Log loss shows a gain in far fewer dialogues.
    has_lower_loss = base.loss_before - base.loss_after > errors * base.loss_error
    # The replayed dialogues all went well, so they hide a dialogue policy's gain on harder ones.
    has_better_head = base.head is not None and base.head.leads_by(errors)
    if returns.leads_by(errors) or has_lower_loss or has_better_head or not base.same_encoder:
        return "passes", summary
    return "fails", f"its gain could be chance: {summary}"
