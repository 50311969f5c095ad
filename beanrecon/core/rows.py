"""Rows (statement lines and postings), and the groups that reconciling puts them in."""

import datetime
from dataclasses import dataclass, fields
from decimal import Decimal
from enum import StrEnum
from operator import attrgetter
from typing import cast

from beanrecon.core.ids import digest


class Bucket(StrEnum):
    """What kind of group some rows form."""

    MATCHED = "matched"
    TIMING = "timing"
    AMOUNT_DIFFERENCE = "amount_difference"
    SPLIT = "split"
    DUPLICATE = "duplicate"
    REVERSAL = "reversal"
    AMBIGUOUS = "ambiguous"
    OUTSTANDING = "outstanding"
    UNMATCHED = "unmatched"


@dataclass(slots=True, eq=False)
class Row:
    """A statement line or a posting. Never changed once made; not frozen, since that is slower to build."""

    id: str  # from content and an occurrence count, so it may break ties
    date: datetime.date
    amount: Decimal
    text: str  # the bank's description, or the narration
    payee: str = ""
    cheque: str = ""  # from a column or metadata; a number inside `text` is the matcher's to find
    references: tuple[str, ...] = ()  # invoice and order numbers, links, the bank's reference
    purchased: datetime.date | None = None
    others: tuple[str, ...] = ()  # the transaction's other accounts, sorted
    foreign: bool = False  # the transaction converts between currencies
    gross: Decimal | None = None  # on a processor's line, whose `amount` is net of the fee
    payout: str = ""  # the processor's id of the payout that it belongs to


@dataclass(frozen=True, slots=True)
class FeeRule:
    """What a processor keeps of each sale: 2.9% + 0.30 is a rate of 0.029 and 0.30 fixed."""

    rate: Decimal
    fixed: Decimal


@dataclass(frozen=True, slots=True)
class Reading:
    """One way to pair some rows."""

    bank: tuple[Row, ...]
    books: tuple[Row, ...]
    confidence: float = 1.0
    reason: str = ""


@dataclass(slots=True, eq=False)
class Group:
    """Rows that belong together. Every row is in exactly one group."""

    account: str
    currency: str
    bucket: Bucket
    bank: tuple[Row, ...]
    books: tuple[Row, ...]
    review: bool
    confidence: float  # the chance that the group is right as it stands
    reason: str
    alternatives: tuple[Reading, ...] = ()  # for `ambiguous`, the candidates
    cause: str = ""  # a fixed word for scripts, such as "tip", "wrong_account" or "payout"
    bounded: bool = False  # a search ran out of steps, so a better reading may exist
    settled_by: str = ""  # "pin", or the id of a decision, rule or close; the matcher leaves it empty
    terms: tuple[object, ...] = ()  # of the matcher's score, kept for `explain` if it needs review

    @property
    def id(self) -> str:
        """Sixteen hex digits that depend on the rows alone."""
        bank, books = self.bank, self.books
        if len(bank) == 1 == len(books):  # most groups, on every bean-check
            one, other = bank[0].id, books[0].id
            return digest(one + other if one < other else other + one)
        return digest("".join(sorted([row.id for row in bank + books])))

    @property
    def difference(self) -> Decimal:
        """Bank less books."""
        return sum([row.amount for row in self.bank], Decimal()) - sum([row.amount for row in self.books])

    @property
    def is_open(self) -> bool:
        """Whether it needs review, or has one side only."""
        return self.review or not (self.bank and self.books)

    @property
    def date(self) -> datetime.date:
        """The bank's first date, or the books' where the bank has none."""
        return min([row.date for row in self.bank or self.books])

    @property
    def content(self) -> tuple[object, ...]:
        """All its fields but `terms`. Groups themselves compare by identity."""
        return cast("tuple[object, ...]", _GROUP_FIELDS(self)[:-1])

    def copy(self) -> "Group":
        """An equal group, to be changed without changing this one."""
        return Group(*_GROUP_FIELDS(self))


_GROUP_FIELDS = attrgetter(*(field.name for field in fields(Group)))
