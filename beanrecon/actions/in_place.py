"""Which changes can be followed in the loaded books, and what a write did to the ledger's files."""

import datetime
import os
from collections.abc import Container, Mapping, Set
from pathlib import Path
from typing import cast

from beancount import loader
from beancount.core import data
from beancount.ops import validation

from beanrecon.actions.change import BOOKED_BY, Change
from beanrecon.books import Books
from beanrecon.core.periods import last_day
from beanrecon.store import folder
from beanrecon.store.contents import group_entries
from beanrecon.store.edits import Edit, moved_assertions, read_ends
from beanrecon.store.loading import Options, has_other_plugins, with_files
from beanrecon.store.records import Kind, Record

_ANSWER_KINDS = (Kind.DECISION, Kind.BOOKING, Kind.RULE)


def fits_in_place(books: Books, change: Change, added: data.Directives, unchecked: Container[str]) -> bool:
    """Whether a change is an answer to which nothing but another plugin could object.

    `added` are its entries as they will be loaded, and `unchecked` the bookings that no plugin has seen yet.
    """
    if change.statements or not all(_is_answer(books, record) for record in change.records):
        return False
    if not (change.transactions or change.removals or change.opens):
        return True
    moved = _from_the_first_removal(books, change)
    last_closed = last_day(max(books.closed)) if books.closed else datetime.date.min
    transactions = [entry for entry in added if isinstance(entry, data.Transaction)]
    if change.removals and (transactions or change.opens):
        return False
    if not all(_is_plain_booking(entry) and entry.date > last_closed for entry in (*transactions, *moved)):
        return False
    if has_other_plugins(books.options) and any(each.meta[BOOKED_BY] not in unchecked for each in moved):
        return False  # an undo is not checked later
    if any(each.diff_amount is None for each, _ in moved_assertions(books.entries, added, change.removals)):
        return False
    # A later check's error goes in the log, and might quote an encrypted file.
    if books.encrypted_files:
        return False
    return not _account_errors(books, added)


def _is_answer(books: Books, record: Record) -> bool:
    ended = [books.log.get(name) for name in record.replaces]
    return all(
        each is not None and each.kind in _ANSWER_KINDS and each.action != "drop"
        for each in (ended if record.kind == Kind.UNDO else (record, *ended))
    )


def _is_plain_booking(entry: data.Directive) -> bool:
    is_booking = isinstance(entry, data.Transaction) and BOOKED_BY in entry.meta
    found = group_entries([entry])
    if not is_booking or found.has_assets or found.has_adjustments:  # only the plugin can check those
        return False
    return not any(posting.cost for posting in cast("data.Transaction", entry).postings)


def _first_removals(change: Change) -> dict[str, int]:
    lines = sorted((entry.meta["lineno"], entry.meta["filename"]) for entry in change.removals)
    return {name: line for line, name in reversed(lines)}


def _from_the_first_removal(books: Books, change: Change) -> data.Directives:
    """The entries that a change takes out, and those that follow one of them in its file."""
    first = _first_removals(change)
    in_files = [entry for entry in books.entries if entry.meta.get("filename") in first] if first else []
    return [entry for entry in in_files if entry.meta["lineno"] >= first[entry.meta["filename"]]]


def _account_errors(books: Books, added: data.Directives) -> list[data.BeancountError]:
    """What beancount says of new entries, given the days and currencies that their accounts are open to."""
    used = {each.account for entry in added if isinstance(entry, data.Transaction) for each in entry.postings}
    chart = [each for each in books.chart if each.account in used]
    entries = sorted([*chart, *added], key=data.entry_sortkey)
    return list(validation.validate(entries, books.options))


class WrittenFiles:
    """The files that a write is about to change, by the names that beancount gives them."""

    def __init__(self, books: Books, included: Mapping[Path, str], paths: Set[Path]) -> None:
        """`included` has the name of each of the ledger's files, by its resolved path."""
        assert books.folder is not None
        self._books, home = books, books.folder.resolve()
        new = paths - included.keys()
        # A new file outside the folder may be taken in by the user's own `include`, under any name.
        self.are_known = all(path.is_relative_to(home) for path in new)
        self._ends = {included[path]: _lines_in(path) + 1 for path in paths - new}
        self._ends |= {os.path.normpath(books.folder / os.path.relpath(path, home)): 1 for path in new}
        self.names = {*self._ends, str(books.folder / folder.INDEX)}
        self._others = set(included.values()) - self.names
        self._others_before = loader.compute_input_hash(self._others)

    def options_after(self) -> Options | None:
        """The ledger's options after the write, unless only a new load can tell what the ledger holds."""
        options = with_files(self._books.options, self.names)
        others_unchanged = loader.compute_input_hash(self._others) == self._others_before
        return options if self.are_known and others_unchanged else None

    def edit(self, change: Change) -> Edit | None:
        """What was written for a change that fits in place, read back from the ends of the files."""
        options = self.options_after()
        if options is None or (added := read_ends(self._ends | _first_removals(change), options)) is None:
            return None
        moved = _from_the_first_removal(self._books, change)
        return Edit(added, [entry for entry in moved if isinstance(entry, data.Transaction)], options)


def _lines_in(path: Path) -> int:
    content = path.read_bytes()
    is_unfinished = bool(content) and not content.endswith(b"\n")
    return content.count(b"\n") + int(is_unfinished)
