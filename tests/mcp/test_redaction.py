"""Under --redact, nothing that names or dates anything gets out."""

import datetime
import json
import re
import tempfile
from decimal import Decimal
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from beanrecon.core.errors import Refusal
from beanrecon.mcp.redaction import redact
from beanrecon.mcp.secret import default_file, read_secret
from beanrecon.mcp.session import TOOLS
from tests.ledgers import HEADER, Ledger, txn
from tests.mcp.assistant import SECRET, Assistant, logged, shop

START = datetime.date(2026, 3, 1)
NAMES = st.text("bcdfghjklmnpqrstvwxzéß", min_size=6, max_size=9).map(lambda text: f"Q{text}")


def everything(call):
    """Every tool's results and errors, on every id that gets out."""
    listed = call.calls([("reconcile", {"everything": True}), ("open_cases", {})])
    ids = sorted(set(re.findall(r"id_[a-z2-7]+", json.dumps(listed))))
    triage = {"classification": "fee", "confidence": 0.5, "action": "book"}
    calls = [(name, {"id": each}) for each in ids for name in ("explain", "matching_invoices")]
    for each in (call.line("500.00"), call.line("100.00"), listed[1]["items"][0]["id"], "0"):
        calls += [("escalate", {"id": each, "reason": "Odd"}), ("triage_case", {"id": each, **triage})]
        calls += [("book_payment", {"id": each})]
    calls += [(name, arguments) for name in TOOLS for arguments in ({}, {"month": "2026-03"})]
    return listed + call.calls(calls)


@settings(max_examples=6)
@given(st.lists(NAMES, min_size=6, max_size=6, unique=True), st.dates(START, datetime.date(2090, 1, 1)))
def test_no_name_memo_path_date_or_id_gets_out(names, day):
    party, memo, bank, folder, file, number = names
    with tempfile.TemporaryDirectory(folder) as place:
        account = f"Assets:{bank}"
        bill = f'\n{day} * "{party}" "{memo}"\n  invoice: "{number}-1"\n  Assets:Receivable 500.00 USD\n'
        text = f"{bill}  Income:Sales\n" + txn(day, memo, "-49.10", account, payee=party) * 2
        text += txn(day, f"An error in {memo}", "-1.00", account, f"Expenses:{party}")
        books = Ledger(place, text, header=f"{HEADER}2010-01-01 open {account}\n")
        rows = [
            f"{party} {memo},-49.10",
            f"{party} {number}-1,500.00",
            f"{memo} {day},100.00",
            f"{memo},{file}",
        ]
        books.statement("\n".join(f"{day},{row}" for row in rows), account=account, name=f"{file}.csv")
        call = Assistant(books.path, secret=SECRET)
        results = everything(call)
        offered = [tool.model_dump_json() for tool in call.tools().values()]
    out = json.dumps(results, ensure_ascii=False).casefold()
    assert '"500.00"' in out and '"skipped_rows": 1' in out and '"error": "refused"' in out
    for name in (*names, "beancount", "tmp/", "assets", "receivable", str(day.year), day.strftime("%B")):
        assert name.casefold() not in out
    assert not any(name in text for name in names for text in offered)
    assert not re.search(r"\d\d-\d\d|[\"' ][0-9a-f]{8}", out)


KEYS = NAMES | st.from_regex(
    "id|items|line|groups|date|amount|kind|error|total|currency|number", fullmatch=True
)


@given(
    st.recursive(
        st.one_of(NAMES, st.dates(), st.just(Path("/Qpath"))),
        lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=4),
        max_leaves=10,
    )
)
def test_a_field_of_any_name_and_shape_gives_nothing_away(value):
    out = json.dumps(redact({"items": [value], "row": value}, SECRET, START))
    assert "Q" not in out and not re.search(r"\d-\d", out)


@pytest.mark.parametrize(
    ("text", "label"),
    [("ADJ-0090", "ADJ-<n>"), ("IBM-42", "unknown"), ("MAR-2026", "unknown"), ("ADJ-1 Alder", "unknown")],
)
def test_what_is_left_of_a_row(text, label):
    row = {"date": datetime.date(2026, 2, 27), "amount": Decimal(5), "currency": "USD", "description": text}
    left = redact(row | {"file": "a", "line": 3}, SECRET, START)
    assert left == {"day": -2, "amount": 5, "currency": "USD", "label": label}


def test_pseudonyms_are_stable_keyed_and_the_only_ids_taken(tmp_path):
    books = shop(tmp_path)
    one, same, other = (Assistant(books.path, secret=key) for key in (SECRET, SECRET, b"t" * 32))
    assert one.line("500.00") != other.line("500.00")
    assert one("book_payment", id=Assistant(books.path).line("500.00"))["error"] == "refused"
    assert same("book_payment", id=one.line("500.00"))["booked"]


def test_tools_that_need_names_are_neither_offered_nor_run(tmp_path):
    books = shop(tmp_path)
    call = Assistant(books.path, secret=SECRET)
    assert not {"query", "audit_log", "spending", "import_statement", "draft_invoice"} & call.tools().keys()
    assert call("draft_invoice", order="ORD-7", reason="Due")["error"] == "unknown_tool"
    assert call("reconcile", month="2026-03")["error"] == "invalid_arguments"
    assert logged(books) == [("draft_invoice", "refused")]


def test_an_unexpected_exception_gives_nothing_away(tmp_path, monkeypatch, caplog):
    call = Assistant(shop(tmp_path).path, secret=SECRET)
    monkeypatch.setattr("beanrecon.mcp.reading.report", lambda *_: {}["Alder Foods"])
    result = call("reconcile")
    assert result["error"] == "failed" and "KeyError" in caplog.text
    assert "Alder" not in json.dumps(result) + caplog.text


def test_the_secret_is_made_once_and_kept_out_of_the_repository(tmp_path):
    ledger, key = tmp_path / "repository" / "books" / "main.beancount", tmp_path / "away" / "key"
    (tmp_path / "repository" / ".git").mkdir(parents=True)
    assert read_secret(key, ledger) == read_secret(key, ledger) != read_secret(key.with_name("other"), ledger)
    assert key.stat().st_mode & 0o777 == 0o600
    (tmp_path / "link").symlink_to(tmp_path / "repository")
    key.write_text("short")
    for file in (ledger.with_name("key"), tmp_path / "repository" / "key", tmp_path / "link" / "key", key):
        with pytest.raises(Refusal):
            read_secret(file, ledger)


def test_a_ledger_in_the_home_folder_can_use_the_default_secret(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.delenv("XDG_CONFIG_HOME", raising=False)
    assert len(read_secret(default_file(), tmp_path / "main.beancount")) == 64


@pytest.mark.parametrize("kind", ["structure", "closed", "voided", "gap"])
def test_the_kind_of_a_clue_or_of_missing_input_gets_out(kind):
    assert redact({"kind": kind}, SECRET, START) == {"kind": kind}
