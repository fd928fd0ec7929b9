"""The scores of the bot's first replies, as Prometheus metrics."""

import threading
from collections.abc import Callable, Container, Iterator, Sequence

import structlog
from prometheus_client.core import GaugeMetricFamily, Metric

from pliant.models.errors import PliantError
from pliant.streams.client.scoreboard import Scoreboard, Scored
from pliant.streams.log.interface import Log

_WINDOW = 1000  # the latest dialogues of each series
_MAX_TASKS = 20
_MAX_VERSIONS = 5
_LABELS = ("by", "name", "wordings")
_COUNTS = ("dialogues", "answered", "labelled", "checked")

_logger = structlog.get_logger()


class ScoreMetrics:
    """Reads the log when it is scraped, through a connection of its own, so no worker waits."""

    def __init__(self, open_log: Callable[[], Log]) -> None:
        self._open_log = open_log
        self._scoreboard: Scoreboard | None = None
        self._metrics: list[Metric] = []
        self._lock = threading.Lock()

    def collect(self, ignored: Container[str]) -> list[Metric]:
        """Return fresh metrics, or the last ones if another scrape is reading or the log fails."""
        if self._lock.acquire(blocking=False):
            try:
                self._scoreboard = self._scoreboard or Scoreboard(self._open_log())
                self._scoreboard.catch_up(ignored)
                self._metrics = _metrics(self._scoreboard)
            except PliantError as error:
                _logger.warning("cannot score the dialogues", reason=str(error))
            finally:
                self._lock.release()
        return self._metrics


def _metrics(scoreboard: Scoreboard) -> list[Metric]:
    shares = {
        figure: GaugeMetricFamily(f"pliant_{figure}_ratio", about, labels=_LABELS)
        for figure, about in (
            ("right_at_once", "Estimated share of first replies that were right answers"),
            ("wrong_at_once", "Estimated share of first replies that were wrong answers"),
        )
    }
    counts = GaugeMetricFamily(
        "pliant_scored_dialogues", "The dialogues behind those shares", labels=[*_LABELS, "count"]
    )
    for by, name, dialogues in _series(scoreboard):
        every = scoreboard.scores(dialogues[-_WINDOW:])
        for wordings, scores in (("all", every), ("new", every["new_wordings"])):
            for figure, family in shares.items():
                if scores[figure] is not None:
                    family.add_metric([by, name, wordings], scores[figure])
            for count in _COUNTS:
                counts.add_metric([by, name, wordings, count], scores[count])
    return [*shares.values(), counts]


def _series(scoreboard: Scoreboard) -> Iterator[tuple[str, str, Sequence[Scored]]]:
    yield "all", "all", list(scoreboard.dialogues.values())
    for task, dialogues in scoreboard.by_task()[:_MAX_TASKS]:
        yield "task", task or "none", dialogues
    latest_first = sorted(scoreboard.by_version(), key=lambda pair: -pair[1][-1].time)
    for version, dialogues in latest_first[:_MAX_VERSIONS]:  # after a rollback, an old one serves
        yield "version", str(version), dialogues
