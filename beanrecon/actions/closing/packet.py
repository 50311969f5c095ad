"""The close packet: a period's financial statements, and the evidence of its close."""

import datetime
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from beanrecon.actions.closing.checklist import month_checklist
from beanrecon.actions.closing.model import Checklist, CloseContext, Status
from beanrecon.actions.deciding.trail import describe, in_order
from beanrecon.books import Books
from beanrecon.core.money import units_of
from beanrecon.core.periods import Period, last_day, month_of
from beanrecon.core.tables import Table
from beanrecon.core.text import count
from beanrecon.reconcile.proof import Proof
from beanrecon.reports import financial_statements
from beanrecon.reports.aged_balances import aged_balances
from beanrecon.reports.caveats import caveats
from beanrecon.reports.chart import Points
from beanrecon.reports.fiscal_year import fiscal_year_notes
from beanrecon.reports.general_ledger import GeneralLedger
from beanrecon.reports.payees import payments_by_payee
from beanrecon.reports.ratios import Ratios, ratio_trends, ratios, ratios_table
from beanrecon.reports.valuation import Valuation
from beanrecon.schedules.adjustments.schedule import schedule_table
from beanrecon.schedules.assets.posting import DEPRECIATION, DISPOSAL
from beanrecon.schedules.assets.reports import REPORTS
from beanrecon.store.adjustments import GENERATED
from beanrecon.store.postings import is_opening
from beanrecon.store.records import Kind, Record
from beanrecon_importers.garbage import paused_gc


@dataclass(frozen=True, slots=True)
class Packet:
    """All that a reviewer or an accountant needs of one period."""

    title: str
    period: Period
    checklists: Sequence[Checklist]  # of the period's months that the books reach, and never none
    caveats: Sequence[str]
    proofs: Sequence[Proof]
    ratios: Ratios
    trends: dict[str, Points]
    tables: dict[str, Table]

    @property
    def is_over(self) -> bool:
        """Whether the books reach the period's last month."""
        return self.checklists[-1].month == self.period.months[-1]

    @property
    def locked(self) -> bool:
        """Whether every month is closed."""
        return self.is_over and all(each.locked for each in self.checklists)

    @property
    def ready(self) -> bool:
        """Whether no step fails in any month, and no month is yet to come."""
        return self.is_over and all(each.ready for each in self.checklists)

    @property
    def verdict(self) -> tuple[str, str]:
        """Whether the period is closed, in a few words, and then what that rests on."""
        steps = [step for each in self.checklists for step in each.steps]
        still_open = [each.month for each in self.checklists if not each.locked]
        changed = [each.month for each in self.checklists if each.locked and not each.ready]
        is_month, facts = self.period.span == "month", []
        if self.locked:
            headline = "Closed, but no longer as it was." if changed else "Closed."
            facts.append(self.checklists[-1].steps[0].detail if is_month else "Each of its months is locked.")
        else:
            headline = f"Draft: the {self.period.span} is open."
            if still_open and not is_month:
                facts.append(f"Not locked: {', '.join(still_open)}.")
            if not self.is_over:
                facts.append(f"The books end in {self.checklists[-1].month}.")
            if failing := sum(step.status == Status.FAIL for step in steps):
                facts.append(f"{count(failing, 'step')} failing.")
            elif self.ready:
                facts.append("It is ready to be locked.")
        if changed and not is_month:
            facts.append(f"Changed since the close: {', '.join(changed)}.")
        if waived := sum(step.status == Status.WAIVED for step in steps):
            facts.append(f"{count(waived, 'step')} waived.")
        return headline, " ".join(facts)

    @property
    def shown_tables(self) -> dict[str, Table]:
        """The tables of the page and the workbook. A household gets no ratios or empty business tables."""
        if self.checklists[-1].is_business:
            return self.tables
        optional = ("aged-receivables", "aged-payables", "findings")
        return {
            name: table
            for name, table in self.tables.items()
            if name != "ratios" and (name not in optional or table.rows or table.notes)
        }

    @property
    def last_proofs(self) -> list[Proof]:
        """Each account's last proof in the period."""
        return _last_proofs(self.proofs)


def packet(books: Books, period: Period) -> Packet:
    """Gather a period's statements and its close. Its months may be open or locked, ready or not."""
    with paused_gc():
        context = CloseContext(books)
        totals, equity = context.totals, books.roots[2]
        checklists = [month_checklist(context, month) for month in _months_in_books(context, period)]
        proofs = [proof for proof in books.proofs if proof.month in period.months]
        values, ledger = Valuation(totals, period, equity), GeneralLedger(totals, period, equity)
        figures = ratios(totals, period)
        year_notes = [] if period.span == "month" else fiscal_year_notes(books)
        tables = [
            financial_statements.income_statement(values, year_notes),
            *([] if period.span == "month" else [financial_statements.income_by_month(values)]),
            financial_statements.balance_sheet(values),
            financial_statements.cash_flow(values),
            financial_statements.equity_changes(values),
            ledger.trial_balance(),
            *aged_balances(context.ageing, totals, min(period.end, last_day(checklists[-1].month))),
            payments_by_payee(values, equity),
            context.support.table(checklists[-1].month),
            *_depreciation(books, period, checklists[-1].month),
            *(
                [schedule_table(books.adjustments, checklists[-1].month, books.roots[:2])]
                if books.adjustments
                else []
            ),
            ratios_table(figures),
            _checklist(checklists),
            _statements(books, period),
            _proofs(proofs),
            _outstanding(_last_proofs(proofs)),
            _decisions(books, period),
            _findings(context, period),
            ledger.postings(),
        ]
        trends: dict[str, Points] = dict(ratio_trends(totals, period))
        by_name = {table.name: table for table in tables}
        missing = caveats(books, period)
        return Packet(books.options["title"], period, checklists, missing, proofs, figures, trends, by_name)


def _months_in_books(context: CloseContext, period: Period) -> list[str]:
    """The period's months from the first with business to the last with anything, or else its last month."""
    books, equity = context.books, context.books.roots[2]
    business = next(
        (each.date for each in context.totals.transactions if not is_opening(each, equity)), books.today
    )
    known = [*map(month_of, (business, books.today)), *books.closed, *(each.month for each in books.proofs)]
    return [month for month in period.months if min(known) <= month <= max(known)] or period.months[-1:]


def _last_proofs(proofs: Sequence[Proof]) -> list[Proof]:
    in_order = sorted(proofs, key=lambda proof: (proof.account, proof.currency, proof.month))
    return list({(proof.account, proof.currency): proof for proof in in_order}.values())


def _checklist(checklists: Sequence[Checklist]) -> Table:
    rows = [
        (step.id, step.title, str(step.status), step.detail, step.owner, step.due, found.month)
        for found in checklists
        for step in found.steps
    ]
    return Table("checklist", "Checklist", ("Id", "Step", "Status", "Detail", "Owner", "Due", "Month"), rows)


def _statements(books: Books, period: Period) -> Table:
    header = ("Account", "Currency", "File", "From", "To", "Lines", "Skipped", "Closing", "Digest")
    rows = [
        (
            each.account,
            each.currency,
            each.file,
            each.first,
            each.last,
            len(each.lines),
            len(each.skipped),
            each.closing,
            each.record.text("digest")[:16],
        )
        for each in books.statements
        if each.first <= period.end and period.start <= each.last
    ]
    return Table("statements", "Bank statements", header, rows)


def _proofs(proofs: Sequence[Proof]) -> Table:
    rows = [
        (proof.account, proof.currency, proof.as_of, proof.status, caption, amount)
        for proof in proofs
        for caption, amount in proof.layout()
    ]
    return Table("proofs", "Proofs", ("Account", "Currency", "As of", "Status", "Figure", "Amount"), rows)


def _outstanding(proofs: Sequence[Proof]) -> Table:
    header = ("Account", "Kind", "Date", "Description", "Amount", "Currency", "Days", "Cleared")
    rows = []
    for proof in proofs:
        kinds = {
            proof.wording.money_in: proof.in_transit,
            proof.wording.money_out: proof.outstanding,
            "not booked": proof.unbooked,
        }
        for kind, items in kinds.items():
            for group, some, amount in items:
                row = min(some, key=lambda row: (row.date, row.id))
                text = ": ".join(filter(None, (row.payee, row.text)))
                text += f" (and {len(some) - 1} more)" if len(some) > 1 else ""
                cleared = max((each.date for each in group.bank if each.date > proof.as_of), default=None)
                days = (proof.as_of - row.date).days
                rows.append((proof.account, kind, row.date, text, amount, proof.currency, days, cleared))
    return Table("outstanding", "Outstanding items", header, rows)


class _Minute(datetime.datetime):
    """A time that is shown without seconds."""

    def __str__(self) -> str:
        return self.isoformat(" ", "minutes")


def _when(record: Record) -> _Minute | str:
    with suppress(ValueError):  # a record that was edited by hand is shown as it is
        return _Minute.fromisoformat(record.at[:16])
    return record.at


def _decisions(books: Books, period: Period) -> Table:
    months = set(period.months)
    rows = [
        (
            _when(record),
            record.by,
            _kind(record),
            "\n".join(describe(books, record)),
            record.why,
            "no" if record.id in books.log.ended_by else "yes",
            record.id[:8],
        )
        for record in in_order(books)
        if record.kind != Kind.STATEMENT
        and not months.isdisjoint([month_of(record.date), *str(record.fields.get("months", "")).split()])
    ]
    header = ("When (UTC)", "Who", "What", "About", "Why", "In force", "Id")
    return Table("decisions", "Decisions", header, rows)


def _kind(record: Record) -> str:
    names = {Kind.SIGN_OFF: "sign-off", Kind.WAIVER: "waiver", Kind.CLOSE: "lock"}
    if record.kind == record.action:
        return record.action
    return names.get(record.kind, f"{record.kind}: {record.action}")


def _findings(context: CloseContext, period: Period) -> Table:
    rows = [
        (
            each.date,
            each.check,
            each.reason,
            each.dismissal.by if each.dismissal else "",
            each.dismissal.reason if each.dismissal else "",
        )
        for month in period.months
        for each in context.controls.of_month(month)
    ]
    notes = [f"Not checked ({each.check}): {each.reason}" for each in context.controls.gaps]
    return Table(
        "findings", "Control findings", ("Date", "Check", "Finding", "Dismissed by", "Why"), rows, notes
    )


def _depreciation(books: Books, period: Period, month: str) -> Iterator[Table]:
    if not (books.depreciation and books.depreciation.register):
        return
    charges = [
        (entry.date, entry.narration, posting.account, units_of(posting).number, units_of(posting).currency)
        for entry in books.contents.transactions
        if entry.meta.get(GENERATED) in (DEPRECIATION, DISPOSAL) and period.start <= entry.date <= period.end
        for posting in entry.postings
        if posting.account.partition(":")[0] in books.roots[3:]
    ]
    header = ("Date", "Entry", "Account", "Amount", "Currency")
    yield Table("depreciation", f"Depreciation and disposals in the {period.span}", header, charges)
    for table in REPORTS["register"](books.depreciation, books.entries, month):
        yield replace(table, name=f"asset-{table.name}", notes=[*table.problems, *table.notes])
