"""A person's answer to an item in the approval queue."""

from beancount.core.data import Transaction

from beanrecon.actions.booking.accepting import Booking, Doubtful, answered
from beanrecon.actions.booking.proposals import Plan, plan_of
from beanrecon.actions.booking.queue import record_to_log
from beanrecon.actions.booking.queue_log import QueueItem
from beanrecon.actions.booking.recording import adding, signed
from beanrecon.actions.change import Change, posting
from beanrecon.actions.triage import approved_triage
from beanrecon.books import Books
from beanrecon.core.errors import Refusal
from beanrecon.core.legs import parse_legs
from beanrecon.core.references import number_key
from beanrecon.store.records import Kind, Record
from beanrecon_importers.remedies import Give, Omit, Remedy, Run


def approve(
    books: Books,
    item: QueueItem,
    why: str = "",
    *,
    account: str = "",
    number: str = "",
    open_new: bool = False,
) -> Change:
    """Approve an item, and do what it proposes.

    `account` takes a refund or an invoice's revenue in place of the proposed one, and with `open_new` is
    opened if the ledger lacks it. `number` is the number for a draft invoice.
    """
    plan, records = plan_of(books), _answer(books, item, "approve", why)
    books_a_line = item.kind == "refund" and bool(item.record.text("line"))
    if (number and item.kind != "draft") or (account and not (books_a_line or item.kind == "draft")):
        raise Refusal(
            "Only a draft takes a number, and only a draft or a line's refund takes an account.",
            Remedy("{}.", Omit("number" if number and item.kind != "draft" else "to")),
        )
    if item.kind == "triage":
        return Change(records) + approved_triage(books, item.record)
    if item.kind == "draft":
        entry = _invoice(plan, item.record, account, number, open_new)
    elif books_a_line:
        entry = _refund(plan, item.record, Booking(parse_legs([account]), open_new=open_new))
    else:
        return Change(records)
    return adding(plan, records, [signed(entry, records[0])])


def reject(books: Books, item: QueueItem, why: str) -> Change:
    """Turn an item down. It is not proposed again unasked, and a refund can't be booked as one."""
    if not why.strip():
        raise Refusal("A rejection needs a reason.", Remedy("{}.", Give("why")))
    return Change(_answer(books, item, "reject", why))


def _answer(books: Books, item: QueueItem, action: str, why: str) -> list[Record]:
    """The record of an answer, and after it the item's own if the log lacks that."""
    if item.answer:
        raise Refusal(
            f"{item.id[:8]} was {item.status} already. Undo record {item.answer.id[:8]} to change that."
        )
    if item.status != "pending":
        raise Refusal(f"{item.id[:8]} needs no answer any more: what it was about has been settled.")
    proposal = item.record if item.is_logged else record_to_log(books, item)
    answer = Record(
        Kind.APPROVAL, action, proposal.date, {"proposal": proposal.id, "summary": item.summary}, why
    )
    return [answer] if item.is_logged else [answer, proposal]


def _refund(plan: Plan, proposal: Record, booking: Booking) -> Transaction:
    try:
        entry = answered(plan, plan.books.lines[proposal.text("line")], booking).entry
    except Doubtful as refusal:  # an approval can't overrule a doubt
        raise Refusal(refusal.doubt, Remedy("To answer its item, {}.", Run("review"))) from refusal
    assert entry is not None
    return entry


def _invoice(plan: Plan, draft: Record, revenue: str, number: str, open_new: bool) -> Transaction:
    number, day = number or draft.text("invoice"), plan.books.booking_day(draft.date)
    amount, currency, order = draft.number("amount"), draft.text("currency"), draft.text("order")
    assert amount is not None
    rivals = [each for each in plan.register.numbered(number) if each.file and not each.bill]
    if rivals or not number_key(number):
        raise Refusal(
            f"{number!r} can't be its number: it is empty or in use.",
            Remedy("For another, {}.", Give("number")),
        )
    renames = plan.books.renames
    postings = [
        posting(plan.chart.require(renames[draft.text("account")], day, currency), amount, currency),
        posting(
            plan.chart.require(renames[revenue or draft.text("to")], day, currency, open_new),
            -amount,
            currency,
        ),
    ]
    meta = {"invoice": number, "order": order}
    return Transaction(
        meta, day, "*", draft.text("party"), f"Order {order}", frozenset(), frozenset(), postings
    )
