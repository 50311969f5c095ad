"""What a checklist is made of, and the context that its steps are worked out in."""

import datetime
from collections.abc import Collection, Container, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property
from typing import NamedTuple

from beancount.core import data

from beanrecon.actions.booking import queue
from beanrecon.actions.booking.queue_log import QueueItem
from beanrecon.books import Books
from beanrecon.controls.findings import Report
from beanrecon.core.ids import digest
from beanrecon.core.rows import Group
from beanrecon.reports.ageing import Ageing
from beanrecon.reports.support import Support
from beanrecon.reports.totals import Totals
from beanrecon.store.records import Record
from beanrecon_importers.remedies import Remedy, Run


class Status(StrEnum):
    """Where a step stands. Only `fail` keeps a month from being locked."""

    PASS = "pass"
    FAIL = "fail"
    WAIVED = "waived"
    NOT_APPLICABLE = "not_applicable"
    ADVICE = "advice"


@dataclass(frozen=True, slots=True)
class Evidence:
    """One fact behind a step's status, and where to find it."""

    text: str
    file: str = ""  # relative to the ledger's folder
    line: int = 0
    group: str = ""
    key: str = ""  # set if it fails the step: the digest by which a waiver names it


class Outcome(NamedTuple):
    """What a built-in step finds for a month."""

    status: Status
    detail: str
    evidence: Sequence[Evidence] = ()
    next: Remedy = Remedy()  # what to do about it


@dataclass(frozen=True, slots=True)
class Step:
    """One line of the checklist."""

    id: str
    title: str
    status: Status
    detail: str
    evidence: Sequence[Evidence] = ()
    next: Remedy = field(default_factory=Remedy)  # what to do about it
    manual: bool = False
    owner: str = ""
    due: datetime.date | None = None
    record: str = ""  # the sign-off or waiver in force; undoing that record withdraws it

    @property
    def assignment(self) -> str:
        """A manual step's owner and due date, as far as it has them."""
        return ", ".join(filter(None, (self.owner, f"due {self.due}" if self.due else "")))

    @property
    def further_evidence(self) -> list[Evidence]:
        """The evidence that `detail` doesn't already state."""
        return [each for each in self.evidence if each.text not in self.detail]


_OPTIONAL_STEPS = ("approvals", "suspense", "depreciation", "overdue")


@dataclass(frozen=True, slots=True)
class Checklist:
    """A month's steps. For a locked month they are those recorded at the close, after one for the lock."""

    month: str
    locked: bool
    steps: Sequence[Step] = field(repr=False)
    is_business: bool = True

    @property
    def shown_steps(self) -> list[Step]:
        """The steps for people to read. A household is spared those that its books have nothing for."""
        return [
            step
            for step in self.steps
            if self.is_business or step.status != Status.NOT_APPLICABLE or step.id not in _OPTIONAL_STEPS
        ]

    @property
    def blocking(self) -> list[Step]:
        """The steps that fail."""
        return [step for step in self.steps if step.status == Status.FAIL]

    @property
    def ready(self) -> bool:
        """Whether no step fails."""
        return not self.blocking


class CloseContext:
    """The books, with the results that steps and months share. Each is worked out when first asked for."""

    def __init__(self, books: Books, closing: Collection[str] = ()) -> None:
        self.books = books
        self.closing = closing  # the months that are being closed together
        self.settings = books.config.close

    @cached_property
    def totals(self) -> Totals:
        """The books by month and account."""
        return Totals(self.books.entries, self.books.options)

    @cached_property
    def ageing(self) -> Ageing:
        """The invoices and bills."""
        return Ageing(self.books.subledgers, self.settings.terms_days)

    @cached_property
    def support(self) -> Support:
        """Each balance with its support."""
        return Support(self.books, self.ageing)

    @cached_property
    def controls(self) -> Report:
        """The control findings, with documents read."""
        return self.books.controls_with_documents()

    @cached_property
    def to_review(self) -> list[Group]:
        """The groups that need a person."""
        return [group for group in self.books.groups if group.review]

    @cached_property
    def proposals(self) -> list[QueueItem]:
        """The items of the approval queue."""
        return queue.items(self.books)

    @cached_property
    def suspense_entries(self) -> list[data.Transaction]:
        """The transactions that post to a suspense account."""
        return self._posting_to(set(self.totals.roles.accounts("suspense")))

    @cached_property
    def asset_entries(self) -> list[data.Transaction]:
        """The transactions that post to a cost or contra account of the asset register."""
        register = self.books.depreciation.register if self.books.depreciation else ()
        accounts = [item.purchase.accounts for item in register]
        return self._posting_to({name for each in accounts for name in (each.cost, each.contra)})

    def _posting_to(self, accounts: Container[str]) -> list[data.Transaction]:
        return [
            entry
            for entry in self.totals.transactions
            if any(posting.account in accounts for posting in entry.postings)
        ]

    @cached_property
    def first_booked_after_statements(self) -> dict[tuple[str, str], datetime.date]:
        """For each account and currency, the day of the first posting after its statements end."""
        days: dict[tuple[str, str], datetime.date] = {}
        for posting in self.books.postings:
            key = posting.account, posting.currency
            if (coverage := self.books.coverage.get(key)) and posting.date > coverage.end:
                days[key] = min(posting.date, days.get(key, posting.date))
        return days

    @cached_property
    def closed_on(self) -> dict[str, datetime.date]:
        """The day on which each account was closed, if it was."""
        return {entry.account: entry.date for entry in self.books.chart if isinstance(entry, data.Close)}

    def command(self, name: str, arguments: str = "") -> Run:
        """The instruction to run a command on this ledger."""
        return Run(name, arguments, self.books.path.name)

    def evidence(
        self,
        text: str,
        source: Mapping[str, object] | None = None,
        *,
        blocker: object = None,
        group: str = "",
    ) -> Evidence:
        """Evidence at the file and line of `source`.

        Evidence that fails its step has a `blocker`: the values that identify the problem. A waiver stores a
        digest of their text, and lapses when that changes.
        """
        file = self.books.file_name(source)
        line = int(str((source or {}).get("lineno") or 0))
        key = "" if blocker is None else digest(str(blocker))
        if file.startswith("<"):  # a generated entry
            file, line = "", 0
        return Evidence(text, file, line, group, key)


def attribution(verb: str, record: Record) -> str:
    """A sentence that says who made a record, on what day and why."""
    why = f": {record.why.rstrip('.')}" if record.why else ""
    return f"{verb} by {record.by or 'someone'} on {record.at[:10] or 'an unknown day'}{why}."
