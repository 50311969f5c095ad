# ruff: noqa: E501 (a sample reads best on one line)
"""Known layouts. Each sample was written for these tests from the bank's column names."""

from decimal import Decimal

import pytest

from beanrecon_importers.model import Question, StatementError
from beanrecon_importers.tables.layouts import known_layouts
from tests.importers.samples import rows

# In each, 12.50 goes out on 4 March 2026, and only the layout tells that date or that sign.
SAMPLES = {
    "Chase checking": "Details,Posting Date,Description,Amount,Type,Balance,Check or Slip #\nDEBIT,03/04/2026,CAFE,-12.50,DEBIT_CARD,87.50,,",
    "Chase card": "Transaction Date,Post Date,Description,Category,Type,Amount,Memo\n03/02/2026,03/04/2026,CAFE,Food,Sale,-12.50,",
    "Bank of America checking": "Date,Description,Amount,Running Bal.\n03/04/2026,CAFE,-12.50,87.50",
    "Bank of America card": "Posted Date,Reference Number,Payee,Address,Amount\n03/04/2026,240001,CAFE,SALEM OR,-12.50",
    "Wells Fargo": '"03/04/2026","-12.50","*","","CAFE"',
    "Citi": "Status,Date,Description,Debit,Credit,Member Name\nCleared,03/04/2026,CAFE,12.50,,HOLDER",
    "Capital One card": "Transaction Date,Posted Date,Card No.,Description,Category,Debit,Credit\n03/02/2026,03/04/2026,1234,CAFE,Dining,12.50,",
    "Capital One 360": "Account Number,Transaction Date,Transaction Amount,Transaction Type,Transaction Description,Balance\n1234,03/04/26,12.50,Debit,CAFE,87.50",
    "American Express, with details (US)": "Date,Description,Amount,Extended Details,Appears On Your Statement As,Address,City/State,Zip Code\n03/04/2026,CAFE,12.50,,CAFE,,SALEM,97301",
    "American Express, with details": "Date,Description,Amount,Appears On Your Statement As,Town/City,Postcode\n2026-03-04,CAFE,12.50,CAFE,YORK,YO1",
    "American Express": "Date,Description,Card Member,Account #,Amount\n2026-03-04,CAFE,HOLDER,-41007,12.50",
    "Discover": "Trans. Date,Post Date,Description,Amount,Category\n03/02/2026,03/04/2026,CAFE,12.50,Restaurants",
    "Apple Card": "Transaction Date,Clearing Date,Description,Merchant,Category,Type,Amount (USD)\n03/02/2026,03/04/2026,CAFE,Cafe,Food,Purchase,12.50",
    "Schwab checking": "Date,Status,Type,CheckNumber,Description,Withdrawal,Deposit,RunningBalance\n03/04/2026,Posted,VISA,,CAFE,$12.50,,$87.50",
    "Schwab checking, older": "Date,Type,Check #,Description,Withdrawal (-),Deposit (+),RunningBalance\n03/04/2026,VISA,,CAFE,$12.50,,$87.50",
    "Mercury": "Date (UTC),Description,Amount,Status,Bank Description\n03-04-2026,Cafe,-12.50,Sent,CAFE\n03-05-2026,Cafe,-1.00,Failed,CAFE",
    "Cash App": "Date,Transaction Type,Currency,Amount,Fee,Net Amount,Asset Type,Status,Notes,Name of sender/receiver,Account\n2026-03-04 10:00:00 EST,P2P,USD,-$12.50,$0.00,-$12.50,,COMPLETE,CAFE,Pat,Cash Balance",
    "Wise statement": "TransferWise ID,Date,Amount,Currency,Description,Running Balance,Total fees\nCARD-1,04-03-2026,-12.50,EUR,CAFE,87.50,0.30",
    "Revolut": "Type,Product,Started Date,Completed Date,Description,Amount,Fee,Currency,State,Balance\nCARD_PAYMENT,Current,2026-03-02 10:00:00,2026-03-04 09:00:00,CAFE,-12.00,0.50,EUR,COMPLETED,87.50",
    "Revolut Business": "Date started (UTC),Date completed (UTC),Description,Orig currency,Orig amount,Payment currency,Amount,Fee,Balance\n2026-03-02,2026-03-04,CAFE,USD,14.00,EUR,-12.00,-0.50,87.50",
    "PayPal, with balance impact": "Date,Name,Type,Status,Currency,Gross,Fee,Net,Balance Impact\n2026-03-04,CAFE,Payment,Pending,USD,-12.00,-0.50,-12.50,Debit\n2026-03-04,CAFE,General Authorization,Completed,USD,-12.00,0.00,-12.00,Memo",
    "PayPal, in German": "Datum,Name,Typ,Währung,Brutto,Gebühr,Netto,Auswirkung auf Guthaben\n04.03.2026,CAFE,Zahlung,EUR,-12.00,-0.50,-12.50,Soll\n04.03.2026,CAFE,Autorisierung,EUR,-12.00,0.00,-12.00,Memo",
    "PayPal": "Date,Time,Name,Type,Currency,Gross,Fee,Net,Transaction ID\n2026-03-04,10:00:00,CAFE,Payment,USD,-12.00,-0.50,-12.50,A1\n2026-03-04,10:00:00,CAFE,Shopping Cart Item,USD,12.00,,12.00,A1",
    "PayPal, short": "Date,Time,Name,Type,Status,Amount,Receipt ID,Balance\n2026-03-04,10:00:00,CAFE,Payment,Completed,-12.50,,87.50",
    "Venmo": "ID,Datetime,Type,Status,Note,From,To,Amount (total),Funding Source\n1,2026-03-04T10:00:00,Payment,Complete,CAFE,A,B,- $12.50,Venmo balance\n2,2026-03-05T10:00:00,Payment,Complete,Taxi,A,B,- $9.00,Visa *1234",
    "WeChat Pay": "交易时间,交易类型,交易对方,商品,收/支,金额(元),支付方式,当前状态\n2026-03-04 10:00:00,商户消费,CAFE,/,支出,¥12.50,零钱,支付成功",
    "WeChat Pay, without the currency": "交易时间,交易对方,商品,收/支,金额,支付方式,当前状态\n2026-03-04 10:00:00,CAFE,/,支出,12.50,零钱,支付成功",
    "JD Pay": "交易时间,商户名称,交易说明,金额,收/付款方式,交易状态,收/支\n2026-03-04 10:00:00,CAFE,咖啡,12.50,钱包余额,交易成功,支出",
    "Meituan": "交易创建时间,交易成功时间,订单标题,收/支,支付方式,订单金额,实付金额\n2026-03-04 10:00:00,2026-03-04 10:00:09,CAFE,支出,美团余额,¥15.00,¥12.50",
    "Alipay": "交易时间,交易对方,商品说明,收/支,金额,收/付款方式,交易状态\n2026-03-04 10:00:00,CAFE,咖啡,支出,12.50,账户余额,交易成功",
    "Alipay, from the website": "交易创建时间,付款时间,交易对方,商品名称,金额（元）,收/支,交易状态,资金状态\n2026-03-04 10:00:00,2026-03-04 10:00:09,CAFE,咖啡,12.50,支出,交易成功,已支出\n2026-03-05 10:00:00,,CAFE,咖啡,9.00,,交易关闭,",
    "Stripe balance report": "balance_transaction_id,created_utc,available_on_utc,currency,gross,fee,net,reporting_category,description\ntxn_1,2026-03-04 10:00:00,2026-03-06 00:00:00,usd,-12.50,0.00,-12.50,refund,CAFE",
    "Stripe balance history": "id,Type,Source,Amount,Fee,Net,Currency,Created (UTC),Available On (UTC),Description,Transfer\ntxn_1,refund,re_1,-12.50,0.00,-12.50,usd,2026-03-04 10:00,2026-03-06 00:00,CAFE,po_1",
    "Stripe payments": "id,Description,Created (UTC),Amount,Amount Refunded,Currency,Converted Amount,Fee,Converted Currency,Status\nch_1,CAFE,2026-03-04 10:00,0.00,0.00,eur,0.00,12.50,usd,Paid\nch_2,CAFE,2026-03-04 11:00,5.00,0.00,eur,6.00,0.00,usd,Failed",
    "Shopify Payments": "Transaction Date,Type,Order,Card Brand,Payout Status,Payout Date,Payout ID,Amount,Fee,Net,Currency\n2026-03-04 10:00:00 -0500,refund,#CAFE1,visa,pending,2026-03-06,77,-12.50,0.00,-12.50,USD",
    "U.S. Bank": "Date,Transaction,Name,Memo,Amount\n3/4/2026,DEBIT,CAFE,Download,-12.5000",
    "Monzo": "Transaction ID,Date,Time,Type,Name,Emoji,Category,Amount,Currency,Local amount,Local currency\ntx_1,04/03/2026,10:00:00,Card payment,CAFE,,Food,-12.50,GBP,-14.00,EUR",
    "Starling": "Date,Counter Party,Reference,Type,Amount (GBP),Balance (GBP)\n04/03/2026,CAFE,,CONTACTLESS,-12.50,87.50",
    "Barclays": "Number,Date,Account,Amount,Subcategory,Memo\n,04/03/2026,20-11-22 33334444,-12.50,PAYMENT,CAFE",
    "Lloyds and Halifax": "Transaction Date,Transaction Type,Sort Code,Account Number,Transaction Description,Debit Amount,Credit Amount,Balance\n04/03/2026,DEB,'30-11-22,33334444,CAFE,12.50,,87.50",
    "BMO card": "Item #,Card #,Transaction Date,Posting Date,Transaction Amount,Description\n1,'5000',20260302,20260304,12.50,CAFE",
    "HDFC Bank": "Date,Narration,Chq./Ref.No.,Value Dt,Withdrawal Amt.,Deposit Amt.,Closing Balance\n04/03/26,CAFE,0001,04/03/26,12.50,,87.50",
    "HDFC Bank, delimited": "Date ,Narration ,Value Dat,Debit Amount ,Credit Amount ,Closing Balance\n04/03/26,CAFE,04/03/26,12.50,0.00,87.50",
    "RBC": "Account Type,Account Number,Transaction Date,Description 1,Description 2,CAD$,USD$\nVisa,45100001,3/4/2026,CAFE,,-12.50,",
    "Fidelity": "Run Date,Action,Symbol,Description,Fees ($),Amount ($),Settlement Date\n03/04/2026,DEBIT CARD CAFE,,No Description,,-12.50,03/06/2026",
    "Kontist, older": "booking_date,valuta_date,amount,name,purpose,end_to_end_id,booking_status\n2026-03-04,2026-03-04,-1250,CAFE,Lunch,E1,processed",
    "Wells Fargo, with a header": '"DATE","DESCRIPTION","AMOUNT","CHECK #","STATUS"\n"03/04/2026","CAFE","-12.50","","Posted"',
    "Square": "Date,Gross Sales,Total Collected,Fees,Net Total,Transaction ID,Description,Event Type,Deposit ID\n2026-03-04,-$12.00,-$13.00,$0.50,-$12.50,T1,CAFE,Refund,D1",
    "Plaid": "date,name,amount,pending,transaction_id,iso_currency_code\n2026-03-04,CAFE,12.5,False,a,USD\n2026-03-05,CAFE,1.0,True,b,USD",
}  # fmt: skip


@pytest.mark.parametrize("layout", known_layouts(()), ids=lambda layout: layout.name)
def test_each_built_in_layout(read, layout):
    statement = read(SAMPLES[layout.name], liability=None)
    assert (rows(statement), statement.bank, statement.skipped) == (["2026-03-04 -12.50"], layout.bank, ())
    assert "CAFE" in statement.lines[0].description.upper()


def test_the_dates_in_a_file_outweigh_its_layout(read):
    resaved = SAMPLES["Citi"] + "\nCleared,25/04/2026,CAFE,1.00,,HOLDER"
    assert rows(read(resaved)) == ["2026-04-03 -12.50", "2026-04-25 -1.00"]


def test_signs_that_belie_the_layout_are_a_question(read):
    edited = (
        SAMPLES["Discover"].replace("12.50", "-12.50") + "\n03/05/2026,03/05/2026,PAYMENT - THANK YOU,12.50,"
    )
    with pytest.raises(Question, match="--signs"):
        read(edited, liability=True)


def test_a_processors_row_has_gross_fee_and_payout(read):
    statement = read("""
        balance_transaction_id,created_utc,currency,gross,fee,net,reporting_category,automatic_payout_id
        txn_1,2026-03-04 10:00:00,usd,100.00,3.20,96.80,charge,po_7
    """)
    (line,) = statement.lines
    assert (statement.processor, statement.currency) == (True, "USD")
    assert (line.gross, line.fee, line.amount, line.payout) == (
        100,
        Decimal("3.20"),
        Decimal("96.80"),
        "po_7",
    )


def test_an_unknown_processors_sales_are_money_in(read):
    statement = read("""
        Date,Brand,Payout Status,Payout ID,Amount,Fee,Net
        2026-03-04,visa,paid,77,100.00,3.20,96.80
        2026-03-05,amex,pending,,10.00,0.60,9.40
    """)
    assert (statement.processor, rows(statement)) == (True, ["2026-03-04 96.80", "2026-03-05 9.40"])


def test_a_users_layout(read, tmp_path):
    layouts = tmp_path / "layouts.toml"
    layouts.write_text("""
        [[layout]]
        name = "Credit union"
        bank = "Alder CU"
        header = ["Wann", "Was", "Wieviel", "Wohin"]
        dates = "dmy"
        decimal = ","
        currency = "EUR"
        money_out = ["weg"]
        columns = { date = "Wann", description = "Was", amount = 3, direction = "Wohin" }
        skip = { Was = "Info.*" }
    """)
    content = (
        "Wann;Was;Wieviel;Wohin\n04/03/2026;A;1.200;weg\n05/03/2026;B;2.000;her\n06/03/2026;Info;1.000;her"
    )
    statement = read(content, layout_files=(layouts,))
    assert rows(statement) == ["2026-03-04 -1200.00", "2026-03-05 2000.00"]
    assert (statement.bank, statement.currency) == ("Alder CU", "EUR")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[[layout]", "can't be read"),
        ("[layout]\nname = 'A'", r"\[\[layout\]\]"),
        ("[[layout]]\nname = 'A'", "needs header, has or row"),
        ("[[layout]]\nhas = ['A']\ndate = 'dmy'", "there is no key date"),
        ("[[layout]]\nhas = 'A'", "has must be a list"),
        ("[[layout]]\nhas = ['A']\ndates = 'dym'", "dates must be one of"),
        ("[[layout]]\nhas = ['A']\ncolumns = { sum = 'A' }", "there is no column sum"),
        ("[[layout]]\nrow = '('", "layout 1 in"),
        ("[[layout]]\nhas = ['Date']\ncolumns = { amount = 'Sum' }", "a column that is missing"),
    ],
)
def test_a_wrong_layout_is_explained(read, tmp_path, text, cause):
    (tmp_path / "layouts.toml").write_text(text)
    with pytest.raises(StatementError, match=cause):
        read("Date,Text,Amount\n2026-03-02,A,-1.00", layout_files=(tmp_path / "layouts.toml",))
