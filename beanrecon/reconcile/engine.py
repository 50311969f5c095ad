"""Put every row in a group: closed months first, then pins and decisions, then the matcher and the rules."""

import datetime
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence, Set
from typing import NamedTuple

from beancount.core import data

from beanrecon.core.errors import LedgerError
from beanrecon.core.rows import Group, Row
from beanrecon.matching.matcher import match_each
from beanrecon.matching.pool import Pool
from beanrecon.reconcile.bank_balances import DAY
from beanrecon.reconcile.closed_groups import closed_groups
from beanrecon.reconcile.coverage import Coverage
from beanrecon.reconcile.decided import Decided, Decision, follow_decisions, with_marks
from beanrecon.reconcile.naming import PostingIndex
from beanrecon.reconcile.overlaps import flag_lines
from beanrecon.reconcile.pins import pinned_groups
from beanrecon.reconcile.rules import Rule, apply_rules
from beanrecon.reconcile.shapes import cancels_across_months
from beanrecon.store.closes import Close
from beanrecon.store.contents import Contents
from beanrecon.store.postings import FormerSubAccounts, Posting, SubAccounts, read_postings
from beanrecon.store.settings import AccountSettings
from beanrecon.store.statements import BankLine

# A posting from longer than this before the start can only be paired by a pin.
LOOK_BACK = datetime.timedelta(days=366)
# The matcher learns names and delays from this many of an account's latest settled groups.
_LESSONS = 2000

_Key = tuple[str, str]


class Given(NamedTuple):
    """What the ledger says, once it has been read."""

    contents: Contents
    equity: str  # the name of the root account
    settings: Mapping[str, AccountSettings]
    renames: Mapping[str, str]
    lines: Mapping[str, BankLine]
    coverage: Mapping[_Key, Coverage]
    sub_accounts: SubAccounts
    closes: Sequence[Close]
    decisions: Sequence[Decision]
    rules: Sequence[Rule]
    former_sub_accounts: FormerSubAccounts


class Fixed(NamedTuple):
    """The rows and groups that no decision or rule changes."""

    postings: list[Posting]  # in date order, with those of clearing accounts
    closed: list[Group]
    barred: Set[Row]  # the rows of those, and the lines that are not reconciled
    pinned: list[Group]
    close_errors: list[LedgerError]
    pin_errors: list[LedgerError]


class SinceLoad(NamedTuple):
    """What answers have left for the next load to confirm."""

    rematched: Set[Group] = frozenset()  # the matcher's groups that come from only a part of their pool
    were_settled: Set[str] = frozenset()  # the ids of the settled groups that answers have taken apart
    held: Set[Group] = frozenset()  # in review only because no load has settled them


class Reconciled(NamedTuple):
    """The groups, and how they came about."""

    groups: list[Group]
    postings: list[Posting]
    pools: list[Pool]  # what was left to the matcher
    matched: list[list[Group]]  # what it made of each, before rules and decisions about single rows
    decided: Decided
    given: Given
    fixed: Fixed
    since_load: SinceLoad = SinceLoad()

    @property
    def errors(self) -> list[LedgerError]:
        """The errors of locks' pairings and of pins."""
        return self.fixed.close_errors + self.fixed.pin_errors


def reconcile(given: Given) -> Reconciled:
    """Group the lines and postings of every reconciled account."""
    everything = read_rows(given, given.contents.transactions)
    postings = reconciled_only(given, everything)
    closed, errors = closed_groups(given.closes, given.lines, postings, given.renames)
    barred = dict.fromkeys([*_uncounted(given), *_rows(closed)]).keys()  # a set would take twice the memory
    pinned, pin_errors = pinned_groups(given.contents.pinned, postings, given.lines, barred)
    return group_rows(given, Fixed(everything, closed, barred, pinned, errors, pin_errors))


def read_rows(given: Given, transactions: Iterable[data.Transaction]) -> list[Posting]:
    """The postings of these transactions to reconciled accounts and their clearing accounts."""
    spans = _spans(given)
    clearing = {given.settings[name].clearing: span for name, span in spans.items() if name in given.settings}
    since = {name: start - LOOK_BACK for name, (start, _) in (clearing | spans).items() if name}
    # Shares held beside the cash of a brokerage account are on no bank statement.
    return [
        row
        for row in read_postings(
            transactions, since, given.equity, given.sub_accounts, given.former_sub_accounts
        )
        if not (row.foreign and row.entry.postings[row.index].cost)
        or (row.account, row.currency) in given.coverage
    ]


def reconciled_only(given: Given, postings: Iterable[Posting]) -> list[Posting]:
    """The postings without those of clearing accounts."""
    spans = _spans(given)
    return [posting for posting in postings if posting.account in spans]


def group_rows(given: Given, fixed: Fixed) -> Reconciled:
    """Follow the decisions, match the other rows, and apply the rules."""
    postings = reconciled_only(given, fixed.postings)
    decided = follow_decisions(
        given.decisions, given.lines, PostingIndex(postings), fixed.pinned, fixed.barred
    )
    pools = _pools(given, fixed, decided)
    matched = match_each(pools)
    groups = [*fixed.closed, *with_marks(decided.groups, decided)]
    for pool, found in zip(pools, matched, strict=True):
        groups += final_groups(given, decided, pool, found)
    return Reconciled(groups, postings, pools, matched, decided, given, fixed)


def final_groups(given: Given, decided: Decided, pool: Pool, found: Iterable[Group]) -> list[Group]:
    """The matcher's groups after the rules and the decisions about single rows. None is changed."""
    groups = [each.copy() if each.is_open else each for each in found]
    for group in groups:
        if not group.books and cancels_across_months(group):
            group.review = True
            group.reason += (
                " They are in different months, so the first month is wrong unless both are booked."
            )
    if coverage := given.coverage.get((pool.account, pool.currency)):
        flag_lines(groups, coverage, decided.marks)
    return with_marks(apply_rules(given.rules, groups, pool), decided)


def _uncounted(given: Given) -> list[BankLine]:
    """The lines that were dropped, come before their account's start, or are a processor's."""
    if sum(len(coverage.lines) for coverage in given.coverage.values()) == len(given.lines):
        return []
    counted = {line for coverage in given.coverage.values() for line in coverage.lines}
    return [line for line in given.lines.values() if line not in counted]


def _rows(groups: Iterable[Group]) -> list[Row]:
    return [row for group in groups for row in group.bank + group.books]


def _by_key(groups: Iterable[Group]) -> dict[_Key, list[Group]]:
    found = defaultdict(list)
    for group in groups:
        found[group.account, group.currency].append(group)
    return found


def _spans(given: Given) -> dict[str, tuple[datetime.date, datetime.date]]:
    """The first and the last day of each reconciled account."""
    spans = {name: (each.start, each.start - DAY) for name, each in given.settings.items() if each.start}
    for (account, _), coverage in given.coverage.items():
        start, end = spans.get(account, (coverage.start, coverage.end))
        spans[account] = min(start, coverage.start), max(end, coverage.end)
    return spans


def _pools(given: Given, fixed: Fixed, decided: Decided) -> list[Pool]:
    spans, barred, paired = _spans(given), fixed.barred, set(_rows(decided.groups))
    books: dict[_Key, list[Posting]] = defaultdict(list)
    for posting in fixed.postings:
        books[posting.account, posting.currency].append(posting)
    reports: dict[_Key, list[Row]] = defaultdict(list)
    for line in given.lines.values():
        if line.report:
            reports[line.account, line.currency].append(line)
    lessons = _by_key((*fixed.closed, *decided.groups))
    pools = []
    for key in sorted({*given.coverage, *(key for key in books if key[0] in spans)}):
        account, currency = key
        settings, coverage = given.settings.get(account, AccountSettings()), given.coverage.get(key)
        start, end = (coverage.start, coverage.end) if coverage else spans[account]
        pool = Pool(
            account,
            currency,
            [row for row in (coverage.lines if coverage else ()) if row not in barred and row not in paired],
            [row for row in books.get(key, ()) if row not in barred and row not in paired],
            start,
            end,
            fee=settings.fee,
            report=reports[key],
            clearing=books.get((settings.clearing, currency), ()),
            settled=latest_groups(lessons[key]),
            rejected=decided.rejected,
            declared=decided.declared,
            transaction_of=_transaction_of,
        )
        pools.append(pool)
    return pools


def _transaction_of(row: Row) -> int:
    return id(row.entry if isinstance(row, Posting) else row)


def latest_groups(groups: Sequence[Group]) -> list[Group]:
    """The groups to learn from, oldest first."""
    if len(groups) > _LESSONS:  # dates alone sort much quicker
        days = [(group.bank or group.books)[0].date for group in groups]
        first = sorted(days)[-_LESSONS]
        groups = [group for group, day in zip(groups, days, strict=True) if day >= first]
    return sorted(groups, key=_first_row)[-_LESSONS:]


def _first_row(group: Group) -> tuple[datetime.date, str]:
    row = (group.bank or group.books)[0]
    return row.date, row.id
