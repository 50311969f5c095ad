"""Which books a request sees, and when Fava loads the ledger. Left alone, it would after every answer."""

import math
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import cast

from beancount import loader
from fava.core import FavaLedger
from fava.core.watcher import Watcher, WatcherBase

from beanrecon.actions.writer import LedgerWriter, editing
from beanrecon.books import books_of
from beanrecon.store.loading import Loaded, Options, saved_since
from beanrecon.store.records import Record
from beanrecon_importers.garbage import paused_gc
from fava_beanrecon.snapshot import Snapshot

_MOST_LOADS = 3  # for one request, while files keep changing


class Snapshots:
    """The books as Fava last loaded them, and as answers have updated them since.

    Fava serves on several threads, and what the books work out lazily is not made for that. So each of the
    two has a lock, and an answer need not wait for a load. Whoever needs both takes that for loading first.
    """

    def __init__(self, ledger: FavaLedger, is_own_request: Callable[[], bool]) -> None:
        self._ledger, self._is_own_request = ledger, is_own_request
        self._loaded: Callable[[], Snapshot]
        self._updated: Snapshot | None = None
        self._loading, self._answering = threading.RLock(), threading.RLock()
        self._last_write = 0.0  # the `time.time_ns()` when one last ended, and infinite during one
        self._watcher = _PatientWatcher(ledger.watcher, self._load_can_wait)
        ledger.watcher = cast("Watcher", self._watcher)  # Fava's type lists its own two kinds

    def after_load(self) -> None:
        """Take over what Fava has loaded."""
        ledger = self._ledger
        # Fava describes beancount's own objects with protocols of its own.
        loaded = cast("Loaded", (ledger.all_entries, ledger.load_errors, ledger.options))
        start = self._watcher.start_of_load()
        if start is not None and (self._last_write > start or saved_since(loaded[2], start)):
            # Beancount takes the files' hash at the end of a load, and would pass this one for current.
            loaded[2]["input_hash"] = "overtaken"
            self._watcher.ask_for_load()
        self._loaded = cache(lambda: Snapshot(books_of(*loaded)))

    @contextmanager
    def using(self, *, answering: bool) -> Iterator[Snapshot]:
        """The books as they are on disk. With `answering`, they may be ones that were updated in place."""
        if answering:
            with self._answering:
                if self._updated and _is_current(self._updated):
                    yield self._updated
                    return
        with self._loading:
            snapshot = self._load(_MOST_LOADS)
            with self._answering:
                yield snapshot

    @contextmanager
    def writing(self, by: str | None, version: str, *, answering: bool) -> Iterator[LedgerWriter]:
        """Lock the ledger for a write to the books of this version."""
        with self.using(answering=answering) as snapshot, paused_gc(beside_a_ledger=answering):
            books, self._last_write = snapshot.books, math.inf
            try:
                with editing(books.path, by, loaded=books, expect=version, answering=answering) as writer:
                    yield writer
                after = writer.books_at_hand
                self._updated = Snapshot(after) if after and after.updated else None
            finally:
                self._watcher.notify_all(books.options)
                self._last_write = time.time_ns()

    def check(self, by: str | None, prepare: Callable[[Snapshot], object]) -> Sequence[Record] | None:
        """Put loaded books in the place of updated ones, once `prepare` has had them.

        Returns the undoing of each booking that they reject, or None if a write came in between.
        """
        with self._loading:
            snapshot = self._load(1)
            if _is_current(snapshot):
                prepare(snapshot)
            with self._answering:
                if not _is_current(snapshot):
                    return None
                self._updated = None
                with editing(snapshot.books.path, by, loaded=snapshot.books) as writer:
                    return writer.rejected

    def _load(self, most: int) -> Snapshot:
        """Fava's watcher hears of a change a moment late, so this asks the files."""
        for _ in range(most):
            options = cast("Options", self._ledger.options)
            if not loader.needs_refresh(options):
                break
            self._watcher.before_own_load(options)
            self._ledger.load_file()
        return self._loaded()

    def _load_can_wait(self) -> bool:
        """Whether only answers have changed the files, and the request needs nothing of Fava's own."""
        if not self._is_own_request():
            return False
        if self._last_write == math.inf:  # asked first, since `writing` sets the books before the time
            return True
        updated = self._updated
        return updated is not None and _is_current(updated)


def _is_current(snapshot: Snapshot) -> bool:
    return not loader.needs_refresh(snapshot.books.options)


class _PatientWatcher(WatcherBase):
    """Stands in for Fava's watcher, and keeps what that has seen to itself for as long as a load can wait."""

    def __init__(self, watcher: WatcherBase, can_wait: Callable[[], bool]) -> None:
        self._watcher, self._can_wait = watcher, can_wait
        self._thread = threading.local()
        self.last_checked = watcher.last_checked  # browsers take a change of this for news

    def check(self) -> bool:
        """Whether Fava should load the ledger now."""
        if self._can_wait() or not self._watcher.check():
            return False
        self._thread.start = time.time_ns()
        return True

    def update(self, files: Iterable[Path], folders: Iterable[Path]) -> None:
        """Watch these from now on. Fava calls this in the course of a load."""
        self._watcher.update(files, folders)
        self.last_checked = self._watcher.last_checked

    def notify(self, path: Path) -> None:
        """Note a change at once."""
        self._watcher.notify(path)

    def _get_latest_mtime(self) -> int:
        return self._watcher.last_checked

    def notify_all(self, options: Options) -> None:
        """Note a change to any file or folder of the ledger, so that it causes one load and no second."""
        files = set(map(Path, options["include"]))
        for path in files | {file.parent for file in files}:
            self.notify(path)

    def before_own_load(self, options: Options) -> None:
        """Note that a load begins which Fava did not ask for."""
        self.notify_all(options)
        self._watcher.check()
        self._thread.start = time.time_ns()

    def start_of_load(self) -> int | None:
        """The `time.time_ns()` at which this thread began the load that has just ended, if that is known."""
        return cast("int | None", vars(self._thread).pop("start", None))

    def ask_for_load(self) -> None:
        """Make the next check find a change."""
        self._watcher.last_notified = max(self._watcher.last_notified, self._watcher.last_checked + 1)
