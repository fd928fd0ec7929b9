"""Summarising a finished dialogue as an `Episode`: its outcome, its reward and its labels."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Literal, NamedTuple

from msgspec import Struct, field

from pliant.models.dialogue.parser_labels import Confirmed, gold_rows, label_question, lookup_in
from pliant.models.dialogue.rewards import RewardWeights, count_utterances, dialogue_reward, f1
from pliant.models.dialogue.turns import ENDINGS, RETRIEVALS, Feedback, Offer, Turn, by_authority
from pliant.models.graph.paths import MAX_PATH, path_key, path_of
from pliant.models.nlu.labels import ParserLabel
from pliant.models.policy.actions import ActionKind
from pliant.models.query.matching import normalise
from pliant.models.time import Instant


class _Meaning(NamedTuple):
    """The entity and the `path_key` that a turn, an option or some feedback refers to."""

    entity: str | None = None
    key: str | None = None

    @classmethod
    def of(cls, said: Feedback | Offer | Turn) -> "_Meaning":
        """Read a meaning. It has no key if its query is more than a plain lookup."""
        key = path_key(said.path) if said.path else said.relation
        if said.query is None:
            return cls(said.entity, key)
        if (found := lookup_in(said.query)) is None:
            return cls(said.entity)
        if isinstance(said, Offer) and (said.entity or key):  # an option settles only these
            return cls(said.entity, key)
        return cls(found[0], path_key(found[1]))


class Episode(Struct, frozen=True, omit_defaults=True):
    """All that the controller learns from one dialogue. It is stored by field name."""

    outcome: Literal["answer", "hand_off", "abandoned"]
    question: str | None = None
    mention: str | None = None
    entity: str | None = None
    label: str | None = None
    """The `path_key` of what the user meant, if a user or staff confirmed it."""
    answered: str | None = None
    """The `path_key` of what the bot answered with."""
    success: bool | None = None
    """None for an answer that nobody rated."""
    reward: float | None = None
    actions: tuple[ActionKind, ...] = ()
    utterances: int = 0
    time: Instant | None = None
    user: str | None = None
    version: int | None = None
    proposed: str | None = None
    """The `path_key` of the bot's first reading, which it offered first or answered with."""
    is_staff_verified: bool = field(default=False, name="is_vouched")
    """Whether `label` is staff-verified."""
    parse: ParserLabel | None = None
    """What the query parser may learn about `question`."""
    is_parse_staff_verified: bool = field(default=False, name="is_parse_vouched")
    """Whether `parse` is staff-verified."""
    is_lookup: bool = False
    """Whether `parse` says that the question is a plain lookup."""
    is_parse_inferred: bool = False
    """Whether `parse` only restates `label`, in a dialogue that recorded no query."""
    is_empty: bool = False
    """Whether the bot understood a query, and answered that nothing fits it."""

    @property
    def is_unresolved_failure(self) -> bool:
        """Whether the dialogue failed, and neither its query nor its right answer is known."""
        is_resolved = self.parse and (self.parse.query or self.parse.rows is not None)
        return self.success is False and not is_resolved

    @property
    def task(self) -> str | None:
        """The relation whose success rate this episode counts towards."""
        return self.label or self.answered

    @property
    def cause(self) -> str:
        """Why the dialogue failed, if it did, as far as the turns and the feedback tell."""
        if self.outcome == "answer":
            return "misread" if self.label not in (None, self.answered) else "rated_wrong"
        if self.outcome == "abandoned":
            return "user_left"
        if self.entity is None:
            return "no_entity"
        return "no_option_fit" if "clarify" in self.actions else "not_understood"


def to_episode(
    turns: Sequence[Turn],
    feedback: Sequence[Feedback],
    weights: RewardWeights,
    user: str | None = None,
) -> Episode:
    """Summarise a dialogue from its turns, in order, and its feedback, in any order.

    The label is the first of: feedback that says what was meant, the option that the user picked,
    and an answer that got a thumb up.
    """
    rating, gold, meant, resolution, is_by_staff = None, None, None, None, False
    for event in by_authority(feedback):
        if event.success is not None:
            rating = event
        if event.answers is not None or event.rows is not None:
            gold = event
        if event.path or event.relation or event.query:
            meant, resolution = event.query, _Meaning.of(event)
            is_by_staff = event.source == "agent"
    thumb = rating.success if rating else None

    asked = next((turn for turn in turns if turn.text), None)
    ending = next((turn for turn in turns if turn.action in ENDINGS), None)
    reparsed = next((turn for turn in reversed(turns) if turn.parsed), None)
    linked = next((turn.entity for turn in reversed(turns) if turn.entity), None)
    offered = (_Meaning.of(turn.options[0]).key for turn in turns if turn.options)

    answer, quality, is_empty = None, None, False
    outcome: Literal["answer", "hand_off", "abandoned"] = "hand_off" if ending else "abandoned"
    if ending and ending.action == "answer":
        outcome = "answer"
        answer, results = _what_was_answered(ending, turns)
        is_empty = bool(ending.query) and not results
        if gold is not None:
            quality = _quality(results, gold, rating)
        elif thumb is not None:
            quality = float(thumb)
        elif meant and (ending.query or not lookup_in(meant)):
            quality = float(meant == ending.query)
        elif resolution:
            same_entity = resolution.entity in (None, answer.entity)
            quality = float(same_entity and resolution.key == answer.key)

    label = resolution or _chosen_option(turns) or (answer if thumb else None) or _Meaning()
    entity = label.entity or linked
    relation_label = (entity, path_of(label.key)) if entity and label.key else None
    is_resolution = bool(resolution and resolution.key)
    parse = label_question(
        turns, feedback, Confirmed(thumb, relation_label, is_resolution, is_by_staff)
    )
    question = reparsed.parsed if reparsed else asked.text if asked else None
    return Episode(
        outcome=outcome,
        question=question,
        mention=_mention(asked, reparsed, entity),
        entity=entity,
        label=label.key,
        answered=answer.key if answer else None,
        success=False if answer is None else None if quality is None else quality >= 0.5,
        reward=dialogue_reward(turns, outcome, quality, weights),
        actions=tuple(turn.action for turn in turns if turn.action != "reply"),
        utterances=count_utterances(turns),
        time=asked.time if asked else None,
        user=user,
        version=next((turn.version for turn in turns if turn.version is not None), None),
        proposed=next(filter(None, offered), answer.key if answer else None),
        is_staff_verified=is_by_staff,
        parse=parse.label if question else None,
        is_parse_staff_verified=parse.is_by_staff,
        is_lookup=parse.is_lookup,
        is_parse_inferred=parse.is_inferred,
        is_empty=is_empty,
    )


def _mention(asked: Turn | None, reparsed: Turn | None, entity: str | None) -> str | None:
    """Return the entity's words in the text that was parsed last."""
    for turn in (reparsed, asked):
        if turn and turn.mention and turn.entity in (None, entity):
            is_still_there = reparsed is None or turn.mention in (reparsed.parsed or "")
            return turn.mention if is_still_there else None
    return None


def _quality(results: Sequence[str], gold: Feedback, rating: Feedback | None) -> float:
    """Return the F1 of the results against the right answer, unless a rating overrules it.

    A rating by staff always overrules. A user's does so only if nothing overlaps, which may just
    mean that the right answer was given as names, while results are ids.
    """
    first_column = (row[:1] for row in gold_rows(gold) or ())
    overlap = f1(normalise(zip(results)).cells, normalise(first_column).cells)
    if rating is None or rating.success == (overlap >= 0.5):
        return overlap
    return float(bool(rating.success)) if rating.source == "agent" or not overlap else overlap


def _what_was_answered(answer: Turn, turns: Sequence[Turn]) -> tuple[_Meaning, Sequence[str]]:
    """Return the meaning and the results of an answer, filling gaps from earlier retrievals."""
    retrievals = [turn for turn in turns if turn.action in RETRIEVALS and turn.turn < answer.turn]
    last = retrievals[-1] if retrievals else answer
    results = (last.results if answer.results is None else answer.results) or ()
    if answer.query:
        return _Meaning.of(answer), results
    if len(retrievals) > 1 and not answer.path and answer.relation in (None, last.relation):
        chain = _chain(retrievals)
        if len(chain) > 1 and answer.entity in (None, *(turn.entity for turn in chain)):
            path = path_key([turn.relation or "" for turn in chain])
            return _Meaning(chain[0].entity, path), results
    key = _Meaning.of(answer).key or _Meaning.of(last).key
    return _Meaning(answer.entity or last.entity, key), results


def _chain(retrievals: Sequence[Turn]) -> list[Turn]:
    """Return the hops behind an answer: the last retrievals, where each found the next entity."""
    chain: list[Turn] = []
    for turn in reversed([turn for turn in retrievals if turn.relation]):
        if not chain or (
            chain[0].entity in (turn.results or ()) and chain[0].entity != turn.entity
        ):
            chain.insert(0, turn)
        if chain[0].text or len(chain) == MAX_PATH:  # earlier ones were for another utterance
            break
    return chain


def _chosen_option(turns: Sequence[Turn]) -> _Meaning | None:
    """Return what the user picked, over one or more clarifications, if it includes a relation."""
    entity = key = None
    for asking, replying in pairwise(turns):
        options, chosen = asking.options or (), replying.chosen
        if replying.turn == asking.turn + 1 and chosen is not None and 0 <= chosen < len(options):
            picked = _Meaning.of(options[chosen])
            entity, key = picked.entity or entity, picked.key or key
            if options[chosen].query and not lookup_in(options[chosen].query):
                key = None
    return _Meaning(entity, key) if key else None
