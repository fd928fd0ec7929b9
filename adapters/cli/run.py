"""`pliant run`."""

import gc
import signal
import sys
import threading
from contextlib import closing
from typing import Annotated

import structlog
import typer

from pliant.adapters.cli.options import ConfigOption, LogOption
from pliant.adapters.link_prediction.background_job import BackgroundPredictor
from pliant.adapters.link_prediction.factory import require_extra
from pliant.adapters.log_factory import DEFAULT_LOG, open_log
from pliant.adapters.observability.logging_setup import configure_logs
from pliant.adapters.observability.metrics import Monitor, serve_monitor
from pliant.adapters.operations.worker import make_worker, run_worker
from pliant.adapters.settings import load_settings
from pliant.models.errors import PliantError
from pliant.streams.runtime.worker import Mode

_GC_THRESHOLD = 200_000

_logger = structlog.get_logger()


def run(
    until_idle: Annotated[
        bool, typer.Option("--until-idle", help="Exit once all input is processed and learned.")
    ] = False,
    strict: Annotated[
        bool, typer.Option("--strict", help="Exit with 1 if a job failed, or an event hit a bug.")
    ] = False,
    accept_loss: Annotated[
        bool, typer.Option("--accept-loss", help="Go on even if needed records have expired.")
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
    """Run a worker, which processes all input, refits the models and publishes new versions.

    Without a worker, bots still answer, but they see no new facts and learn nothing.

    \b
    Examples:
      pliant run --until-idle
      pliant run --log kafka://127.0.0.1:9092 --metrics-port 9464
    """
    configure_logs(as_json or not sys.stderr.isatty(), verbose)
    stop, interrupted = threading.Event(), threading.Event()

    def interrupt(*_: object) -> None:
        interrupted.set()
        stop.set()

    for signum in (signal.SIGINT, signal.SIGTERM):
        signal.signal(signum, interrupt)
    settings = load_settings(config)
    if settings.proposals.on_new_relation:
        require_extra()
    worker = make_worker(log, settings, Mode(until_idle, accept_loss))
    if port := metrics_port or settings.metrics.port:
        monitor = Monitor(worker, lambda: open_log(log, settings))
        serve_monitor(monitor, settings.metrics.host, port)
    gc.freeze()
    gc.set_threshold(_GC_THRESHOLD)  # a batch makes many objects, and no cycles
    _logger.info("worker started", log=log)
    predictor = BackgroundPredictor(log, settings) if settings.proposals.on_new_relation else None
    if predictor and not until_idle:
        threading.Thread(target=predictor.poll_forever, args=(worker,), daemon=True).start()
    run_worker(worker, stop)
    if predictor and until_idle and not interrupted.is_set():
        for signum in (signal.SIGINT, signal.SIGTERM):  # link prediction does not check `stop`
            signal.signal(signum, signal.SIG_DFL)
        with closing(open_log(log, settings)) as opened_log:
            predictor.poll(opened_log)
    _logger.info("worker stopped")
    if strict and (worker.tally.failed_jobs or worker.tally.set_aside.total()):
        raise PliantError(
            f"failed training jobs: {worker.tally.failed_jobs}; events and examples set aside: "
            f"{worker.tally.set_aside.total()}. See `pliant versions` and `pliant dead-letters`"
        )
