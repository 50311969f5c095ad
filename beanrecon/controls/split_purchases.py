"""The control for purchases that pass an approval limit only when taken together."""

import datetime
from collections import defaultdict
from collections.abc import Iterator
from decimal import Decimal
from typing import NamedTuple

from beanrecon.controls.findings import (
    Finding,
    NotChecked,
    Results,
    excerpt,
    listed,
    new_finding,
)
from beanrecon.controls.inputs import Control, Inputs
from beanrecon.controls.records import (
    LIMIT,
    Limit,
    Vendors,
)
from beanrecon.core.money import ZERO, money
from beanrecon.core.parties import (
    name_key,
    usual_spellings,
)
from beanrecon.core.references import same_number
from beanrecon.core.text import word_set
from beanrecon.invoices.movements import invoice_number
from beanrecon.store.roles import account_words, is_within
from beanrecon.store.transactions import (
    BookedTransaction,
    transaction_value,
)

NAME = "split_purchase"
WINDOW_DAYS = 7
SMALLEST_SHARE = 5  # a part is at least a fifth of the limit

# Money that is owed whatever an approver says.
_NOT_PURCHASES = word_set("rent lease leases tax taxes depreciation amortization amortisation utilities")
_FEE_TAKERS = word_set("bank card merchant payment processing processor")


class Purchase(NamedTuple):
    """What one transaction buys. A refund is negative."""

    date: datetime.date
    amount: Decimal
    entry: BookedTransaction
    payee: str
    accounts: frozenset[str]


def check(inputs: Inputs) -> Results:
    """Compare each vendor's purchases with each limit."""
    limits = inputs.records.limits
    if not limits:
        yield NotChecked(
            NAME, f"No approval limit is on record. Add a {LIMIT} record.", applies=inputs.is_business
        )
        return
    for (scope, currency), history in limits.items():
        # An account with a limit of its own leaves the wider one from the day that its own begins.
        narrower = {
            other: own[0].since
            for (other, unit), own in limits.items()
            if unit == currency and other != scope and (not scope or is_within(other, scope)) and other
        }
        floor = min(limit.amount for limit in history) / SMALLEST_SHARE
        every = list(_purchases(inputs, scope, currency, floor, narrower))
        for purchases in _by_vendor(every, inputs.records.vendors):
            if len(purchases) > 1:
                yield from _splits(_without_refunds_and_copies(purchases), history)


CONTROL = Control(NAME, "Purchase split under a limit", check)


def _purchases(
    inputs: Inputs, scope: str, currency: str, floor: Decimal, narrower: dict[str, datetime.date]
) -> Iterator[Purchase]:
    until = {
        account: min(
            (day for other, day in narrower.items() if is_within(account, other)), default=datetime.date.max
        )
        for account in inputs.roles.accounts("expense", "cogs", "inventory", "fixed-asset")
        if (not scope or is_within(account, scope)) and (account == scope or _is_for_purchases(account))
    }
    funds = inputs.roles.money_accounts() | set(inputs.roles.accounts("payable", "current-liability", "debt"))
    for entry in inputs.transactions:
        amount = ZERO
        for posting in entry.postings:
            if posting.account in until:
                number, unit = posting.units
                if unit == currency and entry.date < until[posting.account]:
                    amount += number
        if abs(amount) >= floor and entry.payee:
            accounts = {posting.account for posting in entry.postings}
            # A sale's fees and cost of goods are not bought, and neither is a transfer between accounts.
            if accounts & funds and all(inputs.roles[name].name != "revenue" for name in accounts):
                yield Purchase(entry.date, amount, entry, entry.payee, frozenset(accounts & until.keys()))


def _by_vendor(purchases: list[Purchase], vendors: Vendors) -> list[list[Purchase]]:
    """The purchases of each vendor, however its name is spelled. Two vendors on record are never one."""
    names = {payee: payee for payee in {each.payee for each in purchases}}
    recorded = {payee: vendor.names[0] for payee in names if (vendor := vendors.find(payee))}
    names |= recorded
    usual = usual_spellings(set(names.values()), set(recorded.values()))
    by_vendor = defaultdict(list)
    for each in purchases:
        by_vendor[name_key(usual[names[each.payee]])].append(each)
    return list(by_vendor.values())


def _is_for_purchases(account: str) -> bool:
    parts = account_words(account)
    return _NOT_PURCHASES.isdisjoint(parts) and not ("fees" in parts and parts & _FEE_TAKERS)


def _without_refunds_and_copies(purchases: list[Purchase]) -> list[Purchase]:
    """The purchases by date, less those refunded and second entries under one invoice number."""
    kept: dict[object, Purchase] = {}
    numbers: dict[Decimal, list[str]] = defaultdict(list)
    for each in sorted(purchases, key=lambda each: (each.date, -each.amount, each.entry.narration or "")):
        if each.amount > 0:
            if number := invoice_number(each.entry):
                recent = numbers[each.amount][-3:]  # an equal bill may be a copy under a respelled number
                number = next((other for other in recent if same_number(number, other, strict=False)), number)
                numbers[each.amount].append(number)
            kept.setdefault(number or id(each), each)
        elif refunded := [key for key, other in kept.items() if other.amount == -each.amount]:
            del kept[refunded[-1]]
    return list(kept.values())


def _splits(purchases: list[Purchase], history: list[Limit]) -> Iterator[Finding]:
    days_of: dict[Decimal, list[datetime.date]] = defaultdict(list)
    for each in purchases:
        days_of[each.amount].append(each.date)
    parts = [
        each
        for each in purchases
        if (limit := _limit_on(each.date, history))
        and limit.amount / SMALLEST_SHARE <= each.amount <= limit.amount
        and not transaction_value("approved-by", each.entry)
        and not _recurs_monthly(each, days_of[each.amount])
    ]
    weeks: dict[int, Decimal] = defaultdict(Decimal)
    for each in purchases:
        weeks[each.date.toordinal() // WINDOW_DAYS] += each.amount
    taken: set[int] = set()
    for index, first in enumerate(parts):
        together = [] if id(first) in taken else _same_week_and_account(parts, index, taken)
        total = sum((each.amount for each in together), ZERO)
        limit = _limit_on(together[-1].date, history) if together else None
        if limit and len(together) > 1 and total > limit.amount and not _is_regular(together, total, weeks):
            taken.update(map(id, together))
            yield _finding(together, total, limit)


def _recurs_monthly(purchase: Purchase, days_of_equal: list[datetime.date]) -> bool:
    return any(27 <= abs((day - purchase.date).days) <= 33 for day in days_of_equal)


def _same_week_and_account(parts: list[Purchase], start: int, taken: set[int]) -> list[Purchase]:
    """This purchase, and those of the following days that go to one of its accounts."""
    first, found = parts[start], []
    for index in range(start, len(parts)):
        if (parts[index].date - first.date).days >= WINDOW_DAYS:
            break
        if id(parts[index]) not in taken and parts[index].accounts & first.accounts:
            found.append(parts[index])
    return found


def _is_regular(together: list[Purchase], total: Decimal, weeks: dict[int, Decimal]) -> bool:
    """Whether this vendor sells about as much in other weeks.

    That is a third as much in three of the six weeks before and after, or half in two of the nearest two.
    """
    first, last = (each.date.toordinal() // WINDOW_DAYS for each in (together[0], together[-1]))
    own: dict[int, Decimal] = defaultdict(Decimal)
    for each in together:
        own[each.date.toordinal() // WINDOW_DAYS] += each.amount
    others = {week: weeks.get(week, ZERO) - own[week] for week in range(first - 6, last + 7)}
    nearest = [others[week] for week in range(first - 2, last + 3)]
    return (
        sum(3 * each >= total for each in others.values()) > 2
        or sum(2 * each >= total for each in nearest) > 1
    )


def _limit_on(day: datetime.date, history: list[Limit]) -> Limit | None:
    return next((limit for limit in reversed(history) if limit.since <= day), None)


def _finding(together: list[Purchase], total: Decimal, limit: Limit) -> Finding:
    first, last = together[0], together[-1]
    when = f"on {first.date}" if first.date == last.date else f"between {first.date} and {last.date}"
    spellings = {name_key(each.payee): each.payee for each in reversed(together)}
    vendor = listed(excerpt(spellings[name_key(each.payee)]) for each in together)
    reason = (
        f"{len(together)} purchases from {vendor} {when} come to"
        f" {money(total, limit.currency)}. Each is within the approval limit of"
        f" {money(limit.amount, limit.currency)}, and none records an approval."
    )
    facts = [limit.currency, *(fact for each in together for fact in (each.date, each.amount))]
    return new_finding(NAME, facts, last.date, reason, [each.entry for each in reversed(together)])
