"""The unbooked lines of one party, across months, and accepting them together."""

from collections.abc import Iterable, Sequence

from beanrecon.actions.booking.accepting import Booking
from beanrecon.actions.booking.proposals import Plan
from beanrecon.actions.waiting import can_join
from beanrecon.core.errors import Refusal
from beanrecon.core.merchants import Party
from beanrecon.core.parties import name_key, party_key
from beanrecon.reconcile.cases import party_of
from beanrecon.store.statements import BankLine
from beanrecon_importers.remedies import Give, Remedy, Run

_MOST_NAMES = 8


def lines_of_parties(
    plan: Plan, lines: Sequence[BankLine], names: Iterable[str], booking: Booking
) -> list[BankLine]:
    """Those of the lines that are with the named parties, and that a booking can take unseen."""
    parties = {line: party_of(plan.books.group_of[line]) for line in lines}
    chosen: list[BankLine] = []
    for name in names:
        party = _find_party(parties.values(), name)
        own = [line for line in lines if parties[line].key == party.key]
        own = [line for line in own if can_join(plan.books, line) and line not in plan.second_copies]
        if not own:
            raise Refusal(
                f"Each line of {party.name} needs an answer of its own.", Remedy("{}.", Run("review"))
            )
        chosen += own if booking.legs else _as_proposed(plan, party, own)
    return chosen


def _as_proposed(plan: Plan, party: Party, lines: list[BankLine]) -> list[BankLine]:
    """Those of a party's lines whose proposals can be accepted together."""
    proposals = [plan.proposal(line) for line in lines]
    if not any(each.entry for each in proposals):
        return lines  # accepting them says what is missing
    if acceptable := [each.line for each in proposals if each.suits_its_party]:
        return acceptable
    raise Refusal(
        f"The proposals for {party.name} are only guesses, so nothing was booked.",
        Remedy("{}, or {} to answer them one by one.", Give("to", "ACCOUNT"), Run("review")),
    )


def _find_party(parties: Iterable[Party], name: str) -> Party:
    """The party with that name, or the only one whose name contains it."""
    by_key, key = {party.key: party for party in parties}, party_key(name)
    if key in by_key:
        return by_key[key]
    found = [party for party in by_key.values() if key and key in party.key]
    if not found and (words := name_key(name)):  # it may be typed without its accents
        found = [party for party in by_key.values() if words in name_key(party.name)]
    if not found:
        raise Refusal(f"No unbooked line is with {name!r}.", Remedy("{} to list them.", Run("book")))
    if len(found) > 1:
        names = ", ".join(sorted(party.name for party in found)[:_MOST_NAMES])
        raise Refusal(f"{name!r} fits {len(found)} parties: {names}. Type more of the name.")
    return found[0]
