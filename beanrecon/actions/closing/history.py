"""Compare the locks with those of a git commit. Only git shows one that went along with its seal."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from beancount.core import data
from beancount.parser import parser

from beanrecon.actions.closing.model import attribution
from beanrecon.books import Books
from beanrecon.core.errors import LedgerError, Refusal
from beanrecon.store.closes import Close, read_closes, substance
from beanrecon.store.disk import FOLDER
from beanrecon.store.folder import INDEX
from beanrecon.store.git import GitFailed, ask_git, is_committed, is_in_repository
from beanrecon.store.records import BrokenRecord, Log
from beanrecon.store.renames import Renames
from beanrecon_importers.remedies import Omit, Remedy


class LockChanges(NamedTuple):
    """What has happened to the locks since a commit."""

    errors: list[LedgerError]
    reopened: list[LedgerError]  # allowed and on record, but a reviewer should see them


def lock_changes_since(books: Books, base: str | None = None) -> LockChanges:
    """The locks that were removed, edited or reopened since `base`; by default HEAD, if there is one.

    Refused if the books are in git and git can't make the comparison.
    """
    folder = (books.folder or books.path.parent / FOLDER).resolve()  # a linked folder has its own history
    try:
        commit = _commit_to_compare(books, folder, base)
        return _changes(books, folder, commit) if commit else LockChanges([], [])
    except GitFailed as failure:
        raise Refusal(f"The locks in {folder} can't be compared with a commit. {failure}") from failure


def _commit_to_compare(books: Books, folder: Path, base: str | None) -> str | None:
    if not (base or is_in_repository(folder)):
        return None
    wanted = f"{base or 'HEAD'}^{{commit}}"
    commit = ask_git(
        _nearest_existing(folder), "rev-parse", "--verify", "--quiet", "--end-of-options", wanted
    )
    if base and not commit:
        raise Refusal(
            f"git finds no commit {base!r} for {folder}.", Remedy("Fetch it first, or {}.", Omit("base"))
        )
    if commit and books.closes and ask_git(folder, "check-ignore", INDEX) and is_committed(books.path):
        raise Refusal(f"git ignores {folder}, so its locks can't be compared. Commit it with the ledger.")
    return commit and commit.strip()


def _nearest_existing(folder: Path) -> Path:
    return next(each for each in (folder, *folder.parents) if each.is_dir())


def _changes(books: Books, folder: Path, commit: str) -> LockChanges:
    changes = LockChanges([], [])
    place = {"filename": str(books.folder / INDEX if books.folder else books.path), "lineno": 1}
    for close in _locks_at(folder, commit):
        record = books.log.get(close.record.id)
        remedy = "Restore it from git. To change the month, run `beanrecon reopen`."
        if record is None:
            changes.errors.append(LedgerError.at(place, f"The lock on {close.month} was removed. {remedy}"))
        elif reopening := books.log.ended_by.get(record.id):
            if ask_git(folder, "grep", "--quiet", "-F", "-e", reopening.id, commit, "--", ".") is None:
                changes.reopened.append(
                    LedgerError.at(reopening.source, attribution(f"{close.month} was reopened", reopening))
                )
        elif _edited(books, close):
            remedy += " For an account's new name, run `beanrecon rename`."
            message = f"The lock on {close.month} was edited. {remedy}"
            changes.errors.append(LedgerError.at(record.source, message))
    return changes


def _edited(books: Books, then: Close) -> bool:
    now = books.log.get(then.record.id)
    assert now is not None
    try:
        pairs = [
            (then.record.rows(key), now.rows(key)) for key in ("transactions", "lines", "balances", "bank")
        ]
    except BrokenRecord:
        return True
    for pair in pairs:
        if pair[0] == pair[1]:
            continue
        old, new = (Counter(substance(row, books.renames) for row in rows) for rows in pair)
        if old != new:
            return True
    return (now.kind, now.date) != (then.record.kind, then.record.date)


def _locks_at(folder: Path, commit: str) -> Iterator[Close]:
    def parsed(name: str) -> tuple[list[data.Custom], list[str]]:
        entries, _, options = parser.parse_string(_text_at(folder / name, commit))
        return [entry for entry in entries if isinstance(entry, data.Custom)], options["include"]

    for name in parsed(INDEX)[1]:
        if name.startswith("closes/"):
            log = Log(parsed(name)[0])
            # Read alone, a lock also stands in for the one that it follows, which has a file of its own.
            yield from (close for close in read_closes(log, (), Renames(log, ()))[0] if close.is_readable)


def _text_at(file: Path, commit: str) -> str:
    """A file as it was in a commit, or "" if it was not in it."""
    start = _nearest_existing(file.parent)
    name = file.relative_to(start).as_posix()
    if not ask_git(start, "ls-tree", "--name-only", commit, "--", name):
        return ""
    return ask_git(start, "show", f"{commit}:./{name}") or ""
