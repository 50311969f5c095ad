"""What a reply says. It is a confirmation only if every sentence in it is understood.

Listing the ways to say no would miss one, and a miss would change the books. So the sentences that say yes
are listed instead, with the courtesies around them, and whatever else a reply holds leaves it to a person.
"""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from beanrecon.actions.enquiries.quoting import plain, split_reply
from beanrecon.actions.enquiries.signatures import Names, without_footers

CONFIRMED, NEGATED, QUOTED, UNCLEAR = "confirmed", "negated", "quoted", "unclear"

_LONGEST = 50_000  # beside the copy of the mail
_WRAPPED = re.compile(r"(?<=[^\n]{55}[a-z])\n(?=[a-z])")
_CLAUSE_END = re.compile(r"[\n!;\u2013\u2014]|(?<!\bMr)(?<!\b[MD]s)(?<!\bMrs)(?<!\bDr)[.,:](?![0-9.])| - ")
_NEGATION = re.compile(
    r"\b(no|not|never|none|neither|nor|nope|cannot|unable|wrong|incorrect|false|den(y|ied)|disagree\w*"
    r"|disput\w+|reject\w*|refus\w+|declin\w+|unconfirmed|(do|does|did|ca|wo|is|was|are)nt)\b|n't\b",
    re.I,
)
_QUOTATION = re.compile(r"[\"«»„`]|(?<!\w)'|'(?!\w)")
_THANKS = r"((many )?thanks|thank you)( (very|so) much| again| a lot)?"
_SALUTE = re.compile(
    rf"(hi|hello|hey|dear|(good )?(morning|afternoon|evening)|cheers|{_THANKS})"
    r"( (there|all|team|sirs?|madam|sir( or |/)madam)| (?P<name>.+))?",
    re.I,
)
_QUESTIONS = (
    r"(if|should) (you (have|need|require)|there('s| is| are)) "
    r"(anything( else| further| more)?|(any )?(further |other |more )?(questions|queries|information|help))"
)
_COURTESY = re.compile(
    rf"{_THANKS} for (your (e-?mail|message|note|patience|enquiry|inquiry|query)|checking( in)?|asking"
    r"|getting in touch|reaching out|following up|letting (me|us) know|(flagging|raising)( this)?)"
    r"|(sorry|(my |our )?apologies) for (the|any|my) (delay|confusion|trouble|inconvenience|mix-up"
    r"|(late|slow|delayed) (reply|response))"
    rf"|({_THANKS} (and|&) )?(with )?((kind(est)?|best|warm(est)?) )?(regards|wishes)|(all the )?best|br|rgds"
    r"|(yours )?(sincerely|faithfully|truly)|warmly|respectfully|take care|no (problem|worries)"
    r"|(i )?hope ((this|that) helps|(you('re| are)( doing| keeping)?|all is|this( e-?mail)? finds you) well)"
    r"|have a (good|nice|great|lovely) (day|week|weekend|evening|afternoon|one)"
    r"|(please )?(feel free to |(do not|don't) hesitate to )?"
    rf"(let (me|us) know|contact (me|us)|reach out|get in touch) {_QUESTIONS}|{_QUESTIONS}"
    r"|(please )?(let (me|us) know|(feel free|(do not|don't) hesitate) to (contact (me|us)|ask|reach out))"
    r"|(i|we)('ve| have)? checked( our (records|books))?",
    re.I,
)
_RIGHT = r"(right|correct|confirmed|the (right|correct) one)"
# With no subject, "confirm" may be an order to a colleague.
_CONFIRM = (
    r"((i|we)(('ve| have)? checked( our (records|books))? and)?( can| hereby| do)? confirm|confirmed"
    r"|((i'm|i am|we're|we are) )?(happy|pleased) to confirm|(this is|just) to confirm)"
)
_THAT_IS_RIGHT = rf"(that|this|it)('s| is)( all)? {_RIGHT}"
_YES = re.compile(
    rf"yes|yep|(yes )?((all )?(correct|confirmed)|({_CONFIRM}( that)? )?{_THAT_IS_RIGHT}"
    rf"|{_CONFIRM}( this| that| it)?)",
    re.I,
)
_CHOICE = re.compile(
    rf"(yes )?(({_CONFIRM}|confirming)( that)? )?(it('s| is) )?(option |number )?#?(?P<number>[1-9])"
    rf"( (is )?{_RIGHT}| applies| please)?",
    re.I,
)


class ReplyVerdict(NamedTuple):
    """How a reply was classified. It holds none of the reply's words."""

    kind: str
    option: int | None = None  # counted from 1


def classify(text: str, statements: Sequence[str], sent: str = "", known: str = "") -> ReplyVerdict:
    """Which one of the listed statements a reply confirms, if it clearly does.

    `sent` is the mail that it answers, and `known` holds the names and addresses of both sides.
    """
    if len(text) > _LONGEST + 2 * len(sent):
        return ReplyVerdict(UNCLEAR)
    parts, names = split_reply(text, sent), Names(known)
    if not parts.own:
        return ReplyVerdict(QUOTED if parts.quotes else UNCLEAR)
    statements = [plain(each).rstrip(".") for each in statements]
    said = {above: _clauses(_numbered(lines, statements), names) for above, lines in parts.own.items()}
    said = {above: clauses for above, clauses in said.items() if clauses}
    own = [clause for clauses in said.values() for clause in clauses]
    altered_quotes = _clauses(parts.altered_quotes, names)
    if any(map(_NEGATION.search, own + altered_quotes)):
        return ReplyVerdict(NEGATED)
    if any(map(_QUOTATION.search, own)):
        return ReplyVerdict(QUOTED)
    # Between quoted lines, a yes is about the line above it.
    placed = all(not above or any(each in above for each in statements) for above in said)
    number = (
        _chosen(own, len(statements), "?" in sent)
        if placed and len(said) == 1 and not altered_quotes
        else None
    )
    return ReplyVerdict(CONFIRMED, number) if number else ReplyVerdict(UNCLEAR)


def _numbered(lines: Iterable[str], statements: Sequence[str]) -> list[str]:
    """The lines with each statement that is repeated word for word, however wrapped, as its number.

    The words before a statement's colon will do, if no other statement has them.
    """
    text, wordings = "\n".join(lines), list(enumerate(statements, 1))
    for number, statement in enumerate(statements, 1):
        heading = statement.partition(": ")[0]
        if len(heading.split()) > 2 and sum(heading in each for each in statements) == 1:
            wordings.append((number, heading))
    for number, words in wordings:
        text = re.sub(r"\s".join(map(re.escape, words.split())), f"option {number}", text, flags=re.I)
    return text.splitlines()


def _clauses(lines: Iterable[str], names: Names) -> list[str]:
    """What some lines say, formalities aside."""
    text = _WRAPPED.sub(
        " ", "\n".join(line for line in without_footers(lines) if not names.is_signature(line))
    )
    clauses = filter(None, (part.strip(" *") for part in _CLAUSE_END.split(text)))
    return [clause for clause in clauses if not _is_courtesy(clause, names)]


def _is_courtesy(clause: str, names: Names) -> bool:
    if _COURTESY.fullmatch(clause) or names.is_person(clause):
        return True
    salute = _SALUTE.fullmatch(clause)
    return bool(salute and (not salute["name"] or names.is_person(salute["name"])))


def _chosen(clauses: Sequence[str], options: int, other_question: bool) -> int | None:
    """The one option that the clauses agree on, if each of them is a yes or a choice."""
    numbers = set()
    for clause in clauses:
        if choice := _CHOICE.fullmatch(clause):
            numbers.add(int(choice["number"]))
        elif not _YES.fullmatch(clause):
            return None
    if not numbers:
        # If the mail asks something more, a lone yes may answer that.
        lone = all(" " not in clause and clause.casefold().startswith("y") for clause in clauses)
        return 1 if options == 1 and not (lone and other_question) else None
    return min(numbers) if len(numbers) == 1 and min(numbers) <= options else None
