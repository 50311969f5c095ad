"""What a new rule would do, what stands in its way, and the change that makes or retires it."""

import copy
import datetime
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

from beancount.core import data

from beanrecon.actions.booking.proposals import Proposal, plan_of
from beanrecon.actions.booking.recording import as_batch, booked
from beanrecon.actions.change import BOOKED_BY, Change
from beanrecon.actions.deciding.undoing import REMOVED_RULES, removable_directive, undo_record
from beanrecon.actions.rules.past_bookings import PastBooking, past_bookings
from beanrecon.books import Books
from beanrecon.core.errors import Refusal
from beanrecon.core.ids import by_prefix, listed_by
from beanrecon.core.money import money
from beanrecon.core.parties import name_key
from beanrecon.core.rows import Group
from beanrecon.core.text import count
from beanrecon.reconcile.cases import party_of
from beanrecon.reconcile.rule_text import SUMMARY, directive_text
from beanrecon.reconcile.rules import Outcome, Rule, Subject, apply_rules, booking_rule, in_order
from beanrecon.reconcile.shapes import lines_of
from beanrecon.store.records import Kind, Record, Value
from beanrecon.store.statements import BankLine
from beanrecon_importers.remedies import Give, Remedy

_TRIAL = "new"  # the id of a rule that is not made yet


class Consent(NamedTuple):
    """What a person allows a new rule to do."""

    replace: bool = False  # retire the rules that it contradicts
    overrule: bool = False  # differ from bookings that the ledger has
    apply: bool = True  # book the waiting lines at once


@dataclass(frozen=True)
class Draft:
    """A rule that is not in force yet, with what it would do to some books."""

    books: Books
    rule: Rule
    answered: Sequence[Group] = ()  # the items whose answer it repeats
    answer: Change = field(default_factory=Change)  # what that answer writes
    overridden: Sequence[Rule] = ()  # rules that would have answered them otherwise
    note: str = ""  # why its scope was narrowed

    def __post_init__(self) -> None:
        for name in (self.rule.scope.account, *self.rule.accounts):
            if name and name not in self.answer.opens:
                self.books.require_account(name, Remedy("Open it in the ledger first."))
        for name in self.rule.accounts:
            if name in plan_of(self.books).register.accounts:
                raise Refusal(
                    f"{name} holds invoices, and no rule books there: only the payment gate or a person."
                )

    @cached_property
    def in_force(self) -> Rule | None:
        """The rule that says the same already, perhaps with wording where this one has none."""
        rule = self.rule
        same = (each for each in self.books.rules if (each.action, each.scope) == (rule.action, rule.scope))
        return next(
            (each for each in same if rule.outcome in (each.outcome, Outcome(each.outcome.legs))), None
        )

    @cached_property
    def contradicted(self) -> list[Rule]:
        """The rules that book the same items differently, and to which this one is no plain exception."""
        rule = self.rule
        rivals = [
            each
            for each in self.books.rules
            if rule.books_entries and each.action == rule.action and each.outcome != rule.outcome
        ]
        if not rivals or self.in_force:
            return []
        known = [*self._matching, *(each.subject for each in self._past)]
        return [each for each in rivals if each in self.overridden or self._contradicts(each, known)]

    def _contradicts(self, other: Rule, known: Sequence[Subject]) -> bool:
        new, old = self.rule.scope, other.scope
        if (new.wording, new.limits) == (old.wording, old.limits):
            return True
        shared = [each for each in known if old.matches(each)]
        if new.specificity == old.specificity:
            return bool(shared)
        if new.specificity < old.specificity:
            return False
        # The other rule comes first. That is an exception to this one, unless it leaves this one nothing.
        is_alike = (new.wording, new.amounts) == (old.wording, old.amounts)
        takes_all = is_alike and bool(shared) and len(shared) == len(known)
        return takes_all or any(each.group in self.answered for each in shared)

    @cached_property
    def agreeing(self) -> list[PastBooking]:
        """The ledger's bookings in its scope that it would have made."""
        return [each for each in self._past if each.agrees_with(self.rule, self.books.roots)]

    @cached_property
    def differing(self) -> list[PastBooking]:
        """The ledger's bookings that it would have made otherwise, apart from those of rules it replaces."""
        roots, rank = self.books.roots, self.rule.scope.specificity
        excused = [
            *self.contradicted,
            *(each for each in self.books.rules if each.action == "book" and each.scope.specificity < rank),
        ]
        return [
            past
            for past in self._past
            if not past.agrees_with(self.rule, roots)
            and not any(
                each.scope.matches(past.subject) and past.agrees_with(each, roots) for each in excused
            )
        ]

    @cached_property
    def _past(self) -> list[PastBooking]:
        plan = plan_of(self.books)
        lines = lines_of(row for each in self._matching[:1] for row in each.group.bank)
        learned = [plan.suggestion(line).payee for line in lines if self.rule.action == "book"]
        given = [each.payee or "" for each in self.answer.transactions]
        return past_bookings(self.books, self.rule, [self.rule.outcome.payee, *given, *learned])

    @cached_property
    def _matching(self) -> list[Subject]:
        """The open items in its scope."""
        subjects = (Subject(group) for group in self.books.groups if group.review)
        return [each for each in subjects if self.rule.scope.matches(each)]

    @cached_property
    def catches(self) -> list[Group]:
        """The other open items that it would answer."""
        if self.rule.books_entries:
            return [group for group, proposal in self._proposed.items() if self._is_its(proposal, _TRIAL)]
        answered = {row for group in self.answered for row in group.bank + group.books}
        found = settled_by(self.books, self.rule)
        return [group for group in found if answered.isdisjoint(group.bank + group.books)]

    @cached_property
    def bookings(self) -> list[Proposal]:
        """What it would book for `catches`."""
        return [self._proposed[group] for group in self.catches] if self.rule.books_entries else []

    @property
    def sample(self) -> data.Transaction | None:
        """The first transaction that it would book, without beanrecon's own metadata."""
        entry = self.bookings[0].entry if self.bookings else None
        if entry is None:
            return None
        meta = {key: value for key, value in entry.meta.items() if key != BOOKED_BY}
        return entry._replace(meta=meta, postings=[each._replace(meta=None) for each in entry.postings])

    @cached_property
    def held(self) -> list[tuple[Group, str]]:
        """The open lines in its scope that it would leave to a person, each with the reason."""
        return [
            (group, self._why_held(group, proposal))
            for group, proposal in self._proposed.items()
            if self.rule.action == "book" and not self._is_its(proposal, _TRIAL)
        ]

    def _why_held(self, group: Group, proposal: Proposal) -> str:
        if proposal.rule and proposal.auto:
            if proposal.rule != _TRIAL:
                return f"Rule {proposal.rule[:8]} comes first."
            return "Your answer takes its other side, or is for an identical line."
        if self.rule.catches(Subject(group)) and not booking_rule(self._rules(_TRIAL), Subject(group)):
            return "Two rules disagree about it."
        if problem := plan_of(self.books).with_rules([], self.answer.opens).misfit(proposal.line, self.rule):
            return problem
        return proposal.reason.replace(f"Rule {_TRIAL}: {self.rule}", "").strip() or (
            "The other account has a line that may be the same movement."
        )

    def _is_its(self, proposal: Proposal, name: str) -> bool:
        """Whether the rule with this id books the proposal with nobody looking."""
        is_free = self._left_by_answer.isdisjoint((proposal.line, proposal.other))
        return proposal.auto and proposal.rule == name and is_free

    @cached_property
    def _left_by_answer(self) -> set[BankLine]:
        """The lines that the answer books, and any of which one of those may be a second charge."""
        plan = plan_of(self.books)
        names = {row.split()[0] for record in self.answer.records for row in record.rows("lines")}
        taken = {self.books.lines[name] for name in names}
        copies = {(each.date, each.amount, each.text) for each in taken if each in plan.second_copies}
        return taken | {each for each in plan.lines if (each.date, each.amount, each.text) in copies}

    @cached_property
    def _proposed(self) -> dict[Group, Proposal]:
        return self._proposals(_TRIAL) if self.rule.books_entries else {}

    def _proposals(self, name: str) -> dict[Group, Proposal]:
        """The proposal for each other open item in its scope, were it in force with this id."""
        plan = plan_of(self.books).with_rules(self._rules(name), self.answer.opens)
        groups = [
            each.group for each in self._matching if each.group.bank and each.group not in self.answered
        ]
        return {group: plan.proposal(lines_of(group.bank)[0]) for group in groups}

    def _rules(self, name: str) -> list[Rule]:
        rule = self.in_force or self.rule
        kept = [each for each in self.books.rules if each != rule and each not in self.contradicted]
        rules = in_order([replace(rule, id=name), *kept])
        return sorted(rules, key=lambda each: (each.scope.specificity, each.id != name))

    def obstacle(self, consent: Consent) -> Refusal | None:
        """Why the rule can't be made, if it can't."""
        if self.in_force:
            return None
        if self.contradicted and not consent.replace:
            other = self.contradicted[0]
            return Refusal(
                f"This contradicts rule {other.id[:8]}. {other}",
                Remedy("Narrow the new rule, or to retire that one, {}.", Give("replace")),
            )
        if self.differing and not consent.overrule:
            past = self.differing[0]
            return Refusal(
                f"This is wider than your bookings allow: it would have booked "
                f"{count(len(self.differing), 'transaction')} otherwise, such as {past.row.date} "
                f'"{past.row.text}" {money(past.row.amount)}, which went to {", ".join(past.legs)} '
                f"({self.books.place(past.entry.meta)}).",
                Remedy("Narrow it by text or amount, or if it holds from now on, {}.", Give("overrule")),
            )
        return None

    def make(self, consent: Consent, why: str = "") -> Change:
        """The answer, the rule unless it is in force already, and the bookings of the lines that wait.

        Undoing the rule's record takes back all that is booked here.
        """
        if refusal := self.obstacle(consent):
            raise refusal
        if self.in_force:
            return as_batch(self.answer + self._book_waiting(self.in_force.id, consent))
        day = self.answered[0].date if self.answered else self.books.today
        written = _written(self.books, self.rule, day, why, self.contradicted)
        name = written.records[0].id
        return as_batch(self.answer + written + self._book_waiting(name, consent), name)

    def _book_waiting(self, name: str, consent: Consent) -> Change:
        if not (consent.apply and self.rule.books_entries):
            return Change()
        chosen = [each for each in self._proposals(name).values() if self._is_its(each, name)]
        return booked(plan_of(self.books), chosen, bulk=True)


def _written(books: Books, rule: Rule, day: datetime.date, why: str, old: Sequence[Rule]) -> Change:
    """The change that writes a rule's directive and its record, in place of some old rules."""
    directives = [removable_directive(books, each) for each in old if each.directive]
    fields: dict[str, Value] = {SUMMARY: str(rule), REMOVED_RULES: _rows(old)}
    record = Record(
        Kind.RULE, rule.action, day, fields, why, tuple(each.id for each in old if books.log.get(each.id))
    )
    text = directive_text(replace(rule, id=record.id), day, why)
    return Change([record], rules=[text], removals=directives)


def _rows(rules: Iterable[Rule]) -> tuple[str, ...]:
    """The lines of some rules' directives, from which an undo writes them again."""
    texts = [
        directive_text(each, each.directive.date, str(each.directive.meta.get("note") or ""))
        for each in rules
        if each.directive
    ]
    return tuple("".join(texts).splitlines())


def settled_by(books: Books, rule: Rule) -> list[Group]:
    """The open items that a rule would settle with no write."""
    rule, caught = replace(rule, id=_TRIAL), []
    for pool in books.pools:
        key = pool.account, pool.currency
        trial = [
            copy.copy(each)
            for each in books.groups
            if (each.account, each.currency) == key and not each.settled_by
        ]
        caught += [group for group in apply_rules([rule], trial, pool) if group.settled_by == rule.id]
    return [books.groups_by_id.get(group.id, group) for group in caught]


def waiting_for_rules(books: Books) -> dict[str, list[Group]]:
    """By a rule's id, the open items that it says how to book."""
    found: dict[str, list[Group]] = {rule.id: [] for rule in books.rules}
    for group in books.groups:
        if group.review and (rule := booking_rule(books.rules, Subject(group))):
            found[rule.id].append(group)
    return found


def as_meant(books: Books, rule: Rule) -> Rule:
    """A typed rule, with its party as the items name it: "Acme Inc" may be "Acme", and "Uber" a brand."""
    if not rule.scope.party:
        return rule
    name = rule.scope.wording[-1]
    subjects = [each for each in map(Subject, books.unordered_groups) if name in (each.party, each.brand)]
    if not subjects:
        typed, names = name_key(rule.scope.party), {party_of(group).name for group in books.unordered_groups}
        same = [each for each in names if name_key(each) == typed]
        return replace(rule, scope=replace(rule.scope, party=same[0])) if len(same) == 1 else rule
    if any(each.party == name for each in subjects):
        return rule
    return replace(rule, scope=replace(rule.scope, party="", brand=rule.scope.party))


def find_rule(books: Books, prefix: str) -> Rule:
    """The one rule in force whose id starts like this."""
    return by_prefix({rule.id: rule for rule in books.rules}, prefix, "rule in force", listed_by("rules"))


def retire(books: Books, rule: Rule, why: str = "") -> Change:
    """End a rule. What it has booked stays."""
    removals = [removable_directive(books, rule)] if rule.directive else []
    if record := books.log.get(rule.id):
        return Change([undo_record(books, record, why, books.log.predecessors(record))], removals=removals)
    fields: dict[str, Value] = {SUMMARY: str(rule), REMOVED_RULES: _rows([rule])}
    return Change([Record(Kind.RULE, "retire", books.today, fields, why)], removals=removals)


def make_editable(books: Books, rule: Rule) -> Change:
    """Write the directive of a rule that only the audit log holds."""
    if rule.directive:
        return Change()
    Draft(books, rule)  # a directive must name accounts that are open
    record = books.log.find(rule.id)
    return _written(books, rule, record.date, record.why, [rule])
