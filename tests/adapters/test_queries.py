"""Typed queries, limits and answers as labels, through Bot, HTTP and `pliant eval`."""

import gc
import json
import weakref

import pytest

from pliant import InputError
from pliant.streams.log.topics import Topic
from tests.harness.processor_driver import add, entity
from tests.harness.serving import TOKEN, serving
from tests.harness.system import System

WEIGHT = {"path": [{"relation": "weight"}]}
TABLE = {"type": "phone", "select": [{}, WEIGHT], "order": {"column": WEIGHT}}
COLOURS = "what is the colour of Lark"


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    with System(tmp_path_factory.mktemp("phones")) as system:
        system.send_graph(
            entity("p1", "Lark", type="phone"),
            entity("p2", "Wren", type="phone"),
            entity("c1", "Acme"),
            add("p1", "weight", None, value=1900, unit="g"),
            add("p2", "weight", None, value=150, unit="g"),
            add("p1", "colour", "red"),
            add("p1", "colour", "blue"),
            add("p1", "maker", "c1"),
        )
        system.settle()
        yield system


@pytest.fixture(scope="module")
def bot(shop):
    return shop.bot()


def test_a_query_is_answered_and_paged(bot):
    reply = bot.query(TABLE)
    assert (reply.rows, reply.names) == ([("p2", 150), ("p1", 1900)], ["Wren", "Lark"])
    rest = bot.query(reply.query | {"offset": 1})
    assert (rest.answers, rest.total) == (["p1"], 2)


def test_an_invalid_query_is_refused_with_the_nearest_name(bot):
    with pytest.raises(InputError, match=r"'fone'.*'phone'"):
        bot.query({"type": "fone"})


def test_a_limit_cuts_the_answers_but_not_the_total(bot):
    reply = bot.start().say(COLOURS, limit=1)
    assert (len(reply.answers), reply.total) == (1, 2)


@pytest.mark.parametrize("limit", [-1, "3", 1.5, True])
def test_a_bad_limit_is_refused(bot, limit):
    with pytest.raises(InputError, match="`limit`"):
        bot.start().say(COLOURS, limit=limit)


@pytest.mark.parametrize("rows", [[[]], [("Lark", 1900), ("Wren",)]])
def test_ragged_rows_are_refused(bot, rows):
    dialogue = bot.start()
    dialogue.say(COLOURS)
    with pytest.raises(InputError, match="same number of cells"):
        dialogue.feedback(source="agent", rows=rows)


def test_an_ended_dialogue_frees_its_results_and_still_takes_feedback(shop, bot):
    dialogue = bot.start()
    manager = weakref.ref(dialogue._manager)
    assert dialogue.say(COLOURS).action == "answer"
    gc.collect()
    assert manager() is None
    assert (dialogue.options, dialogue.last_turn > 0) == ([], True)
    with pytest.raises(InputError, match=r"'fone'.*'phone'"):
        dialogue.feedback(source="agent", query={"type": "fone"})
    dialogue.feedback(source="agent", query=TABLE)
    dialogue.feedback(source="agent", rows=[("Lark", 1900), ("Wren", None)])
    bot.flush()
    query, rows = (sent for sent in shop.tail(Topic.FEEDBACK) if sent["dialogue"] == dialogue.id)
    assert (query["query"], rows["rows"]) == (TABLE, [["Lark", 1900], ["Wren", None]])


def test_queries_limits_and_labels_over_http(shop):
    operator = {"Authorization": f"Bearer {TOKEN}"}
    with serving(shop, PLIANT_OPERATOR_TOKEN=TOKEN) as client:
        assert client.post("/v1/query", json=TABLE).json()["rows"] == [["p2", 150], ["p1", 1900]]
        asked = client.post("/v1/query", json={"query": {"type": "phone", "ask": True}})
        assert asked.json()["answers"][0] is True
        refused = client.post("/v1/query", json={"type": "fone"})
        assert (refused.status_code, "'phone'" in refused.json()["detail"]) == (422, True)
        started = client.post("/v1/dialogues", json={"text": COLOURS, "limit": 1}).json()
        assert (len(started["reply"]["answers"]), started["reply"]["total"]) == (1, 2)
        path = f"/v1/dialogues/{started['dialogue']}/feedback"
        for label in ({"query": TABLE}, {"rows": [["Lark", 1]]}, {"answers": [True]}):
            assert client.post(path, json=label).status_code == 403
            assert client.post(path, json=label, headers=operator).status_code == 204
        assert client.post(path, json={"query": {}}, headers=operator).status_code == 422


def test_eval_scores_a_table_by_its_answers(shop, tmp_path):
    (tmp_path / "q.csv").write_text(
        "conversation,question,answer\n"
        f",{COLOURS},Blue | red\n"
        f",{COLOURS},red;blue\n"
        f",{COLOURS},red\n"
        ",who is the maker of Lark,acme\n"
        ',what is the weight of Lark,"1,900g"\n'
        ",what is the weight of Lark,1900 kg\n"
        f"a,{COLOURS},\n"
        "b,what is the weight of Wren,150\n"
        "a,what is the weight of it,1900\n"
        f",{COLOURS},\n"
    )
    done = shop.cli("eval", tmp_path / "q.csv", "--json", check=False)
    group, total = map(json.loads, done.stdout.splitlines())
    assert list(group.values()) == ["(by answer)", 8, 6, 2, 0, 0]
    assert total == group | {"relation": None}
    assert (done.returncode, "line 11: has no relation or answer" in done.stderr) == (1, True)


def test_eval_scores_conversations(shop, tmp_path):
    first = {"question": COLOURS, "rows": None}
    second = {"question": "who is the maker of it", "rows": [["c1"]]}
    lines = [{"turns": [first, second]}, {"turns": [second]}, {"turns": [{"rows": []}]}]
    (tmp_path / "q.jsonl").write_text("\n".join(map(json.dumps, lines)))
    done = shop.cli("eval", tmp_path / "q.jsonl", "--json", check=False)
    total = json.loads(done.stdout.splitlines()[-1])
    assert (total["questions"], total["right"]) == (2, 1)
    assert "line 3: is not a conversation" in done.stderr
