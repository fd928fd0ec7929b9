"""What a head chooses among, and what it may go by."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple, Protocol, get_args

from pliant.models.embeddings import Vectors
from pliant.models.nlu.belief import Belief, Reading

ActionKind = Literal[
    "retrieve_entity", "retrieve_relation", "ask_slot", "clarify", "answer", "hand_off"
]
KINDS: tuple[ActionKind, ...] = get_args(ActionKind)
Tag = Literal["missing_slot", "ambiguous", "ambiguous_entity", "retrieved", "in_budget"]
Retrieval = Literal["hit", "empty", "ambiguous"]


@dataclass(frozen=True)
class Action:
    kind: ActionKind
    readings: tuple[Reading, ...] = ()
    """The argument: one reading to retrieve or answer, or those to offer."""


class Subgraph(NamedTuple):
    """What the graph and the rows say of one reading."""

    relations: Vectors
    """The mean direction of its hops' rows."""
    tail_type: str | None
    age_days: float | None
    """Since its oldest fact began. None if that has always held."""


@dataclass(frozen=True)
class Situation:
    belief: Belief
    question: Vectors
    """The features of the question, as it is understood now."""
    subgraphs: tuple[Subgraph, ...]
    """Of the likeliest readings, in their order."""
    taken: tuple[ActionKind, ...]
    utterances_left: int
    confirmed: frozenset[Literal["entity", "relation"]]
    last_retrieval: Retrieval
    cluster: str


class Head(Protocol):
    def choose(self, situation: Situation, allowed: Sequence[Action]) -> tuple[Action, float]:
        """One of the allowed actions, and the chance with which it was sampled."""
