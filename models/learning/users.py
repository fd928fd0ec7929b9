"""How much one user may teach."""

import hashlib
import re
import statistics
from collections import Counter
from collections.abc import Sequence

ERASED = "[erased]"
"""What stands in a stored episode for the question of a user who was forgotten."""

_KEY = re.compile(r"#[0-9a-f]{16}")


def user_key(user: str) -> str:
    """What stands for a user in the agents' state, and in the record of an erasure.

    >>> user_key("u1"), user_key(user_key("u1")) == user_key("u1")
    ('#92994d683f4e6ad5', True)
    """
    if user.startswith("#") and _KEY.fullmatch(user):
        return user
    return "#" + hashlib.blake2b(user.encode(errors="replace"), digest_size=8).hexdigest()


def surplus(users: Sequence[str | None], share: float, least: int = 1) -> set[int]:
    """The places of the examples that are beyond their users' allowance. The latest count.

    A user counts for `least` times as many as the median user, and for more only as far as `share`
    of what a crowd of such users supplies. Each None is a user of their own.

    >>> sorted(surplus(["a", "b", "c", "c", "c"], 0.1)), surplus(["a", "a", "b", "b"], 0.1)
    ([2, 3], set())
    """
    if share >= 1 or len({*users, None}) - 1 == len(users) - users.count(None):
        return set()
    named = Counter(filter(None, users))
    counts = [*named.values(), *[1] * (len(users) - named.total())]
    allowance = int(statistics.median_low(counts) * max(least, share * len(counts)))
    places = set()
    for place, user in enumerate(users):
        if user and named[user] > allowance:
            named[user] -= 1
            places.add(place)
    return places
