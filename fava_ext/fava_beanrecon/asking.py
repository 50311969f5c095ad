"""The actions on enquiries."""

import datetime

from flask import request

from beanrecon.actions.change import Change
from beanrecon.actions.enquiries import drafting, outbox, replies
from beanrecon.actions.enquiries.mail import Reply, read_mail
from beanrecon.actions.enquiries.state import find_enquiry
from beanrecon.books import Books
from beanrecon.core.errors import Refusal
from fava_beanrecon.forms import Action, Done, Form, field
from fava_beanrecon.rules import consent_of


def _draft(books: Books, form: Form) -> Done:
    _, change = drafting.open_enquiry(
        books,
        drafting.find_case(books, field(form, "id")),
        field(form, "to"),
        note=field(form, "note"),
        account=field(form, "account"),
        open_account=bool(form.get("open")),
        again=True,
    )
    return Done(change, "Drafted. Nothing goes out until it is approved." if change else "It has an enquiry.")


def _redraft(books: Books, form: Form) -> Done:
    enquiry = find_enquiry(books, field(form, "id"))
    change = drafting.redraft(
        books,
        enquiry,
        field(form, "to"),
        note=field(form, "note") or None,
        account=field(form, "account"),
        open_account=bool(form.get("open")),
    )
    return Done(change, "Drafted again.")


def _approve(books: Books, form: Form) -> Done:
    enquiry = find_enquiry(books, field(form, "id"))
    if account := field(form, "account"):
        raise Refusal(f"The draft doesn't have {account} yet. Press “Use this account”, or clear the field.")
    mail = books.file_name({"filename": str(outbox.mail_path(books, enquiry))})
    return Done(
        Change(),
        f"Approved. Send {mail} with your mail program.",
        lambda writer: outbox.approve(writer, enquiry, field(form, "digest"), field(form, "why")),
    )


def _reject(books: Books, form: Form) -> Done:
    return Done(drafting.reject(find_enquiry(books, field(form, "id")), field(form, "why")), "Rejected.")


def _reply(books: Books, form: Form) -> Done:
    mail, pasted = request.files.get("mail"), field(form, "text")
    if bool(mail) == bool(pasted):
        raise Refusal("Either paste the reply or choose its .eml file.")
    reply = read_mail(mail.read()) if mail else Reply(pasted)
    filed = replies.file_reply(books, find_enquiry(books, field(form, "id")), reply)
    return Done(filed.change, filed.reason)


def _adopt_rule(books: Books, form: Form) -> Done:
    enquiry = find_enquiry(books, field(form, "id"))
    return Done(replies.adopt_rule(books, enquiry, consent_of(form)), "The rule is in force.")


def _sweep(books: Books, form: Form) -> Done:
    try:
        change = drafting.sweep(books, datetime.date.fromisoformat(field(form, "day")))
    except ValueError as error:
        raise Refusal("Give the day as of which enquiries are overdue.") from error
    return Done(change, f"Ended as unresolved: {len(change.records)}." if change else "None is overdue.")


ACTIONS: dict[str, Action] = {
    "enquiry-draft": _draft,
    "enquiry-redraft": _redraft,
    "enquiry-approve": _approve,
    "enquiry-reject": _reject,
    "enquiry-reply": _reply,
    "enquiry-rule": _adopt_rule,
    "enquiry-sweep": _sweep,
}
