"""What users asked for and did not get."""

from collections import Counter
from collections.abc import Container

from pliant.models.dialogue.episodes import Episode
from pliant.models.graph.entity_linking import mask_entity
from pliant.models.online.user_quotas import user_key
from pliant.streams.client.annotation import LEARNING, episodes_in
from pliant.streams.client.subscription import Subscription
from pliant.streams.log.interface import Log, read_all

_MAX_DIALOGUES = 2000


def unanswered(
    log: Log, subscription: Subscription, ignored: Container[str]
) -> Counter[tuple[str, str]]:
    """By entity and relation, how many users asked in vain of late.

    That is a failed dialogue, or one in which the bot said that it lacks the fact. A question
    without a label is taken to mean the relation that fits its words best, if any does.
    """
    latest: dict[str, Episode] = {}
    for entry in episodes_in(read_all(log, [LEARNING])):
        latest.pop(entry.dialogue, None)
        if entry.episode.success is False or entry.episode.is_empty:
            latest[entry.dialogue] = entry.episode
    graph, bundle, askers = subscription.graph, subscription.bundle, set()
    table = bundle.table(graph.taxonomy)
    relations = list(table.index)

    def best_fit(masked: str) -> str | None:
        logits = table.logits(bundle.featurize([masked]))
        return relations[int(logits.argmax())] if logits.max() > bundle.base.unknown[0] else None

    for dialogue, each in list(latest.items())[-_MAX_DIALOGUES:]:
        if each.entity and each.question and user_key(each.user or "") not in ignored:
            masked = mask_entity(each.question, each.mention, graph.entity(each.entity).names)
            if meant := each.label or (each.is_empty and each.answered) or best_fit(masked):
                askers.add((each.entity, meant, each.user or dialogue))
    return Counter((entity, relation) for entity, relation, _ in askers)
