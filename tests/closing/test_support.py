"""Support for every balance: the table, its step, and the figures that a person enters."""

import pytest

from tests.adjustments.test_spreads_and_reversals import ACCRUAL, OPENS, policy
from tests.ledgers import BANK, HEADER, Ledger, txn

LOAN = "Liabilities:Loan"
MORE = "".join(
    f"2010-01-01 open {name}\n"
    for name in (LOAN, "Assets:Broker", "Assets:Broker:Fund", "Assets:Fixed:Tools")
)
BORROWED = txn("2026-01-10", "Loan", "-5000.00", LOAN, "Equity:Opening-Balances")


def ledger_with(folder, text):
    """The bank account has a balance and no support, so the step is advice at best."""
    lunches = txn("2026-01-02", "Lunch", "-1.00") + txn("2026-04-30", "Lunch", "-1.00")
    return Ledger(folder, text + lunches, HEADER + OPENS + MORE)


def support(ledger, account, month="2026-03"):
    """The step's status, and the account's support and difference."""
    result = ledger.json("close", month)
    [step] = [each for each in result["checklist"] if each["id"] == "balance_support"]
    [line] = [each for each in result["support"] if each["account"] == account]
    return step["status"], line["support"], line["difference"]


@pytest.mark.parametrize(
    ("text", "account", "basis"),
    [
        (policy(), "Assets:Prepaid", "spread or accrual schedule"),
        (ACCRUAL, "Liabilities:Accrued", "spread or accrual schedule"),
        (
            txn(
                "2026-01-05", "Saw", "900.00", "Assets:Fixed:Tools", BANK, meta='asset: "saw"\n    macrs: "5"'
            ),
            "Assets:Fixed:Tools",
            "asset register",
        ),
    ],
)
def test_a_posting_that_is_on_no_schedule_fails_the_step(tmp_path, text, account, basis):
    ledger = ledger_with(tmp_path, text)
    assert support(ledger, account) == ("advice", basis, "0.00")
    ledger.append(txn("2026-02-01", "Stray", "25.00", account))
    assert support(ledger, account) == ("fail", basis, "25.00")


def test_an_accrual_explains_only_its_part_of_another_account(tmp_path):
    ledger = ledger_with(tmp_path, BORROWED + ACCRUAL.replace("Liabilities:Accrued", LOAN))
    assert support(ledger, LOAN) == ("advice", "none", None)


def test_open_bills_payments_on_account_and_accruals_add_up_and_a_draft_does_not(tmp_path):
    payable = "Liabilities:Payable"
    bill = txn("2026-02-01", "Paper", "-300.00", payable, payee="Mill", meta='invoice: "M-1"')
    deposit = txn("2026-02-02", "Deposit", "40.00", payable, BANK, payee="Quarry")
    ledger = ledger_with(tmp_path, bill + deposit + ACCRUAL.replace("Liabilities:Accrued", payable))
    assert support(ledger, payable) == ("advice", "open bills", "0.00")
    ledger.edit('* "Mill"', '! "Mill"')
    assert support(ledger, payable) == ("fail", "open bills", "-300.00")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (f"2026-04-01 balance {LOAN} -5000.00 USD\n", ("advice", "balance assertion", "0.00")),
        (f"2026-03-10 balance {LOAN} -5000.00 USD\n", ("advice", "balance assertion", "0.00")),
        (f"2026-04-01 balance {LOAN} -4900.00 USD\n", ("fail", "balance assertion", "-100.00")),
        (f"2026-02-01 balance {LOAN} -5000.00 USD\n", ("advice", "none", None)),
        (
            f"2026-03-10 balance {LOAN} -5000.00 USD\n" + txn("2026-03-10", "", "9.00", LOAN),
            ("advice", "none", None),
        ),
        (
            f"2026-04-20 balance {LOAN} -4991.00 USD\n" + txn("2026-04-10", "", "9.00", LOAN),
            ("advice", "none", None),
        ),
    ],
)
def test_an_assertion_supports_a_balance_that_has_not_moved(tmp_path, text, expected):
    assert support(ledger_with(tmp_path, BORROWED + text), LOAN) == expected


def test_a_lenders_figure_is_entered_and_corrected(tmp_path):
    ledger = ledger_with(tmp_path, BORROWED)
    assert ledger.json("balance", LOAN, "2026-03", "5,020.00", code=1)["difference"] == "20.00"
    assert support(ledger, LOAN) == ("fail", "statement figure", "20.00")
    assert "The books agree" in ledger.run("balance", LOAN, "2026-03", "5000", code=0).output
    assert support(ledger, LOAN) == ("advice", "statement figure", "0.00")
    assert support(ledger, LOAN, "2026-04") == ("advice", "none", None)
    assert "no asset or liability" in ledger.run("balance", "Expenses:Rent", "2026-03", "5", code=2).stderr
    assert "Check the date" in ledger.run("balance", LOAN, "2062-03", "5", code=2).stderr


def test_a_brokers_figure_is_in_units_and_takes_in_the_children(tmp_path):
    bought = '2026-02-01 * "Buy"\n  Assets:Broker:Fund  10 VTI {200.00 USD}\n  Assets:Broker\n'
    ledger = ledger_with(tmp_path, bought)
    assert "holds USD and VTI" in ledger.run("balance", "Assets:Broker", "2026-03", "10", code=2).stderr
    ledger.run("balance", "Assets:Broker", "2026-03", "10", "VTI", code=0)
    assert support(ledger, "Assets:Broker:Fund") == ("advice", "statement figure", "0.00")


def test_a_proof_supports_its_account_and_its_difference_needs_one_waiver(tmp_path):
    ledger = Ledger(tmp_path, txn("2026-03-02", "Shop", "-5.00") + txn("2026-03-30", "Cheque 12", "-70.00"))
    ledger.statement("2026-03-02,SHOP,-5.00")
    ledger.run("balance", BANK, "2026-03-01", "0.00")
    ledger.run("balance", BANK, "2026-03", "-5.00")
    assert support(ledger, BANK) == ("pass", "bank proof", "0.00")
    ledger.run("balance", BANK, "2026-03", "-8.00")
    assert support(ledger, BANK) == ("fail", "bank proof", "3.00")
    ledger.run("close", "2026-03", "--waive", "proofs", "--reason", "The bank is looking")
    assert support(ledger, BANK) == ("advice", "bank proof", "3.00")


def test_a_month_whose_shares_are_not_due_yet_fails(tmp_path):
    assert support(ledger_with(tmp_path, policy()), "Assets:Prepaid", "2026-05")[::2] == ("fail", "100.00")


def test_the_packet_has_the_table_and_the_schedule(tmp_path):
    ledger = ledger_with(tmp_path, policy())
    page = tmp_path / "packet.html"
    ledger.run("packet", "2026-Q1", "--output", page)
    assert "Support for the balances of 2026-03-31" in page.read_text()
    assert "Spreads and accruals at the end of 2026-03" in page.read_text()


@pytest.mark.parametrize("parts", [[300], [300, 200], [1000], [300, 700]])
def test_an_invoice_that_is_moved_in_part_supports_both_accounts(tmp_path, parts):
    trade, disputed = "Assets:Receivable", "Assets:Receivable:Disputed"
    text = f"2010-01-01 open {disputed}\n"
    for day, amount, to, source in [
        (1, 1000, trade, "Income:Sales"),
        *((2, part, disputed, trade) for part in parts),
    ]:
        text += f'2026-03-0{day} * "Alder" ""\n  invoice: "INV-7"\n  {to}  {amount}.00 USD\n  {source}\n'
    lines = ledger_with(tmp_path, text).json("close", "2026-03")["support"]
    found = {each["account"]: each["supported"] for each in lines if each["support"] == "open invoices"}
    expected = {trade: 1000 - sum(parts), disputed: sum(parts)}
    assert found == {account: f"{amount}.00" for account, amount in expected.items() if amount}
