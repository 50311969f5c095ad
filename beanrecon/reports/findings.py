"""The controls' result, as `controls --json` prints it."""

from collections.abc import Iterable

from beanrecon.books import Books
from beanrecon.controls.findings import Evidence, Finding, Report


def is_complete(books: Books, report: Report) -> bool:
    """Whether the controls had all of their input: no gap, broken record or unreadable document."""
    return not (books.problems or report.errors or any(each.unreadable for each in report.not_checked))


def controls_json(books: Books, report: Report, month: str | None = None) -> dict[str, object]:
    """The findings of one month or of all, and what could not be checked."""
    findings = report.of_month(month)
    return {
        "complete": is_complete(books, report),
        "problems": [f"{problem.message} {problem.remedy}" for problem in books.problems],
        "errors": [
            {"file": books.file_name(source), "line": source["lineno"], "message": message}
            for source, message, _ in report.errors
        ],
        "not_checked": [
            {
                "check": each.check,
                "reason": each.reason,
                "applies": each.applies,
                "entries": _entries_json(books, each.entries),
            }
            for each in report.not_checked
        ],
        "findings": [_finding_json(books, each) for each in findings if not each.dismissal],
        "dismissed": [
            _finding_json(books, each) | {"dismissal": each.dismissal._asdict()}
            for each in findings
            if each.dismissal
        ],
    }


def _finding_json(books: Books, finding: Finding) -> dict[str, object]:
    return {
        "id": finding.id,
        "check": finding.check,
        "date": finding.date,
        "reason": finding.reason,
        "entries": _entries_json(books, finding.entries),
    }


def _entries_json(books: Books, entries: Iterable[Evidence]) -> list[dict[str, object]]:
    """Evidence, with files named relative to the ledger's folder."""
    return [each._replace(file=books.file_name({"filename": each.file}))._asdict() for each in entries]
