"""A proposal for each statement line that is not booked yet."""

import copy
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from decimal import Decimal
from functools import cached_property

from beancount.core.data import Transaction

from beanrecon.actions.booking import offers
from beanrecon.actions.booking.chart import Chart
from beanrecon.actions.booking.doubts import Doubt, Doubts, Fares, PaidElsewhere, is_cancelled, paid_elsewhere
from beanrecon.actions.booking.offers import Proposal
from beanrecon.actions.booking.queue_log import pending_drafts, rejected_refunds
from beanrecon.actions.booking.transactions import plain_entry, with_legs
from beanrecon.actions.booking.transfers import (
    DAYS_APART,
    Transfer,
    UnbookedLines,
    find_transfers,
    may_yet_show,
)
from beanrecon.actions.change import BATCH, BOOKED_BY
from beanrecon.actions.deciding.adjusting import book_difference, clearing_account
from beanrecon.books import Books
from beanrecon.core.errors import Refusal
from beanrecon.core.ids import by_prefix, listed_by
from beanrecon.core.legs import leg_amounts
from beanrecon.core.money import ZERO, units_of
from beanrecon.core.periods import month_of
from beanrecon.core.rows import Bucket, Group, Row
from beanrecon.invoices.payment_gate import Payment, Ruling, Verdict, judge
from beanrecon.invoices.rates import Rates
from beanrecon.invoices.register import ORDER, Register, invoices_of, read_orders
from beanrecon.learning.corrections import Corrections, NewBooking
from beanrecon.learning.history import precedents_in
from beanrecon.learning.suggestions import Suggester, Suggestion, learn
from beanrecon.reconcile.problems import Problem
from beanrecon.reconcile.rules import Rule, Subject, booking_rule
from beanrecon.reconcile.shapes import lines_of, postings_of
from beanrecon.reports.reconciliation import report
from beanrecon.store.edits import Edit
from beanrecon.store.records import Record
from beanrecon.store.statements import BankLine
from beanrecon.store.transactions import booked_transactions

__all__ = ["Plan", "Proposal", "payment_of", "plan_of"]

_HABIT, _NO_IDEA = 0.8, 0.25  # confidences
QUICK_TO_LEARN = 500  # transactions; the history of more is learned with each load, not after each answer


class Plan:
    """The proposals for some books. Each is worked out when it is first asked for."""

    def __init__(self, books: Books) -> None:
        self.books = books
        self.chart = Chart(books)
        self._proposals: dict[BankLine, Proposal] = {}
        self._alone: dict[BankLine, Ruling] = {}
        self._doubted: dict[BankLine, Doubt | None] = {}
        self._suggestions: dict[BankLine, Suggestion] = {}
        self._corrections = Corrections()
        self._rules = books.rules
        self._rule_of: dict[BankLine, Rule | None] = {}
        self._opening: Collection[str] = ()

    def with_rules(self, rules: Sequence[Rule], opening: Collection[str] = ()) -> "Plan":
        """The plan under other rules, which may book to accounts that are about to be opened."""
        plan = copy.copy(self)
        plan._rules, plan._opening, plan._suggester = rules, opening, self._suggester
        plan._proposals, plan._suggestions, plan._rule_of = {}, {}, {}
        for name in ("_transfers", "_shared_entries"):
            vars(plan).pop(name, None)
        return plan

    @cached_property
    def rates(self) -> Rates:
        """The ledger's prices."""
        return Rates(self.books.entries)

    @property
    def _group(self) -> Mapping[Row, Group]:
        return self.books.group_of

    def _all_lines(self) -> Iterator[BankLine]:
        for group in self.books.unordered_groups:
            yield from lines_of(group.bank)

    @cached_property
    def lines(self) -> list[BankLine]:
        """The lines that need review, oldest first, and a payment and its refund even though they cancel."""
        found = [
            line
            for group in self.books.open_groups
            for line in lines_of(group.bank)
            if group.review or (not group.books and is_cancelled(group) and self._names_invoices(line))
            if line.amount
        ]
        return sorted(found, key=lambda line: (line.date, line.account, line.id))

    @cached_property
    def register(self) -> Register:
        """The invoices, bills, drafts and orders, as the books stand."""
        books = self.books
        orders, errors = read_orders(books.contents.customs.get(ORDER, ()))
        if errors:
            raise Refusal(f"{books.place(errors[0].source)}: {errors[0].message}")
        invoices = invoices_of(books.subledgers)
        return Register([*invoices, *pending_drafts(books, invoices)], orders)

    def take_over(self, earlier: "Plan", edit: Edit) -> None:
        """Keep what the plan from before an answer has worked out, as far as that still holds."""
        books, known = self.books, vars(earlier)
        self.rates = earlier.rates
        if earlier.has_learned and len(books.contents.transactions) > QUICK_TO_LEARN:
            self._suggester, self._fares = earlier._suggester, earlier._fares
            removed = {str(entry.meta[BOOKED_BY]) for entry in edit.removed}
            booked = self._new_bookings(books.decided.groups, edit)
            self._corrections = earlier._corrections.after(self._suggester, booked, removed)
        edited = booked_transactions([*edit.added, *edit.removed])
        if "_elsewhere" in known and all(
            any(each.account in books.reconciled_accounts for each in entry.postings) for entry in edited
        ):
            self._elsewhere = earlier._elsewhere
        if "register" in known and books.subledgers is earlier.books.subledgers:
            self.register, self._alone = earlier.register, earlier._alone

    def _new_bookings(self, groups: Iterable[Group], edit: Edit) -> Iterator[NewBooking]:
        """The lines that an edit's transactions book whole."""
        added = set(map(id, edit.added))
        for group in groups:
            lines, postings = lines_of(group.bank), postings_of(group.books)
            if len(lines) == len(postings) == 1 and id(entry := postings[0].entry) in added:
                for each in precedents_in(self.books, self.chart.roles, [entry], [group]):
                    if each.has_line:
                        yield NewBooking(str(entry.meta[BOOKED_BY]), lines[0], each)

    def _suggester_for(self, line: BankLine) -> Suggester:
        return self._corrections.suggester_for(line, self._suggester, self._can_take)

    @property
    def proposals(self) -> list[Proposal]:
        """One for each of `lines`."""
        return [self.proposal(line) for line in self.lines]

    @property
    def refunds(self) -> list[Proposal]:
        """The proposals for the refunds that need review. Those for other lines are not worked out."""
        if not (self.register.orders or any(self.register)):
            return []
        refund = Verdict.REFUND_REQUIRES_HUMAN
        lines = [line for line in self.lines if self._group[line].review and not self._group[line].books]
        found = [self.proposal(line) for line in lines if self._as_it_stands(line).verdict == refund]
        return [each for each in found if each.verdict == refund]

    @property
    def has_learned(self) -> bool:
        """Whether the ledger's history has been learned, so that suggestions are quick."""
        return "_suggester" in vars(self)

    def within(self, account: str | None, month: str | None) -> tuple[list[Problem], list[BankLine]]:
        """What is missing from the input, and the lines that need review, for an account or a month."""
        lines = [line for line in self.lines if not account or f"{line.account}:".startswith(f"{account}:")]
        problems = report(self.books, account, month).problems if account or month else self.books.problems
        return list(problems), [line for line in lines if month in (None, month_of(line.date))]

    def find_line(self, prefix: str) -> BankLine:
        """The line whose id starts like this. The id of a group with one line will do."""
        lines = {line.id: line for line in self._all_lines()}
        if not any(name.startswith(prefix.lower()) for name in lines):
            lines = {group.id: line for line in lines.values() if len((group := self._group[line]).bank) == 1}
        return by_prefix(lines, prefix, "statement line", listed_by("book"))

    def proposal(self, line: BankLine) -> Proposal:
        """The proposal for any reconciled line."""
        if line not in self._group:
            raise Refusal(f"Line {line.id[:8]} is not reconciled: it is dropped, too early or from a report.")
        if line not in self._proposals:
            found = self._by_difference_rule(line) or self._unless_doubted(line)
            if month_of(line.date) in self.books.closed and not self._group[line].books:
                found = offers.held(found, Verdict.MONTH_CLOSED, f"{month_of(line.date)} is closed.")
            elif found.auto and line.id in self._undone:
                found = replace(found, auto=False, reason=f"{found.reason} Its last booking was undone.")
            elif line in self.second_copies and found.verdict in (Verdict.RULE, Verdict.SUGGESTED):
                again = "An identical line has the same day: check that it was not charged twice."
                found = replace(found, auto=False, reason=f"{found.reason} {again}")
            self._proposals[line] = found
        return self._proposals[line]

    def _by_difference_rule(self, line: BankLine) -> Proposal | None:
        group = self._group[line]
        rule = (
            self._rule(line, "difference") if group.review and line not in self.books.decided.doubts else None
        )
        if rule is None:
            return None
        return offers.by_rule(line, rule, book_difference(self.books, group, rule.to).transactions[0])

    def _unless_doubted(self, line: BankLine) -> Proposal:
        found, group = self.if_unbooked(line), self._group[line]
        paid_twice = found.verdict == Verdict.INVOICE_ALREADY_PAID and group.bucket == Bucket.DUPLICATE
        doubt = None if paid_twice and group.cause != "overlap" else self._doubt(line)
        return offers.doubted(found, doubt) if doubt else found

    def _doubt(self, line: BankLine) -> Doubt | None:
        if line not in self._doubted:
            self._doubted[line] = self._doubts.about(line, self._group[line], self._names_invoices(line))
        return self._doubted[line]

    def _names_invoices(self, line: BankLine) -> bool:
        ruling = self._as_it_stands(line)
        return bool(ruling.invoices) and ruling.verdict != Verdict.UNMATCHABLE_REFERENCE

    def _as_it_stands(self, line: BankLine) -> Ruling:
        if line not in self._alone:
            self._alone[line] = judge(payment_of(line), self.register, self.rates)
        return self._alone[line]

    def if_unbooked(self, line: BankLine) -> Proposal:
        """The proposal for a line that is known not to be in the books."""
        ruling = self._rulings.get(line) or self._as_it_stands(line)
        if ruling.concerns_invoices:
            return self.by_ruling(line, ruling)
        rule, guess = self._rule(line), self.suggestion(line)
        if transfer := self._transfers.get(line):
            out, into = sorted((line, transfer.other), key=lambda each: each.amount)
            details = self._suggester.details(out, into.account)
            return offers.by_transfer(line, transfer, rule or self._rule(transfer.other), details)
        if rule:
            main = guess.account if guess.account and guess.account in rule.accounts else rule.to
            entry = with_legs(self.entry_to(line, main), line, rule.outcome.legs, self.books.roots)
            found = offers.by_rule(line, rule, entry)
            if any(self.other_sides(line, name) for name in rule.accounts):
                return replace(found, auto=False)
            for leg in entry.postings[1:]:
                if not self._may_show(line, leg.account, units_of(leg).number):
                    return offers.lacking_other_side(found, leg.account)
            return found
        if shared := self._shared_entries.get(line):
            return shared
        if (clearing := clearing_account(self._group[line])) and self._can_take(line, clearing):
            return self._by_payout(line, clearing)
        unexplained = line.amount > 0 and self.register.awaits_payment and guess.confidence < _NO_IDEA
        if ruling.invoices or unexplained or self._posts_to_invoices(guess):
            return self.by_ruling(line, ruling)
        return offers.by_suggestion(line, guess)

    def _by_payout(self, line: BankLine, clearing: str) -> Proposal:
        """The transfer from a clearing account, with the fee if the sales there are gross."""
        group, suggester = self._group[line], self._suggester
        sales = sum([row.amount for row in group.alternatives[0].books], ZERO)
        fee_to = suggester.fee_account(line, clearing) if sales > line.amount else ""
        return offers.by_payout(line, group, self.entry_to(line, clearing), fee_to, sales - line.amount)

    def by_ruling(self, line: BankLine, ruling: Ruling) -> Proposal:
        """The proposal that follows from a ruling of the gate."""
        if ruling.invoices:
            found = offers.by_invoices(line, ruling, self.chart.differences(line.date, line.currency))
        else:
            guess = self.suggestion(line)
            found = offers.by_no_invoice(line, ruling, guess, bookable=not self._posts_to_invoices(guess))
        if ruling.verdict == Verdict.REFUND_REQUIRES_HUMAN and line.id in self._rejected_refunds:
            return offers.rejected(found, self._rejected_refunds[line.id])
        return found

    @cached_property
    def _rejected_refunds(self) -> dict[str, Record]:
        return rejected_refunds(self.books)

    def _posts_to_invoices(self, guess: Suggestion) -> bool:
        return any(leg.account in self.register.accounts for leg in guess.legs)

    def other_sides(self, line: BankLine, account: str) -> list[BankLine]:
        """An account's unbooked lines that may show the same movement, perhaps converted or less a fee."""
        return self._free_lines.other_sides(line, account)

    @cached_property
    def second_copies(self) -> set[BankLine]:
        """Lines that repeat another unbooked line of the same day, and are not a habitual fare."""
        first: dict[object, BankLine] = {}
        copies = set()
        for line in self.lines:
            key = (line.account, line.date, line.amount, line.currency, line.text)
            if not self._group[line].books and first.setdefault(key, line) is not line:
                copies.add(line)
        return {line for line in copies if not self._fares.is_fare(line)}

    @cached_property
    def _free_lines(self) -> UnbookedLines:
        return UnbookedLines(self._rulings)

    def suggestion(self, line: BankLine) -> Suggestion:
        """The entry that the ledger's history suggests for a line."""
        if line not in self._suggestions:
            self._suggestions[line] = self._with_other_sides_shown(
                line, self._suggester_for(line).suggest(line)
            )
        return self._suggestions[line]

    def entry_to(self, line: BankLine, account: str) -> Transaction:
        """The whole line to one account, worded as the user words this party's entries there."""
        return offers.worded(plain_entry(line, account), self._suggester_for(line).details(line, account))

    def _with_other_sides_shown(self, line: BankLine, guess: Suggestion) -> Suggestion:
        """The suggestion, or the next best if it posts to an account whose statement lacks the movement."""
        reconciled = self.books.reconciled_accounts
        if reconciled.isdisjoint(
            [*(leg.account for leg in guess.legs), *(a.account for a in guess.runners_up)]
        ):
            return guess
        lacking = [leg.account for leg in guess.legs if not self._may_show(line, leg.account, leg.amount)]
        barred = {name for name in reconciled if not self._may_show(line, name, -line.amount)}
        if not lacking:
            runners_up = tuple([each for each in guess.runners_up if each.account not in barred])
            return replace(guess, runners_up=runners_up)
        second = self._suggester_for(line).suggest_without(line, barred.union(lacking))
        reason = f"Payments like it went to {lacking[0]}, whose statement has no such line left to book."
        reason += f" {second.reason}"
        return replace(
            second, confidence=min(second.confidence, round(1 - guess.confidence, 3)), reason=reason
        )

    def _may_show(self, line: BankLine, account: str, amount: Decimal) -> bool:
        """Whether an account can take a posting that its statements, if it has any, show or may yet show."""
        if account not in self.books.reconciled_accounts or may_yet_show(self.books, line, account):
            return True
        showing = self._free_lines.showing(line, account, amount)
        return any(other not in self._transfers or self._transfers[other].other is line for other in showing)

    def _can_take(self, line: BankLine, account: str) -> bool:
        own = self.books.sub_accounts.get((account, line.currency), account) == line.account
        return not own and self.chart.takes(account, line.date, line.currency)

    def _rule(self, line: BankLine, action: str = "book") -> Rule | None:
        """The user's rule for a line, if it can book it."""
        if line not in self._rule_of:
            self._rule_of[line] = booking_rule(self._rules, Subject(self._group[line]))
        rule = self._rule_of[line]
        return rule if rule and rule.action == action and not self.misfit(line, rule) else None

    def misfit(self, line: BankLine, rule: Rule) -> str:
        """Why a rule's legs can't take a line, or "" if they can."""
        if (clearing := clearing_account(self._group[line])) and clearing not in rule.accounts:
            return f"It pays out sales that are booked to {clearing}, so they would count twice."
        for account in rule.accounts:
            if account in self.register.accounts:
                return f"{account} holds invoices, and only the payment gate or a person books there."
            if not (self._can_take(line, account) or account in self._opening):
                return f"{account} can't take a posting in {line.currency} for this line on {line.date}."
        try:
            leg_amounts(rule.outcome.legs, line.amount, line.currency, self.books.roots)
        except Refusal as refusal:
            return str(refusal)
        return ""

    @cached_property
    def _doubts(self) -> Doubts:
        return Doubts(self.books, self._elsewhere, self._fares)

    @cached_property
    def _elsewhere(self) -> PaidElsewhere:
        return paid_elsewhere(self.books, self.chart.roles)

    @cached_property
    def _fares(self) -> Fares:
        return Fares(self._all_lines(), lambda line: self._suggester.booked_days(line))

    @cached_property
    def _suggester(self) -> Suggester:
        unbooked = [line for line in self.lines if self._group[line].bucket == Bucket.UNMATCHED]
        return learn(self.books, self.chart.roles, self._can_take, unbooked)

    @cached_property
    def _undone(self) -> set[str]:
        """The lines whose booking a person took back, and that are not booked unattended again."""
        log = self.books.log
        undone = [record for record in log.records if record.id in log.ended_by and record.fields.get("to")]
        # A booking that went with its rule says nothing against the next rule.
        undone = [record for record in undone if record.text(BATCH) not in log.ended_by]
        return {row.split()[0] for record in undone for row in record.rows("lines")}

    @cached_property
    def _rulings(self) -> dict[BankLine, Ruling]:
        """The gate's ruling on each free line, oldest first, with the payments before it counted."""
        register, rulings = self.register.copy(), {}
        paid: set[object] = set()
        for line in self.lines:
            if month_of(line.date) in self.books.closed or self._doubt(line):
                continue
            ruling = self._as_it_stands(line)
            if paid.intersection([each.identity for each in ruling.invoices]):
                ruling = judge(payment_of(line), register, self.rates)
                ruling = replace(ruling, reason=f"{ruling.reason} An earlier unbooked line is counted too.")
            rulings[line] = ruling
            for invoice in ruling.invoices if ruling.allowed else ():
                register.pay(invoice, invoice.due)
                paid.add(invoice.identity)
        return rulings

    @cached_property
    def _transfers(self) -> dict[BankLine, Transfer]:
        def habit(line: BankLine, other_side: str) -> str | None:
            if rule := self._rule(line):
                return rule.to
            usual = self._suggester.usual_account(line, other_side)
            return usual.account if usual and usual.confidence >= _HABIT else None

        free = [line for line, ruling in self._rulings.items() if not ruling.concerns_invoices]
        found = find_transfers(free, habit, self.rates)
        overruled = {
            line
            for line, transfer in found.items()
            if (rule := self._rule(line)) and rule.accounts != [transfer.other.account]
        }
        return {line: each for line, each in found.items() if overruled.isdisjoint((line, each.other))}

    @cached_property
    def _shared_entries(self) -> dict[BankLine, Proposal]:
        """Splits of which a leg is another unbooked line: pay into two accounts, or a transfer less a fee."""
        reconciled = self.books.reconciled_accounts
        if not self._suggester.splits_into(reconciled):
            return {}
        free = dict.fromkeys(
            line
            for line, ruling in self._rulings.items()
            if not (ruling.concerns_invoices or line in self._transfers or self._rule(line))
        )
        found: dict[BankLine, Proposal] = {}
        for line in sorted(free, key=lambda line: -self.suggestion(line).confidence):
            guess = self.suggestion(line)
            others = [
                other
                for leg in guess.legs
                for other in self._free_lines.showing(line, leg.account, leg.amount)
                if other in free and other not in found and abs(other.date - line.date) <= DAYS_APART
            ]
            if others and len(guess.legs) > 1 and line not in found and not self._posts_to_invoices(guess):
                found[line], found[others[0]] = offers.by_shared_entry(line, guess, others[0])
        return found


def payment_of(line: BankLine) -> Payment:
    """A line as the gate sees it."""
    return Payment(line.date, line.amount, line.currency, " | ".join([line.text, *line.references]))


def plan_of(books: Books) -> Plan:
    """The plan for these books, made once."""
    return books.derived(Plan)


def carry_plan(before: Books, after: Books, edit: Edit) -> None:
    """Give books that were updated in place what still holds of the plan that they had."""
    if earlier := before.if_derived(Plan):
        plan_of(after).take_over(earlier, edit)
