"""The trial balance and the general ledger. Both are at cost, and convert no currency."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from decimal import Decimal

from beancount.core.data import Posting, Transaction

from beanrecon.core.money import ZERO, round_money, units_of, without_residue
from beanrecon.core.periods import Period
from beanrecon.core.tables import Cells, HeadingRow, Table, TotalRow
from beanrecon.reports.financial_statements import remainder_caption
from beanrecon.reports.totals import Totals, at_cost
from beanrecon.store.roles import KINDS

_Key = tuple[str, str]  # account and currency


class GeneralLedger:
    """A period's postings by account, with the balances before them.

    Income and expenses start the period at zero: what came before is one balance of earlier earnings.
    """

    def __init__(self, totals: Totals, period: Period, equity_root: str) -> None:
        self._roles, self._period, self._equity_root = totals.roles, period, equity_root
        self._opening: dict[_Key, Decimal] = defaultdict(Decimal)
        self._postings: dict[_Key, list[tuple[Transaction, Posting, Decimal]]] = defaultdict(list)
        self._with_lots: set[_Key] = set()
        # Currency -> what conversions left over before the period, and in it.
        self._conversions: dict[str, list[Decimal]] = defaultdict(lambda: [ZERO, ZERO])
        for entry in totals.transactions:
            if entry.date <= period.end:
                self._add(entry)

    def _add(self, entry: Transaction) -> None:
        in_period = entry.date >= self._period.start
        converts = any(each.price and not each.cost for each in entry.postings)
        for posting in entry.postings:
            number, currency = at_cost(posting)
            key = posting.account, currency
            if posting.cost:
                self._with_lots.add(key)
            if converts:
                self._conversions[currency][1 if in_period else 0] -= number
            if in_period:
                self._postings[key].append((entry, posting, number))
            elif self._roles[posting.account].kind in ("income", "expenses"):
                self._opening[f"{self._equity_root}: earlier earnings", currency] += number
            else:
                self._opening[key] += number

    def _keys(self) -> list[_Key]:
        keys = {*self._postings, *(key for key, amount in self._opening.items() if amount)}
        return sorted(keys, key=lambda key: (KINDS.index(self._roles[key[0]].kind), key))

    def trial_balance(self) -> Table:
        """Each account's opening balance, movement and closing balance, with each currency's totals."""
        keys = self._keys()
        rows = [
            row
            for currency in sorted({currency for _, currency in keys})
            for row in self._trial_rows([account for account, each in keys if each == currency], currency)
        ]
        header = ("Account", "Currency", "Opening", "Movement", "Closing")
        notes = ["Debits are positive and credits negative. Holdings are at cost."]
        return Table("trial-balance", "Trial balance", header, rows, notes)

    def _trial_rows(self, accounts: Sequence[str], currency: str) -> Iterator[Cells]:
        def figures(opening: Decimal, movement: Decimal) -> list[Decimal]:
            first, last = round_money(opening, currency), round_money(opening + movement, currency)
            return [first, last - first, last]

        lines = {}
        for account in accounts:
            movement = sum((number for *_, number in self._postings.get((account, currency), ())), ZERO)
            lines[account] = figures(self._opening.get((account, currency), ZERO), movement)
        lines[f"{self._equity_root}: currency conversions"] = figures(*self._conversions[currency])
        left = [-sum(column, ZERO) for column in zip(*lines.values(), strict=True)]
        lines[remainder_caption(currency, *left)] = figures(left[0], left[1])
        yield from ((caption, currency, *each) for caption, each in lines.items() if any(each))
        zero = round_money(ZERO, currency)
        for caption, side in (("Total debits", max), ("Total credits", min)):
            sums = [
                sum((side(each, zero) for each in column), zero)
                for column in zip(*lines.values(), strict=True)
            ]
            yield TotalRow((caption, currency, *sums))

    def postings(self) -> Table:
        """Every posting of the period under its account, with a running balance."""
        header = (
            "Account",
            "Currency",
            "Date",
            "Payee",
            "Narration",
            "Other side",
            "Debit",
            "Credit",
            "Balance",
        )
        rows = [row for key in self._keys() for row in self._account_rows(key)]
        return Table("general-ledger", "General ledger", header, rows)

    def _account_rows(self, key: _Key) -> Iterator[Cells]:
        account, currency = key
        has_lots = key in self._with_lots

        def shown(amount: Decimal) -> Decimal:
            """A cost that beancount worked out has 28 digits. An amount that was written stays as it is."""
            return round_money(amount, currency) if has_lots else without_residue(amount, currency)

        balance, debits, credits = self._opening.get(key, ZERO), ZERO, ZERO
        yield HeadingRow(
            (*key, self._period.start, None, "Opening balance", None, None, None, shown(balance))
        )
        for entry, posting, number in self._postings.get(key, ()):
            balance += number
            narration = entry.narration
            if posting.cost:
                narration = (
                    f"{narration} ({units_of(posting).number:f} {units_of(posting).currency})".lstrip()
                )
            others = ", ".join(
                dict.fromkeys([each.account for each in entry.postings if each.account != account])
            )
            if number >= 0:
                debits += number
                yield (*key, entry.date, entry.payee, narration, others, shown(number), None, shown(balance))
            else:
                credits -= number
                yield (*key, entry.date, entry.payee, narration, others, None, shown(-number), shown(balance))
        sums = shown(debits), shown(credits), shown(balance)
        yield TotalRow((*key, self._period.end, None, "Closing balance", None, *sums))
