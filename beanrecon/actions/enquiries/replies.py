"""File a reply. Only its digest and its verdict are kept, so its text can reach no report, query or model."""

import re
from typing import NamedTuple

from beanrecon.actions.change import Change
from beanrecon.actions.enquiries.classify import CONFIRMED, NEGATED, QUOTED, UNCLEAR, ReplyVerdict, classify
from beanrecon.actions.enquiries.mail import Reply
from beanrecon.actions.enquiries.options import contradicts_itself
from beanrecon.actions.enquiries.outcomes import carry_out, left_unbooked, rule_of
from beanrecon.actions.enquiries.state import Enquiry, EnquiryStatus, enquiries
from beanrecon.actions.rules.making import Consent, Draft
from beanrecon.books import Books
from beanrecon.core.errors import Refusal
from beanrecon.core.ids import digest
from beanrecon.reconcile.rule_text import KEYS, fields_of, logged_rule, parse_rule
from beanrecon.reconcile.rules import Rule
from beanrecon.store.records import Value
from beanrecon_importers.remedies import Remedy, Run

STRANGER = "other_sender"
_REASONS = {
    NEGATED: "The reply says no to something.",
    QUOTED: "The reply only quotes; it confirms nothing in its own words.",
    UNCLEAR: (
        "The reply is not a plain confirmation of one listed option, or holds something more. "
        "If you have read it and it is one, paste just the sentence that confirms."
    ),
    STRANGER: "The reply is not from the address that was asked. If you trust it, paste its text.",
}
_NO_OPTIONS = "The enquiry listed no options, so no reply settles it. Read the reply, and answer its items."


class FiledReply(NamedTuple):
    """The change that filing a reply makes, with its verdict."""

    change: Change
    verdict: str
    reason: str
    option: int | None = None
    rule: Rule | None = None  # offered, and not in force until a person adopts it


def file_reply(books: Books, enquiry: Enquiry, reply: Reply) -> FiledReply:
    """Classify a reply and, if it clearly confirms one option, do what that option lists."""
    _check(books, enquiry, reply)
    draft, name = enquiry.draft, enquiry.id[:8]
    signature = books.config.enquiries.signature
    known = " ".join((draft.party, draft.to, draft.sender, signature.partition("\n")[0], reply.names))
    statements = [option.statement for option in draft.options]
    verdict = classify(reply.text, statements, f"{draft.subject}\n{draft.body}", known)
    if reply.senders not in (None, (draft.to.lower(),)):
        verdict = ReplyVerdict(STRANGER)
    text = f"Enquiry {name} to {draft.party}: {verdict.kind}"
    fields: dict[str, Value] = {"verdict": verdict.kind, "digest": digest(reply.text)}
    if verdict.option is None:
        reason = _REASONS[verdict.kind] if draft.options or verdict.kind == STRANGER else _NO_OPTIONS
        return FiledReply(Change([enquiry.record("reply", text, reason, **fields)]), verdict.kind, reason)
    if not enquiry.unchanged:
        raise Refusal(
            f"The reply confirms option {verdict.option}, but items of enquiry {name} have changed or been "
            "settled since it was asked.",
            Remedy("{} to answer those that are left.", Run("decide")),
        )
    option = enquiry.options[verdict.option - 1]
    if contradicts_itself(books, option):
        raise Refusal(
            f"The reply confirms that the bank's amount is final, but option {verdict.option} of enquiry "
            f"{name} would leave the difference owing.",
            Remedy("{} to book the difference to an expense or to income.", Run("decide")),
        )
    reason = f"{draft.party} confirmed option {verdict.option} of enquiry {name}: {option.statement}"
    if unbooked := [amount for step in option.steps if (amount := left_unbooked(books, step))]:
        reason += f" That leaves {' and '.join(unbooked)} unbooked."
    rule = rule_of(books, option)
    if rule and rule not in books.rules:
        fields |= {"rule": rule.action, "offer-to": rule.to}
        fields |= {f"offer-{key}": text for key, text in fields_of(rule).items()}
    record = enquiry.record("reply", text, reason, option=str(verdict.option), **fields)
    change = Change([record]) + carry_out(books, option.steps, reason)
    return FiledReply(change, CONFIRMED, reason, verdict.option, rule if "rule" in fields else None)


def _check(books: Books, enquiry: Enquiry, reply: Reply) -> None:
    name = enquiry.id[:8]
    if not enquiry.last("approve"):
        raise Refusal(f"Enquiry {name} was never approved, so nobody has been asked.")
    if enquiry.status == EnquiryStatus.RESOLVED:
        raise Refusal(f"Enquiry {name} is resolved already. To take that back, undo its decision in the log.")
    if reply.automatic:
        raise Refusal("That is an automatic reply, so nothing was recorded. Wait for a person's.")
    if not reply.text.strip():
        raise Refusal("The reply has no text. If the answer is in an attachment, paste it.")
    # A yes to one question must not settle another, and one party may have several.
    about = reply.text if reply.senders is None else reply.thread
    named = {each.id[:8] for each in enquiries(books)} & set(re.findall(r"[\[<]([0-9a-f]{8})", about))
    if named and name not in named:
        raise Refusal(f"That reply answers enquiry {min(named)}, not {name}. File it there.")
    if not named and reply.senders is not None:
        raise Refusal(f"That mail doesn't refer to enquiry {name}. If it is the answer, paste its text.")


def offered_rule(books: Books, enquiry: Enquiry) -> Rule | None:
    """The rule that a resolved enquiry offers, unless it is in force already."""
    reply = enquiry.last("reply")
    if enquiry.status != EnquiryStatus.RESOLVED or not (reply and reply.text("rule")):
        return None
    action, renames = reply.text("rule"), books.renames
    if reply.text("rule-party"):  # as format 1 stored it
        rule = logged_rule(reply, renames, action, "rule-")
    else:
        fields = {key: reply.text(f"offer-{key}") for key in KEYS}
        fields["account"] = renames[fields["account"]]
        rule = parse_rule(action, [renames[reply.text("offer-to")]], fields)
    return None if rule in books.rules else rule


def adopt_rule(books: Books, enquiry: Enquiry, consent: Consent, why: str = "") -> Change:
    """Put in force the rule that an enquiry offers."""
    rule = offered_rule(books, enquiry)
    if rule is None:
        raise Refusal(f"Enquiry {enquiry.id[:8]} offers no rule that is not in force already.")
    return Draft(books, rule).make(consent, why or f"From enquiry {enquiry.id[:8]}.")
