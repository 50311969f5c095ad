"""`beanrecon decide`."""

from pathlib import Path

import click

from beanrecon.actions.answering import Answered, answer, draft_rule, left_to_review, with_rule
from beanrecon.actions.answers import ANSWERS, Answer, choices_for
from beanrecon.actions.booking.accepting import Booking
from beanrecon.actions.change import Change
from beanrecon.actions.deciding.trail import describe
from beanrecon.actions.rules.making import Consent
from beanrecon.actions.writer import editing
from beanrecon.books import Books
from beanrecon.cli.changes import change_json, show_change
from beanrecon.cli.options import (
    by_option,
    example,
    json_option,
    ledger_argument,
    why_option,
    wording_options,
)
from beanrecon.cli.output import print_json, progress, say
from beanrecon.cli.rule_preview import (
    draft_json,
    finish_preview,
    rule_fields,
    rule_options,
    show_draft,
    show_made,
)
from beanrecon.cli.showing import command
from beanrecon.core.errors import Refusal
from beanrecon.core.money import money
from beanrecon.core.rows import Group
from beanrecon.store.records import Kind

_HELP = """Answer an open item, or a whole case.

ID is that of a group, a case or a row, cut as short as is unique. A posting can be FILE:LINE.
To split a line, give `book` several accounts, as ACCOUNT=AMOUNT or ACCOUNT=30%, and one alone for the rest.
The options from --prefix to --no-apply go with --rule, and narrow or show the rule.

\b
""" + "\n".join(f"{f'{name} {each.arguments}':19}{each.help}" for name, each in sorted(ANSWERS.items()))


@click.command(
    help=_HELP,
    epilog=example(
        "decide main.beancount c41d confirm",
        "decide main.beancount 9e02 book Expenses:Bank-Fees --rule",
        "decide main.beancount 9e02 book Expenses:Streaming --rule --contains PRIME --preview",
        "decide main.beancount 5b17 book Liabilities:Loan=275.04 Expenses:Interest",
        "decide main.beancount 7f3a pair b82e main.beancount:120",
        "decide main.beancount 7f3a pair b82e --difference-to Expenses:Bank-Fees",
    ),
)
@ledger_argument
@click.argument("target", metavar="ID")
@click.argument("action", metavar="ACTION", type=click.Choice(sorted(ANSWERS)))
@click.argument("arguments", nargs=-1)
@why_option
@click.option("--rule", "make_rule", is_flag=True, help="Make it a rule, for waiting and later lines.")
@click.option("--open", "open_account", is_flag=True, help="Open the account if the ledger doesn't.")
@click.option("--anyway", is_flag=True, help="Book a line although it may be in the books already.")
@click.option(
    "--difference-to", default="", metavar="ACCOUNT", help="With `pair`: book the difference there."
)
@click.option("--leave-difference", is_flag=True, help="With `pair`: leave the difference unbooked.")
@wording_options
@rule_options
@click.option("--no-apply", is_flag=True, help="Let the rule book none of the lines that are waiting.")
@by_option
@json_option
def decide(
    ledger: Path,
    target: str,
    action: str,
    arguments: tuple[str, ...],
    why: str,
    make_rule: bool,
    open_account: bool,
    anyway: bool,
    difference_to: str,
    leave_difference: bool,
    payee: str | None,
    narration: str | None,
    tags: tuple[str, ...],
    links: tuple[str, ...],
    preview: bool,
    replace: bool,
    overrule: bool,
    no_apply: bool,
    by: str | None,
    as_json: bool,
    **conditions: str | None,
) -> None:
    wording = Booking(
        payee=payee, narration=narration, tags=frozenset(tags) or None, links=frozenset(links) or None
    )
    given = Answer(
        action, arguments, why, False, open_account, anyway, wording, difference_to, leave_difference
    )
    fields, consent, draft = rule_fields(conditions), Consent(replace, overrule, not no_apply), None
    if not make_rule and (fields or preview or consent != Consent()):
        raise Refusal("One of these options is about the rule that an answer makes. Add --rule.")
    with progress("Deciding"), editing(ledger, by) as writer:
        books = writer.books
        whole = answered = answer(books, target, given)
        if make_rule:
            draft = draft_rule(books, answered, given, fields)
        if not preview:
            whole = with_rule(answered, draft, consent, why) if draft else answered
            writer.commit(whole.change)
    still_open = left_to_review(books, answered, given)
    if draft and preview:
        finish_preview(draft, consent, as_json)
    elif as_json:
        print_json(
            change_json(whole.change)
            | {
                "groups": [group.id for group in answered.groups],
                "passed_over": [{"group": group.id, "reason": text} for group, text in answered.passed_over],
                "open_difference": still_open.difference if still_open else None,
                **(draft_json(draft) if draft else {"rule": None}),
            }
        )
    else:
        _show_answered(books, answered._replace(change=_own_part(whole.change, answered.change)), ledger)
        if draft:
            show_draft(draft, "Rule: ")
            show_made(draft, whole.change, consent, ledger)
        if still_open:
            _ask_about_difference(still_open, ledger)


def _ask_about_difference(group: Group, ledger: Path) -> None:
    difference = money(group.difference, group.currency)
    say(f"The difference (bank minus books) of {difference} still needs review. Where does it go?", "yellow")
    for choice in choices_for(group):
        if choice.action in ("book", "confirm"):
            say(f"  {choice.label}: {command(ledger, group.id, choice.words)}", "cyan")


def _own_part(whole: Change, answer: Change) -> Change:
    """An answer's change, with its records as they were written: a rule puts them in its own batch."""
    return Change(whole.records[: len(answer.records)], answer.transactions, removals=answer.removals)


def _show_answered(books: Books, answered: Answered, ledger: Path) -> None:
    if not answered.change.transactions:
        for record in answered.change.records[:3]:
            if record.kind == Kind.DECISION:
                say("\n".join(f"  {text}" for text in describe(books, record)), dim=True)
    show_change(answered.change, ledger)
    for group, reason in answered.passed_over:
        say(f"Left {group.id[:8]} as it is: {reason}", "yellow")
