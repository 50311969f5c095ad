"""The control for revenue that is booked in another month than its delivery or service."""

import datetime
from collections import defaultdict
from collections.abc import Iterator
from decimal import Decimal
from typing import NamedTuple

from beanrecon.controls.findings import (
    Finding,
    NotChecked,
    Results,
    excerpt,
    new_finding,
)
from beanrecon.controls.inputs import Control, Inputs
from beanrecon.core.errors import LedgerError, Refusal
from beanrecon.core.money import ZERO, money
from beanrecon.core.periods import month_number, month_of
from beanrecon.store.adjustments import SPREAD, spread_months
from beanrecon.store.transactions import (
    BookedPosting,
    BookedTransaction,
    posting_value,
    totals_by_currency,
    transaction_value,
)

NAME = "revenue_cutoff"
_KEYS = frozenset(["delivery-date", "service-date", "service-end"])
_DEFERRALS = ("defer", "unearned", "accrued", "unbilled", "contract", "advance")


class Earned(NamedTuple):
    """When revenue was earned. A delivery starts and ends on one day."""

    what: str  # "delivery" or "service"
    start: datetime.date
    end: datetime.date


class Sale(NamedTuple):
    """The revenue of one transaction that was earned in another month."""

    entry: BookedTransaction
    earned: Earned
    amount: Decimal
    currency: str


def check(inputs: Inputs) -> Results:
    """Compare the month of each sale that has a delivery or service date with that date."""
    revenue = set(inputs.roles.accounts("revenue"))
    sales: list[Sale] = []
    dated = False
    for entry in inputs.with_metadata(*sorted(_KEYS)):
        postings: dict[Earned, list[BookedPosting]] = {}
        for posting in entry.postings:
            if posting.account in revenue and (earned := _earned(entry, posting, inputs.errors)):
                dated = True
                if not _in_its_months(entry.date, earned) and not _is_spread_over(entry, posting, earned):
                    postings.setdefault(earned, []).append(posting)
        for earned, own in postings.items():
            sales += [
                Sale(entry, earned, -total, unit)
                for unit, total in totals_by_currency(own).items()
                if total < 0
            ]
    if not dated:
        reason = "No revenue has a date of delivery. Add delivery-date or service-date metadata."
        yield NotChecked(NAME, reason, applies=inputs.is_business)
    elif sales:
        yield from map(_finding, _uncorrected(sales, inputs, revenue))


CONTROL = Control(NAME, "Revenue cut-off", check)


def _in_its_months(day: datetime.date, earned: Earned) -> bool:
    _, start, end = earned
    return start <= day <= end or (start.year, start.month) <= (day.year, day.month) <= (end.year, end.month)


def _is_spread_over(entry: BookedTransaction, posting: BookedPosting, earned: Earned) -> bool:
    """Whether a spread moves all of the posting into the months in which it was earned."""
    try:
        months = spread_months(posting_value(SPREAD, entry, posting), entry.date)
    except Refusal:
        return False
    return month_number(earned.start) <= months[0] and months[-1] <= month_number(earned.end)


def _earned(entry: BookedTransaction, posting: BookedPosting, errors: list[LedgerError]) -> Earned | None:
    meta = posting.meta if posting.meta and not _KEYS.isdisjoint(posting.meta) else entry.meta
    if _KEYS.isdisjoint(meta):
        return None
    key = "delivery-date" if "delivery-date" in meta else "service-date"
    start = _date(meta.get(key))
    end = _date(meta["service-end"]) if key == "service-date" and "service-end" in meta else start
    if start and end and start <= end:
        return Earned(key.partition("-")[0], start, end)
    if key not in meta:
        fault = "service-end needs a service-date, the first day of the service. Add it."
    elif start and end:
        fault = "service-end is before service-date. Correct one of them."
    else:
        fault = (
            f"{'service-end' if start else key} is not a date. Write it as YYYY-MM-DD, such as 2026-04-03."
        )
    error = LedgerError.at(meta, fault)
    if error not in errors[-1:]:
        errors.append(error)
    return None


def _date(value: object) -> datetime.date | None:
    if isinstance(value, datetime.date):
        return value
    try:
        return datetime.date.fromisoformat(str(value))
    except ValueError:
        return None


def _uncorrected(sales: list[Sale], inputs: Inputs, revenue: set[str]) -> Iterator[Sale]:
    """The sales that no credit note, deferral or reversed accrual takes out of their month again."""
    months: dict[tuple[int, int, str], list[Sale]] = defaultdict(list)
    for sale in sorted(
        sales, key=lambda sale: (sale.entry.date, sale.amount, sale.earned, sale.entry.payee or "")
    ):
        months[sale.entry.date.year, sale.entry.date.month, sale.currency].append(sale)
    debits = [
        (entry, total, currency)
        for entry in inputs.posting_to(revenue)
        if any(posting.units.number > 0 and posting.account in revenue for posting in entry.postings)
        for currency, total in totals_by_currency(
            each for each in entry.postings if each.account in revenue
        ).items()
        if total > 0
    ]
    for entry, total, currency in sorted(debits, key=lambda debit: (debit[0].date, debit[1])):
        pending = months[entry.date.year, entry.date.month, currency]
        for sale in _corrected_by(entry, total, pending):
            pending.remove(sale)
            if sale.amount > total:
                pending.append(sale._replace(amount=sale.amount - total))
    return (sale for pending in months.values() for sale in pending)


def _corrected_by(entry: BookedTransaction, total: Decimal, pending: list[Sale]) -> list[Sale]:
    if named := [sale for sale in pending if _references(sale.entry) & _references(entry)]:
        return named if sum(sale.amount for sale in named) <= total else named[:1]
    defers = any(word in posting.account.lower() for posting in entry.postings for word in _DEFERRALS)
    if defers and sum((sale.amount for sale in pending), ZERO) == total:
        return list(pending)  # one month-end entry for them all
    same_party = [sale for sale in pending if defers or (entry.payee and entry.payee == sale.entry.payee)]
    return [sale for sale in same_party if sale.amount == total][:1]


def _references(entry: BookedTransaction) -> set[object]:
    return {*(entry.links or ()), transaction_value("invoice", entry), transaction_value("order", entry)} - {
        None
    }


def _finding(sale: Sale) -> Finding:
    entry, (what, start, end) = sale.entry, sale.earned
    invoice = transaction_value("invoice", entry)
    named = f" on invoice {excerpt(str(invoice))}" if invoice else ""
    party = f" from {excerpt(entry.payee)}" if entry.payee else ""
    when = f"The {what} date is {start}" if start == end else f"The service runs from {start} to {end}"
    reason = (
        f"Revenue of {money(sale.amount, sale.currency)}{party}{named} is booked in"
        f" {month_of(entry.date)}, on {entry.date}. {when}."
    )
    facts = [entry.date, sale.amount, sale.currency, start, end, invoice]
    return new_finding(NAME, facts, entry.date, reason, [entry])
