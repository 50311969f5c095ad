"""What the controls report, and helpers for wording a finding."""

import datetime
from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal
from typing import NamedTuple

from beancount.core import data

from beanrecon.core.errors import LedgerError
from beanrecon.core.ids import digest
from beanrecon.core.periods import month_of
from beanrecon.core.references import number_key
from beanrecon.core.text import printable
from beanrecon.store.statements import BankLine
from beanrecon.store.transactions import BookedTransaction

Source = data.Directive | BookedTransaction | BankLine  # what a finding can point at


class Evidence(NamedTuple):
    """A directive that a finding rests on."""

    file: str
    line: int
    date: datetime.date
    description: str


class Dismissal(NamedTuple):
    """A person's statement that a finding needs no action."""

    record: str  # its id in the audit log
    by: str
    reason: str


class Finding(NamedTuple):
    """Something that deserves a second look."""

    id: str
    check: str
    date: datetime.date
    reason: str
    entries: tuple[Evidence, ...]  # the first is where the finding is shown
    former_id: str = ""  # its id while it was only a statement line, so that a dismissal outlasts booking
    dismissal: Dismissal | None = None


class NotChecked(NamedTuple):
    """A check, or a part of one, that could not be made."""

    check: str
    reason: str
    entries: tuple[Evidence, ...] = ()
    unreadable: bool = False  # the input is there and is faulty, as opposed to not kept in these books
    applies: bool = True  # false if the books have nothing for the check to look at, as a household's may not


Results = Iterator[Finding | NotChecked]


class Report(NamedTuple):
    """The result of all the checks."""

    findings: list[Finding]  # open and dismissed, by date
    not_checked: list[NotChecked]
    errors: list[LedgerError]

    @property
    def gaps(self) -> list[NotChecked]:
        """What was not checked although it applies to these books. People are shown these."""
        return [each for each in self.not_checked if each.applies]

    def open(self, month: str | None = None) -> list[Finding]:
        """The findings that nobody has dismissed, of one month or of all."""
        return [finding for finding in self.of_month(month) if not finding.dismissal]

    def of_month(self, month: str | None) -> list[Finding]:
        """The findings dated in the month, or all of them."""
        return [finding for finding in self.findings if month in (None, month_of(finding.date))]


def new_finding(
    check: str, facts: Iterable[object], date: datetime.date, reason: str, sources: Sequence[Source]
) -> Finding:
    """A finding about some directives or lines.

    Its id comes from `facts`, which leave out wording and line numbers so that a dismissal outlasts edits.
    """
    return Finding(finding_id(check, facts), check, date, printable(reason), tuple(map(evidence, sources)))


def finding_id(check: str, facts: Iterable[object]) -> str:
    """Sixteen hex digits for these facts. 5.0 and 5.00 are the same fact."""
    parts = [f"{fact.normalize():f}" if isinstance(fact, Decimal) else str(fact) for fact in facts]
    return digest(ascii([check, *parts]))


def evidence(source: Source) -> Evidence:
    """Where a directive or a statement line stands, and what it says."""
    meta = (source.source or {}) if isinstance(source, BankLine) else source.meta
    return Evidence(
        meta.get("filename", ""), meta.get("lineno", 0), source.date, excerpt(_description(source))
    )


def _description(source: Source) -> str:
    if isinstance(source, BankLine):
        return source.text
    if isinstance(source, data.Transaction):
        return ": ".join(filter(None, [source.payee, source.narration]))
    if isinstance(source, data.Custom):
        parts = [source.type, *(each.value for each in source.values or ()), source.meta.get("name", "")]
        return " ".join(map(str, parts))
    if isinstance(source, data.Document):
        return file_name(source.filename)
    return source.comment if isinstance(source, data.Note) else type(source).__name__.lower()


def excerpt(text: str, length: int = 100) -> str:
    """Someone's text on one line, short enough to quote."""
    text = printable(" ".join(text.split()))
    return text if len(text) <= length else text[: length - 1] + "…"


def listed(texts: Iterable[str]) -> str:
    """The distinct texts as "a, b and c", cut short if they are many."""
    *others, last = list(dict.fromkeys(texts)) or [""]
    others = others if len(others) < 6 else [*others[:4], "…"]
    return f"{', '.join(others)} and {last}" if others else last


def masked_account(number: str) -> str:
    """A bank account by its last digits, so that reports do not spread whole numbers."""
    return f"account ending {number_key(number)[-4:]}"


def file_name(path: str) -> str:
    """The last part of a path, from whichever system."""
    return path.replace("\\", "/").rpartition("/")[2]
