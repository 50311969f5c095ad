"""Pausing the garbage collector. It is in this package because the readers use it too."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

_MANY_OBJECTS = 50_000


@contextmanager
def paused_gc(*, beside_a_ledger: bool = False) -> Iterator[None]:
    """Pause the garbage collector, which would otherwise walk a large ledger or file again and again.

    `beside_a_ledger` says that the work adds little to what is in memory, so that no full walk should follow.
    """
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            # The collector would catch up in three walks, one for each generation. One does the same work.
            if not beside_a_ledger and gc.get_count()[0] > _MANY_OBJECTS:
                gc.collect()
            gc.enable()
