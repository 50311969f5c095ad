"""The tools that read figures and the close."""

from typing import Annotated, Literal

from pydantic import Field

from beanrecon.actions.closing.checklist import checklist as month_checklist
from beanrecon.core.errors import Refusal
from beanrecon.core.text import fields_of
from beanrecon.mcp.query_process import Query, run_limited
from beanrecon.mcp.results import open_month
from beanrecon.mcp.tools import PAGE, Account, Call, Json, Limit, Month, Offset, Tool, page
from beanrecon.reports.caveats import caveats
from beanrecon.reports.query import MAX_QUERY_LENGTH
from beanrecon.reports.ratios import ratios as work_out_ratios
from beanrecon.reports.spending import spending as work_out_spending
from beanrecon.reports.totals import Totals
from beanrecon.schedules.assets.notices import notices
from beanrecon.schedules.assets.posting import RegisteredAsset
from beanrecon.schedules.assets.reports import REPORTS, TAX_WORKSHEETS, book_years, default_month, describe
from beanrecon.store.syntax import currency_name

Span = Annotated[Literal["month", "quarter", "year", "ttm"], Field(description="The period that ends then.")]
Currency = Annotated[str | None, Field(max_length=24, description="Default: the operating currency.")]
Report = Literal["schedule", "register", "roll-forward", "disposals", "form-4562", "book-tax"]


def depreciation(
    call: Call,
    report: Report = "register",
    asset: Annotated[str | None, Field(max_length=200, description="For the schedule: one asset.")] = None,
    month: Month = None,
    offset: Offset = 0,
    limit: Limit = 10,
) -> Json:
    """Show the fixed assets' schedules, or a report on them as of a month. These are no tax advice."""
    result = call.books.depreciation
    if month if report == "schedule" else asset:
        raise Refusal("`asset` goes with the schedule, and `month` with the other reports.")
    chosen = [item for item in (result.register if result else ()) if asset in (None, item.asset.id)]
    if asset and not chosen:
        raise Refusal(f"There is no asset {asset!r}. The register lists them.")
    if not result:
        return page([], offset, limit)
    remarks = {"notices": [each for each in notices(result) if asset in (None, each.asset)]}
    if report == "schedule":
        years = result.settings.years

        def view(item: RegisteredAsset) -> object:
            if item.tax_schedule:
                return describe(item.tax_schedule)
            return {"asset": item.asset.id, "schedule": book_years(item, years)}

        return remarks | page(chosen, offset, limit, view)
    tables = list(REPORTS[report](result, call.books.entries, month or default_month(result)))
    incomplete = report in TAX_WORKSHEETS and any(each.problems for each in tables)
    return {
        **remarks,
        **({"complete": False} if incomplete else {}),
        "tables": [
            {"title": each.title, "problems": each.problems, "notes": each.notes}
            | {"totals": dict(zip(each.keys, each.total, strict=True)) if each.total else None}
            | page(each.records, offset, limit)
            for each in tables
        ],
    }


def checklist(call: Call, month: Month = None) -> Json:
    """Show what stands between a month and its close. Default: the first month that is not closed."""
    found = month_checklist(call.books, month or open_month(call.books))
    return {"month": found.month, "locked": found.locked, "ready": found.ready, "checklist": found.steps}


def ratios(call: Call, month: Month = None, span: Span = "month", currency: Currency = None) -> Json:
    """Show financial ratios with their formulas and inputs, and their values in the period before.
    A ratio that can't be worked out has a reason in place of a value."""
    totals = _totals(call, currency)
    found = work_out_ratios(totals, period := totals.period(month, span))
    before = {name: each.value for name, each in found.previous.items()}
    assumed = [{"account": account, "role": role} for account, role in found.assumed.items()]
    return {
        "caveats": caveats(call.books, period),
        **fields_of(found),
        "previous": before,
        "assumed": assumed,
    }


def spending(
    call: Call,
    month: Month = None,
    span: Span = "month",
    account: Account = None,
    currency: Currency = None,
    offset: Offset = 0,
    limit: Limit = 10,
) -> Json:
    """Show a period's spending in total and by category, largest first, with merchants and recurring
    charges."""
    totals = _totals(call, currency)
    period = totals.period(month, span)
    found = work_out_spending(totals, period, account or "")
    others = {key: value for key, value in fields_of(found).items() if key not in ("categories", "total")}
    return {
        "caveats": caveats(call.books, period),
        "spent": found.total,
        **others,
        **page(found.categories, offset, limit),
    }


def query(
    call: Call,
    text: Annotated[
        str, Field(max_length=MAX_QUERY_LENGTH, description="One SELECT, in beanquery's language.")
    ],
    offset: Offset = 0,
    limit: Limit = PAGE,
) -> Json:
    """Run a read-only query, for an exact total: use this in place of adding up rows yourself. Example:
    SELECT account, sum(position) WHERE year = 2026 GROUP BY account. It reads postings, or with FROM #lines
    the statement lines, or with FROM #groups the reconciliation's groups."""
    books = call.books
    result = run_limited(
        Query(books.entries, books.options, list(books.unordered_groups), text, offset, limit)
    )
    return {"caveats": caveats(books), **result}


def _totals(call: Call, currency: str | None) -> Totals:
    return Totals(call.books.entries, call.books.options, currency and currency_name(currency))


TOOLS = (Tool(depreciation), Tool(checklist), Tool(ratios), Tool(spending), Tool(query))
