"""The result of `pliant spar`, as JSON, as sentences and as an HTML report."""

from collections.abc import Sequence
from typing import Self

from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from msgspec import Struct

from pliant.adapters.training.html import as_image, new_figure, render_page
from pliant.models.training.adversarial.evaluation import Evaluation
from pliant.models.training.adversarial.parser.training import Outcome
from pliant.models.training.adversarial.training_loop import RoundMetrics, TrainingState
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


class ParserSummary(Summary, frozen=True):
    """The same keys for a training of the parser. `weak_spots` is by relation."""

    @classmethod
    def of_parser(cls, outcome: Outcome, submitted: bool, seconds: float, path: str) -> Self:
        return cls(
            rounds=[metrics._asdict() for metrics in outcome.rounds],
            best_round=len(outcome.rounds) - 1,
            success=outcome.success,
            mean_return=outcome.mean_return,
            weak_spots={spot.relation: (spot.before, spot.after) for spot in outcome.weak_spots},
            submitted=submitted,
            seconds=round(seconds, 1),
            resumed=False,
            report=path,
        )

    def sentences(self) -> list[str]:
        lines = [
            f"Trained for {self.seconds:.0f} s, in {len(self.rounds)} rounds.",
            "On new questions from the same templates: success {:.1%} → {:.1%}, mean return "
            "{:.3f} → {:.3f}. People's questions are harder.".format(
                *self.success, *self.mean_return
            ),
        ]
        if self.submitted:
            return [*lines, "Submitted to the gate. `pliant run` publishes it."]
        return [*lines, "That is no gain, so nothing was submitted."]


def render_parser(summary: Summary, outcome: Outcome) -> str:
    curves = {title.partition(", which")[0]: labels for title, labels in _CURVES.items()}
    return render_page(
        "adversarial/parser_report.html",
        sentences=summary.sentences(),
        curves={title: as_image(_plot(outcome.rounds, labels)) for title, labels in curves.items()},
        weak_spots=outcome.weak_spots,
    )


def render(summary: Summary, state: TrainingState, evaluation: Evaluation) -> str:
    return render_page(
        "adversarial/report.html",
        sentences=summary.sentences(),
        curves={
            title: as_image(_plot(state.rounds, labels, state.best_round))
            for title, labels in _CURVES.items()
        },
        evaluation=evaluation,
    )


def _plot(
    rounds: Sequence[RoundMetrics], labels: dict[str, str], best: int | None = None
) -> Figure:
    figure = new_figure()
    axes = figure.subplots()
    for name, label in labels.items():
        axes.plot([getattr(round_, name) for round_ in rounds], marker="o", label=label)
    if best is not None:
        axes.axvline(best, color="grey", linestyle=":", label="the best round")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.set_xlabel("round (0 is before any training)")
    axes.legend()
    return figure
