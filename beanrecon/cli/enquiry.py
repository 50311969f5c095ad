"""`beanrecon enquiry`."""

import datetime
import sys
from pathlib import Path
from typing import TYPE_CHECKING, TypedDict, Unpack

import click

from beanrecon.cli.enquiry_output import report_all, report_one, show_enquiry
from beanrecon.cli.options import FILE, by_option, example, json_option, ledger_argument, why_option
from beanrecon.core.errors import Refusal
from beanrecon.core.text import count

if TYPE_CHECKING:
    from beanrecon.actions.enquiries.mail import Reply
    from beanrecon.actions.writer import LedgerWriter

# Action -> the options that go with it.
_ACTIONS = {
    "list": (),
    "show": (),
    "open": ("to", "note", "account", "open", "again"),
    "redraft": ("to", "note", "account", "open"),
    "approve": ("digest", "why"),
    "reject": ("why",),
    "reply": ("eml", "text"),
    "rule": ("why", "replace", "overrule", "no_apply"),
    "sweep": ("as_of",),
}


class _Given(TypedDict):
    to: str
    note: str | None
    account: str
    open: bool
    again: bool
    digest: str
    eml: Path | None
    text: str | None
    as_of: datetime.datetime | None
    why: str
    replace: bool
    overrule: bool
    no_apply: bool


@click.command(
    epilog=example(
        "enquiry main.beancount open 3c9a --to accounts@example.org",
        "enquiry main.beancount approve 81d2 --digest 5f0c77ab",
        "enquiry main.beancount reply 81d2 --eml answer.eml",
        "enquiry main.beancount sweep --as-of 2026-04-30",
    )
)
@ledger_argument
@click.argument("action", metavar="[ACTION]", type=click.Choice(list(_ACTIONS)), default="list")
@click.argument("target", metavar="[ID]", default="")
@click.option("--to", default="", metavar="ADDRESS", help="The counterparty's mail address.")
@click.option("--note", metavar="TEXT", help="A paragraph of your own for the draft.")
@click.option(
    "--account",
    default="",
    metavar="ACCOUNT",
    help="Where a confirmed amount is booked, or a rest written off.",
)
@click.option("--open", is_flag=True, help="Open that account if the ledger doesn't.")
@click.option("--again", is_flag=True, help="Ask anew about a case whose enquiry has ended.")
@click.option("--digest", default="", metavar="DIGEST", help="The digest shown with the draft that you read.")
@click.option("--eml", type=FILE, help="The reply, saved from your mail client.")
@click.option("--text", metavar="TEXT", help="The reply, pasted. Default: standard input.")
@click.option("--as-of", type=click.DateTime(["%Y-%m-%d"]), metavar="DATE", help="The day of the sweep.")
@click.option("--replace", is_flag=True, help="Retire the rules that the adopted one contradicts.")
@click.option("--overrule", is_flag=True, help="Adopt the rule although earlier bookings went elsewhere.")
@click.option("--no-apply", is_flag=True, help="Let the rule book none of the lines that are waiting.")
@why_option
@by_option
@json_option
def enquiry(
    ledger: Path, action: str, target: str, by: str | None, as_json: bool, **given: Unpack[_Given]
) -> None:
    """Ask a counterparty about a case, by a mail that you approve.

    \b
    list          Every enquiry. This is the default.
    open CASE     Draft one, for a case or for the case of a group.
    show ID       The case, the amounts, any triage and the exact text.
    redraft ID    Write the draft again.
    approve ID    Write the mail to the outbox, for you to send.
    reject ID     Turn the draft down. Needs --why.
    reply ID      File the counterparty's answer.
    rule ID       Adopt the rule that a confirmation offers.
    sweep         End what is overdue as unresolved. Needs --as-of.
    """
    from beanrecon.actions.writer import editing
    from beanrecon.books import load_books

    _check(action, target, given)
    done = ""
    if action in ("list", "show"):
        books = load_books(ledger)
    else:
        # Whatever waits for the keyboard comes before the lock.
        reply = _read_reply(given) if action == "reply" else None
        if action == "approve" and not given["digest"]:
            given["digest"] = _ask(ledger, target, as_json)
        with editing(ledger, by) as writer:
            target, done = _carry_out(writer, action, target, given, reply)
            books = writer.books
    if target:
        report_one(books, target, ledger, done, as_json)
    else:
        report_all(books, done, as_json)


def _check(action: str, target: str, given: _Given) -> None:
    for name, value in given.items():
        if value and name not in _ACTIONS[action]:
            raise Refusal(f"--{name.replace('_', '-')} doesn't go with `{action}`. See --help.")
    if bool(target) == (action in ("list", "sweep")):
        raise Refusal(f"`{action}` takes {'no' if target else 'an'} id after it. See --help.")
    if action == "sweep" and not given["as_of"]:
        raise Refusal("Say which day the sweep is for: --as-of YYYY-MM-DD.")


def _read_reply(given: _Given) -> "Reply":
    from beanrecon.actions.enquiries.mail import LARGEST_MAIL, Reply, read_mail

    if given["eml"] and given["text"] is not None:
        raise Refusal("Give the reply with --eml or with --text, not both.")
    if given["eml"]:
        with given["eml"].open("rb") as file:
            return read_mail(file.read(LARGEST_MAIL + 1))
    if given["text"] is not None:
        return Reply(given["text"])
    if sys.stdin.isatty():
        click.echo("Paste the reply, then press Ctrl-D.", err=True)
    return Reply(sys.stdin.buffer.read(LARGEST_MAIL).decode(errors="replace"))


def _ask(ledger: Path, target: str, as_json: bool) -> str:
    """Show the draft to the person at the terminal, and return its digest if they approve."""
    from beanrecon.actions.enquiries.state import find_enquiry
    from beanrecon.actions.enquiries.views import enquiry_view
    from beanrecon.books import load_books

    if as_json or not sys.stdin.isatty():
        raise Refusal(f"Read the draft with `show {target}`, and approve it with the --digest shown there.")
    books = load_books(ledger)
    found = find_enquiry(books, target)
    view = enquiry_view(books, found)
    show_enquiry(view, found.groups, whole=True)
    if not click.confirm("Approve this text?"):
        raise Refusal("Nothing was approved. To turn the draft down, use `reject` with --why.")
    return view["digest"]


def _carry_out(
    writer: "LedgerWriter", action: str, target: str, given: _Given, reply: "Reply | None"
) -> tuple[str, str]:
    """Make the change. Returns the enquiry to show, if it is about one, and what was done."""
    from beanrecon.actions.enquiries import drafting, outbox, replies, state
    from beanrecon.actions.rules.making import Consent

    books = writer.books
    if given["as_of"]:
        writer.commit(change := drafting.sweep(books, given["as_of"].date()))
        return "", f"Ended {count(len(change.records), 'enquiry', 'enquiries')} as unresolved."
    if action == "open":
        case, note = drafting.find_case(books, target), given["note"] or ""
        name, change = drafting.open_enquiry(
            books,
            case,
            given["to"],
            note=note,
            account=given["account"],
            open_account=given["open"],
            again=given["again"],
        )
        writer.commit(change)
        return name, "Drafted." if change else "This case has an enquiry already; nothing was changed."
    found = state.find_enquiry(books, target)
    if action == "approve":
        mail = outbox.approve(writer, found, given["digest"], given["why"])
        return (
            found.id,
            f"Wrote {mail}." if mail else "Its mail was written before, and is not written again.",
        )
    if reply:
        change, done = replies.file_reply(books, found, reply).change, "Filed the reply."
    elif action == "redraft":
        change = drafting.redraft(
            books,
            found,
            given["to"],
            note=given["note"],
            account=given["account"],
            open_account=given["open"],
        )
        done = "Drafted again."
    elif action == "reject":
        change, done = drafting.reject(found, given["why"]), "Rejected."
    else:
        consent = Consent(given["replace"], given["overrule"], apply=not given["no_apply"])
        change, done = replies.adopt_rule(books, found, consent, given["why"]), "The rule is in force."
    writer.commit(change)
    return found.id, done
