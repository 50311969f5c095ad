"""Which of a file's rows the ledger already has.

A row is known only when nothing tells it from a stored line. In doubt it is new, and
`reconcile/overlaps.py` flags both. For a row with a stored line's date and amount, the first that fits holds:

    another card, cheque number or counterparty account                             new
    the two exports' balances show that both have it, or that only one has          known, or new
    the same bank id or reference, and no other party                               known
    another bank id or reference, unless the bank has renewed all its ids           new
    the same text, or the same party with more whole words around it                known
    other words and no other party, in a format that repeats most of those days     known
    anything else                                                                   new

On the day where one export ends and the next begins, an equal row may be a second charge. With no balance or
id to tell, it is new if the later export evidently began in mid-day, or if that charge often comes twice
a day.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Container, Hashable, Iterable, Iterator, Sequence
from itertools import product
from typing import NamedTuple

from beanrecon.actions.importing.exports import Export, Listing, Overlap
from beanrecon.reconcile import identity
from beanrecon.reconcile.identity import DAYS_TO_POST, IdField, party_in, wording_of
from beanrecon.store.statements import BankLine, Particulars

# So many different amounts on the same dates are no coincidence, whatever parties two formats name.
_NO_COINCIDENCE = 5
# A row is looked up under this many of its rarest words.
_RAREST = 3

_Keys = Callable[[Particulars], Iterable[Hashable]]
_Fits = Callable[[Particulars, Particulars], bool]


def known_rows(new: Export, stored: Sequence[Listing], own: Listing | None = None) -> dict[int, BankLine]:
    """The stored line that each row repeats, by the row's index. No line stands for two rows.

    `stored` are the statements that share a day with it. `own` is an earlier import of the same file,
    whose lines the rows repeat first.
    """
    merge = _Merge(new)
    if own:
        merge.pair_with_own(own, {line for each in stored for line in each.lines})
    near = [_Comparison(Overlap(new, each.export), each.lines) for each in stored]
    merge.pair_with_others(sorted(near, key=lambda each: -each.overlap.days))
    return merge.found


class _Comparison(NamedTuple):
    overlap: Overlap
    lines: Sequence[BankLine]


class _Merge:
    """Pairs a new export's rows with stored lines, on the strongest evidence first."""

    def __init__(self, new: Export) -> None:
        self.found: dict[int, BankLine] = {}
        self._new = new
        self._taken: set[BankLine] = set()
        self._wordings: dict[BankLine, set[Particulars]] = defaultdict(set)
        # Sorted, so that the result doesn't depend on the order of a day's rows.
        self._open = sorted(range(len(new.rows)), key=lambda index: new.rows[index])

    def pair_with_own(self, own: Listing, shared: Container[BankLine]) -> None:
        """Pair rows with the lines of an earlier reading of the same file.

        A line that it shares with another file may have been taken for the row wrongly, so it must be equal.
        """
        self._pair(own.export.rows, own.lines, _whole_row, lambda index, at: True)
        self._pair(own.export.rows, own.lines, _same_text, lambda index, at: own.lines[at] not in shared)
        if own.export.is_read_otherwise:
            self._pair(
                own.export.rows, own.lines, _same_word_of_any_party, lambda index, at: True, rarest=True
            )
            self._pair(own.export.rows, own.lines, _same_amount, lambda index, at: True)

    def pair_with_others(self, comparisons: Sequence[_Comparison]) -> None:
        """Pair the remaining rows with the lines of other exports."""
        for overlap, lines in comparisons:
            for line, row in zip(lines, overlap.stored.rows, strict=True):
                self._wordings[line].add(row)
            if overlap.repeated_by_balance is not None and not overlap.repeated_by_balance:
                self._taken.update(lines)  # one export takes up where the other left off
        # Where balances place the file beside one export, they are right about the others of that day too.
        placed = {
            each.overlap.boundary for each in comparisons if each.overlap.repeated_by_balance is not None
        }
        comparisons = [
            each for each in comparisons if not (each.overlap.boundary in placed and each.overlap.is_apart)
        ]
        steps = self._by_equality, self._by_id, self._by_wording, self._by_listing, self._by_id_on_another_day
        # Where balances say which rows an export holds, those go first: of two equal rows, only one will do.
        proved = [each for each in comparisons if each.overlap.repeated_by_balance]
        for some in (proved, [each for each in comparisons if not each.overlap.repeated_by_balance]):
            for step, comparison in product(steps, some):
                if self._open:
                    step(comparison)

    def _by_equality(self, comparison: _Comparison) -> None:
        self._compare(comparison, _whole_row)

    def _by_id(self, comparison: _Comparison) -> None:
        fields = comparison.overlap.id_fields
        for field in fields:
            # The bank's id outranks a reference, which can change when a charge posts.
            telling = fields[: fields.index(field)]
            keys = _same_id(field)
            self._compare(comparison, keys, _is_reworded, telling)
            self._compare(comparison, keys, _may_be_one_party, telling)

    def _by_wording(self, comparison: _Comparison, telling: Sequence[IdField] | None = None) -> None:
        overlap = comparison.overlap
        telling = overlap.id_fields if telling is None else telling

        def same_purchase(row: Particulars, stored: Particulars) -> bool:
            dates = {row.purchased, stored.purchased} - {""}
            return (len(dates) < 2 or not overlap.same_layout) and _is_reworded(row, stored)

        for keys in (_same_text_and_card, _same_text):
            self._compare(comparison, keys, same_purchase, telling)
        self._compare(comparison, _same_word, same_purchase, telling, rarest=True)

    def _by_listing(self, comparison: _Comparison) -> None:
        """Pair rows that differ in ids or wording, where the exports as wholes list the same movements."""
        overlap = comparison.overlap
        proved = overlap.same_balances or bool(overlap.repeated_by_balance)
        if not (proved or (overlap.boundary is None and overlap.repeats_listing)):
            return
        telling = [] if proved else self._lasting_ids(comparison)
        self._by_wording(comparison, telling)
        if overlap.same_layout and not proved:
            return
        self._compare(comparison, _same_party_and_numbers, _may_be_one, telling)
        self._compare(comparison, _same_party, _may_be_one, telling)
        self._compare(comparison, _same_word_of_any_party, _may_be_one, telling, rarest=True)
        self._compare(comparison, _same_amount, _may_be_one, telling)
        if proved or self._amounts_left(comparison) >= _NO_COINCIDENCE:
            self._compare(comparison, _same_amount, telling=telling)

    def _by_id_on_another_day(self, comparison: _Comparison) -> None:
        """Pair a row that the bank has moved by a few days, and no longer lists on its first date."""
        overlap = comparison.overlap

        def moved(row: Particulars, stored: Particulars) -> bool:
            early, later = (row, overlap.stored) if row.date < stored.date else (stored, overlap.new)
            near = abs((row.date - stored.date).days) <= DAYS_TO_POST
            return near and later.first <= early.date and _is_reworded(row, stored)

        if "bank_id" in overlap.id_fields:
            self._compare(comparison, lambda row: [(row.bank_id, row.amount)] if row.bank_id else [], moved)

    def _lasting_ids(self, comparison: _Comparison) -> list[IdField]:
        """The ids that tell rows apart. Each format has its own, and some banks renew them."""
        overlap = comparison.overlap
        stored = dict(zip(comparison.lines, overlap.stored.rows, strict=True))
        pairs = [
            (self._new.rows[index], stored[line]) for index, line in self.found.items() if line in stored
        ]
        return [
            field
            for field in overlap.id_fields
            if (field == "reference" and overlap.same_layout)
            or any(identity.agree_in(field, *pair) for pair in pairs)
        ]

    def _amounts_left(self, comparison: _Comparison) -> int:
        """How many different amounts could still be paired by date and amount alone."""
        stored = zip(comparison.lines, comparison.overlap.stored.rows, strict=True)
        free = {(row.date, row.amount) for line, row in stored if line not in self._taken}
        rows = (self._new.rows[index] for index in self._open)
        return len({row.amount for row in rows if (row.date, row.amount) in free})

    def _compare(
        self,
        comparison: _Comparison,
        keys: _Keys,
        fits: _Fits | None = None,
        telling: Sequence[IdField] = (),
        rarest: bool = False,
    ) -> None:
        """Pair rows that share a key and fit, unless a `telling` id or anything else tells them apart."""
        overlap, lines = comparison

        def allowed(index: int, at: int) -> bool:
            row, stored = self._new.rows[index], overlap.stored.rows[at]
            if row.date == overlap.boundary and not _can_repeat_at_boundary(overlap, index, stored):
                return False
            return not (
                any(identity.differ_in(field, row, stored) for field in telling)
                or _is_voided_by(self._new, overlap.stored, stored)
                or _is_voided_by(overlap.stored, self._new, row)
                or any(identity.are_told_apart(row, each) for each in self._wordings[lines[at]])
            ) and (fits is None or fits(row, stored))

        self._pair(overlap.stored.rows, lines, keys, allowed, rarest)

    def _pair(
        self,
        stored: Sequence[Particulars],
        lines: Sequence[BankLine],
        keys: _Keys,
        allowed: Callable[[int, int], bool],
        rarest: bool = False,
    ) -> None:
        rows = self._new.rows
        amounts = {rows[index].amount for index in self._open}
        free = [at for at, line in enumerate(lines) if line not in self._taken and line.amount in amounts]
        amounts = {lines[at].amount for at in free}
        counts = Counter(key for at in free for key in keys(stored[at])) if rarest else None

        def keys_of_row(index: int) -> Iterable[Hashable]:
            if counts is None:
                return keys(rows[index])
            return sorted((key for key in keys(rows[index]) if key in counts), key=counts.__getitem__)[
                :_RAREST
            ]

        indexes = (index for index in self._open if rows[index].amount in amounts)
        for index, at in identity.pair_off(indexes, free, keys_of_row, lambda at: keys(stored[at]), allowed):
            self.found[index] = lines[at]
            self._taken.add(lines[at])
        self._open = [index for index in self._open if index not in self.found]


def _can_repeat_at_boundary(overlap: Overlap, index: int, stored: Particulars) -> bool:
    if overlap.repeated_by_balance is not None:
        return index in overlap.repeated_by_balance
    row = overlap.new.rows[index]
    return any(identity.agree_in(field, row, stored) for field in overlap.id_fields) or (
        index not in overlap.may_be_second_charges
    )


def _is_voided_by(correcting: Export, listing: Export, row: Particulars) -> bool:
    """Whether one export voids a row of another, so that a row like it is its replacement."""
    return row.bank_id in correcting.voids and row.bank_id not in listing.voids


def _is_reworded(row: Particulars, stored: Particulars) -> bool:
    return identity.is_rewording(row.text, stored.text)


def _may_be_one_party(row: Particulars, stored: Particulars) -> bool:
    return not identity.name_different_parties(row.text, stored.text)


def _may_be_one(row: Particulars, stored: Particulars) -> bool:
    return identity.may_be_one(row.text, stored.text)


def _whole_row(row: Particulars) -> Iterator[Hashable]:
    yield row


def _same_id(field: IdField) -> _Keys:
    return lambda row: [(row.date, row.amount, value)] if (value := getattr(row, field)) else []


def _same_text_and_card(row: Particulars) -> Iterator[Hashable]:
    yield row.date, row.amount, wording_of(row.text).key, row.card, row.cheque, row.counterparty_account


def _same_text(row: Particulars) -> Iterator[Hashable]:
    yield row.date, row.amount, wording_of(row.text).key


def _same_party(row: Particulars) -> Iterator[Hashable]:
    yield row.date, row.amount, party_in(row.text)


def _same_party_and_numbers(row: Particulars) -> Iterator[Hashable]:
    yield row.date, row.amount, party_in(row.text), wording_of(row.text).numbers


def _same_word(row: Particulars) -> Iterator[Hashable]:
    return ((party_in(row.text), key) for key in _same_word_of_any_party(row))


def _same_word_of_any_party(row: Particulars) -> Iterator[Hashable]:
    wording = wording_of(row.text)
    return ((row.date, row.amount, token) for token in sorted(wording.words | wording.numbers))


def _same_amount(row: Particulars) -> Iterator[Hashable]:
    yield row.date, row.amount
