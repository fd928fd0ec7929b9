"""Rebuild the base models that ship in adapters/bases: `make base DATA=folder`.

They are trained on the validation split of SimpleQuestions, and only on its rare relations. They
never see a relation that is common enough for a benchmark to hold out, nor any test question.
"""

import argparse
import gzip
import random
from collections import Counter, defaultdict
from functools import partial
from pathlib import Path

from benchmarks import ROOT
from benchmarks.questions import nearest, parent_of
from pliant.adapters.encoders.loading import full_name, load_encoder
from pliant.adapters.model_provider import SHIPPED
from pliant.models.graph.elements import Relation
from pliant.models.graph.taxonomy import Taxonomy
from pliant.models.relations.base_model import BaseModel
from pliant.models.text import spell_out, words
from pliant.models.training.optimizer import Checkpointer
from pliant.models.training.relations.dataset import Question
from pliant.models.training.relations.meta_learning import MIN_EXAMPLES, meta_train

BASES = ROOT / "adapters" / "bases"
COMMON = 52  # the arrivals benchmark holds out only relations with this many questions
CANDIDATES = 20  # similar relations that compete with the right one
ROUNDS = 300


def read_rows(path: Path) -> list[list[str]]:
    with gzip.open(path, "rt", encoding="utf-8") as file:
        return [line.rstrip("\n").split("\t") for line in file]


def common_relations(folder: Path) -> set[str]:
    """Return the relations with at least COMMON usable questions in the benchmarks' files."""
    counts: Counter[str] = Counter()
    for name in ("derived_test_named", "derived_train_valid_partly_named"):
        header, *rows = read_rows(folder / f"{name}.tsv.gz")
        for row in (dict(zip(header, values, strict=True)) for values in rows):
            named = row["object_name"] and (row["subject_name"] or row.get("subject_mention"))
            counts[row["relation"]] += bool(named)
    return {relation for relation, count in counts.items() if count >= COMMON}


def mask_names(asked: list[tuple[str, str]]) -> list[str]:
    """Mask each (relation, question). The files name no subjects, so the rarest words stand in."""
    overall = Counter(word for _, text in asked for word in set(words(text)))
    within = Counter((relation, word) for relation, text in asked for word in set(words(text)))

    def rarity(relation: str, word: str) -> float:
        if word[:5] in {part[:5] for part in words(relation)}:
            return -1.5
        if overall[word] > 400:
            return -0.4  # "of" and "the" occur inside names too
        if within[relation, word] > 1 or overall[word] >= 40:
            return -0.8
        return 1.0 if overall[word] <= 8 else 0.3

    masked = []
    for relation, text in asked:
        said = words(text)
        scores = [rarity(relation, word) for word in said]
        runs = ((i, j) for i in range(len(said)) for j in range(i + 1, len(said) + 1))
        _, start, end = max((sum(scores[i:j]), i, j) for i, j in runs)
        masked.append(" ".join([*said[:start], "it", *said[end:]]))
    return masked


def training_set(folder: Path) -> tuple[list[Question], Taxonomy]:
    rows = read_rows(folder / "annotated_fb_data_valid.txt.gz")
    asked = [(relation.removeprefix("www.freebase.com"), text) for _, relation, _, text in rows]
    test_texts = {row[3].lower() for row in read_rows(folder / "annotated_fb_data_test.txt.gz")}
    common = common_relations(folder)
    texts = defaultdict(list)
    for (relation, text), masked in zip(asked, mask_names(asked), strict=True):
        if relation not in common and text.lower() not in test_texts:
            texts[relation].append(masked)
    tasks = [relation for relation in texts if len(texts[relation]) >= MIN_EXAMPLES]
    rng = random.Random(0)
    candidates = {key: partial(nearest, key, tasks, CANDIDATES, rng) for key in texts}
    questions = [Question(text, key, candidates[key]) for key in texts for text in texts[key]]
    relations = [Relation(key, spell_out(key), parent_of(key)) for key in texts]
    print(f"{len(questions)} questions about {len(texts)} relations, {len(tasks)} of them tasks")
    return questions, Taxonomy(relations)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds simplequestions/")
    parser.add_argument("encoders", nargs="*", default=SHIPPED)
    args = parser.parse_args()
    questions, taxonomy = training_set(args.data / "simplequestions")
    for alias in args.encoders:
        encoder = load_encoder(full_name(alias))
        untrained = BaseModel.untrained(encoder.name, encoder.width)
        base, _ = meta_train(untrained, encoder, questions, taxonomy, ROUNDS, Checkpointer())
        size = (BASES / f"{alias}.safetensors").write_bytes(base.to_bytes())
        print(f"{alias}: {size // 1000} KB")


if __name__ == "__main__":
    main()
