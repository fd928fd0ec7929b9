"""Loading public graphs, and answering in Chinese: `make bench-adoption DATA=folder`."""

import argparse
import json
import random
import re
import subprocess
import tempfile
from collections import Counter
from pathlib import Path

from benchmarks import datasets
from benchmarks.acceptance import arrivals_command, mean_of_seeds
from benchmarks.datasets import Dated, Day
from benchmarks.targets import Target, at_least, at_most, report
from tests.harness.processes import PLIANT, tests_pass

NLPCC = Path("nlpcc2016_kbqa", "derived_named.tsv.gz")
NLPCC_SHAPE = "--known 200 --new 30 --history 5 --rounds 6 --probes 6"

# Written by a model, for this benchmark. Only the first of each uses the relation's own name.
TRAVEL_QUESTIONS = {
    "地址": ("{}的地址是什么", "{}在哪里"),
    "电话": ("{}的电话是多少", "怎么联系{}"),
    "门票": ("{}的门票多少钱", "去{}要花多少钱"),
    "开放时间": ("{}的开放时间是什么", "{}几点开门"),
    "建议游玩时间": ("{}的建议游玩时间是多久", "逛完{}要几个小时"),
    "周边景点": ("{}有哪些周边景点", "{}附近还有什么好玩的"),
}


class Deployment:
    """An embedded log in a new folder, which is used only through the command line."""

    def __init__(self, folder: Path, settings: str = "encoder: ngram") -> None:
        folder.mkdir()
        self._folder = folder
        (folder / "pliant.yaml").write_text(settings)

    def call(self, *words: str, stdin: str = "") -> subprocess.CompletedProcess[str]:
        log, config = self._folder / "log", self._folder / "pliant.yaml"
        command = [*PLIANT, *words, "--log", str(log), "--config", str(config)]
        return subprocess.run(command, input=stdin, capture_output=True, text=True, check=False)

    def load(self, facts: list[Dated]) -> dict[int, str]:
        """Send the facts as a table. Return the reason for each line that was refused."""
        datasets.write_table(self._folder / "facts.csv", facts)
        errors = self.call("send", "graph", str(self._folder / "facts.csv")).stderr
        self.call("run", "--until-idle").check_returncode()
        return {int(line): reason for line, reason in re.findall(r", line (\d+): (.*)", errors)}

    def facts_on(self, day: Day) -> set[tuple[str, ...]]:
        lines = self.call("facts", "--json", "--at", "{:04}-{:02}-{:02}".format(*day)).stdout
        found = map(json.loads, filter(None, lines.split("\n")))
        return {(f["subject"], f["relation"], str(f.get("object", f.get("value")))) for f in found}


def table_targets(name: str, facts: list[Dated], days: list[Day], scratch: Path) -> list[Target]:
    """Load dated facts, and compare what Pliant holds on some days with the source."""
    deployment = Deployment(scratch / name)
    refused = deployment.load(facts)
    unusable = {
        line for line, fact in enumerate(facts, 2) if fact.is_reversed or not fact.is_in_calendar
    }
    usable = [fact for line, fact in enumerate(facts, 2) if line not in unusable]
    compared = differing = 0
    for day in days:
        wanted = {fact[:3] for fact in usable if fact.holds_on(day)}
        compared += len(wanted)
        differing += len(wanted ^ deployment.facts_on(day))
    reversed_rows = sum("before it starts" in reason for reason in refused.values())
    print(
        f"{name}: {len(facts):,} rows, {len(refused)} refused, {reversed_rows} of them for ending "
        f"before they start; {compared:,} facts compared on {len(days)} dates"
    )
    return [
        at_most(f"{name}: facts at a date that differ from the files", differing, 0),
        at_most(
            f"{name}: rows wrongly refused, or wrongly taken", len(unusable ^ refused.keys()), 0
        ),
    ]


def travel_targets(facts: list[Dated], scratch: Path) -> list[Target]:
    """Ask 200 lookups about KdConv's travel graph, with no earlier dialogue."""
    pairs = sorted({fact[:2] for fact in facts if fact.relation in TRAVEL_QUESTIONS})
    asked, targets = random.Random(0).sample(pairs, 200), []
    for encoder in ("multilingual", "ngram"):
        deployment = Deployment(scratch / encoder, f"encoder: {encoder}\nlanguage: zh")
        refused = deployment.load(facts)
        for style, title in enumerate(("the relation's name", "other words")):
            typed = "".join(f"{TRAVEL_QUESTIONS[r][style].format(s)}\n/new\n" for s, r in asked)
            chat = deployment.call("chat", "--json", "--no-record", stdin=typed)
            replies = map(json.loads, chat.stdout.strip().split("\n"))
            outcomes = Counter(_outcome(*both) for both in zip(replies, asked, strict=True))
            print(f"KdConv, {encoder}, in {title}: first replies {dict(outcomes)}", flush=True)
            if style == 0:
                name = f"KdConv, {encoder}: % answered rightly at once, with no logs"
                targets.append(at_least(name, outcomes["right"] / 2, 50))
    return [at_most(f"KdConv: rows refused of {len(facts):,}", len(refused), 0), *targets]


def _outcome(reply: dict[str, str], meant: tuple[str, str]) -> str:
    if reply["action"] != "answer":
        return reply["action"]
    return "right" if (reply["entity"], reply["relation"]) == meant else "wrong"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--seeds", type=int, nargs="+", default=[0, 1, 2])
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        years = [(year, 7, 1) for year in (1500, 1900, 1950, 1990, 2005)] + [(2011, 1, 1)]
        days = [(2014, 1, 1), (2014, 4, 15), (2014, 11, 1), (2014, 12, 31), (2015, 1, 1)]
        targets = [
            *table_targets(
                "YAGO11k", datasets.yago11k(args.data / "yago11k"), years, Path(scratch)
            ),
            *table_targets("ICEWS14", datasets.icews14(args.data / "icews14"), days, Path(scratch)),
            *travel_targets(datasets.kdconv_travel(args.data / "kdconv"), Path(scratch)),
        ]
    command = [*arrivals_command(args.data), str(args.data.resolve() / NLPCC), *NLPCC_SHAPE.split()]
    stages = mean_of_seeds("NLPCC, multilingual", command, args.seeds, "multilingual")
    mean_of_seeds("NLPCC, n-gram", command, args.seeds, "ngram")
    targets += [
        at_least("NLPCC, multilingual: % right before any dialogue", stages["new_0"]["right"], 88),
        at_least("NLPCC, multilingual: % right after 6", stages["new_6"]["right"], 96),
        tests_pass("guides whose commands ran", "tests/docs/test_guides.py", "-k", "guide_works"),
    ]
    report(targets)


if __name__ == "__main__":
    main()
