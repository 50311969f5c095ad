from beanrecon.matching import explain as explaining
from beanrecon.matching.explain import explain_row
from beanrecon.matching.matcher import match
from tests.ledgers import txn
from tests.matching.rows import pool, row


def explain(given, row):
    [group] = [each for each in match([given]) if row in each.bank + each.books]
    return explain_row([given], row, {row: group})


def why_not(bank, books):
    given = pool(bank, books)
    return {miss.row.text: miss.why_not for miss in explain(given, given.bank[0]).near_misses}


def test_the_evidence_on_a_pair():
    given = pool("14 -800 CHECK 2004 TARN", "10 -800 Tarn | Cheque 2004")
    found = explain(given, given.books[0])
    assert found.group.bank == tuple(given.bank)
    assert {clue.kind for clue in found.clues if clue.weight > 1} == {"amount", "words", "numbers"}
    assert explain_row([given], row("1 5 Absent"), {}).clues == ()


def test_each_near_miss_says_what_stands_against_it():
    found = why_not(
        "14 -80 TARN; 20 -80 TARN",
        """13 -80 Tarn | chosen; 19 -80 Tarn | taken; 14 -80 Halden | stranger; -40 -80 Tarn | old
        13 -70 Tarn | other amount; 3 -7.13 Halden | unrelated""",
    )
    assert set(found) == {"taken", "stranger", "old", "other amount"}
    assert "is in group" in found["taken"]
    assert "not to Halden" in found["stranger"]
    assert "before the first statement" in found["old"]
    assert "cheque numbers differ" in why_not("14 -80 CHECK 101", "13 -80 Cheque 102")["Cheque 102"]


def test_the_command(ledger):
    books = ledger(txn("2026-03-10", "Cheque 2004", -800) + txn("2026-03-12", "Cheque 2005", -800))
    books.statement("2026-03-14,CHECK 2004,-800")
    [group] = books.groups("timing")
    for name in (group["id"], group["bank"][0]["id"][:6]):
        found = books.json("explain", name, code=0)
        assert (found["group"]["id"], found["row"]["description"]) == (group["id"], "CHECK 2004")
        assert [miss["row"]["description"] for miss in found["near_misses"]] == ["Cheque 2005"]
        assert found["clues"][-1]["text"] == "Cheque number 2004 is on both sides."
    assert "The cheque numbers differ (2004 and 2005)." in books.run("explain", group["id"], code=0).output
    assert "has the id 'zz'" in books.run("explain", "zz", code=2).output


def test_a_decided_group_is_explained_by_its_decision(ledger):
    books = ledger(txn("2026-03-10", "Tarn", -40) + txn("2026-03-10", "Tarn", -60))
    books.statement("2026-03-11,TARN,-100")
    [group] = books.groups("split")
    books.run("decide", group["id"], "confirm")
    found = books.json("explain", group["id"], code=0)
    assert found["group"]["settled_by"]
    assert found["near_misses"] == []


def test_a_large_pool_gives_the_same_evidence_from_the_rows_near_by(monkeypatch):
    given = pool(
        "14 -800 CHECK 2004; 15 -31.17 OSTRA GRILL; 100 -800 CHECK 2950; 120 -45.20 TARN; 150 -14.20 GYM",
        "10 -800 Tarn | Cheque 2004; 15 -31.17 Ostra Grill | Dinner; 90 -810 Tarn | Cheque 2004; "
        "98 -800 Tarn | Cheque 2950; 119 -45.20 Tarn | Parts; 149 -12.35 Gym |",
    )
    group_of = {row: group for group in match([given]) for row in group.bank + group.books}

    def evidence():
        found = [explain_row([given], row, group_of) for row in (*given.bank, *given.books)]
        # Only the weights of a group that needs review are kept, and the others are learned again.
        clues = [each.clues if each.group.review else [clue.text for clue in each.clues] for each in found]
        misses = [[(miss.row, miss.why_not) for miss in each.near_misses] for each in found]
        return list(zip(clues, misses, strict=True))

    whole = evidence()
    assert any(group.review for group in group_of.values())
    monkeypatch.setattr(explaining, "MATCHED_WHOLE", 0)
    assert evidence() == whole
    assert {miss.text for miss, _ in whole[0][1]} == {"Cheque 2004", "Cheque 2950"}
