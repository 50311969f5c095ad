"""Draft an enquiry from the template, draft it again, reject it, or end it as overdue."""

import datetime
import itertools
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from string import Template

from beanrecon.actions.booking.proposals import plan_of
from beanrecon.actions.change import Change
from beanrecon.actions.enquiries.items import item_lines, items_of
from beanrecon.actions.enquiries.model import Draft, Option, body_text, draft_record, header_text, one_line
from beanrecon.actions.enquiries.options import options_for
from beanrecon.actions.enquiries.outbox import is_mail_pending
from beanrecon.actions.enquiries.state import (
    Enquiry,
    EnquiryStatus,
    ItemFinder,
    enquiries,
    read_enquiries,
)
from beanrecon.books import Books
from beanrecon.core.errors import Refusal
from beanrecon.core.ids import by_prefix, digest, listed_by
from beanrecon.core.parties import party_key
from beanrecon.core.periods import first_day
from beanrecon.core.settings import EnquirySettings, is_address
from beanrecon.reconcile.cases import Case, cases_of
from beanrecon.store.records import Record
from beanrecon_importers.remedies import Give, Remedy

_LONGEST_SUBJECT = 200


def find_case(books: Books, prefix: str) -> Case:
    """The open case whose id, or the id of one of whose groups, starts like this."""
    cases = cases_of(books.groups)
    things = {name: case for case in cases for name in (case.id, *(group.id for group in case.groups))}
    return by_prefix(things, prefix, "open case or item", listed_by("reconcile"))


def open_enquiry(
    books: Books,
    case: Case,
    to: str = "",
    *,
    note: str = "",
    account: str = "",
    open_account: bool = False,
    again: bool = False,
) -> tuple[str, Change]:
    """The id of a case's enquiry, and the change that drafts it, which is empty if it has one already.

    With `again`, an enquiry that has ended is followed by a new one. With `open_account`, the account
    may be new.
    """
    readable, broken = read_enquiries(books)
    earlier = sorted((each for each in readable if each.concerns(case)), key=lambda each: each.is_open)
    if earlier and _is_outdated(earlier[-1]):
        return earlier[-1].id, redraft(
            books, earlier[-1], to, note=note or None, account=account, open_account=open_account
        )
    if earlier and (earlier[-1].is_open or not again):
        return earlier[-1].id, Change()
    # From the case alone, so that two branches that both ask arrive at one enquiry.
    names = (digest(f"enquiry\n{case.id}\n{number}") for number in itertools.count())
    name = next(name for name in names if all(name != each.id for each in readable))
    if name in broken:
        raise Refusal(f"{books.place(broken[name].source)}: {broken[name].message}")
    return name, _opening(books, case, account, open_account) + Change(
        [_new_draft(books, name, case, to or _known_address(books, case, readable), note, account)]
    )


def redraft(
    books: Books,
    enquiry: Enquiry,
    to: str = "",
    *,
    note: str | None = None,
    account: str = "",
    open_account: bool = False,
) -> Change:
    """Write a draft again, for the case as it is now. What is not given stays as it was."""
    last = enquiry.last("draft")
    case = next((case for case in cases_of(books.groups) if case.id == enquiry.case), None)
    if not ((enquiry.status == EnquiryStatus.DRAFT or _is_outdated(enquiry)) and case and last):
        raise Refusal(f"Enquiry {enquiry.id[:8]} is {enquiry.status}. Only a draft can be written again.")
    note = last.text("note") if note is None else note
    account = account or books.renames[last.text("account")]
    return _opening(books, case, account, open_account) + Change(
        [_new_draft(books, enquiry.id, case, to or enquiry.draft.to, note, account)]
    )


def reject(enquiry: Enquiry, why: str) -> Change:
    """Turn a draft down. No mail is written."""
    if enquiry.status != EnquiryStatus.DRAFT:
        raise Refusal(f"Enquiry {enquiry.id[:8]} is {enquiry.status}. Only a draft can be rejected.")
    if not why.strip():
        raise Refusal("A rejection needs a reason.", Remedy("{}.", Give("why")))
    text = f"Enquiry {enquiry.id[:8]} to {enquiry.draft.party}"
    return Change([enquiry.record("reject", text, why, digest=enquiry.draft.digest)])


def sweep(books: Books, as_of: datetime.date) -> Change:
    """End as unresolved each enquiry whose approval or reply was due before a day. Its items stay open."""
    return Change(
        [
            each.record(
                "expire",
                f"Enquiry {each.id[:8]} to {each.draft.party}, as of {as_of}",
                f"No {'approval' if each.status == EnquiryStatus.DRAFT else 'reply'} came by {each.due}.",
                overdue=each.status,
            )
            for each in enquiries(books)
            if each.due and each.due < as_of and not is_mail_pending(books, each)
        ]
    )


def _is_outdated(enquiry: Enquiry) -> bool:
    """Whether it is a draft that nobody answered, and none of whose items is as it was."""
    return enquiry.status == EnquiryStatus.OBSOLETE and not enquiry.last("approve")


def _settings(books: Books) -> EnquirySettings:
    books.config.require("enquiries")
    return books.config.enquiries


def _opening(books: Books, case: Case, account: str, open_account: bool) -> Change:
    """The change that opens a draft's account if it is new. Refused if it can't take an item's money."""
    if not account:
        return Change()
    for group in case.groups:
        if account == group.account:
            raise Refusal(f"The items are on {account} itself. Name the account on their other side.")
        plan_of(books).chart.require(account, books.booking_day(group.date), group.currency, open_account)
    return Change(opens=[] if account in books.opens else [account])


def _known_address(books: Books, case: Case, earlier: Sequence[Enquiry]) -> str:
    """The party's address in the settings, else the one that was last approved for it."""
    known = {party_key(each.draft.party): each.draft.to for each in earlier if each.last("approve")}
    known |= {party_key(party): address for party, address in _settings(books).addresses.items()}
    if party_key(case.party) not in known:
        raise Refusal(f"No mail address is known for {case.party}.", Remedy("{}.", Give("to", "ADDRESS")))
    return known[party_key(case.party)]


def _new_draft(books: Books, name: str, case: Case, to: str, note: str, account: str) -> Record:
    settings, to = _settings(books), to.strip()
    if not is_address(to):
        raise Refusal(f"{to!r} is not one mail address. Write it like accounts@example.org.")
    asked = items_of(books, case.groups)
    options = options_for(books, asked, account)
    subject, body = _fill_template(
        books.path.parent / settings.template
        if settings.template
        else Path(__file__).with_name("template.txt"),
        {
            "party": one_line(case.party),
            "month": case.month,
            "items": body_text(item_lines(books, asked)).strip(),
            "options": _options_text(options),
            "note": one_line(note),
            "signature": settings.signature,
        },
    )
    subject = header_text(f"{subject[:_LONGEST_SUBJECT]} [{name[:8]}]")
    finder = ItemFinder(books)
    items, postings = finder.items(case.groups), finder.postings(case.groups)
    draft = Draft(case.id, one_line(case.party), items, postings, options, settings.sender, to, subject, body)
    return draft_record(name, draft, first_day(case.month), note=note, account=account)


def _options_text(options: Sequence[Option]) -> str:
    if not options:
        return "Could you tell us what this was?"
    listed = "\n".join(f"Option {number}: {each.statement}" for number, each in enumerate(options, 1))
    which = "one of these is" if len(options) > 1 else "this is"
    return (
        f"{listed}\n\nIf {which} right, please reply with just its number, as in: "
        "I confirm option 1. Otherwise, please tell us what happened."
    )


def _fill_template(file: Path, values: Mapping[str, str]) -> tuple[str, str]:
    """A template's subject and body."""
    try:
        first, _, rest = file.read_text(encoding="utf-8-sig").partition("\n")
    except (OSError, UnicodeDecodeError) as error:
        raise Refusal(f"The template {file} can't be read. Check the path, and save it as UTF-8.") from error
    subject, body = Template(first.removeprefix("Subject:")), Template(rest)
    used = {*subject.get_identifiers(), *body.get_identifiers()}
    if not first.startswith("Subject:") or not {"items", "options"} <= set(body.get_identifiers()):
        raise Refusal(f"{file} must start with a `Subject:` line, and have $items and $options below it.")
    if not (subject.is_valid() and body.is_valid() and used <= set(values)):
        known = ", ".join(f"${key}" for key in values)
        raise Refusal(f"{file} has a $ that is not one of {known}. Write a dollar sign as $$.")
    if values["note"] and "note" not in used:
        raise Refusal(f"{file} has no place for a note. Add $note to it.")
    text = body_text(body.substitute(values).split("\n"))
    return subject.substitute(values), re.sub(r"\n{3,}", "\n\n", text)
