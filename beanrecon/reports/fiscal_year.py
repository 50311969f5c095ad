"""The ledger's fiscal year, from beanrecon's setting or else from Fava's option."""

import calendar
import re

from beanrecon.books import Books
from beanrecon.core.periods import CALENDAR_YEAR, FiscalYear

_COMMON_YEAR = 2001  # Fava writes February's end as 02-28


def fiscal_year(books: Books) -> FiscalYear:
    """The year of the financial statements. One that comes from Fava's option is named as Fava names it."""
    if (first_month := books.config.depreciation.fiscal_year_start) != 1:
        return FiscalYear(first_month)
    month, day = _favas_year_end(books)
    if month % 12 == 0 or not _ends_a_month(month, day):
        return CALENDAR_YEAR
    # Fava's 03-31 names the year for its end, and 15-31 for its start.
    return FiscalYear(month % 12 + 1, named_for_end=month < 12)


def fiscal_year_notes(books: Books) -> list[str]:
    """A note if Fava's option ends the year within a month, which statements of whole months can't follow."""
    month, day = _favas_year_end(books)
    if _ends_a_month(month, day):
        return []
    return [f"These are whole months, and so not the fiscal year that ends on {month:02}-{day:02}."]


def _favas_year_end(books: Books) -> tuple[int, int]:
    month, day = 12, 31
    for entry in books.contents.customs.get("fava-option", ()):
        option = " ".join(str(each.value) for each in entry.values or ())
        if found := re.fullmatch("fiscal[-_]year[-_]end ([0-9]{2})-([0-9]{2})", option):
            month, day = int(found[1]), int(found[2])
    return month, day


def _ends_a_month(month: int, day: int) -> bool:
    return day >= calendar.monthrange(_COMMON_YEAR, (month - 1) % 12 + 1)[1]
