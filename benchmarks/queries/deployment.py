"""A graph in an embedded log of its own, loaded through the command line."""

import json
import subprocess
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from tests.harness.processes import PLIANT, settle


@contextmanager
def deployed(deltas: Iterable[dict[str, Any]], settings: str) -> Iterator[tuple[str, Path]]:
    """Yield the log's address and the settings file, once a worker has taken the graph in."""
    with tempfile.TemporaryDirectory() as scratch:
        address, config = str(Path(scratch, "log")), Path(scratch, "pliant.yaml")
        config.write_text(settings)
        command = [*PLIANT, "send", "graph", "-", "--log", address, "--config", str(config)]
        lines = "".join(json.dumps(delta) + "\n" for delta in deltas)
        done = subprocess.run(command, input=lines, capture_output=True, text=True, check=False)
        if done.returncode:
            raise RuntimeError(f"the graph was refused: {done.stderr[-2000:]}")
        settle(address, config)
        yield address, config
