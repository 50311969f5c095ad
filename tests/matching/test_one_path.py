"""The shortcuts agree with the full path, and `explain` shows the score that was used."""

import math

import pytest

from beanrecon.matching import matcher, pairs, scoring
from beanrecon.matching.explain import explain_row
from beanrecon.matching.matcher import match, match_traced
from beanrecon.matching.weights import Weight
from beanrecon_gym.hard_books import hard_book
from tests.matching.rows import groups, history, pool


def verdicts(found):
    return {group.id: (group.bucket, group.review) for group in found}


@pytest.mark.parametrize("kind", ["narrations", "wires", "daily totals"])
def test_the_shortcut_for_unrivalled_pairs_agrees_with_the_solver(kind, monkeypatch):
    given = hard_book(kind, 1).pool
    quick = {group.id: group for group in match([given])}
    monkeypatch.setattr(matcher, "settle_unrivalled", lambda _state, _pairs: None)
    full = match([given])
    assert verdicts(full) == verdicts(quick.values())
    assert all(group.confidence == pytest.approx(quick[group.id].confidence, abs=0.005) for group in full)


def test_the_shortcut_for_a_pairs_terms_gives_the_same_terms():
    state, _ = match_traced(hard_book("wires", 1).pool)
    for line in state.lines:
        amount = scoring.amount_terms(state, line.units)
        for posting in [each for each in state.postings if each.units == line.units]:
            posting.codes.clear()  # the shortcut is for postings without numbers
            quick, full = (
                each(state, line, posting, amount) for each in (scoring.pair_terms, scoring.full_pair_terms)
            )
            assert [(term.weight, term.size) for term in quick] == [(term.weight, term.size) for term in full]


def test_the_shortcut_for_repeats_agrees_with_the_solver(monkeypatch):
    def dates():
        days = [2, 3, 3, 5, 6, 8, 9, 12]
        bank, books = history("SHOP", "Shop |", times=25, delay=2)
        found = groups(
            bank + ";".join(f"{each + 2} -50 ADLINE" for each in days),
            books + ";".join(f"{each} -50 Adline | Ads" for each in days),
        )
        return sorted((group.bank[0].date, group.books[0].date, group.review) for group in found)

    quick = dates()
    monkeypatch.setattr(pairs._EqualAmounts, "_repeats", lambda _self: [])
    assert dates() == quick


@pytest.mark.parametrize(
    ("bank", "books"),
    [
        ("6 -20.00 BARBER", "1 -20.00 Gym"),
        ("6 -59.00 OSTRA GRILL", "5 -50.00 Ostra Grill | Dinner"),
        ("9 -100 DEBIT", "8 -40 Wages; 8 -60 Wages"),
        ("3 50 TARN; 4 -50 TARN", ""),
        ("3 50 TARN", ""),
    ],
)
def test_the_terms_that_explain_shows_add_up_to_the_confidence(bank, books):
    given = pool(bank, books)
    [group] = match([given])
    clues = explain_row([given], given.bank[0], {given.bank[0]: group}).clues
    odds = math.log(group.confidence / (1 - group.confidence))
    assert sum(clue.weight for clue in clues) == pytest.approx(odds, abs=0.06 * len(clues))
    assert all(Weight[clue.term.upper()].kind == clue.kind and clue.text for clue in clues)


def test_explain_follows_the_table(monkeypatch):
    monkeypatch.setattr(Weight.WHOLE_NAME, "log_odds", 7.7)
    given = pool("6 -20.00 GYM", "5 -20.00 Gym |")
    [group] = match([given])
    assert ("whole_name", 7.7) in [
        (clue.term, clue.weight) for clue in explain_row([given], given.bank[0], {given.bank[0]: group}).clues
    ]
