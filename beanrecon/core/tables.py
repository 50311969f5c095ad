"""Tables, and their text for a terminal and as CSV. Their HTML comes from `templates/table.html`."""

import csv
import dataclasses
import io
import textwrap
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import zip_longest

from beanrecon.core.money import ZERO, decimals, money, money_figure
from beanrecon.core.text import plain, printable

Cells = Sequence[object]  # text, numbers, dates or None

_GAP = "   "
_NARROWEST = 8  # characters to which a column of text may be wrapped


class Figure(str):
    """Text that is aligned like a number, such as "12.5%"."""


class HeadingRow(tuple[object, ...]):
    """A row that names the rows below it."""

    style = "topic"  # its class in HTML


class TotalRow(tuple[object, ...]):
    """A row that sums some of the rows above it."""

    style = "total"


def like(row: Cells, cells: Cells) -> Cells:
    """Other cells, as a heading or a total if the row is one."""
    return type(row)(cells) if isinstance(row, HeadingRow | TotalRow) else cells


@dataclass(frozen=True, slots=True)
class Table:
    """Rows of plain values, with what a reader needs to know about them."""

    name: str  # in JSON and in file names
    title: str
    header: Sequence[str]
    rows: Sequence[Cells]
    notes: Sequence[str] = ()
    total: Cells = ()  # shown under the rows, and left out of CSV
    problems: Sequence[str] = ()  # these need a person
    keys: Sequence[str] = ()  # the field names, in a table made by `of_records`
    currency: str = ""  # of its amounts, if it has no column named Currency

    @classmethod
    def of_records(
        cls,
        name: str,
        title: str,
        record_type: type,
        records: Iterable[object],
        *,
        summed: Sequence[str] = (),
        notes: Sequence[str] = (),
        problems: Sequence[str] = (),
    ) -> "Table":
        """A table with a column for each field of a dataclass, and a total of the `summed` fields.

        A field's heading is its name in words, or else the "heading" in its metadata.
        """
        fields = dataclasses.fields(record_type)
        keys = [field.name for field in fields]
        header = [
            field.metadata.get("heading", field.name.replace("_", " ").capitalize()) for field in fields
        ]
        rows = [[getattr(record, key) for key in keys] for record in records]
        sums = {key: sum((row[keys.index(key)] or ZERO for row in rows), ZERO) for key in summed}
        total = ["Total", *(sums.get(key) for key in keys[1:])] if sums and rows else []
        return cls(name, title, header, rows, notes, total, problems, keys)

    @property
    def records(self) -> list[dict[str, object]]:
        """Each row by field name, for JSON."""
        return [dict(zip(self.keys, row, strict=True)) for row in self.rows]

    @property
    def numeric(self) -> list[bool]:
        """For each column, whether it holds numbers and so is aligned to the right."""
        return [
            any(type(row[index]) in (Decimal, int, Figure) for row in self.rows)
            for index in range(len(self.header))
        ]

    def currency_of(self, row: Cells) -> str:
        """The currency of a row's amounts, or "" if that is not known."""
        if "Currency" not in self.header:
            return self.currency
        return str(row[self.header.index("Currency")] or "")

    def for_reading(self) -> "Table":
        """The table with its amounts as figures where their currency has no decimals, as yen has none."""

        def shown(row: Cells, currency: str) -> Cells:
            if decimals(currency):
                return row
            figures = (Figure(money_figure(x, currency)) if isinstance(x, Decimal) else x for x in row)
            return like(row, tuple(figures))

        rows = [shown(row, self.currency_of(row)) for row in self.rows]
        total = shown(self.total, self.currency_of(self.rows[-1])) if self.rows else self.total
        return dataclasses.replace(self, rows=rows, total=total)

    def without(self, column: str) -> "Table":
        """The table without the column that has this heading."""
        index = self.header.index(column)

        def cut(row: Cells) -> Cells:
            return like(row, (*row[:index], *row[index + 1 :]))

        header = [*self.header[:index], *self.header[index + 1 :]]
        return dataclasses.replace(self, header=header, rows=list(map(cut, self.rows)), total=cut(self.total))

    def csv(self) -> str:
        """The header and the rows as CSV."""
        return csv_text(self.header, self.rows)


def cell_text(value: object) -> str:
    """A value as people read it, with nothing in it that could command a terminal."""
    if value is None:
        return ""
    return money(value) if isinstance(value, Decimal) else printable(str(value))


def csv_text(header: Sequence[str], rows: Iterable[Cells]) -> str:
    """Rows as CSV in which no text can run as a spreadsheet formula."""
    out = io.StringIO()
    csv.writer(out, lineterminator="\n").writerows(map(_csv_cell, row) for row in (header, *rows))
    return out.getvalue()


def _csv_cell(value: object) -> object:
    if isinstance(value, str):
        is_formula = value.lstrip().startswith(("=", "+", "-", "@"))
        return f"'{printable(value)}" if is_formula else printable(value)
    return plain(value) if isinstance(value, Decimal) else value


def terminal_lines(table: Table, width: int | None = None) -> tuple[list[str], list[str]]:
    """The lines of the header, and those of the rows and the total. All have the table's full width.

    Text is wrapped so that the table fits `width` if it can. Numbers are never broken. This is done here
    because rich takes seconds over the thousands of rows that a report can have.
    """
    table = table.for_reading()
    rows = [table.header, *table.rows, table.total] if table.total else [table.header, *table.rows]
    cells = [[cell_text(value).replace("\t", " ").split("\n") for value in row] for row in rows]
    numeric = table.numeric
    widths = [max(_width(line) for cell in column for line in cell) for column in zip(*cells, strict=True)]
    if width is not None:
        widths = _narrowed(widths, numeric, width)

    def lines(row: list[list[str]]) -> Iterator[str]:
        wrapped = [_wrapped(cell, room) for cell, room in zip(row, widths, strict=True)]
        for parts in zip_longest(*wrapped, fillvalue=""):
            yield _GAP.join(map(_padded, parts, widths, numeric))

    return list(lines(cells[0])), [line for row in cells[1:] for line in lines(row)]


def _narrowed(widths: list[int], numeric: list[bool], most: int) -> list[int]:
    """The widths with the widest text columns cut down, as little as makes the table fit."""
    room = most - len(_GAP) * (len(widths) - 1)
    for limit in range(max(most, _NARROWEST), _NARROWEST - 1, -1):
        cut = [
            each if is_number else min(each, limit) for each, is_number in zip(widths, numeric, strict=True)
        ]
        if sum(cut) <= room:
            break
    return cut


def _wrapped(lines: list[str], width: int) -> list[str]:
    if all(_width(line) <= width for line in lines):
        return lines
    from rich.cells import chop_cells

    # textwrap counts characters, and some scripts' characters are two cells wide.
    by_word = [part for line in lines for part in textwrap.wrap(line, width, break_on_hyphens=False)]
    return [piece for part in by_word for piece in chop_cells(part, width)]


def _padded(text: str, width: int, to_the_right: bool) -> str:
    padding = " " * (width - _width(text))
    return padding + text if to_the_right else text + padding


def _width(text: str) -> int:
    """The terminal cells that a text takes."""
    if text.isascii():
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)
