"""The postings of reconciled accounts, as rows for the matcher."""

import datetime
from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from decimal import Decimal
from functools import cache, lru_cache

from beancount.core import data, flags

from beanrecon.core.ids import Numbering
from beanrecon.core.money import without_residue
from beanrecon.core.periods import day_text
from beanrecon.core.references import CHEQUE_KEYS
from beanrecon.core.rows import Row

PIN = "recon-line"
OPENING = "recon-opening"

# A sub-account and a currency -> the reconciled account that it counts with.
SubAccounts = Mapping[tuple[str, str], str]
# The same for sub-accounts that no longer count with that account, with the last day on which they did.
FormerSubAccounts = Mapping[tuple[str, str], tuple[str, datetime.date]]

_REFERENCE_KEYS = frozenset(("invoice", "order", "bill", "reference", "ref", "payout", "code", "id"))
EVIDENCE_KEYS = CHEQUE_KEYS | _REFERENCE_KEYS | {PIN}
_OPENING_FLAGS = (flags.FLAG_PADDING, flags.FLAG_SUMMARIZE)
_OPENING_WORDS = ("opening", "öffnung", "ouverture", "apertura", "anfangsbest", "schlussbilanz")
# "Initial-Capital" is money that the owner paid in, so these words count only with "balance".
_WORDS_BESIDE_BALANCE = ("initial", "starting", "beginning", "closing")


class Posting(Row):
    """One posting to a reconciled account, or a transaction's net posting to it and its sub-accounts."""

    __slots__ = ("account", "currency", "entry", "index", "netted", "pin")

    def __init__(self, entry: data.Transaction, index: int, numbering: Numbering) -> None:
        """Its id comes from all that the matcher sees, so equal ids mean equal rows."""
        entry_meta, day, _, payee, narration, _, links, postings = entry
        account, units, _, _, _, meta = postings[index]
        assert units is not None and units.number is not None
        number, currency = units.number, units.currency
        self.account, self.currency, self.entry = account, currency, entry
        self.index = index  # into the entry's postings
        self.netted: Sequence[int] = ()  # the indexes of all its postings, where sub-accounts are involved
        self.pin: object = None
        self.date, self.amount = day, without_residue(number, currency)
        self.text = narration = narration or ""
        self.payee = payee = payee or ""
        self.cheque = self.payout = ""
        self.purchased = self.gross = None
        self.references = ()
        if len(postings) == 2:
            other = postings[1 - index]
            self.others, others = _other_accounts(account, other.account)
            self.foreign = other.units is not None and other.units.currency != currency
        else:
            self.others, others = _other_accounts(account, *[each.account for each in postings])
            self.foreign = any(each.units and each.units.currency != currency for each in postings)
        content = (
            f"{account}\n{day_text(day)}\n{number.normalize()!s}\n{currency}\n{payee}\n{narration}\n{others}"
        )
        if (
            links
            or self.foreign
            or not EVIDENCE_KEYS.isdisjoint(entry_meta)
            or (meta and not EVIDENCE_KEYS.isdisjoint(meta))
        ):
            self._add_evidence(entry_meta | (meta or {}))
            content += f"\n{self.cheque}\n{self.references}\n{self.pin}\n{self.foreign}"
        self.id = numbering.next_id(content)

    def _add_evidence(self, meta: Mapping[str, object]) -> None:
        cheques, references = [], set(self.entry.links or ())
        for key, value in meta.items():
            if key in CHEQUE_KEYS and value is not None:
                cheques.append(str(value))
            if key in _REFERENCE_KEYS and value is not None:
                references.add(str(value))
        self.cheque, self.references = min(cheques) if cheques else "", tuple(sorted(references))
        self.payout = str(meta.get("payout") or "")
        self.pin = meta.get(PIN)

    @property
    def indexes(self) -> Sequence[int]:
        """Which of the entry's postings it stands for."""
        return self.netted or (self.index,)

    @property
    def source(self) -> data.Meta:
        """Metadata with the posting's file and line, or the transaction's where a plugin gave it none."""
        meta = self.entry.postings[self.index].meta
        return meta if meta and "lineno" in meta and "filename" in meta else self.entry.meta


def is_opening(entry: data.Transaction, equity: str) -> bool:
    """Whether a transaction brings a balance forward, and so stands for no movement at the bank."""
    if entry.flag in _OPENING_FLAGS or entry.meta.get(OPENING):
        return True
    for posting in entry.postings:
        if equity in posting.account and is_opening_account(posting.account, equity):
            return True
    return False


@cache
def is_opening_account(account: str, equity: str) -> bool:
    """Whether an account is one for opening balances, by its name."""
    name = account.casefold()
    if not account.startswith(f"{equity}:"):
        return False
    if "balance" in name and any(word in name for word in _WORDS_BESIDE_BALANCE):
        return True
    return any(word in name for word in _OPENING_WORDS)


def read_postings(
    transactions: Iterable[data.Transaction],
    since: Mapping[str, datetime.date],
    equity: str,
    sub_accounts: SubAccounts,
    former: FormerSubAccounts,
) -> list[Posting]:
    """The postings to each account in `since` from its date on, and pinned ones whatever their date."""
    rows: list[Posting] = []
    numbering = Numbering()
    children = {name for name, _ in (*sub_accounts, *former)}
    for entry in transactions:
        netted: Container[int] = ()
        if children and any(posting.account in children for posting in entry.postings):
            earlier = {key: parent for key, (parent, last) in former.items() if entry.date <= last}
            families = list(_families(entry, {**sub_accounts, **earlier} if earlier else sub_accounts))
            netted = {at for _, indexes in families for at in indexes}
            for parent, indexes in families:
                wanted = parent in since and (
                    entry.date >= since[parent] or any(_has_pin(entry, at) for at in indexes)
                )
                if wanted and not is_opening(entry, equity):
                    rows += _net_rows(entry, parent, indexes, numbering)
        for index, posting in enumerate(entry.postings):
            if posting.account not in since or index in netted:
                continue
            if posting.units is None or not isinstance(posting.units.number, Decimal):
                continue
            if (entry.date >= since[posting.account] or _has_pin(entry, index)) and not is_opening(
                entry, equity
            ):
                rows.append(Posting(entry, index, numbering))
    return rows


def _has_pin(entry: data.Transaction, index: int) -> bool:
    return PIN in entry.meta or PIN in (entry.postings[index].meta or ())


def _families(entry: data.Transaction, sub_accounts: SubAccounts) -> Iterator[tuple[str, list[int]]]:
    """Each parent whose sub-accounts a transaction posts to, with the postings to it and to them."""
    found: dict[tuple[str, str], list[int]] = defaultdict(list)
    for index, (account, units, *_) in enumerate(entry.postings):
        if units is not None and isinstance(units.number, Decimal):
            found[sub_accounts.get((account, units.currency), account), units.currency].append(index)
    for (parent, _), indexes in found.items():
        if any(entry.postings[index].account != parent for index in indexes):
            yield parent, indexes


def _net_rows(
    entry: data.Transaction, parent: str, indexes: Sequence[int], numbering: Numbering
) -> Iterator[Posting]:
    """The bank sees only the sum: a move between envelopes is no row, and a payment from two is one.

    Postings that are pinned to different lines stay apart.
    """
    amounts = {at: units.number for at in indexes if (units := entry.postings[at].units) and units.number}
    pins = {at: (entry.postings[at].meta or {}).get(PIN) for at in amounts}
    apart = len({str(pin) for pin in pins.values() if pin is not None}) > 1
    parts: dict[str, list[int]] = defaultdict(list)
    for at in amounts:
        parts[str(pins[at]) if apart else ""].append(at)
    for part in parts.values():
        if total := sum((amounts[at] for at in part), Decimal()):
            main = max(part, key=lambda at: (pins[at] is not None, amounts[at] / total))
            posting = entry.postings[main]
            assert posting.units is not None
            net = posting._replace(account=parent, units=posting.units._replace(number=total))
            others = [each for at, each in enumerate(entry.postings) if at not in indexes]
            row = Posting(entry._replace(postings=[net, *others]), 0, numbering)
            row.entry, row.index, row.netted = entry, main, part
            yield row


@lru_cache(maxsize=4096)
def _other_accounts(own: str, *accounts: str) -> tuple[tuple[str, ...], str]:
    """The other accounts in order, and as text. Rows with the same ones share the tuple."""
    others = tuple(sorted(set(accounts) - {own}))
    return others, str(others)
