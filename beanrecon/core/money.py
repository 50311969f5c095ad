"""Amounts of money: how they are rounded, shown and typed.

Precision belongs to the currency and is not inferred from the ledger. Beancount's display precision is the
commonest number of decimals written, so a few prices or whole amounts change it, and with it past results.
"""

import re
from decimal import MAX_PREC, ROUND_HALF_UP, Context, Decimal
from typing import NamedTuple, cast

from beancount.core.data import Posting

from beanrecon.core.errors import Refusal
from beanrecon_importers import amounts, currencies

ZERO = Decimal(0)

# ISO 4217 minor units, with some withdrawn codes and the informal CNH, NIS, NTD and RMB.
_CODES_BY_DECIMALS = {
    0: "BIF CLP DJF GNF ISK JPY KMF KRW PYG RWF UGX UYI VND VUV XAF XOF XPF",
    2: """
        AED AFN ALL AMD ANG AOA ARS AUD AWG AZN BAM BBD BDT BGN BMD BND BOB BRL BSD BTN BWP BYN BZD CAD CDF
        CHF CNH CNY COP CRC CUC CUP CVE CZK DEM DKK DOP DZD EEK EGP ERN ETB EUR FJD FKP FRF GBP GEL GHS GIP
        GMD GTQ GYD HKD HNL HRK HTG HUF IDR ILS INR IRR JMD KES KGS KHR KPW KYD KZT LAK LBP LKR LRD LSL LTL
        LVL MAD MDL MGA MKD MMK MNT MOP MRU MUR MVR MWK MXN MYR MZN NAD NGN NIO NIS NLG NOK NPR NTD NZD PAB
        PEN PGK PHP PKR PLN QAR RMB RON RSD RUB SAR SBD SCR SDG SEK SGD SHP SLE SLL SOS SRD SSP STN SVC SYP
        SZL THB TJS TMT TOP TRY TTD TWD TZS UAH USD UYU UZS VED VES WST XCD XCG YER ZAR ZMW ZWG ZWL
    """,
    3: "BHD IQD JOD KWD LYD OMR TND",
    4: "CLF UYW",
}
_DECIMALS = {code: places for places, codes in _CODES_BY_DECIMALS.items() for code in codes.split()}
# For bitcoin and any other commodity: one unit may be worth a lot, so only a satoshi's share is negligible.
_OTHER_DECIMALS = 8
_WITH_COMMODITY = re.compile(r"(.*\S)\s+([A-Z][A-Z0-9'._-]{1,23})")
_EXACT = Context(prec=MAX_PREC)
_SHORTEST_WITH_RESIDUE = 20  # characters
_LARGEST_RESIDUE = Decimal("1e-18")  # exclusive, since ether has 18 decimals


class Units(NamedTuple):
    """An amount whose number is known."""

    number: Decimal
    currency: str


def units_of(posting: Posting) -> Units:
    """A posting's amount. Beancount's type allows none, but booking fills it in before any plugin runs."""
    return cast(Units, posting.units)


def decimals(currency: str) -> int:
    """The decimal places of a currency: 2 for USD, 0 for JPY, 3 for KWD, and 8 for any other commodity."""
    return _DECIMALS.get(currency, _OTHER_DECIMALS)


def smallest_unit(currency: str) -> Decimal:
    """The smallest amount of a currency, and so the most that rounding can explain: 0.01 for USD."""
    return Decimal(1).scaleb(-decimals(currency))


def round_to(value: Decimal, places: int) -> Decimal:
    """A number rounded to so many places, with no minus sign on zero.

    Halves round away from zero, as on invoices and tax forms and in spreadsheets.
    """
    rounded = value.quantize(Decimal(1).scaleb(-places), ROUND_HALF_UP, _EXACT)
    return rounded or abs(rounded)


def round_money(amount: Decimal, currency: str) -> Decimal:
    """An amount rounded to its currency's smallest unit.

    A commodity that is not a national currency keeps no trailing zeros past the second decimal.
    """
    rounded = round_to(amount, decimals(currency))
    if currency in _DECIMALS:
        return rounded
    return round_to(rounded, max(2, decimals_written(rounded.normalize(_EXACT))))


def round_like(amount: Decimal, currency: str, like: Decimal) -> Decimal:
    """An amount rounded to the currency's precision, or to the decimals of `like` if that has more."""
    if decimals_written(like) > decimals(currency):
        return round_to(amount, decimals_written(like))
    return round_money(amount, currency)


def without_residue(amount: Decimal, currency: str) -> Decimal:
    """An amount without the error of a division that beancount made. Any other amount is left as it is.

    Beancount turns a total price into a rate of 28 digits, so the blank side of `3.00 USD @@ 10.00 EUR`
    comes to -9.999999999999999999999999999 EUR, where the user means -10.00.
    """
    if len(f"{amount:f}") < _SHORTEST_WITH_RESIDUE:
        return amount
    rounded = round_money(amount, currency)
    return rounded if abs(amount - rounded) < _LARGEST_RESIDUE else amount


def decimals_written(amount: Decimal) -> int:
    """The number of digits after an amount's decimal point: 2 for 1.50."""
    return max(0, -int(amount.as_tuple().exponent))


def money(amount: Decimal, currency: str = "") -> str:
    """An amount for people to read: grouped, never rounded, and padded to two decimals if it can have any."""
    return f"{money_figure(amount, currency)} {currency}".rstrip()


def money_figure(amount: Decimal, currency: str) -> str:
    """The figure of `money`, for where the currency goes without saying: 1,200.00 for USD, 1,200 for JPY."""
    whole, _, fraction = f"{amount or abs(amount):,f}".partition(".")
    if decimals(currency) == 0 and not fraction.strip("0"):
        return whole
    return f"{whole}.{fraction.ljust(2, '0')}"


def number(text: str, flag: str) -> Decimal:
    """An amount that a user typed. Commas can only group thousands."""
    if not re.fullmatch(r"[-+]?([0-9]{1,18}|[0-9]{1,3}(,[0-9]{3}){1,5}(?=\.))(\.[0-9]{1,10})?", text.strip()):
        raise Refusal(f"{flag}: {text!r} is not an amount. Write it with a decimal point, like -1250.00.")
    return Decimal(text.replace(",", ""))


class TypedBalance(NamedTuple):
    """A balance as a person copied it from a statement. What it means depends on the account."""

    text: str
    figure: amounts.Figure

    @property
    def currency(self) -> str | None:
        """The currency that was typed with it, unless that was a symbol which several share."""
        return currencies.currency_of(self.figure.unit, None)

    def fits(self, currency: str) -> bool:
        """Whether it can be an amount of a currency."""
        return currencies.currency_of(self.figure.unit, currency) in (None, currency)

    def in_currency(self, currency: str) -> "TypedBalance":
        """The same balance, typed into a field for a known currency."""
        if not self.fits(currency):
            raise Refusal(f"{self.text!r} is not an amount of {currency}.")
        return self._replace(figure=self.figure._replace(unit=currency))

    def amount(self, currency: str, is_liability: bool) -> Decimal:
        """The balance, signed like a posting. On a card or a loan, one with no sign is what is owed."""
        number = self._number(currency)
        return -number if is_liability and not self.figure.sign else number

    def _number(self, currency: str) -> Decimal:
        with_point, with_comma = self.figure.value("."), self.figure.value(",")
        if with_point is None or with_comma is None or with_point == with_comma:
            number = with_comma if with_point is None else with_point
            assert number is not None
            return number
        # One mark before three digits: it groups thousands, or the amount has three decimals.
        if decimals(currency) == 0:
            return max(with_point, with_comma, key=abs)
        if ("." in self.figure.digits) == (decimals(currency) > 2):
            return with_point
        raise Refusal(f"{self.text!r} could be thousands or have three decimals. Write it like 1250.00.")


def typed_balance(text: str) -> TypedBalance:
    """A balance in any form that statements print, such as `2 599.80`, `2.599,80 EUR` or `2,599.80 CR`."""
    text = " ".join(text.split())
    figure = amounts.figure(text)
    if figure is None and (found := _WITH_COMMODITY.fullmatch(text)) and not amounts.figure(f"1 {found[2]}"):
        figure = amounts.figure(found[1])
        figure = figure._replace(unit=found[2]) if figure and not figure.unit else None
    if figure is None or (figure.value(".") is None and figure.value(",") is None):
        raise Refusal(f"{text!r} is not an amount. Write the balance like 2,599.80, -412.80 or 2 599,80 CR.")
    return TypedBalance(text, figure)
