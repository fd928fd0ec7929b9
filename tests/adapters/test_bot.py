import gc
import subprocess
import sys
import threading
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest

from pliant import Bot, InputError, PliantError
from pliant.adapters.model_provider import BundledModels
from pliant.models.relations.classifier import Classifier
from pliant.streams.log.topics import Topic
from tests.harness.processes import wait_for
from tests.harness.publisher import Publisher

QUESTION, ANSWER = "how heavy is the Birch 3", [11.2]


def answers(bot):
    return bot.start().say(QUESTION).answers


def test_importing_bot_loads_neither_torch_nor_faust():
    program = "import sys; from pliant import Bot; print({'torch', 'faust'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "set()\n"


def test_closing_delivers_all_that_many_threads_recorded(either):
    either.open_shop()
    known = len(either.tail(Topic.DIALOGUE_TURNS))
    with Bot(either.address, config=either.config) as bot:

        def converse(number):
            dialogue = bot.start(user=f"u{number}", conversation="c")
            assert dialogue.say(QUESTION + " \ud800").answers == ANSWER
            dialogue.feedback(success=True)

        with ThreadPoolExecutor(8) as pool:
            list(pool.map(converse, range(100)))
    turns = [turn for turn in either.tail(Topic.DIALOGUE_TURNS) if turn.get("conversation") == "c"]
    assert len(turns) == 300 == len(either.tail(Topic.DIALOGUE_TURNS)) - known
    assert len(either.tail(Topic.FEEDBACK)) == 42 + 100
    with pytest.raises(InputError, match="closed"):
        bot.start()


def test_a_bot_that_does_not_record_publishes_nothing(system):
    with Bot(system.address, config=system.config, record=False) as bot:
        dialogue = bot.start()
        assert dialogue.say(QUESTION).version == 0
        dialogue.feedback(success=False)
    assert system.tail(Topic.DIALOGUE_TURNS) == system.tail(Topic.FEEDBACK) == []


def test_bad_feedback_is_refused_at_the_call(system):
    with pytest.raises(InputError, match="success"):
        system.bot().start().feedback(success="yes")


def test_a_log_that_cannot_be_opened_is_a_clear_error(tmp_path):
    (tmp_path / "file").write_text("")
    with pytest.raises(PliantError, match="cannot use"):
        Bot(tmp_path / "file")


@pytest.mark.fault
def test_a_version_may_come_before_its_artifacts_and_its_facts(either):
    either.open_shop()
    bot, publisher = either.bot(), Publisher(either)
    first = bot.version
    number, blobs = publisher.prepare(rows={"LT_DAYS": Classifier(np.zeros(1024, np.float32), 0.0)})
    publisher.announce(number, blobs)
    opened_meanwhile = either.bot()
    assert (answers(bot), answers(opened_meanwhile), opened_meanwhile.version) == (
        ANSWER,
        ANSWER,
        first,
    )
    publisher.store(blobs)
    wait_for(lambda: bot.version == opened_meanwhile.version == number, "the swap")
    assert answers(bot) == ANSWER


@pytest.mark.fault
def test_a_relation_is_answered_before_its_classifier_is_published(system):
    system.open_shop()
    bot, worker = system.bot(), system.make_worker()
    system.send_graph({"op": "set", "subject": "birch-3", "relation": "wheel_size", "value": 28})
    graph = system.log.partitions(Topic.GRAPH_DELTAS, Topic.GRAPH_LOG)
    worker.own(graph)
    while worker.catch_up(graph, wait=0):
        pass
    worker.close()
    wait_for(
        lambda: bot.start().say("what is the wheel size of the Birch 3").answers == [28], "facts"
    )
    assert bot.version == 1


@pytest.mark.fault
def test_200_swaps_under_load_with_one_corrupt_artifact(system):
    system.open_shop()
    bot, publisher = system.bot(record=False), Publisher(system)
    done, served, memory = threading.Event(), set(), []

    def load():
        while not done.wait(0.005):
            reply = bot.start().say(QUESTION)
            assert reply.answers == ANSWER
            served.add(reply.version)

    tracemalloc.start()
    with ThreadPoolExecutor(1) as pool:
        asking = pool.submit(load)
        try:
            for swap in range(201):
                number, blobs = publisher.prepare(
                    rows={"x": Classifier(np.zeros(1024, np.float32), -swap)}
                )
                publisher.store(blobs, corrupt=swap == 100)
                publisher.announce(number, blobs)
                if swap == 100:
                    corrupt = number
                    with system.bot(record=False) as newcomer:
                        assert newcomer.version == corrupt - 1
                else:
                    wait_for(lambda n=number: bot.version == n, "a swap", pause=0.002)
                if swap % 4 == 1:
                    wait_for(lambda n=number: n in served or asking.done(), "a reply", pause=0.002)
                if swap in (110, 200):
                    gc.collect()
                    memory.append(tracemalloc.get_traced_memory()[0])
        finally:
            done.set()
            # Python 3.11 can crash if tracing stops while another thread allocates.
            pool.shutdown()
            bot.close()
            tracemalloc.stop()
        asking.result()
    assert len(served) >= 50
    assert corrupt not in served
    assert memory[1] - memory[0] < 200_000  # the classifiers alone would take 370 KB


@pytest.mark.fault
def test_a_base_model_of_five_megabytes_is_delivered(either):
    either.open_shop()
    bot, publisher = either.bot(), Publisher(either)
    base = BundledModels("ngram").built_in_base()
    padding = np.random.default_rng(0).normal(0, 1e-4, (2500, base.width)).astype(np.float32)
    number, blobs = publisher.prepare(
        base=replace(base, nuisance=np.vstack([base.nuisance, padding]))
    )
    assert max(map(len, blobs)) > 5_000_000
    publisher.store(blobs)
    publisher.announce(number, blobs)
    wait_for(lambda: bot.version == number, "the swap")
    assert answers(bot) == ANSWER
