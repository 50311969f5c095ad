"""Groups whose rows a person, a pin or a close has put together."""

from collections.abc import Iterable, Sequence

from beanrecon.core.periods import month_of
from beanrecon.core.rows import Bucket, Group, Row
from beanrecon.store.postings import Posting
from beanrecon.store.statements import BankLine


def lines_of(rows: Iterable[Row]) -> list[BankLine]:
    """The statement lines among some rows."""
    return [row for row in rows if isinstance(row, BankLine)]


def postings_of(rows: Iterable[Row]) -> list[Posting]:
    """The postings among some rows."""
    return [row for row in rows if isinstance(row, Posting)]


def accounts_of(rows: Iterable[Row]) -> set[tuple[str, str]]:
    """The accounts and currencies that some rows are in. A group has one."""
    return {(row.account, row.currency) for row in rows if isinstance(row, BankLine | Posting)}


def cancels_across_months(group: Group) -> bool:
    """Whether a group is lines that cancel only in a later month, so that the books lack one until then."""
    is_of_lines = group.bucket == Bucket.REVERSAL and not group.books
    return is_of_lines and len({month_of(line.date) for line in group.bank}) > 1


def given_group(bank: Sequence[BankLine], books: Sequence[Posting], reason: str, settled_by: str) -> Group:
    """A settled group of these rows, in the bucket that their shape gives."""
    if len(bank) == len(books) == 1:
        return given_pair(bank[0], books[0], reason, settled_by)
    first = bank[0] if bank else books[0]
    bank, books = sorted(bank, key=_order), sorted(books, key=_order)
    cancel = sum(row.amount for row in bank) == sum(row.amount for row in books)
    if bank and books:
        bucket = Bucket.SPLIT if cancel else Bucket.AMOUNT_DIFFERENCE
    else:
        bucket = Bucket.REVERSAL if cancel else Bucket.UNMATCHED
    group = Group(first.account, first.currency, bucket, tuple(bank), tuple(books), False, 1.0, reason)
    group.settled_by = settled_by
    return group


def given_pair(line: BankLine, posting: Posting, reason: str, settled_by: str) -> Group:
    """A settled group of one line and one posting."""
    if line.amount != posting.amount:
        bucket = Bucket.AMOUNT_DIFFERENCE
    else:
        bucket = Bucket.MATCHED if line.date == posting.date else Bucket.TIMING
    group = Group(line.account, line.currency, bucket, (line,), (posting,), False, 1.0, reason)
    group.settled_by = settled_by
    return group


def _order(row: Row) -> tuple[object, ...]:
    return row.date, row.id
