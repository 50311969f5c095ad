"""What a statement file says, whatever its format."""

import datetime
from collections.abc import Collection
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path
from typing import Literal, NamedTuple

from beanrecon_importers.remedies import ErrorWithRemedy, Remedy

DateOrder = Literal["ymd", "dmy", "mdy"]
Signs = Literal["as-is", "flipped"]


class StatementError(ErrorWithRemedy):
    """A file that can't be read. The message names the file, the place and the remedy."""


class Question(StatementError):
    """The file can be read in more than one way; `flag` set to one of `choices` says which."""

    def __init__(
        self,
        cause: str,
        flag: Literal["dates", "signs"],
        choices: tuple[str, ...],
        remedy: Remedy | None = None,
    ) -> None:
        super().__init__(cause, remedy)
        self.flag = flag
        self.choices = choices


@dataclass(frozen=True, slots=True)
class Line:
    """One movement, dated when the bank posted it and signed as a posting to the account."""

    date: datetime.date
    amount: Decimal
    description: str
    row: int = 0
    purchased: datetime.date | None = None
    cheque: str = ""
    reference: str = ""
    bank_id: str = ""  # the bank's own id, such as a FITID; banks reuse and omit them
    pending: bool = False
    # A payment processor's rows only. There `amount` is the net: gross less fee.
    gross: Decimal | None = None
    fee: Decimal | None = None
    payout: str = ""
    payee: str = ""  # where the file names one apart; `description` holds it too
    card: str = ""  # the last digits of the card that was used, or else its holder's name
    category: str = ""  # the bank's own
    foreign_amount: Decimal | None = None  # before conversion, signed like `amount`
    foreign_currency: str = ""
    counterparty_account: str = ""  # an IBAN or account number


@dataclass(frozen=True, slots=True)
class Correction:
    """The bank's word that a row of an earlier file is void. A row that replaces it is an ordinary line."""

    bank_id: str  # of the void row
    row: int = 0


@dataclass(frozen=True, slots=True)
class Skipped:
    """A row that looks like a movement but could not be read."""

    row: int
    reason: str
    text: str
    date: datetime.date | None = None  # whichever of the two could be read
    amount: Decimal | None = None


class BalanceProblem(str):
    """One of a statement's `problems` which says that its balances don't tie."""

    __slots__ = ()


class BrokenDays(NamedTuple):
    """The days on which a missing or wrong row can lie, where a running balance breaks."""

    first: datetime.date
    last: datetime.date


@dataclass(frozen=True, slots=True)
class Statement:
    """One account's movements in one currency, oldest first.

    `start` and `end` are inclusive, and set only when the file states them. `opening` is the balance before
    the first line and `closing` the balance after the last, pending lines aside, both signed like the lines.
    """

    lines: tuple[Line, ...]
    skipped: tuple[Skipped, ...] = ()
    currency: str | None = None
    bank: str = ""
    account_number: str = ""
    start: datetime.date | None = None
    end: datetime.date | None = None
    opening: Decimal | None = None
    closing: Decimal | None = None
    problems: tuple[str, ...] = ()  # why it is incomplete, such as balances that don't tie
    processor: bool = False  # a payment processor's report, with gross and fee
    layout: str = ""  # equal for files with the same format and columns
    dates: DateOrder | None = None  # how the file was read, where its format leaves that open
    signs: Signs | None = None
    notes: tuple[str, ...] = ()  # what was left out on purpose, such as failed payments
    # The bank's figure and its date, if `closing` was worked out from it.
    as_of: tuple[datetime.date, Decimal] | None = None
    # The bank's own balance after each day's last line, where the file has one, oldest first.
    day_balances: tuple[tuple[datetime.date, Decimal], ...] = ()
    # The times of day of its earliest and latest lines, as HH:MM:SS, where a table gives them.
    first_time: str = ""
    last_time: str = ""
    breaks: tuple[BrokenDays, ...] = ()  # of the running balance, oldest first
    lacks_first_page: bool = False  # `opening` is an intermediate balance: earlier pages are in other files
    lacks_last_page: bool = False  # `closing` is an intermediate balance: later pages are in other files
    corrections: tuple[Correction, ...] = ()
    # A wallet's purchases that were paid straight from a card or bank, signed as postings to that account.
    # They are not lines here, but they say what that account's line was for.
    paid_elsewhere: tuple[Line, ...] = ()
    encoding: str | None = None  # only if the user, or an earlier answer, chose it
    usual_currency: str | None = None  # that of most accounts at this bank, for a file that names none


@dataclass(frozen=True, slots=True)
class Answers:
    """How an earlier file of the same account was read."""

    layout: str
    dates: DateOrder | None = None
    signs: Signs | None = None
    encoding: str | None = None


@dataclass(frozen=True, slots=True)
class Hints:
    """What is known from outside the file.

    `dates`, `signs`, `encoding`, `opening` and `closing` are the user's word. The rest only settles what the
    file leaves open.
    """

    dates: DateOrder | None = None
    signs: Signs | None = None
    liability: bool | None = None  # whether the account is a card or a loan, if it is known
    currency: str | None = None  # the account's; it tells "$" from "$"
    earlier: tuple[Answers, ...] = ()
    known: Collection[tuple[datetime.date, Decimal]] = ()  # the account's lines and postings so far
    layout_files: tuple[Path, ...] = ()  # the user's own layouts
    encoding: str | None = None
    opening: Decimal | None = None  # for a PDF whose own balances can't be found
    closing: Decimal | None = None
