"""Extra traffic for the console to show: price changes, customers, and one who sends bad labels."""

import random
from contextlib import closing
from datetime import date, timedelta
from string import Template

from pliant.adapters.bot import Bot
from pliant.adapters.demo.dataset import World, load_world
from pliant.adapters.demo.scenario import settle
from pliant.adapters.demo.simulated_user import Need, ask
from pliant.adapters.log_factory import open_log
from pliant.adapters.settings import Settings
from pliant.models.time import to_day
from pliant.streams.log.producer import check, send
from pliant.streams.log.topics import Topic
from pliant.streams.runtime.clock import now

_ROUNDS = 8
_CUSTOMERS_PER_ROUND = 40
_OFF_TOPIC_SHARE = 0.08
_EARLIER_PRICES = ((400, 590), (250, 690), (90, 560), (45, 640))  # days ago, and euros


def send_traffic(address: str, settings: Settings) -> None:
    world, rng = load_world(), random.Random(0)
    attributes = [*world.known, world.arriving]
    needs = [need for a in attributes for need in world.needs(a, a.unseen + a.asked)]
    with closing(open_log(address, settings)) as log, Bot(address, config=settings) as bot:
        prices = _price_history(needs[0].entity, to_day(now(), settings.zone))
        send(log, [check(Topic.GRAPH_DELTAS, delta, settings.zone) for delta in prices])
        for _ in range(_ROUNDS):
            for _ in range(_CUSTOMERS_PER_ROUND):
                is_off_topic = rng.random() < _OFF_TOPIC_SHARE
                need = _off_topic(world, rng) if is_off_topic else rng.choice(needs)
                dialogue = bot.start(f"customer-{rng.randrange(10_000)}")
                if (result := ask(dialogue, need).result) in ("right", "wrong"):
                    dialogue.feedback(success=result == "right")
            abuser = bot.start("customer-13")
            ask(abuser, rng.choice(needs))
            abuser.feedback(success=False, relation="colour")
            bot.flush()
            settle(log, bot)


def _off_topic(world: World, rng: random.Random) -> Need:
    bike = rng.choice(world.bikes)
    question = Template(rng.choice(world.unanswerable)).substitute(bike=bike)
    return Need(question, "", "none in particular", "", frozenset())


def _price_history(bike: str, today: date) -> list[dict[str, object]]:
    about = {"op": "set", "subject": bike, "relation": "price", "unit": "EUR"}
    return [
        about | {"value": euros, "valid_from": str(today - timedelta(days))}
        for days, euros in _EARLIER_PRICES
    ]
