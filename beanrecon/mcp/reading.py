"""The tools that read the reconciliation, the invoices and the log."""

from collections.abc import Callable
from typing import Annotated

from pydantic import Field

from beanrecon.actions.booking.proposals import plan_of
from beanrecon.actions.booking.queue import pending
from beanrecon.actions.booking.views import invoice_view, item_view, proposal_view
from beanrecon.actions.deciding.decisions import find_rows
from beanrecon.actions.deciding.trail import record_json
from beanrecon.core.errors import Refusal
from beanrecon.core.periods import month_of
from beanrecon.core.references import number_key
from beanrecon.matching.explain import explain_row
from beanrecon.mcp.results import missing_input
from beanrecon.mcp.tools import PAGE, Account, Call, Id, Json, Limit, Month, Number, Offset, Tool, page
from beanrecon.reconcile.cases import Case, cases_of
from beanrecon.reports.reconciliation import (
    case_json,
    explanation_json,
    group_json,
    proof_json,
    report,
    row_json,
)
from beanrecon.store.records import Kind, Record
from beanrecon.store.statements import BankLine


def reconcile(
    call: Call,
    account: Account = None,
    month: Month = None,
    everything: Annotated[bool, Field(description="List the settled groups too.")] = False,
    offset: Offset = 0,
    limit: Limit = PAGE,
) -> Json:
    """Reconcile the bank statements with the books: counts for the whole result, each account's latest
    proof, and a page of the groups that need review. A `difference` is bank less books."""
    found = report(call.books, account, month)
    latest = {(each.account, each.currency): each for each in sorted(found.proofs, key=lambda it: it.month)}
    proofs = [proof_json(each) for each in (*latest.values(), *found.untied)]
    unique = {(each["account"], each["currency"], each["month"]): each for each in proofs}
    groups = found.groups if everything else found.to_review
    return {
        **missing_input(found.problems),
        "summary": found.summary(),
        "proofs": [{key: each[key] for key in each if key != "items"} for each in unique.values()],
        **page(groups, offset, limit, lambda group: group_json(call.books, group)),
    }


def open_cases(call: Call, month: Month = None, offset: Offset = 0, limit: Limit = 10) -> Json:
    """List the open cases, oldest first. A case is one party's items of one month that need review."""

    def view(case: Case) -> Json:
        return case_json(case) | {
            "differences": [{"currency": key, "amount": value} for key, value in case.differences.items()],
            "groups": [group_json(call.books, group) for group in case.groups],
        }

    cases = [case for case in cases_of(call.books.groups) if month in (None, case.month)]
    return page(cases, offset, limit, view)


def explain(call: Call, id: Id) -> Json:
    """Say why a statement line, a posting or a group matched as it did, and why each near miss did not."""
    books = call.books
    row = find_rows(books, id)[0]
    return explanation_json(books, explain_row(books.pools, row, books.group_of))


def unmatched_payments(
    call: Call, account: Account = None, month: Month = None, offset: Offset = 0, limit: Limit = PAGE
) -> Json:
    """List the statement lines that need review and have no entry in the books, with the verdict on each."""
    plan = plan_of(call.books)

    def view(line: BankLine) -> Json:
        proposal = plan.proposal(line)
        return {"line": row_json(None, line, line.currency), "account": line.account} | {
            "verdict": proposal.verdict.value,
            "held": proposal.doubt and proposal.doubt.value,
            "reason": proposal.reason,
        }

    return _unbooked(call, account, month, offset, limit, view)


def suggested_accounts(
    call: Call, account: Account = None, month: Month = None, offset: Offset = 0, limit: Limit = 10
) -> Json:
    """Suggest an account for each unbooked statement line, with its confidence and the runners-up.
    Only a person can accept a suggestion."""
    plan = plan_of(call.books)
    return _unbooked(call, account, month, offset, limit, lambda line: proposal_view(plan.proposal(line)))


def _unbooked(
    call: Call, account: Account, month: Month, offset: int, limit: int, view: Callable[[BankLine], Json]
) -> Json:
    problems, lines = plan_of(call.books).within(account, month)
    alone = [line for line in lines if not call.books.group_of[line].books]
    return missing_input(problems) | page(alone, offset, limit, view)


def matching_invoices(call: Call, id: Id, offset: Offset = 0, limit: Limit = PAGE) -> Json:
    """List the invoices or bills that a statement line names or may be for, with the gate's verdict.
    An equal amount alone is no proof."""
    plan = plan_of(call.books)
    proposal = plan.proposal(line := plan.find_line(id))
    return {
        "line": row_json(None, line, line.currency),
        "verdict": proposal.verdict.value,
        "reason": proposal.reason,
        **page(proposal.ruling.invoices if proposal.ruling else (), offset, limit, invoice_view),
    }


def get_order(call: Call, number: Number) -> Json:
    """Show a customer's order, and its invoices."""
    register = plan_of(call.books).register
    order, invoices = register.orders.get(number_key(number)), register.of_order(number)
    if not (order or invoices):
        raise Refusal(f"No order {number!r} is declared, and no invoice names it.")
    return {"order": order, "invoices": [invoice_view(each) for each in invoices]}


def get_invoice(call: Call, number: Number) -> Json:
    """Show the invoices and bills that have a number, and what is due on each."""
    invoices = plan_of(call.books).register.numbered(number)
    if not invoices:
        raise Refusal(f"No invoice or bill has the number {number!r}.")
    return {"invoices": [invoice_view(each) for each in invoices]}


def pending_approvals(call: Call, offset: Offset = 0, limit: Limit = PAGE) -> Json:
    """List the refunds, draft invoices, escalations and triages that wait for a person, oldest first."""
    return page(pending(call.books), offset, limit, item_view)


def audit_log(call: Call, month: Month = None, offset: Offset = 0, limit: Limit = PAGE) -> Json:
    """List who did what, when and why, newest first."""

    def view(record: Record) -> Json:
        # The details of an enquiry are its correspondence.
        return record_json(call.books, record) | ({"details": {}} if record.kind == Kind.ENQUIRY else {})

    records = [each for each in reversed(call.books.log.records) if month in (None, month_of(each.date))]
    return page(records, offset, limit, view)


TOOLS = (
    Tool(reconcile, redactable=True),
    Tool(open_cases, redactable=True),
    Tool(explain, redactable=True),
    Tool(unmatched_payments, redactable=True),
    Tool(matching_invoices, redactable=True),
    Tool(pending_approvals, redactable=True),
    Tool(suggested_accounts),
    Tool(get_order),
    Tool(get_invoice),
    Tool(audit_log),
)
