"""The views that are one list each: imported statements, findings and the audit log."""

from collections import defaultdict

from beanrecon.actions.change import BATCH
from beanrecon.actions.deciding.trail import in_order, record_json, summary
from beanrecon.actions.deciding.undoing import FINAL
from beanrecon.actions.importing.unimport import plan_unimport
from beanrecon.books import Books
from beanrecon.controls.run import CONTROLS
from beanrecon.core.errors import Refusal
from beanrecon.core.periods import month_of
from fava_beanrecon.page import Page


def statements(page: Page) -> dict[str, object]:
    """The statements that have been imported, latest first, and what taking one back would undo."""
    found = [
        each
        for each in page.books.statements
        if page.shows_account(each.account) and page.in_time(each.first, each.last)
    ]
    found.sort(key=lambda each: (each.last, each.account, each.record.id), reverse=True)
    leaving, refusal = None, None
    chosen = [each for each in page.books.statements if each.record.id == page.args.get("take-back")]
    try:
        leaving = plan_unimport(page.books, chosen) if chosen else None
    except Refusal as error:
        refusal = error
    return {"shown": page.slice(found, 20), "leaving": leaving, "refusal": refusal}


def controls(page: Page) -> dict[str, object]:
    """The findings, open ones first, and what each check could not look at."""
    report = page.snapshot.close_context.controls
    findings = [each for each in report.of_month(page.month) if page.in_time(each.date)]
    found = [each for each in findings if not each.dismissal]
    idle = {each.check for each in report.not_checked if not each.applies}
    return {
        "titles": {name: control.title for name, control in CONTROLS.items()},
        "shown": page.slice(found, 25),
        "dismissed": page.slice([each for each in reversed(findings) if each.dismissal], 10, "dismissed"),
        "checks": {
            name: (
                sum(each.check == name for each in found),
                [each for each in report.gaps if each.check == name],
            )
            for name in CONTROLS
            if name not in idle
        },
    }


def log(page: Page) -> dict[str, object]:
    """Who did what, when and why, latest first."""
    books = page.books
    records = [
        record
        for record in reversed(in_order(books))
        if page.month in (None, month_of(record.date)) and page.in_time(record.date)
    ]
    if words := page.args.get("q", "").casefold().split():
        texts = (f"{each.id} {each.by} {summary(books, each)}".casefold() for each in records)
        records = [each for each, text in zip(records, texts, strict=True) if all(w in text for w in words)]
    shown = page.slice(records, 50)
    return {
        "shown": shown,
        "batches": _batches(books),
        "final": (*FINAL, "statement"),  # an import is taken back where it is listed
        "records": [(record, record_json(page.books, record)) for record in shown.rows],
        "months": page.months(sorted({month_of(record.date) for record in page.books.log.records})),
    }


def _batches(books: Books) -> dict[str, list[str]]:
    """By a record's id, the ids of those that were booked with it and still count, if all can be undone."""
    members = defaultdict(list)
    for record in books.log.records:
        if record.text(BATCH) and record.id not in books.log.ended_by:
            members[record.text(BATCH)].append(record)
    found = {}
    for batch in members.values():
        if len(batch) > 1 and all(books.open_day(each.date) == each.date for each in batch):
            ids = [each.id for each in batch]
            found.update(dict.fromkeys(ids, ids))
    return found
