from collections import Counter
from random import Random

import pytest

from benchmarks.parser.generated import generate
from benchmarks.parser.samples import NOW
from pliant.adapters.wordings import lexicon_of
from pliant.models.query.executor import Executor
from pliant.models.query.query import Compare, conditions_of, with_subqueries
from pliant.models.training.parser.example_maker import ExampleMaker
from pliant.models.training.questions.inflection import inflect_chinese, inflect_english
from pliant.models.training.questions.templates import Phrasebook, UnsuitableError
from tests.models.nlu.library import PARSER


@pytest.fixture(scope="module", params=["en", "zh"])
def corpora(request):
    """One corpus of each domain."""
    domains = lexicon_of(request.param).domains
    return [generate(seed, request.param, 40) for seed in range(len(domains))]


def test_a_seed_gives_the_same_questions_and_another_gives_others():
    samples = generate(3, "en", 30).samples
    assert len(samples) == 30
    assert generate(3, "en", 30).samples == samples
    assert generate(4, "en", 30).samples != samples


def test_every_query_runs_and_most_have_an_answer(corpora):
    found = Counter()
    for corpus in corpora:
        executor = Executor(corpus.graph, NOW)
        for sample in corpus.samples:
            if sample.query:
                found[bool(executor.run(sample.query).rows)] += 1
    assert found[True] > 0.75 * found.total()


def test_no_notation_is_left_in_a_question(corpora):
    for corpus in corpora:
        for sample in corpus.samples:
            assert not set(sample.question) & set("{}[]()|_^!*§"), sample.question


def test_an_unanswerable_question_holds_the_words_that_the_graph_lacks(corpora):
    lacking = [(c, sample) for c in corpora for sample in c.samples if sample.query is None]
    assert 0.05 < len(lacking) / (40 * len(corpora)) < 0.14
    assert {sample.lacks for _, sample in lacking} == {"entity", "relation"}
    for corpus, sample in lacking:
        assert sample.lacking_words in sample.question
        names = {entity.title.lower() for entity in corpus.graph.entities()}
        assert sample.lacks == "relation" or sample.lacking_words.lower() not in names


def test_the_entities_of_a_query_are_named_or_carried_over(corpora):
    named = Counter()
    for corpus in corpora:
        for sample in corpus.samples:
            for query in with_subqueries(sample.query) if sample.query else ():
                operands = [c.entities for c in conditions_of(query) if isinstance(c, Compare)]
                for entity in set(query.entities).union(*operands) - {sample.topic}:
                    named[corpus.graph.entity(entity).title.lower() in sample.question.lower()] += 1
    assert named[True] > 0.93 * named.total()  # the rest are shortened or misspelt


@pytest.mark.parametrize("language", ["en", "zh"])
def test_the_parser_can_express_the_turns_of_conversations(language):
    kinds, skipped = Counter(), Counter()
    for corpus in (generate(seed, language, 60, in_conversation=True) for seed in range(8)):
        maker = ExampleMaker(corpus.graph, NOW, PARSER.vectors, {}, Random(0))
        turns = [sample for sample in corpus.samples if sample.previous or sample.small_talk]
        kinds["examples"] += len(list(maker.examples(turns)))
        kinds.update("correction" for turn in turns if turn.is_correction)
        kinds.update("small talk" for turn in turns if turn.small_talk)
        skipped += maker.skipped
        assert not any(set(turn.question) & set("{}[]()|_^*§") for turn in turns)
    assert skipped.total() < 0.02 * kinds["examples"]
    assert min(kinds["correction"], kinds["small talk"]) >= 5


def test_a_template_is_passed_over_if_a_slot_is_missing():
    phrases = Phrasebook({"ask": "{noun} of {x}\nwho {verb.ask:}"}, inflect_english)
    slots = {"x": "Bo", "verb": ["report to _"]}
    assert phrases.say("ask", slots, Random(0)).strip() == "who does Bo report to"
    with pytest.raises(UnsuitableError):
        phrases.say("ask", {"x": "Bo"}, Random(0))


@pytest.mark.parametrize(
    ("form", "text", "expected"),
    [
        ("one", "carry it", "carries it"),
        ("many", "was made by Bo", "were made by Bo"),
        ("one", "^write it", "wrote it"),
        ("ask", "^write it", "did Ada write it"),
        ("past_many", "is in Oslo", "were in Oslo"),
        ("s", "place of birth", "places of birth"),
        ("er", "heavy", "heavier"),
        ("est", "well paid", "best paid"),
        ("est", "expensive", "most expensive"),
    ],
)
def test_english_forms(form, text, expected):
    assert inflect_english(form, text, "Ada", Random(0)) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("有天窗", "没有天窗"),
        ("演过长河", "没有演过长河"),
        ("由王伟执导", "不是由王伟执导"),
        ("位于北京", "不位于北京"),
    ],
)
def test_chinese_negation(text, expected):
    assert inflect_chinese("not", text, "", Random(0)) == expected
