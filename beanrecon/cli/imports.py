"""`beanrecon import` and `beanrecon unimport`."""

import dataclasses
import shlex
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

import click

from beanrecon.cli import options
from beanrecon.cli.options import FILE, by_option, example, json_option, ledger_argument
from beanrecon.cli.output import finish, print_json, progress, say
from beanrecon.core.errors import Refusal
from beanrecon.core.money import money_figure
from beanrecon.core.text import count
from beanrecon_importers.remedies import Give, Remedy

if TYPE_CHECKING:
    from beanrecon.actions.importing.plan import Plan
    from beanrecon.actions.importing.store import Outcome

_Command = TypeVar("_Command", bound=Callable[..., object])


def _per_file(flag: str, value: str, text: str) -> Callable[[_Command], _Command]:
    """An option that can be repeated, each time for some of the files."""
    return click.option(flag, multiple=True, metavar=f"[FILES=]{value}", help=text)


@click.command(
    "import",
    epilog=example(
        "import main.beancount march.csv --account Assets:Bank:Checking",
        "import main.beancount ~/Downloads/*.ofx",
        "import main.beancount *.csv --account 'bank*=Assets:Checking' --account 'card*=Liabilities:Card'",
        'import main.beancount card.csv --account Liabilities:Card --closing-balance "412.80 on 2026-03-14"',
    ),
)
@ledger_argument
@click.argument("files", nargs=-1, required=True, type=FILE)
@_per_file("--account", "ACCOUNT", "The account of files that the ledger can't place. Also NUMBER=ACCOUNT.")
@_per_file("--dates", "ymd|dmy|mdy", "The order of year, month and day in the file.")
@_per_file(
    "--signs", "as-is|flipped", "as-is if spending is negative in the file, flipped if it is positive."
)
@_per_file("--encoding", "NAME", "The file's encoding, such as cp1251. The account remembers it.")
@_per_file("--opening-balance", "N", "The balance before the first row, for a PDF whose own can't be found.")
@_per_file("--closing-balance", '"N [CUR] [on DATE]"', "The balance on DATE, else after the last row.")
@_per_file("--period", "FROM..TO", "The days that the file covers, both included.")
@_per_file("--currency", "CUR", "For a file that names none. Default: the account's, else the ledger's.")
@_per_file(
    "--as",
    "statement|report",
    "For a processor's file: the account's own statement, or a report on what is paid out to it.",
)
@click.option("--open", "open_account", is_flag=True, help="Open the account if the ledger doesn't.")
@click.option("--config", type=FILE, help="Read the files with the importers of this beangulp import.py.")
@by_option
@json_option
def import_(
    ledger: Path,
    files: tuple[Path, ...],
    open_account: bool,
    config: Path | None,
    by: str | None,
    as_json: bool,
    **per_file: Sequence[str],
) -> None:
    """Store the lines of statement files in the ledger.

    Rows that the ledger has already are not added again, so exports may overlap.
    If one file is refused, none is imported. In a terminal, it asks for what it can't tell.

    FILES= limits an option to the files with that name or pattern.
    """
    from beanrecon.actions.importing.plan import plan_files
    from beanrecon.actions.importing.report import import_json
    from beanrecon.actions.importing.sources import read_files
    from beanrecon.actions.writer import editing
    from beanrecon.cli.per_file import ask, refuse_unplaced, requests_for
    from beanrecon.cli.showing import show_problems

    requests, shared = requests_for(files, {name.replace("_", "-"): each for name, each in per_file.items()})
    shared = dataclasses.replace(shared, open_account=open_account, config=config)
    loaded = None
    while True:  # the lock is not held while a person thinks
        with progress("Importing", len(files) + 2) as advance, editing(ledger, by, loaded=loaded) as writer:
            advance()
            loaded = writer.books
            read = read_files(loaded, requests, shared, advance)
            if not any(file.error for file in read) or as_json or not _has_terminal():
                refuse_unplaced(loaded, read)
                plan = plan_files(loaded, read)
                writer.commit(plan.change)
                break
        requests = ask(loaded, read, requests)
    if as_json:
        print_json(import_json(plan))
    else:
        show_problems(plan.problems, ledger)
        _show(plan, ledger)
    finish(plan.incomplete)


def _has_terminal() -> bool:
    return sys.stdin.isatty() and sys.stdout.isatty()


def _show(plan: "Plan", ledger: Path) -> None:
    said: set[str] = set()
    for outcome in plan.outcomes:
        cautions = plan.cautions[outcome.source]
        _show_outcome(outcome, [each for each in cautions if each not in said], plan.notes[outcome.source])
        said.update(each for each in cautions if outcome.source.account in each)  # about the account: once
    if plan.doubtful:
        say(
            f"{count(plan.doubtful, 'line')} may repeat an earlier export's in other words. Both are kept.",
            "yellow",
        )
    say(f"Next: beanrecon reconcile {shlex.quote(str(ledger))}")


def _show_outcome(outcome: "Outcome", cautions: Sequence[str], notes: Sequence[str]) -> None:
    source, statement = outcome.source, outcome.statement
    role = ", as a report on its payouts" if source.report else ""
    where = f"{source.account} ({source.currency}){role}"
    say(f"{source.file} -> {where}: {outcome.added:,} added, {outcome.already_known:,} already known.")
    for caution in cautions:
        say(f"  {caution}", "yellow")
    if statement and not source.report:
        balance = "no balance. For a proof, enter the paper statement's with `beanrecon balance`"
        if statement.day_balances:
            day, amount = statement.day_balances[-1]
            balance = f"balance {money_figure(amount, source.currency)} on {day}"
        if statement.closing is not None:
            balance = f"closing balance {money_figure(statement.closing, source.currency)}"
        say(f"  {statement.first} to {statement.last}, {balance}.", dim=True)
    for note in notes:
        say(f"  {note}", dim=True)
    if outcome.held:
        say(f"  {count(outcome.held, 'row')} held until the closed month is reopened.", dim=True)
    if pending := len(source.statement.lines) - len(source.posted):
        say(f"  {count(pending, 'pending row')} left for the export in which the bank posts them.", dim=True)


@click.command(
    epilog=example("unimport main.beancount march.csv", "unimport main.beancount march.csv --dry-run")
)
@ledger_argument
@click.argument("names", metavar="FILE_NAME_OR_ID...", nargs=-1, required=True)
@click.option("--yes", is_flag=True, help="Don't ask before taking back what depends on the import.")
@click.option("--dry-run", is_flag=True, help="Only list what would be taken back.")
@options.why_option
@by_option
@json_option
def unimport(
    ledger: Path, names: tuple[str, ...], yes: bool, dry_run: bool, why: str, by: str | None, as_json: bool
) -> None:
    """Take an import back, with what depends on it.

    Its lines no longer count, except those that another statement lists too.
    If bookings or decisions go with it, they are listed and you are asked first.
    """
    from beanrecon.actions.importing.unimport import find_statements, plan_unimport
    from beanrecon.actions.writer import editing

    with editing(ledger, by) as writer:
        books = writer.books
    plan = plan_unimport(books, [each for name in names for each in find_statements(books, name)], why)
    dependents = plan.dependents(books)
    if dependents and not as_json:
        say(f"This depends on {plan.files}, and goes with it:", bold=True)
        for text in dependents:
            say(f"  {text}")
    if not dry_run:
        if plan.records and not yes:
            _confirm(plan.files, dependents, as_json)
        with editing(ledger, by, loaded=books, expect=books.version) as writer:
            writer.commit(plan.change)
    if as_json:
        print_json(
            {
                "statements": [each.record.id for each in plan.statements],
                "removed": plan.lines,
                "records": [record.id for record in plan.records],
                "dependents": dependents,
                "dry_run": dry_run,
            }
        )
    else:
        say(f"{'Would take' if dry_run else 'Took'} back {plan.title}.")


def _confirm(files: str, dependents: Sequence[str], as_json: bool) -> None:
    """Refuse unless the user agrees. JSON output has no room for a question."""
    try:
        if not as_json and click.confirm("Take all of this back?"):
            return
    except click.Abort:  # a script, with nobody to answer
        say()
    cause = (
        f"Nothing was taken back, since {files} would take {count(len(dependents), 'other thing')} with it."
    )
    raise Refusal(cause, Remedy("To list them, {}. To agree, {}.", Give("dry-run"), Give("yes")))
