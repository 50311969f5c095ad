"""A beangulp importer for every file that `read_statements` reads."""

import datetime
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from decimal import Decimal
from fnmatch import fnmatchcase
from pathlib import Path

import beangulp
from beancount.core import data
from beancount.core.amount import Amount
from beangulp.exceptions import Error
from beangulp.extract import DUPLICATE

from beanrecon_importers.entries import mark_repeats
from beanrecon_importers.model import DateOrder, Hints, Line, Question, Signs, Statement, StatementError
from beanrecon_importers.reading import read_statements
from beanrecon_importers.remedies import Give, Instruction, Omit


class Importer(beangulp.Importer):  # type: ignore[misc]  # beangulp has no types
    """Reads one account's statements into ordinary transactions.

    docs/reference/beangulp.md describes the arguments.
    """

    def __init__(
        self,
        account: str,
        currency: str,
        *,
        pattern: str = "",
        account_number: str = "",
        dates: DateOrder | None = None,
        signs: Signs | None = None,
        liability: bool | None = None,
        other_account: str = "",
        balance: bool = False,
        layouts: str | Path | None = None,
    ) -> None:
        if dates not in (None, "ymd", "dmy", "mdy") or signs not in (None, "as-is", "flipped"):
            raise ValueError('dates must be "ymd", "dmy" or "mdy", and signs "as-is" or "flipped"')
        self._account, self._currency, self._other_account = account, currency, other_account
        self._pattern, self._number, self._balance = pattern, _bare(account_number), balance
        owes = account.startswith("Liabilities:") if liability is None else liability
        self._hints = Hints(dates, signs, owes, currency, layout_files=(Path(layouts),) if layouts else ())

    @property
    def name(self) -> str:
        """A name that is unique, since Fava tells importers apart by it."""
        return " ".join(
            filter(None, ["beanrecon", self._account, self._currency, self._pattern, self._number])
        )

    def identify(self, filepath: str) -> bool:
        """Claim this account's files, and any that fits the pattern, so that `extract` says what is wrong."""
        if self._pattern and not fnmatchcase(Path(filepath).name.lower(), self._pattern.lower()):
            return False
        statements = self._peek(filepath, self._hints)
        return bool(self._pattern) if statements is None else bool(self._own(statements))

    def account(self, filepath: str) -> str:
        """Return the account that the file is filed under."""
        return self._account

    def date(self, filepath: str) -> datetime.date | None:
        """Return the statement's last day."""
        try:
            statements = self.statements(filepath)
        except StatementError:
            return None  # an error here would take down Fava's whole Import page
        return max(filter(None, map(_last_day, statements)), default=None)

    def filename(self, filepath: str) -> str:
        """Return the file's name without the date that `archive` put before it."""
        name = re.sub(r"^(\d{4}-\d\d-\d\d\.)+", "", Path(filepath).name)
        return name if "." in name or name == Path(filepath).name else f"statement.{name}"

    def extract(self, filepath: str, existing: data.Directives | None = None) -> data.Directives:
        """Return a transaction for each posted line, and a note for each skipped row or problem."""
        known = {
            (entry.date, posting.units.number)
            for entry in existing or ()
            if isinstance(entry, data.Transaction)
            for posting in entry.postings
            if posting.account == self._account and posting.units and posting.units.number
        }
        try:
            statements = self.statements(filepath, known)
        except StatementError as error:
            raise Error(str(error)) from error
        fallback = max(filter(None, map(_last_day, statements)), default=None)
        return [entry for statement in statements for entry in self._entries(filepath, statement, fallback)]

    def deduplicate(self, entries: data.Directives, existing: data.Directives) -> None:
        """Mark exact repeats, one to one. The hook in `beanrecon.hooks` also finds those typed by hand."""
        for entry in entries:
            entry.meta.pop(DUPLICATE, None)
        mark_repeats(entries, existing, self._account)

    def statements(
        self, filepath: str, known: Collection[tuple[datetime.date, Decimal]] = ()
    ) -> list[Statement]:
        """Return this account's part of a file. Raises `StatementError`."""
        try:
            statements = self._own(read_statements(Path(filepath), replace(self._hints, known=known)))
        except StatementError as error:
            raise StatementError(error.worded(_as_argument)) from error
        if len(numbers := sorted({statement.account_number for statement in statements})) > 1:
            raise StatementError(
                f"{Path(filepath).name} holds the accounts {', '.join(numbers)}. "
                "Give the Importer an account_number."
            )
        return [replace(statement, currency=statement.currency or self._currency) for statement in statements]

    def _peek(self, filepath: str, hints: Hints) -> list[Statement] | None:
        """Read the file with any answer to its questions, which doesn't change whose it is."""
        try:
            return read_statements(Path(filepath), hints)
        except Question as question:
            if question.flag == "signs":
                return self._peek(filepath, replace(hints, signs="as-is"))
            return self._peek(filepath, replace(hints, dates="dmy" if "dmy" in question.choices else "mdy"))
        except StatementError:
            return None

    def _own(self, statements: Sequence[Statement]) -> list[Statement]:
        return [statement for statement in statements if self._is_own(_bare(statement.account_number))]

    def _is_own(self, number: str) -> bool:
        if not self._number or not number:
            return not self._number or bool(self._pattern)
        shorter, longer = sorted([number, self._number], key=len)
        return longer.endswith(shorter)

    def _entries(
        self, filepath: str, statement: Statement, fallback: datetime.date | None
    ) -> Iterator[data.Directive]:
        currency = statement.currency or self._currency
        for line in statement.lines:
            if not line.pending:
                yield self._transaction(filepath, line, currency)
        last = _last_day(statement) or fallback
        # The printer doesn't escape a note's text, so whatever comes from the file goes in metadata.
        for row in statement.skipped:
            if (day := row.date or last) is None:
                raise Error(f"{Path(filepath).name}: row {row.row} can't be read: {row.reason}.")
            meta = data.new_metadata(filepath, row.row, {"reason": row.reason, "text": row.text})
            yield data.Note(
                meta, day, self._account, f"Row {row.row} of the statement was not imported", None, None
            )
        for problem in statement.problems:
            if last is None:
                raise Error(f"{Path(filepath).name}: {problem}")
            meta = data.new_metadata(filepath, 0, {"reason": problem})
            yield data.Note(meta, last, self._account, "The statement is incomplete", None, None)
        if self._balance and last and statement.closing is not None:
            day, number = statement.as_of or (last, statement.closing)
            # beancount checks a balance at the start of its day, and the bank's is from the end of one.
            after = day + datetime.timedelta(days=1)
            yield data.Balance(
                data.new_metadata(filepath, 0), after, self._account, Amount(number, currency), None, None
            )

    def _transaction(self, filepath: str, line: Line, currency: str) -> data.Transaction:
        postings = [data.Posting(self._account, Amount(line.amount, currency), None, None, None, None)]
        if self._other_account:
            postings.append(
                data.Posting(self._other_account, Amount(-line.amount, currency), None, None, None, None)
            )
        facts = {"cheque": line.cheque, "reference": line.reference, "card": line.card}
        meta = data.new_metadata(filepath, line.row, {key: value for key, value in facts.items() if value})
        return data.Transaction(
            meta, line.date, "*", None, line.description, frozenset(), frozenset(), postings
        )


def _bare(number: str) -> str:
    """Return an account number without its punctuation, and without the part that is masked."""
    return re.sub(r"[\W_]", "", re.split(r"[*•]+|[xX]{2,}|\.{3}", number)[-1]).upper()


def _last_day(statement: Statement) -> datetime.date | None:
    return statement.end or max([line.date for line in statement.lines if not line.pending], default=None)


def _as_argument(instruction: Instruction) -> str:
    """An instruction in terms of the Importer's arguments."""
    if isinstance(instruction, Omit):
        return f"leave out the Importer's {instruction.option}"
    if isinstance(instruction, Give) and instruction.option in ("dates", "signs", "encoding"):
        return f'give the Importer {instruction.option}="{instruction.value or "..."}"'
    return f"{instruction} to `beanrecon import`" if isinstance(instruction, Give) else str(instruction)
