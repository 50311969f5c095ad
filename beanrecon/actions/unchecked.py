"""Bookings that were saved without a load of the whole ledger, and taking out those that a load rejects.

They are in the ledger like any other. A file beside the lock lists them until they have been checked, so that
the check is still made after a kill.
"""

import json
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from beancount.core import data

from beanrecon.actions.change import BOOKED_BY, Change
from beanrecon.actions.deciding.undoing import undo
from beanrecon.actions.validation import check, error_key, new_errors
from beanrecon.books import Books, books_of
from beanrecon.core.errors import Refusal
from beanrecon.core.ids import digest
from beanrecon.core.rows import Group
from beanrecon.store.disk import FOLDER, FileBatch
from beanrecon.store.loading import Parsed, place_of, process
from beanrecon.store.records import Kind

_ROWS = "rejected"  # on the undo of a rejected booking: the ids of the rows that it had settled
_LONGEST_REASON = 500
_SHORTEST_PAUSE = 1.0  # seconds
_LOADED_A_SECOND = 6_000  # transactions


class Unchecked(NamedTuple):
    """What the list holds."""

    errors: list[str]  # a digest of each error that the ledger had before them
    bookings: dict[str, list[str]]  # by record, oldest first: a digest of each transaction


def read_unchecked(ledger: Path) -> Unchecked:
    """The bookings that await a check."""
    try:
        return Unchecked(*json.loads(_path(ledger).read_bytes()))
    except (FileNotFoundError, ValueError):
        return Unchecked([], {})


def add_unchecked(books: Books, added: Iterable[data.Directive]) -> None:
    """List the bookings among these entries, which are about to be written."""
    if new := _by_record(added):
        errors, bookings = read_unchecked(books.path)
        bookings_after = bookings | {name: _digests(entries) for name, entries in new.items()}
        listed = Unchecked(errors if bookings else _error_digests(books), bookings_after)
        with FileBatch(books.path) as batch:
            batch.replace(_path(books.path), json.dumps(listed).encode())


def clear_unchecked(ledger: Path) -> None:
    """Note that every booking has been checked."""
    _path(ledger).unlink(missing_ok=True)


def pause_before_check(books: Books) -> float:
    """The seconds without an answer after which the answers so far are checked.

    It is about as long as a load takes, so that a run of answers is not slowed by one after another.
    """
    return _SHORTEST_PAUSE + len(books.contents.transactions) / _LOADED_A_SECOND


def take_out_rejected(books: Books, unchecked: Unchecked, parsed: Callable[[], Parsed]) -> Change:
    """The undoing of each listed booking that gives these newly loaded books an error.

    One that the user has since edited, moved or closed the month on stays, and so does its error.
    """
    if not Counter(_error_digests(books)) - Counter(unchecked.errors):
        return Change()
    in_ledger = _by_record(parsed().entries)
    intact = {
        name: in_ledger[name]
        for name, digests in unchecked.bookings.items()
        if _digests(in_ledger.get(name, [])) == digests and _can_undo(books, name)
    }
    change = Change()
    for name, error in _rejected(books, intact, parsed()).items():
        change += _undo_rejected(books, name, error)
    return change


def rejection_of(books: Books, group: Group) -> str:
    """Why an open item's last booking was taken out again, or ""."""
    reasons = books.derived(_rejections)
    found = (reasons[row.id] for row in group.bank + group.books if row.id in reasons)
    return next(found, "") if group.review else ""


def _rejections(books: Books) -> dict[str, str]:
    return {name: record.why for record in books.log.live(Kind.UNDO) for name in record.text(_ROWS).split()}


def _rejected(
    books: Books, bookings: Mapping[str, Sequence[data.Transaction]], parsed: Parsed
) -> dict[str, data.BeancountError]:
    """The bookings that a trial load would have refused, had each been tried in its turn."""
    if not bookings:
        return {}

    def errors_with(kept: Collection[str]) -> Sequence[data.BeancountError]:
        without = {place_of(each) for name, some in bookings.items() if name not in kept for each in some}
        return books_of(*process(parsed, without=without)).errors

    standing = errors_with(())
    kept = list(bookings)
    rejected: dict[str, data.BeancountError] = {}
    errors = new_errors(standing, books.errors)
    while errors and kept:
        blamed = {name: error for error in errors if (name := _booking_named_by(error)) in kept}
        if not blamed:
            # No error names a booking, so look for the first one with which there is any.
            at = bisect_left(
                range(len(kept) - 1),
                True,
                key=lambda last: bool(new_errors(standing, errors_with(kept[: last + 1]))),
            )
            blamed = {kept[at]: (new_errors(standing, errors_with(kept[: at + 1])) or errors)[0]}
        rejected |= blamed
        kept = [name for name in kept if name not in blamed]
        errors = new_errors(standing, errors_with(kept)) if kept else []
    return rejected


def _booking_named_by(error: data.BeancountError) -> str:
    metas = (error.source, getattr(error.entry, "meta", None))
    return next((str(meta[BOOKED_BY]) for meta in metas if meta and BOOKED_BY in meta), "")


def _can_undo(books: Books, name: str) -> bool:
    try:
        change = undo(books, [books.log.find(name)])
        check(books, change, lambda _: False)
    except Refusal:
        return False
    return True


def _undo_rejected(books: Books, name: str, error: data.BeancountError) -> Change:
    why = f"A booking was taken out again, since it gave the ledger an error: {error.message}"
    why = why[:_LONGEST_REASON]
    change = undo(books, [books.log.find(name)], why)
    booked = (row for row in books.postings if row.entry.meta.get(BOOKED_BY) == name)
    groups = {books.group_of[row] for row in booked if row in books.group_of}
    rows = " ".join(sorted(row.id for group in groups for row in group.bank + group.books))
    return replace(change, records=[replace(each, fields={_ROWS: rows}) for each in change.records])


def _by_record(entries: Iterable[data.Directive]) -> dict[str, list[data.Transaction]]:
    found: dict[str, list[data.Transaction]] = {}
    for entry in entries:
        if isinstance(entry, data.Transaction) and BOOKED_BY in entry.meta:
            found.setdefault(str(entry.meta[BOOKED_BY]), []).append(entry)
    return found


def _digests(entries: Iterable[data.Transaction]) -> list[str]:
    """What each transaction says, wherever it stands in its file."""

    def typed(meta: data.Meta | None) -> list[tuple[str, object]]:
        items = (meta or {}).items()
        return sorted(each for each in items if each[0] not in ("filename", "lineno") and each[0][0] != "_")

    found = []
    for entry in entries:
        head = entry.date, entry.flag, entry.payee, entry.narration, sorted(entry.tags), sorted(entry.links)
        postings = [(each.account, each.units, each.price, typed(each.meta)) for each in entry.postings]
        found.append(digest(repr((head, typed(entry.meta), postings))))
    return sorted(found)


def _error_digests(books: Books) -> list[str]:
    return [digest(repr(error_key(error))) for error in new_errors((), books.errors)]


def _path(ledger: Path) -> Path:
    return ledger.parent / FOLDER / f".{ledger.name}.unchecked.part"  # git ignores *.part
