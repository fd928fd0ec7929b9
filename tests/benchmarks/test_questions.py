import subprocess
import sys

import pytest

from benchmarks import ROOT
from benchmarks.acceptance import mean_stages
from benchmarks.datasets import Dated
from benchmarks.queries import arrivals, cases, chinese, graphs, travel
from benchmarks.queries.released import require_imports_from
from benchmarks.queries.scripts import in_parallel


@pytest.fixture
def small():
    triples = [
        ("甲园", "门票", "旺季:60元；淡季:40元"),
        ("甲园", "地址", "北京市密云县朝阳区路1号"),
        ("甲园", "建议游玩时间", "1小时 - 2.5小时"),
        ("甲园", "周边景点", "乙寺"),
        ("甲园", "周边景点", "丁山"),
        ("乙寺", "门票", "免费开放。讲解20元"),
        ("乙寺", "Information", "一座寺。"),
        ("乙寺", "建议游玩时间", "12小时 - 3天"),
        ("丙馆", "门票", "60元"),
        ("丙馆", "地址", "长安街"),
        ("戊湖", "门票", "不对外开放"),
    ]
    return travel.Travel.from_facts(Dated(*triple, None, None) for triple in triples)


def test_prices_hours_and_districts_are_derived_only_where_the_text_gives_them(small):
    assert small.spots == {
        "甲园": {
            "票价": 60,
            "地址": "北京市密云县朝阳区路1号",
            "所在区": "密云区",
            "游玩时长": 2.5,
        },
        "乙寺": {"票价": 0, "简介": "一座寺。"},
        "丙馆": {"票价": 60, "地址": "长安街"},
        "丁山": {},
        "戊湖": {},
    }


def test_the_deltas_and_the_tables_hold_the_same_facts(small):
    deltas, database = small.deltas(), small.database()
    types = {delta["entity"]: delta["type"] for delta in deltas if delta["op"] == "entity"}
    assert types == dict.fromkeys(small.spots, "景点") | {"密云区": "区县"}
    assert {"op": "add", "subject": "乙寺", "relation": "票价", "value": 0, "unit": "元"} in deltas
    in_tables = {
        (name, relation, cell)
        for relation, column in travel.COLUMNS.items()
        for name, cell in database.execute(f"SELECT name, {column} FROM spot")
        if cell is not None
    } | set(database.execute("SELECT origin, '周边景点', name FROM near"))
    assert in_tables == {
        (delta["subject"], delta["relation"], delta.get("object", delta.get("value")))
        for delta in deltas
        if delta["op"] == "add"
    }


def test_gold_rows_come_from_the_sql(small):
    sql = "SELECT name FROM spot ORDER BY price DESC LIMIT 2"
    assert set(chinese.gold_rows(small.database(), sql)) == {("甲园",), ("丙馆",)}


@pytest.mark.parametrize(
    ("sql", "cause"),
    [
        ("SELECT name FROM spot WHERE price > 60", "0 rows"),
        ("SELECT name, price FROM near WHERE origin = '甲园'", "empty cell"),
        ("SELECT name FROM spot ORDER BY price DESC LIMIT 1", "tie after place 1"),
        ("SELECT name FROM spot ORDER BY price DESC LIMIT 1 OFFSET 2", "tie after place 1"),
    ],
)
def test_a_question_without_one_clear_answer_is_refused(small, sql, cause):
    with pytest.raises(ValueError, match=cause):
        chinese.gold_rows(small.database(), sql)


def test_the_two_sets_share_every_kind_but_no_question_or_meaning(small):
    test, development = map(chinese.read_questions, ("test", "development"))
    assert (len(test), len(development)) == (200, 60)
    assert {question.kind for question in test} == {question.kind for question in development}
    questions, database = test + development, small.database()
    assert len({question.text for question in questions}) == 260
    assert len({question.sql for question in questions}) == 260
    for question in questions:
        database.execute(question.sql)


def test_every_stage_has_the_limits_and_its_own_targets():
    good = {"at_once": 65, "right": 80, "wrong": 15, "foreign": 5}
    stages = {
        "after_0": good | {"at_once": 30, "right": 30, "foreign": 5.1},
        "after_32": good | {"at_once": 49.9, "wrong": 15.1},
        "after_200": good | {"right": 79.9},
    }
    assert [t.name for t in graphs.suite_targets(graphs.OVERNIGHT, stages) if not t.met] == [
        "overnight, after 0: % of foreign questions answered",
        "overnight, after 32: % wrong at once",
        "overnight, after 32: % right at once",
        "overnight, after 200: % right, one question back",
    ]


def test_foreign_questions_are_those_of_other_graphs():
    talks = [
        {"graph": graph, "split": split, "turns": [{"question": f"about {graph}"}]}
        for graph, split in (("b", "validation"), ("a", "validation"), ("c", "train"))
    ]
    sets = graphs.question_sets(talks, "validation")
    assert [(questions.graph, sorted(questions.foreign)) for questions in sets] == [
        ("a", ["about b", "about c"]),
        ("b", ["about a", "about c"]),
    ]


def test_arrivals_may_get_worse_by_one_point_in_the_mean():
    released = {"new_0": {"right": 90, "right_at_once": 50, "wrong": 5}}
    runs = [
        {"new_0": {"right": 88, "right_at_once": 48, "wrong": 6}},
        {"new_0": {"right": 90, "right_at_once": 49, "wrong": 7}},
    ]
    targets = arrivals.regression_targets("arrivals", released, mean_stages(runs))
    assert [(t.measured, t.met) for t in targets] == [(1, True), (1.5, False), (1.5, False)]


def test_the_baseline_is_cached_by_content_and_flags(tmp_path):
    (script := tmp_path / "script.py").write_text("one")
    first = arrivals.cache_file([script], ["--seed", "0"])
    assert arrivals.cache_file([script], ["--seed", "0"]) == first
    assert arrivals.cache_file([script], ["--seed", "1"]) != first
    script.write_text("two")
    assert arrivals.cache_file([script], ["--seed", "0"]) != first


def test_a_baseline_that_would_run_the_installed_code_is_refused(tmp_path):
    with pytest.raises(RuntimeError, match="does not run the code in"):
        require_imports_from(tmp_path, {"PYTHONPATH": str(tmp_path)})


def test_what_runs_on_the_released_code_imports_no_internal_module():
    listing = "import sys, benchmarks.queries.__main__; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", listing], cwd=ROOT, text=True).split()
    assert "benchmarks.queries.chinese" in modules
    for module in modules:
        path = ROOT / f"{module.replace('.', '/')}.py"
        if module.startswith(("benchmarks.", "tests.")) and path.exists():
            assert "from pliant." not in path.read_text(encoding="utf-8"), module


def test_cases_keep_first_questions_without_small_talk():
    talks = [[["price?", [1]], ["and Wren?", [2]]], [["hi", "social"]], [["fax?", "lacks"]]]
    assert cases.first_questions({"table": "t", "talks": talks}) == {
        "table": "t",
        "talks": [[["price?", [1]]], [["fax?", "lacks"]]],
    }


def test_parallel_jobs_keep_their_order():
    assert list(in_parallel(abs, [-3, 1, -2], 2)) == [3, 1, 2]
