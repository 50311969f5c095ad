import csv
import datetime
import zipfile
from html.parser import HTMLParser

import pytest
from python_calamine import CalamineWorkbook

from tests.closing.months import BOOKS, JANUARY, import_february, import_january, january
from tests.closing.test_checklist import SERVER
from tests.ledgers import txn

MARKUP = "=SUM(A1) <img src=x> & </table>"


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.attributes, self.text = set(), set(), ""
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        self.attributes.update(name for name, _ in attrs)

    def handle_data(self, data):
        self.text += data + " "


def test_a_closed_months_packet_has_every_part_and_loads_nothing(ledger):
    books = import_february(january(ledger, SERVER))
    books.run("close", "2026-01..2026-02", "--lock", "--by", "Owner", code=0)
    html = books.run("packet", "2026-01", code=0).stdout
    page = Page(html)
    for part in ("Closed.", "Locked by Owner", "Adjusted bank balance 1,420.00", "Cheque 2004", "2026-02-03"):
        assert part in page.text
    for heading in ("Checklist", "Decisions", "Asset register", "Trial balance", "Net margin"):
        assert heading in page.text
    assert "svg" in page.tags
    assert not page.tags & {"script", "link", "img"} and not page.attributes & {"src", "href"}
    assert html == books.run("packet", "2026-01").stdout


def test_the_tables_agree_with_the_books(ledger):
    tables = import_february(january(ledger, SERVER)).json("packet", "2026-02")["tables"]
    assert [row[3] for row in tables["depreciation"]["rows"]] == ["200.00"]  # 20% of 12,000 over 12 months
    rows = {row[0]: row[2:] for row in tables["trial-balance"]["rows"]}
    assert rows["Assets:Bank:Checking"] == ["1420.00", "350.00", "1770.00"]
    assert rows["Equity: earlier earnings"] == ["-220.00", "0.00", "-220.00"]  # 900 - 400 - 80 - 200
    assert [sum(int(row[at].replace(".", "")) for row in rows.values()) for at in range(3)] == [0, 0, 0]


def test_bank_text_stays_text_in_the_page_and_in_csv(ledger, tmp_path):
    books = import_january(
        ledger(BOOKS + f'option "title" "{MARKUP}"\n'), f"{JANUARY}\n2026-01-20,{MARKUP},-3.00", "1497"
    )
    books.run("close", "2026-01", "--waive", "review", "--reason", MARKUP, "--by", MARKUP, code=0)
    books.run("packet", "2026-01", "-o", tmp_path / "out.html", "--csv", tmp_path / "csv", code=0)
    page = Page((tmp_path / "out.html").read_text("utf-8"))
    assert "img" not in page.tags and MARKUP in page.text
    assert page.text.index("Draft") < page.text.index("Incomplete") < page.text.index("Checklist")
    cells = [
        cell
        for path in (tmp_path / "csv").iterdir()
        for row in csv.reader(path.read_text("utf-8-sig").splitlines(keepends=True))
        for cell in row
    ]
    assert f"'{MARKUP}" in cells and "-3.00" in cells
    assert not [cell for cell in cells if cell.startswith("=")]


def test_a_changed_closed_month_says_so(ledger):
    books = january(ledger)
    books.run("close", "2026-01", "--lock", code=0)
    books.edit("  Expenses:Rent", "  Expenses:Meals")
    assert "no longer as it was" in books.run("packet", "2026-01", code=0).stdout


def test_the_ledger_is_never_overwritten_and_an_empty_one_has_a_packet(ledger):
    books = ledger()
    before = books.snapshot()
    books.run("packet", "2026-01", "-o", books.path, code=2)
    assert books.snapshot() == before
    assert "have no transactions" in books.run("packet", "2026-01", code=0).stdout


def test_a_quarter_is_closed_only_when_each_of_its_months_is(ledger):
    books = import_february(january(ledger))
    books.run("close", "2026-01..2026-02", "--lock", code=0)
    found = books.json("packet", "2026-Q1")
    assert (found["locked"], found["ready"], found["period"]["end"]) == (False, False, "2026-03-31")
    assert found["tables"]["income-by-month"]["rows"][-1] == [
        "Net income",
        "420.00",
        "350.00",
        "0.00",
        "770.00",
        "USD",
    ]
    assert found["tables"]["outstanding"]["rows"] == []  # January's cheque cleared in February
    assert [row[3] for row in found["tables"]["decisions"]["rows"]] == [
        "Closed 2026-01 with 3 transactions",
        "Closed 2026-02 with 1 transaction",
    ]
    assert (
        "Draft: the quarter is open.  The books end in 2026-02."
        in Page(books.run("packet", "2026-Q1").stdout).text
    )
    fiscal = books.json("packet", "2025-Q4", "--fiscal-year-start", "3")
    assert (fiscal["locked"], fiscal["period"]["start"]) == (True, "2025-12-01")


def test_a_year_is_the_ledgers_fiscal_year(ledger, tmp_path):
    books = ledger(BOOKS, config="{'depreciation': {'fiscal_year_start': 2}}")
    found = books.json("packet", "2025", "--csv", tmp_path / "csv")
    assert found["tables"]["income-statement"]["rows"][-1][:2] == ["Net income", "420.00"]
    assert (tmp_path / "csv" / "FY2025-balance-sheet.csv").exists()


@pytest.mark.parametrize("words", [["2026-Q5"], ["2026-13"], ["26"], ["2026", "--xlsx", "main.beancount"]])
def test_a_slip_is_refused(ledger, words):
    assert "Write it" in (said := ledger().run("packet", *words, code=2).stderr) or "End the name" in said


def test_the_workbook_has_numbers_dates_and_text_that_stays_text(ledger, tmp_path):
    texts = [MARKUP, "00123", "http://example.com/a", "<r>a & b</r>", "{=A1}", "2026-01-02"]
    books = january(ledger, "".join(txn("2026-02-20", text, "-1.10") for text in texts))
    books.run("close", "2026-01", "--lock", code=0)
    books.run("packet", "2026", "--xlsx", path := tmp_path / "year.xlsx", code=0)
    book = CalamineWorkbook.from_path(path)
    assert len(book.sheet_names) == 1 + len(books.json("packet", "2026")["tables"])
    rows = book.get_sheet_by_name("General ledger").to_python()
    assert [(row[2], row[4], row[7]) for row in rows if row[7] == 1.1] == [
        (datetime.date(2026, 2, 20), text, 1.1) for text in texts
    ]
    assert isinstance(book.get_sheet_by_name("Decisions").to_python()[1][0], datetime.date)
    assert "Draft" in str(book.get_sheet_by_name("Summary").to_python())
    with zipfile.ZipFile(path) as archive:
        sheets = [archive.read(name) for name in archive.namelist() if "worksheets/" in name]
    assert not [each for each in sheets if b"<f" in each.replace(b"<fit", b"") or b"hyperlink" in each]


def test_the_ageing_has_bands_and_ties_to_the_ledger(ledger):
    def sale(day, amount, payee):
        return txn(day, "Sale", amount, "Assets:Receivable", "Income:Sales", payee)

    paid = txn("2026-03-20", "Paid", "-40.00", "Assets:Receivable", "Assets:Bank:Checking", "Alder")
    late = txn("2026-04-02", "Paid", "-60.00", "Assets:Receivable", "Assets:Bank:Checking", "Alder")
    draft = sale("2026-03-30", "7.00", "Cedar").replace("*", "!")
    books = ledger(
        sale("2026-01-29", "100.00", "Alder") + sale("2026-03-01", "20.00", "Birch") + paid + late + draft
    )
    rows = books.json("packet", "2026-Q1")["tables"]["aged-receivables"]["rows"]
    assert [(row[0], *row[4:7], row[9]) for row in rows] == [
        ("Alder", None, None, "60.00", "60.00"),  # due on 28 February
        ("Birch", "20.00", None, None, "20.00"),
        ("Total", "20.00", "0.00", "60.00", "80.00"),
        ("Drafts and other postings", None, None, None, "7.00"),
        ("Balance in the ledger", None, None, None, "87.00"),
    ]


@pytest.mark.parametrize("period", ["2025", "2026", "2026-Q1", "2030"])
def test_books_in_yen_with_other_roots_and_shares_have_every_form(ledger, tmp_path, period):
    names = {"assets": "Aktiva", "equity": "Kapital", "income": "Ertrag"}
    header = "".join(f'option "name_{kind}" "{name}"\n' for kind, name in names.items())
    header += 'option "title" "<r>&</r>"\nplugin "beancount.plugins.auto_accounts"\n'
    text = '2026-01-05 * "Sale"\n  Aktiva:Bank 5000 JPY\n  Ertrag:Sales\n'
    text += '2026-01-06 * "Buy"\n  Aktiva:Depot 3 HOOL {{1000 JPY}}\n  Aktiva:Bank -1000 JPY\n'
    files = ("-o", tmp_path / "a.html", "--xlsx", tmp_path / "a.xlsx")
    tables = ledger(text, header=header).json("packet", period, *files, code=0)["tables"]
    assert CalamineWorkbook.from_path(files[3]).get_sheet_by_index(0).to_python()[0] == ["Books", "<r>&</r>"]
    closing = {
        row[0]: row[4] for row in tables["trial-balance"]["rows"] if row[0].startswith(("Aktiva", "Total"))
    }
    held = {
        "Aktiva:Bank": "4000.00",
        "Aktiva:Depot": "1000.00",
        "Total debits": "5000.00",
        "Total credits": "-5000.00",
    }
    assert closing == ({} if period == "2025" else held)


def test_a_printed_sheet_names_the_books_and_the_table(ledger):
    books = ledger('option "title" "Oak & Ash"\n' + BOOKS)
    books.run("packet", "2026-01", "--xlsx", books.folder / "p.xlsx")
    with zipfile.ZipFile(books.folder / "p.xlsx") as archive:
        sheet = archive.read("xl/worksheets/sheet2.xml").decode()
    assert "<oddHeader>&amp;LOak &amp;&amp; Ash: 2026-01&amp;RIncome statement</oddHeader>" in sheet
