"""Postings to receivables and payables, recognised as invoices, payments, credit notes or refunds."""

import datetime
from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal
from enum import Enum

from beanrecon.core.money import ZERO, without_residue
from beanrecon.core.parties import folded_words
from beanrecon.core.references import number_in_narration, number_key, stated_number
from beanrecon.core.text import word_set
from beanrecon.store.adjustments import is_book_entry
from beanrecon.store.roles import Roles, account_words
from beanrecon.store.transactions import BookedPosting, BookedTransaction, posting_value

_CARD_WORDS = word_set("card cards creditcard visa mastercard amex")


class Side(Enum):
    """Who owes. The values are the roles of the accounts."""

    RECEIVABLE = "receivable"
    PAYABLE = "payable"


class Kind(Enum):
    """What a movement is."""

    CHARGE = "charge"  # an invoice or a bill
    PAYMENT = "payment"
    CREDIT_NOTE = "credit note"  # or a write-off: the debt falls and no money moves
    REFUND = "refund"  # money that raises the debt: a refund, a returned payment or a loan
    TRANSFER = "transfer"  # between two receivables, or two payables


@dataclass(slots=True, eq=False)
class Movement:
    """What one transaction adds to a debt, or takes off it."""

    kind: Kind
    entry: BookedTransaction
    postings: list[BookedPosting]  # several if an invoice falls due in instalments
    owed: Decimal  # positive if the debt rises
    currency: str
    number: str  # from `invoice` metadata
    reference: str  # that, or else the number that the narration calls an invoice

    @property
    def amount(self) -> Decimal:
        """Its size, whichever way it goes."""
        return abs(self.owed)

    @property
    def date(self) -> datetime.date:
        """The transaction's date."""
        return self.entry.date

    @property
    def payee(self) -> str:
        """The transaction's payee, or ""."""
        return self.entry.payee or ""

    @property
    def narration(self) -> str:
        """The transaction's narration, or ""."""
        return self.entry.narration or ""

    @property
    def account(self) -> str:
        """The receivable or payable."""
        return self.postings[0].account

    @property
    def order(self) -> str:
        """Its `order` metadata, or ""."""
        return stated_number(posting_value("order", self.entry, self.postings[0]))


def by_date(movement: Movement) -> tuple[datetime.date, Decimal, str, str, str, str]:
    """A sort key by date and then by content, so that the order of the ledger's lines changes nothing."""
    entry = movement.entry
    account = movement.postings[0].account
    return entry.date, -movement.owed, movement.number, entry.payee or "", account, entry.narration or ""


def invoice_number(entry: BookedTransaction) -> str:
    """A transaction's `invoice`, else the one number that its narration calls an invoice, else ""."""
    if stated := entry.meta.get("invoice"):
        return stated_number(stated)
    return number_in_narration(entry.narration or "")


class SideAccounts:
    """The receivables or the payables, and the accounts that tell a payment from a credit note."""

    def __init__(self, side: Side, roles: Roles) -> None:
        self.side = side
        self.own = set(roles.accounts(side.value))
        liabilities = roles.accounts("payable", "current-liability", "debt")
        self.cards = {name for name in liabilities if account_words(name) & _CARD_WORDS}
        self.money = roles.money_accounts() | self.cards
        # A bill can also be paid by an owner or a lender.
        self.funds = self.money | set(roles.accounts("current-liability", "debt"))
        self.sales = set(roles.accounts("receivable", "revenue"))
        self.costs = {name for name, role in roles.items() if role.kind == "expenses"} - self.sales
        self.costs |= set(roles.accounts("inventory", "fixed-asset", "current-asset"))
        self._goods = self.costs if side is Side.PAYABLE else set(roles.accounts("revenue"))

    def read_movements(self, transactions: Iterable[BookedTransaction]) -> list[Movement]:
        """The movements on this side's accounts, by date."""
        movements: list[Movement] = []
        for entry in transactions:
            postings = [each for each in entry.postings if each.account in self.own]
            if postings and not is_book_entry(entry.meta):
                movements += self._movements(entry, postings)
        return sorted(movements, key=by_date)

    def _movements(self, entry: BookedTransaction, postings: list[BookedPosting]) -> Iterable[Movement]:
        found: dict[tuple[str, str, bool], Movement] = {}
        if len(postings) > 1:
            postings.sort(key=lambda posting: (-abs(posting.units.number), posting.account))
        for posting in postings:
            currency = posting.units.currency
            amount = without_residue(posting.units.number, currency)
            if not amount:
                continue
            owed = -amount if self.side is Side.PAYABLE else amount
            number, reference = self._numbers(entry, posting)
            key = number or posting.account, currency, owed > 0
            if key in found:
                found[key].owed += owed
                found[key].postings.append(posting)
            else:
                kind = self._kind(entry, posting, owed > 0)
                found[key] = Movement(kind, entry, [posting], owed, currency, number, reference)
        return found.values()

    def _numbers(self, entry: BookedTransaction, posting: BookedPosting) -> tuple[str, str]:
        if posting.account in self.cards and _CARD_WORDS.isdisjoint(folded_words(entry.payee or "")):
            return "", ""  # the card paid that invoice, and what is owed now is owed to the card's issuer
        if stated := posting_value("invoice", entry, posting):
            number = stated_number(stated)
            return (number, number) if number_key(number) else ("", "")
        return "", number_in_narration(entry.narration or "")

    def _kind(self, entry: BookedTransaction, posting: BookedPosting, raises_debt: bool) -> Kind:
        sources = self.money if raises_debt else self.funds
        money = goods = ZERO
        only_own = True
        for other in entry.postings:
            if other.account in sources and other.account != posting.account:
                money += other.units.number
            elif other.account in self._goods:
                goods += other.units.number
            elif other.account in self.own:
                continue
            only_own = False
        if only_own:
            return Kind.TRANSFER
        # A credit note may return some tax to a liability, so money must outweigh the goods.
        moves_money = money < min(goods, ZERO) if posting.units.number > 0 else money > max(goods, ZERO)
        if raises_debt:
            return Kind.REFUND if moves_money else Kind.CHARGE
        return Kind.PAYMENT if moves_money else Kind.CREDIT_NOTE
