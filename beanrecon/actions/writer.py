"""The one way to write to a ledger: take the lock, load it afresh, validate the change, replace files.

with editing(ledger) as writer:
    writer.commit(confirm(writer.books, writer.books.find_group("c41d")))
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from beancount import loader
from beancount.core import data
from filelock import FileLock, Timeout

from beanrecon.actions import validation
from beanrecon.actions.author import branch_token, default_author
from beanrecon.actions.booking.proposals import carry_plan
from beanrecon.actions.change import Change
from beanrecon.actions.encrypted import refuse_disclosure
from beanrecon.actions.file_texts import file_texts
from beanrecon.actions.filing import Filing
from beanrecon.actions.in_place import WrittenFiles, fits_in_place
from beanrecon.actions.saving import save
from beanrecon.actions.unchecked import add_unchecked, clear_unchecked, read_unchecked, take_out_rejected
from beanrecon.books import Books, books_from, books_of
from beanrecon.core.errors import Refusal
from beanrecon.store import folder, syntax
from beanrecon.store.disk import FOLDER, finish_killed_write, make_empty_file
from beanrecon.store.edits import read_entries
from beanrecon.store.loading import Parsed, parse, parse_again, place_of, process
from beanrecon.store.records import Record
from beanrecon_importers.remedies import Remedy, Run

_LOCK_SECONDS = 300


class Stale(Refusal):
    """The ledger has changed since the person last saw it."""


def not_set_up(ledger: Path) -> Refusal:
    """The refusal for a ledger that beanrecon has no folder for."""
    return Refusal(
        f"{ledger} is not set up for beanrecon.", Remedy("{} first.", Run("init", ledger=str(ledger)))
    )


@contextmanager
def locked(ledger: Path) -> Iterator[None]:
    """Hold the lock that every beanrecon process takes before it writes in this folder."""
    lock = ledger.parent / FOLDER / ".lock"
    make_empty_file(lock, ledger)
    try:
        with FileLock(lock, timeout=_LOCK_SECONDS):
            finish_killed_write(ledger)
            yield
    except Timeout as error:
        raise Refusal(f"Another beanrecon is still writing to {ledger}. Try again when it ends.") from error


@contextmanager
def editing(
    ledger: Path | str,
    by: str | None = None,
    *,
    loaded: Books | None = None,
    expect: str | None = None,
    answering: bool = False,
) -> Iterator["LedgerWriter"]:
    """Lock a ledger for writing, in the name of `by`.

    `loaded` saves a load if no file has changed since. With `expect`, a `Books.version`, a ledger that has
    changed since that version is refused.

    With `answering`, a decision, a booking or an undo is written without a load, and `writer.books` are then
    updated in place. Without it, the books are always loaded ones, and such bookings are checked first.
    """
    ledger = Path(ledger)
    if not (ledger.parent / FOLDER).is_dir():
        raise not_set_up(ledger)
    with locked(ledger):
        if loaded and (loader.needs_refresh(loaded.options) or (loaded.updated and not answering)):
            loaded = None
        writer = LedgerWriter(ledger, by or default_author(ledger), loaded, answering)
        if writer.books.folder is None:
            raise not_set_up(ledger)
        _check_owner(writer.books, writer.books.folder)
        if not answering:
            writer.check_bookings()
        if expect is not None and writer.books.version != expect:
            raise Stale("The ledger has changed since this was shown, so nothing was done. Look again.")
        yield writer


def _check_owner(books: Books, home: Path) -> None:
    """Refuse to write to the folder of another ledger, as a copy of that ledger's main file would."""
    name = books.contents.customs[folder.FORMAT_TYPE][0].meta.get("ledger", books.path.name)
    owner = (home.parent / str(name)).resolve()
    is_own = any(owner == Path(each).resolve() for each in books.options["include"])
    if not is_own and folder.includes_folder(owner, home):
        raise Refusal(
            f"{home.name}/ holds the records of {owner.name}, and {books.path.name} includes it too.",
            Remedy(
                "Use {}. If this is another ledger, remove its include of {}, and {}.",
                owner.name,
                f"{home.name}/{folder.INDEX}",
                Run("init", ledger=books.path.name),
            ),
        )


class LedgerWriter:
    """A ledger that is locked for writing. Its files are parsed once, however often it is loaded."""

    def __init__(self, ledger: Path, by: str, books: Books | None, answering: bool) -> None:
        self._ledger, self.by, self._books, self._answering = ledger, by, books, answering
        self._parsed = books.parsed if books else None
        self.rejected: Sequence[Record] = ()  # the undoing of each booking that its check took out

    @property
    def books(self) -> Books:
        """The books as they are on disk, also after a commit."""
        if self._books is None:
            self._books = books_from(self._parse())
        return self._books

    @property
    def books_at_hand(self) -> Books | None:
        """`books`, if they take no load."""
        return self._books

    def _parse(self) -> Parsed:
        if self._parsed is None:
            self._parsed = parse(self._ledger)
        return self._parsed

    def commit(self, change: Change) -> None:
        """Write a change, or refuse it whole."""
        if not change:
            return
        books, write = self.books, _Write(self._ledger, self.by, self.books, change)
        refuse_disclosure(books, change)
        validation.check(books, change, write.filing.mends)
        if self._answering and (added := write.entries_if_in_place()) is not None:
            add_unchecked(books, added)
            self._save(write)
            edit = write.files.edit(change)
            self._books = books.with_change(edit) if edit else None
            if edit and self._books:
                carry_plan(books, self._books, edit)
                if books.updated:  # or the garbage collector would walk the books of ten answers at once
                    books.drop_derived()
            return
        if validation.needs_trial(books, change):
            parsed, without = self._parse(), set(map(place_of, change.removals))
            before = books_from(parsed) if books.updated else books
            validation.refuse_new_errors(
                before, books_of(*process(parsed, adding=write.text, without=without))
            )
        self._save(write)

    def check_bookings(self) -> None:
        """Take out the bookings that were saved without a load, if the loaded books reject them."""
        unchecked = read_unchecked(self._ledger)
        if not unchecked.bookings:
            return
        if change := take_out_rejected(self.books, unchecked, self._parse):
            self._save(_Write(self._ledger, self.by, self.books, change))
            self.rejected = change.records
        clear_unchecked(self._ledger)

    def _save(self, write: "_Write") -> None:
        parsed, self._parsed, self._books = self._parsed, None, None
        write.save()
        if parsed and (options := write.files.options_after()):
            self._parsed = parse_again(parsed, write.files.names, options)


class _Write:
    """A change as the texts to add to each file."""

    def __init__(self, ledger: Path, by: str, books: Books, change: Change) -> None:
        assert books.folder is not None
        self._ledger, self._books, self._home = ledger, books, books.folder.resolve()
        included = {Path(name).resolve(): name for name in books.options["include"]}
        branch = branch_token(ledger)
        self.filing = Filing(books, change, branch)
        self._included = set(included)
        self._texts = file_texts(branch, by, self.filing.change, books, self._included)
        self._roots = syntax.root_options(books.options)
        self.files = WrittenFiles(books, included, {*self._texts, *self.filing.files})

    @property
    def text(self) -> str:
        """Everything that the change adds, for a trial load."""
        return "\n".join((self._roots, *self._texts.values(), self.filing.text))

    def entries_if_in_place(self) -> data.Directives | None:
        """The transactions and accounts that the change adds, unless it needs a trial load."""
        added = read_entries(self.filing.text.encode(), self._books.options)
        if added is None or not self.files.are_known:
            return None
        unchecked = read_unchecked(self._ledger).bookings
        return added if fits_in_place(self._books, self.filing.change, added, unchecked) else None

    def save(self) -> None:
        """Put it on disk, unless a file has been saved since the books were loaded."""
        if loader.needs_refresh(self._books.options):
            raise Stale("A file of the ledger was saved just now, so nothing was done. Try again.")
        save(self._ledger, self.filing, self._texts, self._home, self._included, self._roots)
