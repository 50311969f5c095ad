"""Terminal output. Nothing printed here is read as markup or as an escape sequence."""

import json
import shutil
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import NoReturn

import click

from beanrecon.core.text import plain, printable


def print_json(result: object) -> None:
    """Print one object, with amounts as strings and ISO dates."""
    click.echo(json.dumps(result, default=plain, indent=2 if sys.stdout.isatty() else None))


def say(text: str = "", colour: str | None = None, *, bold: bool = False, dim: bool = False) -> None:
    """Print a line. It is never wrapped, so that commands and paths can be copied."""
    click.secho(printable(text), fg=colour, bold=bold or None, dim=dim or None)


def print_table(
    header: Sequence[str], rows: Iterable[Sequence[object]], title: str = "", currency: str = ""
) -> None:
    """Print a table. In a terminal, text is wrapped to fit."""
    from beanrecon.core.tables import Table, terminal_lines

    width = shutil.get_terminal_size().columns if sys.stdout.isatty() else None
    heading, body = terminal_lines(Table("", title, header, list(rows), currency=currency), width)
    if title:
        say(title, bold=True)
    for line in heading:
        say(line.rstrip(), bold=True)
    rule = "\u2500" if (sys.stdout.encoding or "").lower().startswith("utf") else "-"
    click.echo("\n".join([rule * max(map(len, heading), default=0), *(line.rstrip() for line in body)]))


@contextmanager
def progress(label: str, total: int | None = None) -> Iterator[Callable[[], None]]:
    """Show a bar on stderr while the block runs, if that is a terminal. Yields a function to advance it."""
    if not sys.stderr.isatty():
        yield lambda: None
        return
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(label, total=total)
        yield lambda: bar.advance(task)


def finish(needs_a_person: bool) -> NoReturn:
    """End the command with status 1 if something is incomplete or needs review, else 0."""
    raise click.exceptions.Exit(int(needs_a_person))
