"""Monthly totals in one currency, made in a single pass so that any number of periods cost little more."""

import datetime
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from decimal import Decimal
from functools import cached_property
from typing import NamedTuple

from beancount.core import prices
from beancount.core.data import Directive, Posting, Transaction
from beancount.core.position import Cost

from beanrecon.core.errors import Refusal
from beanrecon.core.money import ZERO, money, round_money, round_to, units_of
from beanrecon.core.periods import Period, last_day, month_of
from beanrecon.store.loading import Options
from beanrecon.store.roles import Role, Roles

RoleFilter = Callable[[Role], bool]
_SHORT_TERM = re.compile("(?<!non)(?<!non-)current|short-?term", re.IGNORECASE)


class NoFigure(Exception):
    """A figure that the books can't give. The message says why."""


class _Month(NamedTuple):
    """One month's movements, with beancount's signs."""

    flows: defaultdict[str, Decimal]  # income, expense and cash accounts, converted on the day
    unpriced: dict[str, str]  # account -> why its flow is not known
    holdings: defaultdict[tuple[str, str], Decimal]  # (asset or liability, currency) -> change, at cost
    raised: defaultdict[str, Decimal]  # cash from lenders and owners, by their account


class Totals:
    """The books, summed by month and account. Make one for each load of the ledger, and reuse it."""

    def __init__(self, entries: Sequence[Directive], options: Options, currency: str | None = None) -> None:
        self.entries = entries
        self.roles = Roles(entries, options)
        self.transactions = [each for each in entries if isinstance(each, Transaction)]
        self.closing = _closing_entries(self.transactions, self.roles)
        self.currency: str = (
            currency or next(iter(options["operating_currency"]), "") or self._most_used_currency()
        )
        self._rates: dict[tuple[str, datetime.date], Decimal | None] = {}
        self._balances: dict[str, dict[tuple[str, str], Decimal]] = {}
        self._months: dict[str, _Month] = {}
        self.by_month: dict[str, list[Transaction]] = defaultdict(list)
        by_day, closing = defaultdict(list), set(map(id, self.closing))
        for entry in _without_future_depreciation(self.transactions):
            if id(entry) not in closing:
                by_day[entry.date].append(entry)
        for day in sorted(by_day):
            self.by_month[month_of(day)] += by_day[day]
        self.by_month = dict(self.by_month)
        for month, transactions in self.by_month.items():
            self._months[month] = self._sum(transactions)

    def period(self, month: str | None = None, span: str = "month") -> Period:
        """The period that holds the month, or else the last month with a transaction."""
        if not (month or self.by_month):
            raise Refusal("The ledger has no transactions, so there are no figures yet. Book some first.")
        return Period.of(month or max(self.by_month), span)

    def round(self, amount: Decimal) -> Decimal:
        """An amount in the reporting currency, rounded to that currency's precision."""
        return round_money(amount, self.currency)

    def covered(self, period: Period) -> list[str]:
        """The period's months that lie between the first transaction and the last."""
        first, last = min(self.by_month, default="9"), max(self.by_month, default="0")
        return [month for month in period.months if first <= month <= last]

    @property
    def shows_a_business(self) -> bool:
        """Whether the accounts that have postings are those of a business."""
        return self.roles.show_a_business(
            {each.account for entry in self.transactions for each in entry.postings}
        )

    def has(self, wanted: RoleFilter) -> bool:
        """Whether any account has a wanted role."""
        return any(map(wanted, self.roles.values()))

    def flows(self, months: Iterable[str], wanted: Callable[[str], bool]) -> dict[str, Decimal]:
        """The net movement of each wanted income, expense or cash account in these months."""
        found: dict[str, Decimal] = defaultdict(Decimal)
        for totals in filter(None, map(self._months.get, months)):
            for account, reason in sorted(totals.unpriced.items()):
                if wanted(account):
                    raise NoFigure(reason)
            for account, amount in totals.flows.items():
                if wanted(account):
                    found[account] += amount
        return found

    def accounts(self, months: Iterable[str]) -> set[str]:
        """The income, expense and cash accounts that moved in these months."""
        moved = filter(None, map(self._months.get, months))
        return {account for totals in moved for account in (*totals.flows, *totals.unpriced)}

    def raised(self, months: Iterable[str]) -> dict[str, Decimal]:
        """Cash that came from lenders and owners, opening balances included, by their account."""
        found: dict[str, Decimal] = defaultdict(Decimal)
        for totals in filter(None, map(self._months.get, months)):
            for account, amount in totals.raised.items():
                found[account] += amount
        return found

    def balances(self, month: str, wanted: RoleFilter, also: Collection[str] = ()) -> dict[str, Decimal]:
        """The month-end balance of each asset and liability with a wanted role, and of `also`."""
        held = {
            key: number
            for key, number in self.holdings(month).items()
            if wanted(self.roles[key[0]]) or key[0] in also
        }
        net: dict[str, Decimal] = defaultdict(Decimal)
        for (_, currency), number in held.items():
            net[currency] += number
        day = last_day(month)
        # A currency that cancels out between the accounts needs no price.
        rates = {
            currency: self.rate(currency, day) if number else self.price(currency, day)[1] or ZERO
            for currency, number in sorted(net.items())
        }
        found: dict[str, Decimal] = defaultdict(Decimal)
        for (account, currency), number in held.items():
            found[account] += number * rates[currency]
        return found

    def holdings(self, month: str) -> dict[tuple[str, str], Decimal]:
        """(Account, currency) -> what it holds at the month's end, with lots at their cost."""
        if month not in self._balances:
            held: dict[tuple[str, str], Decimal] = defaultdict(Decimal)
            for totals in [totals for earlier, totals in self._months.items() if earlier <= month]:
                for key, number in totals.holdings.items():
                    held[key] += number
            self._balances[month] = {key: number for key, number in held.items() if number}
        return self._balances[month]

    def value(self, entry: Transaction, posting: Posting) -> Decimal:
        """A posting in the reporting currency: at the transaction's own rate, else at that day's price."""
        number, currency = at_cost(posting)
        if currency == self.currency or not number:
            return number
        for each in (posting, *entry.postings):
            if each.units and each.price and each.price.number and not each.cost:
                if (each.units.currency, each.price.currency) == (currency, self.currency):
                    return number * each.price.number
                if (each.units.currency, each.price.currency) == (self.currency, currency):
                    return number / each.price.number
        return number * self.rate(currency, entry.date)

    def rate(self, currency: str, day: datetime.date) -> Decimal:
        """The latest price of one unit on that day."""
        if (currency, day) not in self._rates:
            self._rates[currency, day] = self.price(currency, day)[1]
        rate = self._rates[currency, day]
        if rate is None:
            raise NoFigure(
                f"{currency} has no price in {self.currency} on or before {day}. Add a `price` directive, "
                "of 0 if it is not money."
            )
        return rate

    def price(self, currency: str, day: datetime.date) -> tuple[datetime.date | None, Decimal | None]:
        """The date and the rate of the latest price on that day."""
        if currency == self.currency:
            return day, Decimal(1)
        found: tuple[datetime.date | None, Decimal | None] = prices.get_price(
            self._prices, (currency, self.currency), day
        )
        return found

    def price_note(self, currency: str, month: str) -> str:
        """A sentence on the price at which a currency is valued at a month's end. It must have one."""
        day, rate = self.price(currency, last_day(month))[0], self.rate(currency, last_day(month))
        price = money(round_to(rate, max(6, 3 - rate.adjusted())).normalize(), self.currency)
        return f"Balances in {currency} are valued at {price}, the price of {day}."

    def coverage_notes(self, *periods: Period) -> list[str]:
        """A note for each period of which the books cover only a part."""
        return [
            f"The books cover only {covered[0]} to {covered[-1]} of {period.label}."
            for period in periods
            if 0 < len(covered := self.covered(period)) < len(period.months)
        ]

    def closing_notes(self, period: Period) -> list[str]:
        """A note for each closing entry in the period or in the one before."""
        return [
            f"The entry of {entry.date} that closes income and expenses to equity is left out."
            for entry in self.closing
            if period.previous.start <= entry.date <= period.end
        ]

    @cached_property
    def current_debt(self) -> list[str]:
        """The accounts whose names say both that they are loans and that they are current."""
        loans = [account for account in self.roles.accounts("debt") if self.roles[account].assumed]
        return [account for account in loans if _SHORT_TERM.search(account)]

    @cached_property
    def _prices(self) -> prices.PriceMap:
        price_map: prices.PriceMap = prices.build_price_map(self.entries)
        return price_map

    def _most_used_currency(self) -> str:
        used = Counter([at_cost(posting)[1] for entry in self.transactions for posting in entry.postings])
        return min(used, key=lambda currency: (-used[currency], currency), default="")

    def _sum(self, transactions: list[Transaction]) -> _Month:
        month = _Month(defaultdict(Decimal), {}, defaultdict(Decimal), defaultdict(Decimal))
        roles, flows, holdings = self.roles, month.flows, month.holdings
        for entry in transactions:
            financed = False
            for posting in entry.postings:
                account = posting.account
                name, kind, _ = roles.setdefault(account, roles[account])
                number, currency = at_cost(posting)
                financed = financed or kind == "equity" or name == "debt"
                if kind in ("assets", "liabilities"):
                    holdings[account, currency] += number
                if kind in ("income", "expenses") or name == "cash":
                    try:
                        flows[account] += number if currency == self.currency else self.value(entry, posting)
                    except NoFigure as missing:
                        month.unpriced[account] = min(str(missing), month.unpriced.get(account, str(missing)))
            if financed:
                self._note_financing(entry, month)
        return month

    def _note_financing(self, entry: Transaction, month: _Month) -> None:
        legs = [(self.roles[posting.account], posting) for posting in entry.postings]
        cash = [posting for role, posting in legs if role.name == "cash"]
        try:
            received = sum([self.value(entry, posting) for posting in cash], ZERO)
            if received > 0 and all(role.kind != "equity" for role, _ in legs):
                # A payout may hold both sales and an advance: only the advance was raised.
                lent = -sum(
                    [self.value(entry, posting) for role, posting in legs if role.name == "debt"], ZERO
                )
                received = min(received, lent)
            if received > 0:
                sources = [each for role, each in legs if role.kind == "equity" or role.name == "debt"]
                largest = min(sources, key=lambda each: (at_cost(each)[0], each.account))
                month.raised[largest.account] += received
        except NoFigure as missing:
            month.unpriced.setdefault(cash[0].account, str(missing))


def at_cost(posting: Posting) -> tuple[Decimal, str]:
    """A posting's number and currency; for a lot, those of its cost."""
    units, cost = units_of(posting), posting.cost
    return (
        (units.number * cost.number, cost.currency)
        if isinstance(cost, Cost)
        else (units.number, units.currency)
    )


def _without_future_depreciation(transactions: Sequence[Transaction]) -> list[Transaction]:
    """The transactions without depreciation that is posted for months after the last other transaction."""
    last = max((each.date for each in transactions if "recon-generated" not in each.meta), default=None)
    end = last_day(month_of(last)) if last else datetime.date.max
    return [each for each in transactions if each.date <= end]


def _closing_entries(transactions: Sequence[Transaction], roles: Roles) -> list[Transaction]:
    """Entries that empty income and expense accounts into equity. Counted, they would cancel the earnings."""
    candidates = [each for each in transactions if _could_close(each, roles)]
    if not candidates:
        return []
    accounts = {posting.account for each in candidates for posting in each.postings}
    moves: dict[tuple[str, str], dict[datetime.date, Decimal]] = defaultdict(lambda: defaultdict(Decimal))
    for entry in transactions:
        for posting in entry.postings:
            if posting.account in accounts:
                moves[posting.account, units_of(posting).currency][entry.date] += units_of(posting).number

    def empties(entry: Transaction, posting: Posting) -> bool:
        days = moves[posting.account, units_of(posting).currency]
        before = sum(number for day, number in days.items() if day < entry.date)
        # One dated on the new year's first day leaves that day's business in the account.
        return before + days[entry.date] == 0 or before + units_of(posting).number == 0

    return [
        entry
        for entry in candidates
        if all(empties(entry, each) for each in entry.postings if roles[each.account].kind != "equity")
    ]


def _could_close(entry: Transaction, roles: Roles) -> bool:
    day = entry.date
    if day.day != 1 and (day.day < 28 or day != last_day(month_of(day))):
        return False
    kinds = [roles[posting.account].kind for posting in entry.postings]
    # One expense moved to equity is more likely a private purchase being corrected.
    is_sweep = "income" in kinds or kinds.count("expenses") > 1
    return is_sweep and "equity" in kinds and "assets" not in kinds and "liabilities" not in kinds
