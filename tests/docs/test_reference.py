"""The manual names the settings, commands and files that exist, and no others."""

import re

from msgspec import Struct
from typer.main import get_command

from pliant import Settings
from pliant.adapters.cli.main import app
from pliant.adapters.settings import SECTION_FIELDS
from tests.harness.processes import ROOT

_SECTION_NAMES = {field: section for section, field in SECTION_FIELDS.items()}
_FILE_ENDINGS = (".csv", ".json", ".jsonl", ".yaml")
_FOLDERS = "adapters|benchmarks|examples|infra|models|streams|tests"


def code_spans(page):
    """Return the text of each span in backticks, outside fenced blocks."""
    prose = re.sub(r"^ *```.*?^ *```", "", (ROOT / page).read_text(), flags=re.DOTALL | re.M)
    return set(re.findall(r"`([^`]+)`", prose))


def setting_keys(section, prefix=""):
    """Yield the full dotted key of each setting, such as `controller.shifts.sample`."""
    for field in section.__struct_fields__:
        value = getattr(section, field)
        key = prefix + field if prefix else _SECTION_NAMES.get(field, field)
        if isinstance(value, Struct):
            yield from setting_keys(value, f"{key}.")
        else:
            yield key


def test_every_setting_is_documented():
    assert set(setting_keys(Settings())) - code_spans("docs/reference/settings.md") == set()


def test_every_documented_setting_exists():
    keys = set(setting_keys(Settings()))
    sections = {key.rpartition(".")[0] for key in keys}
    dotted = [
        span
        for span in code_spans("docs/reference/settings.md")
        if re.fullmatch(r"[a-z_]+(\.[a-z_]+)+", span) and not span.endswith(_FILE_ENDINGS)
    ]
    assert dotted
    assert set(dotted) - keys - sections == set()


def test_every_command_is_documented():
    page = (ROOT / "docs" / "reference" / "commands.md").read_text()
    # A command counts only where it opens a paragraph or a table row. A passing mention does not.
    documented = set(re.findall(r"(?:\n\n|\n\| )`pliant ([a-z-]+)[ `]", page))
    assert set(get_command(app).list_commands(None)) - documented == set()


def test_every_path_in_the_manual_exists():
    missing = [
        (page.name, path)
        for page in (ROOT / "README.md", *(ROOT / "docs").rglob("*.md"))
        for span in code_spans(page)
        for path in re.findall(rf"(?<!\S)(?:{_FOLDERS})/[\w./*-]*", span)
        if not any(ROOT.glob(path))
    ]
    assert missing == []
