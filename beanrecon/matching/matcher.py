"""Put every row of every pool in exactly one group.

There is one path: candidates, their scores, the solver, the verdict. It runs in rounds, from the surest kinds
of candidate to all kinds. Each round but the last keeps only what is clear, and teaches the next.

    candidates  `pairs`, `differences`, `cited`, `splits`, `payouts`, `reports`, `reversals`
    scores      `scoring`, `chains`, `parties`, `delays`, `references`, with the table in `weights`
    solver      `solver`
    verdict     `verdicts`, `leftovers`; a confidence is never adjusted afterwards

The rounds are: payouts that a report lists, equal amounts, many rows of one amount, splits that references or
whole days mark off, and then all kinds. Pairs with no rival skip the solver, and one party's repeats pair in
order. Tests check that both shortcuts agree with the full path.
"""

import dataclasses
import datetime
from collections.abc import Container, Iterable, Iterator, Sequence

from beanrecon.core.rows import Bucket, Group, Reading, Row
from beanrecon.matching.cited import citations, cited_splits
from beanrecon.matching.differences import differences
from beanrecon.matching.learning import (
    gauge_noise,
    learn_from_amounts,
    learn_from_choices,
    learn_from_repeats,
)
from beanrecon.matching.leftovers import Leftovers, point_to_misplaced
from beanrecon.matching.movements import BY_CONTENT, Candidate, Movement
from beanrecon.matching.pairs import crowds, equal_pairs, unrivalled_pairs
from beanrecon.matching.payouts import payouts
from beanrecon.matching.pool import Pool
from beanrecon.matching.reports import account_for_fees, reported_payouts, use_gross_amounts
from beanrecon.matching.reversals import reversals
from beanrecon.matching.solver import solve
from beanrecon.matching.splits import party_totals, searched_splits, whole_sets, with_pattern
from beanrecon.matching.state import MatchState, Trace
from beanrecon.matching.verdicts import decide, doubt_unnamed_twins, settle_patterns, settle_unrivalled
from beanrecon.matching.weights import CLEAR_SPLIT, HOPELESS, LIKELY, PROOF, REVIEW, Weight

_PROBABLE = 3.0  # the rows of a payout with this score are offered neither as a reversal nor as a near total


def match(pools: Sequence[Pool]) -> list[Group]:
    """The groups of all the pools. Neither they nor their order depend on the order of the rows."""
    return [group for groups in match_each(pools) for group in groups]


def match_each(pools: Sequence[Pool]) -> list[list[Group]]:
    """The groups of each pool."""
    turned = [pool.symmetric and _is_back_to_front(pool) for pool in pools]
    states = [MatchState(_facing(pool, turn)) for pool, turn in zip(pools, turned, strict=True)]
    point_to_misplaced({state: _match_pool(state) for state in states})
    for state, turn in zip(states, turned, strict=True):
        if state.pool.clearing:
            _name_clearing_postings(state)
        if turn:
            for group in state.groups:
                _turn(group)
    return [state.groups for state in states]


def match_traced(pool: Pool) -> tuple[MatchState, Trace]:
    """Match one pool, and keep all that was learned and every score."""
    trace = Trace()
    state = MatchState(pool, trace)
    _match_pool(state)
    return state, trace


def _match_pool(state: MatchState) -> dict[Movement, Group]:
    """Run the rounds. Returns the groups of the rows that are left alone."""
    _run_round(state, reported_payouts(state))
    by_gross = use_gross_amounts(state)
    settle_unrivalled(state, unrivalled_pairs(state, learn_from_amounts(state)))
    learn_from_repeats(state)
    _run_round(state, equal_pairs(state))
    _run_round(state, crowds(state))
    _run_round(state, _structured_splits(state))
    gauge_noise(state, len(state.lines) - len(state.open_lines()))
    _run_round(state, _all_candidates(state), last=True)
    settle_patterns(state)
    doubt_unnamed_twins(state)
    if by_gross:
        account_for_fees(state, by_gross)
    leftovers = Leftovers(state).record()
    if state.reported:
        for group in state.groups:
            if len(group.bank) == 1 and (note := state.reported.get(group.bank[0])):
                group.reason, group.cause = f"{group.reason} {note}", group.cause or "payout"
    return leftovers


def _run_round(state: MatchState, batches: Iterable[list[Candidate]], last: bool = False) -> None:
    """Solve each batch of candidates, make the groups and learn from them. No row is in two batches."""
    likely = []
    for candidates in batches:
        for choice in solve(candidates):
            if state.trace:
                state.trace.rivals.append(choice.candidates)
            for chosen, confidence in decide(state, choice, last):
                if confidence > LIKELY and (len(chosen.rows) > 2 or chosen.rows[0].taught is None):
                    likely.append(chosen)
    state.explained.clear()
    learn_from_choices(state, likely)


def _structured_splits(state: MatchState) -> Iterator[list[Candidate]]:
    """The splits that references, dates or order numbers mark off, against the pairs that are still open."""
    found = [each for batch in equal_pairs(state) for each in batch]
    found += state.note_clear([each for each in cited_splits(state, citations(state)) if each.is_exact])
    found += payouts(state)
    found += [each for each in whole_sets(state) if len(each.bank) == 1 or len(each.books) == 1]
    yield _best_of_each(state, found)


def _all_candidates(state: MatchState) -> Iterator[list[Candidate]]:
    """Every kind of candidate for the rows that are left."""
    cited = citations(state)
    splits = payouts(state, last=True)
    in_payouts = {row for each in splits if each.score > _PROBABLE for row in each.rows}
    splits += cited_splits(state, cited)
    splits += state.note_clear(whole_sets(state))
    splits += [each for each in searched_splits(state) if each.is_exact or each.bank[0] not in in_payouts]
    splits += party_totals(state)
    found = [with_pattern(state, each) if len(each.rows) > 2 else each for each in splits]
    found += differences(state, cited)
    found += reversals(state, in_payouts)
    weak = [each for each in found if each.score < CLEAR_SPLIT and not _is_proved(each)]
    copies = Leftovers(state).copies(
        {row for each in weak for row in each.rows if row.wording not in state.batched}
    )
    for each in weak:
        if times := len(copies.intersection(each.rows)):
            each.add(Weight.LOOKS_LIKE_COPY.term(size=times))
    found += [each for batch in equal_pairs(state, last=True) for each in batch]
    yield _best_of_each(state, found)


def _is_proved(candidate: Candidate) -> bool:
    return any(term.effect == PROOF for term in candidate.terms)


def _merit(candidate: Candidate) -> tuple[bool, bool, float]:
    is_clear = candidate.score >= CLEAR_SPLIT and all(term.effect != REVIEW for term in candidate.terms)
    return _is_proved(candidate), is_clear, candidate.score


def _best_of_each(state: MatchState, candidates: list[Candidate]) -> list[Candidate]:
    """For each set of rows, the candidate that proves it or leaves no doubt, or else scores highest."""
    best: dict[frozenset[Movement], Candidate] = {}
    for each in candidates:
        # Where the report says what a line is, a near amount is chance.
        if each.score > HOPELESS and not (
            each.bank and each.bank[0].row in state.reported and not each.is_exact
        ):
            other = best.setdefault(frozenset(each.rows), each)
            if _merit(each) > _merit(other):
                best[frozenset(each.rows)] = each
    return list(best.values())


def _name_clearing_postings(state: MatchState) -> None:
    """For a deposit whose transfer is not booked yet, find the sales behind it in the clearing account."""
    pool = state.pool
    deposits = [group for group in state.groups if len(group.bank) == 1 and group.bank[0].amount > 0]
    waiting = {group.bank[0]: group for group in deposits if group.bucket == Bucket.UNMATCHED}
    if not waiting:
        return
    # The deposits that are booked take part too, so that their sales are not offered again.
    transfers = {(row.date, -row.amount) for row in pool.clearing if pool.account in row.others}
    paid = [
        each.bank[0] for each in deposits if any((row.date, row.amount) in transfers for row in each.books)
    ]
    sales = [row for row in pool.clearing if pool.account not in row.others]
    behind = MatchState(
        dataclasses.replace(pool, bank=[*waiting, *paid], books=sales, start=datetime.date.min, settled=())
    )
    _match_pool(behind)
    for found in behind.groups:
        if found.books and (found.cause in ("payout", "fee") or not found.difference):
            for line in found.bank:
                if line in waiting:
                    _point_to_sales(waiting[line], found, state.rejected)


def _point_to_sales(deposit: Group, found: Group, rejected: Container[frozenset[str]]) -> None:
    readings = [Reading(found.bank, found.books, found.confidence, found.reason)]
    if found.bucket == Bucket.AMBIGUOUS:
        readings = [each for each in found.alternatives if deposit.bank[0] in each.bank]
        if not readings or frozenset([deposit.bank[0].id]) in rejected:
            return
        deposit.bucket = Bucket.AMBIGUOUS
    deposit.alternatives, deposit.cause = tuple(readings), "payout"
    deposit.confidence, deposit.bounded = found.confidence, found.bounded
    deposit.reason = f"No transfer from the clearing account is booked for this deposit. {found.reason}"


def _is_back_to_front(pool: Pool) -> bool:
    """Of two exports, the one that reads more like a bank's plays the bank, whichever was given first."""

    def capitals(rows: Sequence[Row]) -> float:
        letters = "".join([row.text for row in rows])
        return sum(map(str.isupper, letters)) / (sum(map(str.isalpha, letters)) or 1)

    def rank(rows: Sequence[Row]) -> tuple[int, list[tuple[object, ...]], list[str]]:
        ordered = sorted(map(BY_CONTENT, rows))
        return len(rows), [each[:-1] for each in ordered], [each[-1] for each in ordered]

    # Banks write in capitals, and put several postings in one line more often than the reverse.
    louder = capitals(pool.books) - capitals(pool.bank)
    return louder > 0 if abs(louder) > 0.25 else rank(pool.books) < rank(pool.bank)


def _facing(pool: Pool, turn: bool) -> Pool:
    if not pool.symmetric:
        return pool
    days = [row.date for side in (pool.bank, pool.books) for row in side] or [pool.start]
    pool = dataclasses.replace(pool, start=min(days), end=max(days))
    return dataclasses.replace(pool, bank=pool.books, books=pool.bank) if turn else pool


def _turn(group: Group) -> None:
    group.bank, group.books = group.books, group.bank
    if group.cause in ("parts", "batch"):
        group.cause = "parts" if len(group.books) == 1 else "batch"
    group.alternatives = tuple(
        [dataclasses.replace(each, bank=each.books, books=each.bank) for each in group.alternatives]
    )
