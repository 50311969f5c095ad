"""The plugin runs inside bean-check, Fava and users' scripts, and leaves them as it found them."""

import dataclasses
import gc
import pickle
import sys
import weakref

import pytest
from beancount import loader

from beanrecon.books import PluginResult, books_of, load_books
from tests.ledgers import txn


@pytest.fixture
def path(ledger):
    books = ledger(txn("2026-03-01", "Rent", -1200))
    books.statement("2026-03-01,RENT,-1200.00")
    return str(books.path)


@pytest.mark.parametrize("program", ["bean-check", "fava"])
def test_the_collector_is_left_running_and_nothing_is_frozen(path, program, monkeypatch):
    monkeypatch.setattr(sys, "argv", [program])
    frozen = gc.get_freeze_count()
    loader.load_file(path)
    assert gc.isenabled()
    assert gc.get_freeze_count() == frozen


def test_the_books_are_freed_with_the_load(path):
    loaded = loader.load_file(path)
    books = weakref.ref(loaded[2][PluginResult.KEY].books)
    del loaded
    gc.collect()
    assert books() is None


def test_statements_are_freed_without_waiting_for_the_collector(ledger):
    made = ledger(txn("2026-03-01", "Rent", -1200))
    made.statement("2026-03-01,RENT,-1200.00", "--closing-balance", "-1200.00")
    books = load_books(made.path)
    assert [proof.month for proof in books.proofs] == ["2026-03"]
    statement = weakref.ref(books.statements[0])
    del books
    assert statement() is None


def test_a_front_end_takes_over_the_plugins_groups(path):
    entries, errors, options = loader.load_file(path)
    assert (
        books_of(entries, errors, options).unordered_groups
        is options[PluginResult.KEY].books.unordered_groups
    )


def test_a_cached_load_holds_no_books_and_is_reconciled_again(path):
    entries, errors, options = pickle.loads(pickle.dumps(loader.load_file(path)))
    assert options[PluginResult.KEY].books is None
    assert [group.bucket for group in books_of(entries, errors, options).groups] == ["matched"]


def test_books_cannot_be_changed(path):
    with pytest.raises(dataclasses.FrozenInstanceError):
        books_of(*loader.load_file(path)).entries = []
