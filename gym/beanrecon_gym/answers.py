"""An agent's answers about a case, read from their JSON form and checked against the case's rows."""

import bisect
import json
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from beanrecon.core.errors import Refusal
from beanrecon_gym.files import LEDGER
from beanrecon_gym.key import Key
from beanrecon_gym.model import CHECKS

_LARGEST = 50_000_000  # bytes


class Rows(NamedTuple):
    """Lines and postings, by place or by label."""

    bank: tuple[str, ...]
    ledger: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Decision:
    """Rows that an agent puts together. With `candidates` it says that the evidence can't choose."""

    rows: Rows
    confidence: float
    review: bool
    candidates: tuple[Rows, ...] = ()


class Finding(NamedTuple):
    """What an agent's check found, with the directives and lines that it cites."""

    check: str
    entries: frozenset[str]


class Answers(NamedTuple):
    """All that an agent says about one case."""

    decisions: list[Decision]
    findings: list[Finding]


class _Malformed(Exception):
    pass


def read_answers(path: Path, key: Key) -> Answers:
    """The answers in a file."""
    if not path.is_file():
        raise Refusal(f"{path} doesn't exist. Put the agent's answers there, or run `beanrecon gym answer`.")
    if path.stat().st_size > _LARGEST:
        raise Refusal(f"{path} is larger than {_LARGEST // 10**6} MB. Name a file of answers.")
    try:
        given = json.loads(path.read_bytes())
    except (ValueError, RecursionError) as error:
        raise Refusal(f"{path} is not JSON: {error}. docs/reference/gym.md describes the form.") from error
    return parse_answers(given, key, str(path))


def parse_answers(given: object, key: Key, name: str = "The answers") -> Answers:
    """Answers from loaded JSON."""
    try:
        whole = _object(given, "the top level", ("groups",), ("findings",))
        return Answers(
            list(_decisions(whole["groups"], key)), list(_findings(whole.get("findings", []), key))
        )
    except _Malformed as problem:
        raise Refusal(f"{name}: {problem}. docs/reference/gym.md describes the form.") from problem


def _object(
    value: object, where: str, needed: Collection[str], optional: Collection[str]
) -> dict[str, object]:
    """A misspelt key would silently cost points, so an unknown one is refused."""
    if not isinstance(value, dict):
        raise _Malformed(f"{where} must be an object")
    for name in value:
        if name not in (*needed, *optional):
            raise _Malformed(f"{where} has the key {name!r}. Its keys are {', '.join([*needed, *optional])}")
    for name in needed:
        if name not in value:
            raise _Malformed(f"{where} needs the key {name!r}")
    return value


def _elements(value: object, where: str) -> list[tuple[str, object]]:
    if not isinstance(value, list):
        raise _Malformed(f"{where} must be a list")
    return [(f"{where}[{index}]", item) for index, item in enumerate(value)]


def _places(value: object, where: str, known: Mapping[str, str], noun: str) -> tuple[str, ...]:
    places = []
    for here, place in _elements(value, where):
        if not isinstance(place, str) or place not in known:
            raise _Malformed(
                f"{here} is {place!r:.80}, which is no {noun}. Name one like {next(iter(known))!r}"
            )
        places.append(place)
    if len(set(places)) < len(places):
        raise _Malformed(f"{where} names a row twice")
    return tuple(places)


def _rows(given: Mapping[str, object], where: str, key: Key) -> Rows:
    rows = Rows(
        _places(given.get("bank", []), f"{where}.bank", key.lines, "row of a statement"),
        _places(given.get("ledger", []), f"{where}.ledger", key.postings, "posting's own line"),
    )
    if not any(rows):
        raise _Malformed(f"{where} has no rows. Give it `bank`, `ledger` or both")
    return rows


def _decisions(groups: object, key: Key) -> Iterator[Decision]:
    used: dict[str, str] = {}
    for where, group in _elements(groups, "groups"):
        given = _object(group, where, ("confidence",), (*Rows._fields, "review", "candidates", "reason"))
        rows, confidence, review = _rows(given, where, key), given["confidence"], given.get("review", False)
        if (
            isinstance(confidence, bool)
            or not isinstance(confidence, int | float)
            or not 0 <= confidence <= 1
        ):
            raise _Malformed(f"{where}.confidence must be a number from 0 to 1")
        if not isinstance(review, bool):
            raise _Malformed(f"{where}.review must be true or false")
        for place in (*rows.bank, *rows.ledger):
            if used.setdefault(place, where) != where:
                raise _Malformed(
                    f"{place} is in {used[place]} and in {where}. A row can be in one group only"
                )
        candidates = tuple(
            _rows(_object(each, here, (), Rows._fields), here, key)
            for here, each in _elements(given.get("candidates", []), f"{where}.candidates")
        )
        if candidates or all(rows):
            yield Decision(rows, confidence, review or bool(candidates), candidates)
        else:  # rows of one side each say the same: this has no counterpart
            yield from (Decision(Rows((place,), ()), confidence, review) for place in rows.bank)
            yield from (Decision(Rows((), (place,)), confidence, review) for place in rows.ledger)


def _findings(findings: object, key: Key) -> Iterator[Finding]:
    starts = sorted(int(place.rpartition(":")[2]) for place in key.directives)

    def directive(posting: str) -> str:
        return f"{LEDGER}:{starts[bisect.bisect(starts, int(posting.rpartition(':')[2])) - 1]}"

    citable = {place: place for place in (*key.directives, *key.lines)}
    citable |= {place: directive(place) for place in key.postings}
    for where, finding in _elements(findings, "findings"):
        given = _object(finding, where, ("check", "entries"), ("reason",))
        if given["check"] not in CHECKS:
            raise _Malformed(f"{where}.check must be one of {', '.join(CHECKS)}")
        noun = "first line of a directive, posting or row of a statement"
        if not (places := _places(given["entries"], f"{where}.entries", citable, noun)):
            raise _Malformed(f"{where}.entries is empty. Cite the evidence")
        yield Finding(str(given["check"]), frozenset(citable[place] for place in places))
