"""The payment gate: whether a statement line may be booked against an invoice or a bill unattended."""

import datetime
import re
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from enum import StrEnum
from functools import lru_cache
from itertools import accumulate

from beanrecon.core.errors import Refusal
from beanrecon.core.merchants import merchant_name
from beanrecon.core.money import ZERO, money, round_money, smallest_unit
from beanrecon.core.parties import SHORTEST_CUT_NAME, folded_words, name_key, name_words
from beanrecon.core.references import labelled_reference, number_key, same_number
from beanrecon.core.text import word_set
from beanrecon.invoices.rates import DAYS_A_PRICE_LASTS, Rate, Rates
from beanrecon.invoices.register import Invoice, Order, Register

FX_TOLERANCE = Decimal("0.005")
_RETURNED = word_set("returned nsf bounced dishonoured dishonored chargeback")
_LABELS = {"invoice": {"INV", "INVOICE"}, "bill": {"INV", "INVOICE", "BILL"}, "order": {"ORD", "ORDER"}}


class Verdict(StrEnum):
    """What is to be done about a line. The gate gives all but the last five."""

    EXACT_MATCH = "EXACT_MATCH"
    FX_MATCH = "FX_MATCH"
    PARTIAL_PAYMENT = "PARTIAL_PAYMENT"
    OVERPAYMENT = "OVERPAYMENT"
    INVOICE_ALREADY_PAID = "INVOICE_ALREADY_PAID"
    ALREADY_MATCHED = "ALREADY_MATCHED"
    DRAFT_INVOICE = "DRAFT_INVOICE"
    UNMATCHABLE_REFERENCE = "UNMATCHABLE_REFERENCE"
    NO_FX_RATE = "NO_FX_RATE"
    NO_INVOICE = "NO_INVOICE"
    REFUND_REQUIRES_HUMAN = "REFUND_REQUIRES_HUMAN"
    RULE = "RULE"
    TRANSFER = "TRANSFER"
    SUGGESTED = "SUGGESTED"
    CHOSEN = "CHOSEN"
    MONTH_CLOSED = "MONTH_CLOSED"


@dataclass(frozen=True, slots=True)
class Payment:
    """A statement line. Money coming in is positive."""

    date: datetime.date
    amount: Decimal
    currency: str
    text: str  # all that the bank says of it
    matched: str = ""  # why it is, or may be, in the books already


@dataclass(frozen=True, slots=True)
class Ruling:
    """The gate's answer. With UNMATCHABLE_REFERENCE, `invoices` are only the candidates."""

    verdict: Verdict
    reason: str
    invoices: tuple[Invoice, ...] = ()
    rate: Rate | None = None  # of the invoices' currency in the payment's, if they differ
    order: Order | None = None
    concerns_invoices: bool = True  # false if at most its amount connects the line with one
    is_returned: bool = False  # the bank took the payment back, and nobody chose to refund it

    @property
    def allowed(self) -> bool:
        """Whether the payment may be booked with nobody looking."""
        return self.verdict in (Verdict.EXACT_MATCH, Verdict.FX_MATCH)


def judge(payment: Payment, register: Register, rates: Rates) -> Ruling:
    """Rule on a payment. It passes only if it names an invoice or its order, and pays what is due."""
    if payment.matched:
        return Ruling(Verdict.ALREADY_MATCHED, payment.matched)
    keys = _numbers_named(payment, register)
    by_number = [invoice for key in keys for invoice in register.numbered(key)]
    named = _narrowed(payment, by_number or [invoice for key in keys for invoice in register.of_order(key)])
    if not named:
        return _ruling_without_invoice(payment, register, keys)
    if len({(each.bill, name_key(each.party), each.currency) for each in named}) > 1:
        reason = f"The reference fits {_listed(named)}, which differ in party or currency."
        return Ruling(Verdict.UNMATCHABLE_REFERENCE, reason, tuple(named))
    if not by_number:  # an order may be invoiced in parts, and paid in parts
        fitting = [each for each in named if each.is_open and _ruling(payment, [each], rates).allowed]
        if len(fitting) > 1:
            reason = f"It names an order, and its amount fits each of {_listed(fitting)}."
            return Ruling(Verdict.UNMATCHABLE_REFERENCE, reason, tuple(fitting))
        named = fitting or named
    return _ruling(payment, named, rates)


def judge_against(payment: Payment, number: str, register: Register, rates: Rates) -> Ruling:
    """The ruling on a payment if it had named the invoices that a person says it is for."""
    keys = [mention.key for mention in register.numbers.named_in(number)]
    named = register.numbered(number) or [each for key in keys for each in register.numbered(key)]
    named = _narrowed(payment, named)
    if not named:
        raise Refusal(f"No invoice or bill has the number {number!r}. It is the `invoice:` on a transaction.")
    shares_number = len({number_key(each.number) for each in named}) < len(named)
    if shares_number or len({(each.bill, each.currency) for each in named}) > 1:
        raise Refusal(
            f"{number!r} fits {_listed(named)}, of different parties or currencies. Book it by hand."
        )
    return _ruling(payment, named, rates)


def _numbers_named(payment: Payment, register: Register) -> list[str]:
    """The numbers that a payment names. Bare figures may be a store's: they need the party or the amount."""
    return [
        key
        for key, bare in dict.fromkeys(register.numbers.named_in(payment.text))
        if not bare
        or any(
            _from_party(payment, each) or (_has_direction(payment, each) and _has_amount(payment, each))
            for each in register.numbered(key) + register.of_order(key)
        )
    ]


def _narrowed(payment: Payment, invoices: list[Invoice]) -> list[Invoice]:
    """Where several use one number: those that go the payment's way, and those of the party that it names."""
    invoices = sorted({each.identity: each for each in invoices}.values(), key=lambda i: (i.date, i.identity))
    kept = []
    for invoice in invoices:
        rivals = [each for each in invoices if same_number(each.number, invoice.number, strict=True)]
        if _fit(payment, invoice) == max(_fit(payment, each) for each in rivals):
            kept.append(invoice)
    return kept


def _fit(payment: Payment, invoice: Invoice) -> tuple[int, bool]:
    return _letters_of_name(payment.text, invoice.party), _has_direction(payment, invoice)


def _has_direction(payment: Payment, invoice: Invoice) -> bool:
    """Whether the money goes out for a bill, or comes in for an invoice."""
    return invoice.bill == (payment.amount < 0)


def _has_amount(payment: Payment, invoice: Invoice) -> bool:
    """Whether the payment is what is due, give or take rounding."""
    difference = abs(abs(payment.amount) - invoice.due)
    return payment.currency == invoice.currency and difference <= smallest_unit(invoice.currency)


def _from_party(payment: Payment, invoice: Invoice) -> bool:
    return _letters_of_name(payment.text, invoice.party) > 0


def _letters_of_name(text: str, party: str) -> int:
    """How many letters of a party's name a bank's text has, whole or cut short; 0 if it is not there."""
    key = name_key(party)
    if len(key) < 3:
        return 0
    if len(key) >= SHORTEST_CUT_NAME and key in name_key(text):
        return len(key)
    longest = max((run for run in _word_runs(text) if key.startswith(run)), key=len, default="")
    if longest != key and len(longest) < SHORTEST_CUT_NAME:
        return 0
    # "NORTHWIND LOGISTICS" is not Northwind Traders cut short.
    written = name_key(merchant_name(text))
    ends_with_word = longest in accumulate(name_words(party)[:-1])
    return 0 if ends_with_word and written != longest and written.startswith(longest) else len(longest)


@lru_cache(maxsize=64)
def _word_runs(text: str) -> list[str]:
    """Each run of up to eight words, joined. Banks also join a name to the number after it."""
    words = [part for word in folded_words(text) if word != "and" for part in re.findall(r"\d+|\D+", word)]
    return [run for start in range(len(words)) for run in accumulate(words[start : start + 8])]


def _ruling(payment: Payment, named: list[Invoice], rates: Rates) -> Ruling:
    """The ruling on a payment that names invoices of one party, in one currency."""
    first = named[0]
    rate = (
        rates.on(payment.date, first.currency, payment.currency)
        if first.currency != payment.currency
        else None
    )
    if not _has_direction(payment, first):
        if not _RETURNED.isdisjoint(folded_words(payment.text)):
            reason = f"It looks like a payment of {_listed(named)} that came back. A person must approve it."
            return Ruling(Verdict.REFUND_REQUIRES_HUMAN, reason, tuple(named), rate, is_returned=True)
        way = "coming in against a vendor's" if first.bill else "going out against a customer's"
        reason = f"It is money {way} {_listed(named)}. A person must approve a refund."
        return Ruling(Verdict.REFUND_REQUIRES_HUMAN, reason, tuple(named), rate)
    if drafts := [each for each in named if each.draft]:
        reason = f"It names {_listed(drafts)}, still a draft. Nothing is booked against a draft."
        return Ruling(Verdict.DRAFT_INVOICE, reason, tuple(drafts))
    unpaid = [each for each in named if each.is_open]
    if not unpaid:
        reason = f"It names {_listed(named)}, on which nothing is left to pay.{_assumed_payments_note(named)}"
        return Ruling(Verdict.INVOICE_ALREADY_PAID, reason, tuple(named), rate)
    if first.currency != payment.currency and rate is None:
        reason = (
            f"It names {_listed(unpaid)}, in {first.currency}, and the ledger has no price of"
            f" {first.currency} in {payment.currency} on {payment.date}"
            f" or in the {DAYS_A_PRICE_LASTS} days before."
        )
        return Ruling(Verdict.NO_FX_RATE, reason, tuple(unpaid))
    return _ruling_by_amount(payment, unpaid, rate)


def _ruling_by_amount(payment: Payment, unpaid: list[Invoice], rate: Rate | None) -> Ruling:
    currency = payment.currency
    due = sum([each.due for each in unpaid], ZERO)
    owed = f"the {money(due, unpaid[0].currency)} due on {_listed(unpaid)}"
    if rate:
        due *= rate.number
        owed += f", which is {money(round_money(due, currency), currency)} at the price of {rate.date}"
    over = abs(payment.amount) - due
    gap = money(abs(round_money(over, currency) if rate else over), currency)
    if rate and abs(over) <= due * FX_TOLERANCE:
        verdict, reason = Verdict.FX_MATCH, f"It is within 0.5% of {owed}."
    elif not rate and abs(over) <= smallest_unit(currency):
        verdict, reason = Verdict.EXACT_MATCH, f"It pays {owed}."
    elif over < 0:
        verdict, reason = Verdict.PARTIAL_PAYMENT, f"It is {gap} short of {owed}."
    else:
        verdict, reason = Verdict.OVERPAYMENT, f"It is {gap} more than {owed}."
    return Ruling(verdict, reason + _assumed_payments_note(unpaid), tuple(unpaid), rate)


def _ruling_without_invoice(payment: Payment, register: Register, keys: list[str]) -> Ruling:
    """The ruling on a payment that names no invoice, nor any order that has one."""
    for order in [register.orders[key] for key in keys if key in register.orders]:
        if payment.amount < 0:
            reason = f"It is money going out against order {order.number}. A person must approve a refund."
            return Ruling(Verdict.REFUND_REQUIRES_HUMAN, reason, order=order)
        return Ruling(
            Verdict.NO_INVOICE, f"It names order {order.number}, which has no invoice.", order=order
        )
    kind = "bill" if payment.amount < 0 else "invoice"
    candidates = _candidates(payment, register)
    hint = f" It may be for {_listed(candidates)}." if candidates else ""
    if unknown := _unknown_number(payment, register, kind):
        reason = f"{unknown} is the number of no {kind} in the ledger.{hint}"
        return Ruling(Verdict.UNMATCHABLE_REFERENCE, reason, candidates)
    if kind == "invoice" and (unknown := _unknown_number(payment, register, "order")):
        return Ruling(Verdict.NO_INVOICE, f"{unknown} is not the order of any invoice in the ledger.{hint}")
    reason = f"It names no {kind} or order.{hint}"
    by_party = any(_from_party(payment, each) for each in candidates)
    return Ruling(Verdict.UNMATCHABLE_REFERENCE, reason, candidates, concerns_invoices=by_party)


def _unknown_number(payment: Payment, register: Register, kind: str) -> str:
    """What looks like the number of an invoice, a bill or an order, in books that keep such numbers."""
    if kind not in register.series and not (kind == "order" and "invoice" in register.series):
        return ""
    return labelled_reference(payment.text, register.series.get(kind, set()) | _LABELS[kind])


def _candidates(payment: Payment, register: Register) -> tuple[Invoice, ...]:
    """The open invoices that a payment may be for: by party and amount, else by party, else by amount."""
    amount = [each for each in register.open_for(abs(payment.amount)) if _has_amount(payment, each)]
    party = register.open_with(merchant_name(payment.text))
    both = [each for each in party if _has_amount(payment, each)] or [
        each for each in amount if _from_party(payment, each)
    ]
    for found in (both, party, amount):
        if fitting := [each for each in found if _has_direction(payment, each) and not each.draft]:
            return tuple(fitting)
    return ()


def _assumed_payments_note(invoices: list[Invoice]) -> str:
    assumed = sum([each.assumed for each in invoices], ZERO)
    return (
        f" That counts {money(assumed, invoices[0].currency)} booked with no invoice named."
        if assumed
        else ""
    )


def _listed(invoices: Sequence[Invoice]) -> str:
    more = f" and {len(invoices) - 4} more" if len(invoices) > 4 else ""
    return ", ".join([each.label for each in invoices[:4]]) + more
