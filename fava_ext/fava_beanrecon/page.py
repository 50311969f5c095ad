"""What every view knows of the request: its address, its filters and the page that it asks for."""

import datetime
import os
from collections.abc import Callable, Container, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Generic, TypeVar
from urllib.parse import quote, urlencode

from beancount.core.account import has_component
from fava.core import FavaLedger
from fava.core.filters import FilterError, Match, TimeFilter
from flask import request, url_for

from beanrecon.core.errors import Refusal
from beanrecon.core.periods import first_day, last_day, month_of, parse_month
from beanrecon.core.rows import Group
from beanrecon.reconcile.problems import Problem
from beanrecon.reports.reconciliation import in_month
from fava_beanrecon import guards
from fava_beanrecon.snapshot import Snapshot
from fava_beanrecon.wording import Verbatim

_T = TypeVar("_T")
_FAVAS = ("conversion", "interval", "account", "filter", "time")  # Fava carries these from page to page
_FETCHING = ("partial", "suggest")  # these say how to fetch a page, and are no part of its address


@dataclass(frozen=True)
class Slice(Generic[_T]):
    """One page of a list."""

    rows: Sequence[_T]
    key: str  # the parameter that holds its number
    number: int
    pages: int
    first: int
    total: int


class Page:
    """One request for a view."""

    def __init__(
        self, ledger: FavaLedger, snapshot: Snapshot, extension: str, empty_views: Container[str]
    ) -> None:
        self.empty_views = empty_views
        self._ledger, self.snapshot, self.books = ledger, snapshot, snapshot.books
        self.args = {key: value for key, value in request.args.items() if value and key not in _FETCHING}
        # A large ledger's first list comes without suggestions, and the browser then asks for them.
        self.suggests = snapshot.suggests_quickly or "suggest" in request.args
        self.incognito = guards.is_incognito()
        self.writable = not guards.is_read_only() and self.books.folder is not None
        self._address = url_for("extension_report", extension_name=extension).partition("?")[0]
        self._home = url_for("index").partition("?")[0]
        self.favas = {key: self.args[key] for key in _FAVAS if key in self.args}

    @property
    def currency(self) -> str:
        """The ledger's first operating currency, or ""."""
        return str(next(iter(self.books.options["operating_currency"]), ""))

    def link(self, view: str, **parameters: object) -> Verbatim:
        """The address of a view, with Fava's filters."""
        return _address(self._address, {**self.favas, "view": view, **parameters})

    def here(self, **changes: object) -> Verbatim:
        """This address with some parameters changed or, if None, left out. It starts at the first page."""
        return _address(self._address, {**self.args, "page": None, **changes})

    def endpoint(self, name: str, **parameters: object) -> Verbatim:
        """The address of one of the extension's endpoints."""
        return _address(self._address + name, parameters)

    def report(self, name: str, **parameters: object) -> Verbatim:
        """The address of one of Fava's own pages."""
        return _address(f"{self._home}{name}/", {**self.favas, **parameters})

    def editor(self, file: str, line: int) -> Verbatim:
        """The address of a line of the ledger in the user's editor, or "" for a generated entry."""
        if not file or file.startswith("<"):
            return Verbatim("")
        path = os.path.normpath(self.books.path.parent / file)
        if self._ledger.fava_options.use_external_editor:
            return _address(f"beancount://{quote(path, errors='replace')}", {"lineno": line})
        return self.report("editor", file_path=path, line=line)

    def slice(self, rows: Sequence[_T], size: int, key: str = "page") -> Slice[_T]:
        """The page of a list that the address asks for, or the nearest that there is."""
        pages, asked = max(1, -(-len(rows) // size)), self.args.get(key, "")
        number = min(max(int(asked[:9]), 1), pages) if asked.isascii() and asked.isdigit() else 1
        start = (number - 1) * size
        return Slice(rows[start : start + size], key, number, pages, start + 1, len(rows))

    @cached_property
    def month(self) -> str | None:
        """The month that the address names."""
        return parse_month(self.args["month"]) if "month" in self.args else None

    @cached_property
    def days(self) -> tuple[datetime.date, datetime.date] | None:
        """The first and last day of Fava's time filter."""
        if "time" not in self.args:
            return None
        try:
            found = TimeFilter(self._ledger.options, self._ledger.fava_options, self.args["time"]).date_range
        except FilterError as error:
            raise Refusal(f"Fava's time filter can't be read: {self.args['time']}") from error
        return found.begin, found.end_inclusive

    def in_time(self, first: datetime.date, last: datetime.date | None = None) -> bool:
        """Whether Fava's time filter takes in a day, or any of a run of days."""
        return self.days is None or (first <= self.days[1] and self.days[0] <= (last or first))

    def months(self, months: Sequence[str]) -> list[str]:
        """Those of some months that Fava's time filter reaches into."""
        return [month for month in months if self.in_time(first_day(month), last_day(month))]

    def month_among(self, months: Sequence[str], usual: str | None = None) -> str:
        """The month that a monthly view is about: the one asked for, else the usual or last one in view."""
        shown = self.months(months)
        if self.month or usual in shown:
            return self.month or usual or ""
        return shown[-1] if shown else month_of(self.days[1] if self.days else self.books.today)

    @cached_property
    def in_accounts(self) -> Callable[[str], bool]:
        """Whether Fava's account filter takes in an account."""
        wanted = self.args.get("account", "")
        fits = Match(wanted)
        return cache(lambda account: not wanted or has_component(account, wanted) or fits(account))

    def shows_account(self, account: str) -> bool:
        """Whether a reconciled account is in view."""
        return self.args.get("bank", account) == account and self.in_accounts(account)

    def narrow(self, groups: Sequence[Group]) -> Sequence[Group]:
        """The groups in view. Each is shown whole or not at all, so no filter changes a match."""
        if bank := self.args.get("bank"):
            groups = [group for group in groups if group.account == bank]
        if "account" in self.args:
            groups = [group for group in groups if any(map(self.in_accounts, _accounts(group)))]
        if self.days:
            groups = [
                each for each in groups if any(self.in_time(row.date) for row in each.bank + each.books)
            ]
        return [group for group in groups if in_month(group, self.month)] if self.month else groups

    @property
    def problems(self) -> list[Problem]:
        """What is missing from the input. No filter hides it, since a gap bears on all that follows."""
        return self.books.problems


def _accounts(group: Group) -> list[str]:
    return [group.account, *(account for row in group.books for account in row.others)]


def _address(path: str, parameters: Mapping[str, object]) -> Verbatim:
    given = {key: value for key, value in parameters.items() if value not in (None, "")}
    return Verbatim(f"{path}?{urlencode(given, safe=':', errors='replace')}" if given else path)
