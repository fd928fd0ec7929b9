"""A bot in a process of its own, which prints what `large_graph.BotCosts` holds.

echo '["a name"]' | python -m benchmarks.speed.bot_process FOLDER STARTED_AT
"""

import json
import random
import sys
import time

from benchmarks.speed.graphs import DAYS
from benchmarks.speed.usage import private_bytes
from pliant import Bot, Constraints, Period
from pliant.models.time import DAY

_REPLIES = 200


def main(folder: str, started_at: float, names: list[str]) -> None:
    with Bot(folder, record=False, timeout=900) as bot:
        graph, ever = bot.subscription.graph, Period()

        def ask(name: str) -> bool:
            relation = next(iter(graph.relations_of(name, ever)), "price")
            dialogue = bot.start()
            reply = dialogue.say(f"what is the {relation} of {name}?", 100)
            if reply.options:
                reply = dialogue.choose(reply.options[0], 100)
            return reply.action == "answer"

        if not ask(names[0]) and graph.has_facts:
            raise RuntimeError("the first question got no answer")
        seconds = time.time() - started_at
        for name in names[1:_REPLIES]:
            ask(name)
        rng, millis = random.Random(0), []
        for number, name in enumerate(names):  # a tenth are hubs, and a quarter are misspelt
            typo = rng.randrange(len(name)) if number % 4 == 1 else len(name)
            question = f"what is the relation 7 of {name[:typo] + name[typo + 1 :]} today"
            started = time.perf_counter()
            graph.candidates(question, Constraints(Period.at(DAYS * DAY)))
            millis.append(1000 * (time.perf_counter() - started))
        print(
            json.dumps([seconds, private_bytes() / 2**20, sorted(millis)[len(millis) * 99 // 100]])
        )


if __name__ == "__main__":
    main(sys.argv[1], float(sys.argv[2]), json.load(sys.stdin))
