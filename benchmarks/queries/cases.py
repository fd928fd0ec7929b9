"""The first question of each talk in four groups of `cases/conversations.yaml`."""

import tempfile
from pathlib import Path
from typing import Any

import yaml

from benchmarks.queries.scripts import acceptance, beside
from benchmarks.targets import Target, at_least, at_most

GROUPS = ("direction", "conditions", "near_names", "times")
MAX_PERCENT_ASKED_BACK = 20


def first_questions(case: dict[str, Any]) -> dict[str, Any]:
    """Return the case with each talk cut to its first question, and without small talk."""
    return case | {"talks": [talk[:1] for talk in case["talks"] if talk[0][1] != "social"]}


def read_cases(data: Path) -> dict[str, dict[str, Any]]:
    text = beside(data, "cases/conversations.yaml").read_text(encoding="utf-8")
    return dict(yaml.safe_load(text))


def measure(data: Path) -> list[Target]:
    cases = read_cases(data)
    return score(
        data, {group: first_questions(cases[group]) for group in GROUPS}, "first questions"
    )


def score(data: Path, cases: dict[str, dict[str, Any]], counted: str) -> list[Target]:
    """Judge by `acceptance/cases.py`, which accepts a right option, but not for over a fifth."""
    script = acceptance(data, "cases")
    targets, asked_back = [], []
    for group, case in cases.items():
        script.ASKED_BACK.clear()
        right = at_once = 0
        with tempfile.TemporaryDirectory() as scratch:
            for failure in script.failures(case, Path(scratch)):
                needed_option = any(script.ASKED_BACK)
                asked_back += script.ASKED_BACK
                script.ASKED_BACK.clear()
                right += failure is None
                at_once += failure is None and not needed_option
                if failure:
                    print(f"  {group}: {failure}")
        total = sum(map(len, case["talks"]))
        print(f"cases, {group}: {right} of {total} right, {at_once} at once", flush=True)
        targets.append(at_least(f"cases, {group}: {counted} right", right, total))
    percent = 100 * sum(asked_back) / max(len(asked_back), 1)
    name = "cases: % of right answers that needed a question back"
    return [*targets, at_most(name, percent, MAX_PERCENT_ASKED_BACK)]
