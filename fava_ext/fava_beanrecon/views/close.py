"""The close view: a month's checklist, or that of several months together."""

from collections.abc import Sequence
from typing import NamedTuple

from beanrecon.actions.closing.checklist import checklists, month_checklist
from beanrecon.actions.closing.model import Checklist, Status, Step
from beanrecon.actions.opening import opening_differences
from beanrecon.core.periods import Period, last_day, month_of, parse_month
from beanrecon.reports.fiscal_year import fiscal_year
from fava_beanrecon.page import Page
from fava_beanrecon.wording import month_name

_FACTS = 15
_BALANCES = 50
_TABLES = (
    "income-statement",
    "balance-sheet",
    "cash-flow",
    "equity",
    "general-ledger",
    "aged-receivables",
    "aged-payables",
    "payments",
    "support",
    "checklist",
    "statements",
    "proofs",
    "outstanding",
    "decisions",
    "findings",
    "trial-balance",
    "ratios",
)
# Where each step is dealt with: the link's text, the view and its list.
_PLACES = {
    "statements": ("Import statements", "import", None),
    "proofs": ("See the proofs", "reconcile", None),
    "review": ("Review the items", "reconcile", None),
    "approvals": ("Open the queue", "reconcile", "approvals"),
    "depreciation": ("See the assets", "assets", None),
    "controls": ("See the findings", "controls", None),
}


class SharedStep(NamedTuple):
    """One step of the checklist, over several months."""

    step: Step  # as it is in the first of `months`
    months: list[str]  # those in which it has its worst status


def close(page: Page) -> dict[str, object]:
    """The checklist of `month`, of all months up to `through`, or of the earliest changed or open one."""
    snapshot, books = page.snapshot, page.books
    months = snapshot.months or sorted({month_of(entry.date) for entry in books.contents.transactions})
    to_do = [*snapshot.changed_months, *(each for each in months if each not in books.closed)]
    months = sorted({*months, *snapshot.changed_months})
    still_open = [each for each in months if each not in books.closed]
    through = parse_month(page.args["through"]) if "through" in page.args else ""
    if together := [each for each in still_open if each <= through]:
        return _together(page, together, still_open)
    month = page.month_among(months, to_do[0] if to_do else None)
    found = month_checklist(snapshot.close_context, month)
    needed = [step for step in found.steps if step.status not in (Status.ADVICE, Status.NOT_APPLICABLE)]
    return {
        "month": month,
        "months": sorted({*page.months(months), month}),
        "checklist": found,
        "done": len(needed) - len(found.blocking),
        "needed": len(needed),
        "facts": {step.id: page.slice(step.evidence, _FACTS, f"page-{step.id}") for step in found.steps},
        "remedies": {step.id: _remedy(page, step, month) for step in found.steps},
        "later": sorted(each for each in books.closed if each > month),
        "support": page.slice(snapshot.close_context.support.lines(month), _BALANCES, "page-support"),
        "month_end": last_day(month),
        "tables": _TABLES,
        "periods": [Period.of(month, span, fiscal_year(books)) for span in ("month", "quarter", "year")],
        "still_open": still_open,
        "together": [],
    }


def _together(page: Page, months: Sequence[str], still_open: Sequence[str]) -> dict[str, object]:
    """The steps of months that are to be locked together, and how many of those months are ready."""
    found = checklists(page.books, months)
    shown = {step.id for each in found for step in each.shown_steps}
    steps = [_shared_step(step.id, found) for step in found[-1].steps if step.id in shown]
    blocked = [each.month for each in found if not each.ready]
    return {
        "together": months,
        "still_open": still_open,
        "steps": steps,
        "openings": opening_differences(page.books),
        "remedies": {each.step.id: _remedy(page, each.step, None) for each in steps},
        "ready": [month for month in months if not blocked or month < blocked[0]],
    }


def _shared_step(name: str, found: Sequence[Checklist]) -> SharedStep:
    by_month = {each.month: step for each in found for step in each.steps if step.id == name}
    months = {
        status: [month for month, step in by_month.items() if step.status == status] for status in Status
    }
    ranked = (Status.FAIL, Status.WAIVED, Status.ADVICE, Status.PASS, Status.NOT_APPLICABLE)
    worst = next(months[status] for status in ranked if months[status])
    return SharedStep(by_month[worst[0]], worst)


def _remedy(page: Page, step: Step, month: str | None) -> tuple[str, str] | None:
    """The text and the address of a link to what blocks a step."""
    if step.id == "earlier_months":
        return "Close them together with this one", page.link("close", through=month)
    if step.id == "ledger" and (changed := page.snapshot.changed_months):
        return f"Reopen {month_name(changed[0])}", page.link("close", month=changed[0])
    if step.id not in _PLACES:
        return None
    text, view, show = _PLACES[step.id]
    return text, page.link(view, show=show, month=None if view in ("import", "controls") else month)
