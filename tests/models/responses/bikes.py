"""A bicycle hire, whose replies follow an order that their words do not give away."""

import random

from pliant.streams.log.topics import Topic

LIBRARY = {
    "ask_date": "Which day do you need the bike?",
    "ask_count": "How many bikes would you like?",
    "helmets": "Helmets are free. Do you want them?",
    "booked": "Your booking is confirmed.",
    "price": "A bike costs 12 euros a day.",
    "bye": "Enjoy the ride!",
}
_SCRIPT = {
    "ask_count": ["I want to hire a bike", "can I rent bicycles here", "we need some bikes"],
    "ask_date": ["two", "three of them", "just one please", "four"],
    "helmets": ["on Monday", "tomorrow", "next Friday", "this Saturday"],
    "price": ["what does it cost?", "how much is that?", "is it expensive?"],
    "booked": ["yes please", "no need", "sure"],
    "bye": ["thanks", "thank you, goodbye", "great"],
}


def dialogue(number):
    """Return the (utterance, right reply) pairs of a random dialogue."""
    rng = random.Random(number)
    replies = [reply for reply in _SCRIPT if reply != "price" or rng.random() < 0.5]
    return [(rng.choice(_SCRIPT[reply]), reply) for reply in replies]


def declaration(reply, text, domain="bikes"):
    return {"op": "reply", "domain": domain, "reply": reply, "text": text}


def declare(system, domain="bikes"):
    system.send_graph(*(declaration(reply, text, domain) for reply, text in LIBRARY.items()))


def send(system, numbers, domain="bikes", relabel=None, **fields):
    for number in numbers:
        about = {"dialogue": f"{domain}{number}"}
        turns = [
            {"turn": n, "action": "reply", "text": said, "reply": (relabel or {}).get(reply, reply)}
            for n, (said, reply) in enumerate(dialogue(number))
        ]
        system.send(Topic.DIALOGUE_TURNS, [about | n | fields | {"domain": domain} for n in turns])
        system.send(Topic.FEEDBACK, [about | {"success": True, "source": "agent"}])


def accuracy(bot):
    hits = []
    for number in range(1000, 1010):
        talk = bot.start(domain="bikes")
        hits += [talk.say(said).reply == reply for said, reply in dialogue(number)]
    return sum(hits) / len(hits)
