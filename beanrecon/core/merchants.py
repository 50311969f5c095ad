"""A clean name from a bank's description, by the habits of banks rather than a list of merchants.

`party_in` says who a line is with, and tells one brand's services apart. `merchant_name` gives the brand
alone. A stored rule's `party` is compared with it, so a change to what it returns, or to a word list that it
reads, changes which lines users' rules cover.
"""

import re
from functools import lru_cache
from itertools import dropwhile, takewhile
from typing import NamedTuple

from beanrecon.core.parties import COMMON_LEGAL_FORMS, party_key
from beanrecon.core.references import ENGLISH_CHEQUE_WORDS
from beanrecon.core.text import without_controls, word_set

# How the money moved, which banks put before the name.
_CHANNEL = word_set(
    "ACH ATM AUTHORIZED AUTOMATIC BACS BGC BILL BILLPAY CARD CB CHECK CHECKCARD CHIP CHKCARD CONTACTLESS"
    " CORPORATE CR CRD CREDIT DBT DD DDA DEBIT DEPOSIT DIRECT DOMESTIC DR ECHECK EFT EFTPOS ELECTRONIC"
    " EXTERNAL FASTER FEDWIRE FPI FPO FROM IN INCOMING INTERAC INTL KARTENZAHLUNG LASTSCHRIFT MASTERCARD"
    " MERCHANDISE MOBILE NO ON ONLINE ORDER OUT OUTGOING PAIEMENT PAY PAYMENT PAYMENTS PENDING PIN PMT POS"
    " PREAUTHORIZED PRLV PUR PURCHASE PYMT QUICKPAY RECEIVED RECUR RECURRING REF REFUND RETURN SENT SEPA"
    " SINGLE STANDING TO TRANSFER VIR VISA VSA WEB WEBSINGLE WIRE WITH WITHDRAWAL XFER ZELLE"
)
# Those of them that also begin names, as in "Direct Line", and so count only beside another.
_ALSO_NAMES = word_set(
    "BILL CARD CHIP CORPORATE CREDIT DIRECT DR IN MOBILE NO ON ONLINE OUT PAY SINGLE STANDING WEB"
)
# Words that are left over when a description says how the money moved and no more.
_MEANS = word_set("BRANCH CASH COUNTER DRAFT MISC NUMBER PAID REMOTE TELLER").union(
    map(str.upper, ENGLISH_CHEQUE_WORDS)
)
# What the payment was, which banks put after the name.
_PURPOSE = word_set(
    "ACH AUTOPAY BGC BILLPAY CCD CREDIT DEBIT DEP DEPOSIT ECHECK EPAY INV INVOICE PAYMENT PAYOUT PAYROLL PMT"
    " PMTS PPD PURCHASE PYMT REF SALARY TRANSFER XFER"
)
_LEGAL_FORMS = frozenset(map(str.upper, COMMON_LEGAL_FORMS))
_OUTLETS = word_set("MKTP MKTPL MKTPLACE STN WHSE")
_NUMBERED_OUTLETS = word_set("BRANCH FUEL GAS NO OIL PO SERVICE STATION STORE STORES UNIT")
_REGIONS = word_set(
    "AB AK AL AR AUS AZ BC CA CAN CHE CO CT DC DE DEU ESP FL FRA GA GB GBR HI IA ID IL IN IRL ITA KS KY LA"
    " MA MB MD ME MI MN MO MS MT NB NC ND NE NH NJ NL NLD NM NS NV NY NZL OH OK ON OR PA PE QC RI SC SD SK"
    " TN TX UT VA VT WA WI WV WY"
)
_COUNTRIES = word_set("UK US USA")
_TOWN_STARTS = word_set("CITY DES EL FORT FT LAKE LAS LONG LOS NEW PALO SAINT SALT SAN SANTA ST")
_TOWN_ENDS = word_set("BEACH BLUFFS BROOK CITY CREEK FALLS GROVE HEIGHTS HILLS PARK RAPIDS SPRINGS VIEW")
_LOOSE_ENDS = word_set("& AND COM OF")
_SMALL_WORDS = word_set("AND BY DE DU FOR OF THE TO")

# Banks' set phrases, whose words would pass for a name if taken one by one, and a channel word for each.
_SET_PHRASES = {
    "POS": r"\bP\.O\.S\b\.?|\bNON-PIN\b|\bPOINT OF SALE(?= (?:[-/]|DEBIT|PURCHASE|WITHDRAWAL))",
    "ACH": r"\bACH (?:HOLD\b|TRANSACTION -)",
    "DEBIT": r"^DEBIT FOR\b",
    "RETURN": r"^REVERSAL:",
    "XFER": r"\bINST XFER\b",
}
_SET_PHRASE = re.compile("|".join([f"(?P<{word}>{each})" for word, each in _SET_PHRASES.items()]), re.I)
# Other ways to pay, which `merchant_name` takes for a name or its start, and must for the stored rules.
_WAY_TO_PAY = re.compile(
    r"\b(?:(?:SEND )?E-?(?:TRANSFER|TFR)|PRE[- ]?AUTH(?:ORI[SZ]ED)?|(?:INTERNET|ONLINE|MOBILE) BANKING"
    r"|VIA FASTER PAYMENTS?|RETAIL PURCHASE|VIR(?:EMENT)? INST(?:ANTANE)?|PIX (?:ENVIADO|RECEBIDO)"
    r"|OSKO|DAUERAUFTRAG|(?:Ü|UE)BERWEISUNG)\b|\bCONF(?:IRMATION)? ?# ?\w+;?",
    re.IGNORECASE,
)
# The labels of a date and a time, whose figures are skipped like any others.
_STAMP = re.compile(r" (?:DATE(?= \d\d[-/]\d\d)|TIME(?= \d\d?:\d\d)|(?<=\d:\d\d )[AP]M\b)", re.IGNORECASE)
_NAMED_PARTY = re.compile(r"(?:ORIG CO NAME|B/O|BNF|ORIG|ORG|A/C|/NAME/)[:=]\s*(?=\D)", re.IGNORECASE)
_NEXT_FIELD = re.compile(
    r"\s(?:(?:ORIG|CO|PPD|CCD|WEB|TEL) ID|CO ENTRY DESCR|DESC DATE|[A-Z]{2,6}):"
    r"|\sPAYPAL XFER|\s[-|]\s|[,;(]",
    re.IGNORECASE,
)
_PROCESSOR = re.compile(
    r"^(?:(?:[A-Z]{2,3}|PAYPAL|SUMUP|I?ZETTLE_?) ?\* ?"
    # Some banks drop the star. SP also begins names, so it counts only before a web shop's address or number.
    r"|(?:SQ|TST|WWW|PAYPAL XFER(?! WEB ID)|SP(?=.*(?:HTTP|\.COM|\+\d))) )"
    r"(?=[A-Z]{2}[A-Z .'&-])",
    re.IGNORECASE,
)
_SITE = re.compile(r"(?:HTTPS?\W*)?(?:WWW\.)?(?:[\w-]+\.)*?([\w-]+)\.(?:COM?|NET|ORG|IO)(?![A-Z]).*", re.I)
_FIGURES = re.compile(r"^#|^\d+$|\d{3}|\d\D+\d|^X{3,}|^(?=.{8})[A-Z]+\d+[A-Z]", re.IGNORECASE)
# Fuel is the one kind of outlet that sells something else than the brand's shops do.
_FUEL = word_set("FUEL GAS OIL PETROL")
_STARRED = re.compile(r" ?\* ?([^\W\d_]{3,})(?:\d{6,})?(?![\w*])")
_UNPRONOUNCEABLE = re.compile(r"^[^AEIOUY]*$|[^AEIOUY]{4}|Q[^U]")
# What a narration can do without.
_ID_FIELD = re.compile(
    r"\b(?:(?:(?:ORIG|CO|PPD|CCD|WEB|TEL|IND) )?ID|TRACE|TRN|TRANSACTION|CONF(?:IRMATION)?|AUTH|EED"
    r"|DESC DATE|SEC|EREF|MREF|CRED) ?[#:+][#:]? ?\S+"
    r"|\b(?:REF\.?(?: NO\.?)?|CARD|AUTHORIZED ON)(?=:? ?#?[X*.]*[\d/]{4,}(?!\S))",
    re.IGNORECASE,
)
_NOISE = re.compile(r"\d{3}|^#\d|\d[/:-]\d|\d\D+\d|^X{3,}\d*$|\*[A-Z]*\d|^(?=.{8})[A-Z]+\d+[A-Z]", re.I)
_WORD_BEFORE_NOISE = re.compile(r"[^\d*#]{2,}(?=[*#])|(?!XXX)[^\W\d_]{4,}(?=\d{3,}$)", re.IGNORECASE)
_TELLING_NUMBER = re.compile(
    rf"\b(?:{'|'.join(sorted(ENGLISH_CHEQUE_WORDS))}|INV|INVOICE|ORD|ORDER|RECHNUNG|FACTURE)"
    r"(?: (?:NO|NR|PAID))?[ .:#-]*[A-Z]{0,4}-?\d[\d/-]{0,9}$"
    r"|\b(?:(?:JAN|FEB|MAR|APR|MAY|JUN|JUL|AUG|SEP|OCT|NOV|DEC)[A-Z]* |Q[1-4] |(?<!/)\d\d/)20\d\d$"
    r"|(?<!\S)\d{3}[A-Z]$",  # 401K
    re.IGNORECASE,
)


class Party(NamedTuple):
    """Who a line or an item is with."""

    key: str  # equal for all spellings that differ only in case, spaces and punctuation
    name: str

    @classmethod
    def named(cls, name: str) -> "Party":
        """The party with this name."""
        return cls(party_key(name), name)


@lru_cache(maxsize=1 << 16)
def party_in(text: str) -> Party:
    """Who a bank's description names, with the service: "UBER *EATS" is "Uber Eats", and not "Uber Trip"."""
    return Party.named(f"{name_in(text)} {service_in(text)}".rstrip())


def name_in(text: str) -> str:
    """The party's name without its service: "PRE-AUTHORIZED DEBIT NORTHGAS" is "Northgas"."""
    plainer = _WAY_TO_PAY.sub("XFER", text)
    return merchant_name(text if plainer == text or names_nobody(plainer) else plainer)


def service_in(text: str) -> str:
    """Which of a brand's services a description names, or "": the word after its star, or its fuel."""
    if "*" not in text and _FUEL.isdisjoint(text.upper().replace("#", " ").split()):
        return ""
    name, _ = _name_and_kind(text)
    _, found, rest = text.upper().partition(name[-1].upper()) if name else ("", "", "")
    if starred := _STARRED.match(rest):
        word = starred[1]
        is_code = _UNPRONOUNCEABLE.search(word) or word in _CHANNEL or word in _PURPOSE
        return "" if is_code or word in map(str.upper, name) else word.capitalize()
    following = rest.replace("#", " ").split()[:1]
    return following[0].capitalize() if found and _FUEL.intersection(following) else ""


def plain_description(text: str) -> str:
    """A bank's description for a narration: without control characters, ids, card numbers and time stamps.

    The number of a cheque, an invoice or an order stays, as do a month and a text that has nothing else.
    """
    words = without_controls(text).split()
    kept: list[str] = []
    for word in _ID_FIELD.sub(" ", _STAMP.sub("", " ".join(words))).split():
        if not _NOISE.search(word) or _TELLING_NUMBER.search(" ".join([*kept[-2:], word])):
            kept.append(word)
        elif lead := _WORD_BEFORE_NOISE.match(word):
            kept.append(lead[0])
    return " ".join(kept).strip(" *#,;:/|-") or " ".join(words)


@lru_cache(maxsize=1 << 16)
def merchant_name(text: str) -> str:
    """Who a bank's description names: "SHELL GAS STN 4521 TORONTO" is "Shell".

    A description that names nobody gives its kind, such as "Check" or "ATM Deposit"; one with no words at
    all gives itself.
    """
    name, kind = _name_and_kind(text)
    words = kind if names_nobody(text) else name or kind
    return " ".join([_cased(word, index) for index, word in enumerate(words)] or text.split())


def names_nobody(text: str) -> bool:
    """Whether a description, such as "CHECK 1004" or "ATM DEPOSIT", says only how the money moved."""
    name, kind = _name_and_kind(text)
    return all(_is_channel(word) or word.upper() in _MEANS for word in name or kind)


def may_be_for_anything(text: str) -> bool:
    """Whether two lines with this description have no common purpose: cheques, but not cash withdrawals."""
    return names_nobody(text) and not is_cash_withdrawal(text)


def is_cash_withdrawal(text: str) -> bool:
    """Whether a description says that cash was taken out, at a machine or a counter."""
    words = set(text.upper().split())
    return "WITHDRAWAL" in words and not words.isdisjoint(("ATM", "CASH")) and names_nobody(text)


@lru_cache(maxsize=1 << 13)  # a line's name, service and kind are asked for together
def _name_and_kind(text: str) -> tuple[list[str], list[str]]:
    """The words of the name, if there is one, and the first run of plain words."""
    text = _STAMP.sub("", " ".join(text.split())[:400])
    text = _SET_PHRASE.sub(lambda found: found.lastgroup or "", text)
    party = _NAMED_PARTY.search(text)
    words = (text[party.end() :] if party else text).replace(";", " ; ").replace("*", " * ").split()
    start = 0 if party else _name_start(words)
    return _name(" ".join(words[start:])), list(takewhile(str.isalpha, dropwhile(_is_code, words)))[:4]


def _name_start(words: list[str]) -> int:
    """How many words of channel, card number and date come before the name."""
    start = 0
    while start < len(words) and (_is_channel(words[start]) or _is_code(words[start])):
        start += 1
    upper = [word.upper() for word in words[:start]]
    if "ATM" in upper and {"DEPOSIT", "WITHDRAWAL"} & set(upper):
        return len(words)  # what follows is the machine's address
    if start == 1 and upper[0] in _ALSO_NAMES:
        return 0
    if start == 1 < len(words) and len(upper[0]) < 3 and upper[0].isdigit():
        return 0  # "7 Eleven"
    if 0 < start < len(words) and words[start].upper().strip(".,") in ("FEE", "FEES", "CHARGE", "THANK"):
        return len(words)  # the channel is what was charged for, or thanked for
    return start


def _is_channel(word: str) -> bool:
    return _CHANNEL.issuperset(word.upper().strip(".:/,").replace("/", "-").split("-"))


def _is_code(word: str) -> bool:
    return bool(_FIGURES.search(word)) or not any(map(str.isalnum, word))


def _name(text: str) -> list[str]:
    """The words of the name with which the text begins."""
    text = _NEXT_FIELD.split(_PROCESSOR.sub("", text), maxsplit=1)[0]
    text, star, _ = text.replace("#", " #").partition("*")
    name: list[str] = []
    for word in text.split():
        if site := _SITE.fullmatch(word):
            return _trimmed(name or [site[1]])
        if name and word != "&" and _is_code(word):
            glued = re.match(r"[^\W\d]{4,}(?=\d{3})", word)
            if glued and not glued[0].upper().startswith("XXX"):
                name.append(glued[0])
            return _trimmed(_without_town(name), numbered=True)
        if name and word.upper().strip(".") in _LEGAL_FORMS and name[-1] != "&":
            return _trimmed(name)
        name.append(word)
    return _trimmed(name if star else _without_town(name))


def _without_town(name: list[str]) -> list[str]:
    if len(name) < 3 or name[-1] not in _REGIONS:
        return name
    end = len(name) - 2
    if end > 1 and name[end].upper() in _TOWN_ENDS:
        end -= 1
    while end > 1 and name[end - 1].upper() in _TOWN_STARTS:
        end -= 1
    return name[:end]


def _trimmed(name: list[str], numbered: bool = False) -> list[str]:
    """The name without the purpose that follows it, or the kind of outlet."""
    upper = [word.upper().strip(".:") for word in name]
    end = next((index for index, word in enumerate(upper) if index and word in _PURPOSE), len(name))
    while end > 1:
        last = upper[end - 1]
        numbered = numbered or last in _OUTLETS
        outlet = numbered and last in _NUMBERED_OUTLETS and len(upper[end - 2]) > 3
        if not (outlet or last in _OUTLETS or last in _COUNTRIES or last in _LOOSE_ENDS):
            break
        end -= 1
    return [word for word in [word.strip(".:-/") for word in name[:end]] if word]


def _cased(word: str, index: int) -> str:
    """Capitals become a title. Initials, and a case that someone chose, are kept."""
    if not word.isupper():
        return word if index or not word.islower() else word.capitalize()
    if word in _SMALL_WORDS:
        return word.lower() if index else word.capitalize()
    if word in ("ACH", "ATM", "POS") or (word.isascii() and not re.search("[AEIOUY]", word)):
        return word
    if re.fullmatch(r"\w{1,2}&\w{1,2}|\w(?:\.\w)+", word):
        return word
    return "".join([part.capitalize() for part in re.split("([-/])", word)])
