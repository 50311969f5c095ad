"""Where each enquiry stands, read from the audit log.

A mail that has left can't be called back, so these records count whether or not somebody undid them.
"""

import datetime
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from typing import NamedTuple

from beanrecon.actions.enquiries.model import Draft, Option, OptionStep, one_line, read_draft
from beanrecon.books import Books
from beanrecon.core.errors import LedgerError, Refusal
from beanrecon.core.ids import by_prefix, listed_by
from beanrecon.core.rows import Group, Row
from beanrecon.reconcile.cases import Case, case_id
from beanrecon.reconcile.naming import PostingIndex, read_name
from beanrecon.reconcile.shapes import postings_of
from beanrecon.store.records import BrokenRecord, Kind, Record, Value

_SETTLED = "Its items have been settled or have changed."


class EnquiryStatus(StrEnum):
    """Where an enquiry stands."""

    DRAFT = "draft"  # it waits for approval
    WAITING = "waiting"  # it waits for a reply
    RESOLVED = "resolved"
    UNRESOLVED = "unresolved"
    REJECTED = "rejected"
    OBSOLETE = "obsolete"  # its items have been settled, or have changed


class CurrentItems(NamedTuple):
    """A draft's items, as they are in the books today."""

    groups: tuple[Group, ...]  # those that are still open, with the same rows and of the same kind
    containing: tuple[Group, ...]  # every group that holds one of their rows
    ids: Mapping[str, str]  # today's id, for each group and row that the draft names

    def with_current_ids(self, option: Option) -> Option:
        """An option whose steps name the items as they are today."""
        steps = (
            OptionStep(self._id(step.group), step.action, tuple(map(self._id, step.arguments)))
            for step in option.steps
        )
        return option._replace(steps=tuple(steps))

    def _id(self, name: str) -> str:
        return self.ids.get(name, name)


class ItemFinder:
    """Names items for a draft, in a way that survives rewording, and finds them again."""

    def __init__(self, books: Books) -> None:
        self._books = books

    @cached_property
    def _index(self) -> PostingIndex:
        return PostingIndex(self._books.postings)

    @cached_property
    def _rows(self) -> dict[str, Row]:
        return {row.id: row for row in (*self._books.postings, *self._books.group_of)}

    def items(self, groups: Sequence[Group]) -> tuple[str, ...]:
        """Each group's id, its bucket and the ids of its rows."""
        return tuple(
            " ".join((group.id, group.bucket.value, *sorted(row.id for row in group.bank + group.books)))
            for group in groups
        )

    def postings(self, groups: Sequence[Group]) -> tuple[str, ...]:
        """The id and the name of each posting of these groups, and of their candidates."""
        candidates = [row for group in groups for reading in group.alternatives for row in reading.books]
        rows = postings_of([*candidates, *(row for group in groups for row in group.books)])
        return tuple(sorted({one_line(f"{row.id} {self._index.name(row)}") for row in rows}))

    def find(self, draft: Draft) -> CurrentItems:
        """Find a draft's items in the books as they are."""
        reworded = self._reworded(draft)
        ids = {name: row.id for name, row in reworded.items()}
        groups: list[Group] = []
        containing: list[Group] = []
        for name, bucket, *row_ids in map(str.split, draft.items):
            rows = [reworded.get(each) or self._rows.get(each) for each in row_ids]
            found = [home for row in rows if row and (home := self._books.group_of.get(row))]
            containing += found
            if found and set(rows) == {*found[0].bank, *found[0].books}:
                ids[name] = found[0].id
                if found[0].review and found[0].bucket == bucket:
                    groups.append(found[0])
        return CurrentItems(tuple(groups), tuple(dict.fromkeys(containing)), ids)

    def _reworded(self, draft: Draft) -> dict[str, Row]:
        """By their old ids, the postings that have another today."""
        names = {name: text for name, _, text in (each.partition(" ") for each in draft.postings)}
        taken = {self._rows[name] for name in names if name in self._rows}
        found: dict[str, Row] = {}
        for old_id in sorted(names.keys() - self._rows.keys()):
            name = read_name(names[old_id], self._books.renames)
            # Leave out the postings that the draft's other names have found.
            alike = self._index.alike(name.key)
            free = [posting for posting in alike if posting not in taken]
            if posting := PostingIndex(free).find(name._replace(among=name.among - len(alike) + len(free))):
                taken.add(posting)
                found[old_id] = posting
        return found


@dataclass(frozen=True, slots=True)
class Enquiry:
    """One question to one counterparty, about one case."""

    id: str
    draft: Draft
    records: tuple[Record, ...]  # oldest first
    current: CurrentItems
    status: EnquiryStatus
    reason: str  # why it has that status, in a sentence
    due: datetime.date | None  # a sweep as of any later day ends it

    @property
    def groups(self) -> tuple[Group, ...]:
        """Those of its items that are still open and, their wording aside, as they were when drafted."""
        return self.current.groups

    @property
    def case(self) -> str:
        """The id of its case today, which follows the spelling of the party."""
        return next((case_id(group) for group in self.current.containing if group.review), self.draft.case)

    @property
    def options(self) -> tuple[Option, ...]:
        """The draft's options, for its items as they are named today."""
        return tuple(map(self.current.with_current_ids, self.draft.options))

    def concerns(self, case: Case) -> bool:
        """Whether it is about this case, or about a row that is in it now."""
        return self.case == case.id or not set(self.current.containing).isdisjoint(case.groups)

    @property
    def is_open(self) -> bool:
        """Whether it waits for an approval or a reply."""
        return self.status in (EnquiryStatus.DRAFT, EnquiryStatus.WAITING)

    @property
    def unchanged(self) -> bool:
        """Whether every item is still as drafted. Until it is approved, that goes for the party too."""
        same_party = bool(self.last("approve")) or all(
            case_id(each) == self.draft.case for each in self.groups
        )
        return same_party and len(self.groups) == len(self.draft.items)

    def last(self, action: str) -> Record | None:
        """Its latest record of one action: draft, approve, reject, reply or expire."""
        return _last(self.records, action)

    def record(self, action: str, text: str, why: str = "", **fields: Value) -> Record:
        """A new record about it."""
        return Record(
            Kind.ENQUIRY, action, self.records[0].date, {"enquiry": self.id, "text": text, **fields}, why
        )


def read_enquiries(books: Books) -> tuple[list[Enquiry], dict[str, LedgerError]]:
    """Every enquiry, oldest first, and by id an error for each whose records are broken."""
    histories = defaultdict(list)
    for record in books.log.records:
        if record.kind == Kind.ENQUIRY:
            histories[str(record.fields.get("enquiry"))].append(record)
    found, errors, finder = [], {}, ItemFinder(books)
    for name, records in histories.items():
        try:
            found.append(_enquiry(books, finder, name, records))
        except BrokenRecord as problem:
            errors[name] = records[0].error(problem)
    return found, errors


def enquiries(books: Books) -> list[Enquiry]:
    """Every enquiry, oldest first."""
    return read_enquiries(books)[0]


def find_enquiry(books: Books, prefix: str) -> Enquiry:
    """The one enquiry whose id, or whose case's id, starts like this."""
    readable, errors = read_enquiries(books)
    things: dict[str, Enquiry | LedgerError] = {**errors}
    things |= {name: each for each in readable for name in (each.id, each.draft.case, each.case)}
    found = by_prefix(things, prefix, "enquiry", listed_by("enquiry"))
    if isinstance(found, LedgerError):
        raise Refusal(f"{books.place(found.source)}: {found.message}")
    return found


def _enquiry(books: Books, finder: ItemFinder, name: str, records: Sequence[Record]) -> Enquiry:
    drafts = [read_draft(record) for record in records if record.action == "draft"]
    approval = _last(records, "approve")
    if approval:
        drafts = [draft for draft in drafts if draft.digest == approval.text("digest")]
    if not drafts:
        raise BrokenRecord("its draft is missing, or is not the one that was approved")
    draft = drafts[-1]
    current = finder.find(draft)
    status, reason = _status_and_reason(records, len(current.groups), len(draft.items))
    settings, due = books.config.enquiries, None
    if status in (EnquiryStatus.DRAFT, EnquiryStatus.WAITING):
        days = settings.reply_days if approval else settings.approval_days
        due = _day(approval or records[-1]) + datetime.timedelta(days)
    return Enquiry(name, draft, tuple(records), current, status, reason, due)


def _status_and_reason(records: Sequence[Record], still_open: int, asked: int) -> tuple[EnquiryStatus, str]:
    approval = _last(records, "approve")
    if confirmed := next((each for each in reversed(records) if each.text("verdict") == "confirmed"), None):
        if still_open < asked:
            return EnquiryStatus.RESOLVED, confirmed.why
        return EnquiryStatus.UNRESOLVED, "What the reply confirmed has been taken back."
    if not approval and (rejection := _last(records, "reject")):
        return EnquiryStatus.REJECTED, rejection.why
    # Two branches can disagree. If one let the draft expire and the other approved it, the mail has left.
    stage = EnquiryStatus.WAITING if approval else EnquiryStatus.DRAFT
    endings = [each for each in records if each.action == "reply" or each.text("overdue") == stage]
    if endings:
        return EnquiryStatus.UNRESOLVED, endings[-1].why if still_open else _SETTLED
    if not still_open:
        return EnquiryStatus.OBSOLETE, _SETTLED
    return (
        stage,
        f"Approved by {approval.by}; it waits for a reply." if approval else "It waits for approval.",
    )


def _last(records: Sequence[Record], action: str) -> Record | None:
    return next((record for record in reversed(records) if record.action == action), None)


def _day(record: Record) -> datetime.date:
    try:
        return datetime.datetime.fromisoformat(record.at).date()
    except ValueError as error:
        raise BrokenRecord("`at` must be a time, such as 2026-04-02T09:30:00Z") from error
