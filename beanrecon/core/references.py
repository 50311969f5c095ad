"""Invoice, order and cheque numbers: when two are the same, and which ones a text names."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from beanrecon.core.parties import fold
from beanrecon.core.text import word_set

# Stored rules depend on the English words: see merchants.py.
ENGLISH_CHEQUE_WORDS = word_set("check cheque chk chq")
CHEQUE_WORDS = ENGLISH_CHEQUE_WORDS | word_set("assegno cheq ck czek scheck schecknr sjekk")
CHEQUE_KEYS = word_set("check cheque check-number cheque-number check_number checknum")  # of metadata

LONGEST_TEXT = 600  # characters of a description that are read; no bank's is longer

_TOKEN = re.compile(r"[^\W_]+")
_INVOICE_WORDS = "INVOICES?|INV|BILL|RECHNUNG|FACTU+R[AE]?|FATTURA|REF"
_PLACEHOLDERS = frozenset(["", "-", "?", "0", "n/a", "na", "none", "tbc", "tbd", "pending", "unknown"])


# Comparing two numbers

_LEADING_LABELS = re.compile(rf"^(?:{_INVOICE_WORDS}|NUMBER|NO|NR|COPY|OF)+")
_LETTERS_AS_DIGITS = str.maketrans("OIL", "011")


def number_key(number: str) -> str:
    """A number without its case, spaces and punctuation. Stored proposals and findings depend on it."""
    return "".join(_TOKEN.findall(number.upper()))


def stated_number(value: object) -> str:
    """The number in a metadata value, or "" for none and for a placeholder such as "n/a"."""
    text = "" if value is None else str(value).strip()
    return "" if text.lower() in _PLACEHOLDERS else text


class NumberParts(NamedTuple):
    """An invoice number, taken apart: AF-2026-0042-B is AF, (2026, 42) and B."""

    series: str
    figures: tuple[str, ...]
    suffix: str
    digits: str  # the figures joined, for when separators were left out or moved; part of a finding's id
    joined: str  # the whole number, with O as 0, and I and L as 1


@lru_cache(maxsize=1 << 16)
def parse_number(text: str) -> NumberParts:
    """The parts of an invoice number, without a label before it or a revision after it."""
    text = unicodedata.normalize("NFKC", text[:80]).upper()
    if "V" in text.removeprefix("INV"):
        text = re.sub(r"(?<=\d{3})\W*(?:REV|VERSION|V)\W*\d$", "", text)
    if "O" in text or "L" in text or "I" in text.removeprefix("INV"):
        among_digits = r"(?<=\d)[OIL]+(?=\d)|(?<![A-Z])[OIL]+(?=\d)|(?<=\d)O+\b"
        text = re.sub(among_digits, lambda letters: letters[0].translate(_LETTERS_AS_DIGITS), text)
    parts = re.findall(r"\d+|[^\W\d_]+", text)
    joined = "".join(parts).translate(_LETTERS_AS_DIGITS)
    places = [index for index, part in enumerate(parts) if part.isdigit()]
    if not places:
        return NumberParts("", (), "", joined, joined)
    middle = parts[places[0] : places[-1] + 1]
    return NumberParts(
        _LEADING_LABELS.sub("", "".join(parts[: places[0]])),
        tuple([part.lstrip("0") for part in middle]),
        "".join(parts[places[-1] + 1 :]),
        "".join(middle).lstrip("0"),
        joined,
    )


def same_number(one: str, other: str, *, strict: bool) -> bool:
    """Whether two invoice numbers are the same.

    With `strict`, as for booking a payment, only case, spaces and punctuation may differ. Without it, as for
    finding a bill entered twice, one may be padded, relabelled or marked: 1002-A may be 1002, but not 1002-B.
    """
    if strict:
        return number_key(one) == number_key(other)
    short, long = sorted([parse_number(one), parse_number(other)], key=lambda number: len(number.figures))
    as_many_figures = len(short.figures) == len(long.figures)
    if short.joined == long.joined:
        return not as_many_figures or short.figures == long.figures  # 1-11 is not 11-1
    if short.series and long.series and short.series != long.series:
        return False
    if not short.figures or (short.suffix and long.suffix and short.suffix != long.suffix):
        return False
    if as_many_figures:
        return short.figures == long.figures
    return short.digits == long.digits or (short.figures in _shortened(long) and not short.suffix)


def index_keys(number: str) -> list[str]:
    """Keys for an index: any two numbers that `same_number` accepts share at least one."""
    parts = parse_number(number)
    return sorted({parts.joined, parts.digits, *map("".join, [parts.figures, *_shortened(parts)])} - {""})


def _shortened(number: NumberParts) -> list[tuple[str, ...]]:
    """The figures without a year in front, and without a year or a counter such as /2 behind."""
    if len(number.figures) < 2:
        return []
    first, last = number.figures[0], number.figures[-1]
    starts_with_year = len(first) == 4 and first.startswith("20")
    ends_with_year = not starts_with_year and len(last) == 4 and last.startswith("202")
    ends_with_counter = len(last) == 1 and len(number.digits) > 3
    shortened = [number.figures[1:]] if starts_with_year else []
    if ends_with_year or ends_with_counter:
        shortened.append(number.figures[:-1])
    return shortened


# Finding the ledger's own numbers in a text

_MOST_TOKENS = 8  # in one number
_LABEL = re.compile(rf"(?:{_INVOICE_WORDS}|ORDER|ORD)(?:NO|NR)?(?=\d|$)")
_CONTINUED = re.compile(r"[-./_](?:\d|[^\W\d_]{1,2}(?![\w-]))")  # INV-100-2 and INV-100/A are not INV-100
_AFTER_DIGITS = re.compile(r"\d[-./_,]\Z")
_IN_NARRATION = (
    r"(?i)\b(?:invoice\b[ .:#]*(?:no\b|number\b)?[ .:#]*|(?=inv[-# ]?\d))([a-z]{0,6}[-# ]?\d[\w/-]*)"
)
_YEAR_OR_DATE = r"(?:[a-zA-Z]{2,} )?(?:20\d\d(?:[-/]\d\d?){0,2}|\d\d?(?:[-/]\d\d?)?[-/](?:20)?\d\d)"


class Mention(NamedTuple):
    """A known number in a text."""

    key: str
    bare: bool  # only digits, with nothing to mark them as a reference


class KnownNumbers:
    """Invoice and order numbers, to be looked for as whole tokens."""

    def __init__(self, numbers: Iterable[str], wider: "KnownNumbers | None" = None) -> None:
        """If `wider` has all of these numbers, the two share the work of searching a text."""
        self._tokens = {number_key(number): _TOKEN.findall(number) for number in sorted(numbers)}
        self._last_characters = {key[-1:] for key in self._tokens}
        widest = (wider._wider or wider) if wider else None
        has_all = widest is not None and self._tokens.items() <= widest._tokens.items()
        self._wider: KnownNumbers | None = widest if has_all else None
        self._searched: dict[str, tuple[list[Mention], list[str]]] = {}

    def __bool__(self) -> bool:
        return bool(self._tokens)

    def named_in(self, text: str) -> list[Mention]:
        """The numbers in the text. Where two begin at one place, it names the longer."""
        if self._wider:
            found, met = self._wider._search(text)
            if all(key in self._tokens for key in met):
                return list(found)
        return list(self._search(text)[0])

    def _search(self, text: str) -> tuple[list[Mention], list[str]]:
        """The numbers that a text names, and all that the search came upon, which alone decide it."""
        if text not in self._searched:
            met: list[str] = []
            self._searched[text] = self._mentions(text.upper(), met), met
        return self._searched[text]

    def _mentions(self, text: str, met: list[str]) -> list[Mention]:
        tokens = list(_TOKEN.finditer(text)) if self._tokens else []
        found: list[Mention] = []
        start, series = 0, ""
        while start < len(tokens):
            mention, start = self._longest(text, tokens, start, series, met)
            # In "INV 1211 1212", the second number borrows the letters of the first.
            series = series_of(mention.key) if mention else ""
            if mention:
                found.append(mention)
        return found

    def _longest(
        self, text: str, tokens: list[re.Match[str]], start: int, series: str, met: list[str]
    ) -> tuple[Mention | None, int]:
        """The longest number that begins at a token, if any, and the index of the next token to try."""
        for end in range(min(len(tokens), start + _MOST_TOKENS), start, -1):
            if tokens[end - 1][0][-1] not in self._last_characters:
                continue
            parts = [token[0] for token in tokens[start:end]]
            key = "".join(parts)
            label = _LABEL.match(key)
            readings = [key, series + key, key[label.end() :] if label else key]
            found = next((each for each in readings if each in self._tokens), None)
            if found is None:
                continue
            met.append(found)
            if _CONTINUED.match(text, tokens[end - 1].end()):
                continue
            if not found.isdigit():
                return Mention(found, bare=False), end
            before = [token[0] for token in tokens[max(0, start - 2) : start]]
            if label or any(map(_LABEL.fullmatch, before)):
                return Mention(found, bare=False), end
            position = tokens[start].start()
            inside_longer = _AFTER_DIGITS.search(text, max(0, position - 2), position)
            # Digits alone must be written as the ledger writes them, or 10/02 would name 1002.
            as_written = len(parts) == 1 or parts == self._tokens[found]
            if as_written and not inside_longer and CHEQUE_WORDS.isdisjoint(map(fold, before)):
                return Mention(found, bare=True), end
        return None, start + 1


def series_of(key: str) -> str:
    """The letters before a number's first digit."""
    return re.split(r"\d", key, maxsplit=1)[0]


def labelled_reference(text: str, labels: Iterable[str]) -> str:
    """The first thing in the text that is one of the labels followed by a number, or ""."""
    choices = "|".join(sorted(map(re.escape, filter(None, labels))))
    found = re.search(rf"(?<![^\W_])(?:{choices})(?:\W*N[OR])?[\W_]{{0,3}}\d[\w/-]*", text, re.IGNORECASE)
    return found[0] if found else ""


def number_in_narration(narration: str) -> str:
    """The one number that a narration calls an invoice, or ""."""
    if "inv" not in narration.lower():
        return ""
    found = [each for each in re.findall(_IN_NARRATION, narration) if _is_invoice_number(each)]
    return found[0] if len(found) == 1 else ""


def _is_invoice_number(text: str) -> bool:
    """False for what follows "Invoice" in "Invoice 2 of 3", "Invoice 2026" and "Invoice for 2026-03"."""
    digits = sum(map(str.isdigit, text))
    return digits > 2 and not re.fullmatch(_YEAR_OR_DATE, text) and not re.match(r"[a-z]+ ", text)


# Reading every code in a description, for the matcher

CHEQUE = "cheque"  # the label of a cheque's number
STATED = "stated"  # the label of a code that stands alone in a column, a link or metadata
# Labels of numbers that name one event. Others, such as a shop's or a telephone's, may recur for years.
DOCUMENTS = frozenset({CHEQUE, STATED, "inv", "ord", "bil", "ref", "po"})
LABELLED_CODE = re.compile(r"(\D{2,})(\d+)")

_DIGITS_AS_ZERO = bytes.maketrans(b"123456789", b"000000000")
_LONG_NUMBER = re.compile(r"\d{4,}")
_AFTER_LABEL = word_set("no nr n num number numero nummer paid and ref")
_DATE_OR_MONEY = re.compile(
    r"(?<![\w-])(?:\d{4}-\d\d(?:-\d\d)?|\d\d?(?:[/.:]\d\d?){1,2}(?:\d\d)?|[\d,]+\.\d\d)\b"
)


def shape_of(text: str) -> bytes:
    """The text with every digit a zero. A bank's descriptions have few shapes, so each is analysed once."""
    return text.encode("utf-8", "replace").translate(_DIGITS_AS_ZERO)


def codes_of(text: str) -> dict[str, str]:
    """Each number or code, without leading zeros, with the start of the word that introduces it.

    "Invoices 101, 102" gives both numbers the label "inv". A cheque number has the label `CHEQUE`.
    """
    text = fold(text[:LONGEST_TEXT])
    codes: dict[str, str] = {}
    for place, label in _code_places(shape_of(text)):
        codes.setdefault(text[place].lstrip("0"), label)
    codes.pop("", None)
    return codes


@lru_cache(4096)
def _code_places(shape: bytes) -> list[tuple[slice, str]]:
    places = []
    label = ""
    for found in _TOKEN.finditer(_DATE_OR_MONEY.sub(lambda each: " " * len(each[0]), shape.decode())):
        token, (start, end) = found[0], found.span()
        if token.isdigit():
            places.append((slice(start, end), label))
            if label == CHEQUE:
                label = ""
        elif token.isalpha():
            if label in ("to", "fro") and token in ("chk", "ck"):
                label = ""  # a checking account
            elif token not in _AFTER_LABEL or not label:
                label = _label(token)
        elif labelled := LABELLED_CODE.fullmatch(token):
            places.append((slice(start + labelled.start(2), end), _label(labelled[1])))
            if len(labelled[2]) < 5 < len(token):
                places.append((slice(start, end), ""))
        else:
            if len(token) > 4:
                places.append((slice(start, end), label))
            places += [
                (slice(start + each.start(), start + each.end()), "") for each in _LONG_NUMBER.finditer(token)
            ]
    return places


def _label(word: str) -> str:
    if word in CHEQUE_WORDS or word == "draft":
        return CHEQUE
    if word in ("rechnung", "facture", "factura", "fattura", "factuur"):
        return "inv"
    return "" if word.startswith(("refund", "billing")) else word[:3]
