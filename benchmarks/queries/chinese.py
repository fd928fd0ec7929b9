"""Model-written Chinese questions about KdConv's travel graph, asked with no earlier dialogue.

The questions were written without sight of the parser's training questions. Each has its meaning
as SQL over the tables of `travel.py`, so the right answers do not depend on Pliant's executor.
Read errors and tune on the development set. The test set gives only figures.
"""

import re
import sqlite3
from collections import Counter, defaultdict
from contextlib import closing
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from benchmarks.datasets import kdconv_travel
from benchmarks.queries.deployment import deployed
from benchmarks.queries.graphs import MAX_WRONG
from benchmarks.queries.scripts import acceptance
from benchmarks.queries.travel import Travel
from benchmarks.targets import Target, at_least, at_most
from pliant import Bot

MAX_ROWS = 200
MIN_AT_ONCE = 70
LIMIT = re.compile(r" LIMIT (\d+)(?: OFFSET (\d+))?$")


class Question(NamedTuple):
    kind: str
    text: str
    sql: str


def read_questions(split: str) -> list[Question]:
    """Return the questions of the `test` or the `development` set."""
    text = Path(__file__).with_name(f"chinese_{split}.yaml").read_text(encoding="utf-8")
    return [
        Question(kind, question, sql)
        for kind, questions in yaml.safe_load(text).items()
        for question, sql in questions.items()
    ]


def gold_rows(database: sqlite3.Connection, sql: str) -> list[tuple[Any, ...]]:
    """Return the right answer. Raise if it is empty, too long, has a gap or depends on a tie."""
    rows = list(dict.fromkeys(database.execute(sql)))
    if not 0 < len(rows) <= MAX_ROWS or any(None in row for row in rows):
        raise ValueError(f"{len(rows)} rows, or an empty cell: {sql}")
    if limit := LIMIT.search(sql):
        count, skipped = int(limit[1]), int(limit[2] or 0)
        # "The third" is also unclear if the first two tie.
        for cut in range(1, skipped + count + 1) if skipped else [count]:
            upward, downward = (
                set(database.execute(f"{sql[: limit.start()]}, 1 {direction} LIMIT {cut}"))
                for direction in ("ASC", "DESC")
            )
            if upward != downward:
                raise ValueError(f"a tie after place {cut}: {sql}")
    return rows


def measure(data: Path, split: str) -> list[Target]:
    """Ask every question through a Bot, and judge as `acceptance/questions.py` does."""
    script, questions = acceptance(data, "questions"), read_questions(split)
    title = "chinese" if split == "test" else f"chinese-{split}"
    travel = Travel.from_facts(kdconv_travel(data / "kdconv"))
    with closing(travel.database()) as database:
        answers = [gold_rows(database, question.sql) for question in questions]
    by_kind: dict[str, Counter[str]] = defaultdict(Counter)
    with (
        deployed(travel.deltas(), "encoder: multilingual\nlanguage: zh") as (address, config),
        Bot(address, config=config, record=False) as bot,
    ):
        for question, rows in zip(questions, answers, strict=True):
            first, last = script.Talk(bot).ask({"question": question.text, "rows": rows}, {}, bot)
            # The script takes a count of 1 for "yes", and "no" for a price of 0.
            at_once, right = (
                script.is_right(reply, rows, {})
                and isinstance(reply.answers[0], bool) == (question.kind == "yes_no")
                for reply in (first, last)
            )
            wrong = first.action == "answer" and not at_once
            by_kind[question.kind].update(
                {"asked": 1, "at_once": int(at_once), "right": int(right), "wrong": int(wrong)}
            )
            if split != "test" and not at_once:
                print(f"  [{question.kind}] {question.text}\n    gold: {question.sql}")
                print(f"    {first.action}: {first.text[:200]!r}", flush=True)
    total = sum(by_kind.values(), Counter[str]())
    print(f"{title}: asked, right at once, right with one question back, wrong at once")
    for kind, counts in (by_kind | {"all": total}).items():
        cells = "".join(f"{counts[key]:>6}" for key in ("asked", "at_once", "right", "wrong"))
        print(f"  {kind:<12}{cells}", flush=True)
    return [
        at_least(f"{title}: % right at once", 100 * total["at_once"] / len(questions), MIN_AT_ONCE),
        at_most(f"{title}: % wrong at once", 100 * total["wrong"] / len(questions), MAX_WRONG),
    ]
