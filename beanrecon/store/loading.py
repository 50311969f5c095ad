"""Load a ledger as `bean-check` does, either as it stands or as it would be after a write.

These are the steps of `beancount.loader.load_file`, which offers no way in between them. Its cache is left
alone: it outlives an upgrade of the plugin, and is a file outside beanrecon's folder.
"""

import glob
import re
import sys
import time
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import Any, NamedTuple

from beancount import loader
from beancount.core import data
from beancount.ops import validation
from beancount.parser import booking, parser
from beancount.parser.grammar import ParserError, ParserSyntaxError
from beancount.parser.lexer import LexerError

from beanrecon.store.folder import is_encrypted
from beanrecon_importers.garbage import paused_gc

Options = dict[str, Any]  # beancount's options map, whose values have a type for each key
Loaded = tuple[data.Directives, list[data.BeancountError], Options]
Place = tuple[str, int]  # a file and a line
# After these errors, entries may be missing from the ledger.
LOST_ENTRIES = (LexerError, ParserError, ParserSyntaxError, loader.LoadError)
_INCLUDE = re.compile(rb'^include[ \t]*".*', re.MULTILINE)


class Parsed(NamedTuple):
    """A ledger as its files spell it, before booking and the plugins. It can be processed many times."""

    entries: data.Directives
    errors: list[data.BeancountError]
    options: Options


def place_of(entry: data.Directive) -> Place:
    """The file and the line on which an entry starts."""
    return entry.meta["filename"], entry.meta["lineno"]


def load(ledger: Path) -> Loaded:
    """A ledger's entries, errors and options."""
    with paused_gc():
        return _process(*parse(ledger))


def parse(ledger: Path) -> Parsed:
    """Read all the files of a ledger, and do so again if one was saved meanwhile."""
    while True:
        start = time.time_ns()
        with paused_gc():
            entries, errors, options = loader._parse_recursive([(str(ledger.absolute()), True)], None)
        options = with_files(options, ())
        if not saved_since(options, start):
            return Parsed(entries, errors, options)


def parse_again(parsed: Parsed, names: Collection[str], options: Options) -> Parsed:
    """The ledger with these files, which may be new, read again. `options` are those after the write."""
    entries = [entry for entry in parsed.entries if entry.meta["filename"] not in names]
    errors = [error for error in parsed.errors if (error.source or {}).get("filename") not in names]
    for name in names:
        new_entries, new_errors, _ = parser.parse_file(name)
        entries += new_entries
        errors += new_errors
    return Parsed(entries, errors, parsed.options | {key: options[key] for key in ("include", "input_hash")})


def process(parsed: Parsed, *, adding: str = "", without: Collection[Place] = ()) -> Loaded:
    """Book, run the plugins and validate, with more text added and the entries at some places left out."""
    with paused_gc():
        kept = [entry for entry in parsed.entries if not without or place_of(entry) not in without]
        if has_other_plugins(parsed.options):
            kept = [_copy(entry) for entry in kept]  # some plugins change what they are given
            if adding:
                return _process_from_file(kept, parsed, adding)
        entries, errors, _ = parser.parse_string(adding)
        return _process([*kept, *entries], [*parsed.errors, *errors], parsed.options)


def _process_from_file(kept: data.Directives, parsed: Parsed, adding: str) -> Loaded:
    """Process with the added text in a private temporary file, since some plugins read an entry's source."""
    import tempfile  # with what it imports, a megabyte that bean-check has no use for

    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "new.beancount")
        file.write_text(adding, encoding="utf-8")
        added, errors, _ = parser.parse_file(str(file))
        entries, errors, options = _process([*kept, *added], [*parsed.errors, *errors], parsed.options)
    for error in errors:
        if error.source and error.source.get("filename") == str(file):
            error.source["filename"] = "<string>"  # as for any other text that is in no file yet
    return entries, errors, options


def _process(entries: data.Directives, errors: list[data.BeancountError], options: Options) -> Loaded:
    options = options | {"plugin": list(options["plugin"])}
    if all(name != "beanrecon" for name, _ in options["plugin"]):
        options["plugin"].append(("beanrecon", None))
    entries.sort(key=data.entry_sortkey)
    entries, booking_errors = booking.book(entries, options)
    search_path = list(sys.path)
    sys.path[:0] = options.get("pythonpath", ())
    try:
        entries, errors = loader.run_transformations(entries, [*errors, *booking_errors], options, None)
    finally:
        sys.path[:] = search_path
    # bean-check adds this check. Passed to `validate`, it would join a list that the process shares.
    type_errors = validation.validate_data_types(entries, options)
    return entries, [*errors, *validation.validate(entries, options), *type_errors], options


def _copy(entry: data.Directive) -> data.Directive:
    if not isinstance(entry, data.Transaction):
        return entry._replace(meta=dict(entry.meta))
    postings = [data.Posting(*each[:-1], each.meta and dict(each.meta)) for each in entry.postings]
    return data.Transaction(dict(entry.meta), *entry[1:-1], postings)


def has_other_plugins(options: Options) -> bool:
    """Whether the ledger has a plugin besides beanrecon."""
    return any(name != "beanrecon" for name, _ in options["plugin"])


def files_included(options: Options, entries: data.Directives) -> set[Path]:
    """The files that a loaded ledger's `include` lines take in now, with any that are new to a pattern."""
    if any(is_encrypted(name) for name in {entry.meta.get("filename", "") for entry in entries}):
        return {Path(name).resolve() for name in parse(Path(options["filename"])).options["include"]}
    found: set[Path] = set()
    for file in map(Path, options["include"]):
        lines = b"\n".join(_INCLUDE.findall(file.read_bytes()))
        for pattern in parser.parse_string(lines + b"\n")[2]["include"]:
            names = glob.glob(str(file.parent / pattern), recursive=True)  # noqa: PTH207 - as beancount does
            found.update(Path(name).resolve() for name in names)
    return found


def with_files(options: Options, names: Iterable[str]) -> Options:
    """The options with these files included too, and the hash of the files as they are now."""
    include = sorted({*options["include"], *names})
    return options | {"include": include, "input_hash": loader.compute_input_hash(include)}


def saved_since(options: Options, start: int) -> bool:
    """Whether a file of the ledger was saved between a `time.time_ns()` and now."""
    times = [path.stat().st_mtime_ns for path in map(Path, options["include"]) if path.exists()]
    now = time.time_ns()
    return any(start < each <= now for each in times)
