"""A bot in the programs that host one: forking servers, short scripts and event loops."""

import asyncio
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import httpx
import pytest
from huggingface_hub.constants import HF_HOME

from pliant import AsyncBot, InputError
from pliant.streams.log.topics import Topic
from tests.harness.processes import ROOT, free_port, wait_for
from tests.harness.processor_driver import add

COMPOSER = "who is the composer of Heat?"


def environment_of(system):
    """Return it with the libraries' own numbers of threads, which are what a fork can break."""
    kept = {name: value for name, value in os.environ.items() if "NUM_THREADS" not in name}
    return kept | {"PLIANT_LOG": system.address, "PLIANT_CONFIG": str(system.config)}


@pytest.fixture
def heat(system):
    system.send_graph(add("Heat", "composer", "Goldenthal"))
    system.settle()
    return system


def rated(system):
    return {event["dialogue"] for event in system.tail(Topic.FEEDBACK)}


@pytest.mark.parametrize(
    "log", ["system", pytest.param("on_kafka", marks=[pytest.mark.kafka, pytest.mark.exhaustive])]
)
def test_forked_bots_record_every_event_and_follow_the_graph(log, english, request):
    system = request.getfixturevalue(log)
    system.configure(encoder="english")
    system.send_graph(add("Heat", "composer", "Goldenthal"))
    system.settle()
    address, served = f"127.0.0.1:{free_port()}", []
    command = [sys.executable, "-m", "gunicorn", "--preload", "--workers=2", f"--bind={address}"]

    def ask(question):
        with suppress(httpx.ConnectError):
            served.append(httpx.get(f"http://{address}/?{question}", trust_env=False, timeout=60))
            return served[-1].json()["answers"]

    with subprocess.Popen(
        [*command, "benchmarks.robustness.wsgi_bot:app"],
        cwd=ROOT,
        env=environment_of(system) | {"HOME": str(system.folder), "HF_HOME": HF_HOME},
        stderr=subprocess.PIPE,
        text=True,
    ) as server:
        try:
            wait_for(lambda: ask(COMPOSER), "the server")
            system.send_graph(add("Alien", "composer", "Goldsmith"))
            system.settle()
            wait_for(lambda: ask("who is the composer of Alien?") == ["Goldsmith"], "the new fact")
            with ThreadPoolExecutor(4) as pool:
                assert list(pool.map(ask, [COMPOSER] * 30)) == [["Goldenthal"]] * 30
        finally:
            server.terminate()
        assert not re.search("SIG(?!TERM)|Traceback|TIMEOUT", server.stderr.read())
    assert len({response.json()["pid"] for response in served}) == 2
    assert rated(system) == {response.json()["id"] for response in served}


@pytest.mark.parametrize("in_child", [False, True])
def test_a_script_that_never_closes_its_bot_loses_no_feedback(heat, in_child):
    script = f"""
import multiprocessing, pliant
bot = pliant.Bot()
def talk():
    dialogue = bot.start()
    dialogue.say({COMPOSER!r})
    dialogue.feedback(success=True)
    print(dialogue.id)
talk()
if {in_child}:
    multiprocessing.get_context("fork").Process(target=talk).start()
"""
    printed = subprocess.check_output([sys.executable, "-uc", script], env=environment_of(heat))
    assert sorted(rated(heat)) == sorted(printed.decode().split())
    assert len(rated(heat)) == 1 + in_child


def test_an_async_bot_holds_many_dialogues_at_once(heat):
    async def talk(bot):
        dialogue = await bot.start(user="u")
        reply = await dialogue.say(COMPOSER)
        await dialogue.feedback(success=True)
        return dialogue.id, reply

    async def serve():
        async with AsyncBot(heat.address, config=heat.config) as bot:
            talks = await asyncio.gather(*(talk(bot) for _ in range(8)))
            assert (await bot.query(talks[0][1].query)).answers == ["Goldenthal"]
            assert (await bot.suggest(COMPOSER)).candidates[0].relation == "composer"
            with pytest.raises(InputError, match="the limit is 2000"):
                await (await bot.start()).say("?" * 3000)
            return dict(talks), bot.version

    replies, version = asyncio.run(serve())
    assert [reply.answers for reply in replies.values()] == [["Goldenthal"]] * 8
    assert (rated(heat), version) == (set(replies), 1)
    with pytest.raises(InputError, match="not open"):
        asyncio.run(AsyncBot(heat.address).start())
