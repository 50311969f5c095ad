"""Which tabs are offered. Every view has its address, whether its tab is shown or not."""

from beanrecon.books import Books
from beanrecon.controls.ai_instructions.check import CONTROL as AI_INSTRUCTIONS
from beanrecon.controls.run import CONTROLS
from beanrecon.reports.usage import usage_of


class Navigation:
    """Knows the views that the books have nothing for."""

    def __init__(self) -> None:
        self._empty: frozenset[str] | None = None

    def empty_views(self, books: Books) -> frozenset[str]:
        """Their names. They are worked out with each load, so that saving an answer takes no longer."""
        if self._empty is None or not books.updated:
            self._empty = books.derived(_empty_views)
        return self._empty


def _empty_views(books: Books) -> frozenset[str]:
    usage, has_lines = usage_of(books), bool(books.statements or books.pools)
    has_data = {
        "book": has_lines,
        "reconcile": has_lines,
        "controls": usage.is_business or _has_controls(books),
        "close": has_lines or bool(books.contents.transactions),
        "ratios": usage.is_business,
        "spending": usage.has_expenses,
        "assets": usage.is_business or bool(books.depreciation and books.depreciation.register),
        "log": bool(books.log.records),
        # Lists of the reconcile view, which also appear with their first item.
        "approvals": usage.is_business,
        "enquiries": usage.is_business,
        "buckets": usage.is_business,
    }
    return frozenset(name for name, found in has_data.items() if not found)


def _has_controls(books: Books) -> bool:
    """Whether a control has something to say, or has records to work with. The search for text needs none."""
    report = books.controls
    idle = {each.check for each in report.not_checked if not each.applies}
    return bool(
        report.findings or report.errors or report.gaps or CONTROLS.keys() - idle - {AI_INSTRUCTIONS.name}
    )
