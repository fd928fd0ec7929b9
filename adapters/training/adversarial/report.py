"""The result of `pliant spar`, as JSON, as sentences and as an HTML report."""

from typing import Self

from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from msgspec import Struct

from pliant.adapters.training.html import as_image, new_figure, render_page
from pliant.models.training.adversarial.evaluation import Evaluation
from pliant.models.training.adversarial.training_loop import TrainingState
from pliant.models.training.adversarial.user_rewards import WEIGHTS

_CURVES = {
    "The bot's success": {
        "examined_success": "with the scripted user",
        "sparring_success": "with the adversarial user",
    },
    "The bot's return with the scripted user, which picks the best round": {
        "examined_return": "return"
    },
    "The user's reward, before scaling": {name: name for name in WEIGHTS},
    "The median perplexity of the user's questions": {"perplexity": "perplexity"},
}


class Summary(Struct, frozen=True):
    """The fields are `--json` keys. Each pair is for the live policy and the trained one."""

    rounds: list[dict[str, float]]
    best_round: int
    success: tuple[float, float]
    mean_return: tuple[float, float]
    """This and `success` are with the scripted user, on the test goals."""
    weak_spots: dict[str, tuple[int, int]]
    """The number of failures with the adversarial user, by cause."""
    submitted: bool
    seconds: float
    resumed: bool
    report: str

    @classmethod
    def of(
        cls,
        state: TrainingState,
        evaluation: Evaluation,
        submitted: bool,
        seconds: float,
        resumed: bool,
        path: str,
    ) -> Self:
        return cls(
            rounds=[metrics._asdict() for metrics in state.rounds],
            best_round=state.best_round,
            success=evaluation.success,
            mean_return=(evaluation.evidence.before, evaluation.evidence.after),
            weak_spots={group.cause: (group.before, group.after) for group in evaluation.failures},
            submitted=submitted,
            seconds=round(seconds, 1),
            resumed=resumed,
            report=path,
        )

    def sentences(self) -> list[str]:
        lines = [f"Trained for {self.seconds:.0f} s, up to round {len(self.rounds) - 1}."]
        if not self.best_round:
            return [*lines, "No round beat the live policy, so nothing was submitted."]
        lines.append(
            "With the scripted user on held-out questions, round {} against the live policy: "
            "success {:.1%} → {:.1%}, mean return {:.3f} → {:.3f}.".format(
                self.best_round, *self.success, *self.mean_return
            )
        )
        if self.submitted:
            return [*lines, "Submitted to the gate. `pliant run` rolls it out."]
        return [*lines, "The difference could be chance, so nothing was submitted."]


def render(summary: Summary, state: TrainingState, evaluation: Evaluation) -> str:
    return render_page(
        "adversarial/report.html",
        sentences=summary.sentences(),
        curves={title: as_image(_plot(state, labels)) for title, labels in _CURVES.items()},
        evaluation=evaluation,
    )


def _plot(state: TrainingState, labels: dict[str, str]) -> Figure:
    figure = new_figure()
    axes = figure.subplots()
    for name, label in labels.items():
        axes.plot([getattr(round_, name) for round_ in state.rounds], marker="o", label=label)
    axes.axvline(state.best_round, color="grey", linestyle=":", label="the best round")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.set_xlabel("round (0 is the warm start against the live policy)")
    axes.legend()
    return figure
