"""From a table to statements."""

import datetime
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from decimal import Decimal

from beanrecon_importers import limits
from beanrecon_importers.balances import (
    Movement,
    chain,
    counted_by_balance,
    orientation,
    shows_balance_before,
    sign_from_balances,
)
from beanrecon_importers.date_order import day_in
from beanrecon_importers.model import Hints, Skipped, Statement
from beanrecon_importers.signs import SignedRows, signs_of
from beanrecon_importers.tables.cancellations import Cancellations, Mark, find_marks
from beanrecon_importers.tables.classification import ClassifiedRows
from beanrecon_importers.tables.grid import Table
from beanrecon_importers.tables.guesses import notes_on_guesses
from beanrecon_importers.tables.lines import LineBuilder
from beanrecon_importers.tables.parsing import Key, ParsedTable, parse, row_keys, stated_key
from beanrecon_importers.tables.row_amounts import less_fees
from beanrecon_importers.tables.statement_balances import with_balances
from beanrecon_importers.words import tidy

_TRIED_ROWS = 200
_NO_FUNDING = (
    "This export doesn't say what paid for each purchase, so its lines may include some that were paid from "
    "a card. Export the transactions from the wallet's app instead."
)


def table_statements(table: Table, hints: Hints) -> list[Statement]:
    """Return one statement for each account and currency in the table."""
    parsed = parse(table, hints)
    groups = _by_key(parsed, hints)
    _deduct_fees(parsed, [group.movements for group in groups.values()])
    marks = find_marks(parsed.columns)
    for group in groups.values():
        _settle_statuses(parsed, group, marks, hints)
    groups = {key: group for key, group in groups.items() if not _is_empty(group)} or dict(
        [*groups.items()][:1]
    )
    if len(groups) == 1:
        _sign_by_balance(parsed, *groups.values())
    layout = "/".join(filter(None, (table.key, parsed.money.form, parsed.money.direction_key)))
    largest = max(groups.values(), key=lambda group: len(group.movements))
    _move_balances_after(parsed, _posted(largest.movements[:_TRIED_ROWS]), hints)
    rises = orientation(_posted(largest.movements))
    signs = signs_of(_signed_rows(parsed, layout, rises), hints)
    if signs == "flipped":
        rises = -rises
        for group in groups.values():
            _flip(group)
    blank = replace(_blank_statement(parsed, layout), signs=signs)
    currency = next(iter(groups))[1] or hints.currency
    blank = replace(blank, notes=(*blank.notes, *notes_on_guesses(parsed, currency, bool(rises))))
    builder = LineBuilder(parsed, blank.processor)
    return [
        _statement(replace(blank, account_number=number, currency=currency), builder, group, hints, rises)
        for (number, currency), group in groups.items()
    ]


def _by_key(parsed: ParsedTable, hints: Hints) -> dict[Key, ClassifiedRows]:
    """Group the rows by account and currency. A row that names neither goes with the first group."""
    keys = row_keys(parsed, hints)
    found: dict[Key, ClassifiedRows] = defaultdict(ClassifiedRows)
    for movement in parsed.rows.movements:
        found[keys[movement.index]].movements.append(movement)
    limits.check(len(found), limits.PARTS, "accounts and currencies")
    stated = stated_key(parsed, hints)
    groups = dict(found) or {stated: ClassifiedRows()}
    first = next(iter(groups.values()))
    for movement in parsed.rows.paid_elsewhere:
        groups.get(keys[movement.index], first).paid_elsewhere.append(movement)
    for index, skipped in parsed.rows.skipped.items():
        groups.get(keys[index], first).skipped[index] = skipped
    for balance in parsed.rows.balances:
        key = keys[balance.index] if balance.index >= 0 else stated
        if key in groups:
            groups[key].balances.append(balance)
        elif len(groups) == 1 and (balance.index < 0 or key[1] in (None, next(iter(groups))[1])):
            first.balances.append(balance)
    return groups


def _settle_statuses(
    parsed: ParsedTable, rows: ClassifiedRows, marks: Mapping[int, Mark], hints: Hints
) -> None:
    """Post the rows that the running balance counts, whatever their status, and leave out failed ones."""
    marked = [row for row in rows.movements if row.index in marks and row.index not in parsed.money.refunded]
    for movement in marked:
        movement.failed = marks[movement.index].cause
    for movement in counted_by_balance(rows.movements):
        movement.pending, movement.failed = False, ""
    if marked:
        _settle_cancellations(parsed, rows, marks, hints)
    failed = [row for row in rows.movements if row.failed and row.index not in rows.skipped]
    parsed.rows.left_out.update(movement.failed for movement in failed)
    rows.movements = [movement for movement in rows.movements if not movement.failed]


def _settle_cancellations(
    parsed: ParsedTable, rows: ClassifiedRows, marks: Mapping[int, Mark], hints: Hints
) -> None:
    """Keep the marked rows that are refunds, and report those that may be."""
    cancellations = Cancellations(rows.movements, marks, parsed.columns, bool(hints.liability))
    verdicts = [
        (row, cancellations.verdict(row)) for row in rows.movements if row.failed and row.index in marks
    ]
    for movement, verdict in verdicts:
        if verdict == "movement":
            movement.failed = ""
        elif verdict == "unclear":
            written = tidy(",".join(parsed.columns.table.rows[movement.index][1]))
            doubt = marks[movement.index].doubt
            rows.skipped[movement.index] = Skipped(movement.row, doubt, written, movement.date)


def _is_empty(rows: ClassifiedRows) -> bool:
    return not (rows.movements or rows.skipped or rows.balances or rows.paid_elsewhere)


def _flip(rows: ClassifiedRows) -> None:
    for movement in rows.movements + rows.paid_elsewhere:
        movement.amount = -movement.amount
    rows.skipped = {at: replace(row, amount=row.amount and -row.amount) for at, row in rows.skipped.items()}


def _posted(movements: Sequence[Movement]) -> list[Movement]:
    return [movement for movement in movements if not (movement.pending or movement.failed)]


def _deduct_fees(parsed: ParsedTable, groups: Sequence[Sequence[Movement]]) -> None:
    """Take the fees off the amounts, if the running balance or the layout shows that they are extra."""
    columns = parsed.columns
    if "fee" not in columns.roles or "gross" in columns.roles:
        return
    net = less_fees(parsed.money.amounts, parsed.money, columns)

    def after_fee(movement: Movement) -> Decimal:
        return movement.amount if (amount := net[movement.index]) is None else amount

    before = sum(chain(_posted(group)).ties for group in groups)
    after = sum(
        chain([replace(one, amount=after_fee(one)) for one in _posted(group)]).ties for group in groups
    )
    if after > before or "fee" in columns.table.layout.columns:
        for movement in parsed.rows.movements:
            movement.amount = after_fee(movement)
    elif after == before and any(
        after_fee(movement) != movement.amount for movement in parsed.rows.movements
    ):
        title = columns.title(columns.roles["fee"])
        parsed.rows.notes.append(
            f"The fees in {title} are taken to be part of the amounts; a layout can say otherwise."
        )


def _move_balances_after(parsed: ParsedTable, tried: Sequence[Movement], hints: Hints) -> None:
    trust_signs = hints.liability is False and parsed.money.form != "unnamed"
    if shows_balance_before(tried, trust_signs):
        for movement in parsed.rows.movements:
            movement.balance = movement.balance_after()


def _sign_by_balance(parsed: ParsedTable, rows: ClassifiedRows) -> None:
    """Give amounts that have no signs at all those of the changes in the running balance."""
    money = parsed.money
    if money.form != "signed" or any(movement.amount < 0 for movement in rows.movements):
        return
    posted = _posted(rows.movements)
    if not chain(posted).breaks or not chain(posted, -1).breaks or not (first := sign_from_balances(posted)):
        return
    money.doubt = ""
    change = [(first.balance or 0) - row.value for row in rows.balances if row.kind == "opening"]
    if change and abs(change[0]) == first.amount:
        first.amount = change[0]
        return
    reason = "its amount has no sign, and no balance before it shows whether money came in or went out"
    rows.skipped[first.index] = Skipped(
        first.row, reason, tidy(",".join(parsed.columns.table.rows[first.index][1])), first.date
    )
    rows.movements.remove(first)


def _signed_rows(parsed: ParsedTable, layout: str, rises: int) -> SignedRows:
    movements = [movement for movement in parsed.rows.movements if not movement.failed]
    money = parsed.money
    # Current accounts name cards too, but not on every row, and their rows are mostly money out.
    cards = [
        cells
        for cells, role in zip(parsed.columns.cells, parsed.columns.named, strict=True)
        if role == "card"
    ]
    positive = [movement for movement in movements if movement.amount > 0]
    card = len(positive) > len(movements) / 2 and any(
        all(cells[one.index] for one in positive) for cells in cards
    )
    # Gross, fee and net are always from the side of the one who is paid.
    usual = parsed.columns.table.layout.signs or ("as-is" if _has_gross_and_net(parsed) else None)
    return SignedRows(
        movements,
        money.form,
        layout,
        usual,
        rises,
        money.by_kind,
        card and money.form == "signed",
        money.doubt,
        money.unknown_words,
    )


def _has_gross_and_net(parsed: ParsedTable) -> bool:
    return {"gross", "amount"} <= parsed.columns.roles.keys()


def _blank_statement(parsed: ParsedTable, layout: str) -> Statement:
    known = parsed.columns.table.layout
    notes = [
        f"{count:,} {'row' if count == 1 else 'rows'} left out as not moving the balance: {reason}."
        for reason, count in sorted(parsed.rows.left_out.items())
    ]
    lacks_funding = known.own_funds and not parsed.columns.roles.keys() & {"funding", "balance"}
    return Statement(
        lines=(),
        problems=(_NO_FUNDING,) if lacks_funding else (),
        usual_currency=known.usual_currency,
        bank=known.bank or parsed.facts.bank,
        start=day_in(parsed.facts.start, parsed.order),
        end=day_in(parsed.facts.end, parsed.order),
        processor=known.processor or _has_gross_and_net(parsed),
        layout=layout,
        dates=parsed.order,
        notes=(*notes, *parsed.rows.notes),
    )


def _statement(
    statement: Statement, builder: LineBuilder, rows: ClassifiedRows, hints: Hints, rises: int
) -> Statement:
    """Fill in a statement. `rises` is 1 if the file's balance rises with money in, -1 if it falls, or 0."""
    owed = hints.liability is not False and (rises < 0 or (not rises and statement.signs == "flipped"))
    running = chain(_posted(rows.movements), -1 if owed else 1)
    ordered = [*running.movements, *(movement for movement in rows.movements if movement.pending)]
    skipped = tuple(row for _, row in sorted(rows.skipped.items()))
    days = [movement.date for movement in running.movements] or [datetime.date.min]
    statement = replace(
        statement,
        first_time=builder.times_on(running.movements, min(days))[0],
        last_time=builder.times_on(running.movements, max(days))[-1],
        lines=builder.lines(ordered, statement.currency),
        skipped=skipped,
        paid_elsewhere=builder.lines(
            sorted(rows.paid_elsewhere, key=lambda row: row.date), statement.currency
        ),
    )
    return with_balances(statement, running, rows.balances, hints.liability, owed if rises or owed else None)
