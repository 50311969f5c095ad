import pytest

from tests.ledgers import BANK, CARD, txn


def shapes(books):
    return [(group["bucket"], group["review"]) for group in books.groups()]


def decide(books, group, *words, code=0):
    return books.run("decide", group["id"][:8], *words, code=code)


def balance(books, account):
    entries = books.books().contents.transactions
    return str(
        sum(each.units.number for entry in entries for each in entry.postings if each.account == account)
    )


@pytest.fixture
def tipped(ledger):
    books = ledger(txn("2026-03-02", "Dinner", "-100.00", payee="Osteria Verde", other="Expenses:Meals"))
    books.statement("2026-03-03,TST* OSTERIA VERDE,-118.00")
    [group] = books.groups("amount_difference")
    return books, group


def test_a_confirmed_difference_needs_no_review_and_stays_in_the_proof(tipped):
    books, group = tipped
    decide(books, group, "confirm", "--why", 'a "tip"', "--by", "bookkeeper")
    result = books.json("reconcile", code=0)
    assert result["groups"][0]["reason"] == 'Paired by bookkeeper: a "tip".'
    assert result["proofs"][0]["not_booked"] == "-18.00"


def test_the_log_says_who_when_why_and_which_rows(tipped):
    books, group = tipped
    decide(books, group, "confirm", "--why", "tip", "--by", "bookkeeper")
    decide(books, group, "undo")
    imported, decided, undone = books.json("log")["records"]
    assert (imported["kind"], undone["replaces"], decided["ended_by"]) == (
        "statement",
        [decided["id"]],
        undone["id"],
    )
    assert (decided["by"], decided["code"], decided["reason"], decided["at"][-1]) == (
        "bookkeeper",
        "confirm",
        "tip",
        "Z",
    )
    assert decided["lines"] == [group["bank"][0]["id"]]
    assert decided["postings"] == [f"2026-03-02 {BANK} -100.00 USD"]
    assert "OSTERIA VERDE" in books.run("log", code=0).stdout
    assert shapes(books) == [("amount_difference", True)]


@pytest.mark.parametrize(
    ("words", "account"), [((), "Expenses:Meals"), (("Expenses:Fees",), "Expenses:Fees")]
)
def test_a_difference_is_booked_and_undone(tipped, words, account):
    books, group = tipped
    before = balance(books, account)
    decide(books, group, "book", *words)
    assert shapes(books) == [("split", False)]
    assert balance(books, BANK) == "-118.00"
    decide(books, books.groups()[0], "undo")
    assert (shapes(books), balance(books, account)) == ([("amount_difference", True)], before)


def test_a_decision_survives_moving_and_rewording(tipped):
    books, group = tipped
    decide(books, group, "confirm")
    moved = txn("2026-03-02", "Client dinner", "-100.0", payee="Osteria", other="Expenses:Other")
    books.edit(
        txn("2026-03-02", "Dinner", "-100.00", payee="Osteria Verde", other="Expenses:Meals"),
        'include "b.bean"\n',
    )
    books.file("b.bean", moved)
    assert shapes(books) == [("amount_difference", False)]


def test_a_changed_amount_sends_the_item_back(tipped):
    books, group = tipped
    decide(books, group, "confirm")
    books.edit("-100.00", "-101.00")
    [again] = books.groups(review=True)
    assert "no longer holds" in again["reason"]
    decide(books, again, "confirm")
    assert books.groups(review=True) == []


def test_a_rejected_pair_is_not_offered_again(tipped):
    books, group = tipped
    decide(books, group, "reject")
    books.edit('"Dinner"', '"Dinner with a client"')
    assert sorted(len(each["bank"]) + len(each["ledger"]) for each in books.groups()) == [1, 1]


def test_a_write_that_would_break_a_passing_assertion_is_refused(tipped):
    books, group = tipped
    books.append(f"2026-04-01 balance {BANK} -100.00 USD\n2026-05-01 balance {BANK} -100.00 USD\n")
    before = books.snapshot()
    refusal = decide(books, group, "book", code=2).stderr
    assert "break 2 balance assertions" in refusal
    assert f"2026-05-01 {BANK} would be -118.00 USD" in refusal
    assert books.snapshot() == before
    books.edit(f"balance {BANK} -100.00", f"balance {BANK} -500.00")  # one that fails already stops nothing
    decide(books, group, "book")


def test_nothing_is_booked_while_part_of_the_ledger_cannot_be_read(tipped):
    books, group = tipped
    books.append('include "missing.beancount"\n')
    assert "may be there already" in decide(books, group, "book", code=2).stderr


@pytest.fixture
def two_cheques(ledger):
    books = ledger(
        "".join(
            txn("2026-03-27", "Check received", 875, payee=name, other="Income:Sales")
            for name in ("Redfern", "Pinecrest")
        )
    )
    books.statement("2026-03-27,DEPOSIT,875.00")
    [group] = books.groups("ambiguous")
    return books, group


def test_a_candidate_is_picked(two_cheques):
    books, group = two_cheques
    assert books.json("reconcile")["proofs"][0]["deposits_in_transit"] == "875.00"
    assert "pick" in decide(books, group, "confirm", code=2).stderr
    assert "Pick from 1 to 2" in decide(books, group, "pick", "3", code=2).stderr
    decide(books, group, "pick", "2")
    [picked] = books.groups("matched")
    assert picked["ledger"] == group["alternatives"][1]["ledger"]
    assert len(books.groups("outstanding")) == 1


def test_a_tie_that_cannot_be_broken_any_more_goes_back_to_review(two_cheques):
    books, group = two_cheques
    decide(books, group, "pick", "1")
    books.edit('"Redfern"', '"One"')
    books.edit('"Pinecrest"', '"Other"')
    assert "no longer holds" in books.groups(review=True)[0]["reason"]


def test_a_decision_does_not_slide_to_the_other_posting(two_cheques):
    books, group = two_cheques
    decide(books, group, "pick", "1")
    payee = group["alternatives"][0]["ledger"][0]["payee"]
    books.edit(txn("2026-03-27", "Check received", 875, payee=payee, other="Income:Sales"), "")
    assert [each["review"] for each in books.groups()] == [True]


def test_all_candidates_can_be_rejected(two_cheques):
    books, group = two_cheques
    decide(books, group, "reject")
    assert sorted(shapes(books)) == [("outstanding", False), ("outstanding", False), ("unmatched", True)]


def test_any_rows_are_paired_by_hand(ledger):
    books = ledger(
        txn("2026-01-05", "Alpha", -30) + txn("2026-02-20", "Beta", -70) + txn("2026-01-05", "Card", -5, CARD)
    )
    books.statement("2026-01-02,FEE,-1.00\n2026-03-31,XYZ,-100.00")
    books.statement("2026-01-30,OTHER,-9.00", "--signs", "as-is", account=CARD)
    ids = {
        row["description"]: row["id"] for group in books.groups() for row in group["bank"] + group["ledger"]
    }
    assert "one account" in books.run("decide", ids["XYZ"], "pair", ids["Card"], code=2).stderr
    assert "if they cancel" in books.run("decide", ids["XYZ"], "pair", ids["FEE"], code=2).stderr
    books.run("decide", ids["XYZ"], "pair", ids["Alpha"], ids["Beta"], code=0)
    assert [len(group["ledger"]) for group in books.groups("split", review=False)] == [2]


def test_identical_postings_each_keep_their_own_decision(ledger):
    books = ledger(txn("2026-01-05", "Fare", -30) * 2)
    books.statement("2026-01-02,FEE,-1.00\n2026-03-30,ONE,-31.00\n2026-03-31,TWO,-32.00")
    for text in ("ONE", "TWO"):
        groups = books.groups(review=True)
        line = next(row["id"] for group in groups for row in group["bank"] if row["description"] == text)
        fare = next(row["id"] for group in groups for row in group["ledger"])
        books.run("decide", line, "pair", fare, "--leave-difference", code=0)
    assert shapes(books) == [("unmatched", True), ("amount_difference", False), ("amount_difference", False)]


def test_a_duplicate_accepted_as_real_waits_to_be_booked(ledger):
    books = ledger(txn("2026-03-18", "Zoom", -45))
    books.statement("2026-03-18,Zoom,-45.00\n2026-03-18,Zoom,-45.00")
    decide(books, books.groups("duplicate")[0], "accept")
    [real] = books.groups("unmatched", review=True)
    decide(books, real, "book", "Expenses:Other")
    assert shapes(books) == [("matched", False)] * 2


def test_an_entry_made_twice_is_reversed(ledger):
    books = ledger(txn("2026-03-02", "Toner", "-69.24", payee="Staples") * 2)
    books.statement("2026-03-03,STAPLES 0042,-69.24\n2026-03-31,FEE,-1.00")
    decide(books, books.groups("duplicate")[0], "void")
    assert sorted(shapes(books)) == [("reversal", False), ("timing", False), ("unmatched", True)]
    assert balance(books, "Expenses:Other") == "69.24"


def test_an_item_declared_outstanding_is_not_asked_again_and_still_clears(ledger):
    books = ledger(txn("2026-01-05", "Retainer by transfer", -350, payee="Millbrook"))
    books.statement("2026-01-02,FEE,-1.00\n2026-03-31,FEE,-1.00")
    decide(books, next(group for group in books.groups(review=True) if group["ledger"]), "outstanding")
    assert ("outstanding", False) in shapes(books)
    books.statement("2026-04-01,MILLBROOK,-350.00")
    assert [len(group["ledger"]) for group in books.groups("timing")] == [1]


def test_a_posting_on_the_wrong_account_is_moved(ledger):
    books = ledger(txn("2026-03-02", "Paper", "-61.40", CARD, payee="Staples"))
    books.statement("2026-03-03,STAPLES 0042,-61.40")
    books.statement("2026-03-02,X,-1.00\n2026-03-31,Y,1.00", "--signs", "as-is", account=CARD)
    decide(books, books.groups()[0], "correct")
    assert (balance(books, BANK), balance(books, CARD)) == ("-61.40", "0.00")
    assert all(not group["ledger"] for group in books.groups(review=True))


def test_a_posting_with_the_wrong_sign_is_turned(ledger):
    books = ledger(txn("2026-03-02", "Paper", "61.40", payee="Staples"))
    books.statement("2026-03-03,STAPLES 0042,-61.40")
    decide(books, next(group for group in books.groups() if group["bank"]), "correct")
    assert (balance(books, "Expenses:Other"), shapes(books)) == ("61.40", [("split", False)])


def test_a_booking_that_was_moved_to_the_users_own_file_is_not_deleted_there(tipped):
    books, group = tipped
    decide(books, group, "book")
    [booked] = (books.folder / "recon/booked").iterdir()
    books.append(booked.read_text())
    booked.write_text("")
    assert shapes(books) == [("split", False)]
    assert "Delete it there" in decide(books, books.groups()[0], "undo", code=2).stderr


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (("zz", "confirm"), "No row or group"),
        (("", "confirm"), "has the id"),
        (("ID", "book", "Expenses:Meal"), "Did you mean"),
        (("ID", "undo"), "No decision"),
        (("ID", "confirm", "it is a tip"), "--why"),
        (("ID", "drop"), "Only a duplicate"),
    ],
)
def test_a_refused_answer_writes_nothing(tipped, words, message):
    books, group = tipped
    before = books.snapshot()
    assert (
        message
        in books.run("decide", *(group["id"] if word == "ID" else word for word in words), code=2).stderr
    )
    assert books.snapshot() == before


def test_review_takes_a_key_for_each_item(ledger):
    books = ledger(txn("2026-03-02", "Dinner", "-100.00", payee="Osteria Verde", other="Expenses:Meals"))
    books.statement(
        "2026-03-03,TST* OSTERIA VERDE,-118.00\n2026-03-09,WIRE FEE,-5.00\n2026-03-20,WIRE FEE,-6.00"
    )
    assert books.json("review")["groups"][0]["answers"] == ["book Expenses:Meals", "confirm", "reject"]
    assert "3 items left" in books.run("review", input="c\nu\ns\nq\n", code=1).stdout
    assert "Nothing is left" in books.run("review", input="b\nw\nm\nt\nfees\n", code=0).stdout
    assert (balance(books, "Expenses:Meals"), balance(books, "Expenses:Fees")) == ("118.00", "11.00")
    assert len(books.json("rules")["rules"]) == 1


def test_booking_a_case_reverses_no_posting(ledger):
    books = ledger(txn("2026-01-05", "Retainer by transfer", -300, payee="Acme"))
    books.statement("2026-01-30,ACME,-45.00\n2026-03-31,FEE,-1.00")
    case = next(case for case in books.json("reconcile")["cases"] if case["party"] == "Acme")
    done = books.json("decide", case["id"], "book", "Expenses:Fees", "--anyway", code=0)
    assert (len(done["groups"]), len(done["passed_over"]), balance(books, BANK)) == (1, 1, "-345.00")


def test_the_checklist_names_a_difference_that_was_left_unbooked(tipped):
    books, group = tipped
    decide(books, group, "confirm")
    step = next(step for step in books.json("close", "2026-03")["checklist"] if step["id"] == "unbooked")
    assert (step["status"], "-18.00 USD" in step["evidence"][0]["text"]) == ("advice", True)


def test_what_was_left_unbooked_can_still_be_booked(tipped):
    books, _ = tipped
    books.statement("2026-03-03,TST* OSTERIA VERDE,-118.00\n2026-03-09,WIRE FEE,-5.00")
    for words in (("confirm",), ("book", "Expenses:Fees")):
        for group in books.groups():
            decide(books, group, *words)
    assert (balance(books, BANK), books.groups(review=True)) == ("-123.00", [])


def test_a_payout_from_a_clearing_account_is_booked_as_a_transfer(ledger):
    sales = "".join(
        txn("2026-03-02", f"Order {number}", amount, "Assets:Stripe", "Income:Sales", "Stripe")
        for number, amount in enumerate(("41.17", "73.90", "18.25"), 101)
    )
    books = ledger(f"2020-01-01 open Assets:Stripe\n{sales}")
    books.edit(f"open {BANK}\n", f'open {BANK}\n  recon-clearing: "Assets:Stripe"\n')
    books.statement("2026-03-04,STRIPE TRANSFER,133.32")
    [group] = books.json("review")["groups"]
    assert group["answers"] == ["book Assets:Stripe"]
    decide(books, group, "book")
    assert (balance(books, "Assets:Stripe"), books.groups(review=True)) == ("0.00", [])
