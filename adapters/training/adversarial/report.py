"""What a sparring came to: for the terminal, and as one HTML file."""

from typing import Self

from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from msgspec import Struct

from pliant.adapters.training.html import as_image, new_figure, render_page
from pliant.models.training.adversarial.evaluation import Verdict
from pliant.models.training.adversarial.training_loop import Standing
from pliant.models.training.adversarial.user_rewards import WEIGHTS

_CURVES = {
    "The bot's success": {
        "examined_success": "with the independent user",
        "sparring_success": "with the sparring user",
    },
    "Its return with the independent user, which decides": {"examined_return": "return"},
    "The user's reward, before scaling": {name: name for name in WEIGHTS},
    "The median perplexity of the user's questions": {"perplexity": "perplexity"},
}


class Summary(Struct, frozen=True):
    rounds: list[dict[str, float]]
    best_round: int
    success: tuple[float, float]
    mean_return: tuple[float, float]
    """Both with the independent user, under the live head and the hardened one."""
    weak_spots: dict[str, tuple[int, int]]
    submitted: bool
    seconds: float
    resumed: bool
    report: str

    @classmethod
    def of(
        cls,
        standing: Standing,
        verdict: Verdict,
        is_gain: bool,
        seconds: float,
        resumed: bool,
        at: str,
    ) -> Self:
        return cls(
            rounds=[each._asdict() for each in standing.rounds],
            best_round=standing.best_round,
            success=verdict.success,
            mean_return=(verdict.evidence.before, verdict.evidence.after),
            weak_spots={each.cause: (each.before, each.after) for each in verdict.weak_spots},
            submitted=is_gain,
            seconds=round(seconds, 1),
            resumed=resumed,
            report=at,
        )

    def sentences(self) -> list[str]:
        said = [f"Sparred for {self.seconds:.0f} s, up to round {len(self.rounds) - 1}."]
        if not self.best_round:
            return [*said, "No round beat the live head, so nothing was submitted."]
        said.append(
            "With the independent user on held-out questions, round {} against the live head: "
            "success {:.1%} → {:.1%}, mean return {:.3f} → {:.3f}.".format(
                self.best_round, *self.success, *self.mean_return
            )
        )
        if self.submitted:
            return [*said, "Submitted to the gate. `pliant run` takes it from there."]
        return [*said, "That could be chance, so nothing was submitted."]


def render(summary: Summary, standing: Standing, verdict: Verdict) -> str:
    return render_page(
        "adversarial/report.html",
        sentences=summary.sentences(),
        curves={title: as_image(_plot(standing, lines)) for title, lines in _CURVES.items()},
        verdict=verdict,
    )


def _plot(standing: Standing, lines: dict[str, str]) -> Figure:
    figure = new_figure()
    axes = figure.subplots()
    for name, label in lines.items():
        axes.plot([getattr(each, name) for each in standing.rounds], marker="o", label=label)
    axes.axvline(standing.best_round, color="grey", linestyle=":", label="the best round")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.set_xlabel("round (0 is the warm start against the live head)")
    axes.legend()
    return figure
