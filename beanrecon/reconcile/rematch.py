"""Match again the rows that an answer can reach, among those near them in time or of the same amount."""

import datetime
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Sequence, Set
from dataclasses import replace
from decimal import Decimal
from itertools import chain, takewhile
from typing import NamedTuple

from beanrecon.core.rows import Group, Row
from beanrecon.matching.matcher import match_each
from beanrecon.matching.pool import Pool
from beanrecon.reconcile.shapes import lines_of, postings_of

_NEAR_ROWS, _NEAR_SETTLED = 400, 200  # about so many rows, and settled groups to learn from, take part
_NEAREST, _FARTHEST = 5, 45  # days on each side of a changed row, within which every row takes part
_MOST_ALIKE = 120  # beyond those days, so many of the nearest groups with the same amount take part
_TWIN_DAYS, _MOST_TWINS = 100, 40  # how far, and how many, open groups with the same amount are matched again


class Rematched(NamedTuple):
    """The matcher's groups that no longer hold, and those that take their place."""

    gone: Set[Group]
    new: Sequence[Group]


def rows_in(groups: Iterable[Group]) -> set[Row]:
    """The lines and postings of some groups."""
    return {row for group in groups for row in group.bank + group.books}


def rematch(
    pools: Sequence[Pool],
    groups: Sequence[Group],
    still_open: Sequence[Group],
    left: Set[Row],
    changed: Set[Row],
) -> Rematched:
    """What becomes of the matcher's groups, of which those that are `still_open` are given apart too.

    `left` are the rows that the pools no longer have. `changed` are those that are new in them, or of which
    something new is said.
    """
    touched = _touched(groups, still_open, left | changed)
    freed = (changed | rows_in(touched)) - left
    # A line is a duplicate or not by what has become of others with its amount.
    reached = touched | _alike(still_open, left | freed, _MOST_TWINS, _TWIN_DAYS)
    unsure = (freed | rows_in(reached)) - left
    if not unsure:
        return Rematched(reached, ())

    days = _days_around(left | freed, pools)
    around = {group for group in groups if (group.bank or group.books)[0].date in days}
    around |= reached | _alike(groups, unsure, _MOST_ALIKE)
    rows = (rows_in(around) | unsure | _before_the_start(pools, groups, days, unsure)) - left
    found = list(chain(*match_each([_part_of(pool, rows, days) for pool in pools])))

    # What was made with all the evidence stays, unless its rows have changed or it has a new rival.
    rivalled = {group for group in found if _has_candidate_among(group, freed)}
    affected = _connected(unsure | rows_in(rivalled), [*around, *found])
    replaced = {group for group in around if not affected.isdisjoint(group.bank + group.books)} | touched
    earlier = {(group.id, group.bucket): group for group in replaced - touched}
    new = []
    for group in (group for group in found if not affected.isdisjoint(group.bank + group.books)):
        if group not in rivalled and (same := earlier.get((group.id, group.bucket))):
            replaced.remove(same)
        else:
            new.append(group)
    return Rematched(replaced, new)


def _part_of(pool: Pool, rows: Set[Row], days: Set[datetime.date]) -> Pool:
    """The pool with only these rows. It learns from the settled groups of these days, else the latest."""
    bank, books = (
        [row for row in side if (row.account, row.currency) == (pool.account, pool.currency)]
        for side in (lines_of(rows), postings_of(rows))
    )
    settled = sorted(pool.settled, key=lambda group: (group.bank or group.books)[0].date in days)
    return replace(pool, bank=bank, books=books, settled=settled[-_NEAR_SETTLED:] if bank or books else ())


def _touched(groups: Sequence[Group], still_open: Sequence[Group], rows: Set[Row]) -> set[Group]:
    """The groups that hold one of these rows, and those with a candidate that is in such a group."""
    holding = _holding(still_open, rows)
    if not rows <= rows_in(holding):  # most answers are about open groups, which are few
        holding = _holding(groups, rows)
    named = rows_in(holding) | rows
    return holding | {group for group in still_open if _has_candidate_among(group, named)}


def _holding(groups: Iterable[Group], rows: Set[Row]) -> set[Group]:
    return {each for each in groups if not (rows.isdisjoint(each.bank) and rows.isdisjoint(each.books))}


def _has_candidate_among(group: Group, rows: Set[Row]) -> bool:
    return any(not rows.isdisjoint(each.bank + each.books) for each in group.alternatives)


def _alike(groups: Sequence[Group], rows: Set[Row], most: int, within: int | None = None) -> set[Group]:
    """The nearest groups that begin with the amount of one of these rows, whatever its sign."""
    days_of: dict[Decimal, list[int]] = defaultdict(list)
    for row in sorted(rows, key=lambda row: row.date):
        days_of[row.amount].append(row.date.toordinal())
        days_of[-row.amount].append(row.date.toordinal())
    found = [
        (_distance(first.date.toordinal(), days_of[first.amount]), first.id, group)
        for group in groups
        if (first := (group.bank or group.books)[0]).amount in days_of
    ]
    return {group for apart, _, group in sorted(found)[:most] if within is None or apart <= within}


def _distance(day: int, days: Sequence[int]) -> int:
    """How far a day is from the nearest of some that are in order."""
    at = bisect_left(days, day)
    return min(abs(day - other) for other in days[max(at - 1, 0) : at + 1])


def _days_around(rows: Set[Row], pools: Sequence[Pool]) -> set[datetime.date]:
    """The days near some rows: as many as hold about `_NEAR_ROWS`, if the pools' rows are spread evenly."""
    first = min([line.date for pool in pools for line in pool.bank[:1]] or [pool.start for pool in pools])
    span = (max(pool.end for pool in pools) - first).days
    size = sum(len(pool.bank) + len(pool.books) for pool in pools)
    reach = min(max(_NEAR_ROWS * span // size // 2, _NEAREST), _FARTHEST)
    steps = [datetime.timedelta(step) for step in range(-reach, reach + 1)]
    return {day + step for day in {row.date for row in rows} for step in steps}


def _before_the_start(
    pools: Sequence[Pool], groups: Sequence[Group], days: Set[datetime.date], rows: Set[Row]
) -> set[Row]:
    """The postings from before reconciliation starts that are in no group, and may pair with these rows."""
    amounts = {row.amount for row in rows}
    early = {row for pool in pools for row in _early(pool) if row.date in days or row.amount in amounts}
    return early - rows_in(_holding(groups, early)) if early else early


def _early(pool: Pool) -> Iterable[Row]:
    return takewhile(lambda row: row.date < pool.start, pool.books)


def _connected(rows: Set[Row], groups: Iterable[Group]) -> set[Row]:
    """These rows, and every row that a chain of these groups joins to one."""
    groups_of = defaultdict(list)
    for group in groups:
        for row in group.bank + group.books:
            groups_of[row].append(group)
    found, waiting = set(rows), list(rows)
    while waiting:
        for group in groups_of[waiting.pop()]:
            joined = set(group.bank + group.books) - found
            found |= joined
            waiting += joined
    return found
