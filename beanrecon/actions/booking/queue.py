"""The approval queue: the items in the audit log, and the refunds on statements that it doesn't have yet.

A refund waits from the moment it is imported. Reading writes nothing, so its record goes in the log only
with its answer, or when the payment gate is run.
"""

from collections.abc import Iterable
from dataclasses import replace

from beanrecon.actions.booking.proposals import Proposal, plan_of
from beanrecon.actions.booking.queue_log import QueueItem, logged_items, proposal_record
from beanrecon.actions.change import Change
from beanrecon.books import Books
from beanrecon.core.errors import Refusal
from beanrecon.core.ids import by_prefix, digest, listed_by
from beanrecon.invoices.payment_gate import Verdict
from beanrecon.store.records import Kind, Record, Value

_PROPOSER = "the payment gate"


def items(books: Books) -> list[QueueItem]:
    """Every item, oldest first."""
    return [*logged_items(books), *books.derived(_unlogged_refunds)]


def pending(books: Books) -> list[QueueItem]:
    """The items that wait for a person, oldest first."""
    return [item for item in items(books) if item.status == "pending"]


def find_item(books: Books, prefix: str) -> QueueItem:
    """The one item whose id starts like this, or the refund whose id did before it was logged."""
    found = {item.id: item for item in items(books)}
    if not any(name.startswith(prefix.lower()) for name in found):
        found = {_unlogged_id(line): item for item in found.values() if (line := item.record.text("line"))}
    return by_prefix(found, prefix, "queue item", listed_by("queue"))


def record_to_log(books: Books, item: QueueItem) -> Record:
    """A new record for a refund that is not in the log.

    Its id is random, like any record's: two branches that wrote the same id could not be merged.
    """
    return _refund_record(plan_of(books).proposal(books.lines[item.record.text("line")]))


def new_refunds(books: Books, proposals: Iterable[Proposal]) -> Change:
    """The change that logs each refund among the proposals, unless the log has it."""
    logged = {record.fields.get("line") for record in books.log.live(Kind.PROPOSAL)}
    refunds = [each for each in proposals if each.verdict == Verdict.REFUND_REQUIRES_HUMAN]
    return Change([_refund_record(each) for each in refunds if each.line.id not in logged])


def _unlogged_refunds(books: Books) -> list[QueueItem]:
    if not any(group.review and group.bank for group in books.unordered_groups):
        return []
    try:
        records = new_refunds(books, plan_of(books).refunds).records
    except Refusal:  # a broken order or setting, which is among the ledger's errors and stops all booking
        return []
    return [
        QueueItem(replace(each, id=_unlogged_id(each.text("line")), by=_PROPOSER), "pending", is_logged=False)
        for each in records
    ]


def _unlogged_id(line_id: str) -> str:
    return digest(f"refund {line_id}")


def _refund_record(proposal: Proposal) -> Record:
    """The proposal to book a refund that the bank has already paid or received."""
    line = proposal.line
    what = "a returned payment" if proposal.ruling and proposal.ruling.is_returned else "a refund"
    summary = f'Book "{line.text}" of {line.date} as {what}.'
    fields: dict[str, Value] = {"line": line.id, "amount": abs(line.amount), "currency": line.currency}
    return proposal_record("refund", line.id, line.date, proposal.reason, summary=summary, **fields)
