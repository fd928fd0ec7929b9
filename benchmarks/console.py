"""`make bench-console`: the console's tests in a real browser, reported as targets."""

from benchmarks.targets import report
from tests.harness.processes import tests_pass

_FOLDER = "tests/adapters/console"
_SELECTIONS = {
    "With no worker, commands wait and the screen agrees with /healthz, on both logs": (
        f"{_FOLDER}/test_commands.py",
        "-k",
        "no_worker",
    ),
    "Dialogs say all that happens, and old figures look old": (
        f"{_FOLDER}/test_commands.py",
        "-k",
        "not no_worker",
    ),
    "Decisions apply once, show conflicts, and can be undone": (f"{_FOLDER}/test_decisions.py",),
    "Views are right and stay current": (f"{_FOLDER}/test_views.py", "-k", "not every_view"),
    "No axe-core violation, nothing off the side at 390 px, all reached by keyboard": (
        f"{_FOLDER}/test_views.py",
        "-k",
        "every_view",
    ),
}

if __name__ == "__main__":
    report(
        [tests_pass(name, *selection, "--exhaustive") for name, selection in _SELECTIONS.items()]
    )
