"""The amounts behind the financial statements: each account by month, at cost, in the reporting currency.

Movements are converted on their day and balances at the month's end, as in the ratios. A currency that
lacks one of those prices is not converted at all. It gets statements of its own, so that nothing is guessed
or left out.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from decimal import Decimal
from enum import IntEnum, auto
from typing import NamedTuple

from beancount.core.data import Posting, Transaction

from beanrecon.core.money import ZERO, round_money
from beanrecon.core.periods import Period, add_months, last_day, month_of
from beanrecon.reports.totals import NoFigure, Totals, at_cost
from beanrecon.store.postings import is_opening

Amounts = dict[str, Decimal]  # by account, with beancount's signs


class Measure(IntEnum):
    """The ways in which postings are summed. A posting counts in several."""

    MOVED = auto()  # every posting, but for those of closing entries
    CLOSED = auto()  # those of entries that close income and expenses to equity
    PAID_IN = auto()  # credits to equity accounts, but for closing entries
    EXCHANGED = auto()  # those of transactions that involve a price or a foreign currency
    # The postings of transactions that move cash:
    OPERATING = auto()
    INVESTING = auto()
    FINANCING = auto()
    BROUGHT_IN = auto()  # to cash, by an opening balance
    CASH_EXCHANGED = auto()


_ACTIVITIES = {
    "fixed-asset": Measure.INVESTING,
    "other-asset": Measure.INVESTING,
    "debt": Measure.FINANCING,
    "other-liability": Measure.FINANCING,
    "equity": Measure.FINANCING,
}


class _Key(NamedTuple):
    measure: Measure
    month: str
    account: str
    currency: str  # of the posting, or of its cost


class Valuation:
    """The ledger up to a period's end, summed by month and account."""

    def __init__(self, totals: Totals, period: Period, equity_root: str) -> None:
        self.totals, self.roles, self.period = totals, totals.roles, period
        self._equity_root = equity_root
        self._booked: dict[tuple[Measure, str, str, str], Decimal] = defaultdict(Decimal)  # as `_Key`
        self._converted: dict[tuple[Measure, str, str, str], Decimal] = defaultdict(Decimal)
        self.unpriced: dict[str, str] = {}  # currency -> the first price that it lacks, as a sentence
        closing = set(map(id, totals.closing))
        for entry in totals.transactions:
            if entry.date <= period.end:
                self._add(entry, id(entry) in closing)
        self._keys: dict[Measure, list[_Key]] = {measure: [] for measure in Measure}
        for key in map(_Key._make, self._booked):
            self._keys[key.measure].append(key)
        self.before = add_months(period.months[0], -1)  # the month that ends where the period starts
        for month in (self.before, period.months[-1]):
            self._require_prices(month)

    @property
    def currencies(self) -> list[str]:
        """The currencies that have statements: the reporting currency, then those with no price in it."""
        return [self.totals.currency, *sorted(self.unpriced)] if self._booked else []

    def shown_in(self, currency: str) -> str:
        """The currency of the statements that hold amounts of this one."""
        return currency if currency in self.unpriced else self.totals.currency

    def value(self, entry: Transaction, posting: Posting) -> tuple[Decimal, str]:
        """A posting's amount and currency, as the statements count it."""
        number, currency = at_cost(posting)
        if currency == self.shown_in(currency):
            return number, currency
        return self.totals.value(entry, posting), self.totals.currency

    def flows(self, measure: Measure, currency: str, months: Collection[str]) -> Amounts:
        """What moved in some months. Each month is rounded, so that months add up to their year exactly."""
        by_month: dict[tuple[str, str], Decimal] = defaultdict(Decimal)
        for key, amount in self._amounts(measure, currency):
            if key.month in months:
                by_month[key.account, key.month] += amount
        found: Amounts = defaultdict(Decimal)
        for (account, _), amount in by_month.items():
            found[account] += round_money(amount, currency)
        return dict(found)

    def months_to(self, month: str) -> set[str]:
        """The months with a posting, up to and with this one."""
        return {key.month for key in self._all_keys() if key.month <= month}

    def balances(self, currency: str, month: str) -> Amounts:
        """Each asset and liability at a month's end, rounded."""
        exact = self._balances(currency, month)
        return {account: round_money(amount, currency) for account, amount in exact.items()}

    def exchange_gain(self, currency: str, month: str) -> Decimal:
        """What conversions and changes in rates have added to net assets, up to a month's end."""
        conversions = self._sum(Measure.EXCHANGED, currency, month)
        return conversions + self._revaluation(currency, month, self._balance_sheet_accounts())

    def exchange_gain_on_cash(self, currency: str, month: str) -> Decimal:
        """What conversions and changes in rates have added to cash, up to a month's end."""
        conversions = self._sum(Measure.CASH_EXCHANGED, currency, month)
        return conversions + self._revaluation(currency, month, self.roles.accounts("cash"))

    def rates(self, month: str) -> Iterator[str]:
        """A sentence for each price at which a balance is converted at a month's end."""
        for currency in sorted({currency for _, currency in self._held(month)}):
            if currency != self.shown_in(currency):
                yield self.totals.price_note(currency, month)

    def _add(self, entry: Transaction, is_closing: bool) -> None:
        month, reporting = month_of(entry.date), self.totals.currency
        legs = [(each, *at_cost(each), self.roles[each.account]) for each in entry.postings]
        names = {role.name for *_, role in legs}
        converts = any(each.price and not each.cost for each in entry.postings)
        exchanged = converts or any(currency != reporting for _, _, currency, _ in legs)
        cash_currencies = {currency for _, _, currency, role in legs if role.name == "cash"}
        brought_in = cash_currencies and "equity" in names and is_opening(entry, self._equity_root)
        for posting, number, currency, role in legs:
            measures = [Measure.CLOSED if is_closing else Measure.MOVED]
            if role.kind == "equity" and number < 0 and not is_closing:
                measures.append(Measure.PAID_IN)
            if exchanged:
                measures.append(Measure.EXCHANGED)
            if brought_in:
                if role.name == "cash":
                    measures.append(Measure.BROUGHT_IN)
            # The vacation hours on a pay slip balance among themselves, and move no cash.
            elif currency in cash_currencies or (cash_currencies and converts):
                if role.kind in ("income", "expenses") and _is_proceeds(entry, posting):
                    measures.append(Measure.INVESTING)
                elif role.name != "cash":
                    measures.append(_activity(role.name, names))
                if exchanged:
                    measures.append(Measure.CASH_EXCHANGED)
            converted = number if currency == reporting else self._convert(entry, posting, currency)
            for measure in measures:
                key = measure, month, posting.account, currency
                self._booked[key] += number
                self._converted[key] += converted

    def _convert(self, entry: Transaction, posting: Posting, currency: str) -> Decimal:
        try:
            return self.totals.value(entry, posting)
        except NoFigure as missing:
            self.unpriced.setdefault(currency, str(missing))
            return ZERO

    def _require_prices(self, month: str) -> None:
        for _, currency in self._held(month):
            try:
                self.totals.rate(currency, last_day(month))
            except NoFigure as missing:
                self.unpriced.setdefault(currency, str(missing))

    def _all_keys(self) -> list[_Key]:
        return [*self._keys[Measure.MOVED], *self._keys[Measure.CLOSED]]

    def _balance_sheet_accounts(self) -> set[str]:
        accounts = {key.account for key in self._keys[Measure.MOVED]}
        return {account for account in accounts if self.roles[account].kind in ("assets", "liabilities")}

    def _held(self, month: str) -> dict[tuple[str, str], Decimal]:
        """(Asset or liability, currency) -> what it holds at the month's end, unconverted."""
        held: dict[tuple[str, str], Decimal] = defaultdict(Decimal)
        accounts = self._balance_sheet_accounts()
        for key in self._keys[Measure.MOVED]:
            if key.month <= month and key.account in accounts:
                held[key.account, key.currency] += self._booked[key]
        return {key: number for key, number in held.items() if number}

    def _balances(self, currency: str, month: str) -> Amounts:
        found: Amounts = defaultdict(Decimal)
        for (account, held), number in self._held(month).items():
            if self.shown_in(held) == currency:
                found[account] += (
                    number if held == currency else number * self.totals.rate(held, last_day(month))
                )
        return found

    def _amounts(self, measure: Measure, currency: str) -> Iterator[tuple[_Key, Decimal]]:
        sums = self._booked if currency in self.unpriced else self._converted
        return ((key, sums[key]) for key in self._keys[measure] if self.shown_in(key.currency) == currency)

    def _sum(self, measure: Measure, currency: str, month: str) -> Decimal:
        return sum((amount for key, amount in self._amounts(measure, currency) if key.month <= month), ZERO)

    def _revaluation(self, currency: str, month: str, accounts: Iterable[str]) -> Decimal:
        """What some accounts are worth at the month's end, less their postings as converted on their days."""
        wanted = set(accounts)
        now = (amount for account, amount in self._balances(currency, month).items() if account in wanted)
        moved = self._amounts(Measure.MOVED, currency)
        then = (amount for key, amount in moved if key.month <= month and key.account in wanted)
        return sum(now, ZERO) - sum(then, ZERO)


def _is_proceeds(entry: Transaction, posting: Posting) -> bool:
    """Whether a posting is marked as a fixed asset's disposal. A generated entry removes the cost."""
    return "disposal" in (posting.meta or ()) or "disposal" in entry.meta


def _activity(role: str, roles_in_transaction: Collection[str]) -> Measure:
    """The kind of cash flow that a posting stands for. A gain on a sale is part of what the sale brought."""
    is_gain = role in ("other-income", "other-expense")
    if is_gain and ("fixed-asset" in roles_in_transaction or "other-asset" in roles_in_transaction):
        return Measure.INVESTING
    return _ACTIVITIES.get(role, Measure.OPERATING)
