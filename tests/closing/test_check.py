import os
import shutil
import subprocess

import pytest

from tests.closing.months import ACCRUAL, import_february, january


def git(books, *words):
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"]
    subprocess.run(["git", *identity, *words], cwd=books.folder, check=True, capture_output=True)


def commit(books):
    git(books, "add", ".")
    git(books, "commit", "-m", "Books")


def lock_file(books):
    return next((books.folder / "recon" / "closes").iterdir())


@pytest.fixture
def closed(ledger, monkeypatch):
    books = january(ledger)
    books.run("close", "2026-01", "--lock", code=0)
    monkeypatch.chdir(books.folder)
    monkeypatch.delenv("GITHUB_WORKSPACE", raising=False)
    return books


@pytest.fixture
def committed(closed):
    if not shutil.which("git"):
        pytest.skip("git is not installed")
    git(closed, "init")
    closed.run("check", code=0)  # before the first commit
    commit(closed)
    return closed


def messages(books, *words, code):
    return [error["message"] for error in books.json("check", *words, code=code)["errors"]]


def test_a_change_is_annotated_at_its_file_and_line(closed, monkeypatch):
    assert closed.json("check", code=0) == {"errors": [], "warnings": [], "closed": ["2026-01"]}
    closed.edit("  Expenses:Rent", "  Expenses:Meals")
    line = next(at for at, text in enumerate(closed.path.read_text().splitlines(), 1) if "Oak" in text)
    assert closed.run("check", code=1).stdout.startswith(f"main.beancount:{line}: error: 2026-01 is closed")
    monkeypatch.setenv("GITHUB_WORKSPACE", str(closed.folder.parent))
    assert closed.run("check", "--format", "github", code=1).stdout.startswith(
        f"::error file={closed.folder.name}/main.beancount,line={line},title=beanrecon::2026-01 is closed"
    )


def test_no_text_can_start_another_workflow_command(closed):
    closed.file("a,b.beancount", 'option "100%\n::notice::x" "y"\n')
    closed.append('include "a,b.beancount"\n')
    first, _summary = closed.run("check", "--format", "github", code=1).stdout.splitlines()
    assert first.startswith("::error file=a%2Cb.beancount,") and "100%25%0A::notice" in first


def test_a_lock_taken_out_of_the_index_is_noticed(committed):
    index = committed.folder / "recon" / "index.beancount"
    committed.edit(f'include "closes/{lock_file(committed).name}"\n', "", index)
    (committed.folder / "recon" / "seals.beancount").write_text("")
    assert not committed.errors()
    assert "lock on 2026-01 was removed" in messages(committed, code=1)[0]
    commit(committed)
    assert "was removed" in messages(committed, "--base", "HEAD~", code=1)[0]


def test_a_lock_edited_to_match_is_noticed(committed):
    committed.edit("  Expenses:Rent", "  Expenses:Meals")
    committed.edit("Expenses:Rent", "Expenses:Meals", lock_file(committed))
    (committed.folder / "recon" / "seals.beancount").write_text("")
    committed.edit("  seal: ", "  ; seal: ", lock_file(committed))
    assert not committed.errors()
    assert "lock on 2026-01 was edited" in messages(committed, code=1)[0]


def test_a_recorded_renaming_may_reach_into_the_lock(committed):
    committed.run("rename", "Expenses:Rent", "Expenses:Premises", code=0)
    for path in (committed.path, lock_file(committed)):
        committed.edit("Expenses:Rent", "Expenses:Premises", path)
    assert messages(committed, code=0) == []


def test_a_reopening_is_a_warning_once(committed):
    committed.run("reopen", "2026-01", "--reason", "A late bill", "--by", "Owner", code=0)
    [warning] = committed.json("check", code=0)["warnings"]
    assert "2026-01 was reopened by Owner" in warning["message"] and "A late bill" in warning["message"]
    commit(committed)
    assert committed.json("check", code=0)["warnings"] == []


def test_an_unknown_base_is_refused(committed):
    assert "no commit 'nowhere'" in committed.run("check", "--base", "nowhere", code=2).stderr


def test_a_month_closed_on_one_branch_and_changed_on_another(committed):
    git(committed, "checkout", "-b", "closing")
    import_february(committed).run("close", "2026-02", "--lock", code=0)
    commit(committed)
    git(committed, "checkout", "-")
    committed.append(ACCRUAL.replace("01-31", "02-27"))
    committed.run(
        "rename", "Expenses:Fees", "Expenses:Charges", code=0
    )  # so that both sides add to the index
    commit(committed)
    git(committed, "merge", "closing", "-m", "Merge")
    [message] = messages(committed, "--base", "HEAD~", code=1)
    assert message.startswith("2026-02 is closed, but a transaction was added")


def test_books_in_a_subfolder_are_compared_inside_a_hook(committed, monkeypatch):
    top = committed.folder
    (top / "books").mkdir()
    git(committed, "mv", "main.beancount", "recon", "books")
    commit(committed)
    committed.folder, committed.path = top / "books", top / "books" / "main.beancount"
    committed.edit('include "recon/index.beancount"', "")
    monkeypatch.setenv("GIT_DIR", str(top / ".git"))
    assert "was removed" in messages(committed, code=1)[0]


def test_check_reports_a_plugins_malformed_entry_as_bean_check_does(ledger):
    books = january(ledger)
    (books.folder / "list_tags.py").write_text(
        "__plugins__ = ['run']\n"
        "def run(entries, options):\n"
        "    return [e._replace(tags=['x']) if hasattr(e, 'postings') else e for e in entries], []\n"
    )
    books.path.write_text('option "insert_pythonpath" "TRUE"\nplugin "list_tags"\n' + books.path.read_text())
    found = messages(books, code=1)
    assert found and all("Invalid data types" in message for message in found)
    assert messages(books, code=1) == found  # a second load in one process runs no check twice


def remove_lock(books):
    lock_file(books).unlink()
    index = books.folder / "recon" / "index.beancount"
    index.write_text("".join(line for line in index.read_text().splitlines(True) if "closes/" not in line))


@pytest.mark.parametrize(
    ("variable", "value", "cause"),
    [("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1", "dubious ownership"), ("PATH", "", "git is not installed")],
)
def test_check_refuses_when_git_cannot_compare(committed, monkeypatch, variable, value, cause):
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    monkeypatch.setenv(variable, value)
    assert cause in committed.run("check", code=2).stderr


def test_check_refuses_when_git_ignores_the_locks(closed):
    closed.file(".gitignore", "recon/\n")
    git(closed, "init")
    commit(closed)
    assert "git ignores" in closed.run("check", code=2).stderr


def test_check_follows_a_linked_folder(closed):
    (closed.folder / "data").mkdir()
    (closed.folder / "recon").rename(closed.folder / "data" / "acme")
    (closed.folder / "recon").symlink_to("data/acme")
    git(closed, "init")
    commit(closed)
    closed.run("check", code=0)
    remove_lock(closed)
    assert any("The lock on 2026-01 was removed" in message for message in messages(closed, code=1))


def test_consecutive_locks_are_each_compared_once(committed):
    import_february(committed).run("close", "2026-02", "--lock", code=0)
    commit(committed)
    assert committed.json("check", code=0) == {"errors": [], "warnings": [], "closed": ["2026-01", "2026-02"]}
    committed.run("reopen", "2026-01", "--reason", "A late bill", code=0)
    warnings = committed.json("check", code=0)["warnings"]
    assert [each["message"][:20] for each in warnings] == ["2026-01 was reopened", "2026-02 was reopened"]
