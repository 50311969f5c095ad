"""What is missing from the input. It is said before any result, and it blocks a close."""

import datetime
from collections.abc import Iterable, Iterator, Mapping, Sequence
from decimal import Decimal
from itertools import groupby
from typing import Literal, NamedTuple

from beanrecon.core.ids import digest
from beanrecon.core.money import money, money_figure
from beanrecon.core.periods import first_day, last_day, month_of
from beanrecon.core.text import count
from beanrecon.reconcile.bank_balances import Days, StatementBalances
from beanrecon.reconcile.coverage import Coverage, Gap, dismissed_problems
from beanrecon.reconcile.overlaps import contradictions, voided_lines
from beanrecon.reconcile.pages import is_page
from beanrecon.store.records import Log
from beanrecon.store.statements import BankLine, SkippedRow, StoredStatement
from beanrecon_importers.remedies import Give, Remedy, Run

_MOST_ROWS_NAMED = _MOST_BREAKS_NAMED = 5

ProblemKind = Literal["skipped", "untied", "gap", "closed", "voided", "ledger"]


class Problem(NamedTuple):
    """One reason why a result is incomplete."""

    id: str
    kind: ProblemKind
    account: str
    first: datetime.date  # the days that it casts doubt on
    last: datetime.date
    message: str
    remedy: Remedy
    source: Mapping[str, object] | None = None  # the statement's record
    skipped: SkippedRow | None = None
    only: Sequence[Days] = ()  # where it concerns only some of the days from `first` to `last`

    def continues(self, other: "Problem") -> bool:
        """Whether both are gaps in one account with the same kind of remedy, which is then shown once."""
        is_alike = (self.account, self.remedy.template) == (other.account, other.remedy.template)
        return is_alike and self.kind == other.kind == "gap"

    def concerns(self, account: str | None = None, month: str | None = None) -> bool:
        """Whether it bears on a result for that account (or its children) and month."""
        if account and self.account and not f"{self.account}:".startswith(f"{account}:"):
            return False
        ranges = self.only or [Days(self.first, self.last)]
        return month is None or any(days.overlaps(first_day(month), last_day(month)) for days in ranges)


def find_problems(
    statements: Iterable[StoredStatement], coverages: Iterable[Coverage], log: Log, ledger: str
) -> list[Problem]:
    """Skipped rows, balances that don't tie and gaps, less those corrected or dismissed."""
    statements = list(statements)
    by_key = {(each.account, each.currency): each for each in coverages}
    dealt_with = {name for each in statements for name in each.record.text("corrects").split()}
    dealt_with.update(dismissed_problems(log))
    found = [
        problem
        for statement in statements
        for problem in statement_problems(statement, by_key.get((statement.account, statement.currency)))
    ]
    found += _closed_month_problems(statements, ledger)
    for coverage in by_key.values():
        found += [
            _voided_problem(line, statement, ledger) for line, statement in voided_lines(coverage).items()
        ]
        found += [_page_problem(page) for page in coverage.statements if is_page(page)]
        found += [_gap_problem(coverage, gap) for gap in coverage.gaps]
        found += _entered_balance_problems(coverage)
        dealt_with.update(_filled_breaks(coverage))
        for one, other, rest in contradictions(coverage):
            if not any(each.skipped or each.record.rows("problems") for each in (one, other)):
                found.append(_contradiction(one, other, rest))
    unique = {problem.id: problem for problem in found if problem.id not in dealt_with}
    return sorted(unique.values(), key=lambda problem: problem.kind not in ("skipped", "closed"))


def statement_problems(statement: StoredStatement, coverage: Coverage | None = None) -> Iterator[Problem]:
    """What was wrong with one file. Where its own balances show the place, only those days are in doubt."""
    texts, source = statement.record.rows("problems"), statement.record.source
    if not texts and not statement.skipped:
        return
    span = statement.account, statement.first, statement.last
    broken = _broken_days(StatementBalances(statement), coverage)
    for row in sorted(statement.skipped, key=lambda row: row.row):
        problem = skipped_problem(row, statement.first, statement.last)._replace(source=source)
        yield problem if row.date else _narrowed(problem, broken)
    for text in texts:
        name = digest(f"{statement.account}\n{statement.record.text('digest')}\n{text}")
        message = text if statement.file in text else f"{statement.file}: {text}"
        remedy = Remedy(
            "Import a complete export. If {} has wrong rows, {} first.", statement.file, Run("unimport")
        )
        problem = Problem(name, "untied", *span, message, remedy, source)
        if broken and text in statement.balance_problems:
            problem = _narrowed(problem, broken)
            if (problem.first, problem.last) != (statement.first, statement.last):
                more = f" and {len(broken) - _MOST_BREAKS_NAMED} more" if broken[_MOST_BREAKS_NAMED:] else ""
                places = ", ".join(map(str, broken[:_MOST_BREAKS_NAMED]))
                problem = problem._replace(message=f"{message} Look at {places}{more}.")
        yield problem


def _broken_days(balances: StatementBalances, coverage: Coverage | None) -> list[Days]:
    """Where a statement's daily balances break, or else where a row within a day has a wrong balance."""
    found = [coverage.days_in_doubt(each) if coverage else each.days for each in balances.breaks]
    return found or balances.broken_rows


def _narrowed(problem: Problem, days: Sequence[Days]) -> Problem:
    return problem._replace(first=days[0].first, last=days[-1].last, only=days) if days else problem


def _filled_breaks(coverage: Coverage) -> Iterator[str]:
    """The ids of the breaks in one file that another file's lines have filled."""
    for statement in coverage.statements:
        if statement.record.rows("problems"):
            breaks = StatementBalances(statement).breaks
            if breaks and all(map(coverage.is_filled, breaks)):
                yield from (
                    each.id for each in statement_problems(statement) if each.only and not each.skipped
                )


def _page_problem(page: StoredStatement) -> Problem:
    if page.lacks_first_page and page.lacks_last_page:
        lacking = "the pages before and after it are"
    else:
        lacking = "an earlier page is" if page.lacks_first_page else "a later page is"
    message = f"{page.file} is part of a statement of {page.account}, and {lacking} missing or out of step."
    name = digest(f"page\n{page.record.text('digest')}\n{page.currency}\n{page.first}")
    remedy = Remedy("Import the statement's other pages.")
    return Problem(name, "gap", page.account, page.first, page.last, message, remedy, page.record.source)


def _entered_balance_problems(coverage: Coverage) -> Iterator[Problem]:
    """Entered balances that other figures contradict, or that two git branches entered differently."""
    latest = {each.day: each for each in coverage.entered}
    for entered in coverage.entered:
        if latest[entered.day] is not entered:
            where, amount = "another entry", latest[entered.day].amount
        elif stated := coverage.balance_by_others(entered.day):
            where, amount = stated
        else:
            continue
        if amount != entered.amount:
            message = (
                f"The balance of {entered.account} on {entered.day} was entered as "
                f"{money(entered.amount, entered.currency)}, and {where} gives "
                f"{money_figure(amount, entered.currency)}."
            )
            remedy = Remedy("If it was mistyped, {} again. If not, import a complete export.", Run("balance"))
            name = digest(f"{entered.record.id}\n{amount.normalize()}")
            days = entered.day, entered.day
            yield Problem(name, "untied", entered.account, *days, message, remedy, entered.record.source)


def skipped_problem(row: SkippedRow, first: datetime.date, last: datetime.date) -> Problem:
    """A skipped row casts doubt on its own day, or on all of its file's days if it has no date."""
    message = f"Row {row.row} of {row.file} was never considered: {row.reason.rstrip('.')}."
    days = (row.date, row.date) if row.date else (first, last)
    return Problem(
        row.id, "skipped", row.account, *days, message, Remedy("Import a corrected file."), skipped=row
    )


def _closed_month_problems(statements: Iterable[StoredStatement], ledger: str) -> Iterator[Problem]:
    """The rows that came after their month was closed, by file and month."""
    seen: set[BankLine] = set()
    for statement in statements:
        held = [line for line in statement.held if line not in seen]
        seen.update(held)
        for month, some in groupby(held, key=lambda line: month_of(line.date)):
            lines = list(some)
            shown = [_described(line) for line in lines[:_MOST_ROWS_NAMED]]
            if len(lines) > len(shown):
                shown.append(f"and {len(lines) - len(shown)} more")
            message = (
                f"{statement.file} has {count(len(lines), 'row')} of {statement.account} that {month} was "
                f"closed without: {'; '.join(shown)}."
            )
            remedy = Remedy("To let the rows count, {}.", Run("reopen", f"{month} --reason ...", ledger))
            name = digest(f"closed {' '.join(line.id for line in lines)}")
            days = lines[0].date, lines[-1].date
            yield Problem(name, "closed", statement.account, *days, message, remedy, statement.record.source)


def _voided_problem(line: BankLine, statement: StoredStatement, ledger: str) -> Problem:
    message = (
        f"In {statement.file} the bank voids a line of {line.account} that still counts: {_described(line)}."
    )
    remedy = Remedy(
        "Remove its transaction if it has one. To drop the line, {}.",
        Run("decide", f"{line.id} drop", ledger),
    )
    days = line.date, line.date
    return Problem(digest(f"voided {line.id}"), "voided", line.account, *days, message, remedy, line.source)


def _described(line: BankLine) -> str:
    return f'"{line.text}" on {line.date}, {money(line.amount, line.currency)}'


def ledger_problem(errors: int, place: str, message: str) -> Problem:
    """The ledger itself has errors, so entries may be missing from it."""
    first = message.strip().partition("\n")[0]
    text = f"The ledger has {count(errors, 'error')}. At {place}: {first}"
    remedy = Remedy("Run bean-check, and mend what it reports.")
    return Problem(digest("ledger"), "ledger", "", datetime.date.min, datetime.date.max, text, remedy)


def _contradiction(one: StoredStatement, other: StoredStatement, rest: Decimal) -> Problem:
    apart = money(abs(rest), one.currency)
    message = f"{one.file} and {other.file} disagree by {apart} on the balance of {one.account}."
    remedy = Remedy(
        "{} for the wrong one, or import it again and {}.", Run("unimport"), Give("closing-balance")
    )
    name = digest(f"{one.record.text('digest')}\n{other.record.text('digest')}\n{rest.normalize()}")
    days = other.first, min(one.last, other.last)
    return Problem(name, "untied", one.account, *days, message, remedy, other.record.source)


def _gap_problem(coverage: Coverage, gap: Gap) -> Problem:
    where = f"{coverage.account} ({coverage.currency})"
    if gap.first <= gap.last:
        days = str(gap.first) if gap.first == gap.last else f"{gap.first} to {gap.last}"
        message = f"No statement of {where} covers {days}."
    else:
        message = f"The statements of {where} don't chain on {gap.first}."
    remedy = Remedy("Import the statement for those days.")
    files = [each.file for each in (gap.before, gap.after) if each]
    if gap.missing:
        ends = " and ".join(files) if len(files) == 2 else f"{files[0]} and an entered balance"
        message += f" The balance moved by {money(gap.missing, coverage.currency)} between {ends}."
        if gap.after is None:
            remedy = Remedy(
                "Import the statement for those days. If the balance is mistyped, {} again.", Run("balance")
            )
    elif mismatch := gap.mismatch:
        message += (
            f" The lines between the balances of {mismatch.first} and {mismatch.last} leave "
            f"{money(abs(mismatch.amount), coverage.currency)} unexplained."
        )
        remedy = Remedy("If a balance is mistyped, {} again. If not, import what is missing.", Run("balance"))
    elif gap.before is None or gap.before.end is None or gap.after is None or gap.after.start is None:
        remedy = Remedy(
            "Import the statement for those days. If {} covers them, import it again and {}. "
            "Or {} for a day on each side.",
            " or ".join(files),
            Give("period", "FROM..TO"),
            Run("balance"),
        )
    beside = gap.after or gap.before
    source = beside.record.source if beside else None
    return Problem(coverage.gap_id(gap), "gap", coverage.account, *gap.days, message, remedy, source)
