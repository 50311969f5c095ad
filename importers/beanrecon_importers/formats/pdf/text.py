"""The printed lines of a PDF, with the position of each word."""

import io
import logging
import re
import zlib
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

from beanrecon_importers import limits
from beanrecon_importers.model import StatementError

if TYPE_CHECKING:
    from pdfplumber._typing import T_obj
    from pdfplumber.page import Page

REMEDY = "Download the statement as CSV or OFX instead."

_SAME_LINE = 3  # points
_CELL_GAP = 1.3  # letter widths
_BETWEEN_LEADERS = re.compile(r"(?:(?!\.{3}|_{3}|…).)+|\.+|_+|…+")
_UNMAPPED = "(cid:"  # how the library writes a glyph whose font doesn't say which letter it is

# The library logs each oddity of a font that it then copes with.
logging.getLogger("pdfminer").addHandler(logging.NullHandler())


class Span(NamedTuple):
    """Some text, and where it starts and ends on its line, in points."""

    text: str
    left: float
    right: float

    def overlap(self, other: "Span") -> float:
        """Return the width that two spans share, or minus the gap between them."""
        return min(self.right, other.right) - max(self.left, other.left)

    def overlaps(self, other: "Span") -> bool:
        """Return whether one span stands above the other."""
        return self.overlap(other) > 0


class _Word(NamedTuple):
    span: Span
    bottom: float
    height: float


@dataclass(frozen=True, slots=True)
class PrintedLine:
    """A line of a page, in cells: runs of words with wide gaps between them."""

    number: int  # counted through the document, from 1
    page: int
    bottom: float  # points from the top of the page
    height: float
    cells: tuple[tuple[Span, ...], ...]

    @property
    def spans(self) -> list[Span]:
        """Each cell as one span."""
        return [joined(cell) for cell in self.cells]

    @property
    def text(self) -> str:
        """The whole line, with single spaces."""
        return " ".join(word.text for cell in self.cells for word in cell)

    def is_just_below(self, other: "PrintedLine") -> bool:
        """Return whether this line is on the page of `other`, with little more than a blank line between."""
        return self.page == other.page and self.bottom - other.bottom < 2.6 * max(self.height, other.height)


def joined(words: Sequence[Span]) -> Span:
    """Return several spans as one, or an empty span for none."""
    if not words:
        return Span("", 0, 0)
    text = " ".join(word.text for word in words)
    return Span(text, min(word.left for word in words), max(word.right for word in words))


def printed_lines(content: bytes) -> list[PrintedLine]:
    """Return every line of every page."""
    try:
        import pdfplumber
    except ImportError as error:
        raise StatementError("reading a PDF needs the pdf extra. Run: pip install pdfplumber") from error
    _check_unpacked_size(content)
    lines: list[PrintedLine] = []
    try:
        with pdfplumber.open(io.BytesIO(content)) as document:
            limits.check(len(document.pages), limits.PDF_PAGES, "pages")
            for page in document.pages:
                for words in _by_line(_words(page)):
                    height = max(word.height for word in words)
                    cells = _cells(sorted((word.span for word in words), key=lambda span: span.left))
                    lines.append(
                        PrintedLine(len(lines) + 1, page.page_number, words[0].bottom, height, cells)
                    )
                page.close()
    except StatementError:
        raise
    except Exception as error:  # the library raises whatever a damaged file leads it to
        raise StatementError(
            f"the PDF is damaged or has a password, in which case a copy without it will do. {REMEDY}"
        ) from error
    if not any(any(map(str.isdigit, line.text)) for line in lines):
        raise StatementError(f"the PDF is a scan or a form: its pages hold no figures as text. {REMEDY}")
    if 2 * sum(_UNMAPPED in line.text for line in lines) > len(lines):
        raise StatementError(f"the PDF's fonts don't say which letters they show. {REMEDY}")
    return lines


def _check_unpacked_size(content: bytes) -> None:
    """The library unpacks each stream whole, so they are measured first."""
    unpacked = 0
    view = memoryview(content)
    for start, following in pairwise(
        [*(found.end() for found in re.finditer(rb"stream\r?\n", content)), len(content)]
    ):
        packed, unpacker = bytes(view[start:following]), zlib.decompressobj()
        with suppress(zlib.error):
            while packed and not unpacker.eof:
                unpacked += len(unpacker.decompress(packed, 1 << 24))
                limits.check(unpacked, limits.UNPACKED_BYTES, "bytes unpacked")
                packed = unpacker.unconsumed_tail


def _words(page: "Page") -> Iterator[_Word]:
    """Yield the level words of a page. Watermarks are slanted, and bold type is sometimes printed twice."""
    printed: set[tuple[str, int, int]] = set()

    def is_wanted(item: "T_obj") -> bool:
        if item["object_type"] != "char" or abs(item["matrix"][1]) >= 0.1 * abs(item["matrix"][0]):
            return False
        text, across, down = item["text"], round(2 * item["x0"]), round(2 * item["top"])
        if any((text, across + x, down + y) in printed for x in (-1, 0, 1) for y in (-1, 0, 1)):
            return False
        printed.add((text, across, down))
        return True

    for word in page.filter(is_wanted).extract_words(x_tolerance=1.5):
        for span in _without_leaders(Span(word["text"], word["x0"], word["x1"])):
            yield _Word(span, word["bottom"], word["height"])


def _without_leaders(word: Span) -> Iterator[Span]:
    """Split a word at dot leaders, as in "Balance......12.00"."""
    letter = (word.right - word.left) / max(len(word.text), 1)
    for found in _BETWEEN_LEADERS.finditer(word.text):
        if found[0].strip("._…"):
            yield Span(found[0], word.left + letter * found.start(), word.left + letter * found.end())


def _by_line(words: Iterator[_Word]) -> list[list[_Word]]:
    levels: list[list[_Word]] = []
    for word in sorted(words, key=lambda word: word.bottom):
        if not levels or word.bottom - levels[-1][0].bottom > _SAME_LINE:
            levels.append([])
        levels[-1].append(word)
    lines: list[list[_Word]] = []
    for level in levels:
        if lines and _is_same_line(lines[-1], level):
            lines[-1] += level
        else:
            lines.append(level)
    return lines


def _is_same_line(upper: Sequence[_Word], lower: Sequence[_Word]) -> bool:
    """Return whether two levels of words stand side by side, less than half a line apart."""
    height = min(word.height for word in (*upper, *lower))
    if lower[0].bottom - upper[0].bottom > 0.55 * height:
        return False
    spans = sorted((word.span for word in (*upper, *lower)), key=lambda span: span.left)
    return not any(one.overlap(following) > 1 for one, following in pairwise(spans))


def _cells(words: Sequence[Span]) -> tuple[tuple[Span, ...], ...]:
    letter = sum(word.right - word.left for word in words) / sum(len(word.text) for word in words)
    cells = [[words[0]]]
    for before, word in pairwise(words):
        if word.left - before.right > _CELL_GAP * letter:
            cells.append([])
        cells[-1].append(word)
    return tuple(map(tuple, cells))
