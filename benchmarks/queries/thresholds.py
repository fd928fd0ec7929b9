"""Right against wrong answers as the threshold moves, and the recall of the parser's candidates."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from datetime import UTC
from pathlib import Path
from typing import NamedTuple

import numpy as np
from matplotlib.figure import Figure

from benchmarks.parser.samples import NOW
from benchmarks.queries.graphs import MAX_WRONG, OVERNIGHT, SPIDER
from benchmarks.queries.offline import Asked, Domain, adapted, domains_of
from benchmarks.queries.scripts import OUTPUT
from benchmarks.targets import Target
from pliant.adapters.model_provider import BundledModels
from pliant.models.dialogue.context import DialogueContext
from pliant.models.dialogue.understanding import Interpreter
from pliant.models.nlu.parser import RANKING_BUDGET
from pliant.models.policy.rule_policy import RuleHead
from pliant.models.query.executor import Executor
from pliant.models.registry.bundle import ModelBundle
from pliant.models.relations.featurizer import Featurizer
from pliant.models.training.parser.evidence import WIDE_BEAM, Judge, right_among
from pliant.models.training.parser.inner_loop import AdaptationTrainer

PLOT = OUTPUT / "thresholds.png"

_THRESHOLDS = np.linspace(0, 1, 101)


class Guess(NamedTuple):
    """What the parser made of one question."""

    probability: float
    """Of the likeliest reading, which the bot answers if this is above its threshold."""
    is_right: bool
    is_among_three: bool
    is_among_candidates: bool
    is_in_wide_search: bool


def guess(context: DialogueContext, domain: Domain, asked: Asked) -> Guess:
    judge = Judge(asked.label, Executor(domain.graph, NOW, budget=RANKING_BUDGET))
    readings = Interpreter(context, NOW).question(asked.question, None).belief.readings
    right = [judge.is_right(reading.query) for reading in readings]
    is_found = any(right)
    parser, adaptation = context.bundle.parser, context.bundle.adaptation
    if not is_found and (encoded := parser.encode(asked.question, None, domain.graph, NOW, UTC)):
        is_found = bool(right_among(parser.derive(encoded, adaptation, beam=WIDE_BEAM), judge))
    probability = readings[0].probability if readings else 0.0
    return Guess(probability, any(right[:1]), any(right[:3]), any(right), is_found)


def at_threshold(guesses: Sequence[Guess], threshold: float) -> tuple[float, float]:
    """Return the percentages of questions that are answered rightly and wrongly."""
    answered = [g.is_right for g in guesses if g.probability >= threshold and g.probability > 0]
    right = sum(answered)
    return 100 * right / len(guesses), 100 * (len(answered) - right) / len(guesses)


def plot(stages: Mapping[str, Sequence[Guess]], path: Path) -> None:
    figure = Figure(figsize=(7, 4.5), layout="constrained")
    axes, default = figure.subplots(), RuleHead().answer_above
    for name, guesses in stages.items():
        right, wrong = zip(*(at_threshold(guesses, t) for t in _THRESHOLDS), strict=True)
        (line,) = axes.plot(wrong, right, label=name)
        axes.plot(*at_threshold(guesses, default)[::-1], "o", color=line.get_color())
    axes.axvline(MAX_WRONG, color="grey", linestyle=":")
    axes.set(xlabel="% wrong at once", ylabel="% right at once", xlim=(0, None), ylim=(0, None))
    axes.set_title(f"As the threshold falls from 1 to 0. Dots are at {default}")
    axes.legend(loc="lower right")
    path.parent.mkdir(parents=True, exist_ok=True)
    figure.savefig(path, dpi=110)


def measure(data: Path, quick: bool) -> list[Target]:
    """Print the recall at each stage, and draw the plot. The other parts hold the targets."""
    provider = BundledModels("english")
    base, parser = provider.built_in_base(), provider.parser()
    featurizer = Featurizer(base, provider.encoder(base.encoder))
    stages: dict[str, list[Guess]] = defaultdict(list)
    for suite in (suite.shortened() if quick else suite for suite in (SPIDER, OVERNIGHT)):
        for domain in domains_of(suite, data):
            trainer = AdaptationTrainer(domain.graph, UTC)
            for size in (0, *suite.rounds):
                adaptation = adapted(parser, trainer, domain.past[:size])
                bundle = ModelBundle(0, featurizer, {}, parser=parser, adaptation=adaptation)
                context = DialogueContext(domain.graph, domain.graph.taxonomy, bundle, RuleHead())
                name = f"{suite.title.capitalize()}, after {size}"
                stages[name] += [guess(context, domain, asked) for asked in domain.probes]
    print("thresholds: % right in the first reading, the first three, all, and a wide search")
    for name, guesses in stages.items():
        shares = 100 * np.mean([one[1:] for one in guesses], axis=0)
        print(f"  {name:<22}" + "".join(f"{share:7.1f}" for share in shares), flush=True)
    plot(stages, PLOT)
    print(f"thresholds: the plot is in {PLOT}")
    return []
