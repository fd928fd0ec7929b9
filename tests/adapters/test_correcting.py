"""One person teaches whole queries, in `chat`, `teach` and `review`, and hears what came of it."""

import json
import shutil

import pytest

from pliant.adapters.cli.review import review
from pliant.adapters.cli.spot_check import spot_check
from pliant.adapters.cli.teach import teach
from pliant.adapters.operations.learning_wait import LearningWait, say_outcome, watch_for
from pliant.models.errors import InputError
from pliant.models.query.query import lookup
from pliant.models.query.validation import dump_query, query_data
from pliant.streams.client.admin import AdminClient
from pliant.streams.client.episodes import latest_episodes
from pliant.streams.log.topics import Topic
from tests.harness.commands import call
from tests.harness.system import System

ODD = "zorp blick the Birch 3"
"""No model can know what this means before it is taught."""


@pytest.fixture(scope="module")
def opened_shop(tmp_path_factory):
    with System(tmp_path_factory.mktemp("shop")) as system:
        system.open_shop()
    return system


@pytest.fixture
def shop(opened_shop, system):
    shutil.copytree(opened_shop.address, system.address)
    return system


def taught(system):
    return list(latest_episodes(system.log, lambda entry: entry.taught).values())


def fail(system, questions, likeness=0.5, **fields):
    """Log a hand-off for each question, and return the review queue."""
    turns = [
        {"dialogue": f"{n} {text}", "turn": 0, "action": "hand_off", "text": text} | fields
        for n, text in enumerate(questions)
    ]
    system.send(Topic.DIALOGUE_TURNS, turns)
    AdminClient(system.log).command("pause")  # the queue needs no training
    system.settle()
    return call(system, review, likeness=likeness)


def test_an_answer_typed_in_chat_is_learned_with_no_worker_running(shop):
    done = shop.cli("chat", stdin=f"{ODD}\n/readings\n/answer 640 EUR\n")
    assert f"Version {shop.versions()[-1].live} was trained with it, and is live." in done.stderr
    feedback = shop.tail(Topic.FEEDBACK)[-1]
    assert (feedback["source"], feedback["success"]) == ("agent", False)
    bot = shop.bot(record=False)
    assert bot.suggest("zorp blick the Heron City").candidates[0].relation == "price"
    is_right = bot.start().say(ODD).relation == "price"
    assert ("now gets this question right" in done.stderr) == is_right


def test_a_number_after_bad_picks_a_reading(shop):
    done = shop.cli("chat", "--no-wait", stdin="how heavy is the Birch 3\n/bad\n1\n/pick 9\n")
    assert done.stdout == "Birch 3, weight: 11.2 kg.\n"
    assert "weight of Birch 3" not in done.stderr
    assert "/pick needs the number" in done.stderr
    rating, pick = shop.tail(Topic.FEEDBACK)[-2:]
    assert (rating["success"], pick["success"], pick["source"]) == (False, False, "agent")
    first = next(line for line in done.stderr.splitlines() if line.startswith("  (1) "))
    assert str(shop.bot().query(pick["query"]).names[0]) in first


def test_a_correction_in_words_counts_as_staff_s(shop):
    said = "how heavy is the Birch 3\nno, I meant the price\n"
    _, meant = map(
        json.loads, shop.cli("chat", "--no-wait", "--json", stdin=said).stdout.splitlines()
    )
    feedback = shop.tail(Topic.FEEDBACK)[-1]
    assert (feedback["source"], feedback["query"]) == ("agent", meant["query"])
    assert (feedback["dialogue"], meant["relation"]) == (meant["correction"]["dialogue"], "price")


@pytest.mark.parametrize(("flags", "sources"), [((), ["agent"]), (("--no-staff",), [])])
def test_a_picked_option_counts_as_staff_s(shop, flags, sources):
    before = len(shop.tail(Topic.FEEDBACK))
    done = shop.cli("chat", "--no-wait", "--json", *flags, stdin="the Birch 3?\n2\n")
    asked, answer = map(json.loads, done.stdout.splitlines())
    assert answer["query"] == asked["options"][1]["query"]
    assert [event["source"] for event in shop.tail(Topic.FEEDBACK)[before:]] == sources
    assert (f"(2) {asked['options'][1]['label']}: " in done.stderr) == bool(sources)


def test_chat_says_when_nothing_can_be_taught(shop):
    done = shop.cli("chat", "--no-record", stdin="how heavy is the Birch 3\n/good\n/answer x\n")
    assert "a rating is not kept" in done.stderr
    assert "/answer does not work with --no-record" in done.stderr
    done = shop.cli("chat", stdin=f"/answer x\n{ODD}\n/answer |\n")
    assert "no question to correct yet" in done.stderr
    assert "the answer is empty" in done.stderr


def outcome_of(shop, relation, may_work=True):
    watch = watch_for(shop.log, [relation])
    call(shop, teach, "how heavy is the Birch 3", relation)
    return LearningWait(shop.log, shop.settings, may_work).outcome(watch)


def test_the_outcome_names_a_missing_worker_and_a_pause(shop):
    assert outcome_of(shop, "weight", may_work=False).status == "no_worker"
    AdminClient(shop.log).command("pause")
    assert outcome_of(shop, "weight").status == "paused"
    AdminClient(shop.log).command("resume")
    with shop.running():
        shop.wait_until_idle()
        watch = watch_for(shop.log, ["price"])
        call(shop, teach, ODD, "price")
        outcome = LearningWait(shop.log, shop.settings, may_work=False).outcome(watch)
    assert outcome[:2] == ("live", shop.versions()[-1].live)


def test_the_outcome_gives_the_gate_s_reason(shop, tmp_path):
    golden = tmp_path / "golden.csv"
    golden.write_text(f"question,relation\n{ODD},price\n")
    call(shop, teach, ODD, "price")
    shop.settle()
    shop.configure(controller={"release": {"trusted_questions": str(golden)}})
    watch = watch_for(shop.log, ["price", "colour"])
    call(shop, teach, ODD, "colour")
    outcome = LearningWait(shop.log, shop.settings, may_work=True).outcome(watch)
    assert "held back" in say_outcome(outcome)
    assert ODD in outcome.reason


def test_teach_lists_readings_with_answers_and_takes_one_by_its_id(shop):
    readings = call(shop, teach, "how heavy is the Birch 3")
    assert (readings[0]["label"], readings[0]["answer"]) == ("weight of Birch 3", "11.2 kg.")
    assert taught(shop) == []
    call(shop, teach, "how heavy is the Birch 3", reading=readings[0]["reading"])
    (episode,) = taught(shop)
    assert (episode.label, episode.mention, episode.is_staff_correction) == ("weight", "Birch 3", 1)
    assert episode.parse.query == dump_query(lookup("birch-3", ("weight",)))


def test_teach_takes_a_query_an_answer_or_a_table_of_answers(shop, tmp_path, capsys):
    query = {"subject_of": ["price"], "select": [{"aggregate": "count"}]}
    (tmp_path / "q.json").write_text(json.dumps(query))
    call(shop, teach, "zorp tally", query=str(tmp_path / "q.json"))
    call(shop, teach, "zorp two", answer="Lark | Wren")
    assert "search further" in capsys.readouterr().err
    table = tmp_path / "t.csv"
    table.write_text("conversation,question,answer\nc,zorp three,Lark\nc,and Wren?,1\n")
    assert call(shop, teach, str(table)) == [{"taught": 1, "refused": 1}]
    assert "line 3: is a follow-up" in capsys.readouterr().err
    by_query, *by_answer = (episode.parse for episode in taught(shop))
    assert json.loads(by_query.query) == query
    assert [label.rows for label in by_answer] == [(("Lark",), ("Wren",)), (("Lark",),)]


def test_teach_can_wait_for_the_version(shop):
    (done,) = shop.cli_json("teach", ODD, "price", "--wait")
    assert (done["taught"], done["status"]) == (1, "live")
    assert done["version"] == shop.versions()[-1].live


@pytest.mark.parametrize(
    ("command", "options", "error"),
    [
        (teach, {"question": "wordings.cvs"}, "cannot read wordings.cvs"),
        (teach, {"question": ODD, "relation": "price", "answer": "1"}, "only one of"),
        (teach, {"question": ODD, "reading": "nope"}, "has no reading 'nope'"),
        (teach, {"question": "how much", "entity": "Quux", "answer": "1"}, "facts about 'Quux'"),
        (review, {"answer": "1"}, "name the group"),
    ],
)
def test_bad_input_is_named(opened_shop, command, options, error):
    with pytest.raises(InputError, match=error):
        call(opened_shop, command, **options)


@pytest.mark.parametrize("words", [(teach, ODD, "price"), (review,), (spot_check,)])
def test_a_misspelt_log_is_refused_and_not_created(system, words):
    with pytest.raises(InputError, match="there is no log at"):
        call(system, *words)
    assert not (system.folder / "log").exists()


def test_a_reading_labels_the_members_that_differ_only_in_names_and_numbers(system):
    for bike, price in (("Lark", 500), ("Wren", 1200), ("Heron", 2000)):
        system.send_graph(
            {"op": "entity", "entity": bike, "type": "bike"},
            {"op": "add", "subject": bike, "relation": "price", "value": price},
        )
    questions = [
        f"which bikes have a price {end}" for end in ("over 900", "over 1500", "under 900")
    ]
    (group,) = fail(system, questions)
    over = next(row for row in group["readings"] if row["query"]["where"]["operator"] == ">")
    assert over["answer"] == "Heron, Wren."
    (done,) = call(system, review, group["group"], reading=over["reading"])
    assert done == {"dialogues": 2, "relation": None, "left": 1}
    labels = [json.loads(episode.parse.query) for episode in taught(system)]
    assert [label["where"]["value"] for label in labels] == [900, 1500]
    assert [left["questions"] for left in call(system, review)] == [questions[2:]]


def test_an_answer_in_review_keeps_the_question_s_topic(shop):
    (group,) = fail(shop, ["zorp blick it"], topic="birch-3")
    assert group["after"] == "Birch 3"
    call(shop, review, group["group"], answer="Lark | Wren")
    (episode,) = taught(shop)
    assert (episode.parse.topic, episode.parse.rows) == ("birch-3", (("Lark",), ("Wren",)))
    assert (episode.outcome, call(shop, review)) == ("hand_off", [])


def test_labels_of_a_replaced_relation_do_not_come_to_review(shop):
    shop.send_graph({"op": "relation", "relation": "cost", "replaces": ["price"]})
    assert fail(shop, []) == []


def test_a_sure_and_wrong_answer_outranks_a_larger_group_that_the_bot_now_understands(shop):
    weight = query_data(lookup("birch-3", ("weight",)))
    wrong = {"dialogue": "w", "turn": 0, "action": "answer", "text": "how heavy is the Birch 3"}
    shop.send(Topic.DIALOGUE_TURNS, [wrong | {"query": weight}])
    shop.send(Topic.FEEDBACK, [{"dialogue": "w", "success": False}])
    groups = fail(shop, ["what colour is the Birch 3"] * 3, entity="birch-3", likeness=0.9)
    assert [group["dialogues"] for group in groups] == [1, 3]
