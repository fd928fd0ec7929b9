import os
import pty
import subprocess
from pathlib import Path

import pytest
from huggingface_hub import hf_hub_download
from structlog.testing import capture_logs

from pliant.adapters.encoders.loading import ENGLISH, MULTILINGUAL, OnnxEncoder, load_encoder
from pliant.models.dialogue.option_matching import read_choice
from pliant.streams.log.topics import Topic
from tests.harness.processes import PLIANT
from tests.harness.processor_driver import add
from tests.harness.system import SHOP

UNRESOLVED = [
    "damage for the $bike",
    "damage for a $bike",
    "the damage for the $bike?",
    "can I lift the $bike",
]


@pytest.fixture
def shop(system):
    system.open_shop()
    return system


def relation_for(system, question):
    return system.bot(record=False).suggest(question).candidates[0].relation


def test_a_taught_label_takes_effect_and_can_be_corrected(shop):
    for relation, label in (("price", "price"), ("frame", "Frame Material")):
        shop.cli("teach", "zorp blick the Birch 3", label)
        shop.settle()
        assert relation_for(shop, "zorp blick the Heron City") == relation
    assert shop.cli_json("status")[0]["agents"]["steward"]["examples"] == 43


def test_a_table_of_labels_names_its_bad_rows(shop, tmp_path):
    (tmp_path / "t.csv").write_text(
        "Question;Relation\nis it dear;price\nis it big;prise\n;price\n"
    )
    done = shop.cli("teach", tmp_path / "t.csv", "--json", check=False)
    assert (done.returncode, done.stdout) == (1, '{"taught":1,"refused":2}\n')
    assert (
        "line 3: 'prise' does not name one relation of the graph: did you mean price?"
        in done.stderr
    )


@pytest.fixture
def unresolved_shop(shop):
    turns = [
        {
            "dialogue": n,
            "turn": 0,
            "action": "hand_off",
            "text": need.question,
            "entity": need.entity,
        }
        for n, need in enumerate(SHOP.needs(SHOP.known[0], UNRESOLVED))
    ]
    shop.send(Topic.DIALOGUE_TURNS, turns)
    shop.settle()
    return shop


def test_one_decision_in_review_labels_a_group(unresolved_shop):
    shop = unresolved_shop
    groups = shop.cli_json("review")
    assert [group["dialogues"] for group in groups] == [3, 1]
    assert shop.cli_json("review", groups[0]["group"], "price") == [
        {"dialogues": 3, "relation": "price"}
    ]
    shop.cli("review", groups[1]["group"], "-")
    shop.settle()
    assert shop.cli_json("review") == []
    assert shop.bot().start().say("damage for the Larch Tandem").relation == "price"


def test_a_resolution_that_names_no_relation_leaves_the_question_in_review(unresolved_shop):
    unresolved_shop.send(Topic.FEEDBACK, [{"dialogue": 3, "source": "agent", "relation": "mass"}])
    unresolved_shop.settle()
    assert [group["dialogues"] for group in unresolved_shop.cli_json("review")] == [3, 1]


def test_review_asks_in_a_terminal(unresolved_shop):
    shop, (keyboard, terminal) = unresolved_shop, pty.openpty()
    os.write(keyboard, b"nonsense\nprice\n\n")
    command = [*PLIANT, "review", "--log", shop.address, "--config", shop.config]
    done = subprocess.run(command, stdin=terminal, capture_output=True, text=True, timeout=60)
    os.close(keyboard)
    os.close(terminal)
    assert "Labelled 3 as price." in done.stdout
    assert [group["questions"] for group in shop.cli_json("review")] == [
        ["can I lift the Dunlin Fold"]
    ]


def test_eval_counts_each_outcome_for_any_version(shop, tmp_path):
    (tmp_path / "q.csv").write_text(
        "question,relation,entity,answer\n"
        "how heavy is the Birch 3,weight,Birch 3,11.2 kg\n"
        "how heavy is it,weight,birch-3,\n"
        "how heavy is the Birch 3,weight,,12 kg\n"
        "how heavy is the Birch 3,price,,\n"
        "how much is it,price,,\n"
    )
    price, weight, total = shop.cli_json("eval", tmp_path / "q.csv")
    assert list(weight.values()) == ["weight", 3, 2, 1, 0, 0]
    assert list(price.values()) == ["price", 2, 0, 1, 1, 0]
    assert list(total) == ["relation", "questions", "right", "wrong", "clarified", "handed_off"]

    # Only a version that was taught this wording can know what it means.
    shop.cli("teach", "zorp blick the Birch 3", "price")
    shop.settle()
    taught = tmp_path / "taught.csv"
    taught.write_text("question,relation\nzorp blick the Heron City,price\n")
    assert shop.cli_json("eval", taught)[-1]["right"] == 1
    assert shop.cli_json("eval", taught, "--version", 0)[-1]["right"] == 0
    assert "never been live" in shop.cli("eval", taught, "--version", 9, check=False).stderr


@pytest.mark.parametrize(
    ("reply", "count", "choice"),
    [
        ("第二个", 3, 1),
        ("第２个吧", 3, 1),
        ("我选三", 3, 2),
        ("第三个", 2, None),
        ("最后一个", 3, 2),
        ("是的", 1, 0),
        ("是的", 2, None),
        ("都不是", 3, -1),
        ("不是第一个，是第二个", 3, 1),
        ("就第一个", 3, 0),
        ("重量", 3, 1),
        ("不是第一个", 3, None),
    ],
)
def test_reads_a_chinese_choice(reply, count, choice):
    assert read_choice(reply, ["青松的价格", "青松的重量", "青松的颜色"][:count]) == choice


def test_an_encoder_warns_once_that_it_cannot_read_the_traffic(english):
    encoder = OnnxEncoder(ENGLISH)
    with capture_logs() as lines:
        encoder.encode(["who scored it", "how much is it"] * 5)
        assert lines == []
        for _ in range(5):
            encoder.encode(["它的电池容量是多少"])
    assert len(lines) == 1
    assert "encoder: multilingual" in lines[0]["event"]


@pytest.mark.xdist_group("multilingual")
@pytest.mark.parametrize("from_folder", [False, True])
def test_the_multilingual_encoder_knows_chinese_synonyms(system, english, from_folder):
    system.configure(encoder="multilingual", language="zh", templates={"hand_off": "抱歉"})
    if from_folder:
        load_encoder(MULTILINGUAL)  # so that all its files are there
        name, _, revision = MULTILINGUAL.partition("@")
        system.configure(
            encoder=str(Path(hf_hub_download(name, "modules.json", revision=revision)).parent)
        )
    system.send_graph(
        *(add("青松 14", relation, f"{relation}值") for relation in ("价格", "重量", "颜色"))
    )
    system.settle()
    bot = system.bot()
    assert bot.suggest("青松１４多少钱").candidates[0].relation == "价格"
    assert bot.start().say("青松14的重量是多少").text == "青松 14的重量：重量值"
    dialogue = bot.start()
    while (reply := dialogue.say("银杏的价格")).action != "hand_off":
        assert reply.action == "ask_slot"
    assert reply.text.endswith("抱歉")
