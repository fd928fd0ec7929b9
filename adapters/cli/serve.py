"""`pliant serve` and `pliant schema`."""

import json
import sys
from typing import Annotated

import msgspec
import structlog
import typer

from pliant.adapters.cli.options import ConfigOption, JsonOption, LogOption, PortOption
from pliant.adapters.http.launch import serving
from pliant.adapters.log_factory import DEFAULT_LOG
from pliant.adapters.observability.logging_setup import configure_logs
from pliant.adapters.settings import load_settings
from pliant.models.errors import InputError
from pliant.models.query.query import Query
from pliant.streams.events import outputs, validation

SCHEMAS: dict[str, object] = {**validation.SCHEMAS, **outputs.SCHEMAS, "query": Query}


def serve(
    host: Annotated[
        str | None, typer.Option(help="The address to serve on. Default: 127.0.0.1.")
    ] = None,
    port: PortOption = None,
    log: LogOption = DEFAULT_LOG,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Serve the HTTP API and the web console. Learning also needs a worker (`pliant run`).

    Any host but loopback needs a bearer token for clients in PLIANT_TOKEN. The console's token is
    PLIANT_OPERATOR_TOKEN. If that is not set, one is generated, and logged in the console's link.

    \b
    Example:
      pliant serve --port 8080
    """
    configure_logs(as_json or not sys.stderr.isatty())
    settings = load_settings(config)
    with serving(log, settings, host, port) as (url, run):
        structlog.get_logger().info("serving", console=url)
        run()


def schema(
    topic: Annotated[str, typer.Argument(help=f"One of {', '.join(SCHEMAS)}.")],
    log: LogOption = DEFAULT_LOG,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Print the JSON Schema of a topic's events, or of the typed query."""
    if topic not in SCHEMAS:
        raise InputError(f"there is no schema for {topic}; choose from {', '.join(SCHEMAS)}")
    dialect = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
    print(json.dumps(dialect | msgspec.json.schema(SCHEMAS[topic]), indent=None if as_json else 1))
