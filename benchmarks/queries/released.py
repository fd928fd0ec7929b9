"""Running a command on the released code, with the dependencies that are installed now.

Pliant's internal modules have other paths there. So whatever `--released` imports may use only the
names that `pliant` exports, and the command.
"""

import os
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from benchmarks import ROOT

RELEASED = "861fb8a"
SOURCE_FOLDERS = ("pliant", "adapters", "models", "streams")


def run_released(command: Sequence[str], capture: bool = True) -> str:
    """Run a command in which `pliant`, the package and the program, is the released commit's.

    The commit is exported and put first on PYTHONPATH, which comes before an installed package.
    `benchmarks` is still this checkout's. Returns the standard output, if it is captured.
    """
    with tempfile.TemporaryDirectory() as scratch:
        export = Path(scratch).resolve()
        archive = subprocess.check_output(["git", "archive", RELEASED, *SOURCE_FOLDERS], cwd=ROOT)
        subprocess.run(["tar", "-x"], input=archive, cwd=export, check=True)
        environment = os.environ | {"PYTHONPATH": os.pathsep.join((str(export), str(ROOT)))}
        require_imports_from(export, environment)
        output = subprocess.PIPE if capture else None
        done = subprocess.run(
            command, cwd=export, env=environment, stdout=output, text=True, check=True
        )
        return done.stdout or ""


def require_imports_from(export: Path, environment: dict[str, str]) -> None:
    """Raise unless the `pliant` program beside this Python loads its code from `export`.

    The acceptance scripts call that program. If it ran this checkout, the comparison would be of
    the checkout with itself, and could not fail.
    """
    program = Path(sys.executable).parent / "pliant"
    imports = subprocess.run(
        [program, "--help"],
        cwd=export,
        env=environment | {"PYTHONVERBOSE": "1"},
        capture_output=True,
        text=True,
        check=True,
    ).stderr
    if str(export / "pliant" / "adapters") not in imports or f"{ROOT / 'pliant'}/" in imports:
        raise RuntimeError(f"{program} does not run the code in {export}")
