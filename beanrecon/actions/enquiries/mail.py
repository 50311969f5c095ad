"""A reply's text, pasted or from a saved `.eml` file."""

import email
import email.policy
import re
from email.message import MIMEPart
from html.parser import HTMLParser
from typing import NamedTuple

from beanrecon.core.errors import Refusal

LARGEST_MAIL = 25_000_000


class Reply(NamedTuple):
    """A reply. Pasted text has no headers, so the person who pastes it vouches for its sender."""

    text: str
    senders: tuple[str, ...] | None = None
    thread: str = ""  # its subject, and the ids of the mails that it answers
    automatic: bool = False
    names: str = ""  # of its sender and its recipients


def read_mail(content: bytes) -> Reply:
    """The reply in an `.eml` file. Attachments are not read."""
    if len(content) > LARGEST_MAIL:
        raise Refusal(f"That mail is over {LARGEST_MAIL // 10**6} MB. Paste its text instead.")
    try:
        mail = email.message_from_bytes(content, policy=email.policy.default)
        text = _text_of(mail.get_body(("plain",))) or _text_of(mail.get_body(("html",)))
        # A malformed From line can be read as either of two addresses, so it counts as nobody's.
        senders = [
            "" if header.defects else address.addr_spec.lower()
            for header in mail.get_all("From", [])
            for address in header.addresses
        ]
        thread = " ".join(str(mail.get(name, "")) for name in ("Subject", "In-Reply-To", "References"))
        names = " ".join(
            address.display_name
            for header in (*mail.get_all("From", []), *mail.get_all("To", []))
            for address in header.addresses
        )
        automatic = str(mail.get("Auto-Submitted", "no")).strip().lower() != "no"
    except (LookupError, ValueError, AttributeError, RecursionError) as error:
        raise Refusal(
            "That mail is damaged, or in an unknown character set. Paste its text instead."
        ) from error
    if not senders:
        raise Refusal("That is not a saved mail: it has no From line. Save it as .eml, or paste its text.")
    return Reply(text, tuple(senders), thread, automatic, names)


def _text_of(part: MIMEPart | None) -> str:
    """A body as plain text, or "" if it is missing or blank."""
    if part is None:
        return ""
    text: str = part.get_content()
    if part.get_content_subtype() == "html":
        text = _Html.text_of(text)
    elif str(part.get_param("format")).lower() == "flowed":
        text = _unflowed(text, str(part.get_param("delsp")).lower() == "yes")
    return text if text.strip() else ""


def _unflowed(text: str, deletes_space: bool) -> str:
    """Text in the flowed format of RFC 3676, where a line that ends in a space goes on in the next."""
    parts, flowing_depth = [], None
    for line in text.splitlines():
        depth = len(line) - len(line.lstrip(">"))
        words = line[depth:].removeprefix(" ")
        if depth != flowing_depth:
            parts.append("\n> " if depth else "\n")
        flows = words.endswith(" ") and words != "-- "
        parts.append(words[:-1] if flows and deletes_space else words)
        flowing_depth = depth if flows else None
    return "".join(parts)


class _Html(HTMLParser):
    """HTML as the plain text that a mail client would have sent with it."""

    _BREAKS = ("br", "p", "div", "li", "tr", "blockquote", "hr")
    _UNSEEN = ("style", "script", "title")

    def __init__(self) -> None:
        super().__init__()
        self._parts: list[str] = []
        self._quoted = self._unseen = 0

    @classmethod
    def text_of(cls, html: str) -> str:
        parser = cls()
        parser.feed(html)
        parser.close()
        return "".join(parser._parts)

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self._step(tag, 1)
        if tag in self._UNSEEN:  # Outlook on the web marks its style sheet as hidden
            return
        # Text that is struck out or hidden doesn't say what its words say.
        style = dict(attrs).get("style") or ""
        if tag in ("s", "del", "strike", "q") or re.search(r"line-through|display: *none", style):
            self._parts.append('"')

    def handle_endtag(self, tag: str) -> None:
        self._step(tag, -1)

    def handle_data(self, data: str) -> None:
        if not self._unseen:
            self._parts.append(re.sub(r"\s+", " ", data))

    def _step(self, tag: str, depth: int) -> None:
        if tag == "blockquote":
            self._quoted = max(0, self._quoted + depth)
        elif tag in self._UNSEEN:
            self._unseen = max(0, self._unseen + depth)
        if tag in self._BREAKS:
            self._parts.append("\n> " if self._quoted else "\n")
