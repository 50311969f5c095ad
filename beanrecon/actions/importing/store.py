"""The ledger's statements and lines, as they grow during one import."""

import dataclasses
import datetime
from collections.abc import Container, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from typing import NamedTuple

from beanrecon.actions.change import NewStatement
from beanrecon.actions.importing.corrections import corrected
from beanrecon.actions.importing.exports import Export, Listing, listing_of
from beanrecon.actions.importing.merge import known_rows
from beanrecon.books import Books
from beanrecon.core.ids import Numbering
from beanrecon.core.periods import month_of
from beanrecon.reconcile.pages import are_other_pages
from beanrecon.store.records import Kind, Record, Value
from beanrecon.store.statements import (
    BankLine,
    Particulars,
    SkippedRow,
    StoredStatement,
    purchase_row,
    wording_row,
)
from beanrecon.store.wallets import WalletPurchase
from beanrecon_importers.model import BalanceProblem, Line, Statement

_IDS_A_ROW = 6


@dataclass(frozen=True, eq=False)
class Source:
    """A statement that has been read, and where it goes."""

    file: str
    digest: str
    account: str
    currency: str
    statement: Statement
    report: bool
    part: int  # which of the file's statements it is

    @cached_property
    def posted(self) -> list[Line]:
        """Its rows, less those that are pending: they may change or vanish, and come in a later export."""
        return [line for line in self.statement.lines if not line.pending]

    @cached_property
    def particulars(self) -> list[Particulars]:
        """What identifies each posted row."""
        return [
            Particulars(
                row.date,
                row.amount,
                _one_line(row.description),
                _one_line(row.cheque),
                _one_line(row.reference),
                _one_line(row.bank_id),
                _one_line(row.card),
                _one_line(row.counterparty_account),
                str(row.purchased or ""),
            )
            for row in self.posted
        ]

    @cached_property
    def first(self) -> datetime.date | None:
        """Its first day, if it has any."""
        return min(self._days, default=None)

    @cached_property
    def last(self) -> datetime.date | None:
        """Its last day, if it has any."""
        return max(self._days, default=None)

    @cached_property
    def _days(self) -> set[datetime.date]:
        stated = self.statement.start, self.statement.end, *(row.date for row in self.statement.skipped)
        return {line.date for line in (*self.posted, *self.statement.paid_elsewhere)} | {
            day for day in stated if day
        }


class Outcome(NamedTuple):
    """What importing one statement does."""

    source: Source
    statement: StoredStatement | None  # None for a file with no rows and no period
    added: int
    already_known: int
    held: int = 0  # rows that are new to a closed month, and count once it is reopened


class Store:
    """Adds statements to a copy of what the ledger has."""

    def __init__(self, books: Books) -> None:
        self._books = books
        self.statements = list(books.statements)
        self.lines = dict(books.lines)
        self.new: list[NewStatement] = []
        self._held = {line.id: line for each in books.statements for line in each.held}

    def add(self, source: Source) -> Outcome:
        """Add one statement. The same file again replaces its earlier import, if it now reads otherwise."""
        if source.first is None and not (source.statement.skipped or source.statement.corrections):
            return Outcome(source, None, 0, 0)
        key = source.account, source.currency, source.report
        earlier = [each for each in self.statements if (each.account, each.currency, each.is_report) == key]
        again = [each for each in earlier if _same_part(each, source)]
        rest = [each for each in earlier if each not in again]
        known = self._known(source, again, rest)
        fresh = self._new_lines(source, known)
        by_row = known | fresh
        statement = self._statement(source, [by_row[index] for index in range(len(by_row))], again, rest)
        held = len(statement.held)
        if again and _facts(again[0]) == _facts(statement):
            return Outcome(source, again[0], 0, len(known) - held, held)
        self.statements = sorted(
            [*(each for each in self.statements if each not in again), statement],
            key=lambda each: (each.first, each.last),
        )
        for line in {line for each in again for line in each.lines}.difference(
            *(each.lines for each in self.statements)
        ):
            self.lines.pop(line.id, None)
            self._held.pop(line.id, None)
        for line in fresh.values():
            (self._held if line.held_by else self.lines)[line.id] = line
        self.new.append(NewStatement(statement.record, list(fresh.values()), statement.skipped))
        added = sum(not line.held_by for line in fresh.values())
        return Outcome(source, statement, added, len(by_row) - added - held, held)

    def _known(
        self, source: Source, again: Sequence[StoredStatement], rest: Sequence[StoredStatement]
    ) -> dict[int, BankLine]:
        """The stored line that each row repeats."""
        if not source.posted:
            return {}
        export = _export(source)
        overlapping = (each for each in rest if each.first <= export.last and export.first <= each.last)
        near = [listing_of(each) for each in overlapping if not are_other_pages(source.statement, each)]
        listed = {line for each in (*again, *rest) for line in each.lines}
        key = source.account, source.currency, source.report
        # Lines that were typed into the ledger belong to no statement.
        if loose := [
            line
            for line in self.lines.values()
            if line not in listed and (line.account, line.currency, line.report) == key
        ]:
            days = [line.date for line in loose]
            near.append(Listing(Export([line.particulars for line in loose], min(days), max(days)), loose))
        return known_rows(export, near, listing_of(again[0]) if again else None)

    def _decimals(self, source: Source) -> int:
        """The fewest decimals to write. Amounts vote on how a ledger shows their currency, so 45 is 45.00."""
        probe = Decimal("1.1111111111")
        usual = self._books.options["dcontext"].quantize(probe, source.currency)
        amounts = [*(row.amount for row in source.posted), Decimal(1) if usual == probe else usual]
        return min(2, max(-int(amount.as_tuple().exponent) for amount in amounts))

    def _new_lines(self, source: Source, known: Container[int]) -> dict[int, BankLine]:
        """A line for each row that is not known, by the row's index."""
        numbering = Numbering(self.lines.keys() | self._held.keys())
        zero = Decimal(0).scaleb(-self._decimals(source))
        where = f"{'report' if source.report else ''}{source.account}\n{source.currency}"
        rows = [(index, row) for index, row in enumerate(source.posted) if index not in known]
        rows.sort(
            key=lambda each: (each[1].date, each[1].cheque, each[1].reference, each[1].bank_id, each[1].card)
        )
        fresh = {}
        for index, row in rows:
            text = _one_line(row.description)
            close = None if source.report else self._books.closed.get(month_of(row.date))
            fresh[index] = BankLine(
                numbering.next_id(f"{where}\n{row.date}\n{row.amount.normalize():f}\n{text}"),
                row.date,
                row.amount + zero,
                text,
                cheque=_one_line(row.cheque),
                references=(_one_line(row.reference),) if row.reference else (),
                purchased=row.purchased,
                gross=row.gross,
                payout=row.payout,
                account=source.account,
                currency=source.currency,
                bank_id=_one_line(row.bank_id),
                card=_one_line(row.card),
                category=row.category,
                foreign_amount=row.foreign_amount,
                foreign_currency=row.foreign_currency,
                counterparty_account=_one_line(row.counterparty_account),
                report=source.report,
                held_by=close.record.id if close else "",
            )
        return fresh

    def _statement(
        self,
        source: Source,
        by_row: Sequence[BankLine],
        again: Sequence[StoredStatement],
        rest: Sequence[StoredStatement],
    ) -> StoredStatement:
        """The statement as it will be stored. `by_row` has the line of each posted row."""
        read = source.statement
        lines = sorted(by_row, key=lambda line: (line.date, line.id))
        reworded = {
            line: row for line, row in zip(by_row, source.particulars, strict=True) if row != line.particulars
        }
        voids = tuple(sorted({_one_line(each.bank_id) for each in read.corrections}))
        purchases = [
            WalletPurchase(row.date, row.amount, _one_line(row.description), row.card, _one_line(row.bank_id))
            for row in read.paid_elsewhere
        ]
        if again and set(again[0].lines) == set(lines):  # keep what was said of the file the first time
            old = again[0]
            read = dataclasses.replace(read, start=read.start or old.start, end=read.end or old.end)
            if read.closing is None and not read.day_balances:
                read = dataclasses.replace(read, closing=old.closing, day_balances=tuple(old.day_balances))
        total = sum((line.amount for line in lines), Decimal())
        closing = read.closing
        if closing is None and read.opening is not None and not read.skipped:
            closing = read.opening + total
        days = [day for day in (source.first, source.last, read.start, read.end) if day] or [
            self._books.today
        ]
        skipped = _skipped(source, set(lines), rest)
        tied = read.closing is not None and not read.problems
        kept = [name for each in again for name in each.record.text("corrects").split()]
        names = [line.id for line in lines]
        fields: dict[str, Value] = {
            "account": source.account,
            "currency": source.currency,
            "file": source.file,
            "digest": source.digest,
            "part": Decimal(source.part) if source.part else None,
            "bank": read.bank,
            "number": read.account_number,
            "layout": read.layout,
            "dates": read.dates,
            "signs": read.signs,
            "encoding": read.encoding,
            "first": min(days),
            "first-time": read.first_time,
            "last-time": read.last_time,
            "start": read.start,
            "end": read.end,
            "opening": read.opening,
            "closing": closing,
            "lacks-first-page": read.lacks_first_page or None,
            "lacks-last-page": read.lacks_last_page or None,
            "total": total,
            "skipped": Decimal(len(skipped)) if skipped else None,
            "corrects": " ".join(sorted({*kept, *corrected(rest, source.file, lines, skipped, tied)})),
            "problems": read.problems,
            "problem-kinds": " ".join(
                "balance" if isinstance(each, BalanceProblem) else "other" for each in read.problems
            ),
            "day-balances": tuple(f"{day} {balance:f}" for day, balance in read.day_balances),
            "breaks": tuple(f"{days.first} {days.last}" for days in read.breaks),
            "voids": voids,
            "paid-elsewhere": tuple(map(purchase_row, purchases)),
            "ends": f"{by_row[0].id} {by_row[-1].id}" if by_row else None,
            "lines": tuple(" ".join(names[at : at + _IDS_A_ROW]) for at in range(0, len(names), _IDS_A_ROW)),
            "wordings": tuple(wording_row(line, reworded[line]) for line in lines if line in reworded),
        }
        replaces = tuple(each.record.id for each in again)
        record = Record(
            Kind.STATEMENT, "report" if source.report else "import", max(days), fields, "", replaces
        )
        return StoredStatement(
            record,
            source.account,
            source.currency,
            source.file,
            lines,
            skipped,
            min(days),
            max(days),
            read.start,
            read.end,
            read.opening,
            closing,
            read.day_balances,
            read.lacks_first_page,
            read.lacks_last_page,
            {line.id: row for line, row in reworded.items()},
            [line for line in lines if line.held_by and line.id not in self.lines],
            voids,
            purchases,
            read.breaks,
        )


def _one_line(text: str) -> str:
    """The text as it reads back from the ledger."""
    return " ".join(text.split())


def _export(source: Source) -> Export:
    read, rows = source.statement, source.particulars
    assert source.first and source.last
    closing = read.closing
    if closing is None and read.opening is not None:
        closing = read.opening + sum(row.amount for row in rows)
    return Export(
        rows,
        source.first,
        source.last,
        read.layout,
        read.account_number,
        None if read.skipped or read.problems else closing,
        (rows[0], rows[-1]),
        {_one_line(each.bank_id) for each in read.corrections},
        (read.first_time, read.last_time),
    )


def _same_part(stored: StoredStatement, source: Source) -> bool:
    record = stored.record
    return (record.text("digest"), record.number("part") or 0) == (source.digest, source.part)


def _facts(statement: StoredStatement) -> tuple[object, ...]:
    rows = set(statement.lines), {row.id for row in statement.skipped}
    balances = statement.opening, statement.closing, list(statement.day_balances), list(statement.breaks)
    pages = statement.lacks_first_page, statement.lacks_last_page
    evidence = list(statement.voids), list(statement.paid_elsewhere), statement.record.text("encoding")
    return *rows, statement.start, statement.end, *balances, *pages, *evidence


def _skipped(source: Source, lines: set[BankLine], earlier: Sequence[StoredStatement]) -> list[SkippedRow]:
    """The skipped rows. One that an overlapping export also skipped keeps its id, and is one problem."""
    if not source.statement.skipped:
        return []
    seen = [row for each in earlier if not lines.isdisjoint(each.lines) for row in each.skipped]
    numbering, rows = Numbering(), []
    for row in source.statement.skipped:
        text = " ".join(row.text.split())
        twin = next((each for each in seen if each.text == text), None)
        seen = [each for each in seen if not twin or each.id != twin.id]
        name = (
            twin.id
            if twin
            else numbering.next_id(f"{source.account}\n{source.currency}\n{source.digest}\n{text}")
        )
        rows.append(
            SkippedRow(name, source.account, source.file, row.row, row.reason, text, row.date, row.amount)
        )
    return rows
