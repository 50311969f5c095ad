"""The close packet as a file."""

from flask import Response

from beanrecon.actions.closing.packet import Packet, packet
from beanrecon.actions.closing.packet_files import packet_html, packet_workbook, packet_zip, table_csv
from beanrecon.core.errors import Refusal
from beanrecon.core.periods import Period
from beanrecon.reports.fiscal_year import fiscal_year
from fava_beanrecon.page import Page
from fava_beanrecon.wording import message

_WORKBOOK = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'",
    "X-Content-Type-Options": "nosniff",
}


def packet_file(page: Page) -> Response:
    """A period's printable page; with `format`, its workbook or all its CSV; with `table`, that one's CSV."""
    if page.incognito:
        return _refused("The packet is all amounts, so it is not served in incognito mode.", 403)
    try:
        text = page.args.get("period", page.args.get("month", ""))
        found = packet(page.books, Period.parse(text, fiscal_year(page.books)))
        return _response(found, page.args.get("format", "html"), page.args.get("table"))
    except Refusal as refusal:
        return _refused(str(refusal), 422)


def _response(found: Packet, file_format: str, table: str | None) -> Response:
    if table is not None:
        if table not in found.tables:
            return _refused(f"The packet has no such table. It has: {', '.join(found.tables)}.", 404)
        return _attachment(*table_csv(found, table), "text/csv")
    if file_format == "html":
        return Response(packet_html(found), headers=_HEADERS, mimetype="text/html")
    if file_format == "xlsx":
        return _attachment(f"{found.period.label}-packet.xlsx", packet_workbook(found), _WORKBOOK)
    if file_format == "csv":
        return _attachment(f"{found.period.label}-packet.zip", packet_zip(found), "application/zip")
    return _refused("The packet has no such format. It has: html, csv, xlsx.", 404)


def _attachment(name: str, content: bytes, mimetype: str) -> Response:
    headers = {**_HEADERS, "Content-Disposition": f'attachment; filename="{name}"'}
    return Response(content, headers=headers, mimetype=mimetype)


def _refused(text: str, status: int) -> Response:
    return Response(message(text), status, _HEADERS, mimetype="text/plain")
