"""`pliant chat`."""

import sys
import uuid
from collections.abc import Callable
from contextlib import ExitStack, closing
from dataclasses import asdict
from functools import partial
from typing import Annotated

import typer

from pliant.adapters.bot import Bot
from pliant.adapters.cli.chat_teaching import ChatTeacher
from pliant.adapters.cli.options import (
    ConfigOption,
    JsonOption,
    LogOption,
    note,
    print_result,
    printable,
)
from pliant.adapters.cli.readings import learning_wait
from pliant.adapters.dialogue import Dialogue
from pliant.adapters.log_factory import DEFAULT_LOG, open_log
from pliant.adapters.operations.live_corrections import LiveCorrections
from pliant.models.dialogue.reply import Reply
from pliant.models.dialogue.turns import ENDINGS
from pliant.models.errors import InputError, PliantError

_HELP = "Ask a question. /good or /bad rates the last answer, /new drops the topic, /quit leaves."
_TEACHING_HELP = "To correct the bot: /readings, then /pick NUMBER or /answer A | B. Or /reply ID."
_TEACHING_COMMANDS = ("/readings", "/pick", "/answer")


def chat(
    record: Annotated[bool, typer.Option(help="Record the dialogues, to learn from them.")] = True,
    domain: Annotated[str | None, typer.Option(help="Use this domain's stock replies.")] = None,
    staff: Annotated[
        bool, typer.Option(help="Teach as staff. With --no-staff, you count as one user.")
    ] = True,
    wait: Annotated[
        bool, typer.Option(help="Wait for each new version. On a folder, run the worker too.")
    ] = True,
    role: Annotated[str | None, typer.Option(help="See only what this access role may.")] = None,
    user: Annotated[str, typer.Option(help="The user to talk as.")] = "chat",
    log: LogOption = DEFAULT_LOG,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Talk to the bot in the terminal, and teach it. What you correct is learned at once.

    \b
    /good, /bad      Rate the last answer. /bad also lists its other readings.
    /readings        List what the last question may mean, with the answers.
    /pick NUMBER     Say which of those readings was meant.
    /answer A | B    Give the right answer.
    /reply ID        Name the right stock reply.
    /new             Begin a new topic.
    /quit            Leave.

    \b
    Example:
      echo "who directed Heat?" | pliant chat --no-record
    """
    with Bot(log, config=config, record=record) as bot, ExitStack() as stack:
        start = partial(bot.start, user, domain=domain, role=role)
        start()  # raises if there is no such domain or role
        teacher = None
        if record and staff and domain is None and role is None:
            opened_log = stack.enter_context(closing(open_log(log, bot.settings)))
            waiting = stack.enter_context(closing(learning_wait(opened_log, bot.settings)))
            teacher = ChatTeacher(LiveCorrections(bot, opened_log), waiting if wait else None)
        source = "agent" if staff and role is None else "user"
        conversation = _Conversation(start, teacher, domain, source, record, as_json)
        note(f"Version {bot.version}. {conversation.help}")
        while (line := _read_line()) not in (None, "/quit"):
            try:
                if line:
                    conversation.handle(line)
            except PliantError as error:
                note(str(error))


class _Conversation:
    """A series of dialogues, in which a question may refer to the last answer."""

    def __init__(
        self,
        start: Callable[..., Dialogue],
        teacher: ChatTeacher | None,
        domain: str | None,
        source: str,
        is_recorded: bool,
        as_json: bool,
    ) -> None:
        self.help = f"{_HELP} {_TEACHING_HELP}" if teacher else _HELP
        self._start = start
        self._teacher = teacher
        self._domain = domain
        self._source = source
        self._is_recorded = is_recorded
        self._as_json = as_json
        self._id = uuid.uuid4().hex
        self._unfinished: Dialogue | None = None
        self._latest: Dialogue | None = None  # the last that was more than small talk
        self._is_stock = False  # whether a domain replied in that one

    def handle(self, line: str) -> None:
        command, _, argument = line.partition(" ")
        if line in ("/good", "/bad"):
            self._rate(line == "/good")
        elif line == "/new":
            self._id, self._unfinished = uuid.uuid4().hex, None
        elif command == "/reply":
            self._name_reply(argument.strip())
        elif command in _TEACHING_COMMANDS:
            self._correct(command, argument.strip())
        elif line.startswith("/"):
            note(self.help)
        elif self._is_pick(line):
            self._correct("/pick", line)
        else:
            self._answer(line)

    def _is_pick(self, line: str) -> bool:
        """Return whether a line is the number of a listed reading that is no open option."""
        if not (self._teacher and self._teacher.lists(line)):
            return False
        return self._unfinished is None or int(line) > len(self._unfinished.options)

    def _answer(self, line: str) -> None:
        dialogue = self._unfinished or self._start(conversation=self._id)
        reply = dialogue.say(line)
        self._print(reply)
        self._unfinished = dialogue if self._domain or reply.action not in ENDINGS else None
        if self._teacher and reply.correction:
            self._teacher.after_correction(**reply.correction)
        if reply.action == "answer" and reply.query is None and not reply.reply:  # small talk
            return
        self._latest, self._is_stock = dialogue, reply.domain is not None
        if self._teacher:
            self._teacher.after_reply(dialogue.id, reply)

    def _rate(self, is_right: bool) -> None:
        dialogue = self._latest
        if dialogue is None or (dialogue is self._unfinished and is_right and not self._domain):
            raise InputError("There is no answer to rate yet.")
        if self._teacher and not self._is_stock:
            self._teacher.rate(dialogue.id, is_right)
        else:
            turn = dialogue.last_turn if self._domain else None
            source = self._source if self._teacher else "user"
            dialogue.feedback(success=is_right, source=source, turn=turn)
            note("Noted." if self._is_recorded else "With --no-record, a rating is not kept.")

    def _name_reply(self, reply: str) -> None:
        if self._latest is None:
            raise InputError("There is no question to correct yet.")
        self._latest.feedback(reply=reply, source=self._source)
        self._unfinished = self._unfinished if self._domain else None
        sent = "The label is sent. A worker (`pliant run`) will learn it."
        note(sent if self._is_recorded else "With --no-record, a label is not kept.")

    def _correct(self, command: str, argument: str) -> None:
        if self._teacher is None:
            raise InputError(
                f"{command} does not work with --no-record, --no-staff, --domain or --role."
            )
        if self._latest is None:
            raise InputError("There is no question to correct yet.")
        if command == "/readings":
            self._teacher.show_readings(self._latest.id)
            return
        if command == "/pick":
            self._teacher.pick(self._latest.id, argument)
        else:
            self._teacher.answer(self._latest.id, argument)
        self._unfinished = None

    def _print(self, reply: Reply) -> None:
        if reply.rows and not self._as_json:  # a table keeps its line breaks; other text may not
            print(*map(printable, reply.text.split("\n")), sep="\n")
        else:
            print_result(asdict(reply), reply.text, self._as_json)
        sys.stdout.flush()  # before the notes that follow on standard error


def _read_line() -> str | None:
    if sys.stdin.isatty():
        print("> ", end="", file=sys.stderr, flush=True)
    line = sys.stdin.buffer.readline()
    return line.decode(sys.stdin.encoding, errors="replace").strip() if line else None
