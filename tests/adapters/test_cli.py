import gzip
import json
import os
import subprocess

import pytest
import typer

from pliant.adapters.cli.main import app
from pliant.streams.log.interface import read_all
from pliant.streams.log.topics import Partition, Topic
from tests.harness.processes import PLIANT, free_port, wait_for
from tests.harness.processor_driver import add

PRICE = {"op": "set", "subject": "x1", "relation": "price", "unit": "CNY"}


def lines(*events):
    return "".join(json.dumps(event, ensure_ascii=False) + "\n" for event in events)


def test_help_lists_and_describes_every_command():
    group = typer.main.get_command(app)
    listing = subprocess.check_output([*PLIANT, "--help"], text=True)
    for name in group.list_commands(None):
        command = group.get_command(None, name)
        assert f"\n  {name} " in listing
        assert command.help
        assert [param.name for param in command.params if not param.help] == []


def test_facts_at_a_time_as_known_at_another(either):
    deltas = [
        PRICE | {"value": 2199, "time": "2026-01-01"},
        PRICE | {"value": 1999, "valid_from": "2026-03-01", "time": "2026-03-04T09:00:00Z"},
        add("acme", "sells", "x1"),
    ]
    assert either.cli_json("send", "graph", "-", stdin=lines(*deltas)) == [
        {"sent": 3, "refused": 0}
    ]
    assert "wait for a worker" in either.cli("facts").stderr
    either.settle()
    price = {"subject": "x1", "relation": "price", "unit": "CNY", "valid_to": None}
    assert either.cli_json("facts", "--at", "2026-03-02") == [
        {
            "subject": "acme",
            "relation": "sells",
            "object": "x1",
            "valid_from": None,
            "valid_to": None,
        },
        price | {"value": 1999, "valid_from": "2026-03-01T00:00:00Z"},
    ]
    then = either.cli_json("facts", "x1", "price", "--at", "2026-03-02", "--known-at", "2026-03-03")
    assert then == [price | {"value": 2199, "valid_from": None}]


def test_send_names_each_refused_line_and_keeps_the_rest(system, tmp_path):
    good = lines(add("a", "r", "x")).encode()
    bad = [b"{oops", b'{"op": "add"}', b"\xff\xfe{}", b"[" * 5000, b'"' + b"x" * 3_000_000 + b'"']
    (tmp_path / "g.jsonl").write_bytes(good + b"\n".join(bad) + b"\n" + good)
    done = system.cli("send", "graph", tmp_path / "g.jsonl", check=False)
    assert done.returncode == 1
    reasons = ["not valid JSON", "Missing required", "--encoding", "nested deeper", "larger than"]
    for number, (line, reason) in enumerate(zip(done.stderr.splitlines(), reasons, strict=True), 2):
        assert f"g.jsonl, line {number}: " in line
        assert reason in line
    assert len(system.tail(Topic.GRAPH_DELTAS)) == 2


@pytest.mark.parametrize(
    ("name", "save", "options"),
    [
        ("g.jsonl", lambda text: text.replace("\n", "\r\n\r\n").encode("utf-8-sig"), []),
        ("g.jsonl.gz", lambda text: gzip.compress(text.strip().encode()), []),
        ("g.jsonl", lambda text: text.encode("utf-16"), ["--encoding", "utf-16"]),
    ],
)
def test_a_file_as_people_save_it_gives_the_same_events(system, tmp_path, name, save, options):
    events = [add("café", "r", "x\u2028y"), add("手机", "r", "x")]
    (tmp_path / name).write_bytes(save(lines(*events)))
    system.cli("send", "graph", tmp_path / name, *options)
    assert system.tail(Topic.GRAPH_DELTAS) == events


def test_lines_from_a_slow_pipe_go_out_as_they_come(system):
    command = [*PLIANT, "send", "graph", "-", "--log", system.address]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, text=True
    ) as sender:
        print(lines(add("a", "r", "x")), file=sender.stdin, flush=True)
        wait_for(lambda: system.tail(Topic.GRAPH_DELTAS), "the first line")
    assert sender.returncode == 0


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["send", "graph", "missing.jsonl"], "No such file"),
        (["send", "graph", "-", "--encoding", "klingon"], "no encoding named"),
        (["facts", "--at", "yesterday"], "ISO 8601"),
        (["send", "graph", "-"], "one JSON array"),
        (["tail", "nothing"], "choose from"),
    ],
)
def test_a_mistake_is_one_line(system, words, cause):
    system.settle()
    done = system.cli(*words, stdin=json.dumps([add("a", "r", "x")], indent=1), check=False)
    assert (done.returncode, done.stdout, len(done.stderr.splitlines())) == (1, "", 1)
    assert cause in done.stderr


def test_looking_at_a_log_that_is_not_there_says_so_and_creates_nothing(system):
    assert "no log at" in system.cli("status").stderr
    assert not (system.folder / "log").exists()


def test_status_versions_and_tail_show_the_loop(system):
    system.configure(codec="json")
    system.open_shop()
    system.send_graph(add("a", "r", "x"))
    (status,) = system.cli_json("status")
    assert (status["live"], status["agents"]["intake"]["lag"]) == (1, 1)
    assert status["agents"]["scorer"]["episodes"] == 42
    (version,) = system.cli_json("versions")
    assert system.cli_json("tail", "policy-versions") == [version]
    assert (
        version | {"schema": 1, "stage": "live", "challenger": None, "canary_share": 0} == version
    )
    assert (
        json.loads(next(read_all(system.log, [Partition(Topic.POLICY_VERSIONS)])).value) == version
    )
    assert "and 4 more" in system.cli("versions").stdout
    table = system.cli("status").stdout
    assert "Live version: 1" in table
    assert "controller (steward)" in table


def test_control_characters_in_users_text_are_escaped(system):
    system.send_graph(add("[red]a\x1b[2J", "r", "x"))
    system.settle()
    for words in (["facts"], ["tail", "graph-deltas"]):
        assert "[red]a\\x1b[2J" in system.cli(*words).stdout


def test_output_survives_a_locale_that_lacks_a_character(system, monkeypatch):
    system.send_graph(add("手机", "r", "x"))
    system.settle()
    monkeypatch.setenv("PYTHONIOENCODING", "ascii")
    assert system.cli_json("facts")[0]["subject"] == "手机"
    assert "\\u624b" in system.cli("facts").stdout


def test_chat_carries_the_topic_and_records_a_thumb(system):
    system.open_shop()
    said = "/good\nhow heavy is the Birch 3\nwhat colour is it\n/good\n/quit\nnever read\n"
    done = system.cli("chat", "--no-staff", stdin=said)
    assert done.stdout == "Birch 3, weight: 11.2 kg.\nBirch 3, colour: moss green.\n"
    assert system.tail(Topic.FEEDBACK)[-1]["source"] == "user"


def demo(tmp_path, **environment):
    command = [*PLIANT, "demo", "--json"]
    done = subprocess.run(
        command, cwd=tmp_path, env=os.environ | environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    measured = json.loads(done.stdout)
    assert measured["new_after"]["right_at_once"] >= measured["new_before"]["right_at_once"] + 4
    assert measured["old_after"]["right"] >= measured["old_before"]["right"]
    before, after = measured["queries_before"], measured["queries_after"]
    assert after["right_at_once"] >= before["right_at_once"] + 3
    return measured["encoder"], done.stderr


def test_the_demo_learns(tmp_path, english):
    assert demo(tmp_path) == ("english", "")


def test_without_the_hub_the_demo_says_so_and_still_learns(tmp_path):
    closed = f"http://127.0.0.1:{free_port()}"
    encoder, said = demo(
        tmp_path, HF_HOME=str(tmp_path), HF_HUB_CACHE=str(tmp_path), HF_ENDPOINT=closed
    )
    assert encoder == "ngram"
    assert said.splitlines() == [
        "The model hub cannot be reached, so the demo uses the built-in n-gram encoder."
    ]


def test_json_output_escapes_characters_that_control_a_terminal(system):
    text = "a\x9b2J\u202e\x7f星"
    system.send(
        Topic.DIALOGUE_TURNS, [{"dialogue": "d", "turn": 0, "action": "answer", "text": text}]
    )
    printed = system.cli("tail", "dialogue-turns", "--json").stdout
    assert (r"a\u009b2J\u202e\u007f星" in printed, json.loads(printed)["text"]) == (True, text)
