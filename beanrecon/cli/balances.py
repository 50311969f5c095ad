"""`beanrecon balance` and `beanrecon opening`."""

import sys
from pathlib import Path

import click

from beanrecon.cli.changes import change_json, show_change
from beanrecon.cli.options import by_option, example, json_option, ledger_argument, why_option
from beanrecon.cli.output import finish, print_json, say
from beanrecon.core.money import money_figure, typed_balance
from beanrecon.core.periods import parse_day


@click.command(
    context_settings={"ignore_unknown_options": True},  # so that -412.80 is an amount
    epilog=example(
        "balance main.beancount Assets:Bank:Checking 2026-01-31 2,599.80",
        "balance main.beancount Liabilities:Card 2026-02-14 35.10 CR",
    ),
)
@ledger_argument
@click.argument("account")
@click.argument("date")
@click.argument("amount", nargs=-1, required=True)
@why_option
@by_option
@json_option
def balance(
    ledger: Path, account: str, date: str, amount: tuple[str, ...], why: str, by: str | None, as_json: bool
) -> None:
    """Enter a paper statement's balance, to prove the imported lines or the books.

    It is a bank's, a lender's or a broker's figure at the end of DATE, which is a day, or YYYY-MM for the
    month's last. Type AMOUNT as it is printed. On a card or a loan it is what is owed, unless you add CR or a
    plus sign.
    """
    from beanrecon.actions.balances import balance_in_words, enter_balance
    from beanrecon.actions.writer import editing
    from beanrecon.cli.showing import show_problems, show_proof
    from beanrecon.reconcile.proof import DOES_NOT_TIE
    from beanrecon.reports.reconciliation import completeness, proof_json

    day, typed = parse_day(date), typed_balance(" ".join(amount))
    with editing(ledger, by) as writer:
        entry = enter_balance(writer.books, account, day, typed, why)
        writer.commit(entry.change)
        books = writer.books
    proof = entry.proof(books)
    problems = [each for each in books.problems if proof and each.concerns(account, proof.month)]
    entered, booked = entry.balance, entry.in_the_books(books)
    difference = None if booked is None else booked - entered.amount
    if as_json:
        found = {"account": account, "currency": entered.currency, "date": day, "balance": entered.amount}
        print_json(
            change_json(entry.change)
            | completeness(problems)
            | found
            | {"proof": proof and proof_json(proof), "difference": difference}
        )
    else:
        show_problems(problems, ledger)
        say(str(entry))
        if entry.change:
            show_change(entry.change, ledger)
        if proof:
            show_proof(proof, ledger)
        elif booked is not None and difference:
            held = balance_in_words(booked, entered.currency, entry.is_liability)
            say(
                f"The books have {held}: a difference of {money_figure(abs(difference), entered.currency)}.",
                "red",
            )
        elif booked is not None:
            say("The books agree.", "green")
    finish(bool(problems or difference) or (proof is not None and proof.status == DOES_NOT_TIE))


@click.command(
    epilog=example(
        "opening main.beancount Assets:Bank:Checking",
        "opening main.beancount Liabilities:Card --confirm 412.80",
    )
)
@ledger_argument
@click.argument("account")
@click.option("--to", "equity", metavar="ACCOUNT", help="Default: the ledger's opening balances account.")
@click.option(
    "--confirm",
    "confirmed",
    metavar="BALANCE",
    multiple=True,
    help="The paper statement's previous balance. It is needed where no file states the opening balance.",
)
@click.option("--anyway", is_flag=True, help="Book it although uncleared postings would explain it.")
@why_option
@by_option
@json_option
def opening(
    ledger: Path,
    account: str,
    equity: str | None,
    confirmed: tuple[str, ...],
    anyway: bool,
    why: str,
    by: str | None,
    as_json: bool,
) -> None:
    """Book an account's opening difference to equity.

    That is the bank's balance less the books', where reconciliation starts. If it comes from cheques that
    were still out then, declare them with `decide LEDGER FILE:LINE outstanding` instead.
    """
    from beanrecon.actions.opening import book_opening, bookable_differences, refuse_explained
    from beanrecon.actions.writer import editing
    from beanrecon.books import load_for_writing

    typed, loaded = [typed_balance(text) for text in confirmed], None
    if not typed and not as_json and sys.stdin.isatty():
        loaded = load_for_writing(ledger)  # the ledger is not locked while a person looks for the paper
        differences = bookable_differences(loaded, account)
        if not anyway:
            refuse_explained(loaded, differences)
        for difference in differences:
            if difference.caveat:
                say(difference.caveat, "yellow")
                typed.append(typed_balance(click.prompt("The paper statement's previous balance")))
    with editing(ledger, by, loaded=loaded) as writer:
        differences = bookable_differences(writer.books, account)
        if not anyway:
            refuse_explained(writer.books, differences)
        change = book_opening(writer.books, differences, typed, equity or "", why)
        writer.commit(change)
    notes = [
        f"The opening balance of {each.bank_balance}, worked back from a closing balance, is confirmed."
        for each in differences
        if each.caveat
    ]
    if as_json:
        print_json(change_json(change) | {"notes": notes})
    else:
        show_change(change, ledger)
        for note in notes:
            say(note, dim=True)
