"""Summarising a finished dialogue as an `Episode`: its outcome, its reward and its labels."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import Literal

import msgspec
from msgspec import Struct, field

from pliant.models.dialogue.option_matching import NONE_OF_THESE
from pliant.models.dialogue.parser_labels import (
    Confirmed,
    LabelResult,
    gold_rows,
    label_question,
    lookup_in,
)
from pliant.models.dialogue.rewards import RewardWeights, count_utterances, dialogue_reward, f1
from pliant.models.dialogue.turns import ENDINGS, RETRIEVALS, Feedback, Offer, Turn, by_authority
from pliant.models.graph.paths import MAX_PATH, path_key, path_of
from pliant.models.nlu.labels import ParserLabel
from pliant.models.nlu.previous import Previous
from pliant.models.policy.actions import ActionKind
from pliant.models.query.matching import normalise
from pliant.models.query.query import main_path
from pliant.models.query.sought import Sought, sought_by
from pliant.models.query.validation import load_query
from pliant.models.time import Instant

_QUESTION_WORDS = re.compile(
    r"\b(who|whose|what|which|when|where|why|how|does|did|is|are)\W+\w+\W+\w|什么|谁|哪|多少|几|吗",
    re.IGNORECASE,
)


class _Meaning(Struct, frozen=True):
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


class ModelLabel(Struct, frozen=True, omit_defaults=True):
    """What a language model took a question to mean. Its fields are those of an `Episode`."""

    model: str
    parse: ParserLabel
    relation: str | None = None
    entity: str | None = None
    mention: str | None = None
    is_lookup: bool = False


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
    is_staff_correction: bool = False
    """Whether staff gave the query or the answer, or relabelled a wrong answer.

    The next version is fitted to get such a question right, and older labels give way to it.
    """
    unknown_name: str | None = None
    """Words that did not find `named_entity`, until the user gave that entity's name."""
    named_entity: str | None = None
    model_label: ModelLabel | None = None
    """Set only if no person gave a label."""
    is_teacher_answer: bool = False
    """Whether the teacher model, and not the version, chose the query that was answered."""
    sought: Sought | None = None
    """With `is_empty`, the path that led nowhere, unless `answered` already gives it."""

    @property
    def is_disputed(self) -> bool:
        """Whether the user contradicted the bot. To pick one of its options is no contradiction."""
        if self.is_staff_verified or self.is_parse_staff_verified:
            return False
        is_relabelled = self.label not in (None, self.proposed) and "clarify" not in self.actions
        return is_relabelled or (self.outcome == "answer" and self.success is False)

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
        if "clarify" in self.actions:
            return "no_option_fit"
        return "no_entity" if self.entity is None else "not_understood"


class _Verdict(Struct, frozen=True):
    """The feedback events that count: the last of each kind, with those of staff above the rest."""

    rating: Feedback | None = None
    gold: Feedback | None = None
    """It gives the right answer."""
    resolution: Feedback | None = None
    """It gives the query or the relation that was meant."""

    @classmethod
    def of(cls, feedback: Sequence[Feedback]) -> "_Verdict":
        rating, gold, resolution = None, None, None
        for event in by_authority(feedback) if len(feedback) > 1 else feedback:
            if event.labelled_by:
                continue
            if event.success is not None:
                rating = event
            if event.answers is not None or event.rows is not None:
                gold = event
            if event.path or event.relation or event.query:
                resolution = event
        if resolution and resolution.query and not _is_staff(resolution):
            is_settled = _is_staff(gold) or (_is_staff(rating) and rating and rating.success)
            resolution = None if is_settled else resolution
        return cls(rating, gold, resolution)


class _Outline(Struct):
    """What one pass over a dialogue's turns finds."""

    scored: Sequence[Turn]
    """The turns from the text that the bot scored last. Labels are about these."""
    question: str | None = None
    """That text."""
    asked: Turn | None = None
    """The first turn with a text."""
    ending: Turn | None = None
    entity: str | None = None
    """The last one named."""
    version: int | None = None
    actions: list[ActionKind] = []
    has_options: bool = False
    has_previous: bool = False
    renamed: Turn | None = None
    """The first scored turn whose entity the user had called by an unknown name."""

    @classmethod
    def of(cls, turns: Sequence[Turn]) -> "_Outline":
        found = cls(turns)
        for place, turn in enumerate(turns):
            if turn.parsed or (found.asked and turn.text and _asks_anew(turn)):
                found.question, found.scored = turn.parsed or turn.text, turns[place:]
                found.has_options, found.has_previous, found.renamed = False, False, None
            if turn.text and not found.asked:
                found.asked, found.question = turn, found.question or turn.text
            if turn.action != "reply":
                found.actions.append(turn.action)
            if not found.ending and turn.action in ENDINGS:
                found.ending = turn
            if turn.entity:
                found.entity = turn.entity
                if turn.unknown_name and not found.renamed:
                    found.renamed = turn
            if found.version is None:
                found.version = turn.version
            if turn.options:
                found.has_options = True
            if turn.previous:
                found.has_previous = True
        return found


def to_episode(
    turns: Sequence[Turn],
    feedback: Sequence[Feedback],
    weights: RewardWeights,
    user: str | None = None,
) -> Episode:
    """Summarise a dialogue from its turns, in order, and its feedback, in any order.

    The label is the first of: feedback that says what was meant, the option that the user picked,
    and an answer that got a thumb up. If the answer is judged wrong, the last two do not count.
    Feedback from a language model is left to `add_model_label`.
    """
    verdict, outline = _Verdict.of(feedback), _Outline.of(turns)
    question, scored, asked, ending = (
        outline.question,
        outline.scored,
        outline.asked,
        outline.ending,
    )

    answer, quality, is_empty = None, None, False
    outcome: Literal["answer", "hand_off", "abandoned"] = "hand_off" if ending else "abandoned"
    if ending and ending.action == "answer":
        outcome = "answer"
        answer, results = _what_was_answered(ending, turns)
        is_empty = bool(ending.query) and not results
        quality = _judge(ending, answer, results, verdict)
    thumb = verdict.rating.success if verdict.rating else None
    is_wrong = quality is not None and quality < 0.5
    if is_wrong and thumb:  # it was overruled
        thumb = None

    resolution = _Meaning.of(verdict.resolution) if verdict.resolution else None
    may_be_picked = outline.has_options and not is_wrong and thumb is not False
    picked = _chosen_option(scored) if may_be_picked else None
    confirmed = answer if thumb else None
    if confirmed and ending and ending.query:  # an option may have settled only a part of it
        picked = None
    label = resolution or picked or confirmed or _Meaning()
    entity = label.entity or outline.entity
    is_by_staff = bool(resolution or thumb) and _is_staff(verdict.resolution or verdict.rating)
    rows = gold_rows(verdict.gold) if verdict.gold and _is_staff(verdict.gold) else None
    parse = LabelResult()
    if feedback or outline.has_options:
        meant = (entity, path_of(label.key)) if entity and label.key else None
        known = Confirmed(thumb, _is_staff(verdict.rating), verdict.resolution, rows, meant)
        parse = label_question(scored, known)
    success = False if answer is None else None if quality is None else quality >= 0.5
    is_spelt_out = rows is not None or bool(verdict.resolution and verdict.resolution.query)
    is_correction = not success and (is_spelt_out or bool(answer and resolution))
    has_new_entity = bool(answer and label.key and label.key == answer.key)
    answered, renamed = answer.key if answer else None, outline.renamed
    if success is False or (ending and renamed and not _is_about(ending, renamed.entity)):
        renamed = None
    return Episode(
        outcome=outcome,
        question=question,
        mention=_mention(question, [*scored[:1], asked], None if has_new_entity else entity),
        entity=entity,
        label=None if outline.has_previous and _is_carried_over(label.key, scored) else label.key,
        answered=answered,
        success=success,
        reward=dialogue_reward(turns, outcome, quality, weights),
        actions=tuple(outline.actions),
        utterances=count_utterances(turns),
        time=asked.time if asked else None,
        user=user,
        version=outline.version,
        proposed=(_first_offered(scored) if outline.has_options else None) or answered,
        is_staff_verified=is_by_staff,
        parse=parse.label if question else None,
        is_parse_staff_verified=parse.is_by_staff,
        is_lookup=parse.is_lookup,
        is_parse_inferred=parse.is_inferred,
        is_empty=is_empty,
        sought=_sought(ending) if is_empty and not answered else None,
        is_staff_correction=is_correction and (is_by_staff or parse.is_by_staff),
        unknown_name=renamed.unknown_name if renamed else None,
        named_entity=renamed.entity if renamed else None,
    )


def answered_key(turns: Sequence[Turn]) -> str | None:
    """Return `Episode.answered` for turns whose last one is the answer."""
    return _what_was_answered(turns[-1], turns)[0].key


def _sought(answer: Turn | None) -> Sought | None:
    return sought_by(load_query(answer.query)) if answer and answer.query else None


def _is_staff(event: Feedback | None) -> bool:
    return event is not None and event.source == "agent"


def _first_offered(turns: Sequence[Turn]) -> str | None:
    offered = (_Meaning.of(turn.options[0]).key for turn in turns if turn.options)
    return next(filter(None, offered), None)


def _asks_anew(turn: Turn) -> bool:
    """Return whether a later text is a new question, for a bot that does not record `parsed`.

    Such a text has a question word and more, beside any name. Otherwise it gives a missing name.
    """
    if not turn.text or turn.chosen is not None or turn.action not in RETRIEVALS:
        return False
    unnamed = turn.text.replace(turn.mention, "it") if turn.mention else turn.text
    return _QUESTION_WORDS.search(unnamed) is not None


def _is_carried_over(key: str | None, scored: Sequence[Turn]) -> bool:
    """Return whether a lookup's relations may come from the last answer, as in "and Wren?".

    The question's wording then says nothing about them, so no classifier may learn it.
    """
    previous = next((turn.previous for turn in scored if turn.previous), None)
    if key is None or previous is None:
        return False
    earlier = main_path(msgspec.json.decode(previous, type=Previous).query)  # ingest checked it
    return bool(earlier) and path_of(key)[: len(earlier)] == earlier


def _is_about(answer: Turn, entity: str | None) -> bool:
    """Return whether an answer rests on an entity, as far as its turn tells."""
    if answer.query and entity:
        return msgspec.json.encode(entity).decode() in answer.query
    return answer.entity in (None, entity)


def _mention(question: str | None, turns: Sequence[Turn | None], entity: str | None) -> str | None:
    """Return the words of the question that name an entity. With None, any entity will do."""
    for turn in turns:
        if turn and turn.mention and (entity is None or turn.entity in (None, entity)):
            is_first_text = turn.text == question and not turn.parsed
            return turn.mention if is_first_text or turn.mention in (question or "") else None
    return None


def _judge(
    ending: Turn, answer: _Meaning, results: Sequence[str], verdict: _Verdict
) -> float | None:
    """Return an answer's quality from 0 to 1, or None if the feedback does not tell."""
    rating, gold, resolution = verdict.rating, verdict.gold, verdict.resolution
    if gold is not None:
        return _quality(results, gold, rating)
    is_overruled = _is_staff(resolution) and not _is_staff(rating)
    if rating is not None and not is_overruled:
        return float(bool(rating.success))
    if resolution is None:
        return None
    if resolution.query and (ending.query or not lookup_in(resolution.query)):
        return float(resolution.query == ending.query)
    meant = _Meaning.of(resolution)
    return float(meant.entity in (None, answer.entity) and meant.key == answer.key)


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
        if replying.turn != asking.turn + 1 or chosen is None:
            continue
        if chosen == NONE_OF_THESE:  # it takes back an earlier pick of one of these relations
            key = None if key in {_Meaning.of(option).key for option in options} else key
        elif chosen < len(options):
            picked = _Meaning.of(options[chosen])
            entity, key = picked.entity or entity, picked.key or key
            if options[chosen].query and not lookup_in(options[chosen].query):
                key = None
    return _Meaning(entity, key) if key else None
