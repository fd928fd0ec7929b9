"""Reading CSV, TSV and xlsx files as rows of text under a header."""

import csv
import io
import unicodedata
import zipfile
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, time
from itertools import islice
from typing import Any, NamedTuple

from pliant.adapters.files.source import Source
from pliant.models.errors import InputError

MAX_CELLS = 20_000_000
MAX_WORKBOOK_BYTES = 200_000_000

_DELIMITERS = ",\t;|"
_MAX_HEADER_ROW = 30


class Row(NamedTuple):
    line: int
    cells: list[str] | InputError


@dataclass(frozen=True)
class Table:
    header: list[str]
    rows: list[Row]
    delimiter: str | None = None
    """None for a workbook."""

    def column(self, *names: str) -> int | None:
        """Return the index of the first of these names that the header has."""
        keys = [header_key(title) for title in self.header]
        return next((keys.index(key) for key in map(header_key, names) if key in keys), None)

    def cells(self, columns: Collection[int | None]) -> Iterator[str]:
        for _, cells in self.rows:
            if isinstance(cells, list):
                yield from (cells[column] for column in columns if column is not None)


def header_key(name: str) -> str:
    """Normalise a column's name, ignoring case, spaces, hyphens and underscores."""
    spaced = unicodedata.normalize("NFKC", name).casefold().replace("_", " ").replace("-", " ")
    return "".join(spaced.split())


def read_table(
    source: Source, required: Sequence[Sequence[str]], sheet: str | None = None, hint: str = ""
) -> Table:
    """Read a table whose header is the first row with a name from each of `required`.

    Rows above the header are skipped. The delimiter is the first one that gives such a header.
    `hint` is appended to the error if there is none.
    """
    candidates: Iterator[tuple[str | None, Iterator[Row]]]
    if source.suffix in (".xlsx", ".xlsm"):
        candidates = ((None, rows) for rows in _sheets(source, sheet))
    else:
        text = source.whole_text()
        candidates = ((delimiter, _delimited_rows(text, delimiter)) for delimiter in _DELIMITERS)
    widest: list[str] = []
    for delimiter, rows in candidates:
        for _, cells in islice(rows, _MAX_HEADER_ROW):
            if isinstance(cells, list):
                keys = set(map(header_key, cells))
                if all(keys & set(map(header_key, names)) for names in required):
                    return _to_table(source, cells, rows, delimiter)
                widest = max(widest, cells, key=lambda row: sum(map(bool, row)))
    wanted = ", ".join(names[0] for names in required)
    saw = f"; the nearest row has {', '.join(filter(None, widest)):.200}" if any(widest) else ""
    raise InputError(f"{source} has no header with the columns {wanted}{saw}{hint}")


def _to_table(
    source: Source, header: list[str], rows: Iterator[Row], delimiter: str | None
) -> Table:
    """Pad the rows to the header's width, dropping empty rows and repeats of the header."""
    keys = [header_key(name) for name in header]
    for name, key in zip(header, keys, strict=True):
        if key and keys.count(key) > 1:
            raise InputError(f"{source} has the column {name} twice")
    kept: list[Row] = []
    for line, cells in rows:
        if isinstance(cells, InputError):
            kept.append(Row(line, cells))
        elif any(cells[len(header) :]):
            error = InputError(f"has {len(cells)} cells, but the header has {len(header)}")
            kept.append(Row(line, error))
        elif any(cells) and cells != header:
            kept.append(Row(line, (cells + [""] * len(header))[: len(header)]))
        if len(kept) * len(header) > MAX_CELLS:
            raise InputError(f"{source} has more than {MAX_CELLS:,} cells: split it")
    return Table(header, kept, delimiter)


def _delimited_rows(text: str, delimiter: str) -> Iterator[Row]:
    lines = io.StringIO(text, newline="")
    line = 1
    while lines.tell() < len(text):
        start = lines.tell()
        reader = csv.reader(
            iter(lines.readline, ""), delimiter=delimiter, skipinitialspace=True, strict=True
        )
        try:
            cells, length = next(reader), reader.line_num
        except csv.Error as error:
            # Go on from the next line, so that a stray quote loses only one row.
            lines.seek(start)
            cells, length = lines.readline().split(delimiter), 1
            if delimiter != "\t":  # tab-separated files often have no quoting at all
                yield Row(line, InputError(f"has a stray quote or an overlong cell ({error})"))
                line += 1
                continue
        yield Row(line, [_tidy(cell) for cell in cells])
        line += length


def _sheets(source: Source, name: str | None) -> Iterator[Iterator[Row]]:
    import openpyxl  # slow to import

    with source.binary() as file:
        data = io.BytesIO(file.read(MAX_WORKBOOK_BYTES + 1))
    try:
        if sum(part.file_size for part in zipfile.ZipFile(data).infolist()) > MAX_WORKBOOK_BYTES:
            raise InputError(
                f"{source} unpacks to over {MAX_WORKBOOK_BYTES:,} bytes: save it as CSV"
            )
        book, formulas = (openpyxl.load_workbook(data, data_only=only) for only in (True, False))
    except InputError:
        raise
    except Exception as error:  # openpyxl has no error of its own for a damaged file
        raise InputError(f"{source} is not an xlsx workbook that can be read: {error}") from None
    sheets = [tab for tab in book.worksheets if name in (None, tab.title) and tab.max_row > 1]
    if len(sheets) != 1:
        titles = ", ".join(sheet.title for sheet in book.worksheets)
        raise InputError(f"{source} has the sheets {titles}: name one that has rows with --sheet")
    return (_sheet_rows(sheet, formulas[sheet.title]) for sheet in sheets)


def _sheet_rows(sheet: Any, formulas: Any) -> Iterator[Row]:
    """Read a sheet's stored results. `formulas` is the same sheet, loaded with its formulas."""
    if sheet.max_row * sheet.max_column > MAX_CELLS:
        raise InputError(f"the sheet {sheet.title} spans more than {MAX_CELLS:,} cells")
    for cell in (cell for row in formulas.iter_rows() for cell in row if cell.data_type == "f"):
        result = sheet.cell(cell.row, cell.column)
        if result.value is None and result.data_type == "n":
            raise InputError(
                f"the formula in {cell.coordinate} has no result: open the workbook and save it"
            )
    grid = [[_cell_text(cell) for cell in row] for row in sheet.iter_rows(min_row=1, min_col=1)]
    for merged in sheet.merged_cells.ranges:  # a cell merged downwards counts in all its rows
        for row in grid[merged.min_row : merged.max_row]:
            row[merged.min_col - 1] = grid[merged.min_row - 1][merged.min_col - 1]
    return (Row(line, cells) for line, cells in enumerate(grid, 1))


def _cell_text(cell: Any) -> str:
    value = cell.value
    if isinstance(value, datetime):
        return value.date().isoformat() if value.time() == time() else value.isoformat()
    if isinstance(value, int) and set(cell.number_format) == {"0"}:
        return str(value).zfill(len(cell.number_format))  # a code, such as 007
    if isinstance(value, int | float) and not isinstance(value, bool):
        return f"{100 * value:.15g}%" if "%" in cell.number_format else f"{value:.15g}"
    return "" if value is None or cell.data_type == "e" else _tidy(str(value))


def _tidy(cell: str) -> str:
    """Trim a cell, and replace no-break spaces, which would make two ids that look the same."""
    return cell.replace("\xa0", " ").strip()
