"""Imported statements and their lines, as the ledger stores them."""

import datetime
import json
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal, InvalidOperation
from functools import cached_property
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

from beancount.core import data

from beanrecon.core.errors import LedgerError
from beanrecon.core.rows import Row
from beanrecon.store import syntax
from beanrecon.store.records import BrokenRecord, Kind, Log, Record, typed
from beanrecon.store.wallets import WalletPurchase, describe_card_lines

SKIPPED_TYPE = "recon-skipped"
# Format 1 has no `problem-kinds`. These are from the sentences that it stored for balances that don't tie.
_BALANCE_PROBLEMS_OF_FORMAT_1 = (
    "The running balance on row ",
    " and the rows come to ",
    "the opening balance and the rows give ",
    " in the file closes at ",
)


class Particulars(NamedTuple):
    """All that one export says of a row that can tell it from another."""

    date: datetime.date
    amount: Decimal
    text: str
    cheque: str = ""
    reference: str = ""
    bank_id: str = ""
    card: str = ""
    counterparty_account: str = ""
    purchased: str = ""  # an ISO date


@dataclass(slots=True, eq=False)
class BankLine(Row):
    """A statement line."""

    account: str = ""
    currency: str = ""
    bank_id: str = ""
    card: str = ""  # the last digits of the card that was used
    category: str = ""  # the bank's own
    foreign_amount: Decimal | None = None  # before conversion, signed like `amount`
    foreign_currency: str = ""
    counterparty_account: str = ""  # an IBAN or account number
    report: bool = False  # from a processor's report: evidence about the account, not a movement of it
    directive: data.Meta | None = None  # the metadata of the directive that stores it
    offset: int = 0  # how many lines below that directive's first it stands
    bank_text: str = ""  # the bank's own description, where `text` has a wallet's too
    held_by: str = ""  # the id of the close that its month had when it came; it counts once that has ended

    @property
    def source(self) -> data.Meta | None:
        """Its file and line, as metadata has them."""
        return self.directive and source_of(self.directive, self.offset)

    @property
    def particulars(self) -> Particulars:
        """What the export that brought it says of it."""
        return Particulars(
            self.date,
            self.amount,
            self.bank_text or self.text,
            self.cheque,
            " ".join(self.references),
            self.bank_id,
            self.card,
            self.counterparty_account,
            str(self.purchased or ""),
        )


def source_of(directive: data.Meta, offset: int) -> data.Meta:
    """The file and line of a row in a directive."""
    return {"filename": directive["filename"], "lineno": directive["lineno"] + offset}


class DatedLines:
    """Statement lines by date. Each range excludes its first day and includes its last."""

    def __init__(self, lines: Iterable[BankLine]) -> None:
        self._lines = sorted(lines, key=attrgetter("date"))
        self._days = [line.date for line in self._lines]

    def between(self, after: datetime.date, through: datetime.date) -> Sequence[BankLine]:
        """The lines of a range of days."""
        return self._lines[bisect_right(self._days, after) : bisect_right(self._days, through)]

    def change(self, start: datetime.date, end: datetime.date) -> Decimal:
        """The balance at the end of `end` less that at the end of `start`, whichever is the earlier."""
        days, totals = self._day_totals
        return totals[bisect_right(days, end)] - totals[bisect_right(days, start)]

    @cached_property
    def _day_totals(self) -> tuple[list[datetime.date], list[Decimal]]:
        """The days that have lines, and the running total before the first and after each."""
        days, totals = [], [Decimal()]
        for day, lines in groupby(self._lines, attrgetter("date")):
            days.append(day)
            totals.append(sum(map(attrgetter("amount"), lines), totals[-1]))
        return days, totals


class SkippedRow(NamedTuple):
    """A row of a statement file that could not be read."""

    id: str
    account: str
    file: str
    row: int
    reason: str
    text: str
    date: datetime.date | None = None
    amount: Decimal | None = None


@dataclass(frozen=True, eq=False)
class StoredStatement:
    """One account's part of an imported file, in one currency. It lists lines that others may share."""

    record: Record
    account: str
    currency: str
    file: str
    lines: Sequence[BankLine]  # by date
    skipped: Sequence[SkippedRow]
    first: datetime.date  # the file's first and last rows, or the period where it states one
    last: datetime.date
    start: datetime.date | None  # only if stated
    end: datetime.date | None
    opening: Decimal | None
    closing: Decimal | None
    # The bank's own balance after each day's last line, where the file has one, oldest first.
    day_balances: Sequence[tuple[datetime.date, Decimal]] = ()
    lacks_first_page: bool = False  # `opening` is an intermediate balance: earlier pages are in other files
    lacks_last_page: bool = False  # `closing` is an intermediate balance: later pages are in other files
    wordings: Mapping[str, Particulars] = field(
        default_factory=dict
    )  # by id, where it words a line otherwise
    held: Sequence[BankLine] = ()  # those of its lines that are new to a closed month, and don't count yet
    voids: Sequence[str] = ()  # the bank ids of earlier rows that it corrects
    paid_elsewhere: Sequence[WalletPurchase] = ()
    # Where its running balance breaks: the first and last day on which the missing or wrong row can lie.
    breaks: Sequence[tuple[datetime.date, datetime.date]] = ()

    def particulars(self, line: BankLine) -> Particulars:
        """What this export says of one of its lines."""
        return self.wordings.get(line.id) or line.particulars

    @property
    def balance_problems(self) -> list[str]:
        """Those of its problems which say that its balances don't tie."""
        texts = self.record.rows("problems")
        if kinds := self.record.text("problem-kinds").split():
            return [text for text, kind in zip(texts, kinds, strict=False) if kind == "balance"]
        return [text for text in texts if any(part in text for part in _BALANCE_PROBLEMS_OF_FORMAT_1)]

    @cached_property
    def dated_lines(self) -> DatedLines:
        """Its lines, for sums over a range of days."""
        return DatedLines(self.lines)

    @cached_property
    def line_set(self) -> frozenset[BankLine]:
        """Its lines, for looking up."""
        return frozenset(self.lines)

    @cached_property
    def lines_by_amount(self) -> Mapping[Decimal, Sequence[BankLine]]:
        """Its lines of each amount."""
        found = defaultdict(list)
        for line in self.lines:
            found[line.amount].append(line)
        return dict(found)

    def between(self, first: datetime.date, last: datetime.date) -> Sequence[BankLine]:
        """Its lines from one day to another."""
        start = bisect_left(self.lines, first, key=lambda line: line.date)
        return self.lines[start : bisect_right(self.lines, last, key=lambda line: line.date)]

    @property
    def is_report(self) -> bool:
        """Whether this is a processor's report, kept as evidence for the account's deposits."""
        return self.record.action == "report"

    @cached_property
    def total(self) -> Decimal:
        """The sum of its lines."""
        return sum([line.amount for line in self.lines], Decimal())


class Imported(NamedTuple):
    """Everything that the ledger holds of statements."""

    statements: list[StoredStatement]  # those that were not taken back
    lines: dict[str, BankLine]  # less those that a closed month holds back
    errors: list[LedgerError]


def wording_row(line: BankLine, wording: Particulars) -> str:
    """A row of a statement's `wordings`: the line's id, and what the statement says of it."""
    said = wording._asdict() | {"date": str(wording.date) if wording.date != line.date else "", "amount": ""}
    return _json_row({"line": line.id, **said})


def purchase_row(purchase: WalletPurchase) -> str:
    """A row of a statement's `paid-elsewhere`."""
    return _json_row(purchase._asdict() | {"date": str(purchase.date), "amount": f"{purchase.amount:f}"})


def _json_row(values: Mapping[str, str]) -> str:
    return json.dumps({key: value for key, value in values.items() if value}, ensure_ascii=False)


def skipped_text(row: SkippedRow, statement: Record) -> str:
    """The skipped row as a directive."""
    fields = {"statement": statement.id, "row": row.row, "reason": row.reason, "text": row.text}
    fields |= {"date": row.date, "amount": row.amount}
    return f'{statement.date} custom "{SKIPPED_TYPE}" {row.account} "{row.id}"\n{syntax.metadata(fields)}'


def read_statements(
    lines: dict[str, BankLine], skipped_rows: Iterable[data.Custom], log: Log, renames: Mapping[str, str]
) -> Imported:
    """The live statements. `lines` loses the lines that were taken back or are held back."""
    errors: list[LedgerError] = []
    skipped: dict[str, list[data.Custom]] = {}
    for entry in skipped_rows:
        skipped.setdefault(str(entry.meta.get("statement")), []).append(entry)
    statements, withdrawn = [], set()
    for record in (record for record in log.records if record.kind == Kind.STATEMENT):
        try:
            names = record.block("lines").split()
            if record.id in log.ended_by:
                withdrawn.update(names)
                continue
            statements.append(_statement(record, names, lines, skipped.get(record.id, ()), renames, log))
            _check_whole(statements[-1], names, lines)
        except BrokenRecord as problem:
            errors.append(record.error(problem))
    if withdrawn:
        for name in withdrawn.difference(line.id for statement in statements for line in statement.lines):
            lines.pop(name, None)
    for statement in statements:
        for line in statement.held:
            lines.pop(line.id, None)
    describe_card_lines(statements, lines.values())
    statements.sort(key=lambda statement: (statement.first, statement.last, statement.record.text("digest")))
    return Imported(statements, lines, errors)


def _statement(
    record: Record,
    names: Sequence[str],
    lines: Mapping[str, BankLine],
    skipped: Sequence[data.Custom],
    renames: Mapping[str, str],
    log: Log,
) -> StoredStatement:
    account, currency, first = renames[record.text("account")], record.text("currency"), record.day("first")
    if not (account and currency and first):
        raise BrokenRecord("it needs `account`, `currency` and `first`")
    for key in (
        "digest",
        "number",
        "layout",
        "dates",
        "signs",
        "encoding",
        "corrects",
        "problems",
        "problem-kinds",
        "bank",
        "ends",
        "first-time",
        "last-time",
    ):
        record.text(key)
    listed = sorted(filter(None, map(lines.get, names)), key=attrgetter("date"))
    return StoredStatement(
        record,
        account,
        currency,
        record.text("file"),
        listed,
        [_skipped(entry, account, record.text("file")) for entry in skipped],
        first,
        record.date,
        record.day("start"),
        record.day("end"),
        record.number("opening"),
        record.number("closing"),
        [_dated(*row.partition(" ")[::2], "day-balances") for row in record.rows("day-balances")],
        bool(typed(record.fields, "lacks-first-page", bool)),
        bool(typed(record.fields, "lacks-last-page", bool)),
        _wordings(record, lines),
        [
            line
            for line in listed
            if line.held_by and line.held_by not in log.ended_by and log.get(line.held_by)
        ],
        record.rows("voids"),
        _purchases(record),
        _breaks(record),
    )


def _breaks(record: Record) -> list[tuple[datetime.date, datetime.date]]:
    days = (row.partition(" ") for row in record.rows("breaks"))
    return [(_dated(first, "0", "breaks")[0], _dated(last, "0", "breaks")[0]) for first, _, last in days]


def _wordings(record: Record, lines: Mapping[str, BankLine]) -> dict[str, Particulars]:
    found = {}
    for said in _json_rows(record, "wordings"):
        if line := lines.get(said.get("line", "")):
            day = _dated(said["date"], "0", "wordings")[0] if "date" in said else line.date
            found[line.id] = Particulars(
                day, line.amount, *(said.get(key, "") for key in Particulars._fields[2:])
            )
    return found


def _purchases(record: Record) -> list[WalletPurchase]:
    return [
        WalletPurchase(
            *_dated(said.get("date", ""), said.get("amount", ""), "paid-elsewhere"),
            *(said.get(key, "") for key in WalletPurchase._fields[2:]),
        )
        for said in _json_rows(record, "paid-elsewhere")
    ]


def _json_rows(record: Record, key: str) -> list[dict[str, str]]:
    """A list whose rows are JSON objects of texts."""
    broken = BrokenRecord(f"each line of `{key}` must be a JSON object of texts")
    try:
        rows: list[dict[str, str]] = json.loads(f"[{','.join(record.rows(key))}]")
    except ValueError as error:
        raise broken from error
    if not all(isinstance(row, dict) and all(isinstance(text, str) for text in row.values()) for row in rows):
        raise broken
    return rows


def _dated(day: str, figure: str, key: str) -> tuple[datetime.date, Decimal]:
    try:
        found = datetime.date.fromisoformat(day), Decimal(figure)
    except (ValueError, InvalidOperation):
        found = None
    if found is None or not found[1].is_finite():
        raise BrokenRecord(f"`{key}` has {day!r} and {figure!r} where a date and a number belong")
    return found


def _skipped(entry: data.Custom, account: str, file: str) -> SkippedRow:
    meta = entry.meta
    if len(entry.values) != 2:
        raise BrokenRecord(f"its skipped row on line {meta['lineno']} needs an account and an id")
    return SkippedRow(
        str(entry.values[1].value),
        account,
        file,
        int(typed(meta, "row", Decimal) or 0),
        typed(meta, "reason", str) or "",
        typed(meta, "text", str) or "",
        typed(meta, "date", datetime.date),
        typed(meta, "amount", Decimal),
    )


def _check_whole(statement: StoredStatement, names: Sequence[str], lines: Mapping[str, BankLine]) -> None:
    record = statement.record
    if len(statement.lines) < len(names):
        missing = [name for name in names if name not in lines]
        raise BrokenRecord(f"line {missing[0]} of {statement.file} is gone ({len(missing)} in all)")
    if (total := record.number("total")) not in (None, statement.total):
        raise BrokenRecord(f"the lines of {statement.file} added up to {total}, and now to {statement.total}")
    if len(statement.skipped) != (record.number("skipped") or 0):
        raise BrokenRecord(f"{statement.file} had {record.number('skipped') or 0} skipped rows")
