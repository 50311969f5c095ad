"""Books that were updated in place equal the books loaded afresh, over any sequence of answers."""

import datetime
import random
from collections import Counter
from dataclasses import replace

import pytest

from beanrecon.actions.answering import answer
from beanrecon.actions.answers import ANSWERS, ANY_ACCOUNT, Answer, choices_for
from beanrecon.actions.booking import proposals
from beanrecon.actions.booking.proposals import plan_of
from beanrecon.actions.writer import editing
from beanrecon.core.errors import Refusal
from beanrecon.reconcile import regroup, rematch
from beanrecon.reports.reconciliation import report
from beanrecon.store.loading import place_of
from tests.ledgers import BANK, CARD, HEADER, Ledger, as_written, txn

PARTIES = ["Zoom", "Acme", "Corner Cafe", "Hydro", "Card payment", "Initech"]
ACCOUNTS = ["Expenses:Fees", "Expenses:Meals", "Expenses:New", "Assets:Receivable", CARD, f"{BANK}:Envelope"]


def messy_ledger(folder, chance, months=2, each_month=12):
    """Two accounts with every kind of open item, an invoice, and a balance assertion that fails."""
    header, text, rows = HEADER, "", {BANK: [], CARD: []}
    for month in range(months):
        for _ in range(each_month):
            day = datetime.date(2026, 1, 1) + datetime.timedelta(30 * month + chance.randrange(28))
            party, account = chance.choice(PARTIES), chance.choice([BANK, BANK, CARD])
            amount = chance.choice([-45, -90, 100, *(-chance.randrange(5, 900) for _ in range(3))])
            line = f"{day + datetime.timedelta(chance.randrange(3))},{party.upper()},{amount}.00"
            lines, postings = chance.choice([(1, 1), (1, 1), (1, 1), (1, 0), (1, 0), (0, 1), (2, 1), (1, 2)])
            booked = chance.choice([amount] * 5 + [amount + 1, -amount])
            rows[account] += [line] * lines
            for copy in range(postings):
                where = account if chance.random() < 0.9 else chance.choice([BANK, CARD])
                text += txn(day + datetime.timedelta(copy), "Order", f"{booked}.00", where, payee=party)
    text += txn("2026-01-05", "Invoice 1041", "250.00", "Assets:Receivable", "Income:Sales", "Globex")
    rows[BANK].append("2026-02-20,GLOBEX INVOICE 1041,250.00")
    text += "".join(txn("2026-01-20", "Order", "-77.00", payee=name) for name in ("Ash", "Birch"))
    rows[BANK].append("2026-01-21,POS PURCHASE,-77.00")
    text += f"\n2026-02-15 balance {BANK} 12345.67 USD\n"
    if chance.random() < 0.3:
        header = f'include "booked.beancount"\n{HEADER}'
        (folder / "booked.beancount").write_text("; No line end follows this comment.")
    config = "{'book': {'file': 'booked.beancount'}}" if header != HEADER else None
    ledger = Ledger(folder, text, header, config)
    for account, lines in rows.items():
        flags = "--signs", "as-is", "--closing-balance", f"0 on {max(lines)[:10]}"
        ledger.statement("\n".join(sorted(lines)), *flags, account=account)
    return ledger


def any_answer(books, chance):
    """The id of something, and an answer that may well fit it."""
    kind = chance.random()
    if kind < 0.2:
        return chance.choice(
            [each for each in books.log.records if each.id not in books.log.ended_by]
        ).id, Answer("undo")
    if kind < 0.27:
        one, other = chance.sample(sorted(row.id for row in books.group_of), 2)
        return one, Answer("pair", [other])
    groups = [each for each in books.groups if (each.review or kind < 0.4) and choices_for(each)]
    offers = [(group, choice) for group in groups for choice in choices_for(group)]
    action = chance.choice([*sorted({choice.action for _, choice in offers}), "book", "book"])
    group, choice = chance.choice([each for each in offers if each[1].action == action] or offers)
    argument = chance.choice(["", *ACCOUNTS]) if choice.argument == ANY_ACCOUNT else choice.argument
    given = Answer(choice.action, [argument] if argument else [], "", chance.random() < 0.15, True, True)
    return group.id, given


def answered(ledger, books, chance, steps):
    """The books after each of some answers, with what it was."""
    for _ in range(steps):
        target, given = any_answer(books, chance)
        try:
            with editing(ledger.path, "Ann", loaded=books, answering=True) as writer:
                writer.commit(answer(writer.books, target, given).change)
                books = writer.books
        except Refusal:
            continue
        yield books, given.action


def ids(rows):
    return [row.id for row in rows]


def described(books):
    """All that a front end shows of the books, and that a later write relies on."""
    plan = plan_of(books)
    return {
        "report": report(books).as_json(),
        "proof items": [
            [(item.group.id, ids(item.rows), item.amount) for item in items]
            for proof in books.proofs
            for items in (proof.in_transit, proof.outstanding, proof.unbooked)
        ],
        "by id": {name: group.reason for name, group in books.groups_by_id.items()},
        "by row": {row.id: (group.id, group.review) for row, group in books.group_of.items()},
        "entries": sorted(
            (*place_of(each), each.date, getattr(each, "diff_amount", 0)) for each in books.entries
        ),
        "transactions": sorted(map(repr, as_written(books.contents.transactions))),
        "errors": sorted(error.message for error in books.errors),
        "log": (books.log.records, books.log.ended_by, books.rules),
        "debts": debts(books),
        "the rest": (books.version, books.today, sorted(books.opens), books.sub_accounts, books.dropped),
        "proposals": [(each.line.id, each.verdict, each.account, each.reason) for each in plan.proposals],
    }


def test_books_updated_in_place_equal_those_of_a_new_load(tmp_path_factory):
    in_place = Counter()
    for seed in range(5):
        chance = random.Random(seed)
        ledger = messy_ledger(tmp_path_factory.mktemp("books"), chance)
        first = ledger.books()
        before = described(first)
        for books, action in answered(ledger, first, chance, 25):
            assert described(books) == described(ledger.books()), (seed, action)
            in_place[action] += books.updated
        assert described(first) == before
    # A dropped line changes the statements' coverage, and a dismissal is no answer to an item.
    assert set(+in_place) == set(ANSWERS) - {"drop", "dismiss"}


def settled(books):
    return {group.id for group in books.groups if not group.review}


def debts(books):
    return [
        [(each.first.date, each.total, each.paid, len(each.allocations)) for each in ledger.debts]
        + [(each.movement.date, each.amount) for each in ledger.unapplied]
        for ledger in books.subledgers
    ]


@pytest.mark.parametrize("seed", range(3))
def test_matching_only_near_an_answer_settles_nothing_that_a_load_has_not(tmp_path, monkeypatch, seed):
    monkeypatch.setattr(regroup, "MATCHED_WHOLE", 0)
    monkeypatch.setattr(rematch, "_FARTHEST", 10)
    chance = random.Random(seed)
    ledger = messy_ledger(tmp_path, chance, months=8)
    first = ledger.books()
    by_a_load = settled(first)
    described(first)  # so that there is something to carry over
    for books, _ in answered(ledger, first, chance, 20):
        fresh = ledger.books()
        if not books.updated:
            by_a_load = settled(books)
        by_the_matcher = {each.id for each in books.groups if not (each.review or each.settled_by)}
        assert by_the_matcher <= by_a_load
        placed = Counter(row.id for group in books.groups for row in group.bank + group.books)
        assert placed == Counter(ids(fresh.group_of))
        anew = replace(books)  # with nothing carried over
        assert report(books).as_json() == report(anew).as_json()
        assert (debts(books), set(books.open_groups)) == (debts(anew), set(anew.open_groups))
        assert (dict(books.group_of), dict(books.groups_by_id)) == (anew.group_of, anew.groups_by_id)
        assert [(each.book_balance, each.unexplained) for each in books.proofs] == [
            (each.book_balance, each.unexplained) for each in fresh.proofs
        ]
        by_hand = [{each.id for each in some.decided.groups} for some in (books, fresh)]
        assert by_hand[0] == by_hand[1]
        for ours, theirs in zip(books.pools, fresh.pools, strict=True):
            assert sorted(ids([*ours.bank, *ours.books])) == sorted(ids([*theirs.bank, *theirs.books]))
            assert [each.id for each in ours.settled] == [each.id for each in theirs.settled]


def after(ledger, books, target, *words):
    with editing(ledger.path, "Ann", loaded=books, answering=True) as writer:
        writer.commit(answer(books, target, Answer(words[0], words[1:], open_account=True)).change)
        return writer.books


def test_a_pair_that_an_answer_makes_clear_waits_for_a_load(tmp_path, monkeypatch):
    monkeypatch.setattr(regroup, "MATCHED_WHOLE", 0)
    text = "".join(txn("2026-01-20", "Order", "-77.13", payee=name) for name in ("Ash", "Birch"))
    ledger = Ledger(tmp_path, text)
    ledger.statement("2026-01-21,POS PURCHASE,-77.13\n2026-01-21,CARD PAYMENT,-77.13", "--signs", "as-is")
    books = ledger.books()
    [tie] = books.groups
    books = after(ledger, books, tie.bank[0].id, "pair", tie.books[0].id)
    [other] = [each for each in books.groups if not each.settled_by]
    assert other.review and other.reason.endswith("until the whole ledger is checked.")
    assert books.reconciled.since_load.held == {other}
    assert other.id in settled(ledger.books())


def test_undoing_a_rejection_settles_the_pair_that_the_load_had_settled(tmp_path, monkeypatch):
    monkeypatch.setattr(regroup, "MATCHED_WHOLE", 0)
    ledger = Ledger(tmp_path, txn("2026-01-20", "Order", "-77.13", payee="Zoom"))
    ledger.statement("2026-01-21,ZOOM,-77.13", "--signs", "as-is")
    books = ledger.books()
    [pair] = books.groups
    books = after(ledger, books, pair.id, "reject")
    assert not settled(books)
    books = after(ledger, books, books.log.records[-1].id, "undo")
    assert books.updated and settled(books) == {pair.id}


def test_a_large_ledgers_suggestions_follow_a_correction_and_its_undoing_at_once(tmp_path, monkeypatch):
    monkeypatch.setattr(proposals, "QUICK_TO_LEARN", 0)
    ledger = Ledger(tmp_path, txn("2025-12-03", "Call", "-15.00", other="Expenses:Fees", payee="Zoom"))
    rows = [
        f"2026-0{month}-1{at},{name},-{month}{at}.00"
        for month in (2, 3)
        for at, name in enumerate(("ZOOM", "QUUX"))
    ]
    ledger.statement("\n".join(rows), "--signs", "as-is")

    def suggested(books):
        return {each.line.text: each.account for each in plan_of(books).proposals}

    books = ledger.books()
    first, line = suggested(books), books.groups[1].bank[0]
    monkeypatch.setattr(proposals, "learn", None)  # the history is not learned again
    books = after(ledger, books, line.id, "book", "Expenses:Quux")
    assert (line.text, suggested(books)) == ("QUUX", {"ZOOM": "Expenses:Fees", "QUUX": "Expenses:Quux"})
    assert suggested(after(ledger, books, line.id, "undo")) == first
