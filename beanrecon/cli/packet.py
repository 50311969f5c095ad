"""`beanrecon packet`: a period's statements and close as one HTML file, CSV files or a workbook."""

from pathlib import Path

import click

from beanrecon.cli.options import example, json_option, ledger_argument
from beanrecon.cli.output import print_json, say
from beanrecon.cli.ratios import warn
from beanrecon.core.errors import Refusal
from beanrecon.core.periods import FiscalYear, Period

_FILE = click.Path(dir_okay=False, path_type=Path)


@click.command(
    "packet",
    epilog=example(
        "packet main.beancount 2026-03 --output march.html",
        "packet main.beancount 2026-Q1 --csv q1",
        "packet main.beancount 2026 --xlsx 2026.xlsx",
    ),
)
@ledger_argument
@click.argument("period_text", metavar="PERIOD")
@click.option("--output", "-o", type=_FILE, help="Write the page here.")
@click.option(
    "--csv",
    "folder",
    type=click.Path(file_okay=False, path_type=Path),
    help="Write a CSV file for each table here.",
)
@click.option("--xlsx", type=_FILE, help="Write a workbook here, with a sheet for each table.")
@click.option(
    "--fiscal-year-start",
    "year_start",
    type=click.IntRange(1, 12),
    metavar="MONTH",
    help="The year's first month. Default: by the ledger's fiscal_year_start or Fava's fiscal-year-end.",
)
@json_option
def packet(
    ledger: Path,
    period_text: str,
    output: Path | None,
    folder: Path | None,
    xlsx: Path | None,
    year_start: int | None,
    as_json: bool,
) -> None:
    """Write the financial statements and the close of a month, a quarter or a year.

    PERIOD is like 2026-03, 2026-Q1 or 2026. With no option, the printable page goes to stdout.
    """
    from beanrecon.actions.closing.packet import packet as build_packet
    from beanrecon.actions.closing.packet_files import packet_csv, packet_html, packet_workbook
    from beanrecon.books import load_books
    from beanrecon.reports.fiscal_year import fiscal_year
    from beanrecon.store.disk import FileBatch

    Period.parse(period_text)  # refuse a slip before the load
    # Names are checked so that a slip can't overwrite the books.
    if output and output.suffix.lower() not in (".html", ".htm"):
        raise Refusal(f"The packet is a web page, and {output} is not named like one. End the name in .html.")
    if xlsx and xlsx.suffix.lower() != ".xlsx":
        raise Refusal(f"{xlsx} is not named like a workbook. End the name in .xlsx.")
    books = load_books(ledger)
    fiscal = FiscalYear(year_start) if year_start else fiscal_year(books)
    found = build_packet(books, Period.parse(period_text, fiscal))
    files = {output: packet_html(found).encode()} if output else {}
    if folder:
        files |= {folder / name: content for name, content in packet_csv(found).items()}
    if xlsx:
        files[xlsx] = packet_workbook(found)
    for path, content in files.items():
        with FileBatch(ledger) as batch:
            batch.replace(path, content)
    if as_json:
        print_json(
            {
                "caveats": found.caveats,
                "month": found.period.months[-1],
                "period": found.period,
                "locked": found.locked,
                "ready": found.ready,
                "files": list(files),
                "tables": {
                    name: {"columns": each.header, "rows": each.rows} for name, each in found.tables.items()
                },
            }
        )
        return
    warn(found.caveats, stderr=not files)
    if not files:
        click.echo(packet_html(found).encode(), nl=False)
    for path in files:
        say(f"Wrote {path}")
