"""Replies as Gmail, Outlook and Apple Mail quote an enquiry. The samples are model-written."""

import html
import textwrap
from email.message import EmailMessage

import pytest

from beanrecon.actions.enquiries.classify import classify
from beanrecon.actions.enquiries.mail import read_mail
from tests.booking.shop import balance, invoice
from tests.enquiries.asking import ADDRESS, approved, ask
from tests.ledgers import Ledger

PAT = "Quillwort Print Shop Bookkeeping <bookkeeping@quillwort.example>"
GMAIL = f"On Mon, Apr 6, 2026 at 9:14\u202fAM {PAT} wrote:"
APPLE = f"On Apr 6, 2026, at 9:14\u202fAM, {PAT} wrote:"
HEADERS = ("From:", "Sent:", "To:", "Subject:")


@pytest.fixture(scope="module")
def enquiry(tmp_path_factory):
    books = Ledger(tmp_path_factory.mktemp("books"), invoice("INV-1001", "3600.00 USD"))
    books.statement("2026-03-10,ALDER FOODS INV-1001,2000.00")
    return books, approved(books)


def wrapped(text, width=76, mark="", end=""):
    lines = (textwrap.wrap(line, width, break_on_hyphens=False) or [""] for line in text.splitlines())
    return "\n".join(mark + f"{end}\n{mark}".join(parts) for parts in lines)


def lines_in_html(text):
    return html.escape(text).replace("\n", "<br>\r\n")


def header_block(sent, labels=HEADERS):
    values = PAT, "Monday, April 6, 2026 9:14 AM", f"Alder <{ADDRESS}>", f"[EXTERNAL] {sent['subject']}"
    return "\n".join(f"{label} {value}" for label, value in zip(labels, values, strict=True))


def bold_headers(sent):
    rows = (row.partition(" ") for row in header_block(sent).splitlines())
    return "<br>".join(f"<b>{label}</b> {html.escape(value)}" for label, _, value in rows)


def mail(sent, plain=None, rich=None, cte="quoted-printable", charset="utf-8", **params):
    message = EmailMessage()
    message["From"], message["Subject"] = f"Dana Lee <{ADDRESS}>", f"RE: {sent['subject']}"
    if plain is None:
        message.set_content(rich, "html", cte=cte, charset=charset)
    else:
        message.set_content(plain, cte=cte, charset=charset, params=params)
        if rich:
            message.add_alternative(rich, "html", cte=cte, charset=charset)
    return message.as_bytes()


# Each client takes the enquiry, and what is typed above and below its copy.


def gmail_text(sent, above, below, attribution=GMAIL):
    attribution = wrapped(attribution.replace("<", "< ")).replace("< ", "<")  # it breaks after the bracket
    return f"{above}\n\n{attribution}\n\n{wrapped(sent['body'], mark='> ')}\n>\n\n{below}\n"


def gmail_html(sent, above, below):
    attribution = html.escape(GMAIL).replace("&lt;", '&lt;<a href="mailto:x">').replace("&gt;", "</a>&gt;")
    return (
        f'<div dir="ltr">{lines_in_html(above)}</div><br><div class="gmail_quote gmail_quote_container">'
        f'<div dir="ltr" class="gmail_attr">{attribution}<br></div><blockquote class="gmail_quote">'
        f"{lines_in_html(sent['body'])}</blockquote><div>{lines_in_html(below)}</div></div>"
    )


def outlook_text(sent, above, below, divider="-----Original Message-----", labels=HEADERS, banner=""):
    copy = wrapped(f"{header_block(sent, labels)}\n\n{banner}\n{sent['body']}")
    return f"{above}\n\n{divider}\n{copy}\n{below}\n".replace("\n", "\r\n")


def outlook_desktop_html(sent, above, below):
    def paragraphs(text):
        lines = (html.escape(line) or "&nbsp;" for line in text.splitlines())
        return "".join(f"<p class=MsoNormal>{line}<o:p></o:p></p>\r\n" for line in lines)

    return (
        "<html><head><style><!-- p.MsoNormal {margin:0in;} --></style><!--[if gte mso 9]><xml>"
        f'<o:idmap data="1"/></xml><![endif]--></head><body><div class=WordSection1>{paragraphs(above)}'
        f"<div style='border:none;border-top:solid #E1E1E1 1.0pt'><p class=MsoNormal>{bold_headers(sent)}</p>"
        f"</div>{paragraphs(sent['body'])}{paragraphs(below)}</div></body></html>"
    )


def outlook_web_html(sent, above, below):
    return (
        '<html><head><style type="text/css" style="display:none;"> P {margin-top:0;} </style></head><body>'
        f'<div class="elementToProof">{lines_in_html(above)}</div><div id="appendonsend"></div>'
        f'<hr style="display:inline-block;width:98%"><div id="divRplyFwdMsg">{bold_headers(sent)}'
        f'<div>&nbsp;</div></div><div class="PlainText">{lines_in_html(sent["body"])}</div>'
        f"<div>{lines_in_html(below)}</div></body></html>"
    )


def apple_text(sent, above, below, attribution=APPLE, footer=""):
    copy = wrapped(f"{attribution}\n\n\ufeff{sent['body']}", 999, "> ")
    return f"{above}\n\n{footer}\n\n{copy}\n\n{below}\n"


def apple_html(sent, above, below):
    return (
        f'<html><body dir="auto">{lines_in_html(above)}<br id="lineBreakAtBeginningOfSignature">'
        f'<div dir="ltr">Sent from my iPhone</div><div dir="ltr"><br><blockquote type="cite">'
        f'{html.escape(APPLE)}<br><br></blockquote></div><blockquote type="cite"><div dir="ltr">\ufeff<span>'
        f"{lines_in_html(sent['body'])}</span></div></blockquote>{lines_in_html(below)}</body></html>"
    )


def flowed(sent, above, below, delete_space):
    """With `delete_space`, lines break inside words."""

    def flow(text, mark=""):
        if not delete_space:
            return wrapped(text, 12, mark, " ")
        pieces = ([line[at : at + 9] for at in range(0, len(line), 9)] for line in text.splitlines())
        return "\n".join(f"{mark or ' '}" + f" \n{mark or ' '}".join(each) for each in pieces)

    text = "\n\n".join((flow(above), flow(APPLE), flow(sent["body"], "> "), flow(below)))
    return mail(sent, text, format="flowed", delsp="yes" if delete_space else "no")


BANNERS = (
    "You don't often get email from bookkeeping@quillwort.example. Learn why this is important"
    "<https://help.example/senders>\nCAUTION: This email originated from outside of the organization. Do not "
    "click links or open attachments unless you recognize the sender and know the content is safe.\n"
)
CLIENTS = {
    "gmail": lambda sent, *own: mail(sent, gmail_text(sent, *own), gmail_html(sent, *own)),
    "gmail, html only": lambda sent, *own: mail(sent, None, gmail_html(sent, *own), "base64"),
    "gmail, pasted source": gmail_text,
    "gmail, pasted from the page": lambda sent, above, below: f"{above}\n\n{GMAIL}\n{sent['body']}\n{below}",
    "gmail, pasted with the copy folded": lambda _, above, below: f"{above}\n[Quoted text hidden]\n{below}",
    "outlook desktop": lambda sent, *own: mail(sent, outlook_text(sent, *own), charset="windows-1252"),
    "outlook desktop, html only": lambda sent, *own: mail(sent, None, outlook_desktop_html(sent, *own)),
    "outlook desktop, pasted": lambda sent, *own: outlook_text(sent, *own, divider=""),
    "outlook web": lambda sent, *own: mail(
        sent, outlook_text(sent, *own, "_" * 32), outlook_web_html(sent, *own)
    ),
    "outlook web, html only": lambda sent, *own: mail(sent, None, outlook_web_html(sent, *own)),
    "outlook web, banners": lambda sent, *own: outlook_text(sent, *own, "_" * 32, banner=BANNERS),
    "outlook for mac": lambda sent, *own: outlook_text(sent, *own, "", ("From:", "Date:", "To:", "Subject:")),
    "apple mail": lambda sent, *own: mail(sent, apple_text(sent, *own)),
    "apple mail, iphone": lambda sent, *own: apple_text(sent, *own, footer="Sent from my iPhone"),
    "apple mail, html only": lambda sent, *own: mail(sent, None, apple_html(sent, *own)),
    "apple mail, blank text part": lambda sent, *own: mail(sent, "\n", apple_html(sent, *own)),
    "flowed": lambda sent, *own: flowed(sent, *own, delete_space=False),
    "flowed, delsp": lambda sent, *own: flowed(sent, *own, delete_space=True),
}
for language, attribution in {
    "de": f"Am Mo., 6. Apr. 2026 um 09:14 Uhr schrieb {PAT}:",
    "fr": f"Le lun. 6 avr. 2026 à 09:14, {PAT} a écrit\u00a0:",
    "es": f"El lun, 6 abr 2026 a las 9:14, {PAT.replace('<', '(<')}) escribió:",
    "it": f"Il giorno lun 6 apr 2026 alle ore 09:14 {PAT} ha scritto:",
    "pt": f"Em seg., 6 de abr. de 2026 às 09:14, {PAT} escreveu:",
    "nl": f"Op ma 6 apr 2026 om 09:14 schreef {PAT}:",
    "sv": f"Den mån 6 apr. 2026 kl 09:14 skrev {PAT}:",
    "no": f"man. 6. apr. 2026 kl. 09:14 skrev {PAT}:",
    "pl": f"pon., 6 kwi 2026 o 09:14 {PAT} napisał(a):",
    "ru": f"пн, 6 апр. 2026 в 09:14, {PAT}:",
    "ja": f"2026年4月6日(月) 9:14 {PAT}:",
}.items():
    CLIENTS[f"gmail, {language}"] = lambda sent, *own, line=attribution: gmail_text(sent, *own, line)
for language, *words in (
    ("de", f"Am 06.04.2026 um 09:14 schrieb {PAT}:", "Von meinem iPhone gesendet"),
    ("fr", f"Le 6 avr. 2026 à 09:14, {PAT} a écrit :", "Envoyé de mon iPhone"),
    ("nl", f"Op 6 apr 2026 om 09:14 heeft {PAT} het volgende geschreven:", "Verstuurd vanaf mijn iPhone"),
    ("sv", "6 apr. 2026 kl. 09:14 skrev bookkeeping@quillwort.example:", "Skickat från min iPhone"),
):
    CLIENTS[f"apple mail, {language}"] = lambda sent, *own, words=words: apple_text(sent, *own, *words)
for language, *words in (
    ("de", "-----Ursprüngliche Nachricht-----", ("Von:", "Gesendet:", "An:", "Betreff:")),
    ("fr", "-----Message d'origine-----", ("De\u00a0:", "Envoyé\u00a0:", "À\u00a0:", "Objet\u00a0:")),
    ("es", "_" * 32, ("De:", "Enviado el:", "Para:", "Asunto:")),
    ("nl", "", ("Van:", "Verzonden:", "Aan:", "Onderwerp:")),
):
    CLIENTS[f"outlook, {language}"] = lambda sent, *own, words=words: outlook_text(sent, *own, *words)


def chosen(sent, reply):
    text = read_mail(reply).text if isinstance(reply, bytes) else reply
    statements = [option["statement"] for option in sent["options"]]
    return classify(text, statements, f"{sent['subject']}\n{sent['body']}", f"Alder Foods {ADDRESS}").option


@pytest.mark.parametrize("client", CLIENTS)
def test_the_answer_is_read_above_or_below_the_copy(enquiry, client):
    _, sent = enquiry
    for own, option in {
        "Hi Pat,\n\nI confirm option 2.\n\nThanks,\nDana": 2,
        "I confirm option 1": 1,
        "*2*": 2,
        "The rest will follow.": 1,
    }.items():
        assert chosen(sent, CLIENTS[client](sent, own, "")) == option
        assert chosen(sent, CLIENTS[client](sent, "", own)) == option


@pytest.mark.parametrize("client", CLIENTS)
def test_the_quoted_options_are_never_the_answer(enquiry, client):
    _, sent = enquiry
    lines = sent["body"].splitlines()
    shortened = [sent | {"body": line} for line in lines if "ption" in line]
    example = sent | {"body": "I confirm option 1."}
    for copy in (sent, example, *shortened):
        for own in ("", "Thanks,\nDana", "Yes", "Let me check."):
            assert chosen(sent, CLIENTS[client](copy, own, "")) is None
            assert chosen(sent, CLIENTS[client](copy, "", own)) is None


@pytest.mark.parametrize("client", CLIENTS)
def test_a_remark_anywhere_leaves_it_to_a_person(enquiry, client):
    _, sent = enquiry
    remark = "On 3 May 2026 at 10:00 we sent 500 more"
    assert chosen(sent, CLIENTS[client](sent, f"Option 2\n{remark}", "")) is None
    assert chosen(sent, CLIENTS[client](sent, "Option 2", remark)) is None
    if "folded" not in client:
        edited = sent | {"body": sent["body"].replace("1,600.00 USD unpaid.", "1,600.00 USD unpaid. Half.")}
        assert chosen(sent, CLIENTS[client](edited, "Option 2", "")) is None


def test_a_saved_reply_writes_the_rest_off(enquiry):
    books, sent = enquiry
    path = books.folder / "answer.eml"
    path.write_bytes(CLIENTS["outlook web, html only"](sent, "Option 2\n\nDana Lee", ""))
    assert ask(books, "reply", sent["id"], "--eml", path, code=0)["status"] == "resolved"
    assert (balance(books, "Assets:Receivable"), balance(books, "Expenses:Write-Offs")) == ({}, {"USD": 1600})
