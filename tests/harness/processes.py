"""Real processes for benchmarks and tests: a broker, workers, and pytest."""

import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Self
from xml.etree import ElementTree

from benchmarks.targets import Target

ROOT = Path(__file__).parents[2]
LAUNCHER = ROOT / "infra" / "kafka" / "run"
PLIANT = (sys.executable, "-m", "pliant")


def free_port() -> int:
    """Return a port in TIME_WAIT, which a server may bind but the kernel gives to no one else."""
    with (
        socket.create_server(("127.0.0.1", 0)) as probe,
        socket.create_connection(probe.getsockname()),
    ):
        probe.accept()[0].close()
        return int(probe.getsockname()[1])


def wait_for(
    condition: Callable[[], object], what: str, seconds: float = 90, pause: float = 0.05
) -> float:
    """Poll until a condition holds, and return how many seconds that took."""
    started = time.monotonic()
    while not condition():
        if time.monotonic() - started > seconds:
            raise TimeoutError(f"waited {seconds} s for {what}")
        time.sleep(pause)
    return time.monotonic() - started


class Broker:
    """Apache Kafka, through infra/kafka/run."""

    def __init__(self, folder: Path, *settings: str, port: int | None = None) -> None:
        self.port = port or free_port()
        self.server = f"127.0.0.1:{self.port}"
        self.url = f"kafka://{self.server}"
        self._folder = folder
        self._settings = settings

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.kill()

    def start(self) -> None:
        self._folder.mkdir(parents=True, exist_ok=True)
        output = self._folder / "broker.log"
        command = [str(LAUNCHER), str(self.port), str(self._folder), *self._settings]
        with output.open("ab") as file:
            self._process = subprocess.Popen(command, stdout=file, stderr=file)

        def is_listening() -> bool:
            if self._process.poll() is not None:
                raise RuntimeError(f"the broker did not start: {output.read_text()[-2000:]}")
            with socket.socket() as probe:
                return probe.connect_ex(("127.0.0.1", self.port)) == 0

        wait_for(is_listening, "the broker", seconds=300)

    def kill(self) -> None:
        self._process.kill()
        self._process.wait()


def start_worker(
    address: str,
    config: Path,
    output: Path,
    *flags: str,
    program: Sequence[str] = PLIANT,
    environment: Mapping[str, str] | None = None,
) -> subprocess.Popen[bytes]:
    with output.open("ab") as file:
        command = [*program, "run", "--log", address, "--config", str(config), *flags]
        return subprocess.Popen(command, stderr=file, cwd=ROOT, env=environment)


@contextmanager
def running_worker(
    address: str, config: Path, output: Path, *flags: str
) -> Iterator[subprocess.Popen[bytes]]:
    with start_worker(address, config, output, *flags) as worker:
        try:
            yield worker
        finally:
            worker.terminate()


def settle(address: str, config: Path) -> None:
    """Run a worker until it has nothing left to do."""
    command = [*PLIANT, "run", "--until-idle", "--log", address, "--config", str(config)]
    done = subprocess.run(command, capture_output=True, text=True, timeout=900, check=False)
    if done.returncode:
        raise RuntimeError(f"the worker failed: {done.stderr[-3000:]}")


def tests_pass(name: str, *selection: str) -> Target:
    """Return a benchmark target that these tests all pass. A skipped test does not count."""
    with tempfile.TemporaryDirectory() as scratch:
        results = Path(scratch, "results.xml")
        command = [sys.executable, "-m", "pytest", "-q", f"--junitxml={results}", *selection]
        subprocess.run(command, cwd=ROOT, check=False)
        cases = list(ElementTree.parse(results).iter("testcase"))
    passed = sum(
        all(part.tag not in ("failure", "error", "skipped") for part in case) for case in cases
    )
    return Target(name, passed, f"all {len(cases)}", 0 < passed == len(cases))
