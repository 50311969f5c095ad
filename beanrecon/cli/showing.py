"""A reconciliation in the terminal: what is incomplete, what needs review, and then the totals."""

import shlex
from collections import Counter
from collections.abc import Sequence
from decimal import Decimal
from pathlib import Path

from beanrecon.actions.answers import choices_for, proposed_booking
from beanrecon.books import Books
from beanrecon.cli.output import print_table, say
from beanrecon.core.money import money, money_figure
from beanrecon.core.rows import Bucket, Group, Row
from beanrecon.core.text import count
from beanrecon.reconcile.cases import cases_of
from beanrecon.reconcile.problems import Problem
from beanrecon.reconcile.proof import DOES_NOT_TIE, NOT_CHECKED, TIES, Proof
from beanrecon.reports.reconciliation import Report
from beanrecon.store.postings import Posting

_MOST_PROBLEMS, _MOST_GROUPS, _MOST_ROWS = 20, 40, 6
_HEADLINES = {
    "closed": "a closed month lacks rows of a later export",
    "voided": "the bank has voided a line",
    "untied": "a statement's balances don't tie",
    "gap": "statements leave a gap",
    "ledger": "the ledger has errors",
}


def show_report(report: Report, ledger: Path | None, everything: bool) -> None:
    """Print a report. Without `everything`, long lists are cut short, and say so."""
    show_problems(report.problems, ledger, everything)
    waiting = len(report.to_review)
    if waiting:
        say(f"{count(waiting, 'item needs', 'items need')} review.", "yellow", bold=True)
    elif not report.groups and ledger and not report.proofs:
        say(f"No statements yet. Next: beanrecon import {shlex.quote(str(ledger))} FILE --account ...")
        return
    else:
        say(
            "Nothing needs review so far." if report.problems else "Nothing needs review.", "green", bold=True
        )
    _show_cases(report, ledger, waiting if everything else _MOST_GROUPS)
    _show_totals(report)
    _show_proofs(report.proofs, ledger, everything)


def show_problems(problems: Sequence[Problem], ledger: Path | None, everything: bool = False) -> None:
    """Print what is missing from the input."""
    if not problems:
        return
    files = Counter(problem.skipped.file for problem in problems if problem.skipped)
    never = [
        f"{count(rows, 'row')} of {file} {'was' if rows == 1 else 'were'} never considered"
        for file, rows in files.items()
    ]
    others = (_HEADLINES[problem.kind] for problem in problems if not problem.skipped)
    say(f"Incomplete: {'; '.join([*never, *dict.fromkeys(others)])}.", "red", bold=True)
    shown = problems if everything else problems[:_MOST_PROBLEMS]
    for place, problem in enumerate(shown):
        say(f"  {problem.message}")
        if not (place and problem.continues(shown[place - 1])):
            say(f"    {problem.remedy}", dim=True)
        if ledger and problem.id and problem.kind != "ledger":
            say(f"    If nothing is missing: {command(ledger, problem.id, 'dismiss --why REASON')}", dim=True)
    if len(shown) < len(problems):
        say(f"  ... and {len(problems) - len(shown):,} more; `beanrecon reconcile --all` lists them.")
    say()


def command(ledger: Path, target: str, words: str) -> str:
    """A `decide` command to type."""
    return f"beanrecon decide {shlex.quote(str(ledger))} {target[:8]} {words}"


def _show_cases(report: Report, ledger: Path | None, most: int) -> None:
    shown = 0
    for case in cases_of(report.groups):
        if shown >= most:
            break
        say()
        several = f", {len(case.groups)} items, case {case.id[:8]}" if len(case.groups) > 1 else ""
        say(f"{case.party}, {case.month}{several}", bold=True)
        for group in case.groups[: most - shown]:
            shown += 1
            show_group(report.books, group)
            if ledger and report.books:
                _show_next(report.books, group, ledger)
    if shown < len(report.to_review):
        say(f"\n... and {len(report.to_review) - shown:,} more. Add --all, or narrow it with --month.")
    if ledger and shown:
        say(f"\nTo go through them a key at a time: beanrecon review {shlex.quote(str(ledger))}")
        if any(not group.books for group in report.to_review):
            say(f"To book the missing lines together: beanrecon book {shlex.quote(str(ledger))}")


def _show_next(books: Books, group: Group, ledger: Path) -> None:
    """The likeliest answer as a command, and the others in a line."""
    first, *others = choices_for(group)
    if first.action == "pick":  # no candidate is put forward: the evidence can't choose
        first, others = first._replace(argument="NUMBER"), others[-1:]
    elif first.action == "book" and not group.books:
        first, note = proposed_booking(books, group) or (first, "")
        if note:
            say(f"    {note}")
    say(f"    {command(ledger, group.id, first.words)}", "cyan")
    if others:
        say("    or " + "; ".join(f"{each.words} ({each.label.lower()})" for each in others), dim=True)


def show_group(books: Books | None, group: Group) -> None:
    """Print a group's rows, its reason and its candidates."""
    candidates = group.alternatives if group.bucket == Bucket.AMBIGUOUS else ()
    differs = group.bank and group.books and group.difference and not candidates
    gap = f", bank less books {money_figure(group.difference, group.currency)}" if differs else ""
    where = " ".join(filter(None, (group.account, group.currency)))
    say(f"  {group.id[:8]}  {group.bucket.replace('_', ' ')}{gap}  {where}".rstrip(), "yellow")
    _show_rows(books, group.currency, group.bank, () if candidates else group.books, "    ")
    say(f"    {group.reason}")
    for number, reading in enumerate(candidates, 1):
        say(f"    Candidate {number}. {reading.reason}".rstrip())
        _show_rows(
            books, group.currency, reading.bank if len(group.bank) > 1 else (), reading.books, "      "
        )


def _show_rows(
    books: Books | None, currency: str, bank: Sequence[Row], postings: Sequence[Row], indent: str
) -> None:
    for side, rows in (("bank ", bank), ("books", postings)):
        for row in rows[:_MOST_ROWS]:
            text = " ".join(": ".join(filter(None, (row.payee, row.text))).split())
            place = f"  ({books.place(row.source)})" if books and isinstance(row, Posting) else ""
            amount = money_figure(row.amount, currency)
            say(f"{indent}{side} {row.id[:8]}  {row.date}  {amount:>12}  {text}{place}")
        if rest := rows[_MOST_ROWS:]:
            total = money_figure(sum((row.amount for row in rest), Decimal()), currency)
            say(f"{indent}{side} {f'and {len(rest):,} more':<20}  {total:>12}")


def _show_totals(report: Report) -> None:
    summary = report.summary()
    open_groups = Counter(group.bucket for group in report.to_review)
    rows = [
        (each.replace("_", " "), summary[each], open_groups[each] or None) for each in Bucket if summary[each]
    ]
    say()
    print_table(("Bucket", "Groups", "To review"), rows)
    settled = f" {summary['matched_ratio']:.1%} of the lines need no review." if summary["bank_lines"] else ""
    say(f"{count(summary['bank_lines'], 'line')}, {count(summary['ledger_lines'], 'posting')}.{settled}")
    for rule, uses in report.rules_applied:
        say(f"Rule {rule.id[:8]} settled {count(uses, 'group')} in open months. {rule}")
    if report.books is None:
        for currency in sorted({group.currency for group in report.groups}):
            gap = sum((group.difference for group in report.groups if group.currency == currency), Decimal())
            say(f"Bank less books: {money(gap, currency)}")


def _show_proofs(proofs: Sequence[Proof], ledger: Path | None, everything: bool) -> None:
    """Each account's last month in full, with the first month that doesn't tie; the others in a line."""
    by_account: dict[tuple[str, str], list[Proof]] = {}
    for proof in proofs:
        by_account.setdefault((proof.account, proof.currency), []).append(proof)
    for some in by_account.values():
        untied = [proof for proof in some if proof.status == DOES_NOT_TIE]
        full = [proof for proof in some if everything or proof is some[-1] or proof in untied[:1]]
        for proof in full:
            show_proof(proof, ledger)
        rest = Counter(proof.status for proof in some if proof not in full)
        for status, number in rest.items():
            words = {TIES: "tied", DOES_NOT_TIE: "did not tie"}.get(status, "had no balance to check")
            say(f"  {count(number, 'other month')} {words}.", dim=True)


def show_proof(proof: Proof, ledger: Path | None) -> None:
    """Print one proof, with what to do if it doesn't tie."""
    say()
    colour = {TIES: "green", DOES_NOT_TIE: "red"}.get(proof.status, "yellow")
    say(f"{proof.account} ({proof.currency}) at {proof.as_of}: {proof.status}", colour, bold=True)
    for caption, amount in proof.layout():
        say(
            f"  {caption:<28}{'unknown' if amount is None else money_figure(amount, proof.currency):>16}",
            bold=caption.startswith("Adj"),
        )
    if proof.status == NOT_CHECKED and ledger:
        entry = f"beanrecon balance {shlex.quote(str(ledger))} {proof.account} {proof.as_of} AMOUNT"
        say(f"  No statement gives a balance. To enter the paper statement's: {entry}", dim=True)
    if proof.offers_opening and not proof.unexplained and ledger:
        opening = f"beanrecon opening {shlex.quote(str(ledger))} {proof.account}"
        uncleared = "charges or payments" if proof.is_liability else "cheques or deposits"
        say("  Bank and books start apart. If you typed the balance, check it first.")
        say(f"  Declare any {uncleared} that had not cleared by then as outstanding.")
        say(f"  To book the rest to equity: {opening}", "cyan")
    if proof.unexplained:
        cause = (
            f"A pad or an opening entry has added {money_figure(proof.padding, proof.currency)} to the books"
            if proof.padding
            else "Lines are missing"
        )
        say(f"  {cause}, or a statement's balance is wrong.", dim=True)
