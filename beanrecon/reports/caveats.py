"""Why figures may be incomplete. Front ends show these before any figure."""

from beancount.core.data import Balance
from beancount.core.interpolate import BalanceError

from beanrecon.books import Books
from beanrecon.core.periods import Period
from beanrecon.core.rows import Group
from beanrecon.core.text import count
from beanrecon.reconcile.shapes import cancels_across_months


def caveats(books: Books, period: Period | None = None) -> list[str]:
    """What is missing from the input, or is at the bank and not in the books, up to a period's end."""
    found = [each.message for each in books.problems if period is None or each.first <= period.end]
    waiting = sum(
        1 for group in books.unordered_groups if group.review and group.bank and _is_unbooked(group, period)
    )
    if waiting:
        found.append(f"The books may lack {count(waiting, 'item')} from the bank, still to be reviewed.")
    failed = [
        error.entry
        for error in books.errors
        if isinstance(error, BalanceError) and isinstance(error.entry, Balance)
        if period is None or (error.entry.date - period.end).days <= 1  # it holds at the start of its day
    ]
    if failed:
        first = min(failed, key=lambda entry: (entry.date, entry.account))
        found.append(
            f"The books fail {count(len(failed), 'balance assertion')}, first that of {first.date} on "
            f"{first.account}."
        )
    return found


def _is_unbooked(group: Group, period: Period | None) -> bool:
    if period and cancels_across_months(group):
        return bool(sum(line.amount for line in group.bank if line.date <= period.end))
    return bool(group.difference) and (period is None or group.date <= period.end)
