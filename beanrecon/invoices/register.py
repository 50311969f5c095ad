"""Numbered invoices, bills and orders, indexed for the payment gate."""

import copy
import datetime
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cached_property

from beancount.core import data
from beancount.core.amount import Amount
from beancount.core.position import Cost

from beanrecon.core.errors import LedgerError
from beanrecon.core.money import ZERO, Units
from beanrecon.core.parties import NameIndex, name_key
from beanrecon.core.references import KnownNumbers, number_key, series_of
from beanrecon.invoices.movements import Side
from beanrecon.invoices.subledger import Debt, Subledger, is_open

ORDER = "recon-order"
_MOST_CANDIDATES = 50  # a subscription business has thousands of invoices of one amount

_Identity = tuple[bool, str, str, str]


@dataclass(frozen=True, slots=True)
class Invoice:
    """A customer's invoice, or a vendor's bill. Its amounts are positive either way."""

    number: str
    date: datetime.date
    party: str
    account: str
    total: Decimal
    currency: str
    bill: bool = False
    draft: bool = False
    order: str = ""
    other: str = ""  # its main revenue or expense account
    paid: Decimal = ZERO  # credit notes included, and less refunds
    assumed: Decimal = ZERO  # the part of `paid` that named no invoice
    price: Units | None = None  # what one unit was booked at, if in another currency
    cost: Cost | None = None  # the lot, if it is held at cost
    file: str = ""
    line: int = 0

    @property
    def due(self) -> Decimal:
        """What is left to pay; negative if it is overpaid."""
        return self.total - self.paid

    @property
    def is_open(self) -> bool:
        """Whether more than rounding is left to pay."""
        return is_open(self.total, self.paid, self.currency)

    @property
    def label(self) -> str:
        """How to refer to it in a sentence."""
        return f"{'bill' if self.bill else 'invoice'} {self.number}"

    @property
    def identity(self) -> _Identity:
        """A key that tells it from others. Two vendors may use one number."""
        return self.bill, number_key(self.number), name_key(self.party), self.currency


@dataclass(frozen=True, slots=True)
class Order:
    """A customer's order, declared with `custom "recon-order"`."""

    number: str
    date: datetime.date
    party: str
    total: Decimal
    currency: str


def invoices_of(subledgers: Iterable[Subledger]) -> list[Invoice]:
    """The debts that have `invoice` metadata."""
    return [
        _invoice(debt, ledger.side) for ledger in subledgers for debt in ledger.debts if debt.first.number
    ]


def _invoice(debt: Debt, side: Side) -> Invoice:
    charge = debt.first
    entry, posting = charge.entry, charge.postings[0]
    opposite = min(entry.postings, key=lambda each: (each.units.number * posting.units.number, each.account))
    return Invoice(
        charge.number,
        charge.date,
        charge.payee,
        debt.account,
        debt.total,
        debt.currency,
        bill=side is Side.PAYABLE,
        draft=debt.is_draft,
        order=charge.order,
        other=opposite.account,
        paid=debt.paid,
        assumed=sum([each.amount for each in debt.allocations if each.assumed], ZERO),
        price=posting.price,
        cost=posting.cost,
        file=entry.meta.get("filename", ""),
        line=entry.meta.get("lineno", 0),
    )


def read_orders(entries: Iterable[data.Directive]) -> tuple[list[Order], list[LedgerError]]:
    """The declared orders, and an error for each declaration that can't be read."""
    orders, errors = [], []
    for entry in entries:
        if isinstance(entry, data.Custom) and entry.type == ORDER:
            match [value.value for value in entry.values]:
                case [str(number), Amount(Decimal() as total, currency)] if number_key(number) and total > 0:
                    customer = str(entry.meta.get("customer") or "")
                    orders.append(Order(number, entry.date, customer, total, currency))
                case _:
                    example = f'{entry.date} custom "{ORDER}" "ORD-5002" 495.00 USD'
                    message = f"An order needs a number and an amount. Write it as: {example}"
                    errors.append(LedgerError.at(entry.meta, message))
    return orders, errors


class Register:
    """The invoices, bills and orders. Only `pay` changes it, so that a run sees its own payments."""

    def __init__(self, invoices: Iterable[Invoice], orders: Iterable[Order] = ()) -> None:
        oldest_first = sorted(invoices, key=lambda invoice: (invoice.date, invoice.identity))
        self._invoices = {invoice.identity: invoice for invoice in oldest_first}
        self.orders = {number_key(order.number): order for order in orders}
        self._by_number: dict[str, list[_Identity]] = defaultdict(list)
        self._by_order: dict[str, list[_Identity]] = defaultdict(list)
        self._open_by_due: dict[Decimal, list[_Identity]] = defaultdict(list)
        self._open_by_party: dict[str, list[_Identity]] = defaultdict(list)
        for identity, invoice in self._invoices.items():
            self._by_number[number_key(invoice.number)].append(identity)
            if order := number_key(invoice.order):
                self._by_order[order].append(identity)
            if invoice.is_open:
                self._open_by_due[invoice.due].append(identity)
                self._open_by_party[invoice.party].append(identity)

    def __iter__(self) -> Iterator[Invoice]:
        """The invoices and bills, oldest first."""
        return iter(self._invoices.values())

    def copy(self) -> "Register":
        """A register that can count payments without changing this one."""
        other = copy.copy(self)
        other._invoices = dict(self._invoices)
        vars(other).pop("awaits_payment", None)
        return other

    @cached_property
    def numbers(self) -> KnownNumbers:
        """Every invoice's and order's number."""
        known = [number for invoice in self for number in (invoice.number, invoice.order) if number]
        return KnownNumbers(known + [order.number for order in self.orders.values()])

    @cached_property
    def accounts(self) -> frozenset[str]:
        """The accounts that invoices and bills are on."""
        return frozenset(invoice.account for invoice in self)

    @cached_property
    def awaits_payment(self) -> bool:
        """Whether any customer has an invoice to pay."""
        return any(invoice.is_open and not invoice.bill for invoice in self)

    @cached_property
    def series(self) -> dict[str, set[str]]:
        """For "invoice", "bill" and "order", if there are any: the letters that their numbers begin with."""
        numbers = [("bill" if invoice.bill else "invoice", invoice.number) for invoice in self]
        numbers += [("order", invoice.order) for invoice in self if invoice.order and not invoice.bill]
        numbers += [("order", key) for key in self.orders]
        found: dict[str, set[str]] = {}
        for kind, number in numbers:
            letters = series_of(number_key(number))
            found.setdefault(kind, set()).add(letters if len(letters) > 1 else "")
        return found

    def numbered(self, number: str) -> list[Invoice]:
        """The invoices and bills with this number."""
        return self._look_up(self._by_number.get(number_key(number), []))

    def of_order(self, number: str) -> list[Invoice]:
        """The invoices and bills for this order."""
        return self._look_up(self._by_order.get(number_key(number), []))

    def open_for(self, amount: Decimal) -> list[Invoice]:
        """The oldest invoices and bills on which exactly this amount is due."""
        oldest = self._look_up(self._open_by_due.get(amount, [])[:_MOST_CANDIDATES])
        return [invoice for invoice in oldest if invoice.due == amount]

    def open_with(self, name: str) -> list[Invoice]:
        """The oldest open invoices and bills of the parties that a name may mean."""
        found = [
            invoice
            for party in self._parties.find(name)
            for invoice in self._look_up(self._open_by_party.get(party, [])[:_MOST_CANDIDATES])
            if invoice.is_open
        ]
        return sorted(found, key=lambda invoice: (invoice.date, invoice.identity))

    def pay(self, invoice: Invoice, amount: Decimal) -> None:
        """Count a payment that is about to be booked."""
        current = self._invoices[invoice.identity]
        self._invoices[invoice.identity] = replace(current, paid=current.paid + amount)

    @cached_property
    def _parties(self) -> NameIndex:
        return NameIndex(invoice.party for invoice in self)

    def _look_up(self, identities: list[_Identity]) -> list[Invoice]:
        return [self._invoices[identity] for identity in identities]
