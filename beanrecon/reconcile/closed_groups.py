"""The groups that locks hold."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal, InvalidOperation
from functools import cache
from typing import NamedTuple

from beanrecon.core.errors import LedgerError
from beanrecon.core.money import without_residue
from beanrecon.core.rows import Group
from beanrecon.reconcile.shapes import given_group, given_pair
from beanrecon.store.closes import Close
from beanrecon.store.postings import Posting
from beanrecon.store.statements import BankLine

_ID_DIGITS = 16
# An account, a currency, a date and an amount.
_Substance = tuple[str, str, str, Decimal]


class _Pairing(NamedTuple):
    """A stored group, and those of its rows that were found."""

    close: Close
    confidence: float
    size: int
    bank: list[BankLine]
    books: list[Posting]
    reworded: list[_Substance]  # the postings whose ids are gone


def closed_groups(
    closes: Sequence[Close],
    lines: Mapping[str, BankLine],
    postings: Sequence[Posting],
    renames: Mapping[str, str],
) -> tuple[list[Group], list[LedgerError]]:
    """The closed months' groups. One that has lost a row is left out; the lock's check names that row."""
    if not closes:
        return [], []
    free, free_lines = {posting.id: posting for posting in postings}, dict(lines)
    groups, others, errors = [], [], []
    confidence_of = cache(float)
    for close in closes:
        reason, lock = _reason(close), close.record.id
        try:
            for row in close.record.block("groups").split("\n"):
                words = row.split()
                if len(words) == 5 and words[3] in free_lines and words[4][-_ID_DIGITS:] in free:  # most are
                    group = given_pair(
                        free_lines.pop(words[3]), free.pop(words[4][-_ID_DIGITS:]), reason, lock
                    )
                    group.confidence = confidence_of(words[0])
                    groups.append(group)
                elif words:
                    others.append(_pairing(close, words, free_lines, free, renames))
        except (ValueError, InvalidOperation):
            errors.append(close.record.error(f"{row.strip()!r} is not a group"))
    if any(pairing.reworded for pairing in others):
        _find_reworded(others, free.values(), {name for close in closes for name in close.carried})
    for close, confidence, size, bank, books, _ in others:
        if 0 < size == len(bank) + len(books):
            groups.append(given_group(bank, books, _reason(close), close.record.id))
            groups[-1].confidence = confidence
    return groups, errors


def _reason(close: Close) -> str:
    return f"Closed with {close.month}."


def _pairing(
    close: Close,
    words: Sequence[str],
    free_lines: dict[str, BankLine],
    free: dict[str, Posting],
    renames: Mapping[str, str],
) -> _Pairing:
    """A stored group with the rows that its ids name, which are no longer free then."""
    confidence, account, currency, *names = words
    pairing = _Pairing(close, float(confidence), len(names), [], [], [])
    for name in names:
        if line := free_lines.pop(name, None):
            pairing.bank.append(line)
        elif posting := free.pop(name[-_ID_DIGITS:], None):
            pairing.books.append(posting)
        elif "/" in name:
            day, amount, _ = name.split("/")
            number = without_residue(Decimal(amount), currency)
            pairing.reworded.append((renames[account], currency, day, number))
    return pairing


def _find_reworded(pairings: Iterable[_Pairing], free: Iterable[Posting], carried: set[str]) -> None:
    """A posting's id changes with its wording. Its account, date and amount are locked, and so can't."""
    by_substance: dict[_Substance, list[Posting]] = defaultdict(list)
    for posting in sorted(free, key=lambda row: (row.id in carried, row.id)):
        by_substance[posting.account, posting.currency, str(posting.date), posting.amount].append(posting)
    for pairing in pairings:
        for substance in pairing.reworded:
            if by_substance[substance]:
                pairing.books.append(by_substance[substance].pop(0))
