"""A worker's Prometheus metrics and health endpoints."""

import threading
import time
from collections.abc import Callable, Iterable, Iterator
from socketserver import ThreadingMixIn
from wsgiref.simple_server import WSGIRequestHandler, WSGIServer, make_server
from wsgiref.types import StartResponse, WSGIEnvironment

from prometheus_client import CollectorRegistry, Histogram, ProcessCollector, make_wsgi_app
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from pliant.adapters.observability.score_metrics import ScoreMetrics
from pliant.models.errors import InputError
from pliant.streams.client.lag import PROCESSOR_NAMES, processor_name
from pliant.streams.log.interface import Log
from pliant.streams.log.topics import Topic
from pliant.streams.processors.failures import TRAINER
from pliant.streams.runtime.worker import Worker

_SAMPLE_SECONDS = 1.0
_READY_SECONDS = 15.0
_ALIVE_SECONDS = 300.0  # longer than a write may wait for a broker, or a large snapshot take


class Monitor(Collector):
    """The WSGI app for /metrics, /healthz and /readyz.

    It samples on the worker's own thread, so that a scrape never touches a processor. The worker
    is healthy if it tried to sample lately, and ready if a sample succeeded lately.
    """

    def __init__(self, worker: Worker, open_log: Callable[[], Log]) -> None:
        self._worker = worker
        self._scores = ScoreMetrics(open_log)
        self._ignored: frozenset[str] | None = None  # None unless this worker runs the controller
        self._metrics: list[Metric] = []
        self._tried_at = time.monotonic()
        self._sampled_at = -_READY_SECONDS
        registry = CollectorRegistry()
        registry.register(self)
        ProcessCollector(registry=registry)
        jobs = Histogram(
            "pliant_adaptation_seconds",
            "Time from the start of a training job to its result",
            ["kind"],
            buckets=(0.05, 0.1, 0.25, 0.5, 1, 2, 5, 15, 60, 300),
            registry=registry,
        )
        self._metrics_app = make_wsgi_app(registry)
        worker.on_job = lambda kind, seconds: jobs.labels(kind).observe(seconds)
        worker.after_timer = self._sample

    def collect(self) -> Iterable[Metric]:
        ignored = self._ignored
        return self._metrics if ignored is None else self._metrics + self._scores.collect(ignored)

    def __call__(self, request: WSGIEnvironment, respond: StartResponse) -> Iterable[bytes]:
        if request["PATH_INFO"] == "/metrics":
            body: Iterable[bytes] = self._metrics_app(request, respond)
            return body
        checks = {
            "/healthz": time.monotonic() - self._tried_at < _ALIVE_SECONDS,
            "/readyz": time.monotonic() - self._sampled_at < _READY_SECONDS
            and self._worker.is_warm,
        }
        statuses = {True: "200 OK", False: "503 Service Unavailable", None: "404 Not Found"}
        status = statuses[checks.get(request["PATH_INFO"])]
        respond(status, [("Content-Type", "text/plain")])
        return [status.encode() + b"\n"]

    def _sample(self) -> None:
        if time.monotonic() - self._sampled_at >= _SAMPLE_SECONDS:
            self._tried_at = time.monotonic()
            self._metrics = [*self._stream_metrics(), *self._model_metrics()]
            controller = self._worker.controller
            self._ignored = frozenset(controller.state.controls.ignored) if controller else None
            self._sampled_at = time.monotonic()

    def _stream_metrics(self) -> Iterator[Metric]:
        worker = self._worker
        labels = ["agent", "topic", "partition"]
        lag = GaugeMetricFamily(
            "pliant_lag_records", "Records that wait for a stream processor", labels=labels
        )
        state = GaugeMetricFamily(
            "pliant_agent_state", "A stream processor's counts", labels=[*labels, "count"]
        )
        for partition, end in worker.log.ends(worker.partition_tasks).items():
            task = worker.partition_tasks[partition]
            label_values = [processor_name(partition), partition.topic, str(partition.number)]
            lag.add_metric(label_values, end - task.offset)
            for name, count in task.processor.counts().items():
                state.add_metric([*label_values, name], count)
        yield from (lag, state)
        for name, about, counts in (
            ("pliant_records_read", "Records processed, replays included", worker.records_read),
            ("pliant_events_written", "Events that processors published", worker.events_written),
        ):
            counter = CounterMetricFamily(name, about, labels=["topic"])
            for topic, count in counts.items():
                counter.add_metric([topic], count)
            yield counter
        letters = worker.events_written[Topic.DEAD_LETTERS]
        yield CounterMetricFamily("pliant_dead_letters", "Events that were refused", letters)
        set_aside = CounterMetricFamily(
            "pliant_set_aside", "Valid events and examples that hit a bug", labels=["agent"]
        )
        for name in (*PROCESSOR_NAMES, TRAINER):
            set_aside.add_metric([name], worker.tally.set_aside[name])
        yield set_aside
        cpu = CounterMetricFamily(
            "pliant_agent_cpu_seconds", "CPU time on records and snapshots", labels=["agent"]
        )
        for name in PROCESSOR_NAMES:
            cpu.add_metric([name], worker.cpu_seconds[name])
        yield cpu

    def _model_metrics(self) -> Iterator[Metric]:
        if controller := self._worker.controller:
            live = controller.latest.live if controller.latest else 0
            yield GaugeMetricFamily(
                "pliant_live_version", "The version that bots should serve", live
            )
            success = GaugeMetricFamily(
                "pliant_task_success_ratio", "Success in recent rated dialogues", labels=["task"]
            )
            for task, rate in controller.success_rates().items():
                success.add_metric([task], rate)
            yield success


class _Server(ThreadingMixIn, WSGIServer):
    daemon_threads = True

    def handle_error(self, request: object, client_address: object) -> None:
        """Stay silent when a scraper hangs up."""


class _QuietHandler(WSGIRequestHandler):
    timeout = 10

    def log_message(self, format: str, *args: object) -> None:
        """Do not log each scrape."""


def serve_monitor(monitor: Monitor, host: str, port: int) -> None:
    try:
        server = make_server(host, port, monitor, _Server, _QuietHandler)
    except OSError as error:
        raise InputError(f"cannot serve metrics on {host}:{port}: {error.strerror}") from None
    threading.Thread(target=server.serve_forever, name="pliant-monitor", daemon=True).start()
