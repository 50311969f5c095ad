"""The templates. Every value passes through one function, so that incognito mode can't miss an amount."""

import datetime
from decimal import Decimal

import jinja2
from jinja2.runtime import Context
from markupsafe import Markup

from beanrecon.core.money import money, money_figure
from beanrecon.core.text import count, printable
from beanrecon.store.syntax import transaction_text
from beanrecon_importers.remedies import Remedy
from fava_beanrecon import wording
from fava_beanrecon.remedies import ANSWERS
from fava_beanrecon.wording import Verbatim


def render(template: str, **context: object) -> Markup:
    """A template, filled in."""
    return Markup(_ENVIRONMENT.get_template(template).render(context))


@jinja2.pass_context  # or Jinja would call it while compiling, and keep the result for every later request
def _finalize(context: Context, value: object) -> object:
    """What a template prints for a value. Counts are integers and amounts never are, so counts stay."""
    if value is None:
        return ""
    if isinstance(value, Markup | int | datetime.date):
        return value
    if isinstance(value, Verbatim):
        return printable(value)
    if isinstance(value, Decimal):
        page = context.get("page")
        return wording.shown(money_figure(value, page.currency if page else ""))
    return wording.shown(str(value))


def _figure(amount: Decimal | None, currency: str) -> str | None:
    """An amount with the decimals of its own currency. A bare one gets those of the ledger's."""
    return None if amount is None else money_figure(amount, currency)


def _prose(text: str | Remedy | Exception) -> Markup:
    """A message in Fava's terms, with what stands in backquotes as code."""
    parts = wording.shown(wording.worded(text)).split("`")
    return Markup().join(
        Markup("<code>{}</code>").format(part) if index % 2 and index + 1 < len(parts) else part
        for index, part in enumerate(parts)
    )


def _count(number: int, noun: str = "", plural: str = "") -> Verbatim:
    return Verbatim(count(number, noun, plural) if noun else f"{number:,}")


# Our own and not an overlay of Fava's, which would share its filters with every other extension.
_ENVIRONMENT = jinja2.Environment(
    loader=jinja2.ChoiceLoader([jinja2.PackageLoader("fava_beanrecon"), jinja2.PackageLoader("beanrecon")]),
    autoescape=True,
    finalize=_finalize,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_ENVIRONMENT.filters.update(
    verbatim=Verbatim,
    money=money,
    figure=_figure,
    prose=_prose,
    counted=_count,
    month=wording.month_name,
    percent=wording.percent,
    beancount=transaction_text,
    words=lambda name: name.replace("_", " ").replace("-", " ").capitalize(),
)
_ENVIRONMENT.globals.update(ANSWERS=ANSWERS)
