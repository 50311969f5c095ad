"""The legs of a split: how they are typed, and the amounts that they come to for a statement line."""

import re
from collections.abc import Iterable, Sequence
from decimal import Decimal
from typing import NamedTuple

from beanrecon.core.errors import Refusal
from beanrecon.core.money import (
    ZERO,
    decimals,
    decimals_written,
    money,
    money_figure,
    number,
    round_like,
    round_to,
)

USUAL_ROOTS = ("Assets", "Liabilities", "Equity", "Income", "Expenses")
_SALES_TAX = re.compile(r"[:-](?i:Sales-?Tax|VAT|[GHPQ]ST|USt|MwSt|TVA|IVA|BTW)(?![a-z])")


class Leg(NamedTuple):
    """An account and what it takes of a line: a fixed amount, a percentage, or with neither, the rest."""

    account: str
    amount: Decimal | None = None
    percent: Decimal | None = None  # of the line's amount, on the side that balances the line
    has_plus: bool = False  # the amount was typed with "+", so it is a debit whatever the account

    @property
    def takes_rest(self) -> bool:
        """Whether it takes what the other legs leave."""
        return self.amount is None and self.percent is None

    def __str__(self) -> str:
        """The text that `parse_leg` reads."""
        if self.percent is not None:
            return f"{self.account}={self.percent:f}%"
        if self.amount is not None:
            return f"{self.account}={'+' if self.has_plus else ''}{self.amount:f}"
        return self.account


def parse_leg(text: str) -> Leg:
    """The leg typed as `ACCOUNT=AMOUNT`, `ACCOUNT=30%` or `ACCOUNT`. The account is not checked."""
    account, equals, share = (part.strip() for part in text.partition("="))
    if not account:
        raise Refusal(f"{text!r} names no account. Write it like Expenses:Food=12.50 or Expenses:Food=30%.")
    if not equals:
        return Leg(account)
    if share.endswith("%"):
        try:
            return Leg(account, percent=number(share[:-1], account))
        except Refusal:
            raise Refusal(f"{account}: {share!r} is not a percentage. Write it like 12.5%.") from None
    return Leg(account, number(share, account), has_plus=share.startswith("+"))


def parse_legs(texts: Iterable[str]) -> tuple[Leg, ...]:
    """The legs of one entry, of which at most one takes the rest. Empty texts are left out."""
    legs = tuple(parse_leg(text) for text in texts if text.strip())
    _require_one_rest(legs)
    return legs


def leg_amounts(
    legs: Sequence[Leg], line_amount: Decimal, currency: str, roots: Sequence[str] = USUAL_ROOTS
) -> list[Decimal]:
    """The amount to post for each leg, which may be zero. With the line's amount they add up to zero.

    Fixed amounts are signed as postings are, but money that comes in needs no minus sign on income, on the
    legs of a refund, or where the legs balance only with it. `roots` are the ledger's five root accounts.
    """
    _require_one_rest(legs)
    income, expenses = (f"{root}:" for root in roots[3:])
    is_spending = line_amount < 0 or _is_unsigned_refund(legs, expenses)
    legs = _with_credits(legs, line_amount, income, expenses)
    if line_amount > 0 and any(leg.takes_rest for leg in legs):
        _require_signed_sales_tax(legs, f"{roots[1]}:")
    exact = [_exact_amount(leg, line_amount) for leg in legs]
    places = max(decimals(currency), decimals_written(line_amount))
    for leg in legs:
        if leg.amount is not None and round_to(leg.amount, places) != leg.amount:
            raise Refusal(f"{leg} has more decimals than {currency} does. Round it to {places}.")
    amounts = [round_like(amount, currency, line_amount) for amount in exact]
    left = -line_amount - sum(amounts, ZERO)
    rest = next((index for index, leg in enumerate(legs) if leg.takes_rest), None)
    if rest is not None:
        overdrawn = legs[rest].account.startswith(expenses if is_spending else income)
        if overdrawn and (-line_amount - sum(exact, ZERO)) * line_amount > 0:
            raise Refusal(
                f"The other legs take {money(abs(left), currency)} more than the line has, which would leave "
                f"{money_figure(left, currency)} for {legs[rest].account}. "
                "Correct them, or give that amount too."
            )
        amounts[rest] = left
    elif left:
        shares = [index for index, leg in enumerate(legs) if leg.percent]
        if not shares or round_like(line_amount + sum(exact, ZERO), currency, line_amount):
            raise Refusal(
                f"The legs come to {money(-line_amount - left, currency)}, and the line needs "
                f"{money_figure(-line_amount, currency)}: {money_figure(left, currency)} is left. "
                "Correct an amount, or leave one account without an amount to take the rest."
            )
        amounts[max(reversed(shares), key=lambda index: abs(exact[index]))] += left
    return amounts


def remainder(
    legs: Sequence[Leg], line_amount: Decimal, currency: str, roots: Sequence[str] = USUAL_ROOTS
) -> Decimal:
    """What the amounts and percentages leave of a line, signed as a posting. The legs may be unfinished."""
    income, expenses = (f"{root}:" for root in roots[3:])
    exact = (_exact_amount(leg, line_amount) for leg in _with_credits(legs, line_amount, income, expenses))
    return -line_amount - sum((round_like(amount, currency, line_amount) for amount in exact), ZERO)


def _require_one_rest(legs: Sequence[Leg]) -> None:
    bare = [leg.account for leg in legs if leg.takes_rest]
    if len(bare) > 1:
        raise Refusal(
            f"Only one account can take the rest, and {' and '.join(bare)} have no amount. "
            f"Give all but one an amount or a percentage, like {bare[0]}=12.50 or {bare[0]}=30%."
        )


def _require_signed_sales_tax(legs: Sequence[Leg], liabilities: str) -> None:
    """Tax collected with a deposit is a credit. Taken for a debit, it would overstate the rest unnoticed."""
    for leg in legs:
        is_unsigned = leg.amount is not None and leg.amount > 0 and not leg.has_plus
        if is_unsigned and leg.account.startswith(liabilities) and _SALES_TAX.search(leg.account):
            raise Refusal(
                f"{leg} could be either side of this deposit. Write -{leg.amount:f} for tax that you "
                f"collected, or +{leg.amount:f} for tax that you paid."
            )


def _with_credits(legs: Sequence[Leg], line_amount: Decimal, income: str, expenses: str) -> Sequence[Leg]:
    """The legs with the minus signs that a person left out for money that comes in."""
    if line_amount <= 0 or _balances(legs, line_amount):
        return legs

    def credited(root: str) -> list[Leg]:
        return [
            leg._replace(amount=-leg.amount)
            if leg.amount and leg.amount > 0 and not leg.has_plus and leg.account.startswith(root)
            else leg
            for leg in legs
        ]

    if _is_unsigned_refund(legs, expenses) or _balances(credited(""), line_amount):
        return credited("")
    return credited(income)


def _is_unsigned_refund(legs: Sequence[Leg], expenses: str) -> bool:
    """Whether the legs of money that comes in are all expenses, and none is written with a minus sign."""
    has_minus = any(leg.amount is not None and leg.amount < 0 for leg in legs)
    return not has_minus and all(leg.account.startswith(expenses) for leg in legs)


def _balances(legs: Sequence[Leg], line_amount: Decimal) -> bool:
    total = sum((_exact_amount(leg, line_amount) for leg in legs), line_amount)
    return not total and not any(leg.takes_rest for leg in legs)


def _exact_amount(leg: Leg, line_amount: Decimal) -> Decimal:
    if leg.percent is not None:
        return -line_amount * leg.percent / 100
    return leg.amount or ZERO
