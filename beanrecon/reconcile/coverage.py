"""Which days an account's statements cover, and the bank's balance on a day."""

import datetime
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from operator import attrgetter
from typing import NamedTuple

from beanrecon.core.ids import digest
from beanrecon.core.periods import first_day, last_day, month_of, months_between
from beanrecon.reconcile.bank_balances import (
    DAY,
    FIRST_WEEK,
    BankBalance,
    Break,
    Days,
    StatementBalances,
    ends_its_month,
    has_business_day,
    through_month_end,
)
from beanrecon.reconcile.pages import is_page, join_pages
from beanrecon.store.balances import EnteredBalance
from beanrecon.store.records import Kind, Log
from beanrecon.store.settings import AccountSettings
from beanrecon.store.statements import BankLine, DatedLines, StoredStatement

_DAY_OF = attrgetter("day")


class Mismatch(NamedTuple):
    """Two of the bank's balances, and what the lines between them leave unexplained."""

    first: datetime.date
    last: datetime.date
    amount: Decimal


class Gap(NamedTuple):
    """Days that no statement covers, or money that moved between two statements."""

    first: datetime.date
    last: datetime.date  # before `first` when only the balances fail to chain
    before: StoredStatement | None
    after: StoredStatement | None  # None if it ends at an entered balance
    missing: Decimal | None  # what the balances say moved in it
    unproved: datetime.date | None = None  # the last row of an earlier month, after which rows may be missing
    mismatch: Mismatch | None = None  # of the balances around it, if lines lie between them too

    @property
    def days(self) -> Days:
        """The days that it puts in doubt. A weekend at either end doesn't draw in another month."""
        first, last = self.first, max(self.first, self.last)
        if (month_end := through_month_end(first - DAY)) < last:
            first = month_end + DAY
        month_start = last.replace(day=1)
        if first < month_start and not has_business_day(month_start, last):
            last = month_start - DAY
        return Days(self.unproved or first, last)


class Opening(NamedTuple):
    """The bank's balance before reconciliation starts."""

    amount: Decimal
    basis: BankBalance  # the bank's figure that it comes from
    worked_back: bool  # through lines, of which one may be missing


@dataclass(frozen=True, eq=False)
class Coverage:
    """One reconciled account in one currency: its statements, and its lines from `start` on."""

    account: str
    currency: str
    statements: Sequence[StoredStatement]  # with the pages of each joined
    lines: Sequence[BankLine]
    earlier_lines: Sequence[BankLine]  # before `recon-start`
    start: datetime.date
    end: datetime.date  # the day before `start` while there is no statement
    imported: Sequence[StoredStatement] = ()  # the statements as they are stored, page by page
    entered: Sequence[EnteredBalance] = ()
    dismissed: Collection[str] = ()  # the ids of problems where a person says that nothing is missing

    @property
    def months(self) -> list[str]:
        """The months that the statements reach into."""
        return months_between(month_of(self.start), month_of(self.end)) if self.start <= self.end else []

    @cached_property
    def dated_lines(self) -> DatedLines:
        """All of its lines by date."""
        return DatedLines((*self.earlier_lines, *self.lines))

    # Gaps

    @property
    def gaps(self) -> list[Gap]:
        """The gaps from `start` on, dismissed ones too."""
        return self._uncovered[0]

    @property
    def assumed(self) -> list[Days]:
        """The days that count as covered although no statement or balance shows it."""
        return self._uncovered[1]

    def gap_id(self, gap: Gap) -> str:
        """The id under which a gap is reported and dismissed."""
        missing = gap.missing and gap.missing.normalize()
        return digest(f"{gap.first}\n{gap.last}\n{self.account} ({self.currency})\n{missing}")

    @cached_property
    def _uncovered(self) -> tuple[list[Gap], list[Days]]:
        gaps, assumed = [], []
        for gap in self._between_statements():
            for part in self._not_bridged(gap):
                if part.missing or (has_business_day(part.first, part.last) and not self._is_assumed(part)):
                    part = part._replace(unproved=self._unproved_month_end(part))
                    gaps.append(part)
                    before, after = (
                        Days(part.first, part.days.first - DAY),
                        Days(part.days.last + DAY, part.last),
                    )
                    assumed += [before, after]
                else:
                    assumed.append(Days(part.first, part.last))
        return (
            [gap for gap in gaps if gap.last >= self.start],
            [Days(max(first, self.start), last) for first, last in assumed if last >= max(first, self.start)],
        )

    def _between_statements(self) -> Iterator[Gap]:
        """The days before, between and after the statements, except where their balances chain."""
        if not self.statements:
            return
        reached = self.statements[0]
        first = reached.start or reached.first.replace(day=1)
        if self.start < first:
            yield Gap(self.start, first - DAY, None, reached, None)
        if first < reached.first:
            yield Gap(first, reached.first - DAY, None, reached, None)
        for statement in self.statements[1:]:
            if statement.first > reached.last and not self._chain(reached, statement):
                opening = None if statement.lacks_first_page else opening_of(statement)
                missing = None if opening is None or reached.closing is None else opening - reached.closing
                yield Gap(reached.last + DAY, statement.first - DAY, reached, statement, missing)
            if (statement.last, statement.closing is not None) >= (reached.last, reached.closing is not None):
                reached = statement
        last = max([reached.last, *(line.date for line in self.lines)])
        if last < self.end:
            yield Gap(last + DAY, self.end, reached, None, None)

    def _chain(self, before: StoredStatement, after: StoredStatement) -> bool:
        """Whether two statements chain, or others do that end and begin on the same days."""
        if before.closing is None or chains(before, after):
            return before.closing is not None
        ending = [each for each in self.statements if each.last == before.last]
        beginning = (each for each in self.statements if each.first == after.first)
        return any(chains(one, other) for other in beginning for one in ending)

    def _not_bridged(self, gap: Gap) -> Iterator[Gap]:
        """A gap, cut at each entered balance, less the parts across which the balances agree."""
        if not self.entered:
            yield gap
            return
        cuts = [each.day for each in self._entered_balances if gap.first <= each.day < gap.last]
        for first, last in zip([gap.first, *(day + DAY for day in cuts)], [*cuts, gap.last], strict=True):
            part = gap._replace(first=first, last=last, after=gap.after if last == gap.last else None)
            before = _latest(self._all_balances, first - DAY)
            after = _earliest(self._all_balances, last)
            if after and after.source and after.source is gap.before:  # the gap has no days
                after = _earliest(
                    [each for each in self._all_balances if each.source and each.source is gap.after],
                    last,
                )
            if before is None or after is None:
                yield part._replace(missing=None) if cuts else part
            elif before.source and after.source:
                yield part
            elif missing := self._worked_to(after, last) - self._worked_to(before, last):
                # With lines between the two balances, what is missing may be among them instead.
                if self.dated_lines.between(before.day, after.day):
                    yield part._replace(missing=None, mismatch=Mismatch(before.day, after.day, missing))
                else:
                    yield part._replace(missing=missing)

    def _unproved_month_end(self, gap: Gap) -> datetime.date | None:
        """The day of a month's last row, if money missing before the next month's export may belong after it.

        A running balance doesn't show that its row is the month's last. A stated period or closing does.
        """
        before, after = gap.before, gap.after
        if not (gap.missing and before and after) or before.end or not before.day_balances:
            return None
        end = last_day(month_of(before.last))
        # An export whose first row is in a month's first week was probably asked for from the 1st.
        adjoins = after.start == end + DAY if after.start else end < after.first <= end + FIRST_WEEK
        return before.last if adjoins and not self._entered_for(end) else None

    def _is_assumed(self, gap: Gap) -> bool:
        """Whether days that no balance speaks for lie in the same month as the first statement or balance."""
        if gap.before is None:
            return (
                gap.after is not None and gap.after.start is None and _same_month(gap.first, gap.after.first)
            )
        is_first_balance = any(each.day == gap.last for each in self._all_balances[:1] if not each.source)
        return is_first_balance and _same_month(gap.before.last, gap.last)

    @cached_property
    def _open_gaps(self) -> list[Days]:
        return [gap.days for gap in self.gaps if gap.missing or self.gap_id(gap) not in self.dismissed]

    # Balances

    def balance(self, day: datetime.date) -> Decimal | None:
        """The bank's balance at the end of a day, from its nearest own figures."""
        if any(
            gap.unproved and gap.unproved <= day < gap.days.last and ends_its_month(day) for gap in self.gaps
        ):
            return None
        if breaks := self._breaks_across(day):
            return self._balance_in_break(day, breaks)
        for balances in self._sources_for(day):
            if basis := self._basis([*balances, self._entered_balances], day):
                return self._worked_to(basis, day)
        return None

    def _breaks_across(self, day: datetime.date) -> list[Break]:
        """The breaks whose two balances lie either side of a month's end, unless they lie wholly after it."""
        found = [
            each for each in self._breaks if max(each.before.day, each.days.first) <= day < each.after.day
        ]
        return found if found and ends_its_month(day) else []

    def _balance_in_break(self, day: datetime.date, breaks: Sequence[Break]) -> Decimal | None:
        """A month's closing balance where a statement breaks across it, if anything else settles it."""
        if entered := self._entered_for(day):
            return self._worked_to(entered, day)
        for source in self._covering(day):
            is_whole = all(each.after.source is not source.statement for each in breaks)
            states_end = source.statement.end or source.statement.last > day
            if is_whole and states_end and (basis := self._basis([source.balances], day)):
                return self._worked_to(basis, day)
        for found in breaks:
            if self.is_filled(found) or found.days.last <= through_month_end(day):
                return found.after.amount + self.dated_lines.change(found.after.day, day)
        return None

    def is_filled(self, found: Break) -> bool:
        """Whether other files have the lines that one statement lacks between two balances."""
        assert found.before.source is not None
        since = min(found.before.day, found.days.first - DAY)
        own = found.before.source.dated_lines.change(since, found.after.day)
        return self.dated_lines.change(since, found.after.day) - own == found.missing

    def days_in_doubt(self, found: Break) -> Days:
        """A break's days, less the months that a balance from elsewhere shows to be whole."""
        first, last = found.days
        for month in months_between(month_of(first), month_of(last))[:-1]:
            end = last_day(month)
            balance = self.balance(end)
            if balance == self._worked_to(found.before, end, own_lines_only=True):
                first = end + DAY
            elif balance == self._worked_to(found.after, end, own_lines_only=True):
                return Days(first, end)
        return Days(first, last)

    def _entered_for(self, day: datetime.date) -> BankBalance | None:
        """The balance that was entered for a month's last day, or for its last business day."""
        entered = _latest(self._entered_balances, last_day(month_of(day)))
        return entered if entered and _same_month(entered.day, day) and ends_its_month(entered.day) else None

    def last_balance(self, month: str) -> tuple[datetime.date, Decimal] | None:
        """The month's last covered day with its balance, or else the month's last day that has one."""
        end = min(last_day(month), self.end)
        if (amount := self.balance(end)) is not None:
            return end, amount
        if self._breaks_across(end) or any(
            gap.unproved and _same_month(gap.unproved, end) for gap in self.gaps
        ):
            return None
        days = Days(max(first_day(month), self.start), end)
        own = [
            each for each in self._all_balances if days.overlaps(each.day, each.day) and not each.is_opening
        ]
        return (own[-1].day, self._worked_to(own[-1], own[-1].day)) if own else None

    def balance_by_others(self, day: datetime.date) -> tuple[str, Decimal] | None:
        """A day's balance and its source, if figures on both sides give it without one entered for it."""
        if self._breaks_across(day):
            return None
        for source in self._covering(day):
            if _latest(source.balances, day) and (basis := self._basis([source.balances], day)):
                return source.statement.file, self._worked_to(basis, day)
        others = [each for each in self._all_balances if each.source or each.day != day]
        before, after = _latest(others, day), _earliest(others, day)
        if before and after and (amount := self._worked_to(before, day)) == self._worked_to(after, day):
            return f"the balance of {after.day}", amount
        return None

    def supports(self, day: datetime.date, amount: Decimal) -> bool:
        """Whether any figure of the bank's, with the lines between, gives this balance for a day."""
        if self.balance(day) == amount:
            return True
        stored = (balance for each in self.imported for balance in StatementBalances(each).balances)
        return any(
            amount in (self._worked_to(each, day), self._worked_to(each, day, own_lines_only=True))
            for each in (*stored, *self._entered_balances)
            if each.day >= day or (_same_month(each.day, day) and not self.dated_lines.between(each.day, day))
        )

    @cached_property
    def opening(self) -> Opening | None:
        """The bank's balance before `start`, unless a gap or a missing page lies before its first figure."""
        day = self.start - DAY
        reaching = [each for each in self._sources if each.statement.last >= self.start]
        # Of those that start first, the one that lists most: a later export can hold a row that posted late.
        reaching.sort(key=lambda each: (each.statement.first, -len(each.statement.lines)))
        balances = [*(each.balances for each in reaching[:1]), self._entered_balances]
        basis = self._basis(balances, day)
        if basis is None:
            return None
        if any(is_page(each) and each.first <= basis.day and each.last > day for each in self.statements):
            return None
        confirmed = any(
            self._worked_to(each, day) == self._worked_to(basis, day)
            for some in balances
            if (each := _latest(some, day))
        )
        worked_back = not confirmed and bool(self.dated_lines.between(day, basis.day))
        return Opening(self._worked_to(basis, day), basis, worked_back)

    @property
    def opening_balance(self) -> Decimal | None:
        """The amount of `opening`."""
        return self.opening.amount if self.opening else None

    @cached_property
    def _sources(self) -> list[StatementBalances]:
        """The statements that give any balance."""
        return [source for source in map(StatementBalances, self.statements) if source.balances]

    @cached_property
    def _breaks(self) -> list[Break]:
        """The breaks that reach from one month into another."""
        broken = (source for source in self._sources if source.statement.record.rows("problems"))
        return [
            each
            for source in broken
            for each in source.breaks
            if not _same_month(each.before.day, each.after.day)
        ]

    @cached_property
    def _entered_balances(self) -> list[BankBalance]:
        amounts = {each.day: each.amount for each in self.entered}
        return [BankBalance(day, amount, None) for day, amount in sorted(amounts.items())]

    @cached_property
    def _all_balances(self) -> list[BankBalance]:
        stated = (balance for source in self._sources for balance in source.balances)
        return sorted((*stated, *self._entered_balances), key=_DAY_OF)

    def _covering(self, day: datetime.date) -> list[StatementBalances]:
        """The statements with balances that cover a day. The latest comes first, since it lists late rows."""
        found = [
            each
            for each in self._sources
            if each.statement.first <= day
            if day <= each.statement.last or _same_month(day, each.statement.last)
            if day <= through_month_end(each.statement.last)
        ]
        return sorted(found, key=lambda each: _reach(each.statement), reverse=True)

    def _sources_for(self, day: datetime.date) -> Iterator[list[list[BankBalance]]]:
        """The balances to try for a day: each covering statement's, and then those of all statements."""
        for source in self._covering(day):
            if through_month_end(source.balances[-1].day) >= day:
                yield [source.balances]
        yield [source.balances for source in self._sources]

    def _basis(self, sources: Sequence[Sequence[BankBalance]], day: datetime.date) -> BankBalance | None:
        """The figure that gives a day's balance. Of two for one day, that of the later source is taken.

        A figure doesn't check the lines after it, so an earlier one alone serves only for a weekend.
        """
        earlier = [found for some in reversed(sources) if (found := _latest(some, day))]
        later = [found for some in reversed(sources) if (found := _earliest(some, day))]
        before, after = max(earlier, key=_DAY_OF, default=None), min(later, key=_DAY_OF, default=None)
        if before and self._has_gap(before.day, day):
            before = None
        if after and self._has_gap(day, after.day):
            after = None
        quiet_before = before is not None and not self.dated_lines.between(before.day, day)
        if before and quiet_before and day <= through_month_end(before.day):
            return before
        if not before or not after or self._worked_to(before, day) == self._worked_to(after, day):
            return after
        # A break lies between the two, so only a figure with no line between it and the day can be used.
        if quiet_before and _same_month(before.day, day):
            return before
        if not self.dated_lines.between(day, after.day):
            return after
        return before if quiet_before else None

    def _has_gap(self, after: datetime.date, through: datetime.date) -> bool:
        return after < through and any(days.overlaps(after + DAY, through) for days in self._open_gaps)

    def _worked_to(self, balance: BankBalance, day: datetime.date, own_lines_only: bool = False) -> Decimal:
        """A figure, moved to the end of another day by the lines between.

        Within its statement only that statement's lines count: another export may list them otherwise.
        """
        statement = balance.source
        if statement is None:
            return balance.amount + self.dated_lines.change(balance.day, day)
        amount = balance.amount + statement.dated_lines.change(balance.day, day)
        if own_lines_only:
            return amount
        if day < statement.first:
            earlier = self.dated_lines.between(day, statement.first)
            return amount - _total(line for line in earlier if line not in statement.line_set)
        if day >= statement.last:
            rest = _total(self._rest_of_last_day(statement))
            return amount + rest + self.dated_lines.change(statement.last, day)
        return amount

    def _rest_of_last_day(self, statement: StoredStatement) -> set[BankLine]:
        """The lines that the next export adds to the day on which a statement was downloaded."""
        last = statement.last
        following = (
            each
            for each in self.statements
            if each.first == last and (last < each.last or chains(statement, each))
        )
        listed = {line for each in following for line in each.between(last, last)}
        return listed.intersection(self.dated_lines.between(last - DAY, last)) - statement.line_set


def _reach(statement: StoredStatement) -> tuple[datetime.date, int, int]:
    """A key that sorts statements by how far they reach, into their last day too, and then by size."""
    return statement.last, len(statement.between(statement.last, statement.last)), len(statement.lines)


def _latest(balances: Sequence[BankBalance], day: datetime.date) -> BankBalance | None:
    """The last of some ordered balances that is on or before a day."""
    at = bisect_right(balances, day, key=_DAY_OF)
    return balances[at - 1] if at else None


def _earliest(balances: Sequence[BankBalance], day: datetime.date) -> BankBalance | None:
    """The first of some ordered balances that is on or after a day."""
    at = bisect_right(balances, day - DAY, key=_DAY_OF)
    return balances[at] if at < len(balances) else None


def _total(lines: Iterable[BankLine]) -> Decimal:
    return sum((line.amount for line in lines), Decimal())


def opening_of(statement: StoredStatement) -> Decimal | None:
    """The balance before a statement's first line, as stated or as its closing balance implies."""
    if statement.opening is None and statement.closing is not None:
        return statement.closing - statement.total
    return statement.opening


def chains(before: StoredStatement, after: StoredStatement) -> bool:
    """Whether one statement or page takes up exactly where the other left off."""
    follows = before.last <= after.first or (before.lacks_last_page and after.lacks_first_page)
    return follows and before.closing is not None and before.closing == opening_of(after)


def dismissed_problems(log: Log) -> set[str]:
    """The ids of the problems where a person says that nothing is missing."""
    return {str(record.fields.get("problem")) for record in log.live(Kind.MISSING_INPUT)}


def read_coverage(
    statements: Iterable[StoredStatement],
    lines: Iterable[BankLine],
    settings: Mapping[str, AccountSettings],
    dropped: Collection[str],
    entered: Sequence[EnteredBalance],
    log: Log,
) -> dict[tuple[str, str], Coverage]:
    """The coverage of each account and currency that has statements or lines."""
    statements_of: dict[tuple[str, str], list[StoredStatement]] = defaultdict(list)
    lines_of: dict[tuple[str, str], list[BankLine]] = defaultdict(list)
    for statement in statements:
        if not statement.is_report:
            statements_of[statement.account, statement.currency].append(statement)
    for line in lines:
        if not line.report and line.id not in dropped:
            lines_of[line.account, line.currency].append(line)
    dismissed, found = dismissed_problems(log), {}
    for key in sorted({*statements_of, *lines_of}):
        own, own_lines = join_pages(statements_of[key]), lines_of[key]
        balances = [each for each in entered if (each.account, each.currency) == key]
        days = [line.date for line in own_lines]
        start = settings.get(key[0], AccountSettings()).start or _start(own, days)
        end = through_month_end(max([*days, *(each.last for each in own), *(each.day for each in balances)]))
        found[key] = Coverage(
            *key,
            own,
            [line for line in own_lines if line.date >= start],
            [line for line in own_lines if line.date < start],
            start,
            max(end, start - DAY),
            statements_of[key],
            balances,
            dismissed,
        )
    return found


def _start(statements: Sequence[StoredStatement], days: Sequence[datetime.date]) -> datetime.date:
    """The first statement's stated start, or else the first of the month of its first line."""
    starts = [each.start or each.first.replace(day=1) for each in statements]
    if days and (not starts or min(days) < min(starts)):
        return min(days).replace(day=1)
    return min(starts)


def _same_month(one: datetime.date, other: datetime.date) -> bool:
    return (one.year, one.month) == (other.year, other.month)
