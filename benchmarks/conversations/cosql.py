"""People's conversations about Spider's validation databases, by `acceptance/questions.py`."""

from dataclasses import replace
from pathlib import Path

from benchmarks.queries.graphs import MAX_FOREIGN, MAX_WRONG, Suite, run_suite
from benchmarks.targets import Target, at_least, at_most

COSQL = Suite("cosql", "spider", "validation", {}, {}, rounds=(), file="conversations.jsonl.gz")


def measure(data: Path, quick: bool, jobs: int) -> list[Target]:
    """Ask every turn in order, with no dialogue to learn from before."""
    figures = run_suite(replace(COSQL, graph_count=3) if quick else COSQL, data, jobs)["after_0"]
    return [
        at_least("cosql: % of turns right at once", figures["at_once"], 38),
        at_least("cosql: % of follow-ups right at once", figures["follow_ups_at_once"], 32),
        at_most("cosql: % wrong at once", figures["wrong"], MAX_WRONG),
        at_most("cosql: % of foreign questions answered", figures["foreign"], MAX_FOREIGN),
    ]
