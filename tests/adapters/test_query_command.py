"""`pliant query`, and the examples of docs/reference/queries.md."""

import json
import re
from contextlib import closing
from datetime import UTC

import pytest

from pliant import Settings
from pliant.adapters.log_factory import open_log
from pliant.models.query.executor import Executor
from pliant.models.query.validation import parse_query
from pliant.streams.client.dry_run import DryRun
from pliant.streams.runtime.clock import now
from tests.harness.pages import blocks, run_script
from tests.harness.processes import ROOT
from tests.harness.processor_driver import add

PAGE = "docs/reference/queries.md"


def test_the_reference_is_right(tmp_path):
    printed = run_script("".join(blocks(PAGE, "sh")), tmp_path)
    for shown in blocks(PAGE, "text"):
        assert " ".join(shown.split()) in " ".join(printed.split())
    with closing(open_log(str(tmp_path / "pliant-data"), Settings())) as log:
        graph = DryRun(log, UTC).graph
    examples = re.findall(r"\? \| `(.*)` \| (.*) \|", (ROOT / PAGE).read_text())
    assert len(examples) == 7
    for text, answer in examples:
        answers = Executor(graph, now()).run(parse_query(json.loads(text), graph)).answers
        names = [
            graph.entity(cell).title if isinstance(cell, str) else str(cell) for cell in answers
        ]
        assert ", ".join(names) == answer.replace("yes", "True")


@pytest.mark.parametrize(
    ("text", "cause"),
    [("{oops", "not valid JSON"), ('{"subject_of": ["prise"]}', "the nearest: 'price'")],
)
def test_a_bad_query_is_refused_with_its_cause(system, text, cause):
    system.send_graph(add("lark", "price", "low"))
    done = system.cli("query", "-", stdin=text, check=False)
    assert done.returncode == 1
    assert cause in done.stderr
