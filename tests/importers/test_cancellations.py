"""A cancelled row is never a charge, and a refund is never left out, whatever the column is called."""

import pytest

CHARGES = ["-4500", "-12000"]


@pytest.fixture
def card(read):
    """A Korean card's amounts and reported rows, for two charges and some more rows."""

    def card(title, usual, *more):
        rows = [f"2026-03-02,카페,4500,101,{usual}", f"2026-03-03,서점,12000,102,{usual}"]
        rows += [f"2026-03-05,{row}" for row in more]
        text = f"이용일,가맹점명,이용금액,승인번호,{title}\n" + "\n".join(rows) + "\n"
        statement = read(text, liability=True, signs="flipped")
        return [str(line.amount) for line in statement.lines], [row.row for row in statement.skipped]

    return card


@pytest.mark.parametrize(
    ("title", "usual", "mark"),
    [
        ("상태", "정상", "취소"),
        ("승인구분", "전표매입", "승인취소"),
        ("처리현황", "", "전체취소"),
        ("처리현황", "승인", "거절"),
        ("취소여부", "N", "Y"),
        ("취소여부", "X", "O"),
        ("취소여부", "-", "취소"),
        ("취소일자", "", "2026-03-06"),
    ],
)
def test_a_purchase_that_was_called_off_is_left_out(card, title, usual, mark):
    assert card(title, usual, f"식당,30000,103,{mark}") == (CHARGES, [])
    assert card(title, usual, f"서점,12000,103,{mark}") == (CHARGES, [])  # bought again, under another number


@pytest.mark.parametrize("title", ["상태", "구분", "승인구분", "취소여부", "비고"])
def test_a_refund_marked_as_a_cancellation_is_a_line(card, title):
    assert card(title, "정상", "서점,-12000,102,취소") == ([*CHARGES, "12000"], [])
    assert card(title, "정상", "서점,-2000,102,부분취소") == ([*CHARGES, "2000"], [])
    assert card(title, "정상", "식당,-30000,77,취소") == ([*CHARGES, "30000"], [])  # of an earlier month
    both = card(title, "정상", "식당,30000,103,취소", "식당,-30000,103,취소")
    assert both == ([*CHARGES, "-30000", "30000"], [])


@pytest.mark.parametrize(
    ("title", "usual", "row"),
    [
        ("상태", "정상", "서점,12000,102,취소"),  # a refund without a sign?
        ("상태", "정상", "식당,30000,103,부분취소"),
        ("Outcome", "Approved", "서점,-12000,102,Voided"),
        ("구분", "승인", "식당,30000,103,취소"),
        ("이용구분", "일시불", "식당,30000,103,승인취소"),
        ("비고", "", "식당,30000,103,취소"),
        ("취소여부", "", "식당,30000,103,X"),
    ],
)
def test_a_cancelled_row_that_may_have_moved_money_is_reported(card, title, usual, row):
    assert card(title, usual, row) == (CHARGES, [4])


@pytest.mark.parametrize(
    ("title", "usual", "mark", "reported"),
    [
        ("Outcome", "Approved", "Declined", False),
        ("Outcome", "Approved", "Not approved", False),
        ("Outcome", "Chip", "Declined", True),
        ("Cancelled", "false", "true", False),
        ("Ergebnis", "Ausgeführt", "Storniert", False),
        ("Итог", "Успешно", "Отказ", False),
        ("備考欄", "", "取消", False),
        ("结果", "成功", "撤销", False),
        ("Wynik", "Karta", "Odrzucono", True),
    ],
)
def test_a_mark_under_an_unknown_name_is_seen_in_any_language(read, title, usual, mark, reported):
    rows = f"2026-03-02,A,-1.00,{usual}\n2026-03-03,B,-2.00,{mark}\n2026-03-04,C,-4.00,{usual}\n"
    statement = read(f"Date,Description,Amount,{title}\n{rows}")
    assert [line.description for line in statement.lines] == ["A", "C"]
    [said] = [row.reason for row in statement.skipped] if reported else statement.notes
    assert f'"{title}" is "{mark}"' in said


def test_a_marked_row_that_the_balance_counts_is_a_line(read):
    rows = "2026-03-02,A,-1.00,9.00,Chip\n2026-03-03,B,-2.00,7.00,Declined\n2026-03-04,C,-4.00,3.00,Chip\n"
    statement = read(f"Date,Description,Amount,Balance,Channel\n{rows}")
    assert (len(statement.lines), statement.skipped, statement.problems) == (3, (), ())


def test_a_description_is_no_mark(read):
    rows = "2026-03-02,Void,-1.00,Card\n2026-03-03,Bank,-2.00,Declined payment fee\n"
    assert len(read(f"Date,Description,Amount,Type\n{rows}").lines) == 2
