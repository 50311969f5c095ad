"""The manual's commands, ledger snippets and links, and the examples in --help."""

import re
import shlex
import shutil
from pathlib import Path

import click
import pytest
from beancount.parser import parser

from beanrecon.cli import main
from tests.ledgers import run

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "example-ledger/README.md", *sorted((ROOT / "docs").rglob("*.md"))]
# The files that the pages make up, and the example's file that stands in for each.
STAND_INS = dict.fromkeys(("march.csv", "bank.csv", "books.csv"), "statements/checking-2026-03.csv")
# test_example.py runs these from start to end.
FOLLOWED = ("starting.md", "existing-books.md", "monthly.md", "year-end.md")
NOT_RUN = ("mcp", "gym", "review")  # these serve, take long or ask; each has tests of its own


def commands(group=main, path=()):
    context = click.Context(group)
    for name in group.list_commands(context):
        command = group.get_command(context, name)
        yield from (
            commands(command, (*path, name))
            if isinstance(command, click.Group)
            else [((*path, name), command)]
        )


COMMANDS = dict(commands())


def shown_commands():
    texts = [page.read_text(encoding="utf-8") for page in PAGES if page.name not in FOLLOWED]
    texts += [command.epilog or "" for command in COMMANDS.values()]
    lines = re.findall(r"^(?:\$ |  )beanrecon ((?:.*\\\n)*.*)", "\n".join(texts), re.MULTILINE)
    return sorted({line.replace("\\\n", " ") for line in lines})


@pytest.mark.parametrize("path", COMMANDS, ids=" ".join)
def test_each_command_has_an_example_and_json(path):
    assert f"beanrecon {' '.join(path)} " in run(*path, "--help", code=0).stdout
    assert "as_json" in {parameter.name for parameter in COMMANDS[path].params}


def test_help_groups_the_commands_by_task():
    text = run("--help", code=0).stdout
    assert text.index("Get statements in:") < text.index("  import ") < text.index("Close the month:")


@pytest.mark.parametrize("line", shown_commands())
def test_a_shown_command_is_understood(line, tmp_path, monkeypatch):
    """On the example it may be refused, say for an id that it doesn't have, but never as bad usage."""
    words = shlex.split(re.split(r" [|<>]", line)[0], comments=True)
    path = next(path for path in COMMANDS if tuple(words[: len(path)]) == path)
    command = COMMANDS[path]
    _, left_over, _ = command.make_parser(click.Context(command)).parse_args(words[len(path) :])
    assert left_over == []
    if path[0] not in NOT_RUN:
        shutil.copytree(ROOT / "example-ledger", tmp_path, dirs_exist_ok=True)
        monkeypatch.chdir(tmp_path)
        error = run(*(STAND_INS.get(word, word) for word in words), code=(0, 1, 2)).stderr
        assert "Usage:" not in error or "does not exist" in error


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_ledger_snippets_parse_and_links_lead_somewhere(page):
    text = page.read_text(encoding="utf-8")
    for snippet in re.findall(r"```beancount\n(.*?)```", text, re.DOTALL):
        assert parser.parse_string(snippet)[1] == [], snippet
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings]


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text(encoding="utf-8")
    assert [page.name for page in PAGES[2:] if page.relative_to(ROOT).as_posix() not in readme] == []


def test_the_architecture_page_names_files_that_exist():
    page = (ROOT / "docs/architecture.md").read_text(encoding="utf-8")
    paths = re.findall(r"`([\w/]+(?:/|\.py|\.toml))`", page)
    assert len(paths) > 30
    assert [
        path for path in paths if not ((ROOT / path).exists() or (ROOT / "beanrecon" / path).exists())
    ] == []
