"""Rebuild the query policy that ships in adapters/bases: `make base DATA=folder`."""

import argparse
from pathlib import Path

from benchmarks.default_base import BASES
from benchmarks.query_policy.dialogues import for_training
from pliant.models.policy.rule_policy import RuleHead
from pliant.models.serialization import dump_tensors
from pliant.models.training.query_policy.dialogue_tree import Habits
from pliant.models.training.query_policy.meta_learning import Plan, meta_train


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    graphs = list(for_training(parser.parse_args().data).values())
    weights = meta_train(graphs, RuleHead(), Habits(), Plan())
    (BASES / "query-policy.safetensors").write_bytes(dump_tensors({"weights": weights}))


if __name__ == "__main__":
    main()
