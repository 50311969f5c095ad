"""An enquiry as plain data: all that an approver must see."""

import datetime
from collections.abc import Mapping, Sequence
from decimal import Decimal
from pathlib import Path
from typing import TypedDict

from beanrecon.actions.booking.queue import items
from beanrecon.actions.enquiries.outbox import is_mail_pending, mail_path
from beanrecon.actions.enquiries.outcomes import effect_of
from beanrecon.actions.enquiries.replies import offered_rule
from beanrecon.actions.enquiries.state import Enquiry, EnquiryStatus
from beanrecon.books import Books
from beanrecon.core.rows import Bucket
from beanrecon.reports.reconciliation import group_json


class EnquiryView(TypedDict):
    """The object that `enquiry --json` prints for an enquiry."""

    id: str
    case: str
    party: str
    status: EnquiryStatus
    reason: str
    due: datetime.date | None
    changed: bool
    differences: dict[str, Decimal]
    groups: Sequence[Mapping[str, object]]
    triage: list[dict[str, object]]
    options: list[dict[str, object]]
    sender: str | None
    to: str
    subject: str
    body: str
    digest: str
    mail: Path | None
    mail_owed: bool
    rule: str | None
    history: list[dict[str, str]]


def enquiry_view(books: Books, enquiry: Enquiry) -> EnquiryView:
    """The case, its amounts, any triage, the exact text, and what each answer would do."""
    draft, rule, mail = enquiry.draft, offered_rule(books, enquiry), mail_path(books, enquiry)
    differences: dict[str, Decimal] = {}
    for group in enquiry.groups:
        if group.bucket != Bucket.AMBIGUOUS:  # its postings are rivals, so their sum means nothing
            differences[group.currency] = differences.get(group.currency, Decimal()) + group.difference
    drafted = enquiry.last("draft")
    chosen = drafted.text("account") if drafted else ""
    return {
        "id": enquiry.id,
        "case": enquiry.case,
        "party": draft.party,
        "status": enquiry.status,
        "reason": enquiry.reason,
        "due": enquiry.due,
        "changed": enquiry.is_open and not enquiry.unchanged,
        "differences": differences,
        "groups": [group_json(books, group) for group in enquiry.groups],
        "triage": _triage(books, enquiry),
        "options": [
            {"number": number, "statement": option.statement, "effect": effect_of(books, option, chosen)}
            for number, option in enumerate(enquiry.options, 1)
        ],
        "sender": draft.sender or None,
        "to": draft.to,
        "subject": draft.subject,
        "body": draft.body,
        "digest": draft.digest,
        "mail": mail if mail.exists() else None,
        "mail_owed": is_mail_pending(books, enquiry),
        "rule": str(rule) if rule else None,
        "history": [
            {"id": each.id, "code": each.action, "by": each.by, "at": each.at, "reason": each.why}
            for each in enquiry.records
        ],
    }


def _triage(books: Books, enquiry: Enquiry) -> list[dict[str, object]]:
    asked = {item.split()[0] for item in enquiry.draft.items} | {group.id for group in enquiry.groups}
    return [
        {"id": item.id, "status": item.status, "by": item.record.by}
        | {key: item.record.fields.get(key) for key in ("classification", "confidence", "action")}
        for item in items(books)
        if item.kind == "triage" and asked.intersection(item.record.rows("groups"))
    ]
