"""The overview: what waits for a person, and where each account stands in each month."""

import datetime
from typing import NamedTuple

from beanrecon.core.periods import last_day, months_between
from beanrecon.reconcile.proof import Proof
from beanrecon.reports.month_status import MonthStatus, State, month_statuses
from beanrecon.reports.reconciliation import Report
from fava_beanrecon.page import Page
from fava_beanrecon.wording import Verbatim

_MONTHS = 12


class Cell(NamedTuple):
    """One account in one month."""

    month: str
    status: MonthStatus
    last_day: datetime.date
    cause: Verbatim


def overview(page: Page) -> dict[str, object]:
    """The counts, the grid and each account's latest proof."""
    books, snapshot = page.books, page.snapshot
    every = months_between(snapshot.months[0], snapshot.months[-1]) if snapshot.months else []
    shown = page.slice(page.months(every)[::-1], _MONTHS)
    months = sorted(shown.rows)
    statuses = books.derived(month_statuses)

    def cell(account: str, currency: str, month: str) -> Cell:
        status = statuses.get((account, currency, month), MonthStatus(State.NO_STATEMENT))
        return Cell(month, status, last_day(month), Verbatim(status.cause))

    grid = {
        key: [cell(*key, each) for each in months]
        for key in sorted({*books.coverage, *((pool.account, pool.currency) for pool in books.pools)})
        if page.shows_account(key[0])
    }
    return {
        "summary": Report((), page.narrow(books.unordered_groups)).summary(),
        "approvals": sum(item.status == "pending" for item in snapshot.queue),
        "findings": sum(page.in_time(each.date) for each in snapshot.close_context.controls.open()),
        "shown": shown,
        "months": months,
        "grid": grid,
        "proofs": latest_proofs(page),
    }


def latest_proofs(page: Page) -> list[Proof]:
    """For each account in view, the proof of the last month in view."""
    months = {page.month} if page.month else set(page.months(page.snapshot.months))
    proofs = (each for each in page.books.proofs if each.month in months and page.shows_account(each.account))
    latest = {(each.account, each.currency): each for each in sorted(proofs, key=lambda each: each.month)}
    return [latest[key] for key in sorted(latest)]
