"""A ledger with everything that beanrecon knows about it. Every front end starts from here."""

import datetime
import os
from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from dataclasses import dataclass, replace
from functools import cache, cached_property
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar, cast

from beancount.core import data
from beancount.core.interpolate import BalanceError

from beanrecon.controls.findings import Report
from beanrecon.controls.run import CONTROLS, run_controls
from beanrecon.core.errors import LedgerError, Refusal
from beanrecon.core.ids import by_prefix, listed_by
from beanrecon.core.periods import add_months, first_day, month_of
from beanrecon.core.rows import Group, Row
from beanrecon.core.settings import Config, read_config
from beanrecon.matching.pool import Pool
from beanrecon.reconcile.coverage import Coverage, read_coverage
from beanrecon.reconcile.decided import Decided, Decision, read_decisions
from beanrecon.reconcile.engine import Given, Reconciled, reconcile
from beanrecon.reconcile.problems import Problem, find_problems, ledger_problem
from beanrecon.reconcile.rule_text import RULE_TYPE, read_rules
from beanrecon.reconcile.rules import Rule
from beanrecon.reconcile.sub_accounts import find_former_sub_accounts, find_sub_accounts
from beanrecon.store.balances import EnteredBalance, read_balances
from beanrecon.store.closes import Close, read_closes
from beanrecon.store.contents import Contents, format_errors, format_version, group_entries, journal
from beanrecon.store.edits import Edit
from beanrecon.store.folder import FORMAT_TYPE, is_encrypted
from beanrecon.store.lines import read_lines
from beanrecon.store.loading import Options, Parsed, load, parse, process
from beanrecon.store.postings import FormerSubAccounts, Posting, SubAccounts
from beanrecon.store.records import RECORD_TYPE, Kind, Log
from beanrecon.store.renames import Renames
from beanrecon.store.roles import Roles, root_names
from beanrecon.store.seals import SEAL_TYPE, Seal, read_seals
from beanrecon.store.settings import AccountSettings, read_account_settings
from beanrecon.store.statements import SKIPPED_TYPE, BankLine, StoredStatement, read_statements
from beanrecon_importers.garbage import paused_gc
from beanrecon_importers.remedies import Give, Remedy

if TYPE_CHECKING:
    from beanrecon.invoices.subledger import Subledger
    from beanrecon.reconcile.proof import Proof
    from beanrecon.schedules.adjustments.posting import Adjustments
    from beanrecon.schedules.assets.posting import Depreciation

_T = TypeVar("_T")
_OPEN_NEW = Remedy("To open a new account, {}.", Give("open"))


@dataclass(frozen=True, eq=False, repr=False)
class Books:
    """A ledger, read and reconciled. It never changes: a write gives new `Books`."""

    options: Options
    entries: data.Directives
    errors: Sequence[data.BeancountError]  # beanrecon's own inside the plugin, and all of them after a load
    contents: Contents
    config: Config
    settings: Mapping[str, AccountSettings]
    log: Log
    renames: Renames
    statements: Sequence[StoredStatement]
    lines: Mapping[str, BankLine]
    dropped: Set[str]  # ids of the lines that a person said don't count
    entered_balances: Sequence[EnteredBalance]
    sub_accounts: SubAccounts
    former_sub_accounts: FormerSubAccounts
    closes: Sequence[Close]
    seals: Sequence[Seal]
    rules: Sequence[Rule]
    coverage: Mapping[tuple[str, str], Coverage]  # by account and currency
    today: datetime.date  # the last transaction or statement day; no result depends on the clock
    depreciation: "Depreciation | None"
    adjustments: "Adjustments | None"
    reconciled: Reconciled
    updated: bool = False  # by `with_change`, so that other plugins have yet to see the change
    parsed: Parsed | None = None  # what they were made from, if that was kept for a write

    @cached_property
    def path(self) -> Path:
        """The ledger's main file."""
        return Path(self.options["filename"] or "")

    @property
    def opens(self) -> Mapping[str, data.Open]:
        """Each account's `open`."""
        return self.contents.opens

    @cached_property
    def chart(self) -> Sequence[data.Open | data.Close]:
        """The `open` and `close` directives, with those that plugins made."""
        return [entry for entry in self.entries if isinstance(entry, data.Open | data.Close)]

    @cached_property
    def encrypted_files(self) -> Set[str]:
        """The ledger's encrypted files that have entries."""
        return set(filter(is_encrypted, {entry.meta.get("filename", "") for entry in self.entries}))

    @cached_property
    def closed(self) -> Mapping[str, Close]:
        """The lock of each closed month."""
        return {close.month: close for close in self.closes}

    @cached_property
    def reconciled_accounts(self) -> Set[str]:
        """The accounts that have statements, and the sub-accounts that count with them."""
        return {account for account, _ in (*self.coverage, *self.sub_accounts)}

    @property
    def postings(self) -> Sequence[Posting]:
        """The postings of the reconciled accounts."""
        return self.reconciled.postings

    @property
    def pools(self) -> Sequence[Pool]:
        """The rows that were left to the matcher, by account and currency."""
        return self.reconciled.pools

    @property
    def decided(self) -> Decided:
        """What the recorded decisions mean for the rows."""
        return self.reconciled.decided

    @property
    def unordered_groups(self) -> Sequence[Group]:
        """`groups` without the cost of sorting them."""
        return self.reconciled.groups

    def coverage_with(
        self, statements: Iterable[StoredStatement], lines: Iterable[BankLine]
    ) -> Mapping[tuple[str, str], Coverage]:
        """The coverage that the ledger would have with these statements and lines in place of its own."""
        return read_coverage(statements, lines, self.settings, self.dropped, self.entered_balances, self.log)

    def is_liability(self, account: str) -> bool:
        """Whether an account is a card or a loan, whose paper statement prints a debt as positive."""
        return account.partition(":")[0] == self.roots[1]

    def with_change(self, edit: Edit) -> "Books | None":
        """The books after an answer was written, without a load. None if only a load can tell.

        The edit may hold records that are neither statements, balances, locks nor renamings, new accounts,
        and transactions in open months that have no cost and break no balance assertion.
        """
        from beanrecon.updating import updated

        with paused_gc(beside_a_ledger=True):
            return updated(self, edit)

    def derived(self, work_out: Callable[["Books"], _T]) -> _T:
        """`work_out(self)`, computed once and kept for as long as these books are."""
        if work_out not in self._derived:
            self._derived[work_out] = work_out(self)
        return cast("_T", self._derived[work_out])

    def if_derived(self, work_out: Callable[["Books"], _T]) -> _T | None:
        """`derived(work_out)` if that has been computed already."""
        return cast("_T | None", self._derived.get(work_out))

    def drop_derived(self) -> None:
        """Let go of what `derived` has kept. It refers back to the books, and so would keep them alive."""
        self._derived.clear()

    @cached_property
    def _derived(self) -> dict[Callable[["Books"], object], object]:
        return {}

    @cached_property
    def groups(self) -> list[Group]:
        """Every group, by account, currency and date."""
        return sorted(self.unordered_groups, key=group_order)

    @cached_property
    def open_groups(self) -> Sequence[Group]:
        """The groups that need review or have one side only, in no order."""
        return [group for group in self.unordered_groups if group.is_open]

    @cached_property
    def groups_by_id(self) -> Mapping[str, Group]:
        """Every group, by its id."""
        return {group.id: group for group in self.unordered_groups}

    @cached_property
    def group_of(self) -> Mapping[Row, Group]:
        """The group that each line and posting is in."""
        return {row: group for group in self.unordered_groups for row in group.bank + group.books}

    @cached_property
    def proofs(self) -> list["Proof"]:
        """The proof of each account, currency and month that has statements."""
        from beanrecon.reconcile.proof import prove

        locked = {
            (self.renames[account], currency, close.month): amount
            for close in self.closes
            for account, currency, amount in close.bank_balances()
        }
        equity = self.options["name_equity"]
        proofs = prove(
            self.coverage,
            self.groups,
            self.entries,
            equity,
            self.sub_accounts,
            self.former_sub_accounts,
            locked,
        )
        return [replace(each, is_liability=self.is_liability(each.account)) for each in proofs]

    @cached_property
    def subledgers(self) -> Sequence["Subledger"]:
        """The receivables and the payables."""
        from beanrecon.invoices.subledger import read_subledgers

        return read_subledgers(self.entries, Roles(self.chart, self.options), self.unordered_groups)

    @cached_property
    def problems(self) -> list[Problem]:
        """Why the result is incomplete, if it is: skipped rows first, then balances, gaps and errors."""
        problems = find_problems(self.statements, self.coverage.values(), self.log, self.path.name)
        # A failed assertion or an item under `strict` is a finding about the books, not a hole in them.
        holes = [error for error in self.errors if not isinstance(error, BalanceError | OpenItem)]
        if holes:
            problems.append(ledger_problem(len(holes), self.place(holes[0].source), holes[0].message))
        return problems

    @cached_property
    def controls(self) -> Report:
        """The controls' findings in the ledger itself."""
        return self._run_controls(documents=False)

    def controls_with_documents(self) -> Report:
        """The controls' findings, with the ledger's documents read as they are now."""
        return self._run_controls(documents=True)

    def _run_controls(self, documents: bool) -> Report:
        report = run_controls(
            self.entries,
            self.options,
            [line for line in self.lines.values() if line.id not in self.dropped],
            self.unordered_groups,
            dismissals=self.log.live(Kind.FINDING),
            imports=[each for each in self.contents.customs.get(RECORD_TYPE, ()) if "digest" in each.meta],
            skip=self.config.controls.skip,
            documents=documents,
        )
        return report._replace(errors=[*self.config.errors("controls"), *report.errors])

    @cached_property
    def folder(self) -> Path | None:
        """beanrecon's folder, once `init` has been run."""
        marks = self.contents.customs.get(FORMAT_TYPE)
        return Path(marks[0].meta["filename"]).parent if marks else None

    @property
    def format(self) -> int:
        """The version of the format that beanrecon's folder is written in."""
        return format_version(self.contents)

    @property
    def version(self) -> str:
        """Changes whenever one of the ledger's files does."""
        return str(self.options["input_hash"])

    @property
    def roots(self) -> tuple[str, ...]:
        """The ledger's names for assets, liabilities, equity, income and expenses."""
        return tuple(root_names(self.options).values())

    def find_group(self, prefix: str) -> Group:
        """The one group whose id starts like this."""
        return by_prefix(self.groups_by_id, prefix, "group", listed_by("reconcile"))

    def group_with_id(self, group_id: str) -> Group | None:
        """The group with exactly this id. The open groups are few, so they are looked at first."""
        return self._open_groups_by_id.get(group_id) or self.groups_by_id.get(group_id)

    @cached_property
    def _open_groups_by_id(self) -> dict[str, Group]:
        return {group.id: group for group in self.open_groups}

    def is_frozen(self, group: Group) -> bool:
        """Whether a close holds this group."""
        record = self.log.get(group.settled_by)
        return record is not None and record.kind == Kind.CLOSE

    def open_day(self, day: datetime.date) -> datetime.date:
        """The day itself, or if its month is closed, the first day of the next month that is not."""
        while month_of(day) in self.closed:
            day = first_day(add_months(month_of(day), 1))
        return day

    def booking_day(self, day: datetime.date) -> datetime.date:
        """The day itself, or the first after the last closed month: an earlier entry would change that."""
        return max(day, first_day(add_months(max(self.closed), 1))) if self.closed else day

    def require_account(self, account: str, remedy: Remedy = _OPEN_NEW) -> str:
        """The account, if the ledger opens it."""
        if account not in self.opens:
            import difflib

            near = difflib.get_close_matches(account, self.opens, 1)
            hint = f" Did you mean {near[0]}?" if near else ""
            raise Refusal(f"{self.path.name} doesn't open {account}.{hint}", remedy)
        return account

    def file_name(self, source: Mapping[str, object] | None) -> str:
        """The file of an entry, posting or error, relative to the ledger's folder."""
        return _relative(str((source or {}).get("filename", "")), self.options["filename"])

    def place(self, source: Mapping[str, object] | None) -> str:
        """The file and line of an entry, posting or error, as FILE:LINE."""
        return f"{self.file_name(source)}:{(source or {}).get('lineno', 0)}"


@cache
def _relative(name: str, main_file: str) -> str:
    return os.path.relpath(name, Path(main_file).parent) if Path(name).is_absolute() else name


class OpenItem(LedgerError):
    """Something that needs a person, reported as an error under `strict`."""


def read_books(entries: data.Directives, options: Options, config_text: str | None = None) -> Books:
    """Read beanrecon's records from a ledger's entries, add the generated entries, and reconcile."""
    contents = group_entries(entries)
    config = read_config(config_text, str(options["filename"] or ""), CONTROLS)
    settings, settings_errors = read_account_settings(contents.opens)
    log = Log(contents.customs.get(RECORD_TYPE, ()))
    renames = Renames(log, contents.opens)
    stored_lines, line_errors = read_lines(contents.customs, renames)
    skipped = contents.customs.get(SKIPPED_TYPE, ())
    statements, lines, statement_errors = read_statements(stored_lines, skipped, log, renames)
    seals, seal_errors = read_seals(contents.customs.get(SEAL_TYPE, ()))
    rules, rule_errors = read_rules(contents.customs.get(RULE_TYPE, ()), log, renames, contents.opens)
    decisions, decision_errors = read_decisions(log, renames)
    dropped = dropped_lines(decisions)
    entered, balance_errors = read_balances(log, renames)
    coverage = read_coverage(statements, lines.values(), settings, dropped, entered, log)
    today = last_date(contents, coverage.values())

    closes, close_errors = read_closes(log, seals, renames)
    imported = {
        renames[str(each.fields.get("account"))] for each in log.records if each.kind == Kind.STATEMENT
    }
    entries = journal(entries, contents, imported)
    depreciation = adjustments = None
    if contents.has_assets:
        from beanrecon.schedules.assets.posting import depreciate

        notes = {close.month: close.notes for close in closes}
        depreciation = depreciate(entries, options, config, today, notes)
        if depreciation.entries:
            entries = depreciation.ledger()
    if contents.has_adjustments or any(close.adjustment_notes for close in closes):
        from beanrecon.schedules.adjustments.posting import adjust
        from beanrecon.schedules.generated import with_generated

        notes = {close.month: close.adjustment_notes for close in closes}
        through = max(today, config.depreciation.through or today)
        adjustments = adjust(entries, options, renames, {account for account, _ in coverage}, through, notes)
        entries = with_generated(entries, adjustments.entries)
    if any(each and each.entries for each in (depreciation, adjustments)):
        contents = group_entries(entries)._replace(customs=contents.customs)
        renames = Renames(log, contents.opens)  # the accounts that were opened can be renamed too
        if log.live(Kind.RENAME):
            closes, close_errors = read_closes(log, seals, renames)

    equity = options["name_equity"]
    sub_accounts = find_sub_accounts(contents, settings, coverage, closes, renames)
    former = find_former_sub_accounts(sub_accounts, coverage, closes, renames)
    reconciled = reconcile(
        Given(
            contents,
            equity,
            settings,
            renames,
            lines,
            coverage,
            sub_accounts,
            closes,
            decisions,
            rules,
            former,
        )
    )
    errors = [
        *format_errors(contents),
        *config.errors("", "book", "close", "enquiries"),
        *settings_errors,
        *log.errors,
        *renames.errors,
        *line_errors,
        *statement_errors,
        *seal_errors,
        *balance_errors,
        *close_errors,
        *rule_errors,
        *decision_errors,
        *reconciled.errors,
        *(depreciation.errors if depreciation else ()),
        *(adjustments.errors if adjustments else ()),
    ]
    return Books(
        options=options,
        entries=entries,
        errors=errors,
        contents=contents,
        config=config,
        settings=settings,
        log=log,
        renames=renames,
        statements=statements,
        lines=lines,
        dropped=dropped,
        entered_balances=entered,
        sub_accounts=sub_accounts,
        former_sub_accounts=former,
        closes=closes,
        seals=seals,
        rules=rules,
        coverage=coverage,
        today=today,
        depreciation=depreciation,
        adjustments=adjustments,
        reconciled=reconciled,
    )


def last_date(contents: Contents, coverages: Iterable[Coverage]) -> datetime.date:
    """The last day with a transaction that is not generated, or with a statement."""
    transactions = reversed(contents.transactions)
    last = next((entry.date for entry in transactions if "recon-generated" not in entry.meta), None)
    ends = [coverage.end for coverage in coverages if coverage.statements or coverage.lines]
    return max([last or datetime.date(1970, 1, 1), *ends])


def group_order(group: Group) -> tuple[str, str, datetime.date, str]:
    """The sort key of `Books.groups`."""
    return group.account, group.currency, group.date, group.id


def dropped_lines(decisions: Iterable[Decision]) -> set[str]:
    """The ids of the lines that a person said don't count."""
    return {name for each in decisions if each.record.action == "drop" for name in each.lines}


class PluginResult:
    """The plugin's books, left in a load's options so that a front end need not match everything again."""

    KEY = "_beanrecon"

    def __init__(self, books: Books | None = None) -> None:
        self.books = books

    def __reduce__(self) -> tuple[type["PluginResult"], tuple[()]]:
        """Stay out of beancount's cache, which pickles the options."""
        return PluginResult, ()

    def __str__(self) -> str:
        """What Fava's page of options shows."""
        return "(internal)"


def books_of(entries: data.Directives, errors: Sequence[data.BeancountError], options: Options) -> Books:
    """The books of a ledger that has been loaded, by whatever loader."""
    result: PluginResult | None = options.get(PluginResult.KEY)
    if result and result.books is None:  # from beancount's cache, whose entries lack beanrecon's records
        return load_books(options["filename"])
    books = result.books if result else None
    options = {key: value for key, value in options.items() if key != PluginResult.KEY}
    if books is None:
        config = next((text for name, text in options["plugin"] if name == "beanrecon"), None)
        with paused_gc():
            books = read_books(list(entries), options, config)
    return replace(books, options=options, entries=entries, errors=list(errors))


def load_books(ledger: Path | str) -> Books:
    """Load and reconcile a ledger."""
    return books_of(*load(Path(ledger)))


def load_for_writing(ledger: Path) -> Books:
    """The books, with what a write needs in order to try a change without parsing the files again."""
    return books_from(parse(ledger))


def books_from(parsed: Parsed) -> Books:
    """The books of a ledger that has been parsed."""
    return replace(books_of(*process(parsed)), parsed=parsed)
