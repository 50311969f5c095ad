import pytest

from tests.controls.helpers import day, entry, found, record, report

PAYABLE, BANK, FOOD = "Liabilities:Payable", "Assets:Bank", "Expenses:Food"


def bill(date, number="AF-1002", vendor="Alder Foods Ltd", amount=495, narration="Produce"):
    return entry(date, vendor, amount, FOOD, PAYABLE, narration, invoice=number)


def payment(date, number="AF-1002", vendor="Alder Foods Ltd", amount=495):
    return entry(date, vendor, amount, PAYABLE, BANK, "Payment", invoice=number)


def on_the_spot(date, number="AF-1002", narration="Produce", amount=495):
    return entry(date, "Alder Foods Ltd", amount, FOOD, BANK, narration, invoice=number)


def credit_note(date, number="AF-1002", amount=495):
    return entry(date, "Alder Foods Ltd", amount, PAYABLE, FOOD, "Credit note", invoice=number)


def duplicates(*parts):
    return found("duplicate_bill", *parts)


def test_a_bill_entered_twice_is_shown_at_the_copy():
    [finding] = duplicates(bill("03-02"), bill("04-09", "af 1002", "ALDER FOODS"))
    assert finding.date == day("04-09")
    assert [each.line for each in finding.entries] == [8, 3]
    assert finding.reason == (
        "2 bills of 495.00 USD from Alder Foods Ltd and ALDER FOODS, dated 2026-03-02 and 2026-04-09,"
        " are numbered AF-1002 and af 1002."
    )


@pytest.mark.parametrize(
    ("one", "other"),
    [
        *[("AF-1002", other) for other in ("AF1002", "1002", "#001002", "INV 1002", "AF-1002-A", "AF-1OO2")],
        *[("AF-1002", other) for other in ("AF-1002 (copy)", "AF-1002/1", "AF-l002", "Invoice No. AF.1002")],
        ("2026-0042", "20260042"),
        ("2026-0042", "2026/42"),
        ("INV-2026-0042", "42"),
        ("INV-1002", "1NV-1002"),
        ("SO-1050", "S0-1050"),
        ("AF-1002", "AF-I002"),
        ("INV-1002", "INV1OO2"),
    ],
)
def test_a_respelled_number_is_found(one, other):
    assert len(duplicates(bill("03-02", one), bill("03-09", other))) == 1


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("AF-1002", "AF-1003"),
        ("AF-1002", "AF-1020"),
        ("1002-A", "1002-B"),
        ("1002-1", "1002-2"),
        ("N-1002", "S-1002"),
        ("2025-042", "2026-042"),
        ("RENT-2026-MAR", "RENT-2026-APR"),
        ("100", "1000"),
    ],
)
def test_equal_bills_with_different_numbers_are_honest_twins(one, other):
    assert not duplicates(bill("03-02", one), bill("03-02", other))


@pytest.mark.parametrize(
    "vendor",
    [
        "Alder Fods",
        "Aldre Foods & Sons",
        "SQ *ALDER FOODS",
        "The Alder Foods Co.",
        "AlderFoods",
        "Alder",
        "Alder Fds, L.L.C.",
        "Adler Foods",
        "Álder Foods",
    ],
)
def test_a_respelled_vendor_is_found(vendor):
    assert len(duplicates(bill("03-02"), bill("03-09", vendor=vendor))) == 1


def test_two_vendors_may_use_one_number():
    assert not duplicates(bill("03-02", "1", "City Water"), bill("03-02", "1", "City Power"))
    assert not duplicates(bill("03-02", "1", "Unit 1 Storage"), bill("03-02", "1", "Unit 2 Storage"))


def test_the_register_says_which_names_are_one_vendor():
    alder = record("2025-01-01", "vendor", "alder", name="Alder Foods Ltd", aliases="Greenleaf")
    assert duplicates(alder, bill("03-02"), bill("03-09", vendor="Greenleaf"))
    adler = record("2025-01-01", "vendor", "adler", name="Adler Foods")
    assert not duplicates(alder, adler, bill("03-02"), bill("03-09", vendor="Adler Foods"))


def test_a_third_vendor_with_a_shorter_name_does_not_hide_a_copy():
    others = [bill(f"01-0{n}", f"X{n}", "Alder Freight") for n in (1, 2, 3)]
    assert duplicates(*others, bill("03-02"), bill("03-09", vendor="Alder"))


def test_monthly_rent_under_one_contract_number_is_quiet_but_an_extra_month_is_not():
    rent = [bill(f"0{month}-01", "LEASE-12", narration="Rent") for month in range(1, 7)]
    paid = [payment(f"0{month}-03", "LEASE-12") for month in range(1, 7)]
    assert not duplicates(*rent, *paid)
    [finding] = duplicates(*rent, bill("03-04", "LEASE-12", narration="Rent"))
    assert [each.date for each in finding.entries] == [day("03-04"), day("03-01")]
    [finding] = duplicates(*rent, *paid, payment("03-05", "LEASE-12"))
    assert finding.date == day("03-05")


def test_the_first_two_months_of_rent_are_told_apart_by_their_narrations():
    assert not duplicates(
        on_the_spot("03-01", "L-12", "March rent"), on_the_spot("04-01", "L-12", "Rent, April")
    )


def test_rent_without_numbers_is_quiet():
    months = [(bill(f"0{n}-01", ""), payment(f"0{n}-03", "")) for n in range(1, 5)]
    assert not duplicates(*[part for month in months for part in month])


def test_numbers_may_start_again_each_year():
    assert not duplicates(bill("2025-01-05", "1"), bill("2026-01-05", "1"))


def test_instalments_are_quiet():
    assert not duplicates(bill("03-02", amount=990), payment("03-10"), payment("03-11"))
    assert not duplicates(on_the_spot("03-02", narration="1 of 2"), on_the_spot("03-04", narration="2 of 2"))
    assert not duplicates(
        on_the_spot("03-02", narration="Deposit"), on_the_spot("03-20", narration="Balance")
    )


def test_one_instalment_entered_twice_is_found():
    assert duplicates(bill("03-02", narration="Part 1 of 2"), bill("03-12", narration="Part 1 of 2"))


def test_a_product_that_sounds_like_an_instalment_hides_nothing():
    assert duplicates(bill("03-02", narration="Spare part, 2% milk"), bill("03-12", narration="Resent"))


@pytest.mark.parametrize("number", ["AF-1002", "CN-7", ""])
def test_a_credit_note_cancels_one_copy(number):
    assert not duplicates(bill("03-02"), credit_note("03-05", number), bill("03-06"), payment("03-20"))
    assert duplicates(bill("03-02"), credit_note("03-05", number), bill("03-06"), bill("03-07"))


def test_a_credit_note_for_another_bill_cancels_nothing():
    assert duplicates(bill("03-01", "AF-9"), bill("03-02"), bill("03-06"), credit_note("03-08", "AF-9"))


def test_a_credit_note_after_payment_is_quiet():
    assert not duplicates(bill("03-02"), payment("03-10"), credit_note("03-15"))


def test_a_bill_paid_twice():
    [finding] = duplicates(bill("03-02"), payment("03-10"), payment("04-02", "1002", "ALDER FOODS"))
    assert finding.date == day("04-02")
    assert len(finding.entries) == 3
    assert finding.reason == (
        "Bill AF-1002 from Alder Foods Ltd is for 495.00 USD. 2 payments, dated 2026-03-10 and 2026-04-02,"
        " come to 990.00 USD."
    )


@pytest.mark.parametrize("number", ["AF-1002-A", "AF-1002/2", ""])
def test_the_second_payment_may_have_a_marked_number_or_none(number):
    assert duplicates(bill("03-02"), payment("03-10"), payment("03-14", number))


def test_a_bill_paid_alone_and_again_in_a_batch():
    batch = payment("03-20", "AF-1002, AF-1003", amount=595)
    bills = bill("03-02"), bill("03-03", "AF-1003", amount=100)
    assert not duplicates(*bills, batch)
    assert duplicates(*bills, batch, payment("03-10"))


def test_numbers_on_the_postings_of_a_payment_run():
    run = """
        2026-03-20 * "Payment run"
          Liabilities:Payable  495 USD
            invoice: "AF-1002"
          Liabilities:Payable  100 USD
            invoice: "B-7"
          Assets:Bank
    """
    assert not duplicates(bill("03-02"), run)
    assert duplicates(bill("03-02"), run, payment("03-10"))


def test_a_bill_that_is_expensed_again_when_it_is_paid():
    assert duplicates(bill("03-02"), on_the_spot("03-20"))


def test_a_copy_that_is_also_paid_is_one_finding():
    assert (
        len(duplicates(bill("03-02"), bill("03-04", "1002"), payment("03-10"), payment("03-12", "1002"))) == 1
    )


def test_a_payment_that_came_back_may_be_made_again():
    assert not duplicates(bill("03-02"), payment("03-10"), payment("03-12", amount=-495), payment("03-14"))
    assert not duplicates(
        bill("03-02"), payment("03-10", ""), payment("03-12", "", amount=-495), payment("03-14", "")
    )


def test_a_late_charge_is_not_a_second_payment():
    assert not duplicates(bill("03-02"), payment("04-10"), payment("04-20", amount=15))


def test_two_payments_without_numbers_may_settle_other_bills():
    others = bill("03-11", "AF-7", amount=400), bill("03-12", "AF-8", amount=95)
    assert not duplicates(bill("03-02"), *others, payment("03-10", ""), payment("03-14", ""))


def test_another_vendors_equal_bill_does_not_hide_a_second_payment():
    other = bill("03-02", "7", "Birch")
    assert duplicates(other, bill("03-02"), payment("03-10", ""), payment("03-14", ""))


def test_bills_without_numbers():
    assert duplicates(bill("03-02", ""), bill("03-07", ""))
    assert not duplicates(bill("03-02", ""), bill("03-08", ""))
    assert not duplicates(
        bill("03-02", "", narration="North site"), bill("03-02", "", narration="South site")
    )
    assert not duplicates(*[bill(f"03-0{n}", "") for n in range(1, 6)])
    assert not duplicates(bill("03-02", "n/a"), bill("03-19", "n/a"))


def test_a_number_in_the_narration():
    assert duplicates(on_the_spot("03-02", "", "Invoice #4471"), on_the_spot("03-12", "", "Paid INV-4471"))
    assert duplicates(
        on_the_spot("03-02", "", "Invoice AF-4471"), on_the_spot("03-12", "", "invoice no. 4471")
    )
    for text in ("Invoice for 2026", "Invoice 2026-03", "Invoice for 250 seats"):
        assert not duplicates(bill("01-01"), on_the_spot("03-02", "", text), on_the_spot("03-12", "", text))


def test_equal_card_purchases_and_sales_are_not_bills():
    coffee = entry("03-02", "Cafe", 4.5, FOOD, "Liabilities:Card", "Coffee")
    sale = entry("03-02", "Birch", 90, "Assets:Receivable", "Income:Sales", invoice="7")
    assert not duplicates(bill("01-01"), coffee, coffee, sale)
    [finding] = duplicates(bill("01-01"), coffee, coffee, sale, sale)
    assert finding.reason.startswith("2 invoices of 90.00 USD to Birch")
    assert "duplicate_bill" in [each.check for each in report(coffee, coffee, sale).not_checked]


def test_a_card_that_is_kept_under_payables_holds_no_bills():
    coffee = entry("03-02", "Cafe", 4.5, FOOD, "Liabilities:Payable:CreditCard", "Coffee")
    assert not duplicates(bill("01-01"), coffee, coffee)


def test_paying_a_bill_by_card_or_moving_it_is_no_second_bill():
    assert not duplicates(
        bill("03-02"), entry("03-09", "Alder Foods", 495, PAYABLE, "Liabilities:Card", invoice="1002")
    )
    moved = entry("03-09", "Alder Foods", 495, PAYABLE, PAYABLE + ":Alder", invoice="AF-1002")
    assert not duplicates(bill("03-02"), moved)


def test_spreading_a_prepaid_bill_is_no_second_bill():
    prepaid = entry("01-02", "Insurer", 1200, "Assets:Prepaid", PAYABLE, invoice="P-100")
    months = [
        entry(f"0{n}-28", "Insurer", 100, "Expenses:Insurance", "Assets:Prepaid", invoice="P-100")
        for n in (1, 2)
    ]
    assert not duplicates(prepaid, *months)


@pytest.mark.parametrize("number", ["Rechnung AF-1002", "Copy of AF-1002", "AF-1002 rev 1", "AF-1002/2026"])
def test_a_number_with_a_label_a_revision_or_a_year(number):
    assert duplicates(bill("03-02"), bill("03-09", number))


def sale(date, number="INV-2029", customer="Osprey Dental", narration="Signs"):
    return entry(date, customer, 4190, "Assets:Receivable", "Income:Sales", narration, invoice=number)


def test_an_invoice_entered_twice_is_found_although_there_are_no_bills():
    [finding] = report(sale("10-08"), sale("10-09", "inv 2029")).findings
    assert finding.reason == (
        "2 invoices of 4,190.00 USD to Osprey Dental, dated 2026-10-08 and 2026-10-09,"
        " are numbered INV-2029 and inv 2029."
    )


@pytest.mark.parametrize(
    "others",
    [
        [sale("10-08", "INV-2030")],
        [sale("10-08", "")],
        [sale("10-08", "INV-2029-A")],
        [sale("11-08", narration="Second instalment")],
        [sale("10-09"), entry("10-10", "Osprey Dental", 4190, "Income:Sales", "Assets:Receivable", "Credit")],
        [entry("10-20", "Osprey Dental", 4190, "Assets:Receivable", BANK, "Bounced", invoice="INV-2029")],
    ],
)
def test_another_sale_an_instalment_a_credited_copy_or_a_bounce_is_no_second_invoice(others):
    assert not report(sale("10-08"), *others).findings
