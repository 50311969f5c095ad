"""Notes on what was guessed about an unknown layout, where no running balance confirms the guess."""

from collections import Counter
from collections.abc import Iterator

from beanrecon_importers.tables.parsing import ParsedTable
from beanrecon_importers.words import meaning, quoted

# A price in these is seldom whole, so that a file of whole numbers may be in cents.
_WITH_CENTS = frozenset({"AUD", "BRL", "CAD", "CHF", "EUR", "GBP", "NZD", "SGD", "USD"})
_FEWEST_WHOLE_AMOUNTS = 5


def notes_on_guesses(parsed: ParsedTable, currency: str | None, has_tying_balance: bool) -> Iterator[str]:
    """Yield a note for each guess that would misread the file if it were wrong."""
    columns = parsed.columns
    if columns.table.layout.name or not parsed.rows.movements:
        return
    if _may_be_cents(parsed, currency):
        yield "No amount has decimals. They are read as whole units; if they are cents, a layout can say so."
    dates = [columns.roles[role] for role in ("date", "purchased") if role in columns.roles]
    if len(dates) == 2 and not columns.named[dates[0]] and columns["date"] != columns["purchased"]:
        yield f"Of two columns of dates, {columns.title(dates[0])} is taken for the day of posting."
    if has_tying_balance:
        return
    if columns.guessed and any(columns.names):
        places = [columns.roles[role] for role in ("amount", "debit", "credit") if role in columns.roles]
        titles = " and ".join(map(columns.title, places))
        yield f"No column has a known name for amounts, so they are taken from {titles}. Check the total."
    for at, role in enumerate(columns.named):
        if role != "status":
            continue
        counts = Counter(columns.cells[at][movement.index] for movement in parsed.rows.movements)
        rarer = [word for word, _ in counts.most_common()[1:] if word and not meaning("statuses", word)]
        if rarer:
            yield (
                f"Rows with {', '.join(map(quoted, rarer[:3]))} in {columns.title(at)} are counted as "
                "movements. If they are pending or failed, a layout can skip them."
            )


def _may_be_cents(parsed: ParsedTable, currency: str | None) -> bool:
    amounts = {abs(movement.amount) for movement in parsed.rows.movements if movement.amount}
    return (
        currency in _WITH_CENTS
        and len(amounts) >= _FEWEST_WHOLE_AMOUNTS
        and all(amount.as_tuple().exponent == 0 and amount >= 10 for amount in amounts)
        and sum(amount % 5 != 0 for amount in amounts) > 1
    )
