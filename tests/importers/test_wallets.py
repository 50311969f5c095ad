# ruff: noqa: E501 (a sample reads best on one line)
"""A wallet's lines are what moved its balance."""

from decimal import Decimal

import pytest

from tests.importers.samples import ends, rows, texts

WECHAT = "微信支付账单明细\n\n交易时间,交易类型,交易对方,商品,收/支,金额(元),支付方式,当前状态\n"
ALIPAY = "交易时间,交易分类,交易对方,商品说明,收/支,金额,收/付款方式,交易状态,交易订单号\n"
VENMO = "ID,Datetime,Type,Status,Note,From,To,Amount (total),Funding Source,Destination\n"
PAYPAL = "Date,Time,Name,Type,Status,Currency,Amount,Receipt ID,Balance\n"


def on_one_day(header, *lines):
    return header + "".join(f"2026-03-04 10:00:00,{line}\n" for line in lines)


def amounts(lines):
    return [str(line.amount) for line in lines]


@pytest.mark.parametrize(
    ("header", "row", "own", "elsewhere"),
    [
        (WECHAT, "商户消费,面馆,/,支出,¥25.00,零钱,支付成功", ["-25.00"], []),
        (WECHAT, "商户消费,面馆,/,支出,¥25.00,零钱通,支付成功", ["-25.00"], []),
        (WECHAT, "商户消费,面馆,/,支出,¥25.00,山川银行(0042),支付成功", [], ["-25.00"]),
        (WECHAT, "面馆-退款,面馆,/,收入,¥25.00,山川银行(0042),已全额退款", [], ["25.00"]),
        (WECHAT, "微信红包,小周,/,收入,¥8.00,/,已存入零钱", ["8.00"], []),
        (WECHAT, "零钱充值,山川银行(0042),/,/,¥80.00,山川银行(0042),充值完成", ["80.00"], []),
        (WECHAT, "零钱提现,山川银行(0042),/,/,¥80.08,山川银行(0042),提现已到账", ["-80.08"], []),
        (WECHAT, "信用卡还款,山川银行,/,/,¥70.00,零钱,支付成功", ["-70.00"], []),
        (WECHAT, "转入零钱通-来自零钱,/,/,/,¥70.00,零钱,支付成功", [], []),
        (WECHAT, "转入零钱通-来自山川银行(0042),/,/,/,¥70.00,山川银行(0042),支付成功", ["70.00"], []),
        (WECHAT, "零钱通转出-到山川银行(0042),/,/,/,¥70.00,零钱通,支付成功", ["-70.00"], []),
        (ALIPAY, "餐饮,面馆,午餐,支出,25.00,账户余额&红包,交易成功,A1", ["-25.00"], []),
        (ALIPAY, "餐饮,面馆,午餐,支出,25.00,余额,等待确认收货,A1", ["-25.00"], []),
        (ALIPAY, "餐饮,面馆,午餐,支出,25.00,花呗&优惠,交易成功,A1", [], ["-25.00"]),
        (ALIPAY, "充值缴费,电信,话费充值,支出,50.00,余额,交易成功,A1", ["-50.00"], []),
        (ALIPAY, "餐饮,面馆,午餐,支出,25.00,余额,交易关闭,A1", [], []),
        (ALIPAY, "餐饮,面馆,午餐,支出,25.00,山川银行储蓄卡(0042),交易关闭,A1", [], []),
        (ALIPAY, "退款,面馆,退款-午餐,不计收支,25.00,余额,退款成功,A1_2", ["25.00"], []),
        (ALIPAY, "账户存取,山川银行,充值-普通充值,不计收支,80.00,山川银行储蓄卡(0042),交易成功,A1", ["80.00"], []),
        (ALIPAY, "账户存取,山川银行,提现-实时提现,不计收支,80.00,余额,交易成功,A1", ["-80.00"], []),
        (ALIPAY, "投资理财,基金,余额宝-2026.03.03-收益发放,不计收支,0.12,余额宝,交易成功,A1", ["0.12"], []),
        (ALIPAY, "投资理财,余额宝,余额宝-自动转入,不计收支,50.00,账户余额,交易成功,A1", [], []),
    ],
)  # fmt: skip
def test_each_kind_of_row_goes_to_the_account_that_it_moved(read, header, row, own, elsewhere):
    statement = read(on_one_day(header, row).encode("gb18030"))
    assert (amounts(statement.lines), amounts(statement.paid_elsewhere)) == (own, elsewhere)
    assert (statement.skipped, statement.problems, statement.currency) == ((), (), "CNY")
    assert bool(statement.notes) != bool(own)


def test_a_purchase_paid_by_card_keeps_its_description_and_card(read):
    row = "商户消费,青竹面馆,牛肉面,支出,¥25.00,山川银行信用卡(0042),支付成功"
    (line,) = read(on_one_day(WECHAT, row)).paid_elsewhere
    assert (line.description, line.payee, line.card, line.row) == ("青竹面馆 牛肉面", "青竹面馆", "0042", 4)


def test_a_row_with_no_party_is_described_by_its_kind(read):
    assert texts(read(on_one_day(WECHAT, "零钱充值,/,/,/,¥80.00,山川银行(0042),充值完成"))) == ["零钱充值"]


def test_an_order_closed_by_its_refund_was_paid(read):
    refund = "退款,面馆,退款-午餐,不计收支,25.00,余额,退款成功,A1_2"
    paid, never_paid = "餐饮,面馆,午餐,支出,25.00,余额,交易关闭,A1", "餐饮,面馆,午餐,支出,25.00,,交易关闭,A0"
    assert sorted(amounts(read(on_one_day(ALIPAY, refund, paid, never_paid)).lines)) == ["-25.00", "25.00"]


@pytest.mark.parametrize(
    ("row", "reason"),
    [
        ("餐饮,面馆,午餐,支出,25.00,余额&山川银行储蓄卡(0042),交易成功,A1", "how much came from each"),
        ("其他,某人,某事,不计收支,25.00,余额,交易成功,A1", "whether the money came in or went out"),
    ],
)
def test_a_row_that_cannot_be_placed_is_reported(read, row, reason):
    statement = read(on_one_day(ALIPAY, row))
    assert (statement.lines, statement.paid_elsewhere) == ((), ())
    assert reason in statement.skipped[0].reason


def test_an_export_that_does_not_say_what_paid_is_incomplete(read):
    header = "付款时间,交易创建时间,交易对方,金额(元),收/支,资金状态\n"
    statement = read(on_one_day(header, "2026-03-04 09:59:00,面馆,25.00,支出,已支出"))
    assert rows(statement) == ["2026-03-04 -25.00"]
    assert "paid from a card" in statement.problems[0]


def test_a_layout_can_keep_a_savings_fund_apart(read, tmp_path):
    layouts = tmp_path / "layouts.toml"
    layouts.write_text(
        '[[layout]]\nhas = ["收/支", "支付方式"]\nown_funds = ["零钱"]\n'
        'columns = { direction = "收/支", funding = "支付方式" }\n',
        "utf-8",
    )
    content = on_one_day(
        WECHAT,
        "转入零钱通-来自零钱,/,/,/,¥70.00,零钱,支付成功",
        "商户消费,面馆,/,支出,¥25.00,零钱通,支付成功",
    )
    statement = read(content, layout_files=(layouts,))
    assert (amounts(statement.lines), amounts(statement.paid_elsewhere)) == (["-70.00"], ["-25.00"])


def test_venmo(read):
    statement = read(
        VENMO
        + "11,2026-03-02T10:00:00,Add Funds,Complete,,,,+ $50.00,Alder Bank *4321,Venmo balance\n"
        + "12,2026-03-03T10:00:00,Payment,Complete,Taxi,Me,Kim,- $9.00,Visa *1234,\n"
        + "13,2026-03-04T10:00:00,Payment,Complete,Lunch,Me,Kim,- $12.00,Venmo balance,\n"
        + "14,2026-03-05T10:00:00,Refund,Complete,Taxi,Kim,Me,+ $9.00,,Visa *1234\n"
        + "15,2026-03-06T10:00:00,Standard Transfer,Issued,,,,- $30.00,,Alder Bank *4321\n"
    )
    assert amounts(statement.lines) == ["50.00", "-12.00", "-30.00"]
    assert [(str(line.amount), line.card) for line in statement.paid_elsewhere] == [
        ("-9.00", "1234"),
        ("9.00", "1234"),
    ]


def test_cash_tender_never_reaches_square(read):
    statement = read("""
        Date,Gross Sales,Total Collected,Card,Cash,Other Tender,Fees,Net Total,Transaction ID,Description
        2026-03-03,$10.00,$10.00,$0.00,$10.00,$0.00,$0.00,$10.00,t1,Print
        2026-03-03,$50.00,$50.00,$30.00,$15.00,$5.00,-$1.00,$49.00,t2,Bowl
        2026-03-04,-$10.00,-$10.00,$0.00,-$10.00,$0.00,$0.00,-$10.00,t3,Print
    """)
    (line,) = statement.lines
    assert (line.amount, line.gross, line.fee, line.card) == (29, 30, 1, "")
    assert statement.notes == ('2 rows left out as not moving the balance: all of it is in "Cash".',)


@pytest.mark.parametrize("status", ["Pending", "Denied"])
@pytest.mark.parametrize("step", [1, -1])
def test_a_row_that_the_running_balance_counts_is_a_line(read, status, step):
    lines = [
        "2026-03-14,10:00:00,Birch,Payment,Completed,USD,-15.00,,-10.00\n",
        f"2026-03-14,10:00:00,,Bank Deposit,{status},USD,10.00,,0.00\n",
    ]
    statement = read(PAYPAL + "".join(lines[::step]))
    assert (amounts(statement.lines), ends(statement)) == (["-15.00", "10.00"], ("5.00", "0.00"))
    assert not any(line.pending for line in statement.lines)


def test_a_row_that_the_running_balance_does_not_count_stays_pending(read):
    statement = read(
        PAYPAL
        + "2026-03-13,10:00:00,Alder,Payment,Completed,USD,40.00,,40.00\n"
        + "2026-03-14,10:00:00,Birch,eCheck,Pending,USD,15.00,,40.00\n"
        + "2026-03-15,10:00:00,Cedar,Payment,Completed,USD,-15.00,,25.00\n"
    )
    assert [line.amount for line in statement.lines if line.pending] == [Decimal(15)]
    assert (ends(statement), statement.problems) == (("0.00", "25.00"), ())


@pytest.mark.parametrize(
    ("kind", "amount", "account", "own", "elsewhere"),
    [
        ("Sent P2P", "-$25", "Your Cash", ["-25"], []),
        ("Sent P2P", "-$25", "Visa Debit 0042", [], ["-25"]),
        ("P2P", "-$25.00", "ALDER BANK", [], ["-25.00"]),
        ("P2P", "$25.00", "Cash Balance", ["25.00"], []),
        ("Received P2P", "$25", "Visa Debit 0042", [], ["25"]),
        ("Stock Buy", "-$25.00", "Visa debit 0042", [], ["-25.00"]),
        ("Cash Card Debit", "-$25", "Visa Debit 7777", ["-25"], []),
        ("ATM Withdrawal", "-$25", "Visa Debit 7777", ["-25"], []),
        ("", "$25", "Visa Debit 7777", ["25"], []),
        ("Deposits", "$25.00", "Visa debit 0042", ["25.00"], []),
        ("Withdrawal", "-$25.00", "ALDER BANK", ["-25.00"], []),
        ("Bitcoin Buy", "-$25", "Your Cash", ["-25"], []),
        ("Bitcoin Withdrawal", "-$25", "Your Cash", [], []),
    ],
)
def test_cash_app_lines_are_what_moved_the_cash_balance(read, kind, amount, account, own, elsewhere):
    statement = read(
        "Transaction ID,Date,Transaction Type,Currency,Amount,Fee,Net Amount,Asset Type,Asset Price,Asset Amount,Status,Notes,Name of sender/receiver,Account\n"
        f"a1,2026-03-04 10:00:00 EST,{kind},USD,{amount},$0,{amount},,,,COMPLETE,lunch,Pat,{account}\n"
    )
    assert (amounts(statement.lines), amounts(statement.paid_elsewhere)) == (own, elsewhere)
    assert (statement.skipped, statement.problems) == ((), ())
    assert all(line.description == "Pat lunch" for line in statement.lines)
