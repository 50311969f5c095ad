"""The entry editor: the legs that it opens on, and the booking that its fields stand for.

The first leg's fields are `account` and `share`, and the others' are `account-1`, `share-1` and so on.
`edited` names the fields that the person has changed. The others follow the proposal.
"""

import re
from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal
from typing import NamedTuple

from beancount.core.data import Posting, Transaction

from beanrecon.actions.booking.accepting import Booking, answered
from beanrecon.actions.booking.proposals import Proposal, plan_of
from beanrecon.actions.booking.spreading import Spread
from beanrecon.actions.change import Change
from beanrecon.actions.loans import first_repayment, with_amount_owed
from beanrecon.actions.waiting import waiting_line
from beanrecon.books import Books
from beanrecon.core.errors import Refusal
from beanrecon.core.legs import Leg, leg_amounts, parse_leg, parse_legs, remainder
from beanrecon.core.money import money, money_figure, typed_balance, units_of
from beanrecon.store.postings import PIN
from beanrecon.store.statements import BankLine
from fava_beanrecon.forms import Form, field
from fava_beanrecon.tokens import line_named
from fava_beanrecon.wording import message, shown

_ACCOUNT_FIELD = re.compile(r"account(-\d+)?")


class Draft(NamedTuple):
    """A proposal as the editor shows it."""

    legs: tuple[Leg, ...]  # the main account takes the rest
    rest: Decimal
    others: tuple[Posting, ...] = ()  # in other commodities, which a leg can't state
    loan: str = ""  # one that it repays, and that has no balance yet

    @property
    def rows(self) -> list[tuple[str, str]]:
        """Each leg's account and share. With no proposal there is one empty row."""
        return [(leg.account, _share(leg)) for leg in self.legs] or [("", "")]


def draft_of(books: Books, proposal: Proposal) -> Draft:
    """The legs of a proposal's whole entry."""
    line, income = proposal.line, f"{books.roots[3]}:"
    if not (proposal.entry and proposal.is_split):
        return Draft((Leg(proposal.account),) if proposal.account else (), -line.amount)
    postings = [each for each in proposal.entry.postings if (each.meta or {}).get(PIN) != line.id]
    plain = [each for each in postings if units_of(each).currency == line.currency and not each.price]
    main = next((each for each in plain if each.account == proposal.account), None)
    legs = []
    for each in plain:
        amount = units_of(each).number
        # Without its plus sign, a debit to income would be read as a credit.
        has_plus = amount > 0 and line.amount > 0 and each.account.startswith(income)
        legs.append(Leg(each.account) if each is main else Leg(each.account, amount, has_plus=has_plus))
    others = tuple(each for each in postings if each not in plain)
    return Draft(
        tuple(legs), units_of(main).number if main else Decimal(), others, _loan_in(books, proposal.entry)
    )


def booking_from(books: Books, line: BankLine, form: Form) -> Booking:
    """The booking in an editor. A split that stands as proposed has no legs, so that all of it is booked."""
    proposal = waiting_line(books, line).proposal
    draft = draft_of(books, proposal)
    legs = parse_legs(_typed_legs(form, draft).values())
    if not legs:
        raise Refusal("Choose an account first.")
    edited = field(form, "edited").split()
    other = next((each for each in _other_sides(books, line, legs) if each.id == field(form, "with")), None)
    return Booking(
        () if other or (proposal.is_split and legs == draft.legs) else legs,
        other=other,
        payee=field(form, "payee") if "payee" in edited else None,
        narration=field(form, "narration") if "narration" in edited else None,
        tags=_names(form, "tags") if "tags" in edited else None,
        links=_names(form, "links") if "links" in edited else None,
        spread=Spread.typed(books, field(form, "spread")),
        open_new=any(value for name, value in form.items() if re.fullmatch(r"open(-account-\d+)?", name)),
        anyway=bool(form.get("anyway")),
        why=field(form, "why"),
    )


def editor_status(books: Books, form: Form) -> dict[str, object]:
    """Each leg's amount, the remainder and any mistake, for an editor that is being filled in."""
    line = line_named(books, field(form, "item"))
    draft = draft_of(books, waiting_line(books, line).proposal)
    try:
        typed = {name: parse_leg(text) for name, text in _typed_legs(form, draft).items()}
    except Refusal as refusal:
        return {"status": message(refusal), "tone": "bad"}
    legs = tuple(typed.values())
    left = remainder(legs, line.amount, line.currency, books.roots)
    found: dict[str, object] = {
        "rest": shown(money_figure(left, line.currency)),
        "status": "",
        "tone": "quiet",
    }
    try:
        amounts = leg_amounts(legs, line.amount, line.currency, books.roots)
    except Refusal as refusal:
        if legs == draft.legs or not legs:
            return found
        rests = sum(leg.takes_rest for leg in legs)
        unfinished = f"{money(left, line.currency)} is left."
        if rests > 1:
            unfinished += " Give an amount or a percentage to all legs but one."
        return found | {"status": message(unfinished if left and rests != 1 else refusal), "tone": "warn"}
    found["amounts"] = {
        name: shown(money_figure(amount, line.currency)) for name, amount in zip(typed, amounts, strict=True)
    }
    found["sides"] = {
        each.id: shown(f"{each.date} · {money(each.amount, each.currency)} · {each.text}")
        for each in _other_sides(books, line, legs)
    }
    try:
        booking = replace(booking_from(books, line, form), anyway=True)
        entry = answered(plan_of(books), line, booking).entry
    except Refusal as refusal:
        return found | {"status": message(refusal), "tone": "bad"}
    wording = {name: shown(text) for name, text in wording_of(entry).items()}
    return found | {
        "status": "It balances." if len(legs) > 1 else "",
        "wording": wording,
        "loan": _loan_in(books, entry),
    }


def with_owed(books: Books, change: Change, form: Form) -> Change:
    """A booking, with its loan's opening balance if the editor says what was owed."""
    owed = field(form, "owed")
    return with_amount_owed(books, change, typed_balance(owed)) if owed else change


def _other_sides(books: Books, line: BankLine, legs: Sequence[Leg]) -> list[BankLine]:
    """The lines to choose from, if a line goes whole to an account where several could be its conversion."""
    if len(legs) != 1 or not legs[0].takes_rest:
        return []
    found = [
        each for each in plan_of(books).other_sides(line, legs[0].account) if each.currency != line.currency
    ]
    return found if len(found) > 1 else []


def _loan_in(books: Books, entry: Transaction | None) -> str:
    repayment = entry and first_repayment(books, Change(transactions=[entry]))
    return repayment.account if repayment else ""


def wording_of(entry: Transaction | None) -> dict[str, str]:
    """What the fields beside the legs hold for an entry."""
    if entry is None:
        return dict.fromkeys(("payee", "narration", "tags", "links"), "")
    return {
        "payee": entry.payee or "",
        "narration": entry.narration or "",
        "tags": " ".join(f"#{tag}" for tag in sorted(entry.tags)),
        "links": " ".join(f"^{link}" for link in sorted(entry.links)),
    }


def _typed_legs(form: Form, draft: Draft) -> dict[str, str]:
    """Each row that is not empty, as `ACCOUNT=SHARE`, by the name of its share's field."""
    # In incognito mode a proposed amount comes back masked.
    proposed = {(account, shown(share)): share for account, share in draft.rows}
    found = {}
    for name in filter(_ACCOUNT_FIELD.fullmatch, form):
        share_name = name.replace("account", "share")
        account, share = field(form, name), field(form, share_name)
        if share and not account:
            raise Refusal(f"Choose the account that takes {share}, or clear that amount.")
        if account:
            found[share_name] = f"{account}={proposed.get((account, share), share)}" if share else account
    return found


def _share(leg: Leg) -> str:
    return str(leg).partition("=")[2]


def _names(form: Form, name: str) -> frozenset[str]:
    return frozenset(field(form, name).replace(",", " ").split())
