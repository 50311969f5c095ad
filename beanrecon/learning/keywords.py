"""Guess an account from everyday words, for a ledger or a merchant with no history."""

import re
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache

from beanrecon.learning.wording import words_of

# What an account may be called, best first, and the words on a statement that point to it.
_SPENDING = {
    "coffee cafe restaurant dining meal food": "coffee cafe caffe café espresso roasters tea",
    "restaurant dining meal eating takeaway food entertainment": (
        "restaurant ristorante osteria trattoria taqueria pizza pizzeria grill diner bistro sushi burger"
        " bar pub kitchen bakery deli eats noodle taco tacos bbq tavern catering lunch dinner"
    ),
    "grocery supermarket food household": "grocery groceries supermarket market foods mart produce butcher",
    "fuel petrol gasoline gas auto car vehicle transport travel": "fuel petrol gasoline stn oil diesel",
    "parking toll auto car vehicle transport transportation travel": "parking toll tolls garage",
    "taxi transit transport transportation travel": "taxi cab trip ride transit metro rail railway train bus",
    "flight airfare travel": "air airline airlines airways flight",
    "hotel lodging accommodation travel": "hotel hotels inn motel suites resort hostel",
    "rent lease housing occupancy": "rent lease landlord realty apartments",
    "electricity electric power energy utility": "electric electricity power energy hydro utility utilities",
    "water utility": "water sewer",
    "phone telephone mobile telecom communication utility": "wireless telecom phone telephone cellular",
    "internet telecom communication utility": "internet broadband fiber fibre cable",
    "mortgage loan": "mortgage mtg",
    "loan": "loan loans lending",
    "insurance": "insurance ins assurance insur",
    "bankfee bankcharge fee charge bank": "fee fees overdraft nsf charge",
    "cash": "atm cashwithdrawal",
    "interest": "interest",
    "payroll salary wage": "payroll salary salaries wages",
    "tax": "tax taxes usataxpymt treasury",
    "software hosting subscription saas": "software cloud hosting domain domains subscription",
    "advertising marketing ads promotion": "ads advertising marketing",
    "postage shipping delivery freight office": "postage postal shipping courier parcel",
    "office stationery supply": "office stationery printing supplies supply",
    "repair maintenance tool hardware supply home": "hardware lumber tools plumbing repair repairs",
    "pharmacy medical health healthcare": "pharmacy drug chemist clinic dental dentist medical hospital",
    "fitness gym sport health": "gym fitness yoga",
    "legal professional": "law legal attorney solicitors",
    "accounting bookkeeping professional": "accounting accountants cpa bookkeeping",
    "entertainment leisure fun": "cinema cinemas theatre theater tickets streaming",
    "book education training": "books bookstore tuition university college school",
    "clothing clothes shopping": "clothing apparel shoes",
    "charity donation gift": "donation charity",
}
_EARNING = {
    "interest": "interest",
    "dividend": "dividend dividends",
    "salary wage pay payroll": "payroll salary wages",
    "sale revenue": "payout sales settlement merchant",
    "cashback reward": "cashback reward rewards",
    "donation gift": "donation",
    "rent rental": "rent",
}
_SAYS_NOTHING = frozenset(
    words_of(
        "and the for other misc general bank card cash check checking credit debit deposit online payment pos"
        " purchase service transfer"
    )
)


@lru_cache(maxsize=1 << 14)
def _stem(word: str) -> str:
    return word[:-3] + "y" if word.endswith("ies") else re.sub("(?<=x)es$|s$", "", word)


def _name_words(component: str) -> set[str]:
    """BankFees gives bank, fee and bankfee."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|-", " ", component)
    return {_stem(word) for word in (*words_of(spaced), component.casefold().replace("-", ""))}


class Keywords:
    """The accounts that the words of a line point to by their names."""

    def __init__(self, spending: Iterable[str] = (), earning: Iterable[str] = ()) -> None:
        """Index the accounts that money going out may be for, and those that money coming in may be from."""
        self._strengths = {True: _strengths(spending, _SPENDING), False: _strengths(earning, _EARNING)}

    def accounts_for(self, words: Iterable[str], outgoing: bool) -> dict[str, tuple[float, str]]:
        """Each account that a word points to, with a strength up to 1, and the word."""
        strengths = self._strengths[outgoing]
        known = [word for word in words if _stem(word) in strengths]
        fees = [word for word in known if _stem(word) == "fee"]
        found: dict[str, tuple[float, str]] = {}
        for word in fees or known:  # a printing fee is a fee
            for account, strength in strengths[_stem(word)].items():
                found[account] = max((strength, word), found.get(account, (0, "")))
        return found


def _strengths(accounts: Iterable[str], topics: Mapping[str, str]) -> dict[str, dict[str, float]]:
    """For each word, how strongly it points to each account."""
    found: dict[str, dict[str, float]] = {}
    for account in sorted(accounts):
        for word, strength in _pointers(account, topics):
            strengths = found.setdefault(word, {})
            strengths[account] = max(strength, strengths.get(account, 0))
    return found


def _pointers(account: str, topics: Mapping[str, str]) -> Iterator[tuple[str, float]]:
    """The words that point to an account: those of its own name, and the everyday words for its topics."""
    *parents, leaf = account.split(":")[1:]
    own = _name_words(leaf)
    if "bank" in own and parents and "fee" in _name_words(parents[-1]):
        own.add("bankfee")
    inherited = {word for parent in parents for word in _name_words(parent)}
    for word in sorted(own - _SAYS_NOTHING):
        yield word, 1.0 if word == _stem(leaf.casefold().replace("-", "")) else 0.3
    for names, words in topics.items():
        fits = [
            0.85**rank * (1 if name in own else 0.4)
            for rank, name in enumerate(map(_stem, names.split()))
            if name in own or name in inherited
        ]
        if fits:
            yield from [(_stem(word), max(fits)) for word in words.split()]
