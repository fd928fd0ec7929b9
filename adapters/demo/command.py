"""`pliant demo`."""

import subprocess
import sys
import tempfile
import threading
import webbrowser
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Annotated, Any

import msgspec
import typer

from pliant.adapters.cli.options import (
    ConfigOption,
    JsonOption,
    PortOption,
    note,
    print_json,
    print_rows,
)
from pliant.adapters.demo.scenario import run_scenario
from pliant.adapters.demo.traffic import send_traffic
from pliant.adapters.encoders.loading import EncoderError, full_name, load_encoder
from pliant.adapters.http.launch import serving
from pliant.adapters.log_factory import open_log
from pliant.adapters.settings import Settings, load_settings
from pliant.models.embeddings import NGRAM
from pliant.models.errors import InputError, PliantError
from pliant.streams.log.topics import INPUTS

_QUESTION_SETS = {"new": "the new relation", "old": "the old relations", "queries": "loads"}


def demo(
    log: Annotated[
        str | None,
        typer.Option(help="An empty log to use and keep. Default: a temporary folder."),
    ] = None,
    serve: Annotated[
        bool, typer.Option("--serve", help="Then open the console on the demo's data.")
    ] = False,
    port: PortOption = None,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Watch the learning loop on a small shop: a relation arrives, and the bot learns it."""
    settings = _with_working_encoder(load_settings(config))
    with tempfile.TemporaryDirectory(prefix="pliant-demo-") as scratch:
        address = log or str(Path(scratch, "log"))
        with closing(open_log(address, settings)) as opened:
            if any(opened.ends(opened.partitions(*INPUTS)).values()):
                raise InputError(f"{address} is not empty, and the demo would add its shop to it")
        with _worker(address, settings, Path(scratch)):
            say = (lambda _: None) if as_json else (lambda line: print(line, flush=True))
            measured = run_scenario(address, settings, say)
            if as_json:
                print_json({"encoder": settings.encoder, **measured})
            else:
                _print_table(measured)
            if serve:
                _open_console(address, settings, port)


def _open_console(address: str, settings: Settings, port: int | None) -> None:
    note("")
    note("More customers come in, to give the console something to show.")
    send_traffic(address, settings)
    with serving(address, settings, None, port) as (link, run):
        note(f"The console is at {link} until you press Ctrl-C.")
        if sys.stdout.isatty():
            threading.Thread(target=webbrowser.open, args=(link,), daemon=True).start()
        run()


def _print_table(measured: dict[str, Any]) -> None:
    print()
    rows = [
        {"unseen_questions": f"{measured[f'{key}_{when}']['questions']} on {name}", "when": when}
        | measured[f"{key}_{when}"]
        for key, name in _QUESTION_SETS.items()
        for when in ("before", "after")
    ]
    print_rows(rows, ("unseen_questions", "when", "right_at_once", "right", "wrong"), False)


def _with_working_encoder(settings: Settings) -> Settings:
    """Fall back to the n-gram encoder if the default one cannot be loaded."""
    try:
        load_encoder(full_name(settings.encoder))
    except EncoderError:
        if settings.encoder != Settings().encoder:
            raise
        note("The model hub cannot be reached, so the demo uses the built-in n-gram encoder.")
        return msgspec.structs.replace(settings, encoder=NGRAM)
    return settings


@contextmanager
def _worker(address: str, settings: Settings, scratch: Path) -> Iterator[None]:
    """Run `pliant run` in a subprocess. If it dies, show the end of its output."""
    config, worker_log = scratch / "pliant.yaml", scratch / "worker.log"
    config.write_bytes(msgspec.yaml.encode(settings))
    pliant = [sys.executable, "-P", "-m", "pliant"]
    command = [*pliant, "run", "--log", address, "--config", str(config)]
    with worker_log.open("wb") as output, subprocess.Popen(command, stderr=output) as worker:
        try:
            yield
        except PliantError:
            if worker.poll():
                note(worker_log.read_text(encoding="utf-8", errors="replace")[-1000:])
            raise
        finally:
            worker.terminate()
