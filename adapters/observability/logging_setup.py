"""Setting up structlog and Python's logging, for commands and for library use."""

import logging
import os
import sys

import structlog


def configure_logs(as_json: bool, verbose: bool = False) -> None:
    """Log to standard error. Libraries repeat Pliant's errors at length, so they need `verbose`."""
    shared: list[structlog.typing.Processor] = [
        structlog.processors.add_log_level,
        structlog.processors.TimeStamper(fmt="iso"),
        structlog.processors.format_exc_info,
    ]
    renderer: structlog.typing.Processor = structlog.processors.JSONRenderer()
    if not as_json:
        renderer = structlog.dev.ConsoleRenderer(
            colors=sys.stderr.isatty(), exception_formatter=structlog.dev.plain_traceback
        )
    structlog.configure(
        [*shared, renderer], logger_factory=structlog.WriteLoggerFactory(sys.stderr)
    )
    handler = logging.StreamHandler(sys.stderr)
    handler.setFormatter(structlog.stdlib.ProcessorFormatter(renderer, foreign_pre_chain=shared))
    # Never below INFO: at DEBUG a Kafka client prints its login exchange.
    handler.setLevel(logging.INFO if verbose else logging.CRITICAL + 1)
    logging.basicConfig(
        handlers=[handler], level=logging.INFO if verbose else logging.WARNING, force=True
    )
    logging.captureWarnings(True)
    os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")
    for library in ("HF_HUB", "TRANSFORMERS"):  # these libraries install their own handlers
        os.environ.setdefault(f"{library}_VERBOSITY", "error")


def keep_logs_off_stdout() -> None:
    """Send a `Bot`'s logs to Python's logging, unless the host program has set up structlog."""
    if not structlog.is_configured():
        structlog.configure(
            [
                structlog.processors.format_exc_info,
                structlog.processors.LogfmtRenderer(key_order=["event"]),
            ],
            logger_factory=lambda *_: logging.getLogger("pliant"),
        )


def logs_are_json() -> bool:
    return isinstance(structlog.get_config()["processors"][-1], structlog.processors.JSONRenderer)
