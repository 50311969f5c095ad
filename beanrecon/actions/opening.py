"""An account's opening difference: what may explain it, and booking it to equity."""

import datetime
from collections.abc import Iterable, Sequence
from decimal import Decimal
from itertools import combinations, takewhile
from typing import NamedTuple

from beancount.core import data

from beanrecon.actions.balances import balance_in_words
from beanrecon.actions.change import BOOKED_BY, Change, posting
from beanrecon.books import Books
from beanrecon.core.errors import Refusal
from beanrecon.core.money import TypedBalance, Units, money, money_figure
from beanrecon.core.periods import month_of, months_between
from beanrecon.reconcile.bank_balances import DAY
from beanrecon.reconcile.coverage import Coverage, Opening
from beanrecon.reconcile.problems import Problem
from beanrecon.store.postings import OPENING, Posting, is_opening_account
from beanrecon.store.records import Kind, Record
from beanrecon.store.syntax import OPENED
from beanrecon_importers.remedies import Give, Remedy, Run

_STALE = datetime.timedelta(days=183)  # banks need not honour an older cheque
# The size of a set of uncleared postings -> how many of the latest are tried. More would fit by chance.
_SEARCHED = {1: 500, 2: 40, 3: 15}


class OpeningDifference(NamedTuple):
    """What the bank's balance has more than the books', where an account's reconciliation starts."""

    account: str
    currency: str
    day: datetime.date  # the day before the start
    amount: Decimal
    opening: Opening
    is_liability: bool
    doubt: Problem | None  # missing input that the difference may come from
    earlier: Sequence[Posting]  # from before the start and in no group, the latest first

    @property
    def uncleared(self) -> Sequence[Posting]:
        """The fewest of the earlier postings that would explain all of it if they had not cleared."""
        for size, latest in _SEARCHED.items():
            for some in combinations(self.earlier[:latest], size):
                if sum(row.amount for row in some) == -self.amount:
                    return some
        return ()

    @property
    def explanation(self) -> str:
        """What `uncleared` suggests, or ""."""
        named = [
            f'{row.date} {money_figure(row.amount, row.currency)} "{row.text or row.payee}"'
            for row in self.uncleared
        ]
        return f"It is explained if {' and '.join(named)} had not cleared by {self.day}." if named else ""

    @property
    def bank_balance(self) -> str:
        """The bank's opening balance, for people to read."""
        return balance_in_words(self.opening.amount, self.currency, self.is_liability)

    @property
    def caveat(self) -> str:
        """Why it needs to be confirmed, or "" if the bank states the opening balance itself."""
        if not self.opening.worked_back:
            return ""
        return (
            f"The bank's balance on {self.day}, {self.bank_balance}, is only worked back from a closing "
            f"balance, that of {self.opening.basis.day}. A row missing from the export would go to equity."
        )


def opening_differences(books: Books) -> list[OpeningDifference]:
    """The differences that exist at the start and have lasted since."""
    last = {(proof.account, proof.currency): proof for proof in books.proofs}
    return [
        OpeningDifference(
            *key,
            coverage.start - DAY,
            proof.opening_difference,
            coverage.opening,
            books.is_liability(proof.account),
            _doubt(books, coverage, coverage.opening),
            _earlier_postings(books, coverage),
        )
        for key, proof in last.items()
        if proof.opening_difference and (coverage := books.coverage[key]).opening
    ]


def _earlier_postings(books: Books, coverage: Coverage) -> list[Posting]:
    recent = takewhile(lambda row: row.date < coverage.start, books.postings)
    own = (row for row in recent if (row.account, row.currency) == (coverage.account, coverage.currency))
    free = (row for row in own if row.date >= coverage.start - _STALE and row not in books.group_of)
    return sorted(free, key=lambda row: (row.date, row.id), reverse=True)


def _doubt(books: Books, coverage: Coverage, opening: Opening) -> Problem | None:
    """Missing input in the first month, or before the figure that the opening balance comes from."""
    months = months_between(month_of(coverage.start), month_of(max(coverage.start, opening.basis.day)))
    own = (each for each in books.problems if each.account == coverage.account)
    # A gap after the figure can't have changed it.
    earlier = (each for each in own if each.kind != "gap" or each.first <= opening.basis.day)
    return next((each for each in earlier if any(each.concerns(month=month) for month in months)), None)


def bookable_differences(books: Books, account: str) -> list[OpeningDifference]:
    """An account's opening differences, one for each currency. It is refused if equity can't take them."""
    found = [each for each in opening_differences(books) if each.account == account]
    if not found:
        raise _no_difference(books, account)
    for difference in found:
        if problem := difference.doubt:
            raise Refusal(f"{problem.message} The difference may come from that.", problem.remedy)
    if pad := _absorbing_pad(books, account, min(each.day for each in found) + DAY):
        raise Refusal(
            f"The pad at {books.place(pad.meta)} sets the opening balance of {account}, and would cancel "
            "this entry. Correct the `balance` that follows it."
        )
    return found


def refuse_explained(books: Books, differences: Iterable[OpeningDifference]) -> None:
    """Refuse to put in equity what may be cheques or deposits that had yet to clear."""
    for difference in differences:
        if uncleared := difference.uncleared:
            declare = Run("decide", f"{uncleared[0].id[:8]} outstanding", books.path.name)
            others = "".join(f" and likewise for {row.id[:8]}" for row in uncleared[1:])
            raise Refusal(
                f"{difference.account} starts {money(difference.amount, difference.currency)} apart. "
                f"{difference.explanation}",
                Remedy("If so, {}{}. If not, {}.", declare, others, Give("anyway")),
            )


def _no_difference(books: Books, account: str) -> Refusal:
    own = [proof for proof in books.proofs if proof.account == account]
    if any(proof.opening_difference is not None for proof in own):
        text = f"{account} starts at the same balance as the books, so there is no opening difference."
        later = next((proof for proof in own if proof.unexplained), None)
        return Refusal(f"{text} The difference arises in {later.month}." if later else text)
    problem = next((each for each in books.problems if each.account == account), None)
    if problem and any(proof.statement_balance is not None for proof in own):
        return Refusal(f"{problem.message} So the bank's opening balance is not known.", problem.remedy)
    return Refusal(f"{account} has no statement with a balance, so there is no opening difference to book.")


def book_opening(
    books: Books,
    differences: Sequence[OpeningDifference],
    confirmed: Sequence[TypedBalance] = (),
    equity: str = "",
    why: str = "",
) -> Change:
    """Book opening differences to equity. `confirmed` has the paper statement's opening balances."""
    change = Change()
    for difference in differences:
        _check_confirmed(difference, confirmed)
        balance = Units(difference.amount, difference.currency)
        change += opening_entry(books, difference.account, difference.day, balance, equity, why)
    return change


def opening_entry(
    books: Books, account: str, day: datetime.date, balance: Units, equity: str = "", why: str = ""
) -> Change:
    """Book an opening balance against equity, on that day or as soon after as the accounts are open."""
    root = books.options["name_equity"]
    usual = (name for name in sorted(books.opens, key=_prefers_opening) if is_opening_account(name, root))
    equity = equity or next(usual, f"{root}:{books.options['account_previous_balances']}")
    opens = [books.opens[name] for name in (account, equity) if name in books.opens]
    day = max([day, *(each.date for each in opens if OPENED not in each.meta)])
    amount, currency = balance
    record = Record(Kind.BOOKING, "opening", day, {"text": f"{account} {amount:f} {currency}"}, why)
    postings = [posting(account, amount, currency), posting(equity, -amount, currency)]
    meta = {BOOKED_BY: record.id, OPENING: True}
    entry = data.Transaction(meta, day, "*", None, "Opening balance", frozenset(), frozenset(), postings)
    return Change([record], [entry], opens=[] if equity in books.opens else [equity])


def _prefers_opening(account: str) -> tuple[bool, str]:
    """A sort key that puts Equity:Opening-Balances before Equity:Closing-Balances."""
    return "opening" not in account.casefold(), account


def _check_confirmed(difference: OpeningDifference, confirmed: Sequence[TypedBalance]) -> None:
    currency, bank = difference.currency, difference.opening.amount
    typed = [each.amount(currency, difference.is_liability) for each in confirmed if each.fits(currency)]
    if typed and bank not in typed:
        paper = balance_in_words(typed[0], currency, difference.is_liability)
        raise Refusal(
            f"The paper statement starts at {paper}, and the imported rows at {difference.bank_balance}. "
            f"Rows of {money(bank - typed[0], currency)} are missing from the export, or a balance is "
            "mistyped. That doesn't belong in equity: import a complete export."
        )
    if not typed and difference.opening.worked_back:
        remedy = Remedy(
            "To confirm it, {} with the paper statement's previous balance.", Give("confirm", "BALANCE")
        )
        raise Refusal(difference.caveat, remedy)


def _absorbing_pad(books: Books, account: str, start: datetime.date) -> data.Pad | None:
    """The pad that fills the account up to its first balance assertion from `start` on."""
    pad = None
    for entry in books.entries:
        if isinstance(entry, data.Pad | data.Balance) and entry.account == account:
            if isinstance(entry, data.Balance) and entry.date >= start:
                break
            pad = entry if isinstance(entry, data.Pad) else None
    return pad
