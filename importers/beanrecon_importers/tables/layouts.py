"""Known layouts: a few lines of TOML for what a bank's file doesn't say about itself."""

import re
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import TypeVar

from beanrecon_importers.dates import ORDERS
from beanrecon_importers.decoding import is_encoding
from beanrecon_importers.model import DateOrder, Signs, StatementError
from beanrecon_importers.words import fold

ROLES = (
    "date", "purchased", "description", "payee", "amount", "debit", "credit", "direction", "gross", "fee",
    "balance", "currency", "status", "cheque", "reference", "id", "payout", "account", "card", "category",
    "foreign_amount", "foreign_currency", "counterparty_account", "funding", "destination", "tender",
)  # fmt: skip
_KEYS = (
    "bank", "cents", "columns", "currency", "dates", "decimal", "encoding", "funded", "has", "header",
    "money_out", "name", "own_funds", "processor", "row", "signs", "skip", "usual_currency",
)  # fmt: skip
_Value = TypeVar("_Value")
_Choice = TypeVar("_Choice", bound=str)


@dataclass(frozen=True, slots=True)
class Layout:
    """One bank's export. docs/reference/statements.md describes the keys. Names are kept folded."""

    name: str = ""
    bank: str = ""
    header: tuple[str, ...] = ()
    has: tuple[str, ...] = ()
    row: re.Pattern[str] | None = None
    dates: DateOrder | None = None
    signs: Signs | None = None
    decimal: str | None = None
    currency: str | None = None
    usual_currency: str | None = None
    encoding: str | None = None
    processor: bool = False
    cents: bool = False
    money_out: tuple[str, ...] = ()
    own_funds: tuple[str, ...] = ()
    columns: Mapping[str, tuple[str | int, ...]] = field(default_factory=dict)
    skip: Mapping[str, re.Pattern[str]] = field(default_factory=dict)
    funded: Mapping[str, re.Pattern[str]] = field(default_factory=dict)

    def fits(self, names: Sequence[str]) -> bool:
        """Return whether a row of folded names is this layout's header."""
        begins = tuple(names[: len(self.header)]) == self.header
        return bool(self.header or self.has) and begins and all(name in names for name in self.has)


UNKNOWN = Layout()


def known_layouts(files: Sequence[Path]) -> list[Layout]:
    """Return the user's layouts, then the built-in ones. The first that fits a file is used."""
    return [layout for path in files for layout in _load(path)] + _built_in()


@cache
def _built_in() -> list[Layout]:
    return _load(Path(__file__).with_name("layouts.toml"))


def _load(path: Path) -> list[Layout]:
    try:
        document = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (OSError, ValueError) as error:
        raise StatementError(f"the layouts in {path} can't be read: {error}") from error
    entries = document.pop("layout", [])
    if document or not isinstance(entries, list) or not all(isinstance(entry, dict) for entry in entries):
        raise StatementError(f"in {path}, start each layout with a line that says [[layout]].")
    layouts = []
    for number, entry in enumerate(entries, 1):
        try:
            layouts.append(_layout(entry))
        except (ValueError, re.error) as error:
            raise StatementError(f"layout {number} in {path} is wrong: {error}.") from error
    return layouts


def _layout(entry: Mapping[str, object]) -> Layout:
    """Check one [[layout]] table. Raises `ValueError` with what is wrong."""
    if unknown := [key for key in entry if key not in _KEYS]:
        raise ValueError(f"there is no key {unknown[0]}; the keys are {', '.join(_KEYS)}")
    row, encoding = _value(entry, "row", ""), _value(entry, "encoding", "")
    if encoding and not is_encoding(encoding):
        raise ValueError(f"there is no encoding called {encoding}")
    signs: tuple[Signs, ...] = ("as-is", "flipped")
    layout = Layout(
        name=_value(entry, "name", ""),
        bank=_value(entry, "bank", ""),
        header=tuple(map(fold, _texts(entry, "header"))),
        has=tuple(map(fold, _texts(entry, "has"))),
        row=re.compile(row) if row else None,
        dates=_choice(entry, "dates", ORDERS),
        signs=_choice(entry, "signs", signs),
        decimal=_choice(entry, "decimal", (".", ",")),
        currency=_value(entry, "currency", "") or None,
        usual_currency=_value(entry, "usual_currency", "") or None,
        encoding=encoding or None,
        processor=_value(entry, "processor", False),
        cents=_value(entry, "cents", False),
        money_out=tuple(word.casefold() for word in _texts(entry, "money_out")),
        own_funds=tuple(map(fold, _texts(entry, "own_funds"))),
        columns={role: _places(role, value) for role, value in _table(entry, "columns").items()},
        skip=_patterns(entry, "skip"),
        funded=_patterns(entry, "funded"),
    )
    if not (layout.header or layout.has or layout.row):
        raise ValueError("it needs header, has or row, to tell which files it is for")
    if layout.columns.get("funding") and not layout.own_funds:
        raise ValueError("columns.funding needs own_funds, the names that it gives the wallet's balance")
    return layout


def _value(entry: Mapping[str, object], key: str, default: _Value) -> _Value:
    """Return a key's value, which must be of the default's type."""
    value = entry.get(key, default)
    if not isinstance(value, type(default)):
        raise ValueError(f"{key} must be a {type(default).__name__}")
    return value


def _texts(entry: Mapping[str, object], key: str) -> list[str]:
    return [str(item) for item in _value(entry, key, list[object]())]


def _table(entry: Mapping[str, object], key: str) -> dict[str, object]:
    return _value(entry, key, dict[str, object]())


def _patterns(entry: Mapping[str, object], key: str) -> dict[str, re.Pattern[str]]:
    return {fold(name): re.compile(str(text), re.IGNORECASE) for name, text in _table(entry, key).items()}


def _choice(entry: Mapping[str, object], key: str, choices: Sequence[_Choice]) -> _Choice | None:
    if key in entry and entry[key] not in choices:
        raise ValueError(f"{key} must be one of {' '.join(choices)}")
    return next((choice for choice in choices if choice == entry.get(key)), None)


def _places(role: str, value: object) -> tuple[str | int, ...]:
    if role not in ROLES:
        raise ValueError(f"there is no column {role}; the columns are {', '.join(ROLES)}")
    places: list[str | int] = []
    for place in value if isinstance(value, list) else [value]:
        if isinstance(place, str):
            places.append(fold(place))
        elif isinstance(place, int) and place > 0:
            places.append(place)
        else:
            raise ValueError(f"columns.{role} must be a column's name, its number from 1, or a list of them")
    return tuple(places)
