"""Zip files that hold several statement files."""

import datetime
import io
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from pathlib import PurePosixPath
from typing import NamedTuple

from beanrecon_importers import limits
from beanrecon_importers.assembly import balances_chain
from beanrecon_importers.identifiers import without_false_identifiers
from beanrecon_importers.model import Statement, StatementError
from beanrecon_importers.words import quoted

ZIP_SIGNATURES = (b"PK\x03\x04", b"PK\x05\x06")  # the second starts a zip file with nothing in it

_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError, OSError)
_WORKBOOK_MEMBERS = ("xl/workbook.xml", "[Content_Types].xml", "mimetype")
_SYSTEM_FILES = ("thumbs.db", "desktop.ini")
# Pictures of cheques and payment slips, style sheets and signatures.
_ATTACHMENTS = (
    ".png",
    ".jpg",
    ".jpeg",
    ".gif",
    ".tif",
    ".tiff",
    ".css",
    ".xsd",
    ".xsl",
    ".xslt",
    ".sig",
    ".p7s",
)
_ONE_BY_ONE = "Unpack the zip file and import its statements as separate files."


class _Part(NamedTuple):
    """A statement, with the name of the member that it came from and the days of its lines."""

    name: str
    statement: Statement
    first: datetime.date
    last: datetime.date


def is_bundle(content: bytes) -> bool:
    """Return whether the content is a zip file other than a workbook."""
    if not content.startswith(ZIP_SIGNATURES):
        return False
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            return not any(name in _WORKBOOK_MEMBERS for name in archive.namelist())
    except _DAMAGE:
        return not any(name.encode() in content for name in ("xl/", *_WORKBOOK_MEMBERS))


def bundle_statements(content: bytes, read_member: Callable[[bytes], list[Statement]]) -> list[Statement]:
    """Return the statements in all members. One member that can't be read refuses the whole file."""
    members, attachments = _members(content)
    found: list[tuple[str, Statement]] = []
    rows = 0
    for name, member in members:
        try:
            statements = without_false_identifiers(read_member(member))
        except StatementError as error:
            error.cause = f"{quoted(name)} in it: {error.cause}"
            raise
        rows += sum(len(statement.lines) + len(statement.skipped) for statement in statements)
        limits.check(rows, limits.ROWS, "rows")
        found += [(name, _naming_member(statement, name)) for statement in statements]
    if not found:
        raise StatementError("the zip file holds no statement. Download it again.")
    notes = []
    if attachments:
        names = ", ".join(quoted(name) for name in attachments[:3])
        notes.append(
            f"Files in the zip left out as not being statements: {len(attachments):,}, such as {names}."
        )
    gaps = _check_periods(found)
    return [
        replace(
            statement,
            notes=(*statement.notes, *notes),
            problems=(*statement.problems, gaps[statement]) if statement in gaps else statement.problems,
        )
        for _, statement in found
    ]


def _members(content: bytes) -> tuple[list[tuple[str, bytes]], list[str]]:
    """Return the name and content of each distinct statement file, and the names of the attachments."""
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            limits.check(len(archive.infolist()), limits.BUNDLE_FILES, "files")
            files = [info for info in archive.infolist() if not _is_system_file(info)]
            unpacked = sum(info.file_size for info in files)
            limits.check(unpacked, limits.UNPACKED_BYTES, "bytes unpacked")
            names: dict[bytes, str] = {}
            attachments = []
            for info in sorted(files, key=lambda info: info.filename):
                if info.filename.lower().endswith(_ATTACHMENTS):
                    attachments.append(info.filename)
                    continue
                member = _unpacked(archive, info)
                unpacked += _workbook_size(member, info.filename)
                limits.check(unpacked, limits.UNPACKED_BYTES, "bytes unpacked")
                names.setdefault(member, info.filename)
    except _DAMAGE as error:
        raise StatementError(f"the zip file is damaged ({error}). Download it again.") from error
    return [(name, member) for member, name in names.items()], attachments


def _is_system_file(info: zipfile.ZipInfo) -> bool:
    path = PurePosixPath(info.filename.replace("\\", "/"))
    is_hidden = path.name.startswith(".") or path.name.lower() in _SYSTEM_FILES or "__MACOSX" in path.parts
    return is_hidden or info.filename.endswith(("/", "\\"))


def _unpacked(archive: zipfile.ZipFile, info: zipfile.ZipInfo) -> bytes:
    if info.flag_bits & 1:
        raise StatementError(f"the zip file has a password. {_ONE_BY_ONE}")
    # Other methods unpack a whole block at once, whatever size the member claims to have.
    if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise StatementError(f"{quoted(info.filename)} is packed by an unusual method. {_ONE_BY_ONE}")
    limits.check(info.file_size, limits.FILE_BYTES, "bytes")
    with archive.open(info) as file:
        return file.read(info.file_size + 1)


def _workbook_size(member: bytes, name: str) -> int:
    """Return the unpacked size of a member that is a workbook, or else 0."""
    if not member.startswith(ZIP_SIGNATURES):
        return 0
    if is_bundle(member):
        raise StatementError(f"{quoted(name)} in it is another zip file. {_ONE_BY_ONE}")
    with zipfile.ZipFile(io.BytesIO(member)) as workbook:
        return sum(info.file_size for info in workbook.infolist())


def _naming_member(statement: Statement, name: str) -> Statement:
    """Say which member a row number belongs to."""
    return replace(
        statement,
        skipped=tuple(replace(row, reason=f"{row.reason} (in {quoted(name)})") for row in statement.skipped),
        problems=tuple(type(problem)(f"In {quoted(name)}: {problem}") for problem in statement.problems),
    )


def _check_periods(found: Sequence[tuple[str, Statement]]) -> dict[Statement, str]:
    """Refuse members that would count a line twice when joined, and describe the gaps between them."""
    accounts: dict[tuple[str, str | None], list[_Part]] = defaultdict(list)
    for name, statement in found:
        days = [line.date for line in statement.lines if not line.pending]
        days = days or [day for day in (statement.start, statement.end) if day]
        if days:
            key = statement.account_number, statement.currency
            accounts[key].append(_Part(name, statement, min(days), max(days)))
    gaps = {}
    for parts in accounts.values():
        parts.sort(key=lambda part: (part.first, part.last))
        _refuse_overlaps(parts)
        for one, following in pairwise(parts):
            if one.name != following.name and _is_gap(one, following):
                gaps[following.statement] = (
                    f"No file in the zip covers the days between {quoted(one.name)} and "
                    f"{quoted(following.name)}. Download the missing statement."
                )
    _refuse_unnamed_copies([part for parts in accounts.values() for part in parts])
    return gaps


def _overlap_error(one: _Part, other: _Part) -> StatementError:
    return StatementError(
        f"{quoted(one.name)} and {quoted(other.name)} in it cover the same days, and nothing says that they "
        f"are different accounts. {_ONE_BY_ONE}"
    )


def _overlapping(parts: Sequence[_Part]) -> Iterator[tuple[_Part, _Part]]:
    """Pair each part, in date order, with the earlier one that reaches furthest into its days."""
    furthest: _Part | None = None
    for part in parts:
        if not part.statement.lines:
            continue
        if furthest and furthest.name != part.name and part.first <= furthest.last:
            yield furthest, part
        if furthest is None or part.last >= furthest.last:
            furthest = part


def _refuse_overlaps(parts: Sequence[_Part]) -> None:
    """Statements may share a day only if they are pages, or their balances show them to follow each other."""
    closings = {part.statement.closing for part in parts} - {None}
    for one, other in _overlapping(parts):
        first, second = one.statement, other.statement
        are_pages = all(part.lacks_first_page or part.lacks_last_page for part in (first, second))
        is_copy = (first.opening, first.closing, one.first, one.last, len(first.lines)) == (
            second.opening,
            second.closing,
            other.first,
            other.last,
            len(second.lines),
        )
        have_balances = None not in (first.opening, first.closing, second.opening, second.closing)
        is_chained = second.opening in closings or (one.first == other.first and first.opening in closings)
        starts_apart = first.opening != second.opening or first.opening in (first.closing, second.closing)
        if not are_pages and not (have_balances and is_chained and starts_apart and not is_copy):
            raise _overlap_error(one, other)


def _refuse_unnamed_copies(parts: Sequence[_Part]) -> None:
    """A member that names no account may be another member's statement in a second format."""
    for one, other in _overlapping(sorted(parts, key=lambda part: (part.first, part.last))):
        first, second = one.statement, other.statement
        same_key = (first.account_number, first.currency) == (second.account_number, second.currency)
        currencies_differ = first.currency and second.currency and first.currency != second.currency
        if not same_key and not currencies_differ and not (first.account_number and second.account_number):
            raise _overlap_error(one, other)


def _is_gap(one: _Part, following: _Part) -> bool:
    """Return whether a whole month lies between two statements whose periods and balances don't tell."""
    before, after = one.statement, following.statement
    is_told_on_joining = (before.end and after.start) or None not in (before.closing, after.opening)
    if is_told_on_joining or balances_chain(before, after):
        return False
    last, first = before.end or one.last, after.start or following.first
    return (first.year - last.year) * 12 + first.month - last.month > 1
