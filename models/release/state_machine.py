"""The release gate of a base, as one table.

    shadow ──► canary ──► (waiting) ──► probation ──► settled
      │ ▲        ↺ ramps
      ▼ │
    aligning             rejected, rolled_back

- A pair that is not in the table changes nothing: with no data a challenger holds.
- A rollback is taken in every phase that is not final.
- Nothing leaves a final phase, so a pass that comes late revives nothing.
"""

from typing import Literal

Phase = Literal[
    "shadow", "aligning", "canary", "waiting", "probation", "settled", "rejected", "rolled_back"
]
Signal = Literal[
    "fails",  # offline, or in a job
    "disagrees",  # with too many of the live version's actions
    "passes",  # shadow, a step of the canary, or probation
    "wins",  # the canary, or shadow where no bot is serving yet
    "wins_unapproved",
    "loses",  # on live traffic: it does harm, or no good
    "approve",
    "promote",  # by an operator who does not wait for the canary's verdict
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
"""These are heeded during a pause too."""
