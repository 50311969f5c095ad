"""Decisions that add a transaction: a difference booked, or an entry reversed or moved."""

import datetime
from collections.abc import Sequence
from dataclasses import replace

from beancount.core import data
from beancount.core.amount import Amount

from beanrecon.actions.change import BOOKED_BY, Change, posting
from beanrecon.actions.deciding.decisions import decision
from beanrecon.actions.deciding.settlements import settlement_in
from beanrecon.books import Books
from beanrecon.core.errors import Refusal
from beanrecon.core.merchants import plain_description
from beanrecon.core.money import units_of
from beanrecon.core.rows import Bucket, Group
from beanrecon.core.text import without_controls
from beanrecon.reconcile.cases import party_of
from beanrecon.reconcile.shapes import lines_of, postings_of
from beanrecon.store.postings import PIN, Posting, read_postings
from beanrecon.store.records import Record

MISPLACED = ("wrong_account", "wrong_sign")  # the causes of a line and a posting that point to each other


def misplaced(group: Group) -> Posting | None:
    """The posting that a lone line was pointed to, on another account or with the wrong sign."""
    if group.cause not in MISPLACED or group.books or len(group.bank) != 1:
        return None
    found = postings_of(row for reading in group.alternatives for row in reading.books)
    return found[0] if len(found) == 1 else None


def counter_account(group: Group) -> str:
    """The one account on the other side of a group's postings, where a difference most likely belongs."""
    others = {account for row in group.books for account in row.others}
    return others.pop() if len(others) == 1 else ""


def book_difference(books: Books, group: Group, account: str = "", why: str = "") -> Change:
    """Confirm a group, and book what the bank has more than the books to an account.

    The user's own transaction stays as it is. With no account, the difference goes where that one went. In
    a receivable or a payable, it changes what is due on the invoices that the payment was set against.
    """
    if not (group.bank and group.books and group.difference) or group.bucket == Bucket.AMBIGUOUS:
        raise Refusal(f"{group.id[:8]} has no difference between a line and its postings to book.")
    account = account or counter_account(group)
    if not account or account == group.account:
        raise Refusal(f"Say which other account takes the difference of {group.id[:8]}: `book ACCOUNT`.")
    payee, others = party_of(group).name, [posting(account, -group.difference, group.currency)]
    if settlement := settlement_in(books, group, account):
        payee, others = settlement.party or payee, settlement.adjustment(-group.difference)
    return _adjustment(books, group, payee, others, why)


def _adjustment(books: Books, group: Group, payee: str, others: Sequence[data.Posting], why: str) -> Change:
    """The decision that pairs a group, and the transaction that books its difference against `others`."""
    record = decision(books, "pair", group.bank + group.books, why)
    pin = " ".join(line.id for line in group.bank)
    own = posting(group.account, group.difference, group.currency, **{PIN: pin})
    cause = f" ({group.cause.replace('_', ' ')})" if group.cause else ""
    narration = f"Difference{cause} on {plain_description(group.bank[0].text)}"
    day = books.booking_day(max(line.date for line in group.bank))
    return Change([record], [_entry(day, without_controls(payee), narration, [own, *others], record)])


def void(books: Books, group: Group, account: str = "", why: str = "") -> Change:
    """Reverse postings that will never reach the bank, to where they came from or to an account."""
    if group.bank or not group.difference:
        raise Refusal(f"Only a posting with no line can be reversed, and {group.id[:8]} is not one.")
    change = Change()
    for row in postings_of(group.books):
        others = [posting(account, row.amount, row.currency)] if account else _reversed_others(books, row)
        alone = replace(group, books=(row,))
        postings = [
            *_reversed_own(row),
            *(new for old in others for new in _naming_invoices(books, alone, old)),
        ]
        entry = _entry(books.booking_day(row.date), row.payee, f"Reversal of {row.text}".rstrip(), postings)
        # So that a reversed payment leaves its invoice open again.
        entry.meta.update(_invoice_named(row.entry.meta))
        change += _cancelling(books, row, entry._replace(links=row.entry.links), why)
    return change


def _naming_invoices(books: Books, group: Group, reversal: data.Posting) -> list[data.Posting]:
    """A posting that takes back a group's payment, divided between the invoices that it paid."""
    settlement = None if reversal.meta else settlement_in(books, group, reversal.account)
    return settlement.adjustment(units_of(reversal).number) if settlement else [reversal]


def _reversed_own(row: Posting) -> list[data.Posting]:
    """The postings that cancel a row, in the sub-accounts that it came from."""
    own = (row.entry.postings[index] for index in row.indexes)
    return [
        posting(each.account, -each.units.number, row.currency)
        for each in own
        if each.units and each.units.number
    ]


def _reversed_others(books: Books, row: Posting) -> list[data.Posting]:
    others = [each for index, each in enumerate(row.entry.postings) if index not in row.indexes]
    reconciled = {*books.reconciled_accounts, *(pool.account for pool in books.pools)}
    if row.foreign or any(each.cost or each.price or each.account in reconciled for each in others):
        raise Refusal(
            f"{books.place(row.source)} has a cost, a price or another posting that is reconciled, so it "
            "can't simply be reversed. Say which account takes it: `void ACCOUNT`."
        )
    return [
        posting(each.account, -number, row.currency, **_invoice_named(each.meta or {}))
        for each in others
        if (number := units_of(each).number)
    ]


def _invoice_named(meta: data.Meta) -> dict[str, object]:
    return {key: meta[key] for key in ("invoice", "order") if key in meta}


def correct(books: Books, group: Group, why: str = "") -> Change:
    """Put right the posting that a line was pointed to: move it to the line's account, or turn its sign."""
    row = misplaced(group)
    if row is None:
        raise Refusal(
            f"{group.id[:8]} doesn't point to a posting on the wrong account or with the wrong sign."
        )
    [line] = lines_of(group.bank)
    if row.account == line.account:
        both = Group(line.account, line.currency, Bucket.AMOUNT_DIFFERENCE, (line,), (row,), True, 1, "")
        both.cause = group.cause
        if counter_account(both) or row.amount != -line.amount:
            return book_difference(books, both, why=why)
        # Once to take the entry back, and once to book it the right way round.
        turned = [
            each._replace(units=Amount(2 * units_of(each).number, row.currency))
            for each in _reversed_others(books, row)
        ]
        return _adjustment(books, both, party_of(both).name, turned, why)
    if (row.amount, row.currency) != (line.amount, line.currency):
        raise Refusal(f"{books.place(row.source)} has another amount than the line. Correct it by hand.")
    postings = [
        posting(line.account, line.amount, line.currency, **{PIN: line.id}),
        *_reversed_own(row),
    ]
    narration = f"Moved from {row.account}: {row.text}"
    entry = _entry(books.booking_day(max(line.date, row.date)), row.payee, narration, postings)
    return _cancelling(books, row, entry, why)


def _cancelling(books: Books, row: Posting, entry: data.Transaction, why: str) -> Change:
    """A new transaction, and the decision that one of its postings cancels `row`."""
    rows = read_postings(
        [entry],
        {row.account: entry.date},
        books.options["name_equity"],
        books.sub_accounts,
        books.former_sub_accounts,
    )
    if not rows:
        raise Refusal(
            f"That would leave {row.account} as it is, or make an opening entry. Choose another account."
        )
    record = decision(books, "pair", [row, rows[0]], why)
    entry.meta[BOOKED_BY] = record.id
    return Change([record], [entry])


def clearing_account(group: Group) -> str:
    """The account whose sales a lone payout was traced to, when its transfer is not booked yet."""
    rows = postings_of(row for reading in group.alternatives for row in reading.books)
    accounts = {row.account for row in rows} - {group.account}
    return accounts.pop() if group.cause == "payout" and not group.books and len(accounts) == 1 else ""


def _entry(
    day: datetime.date,
    payee: str,
    narration: str,
    postings: Sequence[data.Posting],
    record: Record | None = None,
) -> data.Transaction:
    meta = {BOOKED_BY: record.id} if record else {}
    return data.Transaction(
        meta, day, "*", payee or None, narration, frozenset(), frozenset(), list(postings)
    )
