"""A graph in an embedded log of its own, loaded through the command line."""

import json
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any


@contextmanager
def deployed(deltas: Iterable[dict[str, Any]], settings: str) -> Iterator[tuple[str, Path]]:
    """Yield the log's address and the settings file, once a worker has taken the graph in."""
    with tempfile.TemporaryDirectory() as scratch:
        address, config = str(Path(scratch, "log")), Path(scratch, "pliant.yaml")
        config.write_text(settings)
        flags = ("--log", address, "--config", str(config))
        run_command(
            "send", "graph", "-", *flags, stdin="".join(json.dumps(d) + "\n" for d in deltas)
        )
        run_command("run", "--until-idle", *flags)
        yield address, config


def run_command(*words: str, stdin: str = "") -> None:
    command = [sys.executable, "-m", "pliant", *words]
    done = subprocess.run(command, input=stdin, capture_output=True, text=True, timeout=900)
    if done.returncode:
        raise RuntimeError(f"`pliant {words[0]}` failed: {done.stderr[-3000:]}")
