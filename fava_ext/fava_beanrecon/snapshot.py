"""One state of the ledger, with what the views share. Each part is worked out when it is first needed."""

from collections.abc import Sequence
from functools import cached_property

from beanrecon.actions.booking.proposals import Plan
from beanrecon.actions.booking.queue import items
from beanrecon.actions.booking.queue_log import QueueItem
from beanrecon.actions.closing.checklist import changed_months
from beanrecon.actions.closing.model import CloseContext
from beanrecon.actions.enquiries.state import Enquiry, enquiries
from beanrecon.actions.unchecked import pause_before_check, read_unchecked
from beanrecon.books import Books
from beanrecon.core.money import money
from beanrecon.core.rows import Group, Row
from beanrecon.reconcile.problems import Problem
from beanrecon.reconcile.shapes import postings_of
from beanrecon.reports.reconciliation import report

_QUICK_TO_LEARN = 5_000  # transactions; learning from more would hold up a page noticeably


class Snapshot:
    """The books as Fava has loaded them, or as answers have updated them since."""

    def __init__(self, books: Books) -> None:
        self.books = books
        self._texts: dict[Group, str] = {}
        self._awaited: dict[str | None, list[Problem]] = {}

    @property
    def suggests_quickly(self) -> bool:
        """Whether suggestions can be had without holding up a page."""
        is_small = len(self.books.contents.transactions) <= _QUICK_TO_LEARN
        plan = self.books.if_derived(Plan)
        return is_small or (plan is not None and plan.has_learned)

    @property
    def check_after(self) -> int | None:
        """The pause, in milliseconds, after which answers should have their load. None if none await one."""
        if self.books.updated:
            return round(1000 * pause_before_check(self.books))
        return 0 if read_unchecked(self.books.path).bookings else None

    @cached_property
    def close_context(self) -> CloseContext:
        """The totals, the findings and the rest of what the checklist looks at."""
        return CloseContext(self.books)

    @cached_property
    def to_review(self) -> list[Group]:
        """The groups that need a person, in no order."""
        return [group for group in self.books.open_groups if group.review]

    @cached_property
    def queue(self) -> list[QueueItem]:
        """The approval queue, answered items included."""
        return items(self.books)

    @cached_property
    def enquiries(self) -> list[Enquiry]:
        """Every enquiry, oldest first."""
        return enquiries(self.books)

    @cached_property
    def months(self) -> list[str]:
        """The months that have a statement or a lock, oldest first."""
        covered = {month for coverage in self.books.coverage.values() for month in coverage.months}
        return sorted(covered | self.books.closed.keys())

    @cached_property
    def changed_months(self) -> list[str]:
        """The closed months that have been changed since their close."""
        return changed_months(self.books)

    @cached_property
    def next_to_close(self) -> str | None:
        """The earliest of those months that is open."""
        return next((month for month in self.months if month not in self.books.closed), None)

    def awaited(self, month: str | None) -> list[Problem]:
        """The statements that have yet to come for a month."""
        if month not in self._awaited:
            found = report(self.books, month=month).problems if month else ()
            self._awaited[month] = [each for each in found if each not in self.books.problems]
        return self._awaited[month]

    def search(self, groups: Sequence[Group], words: Sequence[str]) -> list[Group]:
        """The groups in whose rows, reason or id each word stands."""
        return [group for group in groups if all(word in self._text(group) for word in words)]

    def _text(self, group: Group) -> str:
        if group not in self._texts:
            others = (account for row in postings_of(group.books) for account in row.others)
            parts = [group.id, group.reason, *map(_row_text, group.bank + group.books), *others]
            self._texts[group] = " ".join(parts).casefold()
        return self._texts[group]


def _row_text(row: Row) -> str:
    amount = money(row.amount)
    return f"{row.date} {row.payee} {row.text} {amount} {amount.replace(',', '')}"
