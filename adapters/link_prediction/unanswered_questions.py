"""Counting the facts that users asked for and did not get, so that they are proposed first."""

from collections import Counter
from collections.abc import Container

from pliant.models.graph.entity_linking import mask_entity
from pliant.models.online.user_quotas import user_key
from pliant.streams.client.episodes import latest_episodes
from pliant.streams.client.subscription import Subscription
from pliant.streams.log.interface import Log

_MAX_DIALOGUES = 2000


def unanswered(
    log: Log, subscription: Subscription, ignored: Container[str]
) -> Counter[tuple[str, str]]:
    """Return, for each entity and relation, how many users recently asked and got no answer.

    A dialogue counts if it failed, or if the bot said that it lacks the fact. A question without a
    label is taken to mean the relation with the highest score, if that beats "unknown".
    """
    failed = latest_episodes(
        log, lambda entry: entry.episode.success is False or entry.episode.is_empty
    )
    graph, bundle, askers = subscription.graph, subscription.bundle, set()
    table = bundle.table(graph.taxonomy)
    relations = list(table.index)

    def best_fit(masked: str) -> str | None:
        logits = table.logits(bundle.featurize([masked]))
        return relations[int(logits.argmax())] if logits.max() > bundle.base.unknown[0] else None

    for dialogue, episode in list(failed.items())[-_MAX_DIALOGUES:]:
        if episode.entity and episode.question and user_key(episode.user or "") not in ignored:
            names = graph.entity(episode.entity).names
            masked = mask_entity(episode.question, episode.mention, names)
            if (
                meant := episode.label
                or (episode.is_empty and episode.answered)
                or best_fit(masked)
            ):
                askers.add((episode.entity, meant, episode.user or dialogue))
    return Counter((entity, relation) for entity, relation, _ in askers)
