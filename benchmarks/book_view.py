"""Fava's booking view with 2,000 unbooked lines, in a ledger of 20,000 transactions."""

import tempfile
from functools import partial
from pathlib import Path

from bs4 import BeautifulSoup

from benchmarks.company import Company
from benchmarks.fava import Session, seconds

HISTORY, UNBOOKED = 20_000, 2_000
VIEW = "view=book"


def main():
    company = Company(HISTORY + UNBOOKED, problems=False)
    company.lines = sorted(company.lines)[-UNBOOKED:]
    company.entries = [
        entry for entry in company.entries if entry.date < company.lines[0].date.replace(day=1)
    ]
    with tempfile.TemporaryDirectory() as folder:
        session = Session(Path(company.write(folder).ledger))
        session.load()
        costs = {"Fava loads the ledger": session.loads[0]}
        costs["the first view"] = seconds(lambda: session.view(VIEW))
        costs["another page"] = seconds(lambda: session.view(f"{VIEW}&page=2"))
        for label, position in (("the busiest party", 1), ("the next party", 1), ("all at 90%", 0)):
            page = session.client.get(f"{session.home}?{VIEW}&partial=true").text
            lines = lines_on_offer(page)[position]
            fields = {"action": "accept", "lines": lines, "version": session.books().version}
            costs[f"accepting {label} ({len(lines.split()):,} lines)"] = seconds(
                partial(accept, session, fields)
            )
            costs[f"  and the view after {label}"] = seconds(lambda: session.view(VIEW))
    for label, spent in costs.items():
        print(f"  {label:48}{spent:5.2f} s")


def lines_on_offer(page):
    """The lines of each visible Accept button. A party that has only guesses has none."""
    fields = BeautifulSoup(page, "html.parser").select('form:has(button:not([hidden])) input[name="lines"]')
    return [each["value"] for each in fields]


def accept(session, fields):
    response = session.post("act", **fields)
    assert response.status_code == 200, response.text
