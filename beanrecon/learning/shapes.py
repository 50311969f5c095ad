"""The shapes that a party's entries take. Each is made from the earlier entries, and divides a new amount."""

from collections.abc import Mapping, Sequence
from decimal import Decimal
from functools import cached_property
from itertools import combinations, pairwise
from typing import NamedTuple, Protocol

from beanrecon.core.money import ZERO, money, money_figure, round_money, smallest_unit
from beanrecon.learning.history import Observation, Precedent
from beanrecon.learning.rates import (
    Linear,
    Point,
    fixed_amount,
    latest_run,
    percent,
    plain_rate,
    rate_and_fixed,
)

RECENT = 12  # entries from which a shape is learned
CONFIRMED = 0.85  # the least `chance` of a division whose pattern the history has confirmed
_SMALL_FEE = 5  # a larger fixed part beside a rate is an allowance, and a sign of tax brackets
_ROUNDING = 2  # cents by which a payroll's rounding moves the same pay from one slip to the next


class Division(NamedTuple):
    """An amount divided between accounts."""

    amounts: Mapping[str, Decimal]  # they add up to the opposite of the line's
    chance: float  # that every one is right, before the shape's record with this party is counted
    reason: str
    model: Precedent | None = None  # the entry whose legs in other commodities go with it


class Shape(Protocol):
    """One way in which entries are built."""

    def divide(self, line: Observation) -> Division | None:
        """The line's amount divided in this way, if the shape has anything to say about it."""


def same_amounts(one: Mapping[str, Decimal], other: Mapping[str, Decimal], currency: str) -> bool:
    """Whether two divisions agree but for the rounding of a last cent."""
    unit = smallest_unit(currency)
    return all(abs(one.get(name, ZERO) - other.get(name, ZERO)) <= unit for name in {*one, *other})


def departure(precedents: Sequence[Precedent], line: Observation) -> str:
    """A sentence that says so, if the party's amount seldom changes and this one is new."""
    amounts = [each.amount for each in precedents[-7:]]
    tolerance = _ROUNDING * smallest_unit(line.currency)
    repeats = sum([abs(one - other) <= tolerance for one, other in pairwise(amounts)])
    if 2 * repeats < len(amounts) - 1 or not repeats or abs(line.amount - amounts[-1]) <= tolerance:
        return ""
    usual, change = abs(amounts[-1]), abs(line.amount) - abs(amounts[-1])
    way = "more" if change > 0 else "less"
    size = money_figure(abs(change), line.currency)
    return f"The amount is {size} {way} than the usual {money(usual, line.currency)}."


class OneAccount:
    """All of it goes to the main account."""

    def __init__(self, precedents: Sequence[Precedent], account: str) -> None:
        self._recent, self._account = precedents[-RECENT:], account

    def divide(self, line: Observation) -> Division:
        """The whole amount, with the share of the entries that were so plain as its chance."""
        amounts = {self._account: -line.amount}
        others = [each for each in self._recent if each.is_split or each.at_cost]
        if not others:
            return Division(amounts, 1.0, "")
        how = "bought or sold at a cost" if others[-1].at_cost else "split between accounts"
        reason = f"But {len(others)} of the last {len(self._recent)} were {how}, in no pattern that fits it."
        return Division(amounts, 1 - len(others) / (len(self._recent) + 0.5), reason)


class SameAmount:
    """An amount that was split before is split in the same way: rent with parking, or a salary's pay slip."""

    def __init__(self, precedents: Sequence[Precedent]) -> None:
        self._precedents = precedents

    def divide(self, line: Observation) -> Division | None:
        """The legs of the latest entry with this amount, if it was split."""
        tolerance = _ROUNDING * smallest_unit(line.currency)
        near = [each for each in self._precedents if abs(each.amount - line.amount) <= tolerance]
        if not near or not near[-1].is_split or near[-1].at_cost:
            return None
        model = near[-1]
        exact = [each for each in near if each.amount == line.amount]
        if exact and same_amounts(exact[-1].amounts, model.amounts, line.currency):
            model = exact[-1]
        amounts = dict(model.amounts)
        # Rounding falls on a deduction, never on the gross.
        rounded = max(amounts.keys() - {model.account}, key=lambda name: (abs(amounts[name]), name))
        amounts[rounded] += model.amount - line.amount
        how = "the same" if model.amount == line.amount else "nearly the same"
        reason = f"It is split like the entry of {model.date}, which had {how} amount."
        return Division(amounts, CONFIRMED, reason, model)


class StoppedDeduction:
    """The usual entry without one or two of its legs, as when a contribution has reached its yearly cap."""

    def __init__(self, precedents: Sequence[Precedent]) -> None:
        self._recent = precedents[-4:]

    def divide(self, line: Observation) -> Division | None:
        """The legs of a recent entry, less those that make up just the change in the amount."""
        for model in reversed(self._recent):
            if model.amount == line.amount or model.at_cost:
                return None
            others = sorted(model.amounts.keys() - {model.account})
            fitting = [
                names
                for names in [*combinations(others, 1), *combinations(others, 2), *combinations(others, 3)]
                if sum([model.amounts[name] for name in names]) == line.amount - model.amount
            ]
            if len(fitting) == 1:
                amounts = {name: amount for name, amount in model.amounts.items() if name not in fitting[0]}
                reason = (
                    f"The amount differs from that of {model.date} by just what went to "
                    f"{' and '.join(fitting[0])}, which may have stopped."
                )
                return Division(amounts, 0.8, reason, model)
        return None


class _Terms(NamedTuple):
    """How each leg but one follows from a base."""

    rest: str  # the account that takes what the others leave
    of_line: bool  # the base is the line's amount, and not that of `rest`
    legs: Mapping[str, Linear]

    @property
    def confirmations(self) -> int:
        return min([each.confirmations for each in self.legs.values()])

    @property
    def round_rates(self) -> int:
        return sum([each.is_round for each in self.legs.values()])


class Formula:
    """Each leg is fixed, a rate of the gross or both, and one takes the rest.

    This covers rent with a varying utility, sales tax, a commission, a card fee of 2.9% + 0.30, a shared
    bill, and hourly pay less its deductions.
    """

    def __init__(self, precedents: Sequence[Precedent]) -> None:
        self._recent = precedents[-RECENT:]
        self._splits = _without_one_offs(
            [each for each in self._recent if each.is_split and not each.at_cost]
        )

    def divide(self, line: Observation) -> Division | None:
        """The legs by the rates and the fixed amounts of the latest entries."""
        if not self._splits:
            return None
        model, bases = self._splits[-1], self._bases(-line.amount, line.currency)
        amounts = self._amounts(bases[0], -line.amount, line.currency)
        if any(amount * model.amounts[name] <= 0 for name, amount in amounts.items()):
            return None
        chance, doubt = self._chance(line)
        if not doubt and max(bases) - min(bases) > smallest_unit(line.currency):
            chance, doubt = 0.6, "Rounding leaves the gross uncertain by a cent or two."
        return Division(amounts, chance, f"{self._description(line.currency)} {doubt}".rstrip(), model)

    def _chance(self, line: Observation) -> tuple[float, str]:
        terms = self._terms
        if changed := departure(self._recent, line):
            return (0.6 if terms.confirmations else 0.4), f"{changed} The legs are an estimate."
        if not terms.confirmations:
            stated = all(each.is_round and each.rate for each in terms.legs.values())
            return (0.7 if stated else 0.35), "No second entry confirms that yet."
        sizes = [abs(each.amount) for each in self._splits]
        # A bonus is taxed unlike a salary, and withholding changes its rate from bracket to bracket.
        is_simple = all(
            each.is_round and (not each.rate or abs(each.fixed) <= _SMALL_FEE) for each in terms.legs.values()
        )
        reach = 10 if is_simple and len(terms.legs) == 1 else Decimal("1.5")
        if not min(sizes) / reach <= abs(line.amount) <= max(sizes) * reach:
            usual = f"{money_figure(min(sizes), line.currency)} to {money(max(sizes), line.currency)}"
            return 0.6, f"But the amount is far from the usual {usual}."
        return (0.9 if terms.confirmations == 1 else 0.95), ""

    @cached_property
    def _terms(self) -> _Terms:
        model = self._splits[-1]
        varying = [name for name in model.amounts if self._varies(name)]
        sizes = {name: abs(model.amounts[name]) for name in sorted(varying or [_likely_to_vary(model)])}
        # Of equal shares, the one that takes the odd cent is the one that leaves the others round.
        largest = [name for name, size in sizes.items() if size >= max(sizes.values()) * Decimal("0.99")]
        found = [
            _Terms(
                rest,
                of_line,
                {name: self._leg(name, rest, of_line) for name in model.amounts if name != rest},
            )
            for of_line in ((True,) if len(largest) > 1 else (False, True))
            for rest in largest
        ]
        return max(found, key=lambda terms: (terms.round_rates, terms.confirmations))

    def _varies(self, account: str) -> bool:
        """Whether a leg changed the last time that the amount did."""
        model = self._splits[-1]
        earlier = [each for each in self._splits if each.amount != model.amount and account in each.amounts]
        return bool(earlier) and earlier[-1].amounts[account] != model.amounts[account]

    def _leg(self, account: str, rest: str, of_line: bool) -> Linear:
        points = [
            Point(-each.amount if of_line else each.amounts[rest], each.amounts[account])
            for each in self._splits
            if account in each.amounts and rest in each.amounts
        ]
        model = self._splits[-1]
        unit = smallest_unit(model.currency)
        fixed, rate, both = (
            latest_run(fit, points, unit) for fit in (fixed_amount, plain_rate, rate_and_fixed)
        )
        found = [each for each in (fixed, rate, both) if each]
        if any(each.confirmations for each in found):
            return max(found, key=lambda each: each.confirmations)
        # With one amount to go by: a round sum is a fixed charge, unless it is a round share of a gross.
        is_deduction = points[-1].amount * model.amounts[rest] < 0
        if rate and (points[-1].amount % 1 or (is_deduction and rate.is_round)):
            return rate
        return found[0]

    def _bases(self, total: Decimal, currency: str) -> list[Decimal]:
        """The bases from which the legs add up to a total, the likeliest first."""
        terms = self._terms
        if terms.of_line:
            return [total]
        fixed = sum([each.fixed for each in terms.legs.values()])
        net_rate = sum([each.rate for each in terms.legs.values()], Decimal(1))
        about = round_money((total - fixed) / (net_rate or 1), currency)
        # Each leg was rounded by itself, so the gross that gives just this net may be a cent or two away.
        near = [about + cents * smallest_unit(currency) for cents in (0, -1, 1, -2, 2)]
        return [base for base in near if self._amounts(base, total, currency)[terms.rest] == base] or [about]

    def _amounts(self, base: Decimal, total: Decimal, currency: str) -> dict[str, Decimal]:
        legs = {name: round_money(each.of(base), currency) for name, each in self._terms.legs.items()}
        legs[self._terms.rest] = total - sum(legs.values())
        return {name: legs[name] for name in self._splits[-1].amounts}

    def _description(self, currency: str) -> str:
        terms, parts = self._terms, []
        for name, each in terms.legs.items():
            fixed = money(abs(round_money(each.fixed, currency)))
            share = f"{percent(each.rate)} of {'the amount' if terms.of_line else terms.rest}"
            if not each.rate:
                parts.append(f"{name} is a fixed {fixed}")
            elif each.fixed:
                is_added = (each.fixed > 0) == (self._splits[-1].amounts[name] > 0)
                parts.append(f"{name} is {share} {'plus' if is_added else 'less'} {fixed}")
            else:
                parts.append(f"{name} is {share}")
        return f"As on {self._splits[-1].date}, {', '.join(parts)}."


def _likely_to_vary(model: Precedent) -> str:
    """The leg that takes a change, going by one entry: the main one, or an odd sum beside round ones."""
    main = model.amounts[model.account]
    odd = [name for name, amount in model.amounts.items() if amount % 1]
    if len(odd) != 1 or model.amounts[odd[0]] * main < 0:
        return model.account
    rate = plain_rate([Point(main, model.amounts[odd[0]])], smallest_unit(model.currency))
    return model.account if rate and rate.is_round else odd[0]


def _without_one_offs(splits: Sequence[Precedent]) -> list[Precedent]:
    """The entries, less each one that has an account which the two before it and all later ones lack."""
    kept: list[Precedent] = []
    for place, each in enumerate(splits):
        others = [*splits[max(0, place - 2) : place], *splits[place + 1 :]]
        if len(others) < 2 or all(any(name in other.amounts for other in others) for name in each.amounts):
            kept.append(each)
    return kept
