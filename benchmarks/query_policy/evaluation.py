"""The shipped query policy against threshold rules, on people's questions about unseen graphs."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from benchmarks.heads import margin
from benchmarks.query_policy import dialogues
from benchmarks.query_policy.baselines import results, tuned_rule
from benchmarks.targets import Target, above
from pliant.adapters.model_provider import BundledModels
from pliant.models.policy.actions import Head
from pliant.models.policy.query_policy import QueryHead
from pliant.models.policy.rule_policy import RuleHead
from pliant.models.training.query_policy.dialogue_tree import RESULTS, Decision, Habits
from pliant.models.training.query_policy.meta_learning import Plan, meta_train

_PER_OVERNIGHT_GRAPH = 700
_PER_DEVELOPMENT_GRAPH = 350
_PER_SPIDER_GRAPH = 100
_QUICK_DIVISOR = 10
_OURS, _TUNED = "The query policy", "Rule, tuned on the same dialogues"
_OTHER_USERS = (Habits(0.03, 0.03), Habits(0.2, 0.1), Habits(0.1, 0.2))


def measure(data: Path, is_validation: bool, quick: bool) -> list[Target]:
    divisor, habits = _QUICK_DIVISOR if quick else 1, Habits()
    by_graph = dialogues.for_training(data)
    training = _pooled(by_graph)
    development = _pooled(
        dialogues.of_overnight(data, "development", _PER_DEVELOPMENT_GRAPH // divisor)
    )
    joint = meta_train(list(by_graph.values()), RuleHead(), habits, Plan(inner_steps=0))
    heads: dict[str, Head] = {
        _OURS: QueryHead(BundledModels("english").query_policy(), RuleHead()),
        "without meta-training": QueryHead(joint, RuleHead()),
        _TUNED: tuned_rule(training, habits),
        "Rule, also tuned on Overnight's development graphs": tuned_rule(
            training + development, habits
        ),
        "Rule, default thresholds": RuleHead(),
    }
    print(*(f"{name}: {head}" for name, head in heads.items() if name.startswith("Rule")), sep="\n")
    suites = {"Overnight, development": development}
    if not is_validation:
        suites = {
            "Overnight, test": _pooled(
                dialogues.of_overnight(data, "test", _PER_OVERNIGHT_GRAPH // divisor)
            ),
            "Spider, validation": _pooled(dialogues.of_spider(data, _PER_SPIDER_GRAPH // divisor)),
        }
    for name, trees in suites.items():
        _show(name, trees, heads, habits)
    pooled = _pooled(suites)
    _show("All", pooled, heads, habits)
    for other in _OTHER_USERS:
        retuned = {_OURS: heads[_OURS], "Rule, tuned for these users": tuned_rule(training, other)}
        _show(f"All, {other}", pooled, retuned | {"Rule, default": RuleHead()}, other)
    lead = (
        results(pooled, heads[_OURS], habits)[:, 0] - results(pooled, heads[_TUNED], habits)[:, 0]
    )
    lowest = 100 * float(lead.mean() - margin(lead))
    return [above("query policy: 100 x lead over the tuned rule, lower 95% limit", lowest, 0)]


def _pooled(trees: dialogues.Trees) -> list[Decision]:
    return [tree for of_graph in trees.values() for tree in of_graph]


def _show(title: str, trees: Sequence[Decision], heads: Mapping[str, Head], habits: Habits) -> None:
    print(f"\n| {title}, {len(trees)} questions | {' | '.join(RESULTS)} | the policy's lead |")
    ours = results(trees, heads[_OURS], habits)
    for name, head in heads.items():
        table = results(trees, head, habits)
        lead, cells = ours[:, 0] - table[:, 0], " | ".join(f"{x:.3f}" for x in table.mean(axis=0))
        print(f"| {name} | {cells} | {lead.mean():+.4f} ± {margin(lead):.4f} |", flush=True)
