"""`--redact`: the one function that every result and error passes through.

It builds its output from what it knows to be safe. A key that is not listed here is left out, and so is a
value of another type than its key should have, so that a field added elsewhere can't leak.
"""

import base64
import datetime
import hmac
import re
from collections.abc import Mapping
from decimal import Decimal
from typing import get_args

from beanrecon.actions import triage
from beanrecon.actions.booking import queue_log
from beanrecon.actions.booking.doubts import DoubtKind
from beanrecon.books import Books
from beanrecon.core.errors import Refusal
from beanrecon.core.parties import party_key
from beanrecon.core.rows import Bucket
from beanrecon.invoices.payment_gate import Verdict
from beanrecon.matching.explain import CLUE_KINDS
from beanrecon.reconcile import proof
from beanrecon.reconcile.cases import cases_of
from beanrecon.reconcile.problems import ProblemKind

ERRORS = {
    "refused": "Refused. The reason is withheld; for a tool that writes, the user finds it in the audit log.",
    "invalid_arguments": "The arguments don't fit the tool's schema.",
    "unknown_tool": "There is no such tool.",
    "failed": "beanrecon failed. The cause is withheld.",
}


def _set(text: str) -> frozenset[str]:
    return frozenset(text.split())


_NESTED = _set(
    "incomplete summary proofs items groups bank ledger alternatives differences row group clues near_misses "
    "line invoices details"
)
_COUNTS = _set("total next_offset skipped_rows bank_lines ledger_lines needs_review") | set(Bucket)
_COUNTS |= {f"{key}_total" for key in _NESTED}
_AMOUNTS = _set(
    "amount difference total due statement_balance deposits_in_transit outstanding_payments adjusted_bank "
    "book_balance not_booked missing_earlier adjusted_books opening_difference unexplained"
)
_MEASURES = _set("confidence weight matched_ratio")
_FLAGS = _set("complete review booked bill draft")
_WORDS: dict[str, frozenset[str]] = {
    "bucket": frozenset(Bucket),
    "verdict": frozenset(Verdict),
    "held": frozenset(DoubtKind),
    "kind": frozenset((*get_args(ProblemKind), *CLUE_KINDS, *queue_log.KINDS)),
    "status": frozenset(("pending", proof.TIES, proof.DOES_NOT_TIE, proof.NOT_CHECKED)),
    "classification": frozenset(triage.CLASSIFICATIONS),
    "action": frozenset(triage.ACTIONS),
}
_IDS = _set("id case groups line")
# Any other letters before a number may be a name (IBM-42) or a month (MAR-2026).
_LABEL = re.compile(r"(ADJ|BILL|CHK|CHQ|CN|DEP|FEE|INV|JE|ORD|PAY|PMT|PO|REF|RFD|TRF|TXN)-[0-9]+")


def redact(result: Mapping[str, object], secret: bytes, start: datetime.date) -> dict[str, object]:
    """All that gets out: amounts, currencies, days from `start`, shapes, pseudonyms and fixed words."""
    if "error" in result:
        code = next((each for each in ERRORS if each == result["error"]), "failed")
        return {"error": code, "message": ERRORS[code]}
    left: dict[str, object] = {}
    for key, value in result.items():
        if key in _NESTED and isinstance(value, Mapping):
            left[key] = redact(value, secret, start)
        elif key in _NESTED and isinstance(value, list):
            left[key] = [
                redact(each, secret, start)
                if isinstance(each, Mapping)
                else pseudonym(secret, "id", str(each))
                for each in value
            ]
        elif key in ("date", "as_of") and type(value) is datetime.date:
            left["day"] = (value - start).days
        elif isinstance(value, str):
            left |= _of_text(key, value, secret) if value else {}
        elif _is_a_figure(key, value):
            left[key] = value
    return left


def _of_text(key: str, text: str, secret: bytes) -> dict[str, str]:
    if key in _IDS:
        return {key: pseudonym(secret, "id", text)}
    if key in ("party", "payee"):
        return {"party": pseudonym(secret, "party", party_key(text))}
    if key == "account":
        return {key: pseudonym(secret, key, text)}
    if key == "currency":  # a commodity can be named after anything
        return {key: text if re.fullmatch("[A-Z]{3}", text) else pseudonym(secret, key, text)}
    if key in ("description", "number"):
        return {"label": f"{found[1]}-<n>" if (found := _LABEL.fullmatch(text)) else "unknown"}
    return {key: text} if text in _WORDS.get(key, ()) else {}


def _is_a_figure(key: str, value: object) -> bool:
    kinds: dict[type, frozenset[str]] = {
        int: _COUNTS | _MEASURES,
        Decimal: _AMOUNTS | _MEASURES,
        float: _MEASURES,
        bool: _FLAGS,
        type(None): _COUNTS | _AMOUNTS,
    }
    return key in kinds.get(type(value), ())


def pseudonym(secret: bytes, kind: str, name: str) -> str:
    """A name that stays the same, and that can't be worked out or checked without the secret."""
    keyed = hmac.digest(secret, f"{kind}\n{name}".encode(errors="replace"), "sha256")
    return f"{kind}_{base64.b32encode(keyed[:10]).decode().lower()}"


def real_id(books: Books, secret: bytes, given: str) -> str:
    """The id behind a pseudonym. A real id is not taken: that would confirm a guess at a row's content."""
    rows = (*books.postings, *books.group_of)
    names = (*books.groups_by_id, *(case.id for case in cases_of(books.groups)), *(row.id for row in rows))
    for name in names:
        if pseudonym(secret, "id", name) == given:
            return name
    raise Refusal(f"{given!r} is not the pseudonym of a case, a group or a row.")
