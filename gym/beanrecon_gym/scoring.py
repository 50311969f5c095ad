"""The score over any number of marked cases."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TypedDict

from beanrecon.core.errors import Refusal
from beanrecon_gym.automation import automation
from beanrecon_gym.marking import Mark, Marked
from beanrecon_gym.model import ROUTINE, UNDECIDABLE, WITHHELD, Kind, Recipe


class Credit(TypedDict):
    """How many of a kind there were, and how much credit they earned."""

    count: int
    credit: float
    rate: float | None


class UndecidableCredit(Credit):
    """The same for undecidable payouts, with the number that were called ambiguous."""

    ambiguous: int


class Miss(TypedDict):
    """Something that went wrong, and where."""

    case: str
    fault: str
    kind: str
    variant: str
    places: Sequence[str]


class Score(TypedDict):
    """The score as `gym score --json` prints it. docs/reference/gym.md defines the keys."""

    months: int
    decisions: int
    automation: dict[str, float] | None
    left_to_review: int
    unanswered: int
    kinds: dict[str, Credit]
    payouts_without_report: Credit
    undecidable_payouts: UndecidableCredit
    silent_errors: int
    unplanted_findings: int
    twins: dict[str, int]
    shuffling: dict[str, int]
    misses: list[Miss]


def case_name(recipe: Recipe) -> str:
    """A name that says how to make the case again."""
    parts = [recipe.company, str(recipe.seed)]
    if recipe.twin:
        parts.append("twin")
    if recipe.months > 1:
        parts.append(f"{recipe.months}m")
    if recipe.shuffle:
        parts.append(f"shuffle{recipe.shuffle}")
    return "-".join(parts)


def score(cases: Sequence[Marked]) -> Score:
    """Twins count for false alarms and silent errors. A shuffled case is only compared with its original."""
    for recipe, times in Counter(case.recipe for case in cases).items():
        if times > 1:
            raise Refusal(f"The case {case_name(recipe)} is named {times} times. Name each case once.")
    originals = [case for case in cases if not case.recipe.shuffle]
    planted = [case for case in originals if not case.recipe.twin]
    twins = [case for case in originals if case.recipe.twin]
    groups = [mark for case in planted for mark in case.groups]
    marks = [*groups, *(mark for case in planted for mark in case.plants)]
    undecidable = [mark for mark in groups if mark.variant == UNDECIDABLE]
    return {
        "months": sum(case.recipe.months for case in planted),
        "decisions": len(groups),
        "automation": automation([case.groups for case in planted])._asdict() if planted else None,
        "left_to_review": sum(mark.review for mark in groups),
        "unanswered": sum(mark.confidence is None for mark in groups),
        "kinds": {kind: _result([mark for mark in marks if mark.kind == kind]) for kind in (*Kind, ROUTINE)},
        "payouts_without_report": _result(
            [mark for mark in groups if mark.variant in (WITHHELD, UNDECIDABLE)]
        ),
        "undecidable_payouts": {
            **_result(undecidable),
            "ambiguous": sum(mark.ambiguous for mark in undecidable),
        },
        "silent_errors": sum(mark.silent for case in originals for mark in case.groups),
        "unplanted_findings": sum(len(case.unplanted) for case in planted),
        "twins": {
            "months": sum(case.recipe.months for case in twins),
            "false_findings": sum(len(case.unplanted) for case in twins),
            "false_reviews": sum(len(case.reviews) for case in twins),
        },
        "shuffling": _shuffling(cases),
        "misses": [miss for case in originals for miss in _misses(case)],
    }


def _result(marks: Sequence[Mark]) -> Credit:
    credit = sum(mark.credit for mark in marks)
    return {
        "count": len(marks),
        "credit": float(credit),
        "rate": float(credit / len(marks)) if marks else None,
    }


def _shuffling(cases: Sequence[Marked]) -> dict[str, int]:
    by_recipe = {case.recipe: case for case in cases}
    compared = changed = 0
    for case in cases:
        if case.recipe.shuffle:
            original = by_recipe.get(replace(case.recipe, shuffle=0))
            if original is None:
                raise Refusal(
                    f"{case_name(case.recipe)} has nothing to be compared with. "
                    "Also name the case that was generated without --shuffle."
                )
            compared += max(original.said.total(), case.said.total())
            changed += max((original.said - case.said).total(), (case.said - original.said).total())
    return {"compared": compared, "changed": changed}


def _misses(case: Marked) -> Iterator[Miss]:
    def miss(fault: str, kind: str, variant: str, places: Sequence[str]) -> Miss:
        return {
            "case": case_name(case.recipe),
            "fault": fault,
            "kind": kind,
            "variant": variant,
            "places": places,
        }

    for mark in (*case.groups, *case.plants):
        if mark.credit < 1:
            fault = "silent error" if mark.silent else "partly right" if mark.credit else "missed"
            yield miss(fault, mark.kind, mark.variant, mark.places)
    for finding in case.unplanted:
        yield miss("false finding", finding.check, "", sorted(finding.entries))
    for decision in case.reviews if case.recipe.twin else ():
        yield miss("false review", "", "", decision.rows.bank or decision.rows.ledger)
