"""The HTML report of `pliant train`."""

from collections.abc import Sequence

import numpy as np

from pliant.adapters.training.html import as_image, new_figure, render_page
from pliant.adapters.training.summary import Summary
from pliant.models.training.pipeline import Trained
from pliant.models.training.policy.fomaml import VALIDATE_EVERY

_SMOOTHING_WINDOW = 20


def render(summary: Summary, trained: Trained) -> str:
    curves = {"Classifiers: held-out cross-entropy, by round": _plot(trained.classifier_losses)}
    if head := trained.head:
        curves["Dialogue policy: query loss, by step"] = _plot(head.losses, head.validation)
    return render_page(
        "report.html",
        sentences=summary.sentences(),
        curves={title: image for title, image in curves.items() if image},
        splits=trained.splits,
    )


def _plot(losses: Sequence[float], validation: Sequence[float] = ()) -> str | None:
    if not losses:
        return None
    figure = new_figure()
    axes, width = figure.subplots(), min(_SMOOTHING_WINDOW, len(losses))
    axes.plot(losses, color="lightsteelblue", linewidth=0.6, label="training")
    smoothed = np.convolve(losses, np.ones(width) / width, "valid")
    axes.plot(range(width - 1, len(losses)), smoothed, label=f"moving average of {width}")
    if validation:
        steps = [min(n * VALIDATE_EVERY, len(losses)) for n in range(len(validation))]
        axes.plot(steps, validation, marker="o", label="held-out tasks")
    axes.legend()
    return as_image(figure)
