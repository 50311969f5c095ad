"""Decisions about which rows belong together. They add records, and no transactions."""

from collections.abc import Iterable, Sequence
from decimal import Decimal

from beanrecon.actions.change import Change
from beanrecon.books import Books
from beanrecon.core.errors import Refusal
from beanrecon.core.ids import by_prefix, listed_by
from beanrecon.core.periods import month_of
from beanrecon.core.rows import Bucket, Group, Row
from beanrecon.reconcile.closed_months import reopen_first
from beanrecon.reconcile.naming import PostingIndex
from beanrecon.reconcile.problems import Problem
from beanrecon.reconcile.shapes import accounts_of, given_group, lines_of, postings_of
from beanrecon.store.records import Kind, Record, Value
from beanrecon_importers.remedies import Give, Remedy, Run


def confirm(books: Books, group: Group, why: str = "") -> Change:
    """The group is right as it stands. A difference, or a lone row, stays in the proof."""
    if group.bucket == Bucket.AMBIGUOUS:
        raise Refusal(f"{group.id[:8]} has several readings, so there is none to confirm. Use `pick NUMBER`.")
    rows = group.bank + group.books
    if (group.bank and group.books) or (len(rows) > 1 and not group.difference):
        return pair(books, rows, why, accepts_difference=True)
    return Change(records=[decision(books, "accept", rows, why)])


def pair(books: Books, rows: Sequence[Row], why: str = "", *, accepts_difference: bool = False) -> Change:
    """These rows belong together, whatever groups they are in now.

    A difference between them needs review until it is booked or accepted.
    """
    group = paired_group(books, rows)
    record = decision(books, "pair", group.bank + group.books, why, accepts_difference=accepts_difference)
    return Change(records=[record])


def paired_group(books: Books, rows: Sequence[Row]) -> Group:
    """The group that pairing some rows would make. Refused if they can't be paired."""
    rows = list(dict.fromkeys(rows))
    if len(rows) < 2:
        raise Refusal(
            "A pair needs two rows or more. Name lines and postings by id, or postings by FILE:LINE."
        )
    if len(places := accounts_of(rows)) > 1:
        names = " and ".join(f"{account} ({currency})" for account, currency in sorted(places))
        raise Refusal(f"These rows are in {names}. Only rows of one account and currency can be paired.")
    if not (lines_of(rows) and postings_of(rows)) and sum(row.amount for row in rows) != 0:
        raise Refusal("Rows of one side can only be paired if they cancel. Add a row of the other side.")
    for posting in postings_of(rows):
        pinned = books.group_of[posting].bank if posting.pin and posting in books.group_of else ()
        if any(line not in rows for line in pinned):
            raise Refusal(f"{books.place(posting.source)} is pinned to another line. Remove the pin first.")
    # What is pinned to one of the lines comes along, so it counts in the difference.
    held = [books.group_of[line] for line in lines_of(rows)]
    along = [row for group in held for row in postings_of(group.books) if row.pin and row not in rows]
    return given_group(lines_of(rows), [*postings_of(rows), *dict.fromkeys(along)], "", "")


def pick(books: Books, group: Group, number: int, why: str = "") -> Change:
    """One of a group's candidates, counted from 1, is the right reading."""
    picked = picked_group(books, group, number)
    return pair(books, picked.bank + picked.books, why)


def picked_group(books: Books, group: Group, number: int) -> Group:
    """The group that picking a candidate would make."""
    if not 1 <= number <= len(group.alternatives):
        have = f"Pick from 1 to {len(group.alternatives)}." if group.alternatives else "Use `pair` instead."
        raise Refusal(f"{group.id[:8]} has no candidate {number}. {have}")
    reading = group.alternatives[number - 1]
    return paired_group(books, (*(reading.bank or group.bank), *reading.books))


def reject(books: Books, group: Group, why: str = "") -> Change:
    """These rows don't belong together, and are not to be offered so again."""
    rows = group.bank + group.books
    if group.bucket == Bucket.DUPLICATE and len(rows) == 1:
        return accept(books, group, why)
    if len(rows) < 2:
        raise Refusal(f"{group.id[:8]} is a single row, so there is no pairing to reject.")
    for posting in postings_of(rows):
        if posting.pin:
            raise Refusal(
                f"{books.place(posting.source)} is pinned to this line.",
                Remedy("Remove its recon-line, or {} to find the booking and undo it.", Run("log")),
            )
    readings = (
        [each.bank + each.books for each in group.alternatives] if group.bucket == Bucket.AMBIGUOUS else []
    )
    return Change(records=[decision(books, "reject", some, why) for some in (*readings, rows)])


def accept(books: Books, group: Group, why: str = "") -> Change:
    """A duplicate is a movement of its own: a line then waits to be booked, and a posting to clear."""
    if group.bucket != Bucket.DUPLICATE:
        raise Refusal(
            f"{group.id[:8]} is {group.bucket}, not a duplicate. To leave it as it is, use `confirm`."
        )
    return Change(records=[decision(books, "real", [row], why) for row in group.bank + group.books])


def declare_outstanding(books: Books, rows: Sequence[Row], why: str = "") -> Change:
    """These postings have yet to reach the bank, however old they are."""
    if lines_of(rows):
        raise Refusal("A statement line has reached the bank. Only a posting can be outstanding.")
    for group in (books.group_of[row] for row in rows if row in books.group_of):
        if group.bank and group.bucket != Bucket.AMBIGUOUS:
            raise Refusal(f"That posting is paired with a line in {group.id[:8]}. Reject that group first.")
    return Change(records=[decision(books, "outstanding", [row], why) for row in rows])


def drop(books: Books, group: Group, why: str = "") -> Change:
    """A line is a second copy of one movement, or a hold that was released, so it counts no more."""
    if group.books or not (group.bucket == Bucket.DUPLICATE or group.cause == "omitted"):
        raise Refusal(
            f"Only a duplicate line, or one that a later export omits, can be dropped: not {group.id[:8]}."
        )
    return Change(records=[decision(books, "drop", group.bank, why)])


def dismiss(books: Books, problem: Problem, why: str) -> Change:
    """A skipped row, a gap or a balance that doesn't tie has been looked at, and nothing is missing."""
    if problem.kind == "ledger":
        raise Refusal("Errors in the ledger can't be dismissed.", problem.remedy)
    if not why.strip():
        raise Refusal("Dismissing missing input needs a reason.", Remedy("{}.", Give("why")))
    fields: dict[str, Value] = {"problem": problem.id, "text": problem.message, "first": problem.first}
    return Change(records=[Record(Kind.MISSING_INPUT, "dismiss", books.open_day(problem.last), fields, why)])


def decision(
    books: Books, action: str, rows: Iterable[Row], why: str, *, accepts_difference: bool = False
) -> Record:
    """The record of a decision. It supersedes earlier ones about its rows."""
    rows = sorted(rows, key=lambda row: (row.date, row.id))
    refuse_frozen(books, rows)
    lines, postings = lines_of(rows), postings_of(rows)
    difference = sum((line.amount for line in lines), Decimal()) - sum(row.amount for row in postings)
    index = books.derived(_posting_index)
    name_of = index.name if action in ("pair", "reject") else index.exact_name
    fields: dict[str, Value] = {
        "lines": tuple(f"{line.id} {line.date} {line.amount:f} {line.currency}" for line in lines),
        "postings": tuple(str(name_of(posting)) for posting in postings),
        "difference": difference if accepts_difference and difference else None,
    }
    earlier = {record.id for row in rows for record in books.decided.records.get(row, ())}
    if action == "pair":
        earlier.update(books.decided.rejected.get(frozenset(row.id for row in rows), ()))
    elif action == "reject":  # it takes back a pairing, and leaves what was said of single rows
        earlier = {name for name in earlier if (record := books.log.get(name)) and record.action == "pair"}
    return Record(Kind.DECISION, action, books.open_day(rows[-1].date), fields, why, tuple(sorted(earlier)))


def refuse_frozen(books: Books, rows: Iterable[Row]) -> None:
    """Refuse to touch a row whose pairing a close holds."""
    for row in rows:
        group = books.group_of.get(row)
        if group and books.is_frozen(group) and (close := books.log.get(group.settled_by)):
            month = month_of(close.date)
            raise Refusal(
                f"{month} is closed, and row {row.id[:8]} was paired in it.",
                reopen_first(books.path.name, month),
            )


def _posting_index(books: Books) -> PostingIndex:
    return PostingIndex(books.postings)


def find_rows(books: Books, name: str) -> list[Row]:
    """The rows that a user means by the id of a row or a group, or by a posting's FILE:LINE."""
    if ":" in name:
        places = ((row, (row.source, row.entry.meta)) for row in books.postings)
        found: list[Row] = [row for row, metas in places if name in map(books.place, metas)]
        if not found:
            raise Refusal(f"No posting to a reconciled account stands at {name}. Give it as FILE:LINE.")
        return found
    things: dict[str, list[Row]] = {row.id: [row] for row in (*books.postings, *books.group_of)}
    things |= {name: [*group.bank, *group.books] for name, group in books.groups_by_id.items()}
    return by_prefix(things, name, "row or group", listed_by("reconcile"))
