"""Every way to book a line, each a pure function from `Books` to a `Change`."""

from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from beancount.core.data import Transaction

from beanrecon.actions.booking.doubts import is_taken
from beanrecon.actions.booking.proposals import Plan, Proposal, payment_of, plan_of
from beanrecon.actions.booking.queue import new_refunds
from beanrecon.actions.booking.recording import booked, log_refusals
from beanrecon.actions.booking.spreading import Spread
from beanrecon.actions.booking.transactions import payment_entry, transfer_entry, with_legs
from beanrecon.actions.change import Change
from beanrecon.books import Books
from beanrecon.core.errors import Refusal
from beanrecon.core.legs import Leg, leg_amounts
from beanrecon.core.money import money
from beanrecon.core.text import without_controls
from beanrecon.invoices.payment_gate import Ruling, Verdict, judge, judge_against
from beanrecon.store.statements import BankLine
from beanrecon.store.syntax import tag_name
from beanrecon_importers.remedies import Give, Remedy, Run


@dataclass(frozen=True, slots=True)
class Booking:
    """How a person wants a line booked. Whatever is left unsaid comes from the line's proposal."""

    legs: tuple[Leg, ...] = ()  # the accounts on its other side
    invoice: str = ""  # it pays this invoice or bill
    other: BankLine | None = None  # it is a transfer, and this is the other side
    rest_to: str = ""  # takes a payment's shortfall or excess, or a transfer's fee
    payee: str | None = None
    narration: str | None = None
    tags: frozenset[str] | None = None
    links: frozenset[str] | None = None
    spread: Spread | None = None
    open_new: bool = False  # an account that the ledger lacks may be opened
    anyway: bool = False  # although it may be in the books already
    why: str = ""

    @property
    def account(self) -> str:
        """The account that takes the whole line, or "" if there are no legs or several."""
        return self.legs[0].account if len(self.legs) == 1 else ""

    def reword(self, entry: Transaction) -> Transaction:
        """The entry with whichever of its payee, narration, tags, links and spread the person gave."""
        if self.payee is not None:
            entry = entry._replace(payee=without_controls(self.payee).strip() or None)
        if self.narration is not None:
            entry = entry._replace(narration=without_controls(self.narration))
        if self.tags is not None:
            entry = entry._replace(tags=frozenset(tag_name(tag) for tag in self.tags if tag))
        if self.links is not None:
            entry = entry._replace(links=frozenset(tag_name(link, "^") for link in self.links if link))
        return self.spread.apply(entry) if self.spread and entry.postings else entry


class Doubtful(Refusal):
    """A booking that may count something twice, and that a person can insist on."""

    def __init__(self, doubt: str, unless: str) -> None:
        super().__init__(doubt, Remedy("{}, {}.", unless, Give("anyway")))
        self.doubt = doubt


def apply_allowed(
    books: Books, lines: Iterable[BankLine] | None = None, above: float | None = None
) -> Change:
    """Book what the gate and the rules allow, log the gate's refusals and queue the refunds.

    With `above`, which only a person may choose, also book suggestions and transfers that are that sure.
    """
    plan = plan_of(books)
    proposals = plan.proposals if lines is None else [plan.proposal(line) for line in lines]
    chosen = [
        each for each in proposals if each.auto or (above is not None and is_sure_enough(plan, each, above))
    ]
    refused = [each for each in proposals if each.ruling and not each.ruling.allowed]
    why = "" if above is None else f"Accepted in bulk, at a confidence of {above:g} or more."
    return booked(plan, chosen, why, bulk=True) + log_refusals(books, refused) + new_refunds(books, refused)


def is_sure_enough(plan: Plan, proposal: Proposal, above: float) -> bool:
    """Whether a suggestion or a transfer may be accepted unseen at a confidence."""
    if proposal.entry is None or proposal.confidence < above:
        return False
    if proposal.verdict == Verdict.SUGGESTED:
        line = proposal.line
        if line in plan.second_copies:
            return False
        return not any(_may_have_other_side(plan, line, account) for account in proposal.accounts)
    return proposal.verdict == Verdict.TRANSFER


def _may_have_other_side(plan: Plan, line: BankLine, account: str) -> bool:
    """Whether the account has a statement of the line's day, or a line that could be the same movement."""
    coverage = plan.books.coverage.get((account, line.currency))
    has_statement = coverage is not None and coverage.start <= line.date <= coverage.end
    return has_statement or bool(plan.other_sides(line, account))


def book_payment(books: Books, line: BankLine) -> tuple[Ruling, Change]:
    """Put one line to the gate, with nobody looking: book it if the gate allows, and log the verdict."""
    plan = plan_of(books)
    proposal = plan.proposal(line)
    if proposal.verdict in (Verdict.ALREADY_MATCHED, Verdict.MONTH_CLOSED):
        ruling = Ruling(proposal.verdict, proposal.reason)
    else:
        ruling = proposal.ruling or judge(payment_of(line), plan.register, plan.rates)
    if proposal.rejection:
        ruling = replace(ruling, reason=proposal.reason)
    if ruling.allowed and not (proposal.auto and proposal.ruling):
        raise Refusal(f"Line {line.id[:8]} is left to a person. {proposal.reason}")
    if ruling.allowed:
        return ruling, booked(plan, [proposal], bulk=True)
    refused = [replace(proposal, verdict=ruling.verdict, reason=ruling.reason, ruling=ruling)]
    return ruling, log_refusals(books, refused) + new_refunds(books, refused)


def accept(books: Books, lines: Sequence[BankLine], answer: Booking | None = None) -> Change:
    """Book lines on a person's word, all in the same way."""
    answer = answer or Booking()
    if answer.other and len(lines) > 1:
        raise Refusal("A transfer has two sides. Name one line, and the line that goes with it.")
    if len({line.date for line in lines}) > 1 and not answer.anyway and _fixes_interest(books, answer.legs):
        raise Doubtful(
            "A loan's interest changes with its balance, so one amount does not fit several payments. "
            "Book the first alone: the proposals for the next ones learn its split.",
            "If the interest is the same in each",
        )
    return accept_each(books, dict.fromkeys(lines, answer), answer.why)


def _fixes_interest(books: Books, legs: Sequence[Leg]) -> bool:
    """Whether the legs repay a loan, and give its interest as an amount."""
    roles = plan_of(books).chart.roles
    return any(roles[leg.account].name == "debt" for leg in legs) and any(
        roles[leg.account].name == "interest" and leg.amount is not None for leg in legs
    )


def accept_each(books: Books, bookings: Mapping[BankLine, Booking], why: str = "") -> Change:
    """Book many lines on a person's word, each in its own way, as one change. One refusal refuses all."""
    plan = plan_of(books)
    chosen: list[Proposal] = []
    other_sides: set[BankLine] = set()
    for line, answer in bookings.items():
        chosen.append(found := answered(plan, line, answer, other_sides))
        if found.other:
            other_sides.add(found.other)
    paid = [each.identity for one in chosen if one.ruling for each in one.ruling.invoices]
    closes_invoice = any(
        answer.rest_to or (answer.invoice and each.auto)
        for answer, each in zip(bookings.values(), chosen, strict=True)
    )
    if len(set(paid)) < len(paid) and closes_invoice:
        raise Refusal("Several of these lines pay one invoice. Accept them one at a time.")
    return booked(plan, chosen, why)


def answered(plan: Plan, line: BankLine, answer: Booking, taken: Container[BankLine] = ()) -> Proposal:
    """The proposal for a line as a person has amended it. Its `entry` is what `accept` would book.

    The lines in `taken` are the other sides of other transfers already.
    """
    if sum(map(bool, (answer.legs, answer.invoice, answer.other))) > 1 or (answer.legs and answer.rest_to):
        raise Refusal("A line goes to an account, against an invoice or with another line. Choose one.")
    found = _free(plan, line, answer)
    if exchange := _exchange(plan, found, answer, taken):
        return replace(exchange, entry=exchange.entry and answer.reword(exchange.entry))
    _check_accounts(plan, line, answer)
    if answer.other:
        found = _as_transfer(found, _free(plan, answer.other, answer).line, answer.rest_to)
    elif answer.legs:
        found = _to_legs(plan, found, answer, taken)
    elif answer.invoice:
        found = plan.by_ruling(
            line, judge_against(payment_of(line), answer.invoice, plan.register, plan.rates)
        )
    if found.rejection:
        raise _rejected_refund(plan, found)
    if found.entry is None:
        remedy = _ACCOUNT_OR_INVOICE
        if found.verdict in _NEEDS_MORE:
            remedy = Remedy("It needs: {}", found.would_confirm)
        raise Refusal(f"Line {line.id[:8]} can't be booked as it stands. {found.reason}", remedy)
    entry = found.entry
    if answer.rest_to and not answer.other:
        if not (found.ruling and found.ruling.invoices) or found.verdict == Verdict.REFUND_REQUIRES_HUMAN:
            raise Refusal(f"Line {line.id[:8]} pays no invoice, so it leaves no rest.", _ACCOUNT_OR_INVOICE)
        entry = payment_entry(
            line, found.ruling, plan.chart.differences(line.date, line.currency), answer.rest_to
        )
    return replace(found, entry=answer.reword(entry))


_PAYS_AN_INVOICE = (Verdict.EXACT_MATCH, Verdict.FX_MATCH, Verdict.PARTIAL_PAYMENT)
_ACCOUNT_OR_INVOICE = Remedy("{}, or {}.", Give("to", "ACCOUNT"), Give("invoice", "NUMBER"))
_NEEDS_MORE = (Verdict.DRAFT_INVOICE, Verdict.NO_FX_RATE)


def _rejected_refund(plan: Plan, found: Proposal) -> Refusal:
    assert found.rejection is not None
    undo = Run("queue", "--all", plan.books.path.name)
    return Refusal(
        f"Line {found.line.id[:8]} was not booked. {found.reason}",
        Remedy(
            "To book it elsewhere, {}. If it is a refund after all, {} and undo the rejection.",
            Give("to", "ACCOUNT"),
            undo,
        ),
    )


def _check_accounts(plan: Plan, line: BankLine, answer: Booking) -> None:
    for account in filter(None, (*(leg.account for leg in answer.legs), answer.rest_to)):
        if plan.chart.require(account, line.date, line.currency, answer.open_new) == line.account:
            raise Refusal(f"Line {line.id[:8]} is on {account} itself. Name the account on its other side.")


def _free(plan: Plan, line: BankLine, answer: Booking) -> Proposal:
    """The line's proposal, unless booking it could double something or change a closed month."""
    found, name = plan.proposal(line), f"Line {line.id[:8]} was not booked."
    group = plan.books.group_of[line]
    if found.verdict == Verdict.MONTH_CLOSED:
        raise Refusal(f"{name} {found.reason}", Remedy("{} first.", Run("reopen")))
    if found.verdict == Verdict.RULE and answer == Booking(why=answer.why):
        return found
    if is_taken(group):
        reject = Run("decide", f"{group.id[:8]} reject", plan.books.path.name)
        remedy = Remedy("If that is wrong, {} to reject it.", reject)
        raise Refusal(f"{name} {found.reason}", remedy if group.review else None)
    if found.verdict != Verdict.ALREADY_MATCHED:
        return found
    if not answer.anyway:
        raise Doubtful(f"{name} {found.reason}", "If it is a movement of its own")
    return plan.if_unbooked(line)


def _to_legs(plan: Plan, found: Proposal, answer: Booking, taken: Container[BankLine]) -> Proposal:
    line, roots = found.line, plan.books.roots
    invoices = found.ruling.invoices if found.ruling else ()
    if found.rejection and any(leg.account == each.account for leg in answer.legs for each in invoices):
        raise _rejected_refund(plan, found)
    if (
        found.verdict in _PAYS_AN_INVOICE
        and found.account not in [leg.account for leg in answer.legs]
        and not answer.anyway
    ):
        doubt = f"Line {line.id[:8]} was not booked. {found.reason} Booked elsewhere, it leaves that open."
        raise Doubtful(doubt, "If it is for something else")
    try:
        amounts = leg_amounts(answer.legs, line.amount, line.currency, roots)
    except Refusal as refusal:
        raise Refusal(f"Line {line.id[:8]} of {line.date} was not booked. {refusal}") from refusal
    if account := answer.account:
        if account == found.account and not found.is_split and (found.entry or found.verdict in _NEEDS_MORE):
            return found
        for other in plan.other_sides(line, account):
            if (other.amount, other.currency) == (-line.amount, line.currency) and other not in taken:
                return _as_transfer(found, other, "")
    largest = max(zip(answer.legs, amounts, strict=True), key=lambda pair: abs(pair[1]))[0].account
    # The proposal's payee and narration go with its account: a cheque that is not the rent is not "Rent".
    keeps_account = any(leg.account == found.account for leg in answer.legs)
    proposed = found.entry if keeps_account and found.verdict in (Verdict.SUGGESTED, Verdict.RULE) else None
    entry = with_legs(proposed or plan.entry_to(line, largest), line, answer.legs, roots)
    reason = f"Chosen in place of {found.account}." if found.account else "Chosen by hand."
    return Proposal(line, Verdict.CHOSEN, largest, 1.0, reason, "", found.merchant, entry)


def _exchange(plan: Plan, found: Proposal, answer: Booking, taken: Container[BankLine]) -> Proposal | None:
    """The line as a transfer, if all of it goes to an account whose statements are in other currencies."""
    line, account = found.line, answer.account
    currencies = {currency for name, currency in plan.books.coverage if name == account}
    if not currencies or line.currency in currencies or not answer.legs[0].takes_rest:
        return None
    if found.other and found.other.account == account:
        return found
    others = [other for other in plan.other_sides(line, account) if other not in taken]
    if len(others) > 1:
        raise Refusal(
            f"{len(others)} lines of {account} could be the other side of line {line.id[:8]}.",
            Remedy("To say which, {}.", Give("with", "LINE")),
        )
    return _as_transfer(found, others[0], "") if others else None


def _as_transfer(found: Proposal, other: BankLine, fee_to: str) -> Proposal:
    line = found.line
    if line.amount * other.amount >= 0 or (line.account, line.currency) == (other.account, other.currency):
        raise Refusal("The two sides of a transfer are on different accounts, and go in opposite directions.")
    if line.currency == other.currency and (fee := line.amount + other.amount) and not fee_to:
        raise Refusal(
            f"The two sides differ by {money(abs(fee), line.currency)}.",
            Remedy("For the difference, {}.", Give("rest-to", "ACCOUNT")),
        )
    entry = transfer_entry(line, other, fee_to)
    return Proposal(
        line, Verdict.TRANSFER, other.account, 1.0, "Chosen by hand.", "", found.merchant, entry, other=other
    )
