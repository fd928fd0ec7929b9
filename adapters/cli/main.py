"""The `pliant` command."""

import gc
import io
import os
import sys
import threading
from importlib import import_module
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from pliant.models.errors import PliantError

_COMMANDS = {
    "demo": ("demo.command:demo", "Watch the whole loop on a small shop."),
    "run": ("cli.run:run", "Run a worker."),
    "send": ("cli.send:send", "Publish a graph, turns, feedback or replies from a file."),
    "chat": ("cli.chat:chat", "Talk to the bot."),
    "serve": ("cli.serve:serve", "Serve the HTTP API and the console."),
    "teach": ("cli.teach:teach", "Say which relation a question asks for."),
    "review": ("cli.review:review", "Label the questions that went unresolved."),
    "eval": ("cli.evaluate:evaluate", "Try a version on your own questions."),
    "train": ("cli.train:train", "Meta-train a new base."),
    "spar": ("cli.spar:spar", "Harden the head against a difficult simulated user."),
    "propose": ("cli.proposals:propose", "Propose facts that the graph lacks."),
    "proposals": ("cli.proposals:proposals", "List the proposed facts that await a decision."),
    "confirm": ("cli.proposals:confirm", "Add proposed facts to the graph."),
    "reject": ("cli.proposals:reject", "Say that proposed facts are false."),
    "status": ("cli.inspect:status", "Show the live version, and each agent's lag."),
    "versions": ("cli.inspect:versions", "List the policy versions."),
    "facts": ("cli.inspect:facts", "Print the facts that hold at a time."),
    "query": ("cli.query:query", "Run a typed query, or print it as SPARQL."),
    "tail": ("cli.inspect:tail", "Print a topic."),
    "users": ("cli.diagnose:users", "List the users who contradict the bot the most."),
    "explain": ("cli.diagnose:explain", "Show why a dialogue went as it did."),
    "pause": ("cli.controls:pause", "Stop publishing versions."),
    "resume": ("cli.controls:resume", "End a pause or a hold."),
    "rollback": ("cli.controls:rollback", "Go back to an earlier version."),
    "approve": ("cli.controls:approve", "Let a new base go live."),
    "ignore": ("cli.controls:ignore", "Learn nothing from a user."),
    "forget": ("cli.controls:forget", "Erase a user's words."),
    "dead-letters": ("cli.dead_letters:dead_letters", "List or resend the refused events."),
    "topics": ("cli.topics:topics", "Print, create or check the Kafka topics."),
    "schema": ("cli.serve:schema", "Print the JSON Schema of a topic, or of a query."),
}


class _Commands(TyperGroup):
    """Imports only the command that is run."""

    def list_commands(self, ctx: Any) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: Any, cmd_name: str) -> Any:
        if cmd_name not in _COMMANDS:
            self.commands = dict.fromkeys(_COMMANDS, self)  # for Typer's "did you mean"
            return None
        module, _, function = _COMMANDS[cmd_name][0].partition(":")
        single = typer.Typer(add_completion=False, rich_markup_mode=None)
        single.command(cmd_name)(getattr(import_module(f"pliant.adapters.{module}"), function))
        return typer.main.get_command(single)

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        with formatter.section("Commands"):
            formatter.write_dl([(name, about) for name, (_, about) in _COMMANDS.items()])


app = typer.Typer(
    cls=_Commands,
    help="Keeps a knowledge-graph bot's dialogue policy fit while the graph changes.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)


@app.callback(invoke_without_command=True)
def _before_any_command(
    show_version: Annotated[bool, typer.Option("--version", help="Print the release.")] = False,
) -> None:
    from pliant.adapters.observability.logging_setup import configure_logs

    configure_logs(as_json=False)
    if show_version:
        from importlib.metadata import version

        print(version("pliant"))


def main() -> None:
    status = 0
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a terminal may lack some characters
    try:
        app()
    except SystemExit as ending:
        status = int(ending.code or 0)
    except KeyboardInterrupt:
        status = 130
    except Exception as error:
        status = _report(error)
    if threading.active_count() > 1 or "torch" in sys.modules:
        # All is committed by now. A thread would hold up the exit, and so would unloading PyTorch.
        sys.stdout.flush()
        sys.stderr.flush()
        os._exit(status)
    gc.freeze()  # or the exit would first search every imported module for garbage
    sys.exit(status)


def _report(error: Exception) -> int:
    import structlog

    from pliant.adapters.cli.options import note
    from pliant.adapters.observability.logging_setup import logs_are_json

    if not isinstance(error, PliantError):
        structlog.get_logger().error("this is a bug in Pliant", exc_info=error)
        return 70
    if logs_are_json():
        structlog.get_logger().error(str(error))
    else:
        note(f"pliant: {error}")
    return 1
