"""An assistant's view of a case: three values from fixed lists, which only ever make a proposal."""

from collections.abc import Sequence
from decimal import Decimal

from beanrecon.actions.answering import answer_groups
from beanrecon.actions.answers import ANSWERS, Answer
from beanrecon.actions.booking.proposals import plan_of
from beanrecon.actions.booking.proposing import described, once, open_ids
from beanrecon.actions.booking.queue_log import proposal_record
from beanrecon.actions.change import Change
from beanrecon.books import Books
from beanrecon.core.errors import Refusal
from beanrecon.core.ids import digest
from beanrecon.core.rows import Group
from beanrecon.invoices.payment_gate import Verdict
from beanrecon.reconcile.shapes import lines_of
from beanrecon.store.records import Record

CLASSIFICATIONS = (
    "timing",
    "fee",
    "duplicate",
    "missing_entry",
    "wrong_amount",
    "wrong_account",
    "split",
    "reversal",
    "unknown",
)
# What an assistant may propose, each with its effect in words.
ACTIONS = {each.name: each.effect for each in ANSWERS.values() if each.assistant_may_propose}
ACTIONS["none"] = "do nothing yet about {}"


def propose_triage(
    books: Books, groups: Sequence[Group], classification: str, confidence: float, action: str
) -> Change:
    """Queue an action on some open items. It is refused now if a person could not carry it out."""
    if classification not in CLASSIFICATIONS or action not in ACTIONS or not 0 <= confidence <= 1:
        raise Refusal(
            f"Triage takes a classification ({', '.join(CLASSIFICATIONS)}), a confidence from 0 to 1 "
            f"and an action ({', '.join(ACTIONS)})."
        )
    ids = open_ids(groups)
    try:
        to = _destinations(groups, _carried_out(books, groups, action, ""))
    except Refusal as refusal:  # its remedy is a flag or a command, which an assistant doesn't have
        raise Refusal(
            f"`{action}` doesn't fit {described(groups)}, or needs a choice that only a person can make, "
            "such as an account or a candidate. Triage one group at a time, use another action, or escalate."
        ) from refusal
    where = f" to {to}{_doubt(books, groups)}" if to else ""
    record = proposal_record(
        "triage",
        digest(" ".join(ids)),
        min(group.date for group in groups),
        f"Triaged as {classification}, at a confidence of {confidence:.2f}.",
        summary=f"{ACTIONS[action].capitalize().format(described(groups))}{where}.",
        groups=ids,
        classification=classification,
        confidence=Decimal(f"{confidence:.2f}"),
        action=action,
        to=to,
    )
    return once(books, record)


def approved_triage(books: Books, record: Record) -> Change:
    """What approving a triage does, provided that its items are still as they were."""
    names, action = record.rows("groups"), record.text("action")
    groups = [group for name in names if (group := books.groups_by_id.get(name)) and group.review]
    changed = Refusal(f"The items of {record.id[:8]} have changed since it was proposed. Reject it.")
    if len(groups) < len(names) or action not in ACTIONS:
        raise changed
    change = _carried_out(books, groups, action, f"Approved triage {record.id[:8]}.")
    if _destinations(groups, change) != record.text("to"):
        raise changed
    return change


def _carried_out(books: Books, groups: Sequence[Group], action: str, why: str) -> Change:
    """What `decide` does with this answer. It fits every item, or is refused."""
    if action == "none":
        return Change()
    answered = answer_groups(books, groups, Answer(action, why=why))
    if answered.passed_over:
        raise Refusal(answered.passed_over[0][1])
    return answered.change


def _destinations(groups: Sequence[Group], change: Change) -> str:
    accounts = {posting.account for entry in change.transactions for posting in entry.postings}
    return ", ".join(sorted(accounts - {group.account for group in groups} or accounts))


def _doubt(books: Books, groups: Sequence[Group]) -> str:
    """A warning if an account is more likely wrong than right, whatever the assistant's own confidence."""
    lines = lines_of(row for group in groups if not group.books for row in group.bank)
    proposals = map(plan_of(books).if_unbooked, lines)
    guesses = [each.confidence for each in proposals if each.verdict == Verdict.SUGGESTED]
    return f" (a guess, {min(guesses):.0%} sure)" if min(guesses, default=1) < 0.5 else ""
