"""The approval queue, as the audit log holds it: proposals, and a person's answer to each."""

import datetime
from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal

from beanrecon.books import Books
from beanrecon.core.errors import Refusal
from beanrecon.core.money import money
from beanrecon.core.references import number_key
from beanrecon.invoices.register import Invoice
from beanrecon.store.records import BrokenRecord, Kind, Record, Value

KINDS = ("refund", "draft", "escalation", "triage")
_TEXTS = ("subject", "summary", "line", "invoice", "order", "party", "currency", "account", "to", "action")


@dataclass(frozen=True, slots=True)
class QueueItem:
    """Something that waits, or waited, for a person's yes or no."""

    record: Record
    status: str  # "pending", "approved", "rejected", or "obsolete" once its question has gone away
    answer: Record | None = None
    is_logged: bool = True

    @property
    def id(self) -> str:
        """The id of its record."""
        return self.record.id

    @property
    def kind(self) -> str:
        """One of KINDS."""
        return self.record.action

    @property
    def summary(self) -> str:
        """What is proposed, in a sentence."""
        return self.record.text("summary")

    @property
    def amount(self) -> str:
        """The amount with its currency, if it has one."""
        number = self.record.number("amount")
        return "" if number is None else money(number, self.record.text("currency"))


def proposal_record(kind: str, subject: str, date: datetime.date, why: str, **fields: Value) -> Record:
    """A queue item. Two of one kind with the same subject ask the same question."""
    return Record(Kind.PROPOSAL, kind, date, {"subject": subject, **fields}, why)


def logged_items(books: Books) -> list[QueueItem]:
    """Every item in the log, oldest first. Those that two branches both proposed are shown once."""
    answers = {str(record.fields.get("proposal")): record for record in books.log.live(Kind.APPROVAL)}
    found: dict[object, QueueItem] = {}
    for record in books.log.live(Kind.PROPOSAL):
        _check(books, record)
        if answer := answers.get(record.id):
            found[record.id] = QueueItem(
                record, "approved" if answer.action == "approve" else "rejected", answer
            )
        else:
            status = "obsolete" if _is_obsolete(books, record) else "pending"
            found.setdefault((record.action, record.text("subject")), QueueItem(record, status))
    return list(found.values())


def logged_pending(books: Books) -> list[QueueItem]:
    """The items in the log that wait for a person, oldest first."""
    return [item for item in logged_items(books) if item.status == "pending"]


def rejected_refunds(books: Books) -> dict[str, Record]:
    """Each rejection of a refund that is on a statement, by the id of its line."""
    return {
        item.record.text("line"): item.answer
        for item in logged_items(books)
        if item.answer and item.status == "rejected" and item.record.text("line")
    }


def _check(books: Books, record: Record) -> None:
    try:
        for key in _TEXTS:
            record.text(key)
        record.rows("groups")
        if record.action not in KINDS or (record.number("amount") is None and record.action in KINDS[:2]):
            raise BrokenRecord(f"it must be one of {', '.join(KINDS)}, and the first two need an amount")
    except BrokenRecord as problem:
        raise Refusal(f"{books.place(record.source)}: {record.error(problem).message}") from problem


def _is_obsolete(books: Books, record: Record) -> bool:
    if record.action == "draft":
        order = number_key(record.text("order"))
        return any(
            "invoice" in entry.meta and number_key(str(entry.meta.get("order"))) == order
            for entry in books.contents.transactions
        )
    if name := record.text("line"):
        group = books.group_of.get(books.lines[name]) if name in books.lines else None
        return group is None or (not group.review and bool(group.books or group.settled_by))
    groups = [books.groups_by_id.get(name) for name in record.rows("groups")]
    return bool(groups) and not any(group and group.review for group in groups)


def pending_drafts(books: Books, invoices: Iterable[Invoice]) -> list[Invoice]:
    """The drafts that wait in the queue, for orders that have none of these invoices."""
    invoiced = {number_key(invoice.order) for invoice in invoices}
    return [
        Invoice(
            record.text("invoice"),
            record.date,
            record.text("party"),
            record.text("account"),
            record.number("amount") or Decimal(),
            record.text("currency"),
            draft=True,
            order=record.text("order"),
        )
        for record in [item.record for item in logged_pending(books) if item.kind == "draft"]
        if number_key(record.text("order")) not in invoiced
    ]
