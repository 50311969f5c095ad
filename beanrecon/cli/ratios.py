"""`beanrecon ratios`, and the options that the other reports of figures share with it."""

import shlex
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from beanrecon.cli.options import example, json_option, ledger_argument, month_option
from beanrecon.cli.output import print_json, print_table, say
from beanrecon.core.errors import Refusal
from beanrecon.core.periods import SPANS
from beanrecon.core.text import printable

if TYPE_CHECKING:
    from beanrecon.core.periods import Period
    from beanrecon.reports.ratios import Ratios
    from beanrecon.reports.totals import Totals

span_option = click.option(
    "--span",
    type=click.Choice(list(SPANS)),
    default="month",
    help="The period that holds --month, or the books' last month. ttm is the 12 months that end with it.",
)
currency_option = click.option("--currency", metavar="CUR", help="Default: the first operating currency.")
csv_option = click.option("--csv", "as_csv", is_flag=True, help="Print CSV.")


def one_format(as_json: bool, as_csv: bool) -> None:
    """Refuse --json together with --csv."""
    if as_json and as_csv:
        raise Refusal("--json and --csv don't go together. Choose one.")


def load_figures(
    ledger: Path, month: str | None, span: str, currency: str | None
) -> tuple["Totals", "Period", list[str]]:
    """A ledger's totals, the period asked for, and what is missing from it."""
    from beanrecon.books import load_books
    from beanrecon.reports.caveats import caveats
    from beanrecon.reports.totals import Totals
    from beanrecon.store.syntax import currency_name

    currency = currency and currency_name(currency)
    books = load_books(ledger)
    totals = Totals(books.entries, books.options, currency)
    period = totals.period(month, span)
    return totals, period, caveats(books, period)


def warn(caveats: Sequence[str], *, stderr: bool = False) -> None:
    """Print what is missing from the input; on stderr if stdout carries a file."""
    for text in caveats:
        click.secho(printable(f"Incomplete: {text}"), fg="yellow", err=stderr)
    if caveats and not stderr:
        say()


@click.command(
    "ratios",
    epilog=example("ratios main.beancount", "ratios main.beancount --month 2026-03 --span quarter --explain"),
)
@ledger_argument
@month_option
@span_option
@currency_option
@click.option("--explain", is_flag=True, help="Show each formula's inputs, their accounts and assumed roles.")
@click.option("--all", "everything", is_flag=True, help="Show the ratios even if the books show no business.")
@csv_option
@json_option
def ratios(
    ledger: Path,
    month: str | None,
    span: str,
    currency: str | None,
    explain: bool,
    everything: bool,
    as_csv: bool,
    as_json: bool,
) -> None:
    """Show financial ratios beside the period before."""
    from beanrecon.core.text import fields_of
    from beanrecon.reports.ratios import ratios as ratios_report
    from beanrecon.reports.ratios import ratios_table

    one_format(as_json, as_csv)
    totals, period, caveats = load_figures(ledger, month, span, currency)
    found = ratios_report(totals, period)
    if as_json:
        print_json({"caveats": caveats, **fields_of(found)})
    elif as_csv:
        warn(caveats, stderr=True)
        click.echo(ratios_table(found).csv(), nl=False)
    else:
        warn(caveats)
        if everything or explain or totals.shows_a_business:
            _show(found, explain)
        else:
            say("These ratios are for a business, and the books have no sales, cost of sales or stock.")
            say('If an account holds sales, put recon-role: "revenue" on its open. --all shows them anyway.')
            say(f"For where the money goes: beanrecon spending {shlex.quote(str(ledger))}")


def _show(found: "Ratios", explain: bool) -> None:
    rows = [
        (
            each.label,
            each.shown,
            found.previous[name].shown,
            f"{each.formula}\n{each.inputs_text}" if explain else each.formula,
        )
        for name, each in found.ratios.items()
    ]
    header = ("Ratio", found.period.label, found.previous_period.label, "Formula")
    print_table(header, rows, f"Ratios in {found.currency}")
    say()
    if explain:
        inputs = {name: parts for each in found.ratios.values() for name, parts in each.accounts.items()}
        by_account = [(name, *part) for name, parts in inputs.items() for part in parts.items()]
        print_table(
            ("Input", "Account", found.period.label), by_account, "The accounts in each input", found.currency
        )
        say()
    for reason in dict.fromkeys(each.reason for each in found.ratios.values() if each.reason):
        names = [each.label for each in found.ratios.values() if each.reason == reason]
        say(f"n/a ({'all' if len(names) == len(rows) else ', '.join(names)}): {reason}")
    for note in found.notes:
        say(note)
    for role, accounts in found.accounts_by_assumed_role.items():
        listed = (
            accounts if explain or len(accounts) < 6 else [*accounts[:4], f"and {len(accounts) - 4} more"]
        )
        say(f"Assumed to be {role}: {', '.join(listed)}", dim=True)
