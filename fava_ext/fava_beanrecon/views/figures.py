"""The views of figures: ratios, spending and assets."""

from decimal import Decimal

from markupsafe import Markup

from beanrecon.core.errors import Refusal
from beanrecon.core.periods import Period, month_of, months_between
from beanrecon.reports import ratios as ratio_figures
from beanrecon.reports import spending as spending_figures
from beanrecon.reports.caveats import caveats
from beanrecon.reports.chart import chart
from beanrecon.reports.fiscal_year import fiscal_year
from beanrecon.schedules.assets.model import CLASSES
from beanrecon.schedules.assets.notices import notices
from beanrecon.schedules.assets.reports import REPORTS, default_month
from fava_beanrecon.journal_links import JournalLinks
from fava_beanrecon.page import Page

_HEADLINES = ("net_margin", "current_ratio", "working_capital", "runway", "gross_margin", "debt_to_equity")
_SPANS = {"month": "Month", "quarter": "Quarter", "year": "Year", "ttm": "Last 12 months"}
_ASSET_REPORTS = {
    "register": "Register",
    "schedule": "Schedules",
    "roll-forward": "Roll-forward",
    "disposals": "Disposals",
    "form-4562": "Form 4562",
    "book-tax": "Book against tax",
}


def ratios(page: Page) -> dict[str, object]:
    """Every ratio with its trend, and the first few that have a value as headlines."""
    totals, (period, context) = page.snapshot.close_context.totals, _period(page)
    found, trends = ratio_figures.ratios(totals, period), ratio_figures.ratio_trends(totals, period)

    def drawn(name: str, width: int, height: int, axis: bool = False) -> Markup:
        ratio = found.ratios[name]
        return Markup(
            chart(
                trends[name],
                ratio.label,
                ratio.unit,
                axis=axis,
                masked=page.incognito,
                width=width,
                height=height,
            )
        )

    headlines = [name for name in _HEADLINES if found.ratios[name].value is not None][:4]
    return context | {
        "found": found,
        "headlines": {name: drawn(name, axis=True, width=240, height=72) for name in headlines},
        "trends": {name: drawn(name, width=110, height=26) for name in found.ratios},
        "assumed": found.accounts_by_assumed_role,
    }


def spending(page: Page) -> dict[str, object]:
    """The period's expenses by category and merchant, and the charges that recur."""
    totals, (period, context) = page.snapshot.close_context.totals, _period(page)
    # Fava's account filter narrows the total too, if it names an expense account.
    wanted = page.args.get("account", "")
    named = wanted.startswith(page.books.roots[4]) and any(
        f"{account}:".startswith(f"{wanted}:") for account in page.books.opens
    )
    parent = wanted if named else ""
    found = spending_figures.spending(totals, period, parent)
    trend = spending_figures.spending_trend(totals, period, parent)
    shown = page.slice([each for each in found.categories if page.in_accounts(each.account)], 40)
    return context | {
        "found": found,
        "parent": parent,
        "trend": Markup(
            chart(trend, "Spending", bars=True, axis=True, masked=page.incognito, width=520, height=110)
        ),
        "shown": shown,
        "merchants": {
            each.account: page.slice(each.merchants, 15, f"page-{each.account}") for each in shown.rows
        },
        "ranked": page.slice(found.merchants, 10, "merchants"),
        "largest": max([each.amount for each in shown.rows], default=Decimal()),
        "recurring": page.slice(
            [each for each in found.recurring if page.in_accounts(each.account)], 25, "recurring"
        ),
    }


def assets(page: Page) -> dict[str, object]:
    """One of the depreciation reports."""
    depreciation, name = page.books.depreciation, page.args.get("show", "register")
    if depreciation is None or not depreciation.register:
        return {"tables": None, **_asset_forms(page)}
    if name not in REPORTS:
        raise Refusal(f"There is no report called {name!r}.")
    first = min(item.asset.in_service for item in depreciation.register)
    months = months_between(month_of(first), default_month(depreciation))
    month = page.month_among(months or [default_month(depreciation)])
    tables = page.slice(list(REPORTS[name](depreciation, page.books.entries, month)), 10)
    problems = " ".join(problem for each in tables.rows for problem in each.problems)
    unsaid = [each for each in notices(depreciation) if each.message not in problems]
    return {
        "show": name,
        "reports": _ASSET_REPORTS,
        "month": month,
        "months": sorted({*page.months(months), month}),
        "shown": tables,
        "tables": [(each, page.slice(each.rows, 100, f"page-{each.name}")) for each in tables.rows],
        "notices": page.slice(unsaid, 10, "notices"),
        **_asset_forms(page),
    }


def _asset_forms(page: Page) -> dict[str, object]:
    """What the forms for a purchase and a disposal offer."""
    register = page.books.depreciation.register if page.books.depreciation else []
    return {
        "currency": page.snapshot.close_context.totals.currency,
        "classes": [(name, f"{name} years") for name in CLASSES],
        "cost_accounts": sorted({item.purchase.accounts.cost for item in register}),
        "held": [(item.asset.id, item.asset.id) for item in register if not item.asset.disposal],
    }


def _period(page: Page) -> tuple[Period, dict[str, object]]:
    totals = page.snapshot.close_context.totals
    totals.period()  # refuses books with no transaction
    months = months_between(min(totals.by_month), max(totals.by_month))
    month = page.month_among(months)
    filtered = _filtered_period(page)
    if filtered and "month" not in page.args and page.args.get("span", filtered.span) == filtered.span:
        period = filtered
    else:
        period = totals.period(month, page.args.get("span", "month"))
    return period, {
        "month": month,
        "months": sorted({*page.months(months), month}),
        "spans": _SPANS,
        "period": period,
        "journal": JournalLinks(page, totals, period),
        # The frame has said what is incomplete already.
        "caveats": [
            each for each in caveats(page.books, period) if each not in {p.message for p in page.problems}
        ],
    }


def _filtered_period(page: Page) -> Period | None:
    """The quarter, the year or the twelve months that Fava's time filter covers exactly, if it does."""
    if page.days is None or not 1900 <= page.days[1].year < 2200:
        return None
    last = month_of(page.days[1])
    periods = [
        *(Period.of(last, span) for span in ("quarter", "year", "ttm")),
        Period.of(last, "quarter", fiscal_year(page.books)),
    ]
    return next((each for each in periods if (each.start, each.end) == page.days), None)
