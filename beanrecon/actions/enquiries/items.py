"""The items of a case as a counterparty is asked about them: no account, and no other party's entry."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from beanrecon.actions.booking.proposals import plan_of
from beanrecon.actions.deciding.adjusting import misplaced
from beanrecon.actions.deciding.settlements import Settlement, holds_debts
from beanrecon.actions.enquiries.model import OptionStep
from beanrecon.actions.enquiries.outcomes import carry_out, invoices_named, settlement_after
from beanrecon.books import Books
from beanrecon.core.errors import Refusal
from beanrecon.core.merchants import merchant_name
from beanrecon.core.money import money
from beanrecon.core.parties import party_key, resembles
from beanrecon.core.rows import Bucket, Group, Row
from beanrecon.invoices.movements import Side
from beanrecon.invoices.payment_gate import Verdict
from beanrecon.invoices.register import Invoice
from beanrecon.invoices.subledger import Debt, entry_place
from beanrecon.reconcile.cases import brand_of
from beanrecon.reconcile.shapes import lines_of


class Item(NamedTuple):
    """One group, or all the groups that pay the same invoices."""

    groups: tuple[Group, ...]
    steps: tuple[OptionStep, ...] = ()  # these set the bank's amounts against the invoices
    settlement: Settlement | None = None  # what is due after those steps

    @property
    def shows_debts(self) -> bool:
        """Whether its debts are known to be the party's, which a balance brought forward is not."""
        debts = self.settlement.earlier_debts if self.settlement else ()
        return bool(debts) and all(debt.party or debt.first.reference for debt in debts)


def items_of(books: Books, groups: Sequence[Group]) -> list[Item]:
    """The items of a case, in the order of its groups."""
    items: list[Item] = []
    corrected = {misplaced(group) for group in groups}  # each is shown with the line that points to it
    for group in (each for each in groups if not (len(each.books) == 1 and each.books[0] in corrected)):
        step = _payment_step(books, group)
        item = paying(books, [step]) if step else Item((group,))
        if sharing := [each for each in items if _debts(each) & _debts(item)]:
            items = [each for each in items if each not in sharing]
            item = paying(books, [step for each in (*sharing, item) for step in each.steps])
        items.append(item)
    return sorted(items, key=lambda item: groups.index(item.groups[0]))


def paying(books: Books, steps: Sequence[OptionStep]) -> Item:
    """The item of some steps that book payments."""
    groups = tuple(books.find_group(step.group) for step in steps)
    try:
        return Item(groups, tuple(steps), settlement_after(books, steps, carry_out(books, steps)))
    except Refusal:
        return Item(groups)


def _debts(item: Item) -> set[object]:
    debts = item.settlement.earlier_debts if item.settlement and item.shows_debts else ()
    return {(entry_place(debt.first.entry), debt.first.number) for debt in debts}


def _payment_step(books: Books, group: Group) -> OptionStep | None:
    """The step that sets the bank's amount against a receivable or a payable, if it is a payment of one."""
    if group.bucket in (Bucket.AMBIGUOUS, Bucket.DUPLICATE) or not (group.bank and group.difference):
        return None
    if misplaced(group):
        return None
    if invoices := invoices_named(books, group):
        own = plan_of(books).register.open_with(brand_of(group))
        names_anothers = own and not any(is_the_party(group, each.party) for each in invoices)
        return None if names_anothers else OptionStep(group.id, "book", (invoices[0].account,))
    is_converted = any(row.foreign for row in group.books)
    if (
        (account := debt_account(books, group))
        and all_name_the_party(group, group.books)
        and not is_converted
    ):
        return OptionStep(group.id, "book", (account,))
    return None


def debt_account(books: Books, group: Group) -> str:
    """The one receivable or payable on the other side of a group's postings, or ""."""
    accounts = {name for row in group.books for name in row.others if holds_debts(books, name)}
    return accounts.pop() if len(accounts) == 1 else ""


def open_invoices(books: Books, group: Group) -> list[Invoice]:
    """The party's own open invoices or bills that a line which names none may pay."""
    if group.books or len(group.bank) != 1 or group.bucket in (Bucket.AMBIGUOUS, Bucket.DUPLICATE):
        return []
    proposal = plan_of(books).proposal(lines_of(group.bank)[0])
    if not proposal.ruling or proposal.verdict != Verdict.UNMATCHABLE_REFERENCE:
        return []
    invoices = proposal.ruling.invoices
    return [each for each in invoices if each.is_open and each.party and is_the_party(group, each.party)]


def is_the_party(group: Group, name: str) -> bool:
    """Whether a name is the group's party, in full, in short or respelled."""
    return _begin_alike(brand_of(group), name) or resembles(brand_of(group), name)


def all_name_the_party(group: Group, rows: Iterable[Row]) -> bool:
    """Whether each of these postings names the group's party, in full or in short, or nobody."""
    return all(_begin_alike(brand_of(group), row.payee) for row in rows)


def _begin_alike(one: str, other: str) -> bool:
    return party_key(one).startswith(party_key(other)) or party_key(other).startswith(party_key(one))


def original_of(books: Books, group: Group) -> Group | None:
    """The group of the payment that a duplicate repeats."""
    if group.bucket != Bucket.DUPLICATE:
        return None
    row = (group.bank or group.books)[0]
    alike = [
        other
        for other, home in books.group_of.items()
        if (type(other), other.amount, other.payee) == (type(row), row.amount, row.payee)
        and (home.account, home.currency) == (group.account, group.currency)
        and home.bucket != Bucket.DUPLICATE
        and len(home.bank) <= 1
        and (row.payee or merchant_name(other.text) == merchant_name(row.text))
    ]
    nearest = min(alike, key=lambda other: (abs(other.date - row.date), other.id), default=None)
    return books.group_of[nearest] if nearest else None


def item_lines(books: Books, items: Sequence[Item]) -> Iterator[str]:
    """The items as the mail shows them."""
    for index, item in enumerate(items):
        yield from ["", f"Item {letter(index)}"] if len(items) > 1 else [""]
        group = item.groups[0]
        shown = [*filter(None, [original_of(books, group)]), *item.groups]
        bank = [row for each in shown for row in each.bank]
        postings = [*(row for each in shown for row in each.books), *filter(None, [misplaced(group)])]
        due = list(_due_lines(books, item))
        yield from (f"On the bank statement: {rows_text([row], group)}" for row in bank)
        if not bank:
            yield "On the bank statement: nothing"
        yield from (
            f"In the books: {rows_text([row], group)}" for row in postings if all_name_the_party(group, [row])
        )
        if not (postings or due):
            yield "In the books: nothing"
        for each in item.groups:
            if each.bank and each.books and each.difference and each.bucket != Bucket.AMBIGUOUS:
                yield f"Difference: {money(abs(each.difference), each.currency)}"
        yield from due


def _due_lines(books: Books, item: Item) -> Iterator[str]:
    settlement = item.settlement
    if not (settlement and item.shows_debts):
        for each in open_invoices(books, item.groups[0]):
            yield f"Still due: {money(each.due, each.currency)} on {each.label} of {each.date}"
        return
    payment = "these payments" if item.groups[1:] else "this payment"
    for debt in settlement.earlier_debts:
        due = money(debt.due + settlement.paid[debt], settlement.currency)
        dated = f" of {debt.first.date}" if debt.first.reference else ""
        yield f"Due before {payment}: {due} on {debt_label(debt, settlement.side)}{dated}"
    rest = money(abs(settlement.rest), settlement.currency)
    if settlement.rest > 0:
        yield f"That leaves {rest} unpaid. Please tell us whether the rest will follow."
    elif settlement.rest < 0:
        yield f"That is {rest} too much. Please tell us whether it is to be paid back."


def debt_label(debt: Debt, side: Side) -> str:
    """How the counterparty knows a debt: by its number, or else by its date."""
    kind = "bill" if side is Side.PAYABLE else "invoice"
    return f"{kind} {debt.first.reference}" if debt.first.reference else f"the {kind} of {debt.first.date}"


def rows_text(rows: Iterable[Row], group: Group) -> str:
    """The date, amount and text of some of a group's rows."""
    return " and ".join(
        f"{row.date}, {money(abs(row.amount), group.currency)} {'received' if row.amount > 0 else 'paid'}"
        + (f' ("{row.text}")' if row.text else "")
        for row in rows
    )


def letter(index: int) -> str:
    """A, B, ... Z, AA. Numbers are the options'."""
    return (letter(index // 26 - 1) if index >= 26 else "") + chr(ord("A") + index % 26)
