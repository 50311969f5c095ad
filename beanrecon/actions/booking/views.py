"""Proposals, invoices and queue items as plain data, for `--json` and the MCP server."""

from beanrecon.actions.booking.proposals import Proposal
from beanrecon.actions.booking.queue_log import QueueItem
from beanrecon.invoices.register import Invoice
from beanrecon.reports.reconciliation import Json, row_json
from beanrecon.store.syntax import transaction_text


def proposal_view(proposal: Proposal) -> Json:
    """A proposal. `text` is the beancount that accepting it would write."""
    line = proposal.line
    return {
        "line": row_json(None, line, line.currency),
        "verdict": proposal.verdict.value,
        "held": proposal.doubt and proposal.doubt.value,
        "auto": proposal.auto,
        "account": proposal.account,
        "confidence": proposal.confidence,
        "would_confirm": proposal.would_confirm,
        "reason": proposal.reason,
        "merchant": proposal.merchant,
        "runners_up": [
            {"account": each.account, "confidence": each.confidence} for each in proposal.runners_up
        ],
        "invoices": [invoice_view(each) for each in proposal.ruling.invoices[:20]] if proposal.ruling else [],
        "text": transaction_text(proposal.entry) if proposal.entry else None,
    }


def invoice_view(invoice: Invoice) -> Json:
    """An invoice or a bill."""
    keys = ("number", "date", "party", "order", "bill", "draft", "total", "due", "currency")
    return {key: getattr(invoice, key) for key in keys}


def item_view(item: QueueItem) -> Json:
    """An item of the approval queue."""
    record, answer = item.record, item.answer
    details = {key: value for key, value in record.fields.items() if key not in ("subject", "summary")}
    return {
        "id": item.id,
        "kind": item.kind,
        "status": item.status,
        "summary": item.summary,
        "reason": record.why,
        "by": record.by,
        "at": record.at,
        "details": details | ({"groups": record.rows("groups")} if "groups" in details else {}),
        "answer": answer and {"id": answer.id, "by": answer.by, "at": answer.at, "reason": answer.why},
    }
