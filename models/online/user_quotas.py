"""Quotas on the examples that one user may contribute, which limit label poisoning."""

import hashlib
import re
import statistics
from collections import Counter
from collections.abc import Collection, Sequence
from functools import lru_cache

_KEY = re.compile(r"#[0-9a-f]{16}")


@lru_cache(maxsize=1 << 14)
def user_key(user: str) -> str:
    """Return the hash that stands for a user in processors' state and in records of erasure.

    >>> user_key("u1"), user_key(user_key("u1")) == user_key("u1")
    ('#92994d683f4e6ad5', True)
    """
    if _KEY.fullmatch(user):
        return user
    return "#" + hashlib.blake2b(user.encode(errors="replace"), digest_size=8).hexdigest()


def contributor_key(user: str | None, trust_anonymous: bool) -> str | None:
    """Return the key of the user whose quota a dialogue counts against, or None for no quota.

    Unless anonymous dialogues are trusted, they all share one quota.
    """
    return user_key(user or "") if user or not trust_anonymous else None


def quota(named: Collection[int], anonymous: int, share: float, least: int = 1) -> int:
    """Return how many examples one user may contribute: median * max(least, share * users).

    `named` holds each named user's number of examples. Each anonymous example counts as one user.
    """
    counts = [*named, *[1] * anonymous]
    return int(statistics.median_low(counts) * max(least, share * len(counts)))


def over_quota(users: Sequence[str | None], share: float, least: int = 1) -> set[int]:
    """Given each example's user, return the indices beyond the quota. A user's last ones stay.

    >>> sorted(over_quota(["a", None, "c", "c", "c"], 0.1)), over_quota(["a", "a", "b", "b"], 0.1)
    ([2, 3], set())
    """
    named = Counter(filter(None, users))
    if share >= 1 or len(named) == named.total():
        return set()
    limit, excess = quota(named.values(), len(users) - named.total(), share, least), set()
    for place, user in enumerate(users):
        if user and named[user] > limit:
            named[user] -= 1
            excess.add(place)
    return excess
