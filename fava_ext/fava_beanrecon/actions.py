"""What each form does: its fields become a call to the function that the command line uses."""

from dataclasses import replace

from beanrecon.actions import approving
from beanrecon.actions.answering import Answered, answer, answer_groups, answer_rows, left_to_review
from beanrecon.actions.answers import ANSWERS, Answer, choices_for
from beanrecon.actions.balances import enter_balance
from beanrecon.actions.booking import accepting
from beanrecon.actions.booking.queue import find_item
from beanrecon.actions.closing.actions import close_months, sign_off, waive
from beanrecon.actions.closing.lock import reopen_month
from beanrecon.actions.deciding.decisions import declare_outstanding, find_rows
from beanrecon.actions.deciding.undoing import undo
from beanrecon.actions.dismissing import dismiss
from beanrecon.actions.opening import book_opening, bookable_differences
from beanrecon.actions.rules.making import Draft
from beanrecon.books import Books
from beanrecon.core.errors import Refusal
from beanrecon.core.legs import parse_legs
from beanrecon.core.money import typed_balance
from beanrecon.core.periods import parse_day, parse_month
from beanrecon.core.text import count
from beanrecon.reconcile.shapes import lines_of
from fava_beanrecon import asking, assets, booking, rules, uploads
from fava_beanrecon.editor import booking_from, with_owed
from fava_beanrecon.forms import Action, Done, Form, field
from fava_beanrecon.tokens import groups_named, line_named


def _month(form: Form) -> str:
    return parse_month(field(form, "month"))


def _months(form: Form) -> list[str]:
    return [parse_month(each) for each in field(form, "month").split() or [""]]


def _answer_items(books: Books, form: Form) -> tuple[Answered, Answer]:
    """What an item's form answers, before any rule is made of it."""
    action, _, candidate = field(form, "answer").partition(" ")
    argument = field(form, "account") if action == "book" else candidate
    rule, open_new, anyway = (bool(form.get(key)) for key in ("rule", "open", "anyway"))
    given = Answer(action, [argument] if argument else [], field(form, "why"), rule, open_new, anyway)
    groups = groups_named(books, field(form, "groups"))
    if action == "book" and "edited" in form:
        typed = booking_from(books, line_named(books, field(form, "item")), form)
        wording = replace(typed, legs=(), open_new=False, anyway=False, why="")
        given = given._replace(
            arguments=[*map(str, typed.legs)], open_account=typed.open_new, wording=wording
        )
    # In a case, only the items that offer this answer get it.
    others = [each for each in groups if all(choice.action != action for choice in choices_for(each))]
    others = others if len(others) < len(groups) else []
    fitting = [each for each in groups if each not in others]
    answered = answer_groups(books, fitting, rules.before_rule(given, form))
    left = [*answered.passed_over, *((each, "Another kind of item.") for each in others)]
    change = with_owed(books, answered.change, form) if action == "book" else answered.change
    return answered._replace(change=change, passed_over=left), given


def _answer_rows(books: Books, form: Form) -> tuple[Answered, Answer]:
    names, leave = set(field(form, "rows").split()), "leave" in form
    given = Answer(
        "pair",
        make_rule=bool(form.get("rule")),
        open_account=bool(form.get("open-difference")),
        difference_to="" if leave else field(form, "difference"),
        leave_difference=leave,
    )
    rows = [row for row in dict.fromkeys((*books.group_of, *books.postings)) if row.id in names]
    if len(rows) != len(names):
        raise Refusal("One of these rows has changed since it was shown, so nothing was done. Look again.")
    return answer_rows(books, rows, rules.before_rule(given, form)), given


def _decide(books: Books, form: Form) -> Done:
    answered, given = _answer_items(books, form)
    return _answered(books, rules.with_rule_if_ticked(books, form, answered, given), given)


def _pair(books: Books, form: Form) -> Done:
    answered, given = _answer_rows(books, form)
    return _answered(books, rules.with_rule_if_ticked(books, form, answered, given), given)


def drafted_rule(books: Books, form: Form) -> Draft:
    """The rule that a form would make."""
    answers = {"decide": _answer_items, "pair": _answer_rows}
    if answering := answers.get(field(form, "action")):
        return rules.draft_of_answer(books, form, *answering(books, form))
    return rules.typed_draft(books, form)


def _answered(books: Books, answered: Answered, given: Answer) -> Done:
    accounts = [leg.account for leg in parse_legs(given.arguments)] if given.action == "book" else []
    where = f" to {', '.join(accounts)}" if accounts else ""
    parts = [f"{ANSWERS[given.action].done}{where}: {count(len(answered.groups), 'item')}."]
    if given.difference_to and answered.groups[0].difference:
        parts.append(f"The difference is booked to {given.difference_to}.")
    if left_to_review(books, answered, given):
        parts.append("The difference still needs review.")
    if answered.rule:
        parts.append(f"New rule: {answered.rule}")
    if answered.booked_by_rule:
        parts.append(f"It booked {count(answered.booked_by_rule, 'more transaction')}.")
    if answered.passed_over:
        parts.append(f"Left {len(answered.passed_over)} open. {answered.passed_over[0][1]}")
    return Done(answered.change, " ".join(parts))


def _write_off(books: Books, form: Form) -> Done:
    if not (account := field(form, "rest")):
        raise Refusal("Choose the account that takes the rest.")
    lines = lines_of(groups_named(books, field(form, "groups"))[0].bank)
    given = accepting.Booking(rest_to=account, open_new=bool(form.get("open-rest")), why=field(form, "why"))
    return Done(accepting.accept(books, lines, given), f"Booked, with the rest to {account}.")


def _apply(books: Books, form: Form) -> Done:
    groups = groups_named(books, field(form, "groups"))
    change = accepting.apply_allowed(books, lines_of(row for group in groups for row in group.bank))
    return Done(change, f"Booked {count(len(change.transactions), 'transaction')}.")


def _undo(books: Books, form: Form) -> Done:
    records = [books.log.find(name) for name in dict.fromkeys(field(form, "records").split() or [""])]
    change = undo(books, records)
    removed = f", and took out {count(change.taken_out, 'transaction')}" if change.taken_out else ""
    return Done(change, f"Undone{removed}.")


def _dismiss_problem(books: Books, form: Form) -> Done:
    given = Answer("dismiss", why=field(form, "why"))
    return Done(answer(books, field(form, "id"), given).change, "Dismissed.")


def _dismiss_finding(books: Books, form: Form) -> Done:
    return Done(dismiss(books, [field(form, "id")], field(form, "why")), "Dismissed the finding.")


def _opening(books: Books, form: Form) -> Done:
    found = bookable_differences(books, field(form, "account"))
    found = [each for each in found if field(form, "currency") in ("", each.currency)]
    confirmed = [typed_balance(field(form, "confirm"))] if field(form, "confirm") else []
    return Done(book_opening(books, found, confirmed), "Booked the opening difference to equity.")


def _uncleared(books: Books, form: Form) -> Done:
    rows = [row for name in field(form, "rows").split() or [""] for row in find_rows(books, name)]
    return Done(declare_outstanding(books, rows), f"Declared {count(len(rows), 'posting')} outstanding.")


def _balance(books: Books, form: Form) -> Done:
    typed = typed_balance(field(form, "amount")).in_currency(field(form, "currency"))
    entry = enter_balance(books, field(form, "account"), parse_day(field(form, "date")), typed)
    return Done(entry.change, str(entry))


def _approve(books: Books, form: Form) -> Done:
    change = approving.approve(
        books,
        find_item(books, field(form, "id")),
        field(form, "why"),
        account=field(form, "account"),
        number=field(form, "number"),
        open_new=bool(form.get("open")),
    )
    return Done(change, "Approved.")


def _turn_down(books: Books, form: Form) -> Done:
    return Done(approving.reject(books, find_item(books, field(form, "id")), field(form, "why")), "Rejected.")


def _sign(books: Books, form: Form) -> Done:
    return Done(sign_off(books, _months(form), [field(form, "step")], field(form, "why")), "Signed off.")


def _waive(books: Books, form: Form) -> Done:
    return Done(waive(books, _months(form), [field(form, "step")], field(form, "why")), "Waived.")


def _lock(books: Books, form: Form) -> Done:
    months = _months(form)
    closed = f"{months[0]} to {months[-1]} are closed." if months[1:] else f"{months[0]} is closed."
    return Done(close_months(books, months), closed)


def _reopen(books: Books, form: Form) -> Done:
    change = reopen_month(books, _month(form), field(form, "why"))
    return Done(change, f"Reopened {', '.join(record.text('months') for record in change.records)}.")


_ACTIONS: dict[str, Action] = {
    "decide": _decide,
    "pair": _pair,
    "write-off": _write_off,
    "apply": _apply,
    "undo": _undo,
    "dismiss-problem": _dismiss_problem,
    "dismiss-finding": _dismiss_finding,
    "opening": _opening,
    "uncleared": _uncleared,
    "balance": _balance,
    "approve": _approve,
    "turn-down": _turn_down,
    **booking.ACTIONS,
    **uploads.ACTIONS,
    "sign": _sign,
    "waive": _waive,
    "lock": _lock,
    "reopen": _reopen,
    **asking.ACTIONS,
    **assets.ACTIONS,
    **rules.ACTIONS,
}
# These are saved at once, and the ledger is loaded when the user pauses. Every other one waits for a load.
ANSWERING_ACTIONS = ("decide", "pair", "write-off", "undo", *booking.ACTIONS)


def action_named(name: str) -> Action:
    """The function behind a form."""
    if name not in _ACTIONS:
        raise Refusal(f"{name!r} is not an action. Load the page again.")
    return _ACTIONS[name]
