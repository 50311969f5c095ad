"""The conversation of `beanrecon review`."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import click

from beanrecon.actions.answering import Answered, answer_groups
from beanrecon.actions.answers import ANY_ACCOUNT, Answer, Choice, choices_for, proposed_booking
from beanrecon.actions.booking.accepting import Booking, Doubtful, apply_allowed
from beanrecon.actions.booking.proposals import plan_of
from beanrecon.actions.booking.transactions import plain_entry
from beanrecon.actions.change import Change
from beanrecon.actions.deciding.decisions import declare_outstanding
from beanrecon.actions.deciding.undoing import undo
from beanrecon.actions.loans import first_repayment, with_amount_owed
from beanrecon.actions.opening import (
    OpeningDifference,
    book_opening,
    bookable_differences,
    opening_differences,
)
from beanrecon.actions.unchecked import read_unchecked, rejection_of
from beanrecon.actions.writer import Stale, editing
from beanrecon.books import Books, load_books
from beanrecon.cli.output import say
from beanrecon.cli.review_pause import PauseLoader
from beanrecon.cli.review_prompts import ask_account, ask_key, ask_legs, ask_spread, ask_text, ask_wording
from beanrecon.cli.review_questions import (
    SURE,
    Question,
    next_question,
    prepare_proposals,
    show_entry,
    show_lines,
    show_question,
)
from beanrecon.cli.rule_preview import ask_about_rule
from beanrecon.cli.showing import show_problems
from beanrecon.core.errors import Refusal
from beanrecon.core.legs import Leg
from beanrecon.core.money import money, typed_balance
from beanrecon.core.rows import Group
from beanrecon.core.text import count, printable
from beanrecon.reconcile.cases import party_of
from beanrecon.reconcile.shapes import lines_of
from beanrecon.reports.reconciliation import report


class ReviewSession:
    """One pass through the open items, a party at a time."""

    def __init__(
        self, ledger: Path, books: Books, account: str | None, month: str | None, by: str | None
    ) -> None:
        self._ledger, self._books, self._scope, self._by = ledger, books, (account, month), by
        self._skipped: set[str] = set()
        self._done: list[Change] = []
        self._pause = PauseLoader(ledger)
        self._last_party = ""  # its remaining items are asked about next
        # What the person has said about the answer that is to come.
        self._for_all = self._make_rule = False
        self._wording = Booking()

    def run(self) -> bool:
        """Ask until nothing is left or the person quits. Returns whether anything still needs a person."""
        self._check_answers()  # those of a review that was killed
        show_problems(report(self._books, *self._scope).problems, self._ledger)
        prepare_proposals(self._books, self._waiting())
        while groups := self._waiting() or self._waiting_after_check():
            if not self._ask(next_question(self._books, groups), len(groups)):
                self._check_answers()
                break
        else:
            self._ask_about_openings()
            self._check_answers()
        result = report(self._books, *self._scope)
        left = len(result.to_review)
        say(f"\n{count(left, 'item')} left to review." if left else "\nNothing is left to review.", bold=True)
        return result.needs_a_person

    def _waiting(self) -> list[Group]:
        """The open items that were not skipped: the last party's first, and otherwise the oldest."""
        held = self._books.reconciled.since_load.held  # the check settles most of these
        groups = (
            each
            for each in report(self._books, *self._scope).to_review
            if each.id not in self._skipped and each not in held
        )
        return sorted(groups, key=lambda each: (party_of(each).key != self._last_party, each.date, each.id))

    def _waiting_after_check(self) -> list[Group]:
        self._check_answers()
        return self._waiting()

    def _check_answers(self) -> None:
        """Load the whole ledger, if answers were saved without that, and say which bookings it rejects."""
        if self._books.updated or read_unchecked(self._ledger).bookings:
            self._books = self._checked(self._books)

    def _checked(self, books: Books) -> Books:
        """Loaded books, without the bookings that they reject. `books` save a load if they are such."""
        with editing(self._ledger, self._by, loaded=books) as writer:
            books = writer.books
        for record in writer.rejected:
            say(f"\n{record.why}", "red")
        ended = books.log.ended_by
        self._done = [each for each in self._done if not all(record.id in ended for record in each.records)]
        return books

    def _next_key(self) -> str | None:
        """A key for the question shown, or None if the check during a pause has changed the books."""
        key, loaded = self._pause.wait_for(ask_key, self._books)
        if loaded and (checked := self._checked(loaded)).version != self._books.version:
            self._books = checked
            if key != "q":
                say("  The books have changed, so that key did nothing.", "red")
                return None
        return key

    def _ask(self, question: Question, left: int) -> bool:
        """Put a question. Returns whether to go on to the next."""
        self._for_all, self._make_rule, self._wording = question.is_for_all, False, Booking()
        self._last_party = party_of(question.groups[0]).key
        items = count(len(question.groups), "line" if question.proposals else "item")
        say(f"\n{question.party}: {items} ({left:,} open)", bold=True)
        show_question(self._books, question, self._wording)
        for why in filter(None, dict.fromkeys(rejection_of(self._books, each) for each in question.groups)):
            say(f"  {why}", "red")
        choices = self._choices(question)
        self._show_keys(question, choices)
        while (key := self._next_key()) != "q":
            if key is None:
                return True
            try:
                if not self._prepare(key, question) and self._act(key, question, choices):
                    return True
            except Refusal as refusal:
                say(f"  {refusal}", "red")
                if isinstance(refusal, Stale):
                    self._books = load_books(self._ledger)
                    return True
        return False

    def _show_keys(self, question: Question, choices: dict[str, Choice]) -> None:
        for key, choice in choices.items():
            say(f"  [{key}] {choice.label}", "cyan")
        first = ["[n] payee, narration and tags", "[y] spread or accrue"] if question.proposals else []
        first.append("[m] remember it as a rule")
        if (number := len(question.groups)) > 1:
            say(f"  The answer is for {f'all {number}' if self._for_all else 'the first only'}.")
            first.append("[f] the first only" if self._for_all else f"[w] for all {number}")
        say(f"  Before answering: {'  '.join(first)}", dim=True)
        listing = "[l] list them  " if len(question.proposals) > 1 else ""
        say(f"  {listing}[g] book all that is {SURE:.0%} sure  [s] skip  [u] undo  [q] quit", dim=True)

    def _ask_about_openings(self) -> None:
        """They come last, since an answer to an item can change them."""
        shown = {proof.account for proof in report(self._books, *self._scope).proofs}
        for difference in opening_differences(self._books):
            if difference.account not in shown or difference.doubt:
                continue
            apart = money(difference.amount, difference.currency)
            say(
                f"\n{difference.account} starts {apart} apart (bank less books) on {difference.day}.",
                bold=True,
            )
            say(f"  {difference.caveat or f'The bank states {difference.bank_balance}.'}")
            actions = {"e": self._book_opening}
            if difference.uncleared:
                actions["o"] = self._declare_uncleared
                say(f"  {difference.explanation}")
                say("  [o] That is so: declare it outstanding", "cyan")
            say("  [e] Book the difference to equity", "cyan")
            say("  [s] skip  [q] quit", dim=True)
            while (key := ask_key()) != "s":
                if key == "q":
                    return
                if key not in actions:
                    say(f"  Press {' or '.join(actions)}, or s to skip.", "red")
                    continue
                try:
                    actions[key](difference)
                    break
                except Stale as refusal:
                    say(f"  {refusal}", "red")
                    self._books = load_books(self._ledger)
                    return
                except Refusal as refusal:
                    say(f"  {refusal}", "red")

    def _declare_uncleared(self, difference: OpeningDifference) -> None:
        self._write(declare_outstanding(self._books, difference.uncleared))
        say("  Declared outstanding.", "green")

    def _book_opening(self, difference: OpeningDifference) -> None:
        bookable_differences(self._books, difference.account)
        typed = [click.prompt("  The paper statement's previous balance")] if difference.caveat else []
        change = book_opening(self._books, [difference], [typed_balance(text) for text in typed])
        self._write(change)
        say(f"  Booked to {change.transactions[0].postings[-1].account}.", "green")

    def _choices(self, question: Question) -> dict[str, Choice]:
        group, choices = question.groups[0], {}
        for choice in choices_for(group):
            if choice.action != "book":
                choices[choice.key] = choice
                continue
            if choice.argument != ANY_ACCOUNT:
                choices[choice.key] = choice._replace(label=f"{choice.label} to {choice.argument}")
            elif question.proposals:
                if question.proposals[0].entry:
                    choices[choice.key] = Choice("book", f"Book as shown{_leaving(question)}")
            elif not group.books and (found := proposed_booking(self._books, group)):
                choices[choice.key] = found[0]._replace(label=f"{found[0].label}. {found[1]}")
            choices["t"] = Choice("book", "Book to an account that you type", ANY_ACCOUNT)
            if not group.books:
                choices["p"] = Choice("book", "Split into parts", ANY_ACCOUNT)
        return choices

    def _prepare(self, key: str, question: Question) -> bool:
        """Carry out a key that comes before an answer. Returns whether it was one."""
        if key == "m":
            self._make_rule = not self._make_rule
            say("  The answer will become a rule, which you see first." if self._make_rule else "  No rule.")
        elif key in ("w", "f"):
            self._for_all = key == "w"
            say(f"  The answer is for all {len(question.groups)}." if self._for_all else "  The first only.")
        elif key == "l" and question.proposals:
            show_lines(question.proposals)
        elif key == "n" and question.proposals:
            first = question.proposals[0]
            entry = first.entry or plain_entry(first.line, "")._replace(postings=[])
            self._wording = ask_wording(self._wording, self._wording.reword(entry))
            show_entry(self._wording.reword(entry))
        elif key == "y" and question.proposals:
            self._wording = replace(self._wording, spread=ask_spread(self._books))
            say("  Now say where it is booked.", dim=True)
        else:
            return False
        return True

    def _act(self, key: str, question: Question, choices: dict[str, Choice]) -> bool:
        """Carry out a key that answers. Returns whether it was one."""
        groups = question.groups if self._for_all else question.groups[:1]
        if key == "s":
            self._skipped.update(group.id for group in groups)
        elif key == "u":
            self._undo()
        elif key == "g":
            self._book_sure_lines()
        elif key not in choices:
            say(f"  Press one of {' '.join(choices)}, or s to skip.", "red")
            return False
        elif key == "p":
            self._split(groups)
        elif key == "t":
            self._save(self._booked(groups, [Leg(ask_account(self._books))]))
        else:
            choice = choices[key]
            if choice.action == "book" and question.proposals and self._for_all:
                groups = question.like_first
            wording = self._wording if choice.action == "book" else Booking()
            given = Answer(choice.action, choice.argument.split(), wording=wording)
            self._save(self._answered(groups, given))
        return True

    def _split(self, groups: Sequence[Group]) -> None:
        """Percentages suit every line. Amounts are the first line's, and the others are proposed from it."""
        if len(groups) > 1:
            say("  Percentages go for every line. Amounts go for this one, and the others follow it.")
        legs = ask_legs(self._books, lines_of(groups[0].bank)[0])
        has_amounts = any(leg.amount is not None for leg in legs)
        answered = self._booked(groups[:1] if has_amounts else groups, legs)
        self._save(answered._replace(change=self._with_amount_owed(answered.change)))

    def _with_amount_owed(self, change: Change) -> Change:
        """The change, with the opening balance of a loan that has none, if the person knows it."""
        if repayment := first_repayment(self._books, change):
            say(f"  {repayment.account} has no balance, from which later payments' interest would follow.")
            while typed := ask_text("Owed before this payment, or Enter to go without"):
                try:
                    return with_amount_owed(self._books, change, typed_balance(typed))
                except Refusal as refusal:
                    say(f"  {refusal}", "red")
        return change

    def _booked(self, groups: Sequence[Group], legs: Sequence[Leg]) -> Answered:
        is_new = any(leg.account not in self._books.opens for leg in legs)
        words = [str(leg) for leg in legs]
        return self._answered(groups, Answer("book", words, open_account=is_new, wording=self._wording))

    def _answered(self, groups: Sequence[Group], given: Answer) -> Answered:
        try:
            answered = answer_groups(self._books, groups, given)
        except Doubtful as refusal:
            if not click.confirm(printable(f"  {refusal.doubt} Book it anyway?")):
                raise Refusal("Not booked.") from refusal
            answered = answer_groups(self._books, groups[:1], given._replace(anyway=True))
        return ask_about_rule(self._books, answered, given) if self._make_rule else answered

    def _save(self, answered: Answered) -> None:
        self._write(answered.change)
        self._done.append(answered.change)
        for entry in answered.change.transactions[:1]:
            show_entry(entry)
        say(f"  Done: {count(len(answered.groups), 'item')}. {answered.rule or ''}".rstrip(), "green")
        if answered.booked_by_rule:
            say(f"  The rule booked {count(answered.booked_by_rule, 'more transaction')}.", "green")

    def _book_sure_lines(self) -> None:
        plan = plan_of(self._books)
        lines = lines_of(row for group in self._waiting() for row in group.bank)
        change = apply_allowed(self._books, [line for line in lines if plan.proposal(line).entry], SURE)
        if not change.transactions:
            raise Refusal(f"No proposal is {SURE:.0%} sure yet.")
        self._write(change)
        self._done.append(change)
        say(f"  Booked {count(len(change.transactions), 'transaction')}.", "green")

    def _undo(self) -> None:
        if not self._done:
            raise Refusal("Nothing has been answered yet. `beanrecon log` lists earlier decisions.")
        self._write(undo(self._books, self._done[-1].records))
        self._done.pop()
        say("  Undone.", "green")

    def _write(self, change: Change) -> None:
        with editing(
            self._ledger, self._by, loaded=self._books, expect=self._books.version, answering=True
        ) as writer:
            writer.commit(change)
            self._books = writer.books


def _leaving(question: Question) -> str:
    left = len(question.groups) - len(question.like_first)
    return f", and ask again about the {count(left, 'line')} whose entry or amount differs" if left else ""
