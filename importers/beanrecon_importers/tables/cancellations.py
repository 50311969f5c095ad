"""Rows that are marked as cancelled or declined, where the status alone doesn't say that nothing moved.

The mark may stand in a column that isn't known to hold statuses. And some words, such as 취소, mark both a
purchase that was called off and the refund of one that was charged. Leaving out the first is right, and
leaving out the second loses money, so the other rows must show which it is.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal
from itertools import compress
from typing import Literal, NamedTuple

from beanrecon_importers.amounts import BLANKS
from beanrecon_importers.balances import Movement
from beanrecon_importers.dates import readings
from beanrecon_importers.tables.columns import Columns
from beanrecon_importers.words import meaning, quoted

Verdict = Literal["void", "movement", "unclear"]
_References = dict[tuple[str, Decimal], set[str]]  # of some rows, by description and amount

_MARKS = ("void", "cancelled", "partly_cancelled")
_MAY_HOLD_MARKS = ("", "cancelled", "status", "kind", "direction", "memo", "note")
_MOST_WORDS = 2  # "Declined payment fee" describes a row, and is no status


class Mark(NamedTuple):
    """What marks a row, and where."""

    cause: str
    kind: str  # one of `_MARKS`
    is_status: bool  # the column says what became of each row, and not what sort of row it is

    @property
    def doubt(self) -> str:
        """The reason for reporting the row, if its verdict is "unclear"."""
        return (
            f"{self.cause}, and nothing shows whether it counts; in a copy of the file, delete the row if no "
            "money moved, or else empty that cell and give a refund the opposite sign"
        )


def tells_accepted_from_cancelled(columns: Columns, at: int) -> bool:
    """Return whether a column holds only words such as "Approved" and "Declined", and has a mark."""
    return columns.mostly(
        at, lambda cell: meaning("statuses", cell) or meaning("cancellations", cell) == "accepted", 1
    ) and any(meaning("statuses", cell) in _MARKS for cell in set(columns.cells[at]))


def find_marks(columns: Columns) -> dict[int, Mark]:
    """Return the marks by the place of their rows. A known layout has them only in its status column."""
    status, layout = columns.roles.get("status"), columns.table.layout
    places = [] if status is None else [status]
    if not layout.name and "status" not in layout.columns:
        places += _other_columns(columns)
    marks: dict[int, Mark] = {}
    for at in places:
        if found := dict((_flags_in if columns.named[at] == "cancelled" else _words_in)(columns, at)):
            rows = enumerate(columns.cells[at])
            marks = {index: found[cell] for index, cell in rows if cell in found} | marks
    return marks


def _other_columns(columns: Columns) -> list[int]:
    taken = {at for role, at in columns.roles.items() if role not in ("kind", "direction")}
    return [
        at
        for at, role in enumerate(columns.named)
        if role in _MAY_HOLD_MARKS and at not in taken and columns.text != [at]
    ]


def _flags_in(columns: Columns, at: int) -> Iterator[tuple[str, Mark]]:
    """Yield each distinct cell that is a mark, in a column with a name such as "Cancelled"."""
    has_blanks = any(cell in BLANKS for cell in compress(columns.cells[at], columns.dated))
    for cell in set(columns.cells[at]):
        kind, answer = meaning("statuses", cell), meaning("cancellations", cell)
        if kind in _MARKS:
            yield cell, Mark(_cause(columns, at, cell), kind, is_status=True)
        elif answer == "yes" or readings(cell):
            yield cell, Mark(_cause(columns, at, cell), "cancelled", is_status=True)
        elif has_blanks and not (kind or answer or cell in BLANKS):  # such as X, which in Korea means no
            yield cell, Mark(_cause(columns, at, cell), "cancelled", is_status=False)


def _words_in(columns: Columns, at: int) -> Iterator[tuple[str, Mark]]:
    """Yield each distinct cell that is a mark, in any other column."""
    holds_statuses = at == columns.roles.get("status")
    for cell in set(columns.cells[at]):
        may_be_mark = holds_statuses or (cell.count(" ") < _MOST_WORDS and not cell[:1].isdigit())
        if may_be_mark and (kind := meaning("statuses", cell)) in _MARKS:
            is_status = holds_statuses and (kind == "void" or columns.named[at] != "kind")
            yield cell, Mark(_cause(columns, at, cell), kind, is_status)


def _cause(columns: Columns, at: int, cell: str) -> str:
    return f"{columns.title(at)} is {quoted(cell)}"


class Cancellations:
    """Judges the marked rows of one account by its other rows."""

    def __init__(
        self, movements: Sequence[Movement], marks: Mapping[int, Mark], columns: Columns, is_card: bool
    ) -> None:
        self.marks, self.references, self.is_card = marks, columns["reference"], is_card
        self.counted: _References = defaultdict(set)
        self.not_void: _References = defaultdict(set)
        for row in movements:
            if not row.failed:
                self.counted[row.text, row.amount].add(self.references[row.index])
            if not row.failed or (row.index in marks and marks[row.index].kind != "void"):
                self.not_void[row.text, row.amount].add(self.references[row.index])
        signs = Counter(row.amount > 0 for row in movements if row.amount and not row.failed)
        self.usual_signs = {sign for sign, count in signs.items() if count > signs[not sign]}

    def verdict(self, movement: Movement) -> Verdict:
        """Return whether a marked row moved no money, did move it, or may have done either."""
        mark = self.marks[movement.index]
        is_usual = (movement.amount > 0) in self.usual_signs
        if not movement.amount:
            return "void"
        if mark.kind == "void" and mark.is_status:
            # A card's voided credit may be the very row that takes back a charge.
            undoes_charge = not is_usual and self._has_twin(self.counted, movement, -movement.amount)
            return "unclear" if self.is_card and undoes_charge else "void"
        if self._has_twin(self.counted, movement, movement.amount):
            return "unclear"  # a refund written without a sign, or a first attempt at the same purchase
        if self._has_twin(self.not_void, movement, -movement.amount):
            return "movement"  # a charge and its refund
        if is_usual:
            return "void" if mark.is_status and mark.kind == "cancelled" else "unclear"
        is_refund = self.is_card and mark.kind != "void" and meaning("cards", movement.text) != "repayment"
        return "movement" if is_refund and self.usual_signs else "unclear"

    def _has_twin(self, rows: _References, movement: Movement, amount: Decimal) -> bool:
        """Return whether one of the rows has this amount and the same description, and no other reference."""
        own, others = self.references[movement.index], rows.get((movement.text, amount), set())
        return bool(others & {own, ""} if own else others)
