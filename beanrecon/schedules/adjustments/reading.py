"""The spreads and reversals that a ledger's metadata asks for, each read or refused at its line."""

import datetime
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping

from beancount.core.data import Meta

from beanrecon.core.errors import LedgerError, Refusal
from beanrecon.core.money import Units
from beanrecon.core.periods import month_number, parse_day
from beanrecon.schedules.adjustments.model import Adjustment, Identity, Leg, in_order
from beanrecon.schedules.generated import OpenAccounts
from beanrecon.store.adjustments import ADJUSTMENT_KEYS, GENERATED, REVERSE, SPREAD, VIA, spread_months
from beanrecon.store.loading import Options
from beanrecon.store.roles import is_within, kinds_by_root, root_names
from beanrecon.store.transactions import BookedPosting, BookedTransaction

# By the kind of account that is spread, and whether it is booked after its months: the default `recon-via`.
_DEFAULT_VIA = {
    ("expenses", False): ("assets", "Prepaid", "current-asset"),
    ("expenses", True): ("liabilities", "Accrued", "current-liability"),
    ("income", False): ("liabilities", "DeferredRevenue", "current-liability"),
    ("income", True): ("assets", "AccruedIncome", "current-asset"),
}


class Reader:
    """Reads adjustments. `reconciled` are the accounts that have statements."""

    def __init__(
        self, chart: OpenAccounts, options: Options, renames: Mapping[str, str], reconciled: Collection[str]
    ) -> None:
        self._chart, self._renames, self._reconciled = chart, renames, reconciled
        self._roots, self._kinds = root_names(options), kinds_by_root(options)
        self.errors: list[LedgerError] = []

    def read(self, transactions: Iterable[BookedTransaction]) -> list[Adjustment]:
        """The adjustments, by date. Those that are refused are in `errors`."""
        found = [each for entry in transactions if GENERATED not in entry.meta for each in self._of(entry)]
        found.sort(
            key=lambda each: (each.identity.date, each.months.start, each.months.stop, each.description)
        )
        seen: Counter[tuple[Identity, bool]] = Counter()
        numbered = []
        for each in found:
            key = each.identity, each.is_reversal
            seen[key] += 1
            numbered.append(each._replace(identity=each.identity._replace(repeat=seen[key])))
        return numbered

    def _of(self, entry: BookedTransaction) -> Iterator[Adjustment]:
        marked = [each for each in entry.postings if each.meta and not ADJUSTMENT_KEYS.isdisjoint(each.meta)]
        holders: list[BookedPosting | None] = [*marked] or [None]  # None for the transaction itself
        for posting in holders:
            place = posting.meta if posting and posting.meta and "lineno" in posting.meta else entry.meta
            fields = entry.meta | (posting.meta or {} if posting else {})
            try:
                if REVERSE not in fields:
                    yield self._spread(entry, posting or self._only_posting(entry), fields, place)
                elif SPREAD in fields or VIA in fields:
                    raise Refusal(f"`{REVERSE}` goes with neither `{SPREAD}` nor `{VIA}`. Choose one.")
                elif posting:
                    raise Refusal(f"`{REVERSE}` reverses a whole transaction. Move it above the postings.")
                else:
                    yield self._reversal(entry)
            except Refusal as refusal:
                self.errors.append(LedgerError.at(place, str(refusal)))

    def _kind(self, account: str) -> str:
        return self._kinds.get(account.partition(":")[0], "equity")

    def _only_posting(self, entry: BookedTransaction) -> BookedPosting:
        fitting = [each for each in entry.postings if self._kind(each.account) in ("income", "expenses")]
        if len(fitting) != 1:
            raise Refusal(
                f"This transaction has {len(fitting) or 'no'} postings to income or expenses. "
                f"Put `{SPREAD}` under each such posting that is to be spread."
            )
        return fitting[0]

    def _spread(
        self, entry: BookedTransaction, posting: BookedPosting, fields: Meta, place: Meta
    ) -> Adjustment:
        if SPREAD not in fields:
            raise Refusal(f"`{VIA}` needs `{SPREAD}` beside it. Add the months, or remove it.")
        kind = self._kind(posting.account)
        if kind not in ("income", "expenses"):
            raise Refusal(
                f"`{SPREAD}` is on {posting.account}. Book the amount to income or expenses and put it "
                f"there; `{VIA}` names the account that holds it meanwhile."
            )
        if not posting.units.number:
            raise Refusal(f"The posting to {posting.account} has no amount to spread. Remove `{SPREAD}`.")
        try:
            months = spread_months(fields[SPREAD], entry.date)
        except Refusal as refusal:
            raise Refusal(f"`{SPREAD}`: {refusal}") from refusal
        if VIA in fields:
            via = self._named_via(fields[VIA])
        else:
            in_arrears = months[0] < month_number(entry.date) >= months[-1]
            root, name, role = _DEFAULT_VIA[kind, in_arrears]
            via = self._renames[f"{self._roots[root]}:{name}"]
            self._chart.open_if_missing(via, datetime.date.min, role)
        leg = _leg(posting, SPREAD)
        legs = leg, leg._replace(account=via).with_number(-leg.units.number)
        self._refuse_bank_accounts(legs, f"Name another with `{VIA}`.")
        return Adjustment(Identity(entry.date, legs), False, months, entry, place)

    def _named_via(self, account: object) -> str:
        if not isinstance(account, str) or self._kind(account) not in ("assets", "liabilities"):
            raise Refusal(
                f"`{VIA}` is {account}. Name an account under {self._roots['assets']} or "
                f"{self._roots['liabilities']}."
            )
        for root, name, role in _DEFAULT_VIA.values():
            if account == f"{self._roots[root]}:{name}":
                return self._chart.open_if_missing(account, datetime.date.min, role)
        if account not in self._chart.opens:
            raise Refusal(f"`{VIA}` is {account}, which is not opened. Open it, or correct the name.")
        return account

    def _reversal(self, entry: BookedTransaction) -> Adjustment:
        value = entry.meta[REVERSE]
        if isinstance(value, str) and len(value) == len("YYYY-MM-DD"):
            value = parse_day(value)
        if not isinstance(value, datetime.date):
            raise Refusal(f"`{REVERSE}` is not a date. Write the day of the reversal, like 2026-04-01.")
        if value <= entry.date:
            raise Refusal(f"`{REVERSE}` is {value}, which is not after the transaction. Give a later day.")
        postings = [each for each in entry.postings if each.units.number]
        if not postings:
            raise Refusal(f"This transaction has no amount to reverse. Remove `{REVERSE}`.")
        legs = in_order([_leg(each, REVERSE).with_number(-each.units.number) for each in postings])
        self._refuse_bank_accounts(legs, "Accrue to another, or write the reversal by hand.")
        return Adjustment(Identity(value, legs), True, entry=entry, place=entry.meta)

    def _refuse_bank_accounts(self, legs: Iterable[Leg], remedy: str) -> None:
        for leg in legs:
            if any(is_within(leg.account, account) for account in self._reconciled):
                raise Refusal(
                    f"{leg.account} is reconciled with statements, and an adjustment moves no money. {remedy}"
                )


def _leg(posting: BookedPosting, key: str) -> Leg:
    if posting.cost:
        raise Refusal(f"`{key}` can't move a lot that is held at cost. Write these entries by hand.")
    return Leg(posting.account, Units(*posting.units), Units(*posting.price) if posting.price else None)
