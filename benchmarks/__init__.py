"""Pliant's benchmarks, each behind a make target, and the scripts that build the shipped models."""

from pathlib import Path

ROOT = Path(__file__).parents[1]
