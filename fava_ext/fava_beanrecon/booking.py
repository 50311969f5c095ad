"""The booking view's actions, which book many lines as one change."""

from collections.abc import Callable
from dataclasses import replace
from urllib.parse import parse_qsl

from beanrecon.actions.booking.accepting import Booking, accept_each
from beanrecon.actions.waiting import WaitingLine, unbooked_lines, waiting_line
from beanrecon.books import Books
from beanrecon.core.errors import Refusal
from beanrecon.core.legs import Leg
from beanrecon.core.text import count
from beanrecon.store.statements import BankLine
from fava_beanrecon.editor import booking_from
from fava_beanrecon.forms import Action, Done, Form, field
from fava_beanrecon.tokens import line_named, line_token


def _accept(books: Books, form: Form) -> Done:
    """Book lines as they were proposed when they were shown."""

    def as_shown(waiting: WaitingLine, token: str) -> Booking | str:
        if line_token(waiting.proposal) != token:
            return "with a new proposal, for you to look at"
        if waiting.is_acceptable:
            return Booking()
        return "with only a guess, for you to look at" if waiting.proposal.entry else "with no proposal"

    return _book_lines(books, form, as_shown)


def _book_alike(books: Books, form: Form) -> Done:
    """Book lines with the accounts, percentages and wording that one of them was given."""
    booking = _edited(books, line_named(books, field(form, "item")), form)
    if booking.other or any(leg.amount is not None for leg in booking.legs):
        raise Refusal("That entry suits one line only. Book it, and the party's other lines will follow it.")
    return _book_lines(books, form, lambda _waiting, _token: booking)


def _book_to(books: Books, form: Form) -> Done:
    """Book lines, of any parties, to one account."""
    if not (account := field(form, "account")):
        raise Refusal("Choose an account first.")
    booking = Booking((Leg(account),), open_new=bool(form.get("open")))
    return _book_lines(books, form, lambda _waiting, _token: booking)


def _edited(books: Books, line: BankLine, fields: Form) -> Booking:
    if field(fields, "owed"):
        raise Refusal(f"What was owed goes with one payment. Book the line of {line.date} by itself first.")
    return booking_from(books, line, fields)


def _book_lines(books: Books, form: Form, booking_for: Callable[[WaitingLine, str], Booking | str]) -> Done:
    """Book the lines that a form names. `booking_for` gives a line's booking, or why it is left.

    A line whose own editor was changed is booked as that says. `edit-ID` holds that editor's fields.
    """
    unbooked = {line.id: line for line in unbooked_lines(books)}
    bookings: dict[BankLine, Booking] = {}
    left: dict[BankLine, str] = {}
    for token in field(form, "lines").split():
        if (line := unbooked.get(token.partition(".")[0])) is None:
            continue  # an earlier answer has booked it
        waiting = waiting_line(books, line)
        if waiting.hold:
            found: Booking | str = "to be answered singly"
        elif edit := form.get(f"edit-{line.id}"):
            found = _edited(books, line, dict(parse_qsl(edit, keep_blank_values=True)))
        else:
            found = booking_for(waiting, token)
        if isinstance(found, str):
            left[line] = found
        else:
            bookings[line] = replace(found, anyway=False)
    causes = list(left.values())
    notes = [f"Left {count(causes.count(cause), 'line')} {cause}." for cause in dict.fromkeys(causes)]
    if not bookings:
        raise Refusal(
            " ".join(["Nothing was booked.", *(notes or ["No line that you chose waits any more."])])
        )
    change = accept_each(books, bookings, field(form, "why"))
    return Done(change, " ".join([f"Booked {count(len(change.transactions), 'entry', 'entries')}.", *notes]))


ACTIONS: dict[str, Action] = {"accept": _accept, "book-alike": _book_alike, "book-to": _book_to}
