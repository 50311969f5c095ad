"""One pool's work in progress: its rows, what has been learned from them, and the groups so far."""

import datetime
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from decimal import Decimal

from beanrecon.core.money import money_figure
from beanrecon.core.parties import Words
from beanrecon.core.references import shape_of
from beanrecon.core.rows import Bucket, Group, Reading, Row
from beanrecon.matching.delays import Delays
from beanrecon.matching.movements import Candidate, Movement, RowReader, Scale, rows_of, still_open
from beanrecon.matching.parties import Parties
from beanrecon.matching.patterns import Patterns
from beanrecon.matching.pool import Pool
from beanrecon.matching.references import References
from beanrecon.matching.weights import CERTAIN, CLEAR_SPLIT, Terms, Weight
from beanrecon.matching.wording import NarrationNames, Wording

_OLDEST_DAYS = 400  # before the start, not even a reference reaches further back
_STEPS_AT_LEAST = 1_500_000
_STEPS_A_ROW = 100


@dataclass
class Trace:
    """The scores of one run, which are kept only for `explain` and for fitting the weights."""

    rivals: list[list[Candidate]] = field(default_factory=list)  # each set that the solver chose among
    terms: dict[Group, Terms] = field(default_factory=dict)  # of each group's score


class MatchState:
    """What the rounds of matching share."""

    def __init__(self, pool: Pool, trace: Trace | None = None) -> None:
        self.pool, self.trace = pool, trace
        self.start, self.end = pool.start.toordinal(), pool.end.toordinal()
        self.declared = frozenset(pool.declared)
        self.rejected = frozenset(pool.rejected)
        oldest = datetime.date.fromordinal(max(1, self.start - _OLDEST_DAYS))
        books = [row for row in pool.books if row.date >= oldest or row.id in self.declared]
        settled = sorted(pool.settled, key=lambda group: (group.date, group.id))
        earlier_bank = [row for group in settled for row in group.bank]
        earlier_books = [row for group in settled for row in group.books]
        self.scale = Scale(
            [row.amount for row in pool.bank],
            [row.amount for rows in (books, earlier_bank, earlier_books, pool.report) for row in rows]
            + [row.gross for rows in (pool.bank, pool.report) for row in rows if row.gross is not None],
        )
        bank_reader = RowReader(self.scale)
        self.lines = bank_reader.read(pool.bank)
        read = {each.row: each for each in bank_reader.read(earlier_bank)}
        narrations = {shape_of(row.text): row.text for row in books + earlier_books if not row.payee}.values()
        lines = bank_reader.wordings.values() if narrations else ()
        books_reader = RowReader(self.scale, NarrationNames(lines, narrations))
        self.postings = books_reader.read(books)
        read |= {each.row: each for each in books_reader.read(earlier_books)}
        self.earlier = [
            Candidate([read[row] for row in group.bank], [read[row] for row in group.books], ())
            for group in settled
        ]
        known = self.postings + [posting for group in self.earlier for posting in group.books]
        self.parties = Parties([each.wording for each in self.lines], [each.wording for each in known])
        self.delays = Delays(pool.symmetric)
        self.references = References(self.postings)
        self.patterns = Patterns(self.parties)

        self.groups: list[Group] = []
        self.batched: set[Wording] = set()  # of postings that mostly reach the bank several at a time
        self.fee = pool.fee  # or a rule that the payouts reveal
        self.paid_until: dict[Words, int] = {}  # for each processor, the day of the last sale paid out
        self.payout_days: dict[Words, int] = {}  # the longest that each kind of sale waited to be paid out
        self.reported: dict[Row, str] = {}  # what the report says of deposits whose sales are elsewhere
        self.noise = 0.0  # the log of how much likelier than usual a chance meeting of equal amounts is
        self.explained: set[Movement] = set()  # open rows for which this round seeks no further split
        self.unproved: list[tuple[Candidate, Group]] = []  # splits that a pattern may yet prove
        self.passed_over: dict[Movement, list[Candidate]] = {}  # for open rows, the candidates not chosen
        self.bounded: set[Movement] = set()  # rows for which a search ran out of steps
        self.steps = _STEPS_AT_LEAST + _STEPS_A_ROW * (len(self.lines) + len(self.postings))
        self._open_lines, self._open_postings = self.lines, self.postings

    def open_lines(self) -> list[Movement]:
        """The lines that are in no group yet."""
        self._open_lines = still_open(self._open_lines)
        return self._open_lines

    def open_postings(self) -> list[Movement]:
        """The postings that are in no group yet."""
        self._open_postings = still_open(self._open_postings)
        return self._open_postings

    def unexplained(self, rows: Iterable[Movement]) -> list[Movement]:
        """Those of the rows that are open, and in no clear split of this round."""
        return [each for each in rows if not each.taken and each not in self.explained]

    def note_clear(self, splits: list[Candidate]) -> list[Candidate]:
        """Mark the rows of the clear splits as explained, and return all of the splits."""
        for split in splits:
            # Several rows against several may yet turn out to be smaller splits, unless they are a payout.
            if split.score >= CLEAR_SPLIT and (
                min(len(split.bank), len(split.books)) == 1 or split.has(Weight.CUT_OFF)
            ):
                self.explained.update(split.rows)
        return splits

    def allows(self, rows: Iterable[Movement]) -> bool:
        """Whether no person has rejected these rows as a group."""
        return not self.rejected or frozenset([each.row.id for each in rows]) not in self.rejected

    def is_due(self, row: Movement) -> bool:
        """Whether the row must be in the result even if it pairs with nothing."""
        return row.is_line or row.day >= self.start or row.row.id in self.declared

    def money(self, units: int) -> str:
        """The size of an amount, for a reason."""
        return money_figure(abs(self.scale.amount(units)) or Decimal(), self.pool.currency)

    def add_group(
        self,
        bucket: Bucket,
        chosen: Candidate,
        review: bool,
        confidence: float,
        reason: str,
        alternatives: Sequence[Reading] = (),
    ) -> Group:
        """Make a group of a candidate's rows, and mark them as taken."""
        for each in chosen.rows:
            each.taken = True
        bank, books, pool = chosen.bank, chosen.books, self.pool
        group = Group(
            pool.account,
            pool.currency,
            bucket,
            (bank[0].row,) if len(bank) == 1 else rows_of(bank),
            (books[0].row,) if len(books) == 1 else rows_of(books),
            review,
            rounded(confidence),
            reason,
            tuple(alternatives),
            chosen.cause,
            terms=chosen.terms if review else (),
        )
        if review and not self.bounded.isdisjoint(chosen.rows):
            group.bounded = True
            group.reason += " The search reached its limit, so another reading may exist."
        if self.trace:
            self.trace.terms[group] = chosen.terms
        self.groups.append(group)
        return group


def rounded(confidence: float) -> float:
    """A confidence as it is shown."""
    return CERTAIN if confidence >= CERTAIN else round(confidence, 4)
