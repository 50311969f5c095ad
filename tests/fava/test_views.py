import io
import re
import zipfile
from urllib.parse import parse_qsl, urlsplit

import pytest

from beanrecon.reconcile.engine import reconcile
from tests.fava.browsing import Site, text_of
from tests.fava.test_uploads import for_each
from tests.ledgers import BANK, CARD, run, txn

BALANCES = "Date,Description,Amount,Balance"


def grid(page):
    return {
        row.th.get_text().split()[0]: [cell["data-state"] for cell in row.select(".cell")]
        for row in page.select(".grid tbody tr")
    }


def counts(page):
    return dict(text_of(chip).rsplit(" ", 1) for chip in page.select(".chips a"))


def test_every_view_has_labelled_controls_unique_ids_and_nothing_from_the_network(example):
    for address in example.every_view():
        page = example.view(**address)
        assert "There is nothing to show" not in page.text, address
        for control in page.select("input:not([type=hidden]), select, textarea"):
            assert control.get("aria-label") or control.find_parent("label"), control
        assert all(text_of(button) for button in page.select("button, a"))
        ids = [each["id"] for each in page.select("[id]")]
        assert len(ids) == len(set(ids)), address
        assert all(link["href"].startswith("/") for link in page.select("[href]"))
        assert not page.select("[src]")


def test_the_plugins_result_is_taken_over_so_nothing_is_matched_twice(example_path, monkeypatch):
    made = []
    monkeypatch.setattr("beanrecon.books.reconcile", lambda given: made.append(given) or reconcile(given))
    site = Site(example_path)
    for view in ("overview", "reconcile", "close"):
        site.view(view)
    assert len(made) == 1
    site.press(site.item("855.00"), "Confirm")
    site.view("reconcile")
    assert len(made) == 1
    site.post("check")
    site.view("reconcile")
    assert len(made) == 2


def test_the_grid_tells_closed_clean_open_and_no_statement_apart(ledger):
    books = ledger(txn("2026-01-30", "Rent", "-900.00") + txn("2026-02-27", "Paper", "-20.00"))
    books.statement(
        "2026-01-30,RENT,-900.00,-900.00\n2026-02-27,PAPER,-20.00,-920.00\n2026-03-31,FEE,-5.00,-925.00",
        header=BALANCES,
    )
    books.run("close", "2026-01", "--lock", code=0)
    books.statement("2026-03-31,CAFE,-4.00", "--signs", "as-is", account=CARD, name="card.csv")
    assert grid(Site(books.path).view()) == {
        BANK: ["closed", "clean", "open"],
        CARD: ["none", "none", "open"],
    }


def test_what_is_incomplete_comes_first_in_every_view_until_it_is_dismissed(ledger):
    books = ledger(txn("2026-01-05", "Rent", "-900.00"))
    books.statement("2026-01-05,RENT,-900.00\n2026-01-06,SMUDGED,twelve\n2026-01-07,FEE,-1.00")
    site = Site(books.path)
    for address in site.every_view():
        first = site.view(**address, time="2030").select_one(".tabs + *")
        assert "Row 3 of bank.csv was never considered" in text_of(first), address
    assert "needs a reason" in site.press(site.view(), "Dismiss", 422)["message"]
    site.press(site.view(), "Dismiss", why="A heading")
    assert not site.view().select("#incomplete")


def test_an_empty_ledger_says_how_to_start(ledger):
    site = Site(ledger(header="").path)
    assert site.view().select_one(".start a")["href"].endswith("view=import")
    assert site.view("close").select(".start")
    assert "no transactions" in site.view("ratios").text
    assert all(site.view(**address).select(".tabs") for address in site.every_view())


def test_a_ledger_that_is_not_set_up_names_the_command_and_offers_no_write(tmp_path):
    path = tmp_path / "main.beancount"
    path.write_text('2020-01-01 custom "fava-extension" "fava_beanrecon"\n')
    site = Site(path)
    assert "beanrecon init main.beancount" in site.view().text
    assert not any(site.view(**address).select("form") for address in site.every_view())


@pytest.mark.parametrize(
    ("address", "said"),
    [
        ({"view": "nonsense"}, "no view called"),
        ({"view": "reconcile", "show": "../x"}, "no list called"),
        ({"view": "close", "month": "2026-13"}, "not a month"),
        ({"view": "ratios", "span": "week"}, "not a span"),
        ({"view": "overview", "time": "someday"}, "time filter"),
        ({"view": "assets", "show": "x"}, "no report called"),
    ],
)
def test_a_bad_address_is_explained(example, address, said):
    assert said in example.view(**address).text


def test_filters_narrow_the_list_and_never_change_a_match(ledger):
    books = ledger(txn("2026-01-29", "Cheque 2004", "-800.00", other="Expenses:Rent"))
    books.statement("2026-01-02,FEE,-3.00\n2026-02-03,CHECK 2004,-800.00")
    site = Site(books.path)
    whole = site.item("CHECK 2004", show="all")
    for narrowing in ({"time": "2026-02"}, {"account": "Expenses:Rent"}, {"q": "rent 800"}):
        page = site.view("reconcile", show="all", **narrowing)
        [item] = page.select(".item")
        assert (item["id"], text_of(item)) == (whole["id"], text_of(whole))
        assert (counts(page)["Timing"], counts(page)["Unmatched"]) == ("1", "0")
    assert "hides 1 item" in site.view("reconcile", account="Card").text
    assert all("time=2026-02" in tab["href"] for tab in site.view(time="2026-02").select(".tabs a"))


def test_a_long_list_comes_in_pages_that_lose_nothing_and_a_case_stays_whole(ledger):
    books = ledger()
    books.statement("\n".join(f"2026-01-{day % 28 + 1:02},CORNER CAFE,-{day + 1}.17" for day in range(60)))
    site = Site(books.path)
    pages = [site.view("reconcile", page=number) for number in (1, 2, "9" * 30)]
    assert [len(page.select(".item")) for page in pages] == [25, 25, 10]
    assert len({item["id"] for page in pages for item in page.select(".item")}) == 60
    assert len(pages[2].select_one(".case")["data-groups"].split()) == 60


def test_an_item_shows_its_reason_confidence_candidates_and_source(example):
    item = example.item("Candidate 1")
    assert re.search(r"Ambiguous .* \d\d% sure", text_of(item.select_one(".verdict")))
    assert len(item.select(".candidate")) == 2
    link = item.select_one(".candidate a.source")
    path, line = re.search(r"file_path=.*%2F(.*)&line=(\d+)", link["href"]).groups()
    written = (example.path.parent / "books" / path).read_text().splitlines()[int(line) - 1]
    assert "Assets:Bank:Checking" in written


def test_the_confidence_leads_to_the_evidence(example):
    link = example.item("CHECK 2007").select_one(".verdict a")["href"]
    evidence = example.view(**dict(parse_qsl(urlsplit(link).query))).select(".checks .heading")
    assert any("2007" in clue.text and text_of(clue).endswith("For") for clue in evidence)


def test_a_statement_that_has_not_come_is_named_before_the_results(example):
    narrowed = [example.view("reconcile", month="2026-04"), example.view("reconcile", time="2026-04")]
    for page in (example.view(), *narrowed):
        assert "No statement of Liabilities:Card reaches into 2026-04" in page.select_one(".tabs + *").text
    assert not example.view("reconcile", month="2026-03").select("#awaited")
    assert not example.view("reconcile", time="2026-Q1").select("#awaited")


def test_the_items_that_one_click_books_are_named(example):
    named = [text_of(each) for each in example.view("reconcile").select("#allowed li")]
    assert [each.split(" to ")[0] for each in named] == [
        "2026-04-24 ACH CREDIT CEDAR HILL SCHOOL INV-1056 7,350.00",
        "2026-04-30 MONTHLY SERVICE FEE -15.00",
    ]


def test_a_rule_that_books_is_not_said_to_have_settled_nothing(example):
    rows = example.view("reconcile", show="rules").select("tbody tr")
    assert [bool(row.select_one(".amount").text) for row in rows] == ["confirm" in row.text for row in rows]
    assert len(rows) == 3


def test_a_guess_is_called_one_and_is_not_the_highlighted_answer(example):
    statement = [("may.csv", "Date,Description,Amount\n2026-05-01,ZZYZX,-9.00\n")]
    example.post(
        action="import", version=example.version(), files=statement, **for_each(statement, {"account": BANK})
    )
    guessed, known = example.item("ZZYZX"), example.item("MONTHLY SERVICE FEE")
    assert "Only a guess" in guessed.text
    assert (len(guessed.select(".primary")), len(known.select(".primary"))) == (0, 1)


def test_a_large_ledgers_first_list_does_not_wait_for_suggestions(example, monkeypatch):
    monkeypatch.setattr("fava_beanrecon.snapshot._QUICK_TO_LEARN", 0)
    with monkeypatch.context() as patch:
        patch.delattr("beanrecon.actions.booking.proposals.learn")
        first = example.item("PRINTING FEE")
    assert first.select("[data-pending]")
    assert first.select_one("[value=book]").has_attr("disabled")
    for page in (example.view("reconcile", suggest="true"), example.view("reconcile")):
        assert page.select("[value='Expenses:Fees:Bank'][role=combobox]")
        assert not page.select("[data-pending], [href*=suggest]")


def test_a_broken_order_stops_the_suggestions_and_not_the_review(ledger):
    books = ledger('2026-01-01 custom "recon-order" "ORD-1"\n')
    books.statement("2026-01-05,FEE,-3.00")
    item = Site(books.path).item("FEE")
    assert "main.beancount:" in item.select_one(".bad").text
    assert item.select("[value=confirm]")


def test_the_figures_are_those_of_the_command_line(example):
    printed = run("ratios", example.path, "--month", "2026-03").output
    row = example.view("ratios", month="2026-03").select_one("#ratio-working_capital")
    value = text_of(row.select("summary .amount")[-1])
    assert re.search(rf"Working capital.* {re.escape(value)}", printed)
    assert "current_assets - current_liabilities" in row.text
    assert row.select("svg")
    rent = example.view("spending", account="Expenses:Rent")
    assert text_of(rent.select_one(".big")) == "2,400.00"
    assert len(rent.select(".categories details")) == 1


def test_the_packet_and_its_tables_download(example):
    view = example.view("close", month="2026-03")
    links = [link["href"] for link in view.select("#packet-month [data-remote], #tables [data-remote]")]
    page, workbook, archive, *tables = map(example.client.get, [*links[:4], *links[-2:]])
    assert workbook.headers["Content-Disposition"] == 'attachment; filename="2026-03-packet.xlsx"'
    files = zipfile.ZipFile(io.BytesIO(archive.data)).namelist()
    assert {f"2026-03-{link.rpartition('=')[2]}.csv" for link in links[3:]} <= set(files)
    for span, label in (("quarter", "2026-Q1"), ("year", "2026")):
        assert f"Close of {label}<" in example.client.get(view.select_one(f"#packet-{span} a")["href"]).text
    assert "Close of 2026-03" in page.text
    assert tables
    assert all(table.mimetype == "text/csv" for table in tables)
    assert example.client.get(f"{example.address}packet?month=2026-03&table=x").status_code == 404
