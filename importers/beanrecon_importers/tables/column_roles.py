"""Giving each column of a table its role."""

import datetime
import re

from beanrecon_importers import currencies
from beanrecon_importers.amounts import BLANKS, figure
from beanrecon_importers.dates import readings
from beanrecon_importers.model import Hints
from beanrecon_importers.tables.amount_columns import find_amount_columns
from beanrecon_importers.tables.cancellations import tells_accepted_from_cancelled
from beanrecon_importers.tables.columns import Columns
from beanrecon_importers.tables.grid import DATE_ROLES, Table
from beanrecon_importers.words import fold, meaning

_ACCOUNT_NUMBER = re.compile(r"[-0-9A-Z .*']*").fullmatch
_SIX_DIGITS = re.compile("[0-9]{6}").fullmatch
_IBAN_LIKE = re.compile(r"[A-Z]{2}[0-9]{2}[0-9A-Z]{11,30}").fullmatch


def columns_of(table: Table, hints: Hints, near: datetime.date | None) -> Columns:
    """Return the columns with their roles. Raises `StatementError` if date or amount isn't found."""
    columns = Columns.of(table)
    _follow_layout(columns)
    _find_dates(columns, hints, near)
    columns.sample_dated_rows()
    find_amount_columns(columns)
    _find_currency(columns)
    _find_status(columns)
    _find_account(columns)
    _find_direction(columns)
    for role in ("cheque", "reference", "id", "payout", "opening", "closing"):
        columns.offer(role, [at for at in columns.free(role) if any(columns.cells[at])])
    _find_text(columns)
    _find_details(columns)
    return columns


def _follow_layout(columns: Columns) -> None:
    layout = columns.table.layout
    for role, places in layout.columns.items():
        found = columns.find(places)
        if role == "description":
            columns.text = found
        elif role == "tender":
            columns.tenders = found
        elif places and not found and role in ("amount", "debit", "credit", "gross", "direction", "funding"):
            raise columns.refusal(
                f'the layout "{layout.name}" takes the {role} from a column that is missing'
            )
        else:
            columns.offer(role, found)


def _find_dates(columns: Columns, hints: Hints, near: datetime.date | None) -> None:
    named = [
        at
        for at in columns.free(*DATE_ROLES)
        if columns.mostly(at, lambda cell: readings(cell, named=True, near=near), share=0.1)
    ]
    # A time of day such as 093012 passes for a date, so short numbers count only if nothing else does.
    named = [at for at in named if not columns.mostly(at, _SIX_DIGITS)] or named
    # Of two dates under one name, the later is the day of posting.
    if (
        len(named) > 1
        and columns.names[named[0]] == columns.names[named[1]]
        and _is_later(columns, named[1], named[0])
    ):
        named[:2] = named[1], named[0]
    unnamed = [at for at in columns.free("") if columns.has_dates(at)]
    # Digits that pass for a date may be a reference, so columns of written dates come first.
    unnamed.sort(key=lambda at: columns.mostly(at, str.isdigit))
    if len(unnamed) > 1 and _is_later(columns, unnamed[1], unnamed[0]):
        # A card posts after the purchase, and a row that hasn't posted has only its first date.
        unposted = any(
            readings(first) and second in BLANKS
            for first, second in zip(columns.cells[unnamed[0]], columns.cells[unnamed[1]], strict=True)
        )
        if hints.liability or unposted:
            unnamed[:2] = unnamed[1], unnamed[0]
    # A value date is the posting date only when the file has nothing else.
    values = [at for at in named if columns.named[at] == "value_date"]
    found = [at for at in named if at not in values] + unnamed + values
    times = [at for at in columns.free("time") if columns.has_dates(at)]
    # In a short table, footers may outnumber the dates.
    few = [at for at in columns.free("") if columns.mostly(at, readings, share=0.1)]
    # A header that is out of line puts the name of the date over a column without dates.
    filled = [at for at in columns.free(*DATE_ROLES) if columns.mostly(at, _has_digits, share=0.1)]
    columns.offer("date", found or times or filled or few or columns.free(*DATE_ROLES))
    if "date" not in columns.roles:
        raise columns.refusal("no column holds dates")
    others = [
        at
        for at in found
        if at != columns.roles["date"] and (at in named or not columns.mostly(at, str.isdigit))
    ]
    columns.offer("purchased", sorted(others, key=lambda at: columns.named[at] != "purchased"))


def _is_later(columns: Columns, one: int, other: int) -> bool:
    pairs = [
        (readings(a), readings(b))
        for a, b in zip(columns.cells[one][:200], columns.cells[other], strict=False)
        if a != b
    ]
    return bool(pairs) and all(
        any(order in b and 0 < (a[order] - b[order]).days < 15 for order in a) for a, b in pairs if a and b
    )


def _find_currency(columns: Columns) -> None:
    money = [columns.roles[role] for role in ("amount", "gross", "debit", "credit") if role in columns.roles]
    if any(map(columns.unit, money)):
        return
    columns.offer(
        "currency", [at for at in columns.free("billed_currency") if columns.mostly(at, _is_currency)]
    )
    found = [at for at in columns.free("currency") if columns.mostly(at, _is_currency)]
    found += [
        at for at in columns.free("", "value_date") if columns.mostly(at, currencies.CODES.__contains__, 0.9)
    ]

    def distance(at: int) -> tuple[int, bool]:
        return min((abs(at - other), at < other) for other in money)

    # A currency after a foreign amount is that amount's, as is one before it that doesn't touch ours.
    foreign = [at for at in columns.free("foreign", "amount") if columns.has_figures(at)]
    own = [at for at in found if at - 1 not in foreign and (distance(at)[0] == 1 or at + 1 not in foreign)]
    columns.offer("currency", sorted(own, key=distance))


def _is_currency(cell: str) -> bool:
    return bool(re.fullmatch(r"[A-Za-z]{3,5}|\W", cell)) or currencies.is_unit(cell)


def _find_status(columns: Columns) -> None:
    named = [
        at
        for at in columns.free("status")
        if any(meaning("statuses", cell) for cell in set(columns.cells[at]))
    ]
    unnamed = [
        at
        for at in columns.free("", "kind")
        if columns.mostly(at, lambda cell: " " not in cell and meaning("statuses", cell), 1)
        or tells_accepted_from_cancelled(columns, at)
    ]
    columns.offer("status", named + unnamed)


def _find_account(columns: Columns) -> None:
    """Find the account's own number, which is never blank and is either first or constant."""
    for at in columns.free("account"):
        cells = [
            cell for cell, day in zip(columns.cells[at], columns["date"], strict=True) if day[:1].isdigit()
        ]
        numbers = set(cells)
        if not numbers or not all(
            _ACCOUNT_NUMBER(cell) and sum(map(str.isdigit, cell)) >= 4 for cell in numbers
        ):
            continue
        leading = at < max(columns.roles["date"], 3) and all(
            sum(map(str.isdigit, cell)) >= 6 for cell in numbers
        )
        if (len(numbers) == 1 and len(cells) > 3) or (
            leading and (at < columns.roles["date"] or len(numbers) == 1)
        ):
            columns.offer("account", [at])


def _find_direction(columns: Columns) -> None:
    """Find the column that says debit or credit, or else one that names kinds of movement."""
    if "amount" not in columns.roles or columns.table.layout.signs:
        return
    columns.offer("direction", [at for at in columns.free("direction") if any(columns.cells[at])])
    # The only column of words holds the descriptions, even if they are "Deposit" and "Withdrawal".
    wordy = [at for at in columns.free("", "description", "payee", "memo") if _is_wordy(columns, at)]
    candidates = [at for at in columns.free("kind", "", "description", "status") if wordy != [at]]
    columns.offer("direction", [at for at in candidates if _has_only_sides(columns, at)])
    if "direction" not in columns.roles:
        columns.offer(
            "kind", [at for at in candidates if columns.named[at] in ("kind", "") and _has_kinds(columns, at)]
        )


def _has_only_sides(columns: Columns, at: int) -> bool:
    words = set(columns.cells[at]) - {""}
    if words == {"+", "-"}:
        return True
    sides = [meaning("sides", word) for word in set(columns.sample(at))]
    if {"debit", "credit"} <= {
        side.removesuffix("_letter") for side in sides
    }:  # a third word may mark transfers
        sides = [side for side in sides if side != "neutral"]
    certain = all(side in ("debit", "credit", "debit_letter", "credit_letter") for side in sides)
    return bool(sides) and certain and (len(sides) > 1 or "letter" not in sides[0])


def _has_kinds(columns: Columns, at: int) -> bool:
    sides = [meaning("sides", word) for word in set(columns.sample(at))]
    return len(sides) < 30 and any(side in ("debit", "credit", "debit_kind", "credit_kind") for side in sides)


def _find_text(columns: Columns) -> None:
    """Find the description's columns, by name if possible, so that overlapping files read the same."""
    payees = columns.free("payee")
    in_layout = [at for at in columns.text if columns.named[at] == "payee"]
    if not columns.text:
        named = [columns.roles["payee"]] if "payee" in columns.roles else []
        # Notes are the customer's to edit, so they count only when the bank says nothing.
        texts = [columns.free("description"), columns.free("memo")]
        for found in (payees, *texts) if any(texts) else (payees, columns.free("note")):
            named += sorted(filter(columns.sample, found), key=lambda at: _name_order(columns.names[at]))
        if "description" not in columns.named and "reference" in columns.roles:
            reference = columns.roles["reference"]
            if columns.mostly(reference, lambda cell: " " in cell or cell.isalpha()):
                named.append(reference)
        if not {"description", "payee"} & set(columns.named):
            named = _unnamed_text(columns) + named
        columns.text = named
    kinds = [at for at, role in enumerate(columns.named) if role == "kind"]
    columns.spare = kinds[:1] + _unnamed_text(columns)
    # Of a payer's and a payee's column, either may name the account's owner.
    columns.offer("payee", payees if len(payees) == 1 else [])
    if columns.table.layout.own_funds:
        columns.offer("payee", in_layout)


def _find_details(columns: Columns) -> None:
    """Find the columns that help to book a row: category, card, foreign amount and counterparty."""
    for role in ("category", "card", "counterparty_account"):
        filled = [at for at in columns.free(role) if columns.sample(at)]
        columns.offer(role, [at for at in filled if role == "category" or columns.mostly(at, _has_digits)])
    if columns.wants("card"):
        holders = columns.free("cardholder", "card")
        columns.offer("cardholder", [at for at in holders if _is_wordy(columns, at)])
    # Account numbers that differ from row to row, and are not this account's, are the other party's.
    numbers = [at for at in columns.free("account") if columns.mostly(at, _ACCOUNT_NUMBER, 0.9)]
    numbers += [at for at in columns.free("") if columns.mostly(at, _IBAN_LIKE, 0.9)]
    columns.offer("counterparty_account", [at for at in numbers if len(set(columns.sample(at))) > 1])
    for at in columns.free("foreign", "amount"):
        if not columns.has_figures(at) or not columns.wants("foreign_amount"):
            continue
        units = [other for other in columns.free("foreign", "currency", "") if columns.has_currencies(other)]
        if units or any(found.unit for cell in columns.sample(at) if (found := figure(cell))):
            columns.offer("foreign_amount", [at])
            columns.offer("foreign_currency", sorted(units, key=lambda other: (abs(other - at), other < at)))


def _has_digits(cell: str) -> bool:
    return any(map(str.isdigit, cell))


def _unnamed_text(columns: Columns) -> list[int]:
    """Return the columns of words with unknown names, less those of account numbers and currencies."""
    return [
        at
        for at in columns.free("")
        if _is_wordy(columns, at)
        and not columns.mostly(at, lambda cell: _IBAN_LIKE(cell) or cell in currencies.CODES, 0.9)
    ]


def _name_order(name: str) -> str:
    """Return a key that sorts "Text 2" before "Text 10", wherever the columns stand."""
    return re.sub("[0-9]+", lambda number: number[0].zfill(4), fold(name))


def _is_wordy(columns: Columns, at: int) -> bool:
    return columns.mostly(
        at, lambda cell: any(map(str.isalpha, cell)) and not figure(cell) and not readings(cell)
    )
