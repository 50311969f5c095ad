"""The proof: the bank's balance and the books', brought to the same figure."""

import datetime
from bisect import bisect_left, insort
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cached_property
from itertools import accumulate, zip_longest
from typing import NamedTuple

from beancount.core import data, flags

from beanrecon.core.money import without_residue
from beanrecon.core.periods import last_day, month_of
from beanrecon.core.rows import Bucket, Group, Row
from beanrecon.reconcile.bank_balances import DAY
from beanrecon.reconcile.coverage import Coverage
from beanrecon.store.postings import FormerSubAccounts, SubAccounts, is_opening, is_opening_account

TIES, DOES_NOT_TIE, NOT_CHECKED = "ties", "does not tie", "not checked"

# An opening entry follows the closing entry that it reverses within this time.
_TURN_OF_THE_YEAR = datetime.timedelta(days=7)


class ReconcilingItem(NamedTuple):
    """What one group adds to a figure of the proof."""

    group: Group
    rows: tuple[Row, ...]  # those of its rows that lie on or before the proof's day
    amount: Decimal


class Wording(NamedTuple):
    """What a proof calls the postings that no statement has yet, and its own figures."""

    money_in: str
    money_out: str
    money_in_caption: str
    money_out_caption: str
    adjusted_caption: str


_BANK = Wording(
    "in transit",
    "outstanding",
    "Plus deposits in transit",
    "Less outstanding payments",
    "Adjusted bank balance",
)
_CARD = Wording(
    "uncleared payments",
    "uncleared charges",
    "Plus uncleared payments",
    "Less uncleared charges",
    "Adjusted statement balance",
)


@dataclass(frozen=True)
class Proof:
    """One account, currency and month. Every figure is signed as a posting to the account.

    statement_balance + deposits_in_transit + outstanding_payments
        = book_balance + not_booked + missing_earlier + opening_difference + unexplained
    """

    account: str
    currency: str
    month: str
    as_of: datetime.date  # the month's last day, or the last one in it for which the bank gives a balance
    statement_balance: Decimal | None
    book_balance: Decimal
    opening_difference: Decimal | None  # bank less books at the start, unless a gap hides it
    padding: Decimal  # what pads and opening entries have added since the start, which no bank line shows
    in_transit: Sequence[ReconcilingItem]
    outstanding: Sequence[ReconcilingItem]
    unbooked: Sequence[ReconcilingItem]
    missing_earlier: Decimal = Decimal()  # what the bank's balance moved by without a line, in earlier months
    missing_since: str = ""  # the first of those months, each of which does not tie
    offers_opening: bool = False  # whether booking the opening difference to equity would be right
    is_liability: bool = False  # a card or a loan

    @property
    def wording(self) -> Wording:
        """The words for this kind of account."""
        return _CARD if self.is_liability else _BANK

    @property
    def deposits_in_transit(self) -> Decimal:
        """Money in that is booked and not at the bank yet."""
        return _total(self.in_transit)

    @property
    def outstanding_payments(self) -> Decimal:
        """Money out that is booked and not at the bank yet. It is negative."""
        return _total(self.outstanding)

    @cached_property
    def not_booked(self) -> Decimal:
        """Lines with no posting yet, and differences in amount."""
        return _total(self.unbooked)

    @property
    def adjusted_bank(self) -> Decimal | None:
        """What the bank will say once everything has cleared."""
        if self.statement_balance is None:
            return None
        return self.statement_balance + self.deposits_in_transit + self.outstanding_payments

    @property
    def adjusted_books(self) -> Decimal:
        """What the books will say once everything is booked."""
        return self.book_balance + self.not_booked + self.missing_earlier

    @property
    def unexplained(self) -> Decimal | None:
        """What neither the groups nor the opening account for: lines that are missing, or padding."""
        if self.adjusted_bank is None:
            return None
        return self.adjusted_bank - self.adjusted_books - (self.opening_difference or 0)

    @property
    def status(self) -> str:
        """Whether the two sides agree, and not just because two differences cancel."""
        if self.adjusted_bank is None:
            return NOT_CHECKED
        return DOES_NOT_TIE if self.opening_difference or self.unexplained else TIES

    def layout(self) -> list[tuple[str, Decimal | None]]:
        """The figures with their captions, in the order in which an accountant sets them out."""
        rows = [
            ("Statement balance", self.statement_balance),
            (self.wording.money_in_caption, self.deposits_in_transit),
            (self.wording.money_out_caption, self.outstanding_payments),
            (self.wording.adjusted_caption, self.adjusted_bank),
            ("Book balance", self.book_balance),
            ("Not yet booked", self.not_booked),
        ]
        if self.missing_earlier:
            rows.append((f"Missing since {self.missing_since}", self.missing_earlier))
        rows.append(("Adjusted book balance", self.adjusted_books))
        if self.opening_difference:
            rows.append(("Opening difference", self.opening_difference))
        padded = self.padding and self.unexplained
        return [*rows, ("Unexplained, with padding" if padded else "Unexplained", self.unexplained)]


class _Booked(NamedTuple):
    """A posting's amount, with its transaction."""

    entry: data.Transaction
    amount: Decimal


class _OpenItems(NamedTuple):
    """The items of one month's proof."""

    in_transit: list[ReconcilingItem]
    outstanding: list[ReconcilingItem]
    unbooked: list[ReconcilingItem]


class _BookFigures(NamedTuple):
    """The books' side of one month's proof."""

    balance: Decimal
    brought_forward: Decimal  # at the start
    padding: Decimal  # added by pads since the start
    later_openings: Decimal  # added by opening entries after the first month


def _total(items: Iterable[ReconcilingItem]) -> Decimal:
    return sum((item.amount for item in items), Decimal())


def prove(
    coverage: Mapping[tuple[str, str], Coverage],
    groups: Iterable[Group],
    entries: Iterable[data.Directive],
    equity: str,
    sub_accounts: SubAccounts,
    former: FormerSubAccounts,
    locked: Mapping[tuple[str, str, str], Decimal],
) -> list[Proof]:
    """The proof of each account, currency and month that has statements.

    `locked` has the bank's balance with which each of them was closed.
    """
    accounts = {account for account, _ in (*coverage, *sub_accounts, *former)}
    parents = {account for account, _ in coverage}
    postings: dict[tuple[str, str], list[_Booked]] = defaultdict(list)
    leaving: dict[tuple[str, str, datetime.date], Decimal] = defaultdict(Decimal)
    for entry in entries:
        if not isinstance(entry, data.Transaction):
            continue
        for account, units, cost, *_ in entry.postings:
            if account in accounts and units and units.number:
                number = without_residue(units.number, units.currency)
                key = sub_accounts.get((account, units.currency), account), units.currency
                if key in coverage or (cost is None and account in parents):
                    postings[key].append(_Booked(entry, number))
                if former and (left := former.get((account, units.currency))) and entry.date <= left[1]:
                    postings[left[0], units.currency].append(_Booked(entry, number))
                    leaving[left[0], units.currency, left[1] + DAY] += number
    for (parent, currency, day), amount in leaving.items():
        # A sub-account takes its balance along when it leaves its parent.
        entry = data.Transaction({}, day, flags.FLAG_TRANSFER, None, "", frozenset(), frozenset(), [])
        insort(postings[parent, currency], _Booked(entry, -amount), key=lambda each: each.entry.date)
    by_key = defaultdict(list)
    for group in groups:
        by_key[group.account, group.currency].append(group)
    proofs = []
    for key in sorted({*coverage, *postings}):
        found = _proofs(
            coverage.get(key) or _unstated(coverage.values(), *key),
            by_key[key],
            postings[key],
            equity,
            locked,
        )
        proofs += [each for each in found if key in coverage or each.book_balance or each.outstanding]
    return proofs


def proofs_after(
    proofs: Sequence[Proof], coverage: Mapping[tuple[str, str], Coverage], gone: Set[Group], new: Set[Group]
) -> list[Proof] | None:
    """The proofs once some groups have taken the place of others, or None if that needs `prove`.

    Every posting that was added or removed must be in one of these groups. The book balance then moves by
    what the open items do, so that nothing else in a proof changes.
    """
    result = list(proofs)
    for key in {(group.account, group.currency) for group in gone | new}:
        own_gone, own_new = (
            {each for each in some if (each.account, each.currency) == key} for some in (gone, new)
        )
        before, after = ({row for group in some for row in group.books} for some in (own_gone, own_new))
        if key not in coverage or any(row.date < coverage[key].start for row in before ^ after):
            return None
        moves = [(row.date, row.amount if row in after else -row.amount) for row in before ^ after]
        places = [at for at, proof in enumerate(proofs) if (proof.account, proof.currency) == key]
        for at, items in zip(places, _open_items(own_new, [proofs[at].as_of for at in places]), strict=True):
            proof = proofs[at]
            result[at] = replace(
                proof,
                book_balance=proof.book_balance + sum(amount for day, amount in moves if day <= proof.as_of),
                in_transit=_items_with(proof.in_transit, own_gone, items.in_transit),
                outstanding=_items_with(proof.outstanding, own_gone, items.outstanding),
                unbooked=_items_with(proof.unbooked, own_gone, items.unbooked),
            )
    return result


def _items_with(
    items: Sequence[ReconcilingItem], gone: Set[Group], new: Iterable[ReconcilingItem]
) -> list[ReconcilingItem]:
    kept = [item for item in items if item.group not in gone]
    for item in new:
        insort(kept, item, key=lambda each: (each.group.date, each.group.id))
    return kept


def _unstated(coverages: Iterable[Coverage], account: str, currency: str) -> Coverage:
    """A currency that a reconciled account holds and no statement shows. Its proofs are not checked."""
    others = [each for each in coverages if each.account == account]
    start, end = min(each.start for each in others), max(each.end for each in others)
    return Coverage(account, currency, (), (), (), start, end)


def _proofs(
    coverage: Coverage,
    groups: Sequence[Group],
    postings: Sequence[_Booked],
    equity: str,
    locked: Mapping[tuple[str, str, str], Decimal],
) -> list[Proof]:
    if not coverage.months:
        return []
    closed = [locked.get((coverage.account, coverage.currency, month)) for month in coverage.months]
    bank = [_bank_balance(coverage, *each) for each in zip(coverage.months, closed, strict=True)]
    days = [day for day, _ in bank]
    books = _book_figures(coverage, groups, postings, equity, days)
    opening = coverage.opening_balance
    if closed[0] == books[0].brought_forward + coverage.dated_lines.change(coverage.start - DAY, days[0]):
        opening = books[0].brought_forward  # the first month was closed on it, whatever figure has come since
    proofs = []
    for month, (day, balance), booked, found in zip(
        coverage.months, bank, books, _open_items(groups, days), strict=True
    ):
        difference = None if opening is None else opening - booked.brought_forward
        padding = booked.padding + booked.later_openings
        if difference and difference == booked.later_openings:  # the opening entry is dated late
            difference, padding = difference - booked.later_openings, booked.padding
        proof = Proof(
            coverage.account,
            coverage.currency,
            month,
            day,
            balance,
            booked.balance,
            difference,
            padding,
            *found,
        )
        proofs.append(proof)
    proofs = list(_with_earlier_breaks(proofs, coverage.opening is not None and coverage.opening.worked_back))
    lasting = proofs[-1].opening_difference
    return [
        replace(proof, offers_opening=True) if lasting and proof.opening_difference == lasting else proof
        for proof in proofs
    ]


def _bank_balance(
    coverage: Coverage, month: str, locked: Decimal | None
) -> tuple[datetime.date, Decimal | None]:
    if locked is not None:
        return last_day(month), locked
    return coverage.last_balance(month) or (min(last_day(month), coverage.end), None)


def _with_earlier_breaks(proofs: Iterable[Proof], worked_back: bool) -> Iterator[Proof]:
    """The proofs with what earlier months failed by as a figure of its own, so that a break fails one."""
    carried, since, is_first = Decimal(), "", True
    for proof in proofs:
        if proof.unexplained is None:
            yield proof
            continue
        missing = proof.unexplained + proof.padding
        offsets_opening = bool(missing) and missing + (proof.opening_difference or 0) == 0
        if offsets_opening and not is_first and (missing == carried or worked_back):
            # Bank and books agree, so the opening came from a wrong figure.
            yield replace(proof, opening_difference=missing + (proof.opening_difference or 0))
        elif carried and missing and proof.unexplained:
            yield replace(proof, missing_earlier=carried, missing_since=since)
        else:
            yield proof
        since = since if carried else proof.month
        carried, is_first = missing if proof.unexplained else Decimal(), False


def _book_figures(
    coverage: Coverage,
    groups: Iterable[Group],
    postings: Sequence[_Booked],
    equity: str,
    days: Sequence[datetime.date],
) -> list[_BookFigures]:
    """The books' figures on each of the days."""
    booked, forward, padded, opened = ([Decimal()] * (len(days) + 1) for _ in range(4))
    # A posting from before the start that cleared after it was not in the bank's opening balance.
    forward[0] -= sum(row.amount for group in groups for row in group.books if row.date < coverage.start)
    first_line = min((line.date for line in coverage.lines), default=coverage.start)
    reopened = _closing_days(postings, equity)
    for entry, amount in postings:
        opens = is_opening(entry, equity)
        day = (
            reopened.get(entry.date, entry.date) if opens and entry.flag != flags.FLAG_PADDING else entry.date
        )
        at = bisect_left(days, day)
        booked[at] += amount
        if entry.flag == flags.FLAG_PADDING:
            is_initial = _is_opening_pad(entry, coverage.start, first_line, equity)
            (forward if is_initial else padded)[at] += amount
        elif day < coverage.start:
            forward[at] += amount
        elif opens:
            (forward if month_of(day) == coverage.months[0] else opened)[at] += amount
    totals = zip(*map(accumulate, (booked, forward, padded, opened)), strict=True)
    return [_BookFigures(*each) for each in totals][:-1]


def _closing_days(postings: Sequence[_Booked], equity: str) -> dict[datetime.date, datetime.date]:
    """The days of yearly closing entries, each with the day on which the account is opened again.

    A closing entry comes after the year's last movement, so the proof counts it together with the
    opening entry that reverses it. It is known by that entry, or by leaving nothing at a month's end.
    """
    to_equity: dict[datetime.date, Decimal] = defaultdict(Decimal)
    balances, balance = {}, Decimal()
    for entry, amount in postings:
        balances[entry.date] = balance = balance + amount
        if entry.flag != flags.FLAG_PADDING and is_opening(entry, equity):
            to_equity[entry.date] += amount
    found: dict[datetime.date, datetime.date] = {}
    for day, following in zip_longest(to_equity, list(to_equity)[1:]):
        if not to_equity[day] or day in found.values():
            continue
        is_near = following is not None and following - day <= _TURN_OF_THE_YEAR
        emptied = not balances[day] and day == last_day(month_of(day))
        if is_near and (emptied or to_equity[following] == -to_equity[day]):
            found[day] = following
        elif emptied:
            found[day] = day + DAY
    return found


def _is_opening_pad(
    entry: data.Transaction, start: datetime.date, first_line: datetime.date, equity: str
) -> bool:
    from_equity = any(is_opening_account(posting.account, equity) for posting in entry.postings)
    return entry.date <= start or (from_equity and entry.date < first_line)


def _open_items(groups: Iterable[Group], days: Sequence[datetime.date]) -> list[_OpenItems]:
    """For each day, the groups whose sides differ then."""
    items = [_OpenItems([], [], []) for _ in days]
    for group in groups:
        if _is_never_open(group):
            continue
        dates = [row.date for row in group.bank + group.books]
        first, last = bisect_left(days, min(dates)), bisect_left(days, max(dates))
        for at in range(first, len(days) if group.difference else min(last, len(days))):
            if at <= last:  # after its last row it stays as it is
                item, uncleared = _item_on(group, days[at])
            if item.amount and not uncleared:
                items[at].unbooked.append(item)
            elif item.amount:
                (items[at].in_transit if item.amount > 0 else items[at].outstanding).append(item)
    return items


def _item_on(group: Group, day: datetime.date) -> tuple[ReconcilingItem, bool]:
    """What a group adds to a day's proof, and whether it is the bank that is behind."""
    bank = tuple(row for row in group.bank if row.date <= day)
    books = tuple(row for row in group.books if row.date <= day)
    gap = sum((row.amount for row in bank), Decimal()) - sum(row.amount for row in books)
    # Of an ambiguous group's candidates, those that the line doesn't stand for have yet to clear.
    surplus = group.bucket == Bucket.AMBIGUOUS and bool(books) and gap * books[0].amount < 0
    uncleared = surplus or (bool(books) and (not bank or len(bank) < len(group.bank)))
    return ReconcilingItem(group, bank + books, -gap if uncleared else gap), uncleared


def _is_never_open(group: Group) -> bool:
    """Whether it is an equal pair of one day, as most groups are. A quick test, for speed."""
    if len(group.bank) != 1 or len(group.books) != 1:
        return False
    line, posting = group.bank[0], group.books[0]
    return line.amount == posting.amount and line.date == posting.date
