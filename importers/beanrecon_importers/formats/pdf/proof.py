"""Finding the reading of a PDF's rows that adds up.

Trying many readings invites a sum that is right by chance. So the less the page says about its balances,
the fewer readings are tried, and a balance that the page labels is never overruled by arithmetic.

A reading adds up if its rows lead from a labelled opening balance to the closing one, if each running balance
follows from the one before, if exactly one pair of unlabelled figures differs by the rows' sum, or if the
rows equal the stated totals and no other figure is left unexplained. A running balance must always tie.
"""

import datetime
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from decimal import Decimal
from itertools import accumulate, combinations, islice

from beanrecon_importers.balances import ZERO, Chain, Movement, chain
from beanrecon_importers.formats.pdf.coincidences import (
    is_idle,
    is_no_coincidence,
    running_balance_proves,
    totals_prove,
)
from beanrecon_importers.formats.pdf.columns import role_at
from beanrecon_importers.formats.pdf.evidence import Evidence, Proof, Scale, is_marked
from beanrecon_importers.formats.pdf.rows import Doubt, Row
from beanrecon_importers.formats.pdf.signings import Signing, signings
from beanrecon_importers.formats.pdf.summary import TOTALS, Stated

_MOST_ROWS_TRIED = 30_000  # over all selections, which bounds the time that a refusal takes
_MOST_TABLES = 12  # with more, only those at either end may be left out

# The kind of stated figure that a row becomes when it is left out.
_LEFT_OUT = {
    Doubt.NAMED_AS_TOTAL: "total",
    Doubt.PENDING: "other",
    Doubt.DATE_ABOVE: "row",
    Doubt.LAST_OF_TABLE: "row",
    Doubt.SIDE_BY_SIDE: "row",
}


def prove(evidence: Evidence) -> list[Proof]:
    """Return the best reading that adds up, once for each scale that fits, or [] if there is none."""
    if evidence.lacks_pages and not evidence.is_labelled:
        return []
    tries = max(8, _MOST_ROWS_TRIED // (len(evidence.rows) + 20))
    for rows in islice(_selections(evidence.rows, may_drop_tables=evidence.is_labelled), tries):
        narrowed = _with_rows(evidence, rows)
        found: list[list[Proof]] = []
        for signing in signings(rows, evidence.mark):
            if proofs := _proofs_of(signing, narrowed):
                if not signing.guessed:
                    return proofs
                found.append(proofs)
        if found:
            return found[0] if len({_up_to_sign(proofs[0].signing) for proofs in found}) == 1 else []
    return []


def _with_rows(evidence: Evidence, rows: Sequence[Row]) -> Evidence:
    """Return the evidence with only some rows. The figures of the others count as stated."""
    kept = {id(row) for row in rows}
    others = [
        Stated(row.line, amount, row.description, _LEFT_OUT.get(row.doubt, ""))
        for row in evidence.rows
        if id(row) not in kept
        for amount in row.amounts
    ]
    return replace(
        evidence, rows=rows, stated=sorted([*evidence.stated, *others], key=lambda one: one.line.number)
    )


def _selections(rows: Sequence[Row], may_drop_tables: bool) -> Iterator[list[Row]]:
    """Yield the sets of rows to try, leaving out as little as possible first."""
    doubts = [doubt for doubt in Doubt if doubt is not Doubt.NONE and any(row.doubt is doubt for row in rows)]
    tables = sorted({row.table for row in rows})
    # A table with a running balance, or under a heading such as "Deposits", is never mere information.
    needed = {
        row.table
        for row in rows
        if row.doubt is Doubt.NONE
        and (row.section in ("debit", "credit") or role_at(row.header, row.amounts[-1].span) == "balance")
    }
    sure = Counter(row.table for row in rows if row.doubt is Doubt.NONE)
    seen = set()
    for dropped_tables in _tables_to_drop(tables) if may_drop_tables else [()]:
        if (
            needed.intersection(dropped_tables)
            or 2 * sum(sure[table] for table in dropped_tables) > sure.total()
        ):
            continue
        for count in range(len(doubts) + 1):
            for dropped in combinations(doubts, count):
                kept = [row for row in rows if row.doubt not in dropped and row.table not in dropped_tables]
                if (key := tuple(map(id, kept))) not in seen:
                    seen.add(key)
                    yield kept


def _tables_to_drop(tables: Sequence[int]) -> Iterator[Sequence[int]]:
    """Yield none, then any one table, then a few from the start and the end. One table always stays."""
    yield ()
    if 1 < len(tables) <= _MOST_TABLES:
        yield from ([table] for table in reversed(tables))
    for leading in range(3):
        for trailing in range(min(4, len(tables) - leading)):
            yield [*tables[:leading], *tables[len(tables) - trailing :]]


def _up_to_sign(signing: Signing) -> frozenset[tuple[Decimal, ...]]:
    return frozenset({tuple(signing.amounts), tuple(-amount for amount in signing.amounts)})


def _proofs_of(signing: Signing, evidence: Evidence) -> list[Proof]:
    proofs = []
    for scale in _scales(signing, evidence):
        running = running_balance(signing, scale, evidence)
        if running and (running.breaks or not (evidence.is_labelled or _is_unbroken(running))):
            continue
        if proof := _by_balances(signing, scale, evidence, running):
            proofs.append(proof)
    if proofs or evidence.is_labelled or any(entry.balance for entry in signing.entries):
        return proofs
    return [Proof(signing, Scale(0, 0), None, None)] if totals_prove(signing, evidence) else []


def _scales(signing: Signing, evidence: Evidence) -> list[Scale]:
    figures = [entry.balance for entry in signing.entries if entry.balance]
    figures += [stated.amount.figure for stated in evidence.stated]
    may_oppose_marks = signing.form != "directed" and any(map(is_marked, figures))
    return [
        Scale(unmarked, marked) for marked in ((1, -1) if may_oppose_marks else (1,)) for unmarked in (1, -1)
    ]


def running_balance(signing: Signing, scale: Scale, evidence: Evidence) -> Chain | None:
    """Return how the rows' own balances follow from the amounts, or None if they have none."""
    if not any(entry.balance for entry in signing.entries):
        return None
    movements = [
        Movement(
            entry.row.line.number,
            evidence.days.get(entry.row.dates[0].text, datetime.date.min)
            if entry.row.dates
            else datetime.date.max,
            amount,
            scale.value(entry.balance, evidence.mark) if entry.balance else None,
            index=index,
        )
        for index, (entry, amount) in enumerate(zip(signing.entries, signing.amounts, strict=True))
    ]
    return chain(movements)


def _is_unbroken(running: Chain) -> bool:
    """Return whether each balance is reached on its row or at the end of its day, not just in some order."""
    reached = list(
        accumulate((movement.amount for movement in running.movements), initial=running.opening or ZERO)
    )
    after = list(zip(running.movements, reached[1:], strict=True))
    day_ends = {movement.date: balance for movement, balance in after}
    return all(movement.balance in (None, balance, day_ends[movement.date]) for movement, balance in after)


def _by_balances(signing: Signing, scale: Scale, evidence: Evidence, running: Chain | None) -> Proof | None:
    """Find an opening and a closing balance that the amounts lead between."""
    total = sum(signing.amounts, ZERO)
    unlabelled = [stated for stated in evidence.stated if stated.kind != "other"]
    not_totals = [stated for stated in unlabelled if stated.kind not in (*TOTALS, "row")]
    openings = _by_value(evidence.openings or not_totals, scale, evidence.mark)
    closings = _by_value(evidence.closings or unlabelled, scale, evidence.mark)
    if running and running.opening is not None:
        opening, closing = running.opening, running.opening + total
        ends = (next(iter(openings.get(opening, [])), None), next(iter(closings.get(closing, [])), None))
        proof = Proof(signing, scale, opening, closing, ends, running)
        return proof if running_balance_proves(proof, running, evidence) else None
    pairs = [
        Proof(signing, scale, value, value + total, (first[0], closings[value + total][-1]))
        for value, first in openings.items()
        if value + total in closings
    ]
    if evidence.is_labelled:
        return next((pair for pair in pairs if signing.entries or is_idle(pair, evidence)), None)
    pairs = [
        pair
        for pair in pairs
        if pair.opening is not None
        and pair.closing is not None
        and is_no_coincidence(pair, openings[pair.opening], closings[pair.closing], evidence)
    ]
    return pairs[0] if len(pairs) == 1 else None


def _by_value(figures: Sequence[Stated], scale: Scale, mark: str) -> dict[Decimal, list[Stated]]:
    found: dict[Decimal, list[Stated]] = defaultdict(list)
    for stated in figures:
        if (value := scale.value(stated.amount.figure, mark)) is not None:
            found[value].append(stated)
    return dict(found)
