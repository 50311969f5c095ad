"""A month's checklist: the built-in and manual steps, with the sign-offs and waivers that apply."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

from beanrecon.actions.closing.lock import fingerprint
from beanrecon.actions.closing.model import Checklist, CloseContext, Evidence, Status, Step, attribution
from beanrecon.actions.closing.steps import ADVICE, CHECKS
from beanrecon.books import Books
from beanrecon.core.periods import add_months, last_day, month_of, parse_month
from beanrecon.core.settings import ManualStep
from beanrecon.core.text import count
from beanrecon.reconcile.closed_months import ClosedMonthError
from beanrecon.reports.usage import usage_of
from beanrecon.store.records import BrokenRecord, Kind, Record, Value
from beanrecon_importers.remedies import Remedy


def checklist(books: Books, month: str) -> Checklist:
    """One month's checklist."""
    return checklists(books, [month])[0]


def checklists(books: Books, months: Sequence[str]) -> list[Checklist]:
    """The checklists of months that are to be closed together, oldest first."""
    context = CloseContext(books, closing=months)
    return [month_checklist(context, month) for month in sorted(set(map(parse_month, months)))]


def month_checklist(context: CloseContext, month: str) -> Checklist:
    """One month's checklist, from a context that may be shared with other months."""
    is_business = usage_of(context.books).is_business
    if close := context.books.closed.get(month):
        # Later events, such as a cheque going stale, belong to later months: show what was true at the close.
        return Checklist(
            month, True, [_lock_step(context, month, close.record), *_stored_steps(close.record)], is_business
        )
    sign_offs = SignOffs(context, month)
    steps = [
        *(Step(name, title, *check(context, month)) for name, title, check in CHECKS),
        *map(sign_offs.manual_step, context.settings.steps),
        *(Step(name, title, *check(context, month)) for name, title, check in ADVICE),
    ]
    return Checklist(month, False, [sign_offs.apply_waivers(step) for step in steps], is_business)


def stored_fields(found: Checklist) -> dict[str, Value]:
    """A checklist as its month's lock stores it. Files and lines are left out, since entries may move."""
    return {
        "checklist": tuple(
            f"{step.id} | {step.status} | {step.title.replace('|', '/')} | {step.detail}"
            for step in found.steps
        ),
        "evidence": tuple(f"{step.id} | {each.text}" for step in found.steps for each in step.evidence),
    }


def changed_months(books: Books) -> list[str]:
    """The closed months that have been changed since their close, oldest first."""
    return [month for month in books.closed if _changes_to(books, month)]


def _changes_to(books: Books, month: str) -> list[ClosedMonthError]:
    return [
        each for each in books.errors if isinstance(each, ClosedMonthError) and each.message.startswith(month)
    ]


def _stored_steps(lock: Record) -> list[Step]:
    try:
        evidence = defaultdict(list)
        for row in lock.rows("evidence"):
            name, _, text = row.partition(" | ")
            evidence[name].append(Evidence(text))
        rows = [map(str.strip, row.split("|", 3)) for row in lock.rows("checklist")]
        return [
            Step(name, title, Status(status), detail, evidence[name]) for name, status, title, detail in rows
        ]
    except (ValueError, BrokenRecord):
        detail = "The checklist stored with the lock can't be read."
        return [
            Step(
                "checklist",
                "The checklist is on record",
                Status.FAIL,
                detail,
                next=Remedy("Restore it from git."),
            )
        ]


def _lock_step(context: CloseContext, month: str, lock: Record) -> Step:
    title = "Unchanged since the close"
    changes = [
        context.evidence(error.message, error.source, blocker=error.message)
        for error in _changes_to(context.books, month)
    ]
    if not changes:
        return Step(
            "lock",
            title,
            Status.PASS,
            attribution("Locked", lock),
            [context.evidence("The lock file", lock.source)],
        )
    remedy = Remedy("Undo each change, or {}.", context.command("reopen", f"{month} --reason ..."))
    detail = f"{count(len(changes), 'change')} since then. {attribution('Locked', lock)}"
    return Step("lock", title, Status.FAIL, detail, changes, remedy)


class SignOffs:
    """One month's sign-offs and waivers."""

    def __init__(self, context: CloseContext, month: str) -> None:
        self._context, self._month = context, month

    @cached_property
    def fingerprint(self) -> str:
        """The month's fingerprint."""
        return fingerprint(self._context.books, self._month)

    def records(self, kind: Kind, step: str) -> list[Record]:
        """The live records of one kind for a step, newest first."""
        live = reversed(self._context.books.log.live(kind))
        return [
            each for each in live if month_of(each.date) == self._month and each.fields.get("step") == step
        ]

    def manual_step(self, manual: ManualStep) -> Step:
        """A manual step. It passes if it was signed off and the month's figures have not changed since."""
        following = last_day(add_months(self._month, 1))
        due = following.replace(day=min(manual.due_day, following.day)) if manual.due_day else None
        step = Step(
            manual.id, manual.title, Status.FAIL, "Not signed off.", manual=True, owner=manual.owner, due=due
        )
        for record in reversed(self.records(Kind.SIGN_OFF, manual.id)):
            if record.fields.get("figures") == self.fingerprint:
                return replace(
                    step, status=Status.PASS, detail=attribution("Signed off", record), record=record.id
                )
            step = replace(
                step, detail=f"{attribution('Signed off', record)} That lapsed: the figures have changed."
            )
        command = self._context.command("close", f"{self._month} --sign {manual.id}")
        return replace(step, next=Remedy("When it is done, {}.", command))

    def apply_waivers(self, step: Step) -> Step:
        """The step, waived if a waiver covers all that blocks it."""
        records = self.records(Kind.WAIVER, step.id) if step.status == Status.FAIL else []
        for record in records:
            if self._covers(record, step):
                detail = f"{attribution('Waived', record)} {step.detail}"
                return replace(step, status=Status.WAIVED, detail=detail, next=Remedy(), record=record.id)
        if not records:
            return step
        cause = "the figures have changed" if step.manual else "something new blocks this step"
        return replace(step, detail=f"{step.detail} A waiver lapsed: {cause}.")

    def _covers(self, record: Record, step: Step) -> bool:
        if step.manual:
            return record.fields.get("figures") == self.fingerprint
        try:
            covered = Counter(row.split()[0] for row in record.rows("covers"))
        except BrokenRecord:  # one that can't be read waives nothing
            return False
        return Counter(each.key for each in step.evidence if each.key) <= covered
