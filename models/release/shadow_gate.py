"""Whether a challenger may meet users, from how it did on their recent dialogues."""

from msgspec import Struct

from pliant.models.release.canary import Verdict
from pliant.models.release.golden_set import refuse_losses
from pliant.models.release.offline_gate import BaseEvidence, HeadEvidence
from pliant.models.release.settings import ReleaseSettings


class ShadowEvidence(Struct, frozen=True, array_like=True):
    agreement: float
    """The share of first replies that are the live version's."""
    returns: HeadEvidence
    trusted_lost: tuple[str, ...] = ()

    def figures(self) -> dict[str, float]:
        return {"agreement": self.agreement, **self.returns.figures()}


def judge_shadow(
    base: BaseEvidence, shadow: ShadowEvidence, settings: ReleaseSettings, is_served: bool
) -> Verdict:
    if refusal := refuse_losses(shadow.trusted_lost):
        return "fails", refusal
    if not is_served:
        return "wins", ""
    if shadow.agreement < settings.agreement:
        return "disagrees", f"only {shadow.agreement:.0%} of its replies are the live version's"
    returns, errors = shadow.returns, settings.shadow_lead
    lead = returns.after - returns.before
    compared = f"mean return {returns.after:.3f} against {returns.before:.3f} in shadow"
    if lead < -abs(errors) * returns.error:
        return "fails", f"it is worse: {compared}"
    # Returns move only where an action flips. Log loss sees a gain in far fewer dialogues.
    is_surer = base.loss_before - base.loss_after > errors * base.loss_error
    # Logged dialogues are those that went well, so they hide what a head gains on the others.
    is_hardier = base.head is not None and base.head.leads_by(errors)
    if returns.leads_by(errors) or is_surer or is_hardier or not base.same_encoder:
        return "passes", compared
    return "fails", f"its gain could be chance: {compared}"
