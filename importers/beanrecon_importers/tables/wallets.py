"""Which rows of a wallet's export moved its balance, and which were paid straight from a card or bank."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from beanrecon_importers.amounts import BLANKS
from beanrecon_importers.tables.columns import Columns
from beanrecon_importers.tables.directions import no_direction, side_of
from beanrecon_importers.tables.row_amounts import RowAmounts
from beanrecon_importers.words import fold, meaning, quoted

# How Alipay and WeChat Pay word a move into or out of a savings fund. An end that is not named is in the
# column that says what paid.
_TRANSFERS = (
    re.compile(r"转入(?P<target>[^-]+)-来自(?P<source>.+)"),
    re.compile(r"(?P<source>[^-]+)-?转出-?[到至](?P<target>.+)"),
    re.compile(r"(?P<target>[^-]+)-[^-]*转入"),
    re.compile(r"转账收款到(?P<target>.+)"),
)
_LONGEST_WORDING = 80


@dataclass(frozen=True, slots=True)
class _Row:
    index: int
    wording: Sequence[str]  # the cells that say what kind of row it is
    kind: str  # their meaning in the word list's section for wallets
    funding: str


def apply_funding(money: RowAmounts, columns: Columns) -> None:
    """Sign a wallet's amounts, and mark the rows that didn't move its balance."""
    wallet = _Wallet(money, columns)
    places = [at for at, role in enumerate(columns.named) if role in ("kind", "description")]
    rows = []
    for index, funding in enumerate(_fundings(columns)):
        wording = [columns.cells[at][index][:_LONGEST_WORDING] for at in places]
        kind = next(filter(None, (meaning("wallets", cell) for cell in wording)), "")
        rows.append(_Row(index, wording, kind, funding))
    _find_refunded(money, columns, rows)
    for row in rows:
        if money.amounts[row.index] is not None:
            wallet.place(row)
    if "direction" in columns.roles:
        money.form = "directed"


def _fundings(columns: Columns) -> Sequence[str]:
    """Return what paid for each row. Where the layout says which rows are `funded`, the rest have none."""
    fundings = columns["funding"]
    for name, test in columns.table.layout.funded.items():
        for at in columns.find([name]):
            rows = zip(fundings, columns.cells[at], strict=True)
            fundings = [funding if test.fullmatch(cell) else "" for funding, cell in rows]
    return fundings


def _find_refunded(money: RowAmounts, columns: Columns, rows: Sequence[_Row]) -> None:
    """Mark the orders that are closed because they were refunded. Both payment and refund took place."""
    ids, statuses, directions = columns["id"], columns["status"], columns["direction"]
    closed = [row for row in rows if meaning("statuses", statuses[row.index]) == "void"]
    refunds = [
        row for row in rows if row.kind == "received" and meaning("statuses", statuses[row.index]) != "void"
    ]
    # A refund's id is the order's with a suffix. Without ids, it has the order's amount.
    orders = {re.split("[_*]", ids[row.index])[0] for row in refunds} - {""}
    unclaimed = {(money.amounts[row.index], row.funding) for row in refunds}
    for row in closed:
        payment = money.amounts[row.index], row.funding
        was_paid = side_of(directions[row.index]) < 0 and (row.funding or "funding" not in columns.roles)
        if was_paid and (ids[row.index] in orders or payment in unclaimed):
            money.refunded.add(row.index)
            unclaimed.discard(payment)


class _Wallet:
    def __init__(self, money: RowAmounts, columns: Columns) -> None:
        self.money, self.columns = money, columns
        self.own_funds = columns.table.layout.own_funds
        self.directions, self.destinations = columns["direction"], columns["destination"]

    def place(self, row: _Row) -> None:
        """Give the row its sign and its account."""
        amount = self.money.amounts[row.index] or 0
        if "direction" not in self.columns.roles:
            side = 1 if amount > 0 else -1
        elif not (side := side_of(self.directions[row.index])):
            self._place_neutral(row)
            return
        if side > 0 and "destination" in self.columns.roles:
            self._post(row, side, self.destinations[row.index], "destination")
        elif side > 0 and row.kind == "top_up":
            self._sign(row, side)
        else:
            self._post(row, side, row.funding)

    def _place_neutral(self, row: _Row) -> None:
        """Place a row that the wallet counts as neither income nor spending."""
        transfers = (found for cell in row.wording for form in _TRANSFERS if (found := form.fullmatch(cell)))
        if row.kind != "received" and (transfer := next(transfers, None)):
            source = transfer.groupdict().get("source", row.funding)
            side = int(self._is_own(transfer["target"])) - int(self._is_own(source))
            if side:
                self._sign(row, side)
            elif self._is_own(source):
                self.money.left_out[row.index] = "it is a move between the wallet's own funds"
            else:
                self.money.left_out[row.index] = "it is a move between two other accounts"
        elif row.kind in ("top_up", "withdrawal"):
            self._sign(row, 1 if row.kind == "top_up" else -1)
        elif row.kind in ("received", "spent"):
            self._post(row, 1 if row.kind == "received" else -1, row.funding)
        elif not self.money.amounts[row.index]:
            self.money.left_out[row.index] = "its amount is zero"
        else:
            self.money.reject(row.index, no_direction(self.directions[row.index]))

    def _post(self, row: _Row, side: int, account: str, role: str = "funding") -> None:
        """Post a payment or receipt to the wallet, or to the other account that the row names."""
        parts = [part for part in re.split("[&+]", account) if not _is_discount(part)]
        own = [self._is_own(part) for part in parts]
        self._sign(row, side)
        if all(own):
            return
        if any(own):
            self.money.reject(
                row.index, f"it was paid by {quoted(account)}, and nothing says how much came from each"
            )
            return
        self.money.left_out[row.index] = (
            f"{self.columns.title(self.columns.roles[role])} is {quoted(account)}"
        )
        self.money.paid_elsewhere.add(row.index)

    def _sign(self, row: _Row, side: int) -> None:
        amount = self.money.amounts[row.index]
        self.money.amounts[row.index] = amount and side * abs(amount)

    def _is_own(self, account: str) -> bool:
        return account in BLANKS or fold(account) in ("", *self.own_funds)


def _is_discount(part: str) -> bool:
    """Return whether a part of a payment is a coupon or the like. A card's name has its digits."""
    return not re.search("[0-9]{4}", part) and meaning("wallet_funds", part) == "discount"
