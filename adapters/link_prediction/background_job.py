"""Proposing facts for each new relation, beside a worker. A failure is only logged."""

import time
from collections import Counter
from contextlib import closing

import structlog

from pliant.adapters.link_prediction.factory import open_link_prediction
from pliant.adapters.log_factory import Address, open_log
from pliant.adapters.model_provider import subscribe
from pliant.adapters.settings import Settings
from pliant.models.errors import PliantError
from pliant.models.graph.elements import Fact
from pliant.models.link_prediction.settings import COLD_START_FACTS, MIN_RELATION_FACTS
from pliant.streams.client.model_store import GRAPH, entries_of
from pliant.streams.client.proposals import read_proposals
from pliant.streams.log.interface import Log, read_until
from pliant.streams.runtime.worker import Worker

_POLL_SECONDS = 3.0

_logger = structlog.get_logger()


class BackgroundPredictor:
    """Polls the graph for relations that have few facts and have never had a proposal.

    Both conditions are read from the log, so a restart misses no relation. If an attempt yields no
    proposal, the next one waits until the relation's facts have doubled.
    """

    def __init__(self, address: Address, settings: Settings) -> None:
        self._address, self._settings = address, settings
        self._positions = {GRAPH: 0}
        self._sizes: Counter[str] = Counter()
        self._tried_sizes: Counter[str] = Counter()

    def poll_forever(self, worker: Worker) -> None:
        """Poll forever. Of several workers, only the one that runs the controller predicts."""
        with closing(open_log(self._address, self._settings)) as log:
            while True:
                time.sleep(_POLL_SECONDS)
                if worker.controller:
                    self.poll(log, skip_growing=True)

    def poll(self, log: Log, skip_growing: bool = False) -> None:
        """Poll once. With `skip_growing`, skip the relations whose facts are still arriving."""
        try:
            growing = self._count_new_facts(log)
            due = {
                relation
                for relation, size in self._sizes.items()
                if max(MIN_RELATION_FACTS, 2 * self._tried_sizes[relation])
                <= size
                <= COLD_START_FACTS
                and not (skip_growing and relation in growing)
            }
            self._tried_sizes |= Counter({relation: self._sizes[relation] for relation in due})
            if due and (due := due - {old.relation for old in read_proposals(log).values()}):
                self._propose(log, due)
        except Exception as error:
            is_bug = not isinstance(error, PliantError)
            _logger.warning("no facts were proposed", reason=str(error), exc_info=is_bug)

    def _count_new_facts(self, log: Log) -> Counter[str]:
        counts = Counter(
            entry.element.relation
            for record in read_until(log, self._positions, log.ends([GRAPH]))
            for entry in entries_of(record)
            if isinstance(entry.element, Fact) and isinstance(entry.element.object, str)
        )
        self._sizes += counts
        return counts

    def _propose(self, log: Log, relations: set[str]) -> None:
        from pliant.models.training.optimizer import Checkpointer  # PyTorch is slow to import

        address, settings = self._address, self._settings
        subscription = subscribe(log, settings.encoder)
        with open_link_prediction(address, log, subscription, settings, Checkpointer()) as service:
            for relation, size in service.sizes().items():
                if relation in relations and size >= MIN_RELATION_FACTS:
                    count = len(service.propose(relation))
                    _logger.info("facts proposed", relation=relation, proposals=count)
