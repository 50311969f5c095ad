"""The booking view: the unbooked lines of all months, by party."""

from bisect import bisect
from collections import defaultdict
from collections.abc import Iterable, Sequence
from decimal import Decimal
from typing import NamedTuple

from beanrecon.actions.booking.offers import EVEN_ODDS
from beanrecon.actions.waiting import PartyLines, WaitingLine, by_party, sure_lines, unbooked_lines
from beanrecon.core.errors import Refusal
from beanrecon.core.ids import digest
from beanrecon.core.money import money, money_figure
from beanrecon.core.periods import month_of
from fava_beanrecon.page import Page, Slice
from fava_beanrecon.tokens import line_token
from fava_beanrecon.views.items import ReviewItem, item_of

_PARTIES = 20  # on a page
_FIRST_LINES, _MOST_KINDS = 2, 6  # a party lists its first lines, and the first of each kind
_CONFIDENCE_BANDS = (EVEN_ODDS, 0.9)
_LINES = 50  # on a page about one party
_MOST_ACCEPTED = 5_000  # their tokens and the records that undo them must fit a form
_CONFIDENCES = ("99", "95", "90", "80", "70", "50")
_USUAL_CONFIDENCE = "90"


class Unlisted(NamedTuple):
    """Some of a party's lines that are of one kind, and are not listed."""

    lines: Sequence[WaitingLine]

    @property
    def least_confidence(self) -> float:
        """The confidence of the least sure proposal."""
        return min(each.proposal.confidence for each in self.lines)

    @property
    def total(self) -> str:
        """Their sum, with the currency only if they have several."""
        if len({each.line.currency for each in self.lines}) > 1:
            return _total(self.lines)
        return money_figure(
            sum((each.line.amount for each in self.lines), Decimal()), self.lines[0].line.currency
        )


class PartyCard(NamedTuple):
    """One party as the page shows it."""

    id: str
    party: PartyLines
    listed: list[tuple[WaitingLine, ReviewItem, str]]  # each with its token
    unlisted: list[Unlisted]
    free: list[WaitingLine]  # those with no hold
    tokens: str  # of the free lines
    pager: Slice[WaitingLine] | None  # if the page is about this party alone

    @property
    def acceptable(self) -> int:
        """How many lines its Accept button books."""
        return sum(each.is_acceptable for each in self.free)

    @property
    def guesses(self) -> int:
        """How many of those are more likely wrong than right."""
        return sum(each.is_acceptable and each.proposal.confidence < EVEN_ODDS for each in self.free)

    @property
    def total(self) -> str:
        """The sum of its lines."""
        return _total(self.party.lines)


def booking(page: Page) -> dict[str, object]:
    """A page of the parties in view, or the one that `party` names, and what a confidence would accept."""
    books, above = page.books, page.args.get("above", _USUAL_CONFIDENCE)
    if above not in _CONFIDENCES:
        raise Refusal(f"There is no confidence of {above}%. Choose one of {', '.join(_CONFIDENCES)}.")
    unbooked = unbooked_lines(books)
    page.suggests = True  # however large the ledger, this view is nothing without them
    groups = page.narrow([books.group_of[line] for line in unbooked])
    if words := page.args.get("q", "").casefold().split():
        groups = page.snapshot.search(groups, words)
    in_view = {line for group in groups for line in group.bank if page.month in (None, month_of(line.date))}
    parties = by_party(books, [line for line in unbooked if line in in_view])
    alone = [each for each in parties if digest(each.id) == page.args.get("party")]
    parties = alone or parties
    lines = [each for party in parties for each in party.lines]
    sure = {each: sure_lines(books, lines, int(each) / 100)[:_MOST_ACCEPTED] for each in _CONFIDENCES}
    shown = page.slice(parties, _PARTIES)
    return {
        "shown": shown,
        "cards": [_card(page, party, is_alone=bool(alone)) for party in shown.rows],
        "is_alone": bool(alone),
        "entries": len(lines),
        "held": sum(each.hold is not None for each in lines),
        "unbooked": len(unbooked),
        "above": above,
        "sure": {name: len(some) for name, some in sure.items()},
        "sure_tokens": _tokens(sure[above]),
        "banks": sorted({pool.account for pool in books.pools}),
    }


def _card(page: Page, party: PartyLines, is_alone: bool) -> PartyCard:
    free = [each for each in party.lines if each.hold is None]
    pager = page.slice(party.lines, _LINES) if is_alone else None
    if pager:
        listed = {each.line for each in pager.rows}
    else:
        examples = [some[0] for some in _by_kind(party.lines)[:_MOST_KINDS]]
        listed = {each.line for each in (*party.lines[:_FIRST_LINES], *examples)}
    unlisted = _by_kind(each for each in party.lines if each.line not in listed)
    if not pager:  # a summary of one line takes as much room as the line
        listed.update(some[0].line for some in unlisted if len(some) == 1)
        unlisted = [some for some in unlisted if len(some) > 1]
    rows = [
        (each, item_of(page, page.books.group_of[each.line]), line_token(each.proposal))
        for each in party.lines
        if each.line in listed
    ]
    free = free[:_MOST_ACCEPTED]
    return PartyCard(digest(party.id), party, rows, [*map(Unlisted, unlisted)], free, _tokens(free), pager)


def _by_kind(lines: Iterable[WaitingLine]) -> list[list[WaitingLine]]:
    """The lines that have the same hold, or the same accounts and a similar confidence."""
    kinds = defaultdict(list)
    for each in lines:
        band = bisect(_CONFIDENCE_BANDS, each.proposal.confidence)
        kinds[each.hold or (band, *sorted(each.proposal.accounts))].append(each)
    return list(kinds.values())


def _tokens(lines: Iterable[WaitingLine]) -> str:
    return " ".join(line_token(each.proposal) for each in lines)


def _total(lines: Iterable[WaitingLine]) -> str:
    totals: dict[str, Decimal] = defaultdict(Decimal)
    for each in lines:
        totals[each.line.currency] += each.line.amount
    return ", ".join(money(amount, currency) for currency, amount in totals.items())
