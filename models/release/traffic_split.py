"""Who meets the challenger."""

import hashlib


def is_in_canary(user: str, salt: str, share: float) -> bool:
    """Stable while a challenger ramps up: whoever is in stays in.

    >>> sum(is_in_canary(f"u{n}", "salt", 0.05) for n in range(10_000))
    508
    """
    hashed = hashlib.sha256(f"{salt}:{user}".encode(errors="replace")).digest()
    return int.from_bytes(hashed[:4]) < share * 2**32
