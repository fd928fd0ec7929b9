"""The interface of a dialogue policy (`Head`): the state that it sees and the actions it picks."""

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
"""A condition of a dialogue's state. An action is allowed only if all of its tags hold."""
Retrieval = Literal["hit", "empty", "ambiguous"]


@dataclass(frozen=True)
class Action:
    """One thing that the bot can do next. `Head` has an example.

    Attributes:
        kind: `retrieve_entity` searches for the entity again with looser matching, and
            `retrieve_relation` runs a reading's query. After either, the policy chooses again.
            The others reply: `answer` with the result of that query, `clarify` with options,
            `ask_slot` with a request for the entity's name, and `hand_off` by passing to staff.
        readings: The one reading to retrieve or answer with, or the readings to offer. A reading
            is one interpretation of the question, with its `entity`, `path` and `probability`.
    """

    kind: ActionKind
    readings: tuple[Reading, ...] = ()


class Subgraph(NamedTuple):
    """Features of one reading, from the graph and the relation classifiers."""

    relations: Vectors
    """The mean of the unit weight vectors of its hops' classifiers, with shape (width,)."""
    tail_type: str | None
    """The type of the first entity that its path leads to."""
    age_days: float | None
    """The age of the oldest fact of its first hop. None if that fact has always held."""


@dataclass(frozen=True)
class Situation:
    """The state of a dialogue, as a dialogue policy sees it. `Head` has an example.

    Attributes:
        belief: What the question may mean: `readings`, likeliest first, and the probabilities
            `unknown_entity` and `unknown_relation` that none of them is right.
        question: The feature vector of the question, with the entity's name masked.
        subgraphs: Features of up to five of the likeliest readings, in the same order.
        taken: The kinds of the actions so far, oldest first.
        utterances_left: How many more times the user may be asked to respond.
        confirmed: What the user has confirmed by picking an option.
        last_retrieval: Whether the last retrieval found something, nothing, or several entities.
        cluster: The top ancestor of the likeliest reading's first relation, or "general".
    """

    belief: Belief
    question: Vectors
    subgraphs: tuple[Subgraph, ...]
    taken: tuple[ActionKind, ...]
    utterances_left: int
    confirmed: frozenset[Literal["entity", "relation"]]
    last_retrieval: Retrieval
    cluster: str


class Head(Protocol):
    """A dialogue policy, which chooses the bot's next action. Pass your own as `Bot(head=...)`.

    This one asks for a missing name once, and otherwise hands off:

    >>> import tempfile
    >>> from pliant import Action, Bot, Settings, Situation
    >>> class AskOnce:
    ...     def choose(self, situation: Situation, allowed):
    ...         if Action("ask_slot") in allowed and "ask_slot" not in situation.taken:
    ...             return Action("ask_slot"), 1.0
    ...         return Action("hand_off"), 1.0
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     with Bot(folder, config=Settings(encoder="ngram"), head=AskOnce()) as bot:
    ...         dialogue = bot.start()
    ...         dialogue.say("who scored it?").action, dialogue.say("Heat").action
    ('ask_slot', 'hand_off')
    """

    def choose(self, situation: Situation, allowed: Sequence[Action]) -> tuple[Action, float]:
        """Choose the next action.

        Args:
            situation: The state of the dialogue.
            allowed: The actions to choose from, which always include `hand_off`. Among those of
                one kind, the likeliest comes first.

        Returns:
            One of `allowed`, and the probability with which it was sampled (1.0 if the choice is
            deterministic). The probability is recorded with the turn.
        """
