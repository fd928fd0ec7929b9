"""Reading a library of stock replies from a table or from JSON Lines."""

from collections.abc import Iterator

from pliant.adapters.files.graph_files import Format, format_of
from pliant.adapters.files.jsonl import read_json_lines
from pliant.adapters.files.source import Item, Source
from pliant.adapters.files.tables import read_table
from pliant.models.errors import InputError

_COLUMNS = {
    "reply": ("reply", "id", "回复"),
    "text": ("text", "内容"),
    "domain": ("domain", "领域"),
}


def read_library(source: Source, domain: str | None, sheet: str | None) -> Iterator[Item]:
    """Yield a `reply` delta or an error for each row. `domain` is the default domain."""
    first_seen: dict[tuple[str, str], tuple[int, object]] = {}
    is_table = format_of(source) is Format.TABLE
    for line, row in _rows(source, sheet) if is_table else read_json_lines(source):
        if not isinstance(row, dict):
            yield Item(line, row)
            continue
        event = row | {"op": "reply", "domain": row.get("domain") or domain}
        key = str(event["domain"]), str(event.get("reply"))
        first, text = first_seen.setdefault(key, (line, event.get("text")))
        if event["domain"] is None:
            yield Item(line, InputError("names no domain: add that column, or give --domain"))
        elif is_table and text != event.get("text"):
            yield Item(line, InputError(f"gives another text to the reply of line {first}"))
        else:
            yield Item(line, event)


def _rows(source: Source, sheet: str | None) -> Iterator[Item]:
    table = read_table(source, [_COLUMNS["reply"], _COLUMNS["text"]], sheet)
    columns = {field: table.column(*names) for field, names in _COLUMNS.items()}
    for line, cells in table.rows:
        if isinstance(cells, InputError):
            yield Item(line, cells)
        else:  # Leave out empty cells, so that an empty text is refused and withdraws no reply.
            row = {field: cells[n] for field, n in columns.items() if n is not None and cells[n]}
            yield Item(line, row)
