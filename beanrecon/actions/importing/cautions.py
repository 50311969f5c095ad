"""What the user should know of a file before importing it: signs that it is going to the wrong place."""

import difflib
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from decimal import Decimal

from beancount.core import data

from beanrecon.actions.importing.routing import known_numbers, same_number
from beanrecon.actions.importing.store import Source
from beanrecon.books import Books
from beanrecon.core.money import units_of
from beanrecon.core.periods import month_of
from beanrecon.core.text import count
from beanrecon.store.roles import Roles

_FEWEST_AMOUNTS = 4
_MOST_ROWS = 0.7
_NEAR = 5  # days

# An amount and its currency -> each account that has it -> the days, as ordinals.
_Amounts = dict[tuple[Decimal, str], dict[str, set[int]]]


def cautions(books: Books, sources: Sequence[Source]) -> dict[Source, list[str]]:
    """The cautions about each statement."""
    closes = {entry.account: entry for entry in books.entries if isinstance(entry, data.Close)}
    amounts = _amounts_by_account(books, sources)
    return {
        source: [
            *_elsewhere(books, source, sources),
            *_fits_another_account(amounts, source),
            *_new_account(books, source),
            *_other_number(books, source),
            *_closed_months(books, source),
            *_closed_account(source, closes.get(source.account)),
        ]
        for source in sources
    }


def _elsewhere(books: Books, source: Source, sources: Sequence[Source]) -> Iterator[str]:
    """A processor's file may rightly be one account's statement and another's report."""
    same = source.digest, source.part, source.report
    stored = {
        each.account
        for each in books.statements
        if (each.record.text("digest"), each.record.number("part") or 0, each.is_report) == same
    }
    for account in sorted(stored - {source.account}):
        yield f"This file is already in {account}. Its lines count twice until one import is taken back."
    for other in sources:
        if (other.digest, other.part, other.report) == same and other.account != source.account:
            yield f"It is a copy of {other.file}, which goes to {other.account}."


def _amounts_by_account(books: Books, sources: Sequence[Source]) -> _Amounts:
    """The days on which each amount of the statements is posted to, or listed by, a bank account or card."""
    wanted = {(line.amount, source.currency) for source in sources for line in source.posted}
    found: _Amounts = defaultdict(lambda: defaultdict(set))
    for line in books.lines.values():
        if (key := (line.amount, line.currency)) in wanted:
            found[key][line.account].add(line.date.toordinal())
    roles = Roles(books.entries, books.options)
    for entry in books.contents.transactions:
        for posting in entry.postings:
            units = units_of(posting)
            key = units.number, units.currency
            if key in wanted and roles[posting.account].name in ("cash", "current-liability"):
                found[key][posting.account].add(entry.date.toordinal())
    return found


def _fits_another_account(amounts: _Amounts, source: Source) -> Iterator[str]:
    """A caution if another account has nearly all of its rows, and its own account few of them."""
    if source.statement.processor or len({line.amount for line in source.posted}) < _FEWEST_AMOUNTS:
        return
    fitting: Counter[str] = Counter()
    for line in source.posted:
        near = range(line.date.toordinal() - _NEAR, line.date.toordinal() + _NEAR + 1)
        for account, days in amounts.get((line.amount, source.currency), {}).items():
            if not days.isdisjoint(near):
                fitting[account] += 1
    own = [name for name in fitting if f"{name}:".startswith(f"{source.account}:")]
    in_own = sum(fitting.pop(name) for name in own)
    for account, rows in sorted(fitting.items()):
        if rows >= _MOST_ROWS * len(source.posted) and rows > 2 * in_own:
            total = count(len(source.posted), "row")
            yield f"It may be a statement of {account}, which has {rows:,} of its {total}."


def _new_account(books: Books, source: Source) -> Iterator[str]:
    if source.account not in books.opens:
        near = difflib.get_close_matches(source.account, books.opens, 1, cutoff=0.85)
        yield f"This opens a new account, {source.account}." + (f" The ledger has {near[0]}." if near else "")


def _other_number(books: Books, source: Source) -> Iterator[str]:
    number = source.statement.account_number
    known = sorted({each.number for each in known_numbers(books) if each.account == source.account})
    if number and known and not any(same_number(number, each) for each in known):
        yield f"{source.account} has the number {', '.join(known)}, and learns {number} as well."


def _closed_months(books: Books, source: Source) -> Iterator[str]:
    months = sorted({month_of(line.date) for line in source.posted} & books.closed.keys())
    if months and not source.report:
        rows = count(sum(month_of(line.date) in books.closed for line in source.posted), "row")
        which = "a closed month" if len(months) == 1 else "closed months"
        yield f"It has {rows} in {which}: {', '.join(months)}."


def _closed_account(source: Source, close: data.Close | None) -> Iterator[str]:
    if close:
        late = sum(line.date > close.date for line in source.posted)
        rows = f" {count(late, 'row')} after that day can't be booked to it." if late else ""
        yield f"{source.account} was closed on {close.date}.{rows}"
