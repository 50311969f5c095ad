"""The example ledger, `make demo`, and the task guides, whose commands are run as they stand."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from decimal import ROUND_HALF_UP, Decimal
from pathlib import Path
from typing import NamedTuple

import pytest
from beancount.core import realization

from beanrecon.books import load_books
from tests.ledgers import run

ROOT = Path(__file__).parent.parent
EXAMPLE = ROOT / "example-ledger"
BIN = Path(sys.executable).parent


class Step(NamedTuple):
    command: str
    shown: list[str]
    output: str
    code: int


def copy_example(folder):
    return shutil.copytree(EXAMPLE, folder / EXAMPLE.name) / "main.beancount"


def as_json(*words):
    return json.loads(run(*words, "--json").stdout)


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def follow(page, patch):
    """Do as the page says: type its commands, press its keys and make its edits."""
    steps = []
    page = re.sub(r"^\*\*In Fava:.*?\n$", "", page, flags=re.DOTALL | re.MULTILINE)
    for prose, kind, block in re.findall(r"(.*?)^```(\w+)\n(.*?)^```", page, re.DOTALL | re.MULTILINE):
        if kind != "console":
            change = edit if kind == "diff" else append
            change(Path(re.search(r"`(\S+\.beancount)`", prose)[1]), block)
            continue
        keys = "".join(f"{key}\n" for key in re.findall(r"(?i)(?:press|type)\s`([^`]+)`", prose))
        for part in re.split(r"^\$ ", block, flags=re.MULTILINE)[1:]:
            command, *shown = part.splitlines()
            steps.append(Step(command, shown, *type_in(command, keys, patch)))
    return steps


def type_in(command, keys, patch):
    match shlex.split(command):
        case ["cd", folder]:
            patch.chdir(folder)
        case ["export", setting]:
            patch.setenv(*setting.split("="))
        case ["beanrecon", *words]:
            result = run(*words, input=keys)
            return result.output, result.exit_code
        case words:
            done = subprocess.run(words, capture_output=True, text=True, check=False)
            return done.stdout + done.stderr, done.returncode
    return "", 0


def edit(path, diff):
    lines = diff.splitlines(keepends=True)
    old, new = ("".join(line[1:] for line in lines if line[0] != other) for other in "+-")
    text = path.read_text(encoding="utf-8")
    assert text.count(old) == 1
    path.write_text(text.replace(old, new), encoding="utf-8")


def append(path, entries):
    path.write_text(f"{path.read_text(encoding='utf-8')}\n{entries}", encoding="utf-8")


def pattern(shown):
    """`...` stands for any lines when it is alone, and otherwise for a part of its line."""
    return "".join(
        r"(?:.*\n)*?" if line == "..." else ".*".join(map(re.escape, line.split("..."))) + "\n"
        for line in shown
    )


def follow_guide(name, folder):
    """A guide's steps as they went from that folder, and the ledger that they leave."""
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        patch.setenv("PATH", str(BIN), prepend=os.pathsep)
        page = (ROOT / "docs" / name).read_text(encoding="utf-8")
        return follow(page, patch), Path("main.beancount").resolve()


def new_checkout(tmp_path_factory):
    checkout = tmp_path_factory.mktemp("guide") / "checkout"
    copy_example(checkout)
    return checkout


@pytest.fixture(scope="module")
def starting(tmp_path_factory):
    return follow_guide("starting.md", new_checkout(tmp_path_factory))


@pytest.fixture(scope="module")
def existing_books(tmp_path_factory):
    return follow_guide("existing-books.md", new_checkout(tmp_path_factory))


@pytest.fixture(scope="module")
def monthly(tmp_path_factory):
    return follow_guide("monthly.md", new_checkout(tmp_path_factory))


@pytest.fixture(scope="module")
def year_end(starting, tmp_path_factory):
    _, ledger = starting
    return follow_guide(
        "year-end.md", shutil.copytree(ledger.parent, tmp_path_factory.mktemp("guide") / "home")
    )


def assert_balances(ledger, amounts):
    accounts = realization.realize(load_books(ledger).entries)
    found = {
        name: realization.get(accounts, name).balance.get_currency_units("USD").number for name in amounts
    }
    assert found == {name: Decimal(amount) for name, amount in amounts.items()}


@pytest.fixture
def example(tmp_path):
    return copy_example(tmp_path)


def test_the_example_loads_with_three_closed_months(example):
    books = load_books(example)
    assert books.errors == []
    assert sorted(books.closed) == ["2026-01", "2026-02", "2026-03"]


def test_april_has_the_problems_that_the_readme_lists(example):
    result = as_json("reconcile", example)
    found = [
        (group["bank"][0]["date"][-2:], Decimal(group["bank"][0]["amount"]), group["bucket"])
        for group in result["groups"]
        if group["review"]
    ]
    readme = (EXAMPLE / "README.md").read_text(encoding="utf-8")
    listed = re.findall(r"^\| (\d+) \| (\S+) \|.*\| `(\w+)`", readme, re.MULTILINE)
    assert result["complete"]
    assert len(found) == 8
    assert sorted(found) == [(day, Decimal(amount.replace(",", "")), kind) for day, amount, kind in listed]


def test_the_loan_payment_is_proposed_again_if_it_is_deleted(example):
    april = example.parent / "books/2026-04.beancount"
    april.write_text(re.sub(r'.*"Press loan payment"\n(  .*\n)+', "", april.read_text()))
    [entry] = as_json("book", example, "--accept-party", "loan", "--dry-run")["transactions"]
    assert re.search(r"Liabilities:Loan +419.42 USD\n  Expenses:Interest +75.58 USD", entry)


def test_every_control_has_its_data_and_one_has_a_finding(example):
    result = as_json("controls", example)
    assert [finding["check"] for finding in result["findings"]] == ["split_purchase"]
    assert result["not_checked"] == []


def test_only_the_cards_april_statement_is_not_imported(example):
    result = as_json("import", example, *sorted((example.parent / "statements").iterdir()))
    assert (result["added"], result["already_known"], result["skipped"]) == (12, 130, [])


@pytest.mark.parametrize("guide", ["starting", "existing_books", "monthly", "year_end"])
def test_a_guide_shows_real_output_and_no_command_is_refused(guide, request):
    steps, _ = request.getfixturevalue(guide)
    stale = [
        step
        for step in steps
        if step.code > 1 or (step.shown and not re.fullmatch(pattern(step.shown), step.output))
    ]
    assert not stale, "\n".join(f"$ {step.command}\n{step.output}" for step in stale)


def test_starting_from_nothing_locks_a_year_with_the_right_splits(starting):
    steps, ledger = starting
    assert {step.code for step in steps} == {0}
    books = load_books(ledger)
    assert books.errors == []
    assert len(books.closed) == len(list((ledger.parent / "books/2025").iterdir())) == 12
    owed = Decimal(210000)
    for _ in range(12):
        owed -= Decimal("1365.40") - (owed * Decimal("0.005")).quantize(Decimal("0.01"), ROUND_HALF_UP)
    gross = 8 * 5200 + 4 * 5460
    amounts = {
        "Liabilities:Mortgage": -owed,
        "Assets:Escrow": 12 * 320,
        "Income:Salary": -gross,
        "Expenses:Taxes:Social": gross * Decimal("0.0765"),
        "Assets:Retirement": gross * Decimal("0.05"),
    }
    assert_balances(ledger, amounts)


def test_existing_books_are_locked_with_their_text_and_equity_unchanged(existing_books):
    _, ledger = existing_books
    assert as_json("close", ledger, "2026-03")["locked"]
    assert ledger.read_bytes().startswith((EXAMPLE / "club/main.beancount").read_bytes())
    amounts = {
        "Assets:Bank:Checking": "1103.00",  # the bank's 1,253.00, less a cheque of 150
        "Equity:Opening-Balances": "-1840.00",
        "Expenses:Bank-Fees": "12.00",
    }
    assert_balances(ledger, amounts)


def test_the_monthly_routine_leaves_april_locked_with_the_right_balances(monthly):
    _, ledger = monthly
    assert as_json("close", ledger, "2026-04")["locked"]
    run("reconcile", ledger, code=0)
    amounts = {
        "Assets:Bank:Checking": "19408.98",  # the bank's 19,203.98, plus 650 in transit, less a cheque of 445
        "Liabilities:Card": "-681.90",
        "Assets:Receivable": "11595.00",  # two unpaid invoices, and 1,600 of a third
        "Liabilities:Loan": "-12536.85",
        "Assets:Refunds-Due": "119.00",
        "Expenses:Fees:Bank": "92.50",  # four monthly fees and the cheque book
    }
    assert_balances(ledger, amounts)
    assert (ledger.parent / "april.html").is_file()


def test_every_balance_of_april_has_support_after_the_monthly_routine(monthly):
    _, ledger = monthly
    lines = {line["account"]: line for line in as_json("close", ledger, "2026-04")["support"]}
    assert {line["difference"] for line in lines.values()} == {"0.00"}
    assert lines["Assets:Prepaid"]["balance"] == "990.00"
    assert lines["Liabilities:Accrued"]["balance"] == "-260.00"


def test_bean_check_fails_after_the_edit_and_is_quiet_after_the_reopen(year_end):
    steps, ledger = year_end
    edited, closed_again = (step for step in steps if step.command.startswith("bean-check"))
    assert edited.code == 1
    assert (closed_again.code, closed_again.output) == (0, "")
    assert "Reason: Year-end entries" in run("log", ledger, "--month", "2025-12", code=0).stdout


def test_the_years_end_leaves_one_month_of_each_adjustment_and_a_final_packet(year_end):
    _, ledger = year_end
    assert_balances(ledger, {"Expenses:Depreciation": "40.00", "Expenses:Insurance": "100.00"})
    assert as_json("packet", ledger, "2025")["locked"]
    assert (ledger.parent / "2025.xlsx").is_file()


def make_demo(commands, scratch):
    """Run `make demo` with the commands in that folder, and without installing anything."""
    scratch.mkdir()
    return subprocess.run(
        ["make", "--no-print-directory", "--old-file=.venv/run", "demo", f"BIN={commands}"],
        cwd=ROOT,
        env=os.environ | {"TMPDIR": str(scratch)},
        capture_output=True,
        text=True,
        check=False,
    )


needs_make = pytest.mark.skipif(not shutil.which("make"), reason="make is not installed")


@needs_make
def test_the_demo_succeeds_and_leaves_nothing_behind(tmp_path):
    before = contents(EXAMPLE)
    done = make_demo(BIN, tmp_path / "scratch")
    assert done.returncode == 0, done.stderr
    assert re.findall(r"^\$ beanrecon (\w+)", done.stdout, re.MULTILINE) == ["init", "import", "reconcile"]
    assert "11 items need review" in done.stdout
    assert contents(EXAMPLE) == before
    assert list((tmp_path / "scratch").iterdir()) == []


@needs_make
@pytest.mark.parametrize("refused", ["init", "import", "reconcile"])
def test_the_demo_fails_when_a_command_is_refused(tmp_path, refused):
    stand_in = tmp_path / "beanrecon"
    stand_in.write_text(f'#!/bin/sh\n[ "$1" != {refused} ] || exit 2\n')
    stand_in.chmod(0o755)
    done = make_demo(tmp_path, tmp_path / "scratch")
    assert done.returncode != 0
    assert done.stdout.splitlines()[-1].startswith(f"$ beanrecon {refused} ")
