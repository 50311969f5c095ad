"""Choose the main account for a line, by a vote of the earlier payments.

A payment's vote counts for more if it is worded alike, of a like size and recent. The winner's chance comes
from replaying the latest payments as if they were new, and seeing how often a winner like it was right.
Floats here are weights, never money.
"""

import math
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Callable, Container, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from beanrecon.core.merchants import is_cash_withdrawal
from beanrecon.learning.calibration import chance, refit
from beanrecon.learning.history import Label, Observation, Precedent
from beanrecon.learning.keywords import Keywords
from beanrecon.learning.neighbours import EVER, FAINT, Neighbours, PrecedentIndex, latest
from beanrecon.learning.wording import numbers_in, words_of

_VOTERS_AT_LARGE = 300
_REPLAYS_SHARING = 50
_VOTERS_A_LABEL = 60
_REPLAYED = 400
_RECURRING = 3  # lines that must share a number for it to count as a contract's
_GAPS = (7, 30, 90, 180, 365)  # days from when the books were last brought up to date to a replayed line

# Beside the vote of an earlier payment that is worded alike, which counts for about 1:
_SAME_AMOUNT = 0.05
_AT_LARGE = 0.25
_SAME_LABEL = 0.8
_KEYWORD = 0.15
_NONE_OF_THESE = 0.1

_OTHER_CONTRACT = 0.05  # what is left of a vote for the account of another of the party's contracts
_COINCIDENCE = 0.1  # what is left of an equal amount's vote when the party has a history of its own

# The highest chance for an account that nothing worded alike has gone to: by a label, a keyword, or neither.
_BY_LABEL, _BY_KEYWORD, _BY_SIZE = 0.88, 0.6, 0.45
_BY_ONE, _BY_ONE_EQUAL = 0.85, 0.93  # and by a single payment worded alike, of another amount or of this one
_HIGHEST = 0.99
_HABIT = 3  # payments to one account, before which a new amount may be a shop's order for something else
_ABOUT = math.log(3)  # how far apart the sizes of two payments may be, if only that speaks for an account
_LEAST_RUNNER_UP = 0.01
_BY_SIZE_REASON = "Nothing in the books is worded like it; payments of this size have gone there."
RECEIPT = "A receipt or an invoice that shows what it was for."


class _Features(NamedTuple):
    """What tells a sure winner from a lucky one. A backer is a payment worded alike that went to it."""

    constant: float
    share: float  # the log-odds of the winner's share of the vote
    likeness: float  # of the backer that is worded most alike
    same_amount: float  # a backer has nearly this amount
    like_size: float  # a backer is of about this size
    backers: float
    agreement: float  # among the party's latest payments
    accounts: float  # that the party has gone to: a shop that sells many things may be for a new one next
    amounts: float  # how much the backers' amounts vary, as a subscription's don't
    habit: float  # how many of the party's payments there are, if every one went to the winner
    keyword: float  # a word of the line points to the winner's name


# Where the fit to a ledger's own replays starts, for a party that the books know and for a stranger.
_USUAL_WEIGHTS = _Features(1.1, 0.7, 1.1, 0.55, 1.8, -0.3, 0.15, -0.45, -1.0, 0.7, 0.6)
_STRANGERS_WEIGHTS = _Features(0.9, 0.75, 1.2, 0.55, 1.1, -0.4, 0.0, 0.0, 0.0, 0.0, 0.0)


@dataclass(frozen=True, slots=True)
class RankedAccount:
    """An account, and the chance that it is the right one."""

    account: str
    confidence: float


class Vote(NamedTuple):
    """The likeliest main account for a line."""

    account: str
    confidence: float
    runners_up: tuple[RankedAccount, ...]
    reason: str
    would_confirm: str
    by_size_alone: bool = False  # no word or label of the line points to the account


class _Tally(NamedTuple):
    shares: list[tuple[float, str]]  # best first
    features: _Features
    neighbours: Neighbours
    keyword: tuple[float, str]  # the strength of the word that points to the winner, and the word

    @property
    def winner(self) -> str:
        return self.shares[0][1]


class AccountModel:
    """Which account the earlier payments, and the names of the accounts, point to."""

    def __init__(self, index: PrecedentIndex, keywords: Keywords) -> None:
        self._index, self._keywords = index, keywords
        self._at_large: dict[tuple[bool, int, float], dict[str, float]] = {}
        self._voices: dict[tuple[bool, int], list[tuple[Precedent, float]]] = {}
        self._fitted: dict[tuple[bool, bool], list[float]] = {}

    def vote(self, line: Observation, allowed: Callable[[str], bool]) -> Vote | None:
        """The account for a line, among those that are `allowed`, if anything points to one."""
        tally = self._tally(line, EVER, allowed)
        if tally is None:
            return None
        reason = self._reason(line, tally)
        if not reason and not self._has_had_size(line, tally.winner):
            return None
        confidence = self._confidence(line, tally)
        rest = (1 - confidence) / (1 - tally.shares[0][0])
        runners_up = [
            RankedAccount(account, round(min(share * rest, confidence), 3))
            for share, account in tally.shares[1:4]
            if min(share * rest, confidence) >= _LEAST_RUNNER_UP
        ]
        would_confirm = _would_confirm(line, tally, runners_up)
        return Vote(
            tally.winner, confidence, tuple(runners_up), reason or _BY_SIZE_REASON, would_confirm, not reason
        )

    def _has_had_size(self, line: Observation, account: str) -> bool:
        """Whether a recent payment of about a line's size went to an account."""
        recent = latest(self._index.by_account.get(account, ()), EVER, _VOTERS_AT_LARGE)
        return any(each.outgoing == line.outgoing and abs(each.size - line.size) <= _ABOUT for each in recent)

    def _confidence(self, line: Observation, tally: _Tally) -> float:
        neighbours = tally.neighbours
        weights = self._weights(line.outgoing, neighbours.are_strangers)
        confidence = min(chance(weights, tally.features, cautious=not neighbours.are_strangers), _HIGHEST)
        backers = [
            each for likeness, each in neighbours.all if likeness >= FAINT and each.account == tally.winner
        ]
        if backers and neighbours.is_new_service:
            return min(confidence, _BY_KEYWORD)
        if backers and neighbours.replaced_words:
            return min(confidence, _BY_SIZE if neighbours.is_other_payee else _BY_ONE)
        if _replaced_numbers(line, neighbours):
            confidence = min(confidence, _BY_ONE)
        if 0 < len(backers) < _HABIT and all(each.amount != line.amount for each in backers):
            return min(confidence, _BY_ONE)
        if len(backers) == 1:
            return min(confidence, _BY_ONE_EQUAL)
        if backers:
            return confidence
        lead = tally.shares[0][0] / sum([share for share, _ in tally.shares])
        strength, word = tally.keyword
        confidence = max(min(confidence, _BY_KEYWORD if word else _BY_SIZE), _BY_KEYWORD * strength * lead)
        by_label = [self._label_shares(line, label, EVER).get(tally.winner, 0) for label in line.labels]
        return max(confidence, min(max(by_label, default=0), _BY_LABEL) if neighbours.are_strangers else 0)

    def _weights(self, outgoing: bool, stranger: bool) -> list[float]:
        if (outgoing, stranger) not in self._fitted:
            usual = _STRANGERS_WEIGHTS if stranger else _USUAL_WEIGHTS
            self._fitted[outgoing, stranger] = refit(usual, self._replays(outgoing, stranger))
        return self._fitted[outgoing, stranger]

    def _replays(self, outgoing: bool, stranger: bool) -> list[tuple[Sequence[float], bool]]:
        """The latest payments tried as new ones. Few are strangers', so each party is also tried as one."""
        precedents = self._index.by_direction[outgoing][-_REPLAYED:]
        if stranger:
            precedents = list({each.phrase.party: each for each in precedents}.values())
        replays: list[tuple[Sequence[float], bool]] = []
        for place, each in enumerate(precedents):
            tally = self._tally(each, each.day - _GAPS[place % len(_GAPS)], bool, forget_party=stranger)
            if tally and tally.neighbours.are_strangers == stranger:
                replays.append((tally.features, tally.winner == each.account))
        return replays

    def _tally(
        self, line: Observation, before: int, allowed: Callable[[str], bool], forget_party: bool = False
    ) -> _Tally | None:
        """The vote on a line among the payments from before a day."""
        neighbours = self._index.neighbours(line.phrase, before, forget_party)
        words = [*line.phrase.words, *(word for label in line.labels for word in words_of(label.value))]
        pointed = self._keywords.accounts_for(words, line.outgoing)
        # A first withdrawal shares only its round amount and the machine's town with other payments.
        is_first_withdrawal = pointed and not neighbours.party and is_cash_withdrawal(line.texts[0])
        votes = {} if is_first_withdrawal else self._votes(line, neighbours, before)
        votes = {account: vote for account, vote in votes.items() if allowed(account)}
        total = sum(votes.values()) + _NONE_OF_THESE
        scores = {account: vote * self._in_use(account, line.day, before) for account, vote in votes.items()}
        for account, (strength, _) in pointed.items():
            if allowed(account):
                scores[account] = scores.get(account, 0) + _KEYWORD * strength**2
                total += _KEYWORD * strength**2
        if not scores:
            return None
        shares = sorted([(score / total, account) for account, score in scores.items()], reverse=True)
        share, winner = shares[0]
        keyword = pointed.get(winner, (0.0, ""))
        return _Tally(shares, _features(line, share, winner, neighbours, keyword[0]), neighbours, keyword)

    def _votes(self, line: Observation, neighbours: Neighbours, before: int) -> dict[str, float]:
        votes: dict[str, float] = defaultdict(float)
        for (_, each), voice in zip(neighbours.all, neighbours.voices, strict=True):
            votes[each.account] += voice * _relevance(line, each)
        for account in _other_contracts(line, neighbours):
            votes[account] *= _OTHER_CONTRACT
        # What other parties' payments say matters little once the party has a history of its own.
        coincidence = _COINCIDENCE if line.outgoing in neighbours.know_wording else 1
        for each in latest(self._index.by_amount.get(line.amount, ()), before, 6):
            if each not in neighbours.forgotten:
                votes[each.account] += _SAME_AMOUNT * _relevance(line, each) * coincidence
        for label in line.labels:
            for account, share in self._label_shares(line, label, before, neighbours.forgotten).items():
                votes[account] += _SAME_LABEL * share
        for account, share in self._shares_at_large(line, before).items():
            votes[account] += _AT_LARGE * share
        return votes

    def _labelled(self, line: Observation, label: Label, before: int) -> list[Precedent]:
        found = latest(self._index.by_label.get(label, ()), before, _VOTERS_A_LABEL)
        return [each for each in found if each.outgoing == line.outgoing]

    def _label_shares(
        self, line: Observation, label: Label, before: int, forgotten: Container[Precedent] = ()
    ) -> dict[str, float]:
        """Where the parties with a label have gone. Each has one vote, and one is kept for a new account."""
        habits = {
            (each.phrase.party, each.account)
            for each in self._labelled(line, label, before)
            if each not in forgotten
        }
        parties = Counter(sorted([account for _, account in habits]))
        return {account: count / (len(habits) + 1) for account, count in parties.items()}

    def _shares_at_large(self, line: Observation, before: int) -> dict[str, float]:
        """Where payments of about this size have gone of late, whoever they were to.

        A party has one vote, as a new one is more like the many seldom paid than the few paid all the time.
        """
        precedents = self._index.by_direction[line.outgoing]
        end, size = bisect_left(precedents, before, key=lambda each: each.day), round(line.size * 2) / 2
        if _VOTERS_AT_LARGE < end < len(precedents):
            end -= end % _REPLAYS_SHARING  # a replay need not know the very last few
        key = (line.outgoing, end, size)
        if key not in self._at_large:
            votes: dict[str, float] = defaultdict(float)
            for each, voice in self._voices_at_large(line.outgoing, end):
                votes[each.account] += voice / (1 + (each.size - size) ** 2)
            total = sum(votes.values()) + 5  # a handful of payments says little about the rest
            self._at_large[key] = {account: vote / total for account, vote in votes.items()}
        return self._at_large[key]

    def _voices_at_large(self, outgoing: bool, end: int) -> list[tuple[Precedent, float]]:
        """The payments in one direction before a place in their list, each with the weight of its vote."""
        if (outgoing, end) not in self._voices:
            recent = self._index.by_direction[outgoing][max(0, end - _VOTERS_AT_LARGE) : end][::-1]
            counts = Counter([(each.phrase.party, each.account) for each in recent])
            self._voices[outgoing, end] = [
                (each, 0.98**age / counts[each.phrase.party, each.account]) for age, each in enumerate(recent)
            ]
        return self._voices[outgoing, end]

    def _in_use(self, account: str, day: int, before: int) -> float:
        """The chance that an account is still used: one that lasted long outlives a longer silence."""
        precedents = self._index.by_account[account]
        [last] = latest(precedents, before, 1)
        life = last.day - precedents[0].day + 120
        return life / (life + max(0, day - last.day))

    def _reason(self, line: Observation, tally: _Tally) -> str:
        """What in the line's words or labels points to the winner, or "" if nothing does."""
        party = tally.neighbours.of_party(line.outgoing)
        if agreeing := [each for each in party if each.account == tally.winner]:
            share = f"{len(agreeing)} of the last {len(party)} payments" if party[1:] else "The one payment"
            reason = f"{share} worded like it went there, most recently on {agreeing[-1].date}."
            if tally.neighbours.is_new_service:
                reason += " But the bank's text names another of that brand's services."
            elif words := tally.neighbours.replaced_words:
                reason += f' But the bank\'s text has other words in place of "{" ".join(sorted(words))}".'
            elif numbers := _replaced_numbers(line, tally.neighbours):
                reason += f" But it has a new amount, and another number in place of {min(numbers)}."
            return reason
        for label in line.labels:
            if any(each.account == tally.winner for each in self._labelled(line, label, EVER)):
                return f'Other payments {label.kind} "{label.value}" went there.'
        if word := tally.keyword[1]:
            return f'The word "{word}" points to an account of that name.'
        if any(each.account == tally.winner for _, each in tally.neighbours.all):
            return "Payments worded somewhat like it went there."
        return ""


def _other_contracts(line: Observation, neighbours: Neighbours) -> set[str]:
    """The accounts of the party's other contracts, if each has its own number and the line has one."""
    own = numbers_in(line.texts[0])
    if not own or len(neighbours.accounts) < 2:
        return set()
    went_to: dict[str, list[str]] = defaultdict(list)
    for each in neighbours.party:
        for number in numbers_in(each.texts[0]):
            went_to[number].append(each.account)
    contracts = {
        number: accounts[0]
        for number, accounts in went_to.items()
        if len(accounts) >= _RECURRING and len(set(accounts)) == 1
    }
    named = {account for number, account in contracts.items() if number in own}
    return set(contracts.values()) - named if named else set()


def _replaced_numbers(line: Observation, neighbours: Neighbours) -> frozenset[str]:
    """The numbers that the party's latest lines all had, if this one has others and a new amount too."""
    own = numbers_in(line.texts[0])
    earlier = [each for each in neighbours.of_party(line.outgoing) if each.has_line] if own else []
    if len(earlier) < _RECURRING or any(each.amount == line.amount for each in earlier):
        return frozenset()
    return frozenset.intersection(*[numbers_in(each.texts[0]) for each in earlier]) - own


def _would_confirm(line: Observation, tally: _Tally, runners_up: Sequence[RankedAccount]) -> str:
    party = tally.neighbours.of_party(line.outgoing)
    if party and all(each.account == tally.winner for each in party):
        return f"That it was for the same thing as the payment of {party[-1].date}."
    if runners_up:
        return f"A receipt that shows whether it belongs in {tally.winner} or {runners_up[0].account}."
    return RECEIPT


def _closeness(apart: float, width: float) -> float:
    """1 for equal amounts, and a half for those whose logarithms are `width` apart."""
    return 1 / (1 + (apart / width) ** 2)


def _relevance(line: Observation, precedent: Precedent) -> float:
    """How much a payment's size, direction and age let it speak for a line."""
    apart = line.size - precedent.size
    size = 0.1 + _closeness(apart, 0.5) + 3 * _closeness(apart, 0.04) + (0 if apart else 6)
    direction = 1 if line.outgoing == precedent.outgoing else 0.1
    return size * direction / (1 + abs(line.day - precedent.day) / 240)


def _features(
    line: Observation, share: float, winner: str, neighbours: Neighbours, keyword: float
) -> _Features:
    backers = [
        (likeness, line.size - each.size) for likeness, each in neighbours.all if each.account == winner
    ]
    sizes = [apart for likeness, apart in backers if likeness >= FAINT]
    party = neighbours.of_party(line.outgoing)
    return _Features(
        constant=1.0,
        share=math.log(share / (1 - share)),
        likeness=max([likeness for likeness, _ in backers], default=0) - 0.5,
        same_amount=max([likeness * _closeness(apart, 0.05) for likeness, apart in backers], default=0),
        like_size=_closeness(min([abs(apart) for _, apart in backers]), 0.7) - 1 if backers else -0.3,
        backers=math.log1p(sum([likeness**2 for likeness, _ in backers])) / 2,
        agreement=sum([1 if each.account == winner else -1 for each in party]) / (len(party) + 1),
        accounts=math.log(len(neighbours.accounts) or 1),
        amounts=(len(set(sizes)) - 1) / len(sizes) if sizes else 0.0,
        habit=math.log(len(party)) / 2 if party and neighbours.accounts == {winner} else 0.0,
        keyword=keyword,
    )
