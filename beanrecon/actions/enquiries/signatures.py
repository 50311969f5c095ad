"""The parts of a mail that carry no answer: names, titles, addresses and legal footers.

Capitals prove nothing, as "Nicht Korrekt" has the shape of a name. So each part needs something that marks
it: a given name, a job, a company's form, a street or a postcode.
"""

import re
import tomllib
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from beanrecon.core.parties import COMMON_LEGAL_FORMS, fold

_WORD = r"[A-Z][A-Za-z'-]*"
_ADDRESS = r"[\w.+-]{1,64}@[\w-]+(\.[\w-]+)+"
_CONTACT = re.compile(
    r"\[(cid:[^\]]{0,100}|image(: [\w .-]{0,30}(logo|png|jpg|gif))?|logo)\]|<image\d+\.\w+>"
    r"|\(?\b(she|he|they)/(her|him|them)(/\w+)?\)?"
    r"|\b(company|vat|registration|registered|charity|abn|ein)( reg\w*\.?)?( no| number)?"
    r"[.:# ]+[a-z]{0,2} ?\d[\d -]{6,}"
    r"|\b((is )?a (limited )?company )?registered in (england( (and|&) wales)?|scotland|(northern )?ireland)"
    r"([ ,.]+(with |under )?(company )?(no|number)[.: ]+[a-z]{0,2}\d{6,})?|\bregistered (office|address):?"
    r"|(\b([tmpfewdo]|tel|telephone|phone|mob|mobile|cell|fax|direct|office|e-?mail|web|website)[.: ]+)?"
    rf"(<?{_ADDRESS}>?|(https?://|www\.)[\w.-]+/?(?!\S)"
    # A phone number, which a date or an amount is not.
    r"|(?<![\w.,-])(?!\d{4}[-.]\d\d[-.]\d\d\b|\d\d?[-.]\d\d?[-.]\d{4}\b"
    r"|[1-9]\d{0,2}([ .]\d{3})+(?![\d .-])|[\d ]+\.\d\d?(?![\d.]))"
    r"[+(]{0,2}\d([ ().-]{0,2}\d){6,14}( ?(x|ext\.?) ?\d+)?)",
    re.I,
)
_DEVICE = re.compile(
    r"(sent (from|with|via)( my)?|get)( (iphone|ipad|android|samsung|galaxy|smartphone|phone|mobile"
    r"|device|outlook|yahoo|proton|g?mail|for|ios|mac|windows( 1[01])?))+\.?"
    r"|von meinem i(phone|pad) gesendet|(envoyé de mon|enviado (desde mi|do meu)|inviato da"
    r"|verstuurd vanaf mijn|skickat från min|sendt fra min) i(phone|pad)",
    re.I,
)
_PLACE = re.compile(
    rf"\d{{1,5}}[A-Za-z]? ({_WORD} ){{1,3}}(Street|St|Road|Rd|Avenue|Ave|Lane|Ln|Drive|Dr|Boulevard"
    r"|Blvd|Way)\b"
    rf"|({_WORD},? ){{0,3}}([A-Z]{{2}} \d{{5}}(-\d{{4}})?|[A-Z]{{1,2}}\d[A-Z\d]? \d[A-Z]{{2}})\b"
    r"|\b(Suite|Unit|Floor|P\.?O\.? Box) \d+\b"
    rf"|({_WORD},? (& )?){{1,3}}(?=[A-Z]|plc)(?i:{'|'.join(sorted(COMMON_LEGAL_FORMS))})\b"
)
_FOOTER = re.compile(
    r"(^|(?<=[.:] ))(this|the|if you|any|it|please|confidential\w*|disclaimer|caution|we)\b"
    r"[^.]{0,600}(\.|\Z)",
    re.I | re.M,
)
_LEGAL = re.compile(
    r"confidential|privileged|intended (only |solely )?(for|recipient)|prohibited|virus|liability"
    r"|the environment|views|outside (of )?(the|your) organi[sz]ation"
    r"|^if you (have )?received? (it|this\b.*) (in error|by mistake)"
)

# What Microsoft 365 and other gateways put at the top of a mail from outside, and so into its copy.
_BANNER = re.compile(
    r"\[?(you don't often get|some people who received this message don't often get) e-?mail from \S+"
    r" learn why this is important( at \S+)?( ?\])?"
    r"|do not click( on)?( any)? links or open( any)? attachments unless you (recogni[sz]e|know|trust)"
    r" the sender( and know( that)? the contents? (is|are) safe)?\.?"
    r"|\[external( e-?mail| sender)?\]".replace(" ", r"\s"),
    re.I,
)


@cache
def _words(kind: str) -> frozenset[str]:
    lists = tomllib.loads(Path(__file__).with_name("words.toml").read_text(encoding="utf-8"))
    return frozenset(lists[kind].split())


def _split(text: str) -> list[str]:
    return re.findall(r"[^\W\d_]+", fold(text))


def without_footers(lines: Iterable[str]) -> list[str]:
    """The lines less a gateway's banners, and each sentence that has only the words of a legal notice."""

    def kept(found: re.Match[str]) -> str:
        sentence = " ".join(found[0].casefold().split())
        words = re.findall(r"[^\s,.:;()/-]+", sentence)
        return "" if _LEGAL.search(sentence) and _words("legal").issuperset(words) else found[0]

    text = _FOOTER.sub(kept, _BANNER.sub("", "\n".join(lines)))
    return [line.strip() for line in text.splitlines() if line.strip()]


class Names:
    """Who a mail may name: the parties to it, and anybody with a common given name."""

    def __init__(self, known: str) -> None:
        self._known = frozenset(_split(known)) - _words("remarks")

    def is_person(self, text: str) -> bool:
        """Whether this is a known or a given name, with at most one other word for a surname."""
        words = text.replace(".", " ").split()
        if not words or not all(re.fullmatch(r"[^\W\d_]+(-[^\W\d_]+)*|&", fold(word)) for word in words):
            return False
        if self._known.issuperset(_split(text)):
            return True
        titled = words[0].casefold() in ("mr", "mrs", "ms", "miss", "dr") or re.match(r"[A-Z]\. ?[A-Z]", text)
        first = _split(words[0])
        if not (titled or (first and all(each in self._known or each in _words("given") for each in first))):
            return False
        others = [word for word in words[1:] if len(word) > 1 and not self._known.issuperset(_split(word))]
        others = [word for word in others if fold(word) not in _words("particles")]
        surnames = all(word[0].isupper() and not word.isupper() and fold(word).isascii() for word in others)
        return len(others) <= 1 and surnames and _words("remarks").isdisjoint(_split(text))

    def is_signature(self, line: str) -> bool:
        """Whether each part of a line is a name, a job, a company or a way to reach one."""
        if _DEVICE.fullmatch(line):
            return True
        rest = _PLACE.sub(_unless_remark, _CONTACT.sub("|", line))
        parts = [
            part.strip(" .-_*~=\u2013\u2014") for part in re.split(r"[|,•·]| [-\u2013\u2014] | at ", rest)
        ]
        return all(not part or self.is_person(part) or self._is_job(part) for part in parts)

    def _is_job(self, text: str) -> bool:
        words = [word for word in re.split(r"[ /&-]+", text.casefold()) if word and word not in self._known]
        allowed = _words("jobs") | _words("fields")
        return allowed.issuperset(words) and not _words("jobs").isdisjoint(words)


def _unless_remark(found: re.Match[str]) -> str:
    return "|" if _words("remarks").isdisjoint(_split(found[0])) else found[0]
