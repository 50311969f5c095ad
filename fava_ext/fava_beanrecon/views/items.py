"""A group as the page shows it, with the answers that it offers."""

from dataclasses import dataclass, replace

from beanrecon.actions.answers import ANSWERS, ANY_ACCOUNT, Choice, choices_for
from beanrecon.actions.booking.proposals import Proposal
from beanrecon.actions.deciding.adjusting import clearing_account
from beanrecon.actions.deciding.undoing import records_behind
from beanrecon.actions.unchecked import rejection_of
from beanrecon.actions.waiting import Hold, waiting_line
from beanrecon.books import Books
from beanrecon.core.errors import Refusal
from beanrecon.core.rows import Bucket, Group
from beanrecon.reconcile.shapes import lines_of
from fava_beanrecon.editor import Draft, draft_of, wording_of
from fava_beanrecon.page import Page
from fava_beanrecon.tokens import token

BUCKETS = {
    Bucket.MATCHED: "Matched",
    Bucket.TIMING: "Timing",
    Bucket.AMOUNT_DIFFERENCE: "Amount difference",
    Bucket.SPLIT: "Split",
    Bucket.DUPLICATE: "Duplicate",
    Bucket.REVERSAL: "Reversal",
    Bucket.AMBIGUOUS: "Ambiguous",
    Bucket.OUTSTANDING: "Outstanding",
    Bucket.UNMATCHED: "Unmatched",
}


@dataclass(frozen=True)
class ReviewItem:
    """One group."""

    group: Group
    token: str
    choices: list[Choice]  # the likeliest first
    proposal: Proposal | None = None  # how to book a line that has no posting
    draft: Draft | None = None  # the proposal in the editor
    doubt: str = ""  # why it may be in the books already
    trouble: str = ""  # why there is no proposal
    pending: bool = False  # its proposal has yet to be fetched
    records: tuple[str, ...] = ()  # undoing these takes back what settled it
    frozen: bool = False
    rejection: str = ""  # why its last booking was taken out again

    @property
    def account(self) -> str:
        """The proposal's main account, or else the one that its answer offers."""
        if self.proposal:
            return self.proposal.account or ""
        offered = (each.argument for each in self.choices if each.action == "book")
        return next((name for name in offered if name != ANY_ACCOUNT), "")

    @property
    def wording(self) -> dict[str, str]:
        """The proposal's payee, narration, tags and links."""
        return wording_of(self.proposal.entry if self.proposal else None)

    @property
    def is_guess(self) -> bool:
        """Whether the suggestion is more likely wrong than right."""
        return self.proposal is not None and self.proposal.is_guess

    @property
    def is_rejected_refund(self) -> bool:
        """Whether a person has rejected the line as a refund."""
        return self.proposal is not None and self.proposal.rejection is not None

    @property
    def can_pick(self) -> bool:
        """Whether its alternatives are other pairings, and not rows of another account."""
        elsewhere = self.group.cause in ("wrong_account", "wrong_sign") or clearing_account(self.group)
        return bool(self.choices) and not elsewhere


def item_of(page: Page, group: Group) -> ReviewItem:
    """A group with what can be said about it."""
    books = page.books
    if books.is_frozen(group):
        return ReviewItem(group, token(group), [], frozen=True)
    records = tuple(record.id for record in records_behind(books, group))
    choices = choices_for(group)
    if not group.review:
        # A settled item can be taken back or, if the matcher settled it, disputed.
        disputes = [each for each in choices if ANSWERS[each.action].disputes_a_match]
        return ReviewItem(group, token(group), [] if records else disputes, records=records)
    item = ReviewItem(group, token(group), choices, records=records, rejection=rejection_of(books, group))
    if group.books or clearing_account(group) or all(each.action != "book" for each in choices):
        return item
    if not page.suggests:
        return replace(item, pending=True)
    try:
        return _with_proposal(books, item)
    except Refusal as refusal:  # a broken order or setting stops the suggestions, and not the review
        return replace(item, trouble=str(refusal))


def _with_proposal(books: Books, item: ReviewItem) -> ReviewItem:
    proposal, hold, caution = waiting_line(books, lines_of(item.group.bank)[0])
    doubt = caution if hold == Hold.DOUBTED else ""
    return replace(item, proposal=proposal, draft=draft_of(books, proposal), doubt=doubt)
