"""What an action is given, and what it gives back."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from beanrecon.actions.change import Change
from beanrecon.actions.writer import LedgerWriter
from beanrecon.books import Books

Form = Mapping[str, str]


class Done(NamedTuple):
    """A change, and what to tell the person once it is written."""

    change: Change
    message: str
    write: Callable[[LedgerWriter], object] | None = None  # follows once the change is written


Action = Callable[[Books, Form], Done]


def field(form: Form, name: str) -> str:
    """What a field holds, or ""."""
    return form.get(name, "").strip()
