"""The transactions that book statement lines. Each is pinned to its lines, so it may be moved or edited."""

from collections.abc import Sequence
from decimal import Context, Decimal
from typing import NamedTuple

from beancount.core.amount import Amount
from beancount.core.data import Posting, Transaction
from beancount.core.position import Cost

from beanrecon.actions.change import posting
from beanrecon.core.legs import Leg, leg_amounts
from beanrecon.core.merchants import names_nobody, party_in, plain_description
from beanrecon.core.money import decimals, decimals_written, round_like, round_to, units_of
from beanrecon.core.text import without_controls
from beanrecon.invoices.payment_gate import Ruling, Verdict
from beanrecon.invoices.register import Invoice
from beanrecon.store.postings import PIN
from beanrecon.store.statements import BankLine

_RATE_DIGITS = Context(prec=10)  # an inverted price has 28


class Differences(NamedTuple):
    """The accounts that take what is left when a payment closes an invoice."""

    exchange: str
    rounding: str


def _pinned(line: BankLine) -> Posting:
    return posting(line.account, line.amount, line.currency, **{PIN: line.id})


def _transaction(
    line: BankLine, payee: str, narration: str, postings: list[Posting], **meta: object
) -> Transaction:
    return Transaction(meta, line.date, "*", payee or None, narration, frozenset(), frozenset(), postings)


def plain_entry(line: BankLine, account: str, payee: str = "") -> Transaction:
    """The whole of a line, to one account."""
    postings = [_pinned(line), posting(account, -line.amount, line.currency)]
    narration = plain_description(line.text)
    name = party_in(without_controls(line.text)).name
    if names_nobody(line.text) or name.casefold() == line.text.casefold():
        name = ""  # it would only repeat the narration
    return _transaction(line, payee or name, narration, postings)


def with_legs(entry: Transaction, line: BankLine, legs: Sequence[Leg], roots: Sequence[str]) -> Transaction:
    """The entry with the line's posting and one for each leg, in place of its own postings."""
    amounts = leg_amounts(legs, line.amount, line.currency, roots)
    postings = [
        posting(leg.account, amount, line.currency)
        for leg, amount in zip(legs, amounts, strict=True)
        if amount
    ]
    return entry._replace(postings=[_pinned(line), *postings])


def transfer_entry(one: BankLine, other: BankLine, fee_to: str = "") -> Transaction:
    """Both sides of a transfer, on the earlier of their dates."""
    out, into = sorted((one, other), key=lambda line: line.amount)
    postings = [_pinned(out), _pinned(into)]
    if out.currency != into.currency:
        rate = Context(prec=14).divide(into.amount, -out.amount)
        postings[0] = postings[0]._replace(price=Amount(rate, into.currency))
        # Beancount allows for an inexact price only if the amount is written with decimals.
        if rate * -out.amount != into.amount:
            postings[1] = postings[1]._replace(units=Amount(into.amount + Decimal("0.00"), into.currency))
    elif fee := out.amount + into.amount:
        postings.append(posting(fee_to, -fee, out.currency))
    return _transaction(out, "", plain_description(out.text) or "Transfer", postings)._replace(
        date=min(out.date, into.date)
    )


def payment_entry(line: BankLine, ruling: Ruling, differences: Differences, rest_to: str = "") -> Transaction:
    """A payment against the invoices of a ruling.

    One that the gate allows closes them. So does any other if `rest_to` takes the shortfall or the excess.
    Otherwise it counts for what it is worth: the oldest invoices first, and any excess on the last.
    """
    invoices, first = ruling.invoices, ruling.invoices[0]
    rate = _RATE_DIGITS.plus(ruling.rate.number) if ruling.rate else None
    way = -1 if first.bill else 1
    worth = (
        line.amount * way
        if rate is None
        else round_like(line.amount * way / rate, first.currency, first.total)
    )
    closes = ruling.allowed or bool(rest_to)
    shares = [each.due for each in invoices] if closes else _spread(worth, invoices)
    postings = [
        _against(invoice, -share * way, rate, line.currency, several=len(invoices) > 1)
        for invoice, share in zip(invoices, shares, strict=True)
        if share
    ]
    if rest_to and (
        rest := round_like(sum(shares) * way * (rate or 1) - line.amount, line.currency, line.amount)
    ):
        postings.append(posting(rest_to, rest, line.currency))
    if left := _balancing_amount(-line.amount - sum([_weight(each) for each in postings]), line):
        postings.append(posting(differences.exchange if rate else differences.rounding, left, line.currency))
    meta: dict[str, object] = {"invoice": first.number, "order": first.order} if len(invoices) == 1 else {}
    if ruling.rate and rate:
        meta |= {"exchange-rate": Amount(rate, line.currency), "exchange-rate-date": ruling.rate.date}
    money_back = "Returned payment" if ruling.is_returned else "Refund"
    what = money_back if ruling.verdict == Verdict.REFUND_REQUIRES_HUMAN else "Payment"
    narration = f"{what} of {', '.join([each.number for each in invoices])}"
    return _transaction(line, first.party, narration, [_pinned(line), *postings], **meta)


def _spread(amount: Decimal, invoices: Sequence[Invoice]) -> list[Decimal]:
    shares: list[Decimal] = []
    for invoice in invoices[:-1]:
        shares.append(max(Decimal(), min(amount - sum(shares), invoice.due)))
    return [*shares, amount - sum(shares)]


def _against(
    invoice: Invoice, number: Decimal, rate: Decimal | None, currency: str, several: bool
) -> Posting:
    """A foreign invoice leaves the books at the rate that it came in at, or at the day's if it had none."""
    plain = posting(
        invoice.account, number, invoice.currency, **({"invoice": invoice.number} if several else {})
    )
    if rate is None:
        return plain
    if invoice.cost and invoice.cost.currency == currency:
        return plain._replace(cost=invoice.cost, price=Amount(rate, currency))
    booked = invoice.price.number if invoice.price and invoice.price.currency == currency else rate
    return plain._replace(price=Amount(_RATE_DIGITS.plus(booked), currency))


def _weight(each: Posting) -> Decimal:
    rate = each.cost if isinstance(each.cost, Cost) else each.price
    number = units_of(each).number
    return number if rate is None or rate.number is None else number * rate.number


def _balancing_amount(number: Decimal, line: BankLine) -> Decimal:
    """The residual to post. Beancount tolerates rounding only where an amount is written with decimals."""
    if decimals(line.currency) < 2:
        rounded = round_to(number, max(2, decimals_written(line.amount)))
    else:
        rounded = round_like(number, line.currency, line.amount)
    return rounded if rounded or decimals_written(line.amount) else number
