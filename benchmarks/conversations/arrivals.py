"""Learning about new relations must help at every stage, and must not cost the old relations."""

from itertools import pairwise
from pathlib import Path

from benchmarks.queries.arrivals import mean_of_seeds
from benchmarks.targets import Target, above, at_least, at_most

MAX_WRONG = 4
RIGHT_AT_ONCE = 62
MAX_LOSS = 0.5


def measure(data: Path, quick: bool, jobs: int, development: bool = False) -> list[Target]:
    """Run `acceptance/arrivals.py` on SimpleQuestions' test split, or on its other rows."""
    stages = mean_of_seeds(data, quick, jobs, development, released=False)
    new = {stage: figures["right_at_once"] for stage, figures in stages.items() if "new" in stage}
    last, (before, after) = list(new)[-1], (stages["old_before"], stages["old_after"])
    return [
        *(
            above(f"arrivals, {stage}: % right at once rises", new[stage], new[earlier])
            for earlier, stage in pairwise(new)
        ),
        at_least(f"arrivals, {last}: % right at once", new[last], RIGHT_AT_ONCE),
        *(
            at_most(f"arrivals, {stage}: % wrong", figures["wrong"], MAX_WRONG)
            for stage, figures in stages.items()
        ),
        *(
            at_most(
                f"arrivals, old relations: points lost in {key}", before[key] - after[key], MAX_LOSS
            )
            for key in ("right_at_once", "right")
        ),
    ]
