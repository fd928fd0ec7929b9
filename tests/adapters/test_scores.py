"""What `status`, `spot-check` and the metrics say about first replies."""

import os
import pty
import subprocess

import pytest

from pliant.adapters.cli.inspect import status
from pliant.adapters.cli.review import review
from pliant.adapters.cli.spot_check import spot_check
from pliant.adapters.observability.score_metrics import ScoreMetrics
from pliant.models.dialogue.episodes import Episode
from pliant.models.errors import InputError
from pliant.streams.client.admin import AdminClient
from pliant.streams.client.annotation import relabel, taught_episode
from pliant.streams.client.scoreboard import Scoreboard
from pliant.streams.events.internal import EpisodeEntry
from pliant.streams.log.producer import publish
from pliant.streams.log.records import Output
from pliant.streams.log.topics import Topic
from tests.harness.commands import call
from tests.harness.processes import PLIANT
from tests.harness.processor_driver import add


def answered(question, success=None, version=1, **fields):
    fields = {"answered": "price"} | fields
    return Episode("answer", question, success=success, utterances=1, version=version, **fields)


def write(log, episodes, revision=0):
    entries = (EpisodeEntry(key, revision, episode) for key, episode in episodes.items())
    publish(log, [Output(Topic.LEARNING_LOG, "", entry) for entry in entries])


def report(log):
    scoreboard = Scoreboard(log)
    scoreboard.catch_up(ignored=())
    return scoreboard.report()


def test_repeated_wordings_raise_the_score_but_not_that_of_new_wordings(system):
    early = {f"a{n}": answered("cost " + "z" * n, n < 2) for n in range(1, 11)}
    repeated = {
        f"b{n}": answered(f"Cost z? Bike{n}, {n}", True, 2, mention=f"Bike{n}") for n in range(19)
    }
    write(system.log, early | {"b": answered("cost zz Lark 7", False, 2)} | repeated)
    learning = call(system, status)[0]["learning"]
    assert [period["right_at_once"] for period in learning["over_time"]] == [0.1, 0.9, 1]
    new, old = learning["by_version"]
    assert (old["right_at_once"], new["version"], new["right_at_once"]) == (0.1, 2, 0.95)
    assert (new["new_wordings"]["dialogues"], new["new_wordings"]["right_at_once"]) == (2, 0.5)
    row = next(line for line in system.cli("status").stdout.splitlines() if "version 2" in line)
    assert row.split()[2:] == ["20", "95%", "±13", "5%", "20", "of", "20", "2", "50%", "±40", "50%"]


def test_a_taught_wording_is_not_new_and_a_taught_label_is_no_dialogue(system):
    relabel(system.log, [(*taught_episode("damage for Lark", "Lark", "lark"), "price")])
    write(system.log, {"a": answered("damage for Wren", True, mention="Wren")})
    found = report(system.log)
    assert (found["dialogues"], found["new_wordings"]["dialogues"]) == (1, 0)


def test_late_feedback_revises_a_score_and_review_only_moves_it_to_its_task(system):
    lost = Episode("hand_off", "eh", success=False, version=1)
    write(system.log, {"a": answered("cost"), "b": lost, "c": answered("count", answered=None)})
    assert {row["task"] for row in report(system.log)["by_task"]} == {
        "relation:price",
        None,
        "parser",
    }
    write(system.log, {"a": answered("cost", True)}, revision=1)
    relabel(system.log, [("b", lost, "price")])
    price = report(system.log)["by_task"][0]
    assert (price["task"], price["dialogues"], price["right_at_once"]) == ("relation:price", 2, 0.5)


def test_other_bots_dialogues_and_ignored_users_are_not_scored(system):
    liar, imported = answered("cost", False, user="liar"), answered("cost", False, None)
    write(system.log, {"a": answered("cost", True), "b": liar, "c": imported})
    AdminClient(system.log).command("ignore", user="liar")
    system.settle()
    learning = call(system, status)[0]["learning"]
    assert (learning["dialogues"], learning["right_at_once"], learning["unversioned"]) == (1, 1, 1)


def test_the_metrics_keep_to_a_few_tasks_and_versions(system):
    episodes = (answered("cost", n % 2 == 0, n, answered=f"r{n}", time=n + 1) for n in range(100))
    write(system.log, {str(n): episode for n, episode in enumerate(episodes)})
    right, *_ = ScoreMetrics(lambda: system.log).collect(ignored=())
    values = {tuple(sample.labels.values()): sample.value for sample in right.samples}
    assert (values["all", "all", "all"], values["all", "all", "new"]) == (0.5, 1)
    assert {name for by, name, _ in values if by == "version"} == {"95", "96", "97", "98", "99"}
    assert len({name for by, name, _ in values if by == "task"}) == 20


@pytest.fixture
def complaining(system):
    """Of 40 answers, the 8 wrong ones are all rated down, and only 2 right ones are rated up."""
    system.send_graph(add("lark", "maker", "acme"))
    AdminClient(system.log).command("pause")  # these tests need no training
    about = {"turn": 0, "action": "answer", "version": 0, "entity": "lark", "relation": "maker"}
    turns = [
        about | {"dialogue": n, "text": "who sells it" if n < 8 else "who makes it"}
        for n in range(40)
    ]
    system.send(Topic.DIALOGUE_TURNS, [turn | {"results": ["acme"]} for turn in turns])
    system.send(Topic.FEEDBACK, [{"dialogue": n, "success": n >= 8} for n in range(10)])
    system.settle()
    return system


def test_spot_checks_correct_the_score_of_users_who_only_complain(complaining):
    system = complaining
    printed = system.cli("status").stdout
    assert "right at once would be 5%, and if all were right, 80%" in printed
    assert report(system.log)["right_at_once"] == 0.2
    drawn = call(system, spot_check)
    assert {(row["understood"], row["answer"]) for row in drawn} == {("maker of lark", "acme.")}
    flags = {"who makes it": "--right", "who sells it": "--wrong"}
    system.cli("spot-check", *(f"{flags[row['question']]}={row['dialogue']}" for row in drawn))
    system.settle()
    found = report(system.log)
    assert (found["dialogues"], found["checked"]) == (40, 20)
    assert found["right_at_once"] == pytest.approx(0.8, abs=0.06)
    again = call(system, spot_check)
    assert len({row["dialogue"] for row in drawn + again}) == 40


def test_an_answer_that_fails_a_spot_check_goes_to_review(complaining):
    system, (keyboard, terminal) = complaining, pty.openpty()
    call(system, spot_check, wrong=["30"])
    assert "who makes it" in str(call(system, review))
    with pytest.raises(InputError, match="'nobody' is no scored dialogue"):
        call(system, spot_check, right=["nobody"])

    os.write(keyboard, b"\ny\nn\n")
    flags = ["--sample", "2", "--log", system.address, "--config", system.config]
    command = [*PLIANT, "spot-check", *flags]
    done = subprocess.run(command, stdin=terminal, capture_output=True, text=True, timeout=60)
    os.close(keyboard)
    os.close(terminal)
    assert "Checked 2, of which 1 wrong." in done.stdout
    assert report(system.log)["checked"] == 3
