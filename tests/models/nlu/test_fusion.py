"""Merging the parser's belief with that of the relation classifiers."""

from pliant.models.graph.elements import Entity
from pliant.models.graph.view import Candidate
from pliant.models.nlu.belief import Belief, Reading
from pliant.models.nlu.fusion import Fusion
from pliant.models.nlu.parser import Parse

LARK = Candidate(Entity("Lark"), ())


def test_two_models_that_agree_are_as_sure_as_the_parser_alone():
    others = [Reading(LARK, (f"relation {n}",), 0.01, 0) for n in range(10)]
    ranked = Belief((Reading(LARK, ("price",), 0.9, 0), *others), 0.0, 0.0)
    parse = Parse(None, [], no_entity=0.01, no_relation=0.0, other=0.04, lacking_words="")
    fused = Fusion().fuse(parse, [Reading(LARK, ("price",), 0.95, 0)], ranked, trust=0.0)
    assert fused.readings[0].path == ("price",)
    assert fused.readings[0].probability > 0.93
