"""The control for an invoice or a bill that was entered twice, and for a bill that was paid twice."""

import datetime
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from decimal import Decimal
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from beanrecon.controls.findings import Finding, NotChecked, Results, excerpt, listed, new_finding
from beanrecon.controls.inputs import Control, Inputs
from beanrecon.core.money import ZERO, money
from beanrecon.core.parties import folded_words, name_key, resembles
from beanrecon.core.references import index_keys, number_key, parse_number, same_number, stated_number
from beanrecon.core.text import word_set
from beanrecon.invoices.movements import Kind, Movement, Side, SideAccounts, invoice_number
from beanrecon.invoices.subledger import Context, Debt, Subledger
from beanrecon.store.transactions import BookedTransaction, posting_value, transaction_value

NAME = "duplicate_bill"

_NUMBER_DAYS = 300  # some vendors start their numbers again each year
_UNNUMBERED_BILL_DAYS = 5  # less than between weekly bills, even around a holiday
_UNNUMBERED_PAYMENT_DAYS = 24  # any longer, and the second payment may be next month's
_CREDIT_DAYS = 90  # how long after a copy a credit note that does not name it may cancel it
_PERIODS = (range(6, 9), range(13, 16), range(25, 36), range(85, 97))  # days between regular bills
_INSTALMENT = (
    r"\b(?:instal+ments?|partial|part[ -]?(?:pay\w+|\d|one|two)|deposit|down ?payment|(?:first|second) half"
    r"|tranche|milestone|stage \d|remainder)\b|\b\d{1,2} ?(?:of|/) ?\d{1,2}\b(?![/.-]\d)|\b(?:25|33|50) ?%"
)
_ORDINALS = word_set("first second third final last balance")
_MONTHS = word_set(
    "january february march april may june july august september october november december"
    " jan feb mar apr jun jul aug sep sept oct nov dec q1 q2 q3 q4"
)


def check(inputs: Inputs) -> Results:
    """Look for copies among the invoices and the bills, then for payments beyond what was billed."""
    yield from _copies(_Sales(inputs))
    purchases = _Purchases(inputs)
    if not purchases.equal_charges:
        reason = "There are no bills. Give purchases invoice metadata, or book them to a payable."
        yield NotChecked(NAME, reason, applies=inputs.is_business)
        return
    yield from _copies(purchases)
    overpaid = {each.bills[0]: each for each in _overpaid_without_numbers(purchases)}
    overpaid |= {each.bills[0]: each for each in _overpaid_by_number(purchases)}
    yield from map(_paid_twice, overpaid.values())


CONTROL = Control(NAME, "Invoice or bill entered or paid twice", check)


class _Charges:
    """The invoices or the bills, and the credit notes, by amount."""

    def __init__(self, inputs: Inputs, side: Side, movements: list[Movement]) -> None:
        self._inputs, self.side = inputs, side
        self.equal_charges = _by_amount([each for each in movements if each.kind is Kind.CHARGE])
        self.equal_credit_notes = _by_amount([each for each in movements if each.kind is Kind.CREDIT_NOTE])

    def same_party(self, one: Movement, other: Movement) -> bool:
        """Whether the payees may be one party. Without payees, the accounts must be the same."""
        if not one.payee or not other.payee:
            return one.payee == other.payee and _accounts(one) == _accounts(other)
        if one.payee == other.payee:
            return True
        first, second = map(self._inputs.records.vendors.find, (one.payee, other.payee))
        if first and second:
            return first is second or bool(first.trusted & second.trusted)
        return resembles(one.payee, other.payee)

    def may_settle(self, movement: Movement, bill: Movement) -> bool:
        """Whether a payment or a credit note may be for this charge's party."""
        return not movement.payee or not bill.payee or self.same_party(movement, bill)


class _Sales(_Charges):
    """The firm's own invoices. A firm uses each number once, so most ledgers need no closer look."""

    def __init__(self, inputs: Inputs) -> None:
        accounts = set(inputs.roles.accounts(Side.RECEIVABLE.value))
        entries = inputs.posting_to(accounts)
        movements = []
        if _repeats_a_number(entries, accounts):
            movements = SideAccounts(Side.RECEIVABLE, inputs.roles).read_movements(entries)
        super().__init__(inputs, Side.RECEIVABLE, movements)


def _repeats_a_number(entries: list[BookedTransaction], receivables: set[str]) -> bool:
    """Whether two transactions debit a receivable with the same amount under the same invoice number."""
    by_amount = defaultdict(list)
    for entry in entries:
        for posting in entry.postings:
            if posting.account in receivables and posting.units.number > 0:
                by_amount[posting.units].append((entry, posting))
    for equal in by_amount.values():
        if len(equal) > 1:
            stated = [
                stated_number(posting_value("invoice", *each)) or invoice_number(each[0]) for each in equal
            ]
            keys = [number_key(number) for number in stated if number]
            if len(set(keys)) < len(keys):
                return True
    return False


class _Purchases(_Charges):
    """The payables ledger, with the numbered purchases that were paid on the spot."""

    def __init__(self, inputs: Inputs) -> None:
        self._inputs = inputs
        self.accounts = SideAccounts(Side.PAYABLE, inputs.roles)
        self._movements = self.accounts.read_movements(inputs.posting_to(self.accounts.own))
        on_account = [each for each in self._movements if each.account not in self.accounts.cards]
        by_kind: dict[Kind, list[Movement]] = defaultdict(list)
        for movement in [*on_account, *self._paid_on_the_spot({id(each.entry) for each in on_account})]:
            by_kind[movement.kind].append(movement)
        self.bills, self.payments = by_kind[Kind.CHARGE], by_kind[Kind.PAYMENT]
        self.refunds = by_kind[Kind.REFUND]
        super().__init__(inputs, Side.PAYABLE, self.bills + by_kind[Kind.CREDIT_NOTE])

    @cached_property
    def subledger(self) -> Subledger:
        """The payables, with each payment set against its bill."""
        return Subledger(Side.PAYABLE, self._movements, Context(self._inputs.directives, self._inputs.groups))

    def _paid_on_the_spot(self, on_account: set[int]) -> Iterator[Movement]:
        """Numbered purchases, and their refunds, that go through no payable. They have no `postings`."""
        inputs = self._inputs
        entries = inputs.with_metadata("invoice")
        if "inv" in "".join(inputs.narrations).lower():
            narrated = zip(inputs.transactions, inputs.narrations, strict=True)
            entries += [entry for entry, text in narrated if "inv" in text.lower()]
        for key, entry in {id(entry): entry for entry in entries}.items():
            if key not in on_account and (purchase := self._purchase(entry)):
                yield purchase

    def _purchase(self, entry: BookedTransaction) -> Movement | None:
        accounts = [posting.account for posting in entry.postings]
        if self.accounts.costs.isdisjoint(accounts) or not self.accounts.sales.isdisjoint(accounts):
            return None
        paid = [posting.units for posting in entry.postings if posting.account in self.accounts.funds]
        number = invoice_number(entry) or stated_number(transaction_value("invoice", entry))
        if not paid or not number:
            return None
        # The largest payment is the bill's amount; a smaller credit is tax withheld or charged in reverse.
        amount, currency = max(paid, key=lambda units: (abs(units.number), units.currency))
        kind = Kind.CHARGE if amount < 0 else Kind.CREDIT_NOTE
        return Movement(kind, entry, [], -amount, currency, number, number)


def _by_amount(movements: list[Movement]) -> dict[tuple[Decimal, str], list[Movement]]:
    found = defaultdict(list)
    for movement in movements:
        found[abs(movement.owed), movement.currency].append(movement)
    return found


def _by_vendor(movements: list[Movement]) -> dict[str, list[Movement]]:
    found = defaultdict(list)
    for movement in movements:
        if movement.payee:
            found[name_key(movement.payee)].append(movement)
    return found


def _in_order(movement: Movement) -> tuple[object, ...]:
    """A sort key by date and then by content. The id of a finding depends on which bill comes first."""
    number = movement.reference
    return movement.date, len(number), number, movement.amount, movement.payee, movement.narration


def _accounts(movement: Movement) -> set[str]:
    return {posting.account for posting in movement.entry.postings}


# Entered twice


def _copies(charges: _Charges) -> Iterator[Finding]:
    for equal in charges.equal_charges.values():
        if len(equal) > 1:
            equal.sort(key=_in_order)
            # A customer may well buy the same thing twice, so only a number shows an invoice to be a copy.
            unnumbered = _unnumbered_copies(equal) if charges.side is Side.PAYABLE else ()
            for copies in [*_numbered_copies(equal, charges), *unnumbered]:
                if len(copies) - _cancelled(copies, equal, charges) > 1:
                    yield _entered_twice(copies, charges.side)


def _numbered_copies(equal: list[Movement], charges: _Charges) -> Iterator[list[Movement]]:
    """Among equal bills, those that share a vendor and a number, and are not a series of payments."""
    groups: list[list[Movement]] = []
    by_key: dict[str, list[list[Movement]]] = defaultdict(list)
    for bill in [bill for bill in equal if bill.reference]:
        # Vendors' numbers are copied by hand. The firm's own are exact, and 1002-A is not 1002.
        keys = index_keys(bill.reference) if charges.side is Side.PAYABLE else [number_key(bill.reference)]
        for group in (group for key in keys for group in by_key[key]):
            if charges.same_party(bill, group[0]) and all(
                same_number(bill.reference, number, strict=False)
                for number in {each.reference for each in group}
            ):
                group.append(bill)
                break
        else:
            groups.append([bill])
            for key in keys:
                by_key[key].append(groups[-1])
    return (run for group in groups if len(group) > 1 for run in _unexplained_runs(group) if len(run) > 1)


def _unexplained_runs(group: list[Movement]) -> list[list[Movement]]:
    """Bills with one number, divided wherever the next is a new period's or another instalment."""
    gaps = [(later.date - earlier.date).days for earlier, later in pairwise(group)]
    # A number that comes back at regular intervals is a contract's, and only an extra bill is a copy.
    periods = [days for days in _PERIODS if sum(gap in days for gap in gaps) >= max(2, len(gaps) / 2)]
    longest = periods[0].start // 2 if periods else _NUMBER_DAYS
    runs = [group[:1]]
    for gap, (earlier, later) in zip(gaps, pairwise(group), strict=True):
        if gap > longest or earlier.entry is later.entry or _are_instalments(earlier, later, gap):
            runs.append([])
        runs[-1].append(later)
    return runs


def _are_instalments(one: Movement, other: Movement, days: int) -> bool:
    """Whether the narrations say that these are instalments, or are for different periods."""
    first, second = one.narration.lower(), other.narration.lower()
    words = set(folded_words(first)), set(folded_words(second))
    marks = re.findall(_INSTALMENT, first), re.findall(_INSTALMENT, second)
    if any(marks):
        numbers = re.findall(r"\d+", first), re.findall(r"\d+", second)
        uncounted_series = days >= 6 and not numbers[0] and "instal" in first
        ordinals_differ = words[0] & _ORDINALS != words[1] & _ORDINALS
        return marks[0] != marks[1] or numbers[0] != numbers[1] or uncounted_series or ordinals_differ
    months = [{word[:3] for word in each & _MONTHS} for each in words]
    return days >= 20 and one.reference == other.reference and all(months) and months[0] != months[1]


def _unnumbered_copies(equal: list[Movement]) -> Iterator[list[Movement]]:
    """Two bills that nothing tells apart, from a vendor who does not often bill that amount."""
    if all(bill.reference for bill in equal):
        return
    for bills in _by_vendor(equal).values():
        for index, (one, other) in enumerate(pairwise(bills)):
            if (one.reference and other.reference) or (other.date - one.date).days > _UNNUMBERED_BILL_DAYS:
                continue
            neighbours = bills[max(index - 1, 0) : index] + bills[index + 2 : index + 3]
            alone = all(abs((each.date - one.date).days) > 20 for each in neighbours)
            if alone and one.entry is not other.entry and _particulars(one) == _particulars(other):
                yield [one, other]


def _particulars(bill: Movement) -> list[object]:
    keys = ("order", "employee", "asset", "service-date", "delivery-date")
    values = [transaction_value(key, bill.entry) for key in keys]
    return [folded_words(bill.narration), _accounts(bill), bill.entry.links, bill.entry.tags, *values]


def _cancelled(copies: list[Movement], equal: list[Movement], charges: _Charges) -> int:
    """How many of the copies credit notes take back."""
    first, cancelled = copies[0], 0
    for credit in charges.equal_credit_notes.get((first.amount, first.currency), ()):
        if credit.date < first.date or not charges.may_settle(credit, first):
            continue
        named = [
            bill
            for bill in equal
            if credit.reference and same_number(credit.reference, bill.reference, strict=False)
        ]
        is_soon = (credit.date - copies[-1].date).days <= _CREDIT_DAYS
        if any(bill in copies for bill in named) or (not named and is_soon):
            cancelled += 1
    return cancelled


def _entered_twice(copies: list[Movement], side: Side) -> Finding:
    first = copies[0]
    kind, direction = ("bills", "from") if side is Side.PAYABLE else ("invoices", "to")
    reason = f"{len(copies)} {kind} of {money(first.amount, first.currency)}"
    if parties := listed(excerpt(bill.payee) for bill in copies if bill.payee):
        reason += f" {direction} {parties}"
    reason += f", dated {listed(str(bill.date) for bill in copies)}, "
    if all(bill.reference for bill in copies):
        reason += f"are numbered {listed(excerpt(bill.reference) for bill in copies)}."
    else:
        reason += "have the same narration, and no invoice numbers to tell them apart."
    facts = [first.amount, first.currency, parse_number(first.reference).digits]
    facts += [bill.date for bill in copies]
    return new_finding(NAME, facts, copies[-1].date, reason, [bill.entry for bill in reversed(copies)])


# Paid twice


class _Overpaid(NamedTuple):
    """A bill that would be paid in full without one of its payments."""

    bills: list[Movement]  # several under a contract's number
    payments: dict[Movement, Decimal]  # what each paid of it; negative for one that came back
    credited: Decimal = ZERO  # by credit notes, before the last payment


def _overpaid_by_number(purchases: _Purchases) -> Iterator[_Overpaid]:
    """The bills that too many payments name."""
    billed = {bill.reference for bill in purchases.bills if bill.postings and bill.reference}
    named = {payment.number for payment in purchases.payments}
    # In most books bills have no numbers, or each payment names its own. The plugin then need not apply them.
    if not billed or (len(named) == len(purchases.payments) and named <= billed):
        return
    for debt in purchases.subledger.debts:
        is_bill = debt.first.reference and debt.account not in purchases.accounts.cards
        if is_bill and len(debt.allocations) > 1 and (overpaid := _overpaid(debt, purchases)):
            yield overpaid


def _overpaid(debt: Debt, purchases: _Purchases) -> _Overpaid | None:
    bills = sorted(debt.charges, key=_in_order)
    named = [
        each
        for each in debt.allocations
        if (not each.assumed or each.movement.kind is Kind.REFUND)
        and purchases.may_settle(each.movement, bills[0])
        # Under a contract's number, a payment may be for a bill from before the books began.
        and (len(bills) == 1 or each.movement.date >= bills[0].date)
    ]
    payments = {
        each.movement: each.amount for each in named if each.movement.kind in (Kind.PAYMENT, Kind.REFUND)
    }
    made = {payment: amount for payment, amount in payments.items() if amount > 0}
    if len(made) < 2:
        return None
    last = max(payment.date for payment in made)
    credited = _sum(
        each.amount for each in named if each.movement.kind is Kind.CREDIT_NOTE and each.movement.date < last
    )
    surplus = _sum(payments.values()) + credited - debt.total
    # A few cents or a late charge, paid afterwards, are not the bill again.
    paid_again = any(bills[0].amount / 10 <= amount <= surplus for amount in made.values())
    return _Overpaid(bills, payments, credited) if paid_again else None


def _overpaid_without_numbers(purchases: _Purchases) -> Iterator[_Overpaid]:
    """Two payments that each equal a vendor's only such bill, of which one settles nothing."""
    if all(payment.reference for payment in purchases.payments):
        return
    settled: dict[Movement, datetime.date] = {}
    for key, equal in _by_amount(purchases.payments).items():
        if len(equal) < 2 or key not in purchases.equal_charges:
            continue
        billed = _by_vendor(purchases.equal_charges[key])
        for vendor, paid in _by_vendor(equal).items():
            paid.sort(key=_in_order)
            bills = billed.get(vendor, [])
            if len(bills) != 1 or not _are_both_for(bills[0], paid) or _came_back(paid[0], purchases):
                continue
            settled = settled or _earliest_settled(purchases.subledger)
            if any(settled.get(payment, datetime.date.max) > paid[1].date for payment in paid):
                yield _Overpaid(bills, {payment: payment.amount for payment in paid})


def _are_both_for(bill: Movement, paid: list[Movement]) -> bool:
    numbers = [payment.reference for payment in paid if payment.reference]
    return (
        bool(bill.postings)
        and len(paid) == 2
        and len(numbers) < 2
        and bill.date <= paid[0].date
        and (paid[1].date - paid[0].date).days <= _UNNUMBERED_PAYMENT_DAYS
        and all(same_number(number, bill.reference, strict=False) for number in numbers)
    )


def _came_back(payment: Movement, purchases: _Purchases) -> bool:
    """Whether the vendor has returned as much since."""
    return any(
        refund.date >= payment.date
        and (refund.amount, refund.currency) == (payment.amount, payment.currency)
        and purchases.same_party(refund, payment)
        for refund in purchases.refunds
    )


def _earliest_settled(subledger: Subledger) -> dict[Movement, datetime.date]:
    """For each payment, the date of the earliest vendor's bill of which it paid something that was due."""
    earliest: dict[Movement, datetime.date] = {}
    for debt in subledger.debts:
        for allocation in debt.allocations:
            if debt.party and allocation.amount > allocation.excess:
                earliest.setdefault(allocation.movement, debt.first.date)
    return earliest


def _paid_twice(overpaid: _Overpaid) -> Finding:
    bills, payments, credited = overpaid
    first = bills[0]
    billed, paid = _sum(bill.amount for bill in bills), _sum(payments.values())
    made = sorted((payment for payment, amount in payments.items() if amount > 0), key=_in_order)
    reason = f"Bill {excerpt(first.reference)}" if first.reference else f"The bill of {first.date}"
    if first.payee:
        reason += f" from {excerpt(first.payee)}"
    reason += f" is for {money(billed, first.currency)}"
    if len(bills) > 1:
        reason += f" in {len(bills)} entries"
    if credited:
        reason += f", less {money(credited, first.currency)} in credit notes"
    dates = listed(str(payment.date) for payment in made)
    reason += f". {len(made)} payments, dated {dates}, come to {money(paid, first.currency)}."
    surplus = _first_surplus(overpaid, made)
    facts = ["paid", first.date, first.currency, parse_number(first.reference).digits, surplus.date]
    others = [each.entry for each in made + bills if each is not surplus]
    return new_finding(NAME, [*facts, paid - billed], surplus.date, reason, [surplus.entry, *others])


def _first_surplus(overpaid: _Overpaid, made: list[Movement]) -> Movement:
    """The last payment; or, under a contract's number, the one since which the payments have been ahead."""
    found = made[-1]
    if len(overpaid.bills) == 1:
        return found
    paid = _sum(overpaid.payments[payment] for payment in made)
    for payment in reversed(made):
        if paid <= _sum(bill.amount for bill in overpaid.bills if bill.date <= payment.date):
            break
        found, paid = payment, paid - overpaid.payments[payment]
    return found


def _sum(amounts: Iterable[Decimal]) -> Decimal:
    return sum(amounts, ZERO)
