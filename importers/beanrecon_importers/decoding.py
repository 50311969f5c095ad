"""Bytes to text, in any code page."""

import codecs
import re

import chardet

from beanrecon_importers.model import Hints, StatementError
from beanrecon_importers.remedies import Give, Remedy

# What banks and spreadsheets write. With rarer code pages among the choices, short files are taken for them.
_LATIN_CODE_PAGES = (
    "ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32",
    "cp1250", "cp1252", "cp1254", "cp1257", "iso8859-2",
)  # fmt: skip
_CODE_PAGES = (
    *_LATIN_CODE_PAGES, "cp1251", "cp1253", "cp1255", "cp1256", "cp866", "cp874", "koi8-r", "koi8-u",
    "gb18030", "big5", "cp932", "euc-jp", "cp949",
)  # fmt: skip
# Accented letters stand among plain ones. Other scripts fill a word, or every second byte of one.
_OTHER_SCRIPT = re.compile(
    rb"[\x80-\xff]{4}|(?<![A-Za-z])[\x80-\xff]{3}(?![A-Za-z])"
    rb"|(?:[\x80-\xff]\S){3}[\x80-\xff]|(?:[\x80-\x9f]\S){3}"
)
_CELL_END = re.compile(rb"[\n,;\t]")
_BYTE_ORDER_MARKS = (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
_DECLARATION = re.compile(rb"""<\?xml[^>]{0,99}encoding ?= ?["']([\w-]+)|CHARSET: ?([\w-]+)""", re.IGNORECASE)
# Files that declare one of these are written in the Windows code page that extends it.
_SUPERSETS = {"iso8859-1": "cp1252", "gb2312": "gb18030", "shift_jis": "cp932", "euc_kr": "cp949"}
_DECLARABLE = ("utf-8", "iso8859", "cp", "koi8", "gb", "big5", "shift_jis", "euc", "tis")


def decode(content: bytes, encoding: str | None = None) -> str:
    """Return a file's text with Unix line ends. The encoding is detected unless it is given.

    Raises `StatementError` if a given encoding is unknown or doesn't fit the bytes.
    """
    if encoding:
        text = _decode_strictly(content, encoding)
    else:
        sample, code_pages = _sample_and_code_pages(content)
        detected = chardet.detect(
            sample, max_bytes=len(sample) + 1, prefer_superset=True, include_encodings=code_pages
        )
        text = content.decode(detected["encoding"] or "utf-8", errors="replace")
    return text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def _sample_and_code_pages(content: bytes) -> tuple[bytes, tuple[str, ...]]:
    """Return what chardet is shown and may answer. It expects prose, and a statement is mostly figures."""
    if b"\0" in content or not _OTHER_SCRIPT.search(content):
        return content, _LATIN_CODE_PAGES
    cells = dict.fromkeys(cell for cell in _CELL_END.split(content) if not cell.isascii())
    return b" ".join(cells), _CODE_PAGES


def chosen_encoding(content: bytes, hints: Hints) -> str | None:
    """Return the encoding that the user gave for this file, or else for the account's earlier ones.

    An earlier choice doesn't hold for a file in Unicode, since banks change over to it without notice.
    """
    if hints.encoding:
        return hints.encoding
    earlier = next((answers.encoding for answers in reversed(hints.earlier) if answers.encoding), None)
    return earlier if earlier and may_be_in(content, earlier) else None


def declared_encoding(content: bytes) -> str | None:
    """Return the encoding that an OFX header or XML declaration names, unless the bytes contradict it."""
    found = _DECLARATION.search(content[:1024])
    name = (found[1] or found[2]).decode() if found else ""
    if not is_encoding(name):
        return None
    name = codecs.lookup(name).name
    name = _SUPERSETS.get(name, name)
    return name if name.startswith(_DECLARABLE) and may_be_in(content, name) else None


def may_be_in(content: bytes, encoding: str) -> bool:
    """Return whether the bytes are valid in an encoding, and are not plainly Unicode instead."""
    is_unicode = content.startswith(_BYTE_ORDER_MARKS) or (
        not content.isascii() and _is_valid(content, "utf-8")
    )
    return not is_unicode and _is_valid(content, encoding)


def is_encoding(name: str) -> bool:
    """Return whether Python knows a text encoding of this name."""
    try:
        "a".encode(name)
    except (LookupError, ValueError):
        return False
    return True


def _is_valid(content: bytes, encoding: str) -> bool:
    try:
        content.decode(encoding)
    except (LookupError, ValueError):
        return False
    return True


def _decode_strictly(content: bytes, encoding: str) -> str:
    if not is_encoding(encoding):
        raise StatementError(
            f'there is no encoding called "{encoding}".',
            Remedy("{} with a name such as utf-8, cp1251, gb18030 or shift_jis.", Give("encoding")),
        )
    try:
        return content.decode(encoding)
    except UnicodeError as error:
        start = error.start if isinstance(error, UnicodeDecodeError) else 0
        row = content.count(b"\n", 0, start) + 1
        raise StatementError(
            f"row {row} is not valid {encoding}.",
            Remedy("{} with the encoding that the file is in.", Give("encoding")),
        ) from error
