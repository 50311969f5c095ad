"""Months, tax years and reporting periods.

A month is the string YYYY-MM, which sorts in date order. Code that steps through many months, such as a
depreciation schedule, counts them with `month_number`.
"""

import calendar
import datetime
import re
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import NamedTuple

from beanrecon.core.errors import Refusal

SPANS = {"month": 1, "quarter": 3, "year": 12, "ttm": 12}  # lengths in months
MAX_MONTHS = 600  # in a range that a user types


def parse_month(text: str) -> str:
    """The month that a user typed, checked."""
    if not re.fullmatch(r"[12][0-9]{3}-(0[1-9]|1[0-2])", text):
        raise Refusal(f"{text!r} is not a month. Write it as YYYY-MM, such as 2026-03.")
    return text


def parse_day(text: str) -> datetime.date:
    """The day that a user means by YYYY-MM-DD, or by YYYY-MM for the month's last."""
    text = text.strip()
    try:
        day = (
            last_day(parse_month(text)) if len(text) == len("YYYY-MM") else datetime.date.fromisoformat(text)
        )
    except ValueError:
        day = None
    if day is None or not 1900 <= day.year < 2200:
        raise Refusal(f"{text!r} is not a date. Write it like 2026-01-31.")
    return day


def parse_months(text: str) -> list[str]:
    """The months that a user means by YYYY-MM or FROM..TO."""
    first, dots, last = text.partition("..")
    months = months_between(parse_month(first), parse_month(last if dots else first))
    if not months:
        raise Refusal(f"{text} runs backwards. Put the earlier month first.")
    if len(months) > MAX_MONTHS:
        raise Refusal(f"{text} is more than {MAX_MONTHS} months. Check the years.")
    return months


def month_of(day: datetime.date) -> str:
    """The month that a day falls in."""
    return day.isoformat()[:7]


@lru_cache(maxsize=4096)
def day_text(day: datetime.date) -> str:
    """A day as YYYY-MM-DD, for loops over a whole ledger: looking it up is quicker than spelling it."""
    return day.isoformat()


def first_day(month: str) -> datetime.date:
    """The month's first day."""
    return datetime.date(int(month[:4]), int(month[5:]), 1)


def last_day(month: str) -> datetime.date:
    """The month's last day."""
    first = first_day(month)
    return first.replace(day=calendar.monthrange(first.year, first.month)[1])


def add_months(month: str, months: int) -> str:
    """The month so many later, or earlier if `months` is negative."""
    return month_from_number(month_number(month) + months)


def months_between(first: str, last: str) -> list[str]:
    """Every month from `first` to `last`, both included."""
    return [month_from_number(number) for number in range(month_number(first), month_number(last) + 1)]


def month_number(when: str | datetime.date) -> int:
    """A month, or a day's month, as a count of months since January of the year 0."""
    if isinstance(when, str):
        return int(when[:4]) * 12 + int(when[5:]) - 1
    return when.year * 12 + when.month - 1


def month_from_number(number: int) -> str:
    """The YYYY-MM of a `month_number`."""
    return f"{number // 12:04}-{number % 12 + 1:02}"


@cache
def month_end(number: int) -> datetime.date:
    """The last day of a `month_number`."""
    return last_day(month_from_number(number))


class TaxYears(NamedTuple):
    """Tax years, each named for the calendar year in which it begins."""

    start_month: int = 1

    def year_of(self, day: datetime.date) -> int:
        """The tax year that a day falls in."""
        return day.year if day.month >= self.start_month else day.year - 1

    def month_in_year(self, day: datetime.date) -> int:
        """The month of its tax year that a day falls in, from 1 to 12."""
        return (day.month - self.start_month) % 12 + 1

    def first_month(self, year: int) -> int:
        """The `month_number` with which a tax year begins."""
        return year * 12 + self.start_month - 1


@dataclass(frozen=True, slots=True)
class FiscalYear:
    """When the year begins, and whether it is named for the calendar year of its start or of its end."""

    first_month: int = 1
    named_for_end: bool = False


CALENDAR_YEAR = FiscalYear()


@dataclass(frozen=True, slots=True)
class Period:
    """A month, a quarter, a year, or the trailing twelve months."""

    span: str
    label: str
    start: datetime.date
    end: datetime.date
    year_start: int = 1  # this and the next are those of its `FiscalYear`, and are keys in JSON
    named_for_end: bool = False

    @classmethod
    def of(cls, month: str, span: str = "month", fiscal: FiscalYear = CALENDAR_YEAR) -> "Period":
        """The period that contains the month; for "ttm", the twelve months that end with it."""
        if span not in SPANS:
            raise Refusal(f"{span!r} is not a span. Use one of: {', '.join(SPANS)}.")
        return cls._containing(parse_month(month), span, fiscal)

    @classmethod
    def parse(cls, text: str, fiscal: FiscalYear = CALENDAR_YEAR) -> "Period":
        """The period that a user means by YYYY-MM, YYYY-Qn or YYYY. Quarters and years are fiscal."""
        if re.fullmatch("[0-9]{4}-[0-9]+", text):
            return cls.of(text, "month", fiscal)
        found = re.fullmatch("(?:FY)?([12][0-9]{3})(?:-?Q([1-4]))?", text.upper())
        if not found:
            raise Refusal(f"{text!r} is not a period. Write it like 2026-03, 2026-Q1 or 2026.")
        year = int(found[1]) - (1 if fiscal.named_for_end else 0)
        first = TaxYears(fiscal.first_month).first_month(year) + 3 * (int(found[2] or 1) - 1)
        return cls._containing(month_from_number(first), "quarter" if found[2] else "year", fiscal)

    @classmethod
    def _containing(cls, month: str, span: str, fiscal: FiscalYear) -> "Period":
        years, length = TaxYears(fiscal.first_month), SPANS[span]
        number = years.month_in_year(first_day(month))
        named = years.year_of(first_day(month)) + (1 if fiscal.named_for_end else 0)
        year = str(named) if fiscal == CALENDAR_YEAR else f"FY{named}"
        last = month if span == "ttm" else add_months(month, -number % length)
        label = {
            "month": month,
            "quarter": f"{year}-Q{(number + 2) // 3}",
            "year": year,
            "ttm": f"12 months to {month}",
        }[span]
        start = first_day(add_months(last, 1 - length))
        return cls(span, label, start, last_day(last), fiscal.first_month, fiscal.named_for_end)

    @property
    def fiscal(self) -> FiscalYear:
        """The kind of year that it is part of."""
        return FiscalYear(self.year_start, self.named_for_end)

    @property
    def months(self) -> list[str]:
        """Its months, in order."""
        return months_between(month_of(self.start), month_of(self.end))

    @property
    def previous(self) -> "Period":
        """The period of the same length that ends the day before this one starts."""
        return self._containing(add_months(self.months[0], -1), self.span, self.fiscal)

    def series(self, count: int) -> list["Period"]:
        """So many periods ending with this one, oldest first. Trailing years move a month at a time."""
        step = 1 if self.span == "ttm" else SPANS[self.span]
        last = self.months[-1]
        return [
            self._containing(add_months(last, -step * back), self.span, self.fiscal)
            for back in reversed(range(count))
        ]
