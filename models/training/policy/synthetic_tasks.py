"""Meta-learning tasks generated from the graph, for question types that are rare in the logs."""

import random
from collections import defaultdict
from collections.abc import Iterator
from datetime import UTC
from itertools import islice
from typing import get_args

from pliant.models.graph.deltas import Value
from pliant.models.graph.elements import Fact
from pliant.models.graph.paths import path_key
from pliant.models.graph.store import Graph
from pliant.models.policy.neural_policy import head_task
from pliant.models.query.question_types import QuestionType
from pliant.models.text import is_chinese
from pliant.models.time import Instant, to_day
from pliant.models.training.policy.meta_tasks import MIN_DIALOGUES, MIN_SUPPORT, Split
from pliant.models.training.policy.user_goals import Goal

_MAX_SUBJECTS = 3000
_MAX_FACTS_PER_SUBJECT = 50
# In English, then in Chinese.
_TEMPLATES: dict[QuestionType, tuple[str, str]] = {
    "one_hop": ("what is the {relation} of {name}?", "{name}的{relation}是什么？"),
    "several_hops": (
        "what is the {other} of the {relation} of {name}?",
        "{name}的{relation}的{other}是什么？",
    ),
    "comparison": (
        "which has the higher {relation}, {name} or {other}?",
        "{name}和{other}哪个{relation}更高？",
    ),
    "at_a_time": (
        "what was the {relation} of {name} in {other}?",
        "{other}年{name}的{relation}是什么？",
    ),
    "negation": (
        "what is the {relation} of {name} other than {other}?",
        "除了{other}，{name}的{relation}还有什么？",
    ),
}


def synthetic_tasks(graph: Graph, at: Instant, count: int) -> list[Split]:
    """Return up to `count` tasks, cycling through the types that the graph has facts for."""
    rng, subjects = random.Random(0), graph.subjects()
    facts = [
        fact
        for subject in rng.sample(subjects, min(len(subjects), _MAX_SUBJECTS if count else 0))
        for fact in graph.facts(subject, at)[:_MAX_FACTS_PER_SUBJECT]
    ]
    rng.shuffle(facts)
    sources = {type_: _goals(type_, facts, graph, at) for type_ in get_args(QuestionType)[::-1]}
    splits: list[Split] = []
    while sources and len(splits) < count:
        for type_ in list(sources):
            goals = list(islice(sources[type_], MIN_DIALOGUES))
            if len(goals) < MIN_DIALOGUES:
                del sources[type_]
            else:
                support, query = goals[:MIN_SUPPORT], goals[MIN_SUPPORT:]
                splits.append(Split(goals[0].task, support, query, is_synthetic=True))
    return splits[:count]


def _goals(type_: QuestionType, facts: list[Fact], graph: Graph, at: Instant) -> Iterator[Goal]:
    """Yield a goal for each fact that suits the type, which is when `other` can be filled in."""
    earlier: defaultdict[tuple[str, str], list[Fact]] = defaultdict(list)
    for fact in facts:
        path, other = [fact.relation], None
        if type_ == "one_hop":
            other = ""
        elif type_ == "at_a_time":
            other = str(to_day(at, UTC).year)
        elif type_ == "several_hops" and isinstance(fact.object, str):
            for next_hop in graph.facts(fact.object, at)[:1]:
                path.append(next_hop.relation)
                other = graph.taxonomy[next_hop.relation].title
        elif type_ == "comparison" and _is_number(fact):
            comparable = earlier["", fact.relation]
            other = graph.entity(comparable[-1].subject).title if comparable else None
            comparable.append(fact)
        elif type_ == "negation" and isinstance(fact.object, str):
            same_relation = earlier[fact.subject, fact.relation]
            other = graph.entity(fact.object).title if same_relation else None
            same_relation.append(fact)
        if other is not None:
            name, relation = graph.entity(fact.subject).title, graph.taxonomy[fact.relation].title
            template = _TEMPLATES[type_][is_chinese(relation)]
            question = template.format(name=name, relation=relation, other=other)
            yield Goal(question, name, fact.subject, path_key(path), head_task(type_, "synthetic"))


def _is_number(fact: Fact) -> bool:
    return isinstance(fact.object, Value) and not isinstance(fact.object.value, str)
