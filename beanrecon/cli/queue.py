"""`beanrecon queue`."""

import shlex
from pathlib import Path
from typing import TYPE_CHECKING

import click

from beanrecon.cli.options import by_option, example, json_option, ledger_argument
from beanrecon.cli.output import finish, print_json, say
from beanrecon.core.errors import Refusal
from beanrecon.core.money import number
from beanrecon.core.text import count

if TYPE_CHECKING:
    from beanrecon.actions.change import Change
    from beanrecon.books import Books

_TARGETS = {
    "approve": "the id of an item",
    "reject": "the id of an item",
    "draft": "the number of an order",
    "refund": "the number of an invoice",
    "escalate": "the id of a group",
}


@click.command(
    epilog=example(
        "queue main.beancount",
        "queue main.beancount approve 5be0",
        'queue main.beancount reject 5be0 --why "Not ours"',
        "queue main.beancount draft ORD-5002",
    )
)
@ledger_argument
@click.argument("action", type=click.Choice(["list", *_TARGETS]), default="list")
@click.argument("target", default="")
@click.option("--why", default="", help="The reason. Needed to reject, refund or escalate.")
@click.option(
    "--to", "account", default="", metavar="ACCOUNT", help="With approve: use this account instead."
)
@click.option("--open", "open_new", is_flag=True, help="With --to: open the account if the ledger lacks it.")
@click.option("--number", "invoice", default="", metavar="NUMBER", help="With approve: a draft's number.")
@click.option("--amount", metavar="N", help="With refund: how much. Default: what was overpaid.")
@click.option("--all", "everything", is_flag=True, help="List the answered items too.")
@by_option
@json_option
def queue(
    ledger: Path,
    action: str,
    target: str,
    everything: bool,
    open_new: bool,
    by: str | None,
    as_json: bool,
    **details: str,
) -> None:
    """List, approve or reject refunds, draft invoices and escalations."""
    from beanrecon.actions.booking.queue import items
    from beanrecon.actions.booking.views import item_view
    from beanrecon.actions.change import Change
    from beanrecon.actions.writer import editing
    from beanrecon.books import load_books
    from beanrecon.cli.showing import command
    from beanrecon.store.syntax import transaction_text

    if action == "list":
        books, change = load_books(ledger), Change()
    else:
        with editing(ledger, by) as writer:
            writer.commit(change := _change(writer.books, action, target, open_new, **details))
            books = writer.books
    shown = [item for item in items(books) if everything or item.status == "pending"]
    waiting = sum(item.status == "pending" for item in shown)
    texts = [transaction_text(entry) for entry in change.transactions]
    if as_json:
        recorded = [record.id for record in change.records]
        print_json({"records": recorded, "transactions": texts, "items": [*map(item_view, shown)]})
        finish(bool(waiting))
    for text in texts:
        say(text)
    if change:
        done = {"approve": "Approved", "reject": "Rejected"}.get(action, "Queued")
        say(f"{done}, as record {change.records[0].id[:8]}.\n", "green")
    for item in shown:
        say(f"{item.id[:8]}  {item.kind}  {item.status}  {item.amount}".rstrip(), bold=True)
        say(f"  {item.summary}")
        say(f"  Proposed by {item.record.by}. {item.record.why}".rstrip(), dim=True)
        if item.answer:
            say(f"  {item.status.capitalize()} by {item.answer.by}. {item.answer.why}".rstrip(), dim=True)
            say(f"  To take that back: {command(ledger, item.answer.id, 'undo')}", dim=True)
    say(f"{count(waiting, 'item')} waiting for approval." if waiting else "Nothing is waiting for approval.")
    if waiting:
        say(f"  beanrecon queue {shlex.quote(str(ledger))} approve ID, or reject ID --why REASON", dim=True)
    finish(bool(waiting))


def _change(
    books: "Books",
    action: str,
    target: str,
    open_new: bool,
    why: str,
    account: str,
    invoice: str,
    amount: str | None,
) -> "Change":
    from beanrecon.actions import approving
    from beanrecon.actions.booking import proposing
    from beanrecon.actions.booking.queue import find_item

    if not target:
        raise Refusal(f"`{action}` needs {_TARGETS[action]} after it.")
    if (action != "approve" and (account or invoice or open_new)) or (action != "refund" and amount):
        raise Refusal("--to, --open and --number go with approve, and --amount with refund.")
    match action:
        case "approve":
            item = find_item(books, target)
            return approving.approve(books, item, why, account=account, number=invoice, open_new=open_new)
        case "reject":
            return approving.reject(books, find_item(books, target), why)
        case "draft":
            return proposing.draft_invoice(books, target, why)
        case "refund":
            return proposing.propose_refund(
                books, target, number(amount, "--amount") if amount else None, why
            )
    return proposing.escalate(books, [books.find_group(target)], why)
