"""Why a row is in its group, and why each near miss is not."""

import datetime
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import cast

from beanrecon.core.merchants import merchant_name
from beanrecon.core.references import codes_of
from beanrecon.core.rows import Group, Row
from beanrecon.matching.delays import LONGEST_DELAY
from beanrecon.matching.matcher import match_traced
from beanrecon.matching.movements import Movement, between
from beanrecon.matching.pool import Pool
from beanrecon.matching.references import LONG
from beanrecon.matching.scoring import amount_terms, context_terms, difference_terms, objection, pair_terms
from beanrecon.matching.state import MatchState, Trace
from beanrecon.matching.weights import IDENTIFIES, SAME_PARTY, Terms, Weight, score_of, sentence

MOST_NEAR_MISSES = 8
MATCHED_WHOLE = 3_000  # rows
_AS_SURE = 0.0005  # confidences that are closer than this are shown alike
_NEAR_DAYS = 14
_MOST_ALIKE = 120  # beyond those days, so many rows that share an amount, a number or a party take part
CLUE_KINDS = ("amount", "date", "words", "numbers", "structure")


@dataclass(frozen=True, slots=True)
class Clue:
    """One term of a score. Its weight is the natural log of how far it shifts the odds."""

    kind: str  # one of `CLUE_KINDS`
    weight: float
    text: str
    term: str  # its name in the table of weights


@dataclass(frozen=True, slots=True)
class NearMiss:
    """A row of the other side that looks like a partner and is not."""

    row: Row
    why_not: str
    clues: tuple[Clue, ...]


@dataclass(frozen=True, slots=True)
class Explanation:
    """A row's group, the terms of the group's score, and the near misses, the nearest first."""

    row: Row
    group: Group | None  # none for a posting from before the start that pairs with nothing
    clues: tuple[Clue, ...]
    near_misses: tuple[NearMiss, ...]


def explain_row(pools: Sequence[Pool], row: Row, group_of: Mapping[Row, Group]) -> Explanation:
    """The explanation for a row. Its group in `group_of` may be one that a pin, a decision or a rule made.

    A load keeps few scores, so this matches the row's pool again. Of a large pool a part will do, unless the
    row's group has no scores and comes out otherwise there.
    """
    group = group_of.get(row)
    pool = next((pool for pool in pools if row in pool.bank or row in pool.books), None)
    if pool is None:
        return Explanation(row, group, (), ())
    if len(pool.bank) + len(pool.books) > MATCHED_WHOLE:
        state, trace = match_traced(_part_around(row, pool, group_of))
        if group and group.terms:
            return _explanation(row, state, trace, group_of, cast("Terms", group.terms))
        again = next((each for each in state.groups if row in each.bank + each.books), None)
        if group is None or (again and _says_the_same(group, again)):
            return _explanation(row, state, trace, group_of, trace.terms[again] if again and group else ())
    state, trace = match_traced(pool)
    matched = {each: found for found in state.groups for each in found.bank + found.books}
    ours = matched.get(row)
    terms = trace.terms[ours] if ours and group and ours.id == group.id else ()
    return replace(_explanation(row, state, trace, matched, terms), group=group)


def _says_the_same(group: Group, again: Group) -> bool:
    is_as_sure = abs(group.confidence - again.confidence) < _AS_SURE
    return group.id == again.id and is_as_sure and group.reason.startswith(again.reason)


def _explanation(
    row: Row, state: MatchState, trace: Trace, group_of: Mapping[Row, Group], own_terms: Terms
) -> Explanation:
    ours = group_of.get(row)
    own = next((each for each in state.lines + state.postings if each.row is row), None)
    if own is None:
        return Explanation(row, ours, (), ())
    scored = {each.rows: each.terms for rivals in trace.rivals for each in rivals if own in each.rows}
    misses = []
    for other in between(
        state.postings if own.is_line else state.lines, own.day - LONGEST_DELAY, own.day + LONGEST_DELAY
    ):
        line, posting = (own, other) if own.is_line else (other, own)
        theirs = group_of.get(other.row)
        if not (ours and theirs is ours) and ((line, posting) in scored or _is_near(state, line, posting)):
            terms = scored.get((line, posting)) or _terms(state, line, posting)
            miss = NearMiss(other.row, _why_not(state, line, posting, ours, theirs), _clues(terms))
            misses.append((line.units != posting.units, -score_of(terms), miss))
    misses.sort(key=lambda each: each[:2])
    return Explanation(row, ours, _clues(own_terms), tuple([each[2] for each in misses[:MOST_NEAR_MISSES]]))


def _part_around(row: Row, pool: Pool, group_of: Mapping[Row, Group]) -> Pool:
    """The pool with only the groups of the rows that may be near misses of this one, or its candidates."""
    reach = datetime.timedelta(LONGEST_DELAY)
    others = [each for each in (*pool.bank, *pool.books) if abs(each.date - row.date) <= reach]
    others.sort(key=lambda each: (abs(each.date - row.date), each.id))
    near = [each for each in others if abs((each.date - row.date).days) <= _NEAR_DAYS]
    near += [each for each in others if abs(each.amount) == abs(row.amount)][:_MOST_ALIKE]
    # A reference may be cut or padded, so the end of a number stands for it.
    if numbers := [re.escape(code[-LONG:]) for code in codes_of(_wording(row)) if len(code) > 2]:
        shared = re.compile("|".join(numbers), re.IGNORECASE)
        near += [each for each in others if shared.search(_wording(each))][:_MOST_ALIKE]
    candidates = group_of[row].alternatives if row in group_of else ()
    near += [each for reading in candidates for each in reading.bank + reading.books]
    groups = {group_of[each] for each in near if each in group_of}
    rows = {*near, *(each for group in groups for each in group.bank + group.books)}
    bank, books = ([each for each in side if each in rows] for side in (pool.bank, pool.books))
    lessons = _pairs_of_the_party(row, [line for line in pool.bank if line not in rows], group_of)
    return replace(pool, bank=bank, books=books, settled=[*pool.settled, *lessons])


def _pairs_of_the_party(row: Row, lines: Sequence[Row], group_of: Mapping[Row, Group]) -> list[Group]:
    """The settled pairs whose line names the party of a row's group. They teach its other names."""
    own = group_of[row].bank + group_of[row].books if row in group_of else (row,)
    names = {(each.payee or merchant_name(each.text)).partition(" ")[0] for each in own}
    words = [re.escape(name.upper()) for name in sorted(names) if len(name) > 2]
    if not words:
        return []
    naming = re.compile("|".join(words))
    groups = [group_of.get(line) for line in lines if naming.search(line.text.upper())]
    return [group for group in dict.fromkeys(groups) if group and not group.is_open][-_MOST_ALIKE:]


def _wording(row: Row) -> str:
    return " ".join((row.text, row.payee, row.cheque, *row.references))


def _clues(terms: Terms) -> tuple[Clue, ...]:
    return tuple(
        Clue(
            term.weight.kind,
            round(term.value, 1) + 0.0,  # the sum turns -0.0 into 0.0
            sentence([term.text]) if term.text else f"{term.weight.meaning.partition(';')[0].rstrip('.')}.",
            term.weight.name.lower(),
        )
        for term in sorted(terms, key=lambda term: CLUE_KINDS.index(term.weight.kind))
    )


def _is_near(state: MatchState, line: Movement, posting: Movement) -> bool:
    days = abs(line.day - posting.day)
    if line.units == posting.units or state.references.shared(line, posting).score >= IDENTIFIES:
        return True
    if days > _NEAR_DAYS or line.units * posting.units <= 0:
        return days <= _NEAR_DAYS and line.units == -posting.units
    cause, terms = difference_terms(state, line.units, posting.units, posting)
    named = state.parties.term(line.wording, posting.wording).value >= SAME_PARTY
    return score_of(terms) > 0 or (named and (bool(cause) or days <= state.delays.latest))


def _terms(state: MatchState, line: Movement, posting: Movement) -> Terms:
    """The terms of a pair that never reached the solver."""
    if line.units == posting.units:
        return pair_terms(state, line, posting, amount_terms(state, line.units))
    if line.units * posting.units > 0:
        return difference_terms(state, line.units, posting.units, posting)[1] + context_terms(
            state, line, posting
        )
    return Weight.OPPOSITE_SIGNS.term(), *context_terms(state, line, posting)


def _why_not(
    state: MatchState, line: Movement, posting: Movement, ours: Group | None, theirs: Group | None
) -> str:
    """The first thing that stands between the two rows."""
    if not state.allows((line, posting)):
        return "A person rejected this pair."
    if any(term.weight is Weight.LONG_BEFORE_START for term in context_terms(state, line, posting)):
        return "It was booked before the first statement, longer ago than such a payment takes to clear."
    if against := objection(state, line, posting):
        return sentence([against])
    if theirs and len(theirs.bank + theirs.books) > 1:
        bucket = theirs.bucket.replace("_", " ")
        return f"It is in group {theirs.id[:8]} ({bucket}), and the evidence as a whole is better that way."
    if ours and len(ours.bank + ours.books) > 1:
        return "The group above fits better, or as well."
    if line.units * posting.units < 0:
        return "The signs are opposite."
    if line.units != posting.units:
        return "The amounts differ, and too little else says that they are one event."
    return "The dates are too far apart for so little other evidence."
