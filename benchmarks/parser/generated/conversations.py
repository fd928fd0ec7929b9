"""Turns of conversations: follow-ups, changes of topic, and small talk."""

import re
from contextlib import suppress
from random import Random

from benchmarks.parser.generated import follow_ups
from pliant.models.nlu.actions import SMALL_TALK
from pliant.models.nlu.carried import topics_of
from pliant.models.training.questions.drafts import Draft
from pliant.models.training.questions.sample import Sample
from pliant.models.training.questions.styles import finish, finish_remark
from pliant.models.training.questions.templates import UnsuitableError
from pliant.models.training.questions.world import World

_FOLLOW_UP_SHARE = 0.3
_SMALL_TALK_SHARE = 0.025
_TOPIC_CHANGE_SHARE = 0.3
_ORPHAN_SHARE = 0.05
_ATTEMPTS = 12


def draw_turn(world: World, rng: Random, question: Sample) -> Sample:
    """Return a turn of a conversation, which may be the given question with a last answer."""
    chance, form = rng.random(), rng.choice(follow_ups.FORMS)
    for _ in range(_ATTEMPTS):
        with suppress(UnsuitableError):
            if chance < _SMALL_TALK_SHARE:
                return _small_talk(Draft(world, rng, None))
            if chance < _SMALL_TALK_SHARE + _FOLLOW_UP_SHARE:
                draft = Draft(world, rng, "unknown name" if rng.random() < 0.1 else None)
                return _finished(draft, form(draft))
            return _in_conversation(Draft(world, rng, None), question)
    return question


def _small_talk(draft: Draft) -> Sample:
    kind = draft.pick(SMALL_TALK)
    previous = follow_ups.unrelated(draft) if draft.chance(0.6) else None
    text = finish_remark(draft, draft.say(kind.name.lower()))
    return Sample(text, None, previous=previous, small_talk=kind)


def _finished(draft: Draft, follow_up: follow_ups.FollowUp) -> Sample:
    text, query, previous, is_correction = follow_up
    if not (is_correction or draft.topic) and draft.chance(0.3):
        lead = draft.say("lead")
        text = text if text.startswith(lead[:3]) else f"{lead}{' ' * draft.is_english}{text}"
    text = finish(draft, text) if draft.topic else finish_remark(draft, text)
    if draft.unknown_name:
        if not (found := re.search(re.escape(draft.unknown_name), text, re.IGNORECASE)):
            raise UnsuitableError
        return Sample(text, None, None, "entity", found[0], previous)
    if draft.chance(_ORPHAN_SHARE) and re.search("those|them|their|其中|们|这些", text):
        return Sample(text, None, lacks="entity")
    return Sample(text, query, previous=previous, is_correction=is_correction)


def _in_conversation(draft: Draft, question: Sample) -> Sample:
    """Put a last answer before a question: one that its pronoun refers to, or any other."""
    named = {id_ for ids in topics_of(question.query) for id_ in ids} if question.query else ()
    if question.topic in named and draft.chance(0.75):
        kind = draft.pick([kind for kind in draft.world.kinds if question.topic in kind.members])
        previous = follow_ups.introducing(draft, str(question.topic), kind)
        return question._replace(topic=None, previous=previous)
    if question.topic or not draft.chance(_TOPIC_CHANGE_SHARE):
        return question
    previous = follow_ups.unrelated(draft)
    if question.query and not question.query.entities:
        # With no noun, as in "which is the cheapest?", it would be about the last answer.
        nouns = (noun[:4] for kind in draft.world.kinds for noun in kind.words["type"])
        is_same_type = previous.query.type == question.query.type and not previous.query.entities
        if is_same_type and not any(noun in question.question.lower() for noun in nouns):
            return question
    return question._replace(previous=previous)
