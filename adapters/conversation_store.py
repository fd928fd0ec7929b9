"""The contexts of a bot's recent conversations, in bounded memory."""

import threading
from collections.abc import MutableMapping

from cachetools import TTLCache

MAX_CHARACTERS = 32_000_000

_OVERHEAD = 400  # bytes that an entry takes beside its context


class ConversationStore:
    """Keeps each conversation's context until it falls silent, or newer ones need the room."""

    def __init__(self, seconds: float, max_characters: int = MAX_CHARACTERS) -> None:
        self._contexts: MutableMapping[str, tuple[str, int]] = TTLCache(
            max_characters, seconds, getsizeof=lambda entry: entry[1]
        )
        self._lock = threading.Lock()

    def get(self, conversation: str) -> str:
        with self._lock:
            return self._contexts.get(conversation, ("", 0))[0]

    def put(self, conversation: str, context: str) -> None:
        with self._lock:
            if context:
                size = len(conversation) + len(context) + _OVERHEAD
                self._contexts[conversation] = (context, size)
            else:
                self._contexts.pop(conversation, None)
