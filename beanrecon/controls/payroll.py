"""The control for pay to someone who is not on the roster, and for employees who share a bank account."""

import datetime
import re
from collections import defaultdict
from collections.abc import Iterator
from decimal import Decimal
from itertools import combinations
from typing import NamedTuple

from beanrecon.controls.findings import (
    Finding,
    NotChecked,
    Results,
    excerpt,
    masked_account,
    new_finding,
)
from beanrecon.controls.inputs import Control, Inputs
from beanrecon.controls.records import (
    EMPLOYEE,
    Employee,
    Employment,
    Roster,
    person_key,
)
from beanrecon.core.money import ZERO, money
from beanrecon.core.parties import (
    LEGAL_FORMS,
    fold,
    folded_words,
    split_words,
)
from beanrecon.core.text import count, word_set
from beanrecon.store.transactions import (
    BookedTransaction,
    posting_value,
)

NAME = "payroll"
GRACE_DAYS = 31  # for the final pay after leaving, and an advance before starting

_ORGANISATIONS = LEGAL_FORMS | word_set(
    "accrual accrued adjustment administration agency association assurance authority bank batch benefit"
    " benefits board bonus bonuses bureau capital casual city commission commissions compensation consulting"
    " council county crew customs department dept deposit employee employees employer employment federal"
    " finance financial fund government group health holdings hourly hr insurance internal labor labour"
    " ministry monthly mutual national of office partners pay payments payroll pension people personnel plan"
    " recruitment retirement revenue run salaries salary security service services social software solutions"
    " staff staffing state systems tax taxes team temps tips transfer treasury trust union various wages"
    " weekly workers workforce"
)
_NOT_WAGES = ("tax", "benefit", "insur", "pension", "fee", "retire", "health", "service", "process", "social")


class Pay(NamedTuple):
    """What one transaction pays one person."""

    entry: BookedTransaction
    who: str
    amount: Decimal
    currency: str
    people: list[Employee]  # whom the roster has under that name


def check(inputs: Inputs) -> Results:
    """Compare the pay in the books with the roster, from the roster's first day on."""
    roster = inputs.records.roster
    if not roster.employees:
        applies = "employee" in inputs.metadata_keys or inputs.is_business
        yield NotChecked(NAME, f"There is no roster. Add {EMPLOYEE} records.", applies=applies)
        return
    yield from _shared_accounts(roster)
    by_person: dict[str, list[Pay]] = defaultdict(list)
    for pay in _read_pay(inputs):
        by_person[" ".join([each.key for each in pay.people]) or person_key(pay.who)].append(pay)
    if not by_person:
        reason = "No pay names a person. Add employee metadata to postings with the role payroll."
        yield NotChecked(NAME, reason)
    since = min(employee.periods[0].start for employee in roster.employees)
    for key, every in by_person.items():
        history = _without_voids(every)
        for pay in history:
            if pay.entry.date >= since and not any(each.employed(pay.entry.date) for each in pay.people):
                yield from _outside_roster(key, pay, history)


CONTROL = Control(NAME, "Payroll against the roster", check)


def _read_pay(inputs: Inputs) -> Iterator[Pay]:
    roster, vendors = inputs.records.roster, inputs.records.vendors
    accounts = {name for name in inputs.roles.accounts("payroll") if inputs.roles[name].kind == "expenses"}
    sums: dict[tuple[int, str, str], Pay] = {}
    guessed = []
    paid_by_name = set()  # the accounts on which people on the roster are paid one by one
    for entry in inputs.posting_to(accounts):
        for posting in entry.postings:
            if posting.account not in accounts:
                continue
            tagged = str(posting_value("employee", entry, posting) or "")
            who = tagged or entry.payee or entry.narration or ""
            pay = Pay(entry, who, posting.units.number, posting.units.currency, roster.find(who))
            if pay.people:
                paid_by_name.add(posting.account)
            if tagged or pay.people:
                _add(sums, pay)
            elif entry.payee:
                guessed.append((posting.account, pay))
    wages = {name for name in paid_by_name if not any(part in name.lower() for part in _NOT_WAGES)}
    for account, pay in guessed:
        if account in wages and _is_a_person(pay.who) and not vendors.find(pay.who):
            _add(sums, pay)
    return iter(sums.values())


def _add(sums: dict[tuple[int, str, str], Pay], pay: Pay) -> None:
    key = id(pay.entry), pay.who, pay.currency
    sums[key] = pay._replace(amount=pay.amount + sums[key].amount) if key in sums else pay


def _is_a_person(payee: str) -> bool:
    parts = folded_words(payee)
    return 2 <= len(parts) <= 4 and all(map(str.isalpha, parts)) and _ORGANISATIONS.isdisjoint(parts)


def _without_voids(every: list[Pay]) -> list[Pay]:
    """The pay by date, less any that a later entry takes back."""
    kept: list[Pay] = []
    for pay in sorted(every, key=lambda pay: (pay.entry.date, -pay.amount, pay.entry.narration or "")):
        if pay.amount > 0:
            kept.append(pay)
        elif voided := [each for each in kept if (each.amount, each.currency) == (-pay.amount, pay.currency)]:
            kept = [each for each in kept if each is not voided[-1]]
    return kept


def _outside_roster(key: str, pay: Pay, history: list[Pay]) -> Iterator[Finding]:
    day = pay.entry.date
    periods = [period for employee in pay.people for period in employee.periods]
    if any(
        0 < (period.start - day).days <= GRACE_DAYS and "left" not in period.record.meta for period in periods
    ):
        return
    departures = {
        left: record for each in pay.people for left, record in each.departures.items() if left < day
    }
    name = pay.people[0].name if pay.people else excerpt(pay.who)
    reason = f"Pay of {money(pay.amount, pay.currency)} on {day} names {name}, "
    if departures:
        left = max(departures)
        if _is_final(pay, left, history):
            return
        reason += f"whose last day on the roster was {left}, {count((day - left).days, 'day')} earlier."
        records = [departures[left]]
    elif periods:
        reason += f"who is on the roster only from {periods[0].start}."
        records = [periods[0].record]
    else:
        reason += "who is not on the roster."
        records = []
    who = key if pay.people else _name_in_id(pay.who)
    yield new_finding(NAME, [who, day, pay.amount, pay.currency], day, reason, [pay.entry, *records])


def _name_in_id(name: str) -> str:
    """Like `person_key`, but keeping the letters that folding respells, as stored dismissals' ids do."""
    folded = re.sub("[^øæłđ\u0131œ]+", lambda part: fold(part[0]), name.casefold())
    return " ".join(sorted(split_words(folded)))


def _is_final(pay: Pay, left: datetime.date, history: list[Pay]) -> bool:
    """Whether this is the first pay day after leaving, and not one more month for someone paid up."""
    day = pay.entry.date
    if (day - left).days > GRACE_DAYS or any(left < each.entry.date < day for each in history):
        return False
    on_last_day = sum((each.amount for each in history if each.entry.date == left), ZERO)
    return on_last_day != pay.amount or (day - left).days <= 21  # sooner, it may be a fortnight's arrears


def _shared_accounts(roster: Roster) -> Iterator[Finding]:
    holders: dict[str, list[tuple[Employee, Employment]]] = defaultdict(list)
    for employee in roster.employees:
        for period in employee.periods:
            if period.bank_account:
                holders[period.bank_account].append((employee, period))
    for account, held in holders.items():
        seen: set[str] = set()
        held.sort(key=lambda pair: (pair[1].start, pair[0].key))
        for (one, earlier), (other, later) in combinations(held, 2):
            # Each newcomer to an account is one finding, however many were there before.
            if one is other or later.start > min(earlier.end, later.end) or {one.key, other.key} <= seen:
                continue
            seen |= {one.key, other.key}
            reason = (
                f"From {later.start}, the roster gives {one.name} and {other.name} the same"
                f" {masked_account(account)}."
            )
            facts = [account, *sorted([one.key, other.key])]
            yield new_finding(NAME, facts, later.start, reason, [later.record, earlier.record])
