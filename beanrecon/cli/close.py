"""`beanrecon close`, `reopen` and `rename`."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from beanrecon.cli.options import by_option, example, json_option, ledger_argument
from beanrecon.cli.output import finish, print_json, print_table, say
from beanrecon.core.errors import Refusal
from beanrecon.core.periods import parse_month
from beanrecon.core.text import count

if TYPE_CHECKING:
    from beanrecon.actions.closing.model import Checklist, Step
    from beanrecon.core.tables import Table

_MARKS = {
    "pass": ("pass", "green"),
    "fail": ("FAIL", "red"),
    "waived": ("waived", "yellow"),
    "advice": ("advice", "yellow"),
    "not_applicable": ("n/a", None),
}
_MAX_EVIDENCE = 5


@click.command(
    "close",
    epilog=example(
        "close main.beancount 2026-03",
        "close main.beancount 2026-03 --sign accruals",
        'close main.beancount 2026-03 --waive suspense --reason "The bank is tracing it"',
        "close main.beancount 2026-01..2026-03 --lock",
    ),
)
@ledger_argument
@click.argument("months", metavar="YYYY-MM[..YYYY-MM]")
@click.option("--lock", is_flag=True, help="Close the month, if every step passes or is waived.")
@click.option("--sign", "signed", metavar="STEP", multiple=True, help="Sign off a manual step.")
@click.option("--waive", "waived", metavar="STEP", multiple=True, help="Let a failing step pass.")
@click.option("--reason", default="", metavar="TEXT", help="Why a step is waived, or a note on a sign-off.")
@click.option("--all", "everything", is_flag=True, help="Show all the evidence of every step.")
@by_option
@json_option
def close(
    ledger: Path,
    months: str,
    lock: bool,
    signed: tuple[str, ...],
    waived: tuple[str, ...],
    reason: str,
    everything: bool,
    by: str | None,
    as_json: bool,
) -> None:
    """Show a month's checklist, and lock the month when it passes."""
    from beanrecon.actions.closing import actions
    from beanrecon.actions.closing.checklist import month_checklist
    from beanrecon.actions.closing.model import CloseContext
    from beanrecon.actions.writer import editing
    from beanrecon.books import load_books
    from beanrecon.core.periods import parse_months

    run = parse_months(months)
    if sum(map(bool, (lock, signed, waived))) > 1:
        raise Refusal("--sign, --waive and --lock don't go together. Give one at a time.")
    if reason and not (signed or waived):
        raise Refusal("--reason goes with --waive or --sign. Add one of them, or leave it out.")
    if lock or signed or waived:
        with editing(ledger, by) as writer:
            try:
                if lock:
                    writer.commit(actions.close_months(writer.books, run))
                else:
                    act = actions.sign_off if signed else actions.waive
                    writer.commit(act(writer.books, run, signed or waived, reason))
            except actions.NotReady as refusal:
                if as_json:
                    month = _month_to_show(refusal.checklists).month
                    _print_json(refusal.checklists, CloseContext(writer.books).support.table(month).records)
                raise
            books = writer.books
    else:
        books = load_books(ledger)
    context = CloseContext(books, closing=run)
    found = [month_checklist(context, month) for month in run]
    support = context.support.table(_month_to_show(found).month)
    if as_json:
        _print_json(found, support.records)
    else:
        _show(found, support, everything)
    finish(not all(each.ready for each in found))


def _month_to_show(found: Sequence["Checklist"]) -> "Checklist":
    """The first month that is not ready, else the last."""
    return next((each for each in found if not each.ready), found[-1])


def _print_json(found: Sequence["Checklist"], support: Sequence[object]) -> None:
    shown = _month_to_show(found)
    print_json(
        {
            "month": shown.month,
            "locked": all(each.locked for each in found),
            "ready": shown.ready,
            "checklist": shown.steps,
            "support": support,
            "months": [{"month": each.month, "locked": each.locked, "ready": each.ready} for each in found],
        }
    )


def _show(found: Sequence["Checklist"], support: "Table", everything: bool) -> None:
    shown = _month_to_show(found)
    say(f"Checklist for {shown.month}", bold=True)
    for step in shown.steps if everything else shown.shown_steps:
        _show_step(step, everything)
    if support.rows:
        say()
        table = support if everything else support.without("Note")
        print_table(table.header, table.rows, table.title)
    say()
    for each in found:
        failing = ", ".join(step.id for step in each.blocking)
        if each.locked:
            state = f"is closed, but fails: {failing}" if failing else "is closed"
        else:
            state = f"is not ready: {failing}" if failing else "is ready. Close it with --lock"
        say(f"{each.month} {state}.", "red" if failing else "green", bold=True)


def _show_step(step: "Step", everything: bool) -> None:
    mark, colour = _MARKS[step.status]
    quiet = step.status in ("pass", "not_applicable")
    who = f", {step.assignment}" if step.assignment else ""
    click.secho(f"  {mark:<7} ", fg=colour, nl=False)
    if quiet and not everything:
        say(f"{step.title} [{step.id}{who}]: {step.detail}", dim=step.status != "pass")
        return
    say(f"{step.title} [{step.id}{who}]", bold=step.status == "fail")
    indent = " " * 10
    say(f"{indent}{step.detail}", dim=quiet)
    evidence = step.evidence if everything else step.further_evidence
    if step.status == "fail" and not everything:
        evidence = [each for each in evidence if each.key or each.file]
    listed = evidence if everything else evidence[:_MAX_EVIDENCE]
    for each in listed:
        say(f"{indent}- {f'{each.file}:{each.line}: ' if each.file else ''}{each.text}")
    if len(listed) < len(evidence):
        say(f"{indent}- and {len(evidence) - len(listed)} more (--all shows them)")
    if step.next:
        say(f"{indent}Next: {step.next}", "cyan")


@click.command("reopen", epilog=example('reopen main.beancount 2026-03 --reason "A late bill from March"'))
@ledger_argument
@click.argument("month", metavar="YYYY-MM")
@click.option("--reason", required=True, metavar="TEXT", help="Why. It goes in the audit log.")
@by_option
@json_option
def reopen(ledger: Path, month: str, reason: str, by: str | None, as_json: bool) -> None:
    """Reopen a closed month, and the closed months after it."""
    from beanrecon.actions.closing.checklist import checklist
    from beanrecon.actions.closing.lock import reopen_month
    from beanrecon.actions.writer import editing

    parse_month(month)
    with editing(ledger, by) as writer:
        before = set(writer.books.closed)
        writer.commit(reopen_month(writer.books, month, reason))
        books = writer.books
    months = sorted(before.difference(books.closed))
    if as_json:
        print_json(
            {"month": month, "locked": False, "reopened": months, "checklist": checklist(books, month).steps}
        )
    else:
        run = month if months == [month] else f"{month}..{months[-1]}"
        say(f"Reopened {count(len(months), 'month')}: {', '.join(months)}.", bold=True)
        say(f"After your changes, run `beanrecon close {ledger} {run} --lock`.")


@click.command("rename", epilog=example("rename main.beancount Expenses:Phone Expenses:Telecoms"))
@ledger_argument
@click.argument("old")
@click.argument("new")
@click.option("--reason", default="", metavar="TEXT", help="Why. It goes in the audit log.")
@by_option
@json_option
def rename(ledger: Path, old: str, new: str, reason: str, by: str | None, as_json: bool) -> None:
    """Record an account's new name, so that closed months stay closed.

    It covers the account's children too. Change the name in your own files, before or after.
    """
    from beanrecon.actions.closing.lock import rename_account
    from beanrecon.actions.writer import editing

    with editing(ledger, by) as writer:
        books = writer.books
        change = rename_account(books, old, new, reason)
        writer.commit(change)
    renamed = {record.text("from"): record.text("to") for record in change.records}
    olds = tuple(f"{name}:" for name in renamed)
    uses = [entry.meta for entry in books.opens.values() if f"{entry.account}:".startswith(olds)]
    uses += [
        entry.meta
        for entry in books.contents.transactions
        if any(f"{posting.account}:".startswith(olds) for posting in entry.postings)
    ]
    files = sorted({name for name in map(books.file_name, uses) if not name.startswith("<")})
    if as_json:
        print_json({"from": old, "to": new, "files": files})
        return
    for before, after in renamed.items():
        say(f"Recorded: {before} is now {after}.", bold=True)
    if files:
        say(f"Now replace the old name in: {', '.join(files)}")
