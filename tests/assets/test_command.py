"""`beanrecon depreciation` and the plugin, as a user runs them."""

import csv
import json
import re
from pathlib import Path

import pytest
from beancount import loader
from click.testing import CliRunner

from beanrecon.cli import main
from tests.assets.ledgers import CONTRA, OPENS, purchase, sale

YEAR_END = '\n2027-12-31 * "Last"\n  Assets:Bank  1 USD\n  Equity:Opening\n'
ONE_ASSET = ["--cost", "40,000.00", "--class", "5", "--in-service", "2026-03-10"]


def command(*arguments):
    return CliRunner().invoke(main, ["depreciation", *map(str, arguments)], catch_exceptions=False)


@pytest.fixture
def ledger(tmp_path):
    def write(text):
        path = tmp_path / "main.beancount"
        path.write_text('plugin "beanrecon"\n' + OPENS + text, encoding="utf-8")
        return path

    return write


def test_json_has_the_schedule_and_its_source(ledger):
    done = command(ledger(purchase()), "--json")
    report = json.loads(done.stdout)
    (asset,) = report["assets"]
    assert (done.exit_code, report["complete"], report["notices"][0]["kind"]) == (0, True, "bonus_unstated")
    assert (asset["asset"], asset["convention"], asset["verified_tax_year"]) == ("server", "half-year", 2025)
    assert asset["source"].endswith("Table A-1")
    row = {"year": 2026, "percent": "20.00", "depreciation": "8000.00", "book_value": "32000.00"}
    assert asset["schedule"][0].items() >= row.items()


@pytest.mark.parametrize(
    ("report", "figure"),
    [
        ("schedule", "12,800.00"),
        ("register", "19,200.00"),
        ("roll-forward", "19,200.00"),
        ("disposals", "2,600.00"),
        ("form-4562", "14,400.00"),
        ("book-tax", "4,800.00"),
    ],
)
def test_every_report_comes_as_a_table_csv_and_json(ledger, report, figure):
    text = (
        purchase(book_life=5, bonus="FALSE")
        + purchase("old", 10000, bonus="FALSE")
        + sale("2027-06-01", 9000, "old")
        + YEAR_END
    )
    path = ledger(text)
    table, as_csv, as_json = (
        command(path, "--report", report, *form) for form in ([], ["--csv"], ["--json"])
    )
    assert [table.exit_code, as_csv.exit_code, as_json.exit_code] == [0, 0, 0]
    assert figure in table.stdout
    assert any(figure.replace(",", "") in row for row in csv.reader(as_csv.stdout.splitlines()))
    key = "assets" if report == "schedule" else report.replace("-", "_")
    assert figure.replace(",", "") in json.dumps(json.loads(as_json.stdout)[key])


@pytest.mark.parametrize(
    ("when", "accumulated"), [(["--year", 2026], "8000.00"), (["--month", "2026-04"], "1600.00")]
)
def test_the_register_as_of_a_year_or_month(ledger, when, accumulated):
    report = json.loads(
        command(ledger(purchase() + YEAR_END), "--report", "register", "--json", *when).stdout
    )
    assert report["register"][0]["accumulated"] == accumulated


def test_a_refused_asset_is_said_first_and_exits_1(ledger):
    path = ledger(purchase(macrs=6))
    done = command(path, "--json")
    (error,) = json.loads(done.stdout)["errors"]
    assert (done.exit_code, error["file"], error["line"]) == (1, "main.beancount", 8)
    assert command(path).stderr.startswith('main.beancount:8: Asset "server" is not depreciated')


def test_a_register_that_does_not_tie_exits_1(ledger):
    done = command(ledger(purchase() + YEAR_END.replace("Bank", "Fixed:Equipment")), "--report", "register")
    assert done.exit_code == 1
    assert "40,001.00 USD in the ledger" in done.stderr


@pytest.mark.parametrize(
    "report", ["schedule", "register", "roll-forward", "disposals", "form-4562", "book-tax"]
)
def test_a_ledger_with_no_assets(ledger, report):
    done = command(ledger(YEAR_END), "--report", report)
    assert (done.exit_code, "There are no assets" in done.stdout) == (0, True)


def test_appending_printed_entries_twice_posts_them_once(ledger):
    text = purchase() + sale("2027-06-01", 9000) + "2027-07-01 balance Expenses:Depreciation 14400.00 USD\n"
    text += command(ledger(text), "--report", "entries").stdout
    assert text.count("recon-generated") == 17
    assert command(ledger(text), "--report", "entries").stdout == ""
    assert loader.load_file(ledger(text))[1] == []


def test_an_id_can_not_run_in_a_spreadsheet(ledger):
    assert command(ledger(purchase("=1+1")), "--csv").stdout.splitlines()[1].startswith("'=1+1,")


@pytest.mark.parametrize(
    ("more", "convention", "first"),
    [
        ([], "half-year", "8000.00"),
        (["--convention", "mid-quarter"], "mid-quarter", "14000.00"),
        (["--fiscal-year-start", "4"], "mid-quarter", "2000.00"),
        (["--method", "SL", "--section-179", "10000", "--business-use", "75"], "half-year", "12000.00"),
        (["--listed", "car", "--bonus"], "half-year", "20300.00"),
        (["--bonus", "--acquired", "2025-01-02"], "half-year", "14400.00"),
    ],
)
def test_a_schedule_with_no_ledger(more, convention, first):
    (asset,) = json.loads(command(*ONE_ASSET, *more, "--json").stdout)["assets"]
    assert (asset["convention"], asset["schedule"][0]["depreciation"]) == (convention, first)


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        ([], "Name a ledger"),
        ([*ONE_ASSET, "--class", "6"], "not a MACRS class"),
        ([*ONE_ASSET, "--cost", "40,00"], "not an amount"),
        ([*ONE_ASSET, "--cost", "9000000", "--section-179", "5"], "above the year's limit"),
        ([*ONE_ASSET, "--report", "register"], "need a ledger"),
        (["LEDGER", "--cost", "5"], "assets are described in it"),
        (["LEDGER", "--asset", "sever"], 'no asset "sever"'),
        (["LEDGER", "--csv", "--json"], "Choose one"),
        (["LEDGER", "--report", "register", "--month", "March"], "not a month"),
        (["LEDGER", "--report", "register", "--month", "2026-03", "--year", "2026"], "Give one"),
    ],
)
def test_a_bad_request_is_refused(ledger, arguments, reason):
    done = command(*(ledger(purchase()) if each == "LEDGER" else each for each in arguments))
    assert (done.exit_code, done.stdout) == (2, "")
    assert reason in done.stderr


def test_the_manuals_examples_load(ledger):
    manual = (Path(__file__).parents[2] / "docs/reference/assets.md").read_text(encoding="utf-8")
    blocks = re.findall(r"```beancount\n(2[^`]*? \* [^`]*)```", manual)
    path = ledger("1980-01-01 open Assets:Bank:Checking\n" + "\n".join(blocks))
    report = json.loads(command(path, "--report", "disposals", "--json").stdout)
    assert report["errors"] == []
    assert [(each["asset"], each["gain"]) for each in report["disposals"]] == [
        ("server-1", "1640.00"),
        ("lathe", "-1785.00"),
    ]


@pytest.fixture
def closed_october(ledger, tmp_path, monkeypatch):
    """A server bought in March, in books whose first close is October's."""
    monkeypatch.setenv("BEANRECON_USER", "tester")
    receipt = '\n2026-10-05 * "Receipt"\n  Assets:Bank  100.00 USD\n  Income:Disposals\n'
    path = ledger(purchase().replace("Assets:Bank", "Equity:Opening") + receipt)
    statement = tmp_path / "october.csv"
    statement.write_text("Date,Description,Amount,Balance\n2026-10-05,Receipt,100.00,100.00\n")
    succeed("init", path)
    succeed("import", path, statement, "--account", "Assets:Bank", "--period", "2026-10-01..2026-10-31")
    succeed("close", path, "2026-10", "--lock")
    return path


def succeed(*arguments):
    done = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert done.exit_code == 0, done.output


def test_a_real_lock_survives_a_flip_to_mid_quarter(closed_october):
    with closed_october.open("a", encoding="utf-8") as file:
        file.write(purchase("late", 50000, "2026-11-20"))
        file.write(f"2026-11-01 balance {CONTRA} -6400.00 USD\n2026-12-01 balance {CONTRA} -13850.00 USD\n")
    assert loader.load_file(closed_october)[1] == []


def test_a_lock_survives_the_renaming_of_an_asset_account(closed_october):
    for old in ("Assets:Fixed:Equipment", CONTRA):
        succeed("rename", closed_october, old, old.replace("Equipment", "Machines"))
    closed_october.write_text(closed_october.read_text().replace("Equipment", "Machines"))
    assert loader.load_file(closed_october)[1] == []


def test_renaming_an_asset_account_takes_its_accumulated_depreciation_along(closed_october):
    closed_october.write_text(closed_october.read_text().replace("Equipment", "Machines"))
    assert "If Assets:Fixed:Equipment has a new name" in loader.load_file(closed_october)[1][0].message
    succeed("rename", closed_october, "Assets:Fixed:Equipment", "Assets:Fixed:Machines")
    assert loader.load_file(closed_october)[1] == []


def test_the_register_fits_a_terminal_and_says_whether_it_ties(ledger):
    text = purchase().replace("Purchase", "A long story " * 9) + YEAR_END
    lines = command(ledger(text), "--report", "register").stdout.splitlines()
    assert lines[3:5] == [
        "Assets:Fixed:Equipment",
        "  server                 5       2026-03-02   40,000.00     20,800.00    19,200.00   USD",
    ]
    assert "The register ties to the ledger." in lines
    untied = command(ledger(text.replace("Bank  1", "Fixed:Equipment  1")), "--report", "register")
    assert "The register does not tie to the ledger." in untied.stdout


def test_cost_that_left_with_no_disposal_is_pointed_out(ledger):
    by_hand = '\n2027-06-01 * "Sold"\n  Assets:Fixed:Equipment  -40000 USD\n  Assets:Bank\n'
    (notice,) = json.loads(command(ledger(purchase(bonus="FALSE") + by_hand), "--json").stdout)["notices"]
    assert (notice["kind"], "holds 40,000.00 less" in notice["message"]) == ("cost_missing", True)
    sold = purchase(bonus="FALSE") + sale("2027-06-01", 9000)
    assert json.loads(command(ledger(sold), "--json").stdout)["notices"] == []
