"""Loading the ledger while a person pauses over a question, so that their bookings are checked soon."""

import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from beanrecon.actions.unchecked import pause_before_check, read_unchecked
from beanrecon.books import Books, load_for_writing
from beanrecon.core.errors import Refusal
from beanrecon.store.loading import has_other_plugins


class PauseLoader:
    """Uses a pause for a load. No key waits for it: a load that is still under way goes unused."""

    def __init__(self, ledger: Path) -> None:
        self._ledger = ledger
        self._loading = threading.Lock()

    def wait_for(self, ask: Callable[[], str], books: Books) -> tuple[str, Books | None]:
        """The key that `ask` gives, and the books if they were loaded in the meantime."""
        # Only another plugin can object to a booking that was saved without a load.
        if not (has_other_plugins(books.options) and read_unchecked(self._ledger).bookings):
            return ask(), None
        loaded: list[Books] = []

        def load() -> None:
            if not self._loading.locked():
                with self._loading, suppress(Refusal, OSError):  # the next write or check reports these
                    loaded.append(load_for_writing(self._ledger))

        timer = threading.Timer(pause_before_check(books), load)
        timer.daemon = True
        timer.start()
        try:
            return ask(), next(iter(loaded), None)
        finally:
            timer.cancel()
