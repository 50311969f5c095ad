"""How a decision names a posting, so that it survives moving and rewording but not a changed amount."""

import datetime
from collections import defaultdict
from collections.abc import Container, Mapping, Sequence
from decimal import Decimal, InvalidOperation
from typing import Any, NamedTuple

from beanrecon.core.money import without_residue
from beanrecon.store.edits import dated
from beanrecon.store.postings import Posting
from beanrecon.store.records import BrokenRecord

Key = tuple[datetime.date, str, Decimal, str]


class PostingName(NamedTuple):
    """A posting's date, account and amount, with what tells it from others that have the same."""

    key: Key
    wording: tuple[str, ...]  # payee, narration, links and other accounts
    among: int  # how many postings had that key
    nth: int = 1  # which of the postings that are worded the same too, where that matters

    def __str__(self) -> str:
        day, account, amount, currency = self.key
        return " | ".join(
            (f"{day} {account} {amount:f} {currency}", *self.wording, f"{self.nth} of {self.among}")
        )


def read_name(text: str, renames: Mapping[str, str]) -> PostingName:
    """The name that a stored row gives."""
    try:
        head, payee, narration, links, others, among = (part.strip() for part in text.split("|"))
        day, account, amount, currency = head.split()
        number = without_residue(Decimal(amount), currency)
        key = datetime.date.fromisoformat(day), renames[account], number, currency
        others = " ".join(sorted(renames[other] for other in others.split()))
        counts = among.split()
        return PostingName(key, (payee, narration, links, others), int(counts[-1]), int(counts[0]))
    except (ValueError, IndexError, InvalidOperation) as error:
        raise BrokenRecord(f"{text!r} doesn't name a posting") from error


def _key(posting: Posting) -> Key:
    return posting.date, posting.account, posting.amount, posting.currency


def _wording(posting: Posting) -> tuple[str, ...]:
    parts = posting.payee, posting.text, " ".join(sorted(posting.entry.links or ())), " ".join(posting.others)
    return tuple(" ".join(part.replace("|", "/").split()) for part in parts)


class PostingIndex:
    """Postings by date, account and amount."""

    def __init__(self, postings: Sequence[Posting]) -> None:
        """`postings` are in date order. Decisions name few days, so a day is read when it is asked for."""
        self._postings = postings
        self._days_read: set[datetime.date] = set()
        self._by_key: dict[Key, list[Posting]] = defaultdict(list)

    def name(self, posting: Posting) -> PostingName:
        """The name to store for a posting."""
        return PostingName(_key(posting), _wording(posting), len(self.alike(_key(posting))) or 1)

    def exact_name(self, posting: Posting) -> PostingName:
        """A name that also says which of several identical postings it is: the matcher may pair another."""
        twins = [each for each in self.alike(_key(posting)) if _wording(each) == _wording(posting)]
        return self.name(posting)._replace(nth=twins.index(posting) + 1 if posting in twins else 1)

    def alike(self, key: Key) -> list[Posting]:
        """Every posting with that date, account and amount, in an order that depends on content alone."""
        if (day := key[0]) not in self._days_read:
            self._days_read.add(day)
            for posting in sorted(self._postings[dated(self._postings, day)], key=lambda each: each.id):
                self._by_key[_key(posting)].append(posting)
        return self._by_key.get(key, [])

    def find(self, name: PostingName, *taken: Container[Any]) -> Posting | None:
        """The posting that a name stands for today, or None if it is gone or can't be told from another.

        Postings with equal wording can stand in for each other. Of those, one that isn't taken is preferred.
        """
        alike = self.alike(name.key)
        scores = [_likeness(name.wording, _wording(posting)) for posting in alike]
        top = max(scores, default=0)
        best = [posting for posting, score in zip(alike, scores, strict=True) if score == top]
        if not best or len({_wording(posting) for posting in best}) > 1:
            return None
        if len(alike) < name.among and _wording(best[0]) != name.wording:
            return None  # one of several is gone, and what is left may be the other
        named_first = [*best[name.nth - 1 :], *best[: name.nth - 1]]
        return min(named_first, key=lambda posting: [posting in some for some in taken])


def _likeness(then: tuple[str, ...], now: tuple[str, ...]) -> int:
    return sum(old == new for old, new in zip(then, now, strict=True))
