"""How a form names a group, or a line with its proposal.

An answer may arrive after the one before it, or a load of the ledger, has changed the matches.
A token holds what the person saw, and names no group once that is no longer so.
"""

from beanrecon.actions.booking.proposals import Proposal
from beanrecon.books import Books
from beanrecon.core.errors import Refusal
from beanrecon.core.ids import digest
from beanrecon.core.rows import Group
from beanrecon.reconcile.shapes import lines_of
from beanrecon.store.statements import BankLine

_CHANGED = "That item has changed since it was shown, so nothing was done. Look again."


def token(group: Group) -> str:
    """The group's id, with a digest of its state and its candidates."""
    candidates = [[row.id for row in each.bank + each.books] for each in group.alternatives]
    return f"{group.id}.{digest(repr((group.bucket.value, group.review, group.cause, candidates)))[:6]}"


def groups_named(books: Books, tokens: str) -> list[Group]:
    """The groups of some tokens, which stand apart by spaces."""
    found = []
    for each in dict.fromkeys(tokens.split() or [""]):
        group = books.group_with_id(each.partition(".")[0])
        if group is None or token(group) != each:
            raise Refusal(_CHANGED)
        found.append(group)
    return found


def line_named(books: Books, group_id: str) -> BankLine:
    """The statement line that a group's editor is about."""
    group = books.group_with_id(group_id)
    if group is None or not group.bank:
        raise Refusal(_CHANGED)
    return lines_of(group.bank)[0]


def line_token(proposal: Proposal) -> str:
    """The line's id, with a digest of the accounts and amounts that are proposed for it."""
    postings = proposal.entry.postings if proposal.entry else []
    return f"{proposal.line.id}.{digest(' '.join(f'{each.account} {each.units}' for each in postings))[:6]}"
