"""The statements against figures worked out by hand, and against beanquery's sums on generated books."""

import datetime
import random
from decimal import Decimal

import beanquery
import pytest
from beancount import loader

from beanrecon.core.periods import FiscalYear, Period
from beanrecon.core.tables import HeadingRow, TotalRow
from beanrecon.reports import financial_statements as statements
from beanrecon.reports.general_ledger import GeneralLedger
from beanrecon.reports.payees import payments_by_payee
from beanrecon.reports.totals import Totals
from beanrecon.reports.valuation import Valuation

HEAD = 'option "operating_currency" "USD"\noption "booking_method" "FIFO"\n'
HEAD += 'plugin "beancount.plugins.auto_accounts"\n'


def entry(day, text, *postings):
    return f"{day} * {text}\n" + "".join(f"  {each}\n" for each in postings)


class Year:
    def __init__(self, text, period="2026", year_start=1, errors=0):
        self.entries, found, self.options = loader.load_string(HEAD + text)
        assert len(found) == errors
        totals, self.period = Totals(self.entries, self.options), Period.parse(period, FiscalYear(year_start))
        self.values = Valuation(totals, self.period, "Equity")
        self.ledger = GeneralLedger(totals, self.period, "Equity")

    def lines(self, statement, currency="USD"):
        """Caption -> figures."""
        rows = statement(self.values).rows
        return {
            row[0]: list(row[1:-1]) for row in rows if row[-1] == currency and type(row) is not HeadingRow
        }

    def column(self, statement, currency="USD"):
        return {caption: figures[0] for caption, figures in self.lines(statement, currency).items()}

    def sums(self, amount, where, currency):
        """Account -> beanquery's sum in one currency."""
        connection = beanquery.connect("beancount:", entries=self.entries, errors=[], options=self.options)
        rows = connection.execute(f"SELECT account, {amount} WHERE {where} GROUP BY account").fetchall()
        return {account: held.get_currency_units(currency).number for account, held in rows}


FIRM = (
    entry("2025-06-01", '"Opening"', "Assets:Bank 5000.00 USD", "Equity:Opening-Balances")
    + entry("2025-07-01", '"Alder" "Sale"', "Assets:Bank 1000.00 USD", "Income:Sales")
    + entry("2026-01-10", '"Alder" "Sale"', "Assets:Receivable 3000.00 USD", "Income:Sales")
    + entry("2026-02-10", '"Alder" "Paid"', "Assets:Bank 2000.00 USD", "Assets:Receivable")
    + entry("2026-02-11", '"Mill Ltd" "Flour"', "Expenses:COGS 700.00 USD", "Assets:Bank")
    + entry("2026-02-12", '"Mill" "Flour"', "Expenses:COGS 100.00 USD", "Liabilities:Card")
    + entry("2026-02-13", '"Mill" "Refund"', "Expenses:COGS -50.00 USD", "Assets:Bank")
    + entry("2026-03-01", '"Card payment"', "Liabilities:Card 60.00 USD", "Assets:Bank")
    + entry("2026-03-02", '"Lender" ""', "Assets:Bank 4000.00 USD", "Liabilities:Loan")
    + entry("2026-03-03", '"Broker" ""', "Assets:Shares 10 HOOL {50.00 USD}", "Assets:Bank")
    + entry(
        "2026-04-03",
        '"Sell"',
        "Assets:Shares -4 HOOL {} @ 60.00 USD",
        "Assets:Bank 240.00 USD",
        "Income:Gains",
    )
    + entry("2026-05-01", '"Owner" ""', "Equity:Drawings 300.00 USD", "Assets:Bank")
)


def test_the_income_statement_stands_beside_the_year_before():
    lines = Year(FIRM).lines(statements.income_statement)
    assert lines["Total revenue"] == [3000, 1000, 2000]
    assert lines["Gross profit"] == [2250, 1000, 1250]
    assert lines["Net income"] == [2290, 1000, 1290]
    assert Year(FIRM, "2025").lines(statements.income_statement)["Net income"] == [1000, None, None]


def test_the_balance_sheet_holds_shares_at_cost():
    lines = Year(FIRM).lines(statements.balance_sheet)
    assert lines["Assets:Shares"] == [300, 0]
    assert lines["Total assets"] == lines["Total liabilities and equity"] == [12030, 6000]
    assert (lines["Total current liabilities"], lines["Total liabilities"]) == ([40, 0], [4040, 0])
    assert (lines["Earlier earnings"], lines["Net income"]) == ([1000, 0], [2290, 1000])


def test_cash_flow_by_activity():
    lines = Year(FIRM).column(statements.cash_flow)
    activities = [
        lines[f"Net cash from {name} activities"] for name in ("operating", "investing", "financing")
    ]
    assert activities == [2000 - 700 + 50 - 60, 240 - 500, 4000 - 300]
    assert (lines["Cash at the start"], lines["Cash at the end"]) == (6000, 10730)
    first = Year(FIRM, "2025").column(statements.cash_flow)
    assert (first["Opening balances brought in"], first["Net cash from financing activities"]) == (5000, 0)


def test_a_closing_entry_moves_earnings_within_equity():
    closing = entry("2025-12-31", '"Close"', "Income:Sales 1000.00 USD", "Equity:Retained")
    year = Year(FIRM + closing, "2025")
    assert year.column(statements.income_statement)["Net income"] == 1000
    lines = year.lines(statements.equity_changes)
    assert lines["Equity:Retained"] == [0, 0, 0, 0, 1000, 1000]
    assert lines["Total equity"] == [0, 1000, 5000, 0, 0, 6000]
    assert Year(FIRM + closing).lines(statements.equity_changes)["Total equity"] == [
        6000,
        2290,
        0,
        -300,
        0,
        7990,
    ]


def test_a_fiscal_year_is_named_for_the_year_in_which_it_begins():
    year = Year(FIRM, "2025", year_start=3)
    assert (year.period.label, str(year.period.start), str(year.period.end)) == (
        "FY2025",
        "2025-03-01",
        "2026-02-28",
    )
    assert year.column(statements.income_statement)["Net income"] == 3250
    assert Period.parse("fy2025-q4", FiscalYear(3)).previous == Period.of("2025-10", "quarter", FiscalYear(3))


def test_payments_by_payee_leave_out_transfers_and_receipts():
    assert [row[:-1] for row in payments_by_payee(Year(FIRM).values, "Equity").rows] == [
        ("Mill", 2, 700, 100, -50, 750),
        ("Broker", 1, 500, 0, 0, 500),
        ("Owner", 1, 300, 0, 0, 300),
        ("Total", 4, 1500, 100, -50, 1550),
    ]


def test_a_change_in_the_rate_is_shown_and_is_no_income():
    prices = "2026-01-01 price EUR 1.10 USD\n2026-12-01 price EUR 1.30 USD\n"
    year = Year(prices + entry("2026-01-05", '"Sale"', "Assets:Bank:Euro 100.00 EUR", "Income:Sales"))
    sheet, cash = year.column(statements.balance_sheet), year.column(statements.cash_flow)
    assert (sheet["Total assets"], sheet["Net income"], sheet[statements.EXCHANGE]) == (130, 110, 20)
    assert (cash["Income:Sales"], cash[statements.EXCHANGE], cash["Net change in cash"]) == (110, 20, 130)


def test_a_transaction_that_does_not_balance_is_not_called_rounding():
    year = Year(entry("2026-01-05", '"Slip"', "Assets:Bank 90.00 USD", "Income:Sales -9.00 USD"), errors=1)
    assert year.column(statements.balance_sheet)[statements.UNEXPLAINED] == 81
    assert year.column(statements.cash_flow)[statements.UNEXPLAINED] == 81
    assert (statements.UNEXPLAINED, "USD", 0, -81, -81) in year.ledger.trial_balance().rows


def generated(seed, priced):
    """Two years in dollars and euros, with conversions and with lots bought in both."""
    chance = random.Random(seed)
    text = entry("2025-01-01", '"Opening"', "Assets:Bank 9000.00 USD", "Equity:Opening-Balances")
    text += entry("2025-01-01", '"Buy"', "Assets:Shares 500 HOOL {7.00 USD}", "Assets:Bank")
    for month in range(24 if priced else 0):
        text += f"{2025 + month // 12}-{month % 12 + 1:02}-01 price EUR {chance.uniform(1, 1.4):.4f} USD\n"
    others = (
        "Income:Sales Income:Interest Expenses:COGS Expenses:Rent Expenses:Interest Expenses:IncomeTax "
        "Assets:Receivable Assets:Equipment Assets:Cash Liabilities:Card Liabilities:Loan Equity:Owner"
    )
    for _ in range(80):
        day = datetime.date(2025, 1, 2) + datetime.timedelta(chance.randrange(728))
        amount, currency = (
            Decimal(chance.randrange(-90000, 90000)) / 100,
            chance.choice(["USD", "USD", "EUR"]),
        )
        price, kind = f"{chance.uniform(1, 1.5):.2f}", chance.randrange(8)
        if kind == 0:
            legs = f"Assets:Bank:Euro {chance.randrange(1, 500)}.00 EUR @ {price} USD", "Assets:Bank"
        elif kind == 1:
            legs = (
                f"Assets:Fund {chance.randrange(1, 9)} FUND{currency} {{{price} {currency}}}",
                "Assets:Bank",
            )
        elif kind == 2:
            legs = "Assets:Shares -2 HOOL {} @ 9.00 USD", "Assets:Bank 18.00 USD", "Income:Gains"
        else:
            one, other = chance.sample([*others.split(), *["Assets:Bank"] * 6], 2)
            legs = f"{one} {amount:.2f} {currency}", other
        text += entry(day, '"Generated"', *legs)
    return text


CASES = [
    (seed, seed % 2 == 0, *period)
    for seed, period in enumerate(
        [("2026", 1), ("2026", 1), ("2025", 7), ("2026-Q2", 1), ("2026-Q3", 2), ("2026-11", 1)] * 2
    )
]


@pytest.fixture(scope="module", params=CASES, ids=str)
def year(request):
    seed, priced, period, year_start = request.param
    year = Year(generated(seed, priced), period, year_start)
    assert year.values.currencies == (["USD"] if priced else ["USD", "EUR"])
    year.slack = Decimal("0.06") if priced else 0  # half a cent for each month that is converted
    return year


def assert_no_more_than_rounding(year, lines):
    assert statements.UNEXPLAINED not in lines
    assert abs(lines.get(statements.ROUNDING, 0)) <= 2 * year.slack


def test_the_balance_sheet_balances(year):
    for currency in year.values.currencies:
        lines = year.lines(statements.balance_sheet, currency)
        assert lines["Total assets"] == lines["Total liabilities and equity"]
        assert_no_more_than_rounding(year, year.column(statements.balance_sheet, currency))
        assert lines.get("Net income", [0])[0] == year.column(statements.income_statement, currency).get(
            "Net income", 0
        )
        opening, *changes, closing = year.lines(statements.equity_changes, currency)["Total equity"]
        assert [closing, opening] == lines["Total equity"] and opening + sum(changes) == closing


def test_the_cash_flow_is_the_change_in_cash(year):
    for currency in year.values.currencies:
        lines, sheet = (
            year.column(statements.cash_flow, currency),
            year.lines(statements.balance_sheet, currency),
        )
        cash = [figures for name, figures in sheet.items() if name.startswith(("Assets:Bank", "Assets:Cash"))]
        flows = sum(amount for name, amount in lines.items() if not name.startswith(("Net c", "Cash at")))
        assert flows == lines["Net change in cash"] == sum(now - then for now, then in cash)
        assert_no_more_than_rounding(year, lines)


def test_the_statements_equal_beanquerys_sums(year):
    start, end = year.period.start, year.period.end
    for currency in year.values.currencies:
        flows = f"date >= {start} AND date <= {end} AND account ~ '^(Income|Expenses)'"
        held = f"date <= {end} AND account ~ '^(Assets|Liabilities)'"
        for statement, amount, where in (
            (statements.income_statement, "sum(convert(cost(position), 'USD', date))", flows),
            (statements.balance_sheet, f"convert(sum(cost(position)), 'USD', {end})", held),
        ):
            lines, sums = year.column(statement, currency), year.sums(amount, where, currency)
            for account in {*sums, *(name for name in lines if ":" in name and "Equity" not in name)}:
                sign = -1 if account.startswith(("Income", "Liabilities")) else 1
                assert abs(lines.get(account, 0) - sign * sums.get(account, 0)) <= year.slack


def test_months_sum_to_their_period(year):
    for currency in year.values.currencies:
        whole = year.column(statements.income_statement, currency)
        for caption, (*months, total) in year.lines(statements.income_by_month, currency).items():
            assert sum(months) == total == whole[caption]


def test_the_trial_balance_and_the_general_ledger_are_at_cost_and_agree(year):
    table = year.ledger.trial_balance()
    for currency in ("USD", "EUR"):
        rows = {row[0]: row[2:] for row in table.rows if row[1] == currency}
        assert rows["Total debits"] == tuple(-each for each in rows["Total credits"])
        assert not rows.keys() & {statements.ROUNDING, statements.UNEXPLAINED}
        held = year.sums(
            "sum(cost(position))", f"date <= {year.period.end} AND account ~ '^Assets'", currency
        )
        assert all(rows.get(account, [0])[-1] == amount for account, amount in held.items())
        for row in year.ledger.postings().rows:
            if type(row) is TotalRow and row[1] == currency:
                assert rows.get(row[0], (0, 0, 0))[1:] == (row[-3] - row[-2], row[-1])


def test_cash_that_is_padded_to_an_expense_was_spent():
    pad = "2026-06-01 pad Assets:Bank Expenses:Sundry\n2026-06-02 balance Assets:Bank 10700.00 USD\n"
    lines = Year(FIRM + pad).column(statements.cash_flow)
    assert lines["Expenses:Sundry"] == -30 and "Opening balances brought in" not in lines


def test_vacation_hours_on_a_pay_slip_are_no_cash_flow():
    pay = "Assets:Bank 900.00 USD", "Income:Pay -900.00 USD", "Assets:Leave 5 HRS", "Income:Leave -5 HRS"
    year = Year(entry("2026-01-05", '"Pay"', *pay))
    assert year.column(statements.cash_flow, "HRS") == {}
    assert year.column(statements.cash_flow)["Net change in cash"] == 900
    assert year.column(statements.balance_sheet, "HRS")["Total assets"] == 5


ON_CREDIT = (
    entry("2026-01-05", '"Mill" "Flour"', "Expenses:COGS 700.00 USD", "Liabilities:Payable")
    + entry(
        "2026-01-20",
        '"Ridge" "Van"',
        "Assets:Fixed:Van 9000.00 USD",
        "Expenses:Fuel 1000.00 USD",
        "Liabilities:Payable",
    )
    + entry("2026-02-01", '"Ridge" "Part"', "Liabilities:Payable 4000.00 USD", "Assets:Bank")
    + entry("2026-04-01", '"Ridge" "Rest"', "Liabilities:Payable 6000.00 USD", "Assets:Bank")
    + entry("2026-04-02", '"Mill" "Paid"', "Liabilities:Payable 700.00 USD", "Assets:Bank")
    + entry("2026-06-01", '"Shell" ""', "Expenses:Fuel 80.00 USD", "Liabilities:Card")
    + entry("2026-06-10", '"Dell" ""', "Assets:Fixed:Laptop 2400.00 USD", "Liabilities:Card")
    + entry("2026-06-30", '"Bank" "Card"', "Liabilities:Card 1080.00 USD", "Assets:Bank")
    + entry("2026-07-16", '"Bank" "Card"', "Liabilities:Card 1400.00 USD", "Assets:Bank")
)


@pytest.mark.parametrize(
    ("period", "operating", "investing"),
    [("2026-01", 0, 0), ("2026-Q1", -400, -3600), ("2026-Q2", -1380, -6400), ("2026", -1780, -11400)],
)
def test_an_asset_bought_on_account_or_by_card_is_investing_when_it_is_paid(period, operating, investing):
    lines = Year(ON_CREDIT, period).column(statements.cash_flow)
    assert lines["Net cash from operating activities"] == operating
    assert lines["Net cash from investing activities"] == investing


def test_a_bounced_payment_makes_no_payee_of_a_customer_and_initials_are_kept():
    bounced = entry("2026-01-05", '"Alder" "Returned"', "Assets:Receivable 500.00 USD", "Assets:Bank")
    tax = entry("2026-01-06", '"IRS" ""', "Expenses:Tax 90.00 USD", "Assets:Bank")
    assert [row[0] for row in payments_by_payee(Year(bounced + tax).values, "Equity").rows] == [
        "IRS",
        "Total",
    ]


def test_a_household_has_income_and_expenses_and_no_year_of_opening_balances_to_compare_with():
    year = Year(
        entry("2025-12-31", '"Opening"', "Assets:Bank 500.00 USD", "Equity:Opening-Balances")
        + entry("2026-01-25", '"Pay"', "Assets:Bank 900.00 USD", "Income:Salary")
        + entry("2026-01-26", '"Food"', "Expenses:Food 40.00 USD", "Assets:Bank")
    )
    lines = year.lines(statements.income_statement)
    assert [name for name in lines if ":" not in name] == ["Total income", "Total expenses", "Net income"]
    assert lines["Net income"] == [860, None, None]


@pytest.mark.parametrize(("period", "investing"), [("2026-01", -8000), ("2026-02", -30000), ("2026", -38000)])
def test_an_asset_with_a_down_payment_counts_once_as_it_is_paid(period, investing):
    legs = "Assets:Fixed:Van 38000.00 USD", "Assets:Bank -8000.00 USD", "Liabilities:Payable"
    rest = entry("2026-02-01", '"Ridge" "Rest"', "Liabilities:Payable 30000.00 USD", "Assets:Bank")
    lines = Year(entry("2026-01-20", '"Ridge" "Van"', *legs) + rest, period).column(statements.cash_flow)
    assert lines["Net cash from investing activities"] == investing
    assert lines["Net cash from operating activities"] == 0


def test_the_proceeds_of_a_disposal_are_investing():
    marked = 'Income:Disposals\n    asset: "van"\n    disposal: "sold"'
    lines = Year(entry("2026-03-10", '"Sold"', "Assets:Bank 31000.00 USD", marked)).column(
        statements.cash_flow
    )
    assert lines["Net cash from investing activities"] == 31000
    assert lines["Net cash from operating activities"] == 0
