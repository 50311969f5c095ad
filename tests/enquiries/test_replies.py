"""What a reply says, and what it does to the books."""

import itertools

import pytest

from tests.booking.shop import balance, invoice
from tests.enquiries.asking import ADDRESS, answer_file, approved, ask, mails, opened, short_payment
from tests.ledgers import Ledger, txn
from tests.store.test_writing import killed_at


def test_a_confirmation_resolves_the_case_and_offers_its_rule(tmp_path):
    books = short_payment(tmp_path, rows="2026-03-09,BIRCH,-7.00")
    silent, sent = approved(books, "Birch"), approved(books, "Alder Foods", "--account", "Expenses:Fees")
    done = ask(
        books,
        "reply",
        sent["id"],
        "--eml",
        answer_file(books, sent, "I confirm option 1\n\nBest,\nZebedee", From=f"Zebedee Quill <{ADDRESS}>"),
        code=0,
    )
    assert (done["status"], books.books().rules, books.errors()) == ("resolved", [], [])
    assert [each["case"] for each in books.groups(review=True)] == [silent["case"]]
    assert books.json("query", "SELECT sum(number) WHERE account = 'Expenses:Fees'")["rows"] == [["-36.00"]]
    assert not any(b"Zebedee" in text for path, text in books.snapshot().items() if path.name != "answer.eml")
    assert "resolved already" in books.run("enquiry", "reply", sent["id"], "--text", "1", code=2).stderr
    assert ask(books, "rule", sent["id"])["rule"] is None
    assert list(map(str, books.books().rules)) == [done["rule"]]
    assert "Alder Foods" in done["rule"] and "give or take 36.00" in done["rule"]


@pytest.mark.parametrize(
    ("text", "details"),
    [
        ("I can't confirm option 1", {}),
        ("> I confirm option 1", {}),
        ("Let me look.", {}),
        ("I confirm option 1", {"From": "accounts@alder.example <x@evil.example>"}),
        ("I confirm option 1", {"From": "x@evil.example"}),
        ("<blockquote><div>I confirm option 1</div></blockquote>", {"subtype": "html"}),
        ("<s>I confirm option 1</s>", {"subtype": "html"}),
    ],
)
def test_any_other_reply_leaves_it_unresolved_and_teaches_nothing(tmp_path, text, details):
    books = short_payment(tmp_path)
    sent, groups = approved(books), books.groups()
    path = answer_file(books, sent, text, **details)
    if "<x@" in details.get("From", ""):
        path.write_bytes(f"From: {details['From']}\nSubject: {sent['subject']}\n\n{text}".encode())
    done = ask(books, "reply", sent["id"], "--eml", path, code=1)
    assert (done["status"], done["rule"], books.groups()) == ("unresolved", None, groups)
    books.run("enquiry", "rule", sent["id"], code=2)
    later = answer_file(books, sent, "<p>Option&nbsp;2</p><blockquote>Hello,<br>We are</blockquote>", "html")
    assert ask(books, "reply", sent["id"], "--eml", later, code=0)["status"] == "resolved"


def test_a_mail_that_is_not_the_answer_is_refused(tmp_path):
    books = short_payment(tmp_path, rows="2026-03-09,BIRCH,-7.00")
    sent, other = approved(books), opened(books, "Birch")
    for message, headers in {
        "automatic": {"Auto_Submitted": "auto-replied"},
        "File it there": {"Subject": other["subject"]},
        "doesn't refer": {"Subject": "Lunch"},
    }.items():
        path = answer_file(books, sent, "Option 1", **headers)
        assert message in books.run("enquiry", "reply", sent["id"], "--eml", path, code=2).stderr
    for path in (books.path, mails(books)[0]):
        books.run("enquiry", "reply", sent["id"], "--eml", path, code=2)
    assert "never approved" in books.run("enquiry", "reply", other["id"], input="Option 1", code=2).stderr
    assert ask(books, "show", sent["id"])["status"] == "waiting"
    assert ask(books, "reply", sent["id"], "--text", sent["body"])["status"] == "unresolved"


def test_a_confirmation_covers_only_the_items_that_were_asked_about(tmp_path):
    books = short_payment(tmp_path)
    sent = approved(books)
    books.statement("2026-03-04,ALDER FOODS,-12.00", name="later.csv")
    books.run("enquiry", "reply", sent["id"], input="Option 2\n", code=0)
    assert [each["difference"] for each in books.groups(review=True)] == ["-12.00"]


def test_a_confirmation_of_figures_that_have_changed_is_refused(tmp_path):
    books = short_payment(tmp_path)
    sent = approved(books)
    books.edit("-495.00", "-459.90")
    assert "changed" in books.run("enquiry", "reply", sent["id"], "--text", "Option 1", code=2).stderr


def test_undoing_the_decision_leaves_it_unresolved(tmp_path):
    books = short_payment(tmp_path)
    sent = approved(books)
    ask(books, "reply", sent["id"], "--text", "Option 1")
    books.run("decide", books.groups()[0]["id"], "undo", code=0)
    now = ask(books, "show", sent["id"])
    assert (now["status"], now["rule"]) == ("unresolved", None)


@pytest.mark.parametrize(
    ("days", "rows", "option", "buckets"),
    [
        (["03-02"], "", 1, ["outstanding"]),
        (["03-02"], "", 2, ["reversal"]),
        ([], "2026-03-02,ALDER,-80.00", 1, ["matched"]),
        (["03-02"], "2026-03-28,ALDER,-7.00", 1, ["outstanding", "matched"]),
    ],
)
def test_each_kind_of_item_has_options_that_settle_it(tmp_path, days, rows, option, buckets):
    books = Ledger(tmp_path, "".join(txn(f"2026-{day}", "Beans", "-80.00", payee="Alder") for day in days))
    books.statement(f"2026-03-01,ZERO,-1.00\n{rows}", "--period", "2026-03-01..2026-09-30")
    sent = approved(books, "Alder", "--account", "Expenses:Meals")
    assert ask(books, "reply", sent["id"], "--text", str(option))["status"] == "resolved"
    assert [each["bucket"] for each in books.groups(review=False)] == buckets


def test_another_partys_entries_are_not_disclosed(tmp_path):
    text = "".join(txn("2026-03-02", f"Job for {name}", "80.00", payee=name) for name in ("Alder", "Birch"))
    books = Ledger(tmp_path, text)
    books.statement("2026-03-03,DEPOSIT,80.00")
    [group] = books.groups("ambiguous")
    body = ask(books, "open", group["id"], "--to", "a@alder.example")["body"]
    assert "Job for" not in body


def test_a_confirmed_candidate_is_paired(tmp_path):
    text = "".join(txn("2026-03-02", job, "80.00", payee="Alder") for job in ("Roof", "Fence"))
    books = Ledger(tmp_path, text)
    books.statement("2026-03-03,ALDER,80.00")
    sent = approved(books, "Alder")
    [number] = [each["number"] for each in sent["options"] if "Fence" in each["statement"]]
    ask(books, "reply", sent["id"], "--text", f"Option {number}", code=0)
    assert [each["ledger"][0]["description"] for each in books.groups() if each["bank"]] == ["Fence"]


def test_a_double_charge_shows_both_debits_and_teaches_no_rule(tmp_path):
    books = Ledger(tmp_path, txn("2026-03-02", "Internet", "-119.00", payee="Longwire"))
    books.statement("2026-03-02,LONGWIRE,-119.00\n2026-03-02,LONGWIRE,-119.00")
    sent = approved(books, "Longwire", "--account", "Assets:Receivable")
    assert (sent["body"].count("On the bank statement: 2026"), sent["body"].count("In the books: 2026")) == (
        2,
        1,
    )
    assert "paid back" in sent["options"][0]["statement"]
    done = ask(books, "reply", sent["id"], "--text", "Option 1", code=0)
    assert (done["status"], done["rule"], books.groups(review=True)) == ("resolved", None, [])


def test_a_reply_that_is_killed_and_filed_again_books_once(tmp_path, monkeypatch):
    for step in itertools.count():
        (tmp_path / str(step)).mkdir()
        books = short_payment(tmp_path / str(step))
        words = "reply", approved(books)["id"], "--text", "Option 1"
        if not killed_at(step, monkeypatch, "enquiry", books.path, *words):
            break
        books.run("enquiry", *words, code=(0, 2))
        assert (len(books.books().contents.transactions), books.errors()) == (2, [])
        assert (ask(books, "show", words[1])["status"] == "resolved") == (not books.groups(review=True))
    assert step >= 4


def test_the_mails_own_example_confirms_and_a_remark_in_its_copy_does_not(tmp_path):
    books = short_payment(tmp_path)
    sent = approved(books)
    example = sent["body"].partition("as in: ")[2].partition(" Otherwise")[0]
    text = f"{example}\n\n-----Original Message-----\nSubject: {sent['subject']}\n\n{sent['body']}"
    edited = text.replace("Difference:", "We owe you half of this\nDifference:")
    statuses = [ask(books, "reply", sent["id"], "--text", each)["status"] for each in (edited, text)]
    assert statuses == ["unresolved", "resolved"]


@pytest.mark.parametrize(("old", "new"), [("Beans", "Coffee beans"), ("Alder Foods", "Alder Food Co")])
def test_an_enquiry_survives_rewording_and_is_not_sent_twice(tmp_path, old, new):
    books = short_payment(tmp_path)
    sent = approved(books)
    books.edit(old, new)
    [group] = books.groups(review=True)
    now = ask(books, "open", group["id"], "--to", ADDRESS, "--again")
    assert (now["id"], now["status"], now["case"]) == (sent["id"], "waiting", group["case"])
    assert ask(books, "reply", sent["id"], "--text", "Option 1", code=0)["status"] == "resolved"
    assert (books.groups(review=True), len(mails(books))) == ([], 1)


def test_a_reworded_candidate_is_still_the_one_that_was_confirmed(tmp_path):
    books = Ledger(
        tmp_path, "".join(txn("2026-03-02", job, "80.00", payee="Alder") for job in ("Roof", "Fence"))
    )
    books.statement("2026-03-03,ALDER,80.00\n2026-03-09,BIRCH,-7.00")
    sent = approved(books, "Alder")
    shown = books.run("enquiry", "show", sent["id"]).stdout
    assert (sent["differences"], "at the bank: 80.00 USD, with 2 candidates" in shown) == ({}, True)
    [number] = [each["number"] for each in sent["options"] if "Fence" in each["statement"]]
    books.edit('"Fence"', '"Gate"')
    ask(books, "reply", sent["id"], "--text", f"Option {number}", code=0)
    assert [each["ledger"][0]["description"] for each in books.groups(review=False) if each["bank"]] == [
        "Gate"
    ]


def test_a_draft_whose_party_is_respelled_is_written_again(tmp_path):
    books = short_payment(tmp_path)
    draft = opened(books)
    books.edit("Alder Foods", "Alder Food Co")
    assert (
        "Redraft" in books.run("enquiry", "approve", draft["id"], "--digest", draft["digest"], code=2).stderr
    )
    again = ask(books, "redraft", draft["id"])
    assert (again["id"], again["party"], again["changed"]) == (draft["id"], "Alder Food Co", False)


def test_only_a_likely_account_is_offered_and_its_confidence_is_shown(tmp_path):
    days = [f"2025-{month:02}-05" for month in range(1, 13)]
    books = Ledger(tmp_path, "".join(txn(day, "Internet", "-19.00", payee="Longwire") for day in days))
    books.statement("2026-03-05,LONGWIRE,-19.00\n2026-03-09,BIRCH,-7.00")
    likely, guess = books.json("book")["proposals"]
    assert likely["confidence"] >= 0.5 > guess["confidence"] and guess["account"]
    [option] = opened(books, "Longwire")["options"]
    assert option["effect"].endswith(f"Expenses:Other (proposed, {likely['confidence']:.0%} sure)")
    assert opened(books, "Birch")["options"] == []


def test_no_rule_is_offered_to_an_account_that_holds_invoices(tmp_path):
    books = Ledger(tmp_path, invoice("INV-1001"))
    books.statement("2026-03-10,ALDER FOODS INV-1001,500.00")
    sent = approved(books, books.json("reconcile")["cases"][0]["party"])
    done = ask(books, "reply", sent["id"], "--text", "Yes, confirmed.", code=0)
    assert (done["status"], done["rule"]) == ("resolved", None)


def test_a_double_charge_with_no_account_is_booked_as_owed_to_us(tmp_path):
    books = Ledger(tmp_path, txn("2026-03-02", "Internet", "-119.00", payee="Longwire"))
    books.statement("2026-03-02,LONGWIRE,-119.00\n2026-03-02,LONGWIRE,-119.00")
    sent = approved(books, "Longwire")
    assert sent["options"][0]["effect"].endswith("to Assets:Receivable")
    ask(books, "reply", sent["id"], "--text", "Option 1")
    assert balance(books, "Assets:Receivable") == {"USD": 119}


def test_an_offered_rule_can_replace_one_that_it_contradicts(tmp_path):
    books = short_payment(tmp_path)
    sent = approved(books, "Alder Foods", "--account", "Expenses:Fees")
    offered = ask(books, "reply", sent["id"], "--text", "Option 1")["rule"]
    ask(books, "rule", sent["id"])
    [file] = (books.folder / "recon" / "rules").iterdir()
    file.write_text(file.read_text().replace("Expenses:Fees", "Expenses:Other"))
    assert "--replace" in books.run("enquiry", "rule", sent["id"], code=2).stderr
    ask(books, "rule", sent["id"], "--replace", "--overrule", "--no-apply")
    assert list(map(str, books.books().rules)) == [offered]


def test_a_reply_to_an_open_question_is_not_told_to_confirm_an_option(tmp_path):
    books = short_payment(tmp_path, rows="2026-03-09,QUARTZ HOLDINGS,-2500.00")
    enquiry = approved(books, "Quartz Holdings")
    assert not enquiry["options"]
    assert "listed no options" in ask(books, "reply", enquiry["id"], "--text", "Your premium.")["reason"]
    books.run("decide", books.groups("unmatched")[0]["id"], "book", "Expenses:Other")
    assert ask(books, "show", enquiry["id"])["reason"] == "Its items have been settled or have changed."
