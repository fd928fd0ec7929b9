"""Learning other names of entities from the names that users correct.

A user asks about "the birdie", is asked for the name, and says "Lark". That dialogue is one vote
for "the birdie" as an alias of Lark.
"""

from collections import Counter
from collections.abc import Callable
from typing import NamedTuple

from msgspec import Struct

from pliant.models.text import FUNCTION_WORDS, name_key, words
from pliant.models.time import Instant

MAX_CANDIDATES = 2000
"""The most names that wait for more votes."""
MAX_ALIASES = 10_000

_MAX_LENGTH = 100
_MAX_VOTES = 20  # for one name
_MAX_CANDIDATES_A_USER = 20
_LEAD = 2  # an entity needs more than this many times the votes of all other entities together


class Vote(Struct, frozen=True, array_like=True):
    words: str
    entity: str
    user: str | None
    is_by_staff: bool
    time: Instant


class Name(Struct):
    """The votes on one `name_key`."""

    votes: dict[str, Vote] = {}
    """By dialogue, oldest first."""
    is_removed: bool = False
    """Whether an operator removed the alias. Only staff can teach it again."""


class Alias(NamedTuple):
    words: str
    entity: str
    users: int
    is_by_staff: bool


class AliasVotes(Struct):
    """The names that users have corrected, and the aliases that their votes have decided."""

    names: dict[str, Name] = {}
    """By `name_key`, with the one that was voted on last at the end."""
    keys: dict[str, str] = {}
    """The key that each dialogue voted on."""
    learned: dict[str, tuple[str, str]] = {}
    """The words and the entity of each alias, by `name_key`."""
    changed: dict[str, None] = {}
    """The entities whose aliases have changed since they were last sent to the graph."""
    sent: int = 0
    """The number of changes that were sent."""

    def vote(self, dialogue: str, vote: Vote | None, users_needed: int) -> None:
        """Set a dialogue's vote, or with None withdraw it. A user has one vote for each name."""
        if (earlier := self.keys.get(dialogue)) is not None:
            self._drop(dialogue)
            self._decide(earlier, users_needed)
        if vote is None or not _may_be_a_name(vote.words):
            return
        key = name_key(vote.words)
        name = self.names[key] = self.names.pop(key, Name())
        name.is_removed &= not vote.is_by_staff
        if vote.user and not vote.is_by_staff:
            self._make_room_for(vote.user, key)
        name.votes[dialogue], self.keys[dialogue] = vote, key
        if len(name.votes) > _MAX_VOTES:
            self._drop(min(name.votes, key=lambda other: name.votes[other].is_by_staff))
        self._decide(key, users_needed)
        if len(self.names) - len(self.learned) > MAX_CANDIDATES:
            waiting = (other for other in self.names if other not in self.learned)
            self._forget(min(waiting, key=lambda other: self.names[other].is_removed))

    def withdraw(self, is_gone: Callable[[str, Vote], bool], users_needed: int) -> None:
        """Withdraw the votes that `is_gone` selects, given each one's dialogue."""
        for dialogue, key in list(self.keys.items()):
            if is_gone(dialogue, self.names[key].votes[dialogue]):
                self.vote(dialogue, None, users_needed)

    def expire(self, oldest: Instant) -> None:
        """Drop the names that are no alias, and have had no vote since a time."""
        for key, name in list(self.names.items()):
            is_old = name.votes and all(vote.time < oldest for vote in name.votes.values())
            if is_old and key not in self.learned and not name.is_removed:
                self._forget(key)

    def remove(self, alias: str) -> str | None:
        """Remove an alias, and keep users from teaching it again. Return its entity, if any."""
        if (key := name_key(alias)) not in self.learned:
            return None
        _, entity = self.learned.pop(key)
        self._forget(key)
        self.names[key], self.changed[entity] = Name(is_removed=True), None
        return entity

    def of_entity(self, entity: str) -> list[str]:
        return [alias for alias, named in self.learned.values() if named == entity]

    def aliases(self) -> list[Alias]:
        found = []
        for key, (alias, entity) in self.learned.items():
            votes = [vote for vote in self.names[key].votes.values() if vote.entity == entity]
            found.append(Alias(alias, entity, len(votes), any(v.is_by_staff for v in votes)))
        return found

    def _decide(self, key: str, users_needed: int) -> None:
        """Learn, change or drop one alias. The latest vote by staff decides, or else the users'."""
        name, before = self.names[key], self.learned.get(key)
        votes = list(name.votes.values())
        winner = next((vote for vote in reversed(votes) if vote.is_by_staff), None)
        if winner is None and votes and not name.is_removed:
            ((entity, count),) = Counter(vote.entity for vote in votes).most_common(1)
            if count >= users_needed and count > _LEAD * (len(votes) - count):
                winner = next(vote for vote in votes if vote.entity == entity)
        after = winner and (winner.words.strip(), winner.entity)
        if after != before and (before or len(self.learned) < MAX_ALIASES):
            self.learned.pop(key, None)
            self.learned |= {key: after} if after else {}
            self.changed |= dict.fromkeys(alias[1] for alias in (before, after) if alias)
        if not (votes or name.is_removed):
            del self.names[key]

    def _make_room_for(self, user: str, key: str) -> None:
        """Drop a user's earlier vote on a name, and their oldest open one if they have many."""
        own = [
            (dialogue, voted)
            for dialogue, voted in self.keys.items()
            if (vote := self.names[voted].votes[dialogue]).user == user and not vote.is_by_staff
        ]
        waiting = [pair for pair in own if pair[1] != key and pair[1] not in self.learned]
        excess = waiting[: max(0, 1 + len(waiting) - _MAX_CANDIDATES_A_USER)]
        for dialogue, voted in (*excess, *(pair for pair in own if pair[1] == key)):
            self._drop(dialogue)
            if voted != key and not (self.names[voted].votes or self.names[voted].is_removed):
                del self.names[voted]

    def _drop(self, dialogue: str) -> None:
        del self.names[self.keys.pop(dialogue)].votes[dialogue]

    def _forget(self, key: str) -> None:
        for dialogue in self.names.pop(key).votes:
            del self.keys[dialogue]


def _may_be_a_name(text: str) -> bool:
    is_number = name_key(text).isdigit()
    return len(text) <= _MAX_LENGTH and not (is_number or FUNCTION_WORDS.issuperset(words(text)))
