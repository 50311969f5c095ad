"""What the terminal review asks a person to type: a key, an account, a split and an entry's wording."""

import sys
from dataclasses import replace

import click
from beancount.core.data import Transaction

from beanrecon.actions.booking.accepting import Booking
from beanrecon.actions.booking.spreading import Spread
from beanrecon.books import Books
from beanrecon.cli.output import say
from beanrecon.core.errors import Refusal
from beanrecon.core.legs import Leg, leg_amounts, parse_leg
from beanrecon.core.money import money, money_figure
from beanrecon.core.text import printable
from beanrecon.store import syntax
from beanrecon.store.statements import BankLine

_MOST_ACCOUNTS = 9  # each is picked with a digit
_NOTHING = "-"  # typed to leave a payee, a narration or the tags empty


def ask_key(at_end: str = "q") -> str:
    """One key from a terminal, or one line from a pipe. The end of a pipe stands for `at_end`."""
    try:
        return click.getchar().lower() if sys.stdin.isatty() else input().strip().lower()
    except EOFError:
        return "q" if sys.stdin.isatty() else at_end


def ask_text(question: str) -> str:
    """A line of text, which may be empty."""
    return str(click.prompt(printable(f"  {question}"), default="", show_default=False)).strip()


def ask_account(books: Books) -> str:
    """An account that the ledger has, or one that the person wants opened."""
    return _find_account(books, ask_text("Account, or part of its name"))


def _find_account(books: Books, typed: str) -> str:
    if not typed:
        raise Refusal("No account was named.")
    if typed in books.opens:
        return typed
    words = typed.casefold().split()
    found = sorted(name for name in books.opens if all(word in name.casefold() for word in words))
    is_whole_name = ":" in typed and typed.partition(":")[0] in books.roots
    if is_whole_name and not found:
        if not click.confirm(f"  Open {syntax.account_name(typed)}?"):
            raise Refusal(f"{typed} was not opened.")
        return typed
    if not found:
        raise Refusal(f"That fits no account. To open one, type all of it, like {books.roots[4]}:Hobbies.")
    if is_whole_name:
        found = [*found[: _MOST_ACCOUNTS - 1], typed]
    if len(found) == 1:
        return found[0]
    if len(found) > _MOST_ACCOUNTS:
        raise Refusal(f"That fits {len(found)} accounts: {', '.join(found)}. Type more of the name.")
    numbered = {str(number): name for number, name in enumerate(found, 1)}
    for number, name in numbered.items():
        say(f"  [{number}] {name if name in books.opens else f'Open {name}'}", "cyan")
    if (key := ask_key()) not in numbered:
        raise Refusal("No account was picked.")
    return numbered[key]


def ask_legs(books: Books, line: BankLine) -> tuple[Leg, ...]:
    """The legs of a line, one at a time, until they balance it. A mistyped leg is asked for again."""
    say(f"  Split {money(line.amount, line.currency)} of {line.date}. Enter alone gives up.")
    say("  Type ACCOUNT=AMOUNT or ACCOUNT=30% for each part, and an account alone for the rest.", dim=True)
    legs: tuple[Leg, ...] = ()
    left = -line.amount
    while typed := ask_text(f"{money_figure(left, line.currency)} left"):
        try:
            leg = parse_leg(typed)
            leg = leg._replace(account=_find_account(books, leg.account))
            # A nameless leg for the rest shows what is left, whichever side that is on.
            rest = () if leg.takes_rest else (Leg(""),)
            amounts = leg_amounts((*legs, leg, *rest), line.amount, line.currency, books.roots)
        except Refusal as refusal:
            say(f"  {refusal}", "red")
            continue
        say(f"    {leg.account}  {money(amounts[len(legs)], line.currency)}", dim=True)
        legs, left = (*legs, leg), amounts[-1]
        if _is_whole(books, line, legs):
            return legs
    raise Refusal("Nothing was split.")


def _is_whole(books: Books, line: BankLine, legs: tuple[Leg, ...]) -> bool:
    try:
        leg_amounts(legs, line.amount, line.currency, books.roots)
    except Refusal:
        return False
    return True


def ask_spread(books: Books) -> Spread | None:
    """The months over which the person wants a line spread, or the earlier one that it is accrued in."""
    return Spread.typed(books, ask_text("Months, like 12, 2026-02..2027-01 or 2026-03"))


def ask_wording(wording: Booking, entry: Transaction) -> Booking:
    """The wording with the payee, narration, tags and links that the person types for an entry."""
    say(f"  Enter keeps what is there, and {_NOTHING} leaves it empty.", dim=True)
    if payee := ask_text(f"Payee [{entry.payee or ''}]"):
        wording = replace(wording, payee="" if payee == _NOTHING else payee)
    if narration := ask_text(f"Narration [{entry.narration}]"):
        wording = replace(wording, narration="" if narration == _NOTHING else narration)
    marks = [*(f"#{tag}" for tag in sorted(entry.tags)), *(f"^{link}" for link in sorted(entry.links))]
    if typed := ask_text(f"#tags and ^links [{' '.join(marks)}]"):
        words = [] if typed == _NOTHING else typed.split()
        tags = frozenset(syntax.tag_name(word) for word in words if not word.startswith("^"))
        links = frozenset(syntax.tag_name(word, "^") for word in words if word.startswith("^"))
        wording = replace(wording, tags=tags, links=links)
    return wording
