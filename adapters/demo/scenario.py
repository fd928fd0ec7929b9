"""The demo's script: a relation arrives, the bot fails on it, and then learns from dialogues."""

import time
from collections.abc import Callable, Sequence
from contextlib import closing
from typing import Any

from pliant.adapters.bot import Bot
from pliant.adapters.demo.brands import ask_for_answers, hand_to_staff, load_brands
from pliant.adapters.demo.dataset import Events, load_world
from pliant.adapters.demo.simulated_user import Need, Outcome, as_past_dialogues, ask, react
from pliant.adapters.log_factory import open_log
from pliant.adapters.settings import Settings
from pliant.models.errors import PliantError
from pliant.streams.client.admin import AdminClient
from pliant.streams.client.lag import is_idle
from pliant.streams.client.model_store import published_versions
from pliant.streams.log.interface import Log
from pliant.streams.log.producer import check, send
from pliant.streams.log.topics import Topic

_TIMEOUT_SECONDS = 120


def run_scenario(address: str, settings: Settings, say: Callable[[str], None]) -> dict[str, Any]:
    """Play the script against a running worker, narrating to `say`. Return the measurements."""
    world = load_world()
    arriving = world.arriving
    old = [need for known in world.known for need in world.needs(known, known.unseen)]
    new = world.needs(arriving, arriving.unseen)
    with (
        closing(open_log(address, settings)) as log,
        Bot(address, config=settings) as bot,
        Bot(address, config=settings, record=False) as test_bot,  # its dialogues teach nothing
    ):

        def publish(topic: Topic, events: Events) -> None:
            send(log, [check(topic, event, settings.zone) for event in events])

        past = [need for known in world.known for need in world.needs(known, known.asked)]
        say(
            f"1. A shop sends {len(world.bikes)} bikes, {len(world.known)} relations "
            f"and {len(past)} past dialogues."
        )
        deltas = [delta for known in world.known for delta in world.deltas(known)]
        publish(Topic.GRAPH_DELTAS, world.entities() + deltas)
        turns, feedback = as_past_dialogues(past)
        publish(Topic.DIALOGUE_TURNS, turns)
        publish(Topic.FEEDBACK, feedback)
        settle(log, bot, test_bot)
        _show(test_bot, [old[0].question], say)
        measured = {"old_before": _measure(test_bot, old)}

        say(f"\n2. Delivery times arrive as a new relation, named only {arriving.label}.")
        publish(Topic.GRAPH_DELTAS, world.deltas(arriving))
        settle(log, bot, test_bot)
        _show(test_bot, [need.question for need in new[:3]], say)
        measured["new_before"] = _measure(test_bot, new)

        say(f"\n3. {len(arriving.asked)} users ask about it. They pick options and rate answers.")
        admin = AdminClient(log)
        admin.command("pause")  # so that one fit has all these dialogues, however busy the machine
        for need in world.needs(arriving, arriving.asked):
            dialogue = bot.start()
            react(dialogue, need, ask(dialogue, need))
        bot.flush()
        settle(log, bot, test_bot)
        started = time.monotonic()
        admin.command("resume")
        settle(log, bot, test_bot)
        seconds = time.monotonic() - started
        say(f"   Version {bot.version} is live in the running bot {seconds:.1f} s later.")

        say("\n4. The same questions again. None of those users asked them.")
        _show(test_bot, [need.question for need in new[:3]], say)
        measured |= {"new_after": _measure(test_bot, new), "old_after": _measure(test_bot, old)}
        measured |= _run_brands_part(log, bot, test_bot, publish, say)
        return {**measured, "version": bot.version, "seconds_to_version": round(seconds, 2)}


def _run_brands_part(
    log: Log,
    bot: Bot,
    test_bot: Bot,
    publish: Callable[[Topic, Events], None],
    say: Callable[[str], None],
) -> dict[str, dict[str, int]]:
    brands = load_brands()

    def measure() -> dict[str, int]:
        _show(test_bot, list(brands.unseen)[:3], say)
        return _count([ask_for_answers(test_bot, *asked) for asked in brands.unseen.items()])

    say("\n5. Brands arrive as a second type. Questions can follow facts backwards, and count.")
    publish(Topic.GRAPH_DELTAS, brands.deltas())
    settle(log, bot, test_bot)
    _show(test_bot, brands.shown, say)

    say("\n6. Each bike's greatest load came too, named only MAX_LD.")
    before = measure()

    say(f"\n7. Staff answer {len(brands.taught)} other such questions. They give no query.")
    for question, answers in brands.taught.items():
        hand_to_staff(bot, question, answers)
    bot.flush()
    settle(log, bot, test_bot)
    return {"queries_before": before, "queries_after": measure()}


def settle(log: Log, *bots: Bot) -> None:
    """Wait until the worker is idle and the bots serve the live version."""
    deadline = time.monotonic() + _TIMEOUT_SECONDS
    while time.monotonic() < deadline:
        if is_idle(log) and (versions := published_versions(log)):
            if not versions[-1].live:
                raise PliantError(f"no version went live: {versions[-1].reason}")
            if all(bot.version == versions[-1].live for bot in bots):
                return
        time.sleep(0.05)
    raise PliantError(f"the worker did not finish within {_TIMEOUT_SECONDS} s")


def _show(bot: Bot, questions: Sequence[str], say: Callable[[str], None]) -> None:
    for question in questions:
        reply = bot.start().say(question)
        say(f"   user: {question}\n   bot:  {reply.text}  [version {reply.version}]")


def _measure(bot: Bot, needs: Sequence[Need]) -> dict[str, int]:
    return _count([ask(bot.start(), need) for need in needs])


def _count(outcomes: Sequence[Outcome]) -> dict[str, int]:
    return {
        "questions": len(outcomes),
        "right_at_once": sum(outcome.is_right_at_once for outcome in outcomes),
        "right": sum(outcome.result == "right" for outcome in outcomes),
        "wrong": sum(outcome.result == "wrong" for outcome in outcomes),
    }
