"""Put something in the approval queue. None of these changes a balance."""

import datetime
from collections.abc import Sequence
from decimal import Decimal

from beanrecon.actions.booking.proposals import Plan, plan_of
from beanrecon.actions.booking.queue_log import logged_pending, proposal_record
from beanrecon.actions.change import Change
from beanrecon.books import Books
from beanrecon.core.errors import Refusal
from beanrecon.core.ids import digest, listed_by
from beanrecon.core.money import money
from beanrecon.core.parties import name_key
from beanrecon.core.references import number_key
from beanrecon.core.rows import Group
from beanrecon.core.text import count
from beanrecon.invoices.register import Invoice
from beanrecon.store.records import Record


def once(books: Books, record: Record) -> Change:
    """The change that queues an item, refused if the same question is waiting already."""
    for item in logged_pending(books):
        if (item.kind, item.record.text("subject")) == (record.action, record.text("subject")):
            raise Refusal(f"That is in the queue already, as {item.id[:8]}. Approve or reject it first.")
    return Change([record])


def propose_refund(books: Books, number: str, amount: Decimal | None, reason: str) -> Change:
    """Propose to give a customer back some of what they paid on an invoice: by default, the excess."""
    found = [each for each in plan_of(books).register.numbered(number) if not each.bill]
    if len(found) != 1:
        raise Refusal(f"{number!r} is the number of {count(len(found), 'invoice')}. A refund needs just one.")
    [invoice] = found
    amount = -invoice.due if amount is None else amount
    if not (amount.is_finite() and 0 < amount <= invoice.paid):
        paid = money(invoice.paid, invoice.currency)
        raise Refusal(f"Give an amount above zero, and no more than the {paid} paid on {invoice.label}.")
    record = proposal_record(
        "refund",
        number_key(invoice.number),
        books.today,
        _needed(reason),
        summary=f"Refund {invoice.party or 'the customer'} on {invoice.label}. You pay it at the bank.",
        invoice=invoice.number,
        amount=amount,
        currency=invoice.currency,
    )
    return once(books, record)


def draft_invoice(books: Books, order_number: str, reason: str = "") -> Change:
    """Propose an invoice for a declared order that has none. It enters the books only if approved."""
    plan = plan_of(books)
    order = plan.register.orders.get(number_key(order_number))
    if order is None:
        raise Refusal(
            f"No order {order_number!r} is declared. Declare it like this: "
            f'{books.today} custom "recon-order" "ORD-5002" 495.00 USD'
        )
    if invoices := plan.register.of_order(order.number):
        label = f"the draft {invoices[0].label}" if invoices[0].draft else invoices[0].label
        raise Refusal(f"Order {order.number} has {label} already.")
    receivable, revenue = _invoice_accounts(plan, order.party, books.booking_day(order.date), order.currency)
    record = proposal_record(
        "draft",
        number_key(order.number),
        order.date,
        reason,
        summary=f"Invoice {order.party or 'the customer'} for order {order.number}.",
        invoice=f"INV-{order.number}",
        order=order.number,
        party=order.party,
        amount=order.total,
        currency=order.currency,
        account=receivable,
        to=revenue,
    )
    return once(books, record)


def _invoice_accounts(plan: Plan, party: str, day: datetime.date, currency: str) -> tuple[str, str]:
    """The accounts of the customer's latest invoice, else anyone's, else the first with the right role."""
    earlier: list[Invoice] = [each for each in plan.register if not each.bill][::-1]
    earlier.sort(key=lambda each: name_key(each.party) != name_key(party))
    found = []
    for role, used in (("receivable", [i.account for i in earlier]), ("revenue", [i.other for i in earlier])):
        choices = [*used, *plan.chart.roles.accounts(role)]
        found.append(next((each for each in choices if plan.chart.takes(each, day, currency)), ""))
        if not found[-1]:
            raise Refusal(f'No {role} account is open to {currency}. Open one with recon-role: "{role}".')
    return found[0], found[1]


def escalate(books: Books, groups: Sequence[Group], reason: str) -> Change:
    """Ask a person to look at some open items. It leaves the queue when they answer or settle them."""
    ids = open_ids(groups)
    summary = f"Look at {described(groups)}."
    first = min(group.date for group in groups)
    record = proposal_record(
        "escalation", digest(" ".join(ids)), first, _needed(reason), summary=summary, groups=ids
    )
    return once(books, record)


def open_ids(groups: Sequence[Group]) -> tuple[str, ...]:
    """The ids of groups that must all need review."""
    if not groups or not all(group.review for group in groups):
        raise Refusal("Only items that need review can go in the queue.", listed_by("reconcile"))
    return tuple(sorted({group.id for group in groups}))


def described(groups: Sequence[Group]) -> str:
    """Some groups, in a few words."""
    row = (groups[0].bank or groups[0].books)[0]
    more = f" and {count(len(groups) - 1, 'other item')}" if len(groups) > 1 else ""
    return f'"{row.text}" of {row.date}, {money(row.amount, groups[0].currency)}{more}'


def _needed(reason: str) -> str:
    if not reason.strip():
        raise Refusal("Give a reason, for the person who has to answer.")
    return reason
