"""Support for every balance: each asset and liability at a month's end, beside what stands behind it."""

import datetime
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from enum import StrEnum
from operator import attrgetter
from typing import NamedTuple

from beancount.core import data

from beanrecon.books import Books
from beanrecon.core.money import ZERO, money_figure, without_residue
from beanrecon.core.periods import add_months, first_day, last_day, month_number
from beanrecon.core.tables import Table
from beanrecon.core.text import count, word_set
from beanrecon.invoices.movements import Side
from beanrecon.reports.ageing import Ageing
from beanrecon.schedules.adjustments.schedule import ScheduleLine, schedule_lines
from beanrecon.schedules.assets.register import ties
from beanrecon.store.roles import account_words, is_within
from beanrecon.store.transactions import booked_transactions

_DAY = datetime.timedelta(days=1)
_DATE = attrgetter("date")
# An account with one of these in its name exists for accruals, so their schedule must explain all of it.
_ACCRUAL_WORDS = word_set(
    "accrued accrual accruals prepaid prepayment prepayments deferred unearned unbilled provision provisions"
)

_Key = tuple[str, str]  # an account and a currency


class Basis(StrEnum):
    """A kind of support."""

    BANK = "bank proof"
    REGISTER = "asset register"
    INVOICES = "open invoices"
    BILLS = "open bills"
    SCHEDULE = "spread or accrual schedule"
    ASSERTION = "balance assertion"
    STATEMENT = "statement figure"
    NONE = "none"


@dataclass(frozen=True, slots=True)
class SupportLine:
    """An account's balance in one currency or commodity, signed like a posting, and its support."""

    account: str
    currency: str
    balance: Decimal
    supported: Decimal | None  # the figure that the support gives
    difference: Decimal | None  # the balance less that
    support: Basis
    note: str


class _Evidence(NamedTuple):
    """One thing that a balance can be checked against."""

    basis: Basis
    difference: Decimal | None  # None if it agrees as far as it goes, which is not the month's end
    note: str = ""


class _History:
    """The running balance of one account in one currency."""

    def __init__(self) -> None:
        self._days: list[datetime.date] = []
        self._balances = [ZERO]

    def add(self, day: datetime.date, amount: Decimal) -> None:
        self._days.append(day)
        self._balances.append(self._balances[-1] + amount)

    def at(self, day: datetime.date) -> Decimal:
        """The balance at the end of a day."""
        return self._balances[bisect_right(self._days, day)]

    def moved_between(self, one: datetime.date, other: datetime.date) -> bool:
        """Whether anything was posted between the ends of two days."""
        return bisect_right(self._days, one) != bisect_right(self._days, other)


class Support:
    """The balances of the books and their support. Make one, and ask it for any number of months."""

    def __init__(self, books: Books, ageing: Ageing) -> None:
        self._books, self._ageing = books, ageing
        self._assertions = [entry for entry in books.entries if isinstance(entry, data.Balance)]
        self._by_month: dict[str, list[SupportLine]] = {}
        self._histories: dict[_Key, _History] = defaultdict(_History)
        roots = tuple(f"{root}:" for root in books.roots[:2])
        for entry in booked_transactions(books.entries):
            for account, (number, currency), *_ in entry.postings:
                if account.startswith(roots):
                    history = self._histories[self._key(account, currency)]
                    history.add(entry.date, without_residue(number, currency))

    def lines(self, month: str) -> list[SupportLine]:
        """Each account that has a balance at the month's end, or whose support says that it should."""
        if month not in self._by_month:
            self._by_month[month] = list(self._lines(month))
        return self._by_month[month]

    def table(self, month: str) -> Table:
        """The lines as a table."""
        title = f"Support for the balances of {last_day(month)}"
        return Table.of_records("support", title, SupportLine, self.lines(month))

    def _key(self, account: str, currency: str) -> _Key:
        """A sub-account that counts with a bank account is shown with it."""
        return self._books.sub_accounts.get((account, currency), account), currency

    def _lines(self, month: str) -> Iterator[SupportLine]:
        evidence: dict[_Key, list[_Evidence]] = defaultdict(list)
        for source in (self._bank_proofs, self._schedules, self._entered_figures, self._balance_assertions):
            for key, found in source(month):
                evidence[key].append(found)
        roots = self._books.roots
        keys = {key for key in (*self._histories, *evidence) if key[0].partition(":")[0] in roots[:2]}
        for key in sorted(keys, key=lambda key: (self._books.is_liability(key[0]), key)):
            # A difference is never hidden by other support that agrees.
            basis, difference, note = min(
                evidence[key],
                key=lambda each: (not each.difference, each.difference is None),
                default=_Evidence(Basis.NONE, None),
            )
            balance = self._histories[key].at(last_day(month))
            if difference is None and balance:
                yield SupportLine(*key, balance, None, None, Basis.NONE, note)
            elif difference is not None and (balance or difference):
                yield SupportLine(
                    *key, balance, balance - difference, difference or balance - balance, basis, note
                )

    def _on_day(self, keys: Iterable[_Key], found: _Evidence, day: datetime.date, month: str) -> _Evidence:
        """Evidence of one day, as evidence of the month's end: it is none if the balance moved in between."""
        if found.difference or not any(
            self._histories[key].moved_between(day, last_day(month)) for key in keys
        ):
            return found
        note = f"The {found.basis} agrees at the end of {day}, and the balance has moved since."
        return _Evidence(Basis.NONE, None, note)

    def _bank_proofs(self, month: str) -> Iterator[tuple[_Key, _Evidence]]:
        for key, coverage in self._books.coverage.items():
            if coverage.statements and coverage.end < first_day(month):
                yield key, _Evidence(Basis.NONE, None, f"Its statements end on {coverage.end}.")
        for proof in (each for each in self._books.proofs if each.month == month):
            key = proof.account, proof.currency
            if proof.statement_balance is None or proof.unexplained is None:
                yield key, _Evidence(Basis.NONE, None, "No statement gives a balance in this month.")
                continue
            items = (
                (proof.wording.money_in, proof.deposits_in_transit),
                (proof.wording.money_out, proof.outstanding_payments),
                ("not booked", -proof.not_booked),
                (f"missing since {proof.missing_since}", -proof.missing_earlier),
            )
            parts = [f"{money_figure(proof.statement_balance, proof.currency)} at the bank on {proof.as_of}"]
            parts += [f"{money_figure(amount, proof.currency)} {name}" for name, amount in items if amount]
            difference = -proof.unexplained - (proof.opening_difference or ZERO)
            found = _Evidence(Basis.BANK, difference, f"{'; '.join(parts)}.")
            yield key, self._on_day([key], found, proof.as_of, month)

    def _schedules(self, month: str) -> Iterator[tuple[_Key, _Evidence]]:
        """The register, the open items and the adjustments. Where an account has several, they add up."""
        books, end = self._books, last_day(month)
        parts: dict[_Key, list[tuple[Basis, Decimal, str]]] = defaultdict(list)
        for tie in ties(books.depreciation, (), month) if books.depreciation else ():
            parts[tie.account, tie.currency].append((Basis.REGISTER, tie.register, ""))
        for key, basis, amount, note in self._open_items(end):
            parts[key].append((basis, amount, note))
        adjusted: dict[_Key, list[ScheduleLine]] = defaultdict(list)
        for line in schedule_lines(books.adjustments, month, books.roots[:2]) if books.adjustments else ():
            adjusted[line.account, line.currency].append(line)
        for key, lines in adjusted.items():
            total = sum((line.balance for line in lines), ZERO)
            is_whole = (
                key in parts
                or any(line.kind == "spread" for line in lines)
                or account_words(key[0]) & _ACCRUAL_WORDS
                or total == self._histories[key].at(end)
            )
            if is_whole:
                parts[key].append((Basis.SCHEDULE, total, self._schedule_note(lines, month)))
            elif total:
                yield (
                    key,
                    _Evidence(Basis.NONE, None, f"Accruals explain {money_figure(total, key[1])} of it."),
                )
        for key, own in parts.items():
            if key not in books.coverage and key not in books.sub_accounts:
                difference = self._histories[key].at(end) - sum(amount for _, amount, _ in own)
                yield key, _Evidence(own[0][0], difference, " ".join(note for *_, note in own if note))

    def _schedule_note(self, lines: Sequence[ScheduleLine], month: str) -> str:
        kinds = [line.kind for line in lines if line.balance]
        counts = " and ".join(count(kinds.count(kind), kind) for kind in sorted(set(kinds)))
        note = f"{counts}." if counts else ""
        adjustments = self._books.adjustments
        if adjustments and month_number(month) > adjustments.last_month and "spread" in kinds:
            note += f" The shares of {month} are posted once the books reach its end."
        return note

    def _open_items(self, end: datetime.date) -> Iterator[tuple[_Key, Basis, Decimal, str]]:
        for ledger in self._ageing.as_of(end):
            is_bills = ledger.side is Side.PAYABLE
            owed = {(each.account, each.currency): ZERO for each in ledger.movements}
            credits, drafts, still_open = owed.copy(), owed.copy(), dict.fromkeys(owed, 0)
            for debt in ledger.debts:
                totals = drafts if debt.is_draft else owed
                for account, due in debt.due_by_account.items():
                    key = account, debt.currency
                    totals[key] = totals.get(key, ZERO) + due
                    still_open[key] = still_open.get(key, 0) + (debt.is_open and not debt.is_draft)
            for payment, left, currency in ledger.unapplied:
                credits[payment.account, currency] += left
            for key, amount in owed.items():
                credit, draft = credits.get(key, ZERO), drafts.get(key, ZERO)
                note = f"{still_open[key]:,} open"
                note += f", less {money_figure(credit, key[1])} not set against any" if credit else ""
                note += f"; drafts of {money_figure(draft, key[1])} are left out" if draft else ""
                total = credit - amount if is_bills else amount - credit
                yield key, Basis.BILLS if is_bills else Basis.INVOICES, total, f"{note}."

    def _entered_figures(self, month: str) -> Iterator[tuple[_Key, _Evidence]]:
        """The figures of lenders and brokers. Those of an account with statements are in its proof."""
        first, last = _days_that_count(month)
        figures = {(each.account, each.currency, each.day): each for each in self._books.entered_balances}
        for (account, currency, day), figure in sorted(figures.items(), reverse=True):
            if (account, currency) not in self._books.coverage and first <= day <= last:
                held = sum(self._histories[key].at(day) for key in self._within(account, currency))
                who = figure.record.by or "someone"
                note = f"{money_figure(figure.amount, currency)} on {day}, entered by {who}."
                found = _Evidence(Basis.STATEMENT, held - figure.amount, note)
                yield from self._of_figure(account, currency, found, day, month)

    def _balance_assertions(self, month: str) -> Iterator[tuple[_Key, _Evidence]]:
        first, last = _days_that_count(month)
        start, end = (bisect_right(self._assertions, each, key=_DATE) for each in (first, last + _DAY))
        for entry in reversed(self._assertions[start:end]):
            day, (number, currency) = entry.date - _DAY, entry.amount  # it holds before its date's postings
            if (entry.account, currency) not in self._books.sub_accounts:
                note = f"{money_figure(number or ZERO, currency)} asserted on {entry.date}."
                failed_by = entry.diff_amount.number if entry.diff_amount else None
                found = _Evidence(Basis.ASSERTION, failed_by or ZERO, note)
                yield from self._of_figure(entry.account, currency, found, day, month)

    def _within(self, account: str, currency: str) -> list[_Key]:
        return [key for key in self._histories if key[1] == currency and is_within(key[0], account)]

    def _of_figure(
        self, account: str, currency: str, found: _Evidence, day: datetime.date, month: str
    ) -> Iterator[tuple[_Key, _Evidence]]:
        """A figure for an account, which takes in its children, as evidence for each of them."""
        keys, end = self._within(account, currency), last_day(month)
        if day > end and any(self._histories[key].moved_between(end, day) for key in keys):
            return  # it belongs to the next month
        if found.difference:
            yield (account, currency), found
            return
        found = self._on_day(keys, found, day, month)
        if keys != [(account, currency)]:
            found = found._replace(note=f"All of {account}: {found.note}")
        for key in keys:
            yield key, found


def _days_that_count(month: str) -> tuple[datetime.date, datetime.date]:
    """The first and last day whose figure can support a month's balance. An older one says nothing of it."""
    return first_day(month), last_day(add_months(month, 1))
