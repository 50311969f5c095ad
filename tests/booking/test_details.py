"""Payees, narrations, tags and metadata, and a brand's services."""

import pytest

from beanrecon.learning.history import Label
from beanrecon.learning.suggestions import Suggester
from tests.booking.history import line, paid

MONTHS = {9: "September", 10: "October", 11: "November", 12: "December"}


def rent(details):
    """The suggestion for January's rent, after four months whose details `details(month)` gives."""
    history = [
        paid(f"2025-{month:02}-01", "ELM LETTINGS 71", -900, "Expenses:Rent", **details(month))
        for month in MONTHS
    ]
    return Suggester(history).suggest(line("2026-01-02", "ELM LETTINGS 88", -900))


@pytest.mark.parametrize(
    ("written", "wanted"),
    [
        (lambda month: "Rent", "Rent"),
        (lambda month: "", ""),
        (lambda month: f"Rent for {MONTHS[month]} 2025", "Rent for January 2026"),
        (lambda month: f"Arrears 2025-{month - 1:02}", "Arrears 2025-12"),
        (lambda month: "Rent, paid late" if month == 12 else "Rent", "Rent"),
        (lambda month: "abcd"[month - 9] * 5, None),
        (lambda month: "ELM LETTINGS 7100", None),
    ],
)
def test_a_habitual_narration_is_kept_and_its_month_moves_on(written, wanted):
    assert rent(lambda month: {"narration": written(month)}).narration == wanted


def test_lasting_tags_and_metadata_are_kept_but_not_one_entrys_own():
    def details(month):
        metadata = {"flat": "2B", "invoice": "R-1", "receipt": f"r{month}", "recon-record": "a", "lineno": 1}
        return {"tags": {"home", "tax-2025", *(["moving"] if month == 12 else [])}, "metadata": metadata}

    found = rent(details)
    assert (found.tags, found.metadata) == ({"home", "tax-2026"}, {"flat": "2B"})


def test_a_trips_tag_is_not_kept():
    history = [
        paid(f"2026-03-0{day}", "LUNA CAFE", -9, "Expenses:Meals", tags={"rome"}) for day in range(1, 7)
    ]
    assert Suggester(history).suggest(line("2026-05-01", "LUNA CAFE", -9)).tags == set()


def test_a_cheque_gets_a_payee_only_by_its_amount():
    history = [
        paid(f"2026-0{month}-01", f"CHECK 10{month}{amount}", -amount, "Expenses:Help", payee=payee)
        for month in (1, 2, 3)
        for amount, payee in ((60, "Mo"), (85, "Jo"))
    ]
    payees = [Suggester(history).suggest(line("2026-04-01", "CHECK 1100", -n)).payee for n in (60, 85, 70)]
    assert payees == ["Mo", "Jo", ""]


def booked(text, account, payee, **details):
    return [
        paid(f"2026-0{month}-{day}", text, -(11 * month + day), account, payee=payee, **details)
        for month in (1, 2, 3)
        for day in (10, 20)
    ]


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("ZIPRIDE *TRIP HELP.ZIPRIDE.COM CA", "ZIPRIDE *EATS HELP.ZIPRIDE.COM CA"),
        ("BULKCO WHSE #0042", "BULKCO GAS #0042"),
        ("BULKCO 0042 RENO NV", "BULKCO PHARMACY 0042 RENO NV"),
        ("PAYWELL DES:NET ID:1234", "PAYWELL DES:TAX ID:1234"),
    ],
)
def test_one_brands_services_are_told_apart(one, other):
    suggester = Suggester(booked(one, "Expenses:One", "One") + booked(other, "Expenses:Two", "Two"))
    found = [suggester.suggest(line("2026-04-05", text, -38)) for text in (one, other)]
    assert [(each.account, each.payee) for each in found] == [
        ("Expenses:One", "One"),
        ("Expenses:Two", "Two"),
    ]
    assert min(each.confidence for each in found) >= 0.85


def test_services_are_told_apart_by_payees_typed_by_hand():
    history = booked("Zipride", "Expenses:Taxi", "Zipride", has_line=False)
    history += booked("Zipride Eats", "Expenses:Meals", "Zipride Eats", has_line=False)
    found = [
        Suggester(history).suggest(line("2026-04-05", f"ZIPRIDE *{word}", -38)) for word in ("TRIP", "EATS")
    ]
    assert [(each.account, each.payee) for each in found] == [
        ("Expenses:Taxi", "Zipride"),
        ("Expenses:Meals", "Zipride Eats"),
    ]


def test_a_brands_new_service_is_unsure():
    suggester = Suggester(booked("ZIPRIDE *TRIP", "Expenses:Taxi", "Zipride"))
    found = suggester.suggest(line("2026-04-05", "ZIPRIDE *EATS", -38))
    assert (found.confidence <= 0.6, found.payee) == (True, "")
    assert "another of that brand's services" in found.reason


@pytest.mark.parametrize(
    ("label", "fields"),
    [
        (Label("in the bank's category", "Leisure"), {"category": "Leisure"}),
        (Label("made in", "EUR"), {"foreign_currency": "EUR"}),
    ],
)
def test_a_stranger_goes_where_lines_with_its_category_or_currency_went(label, fields):
    history = [
        paid(f"2026-02-1{n}", name, -40, "Expenses:Outings", labels=(label,))
        for n, name in enumerate(("ALDER", "BIRCH", "CEDAR", "DAMSON"))
    ]
    history += [paid("2026-03-01", f"SHOP{letter * 4}", -37, "Expenses:Other") for letter in "KLMNPQRS"]
    suggester = Suggester(history)
    assert suggester.suggest(line("2026-03-09", "QUOKKA", -38)).account == "Expenses:Other"
    found = suggester.suggest(line("2026-03-09", "QUOKKA", -38, **fields))
    assert (found.account, 0.6 < found.confidence < 0.9) == ("Expenses:Outings", True)
    assert label.value in found.reason


@pytest.mark.parametrize(
    "wording",
    [
        "E-TRANSFER SENT {}",
        "Zelle Transfer Conf# 8f3k2a; {}",
        "PAYPOCKET PAYMENT 10442 {}",
        "Przelew wychodzacy krajowy {}",
    ],
)
def test_another_name_among_the_banks_set_words_is_not_the_known_payee(wording):
    history = [
        paid(f"2026-0{n}-01", wording.format("INES VALDEZ"), -900, "Expenses:Rent", payee="I. Valdez")
        for n in range(1, 5)
    ]
    known, other = [
        Suggester(history).suggest(line("2026-05-01", wording.format(name), -900))
        for name in ("INES VALDEZ", "TOBIAS OKORO")
    ]
    assert (known.payee, known.confidence >= 0.9) == ("I. Valdez", True)
    assert (other.payee, other.narration, other.confidence < 0.5) == ("", None, True)


def test_other_words_beside_the_payees_name_keep_the_payee_and_are_not_sure():
    history = [
        paid(f"2026-0{n}-01", "TOWN OF ELM WATER", -60, "Expenses:Water", payee="Town of Elm")
        for n in range(1, 5)
    ]
    found = Suggester(history).suggest(line("2026-05-01", "TOWN OF ELM PARKING", -60))
    assert (found.payee, found.confidence <= 0.85) == ("Town of Elm", True)


@pytest.mark.parametrize("text", ["ELM LETTIN 12", "ELM LETTINGS 12 LEEDS", "ELM LETINGS 12"])
def test_a_name_that_is_cut_short_or_added_to_is_the_known_payee(text):
    history = [
        paid(f"2026-0{n}-01", "ELM LETTINGS 71", -900, "Expenses:Rent", payee="Elm Lettings")
        for n in range(1, 5)
    ]
    found = Suggester(history).suggest(line("2026-05-01", text, -900))
    assert (found.payee, found.confidence >= 0.9) == ("Elm Lettings", True)


def policy(number, amount, account):
    return [paid(f"2026-0{n}-10", f"SHIELD INS POL {number}", amount, account) for n in range(1, 5)]


def test_a_new_contract_number_with_a_new_amount_is_not_sure():
    suggester = Suggester(policy(55501, -88, "Expenses:Car"))
    same, new = [suggester.suggest(line("2026-05-10", f"SHIELD INS POL {n}", -91)) for n in (55501, 99807)]
    assert (same.confidence >= 0.9, new.confidence <= 0.85, "55501" in new.reason) == (True, True, True)


def test_contracts_of_one_party_are_told_apart_by_their_numbers():
    suggester = Suggester(policy(55501, -88, "Expenses:Car") + policy(99807, -88, "Expenses:Home"))
    found = [suggester.suggest(line("2026-05-10", f"SHIELD INS POL {n}", -88)) for n in (55501, 99807)]
    assert [each.account for each in found] == ["Expenses:Car", "Expenses:Home"]


def test_an_entry_that_only_shares_a_word_with_the_line_gives_it_no_narration():
    history = [
        paid(f"2025-{month:02}-28", "MONTHLY SERVICE FEE", -15, "Expenses:Bank", narration="Account upkeep")
        for month in MONTHS
    ]
    found = Suggester(history).suggest(line("2026-01-12", "CHECK PRINTING FEE", -32))
    assert (found.account, found.narration) == ("Expenses:Bank", None)
