"""Invoices and bills that are still open on a given day, with the dates on which they fall due."""

import datetime
from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import NamedTuple

from beanrecon.core.money import smallest_unit, without_residue
from beanrecon.invoices.movements import Movement
from beanrecon.invoices.subledger import Debt, Subledger, Unapplied
from beanrecon.store.transactions import BookedPosting, BookedTransaction, posting_value


class OpenItem(NamedTuple):
    """An invoice, a bill or one instalment of either, and what is left to pay of it."""

    entry: BookedTransaction
    account: str
    party: str  # a key for comparing
    invoice: str  # its number, else its links
    amount: Decimal  # positive, whoever owes it
    currency: str
    due: datetime.date


class Ageing:
    """The receivables and payables by due date. Drafts are left out."""

    def __init__(self, subledgers: Sequence[Subledger], terms_days: int) -> None:
        self._subledgers = subledgers
        self._terms = datetime.timedelta(terms_days)
        self._latest: tuple[datetime.date, list[Subledger]] | None = None

    def open_items(self, day: datetime.date) -> list[OpenItem]:
        """What is unpaid at the end of a day, the longest due first."""
        items = [
            item
            for ledger in self.as_of(day)
            for debt in ledger.debts
            if debt.is_open and not debt.is_draft
            for item in self._instalments(debt)
        ]
        return sorted(items, key=lambda item: (item.due, item.account, item.currency, item.entry.date))

    def unapplied(self, day: datetime.date) -> list[Unapplied]:
        """The payments, credit notes and overpayments that settle nothing at the end of a day, by date."""
        found: list[Unapplied] = []
        for ledger in self.as_of(day):
            found += ledger.unapplied
            for debt in ledger.debts:
                if -debt.due > smallest_unit(debt.currency):
                    last = max(reversed(debt.allocations), key=lambda each: each.excess)
                    found.append(Unapplied(last.movement, -debt.due, debt.currency))
        return sorted(found, key=lambda each: each.movement.date)

    def as_of(self, day: datetime.date) -> list[Subledger]:
        """The receivables and the payables at the end of a day."""
        if self._latest is None or self._latest[0] != day:
            self._latest = day, [ledger.as_of(day) for ledger in self._subledgers]
        return self._latest[1]

    def _instalments(self, debt: Debt) -> Iterator[OpenItem]:
        """What is due, set against the postings that fall due last: payments settle the earliest."""
        parts = [
            (self._due_date(charge, posting), abs(without_residue(*posting.units)), charge)
            for charge in debt.charges
            for posting in charge.postings
        ]
        parts.sort(key=lambda part: part[:2])
        left = debt.due
        while left:
            due, amount, charge = parts.pop()
            amount = min(amount, left) if parts else left
            name = charge.number or ", ".join(sorted(charge.entry.links or ()))
            yield OpenItem(charge.entry, debt.account, debt.party, name, amount, debt.currency, due)
            left -= amount

    def _due_date(self, charge: Movement, posting: BookedPosting) -> datetime.date:
        stated = posting_value("due", charge.entry, posting)
        if isinstance(stated, datetime.date):
            return stated
        return charge.date + min(self._terms, datetime.date.max - charge.date)
