"""The tools that book through the gate, or put something before a person."""

from collections.abc import Sequence
from decimal import Decimal
from typing import Annotated

from pydantic import Field

from beanrecon.actions import triage
from beanrecon.actions.booking import accepting, proposing
from beanrecon.actions.booking.proposals import plan_of
from beanrecon.actions.booking.queue_log import QueueItem
from beanrecon.actions.booking.views import invoice_view, item_view
from beanrecon.actions.change import Change
from beanrecon.core.ids import by_prefix
from beanrecon.core.rows import Group
from beanrecon.mcp.results import visible
from beanrecon.mcp.tools import Call, Id, Number, Reason, Tool, Written
from beanrecon.reconcile.cases import cases_of
from beanrecon_importers.remedies import Remedy

Amount = Annotated[
    str | None,
    Field(
        pattern=r"^[0-9]{1,15}(\.[0-9]{1,8})?$", description='Such as "25.00". Default: what was overpaid.'
    ),
]
# The lists are checked by `propose_triage`, as they are for every caller.
Classification = Annotated[str, Field(max_length=40, json_schema_extra={"enum": [*triage.CLASSIFICATIONS]})]
Action = Annotated[str, Field(max_length=40, json_schema_extra={"enum": [*triage.ACTIONS]})]


def book_payment(call: Call, id: Id) -> Written:
    """Put a statement line to the payment gate. It is booked only if it names an invoice or a bill and pays
    what is due. Any other verdict leaves it to a person, and trying again will not change that."""
    ruling, change = accepting.book_payment(call.books, plan_of(call.books).find_line(id))
    result = {"booked": ruling.allowed, "verdict": ruling.verdict.value, "reason": ruling.reason}
    # The gate allows only a payment of all that is due.
    invoices = [
        invoice_view(each) | ({"due": Decimal(0)} if ruling.allowed else {}) for each in ruling.invoices
    ]
    return Written(result | {"invoices": invoices}, change, "" if ruling.allowed else ruling.reason)


def draft_invoice(call: Call, order: Number, reason: Reason) -> Written:
    """Propose an invoice for a declared order that has none. It is booked only if a person approves."""
    return _queued(proposing.draft_invoice(call.books, order, visible(reason)))


def propose_refund(call: Call, invoice: Number, reason: Reason, amount: Amount = None) -> Written:
    """Propose to refund some of what a customer paid on an invoice. A person answers, and no money moves."""
    number = None if amount is None else Decimal(amount)
    return _queued(proposing.propose_refund(call.books, invoice, number, visible(reason)))


def escalate(call: Call, id: Id, reason: Reason) -> Written:
    """Ask a person to look at an open case, or at one of its groups or lines."""
    return _queued(proposing.escalate(call.books, _open_groups(call, id), visible(reason)))


def triage_case(
    call: Call,
    id: Id,
    classification: Classification,
    confidence: Annotated[float, Field(ge=0, le=1)],
    action: Action,
) -> Written:
    """Say what an open case, or one of its groups, most likely is and what to do about it. However high the
    confidence, this is only a proposal for a person to approve."""
    return _queued(
        triage.propose_triage(call.books, _open_groups(call, id), classification, confidence, action)
    )


def _open_groups(call: Call, prefix: str) -> Sequence[Group]:
    things: dict[str, Sequence[Group]] = {}
    for case in cases_of(call.books.groups):
        things[case.id] = case.groups
        things |= {each.id: [group] for group in case.groups for each in group.bank + group.books}
        things |= {group.id: [group] for group in case.groups}
    return by_prefix(things, prefix, "open case or item", Remedy("`open_cases` lists the current ones."))


def _queued(change: Change) -> Written:
    view = item_view(QueueItem(change.records[0], "pending"))
    return Written({key: view[key] for key in ("id", "kind", "status", "summary", "details")}, change)


TOOLS = (
    Tool(book_payment, redactable=True),
    Tool(escalate, redactable=True),
    Tool(triage_case, redactable=True),
    Tool(draft_invoice),
    Tool(propose_refund),
)
