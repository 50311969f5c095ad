"""`beanrecon read`."""

from collections.abc import Sequence
from pathlib import Path

import click

from beanrecon.cli.options import FILE, dates_option, example, json_option, signs_option
from beanrecon.cli.output import finish, print_json, print_table, say
from beanrecon.core.money import money_figure, number
from beanrecon.core.text import count
from beanrecon_importers.model import DateOrder, Hints, Line, Signs, Statement

_STATEMENT_KEYS = (
    "bank",
    "account_number",
    "currency",
    "start",
    "end",
    "opening",
    "closing",
    "problems",
    "notes",
)
_OPTIONAL_LINE_KEYS = (
    "purchased", "cheque", "reference", "gross", "fee", "payout", "card", "category", "foreign_amount",
    "foreign_currency", "counterparty_account",
)  # fmt: skip


@click.command(epilog=example("read march.csv", "read card.csv --account Liabilities:Card --dates dmy"))
@click.argument("file", type=FILE)
@click.option("--account", help="The account that it is for. One under Liabilities is read as a card.")
@dates_option
@signs_option
@click.option("--encoding", metavar="NAME", help="The file's encoding, such as cp1251. Default: detected.")
@click.option("--opening-balance", metavar="N", help="For a PDF whose own can't be found; negative if owed.")
@click.option("--closing-balance", metavar="N", help="For a PDF whose own can't be found; negative if owed.")
@click.option("--layouts", type=FILE, help="A file of your own layouts, such as recon/layouts.toml.")
@json_option
def read(
    file: Path,
    account: str | None,
    dates: DateOrder | None,
    signs: Signs | None,
    encoding: str | None,
    opening_balance: str | None,
    closing_balance: str | None,
    layouts: Path | None,
    as_json: bool,
) -> None:
    """Show how a statement file reads, and write nothing."""
    from beanrecon_importers.reading import read_statements

    hints = Hints(
        dates,
        signs,
        liability=account.startswith("Liabilities") if account else None,
        layout_files=(layouts,) if layouts else (),
        encoding=encoding,
        opening=None if opening_balance is None else number(opening_balance, "--opening-balance"),
        closing=None if closing_balance is None else number(closing_balance, "--closing-balance"),
    )
    statements = read_statements(file, hints)
    skipped = [
        {"file": file.name, "row": row.row, "reason": row.reason}
        for each in statements
        for row in each.skipped
    ]
    problems = [problem for each in statements for problem in each.problems]
    if as_json:
        result = {"complete": not (skipped or problems), "skipped": skipped}
        print_json(result | {"statements": [_statement_json(each) for each in statements]})
    else:
        if skipped:
            say(
                f"Incomplete: {count(len(skipped), 'row')} of {file.name} could not be read.",
                "red",
                bold=True,
            )
        for row in skipped:
            say(f"  Row {row['row']}: {row['reason']}")
        for problem in problems:
            say(f"Incomplete: {problem}", "red", bold=True)
        for statement in statements:
            _show(statement)
    finish(bool(skipped or problems))


def _statement_json(statement: Statement) -> dict[str, object]:
    currency = statement.currency
    return {key: getattr(statement, key) for key in _STATEMENT_KEYS} | {
        "lines": [_line_json(line, currency) for line in statement.lines if not line.pending],
        "pending": [_line_json(line, currency) for line in statement.lines if line.pending],
        "paid_elsewhere": [_line_json(line, currency) for line in statement.paid_elsewhere],
    }


def _line_json(line: Line, currency: str | None) -> dict[str, object]:
    known = {key: value for key in _OPTIONAL_LINE_KEYS if (value := getattr(line, key)) not in (None, "")}
    return {
        "date": line.date,
        "amount": line.amount,
        "currency": currency,
        "description": line.description,
        **known,
    }


def _print_lines(lines: Sequence[Line], title: str, currency: str) -> None:
    rows = [
        (line.date, line.amount, f"{line.description} (pending)" if line.pending else line.description)
        for line in lines
    ]
    print_table(("Date", "Amount", "Description"), rows, title, currency)


def _show(statement: Statement) -> None:
    title = " ".join(filter(None, (statement.bank, statement.account_number, statement.currency)))
    _print_lines(statement.lines, title, statement.currency or "")
    posted = [line.amount for line in statement.lines if not line.pending]
    facts = [count(len(posted), "line")]
    if statement.start:
        facts.append(f"from {statement.start}")
    if statement.end:
        facts.append(f"to {statement.end}")
    if statement.opening is not None:
        facts.append(f"opening balance {money_figure(statement.opening, statement.currency or '')}")
    if statement.closing is not None:
        facts.append(f"closing balance {money_figure(statement.closing, statement.currency or '')}")
    say(", ".join(facts) + ".")
    for note in statement.notes:
        say(note, dim=True)
    if statement.paid_elsewhere:
        say()
        _print_lines(
            statement.paid_elsewhere, "Paid from a card or another account", statement.currency or ""
        )
