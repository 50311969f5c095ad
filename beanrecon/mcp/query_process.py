"""Run an assistant's query in a process of its own, with limits on its time, memory and result.

A regular expression that backtracks holds the GIL, so only the end of its process can stop it.
"""

import faulthandler
import json
import os
import pickle
import subprocess
import sys
from typing import NamedTuple

import psutil
from beancount.core.data import Directive
from beancount.parser.options import OPTIONS_DEFAULTS

from beanrecon.core.errors import Refusal
from beanrecon.core.rows import Group
from beanrecon.core.text import plain
from beanrecon.mcp.results import shortened
from beanrecon.mcp.tools import Json, page
from beanrecon.reports.query import run_query
from beanrecon.store.loading import Options
from beanrecon_importers.garbage import paused_gc

SECONDS, ENTRIES_PER_EXTRA_SECOND = 10.0, 5000
EXTRA_BYTES = 10**9  # beyond what the server uses, which holds the same books
MOST_CHARACTERS = 10**6
_POLL_SECONDS = 0.05
_TIMEOUT_MARK = b"Timeout ("  # how faulthandler's report starts
_REMEDY = "Narrow it with WHERE, select less, or simplify its regular expressions."


class Query(NamedTuple):
    """A query, the books that it reads, and the page of its rows that is wanted."""

    entries: list[Directive]
    options: Options
    groups: list[Group]
    text: str
    offset: int
    limit: int


def run_limited(query: Query) -> Json:
    """The query's columns and a page of its rows. Past a limit, it is stopped and refused."""
    seconds = SECONDS + len(query.entries) // ENTRIES_PER_EXTRA_SECOND
    # Plugins keep objects of their own in the options, which no query reads.
    options = {key: value for key, value in query.options.items() if key in OPTIONS_DEFAULTS}
    request = pickle.dumps((query._replace(options=options), seconds))
    most_bytes = _resident_bytes(psutil.Process()) + EXTRA_BYTES
    with subprocess.Popen(
        [sys.executable, "-P", "-c", f"from {__name__} import main; main()"],
        env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
    ) as process:
        try:
            output, errors = _communicate(process, request, most_bytes)
        finally:
            process.kill()
    if process.returncode and _TIMEOUT_MARK in errors:
        raise Refusal(f"The query was stopped after {seconds:g} seconds. {_REMEDY}")
    if process.returncode:
        cause = errors.decode(errors="replace").strip().rpartition("\n")[2]
        raise Refusal(f"The query failed: {cause or 'its process was ended'}. {_REMEDY}")
    result: Json = json.loads(output)
    if "refusal" in result:
        raise Refusal(str(result["refusal"]))
    return result


def _communicate(process: subprocess.Popen[bytes], request: bytes, most_bytes: int) -> tuple[bytes, bytes]:
    """The process's output and errors. Its memory is polled, as only Linux enforces a resource limit."""
    assert process.stdin
    watched = psutil.Process(process.pid)
    process.stdin.write(request)
    while True:
        try:
            return process.communicate(timeout=_POLL_SECONDS)
        except subprocess.TimeoutExpired:
            if _resident_bytes(watched) > most_bytes:
                raise Refusal(f"The query was stopped, as it needs too much memory. {_REMEDY}") from None


def _resident_bytes(process: psutil.Process) -> int:
    try:
        # On Windows a virtual environment's python is a launcher, and the interpreter is its child.
        children = process.children() if psutil.WINDOWS else []
        return sum(each.memory_info().rss for each in (process, *children))
    except psutil.NoSuchProcess:
        return 0


def main() -> None:
    """Read a pickled query from standard input, and write its result as JSON."""
    with paused_gc():
        query, seconds = pickle.load(sys.stdin.buffer)
    # This timer needs no GIL, and it ends the process even if the server has gone.
    faulthandler.dump_traceback_later(seconds, exit=True)
    try:
        output = _result(query)
    except Refusal as refusal:
        output = json.dumps(shortened({"refusal": str(refusal)})).encode()
    faulthandler.cancel_dump_traceback_later()
    sys.stdout.buffer.write(output)


def _result(query: Query) -> bytes:
    answer = run_query(query.entries, query.options, query.groups, query.text)
    result = shortened({"columns": answer.columns, **page(answer.rows, query.offset, query.limit)})
    text = json.dumps(result, default=plain, ensure_ascii=False)
    if len(text) > MOST_CHARACTERS:
        raise Refusal(
            f"The result is longer than {MOST_CHARACTERS:,} characters. Select less, or lower `limit`."
        )
    return text.encode()
