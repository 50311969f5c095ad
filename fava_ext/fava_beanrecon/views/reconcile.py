"""The reconcile view: one list at a time, beside the proof."""

from collections import Counter
from collections.abc import Sequence

from beanrecon.actions.enquiries.views import enquiry_view
from beanrecon.actions.opening import opening_differences
from beanrecon.core.errors import Refusal
from beanrecon.core.parties import party_key
from beanrecon.core.rows import Bucket, Group, Row
from beanrecon.matching.explain import explain_row
from beanrecon.reconcile.cases import cases_of
from fava_beanrecon.page import Page
from fava_beanrecon.rules import rule_list
from fava_beanrecon.tokens import token
from fava_beanrecon.views.items import BUCKETS, item_of
from fava_beanrecon.views.overview import latest_proofs

_ITEMS, _ROWS = 25, 50


def reconcile(page: Page) -> dict[str, object]:
    """The counts of the buckets, and the list that `show` names."""
    books, show = page.books, page.args.get("show", "review")
    groups = page.narrow(books.unordered_groups)
    if words := page.args.get("q", "").casefold().split():
        groups = page.snapshot.search(groups, words)
    lists = {
        "review": _review,
        "pair": _lone_rows,
        "approvals": _approvals,
        "enquiries": _enquiries,
        "rules": rule_list,
        "why": _evidence,
    }
    if show not in (*lists, *BUCKETS, "all"):
        raise Refusal(f"There is no list called {show!r}.")
    proofs, in_bucket = latest_proofs(page), Counter(group.bucket for group in groups)
    return {
        "show": show,
        "buckets": BUCKETS,
        "counts": {
            **{bucket.value: in_bucket[bucket] for bucket in Bucket},
            "all": len(groups),
            "review": sum(group.review for group in groups),
            "approvals": sum(item.status == "pending" for item in page.snapshot.queue),
            "enquiries": sum(each.is_open for each in page.snapshot.enquiries),
            "rules": len(books.rules),
        },
        "banks": sorted({pool.account for pool in books.pools}),
        "proofs": proofs,
        "openings": {(each.account, each.currency): each for each in opening_differences(books)},
        "awaited": page.snapshot.awaited(_month_in_question(page)),
        **lists.get(show, _bucket)(page, groups),
    }


def _month_in_question(page: Page) -> str | None:
    """The month that would pass for clean, or lose a proof without a word, if a statement has not come."""
    if page.month or page.days:
        return page.month or max(page.months(page.snapshot.months), default=None)
    return None if page.snapshot.to_review else page.snapshot.next_to_close


def _review(page: Page, groups: Sequence[Group]) -> dict[str, object]:
    """The open items by case. A long case runs on over several pages, and can still be answered whole."""
    # Not by date: a case would jump down the list when its oldest item is answered.
    ordered = sorted(cases_of(groups), key=lambda case: (case.month, party_key(case.party)))
    shown = page.slice([(case, group) for case in ordered for group in case.groups], _ITEMS)
    items = [(case, item_of(page, group)) for case, group in shown.rows]
    cases = {case.id: case for case, _ in items}
    return {
        "shown": shown,
        "cases": [
            (case, " ".join(map(token, case.groups)), [item for owner, item in items if owner is case])
            for case in cases.values()
        ],
        "unbooked": sum(len(group.bank) for group in page.snapshot.to_review if not group.books),
        "asked": {each.case: each for each in page.snapshot.enquiries},
        "allowed": [item for _, item in items if item.proposal and item.proposal.auto],
    }


def _bucket(page: Page, groups: Sequence[Group]) -> dict[str, object]:
    chosen = [group for group in groups if page.args["show"] in ("all", group.bucket)]
    chosen.sort(key=lambda group: (group.date, (group.bank or group.books)[0].id), reverse=True)
    shown = page.slice(chosen, _ROWS)
    return {"shown": shown, "items": [item_of(page, group) for group in shown.rows]}


def _evidence(page: Page, _groups: Sequence[Group]) -> dict[str, object]:
    """Why one group is as it is, and which rows came near."""
    group = page.books.group_with_id(page.args.get("id", ""))
    if group is None:
        return {"item": None}
    found = explain_row(page.books.pools, (group.bank or group.books)[0], page.books.group_of)
    return {"item": item_of(page, group), "found": found}


def _lone_rows(page: Page, groups: Sequence[Group]) -> dict[str, object]:
    """The rows that have no partner yet, or none that is sure."""
    free = [each for each in groups if each.review or (each.difference and not (each.bank and each.books))]
    # Rows pair only within an account, so show one at a time: at first, the one with the most open lines.
    accounts = sorted({group.account for group in free})
    lines = Counter(group.account for group in free if group.bank)
    asked = page.args.get("within")
    account = asked if asked in accounts else max(accounts, key=lambda name: lines[name], default="")
    free = [group for group in free if group.account == account]
    return {
        "accounts": {name: name for name in accounts},
        "account": account,
        "lines": page.slice(_by_date([row for group in free for row in group.bank]), _ROWS, "lines"),
        "postings": page.slice(_by_date([row for group in free for row in group.books]), _ROWS, "postings"),
    }


def _by_date(rows: list[Row]) -> list[Row]:
    return sorted(rows, key=lambda row: (row.date, row.id))


def _approvals(page: Page, _groups: Sequence[Group]) -> dict[str, object]:
    queue = page.snapshot.queue
    waiting = [item for item in queue if item.status == "pending"]
    return {"shown": page.slice([*waiting, *(item for item in reversed(queue) if item.answer)], _ITEMS)}


def _enquiries(page: Page, _groups: Sequence[Group]) -> dict[str, object]:
    shown = page.slice(sorted(page.snapshot.enquiries, key=lambda each: each.is_open)[::-1], 10)
    return {"shown": shown, "enquiries": [(each, enquiry_view(page.books, each)) for each in shown.rows]}
