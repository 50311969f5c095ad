"""Rules as directives of the ledger: what they match and book, their errors, and editing them by hand."""

import subprocess
from decimal import Decimal

import pytest

from beanrecon.actions.booking.proposals import plan_of
from beanrecon.actions.change import Change
from beanrecon.actions.writer import editing
from beanrecon.store.records import Kind, Record
from tests.ledgers import CARD

LINES = """
2026-03-02,CARD 4410 INKWELL.COM 800-555-0100,-11.99
2026-03-05,PAYPAL *INKWELL 99120,-48.00
2026-03-09,INKWELL REFUND,5.00
2026-03-12,UBER *EATS HELP.UBER.COM,-23.10
2026-03-13,UBER *TRIP HELP.UBER.COM,-14.20
2026-03-16,COSTCO WHSE #0144,-120.00
2026-03-17,COSTCO GAS #0144,-41.00
"""


def rule(*lines, head='"book" Expenses:Fees'):
    return f'\n2026-01-01 custom "recon-rule" {head}\n' + "".join(f"  {line}\n" for line in lines)


def ruled(books):
    """The day of the month of each line that a rule would book."""
    return [each.line.date.day for each in proposals(books) if each.verdict == "RULE"]


def proposals(books):
    return plan_of(books.books()).proposals


def store_as_released(books, action, **fields):
    with editing(books.path, "bookkeeper") as writer:
        record = Record(Kind.RULE, action, writer.books.today, fields)
        writer.commit(Change([record]))
    return record.id


def rules_file(books):
    [path] = (books.folder / "recon" / "rules").iterdir()
    return path


@pytest.mark.parametrize(
    ("conditions", "days"),
    [
        (['contains: "inkwell"'], [2, 5, 9]),
        (['prefix: "inkwell"'], [9]),
        (['contains: "inkwell"', 'sign: "out"'], [2, 5]),
        (['contains: "inkwell"', "min-amount: 11.99", "max-amount: 47.99"], [2]),
        (['contains: "inkwell"', "amount: -48.00"], [5]),
        (['contains: "inkwell"', f"account: {CARD}"], []),
        (['contains: "inkwell"', 'currency: "EUR"'], []),
        ([r'regex: "inkwell( \\d{5}$|\\.com)"'], [2, 5]),
        (['party: "Uber Eats"'], [12]),
        (['party: "Costco"'], [16]),
        (['brand: "Costco"'], [16, 17]),
        (["account: Assets:Bank:Checking", 'sign: "in"'], [9]),
    ],
)
def test_a_written_rule_matches_by_all_its_conditions(ledger, conditions, days):
    books = ledger(rule(*conditions))
    books.statement(LINES)
    assert (ruled(books), books.errors()) == (days, [])


def test_a_rule_gives_the_whole_entry(ledger):
    head = '"book" Expenses:Fees 2.00 Expenses:Meals "25%" Expenses:Other'
    wording = 'payee: "Inkwell"', 'narration: "Prints"', 'tags: "studio #q1"'
    books = ledger(rule('prefix: "PAYPAL"', *wording, head=head))
    books.statement(LINES)
    books.run("book", "--apply")
    [entry] = books.books().contents.transactions
    assert (entry.payee, entry.narration, entry.tags) == ("Inkwell", "Prints", {"studio", "q1"})
    assert [str(each.units.number) for each in entry.postings] == ["-48.00", "2.00", "12.00", "34.00"]


def test_legs_that_do_not_fit_a_line_leave_it_to_a_person(ledger):
    books = ledger()
    books.statement(LINES)
    words = "add", "book", "Expenses:Fees=20", "Expenses:Other", "--contains", "INKWELL", "--sign", "out"
    made = books.json("rules", *words, "--apply")
    assert len(made["booked"]) == 1 and "8.01 USD more than the line has" in made["held"][0]["reason"]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('contians: "A"', "`contians` is not one of its keys"),
        ('contains: ""', "`contains` must be some text"),
        ('regex: "(A"', "`regex` can't be read"),
        ('regex: "A|"', "matches any text"),
        (r'regex: "A\d+"', r"write \\d"),
        (r'regex: "(a)\\1"', "back-references are not supported"),
        ('sign: "debit"', "`sign` must be in or out"),
        ("max-amount: -20", "can't be negative"),
        ("amount: 20 USD", "a number with no currency"),
        ("account: Assets:Bank:Chequing", "doesn't open Assets:Bank:Chequing"),
        ('tags: "a&b"', "is not a tag"),
    ],
)
def test_an_error_is_at_its_line_and_the_rule_books_nothing(ledger, line, message):
    books = ledger(rule('prefix: "PAYPAL"', line))
    books.statement(LINES)
    [error] = books.errors()
    assert message in error.message and ruled(books) == []
    assert books.path.read_text().splitlines()[error.source["lineno"] - 1].strip() == line
    assert message in books.run("rules").stdout


@pytest.mark.parametrize(
    ("head", "message"),
    [
        ('"file"', "action must be one of"),
        ('"book"', "`to` goes with"),
        ('"book" Expenses:Fees Expenses:Other', "Only one account can take the rest"),
        ('"book" Expenses:Fees "60%" Expenses:Other "30%"', "come to 90%"),
        ('"book" Expenses:Fees 5.00 USD Expenses:Other', "without its currency"),
        ('"book" Expenses:Feez', "doesn't open Expenses:Feez"),
        ('"book" TRUE', "must be an account"),
    ],
)
def test_an_error_in_the_first_line(ledger, head, message):
    [error] = ledger(rule('prefix: "A"', head=head)).errors()
    assert message in error.message


def test_a_pattern_that_would_backtrack_is_just_matched(ledger):
    books = ledger(rule('regex: "^(a+)+$"') + rule('regex: "^(a|aa)+$"', head='"confirm"'))
    books.statement(f"2026-03-02,{'A' * 120}!,-1.00\n2026-03-03,{'A' * 120},-2.00")
    assert ruled(books) == [3]


def test_written_rules_that_contradict_are_errors_and_book_nothing(ledger):
    books = ledger(rule('contains: "INKWELL"') + rule('contains: "inkwell"', head='"book" Expenses:Other'))
    books.statement(LINES)
    assert ["same conditions" in error.message for error in books.errors()] == [True, True]
    assert ruled(books) == []


def test_every_field_survives_the_way_to_the_file_and_back(ledger):
    books = ledger()
    flags = {"regex": r'^A\d+ "B"', "sign": "in", "min-amount": "1,000.00", "narration": 'a "b" \\ c\n  d: 1'}
    words = [word for key, value in flags.items() for word in (f"--{key}", value)]
    legs = "Income:Sales=-3000", "Expenses:Fees=+12.50", "Expenses:Meals=2.5%", "Expenses:Other"
    made = books.json("rules", "add", "book", *legs, *words, "--tag", "pay")
    [listed] = books.json("rules")["rules"]
    assert (listed["id"], listed["rule"], listed["legs"]) == (made["id"], made["rule"], list(legs))
    assert (listed["regex"], books.errors()) == (flags["regex"], [])


def test_a_made_rule_can_be_changed_copied_and_deleted_by_hand(ledger):
    books = ledger()
    books.statement(LINES)
    name = books.json("rules", "add", "book", "Expenses:Fees", "--contains", "EATS")["id"]
    path = rules_file(books)
    text = path.read_text()
    path.write_text(text.replace("EATS", "TRIP"))
    assert ([each.id for each in books.books().rules], ruled(books)) == ([name], [13])

    path.write_text(text.replace("EATS", "COSTCO GAS") + "\n" + text)
    ids = {each.scope.contains: each.id for each in books.books().rules}
    assert ids["EATS"] == name != ids["COSTCO GAS"] and ruled(books) == [12, 17]
    books.run("rules", "retire", ids["COSTCO GAS"], code=0)
    assert ruled(books) == [12] and "Retired a rule" in books.run("log").stdout

    path.write_text("")
    assert (books.books().rules, books.errors()) == ([], [])


def test_a_rule_in_the_users_own_file_is_never_edited(ledger):
    books = ledger(rule('contains: "INKWELL"'))
    before, [listed] = books.path.read_text(), books.json("rules")["rules"]
    again = "add", "book", "Expenses:Other", "--contains", "inkwell", "--replace"
    for words in (("retire", listed["id"]), again):
        assert f"written at {listed['source']}" in books.run("rules", *words, code=2).stderr
    assert books.path.read_text() == before


def test_a_rule_of_format_1_means_the_brand_also_once_it_is_editable(ledger):
    books = ledger()
    books.statement(LINES)
    name = store_as_released(books, "book", party="Costco", to="Expenses:Fees", tolerance=Decimal("0.10"))
    [before] = books.books().rules
    assert ruled(books) == [16, 17] and books.json("rules")["rules"][0]["party"] == "Costco"
    edited = books.json("rules", "edit", name)
    assert edited["source"].startswith("recon/rules/") and 'brand: "Costco"' in rules_file(books).read_text()
    assert books.books().rules == [before]

    last = books.json(
        "rules", "add", "book", "Expenses:Other", "--brand", "Costco", "--tolerance", "0.10", "--replace"
    )
    books.run("rules", "retire", last["id"], code=0)
    assert books.books().rules == []


def test_a_party_that_only_has_services_means_them_all(ledger):
    books = ledger()
    books.statement(LINES)
    for party in ("Uber", "Costco"):
        books.run("rules", "add", "book", "Expenses:Fees", "--party", party, code=0)
    assert ruled(books) == [12, 13, 16]


def test_rules_of_two_branches_merge(ledger):
    books = ledger()
    books.statement(LINES)

    def git(*words):
        names = "-c", "user.name=A", "-c", "user.email=a@example.org"
        subprocess.run(["git", *names, *words], cwd=books.folder, check=True, capture_output=True)

    def add(text):
        name = books.json("rules", "add", "book", "Expenses:Fees", "--contains", text)["id"]
        git("add", "-A")
        git("commit", "-m", text)
        return name

    git("init", "-b", "main")
    first = add("EATS")
    git("checkout", "-b", "other")
    books.run("rules", "retire", first, code=0)
    add("TRIP")
    git("checkout", "main")
    add("COSTCO GAS")
    git("merge", "other", "-m", "Merge")
    assert (ruled(books), books.errors()) == ([13, 17], [])


def test_a_party_may_be_typed_with_its_legal_form(ledger):
    books = ledger()
    books.statement("2026-03-02,CLOUDHOST INC,-21.00\n2026-03-03,CORNER SHOP,-4.00")
    books.run("rules", "add", "book", "Expenses:Fees", "--party", "Cloudhost Inc", code=0)
    assert ruled(books) == [2]
