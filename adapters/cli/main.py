"""The `pliant` command."""

import gc
import io
import os
import sys
import threading
from importlib.metadata import version
from typing import Annotated

import structlog
import typer

from pliant.adapters.cli import (
    chat,
    controls,
    dead_letters,
    diagnose,
    evaluate,
    inspect,
    review,
    run,
    send,
    serve,
    teach,
    topics,
    train,
)
from pliant.adapters.cli.options import note
from pliant.adapters.demo import command as demo
from pliant.adapters.logs import configure_logs, logs_are_json
from pliant.models.errors import PliantError

app = typer.Typer(
    help="Keeps a knowledge-graph bot's dialogue policy fit while the graph changes.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for command in (
    demo.demo,
    run.run,
    send.send,
    chat.chat,
    serve.serve,
    teach.teach,
    review.review,
    inspect.status,
    inspect.versions,
    inspect.facts,
    inspect.tail,
    train.train,
    diagnose.users,
    diagnose.explain,
    controls.pause,
    controls.resume,
    controls.rollback,
    controls.approve,
    controls.ignore,
    controls.forget,
    dead_letters.dead_letters,
    topics.topics,
    serve.schema,
):
    app.command()(command)
app.command("eval")(evaluate.evaluate)


@app.callback(invoke_without_command=True)
def _before_any_command(
    show_version: Annotated[bool, typer.Option("--version", help="Print the release.")] = False,
) -> None:
    configure_logs(as_json=False)
    if show_version:
        print(version("pliant"))


def main() -> None:
    status = 0
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a terminal may lack some characters
    try:
        app()
    except SystemExit as ending:
        status = int(ending.code or 0)
    except PliantError as error:
        status = 1
        if logs_are_json():
            structlog.get_logger().error(str(error))
        else:
            note(f"pliant: {error}")
    except Exception:
        status = 70
        structlog.get_logger().exception("this is a bug in Pliant")
    if threading.active_count() > 1 or "torch" in sys.modules:
        # All is committed by now. A thread would hold up the exit, and so would unloading PyTorch.
        sys.stdout.flush()
        sys.stderr.flush()
        os._exit(status)
    gc.freeze()  # or the exit would first search every imported module for garbage
    sys.exit(status)
