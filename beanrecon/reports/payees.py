"""Whom a transaction is with, and what each payee was paid."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from decimal import Decimal
from functools import lru_cache

from beancount.core.data import Transaction

from beanrecon.core.merchants import merchant_name
from beanrecon.core.money import ZERO, round_money
from beanrecon.core.parties import name_key
from beanrecon.core.tables import Cells, Table, TotalRow
from beanrecon.invoices.movements import Side, SideAccounts
from beanrecon.reports.valuation import Valuation
from beanrecon.store.postings import is_opening

NO_PAYEE = "(no payee)"
_LONGEST_INITIALS = 3  # as in IRS
_ZEROED = str.maketrans("123456789", "0" * 9)


@lru_cache(maxsize=1 << 16)
def payee_name(payee: str | None, narration: str | None) -> str:
    """A payee that someone typed is kept as it is; a bank's text is cleaned."""
    is_typed = payee and (not payee.isupper() or len(payee) <= _LONGEST_INITIALS)
    if is_typed and payee and payee.strip() and not re.search(r"\d{3}", payee):
        return " ".join(payee.split())
    text = (payee or "").strip() or narration or ""
    # Cleaning is slow, so texts that differ only in their digits share it, unless the name has a digit.
    name = _cleaned(text.translate(_ZEROED))
    return (_cleaned(text) if "0" in name else name) or NO_PAYEE


_cleaned = lru_cache(maxsize=1 << 16)(merchant_name)


@lru_cache(maxsize=1 << 16)
def payee_key(name: str) -> str:
    """A key that is equal for names that differ only in case, punctuation or legal form."""
    return name_key(name) or name


def usual_name(spellings: Counter[str]) -> str:
    """The spelling that is used most."""
    return max(spellings, key=lambda name: (spellings[name], name))


@dataclass(slots=True)
class _Paid:
    spellings: Counter[str] = field(default_factory=Counter)
    payments: int = 0
    from_bank: Decimal = ZERO
    by_card: Decimal = ZERO
    refunded: Decimal = ZERO  # negative

    def figures(self, currency: str) -> list[Decimal]:
        parts = [round_money(each, currency) for each in (self.from_bank, self.by_card, self.refunded)]
        return [*parts, sum(parts, ZERO)]


def payments_by_payee(values: Valuation, equity_root: str) -> Table:
    """What each payee was paid in the period, from cash accounts and with cards, largest first."""
    roles, period = values.roles, values.period
    cash = set(roles.accounts("cash"))
    funds = cash | SideAccounts(Side.PAYABLE, roles).cards
    paid: dict[str, dict[str, _Paid]] = defaultdict(lambda: defaultdict(_Paid))
    for entry in values.totals.transactions:
        if not period.start <= entry.date <= period.end or is_opening(entry, equity_root):
            continue
        others = [roles[each.account] for each in entry.postings if each.account not in funds]
        if all(role.name in ("receivable", "revenue") for role in others):  # or there are none
            continue
        may_be_refund = all(
            (role.kind == "expenses" and role.name != "revenue") or role.name == "payable" for role in others
        )
        for currency, (from_bank, by_card) in _spent(values, entry, cash, funds).items():
            amount = from_bank + by_card
            if amount > 0 or (amount < 0 and may_be_refund):
                name = payee_name(entry.payee, entry.narration)
                each = paid[currency][payee_key(name)]
                each.spellings[name] += 1
                if amount < 0:
                    each.refunded += amount
                else:
                    each.payments += 1
                    each.from_bank += from_bank
                    each.by_card += by_card
    rows: list[Cells] = []
    for currency in filter(paid.__contains__, values.currencies):
        found = [
            (usual_name(each.spellings), each.payments, each.figures(currency))
            for each in paid[currency].values()
        ]
        found.sort(key=lambda each: (-each[2][-1], each[0]))
        rows += [(name, payments, *figures, currency) for name, payments, figures in found]
        sums = [sum(column, ZERO) for column in zip(*(figures for *_, figures in found), strict=True)]
        rows.append(TotalRow(("Total", sum(payments for _, payments, _ in found), *sums, currency)))
    header = ("Payee", "Payments", "From the bank", "By card", "Refunded", "Total", "Currency")
    note = "A bill counts when it is paid. Transfers, and money that went back to customers, are left out."
    return Table("payments", "Payments by payee", header, rows, [note])


def _spent(
    values: Valuation, entry: Transaction, cash: set[str], funds: set[str]
) -> dict[str, list[Decimal]]:
    """Currency -> what a transaction took from cash accounts, and what it charged to cards."""
    spent: dict[str, list[Decimal]] = {}
    for posting in entry.postings:
        if posting.account in funds:
            amount, currency = values.value(entry, posting)
            spent.setdefault(currency, [ZERO, ZERO])[0 if posting.account in cash else 1] -= amount
    # What moved between a card and the bank in the same transaction was paid to no one.
    for amounts in spent.values():
        if min(amounts) < 0 < sum(amounts):
            amounts[:] = [sum(amounts, ZERO) if each > 0 else ZERO for each in amounts]
    return spent
