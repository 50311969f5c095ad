"""What `Books.with_change` does: new books that share all that an answer has left as it was."""

import dataclasses
from bisect import bisect_left, insort
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TypeVar

from beancount.core import data

from beanrecon.books import Books, dropped_lines, group_order, last_date
from beanrecon.core.periods import last_day, month_of, months_between
from beanrecon.core.rows import Group
from beanrecon.invoices.subledger import Changes, Context, subledgers_after
from beanrecon.reconcile.decided import read_decisions
from beanrecon.reconcile.proof import proofs_after
from beanrecon.reconcile.regroup import Regrouped, regroup
from beanrecon.reconcile.rematch import rows_in
from beanrecon.reconcile.rule_text import RULE_TYPE, read_rules
from beanrecon.reconcile.shapes import postings_of
from beanrecon.reconcile.sub_accounts import find_sub_accounts
from beanrecon.store.contents import Contents, group_entries, journal
from beanrecon.store.edits import Edit, contents_with, dated, loaded_with
from beanrecon.store.postings import is_opening
from beanrecon.store.records import RECORD_TYPE, Kind, Log
from beanrecon.store.renames import Renames
from beanrecon.store.roles import Roles
from beanrecon.store.settings import read_account_settings

_Key = TypeVar("_Key")


def updated(books: Books, edit: Edit) -> Books | None:
    """The books after an edit, or None if it changes what only a load works out."""
    added = group_entries(edit.added)
    contents = contents_with(books.contents, added, edit.removed)
    log = Log(contents.customs.get(RECORD_TYPE, ()))
    renames = Renames(log, contents.opens)
    settings = read_account_settings(contents.opens)[0] if added.opens else books.settings
    rules, rule_errors = read_rules(contents.customs.get(RULE_TYPE, ()), log, renames, contents.opens)
    decisions, decision_errors = read_decisions(log, renames)
    today = last_date(contents, books.coverage.values())
    known = {error.message for error in books.errors}
    if (
        not all(error.message in known for error in (*log.errors, *rule_errors, *decision_errors))
        or dropped_lines(decisions) != books.dropped
        or added.has_assets
        or added.has_adjustments
        or (books.adjustments and group_entries(edit.removed).has_adjustments)
        or ((books.depreciation or books.adjustments) and today != books.today)
        or (added.opens and log.live(Kind.RENAME))
        or (
            added.opens
            and find_sub_accounts(contents, settings, books.coverage, books.closes, renames)
            != books.sub_accounts
        )
    ):
        return None
    given = books.reconciled.given._replace(
        contents=contents, settings=settings, renames=renames, decisions=decisions, rules=rules
    )
    regrouped = regroup(books.reconciled, given, added.transactions, edit.removed)
    if regrouped is None or regrouped.reconciled.errors != books.reconciled.errors:
        return None
    shown = journal(edit.added, contents, imported=())
    entries, errors = loaded_with(books.entries, books.errors, edit._replace(added=shown))
    after = dataclasses.replace(
        books,
        options=edit.options,
        entries=entries,
        errors=errors,
        contents=contents,
        settings=settings,
        log=log,
        renames=renames,
        rules=rules,
        today=today,
        reconciled=regrouped.reconciled,
        updated=True,
        parsed=None,
    )
    vars(after).update(_cached_parts_after(books, after, regrouped, added, edit.removed))
    return after


def _cached_parts_after(
    before: Books, after: Books, regrouped: Regrouped, added: Contents, removed: Sequence[data.Transaction]
) -> dict[str, object]:
    """Those cached properties that `before` has worked out, brought up to date."""
    _, gone, new = regrouped
    chart = sorted([*before.chart, *added.opens.values()], key=data.entry_sortkey)
    parts: dict[str, object] = {
        "chart": chart,
        "encrypted_files": before.encrypted_files,
        "open_groups": [
            *(group for group in before.open_groups if group not in gone),
            *sorted((group for group in new if group.is_open), key=group_order),
        ],
    }
    if "subledgers" in vars(before):
        paired_anew = [row.entry for group in gone | new for row in postings_of(group.books)]
        parts["subledgers"] = subledgers_after(
            before.subledgers,
            Roles(chart, after.options),
            Context(after.entries, after.unordered_groups),
            Changes(added.transactions, removed, paired_anew),
        )
    if "groups" in vars(before):
        parts["groups"] = groups = list(before.groups)
        for group in gone:
            del groups[bisect_left(groups, group_order(group), key=group_order)]
        for group in new:
            insort(groups, group, key=group_order)
    if "groups_by_id" in vars(before):
        ids = [group.id for group in gone]
        parts["groups_by_id"] = _Amended(before.groups_by_id, ids, {group.id: group for group in new})
    if "group_of" in vars(before):
        group_of = {row: group for group in new for row in group.bank + group.books}
        parts["group_of"] = _Amended(before.group_of, rows_in(gone), group_of)
    if "proofs" in vars(before) and not _moves_an_opening(after, [*added.transactions, *removed]):
        proofs = proofs_after(before.proofs, after.coverage, gone, new)
        if proofs is not None:
            parts["proofs"] = proofs
    return parts


class _Amended(Mapping[_Key, Group]):
    """A large index of groups with a few changes. To copy it for each answer would be slow."""

    def __init__(self, before: Mapping[_Key, Group], gone: Iterable[_Key], new: Mapping[_Key, Group]) -> None:
        self._base: Mapping[_Key, Group] = before
        self._changes: dict[_Key, Group | None] = {}
        if isinstance(before, _Amended):
            self._base, self._changes = before._base, dict(before._changes)
        self._changes.update(dict.fromkeys(gone))
        self._changes.update(new)

    def __getitem__(self, key: _Key) -> Group:
        group = self._changes[key] if key in self._changes else self._base[key]
        if group is None:
            raise KeyError(key)
        return group

    def __iter__(self) -> Iterator[_Key]:
        yield from (key for key in self._base if key not in self._changes)
        yield from (key for key, group in self._changes.items() if group)

    def __len__(self) -> int:
        return sum(1 for _ in self)


def _moves_an_opening(books: Books, edited: Sequence[data.Transaction]) -> bool:
    """Whether these transactions come before an account's start, or before a yearly closing entry."""
    if not edited:
        return False
    first, transactions = min(entry.date for entry in edited), books.contents.transactions
    touched = {posting.account for entry in edited for posting in entry.postings}
    touched.update([parent for (name, _), parent in books.sub_accounts.items() if name in touched])
    starts = [each.start for each in books.coverage.values() if each.account in touched]
    month_ends = map(last_day, months_between(month_of(first), month_of(books.today)))
    candidates = [*edited, *(entry for day in month_ends for entry in transactions[dated(transactions, day)])]
    equity = books.options["name_equity"]
    return any(first < start for start in starts) or any(is_opening(entry, equity) for entry in candidates)
