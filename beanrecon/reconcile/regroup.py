"""The groups after an answer, with only what it can reach worked out again."""

import datetime
from bisect import insort
from collections.abc import Iterable, Sequence, Set
from dataclasses import replace
from itertools import chain
from operator import attrgetter
from typing import NamedTuple, TypeVar

from beancount.core import data

from beanrecon.core.rows import Group, Row
from beanrecon.matching.pool import Pool
from beanrecon.reconcile.decided import Decided, follow_decisions, with_marks
from beanrecon.reconcile.engine import (
    Fixed,
    Given,
    Reconciled,
    SinceLoad,
    final_groups,
    group_rows,
    latest_groups,
    read_rows,
    reconciled_only,
)
from beanrecon.reconcile.naming import PostingIndex
from beanrecon.reconcile.pins import pinned_groups
from beanrecon.reconcile.rematch import Rematched, rematch, rows_in
from beanrecon.reconcile.shapes import accounts_of
from beanrecon.store.edits import dated
from beanrecon.store.postings import Posting
from beanrecon.store.statements import BankLine

# Everything is matched again up to so many open rows, counting two for each settled group to learn from.
MATCHED_WHOLE = 2_400
_HELD = "An answer has changed it, so it stays here until the whole ledger is checked."

_Row = TypeVar("_Row", bound=Row)
_InAccount = TypeVar("_InAccount", bound=Group | BankLine | Posting)


class Regrouped(NamedTuple):
    """The result after an answer, with the groups that it has removed and those that it has added."""

    reconciled: Reconciled
    gone: Set[Group]
    new: Set[Group]


class _Edited(NamedTuple):
    """The postings that an answer has removed and added."""

    gone: Set[Posting]
    new: Set[Posting]


def regroup(
    before: Reconciled, given: Given, added: Sequence[data.Transaction], removed: Sequence[data.Transaction]
) -> Regrouped | None:
    """The groups once transactions were added or removed, and the decisions or rules have changed.

    A group that stays as it was is the same object. None if a closed month's pairing may have changed.
    """
    fixed = before.fixed
    edited = _read_again(fixed.postings, given, {entry.date for entry in (*added, *removed)})
    if added or removed:
        if fixed.close_errors or not fixed.barred.isdisjoint(edited.gone):
            return None
        fixed = _with_postings(fixed, given, edited, added)
    size = sum(len(pool.bank) + len(pool.books) + 2 * len(pool.settled) for pool in before.pools)
    if size <= MATCHED_WHOLE or _may_add_or_remove_a_pool(before.pools, given, edited):
        after = group_rows(given, fixed)
    else:
        after = _group_in_part(before, given, fixed, edited)
    return _compared(before, after)


def _read_again(postings: list[Posting], given: Given, days: Set[datetime.date]) -> _Edited:
    """How the postings of some days have changed. A posting's id depends on no other day's."""
    transactions = given.contents.transactions
    then = (row for day in days for row in postings[dated(postings, day)])
    now = (row for day in days for row in read_rows(given, transactions[dated(transactions, day)]))
    old, new = ({(row.id, id(row.entry), row.index): row for row in rows} for rows in (then, now))
    return _Edited({old[key] for key in old.keys() - new}, {new[key] for key in new.keys() - old})


def _with_rows(rows: Sequence[_Row], gone: Set[Row], new: Iterable[_Row]) -> list[_Row]:
    """Rows in date order, without some and with others."""
    result = [row for row in rows if row not in gone] if gone else list(rows)
    for row in sorted(new, key=attrgetter("id")):
        insort(result, row, key=attrgetter("date"))
    return result


def _with_postings(fixed: Fixed, given: Given, edited: _Edited, added: Sequence[data.Transaction]) -> Fixed:
    """Follow the pins of new postings. All are followed again if these share a line with any other."""
    postings = _with_rows(fixed.postings, *edited)
    kept = [group for group in fixed.pinned if not edited.gone >= set(group.books)]
    pinned, errors = pinned_groups(added, reconciled_only(given, edited.new), given.lines, fixed.barred)
    touched = {*edited.gone, *(line for group in pinned for line in group.bank)}
    is_apart = all(each.bank and touched.isdisjoint(each.bank + each.books) for each in kept)
    only_added = {id(row.entry) for row in edited.new} <= set(map(id, added))
    if is_apart and only_added and not (errors or fixed.pin_errors):
        return fixed._replace(postings=postings, pinned=kept + pinned)
    pinned, errors = pinned_groups(
        given.contents.pinned, reconciled_only(given, postings), given.lines, fixed.barred
    )
    return fixed._replace(postings=postings, pinned=pinned, pin_errors=errors)


def _may_add_or_remove_a_pool(pools: Sequence[Pool], given: Given, edited: _Edited) -> bool:
    """A currency without statements has a pool only while it has postings."""
    gone, new = (accounts_of(reconciled_only(given, some)) for some in edited)
    return bool(gone - given.coverage.keys() or new - {(pool.account, pool.currency) for pool in pools})


def _group_in_part(before: Reconciled, given: Given, fixed: Fixed, edited: _Edited) -> Reconciled:
    """What `group_rows` does, for pools that are too large to match again within the time for an answer."""
    postings = before.postings
    if edited.gone or edited.new:
        postings = _with_rows(postings, edited.gone, reconciled_only(given, edited.new))
    decided = follow_decisions(
        given.decisions, given.lines, PostingIndex(postings), fixed.pinned, fixed.barred
    )
    paired_before, paired = rows_in(before.decided.groups), rows_in(decided.groups)
    left = (paired - paired_before) | edited.gone
    entered = (paired_before | set(reconciled_only(given, edited.new))) - paired - edited.gone
    pools = [_pool_after(pool, given, fixed, decided, left, entered, edited) for pool in before.pools]
    if named := _named_differently(before.decided, decided):
        entered.update(row for pool in pools for row in chain(pool.bank, pool.books) if row.id in named)

    old = list(chain(*before.matched))
    still_open = [group for group in old if group.is_open]
    change = rematch(pools, old, still_open, left, entered)
    since = _since_load(before.since_load, change)
    # Rules and decisions about single rows leave all other groups as they are.
    subject = {*still_open, *since.rematched, *_in_doubt(old, decided)}
    matched, groups, held = [], [*fixed.closed, *with_marks(decided.groups, decided)], set()
    for pool, found in zip(pools, before.matched, strict=True):
        own = [group for group in found if group not in change.gone] if change.gone else list(found)
        own += _of_pool(pool, change.new)
        final = final_groups(given, decided, pool, [group for group in own if group in subject])
        final, own_held = _held_for_review(final, since, decided)
        matched.append(own)
        groups += final + [group for group in own if group not in subject]
        held |= own_held
    return Reconciled(groups, postings, pools, matched, decided, given, fixed, since._replace(held=held))


def _pool_after(
    pool: Pool,
    given: Given,
    fixed: Fixed,
    decided: Decided,
    left: Set[Row],
    entered: Set[Row],
    edited: _Edited,
) -> Pool:
    """A pool without the rows that have left it, and with those that have entered."""

    def with_own(rows: Sequence[Row], kind: type[BankLine | Posting]) -> Sequence[Row]:
        gone, new = (
            _of_pool(pool, [row for row in some if isinstance(row, kind)]) for some in (left, entered)
        )
        return _with_rows(rows, set(gone), new) if gone or new else rows

    clearing = pool.clearing
    if (settings := given.settings.get(pool.account)) and settings.clearing and (edited.gone or edited.new):
        key = settings.clearing, pool.currency
        clearing = [row for row in fixed.postings if (row.account, row.currency) == key]
    closed = set(pool.settled).intersection(fixed.closed) if fixed.closed else ()
    return replace(
        pool,
        bank=with_own(pool.bank, BankLine),
        books=with_own(pool.books, Posting),
        clearing=clearing,
        settled=latest_groups([*closed, *_of_pool(pool, decided.groups)]),
        rejected=decided.rejected,
        declared=decided.declared,
    )


def _of_pool(pool: Pool, things: Iterable[_InAccount]) -> list[_InAccount]:
    return [each for each in things if (each.account, each.currency) == (pool.account, pool.currency)]


def _named_differently(before: Decided, after: Decided) -> set[str]:
    """The ids of the rows of which a rejection or a declaration was made, or was undone."""
    return {*chain(*before.rejected.keys() ^ after.rejected.keys()), *before.declared ^ after.declared}


def _in_doubt(groups: Iterable[Group], decided: Decided) -> list[Group]:
    rows = decided.doubts.keys()
    return [group for group in groups if not rows.isdisjoint(group.bank + group.books)] if rows else []


def _since_load(since: SinceLoad, change: Rematched) -> SinceLoad:
    settled = {group.id for group in change.gone - since.rematched if not group.review}
    return SinceLoad((since.rematched - change.gone) | set(change.new), since.were_settled | settled)


def _held_for_review(
    groups: Iterable[Group], since: SinceLoad, decided: Decided
) -> tuple[list[Group], set[Group]]:
    """The groups, and those of them that are put in review because a part of the evidence settles nothing.

    One stays settled if a person settled it, or if the last load had settled the same rows.
    """
    rematched, result, held = rows_in(since.rematched), [], set()
    for group in groups:
        rows = group.bank + group.books
        is_decided = any(decided.marks[row].id == group.settled_by for row in rows if row in decided.marks)
        if group.review or is_decided or rematched.isdisjoint(rows) or group.id in since.were_settled:
            result.append(group)
        else:
            result.append(replace(group, review=True, settled_by="", reason=f"{group.reason} {_HELD}"))
            held.add(result[-1])
    return result, held


def _compared(before: Reconciled, after: Reconciled) -> Regrouped:
    """The result, in which each group that is as it was is the earlier object."""
    old, now = set(before.groups), set(after.groups)
    gone, new = old - now, now - old
    by_content = {group.content: group for group in gone}
    same = {group: by_content[group.content] for group in new if group.content in by_content}
    since = after.since_load._replace(held={same.get(group, group) for group in after.since_load.held})
    after = after._replace(groups=list(map(same.get, after.groups, after.groups)), since_load=since)
    return Regrouped(after, gone.difference(same.values()), new.difference(same))
