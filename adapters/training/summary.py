"""The result of `pliant train`, as JSON and as sentences."""

from typing import Self

from msgspec import Struct

from pliant.models.release.offline_gate import (
    GateSettings,
    refuse_base,
    refuse_head,
    refuse_meta_parameters,
)
from pliant.models.training.pipeline import Trained
from pliant.models.training.policy.meta_tasks import (
    MAX_SYNTHETIC_SHARE,
    MIN_DIALOGUES,
    TARGET_TASKS,
)
from pliant.models.training.policy.train import MIN_TASKS
from pliant.streams.controller.jobs import Job


class Summary(Struct, frozen=True):
    """The fields are `--json` keys, in which a row is a relation classifier."""

    dialogues: int
    real_tasks: int
    synthetic_tasks: int
    rows: int
    rows_carried_over: int
    log_loss: tuple[float, float]
    """On held-out questions, with the live base model and the new one."""
    mean_return: tuple[float, float] | None
    """On held-out tasks, with the live dialogue policy and the new one."""
    recipe_refused: str | None
    """Why the new meta-parameters were not taken, if they were not."""
    head_refused: str | None
    refused: str | None
    seconds: float
    resumed: bool
    report: str

    @classmethod
    def of(
        cls,
        job: Job,
        trained: Trained,
        gate: GateSettings,
        seconds: float,
        resumed: bool,
        path: str,
    ) -> Self:
        evidence, head = trained.evidence, trained.evidence.head
        synthetic = sum(split.is_synthetic for split in trained.splits)
        return cls(
            dialogues=sum(len(sample.examples) for sample in job.samples.values()),
            real_tasks=len(trained.splits) - synthetic,
            synthetic_tasks=synthetic,
            rows=len(trained.classifiers),
            rows_carried_over=trained.carried_over,
            log_loss=(evidence.loss_before, evidence.loss_after),
            mean_return=(head.before, head.after) if head else None,
            recipe_refused=refuse_meta_parameters(evidence, gate),
            head_refused=refuse_head(head) if head else None,
            refused=refuse_base(evidence, gate),
            seconds=round(seconds, 1),
            resumed=resumed,
            report=path,
        )

    def sentences(self) -> list[str]:
        lines = [f"Trained on {self.dialogues:,} labelled dialogues in {self.seconds:.0f} s."]
        if self.recipe_refused:
            lines.append(f"The new set of meta-parameters is left out: {self.recipe_refused}.")
        else:
            lines.append("Classifiers' held-out log loss: {:.3f} → {:.3f}.".format(*self.log_loss))
        if self.rows_carried_over:
            lines.append(f"Carried over {self.rows_carried_over} classifiers that lack examples.")
        if self.synthetic_tasks:
            lines.append(
                f"The logs give {self.real_tasks} tasks of the {TARGET_TASKS} wanted, so "
                f"{self.synthetic_tasks} synthetic ones were added "
                f"(at most {MAX_SYNTHETIC_SHARE:.0%} of all)."
            )
        if self.mean_return is None:
            lines.append(
                f"No dialogue policy was trained: that needs {MIN_TASKS} tasks of {MIN_DIALOGUES} "
                f"dialogues or more, and the logs give {self.real_tasks}."
            )
        elif self.head_refused:
            lines.append(f"The new dialogue policy is left out: {self.head_refused}.")
        else:
            lines.append("The policy's held-out return: {:.3f} → {:.3f}.".format(*self.mean_return))
        if self.refused:
            return [*lines, f"The gate will refuse this base model: {self.refused}."]
        return [*lines, "Submitted to the gate. `pliant run` rolls it out."]
