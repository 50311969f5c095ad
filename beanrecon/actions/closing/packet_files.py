"""The close packet as files: a printable page, a CSV file for each table, or one workbook."""

import io
import re
import zipfile
from collections.abc import Iterator
from functools import cache
from itertools import groupby

import jinja2
from markupsafe import Markup

from beanrecon.actions.closing.packet import Packet
from beanrecon.core.money import money_figure
from beanrecon.core.tables import Cells, HeadingRow, Table, TotalRow, cell_text
from beanrecon.core.text import count
from beanrecon.reconcile.proof import TIES
from beanrecon.reports.chart import chart
from beanrecon_importers.garbage import paused_gc

_MAX_UNWRAPPED = 16  # characters
_WRAP_POINTS = re.compile(r"(?<=[a-z]:)(?=[A-Z])|(?<=\w{12}[_-])(?=\w{6})")


def packet_html(found: Packet) -> str:
    """The packet as a page that loads nothing, runs nothing and prints well."""
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("beanrecon"),
        autoescape=True,
        finalize=lambda value: value if isinstance(value, Markup) else cell_text(value),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters.update(
        cell=_cell_html,
        counted=count,
        figure=money_figure,
        for_reading=Table.for_reading,
        in_one_currency=_in_one_currency,
        by_account=_by_account,
    )
    with paused_gc():
        return environment.get_template("packet.html").render(packet=found, chart=chart, TIES=TIES)


def packet_csv(found: Packet) -> dict[str, bytes]:
    """File name -> content, for each table."""
    return dict(table_csv(found, name) for name in found.tables)


def table_csv(found: Packet, name: str) -> tuple[str, bytes]:
    """The file name and the content of one table. Excel reads UTF-8 only after a byte order mark."""
    return f"{found.period.label}-{name}.csv", found.tables[name].csv().encode("utf-8-sig")


def packet_zip(found: Packet) -> bytes:
    """The CSV files in one archive."""
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in packet_csv(found).items():
            archive.writestr(name, content)
    return out.getvalue()


def packet_workbook(found: Packet) -> bytes:
    """The packet as an .xlsx file, whose first sheet says what it is and what it lacks."""
    from beanrecon.core.workbook import sheet_name, workbook

    period = found.period
    rows: list[Cells] = [
        ("Period", period.label),
        ("From", period.start),
        ("To", period.end),
        ("Status", " ".join(found.verdict)),
        *(("Incomplete", text) for text in found.caveats),
        (None, None),
        HeadingRow(("Sheet", "Contents")),
        *((sheet_name(table), table.title) for table in found.shown_tables.values()),
    ]
    summary = Table("summary", "Summary", ("Books", found.title), rows)
    with paused_gc():
        return workbook([summary, *found.shown_tables.values()], f"{found.title}: {period.label}", period.end)


def _in_one_currency(table: Table) -> tuple[Table, str]:
    """A table without its column of currencies, and the currency, if there is only one."""
    if "Currency" in table.header:
        column = table.header.index("Currency")
        if len(currencies := {row[column] for row in table.rows}) == 1:
            return table.without("Currency"), str(currencies.pop())
    return table, ""


def _by_account(ledger: Table) -> Iterator[tuple[object, object, Markup]]:
    """Each account of the general ledger, its currency, and its rows as HTML.

    A template takes several times as long over the tens of thousands of rows that a year can have.
    """
    words = cache(lambda value: str(_cell_html(value)))
    for (account, currency), rows in groupby(ledger.rows, lambda row: row[:2]):
        lines = []
        for row in rows:
            start = '<tr class="total">' if isinstance(row, HeadingRow | TotalRow) else "<tr>"
            texts = "</td><td>".join(map(words, row[2:6]))
            amounts = "</td><td>".join(map(cell_text, row[6:]))
            lines.append(f"{start}<td>{texts}</td><td>{amounts}</td></tr>")
        yield account, currency, Markup("\n".join(lines))


def _cell_html(value: object) -> Markup:
    """A cell's text, in which a date or a short word stays on one line and a long account name may wrap."""
    text = cell_text(value)
    if len(text) <= _MAX_UNWRAPPED:
        return Markup('<span class="short">{}</span>').format(text)
    return Markup("<wbr>").join(_WRAP_POINTS.split(text))
