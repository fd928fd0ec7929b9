"""The protocol that every learner follows, and the order in which they get the trainer.

To add a learner, write its job in `jobs.py`, its result in `events/internal.py`, a module here that
follows `Learner`, and its case in `Trainer.work`.
"""

from typing import Any, Protocol

from pliant.streams.controller.jobs import Job
from pliant.streams.controller.learners import (
    base_model,
    challenger,
    classifiers,
    heads,
    parser,
    response_domains,
)
from pliant.streams.controller.publishing import Outputs
from pliant.streams.controller.state import ControllerState
from pliant.streams.events import internal


class Learner(Protocol):
    """The controller's side of training one kind of model. Modules implement it."""

    def count_due(self, state: ControllerState) -> int:
        """Return the number of requested fits that are not on hold."""

    def next_job(self, state: ControllerState, data: Job) -> Job:
        """Return `data` with the next work added. It is called only if some is due."""

    def on_result(self, state: ControllerState, result: Any) -> Outputs:
        """Pass the result's evidence through the gate, and publish what the gate decides."""


LEARNERS: dict[type, Learner] = {
    internal.ClassifiersFitted: classifiers,
    internal.ChallengerUpdated: challenger,
    internal.ParserFitted: parser,
    internal.DomainFitted: response_domains,
    internal.BaseTrained: base_model,
    internal.HeadFitted: heads,
}
"""By the type of their results, in order of priority.

Classifiers come first because they are quick and users wait for them. Dialogue policies (heads)
come last because a new base model would replace them.
"""


def count_due(state: ControllerState) -> int:
    if state.controls.is_paused:
        return 0
    return sum(learner.count_due(state) for learner in LEARNERS.values())


def next_job(state: ControllerState) -> Job:
    """Return the job of the first learner that has one, or else a job with no work."""
    data = state.training_data()
    due = (learner for learner in LEARNERS.values() if learner.count_due(state))
    learner = None if state.controls.is_paused else next(due, None)
    return learner.next_job(state, data) if learner else data


def on_failure(state: ControllerState, failure: internal.JobFailed) -> Outputs:
    """Handle a failed job. The parser and the domains report failures in their own results."""
    reason = f"training failed: {failure.reason}"
    yield from base_model.on_failure(state, failure.base_request_id, reason)
    yield from challenger.on_failure(state, failure.rollout_request_id, reason)
    yield from heads.on_failure(state, failure.head, reason)
    yield from classifiers.on_failure(state, failure.request_ids, reason)
