"""The invoices or bills that an item's payment is set against, so that a correction reaches the same ones."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal

from beancount.core import data
from beancount.core.amount import Amount
from beancount.core.convert import get_weight

from beanrecon.actions.change import posting
from beanrecon.books import Books
from beanrecon.core.errors import Refusal
from beanrecon.core.money import ZERO, round_like, units_of
from beanrecon.core.rows import Group
from beanrecon.invoices.movements import Side
from beanrecon.invoices.register import Invoice
from beanrecon.invoices.subledger import Changes, Context, Debt, entry_place, subledgers_after
from beanrecon.reconcile.shapes import postings_of
from beanrecon.store.roles import Roles


def roles_of(books: Books) -> Roles:
    """The roles of the ledger's accounts."""
    return books.derived(_roles)


def _roles(books: Books) -> Roles:
    return Roles(books.chart, books.options)


def holds_debts(books: Books, account: str) -> bool:
    """Whether an account is a receivable or a payable."""
    return roles_of(books)[account].name in (Side.RECEIVABLE.value, Side.PAYABLE.value)


@dataclass(frozen=True)
class Settlement:
    """What some payments have done to one party's debts, in one currency."""

    side: Side
    account: str
    currency: str
    paid: dict[Debt, Decimal]  # what they put on each debt, oldest first
    unapplied: Decimal  # what they put on none
    earlier_debts: list[Debt]  # without those that the payments' own entries raise, as a difference may

    @property
    def party(self) -> str:
        """The payee of its debts."""
        return self.earlier_debts[0].first.payee

    @property
    def rest(self) -> Decimal:
        """What is left to pay on its debts; negative if too much was paid."""
        return sum((debt.due for debt in self.paid), -self.unapplied)

    def adjustment(self, number: Decimal) -> list[data.Posting]:
        """Postings to its account that come to `number`, each naming the invoice that it changes.

        A smaller payment comes off the newest invoice first. A larger one goes to the oldest that is open.
        """
        more_paid = self._signed(-number)
        if more_paid < 0:
            room: list[tuple[Debt | None, Decimal]] = [(None, self.unapplied), *reversed(self.paid.items())]
        else:
            room = [(debt, debt.due) for debt in self.paid]
        left, parts = abs(more_paid), dict.fromkeys((debt for debt, _ in room), ZERO)
        for debt, most in room:
            parts[debt] = min(left, max(most, ZERO))
            left -= parts[debt]
        parts[room[-1][0]] += left
        return [self._posting(debt, part.copy_sign(number)) for debt, part in parts.items() if part]

    def written_off(self, entry: data.Transaction, account: str) -> data.Transaction:
        """One of its transactions, extended so that nothing stays due. `account` takes the rest."""
        own, postings = units_of(entry.postings[0]), list(entry.postings)
        closing = [self._posting(debt, -self._signed(debt.due)) for debt in self.paid if debt.due]
        if self.unapplied:
            closing.append(self._posting(None, self._signed(self.unapplied)))
        for new in closing:
            place = next((at for at, old in enumerate(postings) if _is_same_debt(old, new, entry)), None)
            if place is not None:
                total = Amount(units_of(postings[place]).number + units_of(new).number, self.currency)
                postings[place] = postings[place]._replace(units=total)
            elif self.currency == own.currency:
                postings.append(new)
            else:
                raise Refusal(f"No rate is known at which to write off {new.units}. Book that by hand.")
        postings = [each for each in postings if units_of(each).number]
        weights = sum((get_weight(each).number or ZERO for each in postings), ZERO)
        rest = posting(account, round_like(-weights, own.currency, own.number), own.currency)
        return entry._replace(postings=[*postings, rest])

    def _signed(self, owed: Decimal) -> Decimal:
        """An amount that is owed, signed as a posting, or the other way round."""
        return -owed if self.side is Side.PAYABLE else owed

    def _posting(self, debt: Debt | None, number: Decimal) -> data.Posting:
        named = {"invoice": debt.first.reference} if debt and debt.first.reference else {}
        return posting(debt.account if debt else self.account, number, self.currency, **named)


def _is_same_debt(old: data.Posting, new: data.Posting, entry: data.Transaction) -> bool:
    def key(each: data.Posting) -> tuple[str, str, object]:
        return each.account, units_of(each).currency, (entry.meta | (each.meta or {})).get("invoice")

    return key(old) == key(new)


def settlement_of(
    books: Books,
    groups: Sequence[Group],
    added: Sequence[data.Transaction] = (),
    named: Collection[Invoice] = (),
) -> Settlement | None:
    """What some items pay, once they are confirmed and `added` is booked. `named` are invoices to count too.

    None if they pay no debt, or those of several parties, sides or currencies.
    """
    entries = [*(row.entry for group in groups for row in postings_of(group.books)), *added]
    if not any(holds_debts(books, each.account) for entry in entries for each in entry.postings):
        return None
    ours, listed = set(map(entry_place, entries)), {(each.file, each.line, each.number) for each in named}
    confirmed = [*books.unordered_groups, *(replace(group, review=False) for group in groups)]
    found = []
    context, changes = Context(books.entries, confirmed), Changes(added, (), entries)
    for ledger in subledgers_after(books.subledgers, roles_of(books), context, changes):
        paid = {}
        for debt in ledger.debts:
            own = [each.amount for each in debt.allocations if entry_place(each.movement.entry) in ours]
            place = entry_place(debt.first.entry)
            if own or place in ours or (*place[1:], debt.first.number) in listed:
                paid[debt] = sum(own, ZERO)
        left = [each for each in ledger.unapplied if entry_place(each.movement.entry) in ours]
        # A loan or an advance is a debt of its own making, and pays none.
        if earlier := [debt for debt in paid if entry_place(debt.first.entry) not in ours]:
            last = earlier[-1]
            unapplied = sum((each.amount for each in left if each.currency == last.currency), ZERO)
            found.append(Settlement(ledger.side, last.account, last.currency, paid, unapplied, earlier))
    debts = [debt for each in found for debt in each.earlier_debts]
    return found[0] if len(found) == len({(debt.party, debt.currency) for debt in debts}) == 1 else None


def settlement_in(books: Books, group: Group, account: str) -> Settlement | None:
    """What an item pays, if all of that is in one account and in the item's currency."""
    found = settlement_of(books, [group]) if holds_debts(books, account) else None
    if found and found.currency == group.currency and all(debt.account == account for debt in found.paid):
        return found
    return None
