"""`pliant run`."""

import gc
import signal
import sys
import threading
from typing import Annotated

import structlog
import typer

from pliant.adapters.cli.options import ConfigOption, LogOption
from pliant.adapters.logs import configure_logs
from pliant.adapters.monitor import Monitor, serve_monitor
from pliant.adapters.running import make_worker, run_worker
from pliant.adapters.settings import load_settings
from pliant.adapters.wiring import DEFAULT_LOG
from pliant.streams.worker import Mode

_OBJECTS_A_COLLECTION = 200_000

_logger = structlog.get_logger()


def run(
    until_idle: Annotated[
        bool, typer.Option("--until-idle", help="Exit once all input is processed and learned.")
    ] = False,
    accept_loss: Annotated[
        bool, typer.Option("--accept-loss", help="Go on although needed records have expired.")
    ] = False,
    metrics_port: Annotated[
        int | None,
        typer.Option(min=1, max=65535, help="Serve /metrics, /healthz and /readyz on this port."),
    ] = None,
    verbose: Annotated[
        bool, typer.Option("--verbose", help="Also log what the Kafka clients report.")
    ] = False,
    log: LogOption = DEFAULT_LOG,
    config: ConfigOption = None,
    as_json: Annotated[bool, typer.Option("--json", help="Log JSON even to a terminal.")] = False,
) -> None:
    """Run a worker: version the graph, score dialogues, adapt, and publish versions."""
    configure_logs(as_json or not sys.stderr.isatty(), verbose)
    stop = threading.Event()
    for ending in (signal.SIGINT, signal.SIGTERM):
        signal.signal(ending, lambda *_: stop.set())
    settings = load_settings(config)
    worker = make_worker(log, settings, Mode(until_idle, accept_loss))
    if port := metrics_port or settings.metrics.port:
        serve_monitor(Monitor(worker), settings.metrics.host, port)
    gc.freeze()
    gc.set_threshold(_OBJECTS_A_COLLECTION)  # a batch makes many objects, and no cycles
    _logger.info("worker started", log=log)
    run_worker(worker, stop)
    _logger.info("worker stopped")
