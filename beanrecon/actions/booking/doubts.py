"""Reasons to think that a line is in the books already, or is no movement of its own."""

import datetime
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from decimal import Decimal
from enum import StrEnum
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from beanrecon.books import Books
from beanrecon.core.merchants import names_nobody
from beanrecon.core.money import ZERO
from beanrecon.core.rows import Bucket, Group
from beanrecon.learning.wording import phrase_of
from beanrecon.reconcile.overlaps import OMITTED, OVERLAP
from beanrecon.reconcile.shapes import cancels_across_months, postings_of
from beanrecon.store.adjustments import is_book_entry
from beanrecon.store.postings import Posting, is_opening
from beanrecon.store.roles import Roles
from beanrecon.store.statements import BankLine

_BEFORE, _AFTER = datetime.timedelta(10), datetime.timedelta(3)  # where a line's posting would be dated
_HELD_FOR_DEPOSIT = datetime.timedelta(60)  # how long cheques may lie in a drawer
_WORTH_A_LOOK = 0.05  # the chance of another reading
_IN_ANY_COMBINATION, _IN_A_ROW = 10, 80  # the latest open postings that are tried as parts of a line
_REGULAR_DAYS, _REGULAR_TIMES = 45, 8  # a fare is one that is charged on so many days, within so many
_LESS_THAN_MONTHLY = 20  # days


class DoubtKind(StrEnum):
    """Why a line has the verdict ALREADY_MATCHED. The values are printed in JSON."""

    IN_BOOKS = "in_books"
    MAYBE_IN_BOOKS = "maybe_in_books"
    MISPLACED = "misplaced"
    CHARGED_TWICE = "charged_twice"
    IMPORTED_TWICE = "imported_twice"
    WITHDRAWN = "withdrawn"
    CANCELLED = "cancelled"
    DECISION_IN_DOUBT = "decision_in_doubt"
    SEARCH_LIMIT = "search_limit"

    @property
    def label(self) -> str:
        """A few words that can follow a count of lines."""
        return _LABELS[self]


_LABELS = {
    DoubtKind.IN_BOOKS: "in the books already",
    DoubtKind.MAYBE_IN_BOOKS: "possibly in the books",
    DoubtKind.MISPLACED: "possibly booked wrongly",
    DoubtKind.CHARGED_TWICE: "possibly paid twice",
    DoubtKind.IMPORTED_TWICE: "possibly imported twice",
    DoubtKind.WITHDRAWN: "missing from another export",
    DoubtKind.CANCELLED: "cancelled by another line",
    DoubtKind.DECISION_IN_DOUBT: "under a decision in doubt",
    DoubtKind.SEARCH_LIMIT: "not searched in full",
}
_BY_CAUSE = {
    "wrong_account": DoubtKind.MISPLACED,
    "wrong_sign": DoubtKind.MISPLACED,
    OVERLAP: DoubtKind.IMPORTED_TWICE,
    OMITTED: DoubtKind.WITHDRAWN,
}


class Doubt(NamedTuple):
    """Why a line should not be booked unasked."""

    kind: DoubtKind
    reason: str


def is_taken(group: Group) -> bool:
    """Whether a group's lines have a counterpart, sure or proposed, so that booking them would double it."""
    return bool(group.books) or (bool(group.settled_by) and not group.difference)


def is_cancelled(group: Group) -> bool:
    """Whether the matcher alone has set a group's lines off against each other."""
    return group.bucket == Bucket.REVERSAL and not group.books and not group.settled_by


def _party(text: str) -> str:
    return "".join(phrase_of(text).name)[:6]


class Fares:
    """Tells a fare that a party habitually charges from a double charge."""

    def __init__(
        self, lines: Iterable[BankLine], booked_days: Callable[[BankLine], list[datetime.date]]
    ) -> None:
        """`booked_days` gives the date of each entry in the books with a line's party and amount."""
        self._lines, self._booked_days = lines, booked_days
        self._answers: dict[BankLine, bool] = {}

    def is_fare(self, line: BankLine) -> bool:
        """Whether the party charges this amount on most days, or twice on other days too."""
        if line not in self._answers:
            self._answers[line] = self._is_habitual(line)
        return self._answers[line]

    def _is_habitual(self, line: BankLine) -> bool:
        if line.amount > 0 or names_nobody(line.text):
            return False
        party = phrase_of(line.text).party
        same = self._by_amount[line.amount, line.currency]
        charged = Counter([each.date for each in same if phrase_of(each.text).party == party])
        booked = Counter(self._booked_days(line))
        del charged[line.date], booked[line.date]
        if sum([times > 1 for times in booked.values()]) > 1:
            return True
        if sum([abs(day - line.date).days <= _REGULAR_DAYS for day in charged | booked]) >= _REGULAR_TIMES:
            return True
        # A subscription that was taken out twice doubles every month, so unbooked doubles must come oftener.
        doubled = sorted([line.date, *(day for day, times in (charged | booked).items() if times > 1)])
        return len(doubled) > 2 and any((b - a).days < _LESS_THAN_MONTHLY for a, b in pairwise(doubled))

    @cached_property
    def _by_amount(self) -> dict[tuple[Decimal, str], list[BankLine]]:
        found = defaultdict(list)
        for line in self._lines:
            found[line.amount, line.currency].append(line)
        return found


class _Elsewhere(NamedTuple):
    """A payment from an account that has no statements."""

    date: datetime.date
    account: str
    place: str
    parties: tuple[str, str]


PaidElsewhere = dict[tuple[Decimal, str], list[_Elsewhere]]  # by amount and currency


def paid_elsewhere(books: Books, roles: Roles) -> PaidElsewhere:
    """Payments from accounts that have no statements, which the matcher never sees."""
    found: PaidElsewhere = defaultdict(list)
    reconciled = books.reconciled_accounts
    accounts = set(roles.accounts("cash", "current-liability", "other-asset", "suspense")) - reconciled
    since = min([each.start for each in books.coverage.values()], default=books.today) - _BEFORE
    for entry in reversed(books.contents.transactions):
        if entry.date < since:
            break
        if not reconciled.isdisjoint([each.account for each in entry.postings]) or is_book_entry(entry.meta):
            continue
        for account, units, *_ in entry.postings:
            if account in accounts and units and not is_opening(entry, books.options["name_equity"]):
                parties = _party(entry.payee or ""), _party(entry.narration or "")
                payment = _Elsewhere(entry.date, account, books.place(entry.meta), parties)
                found[units.number or ZERO, units.currency].append(payment)
    return found


class Doubts:
    """Looks wider than the matcher does, since a needless question costs less than a doubled entry."""

    def __init__(self, books: Books, elsewhere: PaidElsewhere, fares: Fares) -> None:
        self._books, self._elsewhere, self._fares = books, elsewhere, fares
        self._open: dict[tuple[str, str, bool], list[Posting]] = defaultdict(list)  # by account and direction
        for group in books.open_groups:
            if not group.bank and not group.settled_by and group.bucket != Bucket.REVERSAL:
                for row in postings_of(group.books):
                    self._open[row.account, row.currency, row.amount > 0].append(row)
        for rows in self._open.values():
            rows.sort(key=lambda row: (row.date, row.id))

    def about(self, line: BankLine, group: Group, names_invoices: bool) -> Doubt | None:
        """Why the line should not be booked unasked, if there is a reason."""
        if doubt := self._from_its_group(line, group, names_invoices):
            return doubt
        # A payout's other readings are the sales in the clearing account that it pays out.
        readings = () if group.cause == "payout" else group.alternatives
        if any(each.books and each.confidence >= _WORTH_A_LOOK for each in readings):
            reason = f"It may be in the books already: see the other possible matches of item {group.id[:8]}."
            return Doubt(DoubtKind.MAYBE_IN_BOOKS, reason)
        if reason := self._on_another_account(line):
            return Doubt(DoubtKind.MISPLACED, reason)
        # What is due on a named invoice already counts the party's other payments.
        if names_invoices:
            return None
        reason = self._same_party_waits(line) or self._same_amount_waits(line) or self._postings_add_up(line)
        return Doubt(DoubtKind.MAYBE_IN_BOOKS, reason) if reason else None

    def _from_its_group(self, line: BankLine, group: Group, names_invoices: bool) -> Doubt | None:
        item = f"({group.bucket.replace('_', ' ')}, {group.id[:8]})"
        if group.books and group.review:
            return Doubt(DoubtKind.MAYBE_IN_BOOKS, f"It may be in the books already {item}. {group.reason}")
        if group.books:
            return Doubt(DoubtKind.IN_BOOKS, f"It is in the books already {item}. {group.reason}")
        needs_entries = is_cancelled(group) and (names_invoices or cancels_across_months(group))
        if is_taken(group) or (group.bucket == Bucket.REVERSAL and not needs_entries):
            reason = f"It is not in the books: another line cancels it {item}. {group.reason}"
            return Doubt(DoubtKind.CANCELLED, reason)
        if group.cause in _BY_CAUSE:
            return Doubt(_BY_CAUSE[group.cause], group.reason)
        if line in self._books.decided.doubts:
            return Doubt(DoubtKind.DECISION_IN_DOUBT, group.reason)
        if group.bucket == Bucket.DUPLICATE and not self._fares.is_fare(line):
            reason = f"It is not in the books, and may have been paid twice. {group.reason}"
            return Doubt(DoubtKind.CHARGED_TWICE, reason)
        if group.bucket not in (Bucket.UNMATCHED, Bucket.DUPLICATE, Bucket.REVERSAL):
            return Doubt(DoubtKind.MAYBE_IN_BOOKS, group.reason)
        if group.bounded:
            reason = "No entry was found for it, but the search was cut short, so there may be one."
            return Doubt(DoubtKind.SEARCH_LIMIT, reason)
        return None

    def _on_another_account(self, line: BankLine) -> str:
        for each in sorted(self._elsewhere.get((line.amount, line.currency), ())):
            if line.date - _BEFORE <= each.date <= line.date + _AFTER and _party(line.text) in each.parties:
                return f"It may be booked to {each.account} instead, on {each.date} ({each.place})."
        return ""

    def _open_postings(self, line: BankLine, before: datetime.timedelta) -> list[Posting]:
        """The latest postings without a line that this one could cover, less those rejected for it."""
        rows = self._open.get((line.account, line.currency, line.amount > 0), [])
        first = bisect_left(rows, line.date - before, key=lambda row: row.date)
        last = bisect_right(rows, line.date + _AFTER, key=lambda row: row.date)
        if first == last:
            return []
        rejected = {name for ids in self._books.decided.rejected if line.id in ids for name in ids}
        return [row for row in rows[first:last] if row.id not in rejected]

    def _same_party_waits(self, line: BankLine) -> str:
        rows = self._open_postings(line, _BEFORE)
        party = _party(line.text) if rows else ""
        near = [row for row in rows if _party(row.payee or row.text) == party]
        # One or two that are not overdue are just on their way; more may be a batch that was not found.
        waiting = near if len(near) > 2 else [row for row in near if self._books.group_of[row].review]
        if not (party and waiting):
            return ""
        place = self._books.place(waiting[0].source)
        return f"It may cover the same party's posting of {waiting[0].date} ({place}), which has no line."

    def _same_amount_waits(self, line: BankLine) -> str:
        """The matcher keeps rows apart that seem to name different parties, but one may be a nickname."""
        for row in self._open_postings(line, _BEFORE):
            if row.amount == line.amount and (row.date == line.date or self._books.group_of[row].review):
                return (
                    f"It may be in the books already: the posting of {row.date} "
                    f"({self._books.place(row.source)}) has its amount, and no line. If so, pair them."
                )
        return ""

    def _postings_add_up(self, line: BankLine) -> str:
        rows = [
            row for row in self._open_postings(line, _HELD_FOR_DEPOSIT) if abs(row.amount) < abs(line.amount)
        ]
        parts = _run_of(rows[-_IN_A_ROW:], line.amount) or _combination_of(
            rows[-_IN_ANY_COMBINATION:], line.amount
        )
        if not parts:
            return ""
        place = self._books.place(parts[0].source)
        return (
            f"It may be in the books already: {len(parts)} postings that have no line add up to it, "
            f"from {parts[0].date} ({place}) on."
        )


def _run_of(rows: Sequence[Posting], total: Decimal) -> Sequence[Posting]:
    """Consecutive rows that add up to a total, if there are any."""
    starts, so_far = {ZERO: 0}, ZERO
    for end, row in enumerate(rows, 1):
        so_far += row.amount
        if so_far - total in starts:
            return rows[starts[so_far - total] : end]
        starts[so_far] = end
    return ()


def _combination_of(rows: Sequence[Posting], total: Decimal) -> Sequence[Posting]:
    """Any of a few rows that add up to a total, found from the sums of each half."""
    early, late = _sums(rows[: len(rows) // 2]), _sums(rows[len(rows) // 2 :])
    return next((some + late[total - part] for part, some in early.items() if total - part in late), ())


def _sums(rows: Sequence[Posting]) -> dict[Decimal, tuple[Posting, ...]]:
    sums: dict[Decimal, tuple[Posting, ...]] = {ZERO: ()}
    for row in rows:
        sums = {part + row.amount: (*some, row) for part, some in sums.items()} | sums
    return sums
