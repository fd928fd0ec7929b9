"""Splitting users between the challenger and the live version, by a salted hash."""

import hashlib


def is_in_canary(user: str, salt: str, share: float) -> bool:
    """Return whether a user meets the challenger. A user who does still does at a larger share.

    >>> sum(is_in_canary(f"u{n}", "salt", 0.05) for n in range(10_000))
    508
    """
    hashed = hashlib.sha256(f"{salt}:{user}".encode(errors="replace")).digest()
    return int.from_bytes(hashed[:4]) < share * 2**32
