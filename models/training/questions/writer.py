"""Drawing one question: its form, such as a count or a superlative, and perhaps a twist."""

import re
from collections.abc import Callable, Mapping
from random import Random

from pliant.models.training.questions import listings, lookups
from pliant.models.training.questions.drafts import Draft, Twist
from pliant.models.training.questions.records import with_period
from pliant.models.training.questions.sample import Sample
from pliant.models.training.questions.styles import finish
from pliant.models.training.questions.templates import UnsuitableError
from pliant.models.training.questions.world import World

Form = Callable[[Draft], lookups.Question]
FORMS: dict[Form, int] = {
    lookups.lookup: 44, lookups.hops: 16, lookups.count_of_entity: 4, lookups.record_lookup: 12,
    lookups.peer_lookup: 28, lookups.peer_hops: 12, lookups.absent_hop: 4,
    lookups.lookup_besides: 2, lookups.several_columns: 2, lookups.several_entities: 4,
    lookups.two_questions: 3, lookups.choice: 7,
    lookups.yes_or_no: 14, listings.items: 50, listings.count: 11, listings.exists: 3,
    listings.attributes: 8, listings.count_distinct: 2, listings.aggregate: 8,
    listings.superlative: 20, listings.sorting: 4, listings.by_link_count: 9, listings.grouped: 6,
    listings.set_operation: 1,
}  # fmt: skip
"""How often each form is drawn."""

_MORE_LOOKUPS_WITH_TWIST = 80
_MAX_WORDS_WITH_PRONOUN = 11
_TWISTS: list[Twist | None] = [None] * 81
_TWISTS += ["pronoun"] * 8
_TWISTS += ["unknown name"] * 4
_TWISTS += ["absent relation"] * 4
_ATTEMPTS_PER_FORM = 4
_FORMS_PER_TWIST = 8


def draw_sample(world: World, rng: Random, forms: Mapping[Form, int]) -> Sample | None:
    """Return a question of a form drawn by its weight, or now and then one to refuse."""
    if rng.random() < 0.006:
        draft = Draft(world, rng, None)
        return Sample(finish(draft, draft.say("off topic")), None, _any_topic(draft), "relation")
    twist = rng.choice(_TWISTS)
    drawn = [form for form, weight in forms.items() for _ in range(weight)]
    drawn += [lookups.lookup] * (_MORE_LOOKUPS_WITH_TWIST if twist else 0)
    for _ in range(_FORMS_PER_TWIST):
        form = rng.choice(drawn)
        for _ in range(_ATTEMPTS_PER_FORM):
            try:
                return write(Draft(world, rng, twist), form)
            except UnsuitableError:
                continue
    return None


def write(draft: Draft, form: Form) -> Sample:
    """Return a question of one form, or raise `UnsuitableError` if the draws do not fit it."""
    text, query = form(draft)
    if draft.twist and not (draft.topic or draft.unknown_name or draft.absent):
        raise UnsuitableError
    length = len(text.split()) if draft.is_english else len(text) // 2
    if draft.topic and length > _MAX_WORDS_WITH_PRONOUN:
        raise UnsuitableError
    question = finish(draft, with_period(draft, text) if draft.world.is_real else text)
    if draft.absent and draft.topic:
        return Sample(question, None, draft.topic[0], "relation", _absent_words(draft, question))
    if draft.topic:
        if draft.chance(0.1):
            return Sample(question, None, lacks="entity")
        return Sample(question, query, draft.topic[0])
    if draft.absent:
        return Sample(question, None, _any_topic(draft), "relation", _absent_words(draft, question))
    if draft.unknown_name:
        found = re.search(re.escape(draft.unknown_name), question, re.IGNORECASE)
        if not found:
            raise UnsuitableError
        return Sample(question, None, _any_topic(draft, 0.25), "entity", found[0])
    return Sample(question, query, _any_topic(draft))


def _any_topic(draft: Draft, share: float = 0.095) -> str | None:
    """Now and then return a topic that has nothing to do with the question."""
    if not draft.chance(share):
        return None
    return str(draft.rng.choice(draft.rng.choice(draft.world.kinds).members))


def _absent_words(draft: Draft, question: str) -> str:
    """Return the longest run of the question's words that name the absent relation."""
    assert draft.absent
    spoken = " ".join(draft.verbatim).lower()
    vocabulary = [word for word in draft.absent.entry.vocabulary if word not in spoken]
    word = "|".join(map(re.escape, sorted(vocabulary, key=lambda word: (-len(word), word))))
    pattern = rf"\b(?:{word})\b(?: (?:of )?(?:{word})\b)*" if draft.is_english else f"(?:{word})+"
    runs: list[str] = re.findall(pattern, question, re.IGNORECASE) if word else []
    if not runs:
        raise UnsuitableError
    return max(runs, key=len)
