"""`beanrecon controls`."""

import shlex
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

import click

from beanrecon.cli.options import by_option, example, json_option, ledger_argument, month_option
from beanrecon.cli.output import finish, print_json, say
from beanrecon.core.errors import Refusal
from beanrecon.core.text import count

if TYPE_CHECKING:
    from beanrecon.books import Books
    from beanrecon.controls.findings import Evidence, Report

_LISTED = 5  # of the documents that one "not checked" stands for


@click.command(
    epilog=example(
        "controls main.beancount --month 2026-03",
        'controls main.beancount --dismiss 3fa85c1e --reason "Two deliveries, both received"',
    )
)
@ledger_argument
@month_option
@click.option("--all", "with_dismissed", is_flag=True, help="List dismissed findings too.")
@click.option("--dismiss", "ids", metavar="ID", multiple=True, help="Dismiss this finding. Can be repeated.")
@click.option("--reason", metavar="TEXT", help="Why the finding needs no action.")
@by_option
@json_option
def controls(
    ledger: Path,
    month: str | None,
    with_dismissed: bool,
    ids: tuple[str, ...],
    reason: str | None,
    by: str | None,
    as_json: bool,
) -> None:
    """List what in the books deserves a second look.

    Looks for bills entered or paid twice, unverified bank details, pay outside the roster, split purchases,
    revenue in the wrong month, personal card spending and text addressed to an AI.
    """
    from beanrecon.actions.dismissing import dismiss
    from beanrecon.actions.writer import editing
    from beanrecon.books import load_books
    from beanrecon.reports.findings import controls_json, is_complete

    if bool(ids) != (reason is not None):
        raise Refusal("--dismiss and --reason go together. Name the finding, and say why it needs no action.")
    if ids:
        with editing(ledger, by) as writer:
            change = dismiss(writer.books, ids, reason or "")
            writer.commit(change)
            books = writer.books
        if not as_json:
            for record in change.records:
                say(
                    f"Dismissed {record.text('finding')[:8]}. Its record in the audit log is {record.id[:8]}."
                )
    else:
        books = load_books(ledger)
    report = books.controls_with_documents()
    if as_json:
        print_json(controls_json(books, report, month))
    else:
        _print_missing_input(books, report)
        _print_findings(books, report, month, with_dismissed)
        if report.open(month):
            command = f"beanrecon controls {shlex.quote(str(ledger))} --dismiss ID --reason TEXT"
            say(f"To dismiss one: {command}", dim=True)
    finish(bool(report.open(month)) or not is_complete(books, report))


def _print_missing_input(books: "Books", report: "Report") -> None:
    for problem in books.problems:
        say(f"Incomplete: {problem.message} {problem.remedy}", "red")
    for error in report.errors:
        say(f"{books.place(error.source)}: {error.message}", "red")
    for each in report.gaps:
        say(f"Not checked, {each.check}: {each.reason}", "yellow")
        _print_entries(books, each.entries[:_LISTED])


def _print_findings(books: "Books", report: "Report", month: str | None, with_dismissed: bool) -> None:
    still_open = report.open(month)
    dismissed = [finding for finding in report.of_month(month) if finding.dismissal]
    shown = still_open + dismissed if with_dismissed else still_open
    for finding in shown:
        say()
        say(f"{finding.id[:8]}  {finding.date}  {finding.check}", bold=True)
        say(f"  {finding.reason}")
        _print_entries(books, finding.entries)
        if dismissal := finding.dismissal:
            say(f"  Dismissed by {dismissal.by} (record {dismissal.record[:8]}): {dismissal.reason}")
    summary = count(len(still_open), "open finding")
    summary += f", {len(dismissed):,} dismissed." if dismissed else "."
    if unchecked := {each.check for each in report.gaps}:
        summary += f" {count(len(unchecked), 'check')} could not be made in full."
    say()
    say(summary, bold=True)


def _print_entries(books: "Books", entries: Iterable["Evidence"]) -> None:
    for entry in entries:
        place = books.place({"filename": entry.file, "lineno": entry.line})
        say(f"    {place}  {entry.date}  {entry.description}", dim=True)
