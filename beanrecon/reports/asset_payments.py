"""The cash that pays for fixed assets which were bought on account or with a card."""

from collections import defaultdict
from collections.abc import Iterator
from decimal import Decimal
from typing import NamedTuple, cast

from beancount.core.data import Posting, Transaction

from beanrecon.core.money import ZERO, round_money
from beanrecon.core.periods import month_of
from beanrecon.invoices.movements import Kind, Movement, Side, SideAccounts
from beanrecon.invoices.subledger import Context, Debt, Subledger
from beanrecon.reports.totals import at_cost
from beanrecon.reports.valuation import Valuation
from beanrecon.store.transactions import booked_transactions


class AssetPayment(NamedTuple):
    """What was paid on a payable or a card in one month, for one account of fixed assets."""

    payable: str
    asset: str
    currency: str
    amount: Decimal


def asset_payments(values: Valuation) -> list[AssetPayment]:
    """The period's payments, set against bills as the ageing does, and against a card's oldest charges."""
    assets, cash = (set(values.roles.accounts(role)) for role in ("fixed-asset", "cash"))
    accounts, transactions = SideAccounts(Side.PAYABLE, values.roles), values.totals.transactions
    cards = accounts.cards - cash - set(values.roles.accounts("debt"))
    accounts.own = (accounts.own | cards) & {
        posting.account
        for entry in (transactions if assets else ())
        if any(each.account in assets for each in entry.postings)
        for posting in entry.postings
    }
    if not accounts.own:
        return []
    movements = accounts.read_movements(booked_transactions(transactions))
    sums: dict[tuple[str, str, str, str], Decimal] = defaultdict(Decimal)
    for debt in Subledger(Side.PAYABLE, movements, Context(values.totals.entries)).debts:
        for asset, share in _asset_shares(debt, assets):
            for movement, amount in _payments(debt):
                entry, posting = movement.entry, movement.postings[0]
                moves_cash = any(each.account in cash for each in entry.postings)
                in_period = values.period.start <= entry.date <= values.period.end
                if moves_cash and in_period and movement.currency == debt.currency:
                    value, currency = values.value(cast(Transaction, entry), cast(Posting, posting))
                    paid = amount * share * value / posting.units.number
                    sums[posting.account, asset, currency, month_of(entry.date)] += paid
    return [
        AssetPayment(payable, asset, currency, round_money(amount, currency))
        for (payable, asset, currency, _), amount in sums.items()
    ]


def _payments(debt: Debt) -> list[tuple[Movement, Decimal]]:
    """What pays a debt. A purchase with a down payment has counted in full, so its unpaid part comes off."""
    unpaid = [(charge, -charge.owed) for charge in debt.charges]
    return unpaid + [(each.movement, each.amount - each.excess) for each in debt.allocations]


def _asset_shares(debt: Debt, assets: set[str]) -> Iterator[tuple[str, Decimal]]:
    """Each account of fixed assets that a debt's charges debit, with its share of all that they debit."""
    for charge in (each for each in debt.charges if each.kind is Kind.CHARGE):
        debits = [each for each in charge.entry.postings if each.units.number > 0]
        total = sum((at_cost(cast(Posting, each))[0] for each in debits), ZERO)
        for posting in (each for each in debits if each.account in assets and total):
            yield posting.account, at_cost(cast(Posting, posting))[0] / total * charge.owed / debt.total
