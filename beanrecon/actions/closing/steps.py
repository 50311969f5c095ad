"""The checklist's built-in steps. Those that rest on statements are in `bank_steps.py`.

To add a step, write a function from the context and a month to an `Outcome`, list it in `CHECKS` or `ADVICE`,
and reserve its id in `core.settings.BUILT_IN_STEPS`.
"""

from collections import defaultdict
from collections.abc import Callable
from decimal import Decimal
from typing import NamedTuple

from beancount.core.data import Posting, Transaction

from beanrecon.actions.closing import bank_steps
from beanrecon.actions.closing.model import CloseContext, Evidence, Outcome, Status
from beanrecon.books import OpenItem
from beanrecon.controls.run import CONTROLS
from beanrecon.core.errors import Refusal
from beanrecon.core.money import money, money_figure, units_of, without_residue
from beanrecon.core.periods import last_day, month_of
from beanrecon.core.text import count
from beanrecon.reports.support import Basis, SupportLine
from beanrecon.reports.swings import swings
from beanrecon.reports.totals import NoFigure
from beanrecon.schedules.assets.register import month_problems, register
from beanrecon.store.closes import substance, transaction_row
from beanrecon.store.records import Kind
from beanrecon_importers.remedies import Remedy

_OWN_STEPS = {Basis.BANK: "proofs", Basis.REGISTER: "depreciation", Basis.ASSERTION: "ledger"}


def ledger(context: CloseContext, month: str) -> Outcome:
    """The ledger has no errors. The open items that `strict` reports count under their own steps."""
    errors = [error for error in context.books.errors if not isinstance(error, OpenItem)]
    evidence = [
        context.evidence(" ".join(each.message.split()), each.source, blocker=each.message) for each in errors
    ]
    if not evidence:
        return Outcome(Status.PASS, "No errors.")
    remedy = Remedy("{}, and fix what it reports.", context.command("check"))
    return Outcome(Status.FAIL, f"{count(len(evidence), 'error')}.", evidence, remedy)


def approvals(context: CloseContext, month: str) -> Outcome:
    """No proposal about the month, or an earlier one, waits in the approval queue."""
    try:
        proposed = [item for item in context.proposals if item.record.date <= last_day(month)]
    except Refusal as broken:
        fault = context.evidence(str(broken), blocker=broken)
        return Outcome(Status.FAIL, "The queue can't be read.", [fault], Remedy("Fix that record."))
    if not proposed:
        return Outcome(Status.NOT_APPLICABLE, "Nothing has been proposed.")
    evidence = [
        context.evidence(f"{item.id[:8]} {item.kind}: {item.summary}", item.record.source, blocker=item.id)
        for item in proposed
        if item.status == "pending"
    ]
    if not evidence:
        return Outcome(Status.PASS, "No proposal is waiting.")
    remedy = Remedy("{} to approve or reject each.", context.command("queue"))
    return Outcome(Status.FAIL, f"{count(len(evidence), 'proposal')} waiting.", evidence, remedy)


def suspense(context: CloseContext, month: str) -> Outcome:
    """Suspense accounts are empty. For income and expenses, only this month's postings count."""
    roles = context.totals.roles
    accounts = set(roles.accounts("suspense"))
    if not accounts:
        return Outcome(Status.NOT_APPLICABLE, 'No account has the role "suspense".')
    balances: dict[tuple[str, str], Decimal] = defaultdict(Decimal)
    moves: dict[tuple[str, str], list[tuple[Transaction, Posting]]] = defaultdict(list)
    end = last_day(month)
    for entry in (entry for entry in context.suspense_entries if entry.date <= end):
        for posting in (posting for posting in entry.postings if posting.account in accounts):
            key = posting.account, units_of(posting).currency
            balances[key] += units_of(posting).number
            if month_of(entry.date) == month:
                moves[key].append((entry, posting))
    held, postings = [], []
    for (account, currency), balance in sorted(balances.items()):
        moved = moves[account, currency]
        if balance and roles[account].kind in ("income", "expenses"):
            balance = sum((units_of(posting).number for _, posting in moved), Decimal())
        if balance := without_residue(balance, currency):
            text = f"{account} holds {money(balance, currency)}."
            held.append(context.evidence(text, blocker=(account, currency, balance.normalize())))
            postings += [
                context.evidence(_describe_transaction(entry, posting), entry.meta)
                for entry, posting in moved
            ]
    if not held:
        return Outcome(Status.PASS, f"Nothing is left in {', '.join(sorted(accounts))}.")
    detail = " ".join(each.text for each in held)
    return Outcome(
        Status.FAIL, detail, held + postings, Remedy("Move these postings to the accounts they belong in.")
    )


def flagged(context: CloseContext, month: str) -> Outcome:
    """No transaction or posting of the month is flagged `!`."""
    evidence = [
        context.evidence(
            _describe_transaction(entry, next(iter(entry.postings), None)),
            entry.meta,
            blocker=substance(transaction_row(entry), context.books.renames),
        )
        for entry in context.totals.by_month.get(month, ())
        if entry.flag == "!" or any(posting.flag == "!" for posting in entry.postings)
    ]
    if not evidence:
        return Outcome(Status.PASS, "No transaction is flagged.")
    remedy = Remedy("Check each, and change its flag to * or delete it.")
    return Outcome(Status.FAIL, f"{count(len(evidence), 'transaction')} flagged.", evidence, remedy)


def depreciation(context: CloseContext, month: str) -> Outcome:
    """The month's depreciation is posted, and the register agrees with the ledger."""
    result = context.books.depreciation
    if result and (problems := month_problems(result, context.asset_entries, month)):
        evidence = [context.evidence(problem, blocker=problem) for problem in problems]
        remedy = Remedy("{}.", context.command("depreciation", f"--report register --month {month}"))
        return Outcome(Status.FAIL, f"{count(len(evidence), 'problem')} with the assets.", evidence, remedy)
    assets = register(result, month) if result else []
    if not assets:
        return Outcome(Status.NOT_APPLICABLE, "No asset is being depreciated.")
    value = " and ".join(
        money(sum((each.book_value for each in assets if each.currency == currency), Decimal()), currency)
        for currency in sorted({each.currency for each in assets})
    )
    return Outcome(Status.PASS, f"{count(len(assets), 'asset')}, with a book value of {value}.")


def balance_support(context: CloseContext, month: str) -> Outcome:
    """Each asset and liability agrees with its support. One that has none is advice."""
    lines = context.support.lines(month)
    if not lines:
        return Outcome(Status.NOT_APPLICABLE, "No asset or liability has a balance.")
    waivers = context.books.log.live(Kind.WAIVER)
    waived = {each.fields.get("step") for each in waivers if month_of(each.date) == month}
    differing = [line for line in lines if line.difference]
    unsupported = [line for line in lines if line.support == Basis.NONE]
    evidence = []
    for line in (*differing, *unsupported):
        # A difference that fails another step too needs one waiver, not two. That step says if it lapses.
        blocks = line.difference and _OWN_STEPS.get(line.support, "") not in waived
        blocker = (
            (line.account, line.currency, f"{line.difference.normalize():f}") if line.difference else None
        )
        evidence.append(context.evidence(_describe_support(line), blocker=blocker if blocks else None))
    detail = f"{len(lines) - len(evidence)} of {count(len(lines), 'balance')} supported"
    detail += f", {len(differing)} with a difference" if differing else ""
    detail += f", {len(unsupported)} with no support." if unsupported else "."
    if any(each.key for each in evidence):
        return Outcome(Status.FAIL, detail, evidence, Remedy("Correct the postings, or the support."))
    if not unsupported:
        return Outcome(Status.ADVICE if differing else Status.PASS, detail, evidence)
    enter = context.command("balance", f"ACCOUNT {month} AMOUNT")
    remedy = Remedy("Add a `balance` assertion, or {} with a statement's figure.", enter)
    return Outcome(Status.ADVICE, detail, evidence, remedy)


def _describe_support(line: SupportLine) -> str:
    held = f"{line.account} is {money(line.balance, line.currency)}"
    if line.supported is None or line.difference is None:
        return f"{held}, with no support. {line.note}".strip()
    supported, apart = (money_figure(each, line.currency) for each in (line.supported, line.difference))
    figures = f"{supported} by the {line.support}: a difference of {apart}"
    return f"{held}, and {figures}. {line.note}".strip()


def controls(context: CloseContext, month: str) -> Outcome:
    """Each of the month's findings is corrected or dismissed. A check that lacks its data blocks nothing."""
    report = context.controls
    evidence: list[Evidence] = []
    for finding in sorted(report.of_month(month), key=lambda each: each.dismissal is not None):
        place = next(({"filename": each.file, "lineno": each.line} for each in finding.entries), None)
        text = f"{finding.id[:8]} {finding.reason}"
        if dismissal := finding.dismissal:
            evidence.append(
                context.evidence(f"{text} Dismissed by {dismissal.by}: {dismissal.reason}", place)
            )
        else:
            evidence.append(context.evidence(text, place, blocker=finding.id))
    unchecked = [check for check in CONTROLS if any(each.check == check for each in report.gaps)]
    still_open = len(report.open(month))
    detail = f"{count(still_open, 'open finding')}, {len(evidence) - still_open} dismissed."
    if unchecked:
        titles = "; ".join(CONTROLS[check].title for check in unchecked)
        detail += f" Not checked, or only in part: {titles}."
    evidence += [context.evidence(f"Not checked ({each.check}): {each.reason}") for each in report.gaps]
    if not still_open:
        return Outcome(Status.PASS, detail, evidence)
    remedy = Remedy(
        "Correct each, or {} to dismiss it with a reason.", context.command("controls", f"--month {month}")
    )
    return Outcome(Status.FAIL, detail, evidence, remedy)


def _describe_transaction(entry: Transaction, posting: Posting | None) -> str:
    amount = f" {money(units_of(posting).number, units_of(posting).currency)}" if posting else ""
    return f'{entry.date}{amount} "{": ".join(filter(None, (entry.payee, entry.narration)))}"'


def unbooked(context: CloseContext, month: str) -> Outcome:
    """Lines and differences that somebody chose to leave out of the books. The proof ties without them."""
    proofs = [proof for proof in context.books.proofs if proof.month == month]
    items = [(proof, item) for proof in proofs for item in proof.unbooked if not item.group.review]
    if not proofs:
        return Outcome(Status.NOT_APPLICABLE, "No account is reconciled in this month.")
    if not items:
        return Outcome(Status.PASS, "No settled item is missing from the books.")
    evidence = [
        context.evidence(
            f"{item.rows[0].date} {money(item.amount, proof.currency)} on {proof.account}: "
            f'"{item.rows[0].text}"',
            group=item.group.id,
        )
        for proof, item in items
    ]
    detail = f"{count(len(items), 'item')} went through the bank and not into this month's figures."
    return Outcome(
        Status.ADVICE, detail, evidence, Remedy("{} to book them.", context.command("decide", "ID book"))
    )


def unreconciled(context: CloseContext, month: str) -> Outcome:
    """Cash accounts that moved in the month, and have no statements."""
    totals, end = context.totals, last_day(month)
    cash = totals.accounts([month]).intersection(totals.roles.accounts("cash"))
    if not cash:
        return Outcome(Status.NOT_APPLICABLE, "No cash account moved in this month.")
    checked = {each.account for each in context.books.coverage.values() if each.start <= end}
    checked |= {name for (name, _), parent in context.books.sub_accounts.items() if parent in checked}
    found = sorted(cash - checked)
    if not found:
        return Outcome(Status.PASS, "Each one that moved has statements.")
    detail = f"Not checked against a bank: {', '.join(found)}."
    return Outcome(Status.ADVICE, detail, (), Remedy("Import their statements, or count the cash."))


def overdue(context: CloseContext, month: str) -> Outcome:
    """Invoices and bills that were past due at the month's end."""
    roles, end = context.totals.roles, last_day(month)
    if not roles.accounts("receivable", "payable"):
        return Outcome(Status.NOT_APPLICABLE, "No account is a receivable or a payable.")
    items = [item for item in context.ageing.open_items(end) if item.due < end]
    if not items:
        return Outcome(Status.PASS, "Nothing is overdue.")
    evidence = []
    for item in items:
        name = " ".join(filter(None, (item.entry.payee or item.entry.narration, item.invoice)))
        amount, late = money(item.amount, item.currency), count((end - item.due).days, "day")
        evidence.append(context.evidence(f"{name}: {amount} on {item.account}, {late} late", item.entry.meta))
    accounts = {item.account for item in items}
    for payment, left, currency in context.ageing.unapplied(end):
        if payment.account in accounts:
            name, amount = payment.payee or payment.narration, money(left, currency)
            text = f"{name}: {amount} on {payment.account}, not set against any invoice"
            evidence.append(context.evidence(text, payment.entry.meta))
    owed = sum(roles[item.account].name == "receivable" for item in items)
    detail = f"{count(owed, 'receivable')} and {count(len(items) - owed, 'payable')} overdue on {end}."
    return Outcome(Status.ADVICE, detail, evidence, Remedy("Chase, pay or write off."))


def large_swings(context: CloseContext, month: str) -> Outcome:
    """Accounts whose total for the month is far from their median, as when a bill is missing or misposted."""
    try:
        found = swings(context.totals, month)
    except NoFigure as missing:
        return Outcome(Status.NOT_APPLICABLE, str(missing))
    if not found:
        return Outcome(Status.PASS, "Income and expenses are near their usual amounts.")
    currency = context.totals.currency
    evidence = [
        context.evidence(
            f"{each.account} is {money(each.amount, currency)}; "
            f"its median is {money_figure(each.usual, currency)}."
        )
        for each in found
    ]
    detail = f"{count(len(found), 'account')} far from the usual amount."
    return Outcome(
        Status.ADVICE, detail, evidence, Remedy("Look for an entry that is missing, doubled or misplaced.")
    )


class BuiltInStep(NamedTuple):
    """A step that checks itself. Locks and waivers store its id, so that never changes."""

    id: str
    title: str
    check: Callable[[CloseContext, str], Outcome]


# In the order shown. The manual steps stand between the two lists.
CHECKS = (
    BuiltInStep("ledger", "The ledger loads with no errors", ledger),
    BuiltInStep("statements", "Statements cover the month", bank_steps.statements),
    BuiltInStep("proofs", "Each proof ties", bank_steps.proofs),
    BuiltInStep("review", "Nothing awaits review", bank_steps.review),
    BuiltInStep("approvals", "Nothing awaits approval", approvals),
    BuiltInStep("suspense", "Suspense accounts are empty", suspense),
    BuiltInStep("flagged", "Nothing is flagged !", flagged),
    BuiltInStep("depreciation", "Depreciation is posted and the register ties", depreciation),
    BuiltInStep("balance_support", "Each balance agrees with its support", balance_support),
    BuiltInStep("controls", "Control findings are dealt with", controls),
    BuiltInStep("earlier_months", "Earlier months are closed", bank_steps.earlier_months),
)
ADVICE = (
    BuiltInStep("unbooked", "Money left unbooked", unbooked),
    BuiltInStep("unreconciled", "Cash accounts", unreconciled),
    BuiltInStep("overdue", "Receivables and payables", overdue),
    BuiltInStep("swings", "Comparison with earlier months", large_swings),
)
