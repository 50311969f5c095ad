"""The packet's year is the one that Fava's time filter means."""

import datetime

import pytest
from fava.util.date import get_fiscal_period, parse_fye_string

from beanrecon.core.periods import Period
from beanrecon.reports.fiscal_year import fiscal_year
from tests.ledgers import txn

SALES = txn("2025-06-30", "Sale", 70, other="Income:Sales") + txn(
    "2025-07-01", "Sale", 500, other="Income:Sales"
)


def with_year_end(ledger, end, **options):
    return ledger(f'2020-01-01 custom "fava-option" "fiscal-year-end" "{end}"\n{SALES}', **options)


@pytest.mark.parametrize("end", ["06-30", "02-28", "15-31", "12-31"])
def test_the_year_and_its_name_are_favas(ledger, end):
    period = Period.parse("2026", fiscal_year(with_year_end(ledger, end).books()))
    assert (period.start, period.end + datetime.timedelta(1)) == get_fiscal_period(
        2026, parse_fye_string(end)
    )
    assert period.label.endswith("2026") and period.previous.label.endswith("2025")


def test_the_packet_follows_the_option(ledger):
    table = with_year_end(ledger, "06-30").json("packet", "2026")["tables"]["income-statement"]
    assert table["columns"][1:3] == ["FY2026", "FY2025"]
    assert table["rows"][-1][:3] == ["Net income", "500.00", "70.00"]


def test_beanrecons_own_setting_comes_first(ledger):
    books = with_year_end(ledger, "06-30", config="{'depreciation': {'fiscal_year_start': 4}}").books()
    assert Period.parse("2026", fiscal_year(books)).start == datetime.date(2026, 4, 1)


def test_a_year_that_ends_within_a_month_is_not_passed_over_in_silence(ledger):
    assert (
        "not the fiscal year that ends on 04-05"
        in with_year_end(ledger, "04-05").run("packet", "2025").stdout
    )
