"""The accounts that a draft proposes for a write-off, and for money that is to be paid back."""

import re
from decimal import Decimal

from beanrecon.actions.booking.proposals import plan_of
from beanrecon.actions.deciding.settlements import Settlement, holds_debts, roles_of
from beanrecon.books import Books
from beanrecon.core.parties import name_key
from beanrecon.core.rows import Group
from beanrecon.core.text import word_set
from beanrecon.invoices.movements import Side
from beanrecon.reconcile.cases import brand_of
from beanrecon.store.roles import account_words, name_in_words

_WRITE_OFFS = re.compile(r"\b(write ?offs?|written off|bad debts?)\b")
# An account whose name has only these words is not one party's.
_GENERAL_WORDS = word_set(
    "accounts trade current receivable receivables debtors ar payable payables creditors ap"
)


def is_for_amounts_owed(books: Books, account: str, group: Group) -> bool:
    """Whether a person who names this account means it for money that is still to change hands."""
    is_current = roles_of(books)[account].name in ("current-asset", "current-liability")
    return holds_debts(books, account) or (
        is_current and all(account not in row.others for row in group.books)
    )


def account_for_amount_owed(books: Books, group: Group) -> str:
    """A receivable if the bank has less than the books, else a payable: the party's own, or a general one."""
    side = Side.RECEIVABLE if group.difference < 0 else Side.PAYABLE
    accounts = [name for name in roles_of(books).accounts(side.value) if _takes(books, name, group)]
    party = name_key(brand_of(group))
    own = [name for name in accounts if name_key(name_in_words(name.rpartition(":")[2])) == party]
    general = [name for name in accounts if _GENERAL_WORDS.issuperset(account_words(name))]
    assets, liabilities = books.roots[:2]
    new = f"{assets}:Receivable" if side is Side.RECEIVABLE else f"{liabilities}:Payable"
    return (*own, *general, new)[0]


def account_for_write_off(books: Books, group: Group, settlement: Settlement, rest: Decimal) -> str:
    """Where the invoice or bill went. What a customer won't pay goes to an account for write-offs."""
    roles = roles_of(books)
    charged = {
        each.account
        for debt in settlement.earlier_debts
        for each in debt.first.entry.postings
        if roles[each.account].kind in ("income", "expenses")
    }
    is_bad_debt = settlement.side is Side.RECEIVABLE and rest > 0
    named = [
        name
        for name, role in roles.items()
        if role.kind == "expenses" and _WRITE_OFFS.search(name_in_words(name))
    ]
    likeliest = [*charged, *named] if len(charged) == 1 and not is_bad_debt else named
    return next((name for name in likeliest if _takes(books, name, group)), f"{books.roots[4]}:Write-Offs")


def _takes(books: Books, account: str, group: Group) -> bool:
    return plan_of(books).chart.takes(account, books.booking_day(group.date), group.currency)
