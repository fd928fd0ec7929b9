"""Calling a command's function in the test's own process, which saves the seconds of start-up."""

import io
import json
from contextlib import redirect_stdout, suppress

import typer


def call(system, command, *arguments, **options):
    """Run a command on the system's log with `--json`, and return the rows that it prints."""
    with io.TextIOWrapper(io.BytesIO()) as out, redirect_stdout(out):
        with suppress(typer.Exit):
            command(*arguments, log=system.address, config=system.config, as_json=True, **options)
        out.seek(0)
        return [json.loads(line) for line in out]
