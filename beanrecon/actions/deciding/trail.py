"""The audit log in words and as plain data."""

from collections import defaultdict
from collections.abc import Callable
from decimal import Decimal, InvalidOperation
from functools import lru_cache

from beancount.core import data

from beanrecon.actions.change import BATCH, BOOKED_BY
from beanrecon.books import Books
from beanrecon.core.money import money
from beanrecon.core.periods import month_of
from beanrecon.core.text import count
from beanrecon.reconcile.rule_text import SUMMARY, logged_rule
from beanrecon.reports.reconciliation import Json
from beanrecon.store.records import BrokenRecord, Kind, Record

# Fields that are listed under other names, or that are too long to list.
_BULK = (
    "lines", "postings", "transactions", "groups", "carried", "balances", "day-balances", "notes", "answer",
    "brought-forward", "follows", "seal", "from-hex", "breaks", "problem-kinds",
)  # fmt: skip
_MOST_ROWS = 6
_LONGEST_VALUE = 80
_DECISIONS = {
    "pair": "Paired",
    "reject": "Rejected a pairing of",
    "accept": "Left as it is",
    "real": "Kept as a real movement",
    "outstanding": "Declared outstanding",
    "drop": "Dropped",
}
_ENQUIRY_STEPS = {
    "draft": "Drafted an enquiry to",
    "approve": "Approved the enquiry to",
    "reject": "Rejected the enquiry to",
    "reply": "Filed a reply from",
    "expire": "Stopped waiting for a reply from",
}


def trail(books: Books, month: str | None = None) -> list[Json]:
    """Every record, oldest first, or those that concern one month of the books."""
    return [record_json(books, each) for each in in_order(books) if month in (None, month_of(each.date))]


def in_order(books: Books) -> list[Record]:
    """Every record, oldest first. Those of one write, such as a year's locks, go by their day."""
    return sorted(books.log.records, key=lambda record: (record.at, record.date))


def record_json(books: Books, record: Record) -> Json:
    """Who did what, when and why, and to which rows."""
    ended = books.log.ended_by.get(record.id)
    whole_month = record.kind in (Kind.STATEMENT, Kind.CLOSE)
    return {
        "id": record.id,
        "at": record.at,
        "by": record.by,
        "kind": record.kind,
        "code": record.fields.get("answer", record.action) if record.kind == Kind.DECISION else record.action,
        "date": record.date,
        "reason": record.why,
        "summary": summary(books, record),
        "lines": [] if whole_month else [row.split()[0] for row in _rows(record, "lines")],
        "postings": [row.partition(" |")[0] for row in _rows(record, "postings")],
        "replaces": list(record.replaces),
        "ended_by": ended and ended.id,
        "details": {key: value for key, value in record.fields.items() if not key.startswith(_BULK)},
    }


def describe(books: Books, record: Record) -> list[str]:
    """What happened, in one line, followed by a few lines of detail."""
    return _DESCRIBERS.get(record.kind, _by_fields)(books, record)


def summary(books: Books, record: Record) -> str:
    """`describe` as one line."""
    return "; ".join(describe(books, record))


def _rows(record: Record, key: str) -> list[str]:
    return record.rows(key) if isinstance(record.fields.get(key), str | tuple) else []


def _field(record: Record, key: str) -> str:
    """A field as text, whatever its type: the log must show a broken record too."""
    return str(record.fields.get(key) or "")


def _amount(number: str, currency: str) -> str:
    try:
        return money(Decimal(number), currency)
    except InvalidOperation:
        return f"{number} {currency}"


def _statement(_books: Books, record: Record) -> list[str]:
    lines = count(len(" ".join(_rows(record, "lines")).split()), "line")
    role = " as a report on payouts" if record.action == "report" else ""
    facts = [f"{lines} from {_field(record, 'first')} to {record.date}"]
    for key, name in (("total", "total"), ("closing", "closing balance")):
        if isinstance(amount := record.fields.get(key), Decimal):
            facts.append(f"{name} {money(amount, _field(record, 'currency'))}")
    return [f"Imported {_field(record, 'file')} into {_field(record, 'account')}{role}: {', '.join(facts)}"]


def _balance(_books: Books, record: Record) -> list[str]:
    amount = _amount(str(record.fields.get("balance")), _field(record, "currency"))
    return [f"Entered the balance of {_field(record, 'account')} on {record.date}: {amount}"]


def _decision(books: Books, record: Record) -> list[str]:
    verb = _DECISIONS.get(record.action, record.action.capitalize())
    return [*_with_rows(verb, books, record), *_booked_postings(books, record)]


def _booking(books: Books, record: Record) -> list[str]:
    if record.action == "opening" and len(words := _field(record, "text").split()) == 3:
        account, number, currency = words
        head = [f"Booked the opening difference of {account}, {_amount(number, currency)}"]
    elif record.action in ("asset", "disposal"):
        head = [
            f"{'Added' if record.action == 'asset' else 'Disposed of'} the asset {_field(record, 'asset')}"
        ]
    else:
        to = f" to {_field(record, 'to')}" if _field(record, "to") else ""
        head = _with_rows(f"Booked{to}", books, record)
    batch = [f"in batch {_field(record, BATCH)[:8]}"] if _field(record, BATCH) else []
    return [*head, *_booked_postings(books, record), *batch]


def _gate_verdict(books: Books, record: Record) -> list[str]:
    invoices = [f"invoices {_field(record, 'invoices')}"] if _field(record, "invoices") else []
    # That verdict stands for several doubts, and the record's reason says which.
    verdict = "" if record.action == "ALREADY_MATCHED" else f" ({record.action.replace('_', ' ').lower()})"
    return [*_with_rows(f"Held back a payment{verdict}", books, record), *invoices]


def _rule(books: Books, record: Record) -> list[str]:
    try:
        done = "Retired" if record.action == "retire" else "Added"
        return [f"{done} a rule. {record.text(SUMMARY) or logged_rule(record, books.renames)}"]
    except BrokenRecord:
        return _by_fields(books, record)


def _proposal(_books: Books, record: Record) -> list[str]:
    return [f"Proposed: {_field(record, 'summary')}"]


def _approval(books: Books, record: Record) -> list[str]:
    verb = "Approved" if record.action == "approve" else "Turned down"
    return [f"{verb}: {_field(record, 'summary')}", *_booked_postings(books, record)]


def _enquiry(books: Books, record: Record) -> list[str]:
    """The step, whom the enquiry is to, and the rows that it asks about."""
    draft = _enquiry_drafts(books).get(_field(record, "enquiry"), record)
    step = _ENQUIRY_STEPS.get(record.action, f"{record.action.capitalize()}: an enquiry to")
    outcome = _field(record, "text").rpartition(": ")[2] if record.action == "reply" else ""
    lines = [name for row in _rows(draft, "groups") for name in row.split()[2:] if name in books.lines]
    postings = [row.partition(" ")[2] for row in _rows(draft, "postings")]
    rows = [*(_line(books, name) for name in lines), *map(_posting, postings)]
    return [f"{step} {_field(draft, 'party')}" + (f": {outcome}" if outcome else ""), *rows[:_MOST_ROWS]]


def _dismissal(_books: Books, record: Record) -> list[str]:
    check = _field(record, "check").replace("_", " ")
    head = f"Dismissed a finding ({check})" if check else "Dismissed"
    return [": ".join(filter(None, (head, _field(record, "text"))))]


def _step(_books: Books, record: Record) -> list[str]:
    verb = "Signed off" if record.kind == Kind.SIGN_OFF else "Waived"
    return [f"{verb} the step {_field(record, 'step')} of {month_of(record.date)}"]


def _close(_books: Books, record: Record) -> list[str]:
    transactions = count(len(_rows(record, "transactions")), "transaction")
    return [f"Closed {month_of(record.date)} with {transactions}"]


def _reopening(_books: Books, record: Record) -> list[str]:
    return [f"Reopened {', '.join(_field(record, 'months').split()) or month_of(record.date)}"]


def _renaming(_books: Books, record: Record) -> list[str]:
    return [f"Renamed {_field(record, 'from')} to {_field(record, 'to')}"]


def _undo(books: Books, record: Record) -> list[str]:
    """The first record that it names; the others are earlier versions of that one."""
    undone = books.log.get(record.replaces[0]) if record.replaces else None
    if undone is None or undone.kind in (Kind.UNDO, Kind.MCP_CALL):
        return ["Took back a record that is no longer in the log"]
    head, *details = describe(books, undone)
    return [f"Took back: {head}", *details]


def _assistant_call(books: Books, record: Record) -> list[str]:
    made = filter(None, map(books.log.get, _field(record, "records").split()[:_MOST_ROWS]))
    return [
        f"An assistant called {record.action}, {_field(record, 'text')}",
        *(describe(books, each)[0] for each in made if each.kind != Kind.MCP_CALL),
    ]


def _by_fields(_books: Books, record: Record) -> list[str]:
    short = (f"{key}: {value}" for key, value in record.fields.items() if len(str(value)) <= _LONGEST_VALUE)
    return [_field(record, "text") or ", ".join(short)]


_DESCRIBERS: dict[Kind, Callable[[Books, Record], list[str]]] = {
    Kind.STATEMENT: _statement,
    Kind.MISSING_INPUT: _dismissal,
    Kind.DECISION: _decision,
    Kind.RULE: _rule,
    Kind.BOOKING: _booking,
    Kind.GATE_VERDICT: _gate_verdict,
    Kind.PROPOSAL: _proposal,
    Kind.APPROVAL: _approval,
    Kind.ENQUIRY: _enquiry,
    Kind.BALANCE: _balance,
    Kind.FINDING: _dismissal,
    Kind.SIGN_OFF: _step,
    Kind.WAIVER: _step,
    Kind.CLOSE: _close,
    Kind.REOPEN: _reopening,
    Kind.RENAME: _renaming,
    Kind.UNDO: _undo,
    Kind.MCP_CALL: _assistant_call,
}


def _with_rows(action: str, books: Books, record: Record) -> list[str]:
    """An action with the record's first row, and then its other rows."""
    rows = [*(_line(books, row) for row in _rows(record, "lines")), *map(_posting, _rows(record, "postings"))]
    if not rows:
        return [": ".join(filter(None, (action, _field(record, "text"))))]
    more = [f"and {len(rows) - _MOST_ROWS} more"] if len(rows) > _MOST_ROWS else []
    return [f"{action}: {rows[0]}", *rows[1:_MOST_ROWS], *more]


def _line(books: Books, row: str) -> str:
    """A line as the ledger has it, or once its import is taken back, as the record does."""
    name, day, number, currency, text = [*row.split(maxsplit=4), "", "", "", ""][:5]
    if line := books.lines.get(name):
        return (
            f"bank line {line.date} {line.account} {money(line.amount, line.currency)} {line.text}".rstrip()
        )
    account = _accounts_of_lines(books).get(name, "")
    return " ".join(filter(None, ("bank line", day, account, _amount(number, currency), text)))


def _posting(row: str) -> str:
    head, *wording = (part.strip() for part in row.split("|")[:3])
    day, account, number, currency = [*head.split(), "", "", "", ""][:4]
    return f"posting {day} {account} {_amount(number, currency)} {': '.join(filter(None, wording))}".rstrip()


def _booked_postings(books: Books, record: Record) -> list[str]:
    """Where the record's transaction went, as it stands in the books today."""
    return [
        f"{'debit' if number > 0 else 'credit'} {posting.account} {money(abs(number), units.currency)}"
        for entry in _transactions_by_record(books).get(record.id, ())
        for posting in entry.postings[1:]
        if (units := posting.units) and (number := units.number)
    ]


@lru_cache(maxsize=1)
def _transactions_by_record(books: Books) -> dict[str, list[data.Transaction]]:
    found = defaultdict(list)
    for entry in books.contents.transactions:
        if BOOKED_BY in entry.meta:
            found[entry.meta[BOOKED_BY]].append(entry)
    return found


@lru_cache(maxsize=1)
def _accounts_of_lines(books: Books) -> dict[str, str]:
    """Line id -> account, for the statements that no longer count."""
    return {
        name: _field(record, "account")
        for record in books.log.records
        if record.kind == Kind.STATEMENT and record.id in books.log.ended_by
        for name in " ".join(_rows(record, "lines")).split()
    }


@lru_cache(maxsize=1)
def _enquiry_drafts(books: Books) -> dict[str, Record]:
    drafts = (each for each in books.log.records if (each.kind, each.action) == (Kind.ENQUIRY, "draft"))
    return {_field(record, "enquiry"): record for record in drafts}
