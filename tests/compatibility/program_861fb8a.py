"""A user's program, written for the release 861fb8a. It must keep running, so never edit it.

Its one argument is an empty folder for the log.
"""

import sys

from pliant import (
    Action,
    Bot,
    Candidate,
    Citation,
    Constraints,
    Entity,
    InputError,
    Neighbour,
    Period,
    PliantError,
    Settings,
    Situation,
    Value,
)

FILMS = {"m1": Entity("m1", "Heat", ("Heat 1995",), "film")}
FACTS = {
    ("m1", "composer"): Neighbour("p1", "Elliot Goldenthal", type="person"),
    ("m1", "director"): Neighbour("p2", "Michael Mann", type="person"),
    ("m1", "budget"): Neighbour(Value(60, "million USD"), "60 million USD"),
}


class Films:
    """A `GraphView`."""

    def candidates(self, question: str, constraints: Constraints):
        assert constraints.during.start < constraints.during.end
        found = []
        for film in FILMS.values():
            relations = tuple(relation for subject, relation in FACTS if subject == film.id)
            if (start := question.find(film.title)) >= 0:
                found.append(Candidate(film, relations, (start, start + len(film.title)), 1.0, 0.0))
            elif constraints.topic == film.id:
                found.append(Candidate(entity=film, relations=relations))
        return found

    def neighbours(self, entity: str, relation: str, during: Period):
        return [FACTS[entity, relation]] if (entity, relation) in FACTS else []


class Careful:
    """A `Head` that answers only when it is sure, or when the user has picked an option."""

    def choose(self, situation: Situation, allowed: list[Action]):
        belief = situation.belief
        total = sum(reading.probability for reading in belief.readings)
        assert abs(total + belief.unknown_entity + belief.unknown_relation - 1) < 1e-6
        assert situation.taken[0] == "retrieve_entity"
        assert situation.last_retrieval in ("hit", "empty", "ambiguous")
        assert (situation.question.ndim, situation.cluster) == (1, "general")
        assert situation.utterances_left > 0
        for reading, subgraph in zip(belief.readings, situation.subgraphs, strict=False):
            assert reading.entity == reading.candidate.entity.id
            assert reading.relation == reading.path[-1]
            assert reading.key.startswith(reading.path[0])
            assert reading.type == ("one_hop" if len(reading.path) == 1 else "several_hops")
            assert reading.examples >= 0
            assert (subgraph.tail_type in ("person", None), subgraph.age_days) == (True, None)

        is_sure = "relation" in situation.confirmed
        is_sure |= any(reading.probability > 0.8 for reading in belief.readings)
        kinds = ("answer", "retrieve_relation") if is_sure else ("clarify", "ask_slot")
        fitting = (action for kind in kinds for action in allowed if action.kind == kind)
        return next(fitting, Action("hand_off")), 1.0


settings = Settings(encoder="ngram")
with Bot(sys.argv[1], config=settings, timeout=60, graph=Films(), head=Careful()) as bot:
    assert bot.version == bot.subscription.policy.version == 0
    assert bot.subscription.policy_for("u1").version == 0
    assert bot.settings.scorer.rewards.turn_budget == 6

    dialogue = bot.start("u1", conversation="c1")
    reply = dialogue.say("who is the director of Heat?")
    assert (reply.action, reply.answers, reply.version) == ("answer", ["p2"], 0)
    assert (reply.entity, reply.relation, reply.path) == ("m1", "director", ["director"])
    assert (reply.type, reply.facts) == ("one_hop", [Citation("m1", "director", "p2")])
    print(reply.text)
    dialogue.feedback(True)

    reply = bot.start(user="u1", entity=reply.entity).say("what is the budget of it?")
    assert (reply.answers, reply.facts[0].unit) == ([60], "million USD")
    print(reply.text)

    dialogue = bot.start(user="u2")
    reply = dialogue.say("who worked on Heat?")
    assert (reply.action, dialogue.options) == ("clarify", reply.options)
    option = next(option for option in reply.options if option.relation == "composer")
    print(option.label)
    print(dialogue.choose(option).text)
    dialogue.feedback(success=True, source="agent", entity="m1", relation="composer")
    try:
        dialogue.say("and who edited it?")
    except InputError as error:
        print(isinstance(error, PliantError))

    assert bot.start().say("who is the director of it?").action == "ask_slot"

    suggestion = bot.suggest("who is the composer?", relations=["director", "composer"])
    best = suggestion.candidates[0]
    assert (suggestion.version, suggestion.mention, best.entity) == (0, None, None)
    assert (best.label, best.path, best.examples) == ("composer", ("composer",), ())
    print(suggestion.action, best.relation, best.confidence > 0.5)
    bot.flush()
