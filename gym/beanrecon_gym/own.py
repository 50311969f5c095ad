"""beanrecon's own answers, from the functions behind `init`, `import`, `reconcile` and `controls`."""

import datetime
import importlib.util
import json
import shutil
import tempfile
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal
from pathlib import Path

from beanrecon.actions.change import Change
from beanrecon.actions.importing.plan import Plan, plan_import
from beanrecon.actions.importing.request import Request
from beanrecon.actions.setup import set_up
from beanrecon.actions.writer import editing
from beanrecon.books import Books
from beanrecon.controls.findings import Evidence
from beanrecon.core.errors import Refusal
from beanrecon.core.money import typed_balance
from beanrecon.core.rows import Bucket, Group, Row
from beanrecon.store.postings import Posting
from beanrecon_gym.files import IMPORTS, LEDGER

Json = dict[str, object]


def own_answers(folder: Path) -> Json:
    """Answer from a copy of a case's books, which is all that is read: the key is not among them."""
    if not (folder / IMPORTS).is_file():
        raise Refusal(f"{folder / IMPORTS} is missing. Name a folder that `beanrecon gym generate` wrote.")
    if not importlib.util.find_spec("pdfplumber"):
        raise Refusal("The cases have PDFs, which would go unread. Run `pip install pdfplumber`.")
    with tempfile.TemporaryDirectory() as scratch:
        copy = shutil.copytree(folder, Path(scratch, "books"))
        books, plans = import_all(copy)
        places = line_places(books, plans)
        findings = books.controls_with_documents().open()
    stored = {books.place(line.source): places[line] for line in books.lines.values()}

    def cited(entry: Evidence) -> str:
        place = books.place({"filename": entry.file, "lineno": entry.line})
        return stored.get(place, place)

    return {
        "groups": [_group(books, group, places) for group in books.groups],
        "findings": [
            {
                "check": each.check,
                "entries": sorted(set(map(cited, each.entries))),
                "reason": each.reason,
            }
            for each in findings
        ],
    }


def import_all(folder: Path) -> tuple[Books, list[Plan]]:
    """Set a case's books up and import their files, in one write."""
    requests: dict[Request, list[Path]] = defaultdict(list)
    try:
        for each in json.loads((folder / IMPORTS).read_bytes())["imports"]:
            requests[_request(each)].append(folder / each["file"])
    except (ValueError, TypeError, KeyError, ArithmeticError) as error:
        raise Refusal(f"The case's {IMPORTS} has been changed. Generate the case again.") from error
    set_up(folder / LEDGER)
    with editing(folder / LEDGER, "gym") as writer:
        plans = [plan_import(writer.books, files, request) for request, files in requests.items()]
        writer.commit(sum((plan.change for plan in plans), Change()))
        return writer.books, plans


def _request(given: Mapping[str, str]) -> Request:
    if given["as"] == "report":
        return Request(given["account"], signs="as-is", use="report")
    first, last = map(datetime.date.fromisoformat, given["period"].split(".."))
    closing = typed_balance(f"{Decimal(given['closing_balance']):+f}")
    return Request(given["account"], closing=closing, period=(first, last))


def line_places(books: Books, plans: Iterable[Plan]) -> dict[Row, str]:
    """The row that each stored line came from. Rows that are the same in all things are taken in turn."""
    rows = defaultdict(list)
    for source in (outcome.source for plan in plans for outcome in plan.outcomes):
        for row in source.posted:
            content = source.account, row.date, row.amount, row.description, row.cheque, row.purchased
            rows[content].append(f"{'reports' if source.report else 'statements'}/{source.file}:{row.row}")
    return {
        line: rows[line.account, line.date, line.amount, line.text, line.cheque, line.purchased].pop()
        for line in books.lines.values()
    }


def _group(books: Books, group: Group, places: Mapping[Row, str]) -> Json:
    def rows(bank: Sequence[Row], postings: Sequence[Row]) -> Json:
        return {
            "bank": [places[row] for row in bank],
            "ledger": [books.place(row.source) for row in postings if isinstance(row, Posting)],
        }

    answer, reading = rows(group.bank, group.books), next(iter(group.alternatives), None)
    if group.bucket == Bucket.AMBIGUOUS:
        answer["candidates"] = [rows(each.bank, each.books) for each in group.alternatives]
    elif group.cause == "payout" and not group.books and reading and reading.bank == group.bank:
        # A clearing account's postings are in no group, so the one reading of the line names them.
        answer = rows(group.bank, reading.books)
    return answer | {"confidence": group.confidence, "review": group.review, "reason": group.reason}
