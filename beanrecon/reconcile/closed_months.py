"""Closed means closed: name each change of substance to a locked month."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Collection, Container, Iterable, Iterator, Mapping, Sequence
from decimal import Decimal
from operator import attrgetter
from pathlib import Path
from typing import TypeVar

from beancount.core import data

from beanrecon.core.errors import LedgerError
from beanrecon.core.periods import add_months, first_day, last_day
from beanrecon.reconcile.coverage import Coverage
from beanrecon.store.balance_sheets import BalanceSheet, amount_text, balance_sheets
from beanrecon.store.closes import (
    Close,
    Damage,
    account_totals,
    balance_rows,
    bank_row,
    line_row,
    lock_file,
    substance,
    transaction_row,
)
from beanrecon.store.disk import FOLDER
from beanrecon.store.folder import FORMAT_VERSION, INDEX, SEALS, owner_of
from beanrecon.store.seals import SEAL_TYPE
from beanrecon.store.statements import BankLine
from beanrecon_importers.remedies import Remedy, Run

# A row of text, and the metadata of what it stands for today.
_Placed = tuple[str, Mapping[str, object] | None]
_Dated = TypeVar("_Dated", data.Transaction, BankLine)
_DATE = attrgetter("date")
_MOST_BALANCES = 6


class ClosedMonthError(LedgerError):
    """A closed month no longer is what it was."""


def reopen_first(ledger: str, month: str) -> Remedy:
    """The remedy for a request that would change a closed month."""
    return Remedy("{} first.", _reopen(ledger, month))


def _reopen(ledger: str, month: str) -> Run:
    return Run("reopen", f"{month} --reason ...", ledger)


def changes_to_closed_months(
    closes: Sequence[Close],
    transactions: Sequence[data.Transaction],
    lines: Iterable[BankLine],
    coverage: Mapping[tuple[str, str], Coverage],
    renames: Mapping[str, str],
    earnings_roots: Collection[str],
    ledger: str,
) -> list[LedgerError]:
    """An error for each damaged lock, and each added, removed or changed transaction, line and balance.

    `transactions` are in date order, and include padding.
    """
    lines = sorted(lines, key=_DATE)
    sheets = balance_sheets(transactions, [first_day(close.month) for close in closes], earnings_roots)
    months = {close.month for close in closes}
    explained: set[str] = set()  # months whose balances differ because of a change that has been named
    errors: list[LedgerError] = []
    for close, sheet in zip(closes, sheets, strict=True):
        before = add_months(close.month, -1)
        if close.damage:
            errors.append(_damage_error(close, ledger))
        if not close.is_readable:
            continue
        entries, own_lines = in_month(transactions, close.month), in_month(lines, close.month)
        found: list[_Placed] = []
        if not _is_stored(rows := list(map(transaction_row, entries)), close, "transactions"):
            now = list(zip(rows, [entry.meta for entry in entries], strict=True))
            found += _compare("transaction", close.transactions, now, renames)
        moves_balances = bool(found)
        if not _is_stored(rows := list(map(line_row, own_lines)), close, "lines"):
            placed = list(zip(rows, [line.source for line in own_lines], strict=True))
            found += _compare("statement line", close.record.rows("lines"), placed, renames)
        found += _compare("statement balance", close.bank, list(_bank_now(close, coverage, renames)), renames)
        if close.sheet is not None:
            if close.sheet != sheet and before not in explained:
                found.append((_sheet_changes(close.month, close.sheet, sheet), None))
                moves_balances = True
        elif before not in months:
            accounts, start = {renames[name] for name in close.accounts}, first_day(close.month)
            earlier = transactions[: bisect_left(transactions, start, key=_DATE)]
            balances = balance_rows(account_totals(earlier, accounts), accounts, start)
            found += _compare(
                "balance brought forward", close.balances, [(row, None) for row in balances], renames
            )
        if moves_balances or before in explained:
            explained.add(close.month)
        remedy = Remedy("Undo the change, or {}.", _reopen(ledger, close.month))
        if found and (gone := _accounts_gone(close, transactions, renames)):
            rename = Remedy("If {} has a new name, {}.", gone[0], Run("rename", f"{gone[0]} NEW", ledger))
            remedy = Remedy.joined([remedy, rename])
        errors += [
            ClosedMonthError.at(meta or close.record.source, f"{close.month} is closed, but {what}. {remedy}")
            for what, meta in found
        ]
    return errors


def _accounts_gone(
    close: Close, transactions: Iterable[data.Transaction], renames: Mapping[str, str]
) -> list[str]:
    """The accounts of a lock that nothing posts to any more, the shortest name first."""
    locked = {part.split()[0] for row in close.transactions for part in substance(row, renames)[1]}
    locked.update(account for account, *_ in close.sheet or () if ":" in account)
    used = {posting.account for entry in transactions for posting in entry.postings}
    return sorted(locked - used, key=lambda name: (len(name), name))


def in_month(dated: Sequence[_Dated], month: str) -> Sequence[_Dated]:
    """Those of a month, from transactions or lines in date order."""
    start = bisect_left(dated, first_day(month), key=_DATE)
    return dated[start : bisect_right(dated, last_day(month), key=_DATE)]


def _is_stored(rows: Iterable[str], close: Close, key: str) -> bool:
    """Whether a lock has exactly these rows, as it does unless something is spelled otherwise or changed."""
    return "\n    ".join(["", *sorted(rows)]) == close.record.block(key)


def _damage_error(close: Close, ledger: str) -> LedgerError:
    file, reopen = lock_file(close.record), _reopen(ledger, close.month)
    if close.damage == Damage.MISSING:
        what = "its lock was removed, or dropped from the index"
        remedy = Remedy(
            'Restore {} and the index\'s line `include "{}"` from git or a backup. Without a copy, take that '
            "line out and {}.",
            file,
            file,
            reopen,
        )
    else:
        what = "its lock was edited"
        remedy = Remedy(
            "Restore {} from git or a backup. If an account has a new name, {}. To change the month, {}.",
            file,
            Run("rename", "OLD NEW", ledger),
            reopen,
        )
    return ClosedMonthError.at(close.record.source, f"{close.month} is closed, but {what}. {remedy}")


def unincluded_seals(
    ledger: Path, home: Path | None, version: int, included: Container[str]
) -> list[LedgerError]:
    """An error if the ledger doesn't take in the file of seals, without which a lock could go unnoticed."""
    if home is None:
        home = ledger.parent / FOLDER
        has_locks = (home / SEALS).is_file() and SEAL_TYPE.encode() in (home / SEALS).read_bytes()
        if not has_locks or owner_of(home) != ledger.name:
            return []
        file, line = ledger, f'`include "{FOLDER}/{INDEX}"`'
        message = f"The line {line} was removed, and with it the locks of the closed months. Put it back."
    elif version == FORMAT_VERSION and str(home / SEALS) not in included:
        remedy = Remedy(
            "Restore both from git or a backup. Without a copy, {}.", Run("migrate", "", ledger.name)
        )
        file, message = home / INDEX, f"{SEALS} was removed, or dropped from the index. {remedy}"
    else:
        return []
    return [LedgerError.at({"filename": str(file), "lineno": 1}, message)]


def _sheet_changes(month: str, locked: BalanceSheet, now: BalanceSheet) -> str:
    changes = []
    for key in sorted({*locked, *now}):
        old, new = locked.get(key, Decimal()), now.get(key, Decimal())
        if old != new:
            changes.append(f"`{key[0]} {amount_text(key, old)}` is now `{amount_text(key, new)}`")
    if len(changes) > _MOST_BALANCES:
        changes[_MOST_BALANCES:] = [f"and {len(changes) - _MOST_BALANCES} more"]
    return (
        f"a balance brought forward of {first_day(month)} changed by an earlier entry: {', '.join(changes)}"
    )


def _bank_now(
    close: Close, coverage: Mapping[tuple[str, str], Coverage], renames: Mapping[str, str]
) -> Iterator[_Placed]:
    """A locked balance stands while any figure of the bank's gives it, though a nearer one has come."""
    end = last_day(close.month)
    for name, currency, locked in close.bank_balances():
        found, now = coverage.get((renames[name], currency)), None
        if found:
            now = locked if found.supports(end, locked) else found.balance(end)
        yield bank_row(renames[name], currency, end, now), None


def _compare(
    noun: str, locked: Sequence[str], now: Sequence[_Placed], renames: Mapping[str, str]
) -> Iterator[_Placed]:
    if sorted([row for row, _ in now]) == list(locked):
        return
    then = Counter(substance(row, renames) for row in locked)
    spelled = {substance(row, renames): row for row in locked}
    added = []
    for row, meta in now:
        key = substance(row, renames)
        if then[key] > 0:
            then[key] -= 1
        else:
            added.append((key, row, meta))
    gone = sorted(then.elements())
    for key, row, meta in added:
        was = max(gone[:200], key=lambda old: _likeness(old, key), default=None)
        if was is not None and _likeness(was, key) >= 0.5:
            gone.remove(was)
            yield f"a {noun} of {was[0]} changed: {_what_changed(spelled[was], row, renames)}", meta
        else:
            yield f"a {noun} was added: `{row}`", meta
    for key in gone:
        yield f"a {noun} was removed or moved out of it: `{spelled[key]}`", None


def _what_changed(old: str, new: str, renames: Mapping[str, str]) -> str:
    """Only the parts of a row that differ."""

    def only_in(row: str, other: str) -> str:
        day, _, rest = row.partition(" ")
        other_day, shared = substance(other, renames)
        left, found = list(shared), [day] if day != other_day else []
        for part in filter(None, map(str.strip, rest.split("|"))):
            [key] = substance(f"{day} {part}", renames)[1]
            if key in left:
                left.remove(key)
            else:
                found.append(part)
        return f"`{', '.join(found)}`" if found else "nothing"

    return f"{only_in(old, new)} is now {only_in(new, old)}"


def _likeness(old: tuple[str, tuple[str, ...]], new: tuple[str, tuple[str, ...]]) -> float:
    """The share of dates, accounts and amounts that two rows have in common."""
    words = [
        Counter((day, *(word for part in parts for word in part.split()[:2]))) for day, parts in (old, new)
    ]
    return (words[0] & words[1]).total() / max(words[0].total(), words[1].total())
