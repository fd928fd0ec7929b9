"""Heartbeats, and what operators are told from them."""

import pytest

from pliant.models.time import HOUR, SECOND
from pliant.streams.client.presence import HeartbeatSender, processes
from pliant.streams.log.heartbeats import Heartbeat
from pliant.streams.runtime.clock import now
from tests.harness.processes import wait_for


def states(system, role, at=None):
    found = processes(system.log.heartbeats(), role, at or now())
    return [(process["state"], process["version"]) for process in found]


def test_a_bot_reports_each_swap_and_its_end_and_one_that_records_nothing_is_silent(either):
    either.bot(record=False)
    with either.bot():
        wait_for(lambda: states(either, "bot") == [("running", 0)], "the first heartbeat")
        either.open_shop()
        wait_for(lambda: states(either, "bot") == [("running", 1)], "the swap")
        assert states(either, "bot", now() + 16 * SECOND) == [("silent", 1)]
    assert (states(either, "bot"), states(either, "worker")) == (
        [("stopped", 1)],
        [("stopped", None)],
    )


def test_a_process_that_hangs_is_last_heard_when_its_loop_last_ran(system):
    hung_at = now() - 20 * SECOND
    sender = HeartbeatSender(system.log, "worker", active_at=lambda: hung_at)
    wait_for(lambda: states(system, "worker"), "the heartbeat")
    assert states(system, "worker") == [("silent", None)]
    sender.stop()


def test_many_short_runs_leave_one_file(system):
    for _ in range(20):
        HeartbeatSender(system.log, "bot").stop()
    assert [path.name for path in (system.log.folder / "heartbeats").iterdir()] == ["bot.json"]


@pytest.mark.parametrize(("others", "shown"), [(0, ["silent"]), (1, ["running"])])
def test_a_process_that_was_killed_long_ago_is_shown_only_if_there_is_no_other(others, shown):
    beats = [
        Heartbeat("a" * 32, "worker", "h", 1, 0),
        Heartbeat("b" * 32, "worker", "h", 2, 2 * HOUR),
    ]
    assert [row["state"] for row in processes(beats[: 1 + others], "worker", 2 * HOUR)] == shown
