"""Lock a month, reopen it, or record that an account has a new name."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Sequence, Set
from decimal import Decimal
from functools import cached_property
from itertools import groupby
from operator import attrgetter

from beancount.core import data

from beanrecon.actions.change import Change
from beanrecon.books import Books
from beanrecon.core.errors import Refusal
from beanrecon.core.ids import digest
from beanrecon.core.periods import add_months, first_day, last_day, month_of
from beanrecon.core.rows import Group
from beanrecon.reconcile.closed_months import in_month
from beanrecon.schedules.assets.accounts import default_contra
from beanrecon.store import syntax
from beanrecon.store.balance_sheets import BalanceSheet, balance_sheets, sheet_rows
from beanrecon.store.closes import (
    FOLLOWS,
    SHEET,
    account_totals,
    balance_rows,
    bank_row,
    group_row,
    line_row,
    note_row,
    substance,
    transaction_row,
)
from beanrecon.store.records import Kind, Record, Value
from beanrecon.store.renames import rename_record
from beanrecon_importers.remedies import Give, Remedy, Run

_DATE = attrgetter("date")


def lock_months(books: Books, months: Sequence[str]) -> Change:
    """The locks for some months. It does not run the checklist: `close_months` does."""
    months, figures = sorted(months), books.derived(_Figures)
    groups, carried = _groups_by_lock(books, months)
    records: list[Record] = []
    sheets = balance_sheets(figures.transactions, map(first_day, months), books.roots[3:])
    for month, sheet in zip(months, sheets, strict=True):
        if month in books.closed:
            raise Refusal(f"{month} is closed already.", Remedy("To change it, {}.", Run("reopen")))
        end = last_day(month)
        notes = books.depreciation.notes(month, months) if books.depreciation else {}
        notes |= books.adjustments.notes(month, months) if books.adjustments else {}
        fields: dict[str, Value] = {
            **link_fields(month, sheet, [*(close.record for close in books.closes), *records]),
            **figures.rows(month),
            "balances": figures.balances(month, books.reconciled_accounts),
            "bank": tuple(
                bank_row(proof.account, proof.currency, end, proof.statement_balance)
                for proof in books.proofs
                if proof.as_of == end and proof.statement_balance is not None
            ),
            "groups": tuple(group_row(group) for group in groups[month]),
            "carried": tuple(sorted(carried[month])),
            "notes": tuple(note_row(key, value) for key, value in sorted(notes.items())),
        }
        records.append(Record(Kind.CLOSE, "lock", end, fields))
    return Change(records=records)


def link_fields(month: str, sheet: BalanceSheet, locks: Iterable[Record]) -> dict[str, Value]:
    """What ties a lock to the past: the locks of the month before, and the balance sheet brought forward."""
    before = last_day(add_months(month, -1))
    follows = " ".join(sorted(lock.id for lock in locks if lock.date == before))
    return {FOLLOWS: follows, SHEET: tuple(sheet_rows(sheet))}


def _groups_by_lock(
    books: Books, months: Sequence[str]
) -> tuple[dict[str, list[Group]], dict[str, list[str]]]:
    """The groups that each month's lock holds, and the ids of the postings that it carries."""
    held: dict[str, list[Group]] = {month: [] for month in months}
    carried: dict[str, list[str]] = {month: [] for month in months}
    for group in books.groups:
        if books.is_frozen(group):
            continue
        final = _final_from(group)
        lock = bisect_left(months, final) if final else len(months)
        if lock < len(months):
            held[months[lock]].append(group)
        for row in group.books:
            for month in months[bisect_left(months, month_of(row.date)) : lock]:
                carried[month].append(row.id)
    return held, carried


def _final_from(group: Group) -> str | None:
    """The month of a settled group's last row. None if it needs review, or is a row that may clear later."""
    paired = bool(group.bank and group.books) or not group.difference
    if group.review or not paired:
        return None
    return month_of(max(row.date for row in (*group.bank, *group.books)))


class _Figures:
    """The transactions, lines and balances of any month, as a lock stores them."""

    def __init__(self, books: Books) -> None:
        self.transactions = [entry for entry in books.entries if isinstance(entry, data.Transaction)]
        self._lines = sorted((line for line in books.lines.values() if not line.report), key=_DATE)
        self._accounts = books.reconciled_accounts

    def rows(self, month: str) -> dict[str, tuple[str, ...]]:
        """A month's transactions and lines."""
        return {
            "transactions": tuple(sorted(map(transaction_row, in_month(self.transactions, month)))),
            "lines": tuple(sorted(map(line_row, in_month(self._lines, month)))),
        }

    def balances(self, month: str, accounts: Set[str]) -> tuple[str, ...]:
        """The balances that some of the reconciled accounts bring into a month."""
        totals: dict[tuple[str, str], Decimal] = defaultdict(Decimal)
        for earlier, moved in self._moved.items():
            if earlier < month:
                for key, number in moved.items():
                    totals[key] += number
        return tuple(balance_rows(totals, accounts, first_day(month)))

    @cached_property
    def _moved(self) -> dict[str, dict[tuple[str, str], Decimal]]:
        by_month = groupby(self.transactions, key=lambda entry: month_of(entry.date))
        return {month: account_totals(entries, self._accounts) for month, entries in by_month}


def _accounts_in(row: str) -> list[str]:
    """The accounts in a lock's row, which is a date and then parts that each begin with an account."""
    return [part.split()[0] for part in row[len("YYYY-MM-DD ") :].split("|") if part]


def fingerprint(books: Books, month: str) -> str:
    """A digest of the month's figures. Layout, wording and recorded renamings leave it as it is."""
    figures = books.derived(_Figures)
    rows = [row for some in figures.rows(month).values() for row in some]
    rows += figures.balances(month, {account for account, _ in books.coverage})
    accounts = {account for row in rows for account in _accounts_in(row)}
    names = {account: books.renames.first_name(account) for account in accounts}
    return digest(repr(sorted(substance(row, names) for row in rows)))


def reopen_month(books: Books, month: str, reason: str) -> Change:
    """Reopen a month, and with it each later closed month, since their balances build on it.

    Each gets a record of its own, so that its audit log and its packet show it.
    """
    if month not in books.closed:
        raise Refusal(f"{month} is not closed, so there is nothing to reopen.")
    if not reason.strip():
        raise Refusal("Reopening a month needs a reason.", Remedy("{}.", Give("reason")))
    locks: dict[str, list[str]] = defaultdict(list)  # a month that two branches closed has two
    for close in books.closes:
        locks[close.month].append(close.record.id)
    return Change(
        records=[
            Record(Kind.REOPEN, "reopen", last_day(each), {"months": each}, reason, tuple(locks[each]))
            for each in sorted(locks)
            if each >= month
        ]
    )


def rename_account(books: Books, old: str, new: str, why: str = "") -> Change:
    """Record that an account and its children have a new name. The user's own files are not edited."""
    syntax.account_name(old)
    syntax.account_name(new)
    if old == new:
        raise Refusal("The two names are the same. Give the old name and then the new one.")
    if not any(f"{account}:".startswith((f"{old}:", f"{new}:")) for account in books.opens):
        raise Refusal(f"Neither {old} nor {new} is opened in the ledger. Check the spelling.")
    if old.partition(":")[0] != new.partition(":")[0] and old.partition(":")[0] in books.roots:
        raise Refusal(
            f"{new} is another type of account than {old}. That changes the figures: reopen instead."
        )
    locked = {
        books.renames[account]
        for close in books.closes
        for row in close.transactions
        for account in _accounts_in(row)
    }
    locked.update(account for close in books.closes for account, *_ in close.sheet or ())
    for account in sorted(locked):
        if f"{account}:".startswith(f"{old}:") and (merged := new + account[len(old) :]) in locked:
            raise Refusal(
                f"Closed months have figures for both {account} and {merged}. Merging them changes the "
                "figures: reopen instead."
            )
    names = [(old, new)]
    register = books.depreciation.register if books.depreciation else ()
    contras = default_contra(old), default_contra(new)
    if any(item.purchase.accounts.contra in contras for item in register):
        names.append(contras)  # its name is made from the asset account's
    return Change(records=[rename_record(*each, books.today, why) for each in names])
