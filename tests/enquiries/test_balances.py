"""Every option of an enquiry, and every answer in the review, judged by the balances that it leaves.

Each table lists all that its item offers. Amounts are signed as a bookkeeper reads them:

    bank      the bank account in the books
    debtors   what others owe us; negative for a customer's credit
    creditors what we owe; negative for a vendor's credit
    profit    income less expenses
    due       what the receivables and payables ledgers show as due on each invoice; * has no invoice number
    open      items that still need review
"""

import copy
import shutil
from collections import Counter

import pytest

from beanrecon.actions.answers import ANSWERS, ANY_ACCOUNT, choices_for
from beanrecon.invoices.subledger import read_subledgers
from beanrecon.store.roles import Roles
from tests.enquiries.asking import approved, ask
from tests.ledgers import BANK, Ledger, txn

RECEIVABLE, PAYABLE = "Assets:Receivable", "Liabilities:Payable"


def invoice(amount, number="INV-101", day="02-02"):
    return txn(f"2026-{day}", "Job", amount, RECEIVABLE, "Income:Sales", "Alder", f'invoice: "{number}"')


def bill(amount):
    return txn("2026-02-02", "Ink", -amount, PAYABLE, "Expenses:Other", "Alder", 'invoice: "INV-101"')


def paid(amount, other, narration="Payment of INV-101"):
    return txn("2026-03-02", narration, f"{amount}.00", other=other, payee="Alder")


def monthly(amount, other):
    days = (f"2025-{month:02}-03" for month in range(1, 13))
    return "".join(txn(day, "Job", f"{amount}.00", other=other, payee="Alder") for day in days)


def line(amount, text="ALDER INV-101", day="03-03"):
    return f"2026-{day},{text},{amount}.00\n"


TWO = invoice(3000) + invoice(2000, "INV-102", "02-09")
BOTH_PAID = f"""
2026-03-02 * "Alder" "Payment"
  {BANK}  5000.00 USD
  {RECEIVABLE}  -3000.00 USD
    invoice: "INV-101"
  {RECEIVABLE}  -2000.00 USD
    invoice: "INV-102"
"""
CANCELLING = line(-1, "ZED") + line(1, "ZED REFUND")  # a statement needs some lines
BROUGHT_FORWARD = txn("2026-01-01", "Opening", 9000, RECEIVABLE, "Equity:Opening-Balances")
SALE, COST = "Income:Sales", "Expenses:Other"

# The books, the statement, and a row for each option ("...") and each answer.
ITEMS = {
    "a customer pays part of an invoice": (
        invoice(3600),
        line(2000),
        """
                                     | bank | debtors | creditors | profit | due       | open
"The rest will follow: 1,600.00 USD" | 2000 |    1600 |         0 |   3600 | #101 1600 |    0
"Nothing more will be paid"          | 2000 |       0 |         0 |   2000 |           |    0
book                                 | 2000 |    1600 |         0 |   3600 | #101 1600 |    0
confirm                              |    0 |    3600 |         0 |   3600 | #101 3600 |    0
""",
    ),
    "a customer pays too much": (
        invoice(3600),
        line(3700),
        """
                                                   | bank | debtors | creditors | profit | due       | open
"100.00 USD on invoice INV-101 is to be paid back" | 3700 |    -100 |         0 |   3600 | #101 -100 |    0
"Nothing will be paid back"                        | 3700 |       0 |         0 |   3700 |           |    0
book                                               | 3700 |    -100 |         0 |   3600 | #101 -100 |    0
confirm                                            |    0 |    3600 |         0 |   3600 | #101 3600 |    0
""",
    ),
    "a customer pays in full": (
        invoice(3600),
        line(3600),
        """
                          | bank | debtors | creditors | profit | due       | open
"settles invoice INV-101" | 3600 |       0 |         0 |   3600 |           |    0
book                      | 3600 |       0 |         0 |   3600 |           |    0
confirm                   |    0 |    3600 |         0 |   3600 | #101 3600 |    0
""",
    ),
    "we pay part of a bill": (
        bill(3600),
        line(-2000),
        """
                                     |  bank | debtors | creditors | profit | due       | open
"The rest will follow: 1,600.00 USD" | -2000 |       0 |      1600 |  -3600 | #101 1600 |    0
"Nothing more will be paid"          | -2000 |       0 |         0 |  -2000 |           |    0
book                                 | -2000 |       0 |      1600 |  -3600 | #101 1600 |    0
confirm                              |     0 |       0 |      3600 |  -3600 | #101 3600 |    0
""",
    ),
    "we pay too much on a bill": (
        bill(3600),
        line(-3700),
        """
                                                |  bank | debtors | creditors | profit | due       | open
"100.00 USD on bill INV-101 is to be paid back" | -3700 |       0 |      -100 |  -3600 | #101 -100 |    0
"Nothing will be paid back"                     | -3700 |       0 |         0 |  -3700 |           |    0
book                                            | -3700 |       0 |      -100 |  -3600 | #101 -100 |    0
confirm                                         |     0 |       0 |      3600 |  -3600 | #101 3600 |    0
""",
    ),
    "one payment falls short of two invoices": (
        TWO,
        line(2500, "ALDER INV-101 INV-102"),
        """
                                     | bank | debtors | creditors | profit | due                  | open
"The rest will follow: 2,500.00 USD" | 2500 |    2500 |         0 |   5000 | #101 500, #102 2000  |    0
"INV-101 and invoice INV-102"        | 2500 |       0 |         0 |   2500 |                      |    0
book                                 | 2500 |    2500 |         0 |   5000 | #101 500, #102 2000  |    0
confirm                              |    0 |    5000 |         0 |   5000 | #101 3000, #102 2000 |    0
""",
    ),
    "two payments fall short of one invoice": (
        invoice(3600),
        line(1000) + line(1000, day="03-20"),
        """
                                     | bank | debtors | creditors | profit | due       | open
"The rest will follow: 1,600.00 USD" | 2000 |    1600 |         0 |   3600 | #101 1600 |    0
"Nothing more will be paid"          | 2000 |       0 |         0 |   2000 |           |    0
""",
    ),
    "two invoices are each paid in part": (
        TWO,
        line(2900) + line(1700, "ALDER INV-102"),
        """
                            | bank | debtors | creditors | profit | due                | open
"The rest will follow"      | 4600 |     400 |         0 |   5000 | #101 100, #102 300 |    0
"Nothing more will be paid" | 4600 |       0 |         0 |   4600 |                    |    0
""",
    ),
    "a part payment names neither of two invoices": (
        TWO,
        line(1500, "ALDER"),
        """
                                     | bank | debtors | creditors | profit | due                  | open
"to be settled on invoice INV-101"   | 1500 |    3500 |         0 |   5000 | #101 1500, #102 2000 |    0
"final, and settles invoice INV-101" | 1500 |    2000 |         0 |   3500 | #102 2000            |    0
"to be settled on invoice INV-102"   | 1500 |    3500 |         0 |   5000 | #101 3000, #102 500  |    0
"final, and settles invoice INV-102" | 1500 |    3000 |         0 |   4500 | #101 3000            |    0
book Income:Sales                    | 1500 |    5000 |         0 |   6500 | #101 3000, #102 2000 |    0
confirm                              |    0 |    5000 |         0 |   5000 | #101 3000, #102 2000 |    0
""",
    ),
    "a payment equals two invoices and names neither": (
        TWO,
        line(5000, "ALDER"),
        """
                              | bank | debtors | creditors | profit | due                  | open
"INV-101 and invoice INV-102" | 5000 |       0 |         0 |   5000 |                      |    0
book Income:Sales             | 5000 |    5000 |         0 |  10000 | #101 3000, #102 2000 |    0
confirm                       |    0 |    5000 |         0 |   5000 | #101 3000, #102 2000 |    0
""",
    ),
    "a customer's payment is lower at the bank": (
        invoice(6875) + paid(6875, RECEIVABLE),
        line(6800),
        """
                                   | bank | debtors | creditors | profit | due     | open
"75.00 USD is still to be settled" | 6800 |      75 |         0 |   6875 | #101 75 |    0
"the bank statement is final"      | 6800 |       0 |         0 |   6800 |         |    0
book Assets:Receivable             | 6800 |      75 |         0 |   6875 | #101 75 |    0
confirm                            | 6875 |       0 |         0 |   6875 |         |    0
reject                             | 6875 |       0 |         0 |   6875 |         |    2
""",
    ),
    "a customer's payment is higher at the bank": (
        invoice(6800) + paid(6800, RECEIVABLE),
        line(6875),
        """
                              | bank | debtors | creditors | profit | due      | open
"is to be paid back"          | 6875 |     -75 |         0 |   6800 | #101 -75 |    0
"the bank statement is final" | 6875 |       0 |         0 |   6875 |          |    0
book Assets:Receivable        | 6875 |     -75 |         0 |   6800 | #101 -75 |    0
confirm                       | 6800 |       0 |         0 |   6800 |          |    0
reject                        | 6800 |       0 |         0 |   6800 |          |    2
""",
    ),
    "the books mistype a payment that was in full": (
        invoice(6800) + paid(6875, RECEIVABLE),
        line(6800),
        """
                          | bank | debtors | creditors | profit | due      | open
"settles invoice INV-101" | 6800 |       0 |         0 |   6800 |          |    0
book Assets:Receivable    | 6800 |       0 |         0 |   6800 |          |    0
confirm                   | 6875 |     -75 |         0 |   6800 | #101 -75 |    0
reject                    | 6875 |     -75 |         0 |   6800 | #101 -75 |    2
""",
    ),
    "an instalment is lower at the bank": (
        invoice(9000) + paid(6875, RECEIVABLE),
        line(6800),
        """
                                      | bank | debtors | creditors | profit | due       | open
"2,200.00 USD is still to be settled" | 6800 |    2200 |         0 |   9000 | #101 2200 |    0
"Nothing more will be paid"           | 6800 |       0 |         0 |   6800 |           |    0
book Assets:Receivable                | 6800 |    2200 |         0 |   9000 | #101 2200 |    0
confirm                               | 6875 |    2125 |         0 |   9000 | #101 2125 |    0
reject                                | 6875 |    2125 |         0 |   9000 | #101 2125 |    2
""",
    ),
    "a payment that names no invoice is lower at the bank": (
        TWO + paid(2000, RECEIVABLE, "Payment"),
        line(1975, "ALDER"),
        """
                                     | bank | debtors | creditors | profit | due                | open
"to be settled on invoice INV-102"   | 1975 |    3025 |         0 |   5000 | #101 3000, #102 25 |    0
"final, and settles invoice INV-102" | 1975 |    3000 |         0 |   4975 | #101 3000          |    0
book Assets:Receivable               | 1975 |    3025 |         0 |   5000 | #101 3000, #102 25 |    0
confirm                              | 2000 |    3000 |         0 |   5000 | #101 3000          |    0
reject                               | 2000 |    3000 |         0 |   5000 | #101 3000          |    2
""",
    ),
    "a payment of two invoices is lower at the bank": (
        TWO + BOTH_PAID,
        line(4975, "ALDER"),
        """
                                   | bank | debtors | creditors | profit | due     | open
"25.00 USD is still to be settled" | 4975 |      25 |         0 |   5000 | #102 25 |    0
"the bank statement is final"      | 4975 |       0 |         0 |   4975 |         |    0
book Assets:Receivable             | 4975 |      25 |         0 |   5000 | #102 25 |    0
confirm                            | 5000 |       0 |         0 |   5000 |         |    0
reject                             | 5000 |       0 |         0 |   5000 |         |    2
""",
    ),
    "a payment on a balance brought forward is lower at the bank": (
        BROUGHT_FORWARD + paid(6875, RECEIVABLE, "Payment"),
        line(6800, "ALDER"),
        """
                       | bank | debtors | creditors | profit | due    | open
"right, and final"     | 6800 |    2125 |         0 |    -75 | * 2125 |    0
"still to be settled"  | 6800 |    2200 |         0 |      0 | * 2200 |    0
book Assets:Receivable | 6800 |    2200 |         0 |      0 | * 2200 |    0
confirm                | 6875 |    2125 |         0 |      0 | * 2125 |    0
reject                 | 6875 |    2125 |         0 |      0 | * 2125 |    2
""",
    ),
    "an advance is higher at the bank": (
        paid(-6800, RECEIVABLE, "Advance"),
        line(-6875, "ALDER"),
        """
                           |  bank | debtors | creditors | profit | due    | open
"bank statement is right." | -6875 |    6875 |         0 |      0 | * 6875 |    0
book Assets:Receivable     | -6875 |    6875 |         0 |      0 | * 6875 |    0
confirm                    | -6800 |    6800 |         0 |      0 | * 6800 |    0
reject                     | -6800 |    6800 |         0 |      0 | * 6800 |    2
""",
    ),
    "our payment of a bill is lower at the bank": (
        bill(6875) + paid(-6875, PAYABLE),
        line(-6800),
        """
                                   |  bank | debtors | creditors | profit | due     | open
"75.00 USD is still to be settled" | -6800 |       0 |        75 |  -6875 | #101 75 |    0
"the bank statement is final"      | -6800 |       0 |         0 |  -6800 |         |    0
book Liabilities:Payable           | -6800 |       0 |        75 |  -6875 | #101 75 |    0
confirm                            | -6875 |       0 |         0 |  -6875 |         |    0
reject                             | -6875 |       0 |         0 |  -6875 |         |    2
""",
    ),
    "our payment of a bill is higher at the bank": (
        bill(6800) + paid(-6800, PAYABLE),
        line(-6875),
        """
                              |  bank | debtors | creditors | profit | due      | open
"is to be paid back"          | -6875 |       0 |       -75 |  -6800 | #101 -75 |    0
"the bank statement is final" | -6875 |       0 |         0 |  -6875 |          |    0
book Liabilities:Payable      | -6875 |       0 |       -75 |  -6800 | #101 -75 |    0
confirm                       | -6800 |       0 |         0 |  -6800 |          |    0
reject                        | -6800 |       0 |         0 |  -6800 |          |    2
""",
    ),
    "an expense is higher at the bank": (
        paid(-6800, COST, "Job"),
        line(-6875, "ALDER"),
        """
                      |  bank | debtors | creditors | profit | due  | open
"right, and final"    | -6875 |       0 |         0 |  -6875 |      |    0
"still to be settled" | -6875 |      75 |         0 |  -6800 | * 75 |    0
book Expenses:Other   | -6875 |       0 |         0 |  -6875 |      |    0
confirm               | -6800 |       0 |         0 |  -6800 |      |    0
reject                | -6800 |       0 |         0 |  -6800 |      |    2
""",
    ),
    "an expense is lower at the bank": (
        paid(-6875, COST, "Job"),
        line(-6800, "ALDER"),
        """
                      |  bank | debtors | creditors | profit | due  | open
"right, and final"    | -6800 |       0 |         0 |  -6800 |      |    0
"still to be settled" | -6800 |       0 |        75 |  -6875 | * 75 |    0
book Expenses:Other   | -6800 |       0 |         0 |  -6800 |      |    0
confirm               | -6875 |       0 |         0 |  -6875 |      |    0
reject                | -6875 |       0 |         0 |  -6875 |      |    2
""",
    ),
    "a sale is higher at the bank": (
        paid(6800, SALE, "Job"),
        line(6875, "ALDER"),
        """
                      | bank | debtors | creditors | profit | due  | open
"right, and final"    | 6875 |       0 |         0 |   6875 |      |    0
"still to be settled" | 6875 |       0 |        75 |   6800 | * 75 |    0
book Income:Sales     | 6875 |       0 |         0 |   6875 |      |    0
confirm               | 6800 |       0 |         0 |   6800 |      |    0
reject                | 6800 |       0 |         0 |   6800 |      |    2
""",
    ),
    "a sale is lower at the bank": (
        paid(6875, SALE, "Job"),
        line(6800, "ALDER"),
        """
                      | bank | debtors | creditors | profit | due  | open
"right, and final"    | 6800 |       0 |         0 |   6800 |      |    0
"still to be settled" | 6800 |      75 |         0 |   6875 | * 75 |    0
book Income:Sales     | 6800 |       0 |         0 |   6800 |      |    0
confirm               | 6875 |       0 |         0 |   6875 |      |    0
reject                | 6875 |       0 |         0 |   6875 |      |    2
""",
    ),
    "a customer's payment never reaches the bank": (
        invoice(500) + paid(500, RECEIVABLE),
        "",
        """
                | bank | debtors | creditors | profit | due      | open
"on its way"    |  500 |       0 |         0 |    500 |          |    0
"was cancelled" |    0 |     500 |         0 |    500 | #101 500 |    0
outstanding     |  500 |       0 |         0 |    500 |          |    0
void            |    0 |     500 |         0 |    500 | #101 500 |    0
confirm         |  500 |       0 |         0 |    500 |          |    0
""",
    ),
    "a payment that names no invoice never reaches the bank": (
        TWO + paid(2000, RECEIVABLE, "Payment"),
        "",
        """
                | bank | debtors | creditors | profit | due                  | open
"on its way"    | 2000 |    3000 |         0 |   5000 | #101 3000            |    0
"was cancelled" |    0 |    5000 |         0 |   5000 | #101 3000, #102 2000 |    0
outstanding     | 2000 |    3000 |         0 |   5000 | #101 3000            |    0
void            |    0 |    5000 |         0 |   5000 | #101 3000, #102 2000 |    0
confirm         | 2000 |    3000 |         0 |   5000 | #101 3000            |    0
""",
    ),
    "a payment of two invoices never reaches the bank": (
        TWO + BOTH_PAID,
        "",
        """
                | bank | debtors | creditors | profit | due                  | open
"on its way"    | 5000 |       0 |         0 |   5000 |                      |    0
"was cancelled" |    0 |    5000 |         0 |   5000 | #101 3000, #102 2000 |    0
outstanding     | 5000 |       0 |         0 |   5000 |                      |    0
void            |    0 |    5000 |         0 |   5000 | #101 3000, #102 2000 |    0
confirm         | 5000 |       0 |         0 |   5000 |                      |    0
""",
    ),
    "our payment of a bill never reaches the bank": (
        bill(500) + paid(-500, PAYABLE),
        "",
        """
                | bank | debtors | creditors | profit | due      | open
"on its way"    | -500 |       0 |         0 |   -500 |          |    0
"was cancelled" |    0 |       0 |       500 |   -500 | #101 500 |    0
outstanding     | -500 |       0 |         0 |   -500 |          |    0
void            |    0 |       0 |       500 |   -500 | #101 500 |    0
confirm         | -500 |       0 |         0 |   -500 |          |    0
""",
    ),
    "an expense never reaches the bank": (
        paid(-500, COST, "Job"),
        "",
        """
                | bank | debtors | creditors | profit | due | open
"on its way"    | -500 |       0 |         0 |   -500 |     |    0
"was cancelled" |    0 |       0 |         0 |      0 |     |    0
outstanding     | -500 |       0 |         0 |   -500 |     |    0
void            |    0 |       0 |         0 |      0 |     |    0
confirm         | -500 |       0 |         0 |   -500 |     |    0
""",
    ),
    "an expense is charged twice": (
        paid(-119, COST, "Job"),
        2 * line(-119, "ALDER"),
        """
                         | bank | debtors | creditors | profit | due   | open
"one is to be paid back" | -238 |     119 |         0 |   -119 | * 119 |    0
"separate payments"      | -119 |       0 |         0 |   -119 |       |    1
book Expenses:Other      | -238 |       0 |         0 |   -238 |       |    0
accept                   | -119 |       0 |         0 |   -119 |       |    1
confirm                  | -119 |       0 |         0 |   -119 |       |    0
""",
    ),
    "a sale is paid twice": (
        paid(119, SALE, "Job"),
        2 * line(119, "ALDER"),
        """
                         | bank | debtors | creditors | profit | due   | open
"one is to be paid back" |  238 |       0 |       119 |    119 | * 119 |    0
"separate payments"      |  119 |       0 |         0 |    119 |       |    1
book Income:Sales        |  238 |       0 |         0 |    238 |       |    0
accept                   |  119 |       0 |         0 |    119 |       |    1
confirm                  |  119 |       0 |         0 |    119 |       |    0
""",
    ),
    "an invoice is paid twice": (
        invoice(119) + paid(119, RECEIVABLE),
        2 * line(119),
        """
                         | bank | debtors | creditors | profit | due       | open
"one is to be paid back" |  238 |    -119 |         0 |    119 | #101 -119 |    0
"separate payments"      |  119 |       0 |         0 |    119 |           |    1
book                     |  238 |    -119 |         0 |    119 | #101 -119 |    0
accept                   |  119 |       0 |         0 |    119 |           |    1
confirm                  |  119 |       0 |         0 |    119 |           |    0
""",
    ),
    "a payment is entered twice": (
        invoice(119) + 2 * paid(119, RECEIVABLE),
        line(119),
        """
                    | bank | debtors | creditors | profit | due       | open
"a single payment"  |  119 |       0 |         0 |    119 |           |    0
"separate payments" |  238 |    -119 |         0 |    119 | #101 -119 |    0
void                |  119 |       0 |         0 |    119 |           |    0
accept              |  238 |    -119 |         0 |    119 | #101 -119 |    0
confirm             |  238 |    -119 |         0 |    119 | #101 -119 |    0
""",
    ),
    "a payment is entered with the wrong sign": (
        invoice(119) + paid(-119, RECEIVABLE),
        line(119),
        """
                           | bank | debtors | creditors | profit | due      | open
"are one payment"          |  119 |       0 |         0 |    119 |          |    0
correct                    |  119 |       0 |         0 |    119 |          |    0
book Income:Sales --anyway |    0 |     238 |         0 |    238 | #101 238 |    1
confirm                    | -119 |     238 |         0 |    119 | #101 238 |    1
""",
    ),
    "a deposit is one of two sales": (
        paid(80, SALE, "Roof") + paid(80, SALE, "Fence"),
        line(80, "ALDER"),
        """
                    | bank | debtors | creditors | profit | due | open
"is for 2026-03-02" |  160 |       0 |         0 |    160 |     |    1
"is for 2026-03-02" |  160 |       0 |         0 |    160 |     |    1
pick 1              |  160 |       0 |         0 |    160 |     |    1
pick 2              |  160 |       0 |         0 |    160 |     |    1
reject              |  160 |       0 |         0 |    160 |     |    3
""",
    ),
    "a usual expense is not in the books": (
        monthly(-10, COST),
        line(-10, "ALDER"),
        """
                               | bank | debtors | creditors | profit | due | open
"is right, and was between us" | -130 |       0 |         0 |   -130 |     |    0
book Expenses:Other            | -130 |       0 |         0 |   -130 |     |    0
confirm                        | -120 |       0 |         0 |   -120 |     |    0
""",
    ),
    "a usual sale is not in the books": (
        monthly(10, SALE),
        line(10, "ALDER"),
        """
                               | bank | debtors | creditors | profit | due | open
"is right, and was between us" |  130 |       0 |         0 |    130 |     |    0
book Income:Sales              |  130 |       0 |         0 |    130 |     |    0
confirm                        |  120 |       0 |         0 |    120 |     |    0
""",
    ),
    "a deposit may be two sales together": (
        paid(540, SALE, "Roof") + paid(315, SALE, "Fence"),
        line(855, "DEPOSIT"),
        """
                       | bank | debtors | creditors | profit | due | open
"are the same payment" |  855 |       0 |         0 |    855 |     |    0
confirm                |  855 |       0 |         0 |    855 |     |    0
reject                 |  855 |       0 |         0 |    855 |     |    3
""",
    ),
    "a second export words a line differently": (
        paid(-119, COST, "Job"),
        [line(-119, "ALDER"), line(-119, "POS 4471 ALDER MARKET")],
        """
                             | bank | debtors | creditors | profit | due | open
"separate payments"          | -119 |       0 |         0 |   -119 |     |    1
drop                         | -119 |       0 |         0 |   -119 |     |    0
book Expenses:Other --anyway | -238 |       0 |         0 |   -238 |     |    0
accept                       | -119 |       0 |         0 |   -119 |     |    1
confirm                      | -119 |       0 |         0 |   -119 |     |    0
""",
    ),
}


def balances(books):
    loaded, totals, due = books.books(), Counter(), Counter()
    assert loaded.errors == []
    for entry in loaded.contents.transactions:
        for posting in entry.postings:
            is_profit = posting.account.startswith(("Income", "Expenses"))
            totals["profit" if is_profit else posting.account] += posting.units.number
    for ledger in read_subledgers(loaded.entries, Roles(loaded.entries, loaded.options), loaded.groups):
        for debt in ledger.debts:
            due[debt.first.number.replace("INV-", "#") or "*"] += debt.due
        due["*"] -= sum(each.amount for each in ledger.unapplied)
    figures = [totals[BANK], totals[RECEIVABLE], -totals[PAYABLE], -totals["profit"]]
    listed = ", ".join(f"{number} {amount:.0f}" for number, amount in sorted(due.items()) if amount)
    assert all(each == int(each) for each in figures)
    return [*(str(int(each)) for each in figures), listed, str(sum(group.review for group in loaded.groups))]


def copied(books, folder):
    other = copy.copy(books)
    other.folder = shutil.copytree(books.folder, folder)
    other.path = other.folder / books.path.name
    return other


def outcomes(books, folder):
    """The table for a ledger's one case. An answer that needs an account gets one that suits the sign."""
    sent = approved(books, books.json("reconcile")["cases"][0]["party"])
    for option in sent["options"]:
        after = copied(books, folder / f"option-{option['number']}")
        assert ask(after, "reply", sent["id"], "--text", option["number"])["status"] == "resolved"
        yield [f'"{option["statement"]}"', *balances(after)]
    first, *others = sorted(
        (each for each in books.books().groups if each.review), key=lambda each: not each.bank
    )
    for choice in [] if others and first.cause != "wrong_sign" else choices_for(first):
        after, words = copied(books, folder / choice.words), choice.words.split()
        if choice.argument == ANY_ACCOUNT:
            is_payment = books.json("book")["proposals"][0]["verdict"] in PAYS_AN_INVOICE
            words[1:] = [] if is_payment else [SALE if first.difference > 0 else COST]
            words += ["--anyway"] if first.cause in ("wrong_sign", "overlap") else []
        after.run("decide", first.id, *words, code=0)
        yield [" ".join(words), *balances(after)]


PAYS_AN_INVOICE = ("EXACT_MATCH", "PARTIAL_PAYMENT", "OVERPAYMENT", "INVOICE_ALREADY_PAID")


@pytest.mark.parametrize("name", ITEMS)
def test_every_option_and_answer_does_what_it_says(tmp_path, name):
    entries, lines, table = ITEMS[name]
    (tmp_path / "books").mkdir()
    books = Ledger(tmp_path / "books", entries)
    for export in lines if isinstance(lines, list) else [lines or CANCELLING]:
        books.statement(export, "--period", "2026-03-01..2026-09-30")
    found = list(outcomes(books, tmp_path))
    expected = [[cell.strip() for cell in row.split("|")] for row in table.strip().splitlines()[1:]]
    assert [row[1:] for row in found] == [row[1:] for row in expected]
    for (label, *_), (words, *_) in zip(found, expected, strict=True):
        assert words.strip('"') in label if words.startswith('"') else words == label


def test_the_tables_have_every_answer_that_an_item_offers():
    """`pair`, `undo` and `dismiss` name rows, records and missing input, and have their own tests."""
    given = {row.split()[0] for *_, table in ITEMS.values() for row in table.strip().splitlines()}
    assert ANSWERS.keys() - given == {"pair", "undo", "dismiss"}
