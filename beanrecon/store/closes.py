"""A closed month as it is stored: its transactions, lines and pairings, one to a row of text."""

import datetime
import json
from collections import defaultdict
from collections.abc import Collection, Container, Iterable, Iterator, Mapping, Sequence, Set
from decimal import Decimal, InvalidOperation
from enum import Enum, auto
from typing import NamedTuple

from beancount.core import data
from beancount.core.position import Cost

from beanrecon.core.errors import LedgerError
from beanrecon.core.periods import day_text, first_day, month_of
from beanrecon.core.rows import Group
from beanrecon.store.adjustments import NOTE_PREFIX
from beanrecon.store.balance_sheets import BalanceSheet, read_sheet
from beanrecon.store.records import BrokenRecord, Kind, Log, Record
from beanrecon.store.renames import Renames
from beanrecon.store.seals import Seal, is_intact, seal_of
from beanrecon.store.statements import BankLine

SHEET = "brought-forward"
FOLLOWS = "follows"


class Damage(Enum):
    """What has happened to a lock since it was written."""

    EDITED = auto()
    MISSING = auto()


class Close(NamedTuple):
    """The lock on one month. Its long lists are split into rows only when they are asked for."""

    record: Record  # for a lock that is missing or can't be read, only the id and the date
    month: str
    balances: Sequence[str] = ()  # of the reconciled accounts, brought forward into the month
    bank: Sequence[str] = ()  # the statements' balances at the month's end
    notes: Mapping[str, str] = {}  # depreciation's
    adjustment_notes: Mapping[str, str] = {}
    sheet: BalanceSheet | None = None  # all that was brought forward; the first release's locks lack it
    damage: Damage | None = None
    is_readable: bool = True

    @property
    def transactions(self) -> list[str]:
        """A row for each transaction of the month."""
        return self.record.rows("transactions")

    @property
    def carried(self) -> list[str]:
        """The ids of the postings that were still open."""
        return self.record.rows("carried")

    @property
    def accounts(self) -> list[str]:
        """The accounts that had statements at the close, and the sub-accounts that counted with them."""
        return [word for row in self.balances for word in row.split()[1:2]]

    def bank_balances(self) -> Iterator[tuple[str, str, Decimal]]:
        """The account, currency and amount of each of the bank's balances at the month's end."""
        for row in self.bank:
            _, account, amount, currency = row.split()
            yield account, currency, Decimal(amount)


def read_closes(log: Log, seals: Sequence[Seal], renames: Renames) -> tuple[list[Close], list[LedgerError]]:
    """The locks in force, oldest month first. A month that two branches closed has two.

    A month stays closed when its lock has gone, as long as a seal or the next month's lock names that.
    """
    closes, errors = {}, []
    digests = defaultdict(set)
    for seal in seals:
        digests[seal.lock].add(seal.digest)
    named = [(seal.lock, seal.date, seal.source) for seal in seals]
    for record in log.live(Kind.CLOSE):
        try:
            close = _close(record, renames)
            before = first_day(close.month) - datetime.timedelta(1)
            named += [(name, before, record.source) for name in record.text(FOLLOWS).split()]
        except (BrokenRecord, ValueError, AttributeError, InvalidOperation) as problem:
            errors.append(record.error(problem))
            continue
        if _is_edited(record, digests[record.id], renames):
            close = close._replace(damage=Damage.EDITED)
        closes[record.id] = close
    for name, day, source in named:
        if name not in closes and name not in log.ended_by:
            broken = log.get(name)
            record = Record(Kind.CLOSE, "lock", day, id=name, source=broken.source if broken else source)
            damage = Damage.EDITED if broken else Damage.MISSING
            closes[name] = Close(record, month_of(day), damage=damage, is_readable=False)
    return sorted(closes.values(), key=lambda close: (close.month, close.record.id)), errors


def _close(record: Record, renames: Mapping[str, str]) -> Close:
    for key, value in record.fields.items():
        if key.startswith(("transactions", "lines", "groups", "carried")) and not isinstance(value, tuple):
            record.text(key)  # so that a damaged list is reported here, and not when it is needed
    notes = {key: value for row in record.rows("notes") for key, value in json.loads(row).items()}
    sheet = read_sheet(record.rows(SHEET), renames) if SHEET in record.fields else None
    adjusted = {key: notes.pop(key) for key in list(notes) if key.startswith(NOTE_PREFIX)}
    balances, bank = record.rows("balances"), record.rows("bank")
    close = Close(record, month_of(record.date), balances, bank, notes, adjusted, sheet)
    list(close.bank_balances())  # likewise
    return close


def _is_edited(lock: Record, listed: Collection[str], renames: Renames) -> bool:
    """`listed` are its digests in the file of seals: two, if two branches have sealed it differently."""
    own = seal_of(lock)
    if own is None:
        return bool(listed)
    return bool(listed and own.digest not in listed) or not is_intact(lock, own.digest, renames)


def lock_file(lock: Record) -> str:
    """Where a lock is kept, relative to beanrecon's folder."""
    return f"closes/{month_of(lock.date)}-{lock.id[:8]}.beancount"


def note_row(key: str, value: str) -> str:
    """A note as JSON in which no run of spaces is lost."""
    return json.dumps({key: value}).replace("  ", " \\u0020")


def transaction_row(entry: data.Transaction) -> str:
    """A transaction's date, and the account, amount, cost and price of each posting."""
    parts = []
    for account, units, cost, price, _, _ in entry.postings:
        text = f"{account} {units.number!s} {units.currency}" if units is not None else account
        if cost is not None and isinstance(cost, Cost):
            text += f" cost {cost.number} {cost.currency} {cost.date}"
        parts.append(text if price is None else f"{text} @ {price.number} {price.currency}")
    parts.sort()
    return f"{day_text(entry.date)} {' | '.join(parts)}" if parts else day_text(entry.date)


def line_row(line: BankLine) -> str:
    """A line's date, account, amount and id."""
    return f"{day_text(line.date)} {line.account} {line.amount!s} {line.currency} #{line.id}"


def account_totals(
    transactions: Iterable[data.Transaction], accounts: Container[str]
) -> dict[tuple[str, str], Decimal]:
    """The sum of the postings to some accounts, by account and currency."""
    totals: dict[tuple[str, str], Decimal] = defaultdict(Decimal)
    for entry in transactions:
        for posting in entry.postings:
            if posting.account in accounts and posting.units and posting.units.number:
                totals[posting.account, posting.units.currency] += posting.units.number
    return totals


def balance_rows(
    totals: Mapping[tuple[str, str], Decimal], accounts: Set[str], day: datetime.date
) -> list[str]:
    """The balances of some accounts at the start of a day, from the totals until then."""
    held = {key: total for key, total in totals.items() if total and key[0] in accounts}
    rows = [f"{day} {account} {total} {currency}" for (account, currency), total in held.items()]
    return sorted(rows + [f"{day} {account} 0" for account in accounts - {account for account, _ in held}])


def bank_row(account: str, currency: str, day: datetime.date, balance: Decimal | None) -> str:
    """The bank's balance at the end of a day."""
    return f"{day} {account} {'unknown' if balance is None else balance} {currency}"


def substance(row: str, renames: Mapping[str, str]) -> tuple[str, tuple[str, ...]]:
    """A row's date and parts, with today's account names and numbers spelled one way."""
    day, _, rest = row.partition(" ")
    parts = [part.split() for part in rest.split("|") if part.strip()]
    return day, tuple(sorted(" ".join((renames[words[0]], *map(_plain, words[1:]))) for words in parts))


def _plain(word: str) -> str:
    try:
        number = Decimal(word)
    except InvalidOperation:
        return word
    return f"{number.normalize() + 0:f}" if number.is_finite() else word


def group_row(group: Group) -> str:
    """A group's confidence, account, currency, lines and postings. A posting is date/amount/id."""
    postings = [f"{row.date}/{row.amount}/{row.id}" for row in group.books]
    head = f"{group.confidence:.4g} {group.account} {group.currency}"
    return " ".join((head, *(row.id for row in group.bank), *postings))
