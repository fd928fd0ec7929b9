"""Installs Pliant as a user would, and times the demo outside the checkout."""

import json
import os
import subprocess
import sys
import time
import venv
from pathlib import Path

from benchmarks import ROOT


def demo_seconds(scratch: Path) -> dict[str, float]:
    """Time the demo of the last commit, from a wheel and from git. A failure counts as 1e9 s."""
    source = scratch / "source"
    subprocess.run(["git", "clone", "--quiet", str(ROOT), str(source)], check=True)
    build = [sys.executable, "-m", "build", "--outdir", str(scratch / "dist"), str(source)]
    subprocess.run(build, check=True, capture_output=True)
    venv.create(scratch / "venv", with_pip=True)
    programs = scratch / "venv" / "bin"
    pip = [str(programs / "pip"), "--quiet"]
    seconds = {}
    env = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    wheel = next((scratch / "dist").glob("*.whl"))
    for name, requirement in (("wheel", str(wheel)), ("git", f"git+{ROOT.resolve().as_uri()}")):
        subprocess.run([*pip, "install", requirement], cwd=scratch, env=env, check=True)
        started = time.monotonic()
        command = [str(programs / "pliant"), "demo", "--json"]
        demo = subprocess.run(command, cwd=scratch, env=env, stdout=subprocess.PIPE, check=False)
        learned = not demo.returncode and _has_learned(json.loads(demo.stdout))
        seconds[name] = time.monotonic() - started if learned else 1e9
        subprocess.run([*pip, "uninstall", "--yes", "pliant"], env=env, check=True)
    return seconds


def _has_learned(demo: dict[str, dict[str, int]]) -> bool:
    return demo["new_after"]["right_at_once"] > demo["new_before"]["right_at_once"]
