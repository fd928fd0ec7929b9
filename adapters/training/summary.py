"""What a training came to."""

from typing import Self

from msgspec import Struct

from pliant.models.release.offline_gate import (
    GateSettings,
    refuse_base,
    refuse_head,
    refuse_meta_parameters,
)
from pliant.models.training.pipeline import Trained
from pliant.models.training.policy.meta_tasks import AIM, MAX_SYNTHETIC_SHARE, MIN_DIALOGUES
from pliant.models.training.policy.train import MIN_TASKS
from pliant.streams.controller.jobs import Job


class Summary(Struct, frozen=True):
    dialogues: int
    real_tasks: int
    synthetic_tasks: int
    rows: int
    rows_carried_over: int
    log_loss: tuple[float, float]
    """On held-out questions, under the live base and the new one."""
    mean_return: tuple[float, float] | None
    """On held-out tasks, under the live head and the new one."""
    recipe_refused: str | None
    head_refused: str | None
    refused: str | None
    seconds: float
    resumed: bool
    report: str

    @classmethod
    def of(
        cls, job: Job, trained: Trained, gate: GateSettings, seconds: float, resumed: bool, at: str
    ) -> Self:
        evidence, head = trained.evidence, trained.evidence.head
        synthetic = sum(split.is_synthetic for split in trained.splits)
        return cls(
            dialogues=sum(len(sample.examples) for sample in job.samples.values()),
            real_tasks=len(trained.splits) - synthetic,
            synthetic_tasks=synthetic,
            rows=len(trained.classifiers),
            rows_carried_over=trained.carried,
            log_loss=(evidence.loss_before, evidence.loss_after),
            mean_return=(head.before, head.after) if head else None,
            recipe_refused=refuse_meta_parameters(evidence, gate),
            head_refused=refuse_head(head) if head else None,
            refused=refuse_base(evidence, gate),
            seconds=round(seconds, 1),
            resumed=resumed,
            report=at,
        )

    def sentences(self) -> list[str]:
        said = [f"Trained on {self.dialogues:,} labelled dialogues in {self.seconds:.0f} s."]
        if self.recipe_refused:
            said.append(f"The way to fit rows stays as it is: {self.recipe_refused}.")
        else:
            said.append("Held-out log loss of the rows: {:.3f} → {:.3f}.".format(*self.log_loss))
        if self.rows_carried_over:
            said.append(f"{self.rows_carried_over} rows that lack examples were carried over.")
        if self.synthetic_tasks:
            said.append(
                f"The logs give {self.real_tasks} tasks of the {AIM} wanted, so "
                f"{self.synthetic_tasks} synthetic ones were added "
                f"(at most {MAX_SYNTHETIC_SHARE:.0%} of all)."
            )
        if self.mean_return is None:
            said.append(
                f"No head was trained: that takes {MIN_TASKS} tasks of {MIN_DIALOGUES} dialogues "
                f"or more, and the logs give {self.real_tasks}."
            )
        elif self.head_refused:
            said.append(f"The new head is left out: {self.head_refused}.")
        else:
            said.append("Held-out return of the head: {:.3f} → {:.3f}.".format(*self.mean_return))
        if self.refused:
            return [*said, f"The gate will refuse this base: {self.refused}."]
        return [*said, "Submitted to the gate. `pliant run` takes it from there."]
