"""`pliant chat`."""

import sys
import uuid
from dataclasses import asdict
from typing import Annotated

import typer

from pliant.adapters.bot import Bot, Dialogue
from pliant.adapters.cli.options import (
    ConfigOption,
    JsonOption,
    LogOption,
    note,
    print_result,
    printable,
)
from pliant.adapters.log_factory import DEFAULT_LOG
from pliant.models.dialogue.turns import ENDINGS
from pliant.models.errors import InputError

_HELP = "Ask a question. /good or /bad rates the last answer, /new drops the topic, /quit leaves."


def chat(
    record: Annotated[bool, typer.Option(help="Record the dialogues, to learn from them.")] = True,
    domain: Annotated[str | None, typer.Option(help="Use this domain's stock replies.")] = None,
    log: LogOption = DEFAULT_LOG,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Talk to the bot in the terminal.

    /good or /bad rates the last answer, /new forgets the entity in question, and /quit leaves.

    \b
    Example:
      echo "who directed Heat?" | pliant chat --no-record
    """
    with Bot(log, config=config, record=record) as bot:
        bot.start(domain=domain)  # raises if there is no such domain
        note(f"Version {bot.version}. {_HELP}")
        conversation = _Conversation(bot, domain, as_json)
        while (line := _read_line()) not in (None, "/quit"):
            try:
                if line:
                    conversation.handle(line)
            except InputError as error:
                note(str(error))


class _Conversation:
    """A series of dialogues, each starting with the last one's entity as its topic."""

    def __init__(self, bot: Bot, domain: str | None, as_json: bool) -> None:
        self._bot = bot
        self._domain = domain
        self._as_json = as_json
        self._id = uuid.uuid4().hex
        self._unfinished: Dialogue | None = None
        self._to_rate: Dialogue | None = None
        self._topic: str | None = None

    def handle(self, line: str) -> None:
        if line in ("/good", "/bad"):
            if self._to_rate is None:
                raise InputError("There is no answer to rate yet.")
            self._to_rate.feedback(
                success=line == "/good",
                source="user",
                turn=self._to_rate.last_turn if self._domain else None,
            )
            note("Noted.")
        elif line == "/new":
            self._unfinished = self._topic = None
        elif line.startswith("/"):
            note(_HELP)
        else:
            self._answer(line)

    def _answer(self, line: str) -> None:
        dialogue = self._unfinished or self._bot.start(
            "chat", entity=self._topic, conversation=self._id, domain=self._domain
        )
        reply = dialogue.say(line)
        if reply.rows and not self._as_json:  # a table keeps its line breaks; other text may not
            print(*map(printable, reply.text.split("\n")), sep="\n")
        else:
            print_result(asdict(reply), reply.text, self._as_json)
        self._unfinished = dialogue
        if self._domain:
            self._to_rate = dialogue
        elif reply.action in ENDINGS:
            self._unfinished, self._to_rate, self._topic = None, dialogue, reply.entity


def _read_line() -> str | None:
    if sys.stdin.isatty():
        print("> ", end="", file=sys.stderr, flush=True)
    line = sys.stdin.buffer.readline()
    return line.decode(sys.stdin.encoding, errors="replace").strip() if line else None
