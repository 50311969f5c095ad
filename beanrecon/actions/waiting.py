"""The lines that wait for an entry, by party, and why some of them are never booked in bulk."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from beanrecon.actions.booking.accepting import is_sure_enough
from beanrecon.actions.booking.proposals import Proposal, plan_of
from beanrecon.actions.booking.queue_log import logged_pending
from beanrecon.actions.enquiries.state import enquiries
from beanrecon.actions.unchecked import rejection_of
from beanrecon.books import Books
from beanrecon.core.merchants import Party, may_be_for_anything, party_in
from beanrecon.core.periods import month_of
from beanrecon.core.rows import Bucket
from beanrecon.invoices.payment_gate import Verdict
from beanrecon.reconcile.cases import party_of
from beanrecon.store.statements import BankLine


class Hold(StrEnum):
    """Why a line needs an answer of its own."""

    DOUBTED = "doubted"  # it may be in the books already, or be no movement of its own
    FLAGGED = "flagged"  # it may have been charged twice, is being asked about, or failed to book
    INVOICE = "invoice"  # it has, or may have, to do with an invoice
    CLOSED = "closed"  # its month is closed


class WaitingLine(NamedTuple):
    """A line that has no entry, and how it would be booked."""

    proposal: Proposal  # for a doubted line, as if the doubt were settled
    hold: Hold | None = None
    caution: str = ""  # the cause of its hold, where the proposal's reason doesn't give it

    @property
    def line(self) -> BankLine:
        """The statement line."""
        return self.proposal.line

    @property
    def is_acceptable(self) -> bool:
        """Whether it can be booked as proposed along with other lines."""
        return self.hold is None and self.proposal.suits_its_party


@dataclass(frozen=True)
class PartyLines:
    """One party's waiting lines, oldest first. Its transfers are apart from its other lines."""

    party: Party
    are_transfers: bool
    lines: list[WaitingLine]

    @property
    def id(self) -> str:
        """A name that stays the same while lines come and go."""
        return f"{self.party.key} transfers" if self.are_transfers else self.party.key

    @property
    def share_an_answer(self) -> bool:
        """Whether one line's accounts are likely to suit the others. Two cheques may be for anything."""
        return not (self.are_transfers or may_be_for_anything(self.lines[0].line.text))


def waiting_line(books: Books, line: BankLine) -> WaitingLine:
    """A line's proposal and its hold."""
    plan, group = plan_of(books), books.group_of[line]
    found = plan.proposal(line)
    if found.verdict == Verdict.MONTH_CLOSED:
        return WaitingLine(found, Hold.CLOSED)
    if found.verdict == Verdict.ALREADY_MATCHED:
        return WaitingLine(plan.if_unbooked(line), Hold.DOUBTED, found.reason)
    if found.ruling:
        return WaitingLine(found, Hold.INVOICE)
    if group.books or group.bucket == Bucket.DUPLICATE:
        return WaitingLine(found, Hold.DOUBTED, group.reason)
    if rejection := rejection_of(books, group):
        return WaitingLine(found, Hold.FLAGGED, rejection)
    questions = books.derived(_open_questions)
    for each in filter(None, (line, found.other)):
        if question := questions.get(each.id) or questions.get(books.group_of[each].id):
            return WaitingLine(found, Hold.FLAGGED, question)
    return WaitingLine(found, Hold.FLAGGED if line in plan.second_copies else None)


def can_join(books: Books, line: BankLine) -> bool:
    """Whether an answer for a line's party, given with its lines in view, may take it in.

    That is every line without a hold, a payment that the gate allows or that names no invoice, and the
    second of two equal lines. It is never a refund.
    """
    proposal, hold, caution = waiting_line(books, line)
    if books.group_of[line].books or proposal.verdict == Verdict.REFUND_REQUIRES_HUMAN:
        return False
    if hold == Hold.INVOICE and proposal.ruling:
        return proposal.auto or not proposal.ruling.invoices
    return hold is None or (hold == Hold.FLAGGED and not caution)


def unbooked_lines(books: Books) -> list[BankLine]:
    """The lines that need review and have no posting, oldest first."""
    groups = books.group_of
    return [line for line in plan_of(books).lines if groups[line].review and not groups[line].books]


def by_party(books: Books, lines: Iterable[BankLine]) -> list[PartyLines]:
    """The lines by party, the busiest first. Two of them that make one entry are listed as one."""
    waiting = {line: waiting_line(books, line) for line in lines}
    members: dict[tuple[str, bool], list[WaitingLine]] = defaultdict(list)
    parties: dict[str, Party] = {}
    for line, each in waiting.items():
        entry, other = each.proposal.entry, each.proposal.other
        is_second_side = entry and other in waiting and entry.postings[0].account != line.account
        if not is_second_side or each.hold:
            party = party_of(books.group_of[line])
            parties.setdefault(party.key, party)
            members[party.key, other is not None].append(each)
    sizes = books.derived(_lines_of_open_months)
    order = sorted(members, key=lambda each: (-sizes[each[0]], each))
    return [PartyLines(parties[key], transfers, members[key, transfers]) for key, transfers in order]


def sure_lines(books: Books, lines: Iterable[WaitingLine], above: float) -> list[WaitingLine]:
    """Those of the lines that can be accepted unseen at a confidence."""
    plan = plan_of(books)
    return [
        each
        for each in lines
        if each.is_acceptable
        and (
            (each.proposal.auto and each.proposal.confidence >= above)
            or is_sure_enough(plan, each.proposal, above)
        )
    ]


def _lines_of_open_months(books: Books) -> Counter[str]:
    """How many lines each party has. Booked ones count too, so that a party keeps its place in the list."""
    lines = (line for line in books.lines.values() if month_of(line.date) not in books.closed)
    return Counter(party_in(line.payee or line.text).key for line in lines)


def _open_questions(books: Books) -> dict[str, str]:
    """What waits for an answer, by the id of the line or group that it is about."""
    found = {
        group.id: "An enquiry about it is open."
        for enquiry in enquiries(books)
        if enquiry.is_open
        for group in enquiry.current.containing
    }
    for item in logged_pending(books):
        for name in filter(None, (item.record.text("line"), *item.record.rows("groups"))):
            found[name] = f"It waits in the approval queue: {item.summary}"
    return found
