"""`beanrecon book`."""

import math
import shlex
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, TypedDict, Unpack

import click

from beanrecon.cli.options import (
    by_option,
    example,
    json_option,
    ledger_argument,
    month_option,
    wording_options,
)
from beanrecon.cli.output import finish, print_json, say
from beanrecon.core.errors import Refusal
from beanrecon.core.legs import parse_legs
from beanrecon.core.money import money, typed_balance
from beanrecon.core.periods import parse_month
from beanrecon.core.text import count

if TYPE_CHECKING:
    from beanrecon.actions.booking.outcome import Outcome
    from beanrecon.actions.booking.proposals import Plan, Proposal
    from beanrecon.actions.change import Change
    from beanrecon.books import Books
    from beanrecon.store.statements import BankLine


_MOST_HELD = 10  # more would bury the lines that can be booked


class _Amendments(TypedDict):
    """The options that say how the accepted lines are booked."""

    legs: tuple[str, ...]
    invoice: str
    other: str
    rest_to: str
    owed: str | None
    payee: str | None
    narration: str | None
    tags: tuple[str, ...]
    links: tuple[str, ...]
    spread: str
    accrue: str
    via: str
    open_new: bool
    anyway: bool
    why: str


@click.command(
    epilog=example(
        "book main.beancount",
        "book main.beancount --apply",
        "book main.beancount --accept-above 0.9",
        "book main.beancount --accept 7f3a --to Expenses:Fuel",
        "book main.beancount --accept 7f3a --to Expenses:Phone=60% --to Assets:Owed --tag shared",
        'book main.beancount --accept-party "Fern Cafe" --to Expenses:Meals',
    )
)
@ledger_argument
@click.option("--apply", is_flag=True, help="Write what the payment gate and your rules allow.")
@click.option(
    "--accept-above",
    "above",
    type=click.FloatRange(0, 1),
    metavar="CONFIDENCE",
    help="As --apply, and also write the suggestions and transfers that are at least this sure.",
)
@click.option("--accept", "accepted", multiple=True, metavar="LINE", help="Book this line. May be repeated.")
@click.option(
    "--accept-party",
    "parties",
    multiple=True,
    metavar="NAME",
    help="Book this party's lines, of every month. May be repeated.",
)
@click.option(
    "--to",
    "legs",
    multiple=True,
    metavar="ACCOUNT[=AMOUNT]",
    help="Book it to this account instead. To split it, repeat this with amounts or percentages, and leave "
    "one account without for the rest.",
)
@click.option("--invoice", default="", metavar="NUMBER", help="Book it against this invoice or bill.")
@click.option("--with", "other", default="", metavar="LINE", help="Book it as a transfer with this line.")
@click.option("--rest-to", default="", metavar="ACCOUNT", help="Where a shortfall, an excess or a fee goes.")
@click.option("--owed", metavar="AMOUNT", help="What was owed before it, on a loan that has no balance yet.")
@wording_options
@click.option("--spread", default="", metavar="MONTHS", help="Spread it over 12, or 2026-02..2027-01.")
@click.option(
    "--accrue", default="", metavar="YYYY-MM", help="Accrue it in the earlier month that it is for."
)
@click.option("--via", default="", metavar="ACCOUNT", help="The account that holds a spread or an accrual.")
@click.option("--open", "open_new", is_flag=True, help="Open the account if the ledger lacks it.")
@click.option("--anyway", is_flag=True, help="Book it although it is held back.")
@click.option("--why", default="", help="A note for the audit log.")
@click.option("--dry-run", is_flag=True, help="Show what would be written, and write nothing.")
@click.option(
    "--file",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Add the transactions to this file. Its name may have {year}, {month} and {account}.",
)
@click.option("--account", "only", metavar="ACCOUNT", help="Only the lines of this account and its children.")
@month_option
@by_option
@json_option
def book(
    ledger: Path,
    apply: bool,
    above: float | None,
    accepted: tuple[str, ...],
    parties: tuple[str, ...],
    dry_run: bool,
    file: Path | None,
    only: str | None,
    month: str | None,
    by: str | None,
    as_json: bool,
    **given: Unpack[_Amendments],
) -> None:
    """Propose a transaction for each unbooked line, and book them."""
    from beanrecon.actions.booking.accepting import apply_allowed
    from beanrecon.actions.booking.outcome import Outcome
    from beanrecon.actions.booking.proposals import plan_of
    from beanrecon.actions.change import Change
    from beanrecon.actions.writer import editing
    from beanrecon.books import load_books

    in_bulk, by_name = apply or above is not None, bool(accepted or parties)
    if above is not None and math.isnan(above):
        raise Refusal("--accept-above takes a number from 0 to 1, such as 0.9.")
    if by_name and in_bulk:
        raise Refusal("Use --accept or --accept-party on its own, without --apply or --accept-above.")
    if any(given.values()) and not by_name:
        raise Refusal("Say which line that is for, with --accept LINE. Without options, `book` lists them.")
    writes = (in_bulk or by_name) and not dry_run

    def prepare(books: "Books") -> Outcome:
        plan = plan_of(books)
        problems, lines = plan.within(only, month)
        change = Change()
        if by_name:
            change = _accept(plan, lines, accepted, parties, given)
        elif in_bulk:
            change = apply_allowed(books, lines, above)
        return Outcome(problems, [*map(plan.proposal, lines)], replace(change, file=file), writes)

    if writes:
        with editing(ledger, by) as writer:
            outcome = prepare(writer.books)
            writer.commit(outcome.change)
    else:
        outcome = prepare(load_books(ledger))
    if as_json:
        print_json(outcome.as_json())
    else:
        _show(outcome, ledger, listing=not (in_bulk or by_name))
    finish(outcome.needs_a_person)


def _accept(
    plan: "Plan", lines: "list[BankLine]", names: Sequence[str], parties: Sequence[str], given: _Amendments
) -> "Change":
    """Book the lines that are named, and those among `lines` of the parties that are named."""
    from beanrecon.actions.booking.accepting import Booking, accept
    from beanrecon.actions.booking.spreading import Spread
    from beanrecon.actions.loans import with_amount_owed
    from beanrecon.actions.parties import lines_of_parties

    if given["spread"] and given["accrue"]:
        raise Refusal("--spread and --accrue both give its months. Choose one.")
    months = parse_month(given["accrue"]) if given["accrue"] else given["spread"]
    booking = Booking(
        legs=parse_legs(given["legs"]),
        invoice=given["invoice"],
        other=plan.find_line(given["other"]) if given["other"] else None,
        rest_to=given["rest_to"],
        payee=given["payee"] or None,
        narration=given["narration"],
        tags=frozenset(given["tags"]) or None,
        links=frozenset(given["links"]) or None,
        spread=Spread.typed(plan.books, months, given["via"]),
        open_new=given["open_new"],
        anyway=given["anyway"],
        why=given["why"],
    )
    chosen = [*map(plan.find_line, names), *lines_of_parties(plan, lines, parties, booking)]
    change = accept(plan.books, chosen, booking)
    return with_amount_owed(plan.books, change, typed_balance(given["owed"])) if given["owed"] else change


def _show(outcome: "Outcome", ledger: Path, listing: bool) -> None:
    from beanrecon.cli.showing import command, show_problems
    from beanrecon.store.syntax import transaction_text

    show_problems(outcome.problems, ledger)
    if listing:
        _show_proposals(outcome.proposals)
    for entry in outcome.change.transactions:
        say(transaction_text(entry))
    name = shlex.quote(str(ledger))
    if not listing:
        verb = "Booked" if outcome.written else "Would book"
        say(f"{verb} {count(len(outcome.change.transactions), 'transaction')}.", bold=True)
    if outcome.written and outcome.change.undo_id:
        say(f"  To take that back: {command(ledger, outcome.change.undo_id, 'undo')}", dim=True)
    _show_left(outcome.left, name)


def _show_proposals(proposals: "Sequence[Proposal]") -> None:
    """Each proposal, and then the lines that are held back, with the reason for each."""
    for proposal in proposals:
        if not proposal.doubt:
            _show_proposal(proposal)
    if held := [each for each in proposals if each.doubt]:
        say("; Held back until you answer them:", "yellow")
        for proposal in held[:_MOST_HELD]:
            say(_heading(proposal))
            say(f";   {proposal.reason}", dim=True)
        if len(held) > _MOST_HELD:
            say(f"; And {len(held) - _MOST_HELD:,} more.")
        say()


def _show_left(left: "Sequence[Proposal]", name: str) -> None:
    """How many lines are left, and the commands that would book them."""
    held = sum(each.doubt is not None for each in left)
    verdicts = Counter(each.label for each in left)
    kinds = ", ".join(f"{times:,} {verdict}" for verdict, times in sorted(verdicts.items()))
    say(f"{count(len(left), 'line')} left: {kinds}." if left else "No line is left to book.")
    if allowed := sum(each.auto for each in left):
        say(f"  Book the {allowed:,} that the gate or a rule allows: beanrecon book {name} --apply")
    if any(each.entry and not (each.auto or each.ruling) and each.confidence >= 0.9 for each in left):
        say(f"  Accept the surest suggestions: beanrecon book {name} --accept-above 0.9")
    if held:
        say(f"  See the {count(held, 'line')} held back: beanrecon reconcile {name}")
    if refunds := sum(each.verdict == "REFUND_REQUIRES_HUMAN" and not each.rejection for each in left):
        say(f"  Approve or reject {count(refunds, 'refund')}: beanrecon queue {name}")
    if allowed + held < len(left):
        say(f"  Accept one: beanrecon book {name} --accept LINE [--to ACCOUNT]")
        say(f"  Or go through them a party at a time: beanrecon review {name}")


def _heading(proposal: "Proposal") -> str:
    line = proposal.line
    return f"; {line.id[:8]}  {line.date}  {money(line.amount, line.currency)}  {line.text}"


def _show_proposal(proposal: "Proposal") -> None:
    """The proposal as comments above the text that it would write."""
    from beanrecon.store.syntax import transaction_text

    line = proposal.line
    say(_heading(proposal), bold=True)
    guessed = proposal.entry and not (proposal.ruling and proposal.ruling.invoices)
    sure = ", allowed" if proposal.auto else f", {proposal.confidence:.0%} sure" if guessed else ""
    say(f"; {proposal.verdict}{sure}. {proposal.reason}", "green" if proposal.auto else "yellow")
    if proposal.runners_up and proposal.entry:
        say(
            "; Or: " + ", ".join(f"{each.account} {each.confidence:.0%}" for each in proposal.runners_up),
            dim=True,
        )
    if not proposal.auto:
        say(f"; Would confirm: {proposal.would_confirm}", dim=True)
    second_side = proposal.other is not None and line.amount > proposal.other.amount
    say(transaction_text(proposal.entry) if proposal.entry and not second_side else "")
