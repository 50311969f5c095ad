"""`beanrecon spending`: where the money went."""

from collections.abc import Iterator
from decimal import Decimal
from pathlib import Path
from typing import TYPE_CHECKING

import click

from beanrecon.cli.options import example, json_option, ledger_argument, month_option
from beanrecon.cli.output import print_json, print_table, say
from beanrecon.cli.ratios import csv_option, currency_option, load_figures, one_format, span_option, warn
from beanrecon.core.money import money_figure
from beanrecon.core.text import count, fields_of

if TYPE_CHECKING:
    from beanrecon.reports.recurring import Recurring
    from beanrecon.reports.spending import Spending

_MERCHANTS = 5  # under each category
_LARGEST_MERCHANTS = 10


@click.command(
    "spending", epilog=example("spending main.beancount", "spending main.beancount --span year --depth 2")
)
@ledger_argument
@month_option
@span_option
@click.option(
    "--account", default="", metavar="A", help="Only this account and its children, with every merchant."
)
@click.option("--depth", type=click.IntRange(1), metavar="N", help="Cut account names to N parts.")
@currency_option
@csv_option
@json_option
def spending(
    ledger: Path,
    month: str | None,
    span: str,
    account: str,
    depth: int | None,
    currency: str | None,
    as_csv: bool,
    as_json: bool,
) -> None:
    """Show spending by category and merchant, and recurring charges."""
    from beanrecon.reports.spending import spending as spending_report
    from beanrecon.reports.spending import spending_table

    one_format(as_json, as_csv)
    totals, period, caveats = load_figures(ledger, month, span, currency)
    found = spending_report(totals, period, account, depth)
    if as_json:
        print_json({"caveats": caveats, **fields_of(found)})
        return
    warn([*caveats, *found.notes], stderr=as_csv)
    if as_csv:
        click.echo(spending_table(found).csv(), nl=False)
        return
    header = ("Category and merchant", found.period.label, "Share", found.previous_period.label)
    title = f"Spending in {found.currency}"
    print_table(header, _rows(found, None if account else _MERCHANTS), title, found.currency)
    if len(found.categories) > 1 and found.merchants:
        say()
        largest = [
            (each.name, each.transactions, each.amount) for each in found.merchants[:_LARGEST_MERCHANTS]
        ]
        print_table(
            ("Merchant", "Transactions", found.period.label), largest, "Largest merchants", found.currency
        )
    if found.recurring:
        say()
        columns = ("Merchant", "Account", "Charged", "Latest", "A year", "Currency", "Note")
        rows = [
            (each.merchant, each.account, each.cadence, each.amount, each.yearly, each.currency, _note(each))
            for each in found.recurring
        ]
        print_table(columns, rows, "Recurring charges")


def _rows(found: "Spending", most: int | None) -> Iterator[tuple[object, ...]]:
    for category in found.categories:
        yield category.account, category.amount, category.share_shown, category.previous
        listed = category.merchants[:most]
        yield from ((f"  {each.name}", each.amount, None, None) for each in listed)
        if rest := category.merchants[len(listed) :]:
            yield f"  {count(len(rest), 'other')}", sum((each.amount for each in rest), Decimal()), None, None
    yield "Total", found.total, None, found.previous


def _note(charge: "Recurring") -> str:
    notes = [
        f"{money_figure(each.old, charge.currency)} to {money_figure(each.new, charge.currency)} "
        f"on {each.date}"
        for each in charge.changes[-2:]
    ]
    notes += [f"charged twice on {day}" for day in charge.doubled]
    if charge.varies:
        notes.append("varies")
    if charge.stopped:
        notes.append(f"stopped after {charge.last}")
    return "; ".join(notes)
