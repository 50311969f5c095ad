"""The files of one import, each read with its own answers and what the ledger knows of its account."""

import dataclasses
import hashlib
from functools import cached_property
from pathlib import Path
from typing import Literal, cast

from beanrecon.actions.importing.request import Request
from beanrecon.actions.importing.store import Source
from beanrecon.books import Books
from beanrecon.core.errors import Refusal
from beanrecon_importers.model import Answers, DateOrder, Hints, Question, Signs, Statement, StatementError
from beanrecon_importers.reading import read_statements

LAYOUTS = "layouts.toml"

Flag = Literal["dates", "signs"]


def account_currency(books: Books, account: str) -> str | None:
    """The one currency that an account is opened for, or else the one that it has been used in."""
    allowed = _allowed_currencies(books, account)
    currencies = allowed if len(allowed) == 1 else _used_currencies(books, account)
    return next(iter(currencies)) if len(currencies) == 1 else None


def usual_currency(books: Books, account: str) -> str | None:
    """The currency of a file that names none: the account's, then the ledger's operating currency."""
    if own := account_currency(books, account):
        return own
    possible = _allowed_currencies(books, account) or _used_currencies(books, account)
    operating: list[str] = books.options["operating_currency"]
    if not operating and not possible:
        elsewhere = {each.currency for each in books.statements}
        return elsewhere.pop() if len(elsewhere) == 1 else None
    return next((each for each in operating if not possible or each in possible), None)


def _allowed_currencies(books: Books, account: str) -> set[str]:
    return set(books.opens[account].currencies or ()) if account in books.opens else set()


def _used_currencies(books: Books, account: str) -> set[str]:
    return {each.currency for each in books.statements if each.account == account} or {
        posting.units.currency
        for entry in books.contents.transactions
        for posting in entry.postings
        if posting.account == account and posting.units
    }


class AccountHints(dict[str | None, Hints]):
    """Account -> what the ledger knows that helps to read its files. None stands for an unknown account."""

    def __init__(self, books: Books) -> None:
        super().__init__()
        self._books = books
        layouts = books.folder / LAYOUTS if books.folder else None
        self[None] = Hints(layout_files=(layouts,) if layouts and layouts.exists() else ())

    def __missing__(self, account: str) -> Hints:
        books = self._books
        records = [each.record for each in books.statements if each.account == account]
        earlier = tuple(
            Answers(
                record.text("layout"),
                cast("DateOrder | None", record.text("dates") or None),
                cast("Signs | None", record.text("signs") or None),
                record.text("encoding") or None,
            )
            for record in sorted(records, key=lambda record: record.at)
        )
        known = {(line.date, line.amount) for line in books.lines.values() if line.account == account}
        known.update(
            (entry.date, posting.units.number)
            for entry in books.contents.transactions
            for posting in entry.postings
            if posting.account == account and posting.units and posting.units.number is not None
        )
        self[account] = dataclasses.replace(
            self[None],
            liability=books.is_liability(account),
            currency=usual_currency(books, account),
            earlier=earlier,
            known=known,
        )
        return self[account]


def answered(request: Request, flag: Flag, answer: str) -> Request:
    """The request with an answer to the question about dates or signs."""
    if flag == "dates":
        return dataclasses.replace(request, dates=cast("DateOrder", answer))
    return dataclasses.replace(request, signs=cast("Signs", answer))


class ImportFile:
    """One file, what the user said of it, and what the steps of an import have found out so far."""

    def __init__(self, path: Path, request: Request, hints: AccountHints) -> None:
        self.path = path
        self.name = path.name
        self.request = request
        self.statements: list[Statement] = []  # until `sources` is set, open questions are answered anyhow
        self.accounts: list[str | None] = []  # for each statement
        self.notes: list[str] = []
        self.sources: list[Source] = []
        self.error: Refusal | StatementError | None = None  # later steps pass such a file over
        self._hints = hints
        self._readings: dict[tuple[str | None, Request], list[Statement] | Question] = {}

    @cached_property
    def digest(self) -> str:
        """The SHA-256 of the file's content."""
        with self.path.open("rb") as stream:
            return hashlib.file_digest(stream, "sha256").hexdigest()

    @property
    def numbers(self) -> list[str]:
        """The account numbers in the file. A statement that has none counts as ""."""
        return list(dict.fromkeys(each.account_number for each in self.statements))

    @property
    def unplaced_numbers(self) -> list[str]:
        """Those of its numbers that have no account yet."""
        placed = zip(self.statements, self.accounts, strict=True)
        return list(dict.fromkeys(each.account_number for each, account in placed if account is None))

    @property
    def layouts(self) -> frozenset[str]:
        """The layouts of its statements."""
        return frozenset(each.layout for each in self.statements)

    @property
    def series(self) -> tuple[frozenset[str | None], frozenset[str]]:
        """Its accounts and layouts. Files that agree in both are one bank's exports of one account."""
        return frozenset(self.accounts), self.layouts

    def survey(self, account: str | None) -> None:
        """Read the file far enough to find its accounts, for which any answer to a question will do."""
        self.statements = self._read_as(account, self.request, ("dates", "signs"))
        self.accounts = [None] * len(self.statements)

    def read(self, anyhow: tuple[Flag, ...] = ()) -> list[Statement]:
        """Each statement, read as its account's. Raises any `Question` whose flag is not in `anyhow`."""
        readings = {account: self._read_as(account, self.request, anyhow) for account in self.accounts}
        if len(readings) == 1 and self.accounts:
            [statements] = readings.values()
            self.accounts = [self.accounts[0]] * len(statements)
            return statements
        if any(len(each) != len(self.accounts) for each in readings.values()):
            raise Refusal(f"{self.name} reads differently for each of its accounts. Export them one by one.")
        return [readings[account][index] for index, account in enumerate(self.accounts)]

    def _read_as(self, account: str | None, request: Request, anyhow: tuple[Flag, ...]) -> list[Statement]:
        if (account, request) not in self._readings:
            known = self._hints[account]
            opening = closing = None
            if request.opening and request.closing:
                how = request.currency or known.currency or "", bool(known.liability)
                opening, closing = request.opening.amount(*how), request.closing.amount(*how)
            hints = dataclasses.replace(
                known,
                dates=request.dates,
                signs=request.signs,
                encoding=request.encoding,
                opening=opening,
                closing=closing,
            )
            try:
                self._readings[account, request] = read_statements(self.path, hints)
            except Question as question:
                self._readings[account, request] = question
        reading = self._readings[account, request]
        if not isinstance(reading, Question):
            return reading
        if reading.flag not in anyhow or getattr(request, reading.flag):
            raise reading
        return self._read_as(account, answered(request, reading.flag, reading.choices[0]), anyhow)
