"""Put the balances that the user typed from a paper statement on the file that they are for."""

import datetime
from dataclasses import replace
from decimal import Decimal

from beancount.core import data

from beanrecon.actions.importing.store import Source
from beanrecon.books import Books
from beanrecon.core.errors import Refusal
from beanrecon.core.money import TypedBalance, money_figure
from beanrecon.core.periods import add_months, last_day, month_of
from beanrecon.reconcile.bank_balances import DAY, ends_its_month
from beanrecon.store.postings import is_opening
from beanrecon_importers.model import BalanceProblem
from beanrecon_importers.remedies import Give, Omit, Remedy, Run


def with_opening_balance(books: Books, source: Source, typed: TypedBalance) -> Source:
    """The statement with a typed balance from before its first row."""
    statement = source.statement
    opening = _amount(books, source, typed, statement.opening)
    if statement.opening not in (None, opening) and not statement.problems:
        raise Refusal(
            f"{source.file} gives an opening balance of {_figure(source, statement.opening)}, not "
            f"{_figure(source, opening)}.",
            Remedy("{}.", Omit("opening-balance")),
        )
    return replace(source, statement=replace(statement, opening=opening))


def with_closing_balance(
    books: Books, source: Source, typed: TypedBalance, day: datetime.date | None
) -> Source:
    """The statement with a typed balance at the end of a day, or with no day, after its last row."""
    first, last = source.first, source.last
    amount = _amount(books, source, typed, source.statement.closing)
    if day is None:
        _check_needs_no_date(books, source, amount)
        return _closed_at(source, amount)
    if first is None or last is None or not first - DAY <= day <= last_day(add_months(month_of(last), 1)):
        raise Refusal(
            f"A balance on {day} says nothing about {source.file}, which runs from {first} to {last}.",
            Remedy("Check the date, or {} to enter it without the file.", Run("balance")),
        )
    if day > last:
        if source.statement.closing is not None or source.statement.end is not None:
            raise Refusal(
                f"{source.file} ends on {last}, before the balance of {day}.",
                Remedy("{}, and {} to enter it.", Omit("closing-balance"), Run("balance")),
            )
        source = replace(source, statement=replace(source.statement, end=day))
    if day >= last:
        return _closed_at(source, amount)
    statement = source.statement
    own = None if statement.closing is None else statement.closing - _total_after(source, day)
    if own is not None and own != amount and not statement.problems:
        raise Refusal(
            f"{source.file} gives a balance of {_figure(source, own)} on {day}, "
            f"not {_figure(source, amount)}.",
            Remedy("If the paper statement is right, a row is missing. If not, {}.", Omit("closing-balance")),
        )
    balances = dict(statement.day_balances) | {day: amount}
    return replace(source, statement=replace(statement, day_balances=tuple(sorted(balances.items()))))


def _amount(books: Books, source: Source, typed: TypedBalance, stated: Decimal | None) -> Decimal:
    """A card's unsigned balance is what is owed, unless the file itself shows that figure in credit."""
    as_typed = typed.amount(source.currency, is_liability=False)
    return (
        as_typed if as_typed == stated else typed.amount(source.currency, books.is_liability(source.account))
    )


def _total_after(source: Source, day: datetime.date) -> Decimal:
    return sum((line.amount for line in source.posted if line.date > day), Decimal())


def _check_needs_no_date(books: Books, source: Source, closing: Decimal) -> None:
    """Refuse an undated balance that may be the previous month's, unless something shows that it is not."""
    statement, first, last = source.statement, source.first, source.last
    if first is None or last is None or ends_its_month(last) or statement.closing is not None:
        return
    month_end = last.replace(day=1) - DAY
    if first > month_end or not _total_after(source, month_end):
        return
    opening = closing - _total_after(source, first - DAY)
    coverage = books.coverage.get((source.account, source.currency))
    earlier = [each.closing for each in coverage.statements if each.last < first] if coverage else []
    if opening in (statement.opening, *earlier[-1:], _book_balance(books, source, first)):
        return
    raise Refusal(
        f"{source.file} runs past {month_end} to {last}, so the closing balance needs its date.",
        Remedy(
            "If it is the month's, {}. If it is the balance after the last row, give {} as its date.",
            Give("closing-balance", f'"{closing:+f} on {month_end}"'),
            str(last),
        ),
    )


def _book_balance(books: Books, source: Source, before: datetime.date) -> Decimal:
    """The books' balance at the start of a day, with sub-accounts and that day's opening entries."""
    equity = books.options["name_equity"]
    return sum(
        (
            posting.units.number
            for entry in books.entries
            if isinstance(entry, data.Transaction)
            if entry.date < before or (entry.date == before and is_opening(entry, equity))
            for posting in entry.postings
            if f"{posting.account}:".startswith(f"{source.account}:")
            if posting.units and posting.units.number and posting.units.currency == source.currency
        ),
        Decimal(),
    )


def _closed_at(source: Source, closing: Decimal) -> Source:
    statement = source.statement
    if statement.closing not in (None, closing) and not statement.problems:
        raise Refusal(
            f"{source.file} gives a closing balance of {_figure(source, statement.closing)}, not "
            f"{_figure(source, closing)}.",
            Remedy("{}, or give the balance with its date.", Omit("closing-balance")),
        )
    if statement.opening is not None and not statement.problems:
        reached = statement.opening + sum(line.amount for line in source.posted)
        if reached != closing:
            problem = (
                f"the opening balance and the rows give {_figure(source, reached)}, "
                f"not {_figure(source, closing)}."
            )
            statement = replace(statement, problems=(BalanceProblem(problem),))
    return replace(source, statement=replace(statement, closing=closing))


def _figure(source: Source, amount: Decimal | None) -> str:
    return money_figure(amount or Decimal(), source.currency)
