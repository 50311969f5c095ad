"""What each account is for: stated with `recon-role`, else assumed from its name, statements and type."""

import re
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from beancount.core.data import Directive, Open

from beanrecon.core.errors import LedgerError

# Metadata that the plugin puts on the `open` of an account that a statement was imported into.
IMPORTED = "recon-imported"

KINDS = ("assets", "liabilities", "equity", "income", "expenses")

# Each role, and the kinds of account that can have it.
ROLES: dict[str, tuple[str, ...]] = {
    "cash": ("assets", "liabilities"),  # an overdraft is a liability
    "receivable": ("assets",),
    "inventory": ("assets",),
    "current-asset": ("assets",),
    "fixed-asset": ("assets",),
    "other-asset": ("assets",),
    "payable": ("liabilities",),
    "current-liability": ("liabilities",),
    "debt": ("liabilities",),
    "other-liability": ("liabilities",),
    "equity": ("equity",),
    "revenue": ("income", "expenses"),  # some books keep refunds under expenses
    "other-income": ("income",),
    "cogs": ("expenses", "income"),
    "interest": ("expenses", "income", "liabilities"),
    "payroll": ("expenses", "liabilities"),
    "income-tax": ("expenses",),
    "expense": ("expenses",),
    "other-expense": ("expenses",),
    "suspense": KINDS,
}

_BY_KIND = dict(zip(KINDS, ("other-asset", "current-liability", "equity", "revenue", "expense"), strict=True))
_SUSPENSE = "suspense|uncategori[sz]ed|unclassified|unknown|fixme|fix me|todo"
# The first pattern that is a whole word or phrase of the name wins, so the specific come before the general:
# Assets:Receivable:FirstBank is no bank account, and Liabilities:NotesPayable no trade payable.
_BY_NAME = {
    "assets": (
        ("other-asset", "non ?current|long term|retirement|pension|401 ?k|ira|rrsp|security deposits?"),
        ("current-asset", "vat|gst|hst|tax(es)?|loans? receivable|notes? receivable|interest receivable"),
        ("receivable", "receivables?|debtors|ar|doubtful|bad debts?"),
        ("inventory", "inventory|inventories|merchandise|stock on hand|(finished|raw) (goods|materials)"),
        ("current-asset", "pre ?paid|prepayments?|accrued|advances?|(fixed|term) deposits?"),
        ("fixed-asset", "fixed|depreciation|amorti[sz]ation|equipment|vehicles?|furniture|machinery|ppe"),
        ("current-asset", "clearing|undeposited|in transit|transfers?|pay ?pal|stripe"),
        ("cash", "cash|checking|chequing|savings?|banks?|wallet|till|current account|money market"),
        ("fixed-asset", "buildings?|land|property|computers?|real estate|leasehold|house"),
        ("current-asset", "current|short term"),
    ),
    "liabilities": (
        ("current-liability", "accrued|accruals?|interest|tax(es)?|vat|gst|hst|payroll|wages|salaries"),
        ("debt", "loans?|mortgages?|debts?|notes?|bonds?|borrowings?|line of credit|credit line|leases?"),
        ("other-liability", "non ?current|long term"),
        ("payable", "payables?|creditors|ap|suppliers?|vendors?"),
    ),
    "equity": (),
    "income": (
        ("other-income", "interest|dividends?|gains?|loss(es)?|pn ?l|fx|exchange|disposals?"),
        ("revenue", "sales"),
        ("other-income", "other"),
    ),
    "expenses": (
        ("cogs", "cogs|cost of (goods|sales|revenue)|(food|beverage|direct) costs?"),
        ("interest", "interest"),
        ("payroll", "payroll|wages?|salary|salaries"),
        ("income-tax", "(income|corporation|corporate) tax(es)?|tax(es)? (income|corporation|corporate)"),
        ("other-expense", "fx|(exchange|currency) (loss(es)?|differences?)|disposals?"),
    ),
}
_TRADE = "sales|revenues?|services?|consulting|freelanc\\w*|contracting|clients?|customers?|business|shop"
_WEAK_SIGNS = ("receivable", "payable", "payroll")  # of a business; some households have them too
_PERSONAL = (
    "salary|salaries|wages?|pay|paychecks?|payroll|job|employer|employment|bonus|pensions?|retirement"
    "|benefits?|social security|allowance|stipend|gifts?|cash ?back|gehalt|lohn|rente|salaire|salario|salaris"
)


class Role(NamedTuple):
    """An account's role, and where it came from."""

    name: str  # a key of ROLES
    kind: str  # one of KINDS, whatever the ledger calls its root accounts
    source: str  # "stated", "name", "statements" or "type"

    @property
    def assumed(self) -> bool:
        """Whether no `recon-role` says so."""
        return self.source != "stated"


def root_names(options: Mapping[str, object]) -> dict[str, str]:
    """The ledger's name for each of `KINDS`, in that order."""
    return {kind: str(options[f"name_{kind}"]) for kind in KINDS}


def kinds_by_root(options: Mapping[str, object]) -> dict[str, str]:
    """The kind of account that each of the ledger's root names stands for."""
    return {root: kind for kind, root in root_names(options).items()}


class Roles(dict[str, Role]):
    """Account -> role. It lists the opened accounts, and answers for any other that it is asked about."""

    def __init__(self, entries: Iterable[Directive], options: Mapping[str, object]) -> None:
        super().__init__()
        self.errors: list[LedgerError] = []
        self._kinds = kinds_by_root(options)
        self._stated: dict[str, str] = {}
        opens = [entry for entry in entries if isinstance(entry, Open)]
        self._imported = {entry.account for entry in opens if IMPORTED in entry.meta}
        for entry in opens:
            if "recon-role" in entry.meta:
                self._state(entry)
        self.update({account: self[account] for account in sorted(entry.account for entry in opens)})

    def __missing__(self, account: str) -> Role:
        kind = self._kind(account)
        parent = account
        while parent:
            if parent in self._stated:
                return Role(self._stated[parent], kind, "stated")
            parent = parent.rpartition(":")[0]
        words = name_in_words(account.partition(":")[2])
        for role, pattern in (("suspense", _SUSPENSE), *_BY_NAME[kind]):
            if re.search(rf"\b({pattern})\b", words):
                return Role(role, kind, "name")
        if kind == "assets" and account in self._imported:
            return Role("cash", kind, "statements")
        return Role(_BY_KIND[kind], kind, "type")

    def accounts(self, *names: str) -> list[str]:
        """The opened accounts that have one of these roles, sorted."""
        return [account for account, role in self.items() if role.name in names]

    def money_accounts(self) -> set[str]:
        """The accounts that may be a bank's. Few ledgers name or mark every one of them."""
        return {
            account
            for account, role in self.items()
            if role.name == "cash" or (role.kind == "assets" and role.source == "type")
        }

    def show_a_business(self, used: Iterable[str]) -> bool:
        """Whether the accounts that have postings are those of a business, or include one.

        Until those tell, as before a firm's first sale, the accounts that are opened do.
        """
        found = self._business_or_household(used)
        return bool(self._business_or_household(list(self)) if found is None else found)

    def _business_or_household(self, accounts: Iterable[str]) -> bool | None:
        """True for sales, their cost or stock, else False for personal income. None if nothing tells."""
        roles = {account: self[account] for account in accounts}
        revenue = {
            name_in_words(account.partition(":")[2]): role
            for account, role in roles.items()
            if role.name == "revenue"
        }
        personal = {words for words in revenue if re.search(rf"\b({_PERSONAL})\b", words)}
        if any(role.name in ("cogs", "inventory") for role in roles.values()) or any(
            not role.assumed or (words not in personal and re.search(rf"\b({_TRADE})\b", words))
            for words, role in revenue.items()
        ):
            return True
        if personal:
            return False
        return True if revenue or any(role.name in _WEAK_SIGNS for role in roles.values()) else None

    def _kind(self, account: str) -> str:
        # The parser reports an unknown root. Calling it equity keeps it out of every other total.
        return self._kinds.get(account.partition(":")[0], "equity")

    def _state(self, entry: Open) -> None:
        role, kind = entry.meta["recon-role"], self._kind(entry.account)
        fitting = [name for name, kinds in ROLES.items() if kind in kinds]
        if role in fitting:
            self._stated[entry.account] = role
            return
        fault = f"is not a role for {kind}" if role in list(ROLES) else "is not a known role"
        message = f'recon-role "{role}" on {entry.account} {fault}. Use one of: {", ".join(fitting)}.'
        self.errors.append(LedgerError.at(entry.meta, message))


def role_errors(entries: Iterable[Directive], options: Mapping[str, object]) -> list[LedgerError]:
    """The errors in `recon-role` metadata, without the cost of working out any other account's role."""
    stated = [entry for entry in entries if isinstance(entry, Open) and "recon-role" in entry.meta]
    return Roles(stated, options).errors


def is_within(account: str, parent: str) -> bool:
    """Whether the account is that one or a child of it."""
    return account == parent or account.startswith(parent + ":")


def account_words(account: str) -> set[str]:
    """The words of an account's name, below its root: Expenses:OfficeRent has office and rent."""
    return set(name_in_words(account.partition(":")[2]).split())


def name_in_words(name: str) -> str:
    """A name in lower-case words: Bank:PettyCash is bank petty cash."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z0-9])|(?<=[A-Z])(?=[A-Z][a-z])|[:-]", " ", name)
    return spaced.lower()
