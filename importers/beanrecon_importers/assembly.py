"""The last steps for every format: dating and checking balances, and joining pages and statements."""

import datetime
from collections import Counter, defaultdict, deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from itertools import groupby, pairwise
from operator import attrgetter

from beanrecon_importers.identifiers import without_false_identifiers
from beanrecon_importers.model import BalanceProblem, Line, Statement

_ONE_DAY = datetime.timedelta(days=1)


@dataclass(frozen=True, slots=True)
class Page(Statement):
    """A statement in a format that may split it into numbered pages."""

    statement_number: str = ""  # equal on all pages of one statement
    page_number: int | None = None


def posted_total(lines: Iterable[Line]) -> Decimal:
    """Return the sum of the lines that are not pending."""
    return sum([line.amount for line in lines if not line.pending], Decimal())


def with_balance_on(statement: Statement, day: datetime.date, balance: Decimal) -> Statement:
    """Work out the closing balance from the balance at the end of some day, where that is safe."""
    days = [line.date for line in statement.lines if not line.pending]
    last = max([*days, statement.end or datetime.date.min])
    first = min([*days, statement.start or datetime.date.max])
    if day > last or (first - day).days > 1:
        note = (
            f"The balance of {balance:f} on {day} is not used: the file doesn't list the rows up to that day."
        )
        return replace(statement, notes=(*statement.notes, note))
    later = [line for line in statement.lines if line.date > day]
    return replace(statement, closing=balance + posted_total(later), as_of=(day, balance) if later else None)


def flipped(statement: Statement) -> Statement:
    """Return the statement with the signs of its amounts and balances reversed."""
    return replace(
        statement,
        lines=tuple(
            replace(line, amount=-line.amount, foreign_amount=_negated(line.foreign_amount))
            for line in statement.lines
        ),
        skipped=tuple(replace(row, amount=_negated(row.amount)) for row in statement.skipped),
        opening=_negated(statement.opening),
        closing=_negated(statement.closing),
        as_of=(statement.as_of[0], -statement.as_of[1]) if statement.as_of else None,
        day_balances=tuple((day, -balance) for day, balance in statement.day_balances),
        signs="flipped",
    )


def _negated(amount: Decimal | None) -> Decimal | None:
    return None if amount is None else -amount


def assemble(parts: Iterable[Statement]) -> list[Statement]:
    """Return one statement for each account and currency, checked and with its lines in date order."""
    accounts: dict[tuple[str, str | None], list[Statement]] = defaultdict(list)
    for part in without_false_identifiers(list(parts)):
        accounts[part.account_number, part.currency].append(part)
    return [
        _join_statements([_checked(part) for part in _join_pages(_without_repeats(found))])
        for found in accounts.values()
    ]


def _checked(part: Statement) -> Statement:
    """Sort the lines, widen the period to hold them, and report balances that don't tie."""
    lines = tuple(sorted(part.lines, key=attrgetter("date")))
    problems, start, end = part.problems, part.start, part.end
    if part.opening is not None and part.closing is not None and not problems:
        reached = part.opening + posted_total(lines)
        if reached != part.closing:
            text = (
                f"The opening balance {part.opening:f} and the rows come to {reached:f}, but the closing "
                f"balance is {part.closing:f}: {part.closing - reached:f} is not accounted for."
            )
            problems = (BalanceProblem(text),)
    if start and end and start > end:
        start = end = None
    if days := [line.date for line in lines if not line.pending]:
        start, end = start and min(start, days[0]), end and max(end, days[-1])
    return replace(part, lines=lines, problems=problems, start=start, end=end)


def _without_repeats(parts: Sequence[Statement]) -> list[Statement]:
    """Keep one copy of a statement or page that the file holds twice, where balances or numbers show it."""
    if len(parts) == 1:
        return list(parts)
    distinct: dict[object, Statement] = {}
    for index, part in enumerate(parts):
        content = tuple((line.date, line.amount, line.description) for line in part.lines)
        if isinstance(part, Page) and _is_numbered_page(part):
            key: object = (part.statement_number, part.page_number, part.opening, part.end, content)
        elif part.opening is not None and part.opening != part.closing and not part.skipped:
            key = (part.opening, part.closing, part.end, content)
        else:
            key = index
        distinct.setdefault(key, part)
    return list(distinct.values())


def _is_numbered_page(page: Page) -> bool:
    return page.page_number is not None and (page.lacks_first_page or page.lacks_last_page)


def _join_pages(parts: Sequence[Statement]) -> Iterator[Statement]:
    """Join the pages of each statement by their numbers. Other pages are later joined by their balances."""
    statements: dict[str, list[Page]] = defaultdict(list)
    for part in parts:
        if isinstance(part, Page) and _is_numbered_page(part):
            statements[part.statement_number].append(part)
        else:
            yield part
    for pages in statements.values():
        pages.sort(key=lambda page: page.page_number or 0)
        if all(
            one.lacks_last_page and following.lacks_first_page and one.page_number != following.page_number
            for one, following in pairwise(pages)
        ):
            yield _with_intermediate_balance(_concatenated(pages, _breaks(pages)))
        else:  # the bank gives several statements the same number
            yield from pages


def _with_intermediate_balance(part: Statement) -> Statement:
    """Work out a page's balance where the bank omits it, so that a page in another file can chain to it."""
    if part.lacks_last_page and part.closing is None and part.opening is not None:
        return replace(part, closing=part.opening + posted_total(part.lines))
    if part.lacks_first_page and part.opening is None and part.closing is not None:
        return replace(part, opening=part.closing - posted_total(part.lines))
    return part


def _join_statements(parts: Sequence[Statement]) -> Statement:
    """Join consecutive statements of one account, such as a month of daily ones."""
    if len(parts) == 1:
        return parts[0]
    parts = _in_order(parts)
    joined = _concatenated(parts, _breaks(parts))
    return replace(
        joined, lines=tuple(sorted(joined.lines, key=attrgetter("date"))), day_balances=_day_balances(parts)
    )


def _concatenated(parts: Sequence[Statement], breaks: Iterable[str]) -> Statement:
    booked = [part for part in parts if not _is_only_pending(part)] or parts
    return replace(
        booked[-1],
        lines=tuple(line for part in parts for line in part.lines),
        skipped=tuple(row for part in parts for row in part.skipped),
        start=booked[0].start,
        first_time=booked[0].first_time,
        opening=booked[0].opening,
        lacks_first_page=booked[0].lacks_first_page,
        problems=(*(problem for part in parts for problem in part.problems), *breaks),
        notes=tuple(dict.fromkeys(note for part in parts for note in part.notes)),
        breaks=tuple(days for part in parts for days in part.breaks),
        corrections=tuple(correction for part in parts for correction in part.corrections),
        paid_elsewhere=tuple(line for part in parts for line in part.paid_elsewhere),
    )


def _is_only_pending(part: Statement) -> bool:
    return bool(part.lines) and part.closing is None and all(line.pending for line in part.lines)


def _last_day(part: Statement) -> datetime.date:
    return part.end or (part.lines[-1].date if part.lines else datetime.date.min)


def _in_order(parts: Sequence[Statement]) -> list[Statement]:
    """Sort by date, and within one date so that each part opens at the balance of the one before."""
    ordered: list[Statement] = []
    for _, group in groupby(sorted(parts, key=_last_day), key=_last_day):
        ordered += _chained(list(group), ordered[-1].closing if ordered else None)
    return ordered


def _chained(parts: Sequence[Statement], balance: Decimal | None) -> list[Statement]:
    """Order parts by their balances, starting from `balance` if one of them opens at it."""
    if any(part.opening is None or part.closing is None for part in parts):
        return sorted(parts, key=_page_order)
    closings = Counter(part.closing for part in parts if part.closing != part.opening)
    starts = sorted(
        parts, key=lambda part: (part.lacks_first_page, closings[part.opening], _page_order(part))
    )
    # A part that leaves the balance as it was goes first.
    opening_at: dict[Decimal | None, deque[Statement]] = defaultdict(deque)
    for part in sorted(parts, key=lambda part: (part.opening != part.closing, _page_order(part))):
        opening_at[part.opening].append(part)
    chain = []
    for start in [balance, *(part.opening for part in starts)]:
        reached = start
        while opening_at[reached]:
            chain.append(opening_at[reached].popleft())
            reached = chain[-1].closing
    return chain


def _page_order(part: Statement) -> tuple[bool, bool, int]:
    number = part.page_number if isinstance(part, Page) else None
    return part.lacks_first_page, not part.lacks_last_page, number or 0


def _breaks(parts: Sequence[Statement]) -> Iterator[str]:
    """Describe each place where a page or a statement is missing between two parts."""
    for one, following in pairwise(part for part in parts if not _is_only_pending(part)):
        is_paged = one.lacks_last_page or following.lacks_first_page
        both_known = one.closing is not None and following.opening is not None
        if missing := _missing_pages(one, following):
            yield f"{missing} of the statement to {_last_day(following)} is missing. Download it again."
        elif both_known and one.closing != following.opening:
            kind = "page" if is_paged else "statement"
            yield BalanceProblem(
                f"One {kind} in the file closes at {one.closing:f} and the next opens at "
                f"{following.opening:f}: a {kind} between them is missing."
            )
        elif not both_known and one.lacks_last_page != following.lacks_first_page:
            day = _last_day(one if one.lacks_last_page else following)
            yield f"A page of the statement to {day} is missing. Download it again."
        elif one.end and following.start and not balances_chain(one, following):
            first, last = one.end + _ONE_DAY, following.start - _ONE_DAY
            if first <= last:
                yield f"No statement in the file covers {first} to {last}. Download those days."


def balances_chain(one: Statement, following: Statement) -> bool:
    """Return whether the second statement starts from the balance at which the first one closes."""
    if one.closing is None:
        return False
    if following.opening is not None:
        return one.closing == following.opening
    return one.closing + posted_total(following.lines) == following.closing


def _missing_pages(one: Statement, following: Statement) -> str:
    """Name the pages between two pages of one statement, or return ""."""
    if not (isinstance(one, Page) and isinstance(following, Page)):
        return ""
    if not (one.lacks_last_page and following.lacks_first_page):
        return ""
    if one.statement_number != following.statement_number or not one.page_number or not following.page_number:
        return ""
    first, last = one.page_number + 1, following.page_number - 1
    if first > last:
        return ""
    return f"Page {first}" if first == last else f"The part from page {first} to page {last}"


def _day_balances(parts: Sequence[Statement]) -> tuple[tuple[datetime.date, Decimal], ...]:
    """Return the final balances of ordered statements, each at the end of its day.

    A balance is left out if a later statement has a line on or before its day, which it doesn't count.
    """
    balances: dict[datetime.date, Decimal] = {}
    next_line = datetime.date.max
    for index in reversed(range(len(parts))):
        part = parts[index]
        stated = list(part.day_balances)
        days = [line.date for line in part.lines if not line.pending]
        last_day = part.end or max(days, default=None)
        if part.as_of:
            stated.append(part.as_of)
        elif part.closing is not None and last_day and not part.lacks_last_page:
            stated.append((last_day, part.closing))
        # After a break, the opening balance shows that the missing rows are earlier than this statement.
        first_day = part.start or min(days, default=part.end)
        if index and first_day and part.opening is not None and not part.lacks_first_page:
            before = parts[index - 1]
            if before.closing != part.opening and _last_day(before) < first_day - _ONE_DAY:
                stated.append((first_day - _ONE_DAY, part.opening))
        for day, balance in stated:
            if day < next_line:
                balances.setdefault(day, balance)
        next_line = min([next_line, *days])
    return tuple(sorted(balances.items()))
