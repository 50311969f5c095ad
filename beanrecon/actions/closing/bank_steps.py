"""The steps that rest on statements: coverage, proofs and review."""

import datetime
from collections.abc import Iterator
from functools import partial

from beanrecon.actions.closing.model import CloseContext, Evidence, Outcome, Status
from beanrecon.core.money import money, money_figure
from beanrecon.core.periods import first_day, last_day
from beanrecon.core.rows import Group
from beanrecon.core.text import count
from beanrecon.reconcile.bank_balances import DAY, Days
from beanrecon.reconcile.coverage import Coverage
from beanrecon.reconcile.proof import DOES_NOT_TIE, TIES, Proof
from beanrecon.reconcile.shapes import lines_of, postings_of
from beanrecon_importers.remedies import Give, Remedy

_NO_ACCOUNT = "No account is reconciled in this month."


def earlier_months(context: CloseContext, month: str) -> Outcome:
    """Earlier months that have statements are closed, or are closed in the same run."""
    months = {
        each for coverage in context.books.coverage.values() for each in coverage.months if each < month
    }
    if not months:
        return Outcome(Status.NOT_APPLICABLE, "No earlier month has statements.")
    still_open = sorted(months.difference(context.books.closed, context.closing))
    if not still_open:
        also = ", or closes with this one" if months.difference(context.books.closed) else ""
        return Outcome(Status.PASS, f"Every earlier month with statements is closed{also}.")
    return Outcome(
        Status.FAIL,
        f"{count(len(still_open), 'earlier month')} with statements still open, from {still_open[0]}.",
        [context.evidence(f"{each} is open.", blocker=each) for each in still_open],
        Remedy("{} to close them.", context.command("close", f"{still_open[0]}..{month} --lock")),
    )


def statements(context: CloseContext, month: str) -> Outcome:
    """Each reconciled account has statements for the whole month, with no skipped row or gap."""
    books, due = context.books, _due(context, month)
    problems = [each for each in books.problems if each.kind != "ledger" and each.concerns(month=month)]
    faults = [context.evidence(each.message, each.source, blocker=each.id) for each in problems]
    remedies = [each.remedy for each in problems]
    if missing := list(_missing(context, month, due)):
        faults += [context.evidence(text, blocker=text) for text in missing]
        remedies.append(
            Remedy(
                "{}. If a file covers more days than its rows show, import it again and {}.",
                context.command("import", "FILE"),
                Give("period", "FROM..TO"),
            )
        )
    if faults:
        more = f" And {len(faults) - 1} more." if faults[1:] else ""
        return Outcome(Status.FAIL, faults[0].text + more, faults, Remedy.joined(remedies))
    if not due:
        return Outcome(Status.NOT_APPLICABLE, _NO_ACCOUNT)
    files = [
        context.evidence(f"{each.account}: {each.file}, {each.first} to {each.last}", each.record.source)
        for coverage in due
        for each in coverage.statements
        if each.first <= last_day(month) and first_day(month) <= each.last
    ]
    accounts = count(len({coverage.account for coverage in due}), "account")
    assumed = [text for coverage in due for text in _assumed_days(coverage, month)]
    return Outcome(
        Status.PASS, " ".join((f"{accounts} covered, with no skipped row or gap.", *assumed)), files
    )


def _assumed_days(coverage: Coverage, month: str) -> Iterator[str]:
    """The month's days that no statement or balance speaks for, and that count as covered all the same."""
    first, last = first_day(month), last_day(month)
    named = []
    for days in coverage.assumed:
        if days.overlaps(first, last):
            ends = any(each.last == days.first - DAY for each in coverage.statements)
            after = f" (a file ends on {days.first - DAY})" if ends else ""
            named.append(f"{Days(max(days.first, first), min(days.last, last))}{after}")
    if named:
        yield f"Assumed to have no rows in {coverage.account} ({coverage.currency}): {', '.join(named)}."


def proofs(context: CloseContext, month: str) -> Outcome:
    """The bank's balance and the books' agree, once what is outstanding is allowed for."""
    found = [proof for proof in context.books.proofs if proof.month == month]
    proved = {(proof.account, proof.currency) for proof in found}
    facts = [_proof_fact(context, proof) for proof in found]
    for coverage in _due(context, month):
        if (coverage.account, coverage.currency) not in proved:
            text = f"{coverage.account} ({coverage.currency}) has no statement to prove."
            facts.append(context.evidence(text, blocker=text))
    if not facts:
        return Outcome(Status.NOT_APPLICABLE, _NO_ACCOUNT)
    facts.sort(key=lambda fact: not fact.key)
    failing = sum(bool(fact.key) for fact in facts)
    if not failing:
        return Outcome(Status.PASS, f"{len(facts)} of {count(len(facts), 'proof')} tied.", facts)
    remedies = [_proof_remedy(context, proof) for proof in found if not _is_proved(context, proof)]
    return Outcome(
        Status.FAIL,
        facts[0].text + (f" And {failing - 1} more." if failing > 1 else ""),
        facts,
        Remedy.joined(remedies) or Remedy("Import the month's statements."),
    )


def review(context: CloseContext, month: str) -> Outcome:
    """No group with a row in or before the month needs a person."""
    end = last_day(month)
    groups = [
        group for group in context.to_review if any(row.date <= end for row in group.bank + group.books)
    ]
    if groups:
        earlier = sum(group.date < first_day(month) for group in groups)
        return Outcome(
            Status.FAIL,
            f"{count(len(groups), 'item')} to review"
            + (f", {earlier} from earlier months." if earlier else "."),
            [_group_fact(context, group) for group in sorted(groups, key=lambda each: (each.date, each.id))],
            Remedy("{} to go through them.", context.command("review")),
        )
    found = [proof for proof in context.books.proofs if proof.month == month]
    if not found:
        return Outcome(Status.NOT_APPLICABLE, "There are no statement lines to review in this month.")
    carried = sum(len(proof.in_transit) + len(proof.outstanding) for proof in found)
    later = f" {count(carried, 'outstanding item')} can clear after the close." if carried else ""
    return Outcome(Status.PASS, f"Every line is settled.{later}")


def _last_day_due(context: CloseContext, account: str, month: str) -> datetime.date:
    return min(last_day(month), context.closed_on.get(account, datetime.date.max))


def _due(context: CloseContext, month: str) -> list[Coverage]:
    """The accounts and currencies that must have a statement for the month."""
    live = [
        coverage
        for coverage in context.books.coverage.values()
        if max(coverage.start, first_day(month)) <= _last_day_due(context, coverage.account, month)
        and not _emptied_and_closed(context, coverage, month)
    ]
    covered = {coverage.account for coverage in live if coverage.end >= last_day(month)}
    # An export of several currencies has no rows for one that is no longer held.
    return [
        each
        for each in live
        if each.end >= last_day(month) or each.account not in covered or not _emptied(context, each, month)
    ]


def _emptied_and_closed(context: CloseContext, coverage: Coverage, month: str) -> bool:
    closed = context.closed_on.get(coverage.account, datetime.date.max) <= last_day(month)
    return closed and coverage.end < first_day(month) and _emptied(context, coverage, month)


def _emptied(context: CloseContext, coverage: Coverage, month: str) -> bool:
    """Whether the last statement ended at zero, and nothing is booked from then to the month's end."""
    if coverage.balance(coverage.end) != 0:
        return False
    booked = context.first_booked_after_statements.get((coverage.account, coverage.currency))
    return booked is None or booked > last_day(month)


def _missing(context: CloseContext, month: str, due: list[Coverage]) -> Iterator[str]:
    books, totals = context.books, context.totals
    for coverage in due:
        end = _last_day_due(context, coverage.account, month)
        if coverage.end < end:
            start = max(coverage.end + DAY, first_day(month))
            yield f"No statement of {coverage.account} ({coverage.currency}) covers {start} to {end}."
    imported = {account for account, _ in books.coverage}
    for account, settings in sorted(books.settings.items()):
        start = max(settings.start or datetime.date.max, first_day(month))
        if account not in imported and start <= _last_day_due(context, account, month):
            yield f"{account} is reconciled from {settings.start}, and has no statement yet."
    if not due and month < min(totals.by_month, default="9"):
        yield f"The books have nothing on or before {last_day(month)}."
    elif not imported and totals.roles.accounts("cash"):
        yield "No statement has been imported, so nothing has been checked against a bank."


def _is_proved(context: CloseContext, proof: Proof) -> bool:
    """Whether the proof ties, on the last day of its month that statements cover."""
    coverage = context.books.coverage.get((proof.account, proof.currency))
    due = _last_day_due(context, proof.account, proof.month)
    return proof.status == TIES and coverage is not None and proof.as_of >= min(due, coverage.end)


def _proof_fact(context: CloseContext, proof: Proof) -> Evidence:
    name, figure = f"{proof.account} ({proof.currency})", partial(money_figure, currency=proof.currency)
    if proof.adjusted_bank is None:
        text = f"{name} is not checked: no statement gives a balance for {proof.as_of}."
        return context.evidence(text, blocker=text)
    if proof.status == TIES:
        text = f"{name} ties at {figure(proof.adjusted_bank)} on {proof.as_of}."
        if proof.missing_earlier:
            text += (
                f" That leaves aside {figure(proof.missing_earlier)}, missing since {proof.missing_since}."
            )
        if _is_proved(context, proof):
            return context.evidence(text)
        text += " No balance checks the days after that."
        return context.evidence(text, blocker=text)
    gap = proof.adjusted_bank - proof.adjusted_books
    if not gap and proof.unexplained:
        text = (
            f"{name} has {figure(proof.unexplained)} unexplained on {proof.as_of}, which the opening offsets."
        )
        return context.evidence(text, blocker=text)
    text = (
        f"{name} is out by {figure(gap)} on {proof.as_of}: the {proof.wording.adjusted_caption.lower()} is "
        f"{figure(proof.adjusted_bank)} and the adjusted book balance {figure(proof.adjusted_books)}."
    )
    return context.evidence(text, blocker=(name, gap.normalize()))


def _proof_remedy(context: CloseContext, proof: Proof) -> Remedy:
    if proof.status != DOES_NOT_TIE:
        entry = context.command("balance", f"{proof.account} {last_day(proof.month)} AMOUNT")
        return Remedy("To enter the paper statement's balance, {}.", entry)
    if proof.offers_opening and not proof.unexplained:
        return Remedy(
            "To explain or book the opening difference, {}.", context.command("opening", proof.account)
        )
    return Remedy("{} to see the proof.", context.command("reconcile", f"--month {proof.month}"))


def _group_fact(context: CloseContext, group: Group) -> Evidence:
    row = (group.bank or group.books)[0]
    source = (postings_of(group.books) or lines_of(group.bank))[0].source
    kind = group.bucket.replace("_", " ")
    text = f'{row.date} {money(row.amount, group.currency)} "{row.text or row.payee}" ({kind})'
    sides = [
        sorted((each.date, each.amount.normalize()) for each in side) for side in (group.bank, group.books)
    ]
    return context.evidence(text, source, blocker=(group.account, group.currency, sides), group=group.id)
