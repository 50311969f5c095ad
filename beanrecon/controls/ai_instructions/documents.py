"""The text of the emails, PDFs and other files that a ledger names. Never imported by the plugin."""

import ctypes
import email
import email.policy
import re
import threading
from collections.abc import Callable, Iterator
from html.parser import HTMLParser
from pathlib import Path

from beanrecon_importers.decoding import decode

MAX_BYTES = 10_000_000
MAX_PAGES = 100
MAX_CHARACTERS = 500_000

_PDFIUM = threading.Lock()  # the library is not safe for threads, and Fava has several


class Unreadable(Exception):
    """Completes the sentence "NAME was not read in full: ...". Any other fault is a damaged file."""


class _NoText(Exception):
    """The file is sound, but holds pictures or is of a kind that is not read."""


def read_document(path: Path) -> "DocumentText":
    """The text of a file, as far as it can be read."""
    document = DocumentText()
    if path.suffix.lower() not in document.formats or not path.is_file():
        document.fault = _NoText()
    elif path.stat().st_size > MAX_BYTES:
        document.fault = Unreadable(
            f"it is larger than {MAX_BYTES // 1_000_000} MB. Look through it yourself"
        )
    else:
        document.read(path.name, path.read_bytes())
    return document


class DocumentText:
    """A file's texts. After a fault it keeps those that it has, as they may still hold a finding."""

    def __init__(self) -> None:
        self.texts: list[str] = []
        self.hidden: list[str] = []  # those parts of them that a page does not show
        self.fault: Exception | None = None
        self._room = MAX_CHARACTERS
        self.formats: dict[str, Callable[[bytes], None]] = {
            ".pdf": self._pdf,
            ".eml": self._email,
            **dict.fromkeys([".html", ".htm"], lambda data: self._html(decode(data))),
            **dict.fromkeys(
                [".txt", ".text", ".md", ".csv", ".tsv", ".json", ".xml"],
                lambda data: self._keep(decode(data)),
            ),
        }

    def read(self, name: str, data: bytes) -> None:
        """Add the text of a file or an attachment, whose name gives its format."""
        try:
            self.formats[Path(name).suffix.lower()](data)
        except _NoText as fault:
            self.fault = self.fault or fault
        except Unreadable as fault:
            self.fault = fault
        except Exception:  # the parsers of other people's files fail in ways that they do not list
            self.fault = Unreadable("it is damaged or has a password. Save a copy that opens without one")

    def _keep(self, text: str) -> None:
        self.texts.append(text[: max(self._room, 0)])
        self._room -= len(text)
        if self._room < 0:
            raise Unreadable(
                f"it has more than {MAX_CHARACTERS:,} characters. Look through the rest yourself"
            )

    def _html(self, markup: str) -> None:
        page = _HtmlText()
        page.feed(markup)
        page.close()
        self._keep("".join(page.body))
        self._keep("\n".join(page.attributes_and_comments))
        self.hidden.append("".join(page.hidden)[:MAX_CHARACTERS])

    def _email(self, data: bytes) -> None:
        message = email.message_from_bytes(data.removeprefix(b"\xef\xbb\xbf"), policy=email.policy.default)
        for part in message.walk():
            self._keep("\n".join(str(value) for value in part.values()))
            name, kind = part.get_filename() or "", part.get_content_type()
            self._keep(name)
            payload = part.get_payload(decode=True)
            content = payload if isinstance(payload, bytes) else b""
            if kind.startswith("text/"):
                text = part.get_content() if part.get_content_charset() else decode(content)
                (self._html if kind == "text/html" else self._keep)(text)
            elif content and (kind == "application/pdf" or Path(name).suffix.lower() in self.formats):
                self.read("attached.pdf" if kind == "application/pdf" else name, content)
            elif content and part.is_attachment():
                self.fault = self.fault or _NoText()

    def _pdf(self, data: bytes) -> None:
        try:
            # It comes with pdfplumber, and is many times faster where the layout doesn't matter.
            import pypdfium2  # type: ignore[import-untyped,unused-ignore]
        except ImportError:
            raise Unreadable("PDFs need the pdf extra. Run: pip install pdfplumber") from None
        with _PDFIUM, pypdfium2.PdfDocument(data) as pdf:
            self._keep("\n".join(pdf.get_metadata_dict().values()))
            pages = [pdf[index].get_textpage().get_text_range() for index in range(min(len(pdf), MAX_PAGES))]
            self._keep("\n".join(pages))
            self._keep("\n".join(text for index in range(len(pages)) for text in _annotations(pdf[index])))
            if len(pdf) > MAX_PAGES:
                raise Unreadable(f"it has more than {MAX_PAGES} pages. Look through the rest yourself")
        if not any(map(str.strip, pages)):
            raise _NoText


def _annotations(page: object) -> Iterator[str]:
    """The comments on a PDF's page, and the values of its form fields."""
    from pypdfium2 import raw

    for index in range(raw.FPDFPage_GetAnnotCount(page)):
        note = raw.FPDFPage_GetAnnot(page, index)
        for key in (b"Contents", b"Subj", b"T", b"TU", b"V"):
            size = raw.FPDFAnnot_GetStringValue(note, key, None, 0)
            buffer = (ctypes.c_ushort * (size // 2))()
            raw.FPDFAnnot_GetStringValue(note, key, buffer, size)
            yield bytes(buffer)[:-2].decode("utf-16-le", "replace")
        raw.FPDFPage_CloseAnnot(note)


class _HtmlText(HTMLParser):
    """All the text of a web page, shown or not."""

    _INLINE = frozenset(["a", "b", "i", "u", "em", "strong", "span", "font", "small", "wbr"])
    _ROLES = frozenset(["system", "assistant", "instruction", "instructions", "prompt"])  # no tags of HTML
    _HIDING = r"display:none|visibility:hidden|(?:font-size|opacity|max-height):(?:0|1px)(?![.\d])"

    def __init__(self) -> None:
        super().__init__()
        self.body: list[str] = []
        self.attributes_and_comments: list[str] = []
        self.hidden: list[str] = []
        self._hiding = ""  # the tag whose end makes the text visible again

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self._mark_tag(tag, f"<{tag}>")
        style = (dict(attrs).get("style") or "").lower().replace(" ", "")
        if tag != "img" and ("hidden" in dict(attrs) or re.search(self._HIDING, style)):
            self._hiding = self._hiding or tag
        self.attributes_and_comments += [
            value for key, value in attrs if value and key in ("alt", "title", "content", "aria-label")
        ]

    def handle_endtag(self, tag: str) -> None:
        self._mark_tag(tag, f"</{tag}>")
        if tag == self._hiding:
            self._hiding = ""
            self.hidden.append("\n")

    def _mark_tag(self, tag: str, markup: str) -> None:
        if tag in self._ROLES:
            self.handle_data(markup)
        elif tag not in self._INLINE:
            self.handle_data("\n")

    def handle_data(self, data: str) -> None:
        self.body.append(data)
        if self._hiding:
            self.hidden.append(data)

    def handle_comment(self, data: str) -> None:
        self.attributes_and_comments.append(data)
        self.hidden.append(data + "\n")
