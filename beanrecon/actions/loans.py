"""The opening balance of a loan whose payments are booked before the books know what is owed."""

import datetime
from collections.abc import Container, Iterable
from typing import NamedTuple

from beancount.core.data import Transaction

from beanrecon.actions.booking.proposals import plan_of
from beanrecon.actions.booking.recording import as_batch
from beanrecon.actions.change import Change
from beanrecon.actions.opening import opening_entry
from beanrecon.books import Books
from beanrecon.core.errors import Refusal
from beanrecon.core.money import TypedBalance, Units, money, money_figure, round_like, units_of


class Repayment(NamedTuple):
    """The principal in a loan's payment."""

    account: str
    date: datetime.date
    principal: Units


def first_repayment(books: Books, change: Change) -> Repayment | None:
    """The change's first repayment of a loan that has no statements, and on which nothing was ever owed."""
    roles = plan_of(books).chart.roles
    loans = {each.account for each in _postings(change.transactions) if roles[each.account].name == "debt"}
    loans -= books.reconciled_accounts
    if not loans:
        return None
    loans -= {
        each.account for each in _postings(books.contents.transactions, loans) if each.principal.number < 0
    }
    repayments = [each for each in _postings(change.transactions, loans) if each.principal.number > 0]
    return min(repayments, key=lambda each: each.date, default=None)


def _postings(entries: Iterable[Transaction], accounts: Container[str] | None = None) -> list[Repayment]:
    """The postings to some accounts, or to any. Money that was borrowed is a negative repayment."""
    return [
        Repayment(posting.account, entry.date, units_of(posting))
        for entry in entries
        for posting in entry.postings
        if accounts is None or posting.account in accounts
    ]


def with_amount_owed(books: Books, change: Change, typed: TypedBalance) -> Change:
    """The change, and the opening balance that leaves this much owed before its first repayment."""
    repayment = first_repayment(books, change)
    if repayment is None:
        raise Refusal("No loan that lacks a balance is repaid here, so there is no amount owed to enter.")
    principal, currency = repayment.principal
    owed = abs(typed.in_currency(currency).amount(currency, is_liability=True))
    if owed < principal:
        raise Refusal(
            f"{money(owed, currency)} is less than the {money_figure(principal, currency)} that this "
            f"repays. Give what was owed on {repayment.account} before the payment of {repayment.date}."
        )
    earlier = [
        each
        for each in _postings(books.contents.transactions, {repayment.account})
        if each.date < repayment.date and each.principal.currency == currency
    ]
    at_first = owed + sum(each.principal.number for each in earlier)
    first = min(each.date for each in (*earlier, repayment))
    # It was owed at the previous month's end too, and that balance sheet should say so unless it is locked.
    day = books.booking_day(first.replace(day=1) - datetime.timedelta(1))
    opening = opening_entry(
        books, repayment.account, day, Units(round_like(-at_first, currency, owed), currency)
    )
    return as_batch(change + opening)
