"""Where the money went: by category, then by merchant."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from decimal import Decimal

from beancount.core.data import Posting, Transaction

from beanrecon.core.errors import Refusal
from beanrecon.core.money import ZERO, round_to, units_of
from beanrecon.core.periods import Period, add_months, last_day, months_between
from beanrecon.core.tables import Figure, Table
from beanrecon.reports.payees import payee_key, payee_name, usual_name
from beanrecon.reports.ratios import figure_text
from beanrecon.reports.recurring import Charge, Recurring, find_recurring
from beanrecon.reports.totals import NoFigure, Totals

_Sums = dict[str, Decimal | None]  # by category; None for one with spending that has no price
_HISTORY_MONTHS = 25  # enough to see a yearly charge twice


@dataclass(frozen=True, slots=True)
class Merchant:
    """What one merchant was paid, net of refunds."""

    name: str
    amount: Decimal
    transactions: int


@dataclass(frozen=True, slots=True)
class Category:
    """An expense account, with its merchants from the largest down."""

    account: str
    amount: Decimal
    share: Decimal | None  # of the total, as a fraction
    previous: Decimal | None  # None when the books can't say
    merchants: tuple[Merchant, ...]
    share_shown: Figure  # for people to read, rounded from the exact share


@dataclass(frozen=True, slots=True)
class Spending:
    """A period's expenses."""

    currency: str
    period: Period
    total: Decimal
    previous_period: Period
    previous: Decimal | None
    categories: tuple[Category, ...]
    merchants: tuple[Merchant, ...]  # across the categories, largest first
    recurring: tuple[Recurring, ...]
    unpriced: dict[str, Decimal]  # currency -> what was spent in it and is in no total, for lack of a price
    notes: list[str]


@dataclass(slots=True)
class _MerchantTotal:
    names: Counter[str] = field(default_factory=Counter)
    amount: Decimal = ZERO
    transactions: set[int] = field(default_factory=set)


def spending(totals: Totals, period: Period, account: str = "", depth: int | None = None) -> Spending:
    """The expenses under `account`, or all of them. `depth` 2 puts Expenses:Car:Fuel in Expenses:Car."""
    categories = _categories(totals, account, depth)
    if account and not categories:
        raise Refusal(f"The ledger has no expense account under {account}. Check the spelling.")
    paid: dict[str, dict[str, _MerchantTotal]] = defaultdict(lambda: defaultdict(_MerchantTotal))
    overall: dict[str, _MerchantTotal] = defaultdict(_MerchantTotal)
    unpriced: dict[str, Decimal] = defaultdict(Decimal)
    for entry, posting in _expenses(totals, period.months, categories):
        try:
            value = totals.value(entry, posting)
        except NoFigure:
            unpriced[units_of(posting).currency] += units_of(posting).number
            continue
        name = payee_name(entry.payee, entry.narration)
        for each in (paid[categories[posting.account]][payee_key(name)], overall[payee_key(name)]):
            each.names[name] += 1
            each.amount += value
            each.transactions.add(id(entry))
    amounts = {
        category: sum([each.amount for each in found.values()], ZERO) for category, found in paid.items()
    }
    exact_total = sum(amounts.values(), ZERO)
    before = _by_category(totals, period.previous, categories)
    rows = []
    for category in {*paid, *(name for name, amount in (before or {}).items() if amount is not None)}:
        amount = amounts.get(category, ZERO)
        share = amount / exact_total if exact_total > 0 else None
        rows.append(
            Category(
                category,
                totals.round(amount),
                None if share is None else round_to(share, 4),
                None if before is None else before.get(category, totals.round(ZERO)),
                _ranked(totals, paid[category].values()),
                figure_text(share, "percent"),
            )
        )
    notes = [
        f"{number:,} {currency} is left out of every total, for lack of a price in {totals.currency}."
        for currency, number in sorted(unpriced.items())
    ]
    if not totals.covered(period):
        notes.append(f"The books have no transactions in {period.label}.")
    return Spending(
        totals.currency,
        period,
        totals.round(sum([row.amount for row in rows], ZERO)),
        period.previous,
        _total(totals, before),
        tuple(sorted(rows, key=lambda row: (-row.amount, row.account))),
        _ranked(totals, overall.values()),
        tuple(each for each in _recurring(totals, period) if each.account in categories),
        dict(sorted(unpriced.items())),
        notes + totals.coverage_notes(period, *([period.previous] if before else [])),
    )


def spending_trend(
    totals: Totals, period: Period, account: str = "", count: int = 12
) -> list[tuple[str, Decimal | None]]:
    """(Label, total) for up to `count` periods ending with this one, ready for `chart`."""
    categories = _categories(totals, account, 1)
    found = [
        (each, _by_category(totals, each, categories))
        for each in period.series(count)
        if totals.covered(each)
    ]
    return [(each.label, _total(totals, sums)) for each, sums in found]


def merchant_transactions(totals: Totals, period: Period) -> dict[str, list[Transaction]]:
    """Each merchant's `payee_key` -> its transactions with an expense in the period."""
    found = defaultdict(list)
    for entry, _ in _expenses(totals, period.months, _categories(totals, "", None)):
        found[payee_key(payee_name(entry.payee, entry.narration))].append(entry)
    return found


def _categories(totals: Totals, parent: str, depth: int | None) -> dict[str, str]:
    """Expense account -> the category that it is shown under."""
    return {
        account: ":".join(account.split(":")[:depth])
        for account, role in totals.roles.items()
        if role.kind == "expenses" and (not parent or f"{account}:".startswith(f"{parent}:"))
    }


def _expenses(
    totals: Totals, months: Iterable[str], accounts: dict[str, str]
) -> Iterator[tuple[Transaction, Posting]]:
    for month in months:
        for entry in totals.by_month.get(month, ()):
            for posting in entry.postings:
                if posting.account in accounts:
                    yield entry, posting


def _by_category(totals: Totals, period: Period, categories: dict[str, str]) -> _Sums | None:
    if not totals.covered(period):
        return None
    members = defaultdict(set)
    for account in totals.accounts(period.months) & categories.keys():
        members[categories[account]].add(account)
    sums: _Sums = dict.fromkeys(members)
    for category, accounts in members.items():
        with suppress(NoFigure):
            sums[category] = totals.round(
                sum(totals.flows(period.months, accounts.__contains__).values(), ZERO)
            )
    return sums


def _total(totals: Totals, sums: _Sums | None) -> Decimal | None:
    if sums is None or None in sums.values():
        return None
    return totals.round(sum(filter(None, sums.values()), ZERO))


def _ranked(totals: Totals, paid: Iterable[_MerchantTotal]) -> tuple[Merchant, ...]:
    merchants = [
        Merchant(usual_name(each.names), totals.round(each.amount), len(each.transactions)) for each in paid
    ]
    return tuple(sorted(merchants, key=lambda each: (-each.amount, each.name)))


def _recurring(totals: Totals, period: Period) -> tuple[Recurring, ...]:
    covered = totals.covered(period)
    if not covered:
        return ()
    # Depreciation, spreads, and what is withheld from pay or from a sale are regular too, but are not bills.
    unbilled = {
        name for name, role in totals.roles.items() if role.name == "fixed-asset" or role.kind == "income"
    }
    charges: dict[str, dict[tuple[int, str], Charge]] = defaultdict(dict)  # by currency
    history = months_between(add_months(covered[0], -_HISTORY_MONTHS), covered[-1])
    for entry, posting in _expenses(totals, history, _categories(totals, "", None)):
        units, accounts = units_of(posting), [each.account for each in entry.postings]
        if units.number > 0 and "recon-generated" not in entry.meta and unbilled.isdisjoint(accounts):
            found, key = charges[units.currency], (id(entry), posting.account)
            amount = units.number + (found[key].amount if key in found else ZERO)
            found[key] = Charge(entry.date, amount, posting.account, payee_name(entry.payee, entry.narration))
    end = min(last_day(covered[-1]), totals.by_month[max(totals.by_month)][-1].date)
    series = [
        each
        for currency, found in charges.items()
        for each in find_recurring(found.values(), currency, period.start, end)
    ]
    return tuple(
        sorted(
            series, key=lambda each: (each.stopped, -each.yearly, each.merchant, each.account, each.currency)
        )
    )


def spending_table(found: Spending) -> Table:
    """A row for each category and merchant."""
    rows = [
        (category.account, merchant.name, merchant.transactions, merchant.amount, found.currency)
        for category in found.categories
        for merchant in category.merchants
    ]
    header = ("Category", "Merchant", "Transactions", "Amount", "Currency")
    return Table("spending", "Spending", header, rows, found.notes)
