"""Where log lines go, and in what form."""

import logging
import os
import sys

import structlog


def configure_logs(as_json: bool, verbose: bool = False) -> None:
    """For a command. The libraries' lines repeat our errors at length, so they need `verbose`."""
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
    for library in ("HF_HUB", "TRANSFORMERS"):  # these bring handlers of their own
        os.environ.setdefault(f"{library}_VERBOSITY", "error")


def keep_logs_off_stdout() -> None:
    """For a Bot in someone's program. Unless they set up structlog, use Python's logging."""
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
