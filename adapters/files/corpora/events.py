"""Converting a corpus into input events, as if staff had conducted its dialogues."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from enum import StrEnum

from pliant.adapters.files.corpora.babi import read_babi
from pliant.adapters.files.corpora.base import LoggedDialogue, build_library
from pliant.adapters.files.corpora.multiwoz import read_multiwoz
from pliant.adapters.files.corpora.sgd import read_sgd
from pliant.adapters.files.source import Source
from pliant.models.errors import InputError
from pliant.streams.log.topics import Topic

_Event = tuple[Topic, dict[str, object]]


class Corpus(StrEnum):
    SGD = "sgd"
    MULTIWOZ = "multiwoz"
    BABI = "babi"


def read_corpus(
    corpus: Corpus, source: Source, domain: str | None, limit: int | None, by_slot: bool
) -> Iterator[_Event]:
    """Yield each domain's library, built from the whole file, and `limit` of its dialogues."""
    if corpus is Corpus.BABI:
        dialogues = [read._replace(domain=domain or read.domain) for read in read_babi(source)]
    else:
        dialogues = list((read_sgd if corpus is Corpus.SGD else read_multiwoz)(source, by_slot))
    domains = by_domain(dialogues)
    if not domains or (domain and domain not in domains):
        found = ", ".join(domains) or "none"
        raise InputError(
            f"{source} has no dialogues of {domain or 'one domain'}; it has {found:.300}"
        )
    for name in [domain] if domain else domains:
        for reply, text in build_library(domains[name]).items():
            yield Topic.GRAPH_DELTAS, {"op": "reply", "domain": name, "reply": reply, "text": text}
        for dialogue in domains[name][:limit]:
            yield from _events_of(dialogue)


def by_domain(dialogues: Iterable[LoggedDialogue]) -> dict[str, list[LoggedDialogue]]:
    found = defaultdict(list)
    for dialogue in dialogues:
        found[dialogue.domain].append(dialogue)
    return dict(sorted(found.items()))


def _events_of(dialogue: LoggedDialogue) -> Iterator[_Event]:
    # Add a hash of the content, because a corpus reuses its ids in each of its splits.
    digest = hashlib.blake2b(repr(dialogue.turns).encode(), digest_size=4).hexdigest()
    ids: dict[str, object] = {"dialogue": f"{dialogue.domain}/{dialogue.id}/{digest}"}
    for number, (said, reply, _) in enumerate(dialogue.turns):
        action = {"action": "reply", "reply": reply} if reply else {"action": "hand_off"}
        turn = {"turn": number, "domain": dialogue.domain, "text": said}
        yield Topic.DIALOGUE_TURNS, ids | turn | action
    yield Topic.FEEDBACK, ids | {"id": "corpus", "success": True, "source": "agent"}
