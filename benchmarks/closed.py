"""Closed months and figures: bean-check with all but the last month locked, and the cost of each report."""

import gc
import tempfile
import time

from beanrecon.actions.change import Change
from beanrecon.actions.closing.actions import close_months, waive
from beanrecon.actions.closing.checklist import checklist, checklists
from beanrecon.actions.closing.packet import packet
from beanrecon.actions.closing.packet_files import packet_html
from beanrecon.actions.deciding.decisions import confirm
from beanrecon.actions.writer import editing
from beanrecon.books import load_books
from beanrecon.core.periods import Period, month_of
from beanrecon.reports.chart import chart
from beanrecon.reports.ratios import ratio_trends, ratios
from beanrecon.reports.spending import spending, spending_trend
from beanrecon.reports.totals import Totals
from benchmarks.company import Company
from benchmarks.measure import bean_check, report

LINES = 20_000
TIME_TARGET, MEMORY_TARGET = 1.3, 1.5


def close_all_but_the_last(ledger):
    """Close as a careful user does: confirm the splits that the matcher proposes, and waive what is left."""
    with editing(ledger, "benchmark") as writer:
        *months, last = next(iter(writer.books.coverage.values())).months
        proposed = [
            group
            for group in writer.books.groups
            if group.review and group.bucket == "split" and month_of(group.date) < last
        ]
        writer.commit(Change([record for each in proposed for record in confirm(writer.books, each).records]))
        failing = sorted({step.id for each in checklists(writer.books, months) for step in each.blocking})
        if failing:
            writer.commit(waive(writer.books, months, failing, "Generated books"))
        writer.commit(close_months(writer.books, months))
    return len(months), last


def timed(label, work):
    gc.collect()  # or the first report pays for collecting after the load
    start = time.process_time()
    work()
    print(f"  {label:34}{time.process_time() - start:6.2f} s", flush=True)


def ratios_view(books):
    totals = Totals(books.entries, books.options)
    ratios(totals, totals.period())
    return [chart(points, name) for name, points in ratio_trends(totals, totals.period()).items()]


def spending_view(books):
    totals = Totals(books.entries, books.options)
    spending(totals, totals.period())
    return chart(spending_trend(totals, totals.period()), "Spending", bars=True)


def measure(folder, lines, runs):
    files = Company(lines, problems=False).write(folder)
    closed, last = close_all_but_the_last(files.ledger)
    report(f"{lines:,} lines, {closed} months closed", *bean_check(files.plain, files.ledger, runs=runs))
    return files, last


def main():
    print(f"  (the targets are {TIME_TARGET}x for time and {MEMORY_TARGET}x for memory)")
    with tempfile.TemporaryDirectory() as folder:
        files, last = measure(folder, LINES, 7)
        books = load_books(files.ledger)
        timed("ratios, with a year of trend", lambda: ratios_view(books))
        timed("spending, with a year of trend", lambda: spending_view(books))
        timed("the open month's checklist", lambda: checklist(books, last))
        timed("its packet", lambda: packet_html(packet(books, Period.of(last))))
    with tempfile.TemporaryDirectory() as folder:
        measure(folder, 10 * LINES, 2)
