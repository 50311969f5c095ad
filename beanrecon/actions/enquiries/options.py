"""What a counterparty can be asked to confirm about a case, each with the steps that make it true."""

from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

from beanrecon.actions.booking.proposals import plan_of
from beanrecon.actions.deciding.adjusting import MISPLACED, counter_account, misplaced
from beanrecon.actions.deciding.settlements import holds_debts
from beanrecon.actions.enquiries.accounts import (
    account_for_amount_owed,
    account_for_write_off,
    is_for_amounts_owed,
)
from beanrecon.actions.enquiries.items import (
    Item,
    all_name_the_party,
    debt_account,
    debt_label,
    letter,
    open_invoices,
    original_of,
    paying,
    rows_text,
)
from beanrecon.actions.enquiries.model import PAY, Option, OptionStep, one_line
from beanrecon.actions.enquiries.outcomes import carry_out, invoices_named, write_off_step
from beanrecon.books import Books
from beanrecon.core.errors import Refusal
from beanrecon.core.money import money
from beanrecon.core.references import number_key
from beanrecon.core.rows import Bucket, Group
from beanrecon.invoices.register import Invoice
from beanrecon.reconcile.shapes import lines_of

_MOST_OPTIONS = 9  # a reply names one by a digit
_MOST_COMBINED = 8  # open invoices, of which any that add up to a payment are offered
_LEAST_CONFIDENCE = 0.5  # in a proposed account; the counterparty vouches for the payment, not for that
_FINAL = "The amount on the bank statement is right, and final."
_UNSETTLED = "The amount in the books is right, and the difference is still to be settled."


class _Choice(NamedTuple):
    """An option for one item."""

    statement: str
    steps: tuple[OptionStep, ...]
    meaning: str  # the statement without its figures; items that share one can be answered together


def _choice(statement: str, group: Group, action: str, *arguments: str) -> _Choice:
    return _Choice(statement, (OptionStep(group.id, action, arguments),), statement)


def options_for(books: Books, items: Sequence[Item], account: str = "") -> tuple[Option, ...]:
    """The answers that settle all of these items. `account` takes what has no other place."""
    each = [
        {choice.meaning: choice for choice in _choices(books, item, account) if _can_carry_out(books, choice)}
        for item in items
    ]
    shared = [meaning for meaning in each[0] if all(meaning in other for other in each)]
    if shared or not all(each):
        return tuple(_together([one[meaning] for one in each]) for meaning in shared[:_MOST_OPTIONS])
    # Items of different kinds: one option, which says the likeliest thing of each.
    return (_together([next(iter(one.values())) for one in each]),)


def contradicts_itself(books: Books, option: Option) -> bool:
    """Whether an option calls an amount final and yet leaves the difference owing, as old drafts can."""
    accounts = (name for step in option.steps if step.action == "book" for name in step.arguments)
    return option.statement == _FINAL and any(holds_debts(books, name) for name in accounts)


def _together(choices: Sequence[_Choice]) -> Option:
    statement = choices[0].statement
    if any(each.statement != statement for each in choices):
        statement = " ".join(f"Item {letter(index)}: {each.statement}" for index, each in enumerate(choices))
    return Option(one_line(statement), tuple(step for each in choices for step in each.steps))


def _can_carry_out(books: Books, choice: _Choice) -> bool:
    try:
        carry_out(books, choice.steps)
    except Refusal:
        return False
    return True


def _choices(books: Books, item: Item, account: str) -> Iterator[_Choice]:
    """The options for an item, the likeliest first."""
    group = item.groups[0]
    if item.shows_debts:
        yield from _for_invoices(books, item, account)
    elif item.groups[1:]:
        return
    elif group.bucket == Bucket.AMBIGUOUS:
        yield from _for_candidates(group)
    elif not all_name_the_party(group, group.books):
        return  # nobody can vouch for entries that they are not shown
    elif group.cause in MISPLACED and not (group.bank and group.books):
        row = misplaced(group)  # None for the posting, which is put right from its line
        if row and all_name_the_party(group, [row]):
            yield _choice(
                "These entries are one payment, and the bank statement has it right.", group, "correct"
            )
    elif not group.difference:
        same = "are the same payment" if group.bank and group.books else "cancel each other"
        yield _choice(f"These entries {same}.", group, "confirm")
    elif group.bank and group.books:
        yield from _for_a_difference(books, item, account)
    elif group.bucket == Bucket.DUPLICATE:
        yield from _for_a_duplicate(books, group, account)
    elif group.books:
        yield _choice("The payment is still on its way.", group, "outstanding")
        yield _choice("The payment was cancelled.", group, "void")
    else:
        yield from _for_a_line(books, group, account)


def _for_candidates(group: Group) -> Iterator[_Choice]:
    for reading in group.alternatives[:_MOST_OPTIONS]:
        bank = reading.bank or group.bank
        if all_name_the_party(group, reading.books):
            text = f"The payment of {rows_text(bank, group)} is for {rows_text(reading.books, group)}."
            yield _choice(text, group, "pair", *(row.id for row in (*bank, *reading.books)))


def _for_invoices(books: Books, item: Item, account: str) -> Iterator[_Choice]:
    """Either what is left after the bank's amount stays due, or it is written off."""
    settlement, group = item.settlement, item.groups[-1]
    assert settlement is not None
    invoices = " and ".join(debt_label(debt, settlement.side) for debt in settlement.earlier_debts)
    rest = money(abs(settlement.rest), settlement.currency)
    if not settlement.rest:
        yield _Choice(
            f"The amount on the bank statement is right, and settles {invoices}.", item.steps, "paid"
        )
        return
    if not account or is_for_amounts_owed(books, account, group):
        account = account_for_write_off(books, group, settlement, settlement.rest)
    write_off = (*item.steps, write_off_step(item.groups, settlement, account))
    final = f"the amount on the bank statement is final, and settles {invoices}."
    if settlement.rest > 0:
        yield _Choice(
            f"The rest will follow: {rest} is still to be settled on {invoices}.", item.steps, "open"
        )
        yield _Choice(f"Nothing more will be paid: {final}", write_off, "closed")
    else:
        stays = f"Too much was paid: {rest} on {invoices} is to be paid back or credited."
        yield _Choice(stays, item.steps, "open")
        yield _Choice(f"Nothing will be paid back: {final}", write_off, "closed")


def _for_a_difference(books: Books, item: Item, account: str) -> Iterator[_Choice]:
    """Both options bring the books to the bank's amount. One leaves the difference owing."""
    [group] = item.groups
    is_owed = bool(account) and is_for_amounts_owed(books, account, group)
    final_to, owed_to = ("", account) if is_owed else (account, "")
    if item.settlement:
        final_to = final_to or account_for_write_off(books, group, item.settlement, -group.difference)
        owed_to = owed_to or item.settlement.account
    elif item.steps:  # an advance, or a payment on account: its amount is all there is to know
        yield _choice(
            "The amount on the bank statement is right.", group, "book", account or debt_account(books, group)
        )
        return
    elif debt_account(books, group) and any(row.foreign for row in group.books):
        day = books.booking_day(group.date)
        final_to = final_to or plan_of(books).chart.differences(day, group.currency).exchange
    if final_to := final_to or counter_account(group):
        yield _choice(_FINAL, group, "book", final_to)
    yield _choice(_UNSETTLED, group, "book", owed_to or account_for_amount_owed(books, group))


def _for_a_duplicate(books: Books, group: Group, account: str) -> Iterator[_Choice]:
    if group.books:
        yield _choice("There was a single payment, and this entry repeats it.", group, "void")
    elif group.cause != "overlap":  # that is two exports' doing, and no second payment
        original = original_of(books, group)
        paid_to = [each.account for each in invoices_named(books, group)]
        paid_to += [debt_account(books, original)] if original else []
        to = account or next(filter(None, paid_to), "") or account_for_amount_owed(books, group)
        yield _choice("The payment was made twice by mistake, and one is to be paid back.", group, "book", to)
    yield _choice("These are separate payments, and both are right.", group, "accept")


def _for_a_line(books: Books, group: Group, account: str) -> Iterator[_Choice]:
    """A line with no posting pays some of the party's open invoices, or is booked to an account."""
    invoices = open_invoices(books, group)
    for some in _likeliest_paid(group, invoices)[: _MOST_OPTIONS // 2]:
        item = paying(books, [OptionStep(group.id, PAY, tuple(number_key(each.number) for each in some))])
        if item.shows_debts:
            yield from (each._replace(meaning=each.statement) for each in _for_invoices(books, item, account))
    right = "The payment on the bank statement is right, and was between us."
    if invoices:
        if account and not is_for_amounts_owed(books, account, group):
            yield _choice("The payment is right, and is for something else.", group, "book", account)
    elif account and not invoices_named(books, group):
        yield _choice(right, group, "book", account)
    else:
        proposal = plan_of(books).proposal(lines_of(group.bank)[0])
        if proposal.account and proposal.confidence >= _LEAST_CONFIDENCE:
            yield _choice(right, group, "book", *([] if proposal.is_split else [proposal.account]))


def _likeliest_paid(group: Group, invoices: Sequence[Invoice]) -> list[Sequence[Invoice]]:
    """The invoices that add up to a payment, then each that it may pay in part, or else all of them."""
    paid, oldest = abs(group.difference), invoices[:_MOST_COMBINED]
    sets = (some for size in range(len(oldest)) for some in combinations(oldest, size + 1))
    found: list[Sequence[Invoice]] = [some for some in sets if sum(each.due for each in some) == paid]
    found += [[each] for each in invoices if each.due > paid]
    return found or ([invoices] if invoices else [])
