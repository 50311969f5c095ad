import shutil

import pytest

from beanrecon.actions.booking.accepting import book_payment
from beanrecon.actions.triage import propose_triage
from beanrecon.actions.writer import editing
from beanrecon.core.errors import Refusal
from tests.booking.shop import HISTORY, balance, invoice, line_id, verdicts
from tests.ledgers import BANK, run, txn

ORDER = '2026-03-01 custom "recon-order" "ORD-8" 90.00 USD\n  customer: "Birch Supply"\n'
PAID = invoice("INV-1") + txn("2026-01-03", "Payment of INV-1", "530.00", other="Assets:Receivable")


def waiting(books, *flags):
    return books.json("queue", *flags)["items"]


@pytest.fixture
def refunded(ledger):
    books = ledger(PAID)
    books.statement("2026-03-20,REFUND INV-1,-30.00")
    assert verdicts(books, "--accept-above", "0") == ["REFUND_REQUIRES_HUMAN"]
    return books


def test_a_refund_is_queued_once_and_booked_only_when_approved(refunded):
    refunded.run("book", "--apply")
    [item] = waiting(refunded)
    assert (item["kind"], balance(refunded, BANK)) == ("refund", {"USD": 530})
    refunded.json("queue", "approve", item["id"][:6], code=0)
    assert (balance(refunded, BANK), balance(refunded, "Assets:Receivable")) == ({"USD": 500}, {})
    assert "approved already" in refunded.run("queue", "approve", item["id"], code=2).output


def test_a_rejected_refund_needs_a_reason_and_is_not_asked_again(refunded):
    [item] = waiting(refunded)
    refunded.run("queue", "reject", item["id"], code=2)
    refunded.run("queue", "reject", item["id"], "--why", "Not ours", code=0)
    refunded.run("book", "--apply")
    assert [(each["status"], each["answer"]["reason"]) for each in waiting(refunded, "--all")] == [
        ("rejected", "Not ours")
    ]


@pytest.fixture
def imported(ledger):
    """A refund that nothing but the import has seen."""
    books = ledger(PAID)
    books.statement("2026-03-20,REFUND INV-1,-30.00")
    return books


def test_a_refund_waits_from_its_import_and_reading_writes_nothing(imported):
    before = imported.snapshot()
    [item] = waiting(imported)
    assert (item["kind"], item["details"]["amount"]) == ("refund", "30.00")
    assert "1 proposal waiting" in imported.run("close", "2026-03").output
    assert imported.snapshot() == before
    imported.run("queue", "approve", item["id"][:8], "--to", "Income:Returns", "--open", code=0)
    assert balance(imported, "Income:Returns") == {"USD": 30}
    assert [each["status"] for each in waiting(imported, "--all")] == ["approved"]


def test_a_refunds_id_still_holds_after_the_gate_has_logged_it(imported):
    [item] = waiting(imported)
    imported.run("book", "--apply")
    assert len(waiting(imported)) == 1
    imported.run("queue", "approve", item["id"], code=0)
    assert balance(imported, "Assets:Receivable") == {}


def test_two_branches_that_answer_one_refund_can_be_merged(imported, tmp_path_factory):
    other = shutil.copytree(imported.folder, tmp_path_factory.mktemp("branch") / "books")
    [item] = waiting(imported)
    for path in (imported.path, other / imported.path.name):
        run("queue", path, "reject", item["id"], "--why", "Not ours", code=0)
    [log] = (other / "recon" / "log").glob("*.beancount")
    imported.append(log.read_text(encoding="utf-8"))
    assert (imported.errors(), waiting(imported)) == ([], [])


@pytest.fixture
def rejected(imported):
    imported.run("queue", "reject", waiting(imported)[0]["id"], "--why", "Not ours", code=0)
    return imported


def test_no_command_books_a_rejected_refund(rejected):
    line, group = line_id(rejected), rejected.groups(review=True)[0]["id"]
    for words in [
        ("book", "--accept", line),
        ("book", "--accept", line, "--anyway"),
        ("book", "--accept", line, "--invoice", "INV-1"),
        ("book", "--accept", line, "--to", "Assets:Receivable"),
        ("book", "--accept", line, "--to", "Assets:Receivable=10", "--to", "Expenses:Other"),
        ("decide", group, "book"),
        ("decide", group, "book", "Assets:Receivable"),
    ]:
        assert "rejected as a refund" in rejected.run(*words, code=2).output
    rejected.run("rules", "add", "book", "Expenses:Other", "--contains", "REFUND", code=0)
    assert "1 rejected as a refund" in rejected.run("book", "--accept-above", "0").output
    rejected.run("book", "--accept-party", "Refund", "--to", "Expenses:Other", code=2)
    assert "[b]" not in rejected.run("review", input="b\ng\nq\n").output
    assert balance(rejected, BANK) == {"USD": 530}


def test_no_assistant_books_a_rejected_refund(rejected):
    books = rejected.books()
    [group] = [each for each in books.groups if each.review]
    ruling, change = book_payment(books, group.bank[0])
    assert ("Not ours" in ruling.reason, list(change.transactions)) == (True, [])
    with pytest.raises(Refusal):
        propose_triage(books, [group], "missing_entry", 1, "book")


def test_a_rejected_refund_goes_to_another_account_or_back_to_the_queue(rejected):
    undo = rejected.json("book", "--accept", line_id(rejected), "--to", "Expenses:Other")["undo"]
    assert balance(rejected, "Expenses:Other") == {"USD": 30}
    rejected.run("decide", undo, "undo")
    rejected.run("decide", waiting(rejected, "--all")[0]["answer"]["id"], "undo")
    rejected.run("queue", "approve", waiting(rejected)[0]["id"], code=0)
    assert balance(rejected, "Assets:Receivable") == {}


def test_an_item_whose_line_was_booked_another_way_leaves_the_queue(refunded):
    [item] = waiting(refunded)
    refunded.run("book", "--accept", line_id(refunded), "--to", "Income:Sales")
    assert waiting(refunded) == []
    refunded.run("queue", "approve", item["id"], code=2)


def test_proposing_and_approving_a_refund_moves_no_money(ledger):
    books = ledger(PAID)
    books.run("queue", "refund", "INV-1", "--amount", "531", "--why", "Too much", code=2)
    [item] = waiting(books, "refund", "INV-1", "--why", "Overpaid")
    assert item["details"]["amount"] == "30.00"
    assert "already" in books.run("queue", "refund", "INV-1", "--why", "Again", code=2).output
    assert books.json("queue", "approve", item["id"], code=0)["transactions"] == []


def test_a_draft_takes_no_payment_until_it_is_approved(ledger):
    books = ledger(ORDER)
    books.statement("2026-03-10,BIRCH ORD-8,90.00")
    assert verdicts(books, "--apply") == ["NO_INVOICE"]
    [item] = waiting(books, "draft", "ord8")
    books.run("queue", "draft", "ORD-8", code=2)
    assert verdicts(books, "--accept-above", "0") == ["DRAFT_INVOICE"]
    books.run("book", "--accept", line_id(books), "--to", "Assets:Receivable", code=2)
    assert balance(books, "Income:Sales") == {}
    books.run("queue", "approve", item["id"], "--number", "INV-9", code=0)
    assert verdicts(books, "--apply") == ["EXACT_MATCH"]
    assert (balance(books, "Income:Sales"), balance(books, "Assets:Receivable")) == ({"USD": -90}, {})


def test_an_order_must_be_declared_to_get_a_draft(ledger):
    assert "recon-order" in ledger().run("queue", "draft", "ORD-8", code=2).output


def test_an_escalation_waits_until_its_item_is_settled(ledger):
    books = ledger(HISTORY)
    books.statement("2026-03-09,FERN CAFE,-12.50")
    books.run("queue", "escalate", books.groups()[0]["id"], "--why", "Whose lunch?", code=1)
    assert "Whose lunch?" in books.run("queue", code=1).output
    books.run("book", "--accept", line_id(books))
    books.run("queue", code=0)


def test_triage_only_proposes_and_approval_carries_it_out(ledger):
    books = ledger(HISTORY)
    books.statement("2026-03-09,FERN CAFE,-12.50")
    with editing(books.path, "assistant") as writer:
        for wrong in [
            ("lunch", 1, "book"),
            ("fee", float("nan"), "book"),
            ("fee", 1, "lock"),
            ("fee", 1, "outstanding"),
        ]:
            with pytest.raises(Refusal):
                propose_triage(writer.books, writer.books.groups, *wrong)
        writer.commit(propose_triage(writer.books, writer.books.groups, "missing_entry", 0.8, "book"))
    [item] = waiting(books)
    assert item["summary"] == 'Book "FERN CAFE" of 2026-03-09, -12.50 USD to Expenses:Meals.'
    assert len(books.groups(review=True)) == 1
    books.run("queue", "approve", item["id"], code=0)
    assert books.groups(review=True) == []
