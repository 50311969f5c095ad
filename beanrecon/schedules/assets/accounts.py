"""Which accounts take an asset's depreciation, and whether they can."""

import datetime
from collections.abc import Sequence
from typing import NamedTuple

from beancount.core.data import Directive

from beanrecon.schedules.assets.model import NotCovered
from beanrecon.schedules.generated import OpenAccounts
from beanrecon.store.loading import Options

FILENAME = "<depreciation>"  # Fava offers no editor for a name that starts with "<"
_EXPENSE_KEY = "recon-depreciation-expense"
_CONTRA_KEY = "recon-accumulated-depreciation"


class Accounts(NamedTuple):
    """The accounts that one asset's entries touch."""

    cost: str
    expense: str
    contra: str
    disposal: str


def default_contra(cost: str) -> str:
    """The account for accumulated depreciation. A child would count in balance assertions on the cost."""
    parent, _, leaf = cost.rpartition(":")
    return f"{parent}:AccumulatedDepreciation:{leaf}"


class ChartOfAccounts(OpenAccounts):
    """The ledger's accounts, with what their `open`s say about depreciation."""

    def __init__(self, entries: Sequence[Directive], options: Options) -> None:
        super().__init__(entries)
        self._assets, self._expenses = options["name_assets"], options["name_expenses"]

    def setting(self, account: str, key: str) -> object:
        """Metadata on the account's `open`, or on that of its nearest parent to have it."""
        while account:
            if account in self.opens and key in self.opens[account].meta:
                return self.opens[account].meta[key]
            account = account.rpartition(":")[0]
        return None

    def named_for_depreciation(self) -> set[str]:
        """The accounts that any `open` names for depreciation expense or accumulated depreciation."""
        keys = (_EXPENSE_KEY, _CONTRA_KEY)
        return {str(entry.meta[key]) for entry in self.opens.values() for key in keys if key in entry.meta}

    def accounts(self, cost: str, booked: datetime.date, disposal: str | None) -> Accounts:
        """The accounts for an asset. `disposal` is None if there is none, and empty for the default."""
        contra = self._named_account(cost, _CONTRA_KEY, self._assets)
        if contra == cost:
            raise NotCovered(f"`{_CONTRA_KEY}` is its own account, {cost}. Name another.")
        expense = self._named_account(cost, _EXPENSE_KEY, self._expenses)
        if disposal == "":
            disposal = self._open_if_missing(f"{self._expenses}:LossOnDisposal", booked)
        return Accounts(
            cost,
            self._open_if_missing(expense or f"{self._expenses}:Depreciation", booked),
            self._open_if_missing(contra or default_contra(cost), booked),
            disposal or "",
        )

    def check(self, account: str, date: datetime.date, currency: str) -> None:
        """Refuse an account that can't take an entry on that date."""
        if fault := self.fault(account, date, currency, "record the asset's disposal"):
            raise NotCovered(fault)

    def _named_account(self, cost: str, key: str, root: str) -> str:
        account = self.setting(cost, key)
        if account is None:
            return ""
        if not isinstance(account, str) or account not in self.opens or not account.startswith(f"{root}:"):
            raise NotCovered(f"`{key}` for {cost} is {account}. Name an account under {root} that is opened.")
        return account

    def _open_if_missing(self, account: str, date: datetime.date) -> str:
        return self.open_if_missing(
            account, date, "fixed-asset" if account.startswith(f"{self._assets}:") else ""
        )
