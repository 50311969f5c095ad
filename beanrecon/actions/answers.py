"""The answers that a person can give to an open item.

`ANSWERS` is the one list of them. `decide`, the terminal review, Fava, the assistant's triage and enquiries
take each answer's name, label, key and conditions from it, so a new answer is one more entry.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from beanrecon.actions.booking import accepting
from beanrecon.actions.booking.proposals import plan_of
from beanrecon.actions.change import BOOKED_BY, Change
from beanrecon.actions.deciding import adjusting, decisions
from beanrecon.actions.deciding.adjusting import clearing_account, counter_account, misplaced
from beanrecon.actions.deciding.undoing import records_behind, undo
from beanrecon.books import Books
from beanrecon.core.errors import Refusal
from beanrecon.core.legs import Leg, parse_legs
from beanrecon.core.rows import Bucket, Group
from beanrecon.invoices.payment_gate import Verdict
from beanrecon.reconcile.shapes import cancels_across_months, lines_of, postings_of

ANY_ACCOUNT = "ACCOUNT"  # the argument of a choice whose account the person has yet to name
_MOST_CANDIDATES = 9  # each is picked with a digit
_LEAST_CONFIDENCE = 0.5  # below this, a suggested account is not offered as a command to copy


class Answer(NamedTuple):
    """What a person says about an item."""

    action: str  # a key of `ANSWERS`
    arguments: Sequence[str] = ()  # a candidate's number, an account, a split's legs, or more rows to pair
    why: str = ""
    make_rule: bool = False
    open_account: bool = False
    anyway: bool = False  # book a line that may be in the books already
    wording: accepting.Booking = accepting.Booking()  # the payee, narration, tags and links of what is booked
    difference_to: str = ""  # the account that takes the difference between rows that are paired
    leave_difference: bool = False  # that difference stays unbooked, and needs no review

    @property
    def argument(self) -> str:
        """The first argument, or ""."""
        return self.arguments[0] if self.arguments else ""


class Offer(NamedTuple):
    """How an answer is put to the person for one item."""

    label: str
    argument: str = ""


@dataclass(frozen=True, kw_only=True)
class AnswerType:
    """One of the answers: its wording, when it is offered, and what it does."""

    name: str  # typed after `decide LEDGER ID`, and kept in the log
    arguments: str = ""  # as `--help` shows them; "..." at the end allows several
    help: str
    key: str = ""  # in the terminal and in Fava, which keep f, g, j, k, l, m, n, p, q, r, s, t, u and w
    effect: str  # an imperative, with {} for the items
    done: str  # the start of the message that follows it
    offers: Callable[[Group], Iterator[Offer]] = lambda _: iter(())
    apply: Callable[[Books, Group, Answer], Change] | None = None  # None if it is not about one group
    disputes_a_match: bool = False  # also offered for an item that the matcher settled
    assistant_may_propose: bool = False

    @property
    def takes_account(self) -> bool:
        """Whether its argument is an account."""
        return ANY_ACCOUNT in self.arguments


class Choice(NamedTuple):
    """An answer that is offered for an item."""

    action: str
    label: str
    argument: str = ""

    @property
    def key(self) -> str:
        """The key that gives it. A candidate's is its number."""
        return ANSWERS[self.action].key or self.argument

    @property
    def words(self) -> str:
        """As it is typed after the group's id."""
        return f"{self.action} {self.argument}".rstrip()


def choices_for(group: Group) -> list[Choice]:
    """The answers that fit a group, the likeliest first."""
    choices = [Choice(each.name, *offer) for each in ANSWERS.values() for offer in each.offers(group)]
    if cancels_across_months(group):
        choices.sort(key=lambda choice: choice.action == "confirm")
    return choices


def proposed_booking(books: Books, group: Group) -> tuple[Choice, str] | None:
    """How a lone line would be booked, and why, if the gate, a rule or the ledger's history says."""
    try:
        proposal = plan_of(books).proposal(lines_of(group.bank)[0])
    except Refusal:  # a broken order or setting, which is shown among the ledger's errors
        return None
    if proposal.entry is None or not proposal.account or clearing_account(group):
        return None
    accounts = ", ".join(proposal.accounts) if proposal.is_split else proposal.account
    if proposal.verdict != Verdict.SUGGESTED:
        return Choice("book", f"Book it to {accounts}"), proposal.reason
    if proposal.confidence < _LEAST_CONFIDENCE:
        return None
    if proposal.is_split:  # with an account named, all of it would go there
        legs = ", ".join([f"{each.account} {each.units}" for each in proposal.entry.postings[1:]])
        return Choice(
            "book", "Book it as split"
        ), f"Suggested split: {legs} ({proposal.confidence:.0%} sure)."
    note = f"Suggested account: {proposal.account} ({proposal.confidence:.0%} sure)."
    return Choice("book", f"Book it to {proposal.account}", proposal.account), note


# The shapes of item. Each item has one, or is a payout whose transfer is not booked.


def _is_ambiguous(group: Group) -> bool:
    return group.bucket == Bucket.AMBIGUOUS and not clearing_account(group)


def _is_paired(group: Group) -> bool:
    """Whether it has rows on both sides, or rows that cancel."""
    return group.bucket != Bucket.AMBIGUOUS and bool(not group.difference or (group.bank and group.books))


def _is_lone_line(group: Group) -> bool:
    is_lone = group.bucket != Bucket.AMBIGUOUS and bool(group.difference) and not group.books
    return is_lone and not clearing_account(group)


def _is_lone_posting(group: Group) -> bool:
    return group.bucket != Bucket.AMBIGUOUS and bool(group.difference) and not group.bank


def _is_booked_twice(group: Group) -> bool:
    """Whether it is beanrecon's own second booking of a line, as after a merge of two branches."""
    is_own = all(row.pin and BOOKED_BY in row.entry.meta for row in postings_of(group.books))
    return _is_lone_posting(group) and group.bucket == Bucket.DUPLICATE and is_own


# When each answer is offered.


def _offer_pick(group: Group) -> Iterator[Offer]:
    if _is_ambiguous(group):
        for number in range(1, min(len(group.alternatives), _MOST_CANDIDATES) + 1):
            yield Offer(f"Pick candidate {number}", str(number))


def _offer_undo(group: Group) -> Iterator[Offer]:
    if _is_booked_twice(group):
        yield Offer("Take this booking out again")


def _offer_correct(group: Group) -> Iterator[Offer]:
    if _is_lone_line(group) and misplaced(group):
        yield Offer("Correct the entry that it points to")


def _offer_drop(group: Group) -> Iterator[Offer]:
    repeats = group.cause == "overlap" and group.bucket == Bucket.DUPLICATE
    if _is_lone_line(group) and (repeats or group.cause == "omitted"):
        yield Offer("The line doesn't count")


def _offer_outstanding(group: Group) -> Iterator[Offer]:
    if _is_lone_posting(group) and group.bucket != Bucket.DUPLICATE:
        yield Offer("It is still on its way")


def _offer_book(group: Group) -> Iterator[Offer]:
    if clearing := clearing_account(group):
        yield Offer("Book the transfer", clearing)
    elif _is_paired(group) and group.difference:
        yield Offer("Book the difference", counter_account(group) or ANY_ACCOUNT)
    elif _is_lone_line(group):
        yield Offer("Book it", ANY_ACCOUNT)


def _offer_void(group: Group) -> Iterator[Offer]:
    if _is_lone_posting(group):
        yield Offer("Reverse the entry")


def _offer_accept(group: Group) -> Iterator[Offer]:
    is_lone = _is_lone_line(group) or (_is_lone_posting(group) and not _is_booked_twice(group))
    if is_lone and group.bucket == Bucket.DUPLICATE:
        yield Offer("It is real, not a duplicate")


def _offer_confirm(group: Group) -> Iterator[Offer]:
    if cancels_across_months(group):
        yield Offer("Leave both unbooked")
    elif _is_paired(group):
        yield Offer("Leave the difference unbooked" if group.difference else "Confirm")
    elif _is_lone_line(group):
        yield Offer("Leave it unbooked")
    elif _is_lone_posting(group) and not _is_booked_twice(group):
        yield Offer("Leave it in the books")


def _offer_reject(group: Group) -> Iterator[Offer]:
    if _is_ambiguous(group):
        yield Offer("None of these")
    elif cancels_across_months(group):
        yield Offer("Take each line by itself")
    elif _is_paired(group) and group.settled_by != "pin":
        yield Offer("Reject the pairing")


# What they do, where that is more than one call.


def _pick(books: Books, group: Group, answer: Answer) -> Change:
    if not (answer.argument.isascii() and answer.argument.isdigit()):
        raise Refusal("Say which candidate, by its number: `pick 2`.")
    return decisions.pick(books, group, int(answer.argument), answer.why)


def _undo(books: Books, group: Group, answer: Answer) -> Change:
    if not (records := records_behind(books, group)):
        raise Refusal(f"No decision or booking stands behind {group.id[:8]}.")
    return undo(books, records, answer.why)


def _book(books: Books, group: Group, answer: Answer) -> Change:
    lines, legs = lines_of(group.bank), parse_legs(answer.arguments)
    booking = replace(answer.wording, legs=legs, open_new=answer.open_account, why=answer.why)
    if (clearing := clearing_account(group)) and legs in ((), (Leg(clearing),)):
        is_proposed = plan_of(books).if_unbooked(lines[0]).account == clearing  # with its fee, if any
        legs = () if is_proposed else (Leg(clearing),)
        return accepting.accept(books, lines, replace(booking, legs=legs, anyway=True))
    if group.bucket == Bucket.AMBIGUOUS:
        raise Refusal(f"{group.id[:8]} may be in the books already. Pick a candidate, or reject them first.")
    if not group.bank:
        raise Refusal(f"{group.id[:8]} is in the books already. To reverse it, use `void`.")
    if group.books:
        if not all(leg.takes_rest for leg in legs):
            raise Refusal(f"The difference of {group.id[:8]} goes to one account. Name it without an amount.")
        change = adjusting.book_difference(books, group, booking.account, answer.why)
        return replace(change, transactions=[booking.reword(entry) for entry in change.transactions])
    anyway = answer.anyway or (group.bucket == Bucket.DUPLICATE and group.cause != "overlap")
    return accepting.accept(books, lines, replace(booking, anyway=anyway))


# In the order in which an item offers them, which puts the likeliest first.
_ANSWERS = (
    AnswerType(
        name="pick",
        arguments="NUMBER",
        help="This candidate is the right one.",
        effect="pick a candidate for {}",
        done="Paired",
        offers=_offer_pick,
        apply=_pick,
    ),
    AnswerType(
        name="undo",
        help="Take back a record of the log, or what settled a group.",
        key="z",
        effect="undo what settled {}",
        done="Taken out",
        offers=_offer_undo,
        apply=_undo,
    ),
    AnswerType(
        name="correct",
        help="Put right a posting on the wrong account or with the wrong sign.",
        key="e",
        effect="correct the entry that {} points to",
        done="Corrected",
        offers=_offer_correct,
        apply=lambda books, group, answer: adjusting.correct(books, group, answer.why),
    ),
    AnswerType(
        name="drop",
        help="This line is one export's second copy, and doesn't count.",
        key="d",
        effect="drop {}",
        done="Dropped",
        offers=_offer_drop,
        apply=lambda books, group, answer: decisions.drop(books, group, answer.why),
    ),
    AnswerType(
        name="outstanding",
        help="This posting is still on its way to the bank.",
        key="o",
        effect="declare {} outstanding",
        done="Left outstanding",
        offers=_offer_outstanding,
        apply=lambda books, group, answer: decisions.declare_outstanding(
            books, group.books or group.bank, answer.why
        ),
        assistant_may_propose=True,
    ),
    AnswerType(
        name="book",
        arguments=f"[{ANY_ACCOUNT}]...",
        help="Book a line or a difference as proposed, to an account, or split.",
        key="b",
        effect="book {}",
        done="Booked",
        offers=_offer_book,
        apply=_book,
        disputes_a_match=True,
        assistant_may_propose=True,
    ),
    AnswerType(
        name="void",
        arguments=f"[{ANY_ACCOUNT}]",
        help="Reverse a posting that will never reach the bank.",
        key="v",
        effect="reverse {}",
        done="Reversed",
        offers=_offer_void,
        apply=lambda books, group, answer: adjusting.void(books, group, answer.argument, answer.why),
        disputes_a_match=True,
    ),
    AnswerType(
        name="accept",
        help="This duplicate is a real movement of its own.",
        key="a",
        effect="accept {} as a movement of its own",
        done="Kept",
        offers=_offer_accept,
        apply=lambda books, group, answer: decisions.accept(books, group, answer.why),
        assistant_may_propose=True,
    ),
    AnswerType(
        name="confirm",
        help="It is right as it stands.",
        key="c",
        effect="confirm {} as it stands",
        done="Confirmed",
        offers=_offer_confirm,
        apply=lambda books, group, answer: decisions.confirm(books, group, answer.why),
        assistant_may_propose=True,
    ),
    AnswerType(
        name="reject",
        help="These rows don't belong together.",
        key="x",
        effect="reject the pairing of {}",
        done="Rejected",
        offers=_offer_reject,
        apply=lambda books, group, answer: decisions.reject(books, group, answer.why),
        disputes_a_match=True,
        assistant_may_propose=True,
    ),
    AnswerType(
        name="pair",
        arguments="ID...",
        help="These rows belong together. A difference stays open unless you say where it goes.",
        effect="pair the rows of {}",
        done="Paired",
    ),
    AnswerType(
        name="dismiss",
        help="Nothing is missing at this skipped row or gap. Needs a reason.",
        effect="dismiss {}",
        done="Dismissed",
    ),
)
ANSWERS = {each.name: each for each in _ANSWERS}
