"""The results as tables, curves and targets. All domains have equal weight."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from benchmarks.replies.curves import RATES, Curve
from benchmarks.replies.experiment import PLIANT, Result
from benchmarks.targets import Target, above, at_least, at_most

SGD, MULTIWOZ, BABI = "Schema-Guided Dialogue", "MultiWOZ", "Modified bAbI"

_COMPARED = [RATES.index(rate) for rate in (0.1, 0.2, 0.3)]
_SERVED_TARGETS = {SGD: (90, 30), BABI: (95, 20)}


def show(results: Sequence[Result]) -> list[Target]:
    targets = []
    for (corpus, shots), group in sorted(_grouped(results).items()):
        curves = _by_method(group)
        print_table(f"{corpus}, {shots} dialogues", {name: curves[name].mean(0) for name in curves})
        right, handed_off = np.mean([result.served for result in group], axis=0).tolist()
        print(f"As a bot serves it: {right:.1f}% right, with {handed_off:.1f}% handed off")
        if shots >= 10 and corpus in _SERVED_TARGETS:
            least, most = _SERVED_TARGETS[corpus]
            targets += [
                at_least(f"{corpus}: % of turns right", right, least),
                at_most(f"{corpus}: % of turns handed off", handed_off, most),
            ]
        for method in curves.keys() - {PLIANT} if shots == 10 else ():
            leads = (curves[PLIANT] - curves[method])[:, _COMPARED]
            error = 2 * leads.mean(1).std(ddof=1) / len(leads) ** 0.5
            print(f"Lead on {method}: {leads.mean():.2f} ± {error:.2f}")
            if corpus in (SGD, MULTIWOZ):
                name = f"{corpus}: least lead at 10, 20, 30% on `{method}`"
                targets.append(above(name, float(leads.mean(0).min()), 0))
    return sorted(targets)


def print_table(title: str, curves: Mapping[str, Curve]) -> None:
    print(f"\n| {title} | {' | '.join(f'{rate:.0%}' for rate in RATES)} |")
    for method, curve in curves.items():
        print(f"| {method} | {' | '.join(f'{value:.1f}' for value in curve)} |", flush=True)


def plot(results: Sequence[Result], path: Path) -> None:
    groups = {
        corpus: group for (corpus, _), group in sorted(_grouped(results).items())
    }  # most shots
    shown = [corpus for corpus in (SGD, MULTIWOZ, BABI) if corpus in groups]
    figure = Figure(figsize=(4 * len(shown), 3.6), layout="constrained")
    for axes, corpus in zip(figure.subplots(1, len(shown), squeeze=False)[0], shown, strict=True):
        for method, curves in _by_method(groups[corpus]).items():
            width = 2.5 if method == PLIANT else 1.2
            axes.plot(100 * np.array(RATES), curves.mean(0), label=method, linewidth=width)
        axes.set(title=corpus, xlabel="% of turns handed off")
        axes.grid(alpha=0.3)
    figure.axes[0].set_ylabel("% of turns right")
    figure.axes[0].legend(fontsize=8)
    figure.savefig(path, dpi=90)


def _grouped(results: Sequence[Result]) -> dict[tuple[str, int], list[Result]]:
    groups = defaultdict(list)
    for result in results:
        groups[result.corpus, result.shots].append(result)
    return groups


def _by_method(results: Sequence[Result]) -> dict[str, Curve]:
    """Return (domains, rates) means over the seeds, for the best variant of each method."""
    domains = sorted({result.domain for result in results})
    variants = defaultdict(list)
    for key in results[0].curves:
        means = [
            np.mean([r.curves[key] for r in results if r.domain == n], axis=0) for n in domains
        ]
        variants[key[0]].append(np.array(means))
    return {name: max(variants[name], key=lambda c: c[:, _COMPARED].mean()) for name in variants}
