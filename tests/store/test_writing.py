"""Writes that are killed, that race, and that meet in a git merge."""

import itertools
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from beanrecon.actions.change import Change
from beanrecon.actions.writer import Stale, editing
from tests.ledgers import BANK, HEADER, Ledger, run, txn

HEAD = "Date,Description,Amount\n"


def texts(books):
    return sorted(line.text for line in books.books().lines.values())


def test_init_only_appends_and_only_once(tmp_path):
    path = tmp_path / "main.beancount"
    original = HEADER.replace("\n", "\r\n").encode() + b"; no newline at the end"
    path.write_bytes(original)
    path.chmod(0o600)
    run("init", path, code=0)
    once = path.read_bytes()
    run("init", path, code=0)
    assert path.read_bytes() == once
    assert once.removeprefix(original).split(b"\r\n") == [
        *(b"", b"", b'plugin "beanrecon"', b'1970-01-01 custom "fava-extension" "fava_beanrecon"'),
        *(b'include "recon/index.beancount"', b""),
    ]
    assert path.stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize(
    ("text", "message"),
    [(HEAD + "2026-03-02,A,-1\n", "not a plain beancount"), ('include "**/*.beancount"\n', "second time")],
)
def test_init_refuses_what_it_would_break(tmp_path, text, message):
    path = tmp_path / "main.txt"
    path.write_text(text)
    assert message in run("init", path, code=2).stderr
    assert [*tmp_path.iterdir(), path.read_text()] == [path, text]


def test_two_ledgers_in_one_folder_keep_their_own_records(ledger):
    books = ledger()
    books.statement("2026-03-02,A,-1.00")
    other = books.file("home.beancount", HEADER)
    run("init", other, code=0)
    assert "No statements yet" in run("reconcile", other, code=0).stdout


def test_commands_ask_for_init(tmp_path):
    path, statement = tmp_path / "main.beancount", tmp_path / "a.csv"
    path.write_text(HEADER)
    statement.write_text(HEAD)
    assert "beanrecon init" in run("reconcile", path, code=2).stderr
    assert "beanrecon init" in run("import", path, statement, "--account", BANK, code=2).stderr


class Killed(BaseException):
    pass


def killed_at(step, monkeypatch, *words):
    """Run a command that dies at its nth flush or rename. Returns whether it got that far."""
    calls = itertools.count()

    def dying(function):
        def call(*arguments):
            if next(calls) == step:
                raise Killed
            return function(*arguments)

        return call

    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", dying(os.fsync))
        patch.setattr(Path, "replace", dying(Path.replace))
        try:
            run(*words)
        except Killed:
            return True
    return False


@pytest.mark.parametrize("logged_today", [False, True])
@pytest.mark.parametrize("command", ["import", "decide"])
def test_a_write_killed_at_any_step_leaves_a_ledger_that_loads_and_can_be_run_again(
    tmp_path, monkeypatch, command, logged_today
):
    for step in itertools.count():
        (tmp_path / str(step)).mkdir()
        books = Ledger(tmp_path / str(step), txn("2026-03-02", "Shell", "-49.10"))
        books.statement("2026-03-02,SHELL,-49.11")
        if logged_today:
            books.run("rules", "add", "confirm", "--prefix", "OTHER", code=0)
        words = {
            "import": (
                books.file("b.csv", HEAD + "2026-03-03,B,-2.00\n"),
                "--account",
                "Assets:New",
                "--open",
            ),
            "decide": (books.groups()[0]["id"], "book", "Expenses:New", "--open"),
        }[command]
        if not killed_at(step, monkeypatch, command, books.path, *words):
            break
        assert not books.errors()
        # If renaming had begun, this finishes the first answer, and finds nothing left to decide.
        books.run(command, *words, code=(0, 2) if command == "decide" else 0)
        assert not books.errors()
        summary = books.json("reconcile")["summary"]
        wanted = {"import": (2, 1, 2), "decide": (1, 2, 0)}[command]
        assert (summary["bank_lines"], summary["ledger_lines"], summary["needs_review"]) == wanted
    assert step >= 6


def test_a_killed_init_can_be_run_again(tmp_path, monkeypatch):
    for step in itertools.count():
        shutil.rmtree(tmp_path / "recon", ignore_errors=True)
        path = tmp_path / "main.beancount"
        path.write_text(HEADER)
        if not killed_at(step, monkeypatch, "init", path):
            break
        assert path.read_text() == HEADER
        run("init", path, code=0)
        assert "No statements yet" in run("reconcile", path, code=0).stdout
    assert step >= 6


def test_imports_at_once_lose_nothing(ledger):
    books = ledger()
    files = [
        books.file(f"{n}.csv", f"{HEAD}2026-03-02,SHARED,-1.00\n2026-03-0{n},OWN {n},-{n}.00\n")
        for n in (3, 4, 5)
    ]
    command = [sys.executable, "-m", "beanrecon", "import", books.path, "--account", BANK]
    running = [subprocess.Popen([*command, file], stdout=subprocess.DEVNULL) for file in files]
    assert [process.wait() for process in running] == [0, 0, 0]
    assert texts(books) == ["OWN 3", "OWN 4", "OWN 5", "SHARED"]


def test_a_write_from_a_stale_view_is_refused(ledger):
    books = ledger()
    seen = books.books()
    books.append("; saved in an editor\n")
    with pytest.raises(Stale), editing(books.path, loaded=seen, expect=seen.version):
        pass
    with editing(books.path) as writer:
        books.append("; saved again\n")
        with pytest.raises(Stale):
            writer.commit(Change(opens=["Assets:New"]))


@pytest.fixture
def branches(ledger):
    """A function that does one thing on each of two git branches, and merges them."""
    books = ledger(txn("2026-03-02", "Shell", "-49.10"))

    def git(*words):
        identity = "-c", "user.name=Test", "-c", "user.email=test@example.org", "-c", "commit.gpgsign=false"
        subprocess.run(["git", *identity, *words], cwd=books.folder, check=True, capture_output=True)

    def merged(one, other):
        git("init", "-b", "trunk")
        for branch, start, work in (
            ("trunk", [], None),
            ("one", ["trunk"], one),
            ("other", ["trunk"], other),
        ):
            git("checkout", "-B", branch, *start)
            if work:
                work()
            git("add", "main.beancount", "recon")
            git("commit", "-m", branch)
        git("merge", "one")
        assert not books.errors()

    return books, merged


@pytest.mark.parametrize(
    "second", ["2026-03-03,B,-2.00\n2026-03-04,C,-3.00", "2026-03-02,A,-1.00\n2026-03-03,B,-2.00"]
)
def test_imports_on_two_branches_merge_with_nothing_lost_or_doubled(branches, second):
    books, merged = branches
    first = "2026-03-02,A,-1.00\n2026-03-03,B,-2.00"
    merged(lambda: books.statement(first), lambda: books.statement(second))
    assert texts(books) == sorted({row.split(",")[1] for row in f"{first}\n{second}".splitlines()})


def test_one_movement_worded_differently_on_two_branches_is_flagged(branches):
    books, merged = branches
    merged(
        lambda: books.statement("2026-03-09,CAFE,-4.00"),
        lambda: books.statement("2026-03-09,CAFE 0042,-4.00"),
    )
    assert [group["cause"] for group in books.groups("duplicate")] == ["overlap"]


@pytest.mark.parametrize(("second", "settled"), [("confirm", True), ("reject", False)])
def test_decisions_on_two_branches_agree_or_go_to_review(branches, second, settled):
    books, merged = branches
    books.statement("2026-03-02,SHELL,-49.11")
    [group] = books.groups()
    merged(
        lambda: books.run("decide", group["id"], "confirm"), lambda: books.run("decide", group["id"], second)
    )
    assert all(each["review"] != settled for each in books.groups())
    if not settled:
        assert "disagree" in books.groups()[0]["reason"]
        books.run(
            "decide", group["bank"][0]["id"], "pair", group["ledger"][0]["id"], "--leave-difference", code=0
        )
        assert books.groups(review=True) == []


def test_a_line_booked_on_two_branches_goes_to_review(branches):
    books, merged = branches
    books.statement("2026-03-02,SHELL,-49.10\n2026-03-05,FEE,-5.00")
    [group] = books.groups(review=True)
    merged(*[lambda: books.run("decide", group["id"], "book", "Expenses:Fees", code=0)] * 2)
    [copy] = books.groups("duplicate", review=True)
    books.run("decide", copy["id"], "undo", code=0)
    assert books.json("reconcile", code=0)["summary"]["ledger_lines"] == 2


def test_renamed_roots_and_any_alphabet(ledger):
    header = 'option "name_assets" "Aktiva"\noption "name_expenses" "Aufwand"\n'
    books = ledger("2020-01-01 open Aktiva:Bank:बैंक EUR\n", header=header)
    books.statement("2026-03-02,A,-1.00\n2026-03-03,B,-2.00", account="Aktiva:Bank:बैंक")
    first, second = books.groups()
    books.run("decide", first["id"], "book", "Aufwand:Gebühr", "--open", code=0)
    file = books.folder / "books [2026].beancount"
    books.run("book", "--accept", second["bank"][0]["id"], "--to", "Aufwand:Gebühr", "--file", file)
    assert not books.errors()
    assert books.json("reconcile", code=0)["summary"]["matched"] == 2


def test_init_names_the_real_file_behind_a_link(tmp_path):
    real, link = tmp_path / "books/main.beancount", tmp_path / "main.beancount"
    real.parent.mkdir()
    real.write_text(HEADER)
    link.symlink_to(real)
    assert str(real) in run("init", link, code=2).stderr
