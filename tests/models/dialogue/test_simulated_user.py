"""The option matching and the dialogue loop that the simulated users share."""

import pytest

from pliant.models.dialogue.reply import Option, Reply
from pliant.models.dialogue.simulated_user import converse, intended_option
from pliant.models.graph.paths import path_key
from pliant.models.query.query import lookup
from pliant.models.query.validation import query_data


def option(entity, *path, omits=None):
    return Option(
        f"{path} of {entity}",
        None if omits == "entity" else entity,
        None if omits == "relation" else path[-1],
        list(path) if len(path) > 1 and omits != "relation" else None,
        query_data(lookup(entity, path)),
    )


def test_an_omitted_entity_must_be_the_user_s():
    options = [option("lark", relation, omits="entity") for relation in ("price", "weight")]
    assert intended_option(options, ["lark"], "weight") == options[1]
    assert intended_option(options, ["wren"], "weight") is None


def test_an_omitted_path_must_be_the_user_s():
    options = [option(entity, "maker", "chief", omits="relation") for entity in ("lark", "wren")]
    assert intended_option(options, ["wren"], path_key(["maker", "chief"])) == options[1]
    assert intended_option(options, ["wren"], "price") is None


def test_a_path_is_not_taken_for_its_last_relation():
    options = [option("lark", "maker", "country"), option("lark", "country")]
    assert intended_option(options, ["lark"], "country") == options[1]


@pytest.mark.parametrize("patience", range(4))
def test_the_user_answers_as_many_questions_as_its_patience_allows(patience):
    offered, heard = option("lark", "price"), []
    script = [
        Reply("ask_slot", "", 1),
        Reply("clarify", "", 1, options=[offered]),
        Reply("answer", "", 1),
    ]

    class ScriptedBot:
        def say(self, utterance):
            heard.append(utterance)
            return script[len(heard) - 1]

        choose = say

    replies = converse(ScriptedBot(), "how much?", "Lark", lambda options: options[0], patience)
    assert replies == script[: patience + 1]
    assert heard == ["how much?", "Lark", offered][: patience + 1]
