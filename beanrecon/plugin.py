"""The plugin: review metadata on postings, generated entries, and errors."""

from collections.abc import Iterator

from beancount.core import data
from beancount.ops import pad

from beanrecon.books import Books, OpenItem, PluginResult, read_books
from beanrecon.controls.run import strict_message, with_findings
from beanrecon.core.errors import LedgerError
from beanrecon.core.money import money
from beanrecon.core.rows import Bucket
from beanrecon.core.text import printable
from beanrecon.reconcile.closed_months import changes_to_closed_months, unincluded_seals
from beanrecon.reconcile.problems import find_problems
from beanrecon.reconcile.shapes import lines_of, postings_of
from beanrecon.store.loading import Options, has_other_plugins
from beanrecon.store.postings import Posting
from beanrecon.store.roles import role_errors

_BUCKETS = {bucket: bucket.value for bucket in Bucket}
_make = tuple.__new__  # a named tuple from its fields, without the Python call that its class would make
_RUNS = "_beanrecon_runs"
_UNUSED_ACCOUNT_PLUGINS = ("beancount.plugins.nounused", "beancount.plugins.pedantic")


def run(
    entries: data.Directives, options: Options, config: str | None = None
) -> tuple[data.Directives, list[data.BeancountError]]:
    """Reconcile the ledger, after every other plugin has added its postings."""
    is_last = _is_last_plugin(options, config)
    if any(name in _UNUSED_ACCOUNT_PLUGINS for name, _ in options["plugin"]):
        from beanrecon.schedules.adjustments.posting import adjustment_accounts
        from beanrecon.schedules.assets.posting import depreciation_accounts
        from beanrecon.schedules.generated import with_placeholder_notes, without_placeholder_notes

        if is_last:
            entries = without_placeholder_notes(entries)
        else:
            accounts = depreciation_accounts(entries, options) | adjustment_accounts(entries, options)
            entries = with_placeholder_notes(entries, accounts)
    if not is_last:
        return entries, []
    books = read_books(entries, dict(options), config)  # a copy, so that the result makes no cycle
    options[PluginResult.KEY] = PluginResult(books)
    controls = books.controls
    errors: list[data.BeancountError] = [
        *books.errors,
        *controls.errors,
        *_settings_errors(books),
        *_closed_month_errors(books),
        *unincluded_seals(books.path, books.folder, books.format, options["include"]),
    ]
    if books.config.strict:
        errors += _open_items(books)
        errors += [OpenItem.at(*strict_message(finding)) for finding in controls.open()]
    annotated = with_findings(_with_review_metadata(books), controls.open())
    return annotated, [_printable(error) for error in errors]


def _printable(error: data.BeancountError) -> data.BeancountError:
    """The error without characters that would command a terminal: it may quote a bank's text."""
    return error._replace(message=printable(error.message)) if isinstance(error, LedgerError) else error


def _is_last_plugin(options: Options, config: str | None) -> bool:
    """Whether no plugin follows. If one does, queue up again at the end of the list that the loader walks."""
    plugins = options["plugin"]
    if plugins and plugins[-1][0] != "beanrecon" and any(name == "beanrecon" for name, _ in plugins):
        plugins.append(("beanrecon", config))
    runs = options.pop(_RUNS, 0) + 1
    if runs < sum(name == "beanrecon" for name, _ in plugins):
        options[_RUNS] = runs
        return False
    return True


def _settings_errors(books: Books) -> list[LedgerError]:
    errors: list[LedgerError] = []
    if orders := books.contents.customs.get("recon-order"):
        from beanrecon.invoices.register import read_orders

        errors += read_orders(orders)[1]
    return [*errors, *role_errors(list(books.opens.values()), books.options)]


def _closed_month_errors(books: Books) -> list[LedgerError]:
    if not books.closes:
        return []
    transactions = books.contents.transactions
    if books.contents.has_pads:  # padding is inserted after the plugins, so preview it
        padded, _ = pad.pad(list(books.entries), books.options)
        transactions = [entry for entry in padded if isinstance(entry, data.Transaction)]
    lines = (line for line in books.lines.values() if not line.report)
    return changes_to_closed_months(
        books.closes, transactions, lines, books.coverage, books.renames, books.roots[3:], books.path.name
    )


def _open_items(books: Books) -> Iterator[LedgerError]:
    for problem in find_problems(books.statements, books.coverage.values(), books.log, books.path.name):
        yield OpenItem.at(problem.source, f"Incomplete: {problem.message} {problem.remedy}")
    for group in (group for group in books.groups if group.review):
        row = (postings_of(group.books) or lines_of(group.bank))[0]
        what = f'{row.date} {money(row.amount, group.currency)} "{row.text}" on {group.account}'
        yield OpenItem.at(
            row.source, f"Needs review ({group.bucket}, {group.id[:8]}): {what}. {group.reason}"
        )


def _with_review_metadata(books: Books) -> data.Directives:
    """The entries with review metadata, on copies of the postings, which the parser's entries share.

    Booking has just made each transaction's list of postings, so the copies can take their places in it.
    Another plugin may share or keep such a list, so after one the transactions are copied as well.
    """
    copies: dict[int, data.Transaction] = {}
    if has_other_plugins(books.options):
        entries = (row.entry for row in books.reconciled.fixed.postings)
        copies = {id(each): _make(data.Transaction, (*each[:-1], list(each.postings))) for each in entries}
    for group in books.unordered_groups:
        bank, name, bucket = group.bank, group.id, _BUCKETS[group.bucket]
        for row in group.books:
            assert isinstance(row, Posting)
            postings = (copies[id(row.entry)] if copies else row.entry).postings
            account, units, cost, price, flag, meta = postings[row.index]
            meta = meta.copy() if meta else {}
            meta["recon"] = bucket
            meta["recon-review"] = group.review
            meta["recon-group"] = name
            meta["recon-reason"] = group.reason
            if bank:
                meta["recon-cleared"] = bank[0].date if len(bank) == 1 else max([line.date for line in bank])
            postings[row.index] = _make(data.Posting, (account, units, cost, price, flag, meta))
    return [copies.get(id(entry), entry) for entry in books.entries] if copies else books.entries
