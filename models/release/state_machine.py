"""The state machine of a new base model's rollout, as one table.

    shadow ──► canary ──► (waiting) ──► probation ──► settled
      │ ▲        ↺ ramps
      ▼ │
    aligning             rejected, rolled_back

- `aligning` refits the challenger's dialogue policy to agree more with the live one, once.
- `waiting` is for an operator's approval, if the settings ask for that.
- A signal that the table lacks for a phase changes nothing. With no data, a challenger stays put.
- A rollback is accepted in every phase that is not final.
- Nothing leaves a final phase, so a late result cannot bring a challenger back.
"""

from typing import Literal

Phase = Literal[
    "shadow", "aligning", "canary", "waiting", "probation", "settled", "rejected", "rolled_back"
]
Signal = Literal[
    "fails",  # an offline check or a training job failed
    "disagrees",  # too many of the challenger's actions differ from the live version's
    "passes",  # it passed shadow, a step of the canary, or probation
    "wins",  # it won the canary, or shadow if no bot is serving yet
    "wins_unapproved",  # the same, but it needs an operator's approval
    "loses",  # on live traffic it did harm, or showed no gain
    "approve",
    "promote",  # an operator does not wait for the canary's verdict
    "rollback",
]

TRANSITIONS: dict[tuple[Phase, Signal], Phase] = {
    ("shadow", "fails"): "rejected",
    ("shadow", "disagrees"): "aligning",
    ("shadow", "passes"): "canary",
    ("shadow", "wins"): "settled",
    ("shadow", "wins_unapproved"): "waiting",
    ("shadow", "rollback"): "rolled_back",
    ("aligning", "fails"): "rejected",
    ("aligning", "disagrees"): "rejected",
    ("aligning", "passes"): "canary",
    ("aligning", "rollback"): "rolled_back",
    ("canary", "passes"): "canary",
    ("canary", "wins"): "probation",
    ("canary", "wins_unapproved"): "waiting",
    ("canary", "promote"): "probation",
    ("canary", "fails"): "rolled_back",
    ("canary", "loses"): "rolled_back",
    ("canary", "rollback"): "rolled_back",
    ("waiting", "approve"): "probation",
    ("waiting", "promote"): "probation",
    ("waiting", "wins"): "probation",
    ("waiting", "fails"): "rolled_back",
    ("waiting", "loses"): "rolled_back",
    ("waiting", "rollback"): "rolled_back",
    ("probation", "passes"): "settled",
    ("probation", "loses"): "rolled_back",
    ("probation", "rollback"): "rolled_back",
}

FINAL: tuple[Phase, ...] = ("settled", "rejected", "rolled_back")
RETREATS: tuple[Signal, ...] = ("fails", "loses", "rollback")
"""The signals that take effect even while rollouts are on hold."""
