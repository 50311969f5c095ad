"""A query that would never end, or would fill the memory, is refused, and the server goes on."""

import pytest

from beanrecon.mcp import query_process
from tests.ledgers import txn
from tests.mcp.assistant import Assistant

COUNT = "query", {"text": "SELECT count(*) WHERE narration ~ 'cleaning'"}


@pytest.fixture
def refusal(ledger):
    """The message that a query is refused with, once the same server has answered the next call."""
    books = ledger(txn("2026-03-02", "Monthly payment for office cleaning and window washing, March", -1))

    def ask(text):
        refused, following = Assistant(books.path).calls([("query", {"text": text}), COUNT])
        assert (refused["error"], following["items"]) == ("refused", [[2]])
        return refused["message"]

    return ask


def test_a_pattern_that_backtracks_is_stopped(refusal, monkeypatch):
    def backtracking_gets_no_time(query):
        monkeypatch.setattr(query_process, "SECONDS", 600 if "count" in query.text else 0.5)
        return query_process.run_limited(query)

    monkeypatch.setattr("beanrecon.mcp.figures.run_limited", backtracking_gets_no_time)
    assert "stopped after 0.5 seconds" in refusal(r"SELECT date WHERE narration ~ '^(\w+ ?)+$'")


def test_a_query_that_fills_the_memory_is_stopped(refusal, monkeypatch):
    monkeypatch.setattr(query_process, "SECONDS", 600)
    monkeypatch.setattr(query_process, "EXTRA_BYTES", 10**7)
    text = "narration"
    for _ in range(4):  # 61 * 100 ** 4 characters in the end
        text = f"subst('.', '{'x' * 100}', {text})"
    assert "too much memory" in refusal(f"SELECT length({text})")


def test_a_result_that_is_too_long_is_refused(refusal):
    assert "longer than 1,000,000 characters" in refusal("SELECT decimal('1e900000')")


def test_a_mistake_in_a_query_is_named(refusal):
    assert "Its columns are" in refusal("SELECT nonesuch")
