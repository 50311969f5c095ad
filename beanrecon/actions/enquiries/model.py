"""A draft, and how it is kept in the audit log."""

import dataclasses
import datetime
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from beanrecon.core.ids import digest
from beanrecon.core.settings import is_address
from beanrecon.core.text import printable
from beanrecon.store.records import BrokenRecord, Kind, Record, Value

PAY, WRITE_OFF = "pay", "write-off"


class OptionStep(NamedTuple):
    """An answer of `decide` for one item, or else `PAY` or `WRITE_OFF`."""

    group: str
    action: str
    arguments: tuple[str, ...] = ()  # an account, or the rows to pair


class Option(NamedTuple):
    """Something that the counterparty can confirm, and what is then done in the books."""

    statement: str
    steps: tuple[OptionStep, ...]


@dataclass(frozen=True, slots=True)
class Draft:
    """Everything that an approval covers."""

    case: str
    party: str
    items: tuple[str, ...]  # the groups asked about, as `ItemFinder` names them
    postings: tuple[str, ...]
    options: tuple[Option, ...]
    sender: str
    to: str
    subject: str
    body: str

    @property
    def digest(self) -> str:
        """Changes with any part of the draft."""
        return digest(repr(_fields(self)))


def one_line(text: str) -> str:
    """The text as the log stores it and a terminal shows it, so that all three agree with the mail."""
    return printable(" ".join(text.split()))


def header_text(text: str) -> str:
    """The text for a mail header, where "=?" would start an encoded word that can hold a line break."""
    return one_line(text).replace("=?", "= ?")


def body_text(lines: Iterable[str]) -> str:
    """Lines of a mail in the form that survives the log."""
    return "\n".join(map(one_line, lines)).strip("\n") + "\n"


def draft_record(enquiry: str, draft: Draft, day: datetime.date, **more: Value) -> Record:
    """The record of a draft."""
    text = f"Enquiry {enquiry[:8]} to {draft.party}"
    return Record(Kind.ENQUIRY, "draft", day, {"enquiry": enquiry, "text": text, **_fields(draft), **more})


def _fields(draft: Draft) -> dict[str, Value]:
    return {
        "case": draft.case,
        "party": draft.party,
        "groups": draft.items,
        "postings": draft.postings,
        "options": tuple(option.statement for option in draft.options),
        "steps": tuple(
            " ".join((str(number), step.group, step.action, *step.arguments))
            for number, option in enumerate(draft.options, 1)
            for step in option.steps
        ),
        "sender": draft.sender,
        "to": draft.to,
        "subject": draft.subject,
        "body": tuple(f"| {line}" for line in draft.body.splitlines()),  # the bar keeps an empty line
    }


def read_draft(record: Record) -> Draft:
    """The draft that a record holds."""
    steps = [row.split() for row in record.rows("steps")]
    if any(len(words) < 3 for words in steps):
        raise BrokenRecord("each of its steps needs an option's number, a group and an action")
    if any(words[2] == WRITE_OFF and len(words) < 7 for words in steps):
        raise BrokenRecord("a write-off needs an account, an amount, a currency and a group")
    options = tuple(
        Option(
            text,
            tuple(OptionStep(each[1], each[2], tuple(each[3:])) for each in steps if each[0] == str(number)),
        )
        for number, text in enumerate(record.rows("options"), 1)
    )
    case, party, sender, to, subject = map(record.text, ("case", "party", "sender", "to", "subject"))
    body = body_text(row.removeprefix("|") for row in record.rows("body"))
    items, postings = tuple(record.rows("groups")), tuple(record.rows("postings"))
    if any(len(item.split()) < 3 for item in items):
        raise BrokenRecord("each of its groups needs an id, a bucket and some rows")
    draft = Draft(case, party, items, postings, options, sender, to, subject, body)
    if not (is_address(to) and is_address(sender or to) and draft.items):
        raise BrokenRecord("it needs some groups, and one mail address in `to` and in any `sender`")
    return dataclasses.replace(draft, subject=header_text(subject))
