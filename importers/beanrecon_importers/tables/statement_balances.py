"""A statement's opening and closing balance, from its running balance and from those that it states."""

import datetime
from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal

from beanrecon_importers.assembly import posted_total, with_balance_on
from beanrecon_importers.balances import Chain, broken_days, day_balances
from beanrecon_importers.model import BalanceProblem, Statement
from beanrecon_importers.tables.classification import BalanceRow


def with_balances(
    statement: Statement,
    running: Chain,
    stated: Sequence[BalanceRow],
    liability: bool | None,
    owed: bool | None,
) -> Statement:
    """Set the balances. `owed` says whether the file shows a debt as positive, if that is known yet."""
    first = min(_of(stated, "opening"), key=lambda row: row.date or datetime.date.max, default=None)
    last = _latest(_of(stated, "closing", "new_balance") or _of(stated, "carried"))
    dated = _latest([row for row in _of(stated, "balance") if row.date])
    opening = first.value if first else running.opening
    closing = last.value if last else running.closing
    if owed is None:
        figures = [value for value in (opening, closing, dated and dated.value) if value]
        owed = _shows_debt(
            opening if first else None, closing, posted_total(statement.lines), liability, figures
        )
    if owed is None:
        note = "The balance is not used: nothing shows whether it is owed or in credit."
        return replace(statement, notes=(*statement.notes, note))
    sign = -1 if owed else 1
    unread_days = {row.date for row in statement.skipped}  # the skipped row may be the day's last
    statement = replace(
        statement,
        opening=opening and sign * opening,
        closing=closing and sign * closing,
        end=statement.end or (last.date if last else None),
        problems=(*statement.problems, *_breaks(running)),
        breaks=tuple(broken_days(running, statement.skipped)),
        day_balances=tuple(
            (day, sign * value) for day, value in day_balances(running, sign) if day not in unread_days
        ),
    )
    if not last and closing is not None and running.movements[-1].balance is None:
        note = "The last rows show no balance and may still change. The closing balance includes them."
        return replace(statement, notes=(*statement.notes, note))
    if closing is None and dated and dated.date:
        return with_balance_on(statement, dated.date, sign * dated.value)
    return statement


def _of(stated: Sequence[BalanceRow], *kinds: str) -> list[BalanceRow]:
    return [row for row in stated if row.kind in kinds]


def _latest(rows: Sequence[BalanceRow]) -> BalanceRow | None:
    return max(reversed(rows), key=lambda row: row.date or datetime.date.min, default=None)


def _shows_debt(
    opening: Decimal | None,
    closing: Decimal | None,
    total: Decimal,
    liability: bool | None,
    figures: Sequence[Decimal],
) -> bool | None:
    if liability is False:
        return False
    if opening is not None and closing is not None and total:
        return opening - total == closing or (opening + total != closing and bool(liability) and closing > 0)
    return None if liability and any(value > 0 for value in figures) else False


def _breaks(running: Chain) -> tuple[str, ...]:
    if not running.breaks:
        return ()
    movement, expected = running.breaks[0]
    others = len(running.breaks) - 1
    more = f", and it breaks on {others:,} more {'row' if others == 1 else 'rows'}" if others else ""
    text = (
        f"The running balance on row {movement.row} is {movement.balance:f} where the rows before it come to "
        f"{expected:f}{more}: a row is missing or wrong."
    )
    return (BalanceProblem(text),)
