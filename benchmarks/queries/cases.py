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


def measure(data: Path) -> list[Target]:
    """Judge by `acceptance/cases.py`, which accepts a right option, but not for over a fifth."""
    script = acceptance(data, "cases")
    cases = yaml.safe_load(beside(data, "cases/conversations.yaml").read_text(encoding="utf-8"))
    targets, asked_back = [], []
    for group in GROUPS:
        case = first_questions(cases[group])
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
        total = len(case["talks"])
        print(f"cases, {group}: {right} of {total} right, {at_once} at once", flush=True)
        targets.append(at_least(f"cases, {group}: first questions right", right, total))
    percent = 100 * sum(asked_back) / max(len(asked_back), 1)
    name = "cases: % of right answers that needed a question back"
    return [*targets, at_most(name, percent, MAX_PERCENT_ASKED_BACK)]
