"""The balances that the bank itself gave, and where a statement's lines fail to lead from one to the next."""

import datetime
import re
from collections.abc import Sequence
from decimal import Decimal
from functools import cached_property
from itertools import groupby, pairwise
from operator import attrgetter
from typing import NamedTuple

from beanrecon.core.periods import last_day, month_of
from beanrecon.store.statements import DatedLines, StoredStatement

DAY = datetime.timedelta(days=1)
FIRST_WEEK = datetime.timedelta(days=7)  # of a month

# A statement stored in format 1 has no `breaks`. Only this sentence says where its balance broke.
_FIRST_BREAK = re.compile(
    r"running balance on row \d+ is \S+ where the rows before it come to (-?\d+(?:\.\d+)?)"
)
_MORE_BREAKS = "it breaks on"
_MOST_LINES_COMBINED = 12


class Days(NamedTuple):
    """A range of days, both included."""

    first: datetime.date
    last: datetime.date

    def __str__(self) -> str:
        return str(self.first) if self.first == self.last else f"{self.first} to {self.last}"

    def overlaps(self, first: datetime.date, last: datetime.date) -> bool:
        """Whether it shares a day with another range."""
        return self.first <= last and first <= self.last


class BankBalance(NamedTuple):
    """The bank's own figure for the end of a day."""

    day: datetime.date
    amount: Decimal
    source: StoredStatement | None  # None if a person entered it

    @property
    def is_opening(self) -> bool:
        """Whether it is the balance before a statement's first line."""
        return self.source is not None and self.day < self.source.first


class Break(NamedTuple):
    """Two balances of one statement that its lines don't connect."""

    before: BankBalance
    after: BankBalance
    missing: Decimal
    days: Days  # on which the missing or wrong row can lie


class StatementBalances:
    """A statement's own balances, with the lines that they count."""

    def __init__(self, statement: StoredStatement) -> None:
        self.statement = statement

    @property
    def lines(self) -> DatedLines:
        """Its lines by date."""
        return self.statement.dated_lines

    @cached_property
    def balances(self) -> list[BankBalance]:
        """Its opening, daily and closing balances, oldest first."""
        statement = self.statement
        found = dict(statement.day_balances or self._balances_around_first_break())
        if statement.opening is not None and not statement.lacks_first_page:
            found[statement.first - DAY] = statement.opening
        if statement.closing is not None and not statement.lacks_last_page:
            found[statement.last] = statement.closing
        return [BankBalance(day, amount, statement) for day, amount in sorted(found.items())]

    @cached_property
    def breaks(self) -> list[Break]:
        """Each place where its balance moves by more or less than its lines."""
        found: list[Break] = []
        for before, after in pairwise(self.balances):
            missing = after.amount - before.amount - self.lines.change(before.day, after.day)
            if found and found[-1].after is before and found[-1].missing == -missing:
                continue  # one wrong balance, after which the lines tie again
            if missing:
                found.append(Break(before, after, missing, self._days_of_break(before, after)))
        return found

    def _days_of_break(self, before: BankBalance, after: BankBalance) -> Days:
        """The days in doubt. They begin with the first line, unless an earlier month may lack a row."""
        between = self.lines.between(before.day, after.day)
        first = between[0].date if between else after.day
        if month_of(before.day) == month_of(after.day):
            return Days(first, after.day)
        if rows := [days for days in self.broken_rows if before.day < days.last <= after.day]:
            first, last = min(days.first for days in rows), max(days.last for days in rows)
            # The balance of a month's last day is its closing balance, unless rows follow so closely
            # that the missing one is as likely to be of that day.
            end = last_day(month_of(first))
            if ends_its_month(first) and rows[0].last - end > FIRST_WEEK:
                first = end + DAY
            return Days(first, last)
        if month_of(before.day) != month_of(first) and not ends_its_month(before.day):
            first = before.day + DAY
        return Days(first, after.day)

    @cached_property
    def broken_rows(self) -> list[Days]:
        """Where its running balance breaks from one row to the next."""
        if self.statement.breaks:
            return [Days(*days) for days in self.statement.breaks]
        return self._first_break_from_message()

    def _first_break_from_message(self) -> list[Days]:
        """The places where the first break can lie, in a statement stored in format 1."""
        reported = _FIRST_BREAK.search(" ".join(self.statement.record.rows("problems")))
        running = self.statement.opening
        if not reported or running is None:
            return []
        expected, found, day_before = Decimal(reported[1]), [], None
        lines = self.lines.between(datetime.date.min, datetime.date.max)
        for day, some in groupby(lines, attrgetter("date")):
            amounts = [line.amount for line in some]
            totals = expected - running, -expected - running  # a card's file may show a debt as positive
            if any(_can_add_up(amounts, total) for total in totals):
                may_be_first_row = any(total in amounts for total in totals)
                found.append(Days(day_before if day_before and may_be_first_row else day, day))
            running += sum(amounts)
            day_before = day
        return found

    def _balances_around_first_break(self) -> list[tuple[datetime.date, Decimal]]:
        """The daily balances that a broken statement must have printed, if it was stored without them."""
        statement, places = self.statement, self.broken_rows
        if not places or statement.opening is None:
            return []
        dates = sorted({line.date for line in statement.lines})
        found = [
            (day, statement.opening + self.lines.change(statement.first - DAY, day))
            for day in dates
            if day < places[0].last
        ]
        breaks_again = statement.breaks or any(
            _MORE_BREAKS in text for text in statement.record.rows("problems")
        )
        if statement.closing is not None and not breaks_again:
            found += [
                (day, statement.closing + self.lines.change(statement.last, day))
                for day in dates
                if day >= places[-1].last
            ]
        return found


def _can_add_up(amounts: Sequence[Decimal], total: Decimal) -> bool:
    """Whether some of the amounts may add up to the total. Of many amounts, only the range is checked."""
    if not sum(each for each in amounts if each < 0) <= total <= sum(each for each in amounts if each > 0):
        return False
    if len(amounts) > _MOST_LINES_COMBINED:
        return True
    sums: set[Decimal] = set()
    for amount in amounts:
        sums |= {amount, *(each + amount for each in sums)}
    return total in sums


def ends_its_month(day: datetime.date) -> bool:
    """Whether no business day of its month comes after a day."""
    return through_month_end(day) == last_day(month_of(day))


def through_month_end(day: datetime.date) -> datetime.date:
    """The month's last day if no business day is left after this one, else the day itself."""
    end = last_day(month_of(day))
    return day if day < end and has_business_day(day + DAY, end) else end


def has_business_day(first: datetime.date, last: datetime.date) -> bool:
    """Whether a range has a weekday, other than the two holidays that banks keep almost everywhere."""
    days = (first + DAY * step for step in range((last - first).days + 1))
    return any(day.weekday() < 5 and (day.month, day.day) not in ((1, 1), (12, 25)) for day in days)
