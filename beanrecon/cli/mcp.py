"""`beanrecon mcp`."""

from pathlib import Path

import click

from beanrecon.cli.options import by_option, example, ledger_argument
from beanrecon.cli.output import print_json
from beanrecon.core.errors import Refusal


@click.command(epilog=example("mcp main.beancount --statements downloads", "mcp main.beancount --redact"))
@ledger_argument
@click.option(
    "--statements",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    metavar="FOLDER",
    help="The one folder that the assistant may import from.",
)
@click.option("--redact", is_flag=True, help="Let no name, memo, path or calendar date reach the assistant.")
@click.option(
    "--secret-file",
    type=click.Path(dir_okay=False, path_type=Path),
    help="With --redact: the key of the pseudonyms. Default: a file in your own settings folder.",
)
@by_option
@click.option("--json", "as_json", is_flag=True, help="Print the tools that would be offered, and exit.")
def mcp(
    ledger: Path,
    statements: Path | None,
    redact: bool,
    secret_file: Path | None,
    by: str | None,
    as_json: bool,
) -> None:
    """Serve the books to your own assistant, over MCP on stdio.

    It can read, import and propose. It can't approve, lock, send anything or move money.
    """
    import asyncio

    try:
        from beanrecon.mcp.secret import default_file, read_secret
        from beanrecon.mcp.server import serve
        from beanrecon.mcp.session import Session
    except ImportError as error:
        if (error.name or "").partition(".")[0] not in ("mcp", "psutil", "pydantic"):
            raise
        raise Refusal('This needs the mcp extra. Run: pip install "mcp>=2" psutil') from error
    if secret_file and not redact:
        raise Refusal("--secret-file goes with --redact. Without that, nothing is redacted.")
    if statements and redact:
        raise Refusal("--statements doesn't go with --redact, since importing needs the names of files.")
    secret = read_secret(secret_file or default_file(), ledger) if redact else None
    session = Session(ledger, by=by, statements=statements, secret=secret)
    if as_json:
        print_json({"tools": [{"name": tool.name, "read_only": not tool.writes} for tool in session.tools]})
    else:
        asyncio.run(serve(session))
