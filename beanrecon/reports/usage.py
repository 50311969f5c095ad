"""What a ledger is used for, so that people are not shown reports and checks that have nothing to work on."""

from typing import NamedTuple

from beanrecon.books import Books
from beanrecon.store.roles import Roles


class Usage(NamedTuple):
    """What the accounts that have postings say of the books."""

    is_business: bool
    has_expenses: bool


def usage_of(books: Books) -> Usage:
    """The usage of these books, worked out once."""
    return books.derived(_usage)


def _usage(books: Books) -> Usage:
    roles = Roles(books.opens.values(), books.options)
    used = {posting.account for entry in books.contents.transactions for posting in entry.postings}
    return Usage(roles.show_a_business(used), any(roles[account].kind == "expenses" for account in used))
