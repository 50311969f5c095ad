"""Which lines of a reply are its sender's own, and which are a mail client's copy of the enquiry."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from enum import Enum, auto
from typing import NamedTuple

_MARK = re.compile(r"^[>| ]+")
_LINK = re.compile(r" ?<(https?|mailto|tel):[^ <>]*>")  # what a mail client adds after an address
_TYPOGRAPHY = str.maketrans("\u2018\u2019\u201c\u201d\0", "''\"\"?", "\ufeff\u200b\u200e\u200f\u202a\u202c")

# "On Monday, Pat wrote:" by its words, or in any language by its date, time, address and colon.
_ATTRIBUTION = re.compile(
    r"(on|am|le|el|op|il|em|no dia|den|w dniu) .{0,40}\d.{0,280}"
    r"(wrote|a écrit|escribió|ha scritto|escreveu|geschreven|(schrieb|schreef|skrev|napisał).{0,120}) ?:"
    r"|(?=.{0,30}20\d\d.{0,30}\d[:.]\d\d)\D{0,12}\d.{0,160}\w@[\w.-]+ ?[>)]{1,2}( \S{1,15}){0,3} ?:"
    r"|\d.{0,20}20\d\d.{0,20}\d[:.]\d\d,? skrev .{1,120}:",
    re.I,
)
_MOST_ATTRIBUTION_LINES = 3
_DIVIDER = re.compile(
    r"-{2,} ?(original message|forwarded message|ursprüngliche nachricht|message d'origine|mensaje original"
    r"|messaggio originale|oorspronkelijk bericht|mensagem original|oprindelig meddelelse"
    r"|ursprungligt meddelande|opprinnelig melding) ?-*|begin forwarded message:?",
    re.I,
)
_RULE = re.compile(r"[_-]{10,}")
_FROM = re.compile(r"\*?(from|von|de|da|van|fra|från) ?:.*", re.I)
_HEADER = re.compile(
    rf"{_FROM.pattern}|\*?(sent|date|to|cc|reply-to|subject|importance|gesendet|datum|an|betreff|envoyé|à"
    r"|objet|enviad[oa]( e[lm])?|fecha|data|para|asunto|assunto|inviato|a|oggetto|verzonden|aan|onderwerp"
    r"|sendt|dato|til|emne|skickat|till|ämne) ?:.*",
    re.I,
)
_HIDDEN_COPY = re.compile(r"\[quoted text hidden\]|(show|hide) quoted text|see more from .{1,60}", re.I)


class ReplyParts(NamedTuple):
    """The lines of a reply that are not a faithful copy of the mail."""

    own: dict[str, list[str]]  # the sender's lines, under all that is quoted above them
    altered_quotes: list[str]  # lines that look quoted, and are not in the mail
    quotes: bool


class _Start(Enum):
    """How a mail client announces its copy."""

    ATTRIBUTION = auto()
    HEADERS = auto()


def plain(text: str) -> str:
    """One line, without the typography that mail clients add."""
    return _LINK.sub("", " ".join(unicodedata.normalize("NFKC", text).translate(_TYPOGRAPHY).split()))


def split_reply(text: str, sent: str) -> ReplyParts:
    """Separate a reply's own lines from its copy of the mail that was sent.

    People type into that copy too. It may be wrapped anew or shortened, but must keep the mail's order.
    """
    lines = list(_with_starts([line for line in map(plain, text.splitlines()) if _MARK.sub("", line)]))
    rest = f" {plain(sent)} "
    own: dict[str, list[str]] = {}
    altered_quotes, above = [], ""
    unmarked = in_headers = False
    for line, following in zip(lines, [*lines[1:], ""], strict=False):
        if isinstance(line, _Start):
            # Without marks, only the mail's last words show where the copy ends.
            unmarked = unmarked or (isinstance(following, str) and not following.startswith(">"))
            in_headers = line is _Start.HEADERS
            continue
        words = _MARK.sub("", line)
        if (in_headers and _HEADER.fullmatch(words)) or _HIDDEN_COPY.fullmatch(words):
            continue
        is_in_copy = unmarked and bool(rest.strip())
        if not (is_in_copy or words != line or (above and rest.startswith(f" {words} "))):
            own.setdefault(above, []).append(line)
        elif (place := rest.find(f" {words} ")) >= 0:
            rest, above = rest[place + len(words) + 1 :], f"{above} {words}"
            in_headers = in_headers and isinstance(following, str) and _is_header(following)
        else:
            altered_quotes.append(words)
    announced = any(isinstance(line, _Start) for line in lines)
    return ReplyParts(own, altered_quotes, bool(above or altered_quotes or announced))


def _with_starts(lines: Sequence[str]) -> Iterator[str | _Start]:
    """The lines, with a `_Start` in place of those that announce a copy."""
    words, at = [_MARK.sub("", line) for line in lines], 0
    while at < len(lines):
        length = _attribution_length(lines, at)
        if length:
            yield _Start.ATTRIBUTION
        elif _DIVIDER.fullmatch(words[at]) or _starts_headers(words, at + bool(_RULE.fullmatch(words[at]))):
            yield _Start.HEADERS
        else:
            yield lines[at]
        at += length or 1


def _starts_headers(words: Sequence[str], at: int) -> bool:
    return at + 1 < len(words) and bool(_FROM.fullmatch(words[at])) and _is_header(words[at + 1])


def _is_header(line: str) -> bool:
    return bool(_HEADER.fullmatch(_MARK.sub("", line)))


def _attribution_length(lines: Sequence[str], at: int) -> int:
    """How many lines from here on are one attribution, however it is wrapped; 0 if they are none."""
    for end in range(at + 1, min(at + _MOST_ATTRIBUTION_LINES, len(lines)) + 1):
        if _is_attribution(lines[at:end]):
            # A remark that begins like one must not pass as the start of the real one below it.
            return 0 if any(_is_attribution(lines[start:end]) for start in range(at + 1, end)) else end - at
    return 0


def _is_attribution(lines: Sequence[str]) -> bool:
    marks = _MARK.match(lines[0])
    text = " ".join(line.removeprefix(marks[0] if marks else "") for line in lines)
    return text.endswith(":") and bool(_ATTRIBUTION.fullmatch(text))
