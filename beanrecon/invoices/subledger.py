"""The receivables and payables ledgers: which payment settles which invoice, and what is still owed.

The payment gate, the ageing and the controls all read this allocation, so they agree on what is owed.
Payments that name their invoice are applied first, so that one which names none can't take that invoice.
"""

import datetime
from bisect import insort
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from functools import cached_property
from itertools import islice, takewhile
from typing import NamedTuple

from beancount.core import data

from beanrecon.core.merchants import merchant_name, names_nobody
from beanrecon.core.money import ZERO, round_money, smallest_unit
from beanrecon.core.parties import NameIndex, is_respelling, name_key, resembles
from beanrecon.core.references import KnownNumbers, Mention, index_keys, number_key, same_number
from beanrecon.core.rows import Group
from beanrecon.invoices.movements import Kind, Movement, Side, SideAccounts, by_date
from beanrecon.invoices.rates import Rates
from beanrecon.store.postings import Posting
from beanrecon.store.roles import Roles, name_in_words
from beanrecon.store.transactions import BookedTransaction, booked_transactions

VENDOR = "recon-vendor"
_MOST_TRIED = 200  # of a party's open debts, for one that a payment's amount fits


def is_open(total: Decimal, paid: Decimal, currency: str) -> bool:
    """Whether something is left to pay. After a payment, the currency's smallest unit counts as rounding."""
    return total - paid > (smallest_unit(currency) if paid else ZERO)


@dataclass(slots=True, eq=False)
class Debt:
    """An invoice, a bill or a charge without a number, with what has been set against it."""

    charges: list[Movement]  # several if a number is used again, as a contract's is
    party: str  # a key for comparing, or "" if there is no payee
    account: str
    currency: str
    total: Decimal
    paid: Decimal = ZERO  # credit notes included, and less refunds
    allocations: list["Allocation"] = field(default_factory=list)
    is_moved: bool = False  # to another receivable or payable, in whole or in part

    @property
    def first(self) -> Movement:
        """The charge that gives it its date, payee and number."""
        return self.charges[0]

    @property
    def is_draft(self) -> bool:
        """Whether it is flagged `!`."""
        return self.first.entry.flag == "!"

    @property
    def due(self) -> Decimal:
        """What is left to pay; negative if it is overpaid."""
        return self.total - self.paid

    @property
    def is_open(self) -> bool:
        """Whether more than rounding is left to pay."""
        return is_open(self.total, self.paid, self.currency)

    @property
    def due_by_account(self) -> dict[str, Decimal]:
        """What is due on each account. That is one, unless part of an open debt was moved to another."""
        return self._held() if self.is_moved and self.is_open else {self.account: self.due}

    def follow_move(self) -> None:
        """Note a move between accounts. Once nothing is left on its own, the debt belongs to the other."""
        self.is_moved, held = True, self._held()
        if held and held.get(self.account, ZERO) <= 0:
            self.account = max(held, key=lambda account: held[account])

    def _held(self) -> dict[str, Decimal]:
        held: dict[str, Decimal] = defaultdict(Decimal)
        for charge in self.charges:
            held[charge.account] += charge.owed
        for each in self.allocations:
            held[each.movement.account] -= each.amount
        return {account: amount for account, amount in held.items() if amount}

    def fits(self, amount: Decimal, currency: str) -> bool:
        """Whether an amount is what is due, give or take rounding."""
        return currency == self.currency and abs(self.due - amount) <= smallest_unit(currency)


class Allocation(NamedTuple):
    """A payment, a credit note or a refund, or part of one, that is set against a debt."""

    movement: Movement
    amount: Decimal  # in the debt's currency; negative for a refund
    excess: Decimal  # the part of `amount` that was not due
    assumed: bool  # the movement names no invoice


class Unapplied(NamedTuple):
    """What is left of a payment or a credit note for which no debt was found."""

    movement: Movement
    amount: Decimal
    currency: str


class Changes(NamedTuple):
    """The transactions that were added or removed, and those that may have another statement line now."""

    added: Sequence[data.Transaction]
    removed: Sequence[data.Transaction]
    paired_anew: Sequence[data.Transaction]


class Context:
    """What the allocation reads besides the movements. Each part is read when it is first needed."""

    def __init__(self, entries: Sequence[data.Directive], groups: Iterable[Group] = ()) -> None:
        self._entries = entries
        self._groups = groups
        self._bank_texts: dict[datetime.date, dict[Hashable, str]] = {}
        self._party_keys: dict[str, str] = {}

    @cached_property
    def rates(self) -> Rates:
        """The ledger's prices."""
        return Rates(self._entries)

    def bank_text(self, entry: BookedTransaction) -> str:
        """The text of the statement line that a transaction is surely paired with, or ""."""
        if entry.date not in self._bank_texts:
            paired = self._paired.get(entry.date, ())
            self._bank_texts[entry.date] = {
                entry_place(row.entry): group.bank[0].text
                for group in paired
                for row in group.books
                if isinstance(row, Posting)
            }
        return self._bank_texts[entry.date].get(entry_place(entry), "")

    def party_of(self, name: str) -> str:
        """A key that is equal for all of a party's names, including a vendor's recorded aliases."""
        if name not in self._party_keys:
            key = name_key(name)
            self._party_keys[name] = self._vendors.get(key, key)
        return self._party_keys[name]

    def may_be_one_party(self, one: str, other: str, alike: Callable[[str, str], bool] = resembles) -> bool:
        """Whether two payees may be one party. Two vendors on record never are; a missing payee may be."""
        if one == other or not one or not other or self.party_of(one) == self.party_of(other):
            return True
        on_record = name_key(one) in self._vendors and name_key(other) in self._vendors
        return not on_record and alike(one, other)

    @cached_property
    def _paired(self) -> Mapping[datetime.date, list[Group]]:
        """The settled groups that have a line, by the day of each of their postings."""
        by_day = defaultdict(list)
        for group in self._groups:
            if group.bank and not group.review:
                for day in {row.date for row in group.books}:
                    by_day[day].append(group)
        return by_day

    @cached_property
    def _vendors(self) -> dict[str, str]:
        """The key of each recorded name and alias, with that of the vendor's first name."""
        records = [
            (entry.date, number_key(str(entry.values[0].value)), names)
            for entry in self._entries
            if isinstance(entry, data.Custom) and entry.type == VENDOR and entry.values
            if (names := recorded_names(entry))
        ]
        by_id: dict[str, str] = {}
        by_name: dict[str, str] = {}
        for _, vendor_id, names in sorted(records):
            keys = [name_key(name) for name in names]
            party = by_id.setdefault(vendor_id, by_name.get(keys[0], keys[0]))
            for key in keys:
                by_name.setdefault(key, party)
        return by_name


def recorded_names(record: data.Custom) -> list[str]:
    """The `name` and the `aliases` of a vendor's or an employee's record."""
    names = [str(record.meta.get("name") or ""), *str(record.meta.get("aliases") or "").split(";")]
    return [name.strip() for name in names if name_key(name)]


def entry_place(entry: BookedTransaction | data.Transaction) -> tuple[datetime.date, object, object]:
    """What a transaction shares with the plugin's annotated copy of it."""
    return entry.date, entry.meta.get("filename"), entry.meta.get("lineno")


class Subledger:
    """The receivables or the payables, with each payment and credit note set against what it settles."""

    def __init__(
        self, side: Side, movements: Sequence[Movement], context: Context, known: KnownNumbers | None = None
    ) -> None:
        """`known` are the numbers of a ledger that has much the same movements, whose searches are reused."""
        self._known_elsewhere = known
        self.side = side
        self.movements = movements
        self.debts: list[Debt] = []
        self._context = context
        self._by_number: dict[str, list[Debt]] = defaultdict(list)
        self._by_link: dict[str, list[Debt]] = defaultdict(list)
        self._overpaid: dict[str, list[Debt]] = defaultdict(list)  # by party
        others = []
        for movement in movements:
            if self._is_charge(movement):
                self._charge(movement)
            else:
                others.append(movement)
        unnamed = []
        refunded: list[Debt] = []
        for movement in others:
            if named := self._named_by(movement):
                if movement.kind is Kind.REFUND:
                    refunded += [debt for debt in named if not debt.allocations]
                self._apply_to_named(movement, named)
                for debt in named:
                    if debt.paid > debt.total:
                        self._overpaid[debt.party].append(debt)
            elif movement.owed > 0:
                self._refund_or_charge(movement)
            else:
                unnamed.append(movement)
        for debt in dict.fromkeys(debt for debt in refunded if debt.allocations):
            self._apply_refunded_payment(debt, unnamed)
        self.debts.sort(key=_date)
        self.unapplied = _OpenDebts(self.debts, context).apply_all(unnamed) if unnamed else []

    def as_of(self, day: datetime.date) -> "Subledger":
        """The ledger at the end of a day."""
        movements = [movement for movement in self.movements if movement.date <= day]
        if len(movements) == len(self.movements):
            return self
        return Subledger(self.side, movements, self._context, self._known)

    def after(self, accounts: SideAccounts, context: Context, changes: Changes) -> "Subledger":
        """The ledger after some changes, which is this one if they alter no allocation."""
        new, gone, paired = (accounts.read_movements(booked_transactions(some)) for some in changes)
        if not (new or gone or any(self._reads_differently(each, context) for each in paired)):
            return self
        places = {entry_place(movement.entry) for movement in gone}
        movements = [each for each in self.movements if not places or entry_place(each.entry) not in places]
        for movement in new:
            insort(movements, movement, key=by_date)
        return Subledger(self.side, movements, context, self._known)

    def _reads_differently(self, movement: Movement, context: Context) -> bool:
        """Whether the bank's text in another context may give a movement another invoice or party."""
        if not self.debts:
            return False
        if not movement.payee:
            return context.bank_text(movement.entry) != self._context.bank_text(movement.entry)
        return self._mentions(movement, context) != self._mentions(movement, self._context)

    def _mentions(self, movement: Movement, context: Context) -> list[Mention]:
        """The known numbers in a movement's narration, bank text and links."""
        if not self._known:
            return []
        texts = movement.narration, context.bank_text(movement.entry), *sorted(movement.entry.links or ())
        return self._known.named_in(" | ".join(texts))

    def _is_charge(self, movement: Movement) -> bool:
        """Money that raises a debt is a refund if it may be for an earlier invoice, and else a new debt."""
        if movement.owed < 0 or movement.kind is Kind.CHARGE:
            return movement.owed > 0
        return bool(movement.number) and all(
            debt.is_draft or not self._context.may_be_one_party(movement.payee, debt.first.payee)
            for debt in self._by_number.get(number_key(movement.number), ())
        )

    def _refund_or_charge(self, movement: Movement) -> None:
        """Money that names no invoice returns its payee's overpayment, if there is one to return."""
        for debt in self._overpaid.get(self._context.party_of(movement.payee), ()):
            is_returned = movement.kind is Kind.REFUND and movement.owed <= -debt.due
            if is_returned and (debt.account, debt.currency) == (movement.account, movement.currency):
                _allocate(movement, debt, -movement.owed, assumed=True)
                return
        self._charge(movement)

    def _apply_refunded_payment(self, debt: Debt, unnamed: list[Movement]) -> None:
        """A refund of an invoice that no payment names shows which one paid it: that of its whole amount."""
        for payment in reversed(unnamed):
            if (
                (payment.account, payment.currency) == (debt.account, debt.currency)
                and payment.amount == debt.total
                and debt.first.date <= payment.date <= debt.allocations[0].movement.date
                and self._context.may_be_one_party(payment.payee, debt.first.payee)
            ):
                _allocate(payment, debt, payment.amount, assumed=True)
                unnamed.remove(payment)
                return

    def _charge(self, charge: Movement) -> None:
        party = self._context.party_of(charge.payee)
        debt = Debt([charge], party, charge.account, charge.currency, charge.owed)
        same_number_debts = self._by_number[number_key(charge.reference)] if charge.reference else []
        known = next((each for each in same_number_debts if self._is_same_debt(each, debt)), None)
        if known is None:
            same_number_debts.append(debt)
            self.debts.append(debt)
        elif known.is_draft == debt.is_draft:
            known.charges.append(charge)
            known.total += charge.owed
        elif known.is_draft:  # the final invoice replaces its draft
            known.charges, known.party, known.account, known.total = [charge], party, debt.account, debt.total
        for link in charge.entry.links or ():
            self._by_link[link].append(known or debt)

    def _is_same_debt(self, known: Debt, new: Debt) -> bool:
        # A charge that only mentions a number, such as a late fee, does not alter the invoice.
        return (
            known.currency == new.currency
            and bool(known.first.number) == bool(new.first.number)
            and self._context.may_be_one_party(known.first.payee, new.first.payee, is_respelling)
        )

    def _named_by(self, movement: Movement) -> list[Debt]:
        """The debts that a movement names, by the most deliberate means that it uses."""
        if movement.number:
            named = self._numbered(movement, movement.number) or self._listed(movement)
            named = named or self._respelled(movement)
            if named or movement.kind is not Kind.CREDIT_NOTE:  # a credit note has a number of its own
                return named
        links = sorted(movement.entry.links or ())
        mentions = self._mentions(movement, self._context)
        numbered = [debt for key, bare in mentions for debt in self._numbered(movement, key, bare)]
        named = list(dict.fromkeys(numbered))
        if not named and links:
            named = self._sharing(movement, self._by_link, links)
        if not named and self._by_order:
            orders = [number_key(movement.order), *(mention.key for mention in mentions)]
            named = self._sharing(movement, self._by_order, orders)
        return named or self._respelled(movement)

    def _numbered(self, movement: Movement, number: str, bare: bool = False) -> list[Debt]:
        return self._payable_by(movement, self._by_number.get(number_key(number), []), bare)

    def _listed(self, movement: Movement) -> list[Debt]:
        """The debts of a list such as "INV-1, INV-2", in its order."""
        numbers = []
        for part in movement.number.replace(";", ",").split(","):
            if number_key(part) in self._by_number:
                numbers.append(part)
            else:
                numbers += [mention.key for mention in self._known.named_in(part)]
        return list(dict.fromkeys(debt for number in numbers for debt in self._numbered(movement, number)))

    def _respelled(self, movement: Movement) -> list[Debt]:
        """The debts whose number the movement writes in another way. Party and amount must agree too."""
        if not (movement.reference and self._by_index_key):
            return []
        near = (debt for key in index_keys(movement.reference) for debt in self._by_index_key.get(key, ()))
        return [
            debt
            for debt in sorted(dict.fromkeys(near), key=_date)
            if debt.currency == movement.currency
            and any(charge.owed == movement.amount for charge in debt.charges)
            and same_number(movement.reference, debt.first.reference, strict=False)
            and self._context.may_be_one_party(movement.payee, debt.first.payee)
        ]

    def _sharing(self, movement: Movement, index: Mapping[str, list[Debt]], keys: list[str]) -> list[Debt]:
        """The debts that share a link or an order with a movement. Only an invoice can be refunded."""
        debts = dict.fromkeys(
            debt
            for key in keys
            for debt in index.get(key, ())
            if movement.owed < 0 or debt.first.kind is Kind.CHARGE
        )
        return self._payable_by(movement, sorted(debts, key=_date))

    def _payable_by(self, movement: Movement, debts: list[Debt], bare: bool = False) -> list[Debt]:
        """The debts that a movement can settle: its payee's own, or else perhaps another party's."""
        party = self._context.party_of(movement.payee)
        own = [debt for debt in debts if debt.party == party] if party else []
        own = own or [
            debt for debt in debts if self._context.may_be_one_party(movement.payee, debt.first.payee)
        ]
        # One customer may pay another's invoice, but vendors number their bills independently.
        if own or bare or (self.side is Side.PAYABLE and party in self._parties):
            return own
        return debts

    def _apply_to_named(self, movement: Movement, debts: list[Debt]) -> None:
        """Apply all of a movement: to a debt that it fits, or to each in full, or else in the order named."""
        currency = debts[0].currency
        debts = [debt for debt in debts if debt.currency == currency]
        rate = _rate(movement, currency, self._context)
        if rate is None:  # with no price to go by, take it to have settled the first
            left = debts[0].due if movement.owed < 0 else -debts[0].paid
        else:
            left = _converted(-movement.owed, rate, currency)
        if len(debts) > 1:
            if abs(left) == sum(debt.total for debt in debts):
                for debt in debts:
                    _allocate(movement, debt, debt.total.copy_sign(left), assumed=False)
                return
            debts = [debt for debt in debts if debt.fits(left, currency)][:1] or debts
        for debt in debts:
            part = left if debt is debts[-1] else min(left, max(debt.due, ZERO))
            if part:
                _allocate(movement, debt, part, assumed=False)
                left -= part
                if movement.kind is Kind.TRANSFER and movement.owed < 0:  # the last leg of a move
                    debt.follow_move()

    @cached_property
    def _known(self) -> KnownNumbers:
        numbers = [number for debt in self.debts for number in (debt.first.reference, debt.first.order)]
        return KnownNumbers(filter(None, numbers), self._known_elsewhere)

    @cached_property
    def _parties(self) -> set[str]:
        return {debt.party for debt in self.debts}

    @cached_property
    def _by_order(self) -> dict[str, list[Debt]]:
        return _indexed((number_key(debt.first.order), debt) for debt in self.debts)

    @cached_property
    def _by_index_key(self) -> dict[str, list[Debt]]:
        return _indexed((key, debt) for debt in self.debts for key in index_keys(debt.first.reference))


def read_subledgers(
    entries: Sequence[data.Directive], roles: Roles, groups: Iterable[Group] = ()
) -> list[Subledger]:
    """The receivables and the payables. `groups` give the bank's text of payments that have cleared."""
    context, transactions = Context(entries, groups), booked_transactions(entries)
    return [Subledger(side, SideAccounts(side, roles).read_movements(transactions), context) for side in Side]


def subledgers_after(
    ledgers: Sequence[Subledger], roles: Roles, context: Context, changes: Changes
) -> Sequence[Subledger]:
    """The ledgers after some changes. If these alter nothing, they are the very sequence that was given."""
    after = [ledger.after(SideAccounts(ledger.side, roles), context, changes) for ledger in ledgers]
    return ledgers if after == list(ledgers) else after


class _AccountDebts:
    """The open debts of one account, oldest first. The dictionaries with no values are ordered sets."""

    def __init__(self, account: str, debts: list[Debt]) -> None:
        self.name = name_in_words(account.rpartition(":")[2])
        self.party_by_payee = {debt.first.payee: debt.party for debt in debts if debt.party}
        self.parties = set(self.party_by_payee.values())
        self.open = dict.fromkeys(debt for debt in debts if debt.is_open and not debt.is_draft)
        self.unnumbered = dict.fromkeys(debt for debt in self.open if not debt.first.number)
        self.parties_meant: dict[str, list[str]] = {}  # by the name in a payment
        self.by_party: dict[str, dict[Debt, None]] = defaultdict(dict)
        self.by_due: dict[Decimal, list[Debt]] = defaultdict(list)
        for debt in self.open:
            self.by_party[debt.party][debt] = None
            self.by_due[debt.due].append(debt)

    @cached_property
    def payees(self) -> NameIndex:
        return NameIndex(self.party_by_payee)

    def remove(self, debt: Debt) -> None:
        del self.open[debt], self.by_party[debt.party][debt]
        self.unnumbered.pop(debt, None)


_Choices = Callable[[Movement, _AccountDebts], Iterator[Iterable[Debt]]]


class _OpenDebts:
    """Applies the payments and credit notes that name no invoice, each within its own account."""

    def __init__(self, debts: list[Debt], context: Context) -> None:
        self._context = context
        by_account = _indexed((debt.account, debt) for debt in debts)
        self._accounts = {account: _AccountDebts(account, own) for account, own in by_account.items()}

    def apply_all(self, payments: list[Movement]) -> list[Unapplied]:
        """Apply the payments, and return what is left of them.

        Those that equal a debt of their payee go first, so that a payment on account can't take that debt.
        """
        rest = [payment for payment in payments if self._apply(payment, self._equal_debt)]
        return [
            Unapplied(payment, left, payment.currency)
            for payment in rest
            if (left := self._apply(payment, self._choices))
        ]

    def _apply(self, payment: Movement, choices: _Choices) -> Decimal:
        account, left = self._accounts.get(payment.account), payment.amount
        if not (account and account.open):
            return left
        # A payment of an invoice from before the books began may only reduce what was brought forward.
        names_unknown_invoice = payment.number and payment.kind is Kind.PAYMENT
        for debts in choices(payment, account):
            settled = []
            for debt in debts:
                rate = _rate(payment, debt.currency, self._context)
                if not rate or (names_unknown_invoice and debt.first.reference):
                    continue
                worth = _converted(left, rate, debt.currency)
                part = min(worth, debt.due)
                _allocate(payment, debt, part, assumed=True)
                left = ZERO if part == worth else left - _converted(part, 1 / rate, payment.currency)
                if not debt.is_open:
                    settled.append(debt)
                if not left:
                    break
            for debt in settled:
                account.remove(debt)
            if not left:
                break
        return left

    def _equal_debt(self, payment: Movement, account: _AccountDebts) -> Iterator[Iterable[Debt]]:
        parties = self._parties(payment, account)
        if len(parties) == 1:
            tried = islice(_earlier(payment, account.by_party[parties[0]]), _MOST_TRIED)
            yield islice((debt for debt in tried if debt.due == payment.amount), 1)

    def _choices(self, payment: Movement, account: _AccountDebts) -> Iterator[Iterable[Debt]]:
        """Where a payment may go, the likeliest first. Each choice is made after the last was applied."""
        parties = self._parties(payment, account)
        fitting = [debt for party in parties for debt in _fitting(payment, account.by_party[party])]
        if len({debt.party for debt in fitting}) == 1:
            yield fitting[:1]
        if len(parties) == 1:
            yield _earlier(payment, account.by_party[parties[0]])
        is_anonymous = not payment.payee and not parties
        equal = (debt for debt in account.by_due.get(payment.amount, ()) if debt in account.open)
        yield [
            debt
            for debt in _fitting(payment, equal)
            if is_anonymous or not debt.party or not (parties or debt.first.number)
        ][:1]
        if is_anonymous:
            yield _oldest_adding_up(payment, account.open)
        if self._has_whole_account(payment, account, parties):
            yield _earlier(payment, account.open)
            yield _same_currency(payment, account.unnumbered)
        elif not parties:  # as when an employer repays purchases that were booked under the shops' names
            yield _same_currency(payment, account.unnumbered)
        else:
            yield (debt for debt in _earlier(payment, account.by_party[""]) if not debt.first.number)
        if len(parties) == 1:
            yield _same_currency(payment, account.by_party[parties[0]])  # paid in advance
            yield (debt for debt in account.by_party[parties[0]] if debt.first.date <= payment.date)

    def _parties(self, payment: Movement, account: _AccountDebts) -> list[str]:
        """The account's parties that a payment's payee, or else its wording, may mean."""
        if payment.payee:
            names = [payment.payee]
        else:
            texts = payment.narration, self._context.bank_text(payment.entry)
            names = [merchant_name(text) for text in texts if not names_nobody(text)]
        for name in names:
            if name not in account.parties_meant:
                account.parties_meant[name] = self._parties_meant(name, account)
            if parties := account.parties_meant[name]:
                return parties
        return []

    def _parties_meant(self, name: str, account: _AccountDebts) -> list[str]:
        if (party := self._context.party_of(name)) in account.parties:
            return [party]
        alike = [each for each in account.payees.find(name) if self._context.may_be_one_party(name, each)]
        return sorted({account.party_by_payee[each] for each in alike})

    @staticmethod
    def _has_whole_account(payment: Movement, account: _AccountDebts, parties: list[str]) -> bool:
        """Whether all of an account's debts are the payer's, as in Assets:Receivable:Alder."""
        if name_key(account.name) == name_key(payment.payee):
            return True
        if parties or len(account.parties) > 1:
            return False
        return not payment.payee or all(resembles(account.name, each) for each in account.party_by_payee)


def _same_currency(payment: Movement, debts: Iterable[Debt]) -> Iterator[Debt]:
    return (debt for debt in debts if debt.currency == payment.currency)


def _earlier(payment: Movement, debts: Iterable[Debt]) -> Iterator[Debt]:
    """The debts in a payment's currency that arose no later than it."""
    return _same_currency(payment, takewhile(lambda debt: debt.first.date <= payment.date, debts))


def _fitting(payment: Movement, debts: Iterable[Debt]) -> list[Debt]:
    tried = islice(_earlier(payment, debts), _MOST_TRIED)
    return [debt for debt in tried if debt.fits(payment.amount, payment.currency)]


def _oldest_adding_up(payment: Movement, debts: Iterable[Debt]) -> list[Debt]:
    """The oldest debts, if together they come to exactly the payment."""
    found, total = [], ZERO
    for debt in _earlier(payment, debts):
        found.append(debt)
        total += debt.due
        if total >= payment.amount:
            break
    return found if total == payment.amount else []


def _allocate(movement: Movement, debt: Debt, amount: Decimal, assumed: bool) -> None:
    excess = max(amount - max(debt.due, ZERO), ZERO)
    debt.allocations.append(Allocation(movement, amount, excess, assumed))
    debt.paid += amount


def _rate(movement: Movement, currency: str, context: Context) -> Decimal | None:
    """What one unit of a movement is worth in a currency: by its own price, else by the ledger's."""
    if movement.currency == currency:
        return Decimal(1)
    price = movement.postings[0].price
    if price and price.currency == currency:
        return price.number
    rate = context.rates.on(movement.date, movement.currency, currency)
    return rate.number if rate else None


def _converted(amount: Decimal, rate: Decimal, currency: str) -> Decimal:
    return amount if rate == 1 else round_money(amount * rate, currency)


def _date(debt: Debt) -> datetime.date:
    return debt.first.date


def _indexed(pairs: Iterable[tuple[str, Debt]]) -> dict[str, list[Debt]]:
    index = defaultdict(list)
    for key, debt in pairs:
        if key:
            index[key].append(debt)
    return index
