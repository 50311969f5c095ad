"""A proposal, and the ways in which one comes about."""

from dataclasses import dataclass, replace
from decimal import Decimal

from beancount.core.data import Transaction

from beanrecon.actions.booking.doubts import Doubt, DoubtKind
from beanrecon.actions.booking.transactions import Differences, payment_entry, plain_entry, transfer_entry
from beanrecon.actions.booking.transfers import Transfer
from beanrecon.actions.change import posting
from beanrecon.core.merchants import party_in
from beanrecon.core.money import money
from beanrecon.core.rows import Group
from beanrecon.invoices.payment_gate import Ruling, Verdict
from beanrecon.learning.accounts import RankedAccount
from beanrecon.learning.details import Details
from beanrecon.learning.suggestions import Suggestion
from beanrecon.reconcile.rules import Rule
from beanrecon.store.postings import PIN
from beanrecon.store.records import Record
from beanrecon.store.statements import BankLine

# For each of the gate's verdicts: the chance that booking it as shown is right, and what would settle it.
_GATE = {
    Verdict.EXACT_MATCH: (0.999, "Nothing more: the reference and the amount agree."),
    Verdict.FX_MATCH: (0.99, "Nothing more: the reference and the converted amount agree."),
    Verdict.PARTIAL_PAYMENT: (0.8, "That the rest is still to come, or is a fee or a discount to write off."),
    Verdict.OVERPAYMENT: (0.7, "Whether the excess stays as a credit, is refunded or is for something else."),
    Verdict.INVOICE_ALREADY_PAID: (0.3, "Whether it was paid twice, or this payment is for something else."),
    Verdict.DRAFT_INVOICE: (0.5, "A final invoice: change its flag from ! to *, or approve it in the queue."),
    Verdict.UNMATCHABLE_REFERENCE: (0.5, "A remittance advice that says which invoice it pays, if any."),
    Verdict.NO_FX_RATE: (0.5, "A `price` directive for that day."),
    Verdict.NO_INVOICE: (
        0.0,
        "An invoice for the order. A declared order can be given a draft in the queue.",
    ),
    Verdict.REFUND_REQUIRES_HUMAN: (0.5, "Approval, and whether it returns a payment or cancels the sale."),
}
EVEN_ODDS = 0.5
_NOT_SHOWN = 0.2  # the confidence in a transfer that the other account's statement lacks
_PAYOUT, _PAYOUT_WITH_FEE = 0.98, 0.85  # the highest confidences
_LABELS = {
    Verdict.EXACT_MATCH: "paying an invoice",
    Verdict.FX_MATCH: "paying an invoice",
    Verdict.PARTIAL_PAYMENT: "paying part of an invoice",
    Verdict.OVERPAYMENT: "paying more than is due",
    Verdict.INVOICE_ALREADY_PAID: "for an invoice that is paid",
    Verdict.DRAFT_INVOICE: "for a draft invoice",
    Verdict.UNMATCHABLE_REFERENCE: "with no clear invoice",
    Verdict.NO_FX_RATE: "with no exchange rate",
    Verdict.NO_INVOICE: "with no invoice",
    Verdict.REFUND_REQUIRES_HUMAN: "to approve as a refund",
    Verdict.RULE: "covered by a rule",
    Verdict.TRANSFER: "in transfers",
    Verdict.MONTH_CLOSED: "in closed months",
}
_RELEASE = {
    Verdict.ALREADY_MATCHED: "An answer to its item in the review.",
    Verdict.MONTH_CLOSED: "Reopening the month.",
}


@dataclass(frozen=True, slots=True)
class Proposal:
    """What to do about one line."""

    line: BankLine
    verdict: Verdict
    account: str | None  # of several, the one that takes most
    confidence: float
    reason: str
    would_confirm: str
    merchant: str
    entry: Transaction | None = None  # what accepting it as it stands would book
    auto: bool = False  # the gate or a rule allows it
    runners_up: tuple[RankedAccount, ...] = ()
    ruling: Ruling | None = None  # the gate's, if the line has to do with an invoice or an order
    other: BankLine | None = None  # a transfer's other side
    rule: str = ""
    doubt: DoubtKind | None = None  # with ALREADY_MATCHED, why it is held back
    rejection: Record | None = None  # of the line as a refund
    by_size_alone: bool = False  # only other payments' amounts point to the account

    @property
    def accounts(self) -> list[str]:
        """The entry's accounts, other than the line's own."""
        names = [each.account for each in self.entry.postings] if self.entry else []
        return [name for name in dict.fromkeys(names) if name != self.line.account]

    @property
    def label(self) -> str:
        """Its verdict in a few plain words."""
        if self.doubt:
            return self.doubt.label
        if self.rejection:
            return "rejected as a refund"
        return _LABELS.get(self.verdict) or ("suggested" if self.entry else "with no proposal")

    @property
    def is_split(self) -> bool:
        """Whether it divides the line between accounts, so that naming `account` books something else."""
        return not (self.ruling and self.ruling.invoices) and len(self.accounts) > 1

    @property
    def is_guess(self) -> bool:
        """Whether it comes from history or a rule, and is more likely wrong than right."""
        return self.verdict in (Verdict.SUGGESTED, Verdict.RULE) and self.confidence < EVEN_ODDS

    @property
    def suits_its_party(self) -> bool:
        """Whether a person who agrees with a party's proposals can be taken to agree with this one.

        Of guesses, that holds only for one account to which the party's words point.
        """
        if self.is_guess and (self.is_split or self.by_size_alone or self.rule):
            return False
        return self.entry is not None


def worded(entry: Transaction, details: Details) -> Transaction:
    """The entry with the user's own payee, narration, tags and metadata, as far as they are known."""
    return entry._replace(
        meta={**details.metadata, **entry.meta},
        payee=details.payee or entry.payee,
        narration=entry.narration if details.narration is None else details.narration,
        tags=details.tags,
    )


def suggested_entry(line: BankLine, guess: Suggestion) -> Transaction:
    """The transaction for a suggestion that has legs."""
    entry = worded(plain_entry(line, guess.legs[0].account), guess.details)
    legs = [posting(leg.account, leg.amount, leg.currency)._replace(price=leg.price) for leg in guess.legs]
    return entry._replace(postings=[entry.postings[0], *legs])


def by_suggestion(line: BankLine, guess: Suggestion) -> Proposal:
    """Book the line where its like have gone."""
    return Proposal(
        line,
        Verdict.SUGGESTED,
        guess.account,
        guess.confidence,
        guess.reason,
        guess.would_confirm,
        guess.payee or party_in(line.text).name,
        suggested_entry(line, guess) if guess.legs else None,
        runners_up=guess.runners_up,
        by_size_alone=guess.by_size_alone,
    )


def by_rule(line: BankLine, rule: Rule, entry: Transaction) -> Proposal:
    """Book the line, or its group's difference, as a user's rule says."""
    reason, sure = f"Rule {rule.id[:8]}: {rule}", "Nothing more: a rule covers it."
    entry = _worded_by(rule, entry)
    return Proposal(
        line,
        Verdict.RULE,
        rule.to,
        0.99,
        reason,
        sure,
        entry.payee or party_in(line.text).name,
        entry,
        True,
        rule=rule.id,
    )


def _worded_by(rule: Rule | None, entry: Transaction) -> Transaction:
    """The entry with whichever of its payee, narration and tags a rule gives."""
    if rule is None:
        return entry
    _, payee, narration, tags = rule.outcome
    return entry._replace(
        payee=payee or entry.payee, narration=narration or entry.narration, tags=tags or entry.tags
    )


def by_transfer(line: BankLine, transfer: Transfer, rule: Rule | None, details: Details) -> Proposal:
    """Book the line together with its other side."""
    other = transfer.other
    amount = money(other.amount, other.currency) if transfer.basis else "the opposite amount"
    return Proposal(
        line,
        Verdict.TRANSFER,
        other.account,
        transfer.confidence,
        f'{other.account} has {amount} on {other.date}: "{other.text}". {transfer.basis}'.rstrip(),
        "That both lines are one movement between your own accounts.",
        party_in(line.text).name,
        _worded_by(rule, worded(transfer_entry(line, other), details)),
        auto=rule is not None and transfer.confidence > 0.5,
        other=other,
        rule=rule.id if rule else "",
    )


def by_shared_entry(line: BankLine, guess: Suggestion, other: BankLine) -> tuple[Proposal, Proposal]:
    """The proposals for a line and for another that is one of the legs of its suggestion."""
    entry = suggested_entry(line, guess)
    postings = [
        each._replace(meta={PIN: other.id}) if each.account == other.account else each
        for each in entry.postings
    ]
    found = replace(
        by_suggestion(line, guess),
        verdict=Verdict.TRANSFER,
        reason=f'{guess.reason} {other.account} has its part on {other.date}: "{other.text}".',
        entry=entry._replace(date=min(line.date, other.date), postings=postings),
        other=other,
    )
    reason = f'It is part of the entry for the line of {line.date} on {line.account}: "{line.text}".'
    return found, replace(found, line=other, account=line.account, reason=reason, runners_up=(), other=line)


def by_payout(line: BankLine, group: Group, entry: Transaction, fee_to: str, fee: Decimal) -> Proposal:
    """Book a processor's payout out of the clearing account. `entry` has all of it there."""
    own, clearing = entry.postings
    confidence, reason = min(group.confidence, _PAYOUT), group.reason
    if fee_to:
        gross = posting(clearing.account, -line.amount - fee, line.currency)
        entry = entry._replace(postings=[own, gross, posting(fee_to, fee, line.currency)])
    if fee:
        confidence = min(confidence, _PAYOUT_WITH_FEE)
        where = f"goes to {fee_to}" if fee_to else f"stays in {clearing.account}"
        reason += f" The difference of {money(abs(fee), line.currency)} {where}."
    return Proposal(
        line,
        Verdict.TRANSFER,
        clearing.account,
        round(confidence, 3),
        reason,
        "The processor's report of this payout.",
        entry.payee or party_in(line.text).name,
        entry,
    )


def by_invoices(line: BankLine, ruling: Ruling, differences: Differences) -> Proposal:
    """Book the line against the invoices of a ruling, if they are clear and can take it."""
    confidence, would_confirm = _GATE[ruling.verdict]
    first = ruling.invoices[0]
    rivals = len(ruling.invoices) if ruling.verdict == Verdict.UNMATCHABLE_REFERENCE else 1
    bookable = rivals == 1 and not first.draft and (ruling.rate or first.currency == line.currency)
    return Proposal(
        line,
        ruling.verdict,
        first.account,
        round(confidence / rivals, 3),
        ruling.reason,
        would_confirm,
        first.party or party_in(line.text).name,
        payment_entry(line, ruling, differences) if bookable else None,
        ruling.allowed,
        ruling=ruling,
    )


def by_no_invoice(line: BankLine, ruling: Ruling, guess: Suggestion, bookable: bool) -> Proposal:
    """The gate's refusal of a line for which it has no invoice, with the suggestion to fall back on."""
    found = by_suggestion(line, guess)
    found = replace(
        found, verdict=ruling.verdict, reason=ruling.reason, would_confirm=_GATE[ruling.verdict][1]
    )
    return replace(found, ruling=ruling, entry=found.entry if bookable else None)


def held(found: Proposal, verdict: Verdict, reason: str) -> Proposal:
    """A proposal that can't be accepted for now. It keeps its account, for when it can."""
    ruling = Ruling(verdict, reason, found.ruling.invoices) if found.ruling else None
    stopped = replace(found, entry=None, auto=False, other=None, rule="", ruling=ruling)
    return replace(stopped, verdict=verdict, reason=reason, would_confirm=_RELEASE[verdict])


def doubted(found: Proposal, doubt: Doubt) -> Proposal:
    """A proposal that is held back until a doubt about its line is settled."""
    return replace(held(found, Verdict.ALREADY_MATCHED, doubt.reason), doubt=doubt.kind)


def lacking_other_side(found: Proposal, account: str) -> Proposal:
    """A rule's proposal that posts to an account whose statement doesn't show the movement."""
    return replace(
        found,
        auto=False,
        confidence=_NOT_SHOWN,
        reason=f"{found.reason.rstrip('.')}. But the statement of {account} has no such line left to book.",
        would_confirm="The statement of the account that is on the other side.",
    )


def rejected(found: Proposal, rejection: Record) -> Proposal:
    """A refund that a person has rejected. Nothing is proposed in its place."""
    return replace(
        found,
        account=None,
        confidence=0.0,
        reason=f"It was rejected as a refund by {rejection.by}: {rejection.why.rstrip('. ')}.",
        would_confirm="The account that the money belongs in, since it is not a refund.",
        entry=None,
        runners_up=(),
        rejection=rejection,
    )
