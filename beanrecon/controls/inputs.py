"""What a control is given: the ledger, indexed in one pass so that each looks only at what concerns it."""

import string
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from functools import cached_property
from typing import NamedTuple, cast

from beancount.core import data

from beanrecon.controls.findings import Results
from beanrecon.controls.records import Records
from beanrecon.core.rows import Group
from beanrecon.store.adjustments import is_book_entry
from beanrecon.store.contents import STORED_TYPES
from beanrecon.store.loading import Options
from beanrecon.store.roles import Roles
from beanrecon.store.statements import BankLine
from beanrecon.store.transactions import BookedTransaction

_LOWER_LETTERS = bytes(
    ord(chr(code).lower()) if chr(code) in string.ascii_letters + "\0" else ord(" ") for code in range(256)
)


class Inputs:
    """The ledger and its statement lines. The transactions that beanrecon generates are left out."""

    def __init__(
        self,
        entries: Iterable[data.Directive],
        options: Options,
        lines: Sequence[BankLine],
        groups: Sequence[Group],
        imports: Sequence[data.Custom],
        read_documents: bool,
    ) -> None:
        self.imports = imports  # the records of imported statements
        self.lines = lines
        self.groups = groups
        self.read_documents = read_documents
        self.transactions: list[BookedTransaction] = []
        self.narrations: list[str] = []  # one for each transaction
        self.payees: set[str] = set()
        self.metadata: list[data.Meta] = []  # of transactions and postings, where the user wrote any
        self.metadata_owners: list[BookedTransaction] = []  # the transaction of each of those
        self.directives: list[data.Directive] = []  # everything but transactions and beanrecon's own
        self.by_account: dict[str, list[BookedTransaction]] = defaultdict(list)
        self._index(entries)
        self.metadata_keys: set[str] = set().union(*self.metadata)
        self.roles = Roles(self.directives, options)
        for account in self.by_account.keys() - self.roles.keys():
            self.roles[account] = self.roles[account]  # an unopened account: work its role out only once
        self.records = Records(self.directives)
        self.errors = self.records.errors  # a control appends an error for metadata that it can't read

    def _index(self, entries: Iterable[data.Directive]) -> None:
        # This loop is most of the controls' cost, hence the local names.
        by_account, metadata, owners = self.by_account, self.metadata, self.metadata_owners
        transactions, narrations, payees = self.transactions, self.narrations, self.payees
        for directive in entries:
            if type(directive) is not data.Transaction:
                if type(directive) is not data.Custom or directive.type not in STORED_TYPES:
                    self.directives.append(directive)
                continue
            entry = cast("BookedTransaction", directive)
            meta, _, _, payee, narration, _, _, postings = entry
            # Beancount itself adds the file, the line and one key with underscores.
            if len(meta) > 3 or (len(meta) == 3 and "__tolerances__" not in meta):
                if is_book_entry(meta):
                    continue
                metadata.append(meta)
                owners.append(entry)
            transactions.append(entry)
            narrations.append(narration or "")
            payees.add(payee or "")
            for posting in postings:
                by_account[posting.account].append(entry)
                own = posting.meta
                if own and len(own) != 2 and (len(own) != 3 or "__automatic__" not in own):
                    metadata.append(own)
                    owners.append(entry)

    @cached_property
    def is_business(self) -> bool:
        """Whether the books show a business, so that a check which lacks its records must say so."""
        return self.roles.show_a_business(self.by_account)

    def with_metadata(self, *keys: str) -> list[BookedTransaction]:
        """The transactions that have any of these metadata keys, themselves or on a posting."""
        found = {
            id(entry): entry
            for key in keys
            if key in self.metadata_keys
            for meta, entry in zip(self.metadata, self.metadata_owners, strict=True)
            if key in meta
        }
        return list(found.values())

    def posting_to(self, accounts: Iterable[str]) -> list[BookedTransaction]:
        """The transactions that post to any of the accounts, each once, in no particular order."""
        found = {id(entry): entry for name in sorted(accounts) for entry in self.by_account.get(name, ())}
        return list(found.values())


class Control(NamedTuple):
    """One check of the books. `run.CONTROLS` lists them."""

    name: str  # in settings, JSON and the ids of findings, so it never changes
    title: str
    check: Callable[[Inputs], Results]
    quotes_in_log: bool = True  # whether a dismissal copies the finding's text into the audit log


def letters_only(texts: Sequence[str]) -> list[bytes]:
    """Each text as lower-case ASCII words without digits, for a quick search of all of a ledger's texts.

    Most of a bank's texts then coincide. This is many times faster than folding them one by one.
    """
    joined = "\0".join(texts)
    if not joined.isascii():
        joined = "\0".join(
            [text if text.isascii() else unicodedata.normalize("NFKD", text) for text in texts]
        )
    found = joined.encode("ascii", "ignore").translate(_LOWER_LETTERS, b"0123456789'").split(b"\0")
    if len(found) > max(len(texts), 1):  # a text holds the separator
        return letters_only([text.replace("\0", "") for text in texts])
    return found[: len(texts)]


def with_any_word(texts: Collection[bytes], words: frozenset[bytes]) -> set[bytes]:
    """The results of `letters_only` that have one of the words."""
    has_none = words.isdisjoint
    return {text for text in texts if not has_none(text.split())}
