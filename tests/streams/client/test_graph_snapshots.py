import threading

import msgspec
import pytest

from pliant import Bot
from pliant.adapters.cache_folder import graph_cache
from pliant.streams.client import graph_snapshots, subscription
from pliant.streams.client.graph_cache import GraphCache
from pliant.streams.client.graph_snapshots import SNAPSHOTS, latest_snapshot, load_graph
from pliant.streams.log.interface import read_all
from pliant.streams.log.records import Message
from pliant.streams.runtime.graph_replica import GraphReplica
from tests.harness.processes import wait_for
from tests.harness.serving import TOKEN, serving


@pytest.fixture(autouse=True)
def small_snapshots(monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setattr(graph_snapshots, "MIN_ELEMENTS", 5)
    monkeypatch.setattr(graph_snapshots, "_PIECE_BYTES", 500)
    monkeypatch.setattr(subscription, "MIN_ELEMENTS", 5)
    monkeypatch.setattr(subscription, "_SNAPSHOT_CHECK_SECONDS", 0)


def set_prices(system, first, bikes=range(20)):
    price = {"op": "set", "relation": "price"}
    system.send_graph(*(price | {"subject": f"Bike {n}", "value": first + n} for n in bikes))
    system.settle()


def publish(system):
    GraphReplica(system.log, GraphCache(None)).publish_if_due(is_last_chance=True)


def price_of(bot, bike):
    return bot.start().say(f"what is the price of Bike {bike}?").text


def test_a_bot_maps_the_snapshot_and_replays_only_the_later_deltas(either):
    set_prices(either, 100)
    publish(either)
    set_prices(either, 500, [3])
    bot = either.bot(record=False)
    assert 0 < bot.subscription.graph.updates <= 3
    assert "503" in price_of(bot, 3)
    assert "117" in price_of(bot, 17)


def test_a_bot_behind_a_server_gets_the_snapshot_too(system):
    set_prices(system, 100)
    publish(system)
    with (
        serving(system, PLIANT_TOKEN=TOKEN) as client,
        Bot(str(client.base_url), config=system.config, token=TOKEN, record=False) as bot,
    ):
        assert bot.subscription.graph.updates == 0
        assert "117" in price_of(bot, 17)


def test_a_second_process_takes_the_first_ones_file(system, monkeypatch):
    set_prices(system, 100)
    publish(system)
    assert load_graph(system.log, graph_cache(system.log))
    monkeypatch.setattr(graph_snapshots, "_download", None)
    assert load_graph(system.log, graph_cache(system.log))


@pytest.mark.parametrize("damage", [lambda b: b[:-9], lambda b: b[::-1], lambda b: b""])
def test_a_damaged_cache_is_filled_again(system, damage):
    set_prices(system, 100)
    publish(system)
    load_graph(system.log, graph_cache(system.log))
    [file] = (system.folder / "log/graph-cache").glob("*.graph")
    whole = file.read_bytes()
    file.unlink()
    file.write_bytes(damage(whole))
    assert "117" in price_of(system.bot(record=False), 17)
    assert file.read_bytes() == whole


@pytest.mark.parametrize("fault", ["missing piece", "damaged piece", "foreign record", "newer"])
def test_a_snapshot_that_cannot_be_read_gives_way_to_replay(system, fault):
    set_prices(system, 100)
    publish(system)
    records = [msgspec.msgpack.decode(r.value) for r in read_all(system.log, [SNAPSHOTS])]
    records[-1]["latest"]["first"] = len(records)
    if fault == "missing piece":
        del records[1]
    elif fault == "damaged piece":
        records[1]["data"] = records[1]["data"][:-5]
    elif fault == "newer":
        records[-1]["latest"]["format"] += 1
    else:
        records.append("hello")
    system.log.append([Message(SNAPSHOTS, msgspec.msgpack.encode(r)) for r in records])
    bot = system.bot(record=False)
    assert bot.subscription.graph.updates >= 20
    assert "117" in price_of(bot, 17)


def test_only_the_last_two_snapshots_are_kept(either):
    firsts = []
    for price in (100, 200, 300):
        set_prices(either, price)
        publish(either)
        firsts.append(latest_snapshot(either.log).first)
    assert either.log.starts([SNAPSHOTS])[SNAPSHOTS] == firsts[1] > firsts[0]


def test_a_running_bot_moves_to_a_newer_snapshot_and_answers_meanwhile(system):
    set_prices(system, 100)
    bot, stop, answers = system.bot(record=False), threading.Event(), set()

    def ask():
        while not stop.is_set():
            answers.add(price_of(bot, 17))

    (asker := threading.Thread(target=ask)).start()
    try:
        publish(system)
        wait_for(lambda: bot.subscription.graph.updates == 0, "the bot to map the snapshot")
    finally:
        stop.set()
        asker.join()
    assert answers <= {price_of(bot, 17)}
    set_prices(system, 500, [17])
    wait_for(lambda: "517" in price_of(bot, 17), "the new price")
