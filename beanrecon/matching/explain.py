"""Why a row is in its group, and why each near miss is not."""

from collections.abc import Sequence
from dataclasses import dataclass

from beanrecon.core.rows import Group, Row
from beanrecon.matching.delays import LONGEST_DELAY
from beanrecon.matching.matcher import match_traced
from beanrecon.matching.movements import Movement, between
from beanrecon.matching.pool import Pool
from beanrecon.matching.scoring import amount_terms, context_terms, difference_terms, objection, pair_terms
from beanrecon.matching.state import MatchState
from beanrecon.matching.weights import IDENTIFIES, SAME_PARTY, Terms, Weight, score_of, sentence

MOST_NEAR_MISSES = 8
_NEAR_DAYS = 14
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


def explain_row(pools: Sequence[Pool], row: Row, group: Group | None) -> Explanation:
    """The explanation for a row in this group, which a pin, a decision or a rule may have made.

    A load keeps no scores, so this matches the row's pool again.
    """
    pool = next((pool for pool in pools if row in pool.bank or row in pool.books), None)
    if pool is None:
        return Explanation(row, group, (), ())
    state, trace = match_traced(pool)
    own = next((each for each in state.lines + state.postings if each.row is row), None)
    if own is None:
        return Explanation(row, group, (), ())
    group_of = {each: found for found in state.groups for each in found.bank + found.books}
    ours = group_of.get(row)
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
    terms = trace.terms.get(ours, ()) if ours and group and ours.id == group.id else ()
    return Explanation(row, group, _clues(terms), tuple([each[2] for each in misses[:MOST_NEAR_MISSES]]))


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
