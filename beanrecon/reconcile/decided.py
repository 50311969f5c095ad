"""Follow recorded decisions to the rows that they stand for today."""

from collections import defaultdict
from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from typing import NamedTuple

from beanrecon.core.errors import LedgerError
from beanrecon.core.money import money, without_residue
from beanrecon.core.rows import Bucket, Group, Row
from beanrecon.reconcile.naming import PostingIndex, PostingName, read_name
from beanrecon.reconcile.shapes import accounts_of, given_group, lines_of, postings_of
from beanrecon.store.postings import Posting
from beanrecon.store.records import BrokenRecord, Kind, Log, Record
from beanrecon.store.statements import BankLine

# `pair` fixes a group. The others leave their rows free to be matched later, and say what holds until then.
ACTIONS = ("pair", "reject", "accept", "real", "outstanding", "drop")


class Decision(NamedTuple):
    """A decision as it was recorded."""

    record: Record
    lines: tuple[str, ...]
    postings: tuple[PostingName, ...]
    difference: Decimal


@dataclass
class Decided:
    """What the decisions mean for the rows."""

    groups: list[Group] = field(default_factory=list)
    rejected: dict[frozenset[str], list[str]] = field(default_factory=dict)  # row ids -> record ids
    marks: dict[Row, Record] = field(default_factory=dict)  # accepted, real or outstanding
    doubts: dict[Row, str] = field(default_factory=dict)  # why a decided row is back in review
    records: dict[Row, list[Record]] = field(default_factory=lambda: defaultdict(list))  # all but rejections

    @property
    def declared(self) -> set[str]:
        """The ids of the postings that were declared outstanding."""
        return {row.id for row, record in self.marks.items() if record.action == "outstanding"}


def read_decisions(log: Log, renames: Mapping[str, str]) -> tuple[list[Decision], list[LedgerError]]:
    """The live decisions, in an order that doesn't depend on when or where they were written."""
    decisions, errors = [], []
    for record in log.live(Kind.DECISION):
        try:
            lines = tuple(row.split()[0] for row in record.rows("lines"))
            names = tuple(read_name(row, renames) for row in record.rows("postings"))
            if record.action not in ACTIONS or not (lines or names):
                raise BrokenRecord(f"it needs rows, and one of the actions {', '.join(ACTIONS)}")
            decisions.append(Decision(record, lines, names, record.number("difference") or Decimal()))
        except BrokenRecord as problem:
            errors.append(record.error(problem))
    decisions.sort(key=lambda each: (each.record.action != "pair", each.lines, each.postings, each.record.id))
    return decisions, errors


def follow_decisions(
    decisions: Sequence[Decision],
    lines: Mapping[str, BankLine],
    index: PostingIndex,
    pinned: Sequence[Group],
    unavailable: Container[Row],
) -> Decided:
    """Resolve the decisions. A pair that takes in whole pinned groups replaces them in the result."""
    decided = Decided()
    pins = {row: group for group in pinned for row in (*group.bank, *group.books)}
    claims: dict[Row, list[tuple[Decision, frozenset[Row]]]] = defaultdict(list)
    for decision in decisions:
        named = (lines[name] for name in decision.lines if name in lines)
        if decision.record.action == "drop" or any(line in unavailable for line in named):
            continue
        rows, whole = _rows(decision, lines, index, pins, claims, unavailable)
        if any(row in unavailable for row in rows):
            continue
        if decision.record.action == "reject":
            for ids in _rejections(decision, rows, index) if whole else ():
                decided.rejected.setdefault(ids, []).append(decision.record.id)
            continue
        for row in rows:
            decided.records[row].append(decision.record)
        if whole:
            for row in rows:
                claims[row].append((decision, frozenset(rows)))
        elif decision.record.action == "pair":
            why = f"Decision {decision.record.id[:8]} no longer holds: a row of it changed or is gone."
            decided.doubts.update(dict.fromkeys(rows, why))
    for decision, members in {
        claim[0].record.id: claim for some in claims.values() for claim in some
    }.values():
        _settle(decided, decision, members, claims, pins)
    paired = {row for group in decided.groups for row in (*group.bank, *group.books)}
    decided.groups += [group for group in pinned if group.books[0] not in paired]
    return decided


def _rows(
    decision: Decision,
    lines: Mapping[str, BankLine],
    index: PostingIndex,
    pins: Mapping[Row, Group],
    claims: Mapping[Row, Sequence[tuple[Decision, frozenset[Row]]]],
    unavailable: Container[Row],
) -> tuple[list[Row], bool]:
    """The rows that a decision still finds, and whether those are all of them."""
    rows: list[Row] = [lines[name] for name in decision.lines if name in lines]
    for other, members in claims.get(rows[0], ()) if rows else ():
        if other[1:] == decision[1:]:  # the same decision, made on two branches
            return list(members), True
    own = {posting for line in rows if line in pins for posting in pins[line].books}
    used: set[Posting] = set()
    for name in decision.postings:
        elsewhere = {each for each in index.alike(name.key) if each in pins and each not in own}
        posting = index.find(name, used, unavailable, elsewhere, claims)
        if posting and posting not in used:
            used.add(posting)
            rows.append(posting)
    return rows, len(rows) == len(decision.lines) + len(decision.postings)


def _rejections(decision: Decision, rows: Sequence[Row], index: PostingIndex) -> Iterable[frozenset[str]]:
    """The rejected set, and for a simple pair also those with the posting's identical twins."""
    yield frozenset(row.id for row in rows)
    if len(decision.lines) == len(decision.postings) == 1:
        name = index.name(postings_of(rows)[0])
        for twin in index.alike(name.key):
            if index.name(twin) == name:
                yield frozenset((decision.lines[0], twin.id))


def _settle(
    decided: Decided,
    decision: Decision,
    rows: frozenset[Row],
    claims: Mapping[Row, Sequence[tuple[Decision, frozenset[Row]]]],
    pins: Mapping[Row, Group],
) -> None:
    record = decision.record
    rivals = {other.record.id: (other.record.action, theirs) for row in rows for other, theirs in claims[row]}
    contradicted = record.action == "pair" and frozenset(row.id for row in rows) in decided.rejected
    if contradicted or len(set(rivals.values())) > 1:
        names = " and ".join(sorted(name[:8] for name in rivals)) + " and a rejection" * contradicted
        decided.doubts.update(dict.fromkeys(rows, f"Decisions {names} disagree about this."))
    elif record.id != min(rivals):
        return
    elif record.action != "pair":
        decided.marks.update(dict.fromkeys(rows, record))
    elif group := _paired(decision, rows, pins):
        decided.groups.append(group)
    else:
        why = f"Decision {record.id[:8]} no longer holds: a pin puts one of its rows elsewhere."
        decided.doubts.update(dict.fromkeys(rows, why))


def _paired(decision: Decision, rows: frozenset[Row], pins: Mapping[Row, Group]) -> Group | None:
    """The decision's group, with the postings that are pinned to its lines, such as a booked difference."""
    pinned = {pins[row] for row in rows if row in pins}
    if any(line not in rows for group in pinned for line in group.bank):
        return None
    members = rows.union(*(group.books for group in pinned))
    bank, books = lines_of(members), postings_of(members)
    if len(accounts_of(members)) > 1:
        return None
    group = given_group(bank, books, _said(decision.record, "Paired"), decision.record.id)
    if group.difference not in (0, without_residue(decision.difference, group.currency)):
        gap = money(group.difference, group.currency)
        state = f"has since become {gap}" if decision.difference else f"of {gap} is not booked"
        group.review, group.reason = True, f"{group.reason} The difference (bank minus books) {state}."
    return group


def _said(record: Record, verb: str) -> str:
    return f"{verb} by {record.by or 'hand'}{': ' + record.why.rstrip('.') if record.why else ''}."


def with_marks(groups: Iterable[Group], decided: Decided) -> list[Group]:
    """The groups, with copies that show the decisions about single rows and those that no longer hold."""
    result = list(groups)
    if marked := decided.marks.keys() | decided.doubts.keys():
        for at, group in enumerate(result):
            if not (marked.isdisjoint(group.bank) and marked.isdisjoint(group.books)):
                result[at] = group.copy()
                _apply_marks(result[at], decided)
    return result


def _apply_marks(group: Group, decided: Decided) -> None:
    rows = (*group.bank, *group.books)
    doubts = sorted({decided.doubts[row] for row in rows if row in decided.doubts})
    if doubts:
        group.review, group.reason = True, " ".join((*doubts, group.reason))
        return
    if (group.bank and group.books) or not all(row in decided.marks for row in rows):
        return
    record = decided.marks[rows[0]]
    if not group.review and group.bucket != Bucket.OUTSTANDING:
        return
    if record.action == "accept":
        group.review, group.settled_by = False, record.id
        group.reason += " " + _said(record, "Left as it is")
    elif not group.bank and (record.action == "outstanding" or group.bucket == Bucket.DUPLICATE):
        group.bucket, group.review, group.settled_by = Bucket.OUTSTANDING, False, record.id
        group.confidence, group.alternatives, group.reason = 1.0, (), _said(record, "Declared outstanding")
    elif group.bucket == Bucket.DUPLICATE:
        group.bucket, group.confidence, group.alternatives, group.cause = Bucket.UNMATCHED, 1.0, (), ""
        group.reason = _said(record, "Accepted as a real movement") + " It is not booked yet."
