"""A booking that is saved without a load is checked by the next one, whatever happens in between."""

import os
import threading
from pathlib import Path

import pytest

from beanrecon.actions.answering import answer
from beanrecon.actions.answers import Answer
from beanrecon.actions.unchecked import read_unchecked, rejection_of
from beanrecon.actions.writer import Stale, editing
from beanrecon.cli import review_pause, review_session
from beanrecon.core.errors import Refusal
from tests.answers.fees import fees_ledger, group_of, waiting
from tests.ledgers import BANK, HEADER, Ledger, as_written, txn


@pytest.fixture
def ledger(tmp_path):
    return fees_ledger(tmp_path)


def give(ledger, books, text, *words):
    with editing(ledger.path, "Ann", loaded=books, expect=books.version, answering=True) as writer:
        writer.commit(answer(books, group_of(books, text).id, Answer(words[0], words[1:])).change)
        return writer.books


def booked(ledger, **accounts):
    books = ledger.books()
    for text, account in accounts.items():
        books = give(ledger, books, text, "book", f"Expenses:{account}")
        assert books.updated
    return books


def check(ledger):
    with editing(ledger.path, "Ann") as writer:
        return [record.why.rpartition(": ")[2] for record in writer.rejected]


def test_a_rejected_booking_comes_back_with_its_error_and_the_others_stay(ledger):
    assert waiting(booked(ledger, ALDER="Other", BIRCH="Meals", CEDAR="Other")) == ["DOGWOOD"]
    assert check(ledger) == ["A meal needs a receipt"]
    books = ledger.books()
    assert (waiting(books), ledger.errors()) == (["BIRCH", "DOGWOOD"], [])
    assert rejection_of(books, group_of(books, "BIRCH")).endswith("A meal needs a receipt")
    assert not rejection_of(books, group_of(books, "DOGWOOD"))
    assert not read_unchecked(ledger.path).bookings


def test_an_error_that_names_no_entry_is_traced_to_the_booking_that_caused_it(ledger):
    booked(ledger, ALDER="Fees", BIRCH="Fees", CEDAR="Fees", DOGWOOD="Fees")
    assert check(ledger) == ["Fees of 66.00 are over budget"]
    assert (waiting(ledger.books()), ledger.errors()) == (["CEDAR"], [])


@pytest.mark.parametrize("when", ["before", "after"])
def test_an_error_of_the_users_own_takes_no_booking_out(ledger, when):
    own = txn("2026-03-20", "Lunch", "9.00", "Expenses:Meals", "Liabilities:Card")
    ledger.append(own if when == "before" else "")
    booked(ledger, ALDER="Other")
    ledger.append(own if when == "after" else "")
    assert check(ledger) == []
    assert "ALDER" not in waiting(ledger.books())


def test_a_booking_that_the_user_has_edited_is_theirs_and_stays(ledger):
    booked(ledger, ALDER="Meals")
    [file] = ledger.folder.glob("recon/booked/*.beancount")
    ledger.edit("  recon-record:", '  receipt: "to follow"\n  recon-record:', file)
    assert check(ledger) == []
    assert "to follow" in file.read_text()


def test_a_close_checks_the_bookings_first(ledger):
    booked(ledger, ALDER="Other", BIRCH="Meals", CEDAR="Other", DOGWOOD="Other")
    ledger.run("close", "2026-03", "--lock", code=2)
    books = ledger.books()
    assert (waiting(books), books.closes, books.errors) == (["BIRCH"], [], [])


def test_an_undo_before_the_check_leaves_nothing_to_reject(ledger):
    books = give(ledger, booked(ledger, ALDER="Meals", BIRCH="Other"), "ALDER", "undo")
    assert books.updated
    assert check(ledger) == []
    assert (waiting(ledger.books()), ledger.errors()) == (["ALDER", "CEDAR", "DOGWOOD"], [])


def test_an_edit_between_two_answers_is_not_written_over(ledger):
    books = booked(ledger, ALDER="Other")
    ledger.append(txn("2026-03-11", "Birch", "-22.00"))
    before = ledger.snapshot()
    with pytest.raises(Stale):
        give(ledger, books, "BIRCH", "book", "Expenses:Other")
    assert ledger.snapshot() == before


def test_an_edit_during_a_write_is_in_the_books_after_it(ledger, monkeypatch):
    books, fsync, edits = ledger.books(), os.fsync, [txn("2026-03-11", "Birch", "-22.00")]
    monkeypatch.setattr(os, "fsync", lambda file: (edits and ledger.append(edits.pop()), fsync(file)))
    assert waiting(give(ledger, books, "ALDER", "confirm")) == ["CEDAR", "DOGWOOD"]


class Killed(BaseException):
    pass


def test_a_kill_at_any_step_of_a_booking_or_of_its_check_leaves_no_rejected_booking(
    tmp_path_factory, monkeypatch
):
    rename, steps, killed = Path.replace, 0, True
    while killed:
        ledger, left = fees_ledger(tmp_path_factory.mktemp("books")), iter(range(steps, -99, -1))
        booked(ledger, ALDER="Other")

        def dying(path, target, left=left):
            if next(left) <= 0:
                raise Killed
            return rename(path, target)

        with monkeypatch.context() as patch:
            patch.setattr(Path, "replace", dying)
            try:
                booked(ledger, BIRCH="Meals")
                check(ledger)
                killed = False
            except Killed:
                steps += 1
        check(ledger)
        assert (waiting(ledger.books()), ledger.errors()) == (["BIRCH", "CEDAR", "DOGWOOD"], []), steps
    assert steps >= 5


@pytest.mark.parametrize(
    ("text", "error"),
    [
        (f"2026-04-01 balance {BANK} -900.00 USD\n", "would break 1 balance assertion"),
        ("2026-03-05 close Expenses:Other\n", "is not open"),
    ],
)
def test_what_beancount_itself_objects_to_is_refused_at_once(ledger, text, error):
    ledger.append(text)
    before = ledger.snapshot()
    with pytest.raises(Refusal, match=error):
        booked(ledger, ALDER="Other")
    assert ledger.snapshot() == before


def test_a_booking_that_mends_a_balance_assertion_ends_its_error(ledger):
    ledger.append(f"2026-03-11 balance {BANK} -911.00 USD\n")
    assert len(ledger.errors()) == 1
    assert booked(ledger, ALDER="Other").errors == []


def test_a_ledger_with_renamed_roots_is_updated_in_place(tmp_path):
    header = f'option "name_expenses" "Costs"\n{HEADER.replace("Expenses", "Costs")}'
    ledger = Ledger(tmp_path, header=header)
    ledger.statement("2026-03-10,ALDER,-11.00\n2026-03-11,BIRCH,-22.00", "--signs", "as-is")
    books = ledger.books()
    for text in ("ALDER", "BIRCH"):
        books = give(ledger, books, text, "book", "Costs:Other")
        assert books.updated
    assert as_written(books.contents.transactions) == as_written(ledger.books().contents.transactions)


def test_the_terminal_review_asks_again_about_a_rejected_booking(ledger):
    output = ledger.run("review", input="t\nMeals\ns\ns\ns\nt\nOther\nq\n").output
    assert output.count("A meal needs a receipt") == 2  # when it is taken out, and with the item
    assert (waiting(ledger.books()), ledger.errors()) == (["BIRCH", "CEDAR", "DOGWOOD"], [])


def test_the_terminal_review_checks_what_a_killed_one_left(ledger):
    booked(ledger, ALDER="Meals")
    assert "A meal needs a receipt" in ledger.run("review", input="q\n", code=1).output
    assert ledger.errors() == []


def test_the_terminal_review_checks_its_bookings_during_a_pause(ledger, monkeypatch):
    def ask_key():
        key = keys.pop(0)
        if key == "pause":
            for timer in (each for each in threading.enumerate() if isinstance(each, threading.Timer)):
                timer.join()
            return "s"
        return key

    keys = ["t", "pause", "s", "t", "q"]
    monkeypatch.setattr(review_session, "ask_key", ask_key)
    monkeypatch.setattr(review_pause, "pause_before_check", lambda _: 0 if keys[0] == "pause" else 60)
    output = ledger.run("review", input="Meals\nOther\n", code=1).output
    assert output.count("A meal needs a receipt") == 2  # when it is taken out, and with the item
    assert "that key did nothing" in output
    assert (waiting(ledger.books()), ledger.errors()) == (["BIRCH", "CEDAR", "DOGWOOD"], [])
