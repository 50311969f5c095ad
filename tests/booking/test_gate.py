import datetime
import random
from decimal import Decimal
from textwrap import dedent

import pytest
from beancount import loader

from beanrecon.core.references import KnownNumbers
from beanrecon.invoices.payment_gate import Payment, judge
from beanrecon.invoices.rates import Rates
from beanrecon.invoices.register import Register, invoices_of, read_orders
from beanrecon.invoices.subledger import read_subledgers
from beanrecon.store.roles import Roles

OPENS = """
2020-01-01 open Assets:Bank
2020-01-01 open Assets:Owed
  recon-role: "receivable"
2020-01-01 open Assets:Owed:Trade
2020-01-01 open Liabilities:Payable
2020-01-01 open Income:Sales
2020-01-01 open Expenses:Parts
"""


def invoice(number, amount="500.00 USD", party="Alder Foods", flag="*", order="", day=2, tail=""):
    return (
        f'2026-03-{day:02} {flag} "{party}" "Goods" {tail}\n  invoice: "{number}"\n'
        + (f'  order: "{order}"\n' if order else "")
        + f"  Assets:Owed:Trade {amount}\n  Income:Sales\n"
    )


def bill(number, amount="80.00", party="Birch Supply"):
    head = f'2026-03-02 * "{party}" ""\n  invoice: "{number}"\n'
    return f"{head}  Liabilities:Payable -{amount} USD\n  Expenses:Parts\n"


def by_hand(head, amount="500.00 USD"):
    return f"2026-03-05 * {head}\n  Assets:Owed:Trade -{amount}\n  Assets:Bank\n"


def read(*parts):
    entries, errors, options = loader.load_string(OPENS + "".join(map(dedent, parts)))
    assert not errors
    rates = Rates(entries)
    return Register(
        invoices_of(read_subledgers(entries, Roles(entries, options))), read_orders(entries)[0]
    ), rates


def payment(amount, text, matched=""):
    return Payment(datetime.date(2026, 3, 16), Decimal(amount), "USD", text, matched)


BOOKS = (
    invoice("INV-100", order="ORD-7"),
    invoice("INV-200", "495.00 EUR"),
    invoice("INV-300", "495.00 GBP"),
    invoice("INV-400", "61.00 USD", flag="!"),
    invoice("INV-500", "70.00 USD"),
    by_hand('"Payment of INV-500"', "70.00 USD"),
    invoice("INV-600", "25.00 USD", day=3),
    invoice("4521", "33.00 USD", party="Cedar Works"),
    bill("B-77"),
    "2026-03-13 price EUR 1.10 USD\n2026-03-17 price GBP 1.30 USD\n2026-03-01 price GBP 1.30 USD\n",
    '2026-03-01 custom "recon-order" "ORD-8" 90.00 USD\n',
)


@pytest.fixture(scope="module")
def books():
    return read(*BOOKS)


@pytest.mark.parametrize(
    ("amount", "text", "verdict"),
    [
        ("500.00", "ALDER inv 100", "EXACT_MATCH"),
        ("499.99", "ALDER REF:INV100", "EXACT_MATCH"),
        ("500.01", "for ord.7, thanks", "EXACT_MATCH"),
        ("525.00", "INV 100 600", "EXACT_MATCH"),
        ("33.00", "TRANSFER 4521", "EXACT_MATCH"),
        ("-80.00", "BIRCH B77", "EXACT_MATCH"),
        ("544.50", "INV-200", "FX_MATCH"),
        ("541.78", "INV-200", "FX_MATCH"),
        ("547.22", "INV-200", "FX_MATCH"),
        ("541.77", "INV-200", "PARTIAL_PAYMENT"),
        ("495.00", "INV-200", "PARTIAL_PAYMENT"),
        ("547.23", "INV-200", "OVERPAYMENT"),
        ("499.98", "INV-100", "PARTIAL_PAYMENT"),
        ("500.00", "INV-100 INV-600", "PARTIAL_PAYMENT"),
        ("20.00", "CEDAR WORKS 4521", "PARTIAL_PAYMENT"),
        ("500.02", "INV-100", "OVERPAYMENT"),
        ("70.00", "INV-500", "INVOICE_ALREADY_PAID"),
        ("61.00", "INV-400", "DRAFT_INVOICE"),
        ("500.00", "INV-10099", "UNMATCHABLE_REFERENCE"),
        ("500.00", "INV-100-2", "UNMATCHABLE_REFERENCE"),
        ("500.00", "ALDER FOODS", "UNMATCHABLE_REFERENCE"),
        ("533.00", "INV-100 INVOICE 4521", "UNMATCHABLE_REFERENCE"),
        ("643.50", "INV-300", "NO_FX_RATE"),
        ("90.00", "ORD-8", "NO_INVOICE"),
        ("12.00", "ORD-9", "NO_INVOICE"),
        ("-500.00", "REFUND INV-100", "REFUND_REQUIRES_HUMAN"),
        ("-70.00", "INV-500", "REFUND_REQUIRES_HUMAN"),
        ("-90.00", "ORD-8", "REFUND_REQUIRES_HUMAN"),
        ("80.00", "B-77", "REFUND_REQUIRES_HUMAN"),
    ],
)
def test_verdicts(books, amount, text, verdict):
    ruling = judge(payment(amount, text), *books)
    assert ruling.verdict == verdict
    assert ruling.allowed == (verdict in ("EXACT_MATCH", "FX_MATCH"))
    assert ruling.concerns_invoices


def test_a_line_that_is_in_the_books_is_already_matched(books):
    assert judge(payment("500.00", "INV-100", matched="It is paired."), *books).verdict == "ALREADY_MATCHED"


@pytest.mark.parametrize(("amount", "text"), [("-41.00", "SHELL GAS STN 4521"), ("-9.00", "SHOP ORDER 99")])
def test_an_everyday_line_concerns_no_invoice(books, amount, text):
    assert not judge(payment(amount, text), *books).concerns_invoices


def test_a_second_payment_in_one_run_finds_the_invoice_paid():
    register, rates = read(invoice("INV-100"))
    register.pay(judge(payment("500.00", "INV-100"), register, rates).invoices[0], Decimal(500))
    assert judge(payment("500.00", "INV-100"), register, rates).verdict == "INVOICE_ALREADY_PAID"


def test_the_reason_gives_the_figures(books):
    reason = judge(payment("450.00", "INV-100"), *books).reason
    assert reason == "It is 50.00 USD short of the 500.00 USD due on invoice INV-100."


def test_an_inverse_price_serves():
    books = read(invoice("INV-1", "400.00 EUR"), "2026-03-16 price USD 0.80 EUR\n")
    assert judge(payment("500.00", "INV-1"), *books).verdict == "FX_MATCH"


def test_two_vendors_with_one_number_are_told_apart_by_name_only():
    books = read(bill("INV-1"), bill("INV-1", party="Cedar Works"))
    assert judge(payment("-80.00", "INV-1"), *books).verdict == "UNMATCHABLE_REFERENCE"
    ruling = judge(payment("-80.00", "CEDARWORKS INV-1"), *books)
    assert (ruling.verdict, ruling.invoices[0].party) == ("EXACT_MATCH", "Cedar Works")


def test_an_order_invoiced_in_parts():
    parts = [invoice(f"INV-{n}", f"{amount} USD", order="ORD-1") for n, amount in enumerate([10, 10, 30])]
    books = read(*parts)
    assert [each.number for each in judge(payment("30", "ORD-1"), *books).invoices] == ["INV-2"]
    assert judge(payment("50", "ORD-1"), *books).verdict == "EXACT_MATCH"
    assert judge(payment("10", "ORD-1"), *books).verdict == "UNMATCHABLE_REFERENCE"


@pytest.mark.parametrize(
    ("head", "amount", "dues"),
    [
        ('"Part"\n  invoice: "inv 2"', "200.00", [500, 300]),
        ('"Both"\n  invoice: "INV-1, INV-2"', "700.00", [0, 300]),
        ('"Part"\n  order: "ORD-2"', "200.00", [500, 300]),
        ('"Payment of INV-2"', "600.00", [500, -100]),
        ('"Paid" ^job', "500.00", [500, 0]),
        ('"Paid" ^INV-2', "500.00", [500, 0]),
        ('"Alder Foods" "Cheque"', "600.00", [0, 400]),
        ('"Cheque"', "500.00", [0, 500]),
        ('"Cedar Works" "Cheque"', "500.00", [500, 500]),
        ('"Alder Foods" "Old"\n  invoice: "INV-0"', "500.00", [500, 500]),
    ],
)
def test_payments_booked_by_hand_count(head, amount, dues):
    second = invoice("INV-2", order="ORD-2", day=3, tail="^job")
    register, _ = read(invoice("INV-1"), second, by_hand(head, f"{amount} USD"))
    assert [each.due for each in register] == dues


def test_a_charge_with_no_number_absorbs_its_own_payment():
    old = '2026-02-01 * "Alder Foods" ""\n  Assets:Owed:Trade 120.00 USD\n  Income:Sales\n'
    register, _ = read(old, invoice("INV-1"), by_hand('"Alder Foods" ""', "120.00 USD"))
    assert [each.due for each in register] == [500]


@pytest.mark.parametrize("head", ['"Bounced"\n  invoice: "INV-1"', '"Reversal of INV-1"'])
def test_a_returned_payment_reopens_its_invoice(head):
    returned = f"2026-03-09 * {head}\n  Assets:Owed:Trade 500.00 USD\n  Assets:Bank\n"
    [only], _ = read(invoice("INV-1"), by_hand('"INV-1"'), returned)
    assert (only.total, only.due) == (500, 500)


def test_the_final_invoice_replaces_its_draft():
    [only], _ = read(invoice("INV-1", "450.00 USD", flag="!"), invoice("INV-1", day=4))
    assert (only.draft, only.due) == (False, 500)


def test_a_malformed_order_is_an_error_with_its_line():
    entries, _, _ = loader.load_string('\n2026-03-01 custom "recon-order" 90.00 USD\n')
    orders, [error] = read_orders(entries)
    assert (orders, error.source["lineno"]) == ([], 2)


@pytest.mark.parametrize(
    ("text", "keys"),
    [
        ("inv_100/INV-101", ["INV100", "INV101"]),
        ("XINV-100 INV-100A INV-100/A INV-100.50 INV-10", []),
        ("INV 100 99", ["INV10099"]),
        ("INV1002", ["1002"]),
        ("10/02 CHECK 1002 555-1002 11002", []),
        ("2026/001", ["2026001"]),
    ],
)
def test_numbers_are_whole_tokens(text, keys):
    numbers = KnownNumbers(["INV-100", "INV-101", "INV-10099", "1002", "2026-001"])
    assert [mention.key for mention in numbers.named_in(text)] == keys


def test_numbers_that_share_the_searches_of_a_wider_set_find_what_they_would_alone():
    chance = random.Random(1)
    numbers = ["INV-100", "INV-100-2", "100", "1211", "INV 1211", "INV-1212", "10/02", "1002", "B7"]
    words = [*numbers, "INV", "1212", "cheque", "invoice", "2"]
    wider = KnownNumbers(numbers)
    for _ in range(2000):
        some = chance.sample(numbers, chance.randrange(len(numbers))) + chance.choice([[], [], ["1212"]])
        text = " ".join(chance.choices(words, k=3))
        assert KnownNumbers(some, wider).named_in(text) == KnownNumbers(some).named_in(text), (some, text)
