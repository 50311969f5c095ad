"""What a confirmed option does in the books, and how that is put to the person who approves it.

A step is an answer of `decide`, or one of two that only enquiries have:

    pay NUMBER...                             book a line against these invoices or bills
    write-off ACCOUNT REST CURRENCY GROUP...  close what the option's earlier steps pay for these groups
"""

from collections.abc import Sequence
from dataclasses import replace

from beanrecon.actions.answering import answer, answer_groups
from beanrecon.actions.answers import ANSWERS, Answer
from beanrecon.actions.booking.accepting import Booking
from beanrecon.actions.booking.proposals import payment_of, plan_of
from beanrecon.actions.change import Change
from beanrecon.actions.deciding.settlements import Settlement, holds_debts, settlement_of
from beanrecon.actions.enquiries.model import PAY, WRITE_OFF, Option, OptionStep
from beanrecon.books import Books
from beanrecon.core.errors import Refusal
from beanrecon.core.money import money, number
from beanrecon.core.rows import Group
from beanrecon.invoices.payment_gate import Verdict, judge_against
from beanrecon.invoices.register import Invoice
from beanrecon.reconcile.rules import Rule
from beanrecon.reconcile.shapes import lines_of
from beanrecon.store.postings import PIN
from beanrecon_importers.remedies import Remedy, Run

_NAMES_INVOICES = (
    Verdict.EXACT_MATCH,
    Verdict.FX_MATCH,
    Verdict.PARTIAL_PAYMENT,
    Verdict.OVERPAYMENT,
    Verdict.INVOICE_ALREADY_PAID,
)


def invoices_named(books: Books, group: Group) -> tuple[Invoice, ...]:
    """The invoices or bills that a line with no posting says it pays."""
    if group.books or len(group.bank) != 1:
        return ()
    proposal = plan_of(books).proposal(lines_of(group.bank)[0])
    return proposal.ruling.invoices if proposal.ruling and proposal.verdict in _NAMES_INVOICES else ()


def write_off_step(groups: Sequence[Group], settlement: Settlement, account: str) -> OptionStep:
    """The step that sends what is left after some groups' payments to an account."""
    rest = f"{settlement.rest:f}", settlement.currency
    return OptionStep(groups[-1].id, WRITE_OFF, (account, *rest, *(group.id for group in groups)))


def carry_out(books: Books, steps: Sequence[OptionStep], why: str = "") -> Change:
    """What a confirmation writes. It settles every item, or is refused."""
    change = Change()
    for action, arguments in dict.fromkeys(step[1:] for step in steps):
        if action == "pair":
            change += answer(books, arguments[0], Answer(action, arguments[1:], why)).change
        elif action != WRITE_OFF:
            groups = [books.find_group(step.group) for step in steps if step[1:] == (action, arguments)]
            answered = answer_groups(books, groups, _answer(books, action, arguments)._replace(why=why))
            if answered.passed_over:
                raise Refusal(answered.passed_over[0][1])
            change += answered.change
    for step in steps:
        if step.action == WRITE_OFF:
            change = _written_off(books, change, step, steps)
    return change


def _answer(books: Books, action: str, arguments: Sequence[str]) -> Answer:
    """A step as an answer. The approval has covered any account that is new."""
    if action == PAY:
        return Answer("book", wording=Booking(invoice=", ".join(arguments)))
    return Answer(action, [books.renames[each] for each in arguments], open_account=True)


def settlement_after(books: Books, steps: Sequence[OptionStep], change: Change) -> Settlement | None:
    """What the items of some steps pay, once their part of a change is booked."""
    groups = [books.find_group(step.group) for step in steps]
    named: list[Invoice] = []
    for step, group in zip(steps, groups, strict=True):
        if step.action == PAY:
            plan, payment = plan_of(books), payment_of(lines_of(group.bank)[0])
            named += judge_against(payment, ", ".join(step.arguments), plan.register, plan.rates).invoices
        else:
            named += invoices_named(books, group)
    added = [change.transactions[place] for group in groups for place in _places(change, group)]
    return settlement_of(books, groups, added, named)


def _places(change: Change, group: Group) -> list[int]:
    """Which of a change's transactions book a group's line or difference."""
    pins = ((entry.postings[0].meta or {}).get(PIN, "") for entry in change.transactions)
    return [place for place, pin in enumerate(pins) if any(line.id in pin for line in group.bank)]


def _written_off(books: Books, change: Change, step: OptionStep, steps: Sequence[OptionStep]) -> Change:
    account, rest, currency, *groups = step.arguments
    payments = [each for each in steps if each.group in groups and each.action != WRITE_OFF]
    settlement, agreed = settlement_after(books, payments, change), number(rest, WRITE_OFF)
    if settlement is None or (settlement.rest, settlement.currency) != (agreed, currency):
        raise Refusal(
            f"What is due has changed since the draft, which writes off {money(abs(agreed), currency)}.",
            Remedy("{} to answer the item as it is now.", Run("decide")),
        )
    last, entries = books.find_group(step.group), list(change.transactions)
    [place] = _places(change, last)
    account = books.renames[account]
    plan_of(books).chart.require(account, entries[place].date, last.currency, open_new=True)
    entries[place] = settlement.written_off(entries[place], account)
    return replace(change, transactions=entries) + Change(opens=[] if account in books.opens else [account])


def rule_of(books: Books, option: Option) -> Rule | None:
    """The rule that would give this answer to later items, unless the answer changes what is owed."""
    answers = {step[1:] for step in option.steps}
    action, arguments = answers.pop()
    if answers or action not in ANSWERS or action == "pair":
        return None
    if any(holds_debts(books, account) for account in arguments if account.partition(":")[0] in books.roots):
        return None
    groups = [books.find_group(step.group) for step in option.steps]
    try:
        return answer_groups(books, groups, _answer(books, action, arguments)._replace(make_rule=True)).rule
    except Refusal:
        return None


def effect_of(books: Books, option: Option, chosen: str) -> str:
    """Each step of an option. `chosen` is the account that a person gave for it, if any."""
    return "; ".join(_effect(books, step) + _caveat(books, step, chosen) for step in option.steps)


def _effect(books: Books, step: OptionStep) -> str:
    name = step.group[:8]
    if step.action == PAY:
        return f"book {name} against {', '.join(step.arguments)}"
    if step.action == WRITE_OFF:
        account, rest, currency, *_ = step.arguments
        return f"write off {money(abs(number(rest, WRITE_OFF)), currency)} to {_account(books, account)}"
    if (answer := ANSWERS.get(step.action)) is None:
        return f"answer {name}"
    group = books.groups_by_id.get(step.group)
    effect = answer.effect.format(name)
    if step.action == "book" and group and group.books and group.difference:
        effect = f"book the difference of {name}"
    return (
        f"{effect} to {_account(books, step.arguments[0])}"
        if answer.takes_account and step.arguments
        else effect
    )


def _account(books: Books, account: str) -> str:
    return account if books.renames[account] in books.opens else f"{account} (a new account)"


def left_unbooked(books: Books, step: OptionStep) -> str:
    """The money that a step settles without booking it, or ""."""
    group = books.groups_by_id.get(step.group)
    if group and step.action == "confirm" and group.difference:
        return money(abs(group.difference), group.currency)
    return ""


def _caveat(books: Books, step: OptionStep, chosen: str) -> str:
    group = books.groups_by_id.get(step.group)
    if not (group and group.review):
        return ""
    if amount := left_unbooked(books, step):
        return f", which leaves {amount} unbooked"
    if step.action == "book" and not (chosen or group.books or invoices_named(books, group)):
        proposal = plan_of(books).proposal(lines_of(group.bank)[0])
        if proposal.is_split and not step.arguments:
            return f" to {', '.join(proposal.accounts)} (proposed, {proposal.confidence:.0%} sure)"
        if step.arguments == (proposal.account,):
            return f" (proposed, {proposal.confidence:.0%} sure)"
    return ""
