"""Tables as one Excel workbook, in which numbers are numbers, dates are dates and text is never a formula."""

import datetime
import io
import re
from collections.abc import Sequence
from decimal import Decimal

import xlsxwriter
from xlsxwriter.format import Format
from xlsxwriter.worksheet import Worksheet

from beanrecon.core.errors import Refusal
from beanrecon.core.money import decimals, decimals_written
from beanrecon.core.tables import Cells, HeadingRow, Table, TotalRow, cell_text
from beanrecon.core.text import printable

# Excel's limits.
_MOST_ROWS = 1_048_576
_LONGEST_TEXT = 32_767
_LONGEST_SHEET_NAME = 31
_LONGEST_HEADING = 62  # two of them, with each character doubled, fit the 255 of a header
_FIRST_YEAR = 1900

_WIDEST_COLUMN = 60  # characters
_MEASURED_ROWS = 500  # for a column's width
_STYLES: dict[type, dict[str, object]] = {HeadingRow: {"bold": True}, TotalRow: {"bold": True, "top": 1}}


def workbook(tables: Sequence[Table], title: str, day: datetime.date) -> bytes:
    """A sheet for each table, with its header in the first row and its notes under the last.

    `day` stands as the time of creation, so that the same tables give the same bytes.
    """
    out = io.BytesIO()
    book = xlsxwriter.Workbook(out, {"in_memory": True})
    book.set_properties(
        {"title": printable(title), "created": datetime.datetime(day.year, day.month, day.day)}
    )
    formats = _Formats(book)
    for table in tables:
        sheet = book.add_worksheet(sheet_name(table))
        sheet.set_header(f"&L{_header_text(title)}&R{_header_text(table.title)}")
        _write_table(sheet, table, formats)
    book.close()
    return out.getvalue()


def _header_text(text: str) -> str:
    """Text for a printed page's header, where & starts a code."""
    return printable(text)[:_LONGEST_HEADING].replace("&", "&&")


def sheet_name(table: Table) -> str:
    """The name of a table's sheet: its own name in words."""
    return re.sub(r"[\W_]+", " ", table.name).capitalize()[:_LONGEST_SHEET_NAME]


class _Formats(dict[tuple[type, str | int], Format]):
    """(Kind of row, number format or number of decimals) -> the cell's format, made when first asked for."""

    def __init__(self, book: xlsxwriter.Workbook) -> None:
        super().__init__()
        self._book = book
        self.header = [
            book.add_format({"bold": True, "bottom": 1, "align": side}) for side in ("left", "right")
        ]

    def __missing__(self, key: tuple[type, str | int]) -> Format:
        kind, shown = key
        pattern = shown if isinstance(shown, str) else f"#,##0.{'0' * shown}".rstrip(".")
        align = {"align": "left"} if pattern.startswith("yyyy") else {}
        self[key] = self._book.add_format({"num_format": pattern, **align, **_STYLES.get(kind, {})})
        return self[key]


def _write_table(sheet: Worksheet, table: Table, formats: _Formats) -> None:
    rows = [*table.rows, TotalRow(table.total)] if table.total else table.rows
    notes = [*table.problems, *table.notes]
    if len(rows) + len(notes) + 2 > _MOST_ROWS:
        raise Refusal(
            f"The table {table.name} has {len(rows):,} rows, and a sheet holds {_MOST_ROWS:,}. "
            "Choose a shorter period, or CSV."
        )
    measured = [table.header, *rows[:_MEASURED_ROWS], *rows[-1:]]
    for column, (name, is_numeric) in enumerate(zip(table.header, table.numeric, strict=True)):
        _write_text(sheet, 0, column, printable(name), formats.header[is_numeric])
        longest = max(len(cell_text(row[column])) for row in measured)
        sheet.set_column(column, column, min(longest + 3, _WIDEST_COLUMN))
    for number, row in enumerate(rows, 1):
        _write_row(sheet, number, row, formats, table.currency_of(row))
    for number, note in enumerate(notes, len(rows) + 2):
        _write_row(sheet, number, [note], formats)
    sheet.freeze_panes(1, 0)
    sheet.repeat_rows(0)
    sheet.set_landscape()
    sheet.fit_to_pages(1, 0)


def _write_row(sheet: Worksheet, number: int, row: Cells, formats: _Formats, currency: str = "") -> None:
    kind, fewest_decimals = type(row), min(decimals(currency), 2)
    text_format = formats[kind, "General"] if kind in _STYLES else None
    for column, value in enumerate(row):
        if value is None:
            continue
        if isinstance(value, Decimal):
            places = max(decimals_written(value), fewest_decimals)
            sheet.write_number(number, column, float(value), formats[kind, places])
        elif isinstance(value, datetime.date) and value.year >= _FIRST_YEAR:
            pattern = "yyyy-mm-dd hh:mm" if isinstance(value, datetime.datetime) else "yyyy-mm-dd"
            sheet.write_datetime(number, column, value, formats[kind, pattern])
        elif isinstance(value, int):
            sheet.write_number(number, column, value, formats[kind, "0"])
        elif text := printable(str(value))[:_LONGEST_TEXT]:
            _write_text(sheet, number, column, text, text_format)


def _write_text(sheet: Worksheet, number: int, column: int, text: str, cell_format: Format | None) -> None:
    if text.startswith("<r>") and text.endswith("</r>"):
        # XlsxWriter takes such a string for its own markup, and would copy it into the file unescaped.
        sheet.write_rich_string(number, column, text[0], text[1], text[2:], *filter(None, [cell_format]))
    else:
        sheet.write_string(number, column, text, cell_format)
