"""Proposing for each relation that arrives, beside a worker. No failure here stops that."""

import time
from collections import Counter
from contextlib import closing

import structlog

from pliant.adapters.link_prediction.factory import open_link_prediction
from pliant.adapters.log_factory import Address, open_log
from pliant.adapters.model_provider import subscribed
from pliant.adapters.settings import Settings
from pliant.models.errors import PliantError
from pliant.models.graph.elements import Fact
from pliant.models.link_prediction.settings import FEW_FACTS, LEAST_OWN_FACTS
from pliant.streams.client.model_store import GRAPH, entries_of
from pliant.streams.client.proposals import read_proposals
from pliant.streams.log.interface import Log, read_until
from pliant.streams.runtime.worker import Worker

_LOOK_SECONDS = 3.0

_logger = structlog.get_logger()


class BackgroundPredictor:
    """A relation is due while it is young and has had no proposals, so a restart misses none.

    If a try brings none, the next waits until its facts have doubled.
    """

    def __init__(self, address: Address, settings: Settings) -> None:
        self._address, self._settings = address, settings
        self._positions = {GRAPH: 0}
        self._sizes: Counter[str] = Counter()
        self._tried: Counter[str] = Counter()

    def watch(self, worker: Worker) -> None:
        """Of several workers, the one that has the steward does it."""
        with closing(open_log(self._address, self._settings)) as log:
            while True:
                time.sleep(_LOOK_SECONDS)
                if worker.controller:
                    self.look(log, is_patient=True)

    def look(self, log: Log, is_patient: bool = False) -> None:
        """If patient, it leaves a relation alone while its facts are still coming."""
        try:
            growing = self._count_new_facts(log)
            due = {
                relation
                for relation, size in self._sizes.items()
                if max(LEAST_OWN_FACTS, 2 * self._tried[relation]) <= size <= FEW_FACTS
                and not (is_patient and relation in growing)
            }
            self._tried |= Counter({relation: self._sizes[relation] for relation in due})
            if due and (due := due - {each.relation for each in read_proposals(log).values()}):
                self._propose(log, due)
        except Exception as error:
            is_bug = not isinstance(error, PliantError)
            _logger.warning("no facts were proposed", reason=str(error), exc_info=is_bug)

    def _count_new_facts(self, log: Log) -> Counter[str]:
        counts = Counter(
            each.element.relation
            for record in read_until(log, self._positions, log.ends([GRAPH]))
            for each in entries_of(record)
            if isinstance(each.element, Fact) and isinstance(each.element.object, str)
        )
        self._sizes += counts
        return counts

    def _propose(self, log: Log, relations: set[str]) -> None:
        from pliant.models.training.optimizer import Checkpointer  # PyTorch is slow to import

        subscription = subscribed(log, self._settings.encoder)
        with open_link_prediction(
            self._address, log, subscription, self._settings, Checkpointer()
        ) as link_prediction:
            for relation, size in link_prediction.sizes().items():
                if relation in relations and size >= LEAST_OWN_FACTS:
                    count = len(link_prediction.propose(relation))
                    _logger.info("facts proposed", relation=relation, proposals=count)
