"""A short, seeded form of the fuzzing in `make bench-faults`."""

import pytest

from benchmarks.robustness.fuzzed_events import fuzz_loop
from benchmarks.robustness.fuzzed_parsers import ATTEMPTS, GRAPH, conversation, escaped, fuzz
from tests.harness.system import System


@pytest.fixture(scope="module")
def bot(tmp_path_factory):
    with System(tmp_path_factory.mktemp("library")) as system:
        system.send_graph(*GRAPH)
        system.settle()
        yield system.bot(record=False)


@pytest.mark.parametrize("attempt", ATTEMPTS)
def test_no_input_raises_anything_but_an_input_error(bot, attempt):
    outcomes = fuzz(attempt, bot, range(150 if attempt is conversation else 2000))
    assert escaped(outcomes) == {}
    assert outcomes["accepted"] >= 20


def test_fuzzed_events_hit_no_bug_and_change_no_good_event_s_result(tmp_path):
    found = fuzz_loop(tmp_path, events=600, rounds=2)
    assert (found.set_aside, found.failed_jobs, found.differences) == ([], 0, 0)
    assert (100 < found.refused < 500, found.good_results > 0) == (True, True)
