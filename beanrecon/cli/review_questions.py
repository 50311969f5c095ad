"""The questions of the terminal review: which items each is about, and how it is shown."""

import shutil
import textwrap
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal

from beancount.core.data import Transaction

from beanrecon.actions.answers import ANY_ACCOUNT, choices_for
from beanrecon.actions.booking.accepting import Booking
from beanrecon.actions.booking.proposals import Proposal, plan_of
from beanrecon.actions.waiting import can_join
from beanrecon.books import Books
from beanrecon.cli.output import print_table, say
from beanrecon.cli.showing import show_group
from beanrecon.core.errors import Refusal
from beanrecon.core.merchants import may_be_for_anything
from beanrecon.core.money import money, smallest_unit, units_of
from beanrecon.core.rows import Bucket, Group
from beanrecon.core.text import count
from beanrecon.invoices.payment_gate import Verdict
from beanrecon.reconcile.cases import party_of
from beanrecon.reconcile.shapes import lines_of
from beanrecon.store.syntax import transaction_text
from beanrecon_importers.garbage import paused_gc

SURE = 0.9  # the confidence from which a line is booked without its entry being shown
_MOST_LINES, _MOST_SPLITS = 6, 30  # that are listed one by one


@dataclass(frozen=True)
class Question:
    """An open item, with its party's other items of the same sort from every month."""

    party: str
    groups: Sequence[Group]
    proposals: Sequence[Proposal]  # one for each group, if they are lines that only lack an entry
    is_for_all: bool  # an answer goes to all the groups, unless the person says otherwise

    @property
    def like_first(self) -> list[Group]:
        """The groups that are accepted with the first: those with the same accounts, or a sure proposal.

        They end where a split becomes a guess, or departs from a steady amount, so that the person sees it.
        """
        accounts, groups = set(self.proposals[0].accounts), []
        for place, (group, each) in enumerate(zip(self.groups, self.proposals, strict=True)):
            is_sure = each.confidence >= SURE
            becomes_a_guess = each.is_guess and not self.proposals[0].is_guess
            if each.is_split and not is_sure and (becomes_a_guess or _departs(each, self.proposals[:place])):
                break
            if each.entry and (is_sure or set(each.accounts) == accounts):
                groups.append(group)
        return groups


def _departs(proposal: Proposal, earlier: Sequence[Proposal]) -> bool:
    """Whether the last two amounts were the same, and this one differs by more than a payroll's rounding."""
    if len(earlier) < 2:
        return False
    rounding = 2 * smallest_unit(proposal.line.currency)
    before, last = (each.line.amount for each in earlier[-2:])
    return abs(last - before) <= rounding < abs(proposal.line.amount - last)


def prepare_proposals(books: Books, groups: Sequence[Group]) -> None:
    """Learn from the ledger's history before the first question, so that no later one waits for that."""
    if unbooked := next((group for group in groups if group.bank and not group.books), None):
        with paused_gc(), suppress(Refusal):  # the question about that line shows the refusal
            plan_of(books).suggestion(lines_of(unbooked.bank)[0])


def next_question(books: Books, groups: Sequence[Group]) -> Question:
    """The question about the first of some open items."""
    party = party_of(groups[0])
    proposals = {each: _proposal(books, each) for each in groups if party_of(each).key == party.key}
    first = proposals[groups[0]]
    alike = {group: each for group, each in proposals.items() if _sort(each) == _sort(first)}
    if first is None:
        return Question(party.name, list(alike), (), is_for_all=False)
    # Two cheques have the same words, and may be for anything.
    is_for_all = not may_be_for_anything(first.line.text) or first.verdict != Verdict.SUGGESTED
    return Question(party.name, list(alike), [each for each in alike.values() if each], is_for_all)


def _proposal(books: Books, group: Group) -> Proposal | None:
    """The proposal for an item that is one line, and lacks only its entry."""
    first = choices_for(group)[0]
    if (first.action, first.argument) != ("book", ANY_ACCOUNT) or group.bucket == Bucket.DUPLICATE:
        return None
    try:
        plan, line = plan_of(books), lines_of(group.bank)[0]
        return plan.proposal(line) if len(group.bank) == 1 and can_join(plan.books, line) else None
    except Refusal:  # a broken order or setting, which is shown among the ledger's errors
        return None


def _sort(proposal: Proposal | None) -> str:
    """What a party's items must share to have one answer. Its transfers are apart from its other lines."""
    if proposal is None:
        return "doubt"
    if proposal.ruling and proposal.ruling.invoices:
        return "payment"
    return "transfer" if proposal.other else "line"


def show_question(books: Books, question: Question, wording: Booking) -> None:
    """Print the first item, with its whole entry if one is proposed, and what the others would come to."""
    if not question.proposals:
        show_group(books, question.groups[0])
        return
    first, *others = question.proposals
    line = first.line
    say(f"  {line.id[:8]}  {line.date}  {money(line.amount, line.currency)}  {line.account}  {line.text}")
    if first.entry:
        show_entry(wording.reword(first.entry))
    for text in textwrap.wrap(f"{_sureness(first)}{first.reason}", shutil.get_terminal_size().columns - 5):
        say(f"    {text}", "green" if first.auto else "yellow")
    if len(others) <= (_MOST_SPLITS if any(each.is_split for each in others) else _MOST_LINES):
        show_lines(others)
    else:
        _show_totals(others)
    copies = plan_of(books).second_copies
    if days := sorted({str(each.line.date) for each in others if each.line in copies}):
        say(f"  Check that nothing was charged twice. Lines are identical on {', '.join(days)}.", "yellow")


def show_entry(entry: Transaction) -> None:
    """Print an entry without the metadata that ties it to its line and record."""
    for text in transaction_text(entry).splitlines():
        if not text.lstrip().startswith("recon-"):
            say(f"    {text}")


def show_lines(proposals: Sequence[Proposal]) -> None:
    """Print each line with where it would go. Splits get a column for each account."""
    if any(each.is_split for each in proposals):
        accounts = list(dict.fromkeys(account for each in proposals for account in each.accounts))
        header = ("Date", "Amount", *(account.partition(":")[2] for account in accounts), "Sure")
        rows = [
            (each.line.date, each.line.amount, *(_posted(each, name) for name in accounts), _chance(each))
            for each in proposals
        ]
        print_table(header, rows, currency=proposals[0].line.currency)
    elif proposals:
        rows = [
            (each.line.date, each.line.amount, each.line.text, " ".join(each.accounts), _chance(each))
            for each in proposals
        ]
        print_table(
            ("Date", "Amount", "Description", "Account", "Sure"), rows, currency=proposals[0].line.currency
        )


def _posted(proposal: Proposal, account: str) -> Decimal | None:
    postings = proposal.entry.postings if proposal.entry else []
    amounts = [units_of(each).number for each in postings if each.account == account]
    return sum(amounts, Decimal()) if amounts else None


def _chance(proposal: Proposal) -> str:
    return f"{proposal.confidence:.0%}" if proposal.entry else ""


def _show_totals(proposals: Sequence[Proposal]) -> None:
    alike: dict[tuple[str, str, bool], list[Proposal]] = defaultdict(list)
    for each in proposals:
        alike[", ".join(each.accounts), each.line.currency, each.line.amount > 0].append(each)
    for (accounts, currency, _), some in alike.items():
        total = money(sum((each.line.amount for each in some), Decimal()), currency)
        least = min(each.confidence for each in some)
        where = f"to {accounts} ({least:.0%} sure or more)" if accounts else "with no proposal"
        say(f"  And {count(len(some), 'line')} up to {some[-1].line.date}, {total} in all, {where}.")


def _sureness(proposal: Proposal) -> str:
    return f"{proposal.confidence:.0%} sure. " if proposal.entry and not proposal.auto else ""
