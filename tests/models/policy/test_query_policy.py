"""The dialogue policy for whole queries: its questions, its limits, and its training."""

import numpy as np
import pytest

from benchmarks.query_policy.baselines import TunedRule, results
from pliant import Candidate, Entity, Settings
from pliant.adapters.bot import context_of
from pliant.adapters.model_provider import BundledModels
from pliant.models.dialogue.context import DialogueContext
from pliant.models.dialogue.manager import DialogueManager
from pliant.models.dialogue.nlg.contrast import contrast
from pliant.models.dialogue.rewards import RewardWeights
from pliant.models.dialogue.understanding import Interpretation, Interpreter
from pliant.models.nlu.belief import Belief, Reading
from pliant.models.policy.clarifications import clarifications
from pliant.models.policy.query_policy import QueryHead
from pliant.models.policy.rule_policy import RuleHead
from pliant.models.query.query import Column, Compare, Order, Query, Step
from pliant.models.registry.bundle import ModelBundle
from pliant.models.relations.featurizer import Featurizer
from pliant.models.training.query_policy.askers import asker_of
from pliant.models.training.query_policy.dialogue_tree import Habits, play_out, whole_labels
from pliant.models.training.query_policy.meta_learning import Plan, meta_train
from pliant.models.training.questions.sample import Sample
from tests.models.nlu.library import DELTAS, GRAPH, NOW, PARSER

SHIPPED = BundledModels("ngram")
BUNDLE = ModelBundle(
    0,
    Featurizer(SHIPPED.built_in_base(), SHIPPED.encoder("ngram")),
    {},
    parser=PARSER,
    query_policy=SHIPPED.query_policy(),
)
CONTEXT = DialogueContext(GRAPH, GRAPH.taxonomy, BUNDLE, BUNDLE.query_head(RuleHead()))
PAGES, COPIES = (Column((Step(relation),)) for relation in ("pages", "qz7"))
LONGEST, COMMONEST = (Query("book", order=Order(c, True, top=1)) for c in (PAGES, COPIES))
THICK = Query("book", where=Compare(PAGES, ">", value=400))
AUTHORS = Query("author")


def readings(*pairs):
    return tuple(Reading(Candidate(Entity("book"), ()), (), p, 1000, query) for query, p in pairs)


def having_heard(*pairs):
    belief = Belief(readings(*pairs), 0.0, 1 - sum(probability for _, probability in pairs))
    found = Interpretation(belief, "the top book")
    return DialogueManager.after_question(CONTEXT, Interpreter(CONTEXT, NOW), found)


@pytest.mark.parametrize("response", ["qz7", "2", "the second one"])
def test_it_asks_only_about_the_part_in_doubt_and_answers_after_the_pick(response):
    manager = having_heard((LONGEST, 0.5), (COMMONEST, 0.45), (AUTHORS, 0.01))
    asked = manager.reply()
    assert asked.text == "Which completes “books with the highest …”? (1) pages (2) qz7"
    assert whole_labels(asked) == ["books with the highest pages", "books with the highest qz7"]
    assert manager.say(response, NOW).answers == ["Glass Orchard"]


def test_readings_that_differ_in_several_parts_are_offered_whole():
    asked = having_heard((LONGEST, 0.5), (THICK, 0.45)).reply()
    assert [option.label for option in asked.options] == [
        "books with the highest pages",
        "books whose pages is over 400",
    ]


def test_a_variant_of_one_part_may_be_offered_though_others_are_likelier():
    found = readings((LONGEST, 0.4), (THICK, 0.2), (AUTHORS, 0.15), (COMMONEST, 0.1))
    assert clarifications(found) == [found[:3], found[:2], found[:1], (found[0], found[3])]


@pytest.mark.parametrize(
    ("labels", "expected"),
    [
        (["books with a cover", "books with a cover and with pictures"], None),
        (["title is “a b c”", "title is “a x c”"], ("title is …", ["“a b c”", "“a x c”"])),
        (
            ["价格低于200的手机的重量", "价格低于200的手机的品牌"],
            ("价格低于200的手机的…", ["重量", "品牌"]),
        ),
    ],
)
def test_a_label_is_never_cut_to_nothing_or_inside_a_value(labels, expected):
    assert contrast(labels) == expected


@pytest.mark.parametrize(
    ("first", "second", "action"),
    [(0.9, 0.05, "answer"), (0.55, 0.4, "clarify"), (0.1, 0.08, "hand_off")],
)
def test_it_answers_when_sure_and_hands_off_when_no_option_is_likely(first, second, action):
    assert having_heard((LONGEST, first), (THICK, second)).reply().action == action


def test_a_bot_uses_it_only_if_the_settings_ask_for_it(system):
    system.send_graph(*DELTAS)
    system.settle()
    assert context_of(system.bot().subscription, Settings()).head == RuleHead()
    chosen = Settings(head="query_policy", rule=RuleHead(answer_above=0.9))
    head = context_of(system.bot().subscription, chosen).head
    assert isinstance(head, QueryHead)
    assert head.otherwise == chosen.rule


def trees_for(meanings, weights, monkeypatch):
    """Play a question that the parser reads two ways, for users who each mean something."""
    belief = Belief(readings((LONGEST, 0.7), (COMMONEST, 0.25)), 0.0, 0.05)
    monkeypatch.setattr(Interpreter, "question", lambda *_: Interpretation(belief, "top book"))
    askers = (asker_of(Sample("top book", query), CONTEXT, NOW) for query in meanings)
    return [play_out(CONTEXT, asker, NOW, weights) for asker in askers]


def test_the_expected_reward_allows_for_users_who_leave_or_err(monkeypatch):
    trees = trees_for([COMMONEST], RewardWeights(novelty=0, brevity=0), monkeypatch)
    asks_once = TunedRule(answer_above=0.9, max_clarifications=1)
    reward, right, wrong, handed_off, left, _ = results(trees, asks_once, Habits(0.2, 0.1))[0]
    assert [right, wrong, handed_off, left] == pytest.approx([0.72, 0.04, 0.04, 0.2])
    assert reward == pytest.approx(0.72 * 0.6 - 0.04 - 0.2 * 0.5)


@pytest.mark.parametrize(("wrong_cost", "kind"), [(0, "retrieve_relation"), (3, "clarify")])
def test_training_follows_the_rewards(wrong_cost, kind, monkeypatch):
    meanings = [LONGEST] * 4 + [COMMONEST]
    trees = trees_for(meanings, RewardWeights(wrong_cost=wrong_cost), monkeypatch)
    weights = meta_train([trees], RuleHead(), Habits(0.25, 0.0), Plan(steps=60))
    assert np.isfinite(weights).all()
    assert (
        QueryHead(weights, RuleHead()).choose(trees[0].situation, trees[0].allowed)[0].kind == kind
    )
