import random
from dataclasses import replace

import numpy as np
import pytest

from pliant.adapters.model_provider import BundledModels
from pliant.models.embeddings import NgramEncoder
from pliant.models.errors import FormatError
from pliant.models.graph.elements import Relation
from pliant.models.graph.taxonomy import Taxonomy
from pliant.models.registry.bundle import ModelBundle
from pliant.models.relations.base_model import BaseModel
from pliant.models.relations.classifier import Classifier
from pliant.models.relations.featurizer import Featurizer
from pliant.models.release.offline_gate import GateSettings, refuse_base, refuse_classifier
from pliant.models.training.optimizer import Checkpointer
from pliant.models.training.relations.dataset import Question
from pliant.models.training.relations.few_shot import fit_classifiers
from pliant.models.training.relations.holdout import compare, fit_all, hold_out
from pliant.models.training.relations.meta_learning import meta_train

NAMES = [f"r{number}" for number in range(32)]
TAXONOMY = Taxonomy(Relation(name, parent=f"family{n // 4}") for n, name in enumerate(NAMES))


def word(*seed):
    return "".join(random.Random(repr(seed)).choices("abcdefghijklmnopqrstuvwxyz", k=7))


def questions(label, count, seed, worded_as=None):
    """Two words that are the relation's own, one of its family's, and one of noise."""
    topic, rng = worded_as or label, random.Random(f"{label}{seed}")

    def text():
        own = [word(topic, n) for n in rng.sample(range(5), 2)]
        return f"what {own[0]} {word(TAXONOMY[topic].parent)} is it {own[1]} {word(rng.random())}"

    return [Question(text(), label) for _ in range(count)]


def of_all_relations(count, seed):
    return [question for name in NAMES for question in questions(name, count, seed)]


def accuracy(bundle, asked):
    table = bundle.table(TAXONOMY)
    best = table.logits(bundle.featurize([q.text for q in asked])).argmax(axis=1)
    return np.mean([table.index[q.label] == n for q, n in zip(asked, best, strict=True)])


def with_fits(bundle, fits):
    fitted = {name: fit.classifier for name, fit in fits.items()}
    return ModelBundle(1, bundle.featurize, {**bundle.classifiers, **fitted})


@pytest.fixture(scope="module")
def featurize():
    return Featurizer(BundledModels("ngram").built_in_base(), NgramEncoder())


@pytest.fixture(scope="module")
def history():
    return [replace(q, is_fresh=False) for q in of_all_relations(12, "history")]


@pytest.fixture(scope="module")
def live(featurize, history):
    return ModelBundle(1, featurize, fit_all(featurize, history, TAXONOMY))


def test_a_bot_derives_the_zero_shot_classifier_that_the_trainer_publishes(live):
    taxonomy = Taxonomy(
        [*TAXONOMY.relations.values(), Relation("new", "price", "family0", ("how much?",))]
    )
    fit = fit_classifiers(["new"], [], live, taxonomy)["new"]
    derived = live.table(taxonomy).classifiers["new"]
    assert fit.evidence is None
    np.testing.assert_allclose(fit.classifier.weights, derived.weights, atol=1e-5)
    assert fit.classifier.bias == pytest.approx(derived.bias, abs=1e-5)


def test_a_relation_with_no_telling_label_starts_from_its_siblings(live):
    arrivals = [Relation("x1", parent="family0"), Relation("x2", parent="family5")]
    table = live.table(Taxonomy([*TAXONOMY.relations.values(), *arrivals]))
    logits = table.logits(live.featurize([q.text for q in questions("r1", 20, "probe")]))
    assert (logits[:, table.index["x1"]] > logits[:, table.index["x2"]]).all()


@pytest.mark.fault
def test_adapting_two_of_32_relations_leaves_the_other_30(live, history):
    reworded = [*questions("r0", 16, 1, "fresh0"), *questions("r9", 16, 1, "fresh9")]
    probes = [*questions("r0", 20, 2, "fresh0"), *questions("r9", 20, 2, "fresh9")]
    others = [q for q in of_all_relations(10, "probe") if q.label not in ("r0", "r9")]
    fits = fit_classifiers(["r0", "r9"], history + reworded, live, TAXONOMY)
    adapted = with_fits(live, fits)
    assert not any(refuse_classifier(fit.evidence, GateSettings()) for fit in fits.values())
    assert accuracy(live, probes) < 0.3 < 0.9 < accuracy(adapted, probes)
    assert accuracy(adapted, others) >= accuracy(live, others) - 0.01 > 0.9


@pytest.mark.fault
def test_the_gate_refuses_a_classifier_that_would_take_the_others_questions(live, history):
    greedy = replace(
        live.base, bias=live.base.bias + np.float32([12, 0, 0]), log_steps=live.base.log_steps - 20
    )
    bundle = ModelBundle(1, Featurizer(greedy, NgramEncoder()), live.classifiers)
    fits = fit_classifiers(["r0"], history + questions("r0", 8, 1), bundle, TAXONOMY)
    assert accuracy(with_fits(live, fits), of_all_relations(10, "probe")) < 0.7
    assert "lose more questions than it gains" in refuse_classifier(
        fits["r0"].evidence, GateSettings()
    )


@pytest.fixture(scope="module")
def poisoned(live, history):
    """Refit r0 with other relations' questions. Return the evidence and the true interference."""
    mislabelled = [q for n in (1, 2, 3, 4) for q in questions("r0", 16, 1, f"r{n}")]
    others = [q for q in of_all_relations(20, "probe") if q.label != "r0"]
    fits = fit_classifiers(["r0"], history + mislabelled, live, TAXONOMY)
    lost = accuracy(live, others) - accuracy(with_fits(live, fits), others)
    return fits["r0"].evidence, 100 * lost * (len(NAMES) - 1)


@pytest.mark.fault
def test_wrong_labels_cause_interference_and_the_evidence_shows_some_of_it(poisoned):
    evidence, interference = poisoned
    assert interference > 15
    assert evidence.before.interference < 5 < evidence.after.interference


@pytest.mark.fault
def test_the_gate_measures_the_interference_of_wrong_labels_and_refuses_them(poisoned):
    evidence, interference = poisoned
    assert evidence.after.interference == pytest.approx(interference, rel=0.4)
    assert refuse_classifier(evidence, GateSettings())


@pytest.mark.fault
@pytest.mark.parametrize("encoder", ["ngram", "english"])
def test_a_question_scores_the_same_alone_and_among_outliers(encoder, request):
    loaded = request.getfixturevalue("english") if encoder == "english" else NgramEncoder()
    base = BundledModels(encoder).built_in_base()
    outliers = ["", "?!", "很长" * 500, "z z z", *(f"{word(n)} " * n for n in range(27))]
    alone = Featurizer(base, loaded)(["who scored it"])[0]
    np.testing.assert_allclose(
        Featurizer(base, loaded)([*outliers, "who scored it"])[-1], alone, atol=1e-6
    )


@pytest.mark.fault
def test_adapting_one_task_changes_neither_the_base_model_nor_another_classifier(live, history):
    def snapshot():
        weights = live.table(TAXONOMY).weights
        return live.base.to_bytes(), live.classifiers["r1"].to_bytes(), weights.tobytes()

    before = snapshot()
    assert list(fit_classifiers(["r0"], history + questions("r0", 8, 1), live, TAXONOMY)) == ["r0"]
    assert snapshot() == before


def test_a_classifier_is_a_few_kilobytes_and_a_diverged_one_does_not_load(live):
    assert len(live.classifiers["r0"].to_bytes()) < 4000
    with pytest.raises(FormatError, match="not finite"):
        Classifier.from_bytes(Classifier(np.full(1024, np.nan, np.float32), 0).to_bytes())


def test_meta_training_improves_poor_meta_parameters_and_is_repeatable(history):
    untrained = BaseModel.untrained("ngram", 0)
    poor = replace(untrained, log_scale=untrained.log_scale - np.float32([1.5, 0, 0]))
    kept, held = hold_out(history)
    trained, again = (
        meta_train(poor, NgramEncoder(), kept, TAXONOMY, 40, Checkpointer())[0] for _ in range(2)
    )
    before, after = Featurizer(poor, NgramEncoder()), Featurizer(trained, NgramEncoder())
    evidence = compare(before, after, kept, held, TAXONOMY)
    assert evidence.loss_after < 0.7 * evidence.loss_before
    assert refuse_base(evidence, GateSettings()) is None
    assert refuse_base(compare(after, before, kept, held, TAXONOMY), GateSettings())
    assert trained.to_bytes() == again.to_bytes()
    assert not np.allclose(trained.log_steps, poor.log_steps, atol=0.01)


def test_the_gate_s_evidence_does_not_depend_on_the_order_of_arrival(live, history):
    asked = history + questions("r0", 6, "later", worded_as="r1") + questions("r0", 5, "later")
    orders = [random.Random(seed).sample(asked, len(asked)) for seed in range(6)]
    evidence = {fit_classifiers(["r0"], order, live, TAXONOMY)["r0"].evidence for order in orders}
    assert len(evidence) == 1
