"""Carry out an answer for an item, some rows or a whole case. Every front end comes through here."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import takewhile
from typing import NamedTuple

from beanrecon.actions.answers import ANSWERS, Answer, AnswerType
from beanrecon.actions.booking.accepting import Booking
from beanrecon.actions.booking.recording import as_batch
from beanrecon.actions.change import BATCH, Change
from beanrecon.actions.deciding import decisions
from beanrecon.actions.deciding.adjusting import book_difference
from beanrecon.actions.deciding.undoing import records_behind, undo
from beanrecon.actions.rules.from_answers import draft_from_answer
from beanrecon.actions.rules.making import Consent, Draft
from beanrecon.books import Books
from beanrecon.core.errors import Refusal
from beanrecon.core.ids import by_prefix, listed_by
from beanrecon.core.legs import parse_legs
from beanrecon.core.rows import Group, Row
from beanrecon.reconcile.cases import Case, cases_of
from beanrecon.reconcile.problems import Problem
from beanrecon.reconcile.rule_text import Fields
from beanrecon.reconcile.rules import Rule
from beanrecon.store import syntax
from beanrecon.store.records import Kind
from beanrecon_importers.remedies import Give, Remedy, Run


class Answered(NamedTuple):
    """The change that an answer makes, and the items that it did and did not fit."""

    change: Change
    groups: Sequence[Group] = ()
    passed_over: Sequence[tuple[Group, str]] = ()  # items of a case that the answer doesn't fit, and why
    rule: Rule | None = None  # made from the answer; `change` then has what it booked too
    booked_by_rule: int = 0  # transactions for other lines that were waiting


def answer(books: Books, target: str, given: Answer) -> Answered:
    """Answer whatever an id stands for: a group, a case, a row, missing input or (to undo it) a record."""
    usage = _answer_type(given).arguments
    most = len(usage.split())
    if _answer_type(given).takes_account and usage.endswith("..."):
        most += len([*takewhile(lambda word: ":" in word, given.arguments[1:])])
    elif usage.endswith("..."):
        most = len(given.arguments)
    if given.wording != Booking() and given.action != "book":
        raise Refusal("Only `book` takes a payee, a narration, tags and links.")
    if (given.difference_to or given.leave_difference) and given.action != "pair":
        raise Refusal(
            "Only `pair` is told where a difference goes. Answer other items with `book` or `confirm`."
        )
    if len(given.arguments) > most:
        raise Refusal(
            f"`{given.action}` doesn't take {given.arguments[most]!r}.",
            Remedy("For a reason, {}.", Give("why")),
        )
    if given.action == "undo":
        return Answered(_undo(books, target, given.why))
    if given.action == "dismiss":
        problems: dict[str, Problem] = {problem.id: problem for problem in books.problems}
        problem = by_prefix(problems, target, "skipped row or gap", listed_by("reconcile"))
        return Answered(decisions.dismiss(books, problem, given.why))
    if given.action == "pair":
        rows = [row for name in (target, *given.arguments) for row in decisions.find_rows(books, name)]
        return answer_rows(books, rows, given)
    found = _find(books, target)
    if isinstance(found, list):
        if given.action == "outstanding":
            return Answered(decisions.declare_outstanding(books, found, given.why))
        if found[0] not in books.group_of:
            raise Refusal(
                f"{target} is from before reconciliation starts. It can be paired, or be outstanding."
            )
        found = books.group_of[found[0]]
    return answer_groups(books, found.groups if isinstance(found, Case) else [found], given)


def answer_rows(books: Books, rows: Sequence[Row], given: Answer) -> Answered:
    """Pair rows by hand. Their difference is booked, left unbooked or, if neither is said, left to review."""
    if given.difference_to and given.leave_difference:
        raise Refusal("A difference is either booked or left unbooked. Choose one.")
    group = decisions.paired_group(books, rows)
    if group.difference and given.difference_to:
        change = _opening(books, given.difference_to, given)
        change += book_difference(books, group, given.difference_to, given.why)
    else:
        change = decisions.pair(books, rows, given.why, accepts_difference=given.leave_difference)
    return _with_rule(books, Answered(change, [group]), given)


def left_to_review(books: Books, answered: Answered, given: Answer) -> Group | None:
    """The group that an answer pairs, if the answer doesn't say where its difference goes."""
    if given.action == "pick":
        group = decisions.picked_group(books, answered.groups[0], int(given.argument))
    elif given.action == "pair" and not (given.difference_to or given.leave_difference):
        group = answered.groups[0]
    else:
        return None
    return group if group.difference else None


def _opening(books: Books, account: str, given: Answer) -> Change:
    """The change that opens an account, which is empty if the ledger has it. Refused unless asked for."""
    if given.open_account and syntax.account_name(account) not in books.opens:
        return Change(opens=[account])
    books.require_account(syntax.account_name(account))
    return Change()


def answer_groups(books: Books, groups: Sequence[Group], given: Answer) -> Answered:
    """Give each group the same answer, as far as it fits. If it fits none, the first refusal is raised."""
    answer_type = _answer_type(given)
    if answer_type.apply is None:
        raise Refusal(f"`{given.action}` is not an answer for one item.")
    if given.action == "pick" and len(groups) > 1:
        raise Refusal("Each item has its own candidates. Pick for one item at a time.")
    change, done, passed_over, refusals = Change(), [], [], []
    for leg in parse_legs(given.arguments) if answer_type.takes_account else ():
        change += _opening(books, leg.account, given)
    booked: set[str] = set()
    for group in groups:
        if any(line.id in booked for line in group.bank):  # the other side of a transfer
            done.append(group)
            continue
        try:
            more = answer_type.apply(books, group, given)
            lines = {row.split()[0] for record in more.records for row in record.rows("lines")}
            if more.transactions and lines & booked:
                raise Refusal("The other side of its transfer has gone to another of these lines.")
        except Refusal as refusal:
            passed_over.append((group, str(refusal)))
            refusals.append(refusal)
        else:
            booked |= lines
            change += _answered_with(more, given.action)
            done.append(group)
    if not done:
        raise refusals[0]
    return _with_rule(books, Answered(as_batch(change), done, passed_over), given)


def _answer_type(given: Answer) -> AnswerType:
    if given.action not in ANSWERS:
        raise Refusal(f"{given.action!r} is not an answer. The answers are {', '.join(ANSWERS)}.")
    return ANSWERS[given.action]


def _answered_with(change: Change, action: str) -> Change:
    """Several answers make the same decision, so the log keeps the person's own word beside it."""
    records = [
        replace(each, fields={**each.fields, "answer": action}) if each.kind == Kind.DECISION else each
        for each in change.records
    ]
    return replace(change, records=records)


def _with_rule(books: Books, answered: Answered, given: Answer) -> Answered:
    if not given.make_rule:
        return answered
    return with_rule(answered, draft_rule(books, answered, given), Consent(), given.why)


def draft_rule(books: Books, answered: Answered, given: Answer, narrowing: Fields | None = None) -> Draft:
    """The rule that would repeat an answer which was given without one, for a person to look at first."""
    if not answered.groups:
        raise Refusal(f"`{given.action}` on these items can't become a rule.")
    legs = parse_legs(given.arguments) if given.action == "book" else ()
    fields = {key: text for key, text in (narrowing or {}).items() if text.strip()}
    if given.action == "book" and not any(group.books for group in answered.groups):
        wording, tags = given.wording, " ".join(given.wording.tags or ())
        fields = {"payee": wording.payee or "", "narration": wording.narration or "", "tags": tags} | fields
    if given.action == "pair" and not given.leave_difference:
        fields = {"tolerance": "0"} | fields  # a rule that pairs would leave each later difference unbooked
    return draft_from_answer(books, answered.groups, given.action, legs, answered.change, fields)


def with_rule(answered: Answered, draft: Draft, consent: Consent, why: str = "") -> Answered:
    """An answer together with its rule, and with what the rule books at once."""
    change = draft.make(consent, why)
    more = len(change.transactions) - len(answered.change.transactions)
    return answered._replace(change=change, rule=draft.rule, booked_by_rule=more)


def _find(books: Books, target: str) -> Group | Case | list[Row]:
    things: dict[str, Group | Case] = {case.id: case for case in cases_of(books.groups)}
    things |= books.groups_by_id
    if any(name.startswith(target.lower()) for name in things):
        return by_prefix(things, target, "group or case", listed_by("reconcile"))
    return decisions.find_rows(books, target)


def _undo(books: Books, target: str, why: str) -> Change:
    """Undo a record, what is left of a batch of bookings, or whatever settled a group."""
    if any(record.id.startswith(target.lower()) for record in books.log.records):
        return undo(books, [books.log.find(target)], why)
    batches = defaultdict(list)
    for record in books.log.records:
        if record.text(BATCH).startswith(target.lower() or " "):
            batches[record.text(BATCH)].append(record)
    if batches:
        batch = by_prefix(batches, target, "batch", listed_by("log"))
        return undo(books, [each for each in batch if each.id not in books.log.ended_by] or batch, why)
    groups: list[Group] = []
    found = _find(books, target)
    if isinstance(found, Group):
        groups = [found]
    elif isinstance(found, list):
        groups = [books.group_of[row] for row in found if row in books.group_of]
    records = [record for group in groups for record in records_behind(books, group)]
    if not records:
        raise Refusal(
            f"No decision or booking stands behind {target}.",
            Remedy("{} to see what can be undone.", Run("log")),
        )
    return undo(books, list({record.id: record for record in records}.values()), why)
