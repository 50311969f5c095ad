"""Imports, decisions, bookings and undos in any order keep the ledger loading and every row in one group."""

import datetime
import tempfile
from collections import Counter

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule

from tests.ledgers import BANK, CARD, Ledger, txn

days = st.integers(0, 20).map(lambda days: datetime.date(2026, 3, 1) + datetime.timedelta(days))
amounts = st.sampled_from(["-45.00", "-45.10", "45.00", "-90.00", "100.00"])
texts = st.sampled_from(["Zoom", "Acme", "Card payment"])
accounts = st.sampled_from([BANK, BANK, CARD])
picks = st.integers(0, 99)
answers = ["confirm", "reject", "pick 1", "accept", "outstanding", "book", "void", "correct", "drop", "undo"]
answers += ["book Expenses:Fees", "book Expenses:Fees --rule", "confirm --rule"]


class Bookkeeping(RuleBasedStateMachine):
    @initialize(entries=st.lists(st.tuples(days, texts, amounts, accounts), max_size=6))
    def start(self, entries):
        self.folder = tempfile.TemporaryDirectory()
        self.ledger = Ledger(self.folder.name, "".join(txn(*entry) for entry in entries))
        self.import_rows([entry[:3] for entry in entries[::2]] or [("2026-03-02", "Zoom", "-45.00")], BANK)

    def teardown(self):
        if hasattr(self, "folder"):
            self.folder.cleanup()

    def attempt(self, command, *words):
        """A command may be refused, and then it writes nothing."""
        before = self.ledger.snapshot()
        if self.ledger.run(command, *words, code=(0, 1, 2)).exit_code == 2:
            assert self.ledger.snapshot() == before

    @rule(rows=st.lists(st.tuples(days, texts, amounts), min_size=1, max_size=4), account=accounts)
    def import_rows(self, rows, account):
        text = "\n".join(",".join(map(str, row)) for row in rows)
        # The very file that another account has is refused, so each account's has a header of its own.
        header = "Date,Description,Amount" if account == BANK else "Date,Details,Amount"
        self.ledger.statement(text, "--signs", "as-is", account=account, header=header)

    @rule(pick=picks, answer=st.sampled_from(answers))
    def decide(self, pick, answer):
        if groups := [group for group in self.books.groups if group.review] or self.books.groups:
            self.attempt("decide", groups[pick % len(groups)].id, *answer.split())

    @rule(one=picks, other=picks)
    def pair(self, one, other):
        if rows := sorted(row.id for row in self.books.group_of):
            self.attempt("decide", rows[one % len(rows)], "pair", rows[other % len(rows)])

    @rule()
    def book(self):
        self.attempt("book", "--apply")

    @rule(pick=picks)
    def undo(self, pick):
        records = self.books.log.records
        self.attempt("decide", records[pick % len(records)].id, "undo")

    @invariant()
    def loads_with_every_row_in_one_group(self):
        books = self.books = self.ledger.books()
        assert not books.errors
        placed = Counter(row for group in books.groups for row in group.bank + group.books)
        lines = [line for line in books.lines.values() if line.id not in books.dropped]
        assert placed == Counter([*lines, *books.postings])
        for proof in books.proofs:
            bank = sum(
                line.amount for line in books.coverage[proof.account, "USD"].lines if line.date <= proof.as_of
            )
            assert bank + proof.deposits_in_transit + proof.outstanding_payments == proof.adjusted_books


TestBookkeeping = Bookkeeping.TestCase
TestBookkeeping.settings = settings(max_examples=25, stateful_step_count=12)
