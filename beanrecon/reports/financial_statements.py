"""The income statement, the balance sheet, the cash flow statement and the changes in equity.

Amounts have the signs that an accountant reads: revenue, expenses, assets, liabilities and equity are all
positive in the usual case, and cash is positive when it comes in.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from decimal import Decimal

from beanrecon.core.money import ZERO, round_money, smallest_unit
from beanrecon.core.periods import Period, last_day
from beanrecon.core.tables import Cells, HeadingRow, Table, TotalRow, like
from beanrecon.reports.asset_payments import AssetPayment, asset_payments
from beanrecon.reports.valuation import Amounts, Measure, Valuation
from beanrecon.store.roles import Role

Figures = list[Decimal]  # one for each column

EXCHANGE = "Currency conversions and translation"
ROUNDING = "Rounding"
UNEXPLAINED = "Transactions that do not balance exactly"
_EARNINGS = "Earnings not closed to an account"
_MOST_ROUNDING = 100  # of a currency's smallest unit
_NOT_CURRENT = ("fixed-asset", "other-asset", "debt", "other-liability")


class _Lines:
    """The rows of one currency's statement. Each has a caption, a figure for each column and the currency."""

    def __init__(self, currency: str, columns: Sequence[Amounts]) -> None:
        self.rows: list[Cells] = []
        self._currency, self._columns = currency, columns

    def heading(self, caption: str) -> None:
        self.rows.append(HeadingRow((caption, *(None for _ in self._columns), self._currency)))

    def line(self, caption: str, figures: Figures) -> None:
        if any(figures):
            self.rows.append((caption, *self._rounded(figures), self._currency))

    def total(self, caption: str, figures: Figures) -> None:
        self.rows.append(TotalRow((caption, *self._rounded(figures), self._currency)))

    def section(self, caption: str, wanted: Callable[[str], bool], sign: int) -> Figures:
        """Add the wanted accounts with a heading and a total, if any has an amount. Return the total."""
        accounts = {
            name for column in self._columns for name, amount in column.items() if amount and wanted(name)
        }
        lines = {
            name: [sign * column.get(name, ZERO) for column in self._columns] for name in sorted(accounts)
        }
        total = _add([ZERO for _ in self._columns], *lines.values())
        if lines:
            self.heading(caption)
            for account, figures in lines.items():
                self.line(account, figures)
            self.total(f"Total {caption.lower()}", total)
        return total

    def finished(self, reporting_currency: str) -> list[Cells]:
        """The rows. A currency other than the reporting one has none if all its figures are zero."""
        has_figures = any(any(row[1:-1]) for row in self.rows)
        return self.rows if has_figures or self._currency == reporting_currency else []

    def _rounded(self, figures: Figures) -> Figures:
        return [round_money(each, self._currency) for each in figures]


def _add(*figures: Figures) -> Figures:
    return [sum(column, ZERO) for column in zip(*figures, strict=True)]


def _less(figures: Figures, *others: Figures) -> Figures:
    return [one - other for one, other in zip(figures, _add(*others), strict=True)]


def _sum(values: Valuation, amounts: Amounts, *kinds: str) -> Decimal:
    return sum((amount for name, amount in amounts.items() if values.roles[name].kind in kinds), ZERO)


def remainder_caption(currency: str, *amounts: Decimal) -> str:
    """The name for what is left over once every posting is counted: rounding, if it is that small."""
    return ROUNDING if max(map(abs, amounts)) < _MOST_ROUNDING * smallest_unit(currency) else UNEXPLAINED


def income_statement(values: Valuation, first_notes: Sequence[str] = ()) -> Table:
    """The period's income and expenses beside those of the period before."""
    period, previous = values.period, values.period.previous
    has_previous = any(
        values.roles[account].kind in ("income", "expenses")
        for currency in values.currencies
        for account in values.flows(Measure.MOVED, currency, previous.months)
    )
    rows: list[Cells] = []
    for currency in values.currencies:
        now, then = (values.flows(Measure.MOVED, currency, each.months) for each in (period, previous))
        change = {name: now.get(name, ZERO) - then.get(name, ZERO) for name in {*now, *then}}
        rows += _income_rows(values, currency, [now, then, change])
    notes = [*first_notes, *_income_notes(values, [period, previous] if has_previous else [period])]
    if not has_previous:
        rows = [like(row, (row[0], row[1], None, None, row[-1])) for row in rows]
        notes.append(f"The books have no income or expenses in {previous.label}.")
    header = ("Line", period.label, previous.label, "Change", "Currency")
    return Table("income-statement", "Income statement", header, rows, notes)


def income_by_month(values: Valuation) -> Table:
    """The income statement with a column for each month of the period."""
    months = values.period.months
    rows: list[Cells] = []
    for currency in values.currencies:
        columns = [
            values.flows(Measure.MOVED, currency, each) for each in (*([month] for month in months), months)
        ]
        rows += _income_rows(values, currency, columns)
    return Table("income-by-month", "Income statement by month", ("Line", *months, "Total", "Currency"), rows)


def _income_section(role: Role) -> str:
    if role.kind not in ("income", "expenses"):
        return ""
    if role.name in ("revenue", "cogs", "income-tax"):
        return role.name
    if role.kind == "income":
        return "other-income"
    return "other-expense" if role.name in ("interest", "other-expense") else "expense"


def _income_rows(values: Valuation, currency: str, columns: Sequence[Amounts]) -> list[Cells]:
    lines, is_business = _Lines(currency, columns), values.totals.shows_a_business

    def section(caption: str, name: str, sign: int) -> Figures:
        return lines.section(caption, lambda account: _income_section(values.roles[account]) == name, sign)

    revenue = section("Revenue" if is_business else "Income", "revenue", -1)
    cost_of_sales = section("Cost of sales", "cogs", 1)
    if any(cost_of_sales):
        lines.total("Gross profit", _less(revenue, cost_of_sales))
    operating = _less(
        revenue, cost_of_sales, section("Operating expenses" if is_business else "Expenses", "expense", 1)
    )
    if is_business:
        lines.total("Operating income", operating)
    gains = section("Other income", "other-income", -1)
    before_tax = _less(_add(operating, gains), section("Interest and other expenses", "other-expense", 1))
    lines.total("Net income", _less(before_tax, section("Income tax", "income-tax", 1)))
    return lines.finished(values.totals.currency)


def _income_notes(values: Valuation, shown: Sequence[Period]) -> Iterator[str]:
    period = values.period
    yield from values.totals.coverage_notes(*shown)
    yield from values.totals.closing_notes(period)
    for currency, reason in sorted(values.unpriced.items()):
        yield f"Amounts in {currency} are not converted, and have lines of their own. {reason}"


def balance_sheet(values: Valuation) -> Table:
    """Assets, liabilities and equity at the period's end and at the end of the period before."""
    months = [values.period.months[-1], values.before]
    roles, current_debt = values.roles, values.totals.current_debt

    def among(kind: str, current: bool) -> Callable[[str], bool]:
        return lambda account: (
            roles[account].kind == kind
            and (roles[account].name not in _NOT_CURRENT or account in current_debt) == current
        )

    rows: list[Cells] = []
    for currency in values.currencies:
        lines = _Lines(currency, [values.balances(currency, month) for month in months])
        assets = _add(
            lines.section("Current assets", among("assets", True), 1),
            lines.section("Non-current assets", among("assets", False), 1),
        )
        lines.total("Total assets", assets)
        liabilities = _add(
            lines.section("Current liabilities", among("liabilities", True), -1),
            lines.section("Non-current liabilities", among("liabilities", False), -1),
        )
        lines.total("Total liabilities", liabilities)
        lines.heading("Equity")
        parts = _equity(values, currency)
        earnings = parts.pop(_EARNINGS)
        income = [
            _net_income(values, currency, each.months) for each in (values.period, values.period.previous)
        ]
        accounts = {name: parts.pop(name) for name in list(parts) if ":" in name}
        parts = {**accounts, "Earlier earnings": _less(earnings, income), "Net income": income, **parts}
        for caption, figures in parts.items():
            lines.line(caption, figures)
        equity = _add(*parts.values())
        lines.total("Total equity", equity)
        lines.total("Total liabilities and equity", _add(liabilities, equity))
        rows += lines.finished(values.totals.currency)
    header = ("Line", *(str(last_day(month)) for month in months), "Currency")
    return Table(
        "balance-sheet", "Balance sheet", header, rows, ["Holdings are at cost.", *values.rates(months[0])]
    )


def _net_income(values: Valuation, currency: str, months: Sequence[str]) -> Decimal:
    return -_sum(values, values.flows(Measure.MOVED, currency, months), "income", "expenses")


def _equity(values: Valuation, currency: str) -> dict[str, Figures]:
    """Each part of equity at the period's end and at its start: the accounts, then what no account holds."""
    accounts: dict[str, Figures] = {}
    earnings, exchange, remainder = [ZERO, ZERO], [ZERO, ZERO], [ZERO, ZERO]
    for column, month in enumerate([values.period.months[-1], values.before]):
        months = values.months_to(month)
        for measure in (Measure.MOVED, Measure.CLOSED):
            amounts = values.flows(measure, currency, months)
            earnings[column] -= _sum(values, amounts, "income", "expenses")
            for account, amount in amounts.items():
                if values.roles[account].kind == "equity":
                    accounts.setdefault(account, [ZERO, ZERO])[column] -= amount
        exchange[column] = round_money(values.exchange_gain(currency, month), currency)
        remainder[column] = sum(values.balances(currency, month).values(), ZERO)
    remainder = _less(remainder, earnings, exchange, *accounts.values())
    return {
        **dict(sorted(accounts.items())),
        _EARNINGS: earnings,
        EXCHANGE: exchange,
        remainder_caption(currency, *remainder): remainder,
    }


def equity_changes(values: Valuation) -> Table:
    """How each part of equity got from its opening to its closing balance."""
    months = values.period.months
    rows: list[Cells] = []
    for currency in values.currencies:
        moved, paid_in = (values.flows(each, currency, months) for each in (Measure.MOVED, Measure.PAID_IN))
        found = {}
        for caption, (closing, opening) in _equity(values, currency).items():
            income = _net_income(values, currency, months) if caption == _EARNINGS else ZERO
            added = -paid_in.get(caption, ZERO)
            taken = -moved.get(caption, ZERO) - added
            found[caption] = [
                opening,
                income,
                added,
                taken,
                closing - opening - income - added - taken,
                closing,
            ]
        lines = _Lines(currency, [])
        for caption, figures in found.items():
            lines.line(caption, figures)
        lines.total("Total equity", _add(*found.values()))
        rows += lines.finished(values.totals.currency)
    header = ("Line", "Opening", "Net income", "Paid in", "Taken out", "Other", "Closing", "Currency")
    note = "Other changes are closing entries, currency conversions and translation, and rounding."
    return Table("equity", "Changes in equity", header, rows, [note])


def cash_flow(values: Valuation) -> Table:
    """Where cash came from and where it went, by the direct method."""
    header = ("Line", values.period.label, "Currency")
    accounts = values.roles.accounts("cash")
    if not accounts:
        note = 'No account has the role "cash". Say which do with recon-role on their open.'
        return Table("cash-flow", "Cash flow", header, [], [note])
    payments = asset_payments(values)
    rows = [row for currency in values.currencies for row in _cash_rows(values, currency, accounts, payments)]
    notes = [
        f"Cash is {', '.join(accounts)}.",
        "Each line is the other side of the transactions that moved cash. What is bought on account or "
        "with a card shows when that is paid.",
    ]
    return Table("cash-flow", "Cash flow", header, rows, notes)


def _activities(values: Valuation, currency: str, payments: list[AssetPayment]) -> dict[Measure, Amounts]:
    """The period's cash flows. Paying a bill or a card for a fixed asset is investing."""
    flows = {
        measure: defaultdict(Decimal, values.flows(measure, currency, values.period.months))
        for measure in (Measure.OPERATING, Measure.INVESTING, Measure.FINANCING)
    }
    for each in payments:
        if each.currency == currency:
            flows[Measure.OPERATING][each.payable] -= each.amount
            flows[Measure.INVESTING][each.asset] += each.amount
    return dict(flows)


def _cash_rows(
    values: Valuation, currency: str, accounts: Sequence[str], payments: list[AssetPayment]
) -> list[Cells]:
    months, ends = values.period.months, (values.before, values.period.months[-1])
    lines, explained = _Lines(currency, [{}]), ZERO
    for measure, flows in _activities(values, currency, payments).items():
        activities = f"{measure.name.lower()} activities"
        lines.heading(activities.capitalize())
        for account, amount in sorted(flows.items(), key=lambda each: (each[1], each[0])):
            lines.line(account, [-amount])
        net = -sum(flows.values(), ZERO)
        lines.total(f"Net cash from {activities}", [net])
        explained += net
    brought_in = sum(values.flows(Measure.BROUGHT_IN, currency, months).values(), ZERO)
    earlier, later = (values.exchange_gain_on_cash(currency, month) for month in ends)
    exchange = round_money(later - earlier, currency)
    balances = [values.balances(currency, month) for month in ends]
    opening, closing = (sum((each.get(name, ZERO) for name in accounts), ZERO) for each in balances)
    remainder = closing - opening - explained - brought_in - exchange
    lines.line("Opening balances brought in", [brought_in])
    lines.line(EXCHANGE, [exchange])
    lines.line(remainder_caption(currency, remainder), [remainder])
    lines.total("Net change in cash", [explained + brought_in + exchange + remainder])
    lines.rows.append(("Cash at the start", round_money(opening, currency), currency))
    lines.total("Cash at the end", [closing])
    return lines.finished(values.totals.currency)
