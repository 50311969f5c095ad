"""Keeping what stands in an encrypted file of the ledger out of the plain files that beanrecon writes."""

import re
from collections.abc import Iterable, Iterator

from beancount.core import data
from beancount.core.getters import get_entry_accounts

from beanrecon.actions.change import Change
from beanrecon.books import Books
from beanrecon.core.errors import Refusal
from beanrecon.store import syntax
from beanrecon.store.records import Kind, Record

_SHORTEST_TEXT = 3
_NUMBER = re.compile(r"(?<![\w.,])\d[\d,]*\.\d+|(?<![\w.,])\d[\d,]*(?= [A-Z]{3}\b)")


def refuse_disclosure(books: Books, change: Change) -> None:
    """Refuse a change that would repeat, or add up, something that only an encrypted file says."""
    encrypted = books.encrypted_files
    if not encrypted:
        return
    secret = [entry for entry in books.entries if entry.meta.get("filename") in encrypted]
    plain = [entry for entry in books.entries if entry.meta.get("filename") not in encrypted]
    if entry := _summed_entry(secret, change.records) or _quoted_entry(books, secret, plain, change):
        raise Refusal(
            f"This would write in plain text what {books.place(entry.meta)} holds encrypted, so nothing was "
            "done. Move that entry to a plain file, or keep the whole folder on an encrypted disk instead."
        )


def _summed_entry(secret: Iterable[data.Directive], records: Iterable[Record]) -> data.Directive | None:
    """A transaction that counts in the balances of a lock, a waiver or an opening difference."""
    days = [
        each.date for each in records if each.kind in (Kind.CLOSE, Kind.WAIVER) or each.action == "opening"
    ]
    transactions = (entry for entry in secret if isinstance(entry, data.Transaction))
    return next((entry for entry in transactions if days and entry.date <= max(days)), None)


def _quoted_entry(
    books: Books, secret: Iterable[data.Directive], plain: Iterable[data.Directive], change: Change
) -> data.Directive | None:
    """An entry one of whose texts or amounts is in the change, and in no plain file or statement line."""
    written = "\n".join(_written_texts(change))
    words, numbers = written.casefold(), {_plain_number(each) for each in _NUMBER.findall(written)}
    known = {text for entry in plain for text in _texts(entry)}
    known.update(line.text.casefold() for line in books.lines.values())
    known_words = "\n".join(known)
    numbers -= {number for entry in plain for number in _numbers(entry)}
    numbers -= {_plain_number(f"{abs(line.amount):f}") for line in books.lines.values()}
    for entry in secret:
        if not numbers.isdisjoint(_numbers(entry)):
            return entry
        for text in _texts(entry):
            if (
                text in words
                and text not in known_words
                and re.search(rf"(?<!\w){re.escape(text)}(?!\w)", words)
            ):
                return entry
    return None


def _written_texts(change: Change) -> Iterator[str]:
    yield from map(syntax.transaction_text, change.transactions)
    yield from (statement.record.text("account") for statement in change.statements)
    for record in change.records:
        yield record.why
        for value in record.fields.values():
            yield from value if isinstance(value, tuple) else (str(value),)


def _texts(entry: data.Directive) -> set[str]:
    values: list[object] = [*get_entry_accounts(entry)]
    metas = [entry.meta]
    if isinstance(entry, data.Transaction):
        values += [entry.payee, entry.narration, *entry.tags, *entry.links]
        metas += [posting.meta or {} for posting in entry.postings]
    elif isinstance(entry, data.Custom):
        values += [each.value for each in entry.values]
    for meta in metas:
        values += [value for key, value in meta.items() if key != "filename" and not key.startswith("recon")]
    texts = (" ".join(value.casefold().split()) for value in values if isinstance(value, str))
    return {text for text in texts if len(text) >= _SHORTEST_TEXT}


def _numbers(entry: data.Directive) -> set[str]:
    if not isinstance(entry, data.Transaction):
        return set()
    units = (posting.units for posting in entry.postings)
    return {_plain_number(f"{abs(each.number):f}") for each in units if each and each.number}


def _plain_number(text: str) -> str:
    """A number without grouping or trailing zeros."""
    text = text.replace(",", "")
    return text.rstrip("0").rstrip(".") if "." in text else text
