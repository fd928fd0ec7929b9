"""Counting corrected names as votes, and sending the aliases that they decide to the graph."""

from pliant.models.graph.deltas import Declaration, Stamp
from pliant.models.online.aliases import Vote
from pliant.models.registry.manifest import digest
from pliant.models.text import ERASED
from pliant.streams.controller.publishing import Outputs
from pliant.streams.controller.state import ControllerState
from pliant.streams.events.internal import EpisodeEntry
from pliant.streams.log.records import Output
from pliant.streams.log.topics import Topic


def on_episode(state: ControllerState, entry: EpisodeEntry, user: str | None) -> Outputs:
    """Set or withdraw a dialogue's vote. During a pause, the graph is not told."""
    episode, vote = entry.episode, None
    if episode.unknown_name == ERASED and episode.named_entity:
        # Before its user was forgotten, this vote may have decided an alias that must now go.
        state.aliases.changed[episode.named_entity] = None
        return
    if episode.unknown_name and episode.named_entity:
        is_by_staff = episode.is_staff_verified or episode.is_parse_staff_verified
        vote = Vote(episode.unknown_name, episode.named_entity, user, is_by_staff, state.now)
    if vote or entry.dialogue in state.aliases.keys:
        state.aliases.vote(entry.dialogue, vote, state.settings.shifts.users_for_an_alias)
        if not state.controls.is_paused:
            yield from send_changes(state)


def send_changes(state: ControllerState) -> Outputs:
    """Declare the learned aliases of each entity whose aliases have changed."""
    votes = state.aliases
    changed, votes.changed = votes.changed, {}
    for entity in changed:
        votes.sent += 1
        learned = votes.of_entity(entity)
        # The id is the same in a replay, so that the graph versioner drops a repeat.
        content = digest(repr((state.now, votes.sent, entity, learned)).encode())
        stamp = Stamp(state.now, votes.sent, f"alias/{content:.24}")
        declaration = Declaration(stamp, "entity", entity, {"learned_aliases": learned})
        yield Output(Topic.GRAPH_LOG, entity, declaration)
