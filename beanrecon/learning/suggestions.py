"""Suggest the whole entry for a statement line."""

import datetime
from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from dataclasses import dataclass, field, replace
from decimal import Context
from functools import cached_property

from beancount.core.amount import Amount

from beanrecon.books import Books
from beanrecon.core.merchants import names_nobody
from beanrecon.core.money import decimals_written
from beanrecon.learning.accounts import RECEIPT, AccountModel, RankedAccount, Vote
from beanrecon.learning.details import Details, Habits
from beanrecon.learning.history import Observation, Precedent, ProposedLeg, observe, read_precedents
from beanrecon.learning.keywords import Keywords
from beanrecon.learning.loans import Instalment, LoanAccounts
from beanrecon.learning.neighbours import PrecedentIndex
from beanrecon.learning.refunds import Refund, refund_of
from beanrecon.learning.shapes import Division
from beanrecon.learning.splits import Splitter
from beanrecon.learning.wording import phrase_of
from beanrecon.store.roles import Roles, account_words, name_in_words
from beanrecon.store.statements import BankLine

_PAYMENTS_OF_A_PARTY = 24
_PRICE_DIGITS = Context(prec=14)
_PROCESSING = ("processing", "processor", "merchant", "payment", "card")  # in the name of a fees account


@dataclass(frozen=True, slots=True)
class Suggestion:
    """The likeliest entry for a line. It has no account and no legs if there is nothing to go by."""

    account: str | None  # the main one: a loan's, else that which takes most
    confidence: float  # the chance that every leg is right
    runners_up: tuple[RankedAccount, ...]
    reason: str
    would_confirm: str
    payee: str = ""  # what the books call this party, if they know it
    narration: str | None = None  # None if the user has no habit, so that the bank's text serves
    tags: frozenset[str] = frozenset()
    metadata: Mapping[str, object] = field(default_factory=dict)
    legs: tuple[ProposedLeg, ...] = ()  # they balance the line
    by_size_alone: bool = False  # no word or label of the line points to the account

    @property
    def details(self) -> Details:
        """What the entry says beside its amounts."""
        return Details(self.payee, self.narration, self.tags, self.metadata)


NO_SUGGESTION = Suggestion(None, 0.0, (), "Nothing in the books points to an account.", RECEIPT)

Allowed = Callable[[BankLine, str], bool]  # whether an account can take a posting for a line


class Suggester:
    """What a ledger's history says about new lines."""

    def __init__(
        self,
        precedents: Iterable[Precedent],
        keywords: Keywords | None = None,
        loans: LoanAccounts | None = None,
        allowed: Allowed = lambda line, account: True,
        unbooked: Sequence[BankLine] = (),
    ) -> None:
        """`unbooked` has the lines that wait, oldest first. A loan's balance counts its earlier ones."""
        self._index = PrecedentIndex(precedents)
        self._keywords = keywords or Keywords()
        self._accounts = AccountModel(self._index, self._keywords)
        self._loans, self._allowed, self._unbooked = loans, allowed, unbooked
        self._suggestions: dict[BankLine, Suggestion] = {}
        self._splitters: dict[tuple[tuple[Precedent, ...], str], Splitter] = {}
        self._payers: dict[tuple[tuple[str, ...], str], list[BankLine]] = {}
        self._habits: dict[tuple[Precedent, ...], Habits] = {}

    def for_party(self, party: str, newer: Iterable[Precedent], allowed: Allowed) -> "Suggester":
        """One that knows only a party's latest payments and some newer ones, and so is quick to make."""
        own = [each for each in self._index.all if each.phrase.party == party][-_PAYMENTS_OF_A_PARTY:]
        return Suggester([*own, *newer], self._keywords, self._loans, allowed, self._unbooked)

    def suggest(self, line: BankLine) -> Suggestion:
        """The entry for a line."""
        if line not in self._suggestions:
            self._suggestions[line] = self._suggestion(line, lambda account: self._allowed(line, account))
        return self._suggestions[line]

    def suggest_without(self, line: BankLine, accounts: Iterable[str]) -> Suggestion:
        """The entry for a line, given that these accounts are not in it."""
        barred = set(accounts)
        return self._suggestion(line, lambda name: name not in barred and self._allowed(line, name))

    def usual_account(self, line: BankLine, other_side: str) -> RankedAccount | None:
        """Where lines like this one have gone, even if that account can't take this line's currency.

        Payments from the account of the line's possible other side don't count: a wallet's purchase from a
        shop says nothing of the bank's line that funded it, though both name the shop.
        """
        seen = observe(line)
        vote = self._accounts.vote(seen, lambda account: account != line.account)
        if vote is None or {each.bank_account for each in self._index.dealings(seen, vote.account)} == {
            other_side
        }:
            return None
        return RankedAccount(vote.account, vote.confidence)

    def booked_days(self, line: BankLine) -> list[datetime.date]:
        """The date of each entry that has a line's party and amount."""
        party = self._index.neighbours(observe(line).phrase).party
        return [each.date for each in party if each.amount == line.amount]

    def splits_into(self, accounts: Set[str]) -> bool:
        """Whether any split entry has a leg on one of these accounts."""
        return not accounts.isdisjoint(self._in_splits)

    @cached_property
    def _in_splits(self) -> set[str]:
        return {account for each in self._index.all if each.is_split for account in each.amounts}

    def fee_account(self, line: BankLine, clearing: str) -> str:
        """The account for what a processor kept of a payout, or "" if the user books that apart."""
        if dealings := self._index.dealings(observe(line), clearing):
            fees = [(amount, name) for name, amount in dealings[-1].amounts.items() if amount > 0]
            return max(fees)[1] if fees else ""
        by_party = self._keywords.accounts_for(observe(line).phrase.words, outgoing=True)
        ranked = [
            (name in by_party, not account_words(name).isdisjoint(_PROCESSING), strength, name)
            for name, (strength, _) in self._keywords.accounts_for(["fee"], outgoing=True).items()
            if self._allowed(line, name)
        ]
        return max(ranked)[-1] if ranked else ""

    def details(self, line: BankLine, account: str) -> Details:
        """The payee, narration, tags and metadata for a line that goes mainly to this account."""
        seen = observe(line)
        dealings, neighbours = self._index.dealings(seen, account), self._index.neighbours(seen.phrase)
        if names_nobody(line.text):
            # "CHECK 1004" is anybody's: go by the amount, unless all such lines have been one payee's.
            same = tuple([each for each in dealings if each.amount == line.amount])
            dealings = same or (dealings if len({each.payee for each in dealings}) == 1 else ())
        elif neighbours.is_new_service or neighbours.is_other_payee:
            return Details()
        if not dealings:
            return Details(self._payee(seen))
        if dealings not in self._habits:
            self._habits[dealings] = Habits(dealings)
        details = self._habits[dealings].details(seen)
        if neighbours.party or names_nobody(line.text):
            return details
        return Details(details.payee)  # those entries share only a word with it, and are about other things

    def _payee(self, line: Observation) -> str:
        """What the books call a line's party, whatever the account, if they have one name for it."""
        neighbours = self._index.neighbours(line.phrase).all
        payees = {each.payee for likeness, each in neighbours if likeness > 0.95}
        return payees.pop() if len(payees) == 1 and not names_nobody(line.texts[0]) else ""

    def _suggestion(self, line: BankLine, allowed: Callable[[str], bool]) -> Suggestion:
        seen = observe(line)
        if (refund := refund_of(seen, self._index)) and (found := self._refunded(line, refund, allowed)):
            return found
        vote = self._accounts.vote(seen, allowed)
        if vote is None:
            return replace(NO_SUGGESTION, payee=self._payee(seen))
        dealings = self._index.dealings(seen, vote.account) or self._with_same_amount(seen, vote.account)
        division = self._splitter(dealings, vote.account).divide(
            seen, allowed, lambda: self._instalments(line, vote.account)
        )
        legs = _legs(line, division, dealings or self._made_in(seen, line.foreign_currency))
        if dealings and dealings[-1].converted_to and not legs[0].price:
            note = f"The last one was booked in {dealings[-1].converted_to}, and the line has no such amount."
            division = division._replace(
                chance=division.chance / 2, reason=f"{division.reason} {note}".strip()
            )
        return _combined(vote, division, legs, self.details(line, vote.account))

    def _refunded(self, line: BankLine, refund: Refund, allowed: Callable[[str], bool]) -> Suggestion | None:
        """The entry that the purchase had, or would have had, the other way round."""
        vote = refund.vote() or self._accounts.vote(refund.as_purchase, allowed)
        if vote is None or not allowed(vote.account):
            return None
        dealings = refund.like_purchases(self._index, vote.account)
        division = self._splitter(dealings, vote.account).divide(refund.as_purchase, allowed)
        division = division._replace(
            amounts={name: -amount for name, amount in division.amounts.items()},
            chance=division.chance * refund.chance,
            model=None,
        )
        details = self.details(line, vote.account)
        details = details._replace(payee=details.payee or Habits(dealings).payee)
        vote = vote._replace(reason=f"{refund.reason} {vote.reason}".rstrip())
        return _combined(vote, division, _legs(line, division, dealings), details)

    def _splitter(self, dealings: tuple[Precedent, ...], account: str) -> Splitter:
        if (dealings, account) not in self._splitters:
            self._splitters[dealings, account] = Splitter(dealings, account, self._loans)
        return self._splitters[dealings, account]

    def _with_same_amount(self, line: Observation, account: str) -> tuple[Precedent, ...]:
        """Entries that may be the party's under a name that the bank doesn't use."""
        same = self._index.by_amount.get(line.amount, ())
        return tuple([each for each in same if each.account == account and each.currency == line.currency])

    def _made_in(self, line: Observation, currency: str) -> list[Precedent]:
        """Other parties' payments in a line's foreign currency."""
        labels = [each for each in line.labels if each.value == currency]
        return self._index.by_label.get(labels[-1], []) if labels else []

    def _instalments(self, line: BankLine, account: str) -> list[Instalment]:
        """The proposals for the earlier unbooked lines with this main account."""
        earlier = [
            (each.date, self.suggest(each))
            for each in self._may_pay(observe(line).phrase.name, account)
            if each.date < line.date and each.currency == line.currency
        ]
        return [
            Instalment(day, {leg.account: leg.amount for leg in found.legs}, found.confidence)
            for day, found in earlier
            if found.account == account
        ]

    def _may_pay(self, name: tuple[str, ...], account: str) -> list[BankLine]:
        """The unbooked lines with this name, or with a name or an amount that went to the account."""
        if (name, account) not in self._payers:
            earlier = self._index.by_account.get(account, [])
            names = {name, *(each.phrase.name for each in earlier)}
            amounts = {each.amount for each in earlier}
            self._payers[name, account] = [
                each
                for each in self._unbooked
                if each.amount in amounts or phrase_of(each.text).name in names
            ]
        return self._payers[name, account]


def _legs(line: BankLine, division: Division, precedents: Sequence[Precedent]) -> tuple[ProposedLeg, ...]:
    """The postings for a division. They keep the foreign amount if the user last did."""
    legs = [ProposedLeg(account, amount, line.currency) for account, amount in division.amounts.items()]
    keeps_foreign = (
        precedents and line.foreign_currency and precedents[-1].converted_to == line.foreign_currency
    )
    # The price is inexact, and beancount allows for that only if the line's amount has decimals.
    if keeps_foreign and len(legs) == 1 and line.foreign_amount and decimals_written(line.amount):
        price = Amount(abs(_PRICE_DIGITS.divide(line.amount, line.foreign_amount)), line.currency)
        units = line.foreign_amount.copy_sign(legs[0].amount)
        legs = [ProposedLeg(legs[0].account, units, line.foreign_currency, price)]
    return (*legs, *(division.model.side_legs if division.model else ()))


def _combined(vote: Vote, division: Division, legs: tuple[ProposedLeg, ...], details: Details) -> Suggestion:
    would_confirm = vote.would_confirm
    if len(division.amounts) > 1 and division.chance < vote.confidence:
        would_confirm = "The bill, pay slip or loan statement that shows how the amount is split."
    elif division.reason and division.chance < vote.confidence:
        would_confirm = (
            "That all of it belongs in one account: other payments like it were split or converted."
        )
    return Suggestion(
        vote.account,
        round(vote.confidence * division.chance, 3),
        vote.runners_up,
        f"{vote.reason} {division.reason}".rstrip(),
        would_confirm,
        *details,
        legs,
        vote.by_size_alone,
    )


def learn(books: Books, roles: Roles, allowed: Allowed, unbooked: Sequence[BankLine]) -> Suggester:
    """A suggester that knows the ledger's history and its accounts."""
    loans = LoanAccounts(books, roles)
    clearing = {each.clearing for each in books.settings.values()}
    spending, earning = [], []
    for account, role in roles.items():
        if role.name == "suspense":
            continue
        is_loan = role.kind == "liabilities" and account in loans.stated_rates
        is_purse = (
            role.kind == "assets"
            and "cash" in name_in_words(account.rpartition(":")[2]).split()
            and account not in books.reconciled_accounts
        )
        if role.kind == "expenses" or is_loan or is_purse:
            spending.append(account)
        elif role.kind == "income" or account in clearing or "clearing" in account_words(account):
            earning.append(account)
    return Suggester(read_precedents(books, roles), Keywords(spending, earning), loans, allowed, unbooked)
