"""The ledger's accounts, as booking sees them."""

import datetime
import re

from beancount.core.data import Close

from beanrecon.actions.booking.transactions import Differences
from beanrecon.books import Books
from beanrecon.core.errors import Refusal
from beanrecon.store.roles import Roles
from beanrecon.store.syntax import OPENED, account_name


class Chart:
    """Which accounts can take a posting, and which take the differences."""

    def __init__(self, books: Books) -> None:
        self._books = books
        self.roles = Roles(books.chart, books.options)
        self._closed = {entry.account: entry.date for entry in books.chart if isinstance(entry, Close)}
        books.config.require("book")
        self._settings = books.config.book
        for account in filter(None, (self._settings.exchange_account, self._settings.rounding_account)):
            if account not in books.opens:
                raise Refusal(f"{books.path.name}: beanrecon's config names {account}, which is not opened.")

    def takes(self, account: str, day: datetime.date, currency: str) -> bool:
        """Whether the account is open on that day, and to that currency."""
        opened = self._books.opens.get(account)
        return (
            opened is not None
            and (opened.date <= day or OPENED in opened.meta or opened.meta["filename"] == "<auto_accounts>")
            and day <= self._closed.get(account, day)
            and currency in (opened.currencies or (currency,))
        )

    def require(self, account: str, day: datetime.date, currency: str, open_new: bool = False) -> str:
        """The account that a person chose, if it takes the posting or may be opened for it."""
        if open_new and account not in self._books.opens:
            if account_name(account).partition(":")[0] not in self._books.roots:
                raise Refusal(f"{account} must start with one of {', '.join(self._books.roots)}.")
        elif not self.takes(self._books.require_account(account), day, currency):
            raise Refusal(f"{account} is not open to {currency} on {day}. Choose another account.")
        return account

    def differences(self, day: datetime.date, currency: str) -> Differences:
        """The accounts that the settings name, else any named for the purpose, else new ones."""

        def named(pattern: str, new: str) -> str:
            found = (
                account
                for account, role in self.roles.items()
                if role.kind in ("income", "expenses")
                and re.search(pattern, account)
                and not re.search("Fee|Commission", account)
                and self.takes(account, day, currency)
            )
            return next(found, new)

        *_, income, expenses = self._books.roots
        exchange = r"\b(FX|Fx|Forex)|Currency|(?<!Stock)Exchange"
        return Differences(
            self._settings.exchange_account or named(exchange, f"{income}:Exchange-Differences"),
            self._settings.rounding_account or named("Rounding", f"{expenses}:Rounding"),
        )
