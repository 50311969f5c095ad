"""Every front end takes the answers from one list."""

import re
from pathlib import Path

from beanrecon.actions import answers, triage
from beanrecon.actions.answers import ANSWERS, AnswerType, Offer, choices_for
from beanrecon.actions.deciding import decisions
from tests.ledgers import run, txn


def test_no_key_is_shared_or_taken_by_a_front_end():
    keys = [each.key for each in ANSWERS.values() if each.key]
    assert len(set(keys)) == len(keys)
    assert not set(keys) & set("fgjklmnpqrstuw")


def test_help_and_the_manual_name_every_answer():
    manual = (Path(__file__).parents[2] / "docs/reference/deciding.md").read_text(encoding="utf-8")
    usage = run("decide", "--help", code=0).stdout
    for name, answer in ANSWERS.items():
        assert re.search(rf"^ +{name} .*{re.escape(answer.help[:20])}", usage, re.MULTILINE)
        assert re.search(
            rf"^\| `{name}\b[^|]*\| {f'`{answer.key}`' if answer.key else ''}", manual, re.MULTILINE
        )


def test_an_assistant_proposes_only_answers_that_a_person_approves():
    assert set(triage.ACTIONS) == {"confirm", "reject", "accept", "outstanding", "book", "none"}


def test_a_new_answer_needs_only_its_entry(ledger, monkeypatch):
    ignore = AnswerType(
        name="ignore",
        help="Leave it.",
        key="i",
        effect="ignore {}",
        done="Ignored",
        offers=lambda group: iter([Offer("Ignore it")]),
        apply=lambda books, group, answer: decisions.confirm(books, group, answer.why),
    )
    monkeypatch.setitem(answers.ANSWERS, "ignore", ignore)
    books = ledger(txn("2026-03-01", "Rent", -1200))
    books.statement("2026-03-01,RENT,-1200.00\n2026-03-31,FEE,-3.00")
    [group] = [each for each in books.books().groups if each.review]
    assert choices_for(group)[-1].words == "ignore"
    assert "[i] Ignore it" in run("review", books.path, input="i\n", code=0).stdout
    assert books.books().log.records[-1].text("answer") == "ignore"
