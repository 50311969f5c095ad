"""`beanrecon explain`."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from beanrecon.cli.options import example, json_option, ledger_argument
from beanrecon.cli.output import print_json, progress, say
from beanrecon.core.money import money

if TYPE_CHECKING:
    from beanrecon.books import Books
    from beanrecon.core.rows import Row
    from beanrecon.matching.explain import Clue, Explanation


@click.command(epilog=example("explain main.beancount 7f3a9c01"))
@ledger_argument
@click.argument("target", metavar="ID")
@json_option
def explain(ledger: Path, target: str, as_json: bool) -> None:
    """Show why a line matched, and why each near miss did not.

    ID is the start of the id of a statement line, a posting or a group, or a posting's FILE:LINE.
    """
    from beanrecon.actions.deciding.decisions import find_rows
    from beanrecon.books import load_books
    from beanrecon.cli.showing import show_problems
    from beanrecon.matching.explain import explain_row
    from beanrecon.reports.reconciliation import completeness, explanation_json

    with progress("Matching"):
        books = load_books(ledger)
        row = find_rows(books, target)[0]
        found = explain_row(books.pools, row, books.group_of)
    if as_json:
        print_json(completeness(books.problems) | explanation_json(books, found))
    else:
        show_problems(books.problems, ledger)
        _show(books, found)


def _show(books: "Books", found: "Explanation") -> None:
    from beanrecon.cli.showing import show_group

    say(_line(found.row), bold=True)
    if group := found.group:
        state = "Needs review" if group.review else "Settled"
        say(f"{state}, with a confidence of {group.confidence:.2%}.")
        show_group(books, group)
    else:
        say("It was booked before the first statement, and no line pairs with it.")
    if found.clues:
        say("\nEvidence, for (+) and against (-)", bold=True)
        _show_clues(found.clues)
    if found.near_misses:
        say("\nNear misses", bold=True)
    elif not (group and group.settled_by):
        say("\nNo other row comes near.")
    for miss in found.near_misses:
        say(f"  {_line(miss.row)}", "yellow")
        say(f"    {miss.why_not}")
        _show_clues(miss.clues)


def _line(row: "Row") -> str:
    text = " ".join(": ".join(filter(None, (row.payee, row.text))).split())
    return f"{row.id[:8]}  {row.date}  {money(row.amount)}  {text}"


def _show_clues(clues: Sequence["Clue"]) -> None:
    for clue in clues:
        say(f"    {clue.weight:+5.1f}  {clue.text}", dim=True)
